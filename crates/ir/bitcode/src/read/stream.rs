//! The container: nested blocks of records, which are lists of numbers, packed in bits.
//!
//! A [`Block`] is a cursor of its own, so blocks can be read in any order. Every length is checked against the bits
//! that are left before anything is allocated.

use crate::format::code::{block, encoding, entry, info};
use crate::{Fallible, damage, require, unsupported};
use std::rc::Rc;

/// Literal operands take no bits, so this bounds the work for each bit of a file.
const MAX_ABBREVIATION_OPERANDS: u64 = 64;
/// Above the number of every block that we read.
const BLOCK_ID_BOUND: usize = 32;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
const CUT: &str = "it ends in the middle of a block";

#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Bits { bytes, position: 0 }
    }

    pub fn left(&self) -> u64 {
        (8 * self.bytes.len() - self.position) as u64
    }

    /// Of up to 32 bits.
    #[inline]
    fn fixed(&mut self, width: u32) -> Fallible<u64> {
        let word = match self.bytes[self.position / 8..].first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => self.last_word(width)?,
        };
        let value = word >> (self.position % 8) & ((1 << width) - 1);
        self.position += width as usize;
        Ok(value)
    }

    #[cold]
    fn last_word(&self, width: u32) -> Fallible<u64> {
        require(u64::from(width) <= self.left(), CUT)?;
        Ok(self.bytes[self.position / 8..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    /// In chunks whose top bit says that more follow.
    #[inline]
    pub fn variable(&mut self, width: u32) -> Fallible<u64> {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0);
        while shift < 64 {
            let chunk = self.fixed(width)?;
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
            shift += width - 1;
        }
        Err(damage("a number has more than 64 bits"))
    }

    /// The number of things that follow, each of at least one bit.
    fn count(&mut self) -> Fallible<u64> {
        let count = self.variable(6)?;
        require(count <= self.left(), CUT).map(|()| count)
    }

    fn align(&mut self) -> Fallible {
        self.fixed(self.position.wrapping_neg() as u32 % 32).map(drop)
    }

    /// From a position that is aligned.
    fn bytes(&mut self, count: u64) -> Fallible<&'a [u8]> {
        require(count <= self.left() / 8, CUT)?;
        let bytes = &self.bytes[self.position / 8..][..count as usize];
        self.position += 8 * bytes.len();
        self.align().map(|()| bytes)
    }

    #[inline]
    fn scalar(&mut self, scalar: Scalar) -> Fallible<u64> {
        match scalar {
            Scalar::Literal(value) => Ok(value),
            Scalar::Fixed(width) => self.fixed(width),
            Scalar::Variable(width) => self.variable(width),
            Scalar::Char6 => Ok(CHAR6[self.fixed(6)? as usize].into()),
        }
    }

    fn operand(&mut self) -> Fallible<Operand> {
        if self.fixed(1)? == 1 {
            return Ok(Operand::Scalar(Scalar::Literal(self.variable(8)?)));
        }
        Ok(match self.fixed(3)? {
            encoding::ARRAY => Operand::Array,
            encoding::BLOB => Operand::Blob,
            encoding::CHAR6 => Operand::Scalar(Scalar::Char6),
            kind => Operand::Scalar(match (kind, self.variable(5)?) {
                (encoding::FIXED | encoding::VARIABLE, 0) => Scalar::Literal(0),
                (encoding::FIXED, width @ 1..=32) => Scalar::Fixed(width as u32),
                (encoding::VARIABLE, width @ 2..=32) => Scalar::Variable(width as u32),
                _ => return Err(damage("an abbreviation has an operand of no known kind")),
            }),
        })
    }

    fn abbreviation(&mut self) -> Fallible<Abbreviation> {
        let count = self.variable(5)?;
        require(count <= MAX_ABBREVIATION_OPERANDS, "an abbreviation is too long")?;
        let operands = (0..count).map(|_| self.operand()).collect::<Fallible<Vec<_>>>()?;
        let (scalars, rest) = match operands[..] {
            [ref scalars @ .., Operand::Array, Operand::Scalar(element)] => (scalars, Rest::Array(element)),
            [ref scalars @ .., Operand::Blob] => (scalars, Rest::Blob),
            ref scalars => (scalars, Rest::Nothing),
        };
        let scalar = |operand: &Operand| if let Operand::Scalar(scalar) = *operand { Some(scalar) } else { None };
        match scalars.iter().map(scalar).collect::<Option<Vec<_>>>().as_deref() {
            Some([code, scalars @ ..]) if !matches!(rest, Rest::Array(Scalar::Literal(_))) => {
                Ok(Abbreviation { code: *code, scalars: scalars.into(), rest })
            }
            _ => Err(damage("an abbreviation is malformed")),
        }
    }
}

