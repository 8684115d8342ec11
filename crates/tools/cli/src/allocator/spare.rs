//! The last few blocks of each size that a thread has freed.
//!
//! mimalloc hands out a whole page of blocks before it reuses one, so the short-lived tables of a pass would always be in
//! cold memory. An allocator may not have a thread-local destructor, so a thread that ends leaves up to 1.5 MB behind.

use std::cell::Cell;

const STEP: usize = 16;
const CLASSES: usize = 40;
const BLOCKS_PER_CLASS: usize = 7;

/// These go up by steps, and then by four to each doubling, as mimalloc's own do.
const SIZES: [usize; CLASSES] = {
    let (mut sizes, mut class) = ([STEP; CLASSES], 1);
    while class < CLASSES {
        let below = sizes[class - 1];
        sizes[class] = below + if below < 8 * STEP { STEP } else { 1 << (below.ilog2() - 2) };
        class += 1;
    }
    sizes
};

/// By a size less one, in steps.
static CLASS_OF_SIZE: [SizeClass; SIZES[CLASSES - 1] / STEP] = {
    let (mut classes, mut index, mut class) = ([SizeClass(0); SIZES[CLASSES - 1] / STEP], 0, 0);
    while index < classes.len() {
        class += (index * STEP >= SIZES[class]) as usize;
        classes[index] = SizeClass(class as u8);
        index += 1;
    }
    classes
};

struct Stack {
    count: Cell<usize>,
    blocks: [Cell<*mut u8>; BLOCKS_PER_CLASS],
}

impl Stack {
    const fn empty() -> Stack {
        Stack { count: Cell::new(0), blocks: [const { Cell::new(std::ptr::null_mut()) }; BLOCKS_PER_CLASS] }
    }
}

thread_local! {
    static STACKS: [Stack; CLASSES] = const { [const { Stack::empty() }; CLASSES] };
}

#[derive(Clone, Copy, PartialEq)]
pub struct SizeClass(u8);

impl SizeClass {
    /// Nothing for a large block.
    #[inline]
    pub fn of(size: usize) -> Option<SizeClass> {
        CLASS_OF_SIZE.get(size.wrapping_sub(1) / STEP).copied()
    }

    #[inline]
    pub fn size(self) -> usize {
        SIZES[usize::from(self.0)]
    }

    #[inline]
    pub fn take_spare(self) -> Option<*mut u8> {
        STACKS.with(|stacks| {
            let Stack { count, blocks } = &stacks[usize::from(self.0)];
            let top = blocks.get(count.get().wrapping_sub(1))?;
            count.set(count.get() - 1);
            Some(top.get())
        })
    }

    /// False if there is no room for the block.
    #[inline]
    pub fn keep_spare(self, block: *mut u8) -> bool {
        STACKS.with(|stacks| {
            let Stack { count, blocks } = &stacks[usize::from(self.0)];
            let Some(slot) = blocks.get(count.get()) else { return false };
            slot.set(block);
            count.set(count.get() + 1);
            true
        })
    }
}
