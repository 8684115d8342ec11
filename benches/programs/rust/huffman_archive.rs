// Builds a Huffman code for each file, packs the file into bits and unpacks it again.
use std::{cmp::Reverse, collections::BinaryHeap};

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Tree { Leaf(u8), Fork(Box<Tree>, Box<Tree>) }

fn build(data: &[u8]) -> Tree {
    let mut counts = [0u32; 256];
    data.iter().for_each(|&b| counts[b as usize] += 1);
    let mut heap: BinaryHeap<_> =
        (0..=255u8).zip(counts).filter(|&(_, n)| n > 0).map(|(b, n)| Reverse((n, Tree::Leaf(b)))).collect();
    loop {
        let Reverse((n, a)) = heap.pop().unwrap();
        let Some(Reverse((m, b))) = heap.pop() else { return a };
        heap.push(Reverse((n + m, Tree::Fork(Box::new(a), Box::new(b)))));
    }
}

fn assign(tree: &Tree, code: u32, length: u32, table: &mut [(u32, u32); 256]) {
    match tree {
        Tree::Leaf(b) => table[*b as usize] = (code, length),
        Tree::Fork(zero, one) => {
            assign(zero, code, length + 1, table);
            assign(one, code | 1 << length, length + 1, table);
        }
    }
}

fn main() {
    let (mut rng, mut total) = (Rng(1), 0);
    for file in 0..100 {
        let data: Vec<u8> = (0..50000).map(|_| (rng.below(20 + file) * rng.below(64) / 32) as u8).collect();
        let (tree, mut table) = (build(&data), [(0, 0); 256]);
        assign(&tree, 0, 0, &mut table);
        let (mut packed, mut pending, mut used) = (Vec::new(), 0u64, 0);
        for (code, length) in data.iter().map(|&b| table[b as usize]) {
            pending |= u64::from(code) << used;
            used += length;
            while used >= 8 {
                packed.push(pending as u8);
                (pending, used) = (pending >> 8, used - 8);
            }
        }
        packed.push(pending as u8);
        let mut bits = packed.iter().flat_map(|byte| (0..8).map(move |i| byte >> i & 1 == 1));
        let unpacked = std::iter::from_fn(|| {
            let mut node = &tree;
            loop {
                match node {
                    Tree::Leaf(b) => return Some(*b),
                    Tree::Fork(zero, one) => node = if bits.next()? { one } else { zero },
                }
            }
        });
        assert_eq!(unpacked.take(data.len()).collect::<Vec<_>>(), data);
        total += packed.len();
    }
    println!("{total}");
}
