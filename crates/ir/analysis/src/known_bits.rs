//! The bits of an integer that are known, in every lane, unless it is poison. Also alignment and being nonzero.

use crate::View;
use lanewright_ir::{
    Align, AttrKind, BinOp, CastOp, Constant, ConstantKind, Flags, Inst, Intrinsic, Linkage, MdValue, Name, Op, Value,
    ValueKind,
};

const MAX_DEPTH: u32 = 5;
/// How deep the search goes on below a phi, and how many entries a phi may have.
const MAX_DEPTH_BELOW_PHI: u32 = 2;
const MAX_PHI_ENTRIES: usize = 4;
/// The same limits, for showing that a value is not zero.
const MAX_NONZERO_DEPTH: u32 = 3;
const MAX_NONZERO_WEB: usize = 12;
const MAX_NONZERO_PHI_ENTRIES: usize = 3;

/// Of an integer of up to 64 bits. Nothing is known of any other value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
    pub width: u32,
}

fn low_bits(count: u32) -> u64 {
    lanewright_ir::int::mask(count) as u64
}

impl KnownBits {
    pub fn unknown(width: u32) -> KnownBits {
        KnownBits { zeros: 0, ones: 0, width }
    }

    fn new(zeros: u64, ones: u64, width: u32) -> KnownBits {
        KnownBits { zeros: zeros & low_bits(width), ones: ones & low_bits(width), width }
    }

    fn exactly(value: u64, width: u32) -> KnownBits {
        KnownBits::new(!value, value, width)
    }

    fn at_most(limit: u64, width: u32) -> KnownBits {
        KnownBits::new(!low_bits(64 - limit.leading_zeros()), 0, width)
    }

    pub fn constant(self) -> Option<u64> {
        (self.width <= 64 && self.zeros | self.ones == low_bits(self.width)).then_some(self.ones)
    }

    /// The bits that may be set, which is also the greatest unsigned value.
    pub fn possible(self) -> u64 {
        !self.zeros & low_bits(self.width)
    }

    pub fn is_non_negative(self) -> bool {
        self.width <= 64 && self.zeros >> (self.width - 1) & 1 != 0
    }

