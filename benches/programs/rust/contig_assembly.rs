// Assembles sequencing reads into contigs by walking a graph of their frequent k-mers.
use std::collections::{HashMap, HashSet};

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

const K: usize = 19;

fn contigs(reads: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut counts: HashMap<&[u8], u32> = HashMap::new();
    for kmer in reads.iter().flat_map(|read| read.windows(K)) {
        *counts.entry(kmer).or_default() += 1;
    }
    let mut solid: Vec<&[u8]> = counts.into_iter().filter(|&(_, n)| n >= 3).map(|(kmer, _)| kmer).collect();
    solid.sort_unstable();
    let mut successors: HashMap<&[u8], Vec<u8>> = HashMap::new();
    for kmer in &solid {
        successors.entry(&kmer[..K - 1]).or_default().push(kmer[K - 1]);
    }
    let suffixes: HashSet<&[u8]> = solid.iter().map(|kmer| &kmer[1..]).collect();
    let starts = solid.iter().filter(|kmer| !suffixes.contains(&kmer[..K - 1]));
    starts
        .map(|start| {
            let mut contig = start.to_vec();
            while let Some(&[base]) = successors.remove(&contig[contig.len() + 1 - K..]).as_deref() {
                contig.push(base);
            }
            contig
        })
        .collect()
}

fn main() {
    let (mut rng, mut count, mut gc) = (Rng(10), 0, 0);
    for _ in 0..8 {
        let genome: Vec<u8> = (0..12_000).map(|_| b"ACGT"[rng.below(4)]).collect();
        let reads: Vec<Vec<u8>> = (0..1800)
            .map(|_| {
                let read = &genome[rng.below(genome.len() - 100)..][..100];
                read.iter().map(|&b| if rng.below(150) == 0 { b"ACGT"[rng.below(4)] } else { b }).collect()
            })
            .collect();
        let found = contigs(&reads);
        count += found.len();
        gc += found.iter().flatten().filter(|b| matches!(b, b'G' | b'C')).count();
    }
    println!("{count} {gc}");
}
