// Tokenizes source text with a peekable character iterator.
use std::{iter::Peekable, str::CharIndices};

const ROUNDS: usize = 200;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

enum Token<'a> {
    Name(&'a str),
    Keyword,
    Number(u64),
    Symbol(char),
}

fn take_while<'a>(text: &'a str, start: usize, chars: &mut Peekable<CharIndices>, keep: fn(char) -> bool) -> &'a str {
    while chars.next_if(|&(_, c)| keep(c)).is_some() {}
    &text[start..chars.peek().map_or(text.len(), |&(i, _)| i)]
}

fn tokenize(text: &str) -> Vec<Token<'_>> {
    let (mut chars, mut tokens) = (text.char_indices().peekable(), Vec::new());
    while let Some((at, c)) = chars.next() {
        tokens.push(match c {
            ' ' | '\n' => continue,
            '0'..='9' => Token::Number(take_while(text, at, &mut chars, |c| c.is_ascii_digit()).parse().unwrap_or(0)),
            c if c.is_alphabetic() => match take_while(text, at, &mut chars, |c| c.is_alphanumeric() || c == '_') {
                "let" | "if" | "else" | "return" => Token::Keyword,
                name => Token::Name(name),
            },
            c => Token::Symbol(c),
        });
    }
    tokens
}

fn main() {
    let mut seed = 4;
    let pieces = ["let ", "if ", "return ", "row_id", "x", "größe ", " + ", "(", ")", ";\n", "42", "65536 ", " = "];
    let files: Vec<String> =
        (0..20).map(|_| (0..600).map(|_| pieces[below(&mut seed, 13) as usize]).collect()).collect();
    let mut sum = 0u64;
    for token in files.iter().cycle().take(ROUNDS * files.len()).flat_map(|file| tokenize(file)) {
        sum = sum.wrapping_mul(31).wrapping_add(match token {
            Token::Name(name) => name.len() as u64,
            Token::Keyword => 1,
            Token::Number(n) => n,
            Token::Symbol(c) => c as u64,
        });
    }
    println!("{sum}");
}
