//! Inlining at an `invoke`: whatever unwound out of the callee now goes to the caller's pad.

use lanewright_ir::{Block, Inst, Op, Tail};
use lanewright_transform::Editor;

const THROWING_INTRINSICS: [&[u8]; 4] =
    [b"llvm.experimental.gc.statepoint", b"llvm.experimental.patchpoint", b"llvm.wasm.throw", b"llvm.wasm.rethrow"];

/// Makes a call that may throw an `invoke` with the pad of `model`. Assembly can be invoked, but few intrinsics can.
pub(super) fn unwind_like(f: &mut Editor, call: Inst, model: Inst) {
    let (Op::Call(details), pad_block) = (f.op(call), f.targets(model)[1]) else { return };
    let name = f.called_global(call).map(|id| f.cx.name_bytes(f.globals[id].name)).unwrap_or_default();
    let can_be_invoked = !name.starts_with(b"llvm.") || THROWING_INTRINSICS.iter().any(|start| name.starts_with(start));
    if !can_be_invoked || !f.view().may_unwind(call) {
        return;
    }
    let block = f.block_of(call);
    let rest = f.split_block(f.next_inst(call).expect("a call is no terminator"));
    f.body.erase(f.terminator(block));
    f.body.set_op(call, Op::Invoke(f.cx.edit_call(details, |info| info.tail = Tail::None)));
    f.body.set_targets(call, &[rest, pad_block]);
    f.copy_incoming(pad_block, f.block_of(model), block);
}

/// `calls` are the copied calls, each with its original.
pub(super) fn route_exceptions(f: &mut Editor, invoke: Inst, blocks: &[Block], calls: &[(Inst, Inst)]) {
    let (from, pad_block) = (f.block_of(invoke), f.targets(invoke)[1]);
    let pad = f.first_non_phi(pad_block).expect("a pad");
    if !matches!(f.op(pad), Op::LandingPad { .. }) {
        return super::funclets::route_exceptions(f, invoke, blocks, calls);
    }
    for &block in blocks {
        if let Some(inner) = f.first_non_phi(block).filter(|&first| matches!(f.op(first), Op::LandingPad { .. })) {
            let clauses = [f.operands(inner), f.operands(pad)].concat();
            f.body.set_operands(inner, &clauses);
            if f.op(pad) == (Op::LandingPad { cleanup: true }) {
                f.body.set_op(inner, f.op(pad));
            }
        }
    }
    let resumes: Vec<Inst> =
        blocks.iter().map(|&block| f.terminator(block)).filter(|&end| f.op(end) == Op::Resume).collect();
    calls.iter().rev().for_each(|&(call, _)| unwind_like(f, call, invoke));
    if resumes.is_empty() {
        return;
    }
    let handler = f.split_block(f.next_inst(pad).expect("a pad is no terminator"));
    for value in f.phi_list(pad_block).into_iter().chain([pad]) {
        let ty = f.type_of(value);
        let merged = f.at_end(handler).phi(handler, ty, &[]);
        f.body.replace_uses(value, merged);
        f.body.add_entry(merged, pad_block, value);
        for &resume in &resumes {
            let incoming =
                if value == pad { f.operand(resume, 0) } else { f.incoming_from(value, from).expect("a predecessor") };
            f.body.add_entry(merged, f.block_of(resume), incoming);
        }
    }
    for resume in resumes {
        f.before(resume).br(handler);
        f.body.erase(resume);
    }
}
