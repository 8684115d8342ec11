//! The documentation and the overloads of the standard library, and the documentation of what is built in.

use crate::analysis::Analysis;
use crate::describe;
use lanewright_source::Symbols;

/// Paragraphs, each with its names on the first line.
const TEXT: &str = include_str!("library.txt");

fn entries() -> impl Iterator<Item = (&'static str, String)> {
    let lines: Vec<_> = TEXT.lines().collect();
    let entries = lines.split(|line| line.is_empty()).filter_map(|lines| Some((*lines.first()?, lines[1..].join(" "))));
    entries.collect::<Vec<_>>().into_iter()
}

pub fn documentation(name: &str) -> Option<String> {
    entries().find(|entry| entry.0.split(' ').any(|own| own == name)).map(|entry| entry.1)
}

/// Every name that has documentation, with it.
pub fn documented() -> Vec<(&'static str, String)> {
    entries().flat_map(|(names, text)| names.split(' ').map(move |name| (name, text.clone()))).collect()
}

/// The head of each overload, and its parameters.
pub fn overloads(analysis: &Analysis, name: &str) -> Vec<(String, Vec<String>)> {
    if lanewright_stdlib::lookup(name).is_none() {
        return Vec::new();
    }
    // The checker declares a name's overloads when it meets the name.
    let (mut symbols, options) = (Symbols::default(), &analysis.program.options);
    let tokens = lanewright_preprocess::tokenize(&format!("void f() {{ {name}; }}"), None, &mut symbols);
    let program =
        lanewright_sema::survey(lanewright_sema::parse(&tokens, &mut symbols, options, false), &mut symbols, options)
            .program;
    let own = program.functions.iter().filter(|function| function.is_library && function.name == name);
    own.map(|function| describe::head(&program, function)).collect()
}

#[test]
fn every_name_of_the_library_is_documented() {
    let public = lanewright_stdlib::names().filter(|name| !name.starts_with("__"));
    assert_eq!(public.filter(|name| documentation(name).is_none()).collect::<Vec<_>>(), [""; 0], "add to library.txt");
}
