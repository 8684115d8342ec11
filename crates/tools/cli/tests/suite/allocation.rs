//! The command's allocator, called directly.

#[path = "../../src/allocator/mod.rs"]
mod allocator;

use crate::support::Random;
use allocator::Mimalloc;
use libtest_mimic::{Failed, Trial};
use std::alloc::{GlobalAlloc, Layout};

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("allocation/blocks-keep-their-bytes", blocks_keep_their_bytes),
        Trial::test("allocation/the-block-freed-last-is-reused-first", the_block_freed_last_is_reused_first),
    ]
}

/// A block that is filled with its mark.
struct Marked {
    start: *mut u8,
    layout: Layout,
    mark: u8,
}

impl Marked {
    fn fill(&mut self, mark: u8) {
        assert!(self.start.addr().is_multiple_of(self.layout.align()));
        self.mark = mark;
        // SAFETY: the block is live, and has this size.
        unsafe { self.start.write_bytes(mark, self.layout.size()) };
    }

    fn is_intact(&self, length: usize) -> bool {
        // SAFETY: the block is live, and callers give a length that has been written.
        unsafe { std::slice::from_raw_parts(self.start, length) }.iter().all(|&byte| byte == self.mark)
    }
}

/// Sizes lie at and beside the limits of classes. A block that is too small or given twice spoils another's mark.
fn blocks_keep_their_bytes() -> Result<(), Failed> {
    let (mut random, mut live) = (Random(19), Vec::<Marked>::new());
    for step in 0..6000 {
        let (size, align) =
            (((4 + random.below(4)) << random.below(14)) + random.below(3) - 1, [1, 8, 8, 8, 64][random.below(5)]);
        let mark = (step % 255 + 1) as u8;
        if live.len() < 64 {
            let layout = Layout::from_size_align(size, align)?;
            let is_zeroed = random.below(2) == 0;
            // SAFETY: the size is not zero.
            let start = unsafe { if is_zeroed { Mimalloc.alloc_zeroed(layout) } else { Mimalloc.alloc(layout) } };
            let mut block = Marked { start, layout, mark: 0 };
            assert!(!is_zeroed || block.is_intact(size), "{layout:?} is not cleared");
            block.fill(mark);
            live.push(block);
            continue;
        }
        let mut block = live.swap_remove(random.below(64));
        let old = block.layout;
        assert!(block.is_intact(old.size()), "{old:?} is overwritten");
        if random.below(2) == 0 {
            // SAFETY: the block has this layout.
            unsafe { Mimalloc.dealloc(block.start, old) };
            continue;
        }
        // SAFETY: as above, and the size is not zero.
        block.start = unsafe { Mimalloc.realloc(block.start, old, size) };
        block.layout = Layout::from_size_align(size, old.align())?;
        assert!(block.is_intact(size.min(old.size())), "{old:?} loses bytes on its way to {size}");
        block.fill(mark);
        live.push(block);
    }
    Ok(())
}

fn the_block_freed_last_is_reused_first() -> Result<(), Failed> {
    for size in [1, 100, 5000, 32 << 10] {
        let layout = Layout::array::<u8>(size)?;
        // SAFETY: the size is not zero, and each block is freed once, with its layout.
        unsafe {
            let [first, second] = [(); 2].map(|()| Mimalloc.alloc(layout));
            Mimalloc.dealloc(first, layout);
            Mimalloc.dealloc(second, layout);
            assert_eq!([(); 2].map(|()| Mimalloc.alloc(layout)), [second, first]);
        }
    }
    Ok(())
}
