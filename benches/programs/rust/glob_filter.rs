// Filters file paths through include and exclude wildcard patterns.

const ROUNDS: usize = 61;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

fn matches(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([], _) => text.is_empty(),
        ([b'*', b'*', rest @ ..], _) => (0..=text.len()).any(|skip| matches(rest, &text[skip..])),
        ([b'*', rest @ ..], _) => {
            let segment = text.iter().position(|&c| c == b'/').unwrap_or(text.len());
            (0..=segment).any(|skip| matches(rest, &text[skip..]))
        }
        ([p, rest @ ..], [c, tail @ ..]) => (*p == b'?' || p.eq_ignore_ascii_case(c)) && matches(rest, tail),
        _ => false,
    }
}

fn main() {
    let mut seed = 20;
    let folders = ["src", "build", "Assets", "vendor", "test_data", "include", "util"];
    let files = ["main.c", "README.md", "icon_32.png", "parser_test.c", "cache.tmp", "types.h"];
    let mut paths = Vec::new();
    for i in 0..1000 {
        let mut parts: Vec<_> = (0..1 + i % 5).map(|_| folders[below(&mut seed, 7) as usize]).collect();
        parts.push(files[below(&mut seed, 6) as usize]);
        paths.push(parts.join("/"));
    }
    let mut rules =
        vec!["**/*.tmp", "build/**", "!**/include/*.h", "**/icon_??.png", "!src/**/*_test.c", "*/vendor/**"];
    let mut sum = 0;
    for _ in 0..ROUNDS {
        rules.rotate_left(1);
        for path in &paths {
            let rule = rules.iter().rev().find(|r| matches(r.trim_start_matches('!').as_bytes(), path.as_bytes()));
            if rule.is_some_and(|r| !r.starts_with('!')) {
                sum += path.len();
            }
        }
    }
    println!("{sum}");
}
