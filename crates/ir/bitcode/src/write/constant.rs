//! The module's constants. Each comes after its operands.

use super::stream::Block;
use super::{Operands, Writer};
use crate::format::code::{block, constant::*};
use crate::format::{CASTS, FLOAT_OPERATIONS, INTEGER_OPERATIONS, encode_signed, flag_bits};
use crate::{Fallible, unsupported};
use lanewright_ir::{BinOp, CastOp, Constant, ConstantKind, Flags, FloatKind, List, Op, Type, TypeKind};
use rustc_hash::FxHashMap;

/// A splat is written lane by lane.
const MAX_SPLAT_LANES: u32 = 1 << 16;

pub struct Constants {
    /// Inline assembly has a number for each function type that it is called with. For the rest that is `void`.
    numbers: FxHashMap<(Constant, Type), u64>,
    current_type: Type,
    pub block: Block,
}

impl Constants {
    pub fn new() -> Constants {
        Constants { numbers: FxHashMap::default(), current_type: Type::VOID, block: Block::new(block::CONSTANTS) }
    }
}

pub fn binary_number(op: BinOp) -> Fallible<u64> {
    if op.is_float() { FLOAT_OPERATIONS } else { INTEGER_OPERATIONS }.encode(op)
}

pub fn cast_number(cast: CastOp, version: u32) -> Fallible<u64> {
    CASTS.encode(if cast == CastOp::PtrToAddr && version < 22 { CastOp::PtrToInt } else { cast })
}

pub fn flag_word(op: Op, flags: Flags) -> u64 {
    // The bit for all fast-math flags at once is only read.
    let bits = flag_bits(op).iter().enumerate().filter(|&(_, &flag)| flag != Flags::FAST && flags.has(flag));
    bits.map(|(bit, _)| 1 << bit).sum()
}

