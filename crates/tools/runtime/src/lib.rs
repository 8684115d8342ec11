//! The three functions that `launch` and `sync` call, on rayon's current thread pool.
//!
//! A Rust program links them with `use lanewright_runtime as _;`. A C program links `liblanewright_runtime.a`.
//! A launch is recorded, and its tasks run when the launching function reaches `sync` or returns.

use rayon::prelude::*;
use std::alloc::{self, Layout};
use std::ffi::c_void;

/// Takes its data, the thread's index and the count of threads, the task's index and count, and then the three indices
/// and the three counts.
type Task = unsafe extern "C" fn(*mut c_void, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32);

struct Launch {
    task: Task,
    data: *mut c_void,
    counts: [i32; 3],
}

// SAFETY: sharing `data` among threads is what the program asked for with `launch`.
unsafe impl Sync for Launch {}

impl Launch {
    fn run(&self) {
        let [count0, count1, count2] = self.counts.map(|count| count.max(0));
        let count = count0 * count1 * count2;
        (0..count).into_par_iter().for_each(|index| {
            let thread = rayon::current_thread_index().unwrap_or(0) as i32;
            let threads = rayon::current_num_threads() as i32;
            let (index0, index1, index2) = (index % count0, index / count0 % count1, index / count0 / count1);
            // SAFETY: the compiler made the task and its data to match.
            unsafe {
                (self.task)(self.data, thread, threads, index, count, index0, index1, index2, count0, count1, count2)
            }
        });
    }
}

/// What one call of a function has launched.
#[derive(Default)]
struct Group {
    launches: Vec<Launch>,
    blocks: Vec<(*mut u8, Layout)>,
}

/// # Safety
/// `handle` points to null, or to a group that no other thread uses.
unsafe fn group<'a>(handle: *mut *mut c_void) -> &'a mut Group {
    // SAFETY: the caller's promise.
    unsafe {
        if (*handle).is_null() {
            *handle = Box::into_raw(Box::<Group>::default()).cast();
        }
        &mut *(*handle).cast()
    }
}

/// Memory for a task's arguments, which lasts until [`ISPCSync`].
///
/// # Safety
/// `handle` points to null, or to what these functions stored there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ISPCAlloc(handle: *mut *mut c_void, size: i64, alignment: i32) -> *mut c_void {
    let layout = Layout::from_size_align(size.max(1) as usize, alignment.max(1) as usize).expect("a valid alignment");
    // SAFETY: the size is not 0, and the caller vouches for the handle.
    unsafe {
        let block = alloc::alloc(layout);
        if block.is_null() {
            alloc::handle_alloc_error(layout);
        }
        group(handle).blocks.push((block, layout));
        block.cast()
    }
}

/// Records a grid of tasks.
///
/// # Safety
/// As for [`ISPCAlloc`]; `task` must be safe to call with `data` until [`ISPCSync`] returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ISPCLaunch(
    handle: *mut *mut c_void,
    task: Task,
    data: *mut c_void,
    count0: i32,
    count1: i32,
    count2: i32,
) {
    // SAFETY: the caller vouches for the handle.
    unsafe { group(handle) }.launches.push(Launch { task, data, counts: [count0, count1, count2] });
}

/// Runs the recorded tasks, and frees the handle.
///
/// # Safety
/// `handle` is null, or was stored by these functions and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ISPCSync(handle: *mut c_void) {
    if handle.is_null() {
        return;
    }
    // SAFETY: `group` made the handle from a box.
    let Group { launches, blocks } = *unsafe { Box::from_raw(handle.cast()) };
    // Even a lone task runs inside the pool, so that its thread index is its own.
    rayon::scope(|_| launches.par_iter().for_each(Launch::run));
    for (block, layout) in blocks {
        // SAFETY: `ISPCAlloc` allocated the block with this layout.
        unsafe { alloc::dealloc(block, layout) };
    }
}
