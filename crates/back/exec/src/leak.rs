//! The heap at exit, classed as Memcheck classes it.

use crate::finding::{Finding, Kind};
use crate::machine::Machine;
use crate::memory::{Block, Region, split};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    DefinitelyLost,
    /// Only lost blocks point to it.
    IndirectlyLost,
    /// Reached only through a pointer into the middle of a block.
    PossiblyLost,
    Reachable,
}

/// Bytes and blocks of each class.
#[derive(Clone, Debug, Default)]
pub struct HeapSummary([(u64, u64); 4]);

impl fmt::Display for HeapSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.iter().all(|total| total.1 == 0) {
            return f.write_str("heap at exit: every block was freed");
        }
        f.write_str("heap at exit:")?;
        let mut rows = ["definitely lost", "indirectly lost", "possibly lost", "still reachable"].iter().zip(self.0);
        rows.try_for_each(|(name, (bytes, blocks))| write!(f, "\n  {name}: {bytes} bytes in {blocks} blocks"))
    }
}

fn is_allocated(block: &Block) -> bool {
    block.region == Region::Heap && !block.is_dead
}

fn words(block: &Block) -> impl Iterator<Item = u64> {
    let words = block.bytes.as_chunks::<8>().0.iter().zip(block.shadow.as_chunks::<8>().0);
    words.filter(|(_, shadow)| **shadow == [0; 8]).map(|(word, _)| u64::from_le_bytes(*word))
}

/// Raises to `class` whatever the pointers lead to, but for the block `spared`.
fn spread(blocks: &[Block], classes: &mut [Class], pointers: impl Iterator<Item = u64>, class: Class, spared: usize) {
    let mut pending: Vec<(u64, Class)> = pointers.filter(|&word| word >> 32 != 0).map(|word| (word, class)).collect();
    while let Some((pointer, class)) = pending.pop() {
        let (index, offset) = split(pointer);
        let holds = |block: &&Block| is_allocated(block) && (0..block.size.max(1) as i64).contains(&offset);
        let class = if offset == 0 { class } else { class.min(Class::PossiblyLost) };
        if let Some(block) = blocks.get(index).filter(holds).filter(|_| index != spared && classes[index] < class) {
            classes[index] = class;
            pending.extend(words(block).filter(|&word| word >> 32 != 0).map(|word| (word, class)));
        }
    }
}

impl Machine<'_, '_> {
    pub fn find_leaks(&mut self) -> HeapSummary {
        let blocks = &self.memory.blocks;
        let mut classes = vec![Class::DefinitelyLost; blocks.len()];
        // After `exit` some frames are still alive.
        let live_registers = self.frames.last().map_or(0, |frame| frame.base + frame.code.register_count);
        let roots = blocks.iter().filter(|block| block.region != Region::Heap).flat_map(words);
        let roots = roots.chain(self.registers[..live_registers].iter().map(|cell| cell.bits));
        spread(blocks, &mut classes, roots, Class::Reachable, 0);
        let allocated: Vec<usize> = (0..blocks.len()).filter(|&index| is_allocated(&blocks[index])).collect();
        for &index in &allocated {
            if classes[index] == Class::DefinitelyLost {
                spread(blocks, &mut classes, words(&blocks[index]), Class::IndirectlyLost, index);
            }
        }
        let mut summary = HeapSummary::default();
        // The count, the bytes and the lowest lane of the lost blocks from each origin.
        let mut lost = std::collections::BTreeMap::<u32, (u64, u64, Option<u32>)>::new();
        for index in allocated {
            let (block, total) = (&blocks[index], &mut summary.0[classes[index] as usize]);
            *total = (total.0 + block.size, total.1 + 1);
            if classes[index] == Class::DefinitelyLost {
                let entry = lost.entry(block.origin).or_insert((0, 0, block.lane));
                *entry = (entry.0 + 1, entry.1 + block.size, entry.2.min(block.lane));
            }
        }
        for (origin, (count, bytes, lane)) in lost {
            let stack = self.note("", origin).map(|note| note.1).unwrap_or_default();
            let message = format!("{bytes} bytes in {count} blocks from here are definitely lost");
            self.add_finding(Finding { kind: Kind::Leak, message, lane, mask: None, stack, notes: Vec::new(), count });
        }
        summary
    }
}
