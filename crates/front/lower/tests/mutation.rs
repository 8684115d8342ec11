//! Mutated programs give errors or valid IR, and never a panic. `LANEWRIGHT_SEEDS` asks for more mutants of each.

use lanewright_preprocess::{preprocess, print_tokens};
use lanewright_source::{SourceMap, Symbols, Token, TokenKind};
use lanewright_target::Target;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

const WORDS: &str = "uniform varying const static bool int8 uint64 float16 double void break continue return unmasked \
                     programIndex NULL true 0 1 -1 1.5 * & [ ] ( ) . , = += ++ ! == && ? : sizeof";

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

/// Mostly puts a token in the place of one of its own kind, which the parser tends to accept.
fn mutate(tokens: &mut Vec<Token>, words: &[Token], random: &mut Random) {
    let at = random.below(tokens.len() - 1);
    let word = Token { span: tokens[at].span, ..words[random.below(words.len() - 1)] };
    match random.below(8) {
        0 => drop(tokens.remove(at)),
        1 => tokens.insert(at, word),
        2 | 3 => tokens[at] = word,
        _ => {
            let near = &tokens[at.saturating_sub(200)..tokens.len().min(at + 200)];
            let alike: Vec<Token> = near.iter().filter(|token| token.kind == tokens[at].kind).copied().collect();
            tokens[at] = alike[random.below(alike.len())];
        }
    }
}

fn compile(tokens: &[Token], symbols: &mut Symbols, sources: &SourceMap, target: Target) -> Result<(), String> {
    let options = lanewright_sema::Options::new(target);
    let (program, diagnostics) = lanewright_sema::check(tokens.to_vec(), symbols, &options);
    let Some(program) = program else {
        return if diagnostics.is_empty() { Err("no program and no error".to_owned()) } else { Ok(()) };
    };
    let module = lanewright_lower::lower(&program, sources, &lanewright_lower::Options::default());
    lanewright_verify::verify_module(&module).map_err(|error| error.to_string())
}

#[test]
fn mutants_give_errors_or_valid_ir() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests");
    let seeds = std::env::var("LANEWRIGHT_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(40);
    let target = Target::new("generic-i32x4", None, None).unwrap();
    let (macros, include_paths) = (target.predefined_macros(), vec![tests.clone()]);
    let options = lanewright_preprocess::Options { macros, include_paths, ..Default::default() };
    let mut failures = Vec::new();
    for entry in std::fs::read_dir(tests.join("language")).unwrap() {
        let path = entry.unwrap().path();
        let (mut sources, mut symbols) = (SourceMap::default(), Symbols::default());
        let text = std::fs::read(&path).unwrap();
        let original = preprocess(&path.to_string_lossy(), &text, &options, &mut sources, &mut symbols).tokens;
        let words = lanewright_preprocess::tokenize(WORDS, None, &mut symbols);
        assert_eq!(original.last().unwrap().kind, TokenKind::End);
        for seed in 0..seeds {
            let (mut tokens, mut random) = (original.clone(), Random(seed));
            (0..seed.min(1 + seed % 4 / 3)).for_each(|_| mutate(&mut tokens, &words, &mut random));
            let outcome = catch_unwind(AssertUnwindSafe(|| compile(&tokens, &mut symbols, &sources, target)));
            if let Err(problem) = outcome.unwrap_or_else(|_| Err("a panic".to_owned())) {
                let at = tokens.iter().zip(&original).position(|(a, b)| a != b).unwrap_or(0);
                let around =
                    print_tokens(&tokens[at.saturating_sub(12)..tokens.len().min(at + 12)], &sources, &symbols);
                failures.push(format!("{}, seed {seed}: {problem}\n{around}", path.display()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
