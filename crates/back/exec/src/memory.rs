//! The program's memory. Each block has 4 GiB of addresses to itself, with the block in the middle, so an address
//! carries its provenance through integers and copies, and a stray one still says which block it has left.

use crate::race::History;
use std::collections::VecDeque;

pub const MAX_BLOCK_BYTES: u64 = i32::MAX as u64;
/// Marks an address that an offset took into the addresses of another block. No block has this bit.
pub const STRAY: u64 = 1 << 62;
/// How many dead blocks wait before an address is used again.
const STACK_QUARANTINE: usize = 256;
const HEAP_QUARANTINE: usize = 1 << 20;
/// What a block costs beyond its bytes.
const BLOCK_OVERHEAD: u64 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Region {
    /// Around the null pointer.
    #[default]
    Nowhere,
    Heap,
    Stack,
    Global,
    Constant,
    /// By its index in the machine.
    Function(usize),
    /// A variable that no module defines.
    Missing,
}

#[derive(Default)]
pub struct Block {
    pub region: Region,
    /// Empty once it is dead.
    pub bytes: Vec<u8>,
    /// The undefined bits of each byte.
    pub shadow: Vec<u8>,
    pub size: u64,
    /// Where it was allocated.
    pub origin: u32,
    /// Where the undefined bits of each four bytes arose, if that is not `origin` throughout.
    pub origins: Vec<u32>,
    pub is_dead: bool,
    /// A local whose scope has ended, though its function has not. It is as empty as a dead block.
    pub is_out_of_scope: bool,
    /// Where it was freed.
    pub release: u32,
    pub lane: Option<u32>,
    pub history: History,
}

impl Block {
    pub fn origin_at(&self, offset: usize) -> u32 {
        self.origins.get(offset / 4).copied().unwrap_or(self.origin)
    }

    /// A local comes into scope with undefined bytes.
    pub fn set_in_scope(&mut self, is_in_scope: bool) {
        let size = if is_in_scope { self.size as usize } else { 0 };
        self.is_out_of_scope = !is_in_scope;
        self.bytes.resize(size, 0);
        self.shadow.clear();
        self.shadow.resize(size, 0xff);
        self.origins.clear();
    }

    pub fn set_origin(&mut self, offset: usize, size: usize, origin: u32) {
        if origin != 0 && (origin != self.origin || !self.origins.is_empty()) {
            self.origins.resize(self.bytes.len().div_ceil(4), self.origin);
            self.origins[offset / 4..(offset + size).div_ceil(4)].fill(origin);
        }
    }
}

/// The block that an address belongs to, and the offset from its start.
#[inline(always)]
pub fn split(address: u64) -> (usize, i64) {
    ((address.wrapping_add(1 << 31) >> 32) as usize, i64::from(address as i32))
}

pub fn address_of(block: usize) -> u64 {
    (block as u64) << 32
}

pub struct Memory {
    pub blocks: Vec<Block>,
    dead_stack: VecDeque<usize>,
    dead_heap: VecDeque<usize>,
    /// What the limit leaves.
    room: u64,
}

impl Memory {
    pub fn new(limit: u64) -> Memory {
        Memory { blocks: vec![Block::default()], dead_stack: VecDeque::new(), dead_heap: VecDeque::new(), room: limit }
    }

    /// The address of a new block of undefined bytes. Nothing past the limit.
    #[inline]
    pub fn allocate(&mut self, region: Region, size: u64, origin: u32) -> Option<u64> {
        self.room = self.room.checked_sub(size.checked_add(BLOCK_OVERHEAD).filter(|_| size <= MAX_BLOCK_BYTES)?)?;
        let reused = match region {
            Region::Stack if self.dead_stack.len() > STACK_QUARANTINE => self.dead_stack.pop_front(),
            Region::Heap if self.dead_heap.len() > HEAP_QUARANTINE => self.dead_heap.pop_front(),
            _ => None,
        };
        let index = reused.unwrap_or_else(|| (self.blocks.len(), self.blocks.push(Block::default())).0);
        let block = &mut self.blocks[index];
        (block.region, block.size, block.origin, block.is_dead, block.lane) = (region, size, origin, false, None);
        block.bytes.resize(size as usize, 0);
        block.shadow.resize(size as usize, 0xff);
        Some(address_of(index))
    }

    #[inline]
    pub fn release(&mut self, index: usize, release: u32) {
        let block = &mut self.blocks[index];
        self.room += block.size + BLOCK_OVERHEAD;
        (block.is_dead, block.release, block.history) = (true, release, History::default());
        (block.origins, block.is_out_of_scope) = (Vec::new(), false);
        // A small local's buffers serve the next one.
        if block.region == Region::Stack && block.size <= 4096 {
            block.bytes.clear();
            block.shadow.clear();
        } else {
            (block.bytes, block.shadow) = (Vec::new(), Vec::new());
        }
        if block.region == Region::Stack { &mut self.dead_stack } else { &mut self.dead_heap }.push_back(index);
    }

    /// An address moved by some bytes, which never leads from one block into another.
    #[inline(always)]
    pub fn offset(&self, address: u64, bytes: u64) -> u64 {
        let moved = address.wrapping_add(bytes);
        let (from, to) = (split(address).0, split(moved).0);
        if from != to && from != 0 && from.max(to) < self.blocks.len() { moved | STRAY } else { moved }
    }

    /// The block and the offset, if all `size` bytes at the address are alive.
    #[inline(always)]
    pub fn find(&self, address: u64, size: u64) -> Option<(usize, usize)> {
        let (index, offset) = ((address >> 32) as usize, u64::from(address as u32));
        (offset.checked_add(size)? <= self.blocks.get(index)?.bytes.len() as u64).then_some((index, offset as usize))
    }
}
