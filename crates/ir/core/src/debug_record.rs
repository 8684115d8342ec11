//! Debug records. They stand outside the instruction list and are not uses, so they never change the code.

use crate::{Block, Inst, Md, Value, keywords};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

keywords! {
    DebugRecordKind {
        Value "dbg_value", Declare "dbg_declare", DeclareValue "dbg_declare_value", Assign "dbg_assign",
        Label "dbg_label",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DebugRecord {
    pub kind: DebugRecordKind,
    /// Weak references: read them through [`Body::resolve_weak`](crate::Body::resolve_weak). None stands for `!{}`.
    pub values: SmallVec<[Value; 1]>,
    /// Whether the values are a `!DIArgList`.
    pub is_list: bool,
    /// The variable, or the label.
    pub variable: Md,
    /// A label has none.
    pub expression: Option<Md>,
    pub location: Md,
    /// For `dbg_assign`: the `!DIAssignID`, the address (weak) and its expression.
    pub assignment: Option<(Md, Option<Value>, Md)>,
}

#[derive(Clone, Default)]
pub(crate) struct DebugRecords {
    pub before: FxHashMap<Inst, Vec<DebugRecord>>,
    /// Those at the end of a block that has no terminator at the moment.
    pub trailing: FxHashMap<Block, Vec<DebugRecord>>,
    /// What each replaced instruction became.
    pub replaced: FxHashMap<Inst, Value>,
    /// The operands (weak) of the erased instructions that an expression can stand for.
    pub former_operands: FxHashMap<Inst, SmallVec<[Value; 2]>>,
}
