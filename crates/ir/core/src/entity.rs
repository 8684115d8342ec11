//! The ids of things that live in a function or a module, and dense tables keyed by them.

use crate::Constant;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// An id that is a small index.
pub trait Entity: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl Entity for $name {
            #[inline]
            fn new(index: usize) -> Self {
                $name(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, "{}{}", stringify!($name), self.index())
            }
        }
    )*};
}

entities! {
    /// An instruction of a [`Body`](crate::Body). Only compacting the body reuses an id.
    Inst
    /// A basic block of a [`Body`](crate::Body). Only compacting the body reuses an id.
    Block
    /// A function, variable, alias or ifunc of a [`Module`](crate::Module).
    GlobalId
}

/// An operand: an instruction's result, an argument or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(Inst),
    Argument(usize),
    Constant(Constant),
}

impl Value {
    const INST: u32 = 1;
    const ARGUMENT: u32 = 2;
    const CONSTANT: u32 = 3;
    pub const FALSE: Value = Value::constant(Constant::FALSE);
    pub const TRUE: Value = Value::constant(Constant::TRUE);

    #[inline]
    const fn tagged(index: u32, tag: u32) -> Value {
        Value(NonZeroU32::new(index << 2 | tag).unwrap())
    }

    #[inline]
    pub const fn argument(index: usize) -> Value {
        Value::tagged(index as u32, Value::ARGUMENT)
    }

    #[inline]
    pub const fn constant(constant: Constant) -> Value {
        Value::tagged(constant.0, Value::CONSTANT)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0.get() >> 2;
        match self.0.get() & 3 {
            Value::INST => ValueKind::Inst(Inst::new(index as usize)),
            Value::ARGUMENT => ValueKind::Argument(index as usize),
            _ => ValueKind::Constant(Constant(index)),
        }
    }

    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        if let ValueKind::Inst(inst) = self.kind() { Some(inst) } else { None }
    }

    #[inline]
    pub fn as_argument(self) -> Option<usize> {
        if let ValueKind::Argument(index) = self.kind() { Some(index) } else { None }
    }

    #[inline]
    pub fn as_constant(self) -> Option<Constant> {
        if let ValueKind::Constant(constant) = self.kind() { Some(constant) } else { None }
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.as_constant().is_some()
    }

    /// A key for sorting that is the same on every run. All constants tie, and come last.
    #[inline]
    pub fn rank(self) -> u32 {
        if self.is_constant() { u32::MAX } else { self.0.get() }
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}

impl From<Inst> for Value {
    #[inline]
    fn from(inst: Inst) -> Value {
        Value::tagged(inst.index() as u32, Value::INST)
    }
}

impl From<Constant> for Value {
    #[inline]
    fn from(constant: Constant) -> Value {
        Value::constant(constant)
    }
}

/// A table with an entry for every id. It grows when written, and an entry never written has the default value.
#[derive(Clone, Debug)]
pub struct EntityMap<K, V> {
    entries: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K: Entity, V: Clone> EntityMap<K, V> {
    pub fn filled(count: usize, default: V) -> Self {
        EntityMap { entries: vec![default.clone(); count], default, key: PhantomData }
    }

    #[cold]
    fn grow_to(&mut self, index: usize) -> &mut V {
        self.entries.resize(index + 1, self.default.clone());
        &mut self.entries[index]
    }
}

impl<K: Entity, V: Clone + Default> EntityMap<K, V> {
    pub fn with_len(count: usize) -> Self {
        Self::filled(count, V::default())
    }
}

impl<K: Entity, V: Clone + Default> Default for EntityMap<K, V> {
    fn default() -> Self {
        Self::with_len(0)
    }
}

impl<K: Entity, V> Index<K> for EntityMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.entries.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Entity, V: Clone> IndexMut<K> for EntityMap<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.entries.len() {
            return self.grow_to(key.index());
        }
        &mut self.entries[key.index()]
    }
}
