//! The functions that compiled code calls: for tasks, for `print`, and for a failed `assert`.
//!
//! The task system's interface has no room for a context, so they find theirs through the thread.

use crate::program::Printer;
use crate::tasks::{Pool, Unfinished};
use crate::{Error, Image, float_mode, print, unwind};
use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::{io, ptr};

/// Takes its data, the thread's index and the count of threads, the task's index and count, and then the three indices
/// and the three counts.
type Task = unsafe extern "C" fn(*mut c_void, u32, u32, u32, u32, u32, u32, u32, u32, u32, u32);

/// What all threads of one call from the host share.
pub struct Call<'a> {
    pool: &'a Pool,
    print: Printer<'a>,
    failure: OnceLock<Error>,
}

/// One thread's stay in compiled code: for the call itself, or for some tasks.
struct Stay<'a> {
    call: &'a Call<'a>,
    thread: u32,
    /// The groups that have had no `sync`.
    open: RefCell<Vec<*mut Group>>,
}

/// What one call of a function has launched.
#[derive(Default)]
struct Group {
    unfinished: Unfinished,
    blocks: Vec<(*mut u8, Layout)>,
}

struct Grid {
    call: *const Call<'static>,
    task: Task,
    data: *mut c_void,
    counts: [u32; 3],
    threads: u32,
}

// SAFETY: the call is shared by design, and sharing `data` is what the program asked for with `launch`.
unsafe impl Send for Grid {}
// SAFETY: as above.
unsafe impl Sync for Grid {}

thread_local! {
    static STAY: Cell<*const Stay<'static>> = const { Cell::new(ptr::null()) };
}

impl<'a> Call<'a> {
    /// Runs compiled code on this thread. Its tasks have ended when this returns.
    #[inline]
    pub fn run(pool: &'a Pool, print: Printer<'a>, code: impl FnOnce()) -> Result<(), Error> {
        let call = Call { pool, print, failure: OnceLock::new() };
        call.stay(0, code);
        call.failure.into_inner().map_or(Ok(()), Err)
    }

    #[inline]
    fn stay(&self, thread: u32, code: impl FnOnce()) {
        let stay = Stay { call: self, thread, open: RefCell::default() };
        let outer = STAY.replace(ptr::from_ref(&stay).cast());
        float_mode::preserved(code);
        STAY.set(outer);
    }
}

impl Stay<'_> {
    /// None on a thread of the host's own, which has called through a pointer that it was given.
    fn current<'a>() -> Option<&'a Stay<'a>> {
        // SAFETY: the pointer is set only while its stay is further up this thread's stack.
        unsafe { STAY.get().cast::<Stay>().as_ref() }
    }
}

impl Grid {
    fn run(&self, indices: Range<u32>, thread: u32, is_wanted: impl Fn() -> bool) {
        let [x, y, z] = self.counts;
        for i in indices.take_while(|_| is_wanted()) {
            // SAFETY: the compiler made the task and its data to match.
            unsafe { (self.task)(self.data, thread, self.threads, i, x * y * z, i % x, i / x % y, i / x / y, x, y, z) }
        }
    }

    fn run_in_pool(&self, indices: Range<u32>, thread: u32) {
        // SAFETY: a call does not return before its tasks have.
        let call = unsafe { &*self.call };
        call.stay(thread, || self.run(indices, thread, || call.failure.get().is_none()));
    }
}

/// # Safety
/// `handle` points to null, or to a group that this thread made and has not synced.
unsafe fn group<'a>(handle: *mut *mut Group) -> &'a mut Group {
    // SAFETY: the caller's promise.
    unsafe {
        if (*handle).is_null() {
            *handle = Box::into_raw(Box::default());
            Stay::current().into_iter().for_each(|stay| stay.open.borrow_mut().push(*handle));
        }
        &mut **handle
    }
}

unsafe extern "C" fn allocate(handle: *mut *mut Group, size: i64, align: i32) -> *mut u8 {
    let layout = Layout::from_size_align(size.max(1) as usize, align.max(1) as usize).expect("a valid alignment");
    // SAFETY: the size is not 0, and compiled code keeps the handle.
    unsafe {
        let block = alloc::alloc(layout);
        if block.is_null() {
            alloc::handle_alloc_error(layout);
        }
        group(handle).blocks.push((block, layout));
        block
    }
}

