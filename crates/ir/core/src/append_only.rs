//! A list that threads read without a lock while others add to it.
//!
//! Every question about a type, a constant or an attribute comes through `get`. Chunks of one size make that a shift and
//! a mask; the usual chunks that double need a bit scan, which some CPUs run as microcode.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

const CHUNK_LENGTH: usize = 128;
const FIRST_DIRECTORY_LENGTH: usize = 16;

/// Has a cache line to itself, so that writers of its neighbours do not disturb readers.
#[repr(align(64))]
pub(crate) struct AppendOnly<T> {
    len: AtomicUsize,
    /// The start of the latest directory.
    directory: AtomicPtr<AtomicPtr<T>>,
    storage: Mutex<Storage<T>>,
    /// Threads share items outside the lock.
    shared: PhantomData<T>,
}

/// No inner list outgrows its capacity, so nothing in one ever moves.
struct Storage<T> {
    chunks: Vec<Vec<T>>,
    /// Each lists the starts of the chunks. A reader may still be in one that has been replaced.
    directories: Vec<Vec<AtomicPtr<T>>>,
}

impl<T> Default for AppendOnly<T> {
    fn default() -> Self {
        AppendOnly {
            len: AtomicUsize::new(0),
            directory: AtomicPtr::default(),
            storage: Mutex::new(Storage { chunks: Vec::new(), directories: Vec::new() }),
            shared: PhantomData,
        }
    }
}

impl<T> AppendOnly<T> {
    pub fn len(&self) -> usize {
        self.len.load(Ordering::Acquire)
    }

    #[inline]
    pub fn get(&self, index: usize) -> &T {
        assert!(index < self.len(), "an id belongs to another context");
        // SAFETY: `push` raises the length only after it has written the item and published a directory that lists its
        // chunk, as all later ones do. None of them moves, changes or is freed while `self` lives.
        unsafe {
            let chunk = &*self.directory.load(Ordering::Acquire).add(index / CHUNK_LENGTH);
            &*chunk.load(Ordering::Relaxed).add(index % CHUNK_LENGTH)
        }
    }

    /// Returns the item's index.
    pub fn push(&self, item: T) -> usize {
        let mut storage = self.storage.lock().unwrap_or_else(PoisonError::into_inner);
        let index = self.len();
        if index.is_multiple_of(CHUNK_LENGTH) {
            self.directory.store(storage.add_chunk(), Ordering::Release);
        }
        storage.chunks[index / CHUNK_LENGTH].push(item);
        self.len.store(index + 1, Ordering::Release);
        index
    }
}

impl<T> Storage<T> {
    /// Returns the start of a directory that lists all chunks.
    fn add_chunk(&mut self) -> *mut AtomicPtr<T> {
        let count = self.chunks.len();
        if self.directories.last().is_none_or(|directory| directory.capacity() == count) {
            self.directories.push(Vec::with_capacity(FIRST_DIRECTORY_LENGTH.max(2 * count)));
        }
        self.chunks.push(Vec::with_capacity(CHUNK_LENGTH));
        let directory = self.directories.last_mut().expect("there is one by now");
        let unlisted = &mut self.chunks[directory.len()..];
        unlisted.iter_mut().for_each(|chunk| directory.push(AtomicPtr::new(chunk.as_mut_ptr())));
        directory.as_mut_ptr()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_stay_in_place_while_threads_add_more() {
        const EACH: usize = 2 * FIRST_DIRECTORY_LENGTH * CHUNK_LENGTH;
        let list = AppendOnly::<Box<(usize, usize)>>::default();
        let add_and_read = |thread: usize| {
            let held = Vec::from_iter((0..EACH).map(|number| {
                let index = list.push(Box::new((thread, number)));
                assert!(list.get(list.len() - 1).1 < EACH);
                (index, list.get(index))
            }));
            for (number, (index, item)) in held.into_iter().enumerate() {
                assert!(**item == (thread, number) && std::ptr::eq(item, list.get(index)));
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|thread| _ = scope.spawn(move || add_and_read(thread))));
        assert_eq!(list.len(), 4 * EACH);
    }

    #[test]
    #[should_panic(expected = "another context")]
    fn nothing_is_read_past_the_end() {
        let list = AppendOnly::default();
        list.push(1);
        list.get(1);
    }
}
