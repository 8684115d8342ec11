//! The typing rules of operations that compute a value, for instructions and constant expressions alike.

use crate::{BinOp, CastOp, Context, Flags, List, Op, Type, TypeKind, Value};

/// The error says which rule is broken.
type Checked<T = ()> = Result<T, &'static str>;

fn require(holds: bool, rule: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(rule) }
}

impl Context {
    /// A vector's least length, and whether it is scalable.
    pub fn vector_shape(&self, ty: Type) -> Option<(u32, bool)> {
        if let TypeKind::Vector { count, scalable, .. } = *self.type_kind(ty) { Some((count, scalable)) } else { None }
    }

    /// The member that `extractvalue` finds at `path`.
    pub fn type_at_path(&self, aggregate: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(aggregate, |outer, &index| {
            let is_member = self.is_aggregate(outer) && u64::from(index) < self.member_count(outer)?;
            self.member_type(outer, index.into()).filter(|_| is_member)
        })
    }

    pub fn check_cast(&self, op: CastOp, from: Type, to: Type) -> Checked {
        let ints = (self.int_bits(from), self.int_bits(to));
        let floats = (self.float_kind(from).map(|kind| kind.bits()), self.float_kind(to).map(|kind| kind.bits()));
        let spaces = (self.address_space(from), self.address_space(to));
        let shapes = (self.vector_shape(from), self.vector_shape(to));
        let fits = match op {
            CastOp::Trunc => matches!(ints, (Some(from), Some(to)) if from > to),
            CastOp::ZExt | CastOp::SExt => matches!(ints, (Some(from), Some(to)) if from < to),
            CastOp::FPTrunc => matches!(floats, (Some(from), Some(to)) if from > to),
            CastOp::FPExt => matches!(floats, (Some(from), Some(to)) if from < to),
            CastOp::FPToUI | CastOp::FPToSI => floats.0.is_some() && ints.1.is_some(),
            CastOp::UIToFP | CastOp::SIToFP => ints.0.is_some() && floats.1.is_some(),
            CastOp::PtrToInt => spaces.0.is_some() && ints.1.is_some(),
            CastOp::PtrToAddr => spaces.0.is_some_and(|space| ints.1 == Some(self.layout.index_bits(space))),
            CastOp::IntToPtr => ints.0.is_some() && spaces.1.is_some(),
            CastOp::AddrSpaceCast => matches!(spaces, (Some(from), Some(to)) if from != to),
            CastOp::BitCast if spaces != (None, None) => {
                let same_lanes = shapes.0.unwrap_or((1, false)) == shapes.1.unwrap_or((1, false));
                return require(spaces.0 == spaces.1 && same_lanes, "a bitcast cannot change what a pointer is");
            }
            CastOp::BitCast => {
                let size = |ty| (self.size_in_bits(ty), self.is_scalable(ty));
                let is_plain = |ty| self.is_sized(ty) && !self.is_aggregate(ty);
                return require(is_plain(from) && is_plain(to) && size(from) == size(to), "a bitcast keeps the size");
            }
        };
        require(fits && shapes.0 == shapes.1, "this cast cannot convert between these types")
    }

    fn gep_type(&self, element: Type, operands: &[Value], types: &[Type]) -> Checked<Type> {
        let base = *types.first().ok_or("a getelementptr needs a base")?;
        require(self.address_space(base).is_some(), "the base must be a pointer")?;
        require(operands.len() == 1 || self.is_sized(element), "the element type must have a size")?;
        require(self.fields(element).is_none() || !self.is_scalable(element), "a scalable struct has no offsets")?;
        let (mut result, mut current) = (base, element);
        for (position, (&index, &ty)) in operands.iter().zip(types).enumerate().skip(1) {
            require(self.int_bits(ty).is_some(), "an index must be an integer")?;
            if self.is_vector(ty) {
                let agrees = !self.is_vector(result) || self.vector_shape(result) == self.vector_shape(ty);
                require(agrees, "the vector operands must have one length")?;
                result = self.with_scalar(ty, self.scalar_type(base));
            }
            if position > 1 {
                let field = self.as_int(index).filter(|_| self.scalar_type(ty) == Type::I32);
                let member = if self.fields(current).is_some() { field } else { Some(0) };
                let inner = member.and_then(|member| self.member_type(current, member as u64));
                current = inner.ok_or("an index selects no member of the type")?;
            }
        }
        Ok(result)
    }

