//! mimalloc, through its plain entries. Those that take an alignment are slower, and pad most requests.

mod spare;

use libmimalloc_sys::{
    mi_free, mi_malloc, mi_malloc_aligned, mi_realloc, mi_realloc_aligned, mi_zalloc, mi_zalloc_aligned,
};
use spare::SizeClass;
use std::alloc::{GlobalAlloc, Layout};

pub struct Mimalloc;

/// Whether every block is aligned well enough.
#[inline]
fn is_plain(layout: Layout) -> bool {
    layout.align() <= align_of::<usize>()
}

#[inline]
fn class_of(layout: Layout) -> Option<SizeClass> {
    SizeClass::of(layout.size()).filter(|_| is_plain(layout))
}

#[inline]
fn block_of(class: SizeClass) -> *mut u8 {
    // SAFETY: any size may be asked for.
    class.take_spare().unwrap_or_else(|| unsafe { mi_malloc(class.size()) }.cast())
}

// SAFETY: each call gives null, or a block of its own with the size and the alignment that were asked for. A block whose
// layout has a class always has the whole size of that class, so it can serve any other layout of it.
unsafe impl GlobalAlloc for Mimalloc {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(class) = class_of(layout) {
            return block_of(class);
        }
        let size = layout.size();
        // SAFETY: an alignment is a power of two.
        unsafe { if is_plain(layout) { mi_malloc(size) } else { mi_malloc_aligned(size, layout.align()) } }.cast()
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let size = layout.size();
        let Some(block) = class_of(layout).map(block_of) else {
            // SAFETY: as above.
            return unsafe { if is_plain(layout) { mi_zalloc(size) } else { mi_zalloc_aligned(size, layout.align()) } }
                .cast();
        };
        if !block.is_null() {
            // SAFETY: a class is at least as large as its layouts.
            unsafe { block.write_bytes(0, size) };
        }
        block
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let Some(class) = SizeClass::of(size).filter(|_| is_plain(layout)) else {
            let block = block.cast();
            // SAFETY: the caller has the block from us.
            return unsafe {
                if is_plain(layout) { mi_realloc(block, size) } else { mi_realloc_aligned(block, size, layout.align()) }
            }
            .cast();
        };
        if class_of(layout) == Some(class) {
            return block;
        }
        let moved = block_of(class);
        if !moved.is_null() {
            // SAFETY: as above, and both blocks have that many bytes.
            unsafe {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
        }
        moved
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !class_of(layout).is_some_and(|class| class.keep_spare(block)) {
            // SAFETY: as above.
            unsafe { mi_free(block.cast()) }
        }
    }
}
