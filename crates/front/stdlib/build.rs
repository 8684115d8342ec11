//! Expands the library for every element type and variability, and writes its declarations as a table sorted by name.

use lanewright_preprocess::{Options, preprocess};
use lanewright_source::{SourceMap, Symbols, Token, TokenKind};
use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

const ROOT: &str = "library/library.ispc";

/// Each element type with its size.
#[rustfmt::skip]
const TYPES: [(&str, u32); 12] = [
    ("bool", 8), ("int8", 8), ("uint8", 8), ("int16", 16), ("uint16", 16), ("int32", 32), ("uint32", 32),
    ("int64", 64), ("uint64", 64), ("float16", 16), ("float", 32), ("double", 64),
];

/// A declaration's text, and its head: the tokens before its body, without the default variability.
struct Declaration {
    head: Vec<String>,
    text: String,
}

fn main() {
    println!("cargo::rerun-if-changed=library");
    let mut index: BTreeMap<String, Vec<Declaration>> = BTreeMap::new();
    for (element, bits) in TYPES {
        for variability in ["varying", "uniform"] {
            let mut symbols = Symbols::default();
            let tokens = expand(element, bits, variability, &mut symbols);
            let mut rest = &tokens[..tokens.len() - 1];
            while !rest.is_empty() {
                let (name, declaration) = take_declaration(&mut rest, &symbols);
                let overloads = index.entry(name).or_default();
                if overloads.iter().all(|earlier| earlier.head != declaration.head) {
                    overloads.push(declaration);
                }
            }
        }
    }
    let rows = index.iter().map(|(name, overloads)| {
        let text: String = overloads.iter().map(|declaration| declaration.text.as_str()).collect();
        format!("({name:?}, {text:?}),\n")
    });
    let table = format!("&[\n{}]", rows.collect::<String>());
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("index.rs"), table).unwrap();
}

fn expand(element: &str, bits: u32, variability: &str, symbols: &mut Symbols) -> Vec<Token> {
    let is_integer = element.contains("int");
    let flags = [
        ("IS_VARYING", variability == "varying"),
        ("IS_INTEGER", is_integer),
        ("IS_UNSIGNED", element.starts_with('u')),
        ("IS_FLOAT", !is_integer && element != "bool"),
    ];
    let mut macros = vec![format!("T={element}"), format!("BITS={bits}"), format!("V={variability}")];
    macros.extend(flags.map(|(name, value)| format!("{name}={}", u8::from(value))));
    let mut sources = SourceMap::default();
    let options = Options { macros, ..Options::default() };
    let expanded = preprocess(ROOT, &fs::read(ROOT).unwrap(), &options, &mut sources, symbols);
    if let Some(diagnostic) = expanded.diagnostics.first() {
        panic!("{}", sources.render(diagnostic, false));
    }
    expanded.tokens
}

fn take_declaration(rest: &mut &[Token], symbols: &Symbols) -> (String, Declaration) {
    let spelling = |index: usize| rest.get(index).map_or("", |token| symbols.text(token.text));
    let after_name = (0..).find(|&index| matches!(spelling(index), "(" | "[" | "{" | "=")).unwrap();
    let body = (0..).find(|&index| spelling(index) == "{").unwrap();
    let mut depth = 0;
    let close = (body..).find(|&index| {
        depth += i32::from(spelling(index) == "{") - i32::from(spelling(index) == "}");
        depth == 0
    });
    let end = close.unwrap() + 1 + usize::from(spelling(close.unwrap() + 1) == ";");

    let mut text = String::new();
    for (index, token) in rest[..end].iter().enumerate() {
        text += &match (token.kind, spelling(index)) {
            (TokenKind::Pragma, pragma) => format!("#pragma {pragma}\n"),
            (_, last @ (";" | "{" | "}")) if spelling(index + 1) != ";" => format!("{last}\n"),
            (_, word) => format!("{word} "),
        };
    }
    // `varying` is the default, so heads that differ only in it declare one function.
    let head = (0..body).map(spelling).filter(|&word| word != "varying").map(str::to_owned).collect();
    let name = spelling(after_name - 1).to_owned();
    *rest = &rest[end..];
    (name, Declaration { head, text })
}
