//! Users' text as C++ identifiers and literals.

use rustc_hash::{FxHashMap, FxHashSet};

/// Every name from the source ends in one underscore and starts with a letter, as no keyword, no macro of a standard
/// header and no name of ours does.
#[derive(Default)]
pub struct Names {
    taken: FxHashSet<String>,
    last_number: FxHashMap<String, u32>,
}

impl Names {
    pub fn fresh(&mut self, source: &[u8]) -> String {
        self.fresh_within(source, &Names::default())
    }

    /// A name that hides none of `outer`.
    pub fn fresh_within(&mut self, source: &[u8], outer: &Names) -> String {
        let source = String::from_utf8_lossy(source);
        let unmangled = source.trim_start_matches('_').split("___").next().unwrap_or_default();
        let parts: Vec<_> = unmangled.split(|c: char| !c.is_ascii_alphanumeric()).filter(|p| !p.is_empty()).collect();
        let mut stem = parts.join("_");
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let number = self.last_number.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 { format!("{stem}_") } else { format!("{stem}_{number}_") };
            if !outer.taken.contains(&name) && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// A symbol that every assembler takes. Only mangled names, which hosts do not call, hold other characters.
pub fn symbol(name: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("_{byte:02X}_"),
    };
    name.iter().map(spell).collect()
}

pub fn string_literal(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b'\n' => "\\n".to_owned(),
        // Two question marks could start a trigraph.
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(spell).collect::<String>())
}

/// An expression without the parentheses that enclose all of it.
pub fn bare(text: &str) -> &str {
    let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else { return text };
    let step = |depth: u32, c| if c == ')' { depth.checked_sub(1) } else { Some(depth + u32::from(c == '(')) };
    if inner.chars().try_fold(0, step).is_some() { inner } else { text }
}

/// `function(a, b)`; also a cast, if `function` is a type.
pub fn call<T: AsRef<str>>(function: &str, arguments: impl IntoIterator<Item = T>) -> String {
    let arguments: Vec<String> = arguments.into_iter().map(|argument| bare(argument.as_ref()).to_owned()).collect();
    format!("{function}({})", arguments.join(", "))
}
