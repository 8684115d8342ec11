//! `tailcallelim`: turns self-recursion in tail position into a loop, and marks the calls that can reuse the frame.
//!
//! In `return n * f(n - 1)` the product moves into the loop, which carries it.

use lanewright_ir::{AttrKind, BinOp, Block, Inst, Intrinsic, Op, Position, Tail, Value};
use lanewright_transform::Editor;

/// How far the pointers that come from an `alloca` are followed.
const MAX_DEPTH: u32 = 4;
/// The instructions from a call to the operation on its result.
const MAX_BETWEEN: usize = 6;

/// Whether nothing but returning the instruction's result follows it.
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

/// The operation that joins a call's result with a value from before it, and is then returned; that value; and the one
/// with which the operation does nothing.
fn accumulation(f: &Editor, call: Inst) -> Option<(BinOp, Value, i8)> {
    let join = f.users(call).next().filter(|&join| f.has_one_use(call) && is_in_tail_position(f, join))?;
    let (Op::Binary(op), &[left, right]) = (f.op(join), f.operands(join)) else { return None };
    let rows = [(BinOp::Add, 0), (BinOp::Or, 0), (BinOp::Xor, 0), (BinOp::Mul, 1), (BinOp::And, -1)];
    let between = std::iter::successors(f.next_inst(call), |&inst| f.next_inst(inst)).take(MAX_BETWEEN);
    let first =
        between.into_iter().find(|&inst| inst == join || !f.view().is_pure(inst) || !f.view().is_speculatable(inst));
    let identity = rows.iter().find(|row| row.0 == op).filter(|_| first == Some(join))?.1;
    Some((op, if left == call.into() { right } else { left }, identity))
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
    let phis: Vec<Inst> = (0..count).map(phi_for).collect();
    let blocks: Vec<Block> = f.blocks().filter(|_| f.has_debug_records()).collect();
    f.map_debug_records(&blocks, |value| value.as_argument().map_or(value, |index| phis[index].into()));
    (header, phis)
}

/// `tail-recursion`: only the loop, which other passes can then improve. A mark would forbid them to pass a variable.
pub fn loop_tail_recursion(f: &mut Editor) {
    if f.all_insts().any(|inst| matches!(f.op(inst), Op::Call(_)) && f.called_global(inst) == Some(f.id)) {
        run(f, false);
    }
}

pub fn optimize_tail_calls(f: &mut Editor) {
    run(f, true);
}

fn run(f: &mut Editor, marks: bool) {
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
    };
    let can_loop = !f.cx.signature(f.globals[f.id].ty).2 && !f.globals.is_interposable(f.id);
    let is_own = |&call: &Inst| can_loop && view.called_function(call) == Some(f.id);
    let (own, others): (Vec<Inst>, Vec<Inst>) = f.all_insts().filter(is_candidate).partition(is_own);
    let has_must_tail = || f.all_insts().any(|inst| f.call_info(inst).is_some_and(|info| info.tail == Tail::MustTail));
    let sum = own.iter().find_map(|&call| accumulation(f, call)).filter(|_| !has_must_tail());
    let is_step = |&call: &Inst| {
        is_in_tail_position(f, call) || accumulation(f, call).is_some_and(|own| sum.is_some_and(|sum| sum.0 == own.0))
    };
    let steps: Vec<Inst> = own.into_iter().filter(is_step).collect();
    if !steps.is_empty() {
        make_loop(f, &steps, sum.map(|(op, _, identity)| (op, identity)));
    }
    for call in others.into_iter().filter(|_| marks) {
        if let Some(Op::Call(details)) = (f.is_placed(call) && is_in_tail_position(f, call)).then(|| f.op(call)) {
            f.body.set_op(call, Op::Call(f.cx.edit_call(details, |info| info.tail = Tail::Tail)));
        }
    }
}

/// `sum` is the operation that some of the calls' results go through, with its identity.
fn make_loop(f: &mut Editor, calls: &[Inst], sum: Option<(BinOp, i8)>) {
    let ((header, phis), entry, ty) = (open_loop(f), f.entry(), f.type_of(calls[0]));
    let sum = sum.map(|(op, identity)| {
        let start = f.cx.int(ty, identity).into();
        (op, f.at_end(header).phi(header, ty, &[(entry, start)]))
    });
    for &call in calls {
        let (block, arguments) = (f.block_of(call), f.call_arguments(call).to_vec());
        phis.iter().zip(arguments).for_each(|(&phi, argument)| f.body.add_entry(phi, block, argument));
        if let Some((op, so_far)) = sum {
            let term = accumulation(f, call).map(|found| found.1);
            while let Some(next) =
                f.next_inst(call).filter(|&next| term.is_some() && !f.operands(next).contains(&call.into()))
            {
                f.speculate(next, call);
            }
            let more = term.map_or(so_far.into(), |term| f.before(call).binary(op, so_far.into(), term));
            f.body.add_entry(so_far, block, more);
        }
        f.make_unreachable_from(call);
        f.body.erase(f.terminator(block));
        f.at_end(block).br(header);
    }
    let Some((op, so_far)) = sum else { return };
    for end in f.blocks().map(|block| f.terminator(block)).filter(|&end| f.op(end) == Op::Ret).collect::<Vec<_>>() {
        let last = f.operand(end, 0);
        let total = f.before(end).binary(op, so_far.into(), last);
        f.body.set_operand(end, 0, total);
    }
}

/// Whether `pointer`, or one derived from it, may be used by an instruction that is `wanted`.
fn reaches(f: &Editor, pointer: Inst, wanted: &dyn Fn(Inst) -> bool, depth: u32) -> bool {
    let derives = |user: Inst| matches!(f.op(user), Op::Gep(_) | Op::Cast(_) | Op::Phi | Op::Select);
    depth == 0 || f.users(pointer).any(|user| wanted(user) || (derives(user) && reaches(f, user, wanted, depth - 1)))
}
