// Maps short DNA reads to a reference through a minimizer index and calls variants from the pile-up.
use std::collections::HashMap;

const K: usize = 13;
const WINDOW: usize = 8;
const READ: usize = 120;

fn minimizers(bases: &[u8]) -> Vec<(u32, usize)> {
    let hashes: Vec<u32> = bases
        .iter()
        .scan(0u32, |kmer, &base| {
            *kmer = (*kmer << 2 | u32::from(base)) & ((1 << (2 * K)) - 1);
            Some(kmer.wrapping_mul(0x9e37_79b1))
        })
        .skip(K - 1)
        .collect();
    let mut picked: Vec<_> =
        hashes.windows(WINDOW).enumerate().filter_map(|(start, w)| w.iter().copied().zip(start..).min()).collect();
    picked.dedup();
    picked
}

fn reverse_complement(bases: &[u8]) -> Vec<u8> {
    bases.iter().rev().map(|base| 3 - base).collect()
}

struct Index<'a> {
    reference: &'a [u8],
    seeds: HashMap<u32, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn new(reference: &'a [u8]) -> Self {
        let mut seeds: HashMap<_, Vec<_>> = HashMap::new();
        for (hash, position) in minimizers(reference) {
            seeds.entry(hash).or_default().push(position);
        }
        Index { reference, seeds }
    }

    fn locate(&self, read: &[u8]) -> Option<usize> {
        let mut starts: Vec<usize> = minimizers(read)
            .into_iter()
            .filter_map(|(hash, offset)| Some((self.seeds.get(&hash)?, offset)))
            .flat_map(|(hits, offset)| hits.iter().filter_map(move |hit| hit.checked_sub(offset)))
            .collect();
        starts.sort_unstable();
        starts.dedup();
        let scored = starts.into_iter().filter_map(|start| {
            let target = self.reference.get(start..start + read.len())?;
            Some((target.iter().zip(read).filter(|(a, b)| a != b).count(), start))
        });
        scored.min().filter(|&(mismatches, _)| mismatches <= 8).map(|(_, start)| start)
    }
}

fn main() {
    let mut rng = Rng(1977);
    let reference: Vec<u8> = (0..150_000).map(|_| rng.below(4) as u8).collect();
    let sample: Vec<u8> = reference.iter().map(|&base| if rng.below(400) == 0 { base ^ 1 } else { base }).collect();
    let index = Index::new(&reference);
    let mut pileup = vec![[0u16; 4]; reference.len()];
    let mut mapped = 0;
    for _ in 0..40_000 {
        let source = &sample[rng.below(sample.len() - READ)..][..READ];
        let mut read = if rng.below(2) == 0 { source.to_vec() } else { reverse_complement(source) };
        read[rng.below(READ)] ^= 2;
        let flipped = reverse_complement(&read);
        if let Some((start, bases)) = [read, flipped].iter().find_map(|r| Some((index.locate(r)?, r))) {
            mapped += 1;
            pileup[start..].iter_mut().zip(bases).for_each(|(column, &base)| column[usize::from(base)] += 1);
        }
    }
    let variants: Vec<usize> = (0..reference.len())
        .filter(|&i| pileup[i].iter().sum::<u16>() > 4 * pileup[i][usize::from(reference[i])] + 5)
        .collect();
    println!("mapped {mapped}\nvariants {}\nchecksum {}", variants.len(), variants.iter().sum::<usize>());
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
