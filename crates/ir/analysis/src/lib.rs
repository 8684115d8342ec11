//! Analyses of the IR. None of them changes it, and every search has a budget.

mod address;
mod alias;
mod capture;
mod choices;
mod conditions;
mod dominators;
mod effects;
mod environment;
mod induction;
mod known_bits;
mod library;
mod loops;
mod offsets;
mod range;
mod type_alias;
mod view;

pub use address::{Address, Extension, Term};
pub use alias::{Alias, Aliases, Place};
pub use conditions::Interval;
pub use dominators::DominatorTree;
pub use induction::{CountedExit, Induction};
pub use known_bits::KnownBits;
pub use library::{Allocation, Contents, Family as AllocatorFamily, Fold as LibraryFold, LibraryFunction};
pub use loops::{Loop, LoopForest, LoopId};
pub use range::Range;
pub use view::View;
