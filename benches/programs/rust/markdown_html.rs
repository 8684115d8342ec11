// Converts a subset of Markdown, with headings, lists and inline styles, to HTML.
use std::fmt::Write;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

enum Block<'a> { Heading(usize, &'a str), Item(&'a str), Text(&'a str) }

fn classify(line: &str) -> Block<'_> {
    match line.chars().take_while(|&c| c == '#').count() {
        0 => line.strip_prefix("- ").map_or(Block::Text(line), Block::Item),
        level => Block::Heading(level, line[level..].trim_start()),
    }
}

fn inline(mut text: &str, out: &mut String) {
    while let Some(at) = text.find(['*', '_', '`']) {
        let marker = text.as_bytes()[at] as char;
        let Some((inner, rest)) = text[at + 1..].split_once(marker) else { break };
        let tag = match marker { '*' => "strong", '_' => "em", _ => "code" };
        write!(out, "{}<{tag}>", &text[..at]).unwrap();
        if marker == '`' { out.push_str(inner) } else { inline(inner, out) }
        write!(out, "</{tag}>").unwrap();
        text = rest;
    }
    out.push_str(text);
}

fn convert(source: &str) -> String {
    let (mut out, mut in_list) = (String::new(), false);
    for block in source.lines().map(str::trim_end).map(classify) {
        if in_list != matches!(block, Block::Item(_)) {
            in_list = !in_list;
            out += if in_list { "<ul>" } else { "</ul>" };
        }
        let (tag, text) = match block {
            Block::Heading(level, text) => (format!("h{level}"), text),
            Block::Item(text) => ("li".into(), text),
            Block::Text(text) => ("p".into(), text),
        };
        write!(out, "<{tag}>").unwrap();
        inline(text, &mut out);
        writeln!(out, "</{tag}>").unwrap();
    }
    out + if in_list { "</ul>" } else { "" }
}

fn main() {
    let words = ["the", "café", "*must*", "install", "_a *new* one_", "`make all`", "before", "running", "it", "and"];
    let (mut rng, mut hash) = (Rng(5), 0u32);
    for _ in 0..2000 {
        let mut page = String::new();
        for _ in 0..80 {
            page += ["# ", "### ", "- ", "- ", "", "", ""][rng.below(7)];
            page += &(0..3 + rng.below(14)).map(|_| words[rng.below(10)]).collect::<Vec<_>>().join(" ");
            page.push('\n');
        }
        hash = convert(&page).bytes().fold(hash, |h, b| h.rotate_left(5) ^ u32::from(b));
    }
    println!("{hash}");
}
