//! An append-only table that gives equal values one id. Reading takes no lock, nor does finding a value that
//! was asked for lately. Any other search locks one shard.

use crate::append_only::AppendOnly;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

const SHARDS: usize = 16;
const RECENT: usize = 256;

pub(crate) struct Interner<T> {
    items: AppendOnly<T>,
    /// By hash: some other bits of the hash, never all zero, above an id.
    recent: [AtomicU64; RECENT],
    /// Each entry is an id and the low half of its hash, so growing a table touches no item.
    shards: [Mutex<HashTable<(u32, u32)>>; SHARDS],
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        let recent = [const { AtomicU64::new(0) }; RECENT];
        Interner { items: AppendOnly::default(), recent, shards: Default::default() }
    }
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, id: u32) -> &T {
        self.items.get(id as usize)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Adds an item that is equal to no other.
    pub fn push_distinct(&self, item: T) -> u32 {
        self.items.push(item) as u32
    }

    pub fn intern_with<K: Hash>(&self, key: K, equals: impl Fn(&K, &T) -> bool, make: impl FnOnce(K) -> T) -> u32 {
        let full = FxBuildHasher.hash_one(&key);
        let (slot, tag) = (&self.recent[full as usize % RECENT], full >> 32 | 1);
        let latest = slot.load(Ordering::Acquire);
        if latest >> 32 == tag && equals(&key, self.get(latest as u32)) {
            return latest as u32;
        }
        let id = self.find_or_add(full, key, equals, make);
        slot.store(tag << 32 | u64::from(id), Ordering::Release);
        id
    }

    fn find_or_add<K>(&self, full: u64, key: K, equals: impl Fn(&K, &T) -> bool, make: impl FnOnce(K) -> T) -> u32 {
        let hash = full as u32;
        let mut table = self.shards[(full >> 40) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(id, _)) = table.find(spread(hash), |&(id, other)| other == hash && equals(&key, self.get(id))) {
            return id;
        }
        let id = self.push_distinct(make(key));
        table.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }

    pub fn intern(&self, item: T) -> u32
    where
        T: Hash + Eq,
    {
        self.intern_with(item, T::eq, |item| item)
    }

    pub fn intern_borrowed<'a, K: Hash + Eq + ?Sized>(&self, key: &'a K) -> u32
    where
        T: Borrow<K> + From<&'a K>,
    {
        self.intern_with(key, |key, item| item.borrow() == *key, T::from)
    }
}
