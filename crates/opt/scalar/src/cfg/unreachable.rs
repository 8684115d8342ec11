//! Finds code that cannot run, and exceptions that cannot be thrown or need no catching.

use lanewright_ir::{AttrKind, Block, Flags, Inst, Intrinsic, Op, Tail, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// How many lifetime markers a pad may have, and still be seen to do nothing.
const MAX_PAD_SIZE: usize = 32;

/// How far into a block the use of a phi is sought.
const MAX_STEPS_TO_USE: usize = 16;

fn is_invalid_address(f: &Editor, pointer: Value) -> bool {
    let is_null = pointer.is_constant() && f.cx.is_zero(pointer) && f.type_of(pointer) == Type::PTR;
    f.cx.is_undef_or_poison(pointer) || (is_null && !f.view().has_attr(AttrKind::NullPointerIsValid))
}

/// The instruction, `inst` or the next, that the program cannot reach without undefined behaviour.
fn first_impossible(f: &Editor, inst: Inst) -> Option<Inst> {
    let is_invalid = |pointer: Value| is_invalid_address(f, pointer);
    match f.op(inst) {
        Op::Store(access) if !access.volatile && is_invalid(f.operand(inst, 1)) => Some(inst),
        Op::Intrinsic(Intrinsic::Assume, _) if f.operand(inst, 0) == Value::FALSE => Some(inst),
        Op::Call(_) if is_invalid(f.callee(inst)?) => Some(inst),
        Op::Call(call)
            if f.view().call_has(inst, AttrKind::NoReturn) && f.cx.call_info(call).tail != Tail::MustTail =>
        {
            f.next_inst(inst).filter(|&next| f.op(next) != Op::Unreachable)
        }
        _ => None,
    }
}

/// Whether a block, once entered, is sure to access the memory that one of its phis points to.
fn is_accessed(f: &Editor, phi: Inst) -> bool {
    let is_based = |pointer: Value| match f.definition(pointer) {
        Some((Op::Gep(_), &[base, ..])) => {
            base == phi.into() && pointer.as_inst().is_some_and(|gep| f.flags(gep).has(Flags::INBOUNDS))
        }
        _ => pointer == phi.into(),
    };
    let onwards = std::iter::successors(f.first_non_phi(f.block_of(phi)), |&inst| {
        f.next_inst(inst).filter(|_| f.view().always_continues(inst))
    });
    onwards.take(MAX_STEPS_TO_USE).any(|inst| match (f.op(inst), f.operands(inst)) {
        (Op::Load(access), &[pointer]) => !access.volatile && is_based(pointer) && has_bytes(f, inst.into()),
        (Op::Store(access), &[value, pointer]) => !access.volatile && is_based(pointer) && has_bytes(f, value),
        _ => false,
    })
}

fn has_bytes(f: &Editor, value: Value) -> bool {
    f.cx.fixed_size(f.type_of(value)) != Some(0)
}

/// Removes the edges that bring a null pointer to an access, as Rust's `unwrap_unchecked` leaves them.
pub(super) fn cut_edges_to_faults(f: &mut Editor) {
    let mut edges: Vec<(Block, Block)> = Vec::new();
    for phi in f.blocks().flat_map(|block| f.phis(block)).filter(|&phi| f.type_of(phi) == Type::PTR) {
        let mut invalid = f.incoming(phi).filter(|&(_, pointer)| is_invalid_address(f, pointer)).peekable();
        if invalid.peek().is_some() && is_accessed(f, phi) {
            edges.extend(invalid.map(|(from, _)| (from, f.block_of(phi))));
        }
    }
    edges.into_iter().for_each(|(from, to)| cut_edge(f, from, to));
}

fn cut_edge(f: &mut Editor, from: Block, to: Block) {
    if matches!(f.op(f.terminator(from)), Op::Br | Op::CondBr) && f.successors(from).contains(&to) {
        f.end_with_jump(from, f.successors(from).iter().copied().find(|&other| other != to));
    }
}

pub(super) fn end_blocks_early(f: &mut Editor) {
    let ends: Vec<Inst> =
        f.blocks().filter_map(|block| f.insts(block).find_map(|inst| first_impossible(f, inst))).collect();
    for inst in ends {
        if f.is_placed(inst) {
            f.make_unreachable_from(inst);
        }
    }
}

/// Whether a landing pad does nothing but go on unwinding.
fn only_resumes(f: &Editor, block: Block) -> bool {
    let is_marker = |inst: &Inst| f.op(*inst).intrinsic() == Some(Intrinsic::LifetimeEnd);
    let work = |block: Block| f.insts(block).take(MAX_PAD_SIZE).filter(|inst| !is_marker(inst) && !f.is_phi(*inst));
    let mut rest = work(block);
    let (Some(pad), Some(last)) = (rest.next(), rest.next()) else { return false };
    // Many pads share one `resume`.
    let resumed = match f.op(last) {
        Op::Resume => Some(f.operand(last, 0)),
        Op::Br => work(f.targets(last)[0]).next().filter(|&end| f.op(end) == Op::Resume).and_then(|end| {
            let phi = f.operand(end, 0).as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == f.block_of(end))?;
            f.incoming_from(phi, block)
        }),
        _ => None,
    };
    matches!(f.op(pad), Op::LandingPad { .. }) && f.operands(pad).is_empty() && resumed == Some(pad.into())
}

pub(super) fn needless_invoke(f: &mut Editor, block: Block) -> bool {
    let invoke = f.terminator(block);
    let pad = f.targets(invoke)[1];
    // Windows' own personalities also catch the faults of functions that throw nothing.
    let is_synchronous = f.first_non_phi(pad).is_some_and(|first| matches!(f.op(first), Op::LandingPad { .. }));
    let is_needless = is_synchronous && (!f.view().may_unwind(invoke) || only_resumes(f, pad));
    if is_needless {
        f.invoke_to_call(invoke);
    }
    is_needless
}

/// Removes what is sure to run into `unreachable`, and then the branches that lead there.
pub(super) fn cut_off(f: &mut Editor, block: Block) -> bool {
    let (end, before) = (f.terminator(block), f.edit_count());
    while let Some(inst) = f.previous_inst(end).filter(|&inst| f.view().always_continues(inst) && !f.op(inst).is_pad())
    {
        f.body.replace(inst, f.poison_like(inst));
    }
    if f.first_inst(block) == Some(end) {
        SmallVec::<[Block; 4]>::from(f.predecessors(block)).into_iter().for_each(|from| cut_edge(f, from, block));
    }
    f.edit_count() != before
}
