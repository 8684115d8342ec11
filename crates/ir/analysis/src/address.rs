//! An address as a base plus a linear sum, and the objects that a pointer may point into.

use crate::View;
use lanewright_ir::{AttrKind, BinOp, CastOp, ConstantKind, Flags, Op, Type, TypeKind, Value, ValueKind, int};
use smallvec::SmallVec;

const MAX_STEPS: usize = 8;
/// How many `getelementptr`s are followed.
const MAX_OFFSETS: usize = 12;

/// How a value narrower than an offset is widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub value: Value,
    pub extension: Extension,
    pub scale: i64,
}

/// `base + offset + the sum of the terms`, in bytes, wrapping at the width of an offset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
    /// Sorted, with no value twice and no scale of 0.
    pub terms: SmallVec<[Term; 2]>,
}

impl Address {
    pub fn add_term(&mut self, term: Term) {
        let key = |term: &Term| (term.value.rank(), term.extension as u8);
        match self.terms.iter().position(|old| (old.value, old.extension) == (term.value, term.extension)) {
            Some(index) => self.terms[index].scale = self.terms[index].scale.wrapping_add(term.scale),
            None => self.terms.insert(self.terms.partition_point(|old| key(old) <= key(&term)), term),
        }
        self.terms.retain(|term| term.scale != 0);
    }

    /// How far `self` lies after `other`, if that is a constant.
    pub fn distance_from(&self, other: &Address) -> Option<i64> {
        (self.base == other.base && self.terms == other.terms).then(|| self.offset.wrapping_sub(other.offset))
    }
}

