//! Seeded properties of the reader, the verifier and the printer, over mutations of the modules in `tests/ir`.

use crate::support::{Outcome, Random, files};
use lanewright_text::{LLVM_VERSION, MAX_NESTING, parse, print};
use lanewright_verify::verify_module;
use libtest_mimic::Trial;
use std::{env, fs, panic};

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("ir/mutations_never_panic_and_print_stably", mutations),
        Trial::test("ir/nesting_is_limited", nesting),
    ]
}

/// Whatever verifies must come back from its own text unchanged. Says whether it verified.
fn prints_stably(text: &str) -> bool {
    let Some(first) = parse(text.as_bytes()).ok().filter(|parsed| verify_module(&parsed.module).is_ok()) else {
        return false;
    };
    let printed = print(&first.module, LLVM_VERSION);
    let second = parse(printed.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    assert_eq!(verify_module(&second.module), Ok(()));
    // The first reading may leave equal nodes apart in a cycle, so it is the second that must be a fixed point.
    let again = print(&second.module, LLVM_VERSION);
    assert_eq!(print(&parse(again.as_bytes()).unwrap().module, LLVM_VERSION), again);
    assert!(printed == again || printed.contains('!'), "{printed}\n{again}");
    true
}

/// `LANEWRIGHT_MUTATIONS` sets the number of mutations of each module.
fn mutations() -> Outcome {
    let count = env::var("LANEWRIGHT_MUTATIONS").map_or(Ok(40), |text| text.parse())?;
    let texts: Vec<String> = files("ir", "ll").iter().map(|file| fs::read_to_string(&file.1).unwrap()).collect();
    let code = |text: &'_ str| -> Vec<String> {
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with(';'));
        let pieces = lines.flat_map(|line| line.split_inclusive([' ', '\n', '(', '<', '[', '{']));
        pieces.map(str::to_owned).collect()
    };
    let modules: Vec<Vec<String>> = texts.iter().flat_map(|text| text.split("; -----\n")).map(code).collect();
    let (mut random, vocabulary, mut valid) = (Random(1), modules.concat(), 0);
    for module in modules.iter().flat_map(|module| std::iter::repeat_n(module, count)) {
        let mut words = module.clone();
        for _ in 0..=random.below(2) {
            let (at, other) = (random.below(words.len()), random.below(words.len()));
            let like = module
                .iter()
                .cycle()
                .skip(other)
                .take(module.len())
                .find(|word| word.bytes().next() == words[at].bytes().next());
            match random.below(6) {
                0 => words[at].clear(),
                1 => words.swap(at, other),
                2 => words[at].clone_from(&vocabulary[random.below(vocabulary.len())]),
                3 => words.insert(at, vocabulary[random.below(vocabulary.len())].clone()),
                _ => words[at] = like.cloned().unwrap_or_default(),
            }
        }
        let text = words.concat();
        valid +=
            usize::from(panic::catch_unwind(|| prints_stably(&text)).map_err(|_| format!("on this text:\n{text}"))?);
    }
    assert!(valid > count, "too few mutations are valid to test the printer");
    Ok(())
}

fn nesting() -> Outcome {
    let shapes = [
        ("@g = external global ", "[1 x ", "i8", "]"),
        ("@g = global i64 ", "add (i64 1, i64 ", "1", ")"),
        ("!0 = ", "!{", "", "}"),
        ("@g = external global ", "", "i8", "*"),
    ];
    for (start, open, middle, close) in shapes {
        let text = |depth: u32| [start, &open.repeat(depth as usize), middle, &close.repeat(depth as usize)].concat();
        assert!(parse(text(MAX_NESTING - 5).as_bytes()).is_ok());
        let error = parse(text(100_000).as_bytes()).err().expect("it is refused");
        assert!(error.message.contains("limit"), "{error}");
    }
    // A chain is not nesting.
    let chain: String = (0..10_000).map(|index| format!("!{index} = !{{!{}}}\n", index + 1)).collect();
    assert!(parse((chain + "!10000 = !{}").as_bytes()).is_ok());
    Ok(())
}
