// Renders wiki pages written in a subset of Markdown to escaped HTML.
use std::fmt::{self, Write};

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(PartialEq, Clone, Copy)]
enum Block {
    Heading(usize),
    Item,
    Quote,
    Text,
}

fn classify(line: &str) -> (Block, &str) {
    let hashes = line.bytes().take_while(|&b| b == b'#').count();
    match line.split_once(' ') {
        Some((mark, rest)) if hashes > 0 && mark.len() == hashes => (Block::Heading(hashes), rest),
        Some(("-" | "*", rest)) => (Block::Item, rest),
        Some((">", rest)) => (Block::Quote, rest),
        _ => (Block::Text, line),
    }
}

fn escape(text: &str, out: &mut String) {
    for c in text.chars() {
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '"' => out.push_str("&quot;"),
            _ => out.push(c),
        }
    }
}

fn inline(mut text: &str, out: &mut String) -> fmt::Result {
    while let Some(at) = text.find(['*', '_', '`']) {
        escape(&text[..at], out);
        text = &text[at..];
        let (mark, tag) = match text.as_bytes() {
            [b'*', b'*', ..] => ("**", "strong"),
            [b'`', ..] => ("`", "code"),
            _ => (&text[..1], "em"),
        };
        text = &text[mark.len()..];
        let (inner, rest) = text.split_once(mark).unwrap_or((text, ""));
        write!(out, "<{tag}>")?;
        match tag {
            "code" => escape(inner, out),
            _ => inline(inner, out)?,
        }
        write!(out, "</{tag}>")?;
        text = rest;
    }
    escape(text, out);
    Ok(())
}

fn render(page: &str, out: &mut String) -> fmt::Result {
    let mut lines = page.lines().filter(|line| !line.trim().is_empty()).map(classify).peekable();
    while let Some(&(block, _)) = lines.peek() {
        let tag = match block {
            Block::Heading(level) => ["h1", "h2", "h3", "h4"][level.min(4) - 1],
            Block::Item => "ul",
            Block::Quote => "blockquote",
            Block::Text => "p",
        };
        write!(out, "<{tag}>")?;
        while let Some((_, text)) = lines.next_if(|(next, _)| *next == block) {
            out.push_str(if block == Block::Item { "\n<li>" } else { "\n" });
            inline(text.trim_end(), out)?;
        }
        writeln!(out, "</{tag}>")?;
    }
    Ok(())
}

fn main() -> fmt::Result {
    let plain = ["the", "service", "restarts", "when", "a", "naïve", "client", "sends", "R&D", "its", "configuration"];
    let marked = ["**never**", "_usually_", "`Vec<u8>`", "**read _this_ first**", "\"quoted\""];
    let mut rng = Rng(149);
    let mut pages = vec![String::new(); 200];
    for page in &mut pages {
        for _ in 0..80 {
            page.push_str(["", "", "", "\n", "- ", "- ", "> ", "## "][rng.below(8)]);
            for _ in 0..3 + rng.below(12) {
                let words = if rng.below(9) == 0 { &marked[..] } else { &plain[..] };
                write!(page, "{} ", words[rng.below(words.len())])?;
            }
            page.push('\n');
        }
    }
    let (mut html, mut bytes, mut checksum) = (String::new(), 0, 0u64);
    for _ in 0..7000 {
        html.clear();
        render(&pages[rng.below(pages.len())], &mut html)?;
        bytes += html.len();
        checksum = checksum.rotate_left(9) ^ html.bytes().map(u64::from).sum::<u64>();
    }
    println!("{bytes} bytes of HTML\nchecksum {checksum:x}");
    Ok(())
}
