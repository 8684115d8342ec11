// Allocates and frees address ranges, coalescing free neighbours in an ordered map.
use std::collections::BTreeMap;

const ROUNDS: usize = 240000;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

struct Allocator {
    free: BTreeMap<u32, u32>,
}

impl Allocator {
    fn allocate(&mut self, size: u32, hint: u32) -> Option<u32> {
        let (&start, &len) = self.free.range(hint..).chain(self.free.range(..hint)).find(|(_, &len)| len >= size)?;
        self.free.remove(&start);
        if len > size {
            self.free.insert(start + size, len - size);
        }
        Some(start)
    }

    fn release(&mut self, start: u32, size: u32) {
        let size = size + self.free.remove(&(start + size)).unwrap_or(0);
        match self.free.range_mut(..start).next_back() {
            Some((&before, len)) if before + *len == start => *len += size,
            _ => _ = self.free.insert(start, size),
        }
    }
}

fn main() {
    let mut seed = 5;
    let mut heap = Allocator { free: BTreeMap::from([(0, 400_000)]) };
    let mut slots = vec![None; 2000];
    let mut sum = 0u64;
    for _ in 0..ROUNDS {
        let slot = &mut slots[below(&mut seed, 2000) as usize];
        if let Some((start, size)) = slot.take() {
            heap.release(start, size);
        } else {
            let size = 1 + below(&mut seed, 256);
            *slot = heap.allocate(size, below(&mut seed, 400_000)).map(|start| (start, size));
            sum += slot.map_or(0, |(start, _)| u64::from(start));
        }
    }
    println!("{sum}");
}
