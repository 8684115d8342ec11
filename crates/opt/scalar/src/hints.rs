//! Replaces the intrinsics that only speak to the optimizer.

use lanewright_combine::{order_operands, simplify};
use lanewright_ir::{Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;

pub(crate) const LIKELY: u64 = 2000;
/// The weight that stands for a probability of one.
const CERTAIN: f64 = 1e9;

/// For a hint, the weights of the value that it expects and of all others.
fn odds(f: &Editor, inst: Inst) -> Option<[u64; 2]> {
    if let Some(intrinsic) = f.op(inst).intrinsic() {
        return (intrinsic == Intrinsic::Expect).then_some([LIKELY, 1]);
    }
    let callee = f.called_global(inst).filter(|_| matches!(f.op(inst), Op::Call(_)))?;
    let &[value, _, probability] = f.call_arguments(inst) else { return None };
    let is_hint = f.cx.name_bytes(f.globals[callee].name).starts_with(b"llvm.expect.with.probability.")
        && f.type_of(value) == f.type_of(inst);
    let probability = f.cx.as_f64(probability).filter(|_| is_hint)?.clamp(0.0, 1.0);
    Some([probability, 1.0 - probability].map(|share| (share * CERTAIN) as u64 + 1))
}

/// `lower-expect`: `llvm.expect`, with a probability or without, becomes weights on the branches that test it.
pub fn lower_expect(f: &mut Editor) {
    let hints: Vec<(Inst, [u64; 2])> = f.all_insts().filter_map(|inst| Some((inst, odds(f, inst)?))).collect();
    for (hint, [usual, rare]) in hints {
        let expected = f.call_arguments(hint)[1];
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
                f.set_branch_weights(test.user, &if outcome == Value::TRUE { [usual, rare] } else { [rare, usual] });
            }
        }
        f.body.replace(hint, f.call_arguments(hint)[0]);
    }
}

/// `drop-unnecessary-assumes`: late on, an assumption only keeps alive what it speaks of, and pins its block.
pub fn drop_assumptions(f: &mut Editor) {
    let assumptions: Vec<Inst> =
        f.all_insts().filter(|&inst| f.op(inst).intrinsic() == Some(Intrinsic::Assume)).collect();
    assumptions.into_iter().for_each(|inst| f.erase_with_operands(inst));
    // A scope that holds for one round says nothing of the next, and its declaration would keep the loop as it is.
    let declares = |f: &Editor, inst| f.op(inst).intrinsic() == Some(Intrinsic::NoAliasScopeDecl);
    if f.all_insts().any(|inst| declares(f, inst)) {
        let loops = f.loops();
        for id in loops.ids().filter(|&id| loops[id].children.is_empty()) {
            f.forget_scopes_declared_in(&loops[id].blocks);
            f.body.erase_all(&loops.insts(f, id).filter(|&inst| declares(f, inst)).collect::<Vec<_>>());
        }
    }
}

/// `lower-constant-intrinsics`: gives `llvm.is.constant` and `llvm.objectsize` the answers that can be had by now.
pub fn lower_constant_intrinsics(f: &mut Editor) {
    let is_question =
        |f: &Editor, inst: Inst| matches!(f.op(inst).intrinsic(), Some(Intrinsic::IsConstant | Intrinsic::ObjectSize));
    if !f.all_insts().any(|inst| is_question(f, inst)) {
        return;
    }
    f.remove_unreachable_blocks();
    // Simplifying on the way, as headers ask whether what they compute from a size is constant, and put calls that do
    // not link behind the answer.
    let insts: Vec<Inst> = f.dominators().order().iter().flat_map(|&block| f.insts(block)).collect();
    for inst in insts {
        order_operands(f, inst);
        let simpler = f.view().is_pure(inst).then(|| simplify(f.view(), inst)).flatten();
        let answer = match (simpler, f.op(inst).intrinsic()) {
            (Some(value), _) => value,
            (_, Some(Intrinsic::IsConstant)) => Value::FALSE,
            (_, Some(Intrinsic::ObjectSize)) => crate::object_size::answer(f, inst),
            _ => continue,
        };
        f.body.replace(inst, answer);
    }
}