impl View<'_> {
    /// A pointer as a base and a constant number of bytes.
    #[inline]
    pub fn strip_offsets(self, mut pointer: Value) -> (Value, i64) {
        let mut total = 0i64;
        for _ in 0..MAX_STEPS {
            if let Some(constant) = pointer.as_constant() {
                let (base, offset, _) = self.cx.constant_base(constant);
                return (base.into(), total.wrapping_add(offset));
            }
            let Some((Op::Gep(element), [base, indices @ ..])) = self.definition(pointer) else { break };
            let Some(offset) = self.cx.gep_offset(element, indices.iter().copied()) else { break };
            if self.type_of(*base) != self.type_of(pointer) {
                break;
            }
            (pointer, total) = (*base, total.wrapping_add(offset));
        }
        (pointer, total)
    }

    /// Calls `visit` with each index of a `getelementptr` and its stride. A struct field comes as `None` with its offset.
    /// False, with no call made, if the strides are not known.
    pub fn gep_steps(self, element: Type, indices: &[Value], mut visit: impl FnMut(Option<Value>, i64)) -> bool {
        let skips_scalable_stride =
            || self.cx.is_vector(element) && indices.first().is_some_and(|&first| self.cx.is_zero(first));
        if self.cx.fixed_size(element).is_none() && !skips_scalable_stride() {
            return false;
        }
        let mut ty = element;
        for (position, &index) in indices.iter().enumerate() {
            if position > 0 {
                let field = self.cx.as_int(index).unwrap_or(0) as u64;
                let outer = std::mem::replace(&mut ty, Type::VOID);
                ty = self.cx.member_type(outer, field).unwrap_or(Type::I8);
                if matches!(self.cx.shape(outer), TypeKind::Struct { .. }) {
                    visit(None, self.cx.member_offset(outer, field) as i64);
                    continue;
                }
            }
            visit(Some(index), self.cx.alloc_size(ty) as i64);
        }
        true
    }

    /// Takes a scalar pointer apart.
    pub fn address(self, pointer: Value) -> Address {
        self.bounded_address(pointer).0
    }

    /// Also says whether all steps stay in bounds of one object, and the sum is exact without wrapping.
    pub(crate) fn bounded_address(self, pointer: Value) -> (Address, bool) {
        let mut is_bounded = true;
        let mut address = Address { base: pointer, offset: 0, terms: SmallVec::new() };
        let ty = self.type_of(pointer);
        let bits = self.cx.layout().index_bits(self.cx.address_space(ty).unwrap_or(0));
        if !self.cx.is_pointer(ty) || bits > 64 {
            return (address, false);
        }
        for _ in 0..MAX_OFFSETS {
            if let Some(constant) = address.base.as_constant() {
                let (base, offset, flags) = self.cx.constant_base(constant);
                (address.base, address.offset) = (base.into(), address.offset.wrapping_add(offset));
                is_bounded &= flags.has(Flags::INBOUNDS);
                break;
            }
            let Some((Op::Gep(element), [base, indices @ ..])) = self.definition(address.base) else { break };
            let is_known = self.gep_steps(element, indices, |index, scale| match index {
                Some(value) => {
                    is_bounded &=
                        self.add_index(&mut address, Term { value, extension: Extension::Signed, scale }, bits, 5)
                }
                None => address.offset = address.offset.wrapping_add(scale),
            });
            if !is_known {
                break;
            }
            is_bounded &= address.base.as_inst().is_some_and(|gep| self.flags(gep).has(Flags::INBOUNDS));
            address.base = *base;
        }
        address.offset = int::signed(address.offset as u128, bits) as i64;
        (address, is_bounded)
    }

    /// Says whether the parts add up to the index without wrapping.
    fn add_index(self, address: &mut Address, term: Term, offset_bits: u32, depth: u32) -> bool {
        let is_modest = |number: i64| number.unsigned_abs() < 1 << 28;
        let Term { value, extension, scale } = term;
        let bits = self.cx.int_bits(self.type_of(value)).unwrap_or(offset_bits);
        let constant = |value: Value| match extension {
            Extension::Signed => self.cx.as_i64(value),
            Extension::Unsigned => self.cx.as_int(value).map(|value| value as i64),
        };
        if let Some(value) = constant(value) {
            address.offset = address.offset.wrapping_add(value.wrapping_mul(scale));
            return is_modest(value) && is_modest(scale);
        }
        let Some(inst) = value.as_inst().filter(|_| depth > 0 && address.terms.len() < 6) else {
            address.add_term(term);
            return is_modest(scale);
        };
        let (flags, operands) = (self.flags(inst), self.operands(inst));
        let no_wrap = if extension == Extension::Signed { Flags::NSW } else { Flags::NUW };
        let distributes = bits >= offset_bits || flags.has(no_wrap);
        let mut add = |index: usize, extension, scale| {
            self.add_index(address, Term { value: operands[index], extension, scale }, offset_bits, depth - 1)
        };
        let is_exact = is_modest(scale) && flags.has_any(no_wrap | Flags::DISJOINT);
        match self.op(inst) {
            Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Or))
                if if op == BinOp::Or { flags.has(Flags::DISJOINT) } else { distributes } =>
            {
                add(0, extension, scale)
                    & add(1, extension, if op == BinOp::Sub { scale.wrapping_neg() } else { scale })
                    & is_exact
            }
            Op::Binary(BinOp::Mul) if distributes && constant(operands[1]).is_some() => {
                let factor = constant(operands[1]).unwrap_or(0);
                add(0, extension, scale.wrapping_mul(factor)) && is_exact && is_modest(factor)
            }
            Op::Binary(BinOp::Shl) if distributes && self.cx.as_int(operands[1]).is_some_and(|count| count < 63) => {
                let factor = 1 << self.cx.as_int(operands[1]).unwrap_or(0);
                add(0, extension, scale.wrapping_mul(factor)) && is_exact && is_modest(factor)
            }
            Op::Cast(CastOp::SExt) if extension == Extension::Signed => add(0, extension, scale),
            Op::Cast(CastOp::ZExt) if flags.has(Flags::NNEG) => add(0, Extension::Signed, scale),
            Op::Cast(CastOp::ZExt) => add(0, Extension::Unsigned, scale),
            _ => {
                address.add_term(term);
                is_modest(scale)
            }
        }
    }

    /// Follows a pointer, or a vector of them, back through offsets and casts.
    #[inline]
    pub fn underlying_object(self, mut pointer: Value) -> Value {
        for _ in 0..2 * MAX_STEPS {
            pointer = match pointer.kind() {
                ValueKind::Inst(inst) => match self.op(inst) {
                    Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast) => self.operand(inst, 0),
                    Op::Shuffle(_) => match self.as_splat(pointer) {
                        Some(scalar) => scalar,
                        None => break,
                    },
                    _ => break,
                },
                ValueKind::Constant(constant) => match self.cx.constant_kind(constant) {
                    ConstantKind::Expression { op: Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast), .. }
                    | ConstantKind::Splat(_) => self.cx.constant_operands(constant)[0].into(),
                    _ => break,
                },
                ValueKind::Argument(_) => break,
            };
        }
        pointer
    }

    /// Like [`underlying_object`](Self::underlying_object), through phis and selects too. Nothing if there are many.
    pub fn underlying_objects(self, pointer: Value) -> Option<SmallVec<[Value; 4]>> {
        let mut seen: SmallVec<[Value; 8]> = smallvec::smallvec![self.underlying_object(pointer)];
        let (mut objects, mut next) = (SmallVec::new(), 0);
        while let Some(&value) = seen.get(next) {
            next += 1;
            let sources = match self.definition(value) {
                Some((Op::Phi, operands)) => operands,
                Some((Op::Select, operands)) => &operands[1..],
                _ => {
                    objects.push(value);
                    continue;
                }
            };
            for &source in sources {
                let object = self.underlying_object(source);
                if !seen.contains(&object) {
                    seen.push(object);
                }
                if seen.len() > MAX_STEPS || sources.len() > 4 * MAX_STEPS {
                    return None;
                }
            }
        }
        Some(objects)
    }

    /// Whether the object is new to this call of the function, or no pointer from elsewhere may reach it meanwhile.
    pub fn is_local_object(self, object: Value) -> bool {
        match object.kind() {
            ValueKind::Inst(inst) => match self.op(inst) {
                Op::Alloca { .. } => true,
                Op::Call(_) | Op::Invoke(_) => self.call_result_has(inst, AttrKind::NoAlias),
                _ => false,
            },
            ValueKind::Argument(index) => [AttrKind::NoAlias, AttrKind::ByVal]
                .iter()
                .any(|&kind| self.cx.has_attr(self.argument_attrs(index), kind)),
            ValueKind::Constant(_) => false,
        }
    }

    pub fn is_alloca(self, value: Value) -> bool {
        matches!(self.definition(value), Some((Op::Alloca { .. }, _)))
    }

    /// Whether nothing ever writes to the object.
    pub fn is_constant_object(self, object: Value) -> bool {
        self.cx
            .as_global(object)
            .and_then(|id| self.globals[id].variable())
            .is_some_and(|variable| variable.is_constant)
    }
}
