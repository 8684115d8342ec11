//! Constant folding: the value of an operation whose operands are all constants.

use crate::{
    BinOp, CastOp, Constant, ConstantKind, Context, Effect, Flags, FloatKind, IntPred, Intrinsic, List, Op, Type, int,
};
use smallvec::SmallVec;

/// Longer vectors and aggregates are not taken apart.
const MAX_MEMBERS: u64 = 1024;

impl Context {
    /// The result, or a refinement of it. Nothing if no constant that LLVM 22 can spell is known to be one.
    pub fn fold(&self, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
        let first = *operands.first()?;
        match op {
            Op::Cast(CastOp::BitCast) => self.fold_bitcast(first, ty),
            Op::Select if !self.is_vector(self.constant_type(first)) => self.fold_scalar(op, flags, ty, operands),
            Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select => {
                self.fold_lanes(op, flags, ty, operands)
            }
            Op::Freeze if self.is_undef_or_poison(first) && self.is_sized(ty) => Some(self.zero(ty)),
            Op::Freeze => self.fold_lanes(op, flags, ty, operands),
            Op::ExtractElement if self.is_undef_or_poison(operands[1]) => Some(self.poison(ty)),
            Op::ExtractElement => {
                let index = u64::try_from(self.as_int(operands[1])?).unwrap_or(u64::MAX);
                let is_past = self.member_count(self.constant_type(first)).is_some_and(|count| index >= count);
                if is_past { Some(self.poison(ty)) } else { self.member(first, index) }
            }
            Op::InsertElement => match u32::try_from(self.as_int(operands[2])?) {
                Ok(index) if index < self.lanes(ty)? => self.with_member(first, &[index], operands[1]),
                _ => Some(self.poison(ty)),
            },
            Op::Shuffle(list) => {
                let count = self.lanes(self.constant_type(first))?;
                let lane = |&from: &u32| match from {
                    List::POISON_LANE => Some(self.poison(self.scalar_type(ty))),
                    _ => self.member(operands[(from / count) as usize], (from % count).into()),
                };
                Some(self.aggregate(ty, &self.list_items(list).iter().map(lane).collect::<Option<Vec<_>>>()?))
            }
            Op::ExtractValue(path) => {
                self.list_items(path).iter().try_fold(first, |outer, &index| self.member(outer, index.into()))
            }
            Op::InsertValue(path) => self.with_member(first, self.list_items(path), operands[1]),
            Op::Gep(element) => self.fold_gep(element, flags, ty, operands),
            Op::Intrinsic(intrinsic, _) if intrinsic.is_lanewise() => self.fold_lanes(op, flags, ty, operands),
            Op::Intrinsic(intrinsic, _) if intrinsic.effect() == Effect::Pure => {
                self.fold_across_lanes(intrinsic, ty, operands)
            }
            _ => None,
        }
    }

    /// Like [`fold`](Self::fold), but arithmetic wraps whatever its flags promise. That refines poison, and is what
    /// programs expect whose signed constants overflow.
    pub fn fold_wrapping(&self, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
        self.fold(op, flags.when(!matches!(op, Op::Binary(_))), ty, operands)
    }

    /// All members of a vector or an aggregate of modest size.
    pub fn members(&self, constant: Constant) -> Option<Vec<Constant>> {
        let count = self.member_count(self.constant_type(constant)).filter(|&count| count <= MAX_MEMBERS)?;
        (0..count).map(|index| self.member(constant, index)).collect()
    }

    fn with_member(&self, outer: Constant, path: &[u32], member: Constant) -> Option<Constant> {
        let Some((&index, rest)) = path.split_first() else { return Some(member) };
        let mut members = self.members(outer)?;
        members[index as usize] = self.with_member(members[index as usize], rest, member)?;
        Some(self.aggregate(self.constant_type(outer), &members))
    }

