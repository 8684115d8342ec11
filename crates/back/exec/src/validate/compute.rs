//! The oracle's own arithmetic, from the LangRef and on the host's numbers. It shares nothing with the optimizer's
//! constant folder, so a fault there shows as a difference.
//!
//! Operands are numbers or poison, or vectors and aggregates of them. `None` is a result that is not known: a float
//! that the host lacks, or an operation that has a choice.

use lanewright_ir::{
    BinOp, CastOp, Constant, ConstantKind, Context, Flags, FloatPred, IntPred, Intrinsic, List, Op, Type,
};
use std::cmp::Ordering;

/// An integer of up to 128 bits.
#[derive(Clone, Copy)]
struct Integer {
    unsigned: u128,
    width: u32,
}

impl Integer {
    fn greatest(self) -> u128 {
        u128::MAX >> (128 - self.width)
    }

    fn is_negative(self) -> bool {
        self.bit(self.width - 1)
    }

    fn bit(self, index: u32) -> bool {
        self.unsigned >> index & 1 == 1
    }

    fn signed(self) -> i128 {
        (if self.is_negative() { self.unsigned | !self.greatest() } else { self.unsigned }) as i128
    }

    fn with(self, bits: u128) -> Integer {
        Integer { unsigned: bits & self.greatest(), ..self }
    }

    fn signed_range(self) -> (i128, i128) {
        let most = (self.greatest() / 2) as i128;
        (-most - 1, most)
    }

    /// The wrapped result of `add`, `sub` or `mul`, and whether it is exact as an unsigned and as a signed number.
    fn wrapping(self, op: BinOp, other: Integer) -> (u128, bool, bool) {
        let ((x, y), (a, b)) = ((self.unsigned, other.unsigned), (self.signed(), other.signed()));
        let ((bits, carries), exact) = match op {
            BinOp::Add => (x.overflowing_add(y), a.checked_add(b)),
            BinOp::Sub => (x.overflowing_sub(y), a.checked_sub(b)),
            _ => (x.overflowing_mul(y), a.checked_mul(b)),
        };
        let result = self.with(bits);
        (result.unsigned, !carries && result.unsigned == bits, exact == Some(result.signed()))
    }
}

fn integer(cx: &Context, value: Constant) -> Option<Integer> {
    Some(Integer { unsigned: cx.as_int(value)?, width: cx.int_bits(cx.constant_type(value))? })
}

/// A `float` or a `double`. Either is exact as a `double`.
fn float(cx: &Context, value: Constant) -> Option<f64> {
    match (cx.constant_type(value), cx.constant_kind(value)) {
        (Type::FLOAT, &ConstantKind::Float(bits)) => Some(f32::from_bits(bits as u32).into()),
        (Type::DOUBLE, &ConstantKind::Float(bits)) => Some(f64::from_bits(bits as u64)),
        _ => None,
    }
}

/// Rounding twice is harmless for the basic operations, as a `double` has more than twice the digits of a `float`.
fn rounded(cx: &Context, ty: Type, value: f64) -> Option<Constant> {
    match ty {
        Type::FLOAT => Some(cx.float_from_bits(ty, (value as f32).to_bits().into())),
        Type::DOUBLE => Some(cx.float_from_bits(ty, value.to_bits().into())),
        _ => None,
    }
}

/// Whether a division of these lanes is undefined.
pub(super) fn division_traps(cx: &Context, op: BinOp, dividend: Constant, divisor: Constant) -> bool {
    let Some(divisor) = integer(cx, divisor) else { return true };
    let is_least = integer(cx, dividend).is_some_and(|dividend| dividend.signed() == dividend.signed_range().0);
    divisor.unsigned == 0 || (matches!(op, BinOp::SDiv | BinOp::SRem) && divisor.signed() == -1 && is_least)
}

