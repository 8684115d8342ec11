//! Replaces the intrinsics that only speak to the optimizer.

use lanewright_ir::{Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;

const LIKELY: u64 = 2000;

/// `lower-expect`: `llvm.expect` becomes weights on the branches that test it.
pub fn lower_expect(f: &mut Editor) {
    let hints: Vec<Inst> = f.all_insts().filter(|&inst| f.op(inst).intrinsic() == Some(Intrinsic::Expect)).collect();
    for hint in hints {
        let expected = f.operand(hint, 1);
        let outcome = |user: Inst| match (f.op(user), f.operands(user)) {
            (Op::ICmp(_), &[_, other]) => {
                let operands = [expected.as_constant()?, other.as_constant()?];
                Some((user, f.cx.fold(f.op(user), f.flags(user), f.type_of(user), &operands)?.into()))
            }
            _ => None,
        };
        let conditions: Vec<(Inst, Value)> = f.users(hint).filter_map(outcome).chain([(hint, expected)]).collect();
        for (condition, outcome) in conditions.into_iter().filter(|pair| matches!(pair.1, Value::TRUE | Value::FALSE)) {
            let tests =
                f.uses(condition).filter(|at| at.index == 0 && matches!(f.op(at.user), Op::CondBr | Op::Select));
            for test in tests.collect::<Vec<_>>() {
                f.set_branch_weights(test.user, &if outcome == Value::TRUE { [LIKELY, 1] } else { [1, LIKELY] });
            }
        }
        f.body.replace(hint, f.operand(hint, 0));
    }
}

/// `drop-unnecessary-assumes`: late on, an assumption only keeps alive what it speaks of, and pins its block.
pub fn drop_assumptions(f: &mut Editor) {
    let assumptions: Vec<Inst> =
        f.all_insts().filter(|&inst| f.op(inst).intrinsic() == Some(Intrinsic::Assume)).collect();
    assumptions.into_iter().for_each(|inst| f.erase_with_operands(inst));
}

/// `lower-constant-intrinsics`: gives `llvm.is.constant` and `llvm.objectsize` the answers that can be had by now.
pub fn lower_constant_intrinsics(f: &mut Editor) {
    for inst in f.inst_list() {
        let answer = match (f.op(inst).intrinsic(), f.operands(inst)) {
            (Some(Intrinsic::IsConstant), _) => Value::FALSE,
            (Some(Intrinsic::ObjectSize), &[pointer, wants_least, ..]) => {
                let (base, offset) = f.view().strip_offsets(pointer);
                let left = f.view().object_size(base).map(|size| size.saturating_sub(offset as u64).into());
                f.cx.int(f.type_of(inst), left.unwrap_or(if wants_least == Value::TRUE { 0i128 } else { -1 })).into()
            }
            _ => continue,
        };
        f.body.replace(inst, answer);
    }
}
