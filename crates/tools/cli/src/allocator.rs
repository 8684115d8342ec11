//! mimalloc, through its plain entries. Those that take an alignment are slower, and pad most requests.

use libmimalloc_sys::{
    mi_free, mi_malloc, mi_malloc_aligned, mi_realloc, mi_realloc_aligned, mi_zalloc, mi_zalloc_aligned,
};
use std::alloc::{GlobalAlloc, Layout};

pub struct Mimalloc;

/// Whether every block is aligned well enough.
fn is_plain(layout: Layout) -> bool {
    layout.align() <= align_of::<usize>()
}

// SAFETY: each call gives null, or a block of its own with the size and the alignment that were asked for.
unsafe impl GlobalAlloc for Mimalloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let size = layout.size();
        // SAFETY: an alignment is a power of two.
        unsafe { if is_plain(layout) { mi_malloc(size) } else { mi_malloc_aligned(size, layout.align()) } }.cast()
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let size = layout.size();
        // SAFETY: as above.
        unsafe { if is_plain(layout) { mi_zalloc(size) } else { mi_zalloc_aligned(size, layout.align()) } }.cast()
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let block = block.cast();
        // SAFETY: the caller has the block from us.
        unsafe {
            if is_plain(layout) { mi_realloc(block, size) } else { mi_realloc_aligned(block, size, layout.align()) }
        }
        .cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: as above.
        unsafe { mi_free(block.cast()) }
    }
}