#[derive(Clone, Copy)]
enum Scalar {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
}

enum Operand {
    Scalar(Scalar),
    Array,
    Blob,
}

#[derive(Clone, Copy)]
enum Rest {
    Nothing,
    Array(Scalar),
    Blob,
}

struct Abbreviation {
    code: Scalar,
    scalars: Box<[Scalar]>,
    rest: Rest,
}

/// A record, with a cursor over its operands.
#[derive(Clone, Default)]
pub struct Record<'a> {
    pub code: u64,
    pub blob: &'a [u8],
    operands: Vec<u64>,
    taken: usize,
}

impl Record<'_> {
    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        let operand = *self.operands.get(self.taken)?;
        self.taken += 1;
        Some(operand)
    }

    #[inline]
    pub fn take(&mut self) -> Fallible<u64> {
        self.optional().ok_or_else(|| damage("a record is too short"))
    }

    /// An operand that is left out when it and all after it are 0.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    pub fn narrow<T: TryFrom<u64>>(&mut self) -> Fallible<T> {
        T::try_from(self.take()?).map_err(|_| damage("a number is out of range"))
    }

    #[inline]
    pub fn left(&self) -> usize {
        self.operands.len() - self.taken
    }

    pub fn peek(&self) -> &[u64] {
        &self.operands[self.taken..]
    }

    pub fn several(&mut self, count: u64) -> Fallible<&[u64]> {
        require(count <= self.left() as u64, "a record is too short")?;
        self.taken += count as usize;
        Ok(&self.operands[self.taken - count as usize..self.taken])
    }

    pub fn rest(&mut self) -> &[u64] {
        let start = std::mem::replace(&mut self.taken, self.operands.len());
        &self.operands[start..]
    }

    pub fn text(&mut self) -> Text {
        text(self.rest())
    }

    /// An operand that nothing took might have changed the meaning.
    #[inline]
    pub fn finish(&self, block: &str) -> Fallible {
        if self.left() == 0 { Ok(()) } else { Err(unsupported(format!("a longer {block} record {}", self.code))) }
    }

    pub fn unknown<T>(&self, block: &str) -> Fallible<T> {
        Err(unsupported(format!("{block} record {}", self.code)))
    }
}

pub type Text = smallvec::SmallVec<[u8; 64]>;

pub fn text(operands: &[u64]) -> Text {
    operands.iter().map(|&byte| byte as u8).collect()
}

pub enum Entry<'a> {
    Record,
    Block(Block<'a>),
    End,
}

pub struct Block<'a> {
    pub id: u64,
    pub bits: Bits<'a>,
    width: u32,
    /// By the id of a block: the abbreviations that it starts with.
    shared: Rc<[Vec<Abbreviation>; BLOCK_ID_BOUND]>,
    /// What this block's inner blocks get as `shared`.
    inherited: Rc<[Vec<Abbreviation>; BLOCK_ID_BOUND]>,
    own: Vec<Abbreviation>,
}

