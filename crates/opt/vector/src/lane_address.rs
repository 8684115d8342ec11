//! A gather or a scatter, and its addresses as a uniform base plus uniform, constant and varying offsets.
//!
//! The sum is exact in every lane that is not poison. Under 32-bit addressing it may instead hold only modulo 2^32,
//! which is enough, as an active lane's offset then fits in 32 bits.

use lanewright_analysis::View;
use lanewright_ir::{Align, BinOp, Builder, CastOp, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 12;

#[derive(Clone, Copy)]
pub(crate) struct LaneAccess {
    pub inst: Inst,
    pub pointers: Value,
    pub mask: Value,
    /// What a scatter writes, or what a gather gives in inactive lanes.
    pub values: Value,
    pub is_store: bool,
    pub align: Align,
    pub element: Type,
    pub size: i64,
    pub lanes: u32,
}

impl LaneAccess {
    /// Nothing unless the elements lie in a vector as they do in an array.
    pub fn of(f: &Editor, inst: Inst) -> Option<LaneAccess> {
        let (is_store, pointers, mask, values) = match (f.op(inst).intrinsic()?, f.operands(inst)) {
            (Intrinsic::Gather, &[pointers, mask, values]) => (false, pointers, mask, values),
            (Intrinsic::Scatter, &[values, pointers, mask]) => (true, pointers, mask, values),
            _ => return None,
        };
        let (element, align) = (f.cx.scalar_type(f.type_of(values)), f.argument_align(inst, usize::from(is_store)));
        let size = Some(f.cx.alloc_size(element)).filter(|&size| 8 * size == f.cx.size_in_bits(element))? as i64;
        Some(LaneAccess {
            inst,
            pointers,
            mask,
            values,
            is_store,
            align,
            element,
            size,
            lanes: f.cx.lanes(f.type_of(values))?,
        })
    }

    pub fn all(f: &Editor) -> Vec<Inst> {
        let is_access = |&inst: &Inst| matches!(f.op(inst).intrinsic(), Some(Intrinsic::Gather | Intrinsic::Scatter));
        if crate::is_spmd(f) { f.all_insts().filter(is_access).collect() } else { Vec::new() }
    }

    /// Erases the access. For a gather, `loaded` has the active lanes' values.
    pub fn finish(&self, f: &mut Editor, loaded: Option<Value>) {
        if let Some(loaded) = loaded {
            let needs_blend = !f.cx.is_undef_or_poison(self.values);
            let result = if needs_blend { f.before(self.inst).select(self.mask, loaded, self.values) } else { loaded };
            f.body.replace_uses(self.inst, result);
        }
        f.erase_with_operands(self.inst);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Term {
    pub value: Value,
    pub is_signed: bool,
    pub scale: i64,
}

#[derive(Clone)]
pub(crate) struct LaneAddress {
    pub base: Value,
    /// Of scalars.
    pub uniform: SmallVec<[Term; 4]>,
    /// In bytes, for each lane.
    pub constants: SmallVec<[i64; 16]>,
    /// Of vectors.
    pub varying: SmallVec<[Term; 2]>,
    /// Whether the sum holds only modulo 2^32.
    pub wraps: bool,
    /// Whether some index had more than 32 bits, so that 32-bit addressing says nothing about the offset.
    pub is_wide: bool,
}

/// Whether the lanes of a value differ only by constants, as far as a short search shows.
fn is_affine(f: View, value: Value, depth: u32) -> bool {
    let Some((op, operands)) = f.definition(value).filter(|_| f.as_splat(value).is_none()) else {
        return value.as_argument().is_none();
    };
    let operand = |index: usize| depth > 0 && is_affine(f, operands[index], depth - 1);
    match op {
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Or) => operand(1) && operand(0),
        Op::Binary(BinOp::Mul | BinOp::Shl) => f.cx.as_int(operands[1]).is_some() && operand(0),
        Op::Cast(CastOp::SExt | CastOp::ZExt) => operand(0),
        _ => false,
    }
}

impl LaneAddress {
    pub fn of(f: &Editor, access: &LaneAccess) -> Option<LaneAddress> {
        let (view, constants) = (f.view(), SmallVec::from_elem(0, access.lanes as usize));
        let mut address = LaneAddress {
            base: access.pointers,
            uniform: SmallVec::new(),
            constants,
            varying: SmallVec::new(),
            wraps: false,
            is_wide: false,
        };
        for _ in 0..MAX_DEPTH {
            address.base = view.as_splat(address.base).unwrap_or(address.base);
            if f.cx.is_pointer(f.type_of(address.base)) {
                address.uniform.sort_by_key(|term| term.value.rank());
                return Some(address).filter(|address| !(address.wraps && address.is_wide));
            }
            let (Op::Gep(element), [base, indices @ ..]) = f.definition(address.base)? else { return None };
            let is_known = view.gep_steps(element, indices, |index, scale| match index {
                Some(value) => address.add(f, Term { value, is_signed: true, scale }, MAX_DEPTH),
                None => address.constants.iter_mut().for_each(|constant| *constant = constant.wrapping_add(scale)),
            });
            address.base = is_known.then_some(*base)?;
        }
        None
    }

    fn add(&mut self, f: &Editor, term: Term, depth: u32) {
        let (cx, view, Term { value, is_signed, scale }) = (f.cx, f.view(), term);
        let number =
            |value: Value| if is_signed { cx.as_i64(value) } else { cx.as_int(value).map(|value| value as i64) };
        let bits = cx.int_bits(f.type_of(value)).unwrap_or(64);
        let lane = |lane: usize| number(value).or_else(|| number(cx.member(value.as_constant()?, lane as u64)?.into()));
        if let Some(numbers) = (0..self.constants.len()).map(lane).collect::<Option<SmallVec<[i64; 16]>>>() {
            return self
                .constants
                .iter_mut()
                .zip(numbers)
                .for_each(|(sum, number)| *sum = sum.wrapping_add(number.wrapping_mul(scale)));
        }
        let scalar = view.as_splat(value).or((!cx.is_vector(f.type_of(value))).then_some(value));
        let (source, is_uniform) = (scalar.unwrap_or(value), scalar.is_some());
        if let Some(inst) = source.as_inst().filter(|_| depth > 0) {
            let (op, operands, flags) = (f.op(inst), f.operands(inst), f.flags(inst));
            let is_exact = bits >= cx.layout().index_bits(0)
                || flags.has_any(Flags::DISJOINT | if is_signed { Flags::NSW } else { Flags::NUW });
            let may_wrap = bits == 32
                && !is_uniform
                && f.gang().is_some_and(|gang| gang.has_32_bit_offsets)
                && op != Op::Binary(BinOp::Or)
                && is_affine(view, value, 6);
            // Of a scalar only a constant is split off, as the rest may be shared, or fixed in a loop.
            let is_separable = |side: &Value| if is_uniform { side.is_constant() } else { is_affine(view, *side, 6) };
            let factor = match op {
                Op::Binary(BinOp::Mul) => number(operands[1]),
                Op::Binary(BinOp::Shl) => cx.as_int(operands[1]).filter(|&count| count < 31).map(|count| 1 << count),
                _ => None,
            };
            let parts: SmallVec<[(usize, bool, i64); 2]> = match op {
                Op::Cast(CastOp::SExt) if is_signed => smallvec::smallvec![(0, true, scale)],
                Op::Cast(CastOp::ZExt) => smallvec::smallvec![(0, flags.has(Flags::NNEG), scale)],
                _ if !(is_exact || may_wrap) => SmallVec::new(),
                Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Or))
                    if operands.iter().any(is_separable) && (op != BinOp::Or || flags.has(Flags::DISJOINT)) =>
                {
                    smallvec::smallvec![
                        (0, is_signed, scale),
                        (1, is_signed, if op == BinOp::Sub { scale.wrapping_neg() } else { scale })
                    ]
                }
                _ => factor.map(|factor| (0, is_signed, scale.wrapping_mul(factor))).into_iter().collect(),
            };
            if !parts.is_empty() {
                self.wraps |= !is_exact && !matches!(op, Op::Cast(_));
                return parts.into_iter().for_each(|(index, is_signed, scale)| {
                    self.add(f, Term { value: operands[index], is_signed, scale }, depth - 1)
                });
            }
        }
        self.is_wide |= bits > 32;
        let term = Term { value: source, ..term };
        if is_uniform { self.uniform.push(term) } else { self.varying.push(term) }
    }

    /// Whether the other address differs from this one only by its constants.
    pub fn has_same_origin(&self, other: &LaneAddress) -> bool {
        (self.base, &self.uniform, &self.varying, self.wraps)
            == (other.base, &other.uniform, &other.varying, other.wraps)
    }

    /// The base, plus the uniform terms, plus `offset`.
    pub fn scalar_pointer(&self, b: &mut Builder, offset: i64) -> Value {
        let index_type = b.cx.index_type(b.type_of(self.base));
        if self.wraps {
            let mut sum = b.int(Type::I32, offset);
            for term in &self.uniform {
                let value = b.resize(term.value, Type::I32, term.is_signed);
                let scaled = b.binary_int(BinOp::Mul, value, term.scale);
                sum = b.binary(BinOp::Add, scaled, sum);
            }
            return b.gep(Flags::NONE, Type::I8, self.base, &[sum]);
        }
        let pointer = self.uniform.iter().fold(self.base, |pointer, term| {
            let mut index = b.resize(term.value, index_type, term.is_signed);
            if term.scale < 0 {
                index = b.binary(BinOp::Sub, b.int(index_type, 0), index);
            }
            b.gep(Flags::NONE, b.cx.array_type(Type::I8, term.scale.unsigned_abs()), pointer, &[index])
        });
        b.offset(Flags::NONE, pointer, offset)
    }
}
