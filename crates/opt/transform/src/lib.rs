//! What passes share: the function editor, and edits of the flow graph and of SSA form.

mod copy;
mod cost;
mod counted;
mod editor;
mod flow;
mod loop_form;
mod merge;
mod reinterpret;
mod ssa;

pub use copy::Copies;
pub use cost::{size_of_blocks, size_of_inst};
pub use counted::CountedLoop;
pub use editor::{Editor, Goal};
pub use reinterpret::{can_reinterpret, common_divisor, read_constant, reinterpret};
pub use ssa::Definitions;
