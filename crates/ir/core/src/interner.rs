//! An append-only table that gives equal values one id. Reading takes no lock; adding locks one shard.

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

const SHARDS: usize = 16;

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// Each entry is an id and the low half of its hash, so growing a table touches no item.
    shards: [Mutex<HashTable<(u32, u32)>>; SHARDS],
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: boxcar::Vec::new(), shards: Default::default() }
    }
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, id: u32) -> &T {
        &self.items[id as usize]
    }

    pub fn len(&self) -> usize {
        self.items.count()
    }

    /// Adds an item that is equal to no other.
    pub fn push_distinct(&self, item: T) -> u32 {
        self.items.push(item) as u32
    }

    pub fn intern_with<K: Hash>(&self, key: K, equals: impl Fn(&K, &T) -> bool, make: impl FnOnce(K) -> T) -> u32 {
        let full = FxBuildHasher.hash_one(&key);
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
