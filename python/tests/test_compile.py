"""Sources, options and diagnostics, and the package as it is installed."""

import os
import pickle
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import lanewright


def test_a_file_finds_its_includes_and_macros(tmp_path: Path) -> None:
    (tmp_path / "été").mkdir()
    (tmp_path / "été/far.isph").write_bytes("\ufeff// café\r\n#define FAR 100\r\n".encode())
    (tmp_path / "near.isph").write_text("#define NEAR 10")
    path = tmp_path / "kernel.ispc"
    text = '\ufeff#include "near.isph"\r\n#include <far.isph>\r\nexport uniform int f() { return NEAR + FAR + A + B; }'
    path.write_bytes(text.encode())
    for defines in ({"A": 2, "B": True}, {"A": "1 +\n1", "B": None}, ["A=2", "B"]):
        assert lanewright.compile_file(path, defines=defines, include=[tmp_path / "été"]).f() == 113
    kernels = lanewright.compile_file(str(path), defines={"A": 0, "B": 0}, include=tmp_path / "été")
    (tmp_path / "near.isph").unlink()
    assert kernels.f(check=True) == 110
    with pytest.raises(FileNotFoundError):
        lanewright.compile_file(tmp_path / "absent.ispc")


def test_the_target_sets_the_width() -> None:
    source = "export uniform int width() { return programCount; }"
    assert lanewright.compile(source, target="generic-i32x16").width() == 16
    with pytest.raises(lanewright.CompileError, match="unknown target `avx9`"):
        lanewright.compile(source, target="avx9")


def test_an_error_holds_the_diagnostics() -> None:
    with pytest.raises(lanewright.CompileError) as caught:
        lanewright.compile("export void f() {\n  int x = ;\n  y = 1;\n}")
    error = pickle.loads(pickle.dumps(caught.value))
    assert [one[:4] for one in error.diagnostics] == [("error", "<source>", 2, 11), ("error", "<source>", 3, 3)]
    assert error.diagnostics[1].message == "undeclared name `y`"
    assert "y = 1;" in str(error)


def test_warnings_are_pythons() -> None:
    with pytest.warns(lanewright.CompileWarning, match="mind this") as caught:
        lanewright.compile("#warning mind this")
    assert caught[0].filename == __file__


def test_extern_functions_come_from_the_process() -> None:
    source = 'extern "C" uniform double NAME(uniform double x); export uniform double f() { return NAME(1); }'
    assert lanewright.compile(source, defines={"NAME": "exp2"}).f() == 2
    with pytest.raises(lanewright.CompileError, match="`no_such_function` is used"):
        lanewright.compile(source, defines={"NAME": "no_such_function"})


def test_the_readmes_example_needs_no_tools(tmp_path: Path) -> None:
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    bare = {**os.environ, "LANEWRIGHT_LLVM": "none", "PATH": "", "CC": "absent"}
    ran = subprocess.run([sys.executable, "-c", example], cwd=tmp_path, env=bare, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == (example.rsplit("# ", 1)[1], "")


def test_the_wheel_has_the_command_and_the_stubs(tmp_path: Path) -> None:
    (tmp_path / "a.ispc").write_text('export uniform int main() { print("%", 6 * 7); return 0; }')
    command = [Path(sysconfig.get_path("scripts"), "lanewright"), "run", "a.ispc"]
    bare = {"LANEWRIGHT_LLVM": "none", "PATH": ""}
    assert subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True).stdout == b"42"
    assert {"py.typed", "_native.pyi"} <= {path.name for path in Path(lanewright.__file__).parent.iterdir()}