    pub fn is_negative(self) -> bool {
        self.width <= 64 && self.ones >> (self.width - 1) & 1 != 0
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    fn either(self, other: KnownBits) -> KnownBits {
        KnownBits { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, ..self }
    }

    fn both(self, other: KnownBits) -> KnownBits {
        KnownBits { zeros: self.zeros | other.zeros, ones: self.ones | other.ones, ..self }
    }

    fn inverted(self) -> KnownBits {
        KnownBits { zeros: self.ones, ones: self.zeros, ..self }
    }

    fn add(self, other: KnownBits, carry: u64) -> KnownBits {
        let most = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let carries = !(most ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carries;
        KnownBits::new(!most & known, least & known, self.width)
    }

    /// Shifts right, with copies of the sign, and gives the result `width` bits.
    fn spread_sign(self, shift: u32, width: u32) -> KnownBits {
        let spread = |bits: u64| ((bits << (64 - self.width)) as i64 >> (64 - self.width + shift)) as u64;
        KnownBits::new(spread(self.zeros), spread(self.ones), width)
    }

    fn binary(op: BinOp, flags: Flags, a: KnownBits, b: KnownBits) -> KnownBits {
        let width = a.width;
        let shift = b.constant().filter(|&count| count < width.into()).map(|count| count as u32);
        let non_negative_if = |holds: bool| KnownBits::new(u64::from(holds) << (width - 1), 0, width);
        let stays_non_negative = non_negative_if(flags.has(Flags::NSW) && a.is_non_negative() && b.is_non_negative());
        let known = match (op, shift) {
            (BinOp::And, _) => KnownBits::new(a.zeros | b.zeros, a.ones & b.ones, width),
            (BinOp::Or, _) => KnownBits::new(a.zeros & b.zeros, a.ones | b.ones, width),
            (BinOp::Xor, _) => {
                KnownBits::new(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros, width)
            }
            (BinOp::Add, _) => a.add(b, 0).both(stays_non_negative),
            (BinOp::Sub, _) => a.add(b.inverted(), 1),
            (BinOp::Mul, _) => {
                let low = KnownBits::new(low_bits(a.trailing_zeros() + b.trailing_zeros()), 0, width);
                low.both(KnownBits::at_most(a.possible().saturating_mul(b.possible()), width)).both(stays_non_negative)
            }
            (BinOp::Shl, Some(count)) => KnownBits::new(a.zeros << count | low_bits(count), a.ones << count, width)
                .both(non_negative_if(flags.has(Flags::NSW) && a.is_non_negative())),
            (BinOp::Shl, None) => KnownBits::new(low_bits(a.trailing_zeros()), 0, width),
            (BinOp::LShr, Some(count)) => KnownBits::new(!(a.possible() >> count), a.ones >> count, width),
            (BinOp::AShr, Some(count)) => a.spread_sign(count, width),
            (BinOp::LShr, None) => KnownBits::at_most(a.possible(), width),
            (BinOp::UDiv, _) => KnownBits::at_most(a.possible() / b.ones.max(1), width),
            (BinOp::URem, _) => KnownBits::at_most(a.possible().min(b.possible().saturating_sub(1)), width),
            (BinOp::AShr | BinOp::SRem, _) if a.is_non_negative() => KnownBits::at_most(a.possible(), width),
            (BinOp::SDiv, _) if a.is_non_negative() && b.is_non_negative() => KnownBits::at_most(a.possible(), width),
            _ => KnownBits::unknown(width),
        };
        // A contradiction means poison, of which anything may be said.
        KnownBits { ones: known.ones & !known.zeros, ..known }
    }
}

impl View<'_> {
    pub fn known_bits(self, value: Value) -> KnownBits {
        self.known_bits_within(value, MAX_DEPTH)
    }

    pub(crate) fn known_bits_within(self, value: Value, depth: u32) -> KnownBits {
        let width = self.cx.int_bits(self.type_of(value)).unwrap_or(128);
        let known = match value.kind() {
            _ if width > 64 => None,
            ValueKind::Constant(constant) => match self.cx.lane_kind(constant) {
                Some(&ConstantKind::Int(bits)) => Some(KnownBits::exactly(bits as u64, width)),
                Some(ConstantKind::Aggregate(lanes)) => {
                    lanes.iter().map(|&lane| self.known_bits_within(lane.into(), 0)).reduce(KnownBits::either)
                }
                _ => None,
            },
            ValueKind::Inst(inst) if depth > 0 => self.result_bits(inst, width, depth - 1),
            _ => None,
        };
        known.unwrap_or(KnownBits::unknown(width))
    }

    fn result_bits(self, inst: Inst, width: u32, depth: u32) -> Option<KnownBits> {
        let operand = |index: usize| self.known_bits_within(self.operand(inst, index), depth);
        let narrow = |index: usize| Some(operand(index)).filter(|known| known.width <= 64);
        match self.op(inst) {
            // The mask of a table whose size is a power of two.
            Op::Binary(BinOp::Add)
                if self.cx.is_all_ones(self.operand(inst, 1))
                    && self
                        .as_binary(self.operand(inst, 0), BinOp::Shl)
                        .is_some_and(|shift| self.cx.as_int(shift.0) == Some(1)) =>
            {
                Some(KnownBits::at_most(low_bits(width - 1), width))
            }
            Op::Binary(op) => Some(KnownBits::binary(op, self.flags(inst), operand(0), operand(1))),
            Op::Cast(CastOp::Trunc) => narrow(0).map(|x| KnownBits::new(x.zeros, x.ones, width)),
            Op::Cast(CastOp::ZExt) => narrow(0).map(|x| {
                let possible = x.possible() & low_bits(x.width - u32::from(self.flags(inst).has(Flags::NNEG)));
                KnownBits::new(!possible, x.ones & possible, width)
            }),
            Op::Cast(CastOp::SExt) => narrow(0).map(|x| x.spread_sign(0, width)),
            Op::Cast(CastOp::PtrToInt) if self.type_of(self.operand(inst, 0)) == lanewright_ir::Type::PTR => {
                Some(KnownBits::new(self.known_align(self.operand(inst, 0)).bytes() - 1, 0, width))
            }
            Op::Select => Some(operand(1).either(operand(2))),
            Op::ExtractElement => Some(operand(0)),
            Op::InsertElement => Some(operand(0).either(operand(1))),
            Op::Shuffle(_) => match self.as_splat(inst.into()) {
                Some(scalar) => Some(self.known_bits_within(scalar, depth)),
                None if self.cx.is_poison(self.operand(inst, 1)) => Some(operand(0)),
                None => Some(operand(0).either(operand(1))),
            },
            Op::Phi => self.phi_bits(inst, width, depth.min(MAX_DEPTH_BELOW_PHI)),
            Op::Intrinsic(Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz, _) => {
                Some(KnownBits::at_most(width.into(), width))
            }
            Op::Intrinsic(Intrinsic::UMin, _) => {
                Some(KnownBits::at_most(operand(0).possible().min(operand(1).possible()), width))
            }
            Op::Intrinsic(Intrinsic::SMax, _) if operand(1).is_non_negative() => {
                Some(operand(0).either(operand(1)).both(KnownBits::new(1 << (width - 1), 0, width)))
            }
            Op::Intrinsic(Intrinsic::UMax | Intrinsic::SMin | Intrinsic::SMax, _) => {
                Some(operand(0).either(operand(1)))
            }
            Op::Load(_) | Op::Call(_) => {
                let (_, high) = self.stated_range(inst.into()).filter(|(low, high)| low < high)?;
                Some(KnownBits::at_most(high as u64 - 1, width))
            }
            _ => None,
        }
    }

    /// From `!range` or a `range` attribute: the first value, and the one after the last.
    pub(crate) fn stated_range(self, value: Value) -> Option<(u128, u128)> {
        let of_attrs = |attrs| match *self.cx.attr(attrs, AttrKind::Range)? {
            lanewright_ir::AttrValue::Range(low, high) => Some((low, high)),
            _ => None,
        };
        let (low, high) = match value.kind() {
            ValueKind::Argument(index) => of_attrs(self.argument_attrs(index))?,
            ValueKind::Inst(inst) => match self.metadata(inst, Name::RANGE).map(|node| self.cx.node_items(node)) {
                Some(&[MdValue::Constant(low), MdValue::Constant(high)]) => (low, high),
                _ => self.call_attrs(inst, |list| list.result).into_iter().find_map(of_attrs)?,
            },
            ValueKind::Constant(_) => return None,
        };
        self.cx.as_int(low).zip(self.cx.as_int(high))
    }

    fn phi_bits(self, phi: Inst, width: u32, depth: u32) -> Option<KnownBits> {
        let operands = Some(self.operands(phi)).filter(|operands| operands.len() <= MAX_PHI_ENTRIES)?;
        let incoming = |&value: &Value| match self.as_binary(value, BinOp::Add) {
            // By induction, a counter keeps the low zeros of its step, and its sign if it cannot wrap.
            Some((counter, step)) if counter == phi.into() => {
                let step = self.known_bits_within(step, depth);
                let rises =
                    step.is_non_negative() && value.as_inst().is_some_and(|add| self.flags(add).has(Flags::NSW));
                let zeros = low_bits(step.trailing_zeros()) | u64::from(rises) << (width - 1);
                (KnownBits::new(zeros, 0, width), true)
            }
            _ => (self.known_bits_within(value, depth), false),
        };
        let (known, counts) = operands.iter().map(incoming).reduce(|a, b| (a.0.either(b.0), a.1 || b.1))?;
        let inductive = low_bits(known.trailing_zeros()) | 1 << (width - 1);
        Some(if counts { KnownBits::new(known.zeros & inductive, 0, width) } else { known })
    }

    pub fn known_align(self, pointer: Value) -> Align {
        self.align_with(pointer, |_| 0)
    }

    /// Slower, as it also asks which low bits of the indices are zero.
    pub fn known_align_by_bits(self, pointer: Value) -> Align {
        self.align_with(pointer, |index| self.known_bits(index).zeros.trailing_ones().min(8))
    }

    fn align_with(self, pointer: Value, low_zeros: impl Fn(Value) -> u32) -> Align {
        let address = self.address(pointer);
        let stated = |attrs| self.cx.int_attr(attrs, AttrKind::Align).map_or(Align::ONE, Align::of);
        let of_base = match address.base.kind() {
            ValueKind::Argument(index) => stated(self.argument_attrs(index)),
            ValueKind::Inst(inst) => match self.op(inst) {
                Op::Alloca { align, .. } => align,
                _ => self.call_attrs(inst, |list| list.result).map(stated).into_iter().max().unwrap_or_default(),
            },
            ValueKind::Constant(constant) => self.cx.as_global(constant).map_or(Align::ONE, |id| {
                let global = &self.globals[id];
                global.variable().map_or(Align::ONE, |_| global.align.unwrap_or_else(|| self.cx.abi_align(global.ty)))
            }),
        };
        address.terms.iter().fold(of_base.at_offset(address.offset as u64), |align, term| {
            let by_scale = align.at_offset(term.scale as u64);
            if by_scale == align { align } else { align.at_offset((term.scale as u64) << low_zeros(term.value)) }
        })
    }

    /// The address of a constant pointer that is null or made from a number, with any offset.
    pub fn constant_address(self, pointer: Constant) -> Option<u64> {
        let (layout, space) = (self.cx.layout(), self.cx.address_space(self.cx.constant_type(pointer))?);
        let bits = Some(layout.pointer_bits(space)).filter(|&bits| bits <= 64 && bits == layout.index_bits(space))?;
        let (base, offset, _) = self.cx.constant_base(pointer);
        let start = match self.cx.constant_kind(base) {
            _ if layout.is_non_integral(space) => return None,
            ConstantKind::Zero => 0,
            ConstantKind::Expression { op: Op::Cast(CastOp::IntToPtr), operands, .. } => self.cx.as_int(operands[0])?,
            _ => return None,
        };
        Some((start as u64).wrapping_add_signed(offset) & low_bits(bits))
    }

    /// Whether an integer or a pointer is known not to be zero, in every lane.
    pub fn is_nonzero(self, value: Value) -> bool {
        self.is_nonzero_within(value, MAX_NONZERO_DEPTH)
    }

    /// Whether a `getelementptr` stays in its object and moves by some bytes, which no object at null allows.
    fn leaves_null(self, gep: Inst) -> bool {
        let is_step_of_bytes = self.op(gep) == Op::Gep(lanewright_ir::Type::I8) && self.flags(gep).has(Flags::INBOUNDS);
        is_step_of_bytes
            && matches!(self.operands(gep), &[_, bytes] if self.cx.as_int(bytes).is_some_and(|bytes| bytes as u32 != 0))
    }

    fn enters_nonzero(self, phi: Inst, entry: usize) -> bool {
        let tested = self.tested_on_entry(phi, self.targets(phi)[entry], self.operand(phi, entry));
        tested.is_some_and(|possible| !possible.contains(0))
    }

    /// Whether all that reaches a phi of pointers, also round loops, comes from pointers that are not null.
    fn is_never_null(self, phi: Inst, depth: u32) -> bool {
        let (mut seen, mut done) = (smallvec::SmallVec::<[Value; MAX_NONZERO_WEB]>::from_slice(&[phi.into()]), 0);
        while let Some(&value) = seen.get(done) {
            done += 1;
            let join = value.as_inst().filter(|&inst| self.is_phi(inst));
            let sources = match self.definition(value) {
                Some((Op::Phi, incoming)) => incoming,
                Some((Op::Select, [_, arms @ ..])) => arms,
                Some((Op::Gep(_), _)) if value.as_inst().is_some_and(|gep| self.leaves_null(gep)) => continue,
                Some((Op::Gep(_), operands))
                    if value.as_inst().is_some_and(|gep| self.flags(gep).has(Flags::INBOUNDS)) =>
                {
                    &operands[..1]
                }
                _ if self.is_nonzero_within(value, depth.min(1)) => continue,
                _ => return false,
            };
            for (index, source) in sources.iter().enumerate() {
                if !seen.contains(source) && !join.is_some_and(|phi| self.enters_nonzero(phi, index)) {
                    if seen.len() == MAX_NONZERO_WEB {
                        return false;
                    }
                    seen.push(*source);
                }
            }
        }
        true
    }

    fn is_nonzero_within(self, value: Value, depth: u32) -> bool {
        let ty = self.type_of(value);
        let null_is_invalid = ty == lanewright_ir::Type::PTR && !self.has_attr(AttrKind::NullPointerIsValid);
        let promised = |attrs| {
            self.cx.has_attr(attrs, AttrKind::NonNull)
                || (null_is_invalid && self.cx.has_attr(attrs, AttrKind::Dereferenceable))
        };
        let by_structure = match value.kind() {
            ValueKind::Argument(index) => promised(self.argument_attrs(index)),
            ValueKind::Constant(constant) => {
                let (base, offset, flags) = self.cx.constant_base(constant);
                let exists = self.cx.as_global(base).is_some_and(|id| self.globals[id].linkage != Linkage::ExternWeak);
                let is_number = self.constant_address(constant).is_some_and(|address| address != 0);
                is_number || (exists && null_is_invalid && (offset == 0 || flags.has(Flags::INBOUNDS)))
            }
            ValueKind::Inst(inst) if depth > 0 => {
                let operand = |index: usize| self.is_nonzero_within(self.operand(inst, index), depth - 1);
                let flags = self.flags(inst);
                match self.op(inst) {
                    Op::Alloca { .. } => null_is_invalid,
                    Op::Gep(_) if null_is_invalid && self.leaves_null(inst) => true,
                    Op::Gep(_) => {
                        (flags.has(Flags::NUW) || (null_is_invalid && flags.has(Flags::INBOUNDS))) && operand(0)
                    }
                    Op::Load(_) => {
                        self.metadata(inst, Name::NONNULL).is_some()
                            || self
                                .stated_range(inst.into())
                                .is_some_and(|(low, high)| low > 0 && (high == 0 || low < high))
                    }
                    Op::Call(_) | Op::Invoke(_) => self.call_attrs(inst, |list| list.result).into_iter().any(promised),
                    Op::Cast(CastOp::ZExt | CastOp::SExt) | Op::Intrinsic(Intrinsic::Abs | Intrinsic::Ctpop, _) => {
                        operand(0)
                    }
                    Op::Binary(BinOp::Or) | Op::Intrinsic(Intrinsic::UMax, _) => operand(1) || operand(0),
                    Op::Binary(BinOp::Add) => flags.has(Flags::NUW) && (operand(1) || operand(0)),
                    Op::Binary(BinOp::Shl) => flags.has_any(Flags::NUW | Flags::NSW) && operand(0),
                    Op::Select => operand(1) && operand(2),
                    Op::Intrinsic(Intrinsic::UMin, _) => operand(1) && operand(0),
                    Op::Phi if null_is_invalid => self.is_never_null(inst, depth - 1),
                    Op::Phi => {
                        self.operands(inst).len() <= MAX_NONZERO_PHI_ENTRIES
                            && (0..self.operands(inst).len())
                                .all(|index| self.enters_nonzero(inst, index) || operand(index))
                    }
                    _ => false,
                }
            }
            ValueKind::Inst(_) => false,
        };
        by_structure || self.known_bits_within(value, depth).ones != 0
    }
}
