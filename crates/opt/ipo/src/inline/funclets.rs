//! Inlining where exceptions are handled in funclets, as on Windows.
//!
//! A pad names its parent, and a call in a funclet names that funclet's pad. All edges that unwind out of one funclet
//! must lead to the same place.

use lanewright_analysis::View;
use lanewright_ir::{Block, Body, Inst, Op, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;

/// The pad of the funclet that a call is in.
pub(super) fn funclet_of(body: &Body, call: Inst) -> Option<Inst> {
    let mut start = body.call_arguments(call).len();
    for &(tag, count) in &body.call_info(call)?.bundles {
        if body.cx().name_bytes(tag) == b"funclet" {
            return body.operands(call).get(start)?.as_inst();
        }
        start += count as usize;
    }
    None
}

fn is_funclet_pad(op: Op) -> bool {
    matches!(op, Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad)
}

fn parent(body: &Body, pad: Inst) -> Option<Inst> {
    body.operands(pad).first().filter(|_| is_funclet_pad(body.op(pad)))?.as_inst()
}

/// The pad, then those round it.
fn enclosing(body: &Body, pad: Option<Inst>) -> impl Iterator<Item = Inst> {
    std::iter::successors(pad, |&pad| parent(body, pad)).take(body.block_bound())
}

/// Microsoft's C++ runtime cannot catch within a cleanup, and its C runtime cannot nest at all.
pub(super) fn can_nest(caller: View, call: Inst, callee: View) -> bool {
    let Some(funclet) = funclet_of(caller.body, call) else { return true };
    let mut pads = callee.blocks().filter_map(|block| callee.first_non_phi(block)).map(|first| callee.op(first));
    let personality = caller.info().personality.and_then(|function| caller.cx.as_global(function));
    match personality.map(|id| caller.cx.name_bytes(caller.globals[id].name)) {
        Some(b"__CxxFrameHandler3" | b"__CxxFrameHandler4" | b"__gxx_wasm_personality_v0") => {
            caller.op(funclet) != Op::CleanupPad || !pads.any(|op| matches!(op, Op::CatchSwitch { .. }))
        }
        _ => !pads.any(Op::is_pad),
    }
}

/// The pads that some edge unwinds out of, to another pad in `blocks`. Nothing in them may unwind further.
fn pads_left_within(body: &Body, blocks: impl Iterator<Item = Block>) -> FxHashSet<Inst> {
    let mut left = FxHashSet::default();
    for end in blocks.map(|block| body.terminator(block)) {
        let (from, target) = match (body.op(end), body.targets(end)) {
            (Op::Invoke(_), &[_, target]) => (funclet_of(body, end), target),
            (Op::CleanupRet, &[target]) => (body.operand(end, 0).as_inst(), target),
            (Op::CatchSwitch { has_unwind: true }, &[target, ..]) => (Some(end), target),
            _ => continue,
        };
        let kept = body.first_non_phi(target).and_then(|pad| parent(body, pad));
        left.extend(enclosing(body, from).take_while(|&pad| Some(pad) != kept));
    }
    left
}

/// Makes what unwound out of the copied blocks go to the pad of `invoke`. This comes before [`nest`].
pub(super) fn route_exceptions(f: &mut Editor, invoke: Inst, blocks: &[Block], calls: &[(Inst, Inst)]) {
    let (from, handler) = (f.block_of(invoke), f.targets(invoke)[1]);
    let left = pads_left_within(f, blocks.iter().copied());
    let may_leave = |f: &Editor, pad: Option<Inst>| !enclosing(f, pad).any(|pad| left.contains(&pad));
    for end in blocks.iter().map(|&block| f.terminator(block)).collect::<Vec<_>>() {
        match f.op(end) {
            Op::CleanupRet if f.targets(end).is_empty() => {}
            Op::CatchSwitch { has_unwind: false } if may_leave(f, Some(end)) => {
                f.body.set_op(end, Op::CatchSwitch { has_unwind: true })
            }
            _ => continue,
        }
        f.body.set_targets(end, &[&[handler], f.targets(end)].concat());
        f.copy_incoming(handler, from, f.block_of(end));
    }
    for &(call, _) in calls.iter().rev() {
        if may_leave(f, funclet_of(f, call)) {
            super::exceptions::unwind_like(f, call, invoke);
        }
    }
}

/// Puts the copied code into the funclet that `site` is in, if there is one.
pub(super) fn nest(f: &mut Editor, site: Inst, blocks: &[Block], calls: &[(Inst, Inst)]) {
    let Some(funclet) = funclet_of(f, site) else { return };
    let (cx, tag) = (f.cx, f.cx.name("funclet"));
    for &(call, _) in calls {
        if let (Some(details), None) = (f.op(call).call(), funclet_of(f, call)) {
            let mut operands = f.operands(call).to_vec();
            operands.insert(operands.len() - 1, Value::from(funclet));
            f.body.set_operands(call, &operands);
            f.body.set_op(call, f.op(call).with_call(cx.edit_call(details, |info| info.bundles.push((tag, 1)))));
        }
    }
    for pad in blocks.iter().filter_map(|&block| f.first_non_phi(block)).collect::<Vec<_>>() {
        if is_funclet_pad(f.op(pad)) && parent(f, pad).is_none() {
            f.body.set_operand(pad, 0, funclet);
        }
    }
    // A plain call in a funclet that unwinds within its function cannot throw, so no cleanup of its callee ends.
    // At an `invoke` they all have a target by now.
    let leaves = |&block: &Block| f.op(f.terminator(block)) == Op::CleanupRet && f.successors(block).is_empty();
    let exits: Vec<Block> = blocks.iter().copied().filter(leaves).collect();
    if !exits.is_empty() {
        let left = pads_left_within(f, f.blocks());
        if enclosing(f, Some(funclet)).any(|pad| left.contains(&pad)) {
            exits.into_iter().for_each(|block| f.end_with_jump(block, None));
        }
    }
}
