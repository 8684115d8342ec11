//! Takes out of an expression the operations that change only bits which its user does not look at.
//!
//! ```text
//! and (lshr (or x, 3), 2), 7   =>   and (lshr x, 2), 7
//! ```

use crate::combiner::Change;
use lanewright_analysis::View;
use lanewright_ir::{BinOp, CastOp, EntityMap, Flags, Inst, Op, Value, int};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// How far below the user operations are looked for.
const MAX_DEPTH: u32 = 4;

fn mask(bits: u32) -> u64 {
    int::mask(bits) as u64
}

/// The bits that can carry into `bits`.
fn and_below(bits: u64) -> u64 {
    mask(u64::BITS - bits.leading_zeros())
}

fn width_of(f: View, value: Value) -> Option<u32> {
    f.cx.int_bits(f.type_of(value)).filter(|&width| (2..=64).contains(&width))
}

/// The bits of an operand on which the `demanded` bits of the result depend. Flags are not considered.
fn demanded_of_operand(f: View, inst: Inst, index: usize, demanded: u64) -> Option<u64> {
    use BinOp::*;
    let width = width_of(f, f.operand(inst, index))?;
    let constant = || f.cx.as_int(f.operand(inst, 1)).map(|bits| bits as u64);
    let count = || constant().filter(|&count| count < width.into());
    let sign_if = |is_seen: bool| u64::from(is_seen) << (width - 1);
    let bits = match (f.op(inst), index) {
        (Op::Binary(And), 0) => demanded & constant().unwrap_or(u64::MAX),
        (Op::Binary(Or), 0) => demanded & !constant().unwrap_or(0),
        (Op::Binary(And | Or | Xor) | Op::Cast(CastOp::Trunc | CastOp::ZExt), _) | (Op::Select, 1 | 2) => demanded,
        (Op::Binary(Add | Sub | Mul), _) => and_below(demanded),
        (Op::Binary(Shl), 0) => count().map_or(and_below(demanded), |count| demanded >> count),
        (Op::Binary(LShr), 0) => demanded << count()?,
        (Op::Binary(AShr), 0) => demanded << count()? | sign_if(demanded > mask(width) >> count()?),
        (Op::Cast(CastOp::SExt), _) => demanded | sign_if(demanded > mask(width)),
        _ => return None,
    };
    Some(bits & mask(width)).filter(|&bits| bits != mask(width))
}

/// An operand that has the same `demanded` bits as the result.
fn bypass(f: View, inst: Inst, demanded: u64) -> Option<Value> {
    use BinOp::*;
    let (Op::Binary(op @ (And | Or | Xor | Add | Sub)), &[left, right]) = (f.op(inst), f.operands(inst)) else {
        return None;
    };
    let is_neutral = |other: Value| match op {
        And => demanded & !f.known_bits(other).ones == 0,
        Or | Xor => demanded & f.known_bits(other).possible() == 0,
        _ => and_below(demanded) & f.known_bits(other).possible() == 0,
    };
    if is_neutral(right) {
        Some(left)
    } else {
        (op != Sub && !right.is_constant() && is_neutral(left)).then_some(right)
    }
}

/// A copy of `inst` in which one operand is simpler.
fn with_simpler_operand(f: &mut Editor, inst: Inst, demanded: u64, depth: u32) -> Option<Value> {
    let (index, simpler) = (0..f.operands(inst).len()).find_map(|index| {
        let operand = f.operand(inst, index).as_inst()?;
        if !matches!(f.op(operand), Op::Binary(_) | Op::Cast(_) | Op::Select) {
            return None;
        }
        let demanded = demanded_of_operand(f.view(), inst, index, demanded)?;
        let simpler = bypass(f.view(), operand, demanded).or_else(|| {
            let may_change = depth > 0 && f.has_one_use(operand);
            if may_change { with_simpler_operand(f, operand, demanded, depth - 1) } else { None }
        });
        Some((index, simpler?))
    })?;
    let (op, ty, mut operands) = (f.op(inst), f.type_of(inst), SmallVec::<[Value; 3]>::from(f.operands(inst)));
    operands[index] = simpler;
    Some(f.before(inst).emit(op, Flags::NONE, ty, &operands))
}

