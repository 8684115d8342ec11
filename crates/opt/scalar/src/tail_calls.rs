//! `tailcallelim`: turns self-recursion in tail position into a loop, and marks the calls that can reuse the frame.

use lanewright_ir::{AttrKind, Block, Inst, Intrinsic, Op, Position, Tail, Value};
use lanewright_transform::Editor;

/// How far the pointers that come from an `alloca` are followed.
const MAX_DEPTH: u32 = 4;

/// Whether nothing but returning the call's result follows it.
fn is_in_tail_position(f: &Editor, call: Inst) -> bool {
    let skip_markers = |first: Option<Inst>| {
        std::iter::successors(first, |&inst| f.next_inst(inst))
            .find(|&inst| f.op(inst).intrinsic() != Some(Intrinsic::LifetimeEnd))
    };
    let Some(mut next) = skip_markers(f.next_inst(call)) else { return false };
    if f.op(next) == Op::Br {
        next = skip_markers(f.first_non_phi(f.targets(next)[0])).unwrap_or(next);
    }
    let is_result = |&value: &Value| {
        let phi = value.as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == f.block_of(next));
        phi.and_then(|phi| f.incoming_from(phi, f.block_of(call))).unwrap_or(value) == call.into()
    };
    f.op(next) == Op::Ret && f.operands(next).iter().all(is_result)
}

/// Makes the function's start a loop header with a phi for each argument.
fn open_loop(f: &mut Editor) -> (Block, Vec<Inst>) {
    let (entry, count) = (f.entry(), f.argument_count());
    let allocas: Vec<Inst> = f.insts(entry).filter(|&inst| f.view().is_alloca(inst.into())).collect();
    let header = f.split_block(f.first_inst(entry).expect("a block has a terminator"));
    allocas.into_iter().for_each(|alloca| f.body.place(alloca, Position::Before(f.terminator(entry))));
    let phi_for = |index: usize| {
        let (argument, ty) = (Value::argument(index), f.type_of(Value::argument(index)));
        let phi = f.at_end(header).phi(header, ty, &[]);
        f.body.replace_uses(argument, phi);
        f.body.add_entry(phi, entry, argument);
        phi
    };
    (header, (0..count).map(phi_for).collect())
}

pub fn optimize_tail_calls(f: &mut Editor) {
    let view = f.view();
    let in_memory = [AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError];
    let has_memory_argument = (0..f.argument_count())
        .any(|index| in_memory.iter().any(|&kind| f.cx.has_attr(view.argument_attrs(index), kind)));
    let is_hidden = |alloca: Inst| {
        let is_passed = |inst: Inst| matches!(f.op(inst), Op::Call(_) | Op::Invoke(_));
        f.block_of(alloca) == f.entry()
            && f.operand(alloca, 0).is_constant()
            && !view.find_capture(alloca.into(), |_| true)
            && !reaches(f, alloca, &is_passed, MAX_DEPTH)
    };
    let allows = f.cx.text_attr(view.info().attrs.function, "disable-tail-calls") != Some(b"true");
    let is_safe = |inst: Inst| if view.is_alloca(inst.into()) { is_hidden(inst) } else { !view.returns_twice(inst) };
    if has_memory_argument || !allows || !f.all_insts().all(is_safe) {
        return;
    }
    let is_candidate = |&inst: &Inst| {
        matches!(f.op(inst), Op::Call(_))
            && f.call_info(inst)
                .is_some_and(|info| matches!(info.tail, Tail::None | Tail::Tail) && info.bundles.is_empty())
            && is_in_tail_position(f, inst)
    };
    let calls: Vec<Inst> = f.all_insts().filter(is_candidate).collect();
    let can_loop = !f.cx.signature(f.globals[f.id].ty).2 && !f.globals.is_interposable(f.id);
    let mut opened = None;
    for call in calls {
        if can_loop && f.view().called_function(call) == Some(f.id) {
            let (header, phis) = opened.get_or_insert_with(|| open_loop(f)).clone();
            let (block, arguments) = (f.block_of(call), f.call_arguments(call).to_vec());
            phis.iter().zip(arguments).for_each(|(&phi, argument)| f.body.add_entry(phi, block, argument));
            f.make_unreachable_from(call);
            f.body.erase(f.terminator(block));
            f.at_end(block).br(header);
        } else if let Op::Call(details) = f.op(call) {
            f.body.set_op(call, Op::Call(f.cx.edit_call(details, |info| info.tail = Tail::Tail)));
        }
    }
}

/// Whether `pointer`, or one derived from it, may be used by an instruction that is `wanted`.
fn reaches(f: &Editor, pointer: Inst, wanted: &dyn Fn(Inst) -> bool, depth: u32) -> bool {
    let derives = |user: Inst| matches!(f.op(user), Op::Gep(_) | Op::Cast(_) | Op::Phi | Op::Select);
    depth == 0 || f.users(pointer).any(|user| wanted(user) || (derives(user) && reaches(f, user, wanted, depth - 1)))
}
