"""`lanewright lsp`, through a real client. In the texts here, `‸` marks the cursor."""

import asyncio
import json
import sysconfig
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

SERVER = ClientServerConfig(server_command=[str(Path(sysconfig.get_path("scripts"), "lanewright")), "lsp"])


@pytest_lsp.fixture(config=SERVER)
async def client(lsp_client: LanguageClient, tmp_path: Path) -> AsyncIterator[None]:
    options = {"flags": ["--target=avx2-i32x8", "-DFROM_SETTINGS=3"]}
    capabilities = client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(
        types.InitializeParams(capabilities, root_uri=tmp_path.as_uri(), initialization_options=options)
    )
    yield
    await lsp_client.shutdown_session()


class Editor:
    def __init__(self, client: LanguageClient, root: Path) -> None:
        self.client, self.root = client, root

    def uri(self, name: str) -> str:
        return (self.root / name).as_uri()

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def open(self, text: str, name: str = "main.ispc") -> dict[str, Any]:
        """Gives the document and the cursor, as a request takes them."""
        item = types.TextDocumentItem(self.uri(name), "ispc", 1, text.replace("‸", ""))
        self.client.diagnostics.pop(item.uri, None)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        lines = text.split("‸")[0].split("\n")
        position = types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        return {"text_document": types.TextDocumentIdentifier(item.uri), "position": position}

    async def diagnostics(self, name: str = "main.ispc") -> list[tuple[int, int, str]]:
        async with asyncio.timeout(60):
            while self.uri(name) not in self.client.diagnostics:
                await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        found = self.client.diagnostics.pop(self.uri(name))
        return [(one.range.start.line, one.range.start.character, one.message) for one in found]

    def places(self, locations: list[types.Location]) -> list[tuple[str, int, int]]:
        return [(one.uri.rsplit("/", 1)[1], one.range.start.line, one.range.start.character) for one in locations]

    async def hover(self, text: str, name: str = "main.ispc") -> str:
        hover = await self.client.text_document_hover_async(types.HoverParams(**self.open(text, name)))
        return hover.contents.value if hover else ""

    async def definition(self, text: str) -> list[tuple[str, int, int]]:
        return self.places(await self.client.text_document_definition_async(types.DefinitionParams(**self.open(text))))

    async def references(self, text: str) -> list[tuple[str, int, int]]:
        params = types.ReferenceParams(context=types.ReferenceContext(include_declaration=True), **self.open(text))
        return self.places(await self.client.text_document_references_async(params))

    async def complete(self, text: str) -> dict[str, str | None]:
        found = await self.client.text_document_completion_async(types.CompletionParams(**self.open(text)))
        return {item.label: item.detail for item in found.items}

    async def signature(self, text: str) -> tuple[str, str]:
        found = await self.client.text_document_signature_help_async(types.SignatureHelpParams(**self.open(text)))
        active = found.signatures[found.active_signature]
        return active.label, active.parameters[found.active_parameter].label

    async def rename(self, text: str, new: str) -> list[tuple[str, int, int]]:
        edit = await self.client.text_document_rename_async(types.RenameParams(new_name=new, **self.open(text)))
        return self.places([types.Location(uri, one.range) for uri, own in edit.changes.items() for one in own])


@pytest.fixture
def editor(client: LanguageClient, tmp_path: Path) -> Editor:
    return Editor(client, tmp_path)


async def test_diagnostics_follow_edits_past_syntax_errors(editor: Editor) -> None:
    editor.open("\ufeffvoid f() { x = 1;\r\n  /* é😀 */ int a = ; y = 2;\r\n}", "é d/main.ispc")
    assert await editor.diagnostics("é d/main.ispc") == [
        (1, 20, "syntax error: expected an expression, found `;`"),
        (0, 12, "undeclared name `x`\nhelp: did you mean `f`?"),
        (1, 22, "undeclared name `y`\nhelp: did you mean `a`?"),
    ]
    edits = [(1, 20, 23, "1; a"), (0, 12, 12, "int ")]
    changes = [
        types.TextDocumentContentChangePartial(types.Range(types.Position(line, a), types.Position(line, b)), text)
        for line, a, b, text in edits
    ]
    document = types.VersionedTextDocumentIdentifier(2, editor.uri("é d/main.ispc"))
    editor.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
    assert await editor.diagnostics("é d/main.ispc") == []


async def test_unsaved_headers_count(editor: Editor) -> None:
    editor.open('\n#include "new.isph"\nint x = LIMIT;')
    assert await editor.diagnostics() == [(1, 9, "cannot find the file `new.isph` to include")]
    editor.open("#define LIMIT 3\nfloat broken = nowhere;", "new.isph")
    assert await editor.diagnostics() == [(1, 9, "in new.isph:2: undeclared name `nowhere`")]
    editor.open("#define LIMIT 3", "new.isph")
    assert await editor.diagnostics() == []


