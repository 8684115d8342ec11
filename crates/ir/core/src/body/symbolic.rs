//! The operands that may name a global. Module passes follow each other, and most change few functions, so a body keeps
//! this list until it is edited.

use super::Body;
use crate::{Constant, ConstantKind, Inst};
use std::sync::{Arc, Mutex, PoisonError};

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SymbolicOperand {
    pub constant: Constant,
    pub inst: Inst,
    pub index: u32,
}

/// With the count of edits at which it was made.
#[derive(Default)]
pub(super) struct KeptList(Mutex<Option<(u64, Arc<[SymbolicOperand]>)>>);

impl Clone for KeptList {
    fn clone(&self) -> Self {
        KeptList::default()
    }
}

impl Body {
    /// The operands that are globals or block addresses, or are made of other constants, in the order of the code.
    #[doc(hidden)]
    pub fn symbolic_operands(&self) -> Arc<[SymbolicOperand]> {
        let mut kept = self.symbolic.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|kept| kept.0 != self.edits);
        Arc::clone(&kept.get_or_insert_with(|| (self.edits, self.find_symbolic_operands().into())).1)
    }

    fn find_symbolic_operands(&self) -> Vec<SymbolicOperand> {
        let is_symbolic = |&constant: &Constant| match self.cx.constant_kind(constant) {
            ConstantKind::Int(_) => false,
            ConstantKind::Global(_) | ConstantKind::BlockAddress(..) => true,
            _ => !self.cx.constant_operands(constant).is_empty(),
        };
        let mut found = Vec::new();
        self.all_insts().for_each(|inst| {
            for (index, operand) in (0..).zip(self.operands(inst)) {
                if let Some(constant) = operand.as_constant().filter(is_symbolic) {
                    found.push(SymbolicOperand { constant, inst, index });
                }
            }
        });
        found
    }
}

#[test]
fn the_list_is_kept_until_the_next_edit() {
    use crate::{Context, DataLayout, Entity, GlobalId, Op, Position, Type};
    let cx = Context::new(DataLayout::default());
    let [first, second] = [0, 1].map(|id| cx.constant(Type::PTR, ConstantKind::Global(GlobalId::new(id))));
    let mut body = Body::new(&cx, &[]);
    let (block, inst) = (body.add_block(), body.create(Op::Ret, Type::VOID, &[first.into()]));
    assert_eq!(*body.symbolic_operands(), []);
    body.place(inst, Position::End(block));
    assert_eq!(*body.symbolic_operands(), [SymbolicOperand { constant: first, inst, index: 0 }]);
    assert!(Arc::ptr_eq(&body.symbolic_operands(), &body.symbolic_operands()));
    body.set_operand(inst, 0, second);
    assert_eq!(*body.symbolic_operands(), [SymbolicOperand { constant: second, inst, index: 0 }]);
    body.set_operand(inst, 0, cx.zero(Type::PTR));
    assert_eq!(*body.symbolic_operands(), []);
}