/// Nothing for poison.
fn integer_binary(op: BinOp, flags: Flags, left: Integer, right: Integer) -> Option<u128> {
    let (x, y, a, b) = (left.unsigned, right.unsigned, left.signed(), right.signed());
    let count = || u32::try_from(y).ok().filter(|&count| count < left.width);
    let (result, broken) = match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul => {
            let (result, fits_unsigned, fits_signed) = left.wrapping(op, right);
            (result, Flags::NUW.when(!fits_unsigned) | Flags::NSW.when(!fits_signed))
        }
        BinOp::UDiv => (x.checked_div(y)?, Flags::EXACT.when(x % y != 0)),
        BinOp::SDiv => (a.checked_div(b)? as u128, Flags::EXACT.when(a % b != 0)),
        BinOp::URem => (x.checked_rem(y)?, Flags::NONE),
        BinOp::SRem => (a.checked_rem(b)? as u128, Flags::NONE),
        BinOp::Shl => {
            let (result, mut lost) = (left.with(x << count()?), left.width - count()?..left.width);
            let loses_one = lost.clone().any(|index| left.bit(index));
            let loses_sign = lost.any(|index| left.bit(index) != result.is_negative());
            (result.unsigned, Flags::NUW.when(loses_one) | Flags::NSW.when(loses_sign))
        }
        BinOp::LShr => (x >> count()?, Flags::EXACT.when(x.trailing_zeros() < count()?)),
        BinOp::AShr => ((a >> count()?) as u128, Flags::EXACT.when(x.trailing_zeros() < count()?)),
        BinOp::And => (x & y, Flags::NONE),
        BinOp::Or => (x | y, Flags::DISJOINT.when(x & y != 0)),
        BinOp::Xor => (x ^ y, Flags::NONE),
        BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::FRem => {
            unreachable!("the operands are integers")
        }
    };
    (!flags.has_any(broken)).then_some(result)
}

fn compare_integers(pred: IntPred, left: Integer, right: Integer) -> bool {
    let (x, y, a, b) = (left.unsigned, right.unsigned, left.signed(), right.signed());
    match pred {
        IntPred::Eq => x == y,
        IntPred::Ne => x != y,
        IntPred::Ugt => x > y,
        IntPred::Uge => x >= y,
        IntPred::Ult => x < y,
        IntPred::Ule => x <= y,
        IntPred::Sgt => a > b,
        IntPred::Sge => a >= b,
        IntPred::Slt => a < b,
        IntPred::Sle => a <= b,
    }
}