async def test_flags_come_from_the_database_or_else_the_settings(editor: Editor) -> None:
    editor.write("inc/a.isph", "#define IN_HEADER FROM_DATABASE")
    command = 'ispc -I../inc "-DFROM_DATABASE=1 + 1" --target=sse2,avx512skx-x16 -o a.o ../src/a.ispc'
    entry = {"directory": str(editor.root / "build"), "file": "../src/a.ispc", "command": command}
    editor.write("build/compile_commands.json", json.dumps([entry]))
    for name in ("src/a.ispc", "src/b.isph"):
        shown = await editor.hover("#include <a.isph>\nfloat ‸x[IN_HEADER];", name)
        assert "varying float x[2]" in shown and "16 lanes" in shown
    assert "x[3]" in await editor.hover("float ‸x[FROM_SETTINGS];")
    settings = types.DidChangeConfigurationParams({"lanewright": {"flags": "-DFROM_SETTINGS=5 --no-such-flag"}})
    editor.client.workspace_did_change_configuration(settings)
    await editor.hover("‸")
    editor.open("", "other.ispc")
    assert "unknown flag `--no-such-flag`" in (await editor.diagnostics("other.ispc"))[0][2]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("void f(uniform float a[]) { /* 😀 */ ‸a[0] = 1; }", ["uniform float * uniform a", "Uniform"]),
        ("void f() { foreach (i = 0 ... 4) i‸; }", ["const varying int32 i", "8 lanes of `avx2-i32x8`"]),
        ("struct S {\n float x; // Wide.\n};\nvoid f(uniform S s[], int i) { s[i].‸x; }", ["varying float x", "Wide"]),
        ("/** Halves\n * it. */\nint h(int x);\nfloat h(float x);\nvoid f() { ‸h(1); }", ["int32 h(", "Halves\nit."]),
        ("void f(uniform double x) { ‸rsqrt(x); }", ["uniform double rsqrt(uniform double", "reciprocal"]),
        ("void f() { int n = ‸programCount + ; }", ["uniform int32 programCount = 8", "How many lanes"]),
        ("#define TWICE(x) (2 * (x))\nint y = ‸TWICE(1);", ["#define TWICE(x) (2 * (x))"]),
        ("enum E { A = -2, B }; uniform E e = ‸B;", ["B = -1"]),
        ("struct S { int8 a; double b; }; ‸S s;", ["struct S", "16 bytes if uniform"]),
        ("template <typename T> T id(T x) { return ‸x; } void f() { id(1); id(1.f); }", ["int32 x\nuniform float x"]),
        ("template <typename T> T id(const T &x) { return ‸x; }", ["const T &x"]),
        ("void f() { ‸foreach_active (i) {} }", ["once for each active lane"]),
    ],
)  # fmt: skip
async def test_hover(editor: Editor, text: str, parts: list[str]) -> None:
    shown = await editor.hover(text)
    assert [part for part in parts if part not in shown] == [], shown


async def test_definitions_and_references_cross_files_and_macros(editor: Editor) -> None:
    editor.write("shared.isph", "float area(float r);\nint area(int r);\n#define UNIT area(1.f)\nstruct S { int n; };")
    editor.write("area.ispc", '#include "shared.isph"\nfloat area(float r) { return r * r; }')
    editor.write("apart.ispc", "static float area(float r) { return area(r); }")
    text = '#include "shared.isph"\nvoid f(S s, float n) { area(n); area(s.n); UNIT; }'
    assert await editor.definition(text.replace("area(n", "‸area(n")) == [("area.ispc", 1, 6)]
    assert await editor.definition(text.replace("area(s", "‸area(s")) == [("shared.isph", 1, 4)]
    assert await editor.definition(text.replace("s.n", "s.‸n")) == [("shared.isph", 3, 15)]
    assert await editor.definition(text.replace("UNIT", "UN‸IT")) == [("shared.isph", 2, 8)]
    assert await editor.definition(text.replace("shared", "sha‸red")) == [("shared.isph", 0, 0)]
    assert await editor.references(text.replace("area(n", "‸area(n")) == [
        ("area.ispc", 1, 6), ("main.ispc", 1, 23), ("shared.isph", 0, 6), ("shared.isph", 2, 13),
    ]  # fmt: skip
    pasted = "#define MAKE(n) int get_##n() { return 1; }\nMAKE(a)\nvoid f() { ‸get_a(); }"
    assert await editor.definition(pasted) == [("main.ispc", 1, 0)]
    assert await editor.references("#define ‸M\n#ifdef M\n#endif") == [("main.ispc", 0, 8), ("main.ispc", 1, 7)]


