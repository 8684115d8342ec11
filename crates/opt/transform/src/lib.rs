//! What passes share: the function editor, and edits of the flow graph and of SSA form.

mod copy;
mod cost;
mod counted;
mod editor;
mod expand;
mod flow;
mod loop_form;
mod merge;
mod reinterpret;
mod ssa;
mod variables;
mod vectors;
mod version;

pub use copy::Copies;
pub use cost::{is_machine_instruction, size_of_blocks, size_of_inst};
pub use counted::{CountedLoop, FastLoop};
pub use editor::{Editor, FruitlessSearches, Goal, Listener, Remark};
pub use expand::Expander;
pub use reinterpret::{can_reinterpret, common_divisor, read_constant, reinterpret};
pub use ssa::Definitions;
pub use vectors::concatenate;
