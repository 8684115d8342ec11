//! The language's limits: chains have none, and nesting past the limit gets an error that names it.

use crate::support::{Outcome, Run, Scratch, contains, expect_status};
use libtest_mimic::Trial;

const CHAIN: usize = 10_000;
const COMPILE: &str = "lanewright --target=generic-i32x4 -O0 --emit-llvm-text -o out.ll in.ispc";

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn function(body: String) -> String {
    format!("struct Node {{ Node *next; }};\nint f(int x, Node *node) {{ {body} return x; }}")
}

/// Programs that nest `depth` deep.
fn nestings(depth: usize) -> Vec<(&'static str, String)> {
    let around = |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(depth), close.repeat(depth));
    vec![
        ("parentheses", function(format!("x = {};", around("(", "x", " + x)")))),
        ("blocks", function(around("{", "++x;", "}"))),
        ("ifs", function(around("if (x > 1) ", "return 1;", ""))),
        ("loops", function(around("while (x > 1) ", "--x;", ""))),
        ("prefixes", function(format!("x = {};", around("~", "x", "")))),
        ("members", function(format!("node = {};", around("", "node", "->next")))),
        ("choices", function(format!("x = {};", around("x ? 1 : ", "x", "")))),
        ("literals", function(format!("x = {};", "(int){".repeat(depth / 3) + "x" + &"}".repeat(depth / 3)))),
        (
            "instances",
            format!(
                "template <typename T> struct A {{ T x; }}; {} *a;",
                "A<".repeat(depth) + "int" + &">".repeat(depth)
            ),
        ),
        (
            "evaluation",
            format!(
                "constexpr uniform int f(uniform int n) {{ return n == 0 ? 1 : f(n - 1); }} int a[f({})];",
                depth / 4
            ),
        ),
        ("pointers", format!("int {};", around("*", "p", ""))),
        ("arrays", format!("int a{} = {};", "[1]".repeat(depth), around("{", "1", "}"))),
        (
            "structs",
            "struct S0 { int x; };".to_owned()
                + &numbered(depth, |n| format!("struct S{} {{ S{n} s; }};", n + 1))
                + &format!("S{depth} f(S{depth} s) {{ return s; }}"),
        ),
    ]
}

fn chains() -> Vec<(&'static str, String)> {
    vec![
        ("sum", function(format!("x = x{};", numbered(CHAIN, |n| format!(" + (x ^ {n})"))))),
        ("or", function(format!("x = x{};", numbered(CHAIN, |n| format!(" || x == {n}"))))),
        ("comma", function(format!("++x{};", ", ++x".repeat(CHAIN)))),
        ("else-if", function(numbered(CHAIN, |n| format!("if (x == {n}) return {n}; else ")) + "++x;")),
        ("cases", function(format!("switch (x) {{ {} ++x; }}", numbered(CHAIN, |n| format!("case {n}: "))))),
    ]
}

fn accepted(source: &str) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("in.ispc", source);
    scratch.command(COMPILE).succeeds().map(drop)
}

fn refused(source: &str) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("in.ispc", source);
    contains(&expect_status(&mut scratch.command(COMPILE), 1)?[1], "the limit of")
}

pub fn trials() -> Vec<Trial> {
    let runaway =
        "template <int N> int deeper() { return deeper<N + 1>(); } int f() { return deeper<0>(); }".to_owned();
    let huge = "float a[2000000000][2000000000][2000000000];".to_owned();
    let within = nestings(4000).into_iter().chain(chains());
    let doubling = format!(
        "struct S0 {{ int8 x; }};{}",
        numbered(30, |level| format!("struct S{} {{ S{level} a, b; }};", level + 1))
    );
    let endless = [
        ("struct-templates", "template <int N> struct A { A<N + 1> x, y; }; A<0> a;"),
        ("struct-names", "template <typename T, typename U> struct A { A<A<T, U>, A<T, U>> x; }; A<int, int> a;"),
        ("steps", "constexpr int f() { while (true) {} return 1; } int a[f()];"),
        ("constant-memory", "constexpr int f() { int a[2000000000]; return 1; } int a[f()];"),
        (
            "constant-instances",
            "template <int N> constexpr int f() { constexpr int x = f<N + 1>(); return x; } int a[f<0>()];",
        ),
    ];
    let past = nestings(5000).into_iter().chain([("templates", runaway), ("size", huge), ("members", doubling)]);
    let past = past.chain(endless.map(|(name, source)| (name, source.to_owned())));
    let within = within.map(|(name, source)| Trial::test(format!("limits/within/{name}"), move || accepted(&source)));
    within
        .chain(past.map(|(name, source)| Trial::test(format!("limits/past/{name}"), move || refused(&source))))
        .collect()
}
