//! `flip-signs`: a float that is negated on a condition about integers has its sign bit flipped by it.
//!
//! Before AVX-512, x86 can only choose between such floats by a branch, and signs tend to come at random.

use lanewright_ir::{BinOp, CastOp, Inst, Name, Op, Type, Value};
use lanewright_transform::Editor;

fn flip(f: &mut Editor, select: Inst) -> Option<Value> {
    let (Op::Select, &[condition, first, second]) = (f.op(select), f.operands(select)) else { return None };
    let is_negation = |value: Value, of: Value| f.definition(value) == Some((Op::FNeg, &[of]));
    let (ty, is_of_integers) = (f.type_of(select), matches!(f.definition(condition)?.0, Op::ICmp(_) | Op::Cast(_)));
    let is_open =
        is_of_integers && matches!(ty, Type::FLOAT | Type::DOUBLE) && f.metadata(select, Name::PROF).is_none();
    if !is_open || !(is_negation(first, second) || is_negation(second, first)) {
        return None;
    }
    let (negates, bits) = (is_negation(first, second), f.cx.size_in_bits(ty) as u32);
    let (word, mut b) = (f.cx.int_type(bits), f.before(select));
    let (flips, plain) = if negates { (condition, second) } else { (b.not(condition), first) };
    let (bit, old) = (b.cast(CastOp::ZExt, flips, word), b.cast(CastOp::BitCast, plain, word));
    let sign = b.binary_int(BinOp::Shl, bit, bits - 1);
    let new = b.binary(BinOp::Xor, old, sign);
    Some(b.cast(CastOp::BitCast, new, ty))
}

pub fn flip_signs(f: &mut Editor) {
    if f.goal.is_speed() && f.gang().is_none() && f.cpu().triple.is_x86() && !f.cpu().has_mask_registers() {
        for select in Vec::from_iter(f.all_insts().filter(|&inst| f.op(inst) == Op::Select)) {
            if let Some(flipped) = f.is_placed(select).then(|| flip(f, select)).flatten() {
                f.replace_with_operands(select, flipped);
            }
        }
    }
}
