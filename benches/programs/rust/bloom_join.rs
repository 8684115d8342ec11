// Joins two tables through a Bloom filter and a hash map with a multiplicative hasher.
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

const ROUNDS: usize = 140;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0.rotate_left(5) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }
    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 29
    }
}

fn probes(hash: u64) -> impl Iterator<Item = (usize, u64)> {
    (0..3).map(move |k| (hash >> (16 * k)) as u16).map(|bit| (usize::from(bit / 64), 1 << (bit % 64)))
}

fn main() {
    let mut seed = 17;
    let orders: Vec<(u32, u32)> = (0..40000).map(|_| (below(&mut seed, 30000), below(&mut seed, 500))).collect();
    let mut discounts: HashMap<u32, u32, BuildHasherDefault<Mixer>> = HashMap::default();
    let mut total = 0;
    for _ in 0..ROUNDS {
        let mut filter = vec![0u64; 1024];
        discounts.clear();
        discounts.extend((0..5000).map(|_| (below(&mut seed, 30000), below(&mut seed, 30))));
        for (word, mask) in discounts.keys().flat_map(|key| probes(discounts.hasher().hash_one(key))) {
            filter[word] |= mask;
        }
        total += orders
            .iter()
            .filter(|(key, _)| probes(discounts.hasher().hash_one(key)).all(|(word, mask)| filter[word] & mask != 0))
            .filter_map(|(key, amount)| discounts.get(key).map(|percent| u64::from(amount * (100 - percent) / 100)))
            .sum::<u64>();
    }
    println!("{total}");
}