impl Writer<'_> {
    /// The number of globals and constants.
    pub(super) fn value_count(&self) -> u64 {
        self.globals.count() + self.constants.numbers.len() as u64
    }

    #[inline]
    pub(super) fn constant(&mut self, constant: Constant) -> Fallible<u64> {
        self.callee(constant, Type::VOID)
    }

    pub(super) fn callee(&mut self, constant: Constant, function: Type) -> Fallible<u64> {
        let key = match *self.cx.constant_kind(constant) {
            ConstantKind::Global(id) => return self.globals.number(id),
            ConstantKind::Asm(_) => (constant, function),
            _ => (constant, Type::VOID),
        };
        if let Some(&number) = self.constants.numbers.get(&key) {
            return Ok(number);
        }
        let (ty, mut operands) = (self.cx.constant_type(constant), Operands::new());
        let code = self.constant_record(constant, function, &mut operands)?;
        if std::mem::replace(&mut self.constants.current_type, ty) != ty {
            let number = self.ty(ty)?;
            self.constants.block.record(SET_TYPE, &[number]);
        }
        match self.cx.constant_kind(constant) {
            ConstantKind::Bytes(bytes) => self.constants.block.text(code, &[], bytes),
            _ => self.constants.block.record(code, &operands),
        }
        let number = self.value_count();
        self.constants.numbers.insert(key, number);
        Ok(number)
    }

    /// Each is written as a signed number. An integer of up to 64 bits has one.
    pub(super) fn integer_words(&self, constant: Constant) -> Operands {
        let words = match *self.cx.constant_kind(constant) {
            ConstantKind::WideInt(ref words) if !words.is_empty() => Operands::from_slice(words),
            ConstantKind::Int(bits) if self.cx.int_bits(self.cx.constant_type(constant)) > Some(64) => {
                Operands::from_slice(&[bits as u64, (bits >> 64) as u64])
            }
            _ => Operands::from_slice(&[self.cx.as_i64(constant).unwrap_or(0) as u64]),
        };
        words.iter().map(|&word| encode_signed(word as i64)).collect()
    }

    /// The constant that stands for the lanes of a shuffle whose result is a `ty`.
    pub(super) fn shuffle_mask(&self, ty: Type, lanes: List) -> Constant {
        let cx = self.cx;
        let lane = |&lane: &u32| if lane == List::POISON_LANE { cx.poison(Type::I32) } else { cx.int(Type::I32, lane) };
        cx.aggregate(cx.with_scalar(ty, Type::I32), &cx.list_items(lanes).iter().map(lane).collect::<Vec<_>>())
    }

    fn typed_constant(&mut self, constant: Constant) -> Fallible<[u64; 2]> {
        Ok([self.ty(self.cx.constant_type(constant))?, self.constant(constant)?])
    }

    /// Gives the code.
    fn constant_record(&mut self, constant: Constant, function: Type, out: &mut Operands) -> Fallible<u64> {
        let (cx, ty) = (self.cx, self.cx.constant_type(constant));
        Ok(match *cx.constant_kind(constant) {
            _ if cx.is_zero(constant) => ZERO,
            ConstantKind::Undef => UNDEF,
            ConstantKind::Poison => POISON,
            ConstantKind::Bytes(_) => STRING,
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => {
                *out = self.integer_words(constant);
                if cx.int_bits(ty) > Some(64) { WIDE_INTEGER } else { INTEGER }
            }
            ConstantKind::Float(bits) => {
                match cx.float_kind(ty) {
                    Some(FloatKind::X86Fp80) => out.extend([(bits >> 16) as u64, bits as u64 & 0xffff]),
                    Some(FloatKind::Fp128 | FloatKind::PpcFp128) => out.extend([bits as u64, (bits >> 64) as u64]),
                    _ => out.push(bits as u64),
                }
                FLOAT
            }
            ConstantKind::Splat(element) => match (cx.lanes(ty), cx.constant_kind(element)) {
                (Some(lanes @ ..=MAX_SPLAT_LANES), _) => {
                    out.resize(lanes as usize, self.constant(element)?);
                    AGGREGATE
                }
                // A number's record with a vector's type is a splat.
                (None, ConstantKind::Int(_) | ConstantKind::Float(_)) => {
                    self.constant_record(element, function, out)?
                }
                _ => return Err(unsupported("this splat")),
            },
            ConstantKind::Aggregate(ref members) => {
                *out = members.iter().map(|&member| self.constant(member)).collect::<Fallible<_>>()?;
                AGGREGATE
            }
            ConstantKind::Expression { op, flags, ref operands, in_range } => {
                self.expression(op, flag_word(op, flags), (ty, operands), in_range, out)?
            }
            ConstantKind::BlockAddress(id, block) => {
                let index = self.module.bodies.get(id).and_then(|body| body.blocks().position(|own| own == block));
                out.extend(self.typed_constant(self.module.address(id))?);
                out.push(index.ok_or_else(|| unsupported("the address of a block that is gone"))? as u64);
                BLOCK_ADDRESS
            }
            ConstantKind::Wrapper(keyword @ ("no_cfi" | "dso_local_equivalent"), ref operands) => {
                out.extend(self.typed_constant(operands[0])?);
                if keyword == "no_cfi" { NO_CFI } else { DSO_LOCAL_EQUIVALENT }
            }
            ConstantKind::Asm(ref asm) if matches!(cx.type_kind(function), TypeKind::Function { .. }) => {
                let bits = [asm.side_effect, asm.align_stack, asm.intel_dialect, asm.can_unwind];
                out.extend([self.ty(function)?, (0..).zip(bits).map(|(bit, is_set)| u64::from(is_set) << bit).sum()]);
                for text in [asm.code, asm.constraints].map(|text| cx.name_bytes(text)) {
                    out.extend([text.len() as u64].into_iter().chain(text.iter().map(|&byte| byte.into())));
                }
                ASM
            }
            _ => return Err(unsupported("this kind of constant")),
        })
    }

    fn expression(
        &mut self,
        op: Op,
        flags: u64,
        (ty, operands): (Type, &[Constant]),
        in_range: Option<(i64, i64)>,
        out: &mut Operands,
    ) -> Fallible<u64> {
        let typed = operands.iter().map(|&operand| self.typed_constant(operand)).collect::<Fallible<Vec<_>>>()?;
        let (code, words): (u64, &[u64]) = match (op, &typed[..]) {
            (Op::Binary(op), [left, right]) => (BINARY, &[binary_number(op)?, left[1], right[1], flags]),
            (Op::Cast(cast), &[[from, value]]) => (CAST, &[cast_number(cast, self.version)?, from, value]),
            (Op::ExtractElement, _) => (EXTRACT_ELEMENT, typed.as_flattened()),
            (Op::InsertElement, [vector, lane, index]) => (INSERT_ELEMENT, &[vector[1], lane[1], index[0], index[1]]),
            (Op::Shuffle(lanes), [left, right]) => {
                (RESIZING_SHUFFLE, &[left[0], left[1], right[1], self.constant(self.shuffle_mask(ty, lanes))?])
            }
            (Op::Gep(element), _) => {
                out.extend([self.ty(element)?, flags]);
                if let Some((start, end)) = in_range {
                    let bits = self.cx.layout().index_bits(self.cx.address_space(ty).unwrap_or(0));
                    out.extend([bits.into(), encode_signed(start), encode_signed(end)]);
                }
                (if in_range.is_some() { GEP_IN_RANGE } else { GEP }, typed.as_flattened())
            }
            _ => return Err(unsupported("this kind of constant expression")),
        };
        out.extend_from_slice(words);
        Ok(code)
    }
}