async def test_completion_knows_what_is_in_scope(editor: Editor) -> None:
    text = "#define LIMIT 1\nint lower;\nvoid f(float level) { { int lost; } for (uniform int lower = 0; ; ) { l‸"
    found = await editor.complete(text + " }\n int later; }")
    assert (found["level"], found["lower"]) == ("varying float level", "uniform int32 lower")
    assert {"LIMIT", "log", "launch"} <= found.keys() and not {"lost", "later", "sin"} & found.keys()
    members = await editor.complete("struct S { float<2> v; uniform int n; }; void f(S *s) { s->‸ }")
    assert list(members) == ["v", "n"]
    assert (await editor.complete("void f(float<2> v) { v.‸ }")).keys() == {"x", "y", "r", "g"}
    for silent in ("// l‸", "/* ‸ */", 'void f() { print("l‸"); }', "float x = 1.‸"):
        assert await editor.complete(silent) == {}


async def test_signature_help_follows_the_open_call(editor: Editor) -> None:
    head = "#define MIX(a, b) a\ntemplate <typename T> T pick(T one, int n);\nvoid g(int a, uniform float b[]);\n"
    body = head + "void f(float x) { "
    own = ("void g(varying int32 a, uniform float * uniform b)", "uniform float * uniform b")
    assert await editor.signature(body + "g(min(1, 2), (‸") == own
    assert (await editor.signature(body + "clamp(x, x, ‸x); }"))[1] == "varying float high"
    assert await editor.signature(body + "MIX(1, ‸") == ("#define MIX(a,b)", "b")
    assert await editor.signature(body + "pick<int>(‸") == ("T pick(T one, int n)", "T one")


async def test_rename_changes_one_thing_everywhere(editor: Editor) -> None:
    editor.write("shared.isph", "struct S { int n; };\n#define N(s) s.n")
    editor.write("other.ispc", '#include "shared.isph"\nint g(S s) { return s.n; }')
    text = '#include "shared.isph"\nint f(S s, int n) { return N(s) + s.‸n + n; }\n#if 0\ns.n\n#endif'
    assert await editor.rename(text, "count") == [
        ("main.ispc", 1, 36), ("other.ispc", 1, 22), ("shared.isph", 0, 15), ("shared.isph", 1, 15),
    ]  # fmt: skip
    assert "main.ispc:4" in editor.client.messages[-1].message
    unused = "template <typename T> T f(T ‸x) { { int x; } return x; }"
    assert await editor.rename(unused, "y") == [("main.ispc", 0, 28), ("main.ispc", 0, 51)]


@pytest.mark.parametrize(
    ("text", "new", "words"),
    [
        ("int a; int f(int ‸b) { return a + b; }", "a", "would mean something else"),
        ("int ‸a, b;", "b", "would mean something else"),
        ("int ‸a;", "float", "cannot be a name"),
        ("void f() { ‸sin(1.f); }", "sine", "only a name that the program itself declares"),
        ("#define GET(n) get_##n\nint ‸get_a; int f() { return GET(a); }", "b", "a macro makes this name"),
        ("#define X x\nint f(int ‸x) { return X; } int g(int x) { return X; }", "y", "would mean something else"),
    ],
)
async def test_rename_refuses_to_break_the_program(editor: Editor, text: str, new: str, words: str) -> None:
    with pytest.raises(JsonRpcException, match=words):
        await editor.rename(text, new)


async def test_the_outline_has_the_top_level(editor: Editor) -> None:
    text = "#define M 1\nstruct S { int a, b; };\nenum E { X };\ntypedef S T;\nint g;\nvoid f(int p) {\n  int q = ;\n}"
    params = types.DocumentSymbolParams(editor.open(text)["text_document"])
    outline = await editor.client.text_document_document_symbol_async(params)
    assert [(one.name, [child.name for child in one.children]) for one in outline] == [
        ("M", []), ("S", ["a", "b"]), ("E", ["X"]), ("T", []), ("g", []), ("f", []),
    ]  # fmt: skip
    assert (outline[-1].kind, outline[-1].range.end.line) == (types.SymbolKind.Function, 7)


async def test_hints_show_what_the_optimizer_leaves(editor: Editor) -> None:
    text = """export void f(uniform float a[], uniform float b[], uniform int at[], uniform int n) {
    foreach (i = 0 ... n) {
        /* é */ float x = a[at[i]] + a[i];
        for (uniform int k = 0; k < n; k++) x += k;
        while (x > 1) x /= 2;
        b[at[i]] = x;
    }
}"""
    whole = types.Range(types.Position(0, 0), types.Position(8, 0))
    params = types.InlayHintParams(text_document=editor.open(text)["text_document"], range=whole)
    hints = await editor.client.text_document_inlay_hint_async(params)
    found = [(hint.position.line, hint.position.character, hint.label) for hint in hints]
    assert found == [(2, 26, "gather"), (4, 8, "divergent"), (5, 8, "scatter")]