    /// The type of what `op` computes from `operands`, which have `types`. Nothing if the operands do not decide it,
    /// as for a cast, a phi, or an operation on memory or control.
    pub fn result_type(&self, op: Op, operands: &[Value], types: &[Type]) -> Checked<Option<Type>> {
        let is_index = |ty| matches!(self.type_kind(ty), TypeKind::Int(_));
        let is_float = |ty| self.float_kind(ty).is_some();
        let (rule, holds, result) = match (op, types) {
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Shuffle(_), &[left, right]) if left != right => {
                return Err("the operands must have one type");
            }
            (Op::Binary(op), &[ty, _]) if op.is_float() => ("the operands must be floats", is_float(ty), ty),
            (Op::Binary(_), &[ty, _]) => ("the operands must be integers", self.int_bits(ty).is_some(), ty),
            (Op::FNeg, &[ty]) => ("the operand must be a float", is_float(ty), ty),
            (Op::Freeze, &[ty]) => ("a token cannot be frozen", ty != Type::TOKEN, ty),
            (Op::ICmp(_), &[ty, _]) => {
                let is_comparable = self.int_bits(ty).is_some() || self.address_space(ty).is_some();
                ("the operands must be integers or pointers", is_comparable, self.with_scalar(ty, Type::I1))
            }
            (Op::FCmp(_), &[ty, _]) => ("the operands must be floats", is_float(ty), self.with_scalar(ty, Type::I1)),
            (Op::Select, &[condition, ty, other]) => {
                require(ty == other && ty != Type::TOKEN, "the values must have one type, which is not a token")?;
                let fits = condition == Type::I1 || condition == self.with_scalar(ty, Type::I1);
                ("the condition must be i1, or a vector with one for each lane", fits, ty)
            }
            (Op::ExtractElement, &[vector, index]) => (
                "it takes a vector and an integer",
                self.is_vector(vector) && is_index(index),
                self.scalar_type(vector),
            ),
            (Op::InsertElement, &[vector, element, index]) => {
                let fits = self.is_vector(vector) && self.scalar_type(vector) == element && is_index(index);
                ("it takes a vector, one of its elements and an integer", fits, vector)
            }
            (Op::Shuffle(list), &[vector, _]) => {
                let (count, scalable) = self.vector_shape(vector).ok_or("the operands must be vectors")?;
                let lanes = self.list_items(list);
                let exists = |&lane: &u32| lane == List::POISON_LANE || u64::from(lane) < 2 * u64::from(count);
                let is_splat = [0, List::POISON_LANE].iter().any(|&only| lanes.iter().all(|&lane| lane == only));
                require(!scalable || is_splat, "the mask of scalable vectors must be zero or poison")?;
                let kind = TypeKind::Vector { element: self.scalar_type(vector), count: lanes.len() as u32, scalable };
                (
                    "the mask names a lane that is not there",
                    !lanes.is_empty() && lanes.iter().all(exists),
                    self.ty(kind),
                )
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), &[aggregate, ref inserted @ ..]) => {
                let path = self.list_items(path);
                let member = self.type_at_path(aggregate, path).filter(|_| !path.is_empty());
                let member = member.ok_or("the indices select no member of the aggregate")?;
                match op {
                    Op::InsertValue(_) => ("the value must have the member's type", inserted == [member], aggregate),
                    _ => ("it takes one aggregate", inserted.is_empty(), member),
                }
            }
            (Op::Gep(element), _) => return self.gep_type(element, operands, types).map(Some),
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Shuffle(_) | Op::FNeg | Op::Freeze | Op::Select, _)
            | (Op::ExtractElement | Op::InsertElement | Op::ExtractValue(_) | Op::InsertValue(_), _) => {
                return Err("it has the wrong number of operands");
            }
            _ => return Ok(None),
        };
        require(holds, rule).map(|()| Some(result))
    }

    /// The flags that an operation with a result of type `ty` may carry.
    pub fn allowed_flags(&self, op: Op, ty: Type) -> Flags {
        use BinOp::*;
        match op {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Binary(op) => Flags::FAST.when(op.is_float()),
            Op::Cast(CastOp::ZExt | CastOp::UIToFP) => Flags::NNEG,
            Op::Cast(CastOp::FPTrunc | CastOp::FPExt) | Op::FNeg | Op::FCmp(_) => Flags::FAST,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep(_) => Flags::INBOUNDS | Flags::NUW,
            Op::Select | Op::Phi | Op::Call(_) | Op::Intrinsic(..) => Flags::FAST.when(self.holds_only_floats(ty)),
            _ => Flags::NONE,
        }
    }

    /// Whether this is a float or a vector of them, or arrays of those, or a literal struct of one such type.
    pub fn holds_only_floats(&self, ty: Type) -> bool {
        match self.type_kind(ty) {
            TypeKind::Array { element, .. } => self.holds_only_floats(*element),
            TypeKind::Struct { fields, .. } => {
                fields.first().is_some_and(|&first| fields.iter().all(|&field| field == first))
                    && self.float_kind(fields[0]).is_some()
            }
            _ => self.float_kind(ty).is_some(),
        }
    }
}
