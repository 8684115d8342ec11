//! Sources, with the tokens or the messages that they must give.

use lanewright_preprocess::{Options, preprocess, print_tokens};
use lanewright_source::{SourceMap, Symbols};
use std::path::PathBuf;

struct Outcome {
    tokens: String,
    messages: String,
    printed: String,
    included: Vec<PathBuf>,
}

fn run_file(name: &str, text: &[u8], options: &Options) -> Outcome {
    let (mut sources, mut symbols) = (SourceMap::default(), Symbols::default());
    let output = preprocess(name, text, options, &mut sources, &mut symbols);
    let messages: String = output.diagnostics.iter().map(|diagnostic| sources.render(diagnostic, false)).collect();
    let tokens = if messages.contains("limit") { &[] } else { &output.tokens[..] };
    let spellings: Vec<_> = tokens.iter().map(|token| symbols.text(token.text)).collect();
    let printed = print_tokens(tokens, &sources, &symbols);
    Outcome { tokens: spellings.join(" ").trim_end().to_owned(), messages, printed, included: output.included }
}

fn run(text: impl AsRef<[u8]>) -> Outcome {
    run_file("a.ispc", text.as_ref(), &Options::default())
}

const EXPANSIONS: &[(&str, &str)] = &[
    ("#define A B\n#define B A\nA B", "A B"),
    ("#define F(x) x+F(x)\nF(F(1)) F", "1 + F ( 1 ) + F ( 1 + F ( 1 ) ) F"),
    ("#define F(x) <x>\n#define G F\nG\n((a,b))", "< ( a , b ) >"),
    ("#define C(a,b) a##b\n#define N 1\nC(N,N) C(,N) C(,) C(<,<=) C(1e,3)", "NN 1 <<= 1e3"),
    ("#define S(x) #x\nS(  a  +\n\"b\\n\" ) S()", r#""a + \"b\\n\"" """#),
    ("#define S(x) #x\n#define T(x) S(x)\n#define E\nT(a E+E b)", r#""a + b""#),
    ("#define P(f,...) p(f,##__VA_ARGS__)\nP(a) P(a,) P(a,b,c)", "p ( a ) p ( a , ) p ( a , b , c )"),
    ("#define P(f,...) p(f __VA_OPT__(,(__VA_ARGS__)))\n#define E\nP(a,E) P(a,b)", "p ( a ) p ( a , ( b ) )"),
    ("#define O(x,...) x##__VA_OPT__(y z)##x #__VA_OPT__(x  x)\nO(a) O(a,1)", r#"aa "" ay za "a a""#),
    ("#define N(rest...) [rest]\nN(1,2) N()", "[ 1 , 2 ] [ ]"),
    ("#define F(x) x\nF(\n#ifdef F\n1\n#else\n2\n#endif\n)", "1"),
    ("#if 0\n#if (\n#else\ndon't\n#endif\n#elif 2>1\nyes\n#elif 1/0\n#else\nno\n#endif", "yes"),
    ("#if -1>0u && -1<0 && (1?2:1/0)==2 && !(0&&1/0) && '\\n'==012 && -7/2==-3 && 1<<2+1==8\ny\n#endif", "y"),
    ("#define D defined(D)\n#if D && !defined E && !__has_include(<none.h>) && !X\ny\n#endif", "y"),
    ("__COUNTER__ __COUNTER__ __LINE__\n#line 70 \"b\"\n\n__LINE__ __FILE__", "0 1 1 71 \"b\""),
    ("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"),
    ("// one\r#define A 2\rA __LINE__", "2 3"),
    ("#def\\\nine A 1 \\\r\n 2 // x\\\n y\nA __LINE__", "1 2 5"),
];

#[test]
fn macros_and_conditionals() {
    for (source, expected) in EXPANSIONS {
        let outcome = run(source);
        assert_eq!((&*outcome.tokens, &*outcome.messages), (*expected, ""), "{source}");
        assert_eq!(run(outcome.printed).tokens, *expected, "{source}");
    }
}

#[test]
fn ispc_numbers_and_pragmas() {
    assert_eq!(run("0...n 0xe+1 1.d+3 0x1p-3f").tokens, "0 ... n 0xe + 1 1.d+3 0x1p-3f");
    let outcome = run("#define N 4\n#define U(n) _Pragma(#n) for\n#pragma unroll N\nU(nounroll)");
    assert_eq!(outcome.tokens, "unroll 4 nounroll for");
    assert_eq!(run(outcome.printed).tokens, outcome.tokens);
}

#[test]
fn files_as_people_save_them() {
    let outcome = run(b"\xef\xbb\xbf#define A 1\r\n// caf\xe9\r\nA \"\xe9\"");
    assert_eq!((&*outcome.tokens, &*outcome.messages), ("1 \"\\351\"", ""));
}

#[test]
fn errors_name_place_and_cause() {
    let cases: &[(&[u8], &str)] = &[
        (b"\xff\xfei\0", "1:1: error: this file is in UTF-16"),
        ("int\u{a0}x;".as_bytes(), "1:4: error: a non-breaking space"),
        ("f(“a”)".as_bytes(), "1:3: error: a curly quote"),
        (b"\n /* x", "2:2: error: this comment has no closing"),
        (b"#if 1\n", "1:2: error: this conditional has no `#endif`"),
        (b"#if 1/0\n#endif", "1:6: error: division by zero"),
        (b"#error no  way", "1:2: error: #error no way"),
        (b"#include \"none.h\"", "1:10: error: cannot find the file `none.h`"),
        (b"#define F(a) a\nF(1,2)", "2:1: error: macro `F` takes 1 argument, but is given 2"),
        (b"#define F(a) a\nF(1", "2:1: error: the call of macro `F` has no closing"),
        (b"#define A 1\n#define A 2", "2:9: warning: macro `A` is redefined"),
    ];
    for (source, expected) in cases {
        let messages = run(source).messages;
        assert!(messages.starts_with(&format!("a.ispc:{expected}")), "{messages}");
    }
}

#[test]
fn a_message_shows_the_line_and_the_macros() {
    let expected = "\
a.ispc:2:3: error: `##` makes `x+`, which is not one token
  |
2 |   J(x)
  |   ^
  |
note: expanded from macro `J`
 --> a.ispc:1:19
  |
1 | #define J(a) a ## +
  |                   ^
";
    assert_eq!(run("#define J(a) a ## +\n  J(x)").messages, expected);
}

#[test]
fn includes() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("sub")).unwrap();
    for (name, text) in [
        ("once.h", "#pragma once\nonce"),
        ("sub/guard.h", "#ifndef G\n#define G\nguard\n#include \"../once.h\"\n#endif"),
        ("tail.h", "#ifndef T\n#define T\n#endif\ntail"),
        ("cycle.h", "#include \"cycle.h\"\n#include \"cycle.h\""),
    ] {
        std::fs::write(path(name), text).unwrap();
    }
    let options = Options {
        macros: vec!["H=<guard.h>".into(), "ONE".into()],
        include_paths: vec![path("sub")],
        builtin_files: vec![("ours.isph", "ONE")],
        ..Options::default()
    };
    let run = |text: &str| run_file(path("a.ispc").to_str().unwrap(), text.as_bytes(), &options);
    let outcome = run(&"#include \"once.h\"\n#include H\n#include \"tail.h\"\n#include <ours.isph>\n".repeat(2));
    assert_eq!(outcome.tokens, "once guard tail 1 tail 1");
    assert_eq!(outcome.included, ["once.h", "sub/guard.h", "tail.h"].map(path));
    assert_eq!(run("#include \"cycle.h\"").messages.matches("error: include cycle").count(), 1);
}

#[test]
fn chains_are_not_nesting() {
    let chain: String = (1..=20_000).map(|level| format!("#define M{level}(x) M{}(x)\n", level - 1)).collect();
    assert_eq!(run(chain + "M20000(1)").tokens, "M0 ( 1 )");
    assert_eq!(run("#if 1\n".repeat(20_000) + "x\n" + &"#endif\n".repeat(20_000)).tokens, "x");
}

#[test]
fn limits_give_one_error() {
    let nest = |open: &str, depth: usize| format!("{}x{}", open.repeat(depth), ")".repeat(depth));
    for source in [
        format!("#define F(x) x\n{}", nest("F(", 1100)),
        format!("#define F(x) x\n{}", nest("F(", 1_000_000)),
        format!("#define D(x) x x\n{}", nest("D(", 60)),
        format!("#define P(x) x##x\n#define D(x) P(x)\n{}", nest("D(", 60)),
        format!("#if {}\n#endif", nest("(", 100_000)),
    ] {
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(|| run(source).messages);
        let messages = thread.unwrap().join().unwrap();
        assert!(messages.contains("the limit of") && messages.matches("error:").count() == 1, "{messages}");
    }
}

#[test]
fn mutated_sources_never_panic() {
    let mut state = 1u64;
    let mut random = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for _ in 0..5000 {
        let mut source = EXPANSIONS[random(EXPANSIONS.len())].0.as_bytes().to_vec();
        for _ in 0..=random(3) {
            let (at, bytes) = (random(source.len()), b"#(),\"'\\\n./* x0\xc3\xa9");
            source[at] = bytes[random(bytes.len())];
        }
        let messages = run(&source).messages;
        assert!(messages.is_empty() || messages.contains(": error: ") || messages.contains(": warning: "));
    }
}
