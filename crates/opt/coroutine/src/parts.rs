//! Makes the ramp and the continuations from copies of the coroutine. A copy has the ids of the original.

use crate::calls::Coro;
use crate::frame::Frame;
use crate::liveness::Liveness;
use crate::shape::{Shape, Suspension, settle, target_for};
use lanewright_cpu::{Arch, Triple};
use lanewright_ir::{Block, Inst, Intrinsic, Op, Position, Tail, Type, Use, Value};
use lanewright_transform::{Definitions, Editor};

/// How many instructions may lie between a resumption and the return that makes it a tail call.
const MAX_STEPS_TO_RETURN: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Resume,
    Destroy,
}

impl Entry {
    pub fn suffix(self) -> &'static str {
        if self == Entry::Resume { ".resume" } else { ".destroy" }
    }

    /// What `llvm.coro.suspend` gives.
    fn outcome(self) -> i8 {
        if self == Entry::Resume { 0 } else { 1 }
    }
}

pub(crate) struct Entrances {
    /// The `switch` on the number of the suspension.
    dispatch: Inst,
    /// Each does nothing but jump to where a suspension goes on.
    pub blocks: Vec<Block>,
    /// For each block, the number of its suspension.
    numbers: Vec<usize>,
}

/// Where the landing only branches on the outcome, each edge into it can go straight to its target.
fn bypass_landing(f: &mut Editor, &Suspension { landing, outcome, .. }: &Suspension) {
    let branch = f.terminator(landing);
    if f.op(branch) != Op::Switch || f.next_inst(outcome) != Some(branch) || !f.users(outcome).eq([branch]) {
        return;
    }
    for (from, value) in f.incoming(outcome).collect::<Vec<_>>() {
        let target = target_for(f, branch, value);
        f.copy_incoming(target, landing, from);
        f.drop_incoming(from, landing);
        f.redirect(from, landing, target);
    }
}

/// Ends a block at `first`. What followed stays, unreachable, so that no value is lost before it has been reloaded.
fn cut_before(f: &mut Editor, first: Inst) -> Block {
    let block = f.block_of(first);
    f.split_block(first);
    f.body.erase(f.terminator(block));
    block
}

fn lower_end(f: &mut Editor, end: Inst) {
    let (unwinds, location) = (!f.cx.is_zero(f.operand(end, 1)), f.location(end));
    let is_in_funclet =
        f.call_info(end).is_some_and(|info| info.bundles.iter().any(|tag| f.cx.name_bytes(tag.0) == b"funclet"));
    let pad = f.operands(end).get(f.call_arguments(end).len()).copied().filter(|_| is_in_funclet);
    if !unwinds || pad.is_some() {
        let block = cut_before(f, end);
        let exit = match pad.filter(|_| unwinds) {
            Some(pad) => f.at_end(block).terminate(Op::CleanupRet, &[pad], &[]),
            None => f.at_end(block).ret(None),
        };
        f.body.set_location(exit, location);
    }
    // It once gave whether this is a continuation.
    settle(f, end, Value::TRUE);
}

/// Gives the copy a new entry that leads to the suspensions, and the frame as one more argument. What is live at the
/// entrances is not yet defined there.
pub(crate) fn open(f: &mut Editor, shape: &Shape, addresses: &[Inst], entries: &[Entry]) -> Entrances {
    let count = f.argument_count();
    let kept = (0..count).map(|index| (Some(index), f.type_of(Value::argument(index))));
    f.body.reshape_arguments(&kept.chain([(None, Type::PTR)]).collect::<Vec<_>>());
    let is_static = |&inst: &Inst| f.view().is_alloca(inst.into()) && f.operand(inst, 0).is_constant();
    let allocas: Vec<Inst> = f.all_insts().filter(is_static).collect();
    let (entry, nowhere) = (f.body.create_block(), f.body.add_block());
    f.body.place_block(entry, Some(f.entry()));
    f.at_end(nowhere).unreachable();
    let unknown = f.cx.poison(Type::I32).into();
    let dispatch = f.at_end(entry).switch(unknown, nowhere, &[]);
    allocas.iter().chain(addresses).for_each(|&inst| f.body.place(inst, Position::Before(dispatch)));
    f.body.replace(shape.begin, Value::argument(count));
    let mut entrances = Entrances { dispatch, blocks: Vec::new(), numbers: Vec::new() };
    for (number, suspension) in shape.suspensions.iter().enumerate() {
        for &how in entries.iter().filter(|&&how| how == Entry::Destroy || !suspension.is_final) {
            let block = f.body.create_block();
            f.body.place_block(block, Some(suspension.landing));
            f.at_end(block).br(suspension.landing);
            f.body.add_entry(suspension.outcome, block, f.cx.int(f.type_of(suspension.outcome), how.outcome()));
            f.body.add_entry(dispatch, block, f.cx.int(Type::I32, number as u64));
            entrances.blocks.push(block);
            entrances.numbers.push(number);
        }
        bypass_landing(f, suspension);
    }
    shape.calls_of(Coro::IsInRamp).for_each(|call| settle(f, call, Value::FALSE));
    shape.calls_of(Coro::End).for_each(|end| lower_end(f, end));
    entrances
}

