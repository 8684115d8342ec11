//! `narrow-arithmetic`: computes in 16-bit lanes what is widened from bytes or halves, and truncated again.
//!
//! Sums, products and logic need only the low bits of their operands. Other operations need operands that fit.

use lanewright_analysis::View;
use lanewright_ir::{BinOp, CastOp, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

const BITS: u32 = 16;
const MAX_INSTRUCTIONS: usize = 64;

/// Whether the operation, on the low bits of its operands, gives the low bits of its result.
fn can_be_narrow(f: View, inst: Inst) -> bool {
    let operands = f.operands(inst);
    let all_fit = |least: i128, count: usize| {
        let fits = |value: &Value| {
            f.range(*value).is_some_and(|range| range.least >= least && range.most < least + (1 << BITS))
        };
        operands[..count].iter().all(fits)
    };
    let (is_signed, is_unsigned) = (|count| all_fit(-(1 << (BITS - 1)), count), |count| all_fit(0, count));
    let is_short_shift = || f.cx.as_int(operands[1]).is_some_and(|count| count < BITS.into());
    match f.op(inst) {
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor) | Op::Select => true,
        Op::Binary(BinOp::Shl) => is_short_shift(),
        Op::Binary(BinOp::LShr) => is_short_shift() && is_unsigned(1),
        Op::Binary(BinOp::AShr) => is_short_shift() && is_signed(1),
        Op::Binary(BinOp::UDiv | BinOp::URem) => operands[1].is_constant() && is_unsigned(2),
        Op::Intrinsic(Intrinsic::UMin | Intrinsic::UMax, _) => is_unsigned(2),
        Op::Intrinsic(Intrinsic::SMin | Intrinsic::SMax, _) => is_signed(2),
        Op::Intrinsic(Intrinsic::Abs, _) => is_signed(1),
        Op::ICmp(pred) => {
            if pred.is_signed() {
                is_signed(2)
            } else {
                is_unsigned(2)
            }
        }
        _ => false,
    }
}

/// Whether the low bits cost nothing to get.
fn is_leaf(f: View, value: Value) -> bool {
    let is_extension = |(op, operands): (Op, &[Value])| {
        matches!(op, Op::Cast(CastOp::SExt | CastOp::ZExt)) && f.cx.int_bits(f.type_of(operands[0])) <= Some(BITS)
    };
    value.is_constant() || f.as_splat(value).is_some() || f.definition(value).is_some_and(is_extension)
}

/// Lists the instructions that make `value`, operands first, and says whether all of them can be narrow.
fn gather(f: View, wide: Type, value: Value, depth: usize, insts: &mut Vec<Inst>) -> bool {
    let is_wide_test = matches!(f.definition(value), Some((Op::ICmp(_), &[left, _])) if f.type_of(left) == wide);
    if (f.type_of(value) != wide && !is_wide_test)
        || is_leaf(f, value)
        || value.as_inst().is_some_and(|inst| insts.contains(&inst))
    {
        return true;
    }
    let Some(inst) = value.as_inst().filter(|&inst| depth + insts.len() < MAX_INSTRUCTIONS && can_be_narrow(f, inst))
    else {
        return false;
    };
    let is_narrow = f.operands(inst).iter().all(|&operand| gather(f, wide, operand, depth + 1, insts));
    insts.push(inst);
    is_narrow
}

fn narrow(f: &mut Editor, root: Inst) {
    let (cx, source, result) = (f.cx, f.operand(root, 0), f.type_of(root));
    let (wide, Some(lanes), mut insts) = (f.type_of(source), cx.lanes(result), Vec::new()) else { return };
    if cx.int_bits(result) > Some(BITS)
        || cx.int_bits(wide) <= Some(BITS)
        || !gather(f.view(), wide, source, 0, &mut insts)
    {
        return;
    }
    let stays_inside = |&inst: &Inst| f.users(inst).all(|user| user == root || insts.contains(&user));
    if insts.is_empty() || !insts.iter().all(stays_inside) {
        return;
    }
    let (ty, mut narrowed) = (cx.with_scalar(wide, Type::I16), FxHashMap::<Value, Value>::default());
    for &inst in &insts {
        let mut operands = f.operands(inst).to_vec();
        for operand in &mut operands {
            let (definition, scalar) = (
                f.definition(*operand).map(|(op, operands)| (op, operands.first().copied())),
                f.view().as_splat(*operand),
            );
            let is_wide = f.type_of(*operand) == wide;
            let mut b = f.before(inst);
            *operand = match (narrowed.get(operand), definition, scalar) {
                (Some(&known), ..) => known,
                _ if !is_wide => *operand,
                (_, Some((Op::Cast(op), Some(short))), _) => b.resize(short, ty, op == CastOp::SExt),
                (_, Some(_), Some(scalar)) => {
                    let short = b.resize(scalar, Type::I16, false);
                    b.splat(short, lanes)
                }
                _ => b.resize(*operand, ty, false),
            };
        }
        let (op, own) = (f.op(inst), f.type_of(inst));
        if op.intrinsic() == Some(Intrinsic::Abs) {
            operands[1] = Value::FALSE;
        }
        let (own, mut b) = (if own == wide { ty } else { own }, f.before(inst));
        let copy = op.intrinsic().map(|intrinsic| b.intrinsic(intrinsic, own, &operands));
        narrowed.insert(inst.into(), copy.unwrap_or_else(|| b.emit(op, Flags::NONE, own, &operands)));
    }
    let truncated = f.before(root).resize(narrowed[&source], result, false);
    f.replace_with_operands(root, truncated);
}

pub fn narrow_arithmetic(f: &mut Editor) {
    for inst in f.inst_list() {
        if f.is_placed(inst) && f.op(inst) == Op::Cast(CastOp::Trunc) {
            narrow(f, inst);
        }
    }
}
