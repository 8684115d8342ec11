// Looks up the longest matching address prefix in a boxed binary trie.

const ROUNDS: usize = 1500000;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

#[derive(Default)]
struct Node {
    children: [Option<Box<Node>>; 2],
    next_hop: Option<u16>,
}

fn bits(address: u32) -> impl Iterator<Item = usize> {
    (0..24).rev().map(move |k| (address >> k & 1) as usize)
}

impl Node {
    fn insert(&mut self, address: u32, length: usize, hop: u16) {
        let leaf =
            bits(address).take(length).fold(self, |node, bit| node.children[bit].get_or_insert_with(Box::default));
        leaf.next_hop = Some(hop);
    }

    fn lookup(&self, address: u32) -> Option<u16> {
        let (mut node, mut best) = (self, self.next_hop);
        for bit in bits(address) {
            let Some(child) = &node.children[bit] else { break };
            best = child.next_hop.or(best);
            node = child;
        }
        best
    }
}

fn main() {
    let mut seed = 12;
    let mut table = Node::default();
    for hop in 0..3000 {
        table.insert(below(&mut seed, 1 << 24), 9 + below(&mut seed, 12) as usize, hop);
    }
    let sum: u64 = (0..ROUNDS).filter_map(|_| table.lookup(below(&mut seed, 1 << 24))).map(u64::from).sum();
    println!("{sum}");
}