unsafe extern "C" fn launch(handle: *mut *mut Group, task: Task, data: *mut c_void, x: i32, y: i32, z: i32) {
    let counts = [x, y, z].map(|count| count.max(0) as u32);
    let count = u32::try_from(counts.map(u128::from).iter().product::<u128>());
    let grid = Grid { call: ptr::null(), task, data, counts, threads: 1 };
    match (Stay::current(), count) {
        (_, Ok(0)) => {}
        (Some(Stay { call, .. }), Ok(count)) => {
            // SAFETY: compiled code keeps the handle.
            call.pool.launch(&unsafe { group(handle) }.unfinished, count, |threads| {
                let grid = Grid { call: ptr::from_ref(*call).cast(), threads, ..grid };
                Arc::new(move |indices, thread| grid.run_in_pool(indices, thread))
            });
        }
        (None, Ok(count)) => grid.run(0..count, 0, || true),
        (_, Err(_)) => record(Error::Other(format!("a launch passes the limit of {} tasks", u32::MAX))),
    }
}

unsafe extern "C" fn sync(handle: *mut Group) {
    if handle.is_null() {
        return;
    }
    // SAFETY: `group` made the handle from a box, and compiled code does not use it again.
    let Group { unfinished, blocks } = *unsafe { Box::from_raw(handle) };
    if let Some(stay) = Stay::current() {
        stay.open.borrow_mut().retain(|&group| group != handle);
        stay.call.pool.wait(&unfinished, stay.thread);
    }
    for (block, layout) in blocks {
        // SAFETY: `allocate` made the block with this layout.
        unsafe { alloc::dealloc(block, layout) };
    }
}

/// With no call to end, there is only the process.
fn record(error: Error) {
    match Stay::current() {
        Some(stay) => drop(stay.call.failure.set(error)),
        None => {
            to_standard_output(format!("{error}\n").as_bytes());
            std::process::abort()
        }
    }
}

unsafe extern "C" fn fail(message: *const c_char) {
    // SAFETY: a message is a constant C string.
    let message = (!message.is_null()).then(|| unsafe { CStr::from_ptr(message) }.to_string_lossy());
    record(Error::Assertion(message.as_deref().unwrap_or("the program calls `abort`").trim_end().to_owned()));
}

/// After a failure, functions return with no `sync`. So their tasks end here, while the frames that they use are alive.
unsafe extern "C" fn failed() -> i32 {
    let Some(stay) = Stay::current().filter(|stay| stay.call.failure.get().is_some()) else { return 0 };
    // SAFETY: these groups have had no `sync`, and will have no other.
    stay.open.take().into_iter().for_each(|group| unsafe { sync(group) });
    1
}

unsafe extern "C" fn print(format: *const c_char, words: *const u64) {
    // SAFETY: the call was made by `print::redirect`.
    let text = unsafe { print::format(format, words) };
    Stay::current().map_or(&to_standard_output as Printer, |stay| stay.call.print)(&text);
}

/// As with `printf`, a program does not learn that its output is lost.
pub fn to_standard_output(text: &[u8]) {
    use io::Write;
    let mut output = io::stdout().lock();
    output.write_all(text).and_then(|()| output.flush()).ok();
}

pub fn address(name: &str) -> Option<usize> {
    let function = match name {
        "ISPCAlloc" => allocate as *const (),
        "ISPCLaunch" => launch as *const (),
        "ISPCSync" => sync as *const (),
        print::PRINT => print as *const (),
        unwind::FAIL => fail as *const (),
        unwind::FAILED => failed as *const (),
        _ => return None,
    };
    Some(function as usize)
}

/// Calls the image's `main`, as the C library would, and gives its result.
///
/// # Safety
/// The program can do anything to this process.
pub unsafe fn run_main(image: &Image, arguments: &[CString]) -> Result<i32, Error> {
    type Main = unsafe extern "C" fn(c_int, *const *const c_char) -> c_int;
    let missing = || Error::Other("there is no `main`; a program starts at `export uniform int main()`".into());
    // SAFETY: the symbol is a function, which may ignore its arguments.
    let main = unsafe { std::mem::transmute::<usize, Main>(image.address("main").ok_or_else(missing)?) };
    let pointers: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).chain([ptr::null()]).collect();
    let mut status = 0;
    // SAFETY: the caller's promise.
    let code = || status = unsafe { main(arguments.len() as c_int, pointers.as_ptr()) };
    Call::run(&Pool::default(), &to_standard_output, code).map(|()| status)
}
