//! Lanewright's intermediate representation: LLVM's data model, in arenas.
//!
//! A [`Module`] holds [`Global`]s and the [`Body`] of each defined function. Whatever is shared (types, constants,
//! names, attributes, metadata) is interned in an append-only [`Context`] that many threads may add to. The ids of
//! interned things depend on scheduling, so they have no order.

mod append_only;
mod attribute;
mod body;
mod builder;
mod constant;
mod context;
mod debug_info;
mod debug_record;
mod entity;
mod fold;
mod fold_float;
mod global;
pub mod int;
mod interner;
mod intrinsic;
mod layout;
mod metadata;
mod module;
mod name;
mod op;
pub mod rounding;
mod spmd;
mod types;
mod typing;

pub use attribute::{AttrKind, AttrList, AttrValue, Attribute, Attrs, Captures, MemoryEffects, ModRef};
pub use body::{Body, Position, Use};
pub use builder::Builder;
pub use constant::{Constant, ConstantKind, InlineAsm};
pub use context::Context;
pub use debug_info::DebugExpression;
pub use debug_record::{DebugRecord, DebugRecordKind};
pub use entity::{Block, Entity, EntityMap, GlobalId, Inst, Value, ValueKind};
pub use global::{
    ComdatKind, DllStorage, FunctionInfo, Global, GlobalKind, Globals, Linkage, ThreadLocal, UnnamedAddress, Variable,
    Visibility,
};
pub use intrinsic::{Effect, Intrinsic};
pub use layout::{Align, DataLayout};
pub use metadata::{Attachments, Location, Md, MdNode, MdValue};
pub use module::{Bodies, Module};
pub use name::Name;
pub use op::{Access, BinOp, Call, CallInfo, CastOp, Flags, FloatPred, IntPred, List, Op, Ordering, RmwOp, Tail};
pub use spmd::{Gang, Mark};
pub use types::{FloatKind, Type, TypeKind};

/// Declares an enum whose variants have a spelling in LLVM's text.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $variant:ident $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$each])* $variant),* }

        impl $name {
            pub const ALL: &'static [$name] = &[$($name::$variant),*];

            pub fn keyword(self) -> &'static str {
                match self { $($name::$variant => $text),* }
            }

            pub fn from_keyword(text: &str) -> Option<$name> {
                match text { $($text => Some($name::$variant),)* _ => None }
            }
        }
    };
}
use keywords;