fn only_returns_after(f: &Editor, call: Inst) -> bool {
    let step = |&inst: &Inst| match f.op(inst) {
        Op::Br => f.first_inst(f.targets(inst)[0]),
        Op::Phi | Op::Intrinsic(Intrinsic::LifetimeEnd, _) => f.next_inst(inst),
        _ => None,
    };
    std::iter::successors(f.next_inst(call), step).take(MAX_STEPS_TO_RETURN).any(|inst| f.op(inst) == Op::Ret)
}

/// Symmetric transfer: coroutines that resume each other as they suspend must not use up the stack, at any level.
fn make_tail_call(f: &mut Editor, call: Inst) {
    let is_guaranteed =
        matches!(Triple::parse(f.triple).arch, Arch::X86 | Arch::X86_64 | Arch::Aarch64 | Arch::Riscv64);
    let Op::Call(details) = f.op(call) else { return };
    let tail = if is_guaranteed { Tail::MustTail } else { Tail::Tail };
    f.body.set_op(call, Op::Call(f.cx.edit_call(details, |info| info.tail = tail)));
    let block = cut_before(f, f.next_inst(call).expect("a call is no terminator"));
    let exit = f.at_end(block).ret(None);
    f.body.set_location(exit, f.location(call));
}

pub(crate) fn make_continuation(f: &mut Editor, shape: &Shape, frame: &Frame, entry: Entry) -> Result<(), String> {
    let (count, entrances) = (f.argument_count(), open(f, shape, &frame.addresses, &[entry]));
    let (pointer, dispatch) = (Value::argument(count), entrances.dispatch);
    let index = frame.index.load(&mut f.before(dispatch), pointer);
    let cases = entrances.numbers.iter().map(|&number| f.cx.int(frame.index.ty, number as u64).into());
    f.body.set_operands(dispatch, &std::iter::once(index).chain(cases).collect::<Vec<_>>());

    let dominators = f.dominators();
    let liveness = Liveness::new(f, dominators.clone(), &entrances);
    let reloads: Vec<_> = frame.values.iter().map(|&(value, field)| (value, field, liveness.of_value(value))).collect();
    for (value, field, blocks) in reloads.into_iter().filter(|reload| !reload.2.is_empty()) {
        let home = value.as_inst().map(|inst| f.block_of(inst));
        let is_affected = |block: Block| Some(block) != home && dominators.is_reachable(block);
        let uses: Vec<Use> = f.uses(value).filter(|&at| is_affected(f.block_of_use(at))).collect();
        let loads: Vec<_> =
            blocks.iter().map(|&block| (block, field.load(&mut f.before_end(block), pointer))).collect();
        let mut definitions = Definitions::new(field.ty, loads.into_iter().chain(home.map(|block| (block, value))));
        uses.into_iter().for_each(|at| definitions.rewrite(f, at));
        definitions.finish(f);
    }
    for &call in &shape.resumptions {
        if only_returns_after(f, call) {
            make_tail_call(f, call);
        }
    }
    f.remove_unreachable_blocks();
    if f.blocks().any(|block| f.is_address_taken(block)) {
        return Err("a coroutine takes the address of a label".to_owned());
    }
    // Without `llvm.coro.end` on its way, a return is the ramp's.
    for exit in f.blocks().map(|block| f.terminator(block)).filter(|&end| f.op(end) == Op::Ret).collect::<Vec<_>>() {
        f.body.set_operands(exit, &[]);
    }
    f.body.reshape_arguments(&[(Some(count), Type::PTR)]);
    Ok(())
}

pub(crate) fn make_ramp(f: &mut Editor, shape: &Shape) {
    shape.suspensions.iter().for_each(|suspension| bypass_landing(f, suspension));
    shape.calls_of(Coro::IsInRamp).for_each(|call| settle(f, call, Value::TRUE));
    shape.calls_of(Coro::End).for_each(|end| settle(f, end, Value::FALSE));
    f.body.replace(shape.begin, f.operand(shape.begin, 1));
    f.remove_unreachable_blocks();
}