fn compare_floats(pred: FloatPred, left: f64, right: f64) -> bool {
    use FloatPred::*;
    match left.partial_cmp(&right) {
        None => matches!(pred, Uno | Ueq | Ugt | Uge | Ult | Ule | Une | True),
        Some(Ordering::Less) => matches!(pred, Olt | Ole | One | Ord | Ult | Ule | Une | True),
        Some(Ordering::Equal) => matches!(pred, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
        Some(Ordering::Greater) => matches!(pred, Ogt | Oge | One | Ord | Ugt | Uge | Une | True),
    }
}

/// The inner `None` is poison.
fn integer_intrinsic(intrinsic: Intrinsic, operands: &[Integer]) -> Option<Option<u128>> {
    use Intrinsic::*;
    let (left, right) = (operands[0], *operands.get(1).unwrap_or(&operands[0]));
    let (x, y, a, b, width) = (left.unsigned, right.unsigned, left.signed(), right.signed(), left.width);
    let (least, most) = left.signed_range();
    let from_bits = |bit: &dyn Fn(u32) -> bool| (0..width).map(|index| u128::from(bit(index)) << index).sum();
    // Of the two side by side, the first being the high half.
    let joined = |index: u32| if index < width { right.bit(index) } else { left.bit(index - width) };
    let count = || (operands[2].unsigned % u128::from(width)) as u32;
    Some(Some(match intrinsic {
        Abs if a == least && y == 1 => return Some(None),
        Ctlz | Cttz if x == 0 && y == 1 => return Some(None),
        Abs => a.wrapping_abs() as u128,
        SMin => a.min(b) as u128,
        SMax => a.max(b) as u128,
        UMin => x.min(y),
        UMax => x.max(y),
        SCmp => (i128::from(a > b) - i128::from(a < b)) as u128,
        UCmp => (i128::from(x > y) - i128::from(x < y)) as u128,
        Ctpop => (0..width).filter(|&index| left.bit(index)).count() as u128,
        Ctlz => (0..width).rev().take_while(|&index| !left.bit(index)).count() as u128,
        Cttz => (0..width).take_while(|&index| !left.bit(index)).count() as u128,
        Bswap => from_bits(&|index| left.bit(width - 8 - index / 8 * 8 + index % 8)),
        BitReverse => from_bits(&|index| left.bit(width - 1 - index)),
        Fshl => from_bits(&|index| joined(width + index - count())),
        Fshr => from_bits(&|index| joined(index + count())),
        SAddSat => a.saturating_add(b).clamp(least, most) as u128,
        SSubSat => a.saturating_sub(b).clamp(least, most) as u128,
        UAddSat => x + y.min(left.greatest() - x),
        USubSat => x - y.min(x),
        _ => return None,
    }))
}

fn float_intrinsic(intrinsic: Intrinsic, ty: Type, operands: &[f64]) -> Option<f64> {
    use Intrinsic::*;
    let is_single = ty == Type::FLOAT;
    let fused = |x: f64, y: f64, z: f64| {
        if is_single { (x as f32).mul_add(y as f32, z as f32).into() } else { x.mul_add(y, z) }
    };
    let apart = |x: f64, y: f64, z: f64| if is_single { (x as f32 * y as f32 + z as f32).into() } else { x * y + z };
    Some(match (intrinsic, operands) {
        (Sqrt, &[x]) => x.sqrt(),
        (Fabs, &[x]) => x.abs(),
        (Floor, &[x]) => x.floor(),
        (Ceil, &[x]) => x.ceil(),
        (Trunc, &[x]) => x.trunc(),
        (Round, &[x]) => x.round(),
        (RoundEven | Rint | NearbyInt, &[x]) => x.round_ties_even(),
        (CopySign, &[x, y]) => x.copysign(y),
        (MinNum, &[x, y]) => x.min(y),
        (MaxNum, &[x, y]) => x.max(y),
        (Minimum | Maximum, &[x, y]) if x.is_nan() || y.is_nan() => f64::NAN,
        (Minimum, &[x, y]) => std::cmp::min_by(x, y, f64::total_cmp),
        (Maximum, &[x, y]) => std::cmp::max_by(x, y, f64::total_cmp),
        (Fma, &[x, y, z]) => fused(x, y, z),
        (FMulAdd, &[x, y, z]) if fused(x, y, z).to_bits() == f64::to_bits(apart(x, y, z)) => fused(x, y, z),
        _ => return None,
    })
}

/// The truncated value, or the nearest that fits; and whether it did fit.
fn float_to_integer(value: f64, width: u32, is_signed: bool) -> (u128, bool) {
    let (whole, model) = (value.trunc(), Integer { unsigned: 0, width });
    if is_signed {
        let (bound, (least, most)) = (2f64.powi(width as i32 - 1), model.signed_range());
        ((whole as i128).clamp(least, most) as u128, -bound <= whole && whole < bound)
    } else {
        ((whole as u128).min(model.greatest()), 0.0 <= whole && whole < 2f64.powi(width as i32))
    }
}

fn on_integers(cx: &Context, op: Op, flags: Flags, ty: Type, operands: &[Integer]) -> Option<Constant> {
    let first = operands[0];
    let result = match op {
        Op::Binary(op) => integer_binary(op, flags, first, operands[1]),
        Op::ICmp(pred) => {
            let breaks_promise = flags.has(Flags::SAMESIGN) && first.is_negative() != operands[1].is_negative();
            (!breaks_promise).then(|| compare_integers(pred, first, operands[1]).into())
        }
        Op::Cast(CastOp::ZExt | CastOp::UIToFP) if flags.has(Flags::NNEG) && first.is_negative() => None,
        Op::Cast(CastOp::ZExt) => Some(first.unsigned),
        Op::Cast(CastOp::SExt) => Some(first.signed() as u128),
        Op::Cast(CastOp::Trunc) => {
            let narrow = Integer { unsigned: 0, width: cx.int_bits(ty)? }.with(first.unsigned);
            let broken =
                Flags::NUW.when(narrow.unsigned != first.unsigned) | Flags::NSW.when(narrow.signed() != first.signed());
            (!flags.has_any(broken)).then_some(narrow.unsigned)
        }
        Op::Cast(CastOp::UIToFP) if ty == Type::FLOAT => return rounded(cx, ty, (first.unsigned as f32).into()),
        Op::Cast(CastOp::SIToFP) if ty == Type::FLOAT => return rounded(cx, ty, (first.signed() as f32).into()),
        Op::Cast(CastOp::UIToFP) => return rounded(cx, ty, first.unsigned as f64),
        Op::Cast(CastOp::SIToFP) => return rounded(cx, ty, first.signed() as f64),
        Op::Intrinsic(intrinsic, _) => integer_intrinsic(intrinsic, operands)?,
        _ => return None,
    };
    Some(result.map_or(cx.poison(ty), |bits| cx.int(ty, bits as i128)))
}

fn on_floats(cx: &Context, op: Op, ty: Type, operands: &[f64]) -> Option<Constant> {
    let result = match (op, operands) {
        (Op::Binary(BinOp::FAdd), &[x, y]) => x + y,
        (Op::Binary(BinOp::FSub), &[x, y]) => x - y,
        (Op::Binary(BinOp::FMul), &[x, y]) => x * y,
        (Op::Binary(BinOp::FDiv), &[x, y]) => x / y,
        (Op::Binary(BinOp::FRem), &[x, y]) => x % y,
        (Op::Cast(CastOp::FPExt | CastOp::FPTrunc), &[x]) => x,
        (Op::FCmp(pred), &[x, y]) => return Some(cx.bool(compare_floats(pred, x, y))),
        (
            Op::Cast(CastOp::FPToSI | CastOp::FPToUI) | Op::Intrinsic(Intrinsic::FPToSISat | Intrinsic::FPToUISat, _),
            &[x],
        ) => {
            let is_signed = matches!(op, Op::Cast(CastOp::FPToSI) | Op::Intrinsic(Intrinsic::FPToSISat, _));
            let (bits, fits) = float_to_integer(x, cx.int_bits(ty)?, is_signed);
            return Some(if fits || op.call().is_some() { cx.int(ty, bits as i128) } else { cx.poison(ty) });
        }
        (Op::Intrinsic(intrinsic, _), _) => float_intrinsic(intrinsic, ty, operands)?,
        _ => return None,
    };
    rounded(cx, ty, result)
}

fn scalar(cx: &Context, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
    let first = *operands.first()?;
    match (op, cx.constant_kind(first)) {
        (Op::Freeze, ConstantKind::Poison) => Some(cx.zero(ty)),
        (Op::Freeze, _) => Some(first),
        (Op::Select, ConstantKind::Int(condition)) => Some(operands[if *condition == 1 { 1 } else { 2 }]),
        _ if operands.iter().any(|&operand| cx.is_poison(operand)) => Some(cx.poison(ty)),
        (Op::FNeg, &ConstantKind::Float(bits)) => Some(cx.float_from_bits(ty, bits ^ 1 << (cx.size_in_bits(ty) - 1))),
        (_, ConstantKind::Float(_)) => {
            on_floats(cx, op, ty, &operands.iter().map(|&operand| float(cx, operand)).collect::<Option<Vec<_>>>()?)
        }
        _ => on_integers(
            cx,
            op,
            flags,
            ty,
            &operands.iter().map(|&operand| integer(cx, operand)).collect::<Option<Vec<_>>>()?,
        ),
    }
}

fn lane_by_lane(cx: &Context, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
    let Some(count) = cx.member_count(ty).filter(|_| op == Op::Freeze || cx.is_vector(ty)) else {
        return scalar(cx, op, flags, ty, operands);
    };
    let lane = |index: u64| {
        let own: Vec<Constant> = operands.iter().map(|&operand| cx.member(operand, index).unwrap_or(operand)).collect();
        lane_by_lane(cx, op, flags, cx.member_type(ty, index)?, &own)
    };
    Some(cx.aggregate(ty, &(0..count).map(lane).collect::<Option<Vec<_>>>()?))
}

fn with_member(cx: &Context, outer: Constant, path: &[u32], member: Constant) -> Option<Constant> {
    let [index, rest @ ..] = path else { return Some(member) };
    let mut members = cx.members(outer)?;
    members[*index as usize] = with_member(cx, members[*index as usize], rest, member)?;
    Some(cx.aggregate(cx.constant_type(outer), &members))
}

fn with_overflow(cx: &Context, op: BinOp, is_signed: bool, ty: Type, operands: &[Constant]) -> Option<Constant> {
    let of = cx.constant_type(operands[0]);
    if cx.is_vector(of) {
        return None;
    }
    let Some((left, right)) = integer(cx, operands[0]).zip(integer(cx, operands[1])) else {
        return Some(cx.poison(ty));
    };
    let (result, fits_unsigned, fits_signed) = left.wrapping(op, right);
    Some(cx.aggregate(ty, &[cx.int(of, result as i128), cx.bool(!if is_signed { fits_signed } else { fits_unsigned })]))
}

fn intrinsic(cx: &Context, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
    use Intrinsic::*;
    let Op::Intrinsic(id, call) = op else { return None };
    let reduce = |step: Op| {
        let mut lanes = cx.members(operands[0])?.into_iter();
        let first = lanes.next()?;
        lanes.try_fold(first, |so_far, lane| scalar(cx, step, Flags::NONE, ty, &[so_far, lane]))
    };
    match id {
        SAddOverflow | UAddOverflow => with_overflow(cx, BinOp::Add, id == SAddOverflow, ty, operands),
        SSubOverflow | USubOverflow => with_overflow(cx, BinOp::Sub, id == SSubOverflow, ty, operands),
        SMulOverflow | UMulOverflow => with_overflow(cx, BinOp::Mul, id == SMulOverflow, ty, operands),
        ReduceAdd => reduce(Op::Binary(BinOp::Add)),
        ReduceMul => reduce(Op::Binary(BinOp::Mul)),
        ReduceAnd => reduce(Op::Binary(BinOp::And)),
        ReduceOr => reduce(Op::Binary(BinOp::Or)),
        ReduceXor => reduce(Op::Binary(BinOp::Xor)),
        ReduceSMin => reduce(Op::Intrinsic(SMin, call)),
        ReduceSMax => reduce(Op::Intrinsic(SMax, call)),
        ReduceUMin => reduce(Op::Intrinsic(UMin, call)),
        ReduceUMax => reduce(Op::Intrinsic(UMax, call)),
        Expect => Some(operands[0]),
        Permute => {
            let (values, indices) = (cx.members(operands[0])?, cx.members(operands[1])?);
            let lane = |index: Constant| Some(values[(cx.as_int(index)? % values.len() as u128) as usize]);
            Some(cx.aggregate(ty, &indices.into_iter().map(lane).collect::<Option<Vec<_>>>()?))
        }
        _ if id.is_lanewise() => lane_by_lane(cx, op, flags, ty, operands),
        _ => None,
    }
}

/// The result of an operation that touches no memory. A division must not trap.
pub(super) fn compute(cx: &Context, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
    let first = *operands.first()?;
    let lane_index = |index: Constant| {
        let count = cx.lanes(cx.constant_type(first))?;
        cx.as_int(index).filter(|&index| index < count.into()).map(|index| index as u32)
    };
    match op {
        Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => {
            lane_by_lane(cx, op, flags, ty, operands)
        }
        Op::ExtractElement => {
            lane_index(operands[1]).map_or(Some(cx.poison(ty)), |index| cx.member(first, index.into()))
        }
        Op::InsertElement => {
            lane_index(operands[2]).map_or(Some(cx.poison(ty)), |index| with_member(cx, first, &[index], operands[1]))
        }
        Op::Shuffle(list) => {
            let both = [cx.members(first)?, cx.members(operands[1])?].concat();
            let lane = |&from: &u32| {
                if from == List::POISON_LANE { cx.poison(cx.scalar_type(ty)) } else { both[from as usize] }
            };
            Some(cx.aggregate(ty, &cx.list_items(list).iter().map(lane).collect::<Vec<_>>()))
        }
        Op::ExtractValue(path) => {
            cx.list_items(path).iter().try_fold(first, |outer, &index| cx.member(outer, index.into()))
        }
        Op::InsertValue(path) => with_member(cx, first, cx.list_items(path), operands[1]),
        Op::Intrinsic(..) => intrinsic(cx, op, flags, ty, operands),
        _ => None,
    }
}

/// The bytes that the indices of a `getelementptr` over `element` add, if no sum overflows.
pub(super) fn byte_offset(cx: &Context, element: Type, indices: &[Constant]) -> Option<i64> {
    let (mut ty, mut offset) = (cx.array_type(element, 0), 0i64);
    for &index in indices {
        let index = i64::try_from(integer(cx, index)?.signed()).ok()?;
        let member = cx.member_type(ty, index as u64).filter(|&member| cx.fixed_size(member).is_some())?;
        let step = match cx.fields(ty) {
            Some(_) => cx.field_offsets(ty)[index as usize] as i64,
            None => index.checked_mul(cx.alloc_size(member).try_into().ok()?)?,
        };
        (ty, offset) = (member, offset.checked_add(step)?);
    }
    Some(offset)
}

/// The two are written apart, so where they agree on random operands both are likely to be right.
#[test]
fn the_folder_agrees() {
    use lanewright_ir::{Call, DataLayout};
    let (cx, mut random, mut compared) = (Context::new(DataLayout::default()), super::Random(1), 0);
    let intrinsics = Intrinsic::ALL.iter().filter(|id| id.is_lanewise() && **id != Intrinsic::IsFpClass);
    let ops: Vec<Op> = (BinOp::ALL.iter().map(|&op| Op::Binary(op)))
        .chain(IntPred::ALL.iter().map(|&pred| Op::ICmp(pred)))
        .chain(FloatPred::ALL.iter().map(|&pred| Op::FCmp(pred)))
        .chain(CastOp::ALL.iter().map(|&op| Op::Cast(op)))
        .chain(intrinsics.map(|&id| Op::Intrinsic(id, Call::PLAIN)))
        .collect();
    for round in 0..200 {
        let [narrow, wide] = [[16, 32], [32, 64], [48, 128], [64, 80]][round % 4].map(|bits| cx.int_type(bits));
        let (int, real) = (if round % 8 < 4 { narrow } else { wide }, [Type::FLOAT, Type::DOUBLE][round / 8 % 2]);
        for &op in &ops {
            use {CastOp::*, Intrinsic::*};
            let (ty, types) = match op {
                Op::Binary(op) if op.is_float() => (real, vec![real; 2]),
                Op::Binary(_) => (int, vec![int; 2]),
                Op::ICmp(_) => (Type::I1, vec![int; 2]),
                Op::FCmp(_) => (Type::I1, vec![real; 2]),
                Op::Cast(CastOp::Trunc) => (narrow, vec![wide]),
                Op::Cast(ZExt | SExt) => (wide, vec![narrow]),
                Op::Cast(FPTrunc) => (Type::FLOAT, vec![Type::DOUBLE]),
                Op::Cast(FPToSI | FPToUI) | Op::Intrinsic(FPToSISat | FPToUISat, _) => (int, vec![real]),
                Op::Cast(SIToFP | UIToFP) => (real, vec![int]),
                Op::Intrinsic(Abs | Ctlz | Cttz, _) => (int, vec![int, Type::I1]),
                Op::Intrinsic(id, _) if id.takes_floats() => (real, vec![real; id.arity()]),
                Op::Intrinsic(id, _) => (int, vec![int; id.arity()]),
                _ => continue,
            };
            let operands: Vec<Constant> = types.iter().filter_map(|&ty| random.value(&cx, ty, &[], false)).collect();
            let flag = [Flags::NONE, Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT][round % 5];
            let flags = flag.when(matches!(op, Op::Binary(_)) || (op == Op::Cast(CastOp::Trunc) && round % 5 < 3));
            let traps =
                matches!(op, Op::Binary(op) if op.is_division() && division_traps(&cx, op, operands[0], operands[1]));
            let results = compute(&cx, op, flags, ty, &operands).zip(cx.fold(op, flags, ty, &operands));
            let is_free = |own| float(&cx, own).is_some_and(|x| x.is_nan() || (x == 0.0 && op.call().is_some()));
            if let Some((own, folded)) = results.filter(|results| !traps && !is_free(results.0)) {
                let shown: Vec<_> = operands.iter().map(|&operand| cx.constant_kind(operand)).collect();
                assert_eq!(cx.constant_kind(own), cx.constant_kind(folded), "{op:?} {flags:?} {shown:?}");
                compared += 1;
            }
        }
    }
    assert!(compared > 10_000, "only {compared} results were compared");
}