/// For an instruction that drops bits of its first operand: a mask, a shift or a truncation.
pub(crate) fn prune(f: &mut Editor, inst: Inst) -> Option<Change> {
    let (view, operands) = (f.view(), f.operands(inst));
    let width = f.cx.int_bits(f.type_of(inst)).filter(|&width| width <= 64)?;
    if operands.get(1).is_some_and(|second| !second.is_constant()) {
        return None;
    }
    if !matches!(f.definition(operands[0]), Some((Op::Load(_), _))) {
        let known = view.known_bits(inst.into());
        if let Some(value) = known.constant() {
            return Some(f.cx.int(f.type_of(inst), value).into());
        }
        let added = view.as_binary(inst.into(), BinOp::Or).and_then(|(_, right)| f.cx.as_int(right));
        if added.is_some_and(|added| added as u64 & !view.known_bits(operands[0]).ones == 0) {
            return Some(operands[0].into());
        }
    }
    // The promise is about the very bits that are dropped, and is worth more, unless a mask has just cleared them.
    let is_idle = width == 1
        && matches!(f.definition(operands[0]), Some((Op::Binary(BinOp::And), _)))
        && f.op(inst) == Op::Cast(CastOp::Trunc);
    if f.flags(inst).has_any(Flags::NUW | Flags::NSW | Flags::EXACT) && !is_idle {
        return None;
    }
    with_simpler_operand(f, inst, mask(width), MAX_DEPTH).map(Change::Replace)
}

/// For each integer instruction, the bits that anything depends on, round loops too.
fn demanded_everywhere(f: View) -> EntityMap<Inst, u64> {
    let is_tracked = |inst: Inst| width_of(f, inst.into()).is_some() && !f.has_side_effects(inst);
    let mut demanded = EntityMap::<Inst, u64>::with_len(f.inst_bound());
    let mut work: Vec<Inst> = f.all_insts().filter(|&inst| !is_tracked(inst)).collect();
    while let Some(user) = work.pop() {
        for (index, operand) in f.operands(user).iter().enumerate() {
            let Some(operand) = operand.as_inst().filter(|&operand| is_tracked(operand)) else { continue };
            let bits = match is_tracked(user) {
                true if f.is_phi(user) => Some(demanded[user]),
                true => demanded_of_operand(f, user, index, demanded[user]),
                false => None,
            };
            let bits = demanded[operand] | bits.unwrap_or(width_of(f, operand.into()).map_or(0, mask));
            work.extend((std::mem::replace(&mut demanded[operand], bits) != bits).then_some(operand));
        }
    }
    f.all_insts().filter(|&inst| !is_tracked(inst)).for_each(|inst| demanded[inst] = u64::MAX);
    demanded
}

/// `bdce`: removes the operations that change only bits on which nothing in the function depends.
pub fn remove_dead_bits(f: &mut Editor) {
    f.remove_unreachable_blocks();
    let demanded = demanded_everywhere(f.view());
    let is_partial =
        |f: &Editor, inst: Inst| width_of(f.view(), inst.into()).is_some_and(|width| demanded[inst] < mask(width));
    for inst in f.inst_list() {
        let simpler = match (f.op(inst), f.operands(inst)) {
            _ if !is_partial(f, inst) => None,
            _ if demanded[inst] == 0 => Some(f.cx.zero(f.type_of(inst)).into()),
            // What is known of another operand's bits may change with this very pass.
            (Op::Binary(_), [_, right]) if right.is_constant() => bypass(f.view(), inst, demanded[inst]),
            _ => None,
        };
        let Some(simpler) = simpler else { continue };
        // Flags also speak of the bits that now differ.
        let (mut work, mut seen) = (Vec::from_iter(f.users(inst)), rustc_hash::FxHashSet::default());
        while let Some(user) = work.pop() {
            if seen.insert(user) {
                f.drop_poison_flags(user);
                work.extend(f.users(user).filter(|_| is_partial(f, user)));
            }
        }
        f.body.replace(inst, simpler);
    }
}
