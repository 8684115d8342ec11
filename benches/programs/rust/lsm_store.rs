// Runs puts, deletes and reads against a log-structured store that merges its sorted runs.
use std::{cmp::Ordering, collections::BTreeMap};

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

type Run = Vec<(u32, Option<String>)>;
#[derive(Default)]
struct Store { memory: BTreeMap<u32, Option<String>>, runs: Vec<Run> }

fn merge(old: Run, new: Run) -> Run {
    let mut out = Vec::with_capacity(old.len() + new.len());
    let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
    while let (Some(a), Some(b)) = (old.peek(), new.peek()) {
        match a.0.cmp(&b.0) {
            Ordering::Less => out.extend(old.next()),
            Ordering::Greater => out.extend(new.next()),
            Ordering::Equal => drop(old.next()),
        }
    }
    out.extend(old.chain(new));
    out
}

impl Store {
    fn write(&mut self, key: u32, value: Option<String>) {
        self.memory.insert(key, value);
        if self.memory.len() >= 512 {
            let mut run: Run = std::mem::take(&mut self.memory).into_iter().collect();
            while self.runs.last().is_some_and(|last| last.len() <= 2 * run.len()) {
                run = merge(self.runs.pop().unwrap(), run);
            }
            if self.runs.is_empty() {
                run.retain(|(_, value)| value.is_some());
            }
            self.runs.push(run);
        }
    }
    fn read(&self, key: u32) -> Option<&str> {
        let mut runs = self.runs.iter().rev();
        let older = || runs.find_map(|run| run.binary_search_by_key(&key, |e| e.0).ok().map(|i| &run[i].1));
        self.memory.get(&key).or_else(older)?.as_deref()
    }
}

fn main() {
    let (mut rng, mut store, mut bytes) = (Rng(4), Store::default(), 0);
    for step in 0..420_000 {
        let key = rng.below(40_000) as u32;
        match rng.below(10) {
            0 => store.write(key, None),
            1..=4 => store.write(key, Some(step.to_string())),
            _ => bytes += store.read(key).map_or(0, str::len),
        }
    }
    println!("{bytes} {}", store.runs.len());
}
