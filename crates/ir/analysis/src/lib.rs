//! Analyses of the IR. None of them changes it, and every search has a budget.

mod address;
mod alias;
mod capture;
mod choices;
mod conditions;
mod dominators;
mod effects;
mod environment;
mod frequency;
mod known_bits;
mod library;
mod loops;
mod memory;
mod offsets;
mod range;
mod recurrence;
mod type_alias;
mod view;

pub use address::{Address, Extension, Term};
pub use alias::{Alias, Aliases, Place};
pub use conditions::Interval;
pub use dominators::DominatorTree;
pub use frequency::Frequencies;
pub use known_bits::KnownBits;
pub use library::{Allocation, Contents, Family as AllocatorFamily, Fold as LibraryFold, LibraryFunction};
pub use loops::{Loop, LoopForest, LoopId};
pub use memory::{Event, Footprint, InstOrder, MemorySsa, State, Verdict};
pub use range::Range;
pub use recurrence::{
    Access, Condition, Count, ExitTest, Factor, LaneOffsets, Pointer, Product, Ranges, Recurrences, Shape, Sum, Trips,
};
pub use view::View;
