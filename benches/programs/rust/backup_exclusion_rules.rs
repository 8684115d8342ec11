// Decides which paths a backup skips, from an ordered list of glob rules with negation.
const PATHS: usize = 50_000;
const WORDS: [&str; 12] =
    ["src", "build", "cache", "photos", "tmp", "vendor", "notes", "target", "logs", "draft", "mail", "assets"];
const EXTENSIONS: [&str; 8] = ["rs", "o", "log", "jpg", "txt", "bak", "json", "tar.gz"];

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

enum Token {
    Byte(u8),
    AnyByte,
    Range(u8, u8),
    Star,
    AnyDirectories,
}

struct Rule {
    tokens: Vec<Token>,
    negated: bool,
}

impl std::str::FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Rule, String> {
        let mut rest = text.trim_start_matches('!').as_bytes();
        let mut tokens = Vec::new();
        loop {
            let (token, tail) = match rest {
                [] => return Ok(Rule { tokens, negated: text.starts_with('!') }),
                [b'*', b'*', b'/', tail @ ..] => (Token::AnyDirectories, tail),
                [b'*', tail @ ..] => (Token::Star, tail),
                [b'?', tail @ ..] => (Token::AnyByte, tail),
                [b'[', low, b'-', high, b']', tail @ ..] => (Token::Range(*low, *high), tail),
                [b'[', ..] => return Err(format!("bad range in {text}")),
                [byte, tail @ ..] => (Token::Byte(*byte), tail),
            };
            tokens.push(token);
            rest = tail;
        }
    }
}

fn matches(tokens: &[Token], path: &[u8]) -> bool {
    let Some((token, later)) = tokens.split_first() else { return matches!(path, [] | [b'/', ..]) };
    match (token, path) {
        (Token::Star, _) => {
            let name = path.iter().position(|&b| b == b'/').unwrap_or(path.len());
            (0..=name).any(|skip| matches(later, &path[skip..]))
        }
        (Token::AnyDirectories, _) => {
            (0..path.len()).filter(|&i| i == 0 || path[i - 1] == b'/').any(|i| matches(later, &path[i..]))
        }
        (_, []) => false,
        (Token::Byte(wanted), [byte, tail @ ..]) => byte == wanted && matches(later, tail),
        (Token::AnyByte, [byte, tail @ ..]) => *byte != b'/' && matches(later, tail),
        (Token::Range(low, high), [byte, tail @ ..]) => (low..=high).contains(&byte) && matches(later, tail),
    }
}

fn main() -> Result<(), String> {
    let mut rng = Rng(404);
    let rules = (0..80)
        .map(|_| {
            let (a, b, extension) = (WORDS[rng.below(12)], WORDS[rng.below(12)], EXTENSIONS[rng.below(8)]);
            match rng.below(5) {
                0 => format!("**/{a}/*.{extension}"),
                1 => format!("{a}/**/{b}"),
                2 => format!("!**/{a}_[0-4]*.{extension}"),
                3 => format!("**/*{b}_??.{extension}"),
                _ => format!("*/{a}/{b}"),
            }
            .parse()
        })
        .collect::<Result<Vec<Rule>, _>>()?;
    let (mut skipped, mut checksum) = (0, 0u64);
    for _ in 0..PATHS {
        let parts: Vec<&str> = (0..2 + rng.below(6)).map(|_| WORDS[rng.below(12)]).collect();
        let path = format!("{}_{}.{}", parts.join("/"), rng.below(300), EXTENSIONS[rng.below(8)]);
        let deciding = rules.iter().rposition(|rule| matches(&rule.tokens, path.as_bytes()));
        skipped += usize::from(deciding.is_some_and(|i| !rules[i].negated));
        checksum = checksum.wrapping_mul(101).wrapping_add(deciding.map_or(0, |i| i as u64 + 1));
    }
    println!("skipped {skipped} of {PATHS}");
    println!("checksum {checksum:016x}");
    Ok(())
}