    fn fold_lanes(&self, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
        if !self.is_vector(ty) {
            return self.fold_scalar(op, flags, ty, operands);
        }
        let lane = |index: u64| {
            let of = |&operand: &Constant| {
                if self.is_vector(self.constant_type(operand)) { self.member(operand, index) } else { Some(operand) }
            };
            let operands = operands.iter().map(of).collect::<Option<SmallVec<[_; 3]>>>()?;
            self.fold_scalar(op, flags, self.scalar_type(ty), &operands)
        };
        if !operands.iter().any(|&operand| matches!(self.constant_kind(operand), ConstantKind::Aggregate(_))) {
            return Some(self.broadcast(ty, lane(0)?));
        }
        Some(self.aggregate(ty, &(0..self.member_count(ty)?).map(lane).collect::<Option<Vec<_>>>()?))
    }

    /// The bits of a scalar integer, float or null pointer.
    fn scalar_bits(&self, constant: Constant) -> Option<u128> {
        match *self.constant_kind(constant) {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => Some(bits),
            ConstantKind::Zero if self.is_pointer(self.constant_type(constant)) => Some(0),
            _ => None,
        }
    }

    fn fold_scalar(&self, op: Op, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
        let (first, from) = (operands[0], self.constant_type(operands[0]));
        match op {
            Op::Select if self.is_poison(first) => return Some(self.poison(ty)),
            Op::Select if self.is_undef_or_poison(first) => return Some(operands[2]),
            Op::Select => return Some(operands[2 - self.as_int(first)? as usize]),
            Op::Freeze if self.is_undef_or_poison(first) => return self.is_sized(ty).then(|| self.zero(ty)),
            Op::Freeze => {
                return (self.scalar_bits(first).is_some() || self.as_global(first).is_some()).then_some(first);
            }
            _ if operands.iter().any(|&operand| self.is_poison(operand)) => return Some(self.poison(ty)),
            _ if operands.iter().any(|&operand| self.is_undef_or_poison(operand)) => {
                return self.fold_undef(op, ty, operands);
            }
            _ => {}
        }
        let Some(bits) =
            operands.iter().map(|&operand| self.scalar_bits(operand)).collect::<Option<SmallVec<[_; 3]>>>()
        else {
            return self.fold_symbolic(op, ty, operands);
        };
        let int_or_poison = |value: Option<u128>| Some(value.map_or(self.poison(ty), |x| self.int(ty, x as i128)));
        let float = |bits: u128| self.float_from_bits(ty, bits);
        match op {
            Op::FNeg => {
                let kind = self.float_kind(ty).filter(|&kind| kind != FloatKind::PpcFp128)?;
                Some(float(bits[0] ^ int::sign_bit(kind.bits())))
            }
            Op::Binary(op) if op.is_float() => self.float_kind(ty)?.binary(op, bits[0], bits[1]).map(float),
            Op::Binary(op) => int_or_poison(int::binary(op, flags, bits[0], bits[1], self.int_bits(ty)?)),
            Op::ICmp(pred) => Some(self.bool(pred.holds(bits[0], bits[1], self.int_bits(from).unwrap_or(64)))),
            Op::FCmp(pred) => Some(self.bool(pred.holds(self.float_kind(from)?.compare(bits[0], bits[1])?))),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                let to = self.int_bits(ty).filter(|&to| to <= 128)?;
                int_or_poison(int::resize(op, flags, bits[0], self.int_bits(from)?, to))
            }
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr) if bits[0] == 0 => Some(self.zero(ty)),
            Op::Cast(CastOp::IntToPtr | CastOp::AddrSpaceCast) => self.fold_symbolic(op, ty, operands),
            Op::Cast(op) => self.fold_float_cast(op, bits[0], from, ty),
            Op::Intrinsic(intrinsic @ (Intrinsic::FPToSISat | Intrinsic::FPToUISat), _) => {
                let to = self.int_bits(ty).filter(|&to| to <= 128)?;
                int_or_poison(Some(self.float_kind(from)?.to_int(bits[0], to, intrinsic == Intrinsic::FPToSISat)?.0))
            }
            Op::Intrinsic(intrinsic, _) => match self.float_kind(ty) {
                Some(kind) => kind.intrinsic(intrinsic, &bits).map(float),
                None => int_or_poison(int::intrinsic(intrinsic, &bits, self.int_bits(from)?)?),
            },
            _ => None,
        }
    }

    /// Some operand is undef, and none is poison.
    fn fold_undef(&self, op: Op, ty: Type, operands: &[Constant]) -> Option<Constant> {
        use {BinOp::*, CastOp::*};
        match op {
            Op::Binary(Add | Sub | Xor) | Op::FNeg | Op::ICmp(IntPred::Eq | IntPred::Ne) => Some(self.undef(ty)),
            Op::Cast(Trunc | PtrToInt | IntToPtr)
                if self.size_in_bits(ty) <= self.size_in_bits(self.constant_type(operands[0])) =>
            {
                Some(self.undef(ty))
            }
            Op::Binary(UDiv | SDiv | URem | SRem | Shl | LShr | AShr) if self.is_undef_or_poison(operands[1]) => {
                Some(self.poison(ty))
            }
            // Undef may be taken for any one value.
            _ => {
                let chosen =
                    |&c: &Constant| if self.is_undef_or_poison(c) { self.zero(self.constant_type(c)) } else { c };
                self.fold_scalar(op, Flags::NONE, ty, &operands.iter().map(chosen).collect::<SmallVec<[_; 3]>>())
            }
        }
    }

    /// Some operand is an address, or another value that only the linker knows.
    fn fold_symbolic(&self, op: Op, ty: Type, operands: &[Constant]) -> Option<Constant> {
        match (op, self.constant_kind(operands[0])) {
            (Op::ICmp(pred), _) if operands[0] == operands[1] => Some(self.bool(pred.outcomes() & 1 != 0)),
            (
                Op::Cast(CastOp::PtrToInt),
                ConstantKind::Expression { op: Op::Cast(CastOp::IntToPtr), operands: inner, .. },
            ) if self.constant_type(inner[0]) == ty
                && !self.is_non_integral(self.constant_type(operands[0]))
                && self.size_in_bits(ty) <= self.size_in_bits(self.constant_type(operands[0])) =>
            {
                Some(inner[0])
            }
            (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::AddrSpaceCast), _) => {
                Some(self.expression(op, Flags::NONE, ty, operands))
            }
            _ => None,
        }
    }

    fn fold_bitcast(&self, value: Constant, ty: Type) -> Option<Constant> {
        let from = self.constant_type(value);
        match self.constant_kind(value) {
            _ if from == ty => return Some(value),
            kind @ (ConstantKind::Poison | ConstantKind::Undef) => return Some(self.constant(ty, kind.clone())),
            _ => {}
        }
        let has_plain_bits = |ty: Type| {
            let scalar = self.scalar_type(ty);
            self.int_bits(scalar).is_some_and(|bits| bits <= 128)
                || self.float_kind(scalar).is_some_and(|kind| kind != FloatKind::PpcFp128)
        };
        if !has_plain_bits(from) || !has_plain_bits(ty) {
            return None;
        }
        if self.is_zero(value) {
            return Some(self.zero(ty));
        }
        let mut sources = if self.is_vector(from) { self.members(value)? } else { vec![value] };
        let element = self.scalar_type(ty);
        let (from_bits, to_bits) = (self.size_in_bits(self.scalar_type(from)), self.size_in_bits(element));
        if self.layout.is_big_endian() {
            sources.reverse();
        }
        let mut results = vec![0u128; if self.is_vector(ty) { self.lanes(ty)? as usize } else { 1 }];
        let mut position = 0;
        while position < from_bits * sources.len() as u64 {
            let source = sources[(position / from_bits) as usize];
            let bits = if self.is_undef_or_poison(source) { 0 } else { self.scalar_bits(source)? };
            let step = (from_bits - position % from_bits).min(to_bits - position % to_bits);
            let piece = bits >> (position % from_bits) & int::mask(step as u32);
            results[(position / to_bits) as usize] |= piece << (position % to_bits);
            position += step;
        }
        if self.layout.is_big_endian() {
            results.reverse();
        }
        let make = |&bits: &u128| match self.int_bits(element) {
            Some(_) => self.int(element, bits as i128),
            None => self.float_from_bits(element, bits),
        };
        let results: Vec<Constant> = results.iter().map(make).collect();
        Some(if self.is_vector(ty) { self.aggregate(ty, &results) } else { results[0] })
    }

    /// The byte offset of a `getelementptr` over `element`, if all its indices are integer constants.
    pub fn gep_offset(&self, element: Type, indices: impl IntoIterator<Item = crate::Value>) -> Option<i64> {
        let mut indices = indices.into_iter();
        let Some(first) = indices.next() else { return Some(0) };
        self.fixed_size(element)?;
        let (mut ty, mut offset) = (element, self.as_i64(first)?.wrapping_mul(self.alloc_size(element) as i64));
        for index in indices {
            let index = self.as_i64(index)? as u64;
            offset = offset.wrapping_add(self.member_offset(ty, index) as i64);
            ty = self.member_type(ty, index)?;
        }
        Some(offset)
    }

    /// A constant address as a base and a byte offset from it, with the flags that all the steps share.
    pub fn constant_base(&self, mut address: Constant) -> (Constant, i64, Flags) {
        let (mut total, mut shared) = (0i64, Flags::INBOUNDS | Flags::NUW);
        while let ConstantKind::Expression { op: Op::Gep(element), flags, operands, .. } = self.constant_kind(address)
            && self.constant_type(operands[0]) == self.constant_type(address)
            && let Some(offset) = self.gep_offset(*element, operands[1..].iter().map(|&index| index.into()))
        {
            (address, total, shared) = (operands[0], total.wrapping_add(offset), shared & *flags);
        }
        (address, total, shared)
    }

    fn fold_gep(&self, element: Type, flags: Flags, ty: Type, operands: &[Constant]) -> Option<Constant> {
        if operands.iter().any(|&operand| self.is_poison(operand)) {
            return Some(self.poison(ty));
        }
        if self.is_vector(ty) {
            return None;
        }
        let offset = self.gep_offset(element, operands[1..].iter().map(|&index| index.into()))?;
        if offset == 0 {
            return Some(operands[0]);
        }
        let (base, inner, inner_flags) = self.constant_base(operands[0]);
        let total = self.int(self.index_type(ty), inner.wrapping_add(offset));
        let flags = flags & inner_flags;
        let flags = if flags.has(Flags::INBOUNDS) || inner == 0 { flags } else { flags.without(Flags::NUSW) };
        Some(if self.is_zero(total) { base } else { self.expression(Op::Gep(Type::I8), flags, ty, &[base, total]) })
    }

    fn fold_across_lanes(&self, intrinsic: Intrinsic, ty: Type, operands: &[Constant]) -> Option<Constant> {
        if let Some(step) = intrinsic.reduction_step() {
            let lanes = self.members(operands[0])?;
            return lanes[1..].iter().try_fold(lanes[0], |sum, &lane| self.fold(step, Flags::NONE, ty, &[sum, lane]));
        }
        if let Some((op, flag)) = intrinsic.overflow_check() {
            let of = self.constant_type(operands[0]);
            let (left, right, bits) = (self.as_int(operands[0])?, self.as_int(operands[1])?, self.int_bits(of)?);
            let result = self.int(of, int::binary(op, Flags::NONE, left, right, bits)? as i128);
            let overflows = int::binary(op, flag, left, right, bits).is_none();
            return Some(self.aggregate(ty, &[result, self.int(self.member_type(ty, 1)?, overflows)]));
        }
        match intrinsic {
            Intrinsic::Expect => Some(operands[0]),
            Intrinsic::IsConstant => {
                let is_plain = |lane: &Constant| self.scalar_bits(*lane).is_some();
                self.members(operands[0]).unwrap_or(vec![operands[0]]).iter().all(is_plain).then_some(Constant::TRUE)
            }
            Intrinsic::Permute => {
                let values = self.members(operands[0])?;
                let lane = |&index: &Constant| Some(values[self.as_int(index)? as usize % values.len()]);
                Some(self.aggregate(ty, &self.members(operands[1])?.iter().map(lane).collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }
}
