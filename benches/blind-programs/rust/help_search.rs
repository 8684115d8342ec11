// Indexes help-desk articles in varint posting lists and ranks queries against them with BM25.
use std::{cmp::Reverse, collections::BinaryHeap};

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn term(&mut self) -> usize {
        let vocabulary = 8 << self.below(11);
        self.below(vocabulary)
    }
}

#[derive(Default, Clone)]
struct PostingList {
    bytes: Vec<u8>,
    last_doc: u32,
    docs: u32,
}

impl PostingList {
    fn push(&mut self, doc: u32, frequency: u32) {
        for mut value in [doc - self.last_doc, frequency] {
            while value >= 0x80 {
                self.bytes.push(value as u8 | 0x80);
                value >>= 7;
            }
            self.bytes.push(value as u8);
        }
        self.last_doc = doc;
        self.docs += 1;
    }
}

struct Postings<'a> {
    bytes: std::slice::Iter<'a, u8>,
    doc: u32,
}

impl Postings<'_> {
    fn varint(&mut self) -> Option<u32> {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte = *self.bytes.next()?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
            shift += 7;
        }
    }
}

impl Iterator for Postings<'_> {
    type Item = (u32, u32);
    fn next(&mut self) -> Option<(u32, u32)> {
        self.doc += self.varint()?;
        Some((self.doc, self.varint()?))
    }
}

fn search(index: &[PostingList], lengths: &[f32], terms: &[usize], limit: usize) -> Vec<u32> {
    let idf = |list: &PostingList| ((lengths.len() as f32 + 1.0) / (list.docs as f32 + 0.5)).ln();
    let mut cursors: Vec<_> =
        terms.iter().map(|&t| (idf(&index[t]), Postings { bytes: index[t].bytes.iter(), doc: 0 }.peekable())).collect();
    let mut top = BinaryHeap::new();
    while let Some(doc) = cursors.iter_mut().filter_map(|(_, c)| c.peek().map(|p| p.0)).min() {
        let damping = 1.2 * (0.25 + 0.75 * lengths[doc as usize]);
        let mut score = 0.0;
        for (idf, cursor) in &mut cursors {
            if let Some((_, frequency)) = cursor.next_if(|p| p.0 == doc) {
                score += *idf * frequency as f32 * 2.2 / (frequency as f32 + damping);
            }
        }
        let entry = Reverse(((score * 1000.0) as u32, doc));
        if top.len() < limit {
            top.push(entry);
        } else if let Some(mut worst) = top.peek_mut().filter(|w| entry < **w) {
            *worst = entry;
        }
    }
    top.into_sorted_vec().into_iter().map(|Reverse((_, doc))| doc).collect()
}

fn main() {
    let mut rng = Rng(113);
    let mut index = vec![PostingList::default(); 8192];
    let mut lengths = Vec::new();
    for doc in 0..8000 {
        let mut words: Vec<usize> = (0..20 + rng.below(80)).map(|_| rng.term()).collect();
        words.sort_unstable();
        for run in words.chunk_by(|a, b| a == b) {
            index[run[0]].push(doc, run.len() as u32);
        }
        lengths.push(words.len() as f32 / 60.0);
    }
    let mut checksum = 0u64;
    for _ in 0..1600 {
        let terms: Vec<usize> = (0..2 + rng.below(4)).map(|_| rng.term()).collect();
        for doc in search(&index, &lengths, &terms, 10) {
            checksum = checksum.wrapping_mul(131).wrapping_add(doc.into());
        }
    }
    println!("index of {} bytes", index.iter().map(|list| list.bytes.len()).sum::<usize>());
    println!("checksum {checksum:x}");
}
