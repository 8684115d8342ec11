//! Packs records in bits. Each block is packed on its own, so that blocks can be made in any order.

use crate::format::code::{encoding, entry};

/// Of the number that starts an entry, which leaves room for four abbreviations in a block.
const WIDTH: u32 = 3;

#[derive(Default)]
pub struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    pending_count: u32,
}

impl Bits {
    /// Of up to 32 bits.
    #[inline]
    fn fixed(&mut self, value: u64, width: u32) {
        self.pending |= value << self.pending_count;
        self.pending_count += width;
        if self.pending_count >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            (self.pending, self.pending_count) = (self.pending >> 32, self.pending_count - 32);
        }
    }

    #[inline]
    pub fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, self.pending_count.wrapping_neg() % 32);
    }

    fn aligned_bytes(&mut self, bytes: &[u8]) {
        self.align();
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    fn block(&mut self, outer_width: u32, block: Block) {
        let Block { id, mut bits, .. } = block;
        bits.fixed(entry::END, WIDTH);
        let bytes = bits.finish();
        self.fixed(entry::BLOCK, outer_width);
        self.variable(id, 8);
        self.variable(WIDTH.into(), 4);
        self.align();
        self.fixed(bytes.len() as u64 / 4, 32);
        self.aligned_bytes(&bytes);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }
}

pub struct Block {
    id: u64,
    bits: Bits,
    /// For each abbreviation that is defined, the encoding of its last operand and its number of leading operands.
    abbreviations: Vec<(u64, usize)>,
    is_empty: bool,
}

impl Block {
    pub fn new(id: u64) -> Block {
        Block { id, bits: Bits::default(), abbreviations: Vec::new(), is_empty: true }
    }

    fn start(&mut self, entry: u64) {
        self.is_empty = false;
        self.bits.fixed(entry, WIDTH);
    }

    pub fn record(&mut self, code: u64, operands: &[u64]) {
        self.start(entry::RECORD);
        [code, operands.len() as u64].iter().chain(operands).for_each(|&operand| self.bits.variable(operand, 6));
    }

    /// A record whose last operands are bytes.
    pub fn text(&mut self, code: u64, leading: &[u64], text: &[u8]) {
        self.abbreviated(encoding::ARRAY, code, leading, text.len());
        text.iter().for_each(|&byte| self.bits.fixed(byte.into(), 8));
    }

    pub fn blob(&mut self, code: u64, leading: &[u64], blob: &[u8]) {
        self.abbreviated(encoding::BLOB, code, leading, blob.len());
        self.bits.aligned_bytes(blob);
    }

    /// Up to the bytes. The abbreviation is defined at its first use.
    fn abbreviated(&mut self, tail: u64, code: u64, leading: &[u64], length: usize) {
        let key = (tail, leading.len());
        let index = self.abbreviations.iter().position(|&known| known == key).unwrap_or_else(|| {
            let mut operands = vec![(encoding::VARIABLE, Some(6)); 1 + leading.len()];
            match tail {
                encoding::ARRAY => operands.extend([(encoding::ARRAY, None), (encoding::FIXED, Some(8))]),
                _ => operands.push((encoding::BLOB, None)),
            }
            self.start(entry::DEFINE_ABBREVIATION);
            self.bits.variable(operands.len() as u64, 5);
            for (kind, width) in operands {
                self.bits.fixed(kind << 1, 4);
                width.into_iter().for_each(|width| self.bits.variable(width, 5));
            }
            self.abbreviations.push(key);
            self.abbreviations.len() - 1
        });
        self.start(entry::FIRST_ABBREVIATION + index as u64);
        [code].iter().chain(leading).chain(&[length as u64]).for_each(|&operand| self.bits.variable(operand, 6));
    }

    /// An empty one is left out.
    pub fn inner(&mut self, block: Block) {
        if !block.is_empty {
            self.is_empty = false;
            self.bits.block(WIDTH, block);
        }
    }
}

/// The blocks at the top of a file, after its magic number.
pub fn file(blocks: impl IntoIterator<Item = Block>) -> Vec<u8> {
    let mut bits = Bits::default();
    bits.aligned_bytes(crate::format::MAGIC);
    blocks.into_iter().for_each(|block| bits.block(2, block));
    bits.finish()
}