impl<'a> Block<'a> {
    /// The blocks at the top of a file, which start after its magic number.
    pub fn top_level(bytes: &'a [u8]) -> Fallible<Vec<Block<'a>>> {
        /// The header of a block, and its end. Archives pad a file with less.
        const LEAST_BLOCK_BITS: u64 = 96;
        let (bits, shared) = (Bits::new(bytes), Rc::default());
        let mut file = Block { id: u64::MAX, bits, width: 2, inherited: Rc::clone(&shared), shared, own: Vec::new() };
        let mut blocks = Vec::new();
        while file.bits.left() >= LEAST_BLOCK_BITS {
            match file.bits.fixed(file.width)? {
                entry::BLOCK => blocks.push(file.inner()?),
                entry::END => break,
                _ => return Err(damage("something other than a block is at the top level")),
            }
        }
        Ok(blocks)
    }

    /// Steps over an inner block, and gives it.
    fn inner(&mut self) -> Fallible<Block<'a>> {
        let (id, width) = (self.bits.variable(8)?, self.bits.variable(4)?);
        require((2..=32).contains(&width), "a block has a bad header")?;
        self.bits.align()?;
        let words = self.bits.fixed(32)?;
        let bits = Bits::new(self.bits.bytes(4 * words)?);
        let (shared, inherited) = (Rc::clone(&self.inherited), Rc::clone(&self.inherited));
        Ok(Block { id, bits, width: width as u32, shared, inherited, own: Vec::new() })
    }

    pub fn entry(&mut self, record: &mut Record<'a>) -> Fallible<Entry<'a>> {
        loop {
            match self.bits.fixed(self.width)? {
                entry::END => {
                    return require(self.bits.left() < 32, "a block ends before its length says").map(|()| Entry::End);
                }
                entry::BLOCK => match self.inner()? {
                    inner if inner.id == block::INFO => self.inherited = Rc::new(inner.shared_abbreviations()?),
                    inner => return Ok(Entry::Block(inner)),
                },
                entry::DEFINE_ABBREVIATION => self.own.push(self.bits.abbreviation()?),
                id => return self.operands(id, record).map(|()| Entry::Record),
            }
        }
    }

    /// For a block that holds only records. False at its end.
    pub fn record(&mut self, record: &mut Record<'a>) -> Fallible<bool> {
        match self.entry(record)? {
            Entry::Record => Ok(true),
            Entry::End => Ok(false),
            Entry::Block(inner) => inner.unknown(),
        }
    }

    pub fn unknown<T>(&self) -> Fallible<T> {
        Err(unsupported(format!("block {}", self.id)))
    }

    #[inline]
    fn operands(&mut self, id: u64, record: &mut Record<'a>) -> Fallible {
        let bits = &mut self.bits;
        record.operands.clear();
        (record.taken, record.blob) = (0, &[]);
        if id == entry::RECORD {
            record.code = bits.variable(6)?;
            for _ in 0..bits.count()? {
                record.operands.push(bits.variable(6)?);
            }
            return Ok(());
        }
        let shared = self.shared.get(self.id as usize).map_or(&[][..], Vec::as_slice);
        let index = (id - entry::FIRST_ABBREVIATION) as usize;
        let abbreviation = shared.get(index).or_else(|| self.own.get(index - shared.len()));
        let abbreviation = abbreviation.ok_or_else(|| damage("a record names no abbreviation"))?;
        record.code = bits.scalar(abbreviation.code)?;
        for &scalar in &abbreviation.scalars {
            record.operands.push(bits.scalar(scalar)?);
        }
        match abbreviation.rest {
            Rest::Nothing => {}
            Rest::Array(element) => {
                for _ in 0..bits.count()? {
                    record.operands.push(bits.scalar(element)?);
                }
            }
            Rest::Blob => {
                let length = bits.count()?;
                bits.align()?;
                record.blob = bits.bytes(length)?;
            }
        }
        Ok(())
    }

    fn shared_abbreviations(mut self) -> Fallible<[Vec<Abbreviation>; BLOCK_ID_BOUND]> {
        let mut shared: [Vec<Abbreviation>; BLOCK_ID_BOUND] = Default::default();
        let (mut record, mut target) = (Record::default(), u64::MAX);
        loop {
            match self.bits.fixed(self.width)? {
                entry::END => return Ok(shared),
                entry::DEFINE_ABBREVIATION => {
                    let list = shared.get_mut(target as usize);
                    list.ok_or_else(|| damage("an abbreviation is for no block"))?.push(self.bits.abbreviation()?);
                }
                entry::RECORD => {
                    self.operands(entry::RECORD, &mut record)?;
                    if record.code == info::SET_BLOCK {
                        target = record.take()?;
                    }
                }
                _ => return Err(damage("the block of abbreviations is malformed")),
            }
        }
    }
}
