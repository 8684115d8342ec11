// Counts words in a hash map and ranks the most frequent.
use std::cmp::Reverse;
use std::collections::{hash_map::DefaultHasher, HashMap};
use std::hash::BuildHasherDefault;

const ROUNDS: usize = 53;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

fn main() {
    let mut seed = 2;
    let vocabulary: Vec<String> = (0..1500)
        .map(|_| (0..2 + below(&mut seed, 8)).map(|_| (b'a' + below(&mut seed, 26) as u8) as char).collect())
        .collect();
    let mut text = String::new();
    for _ in 0..15000 {
        let limit = 1 + below(&mut seed, 1500);
        text += &vocabulary[below(&mut seed, limit) as usize];
        text += [" ", " ", ", ", ".\n"][below(&mut seed, 4) as usize];
    }
    let mut sum = 0usize;
    for round in 0..ROUNDS {
        let mut counts: HashMap<&str, usize, BuildHasherDefault<DefaultHasher>> = HashMap::default();
        for word in text[round % 100..].split_whitespace() {
            *counts.entry(word.trim_end_matches(|c: char| c.is_ascii_punctuation())).or_default() += 1;
        }
        let mut ranked: Vec<_> = counts.into_iter().collect();
        ranked.sort_unstable_by_key(|&(word, count)| (Reverse(count), word));
        sum = ranked.iter().take(50).fold(sum, |s, (w, c)| s.wrapping_mul(31).wrapping_add(w.len() * c));
    }
    println!("{sum}");
}
