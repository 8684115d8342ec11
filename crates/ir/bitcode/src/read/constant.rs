//! Blocks of constants. One that names others may name later ones, so it waits for the end of its block, and is then
//! built when it is first named.

use super::stream::{self, Block, Record};
use super::{Reader, lookup};
use crate::format::code::constant::*;
use crate::format::{CASTS, FLOAT_OPERATIONS, INTEGER_OPERATIONS, decode_signed, flag_bits};
use crate::{Fallible, damage, require, unsupported};
use lanewright_ir::{
    Constant, ConstantKind, Entity, Flags, FloatKind, GlobalId, InlineAsm, Op, Type, TypeKind, Value, int,
};
use lanewright_text::{MAX_NESTING, shuffle_lanes};
use smallvec::{SmallVec, smallvec};

type Constants = SmallVec<[Constant; 8]>;

const MISFIT: &str = "a constant does not fit its type";

enum Slot<'a> {
    Waiting(Type, Record<'a>),
    Building,
    Built(Constant),
}

/// The constants of one block. They are numbered after all of the reader's values.
struct Pool<'a> {
    slots: Vec<Slot<'a>>,
    depth: u32,
}

fn too_deep<T>() -> Fallible<T> {
    Err(damage(format!("a constant nests deeper than the limit of {MAX_NESTING}")))
}

impl Reader<'_> {
    pub(super) fn constants(&mut self, mut block: Block) -> Fallible {
        let (mut record, mut ty, mut pool) = (Record::default(), Type::I32, Pool { slots: Vec::new(), depth: 0 });
        while block.record(&mut record)? {
            if record.code == SET_TYPE {
                ty = self.ty(&mut record)?;
                require(!matches!(ty, Type::LABEL | Type::METADATA), MISFIT)?;
            } else if let Some(constant) = self.leaf(ty, &mut record)? {
                record.finish("constant")?;
                require(self.cx.constant_type(constant) == ty, MISFIT)?;
                pool.slots.push(Slot::Built(constant));
            } else {
                pool.slots.push(Slot::Waiting(ty, record.clone()));
            }
        }
        let numbers = self.values.len()..self.values.len() + pool.slots.len();
        let constants = numbers.map(|number| self.operand_constant(&mut pool, number as u64).map(Value::from));
        let constants = constants.collect::<Fallible<Vec<_>>>()?;
        self.values.extend(constants);
        Ok(())
    }

    /// A value that is defined already.
    pub(super) fn constant(&self, number: u64) -> Fallible<Constant> {
        lookup(&self.values, number, "value")?.as_constant().ok_or_else(|| damage("a value is not a constant"))
    }

    /// A constant in a place where no instruction can stand in for it.
    pub(super) fn static_constant(&self, number: u64) -> Fallible<Constant> {
        let constant = self.constant(number)?;
        if self.expressions.needs_instructions(constant) {
            return Err(unsupported("a constant expression that LLVM has removed"));
        }
        Ok(constant)
    }

    pub(super) fn global_id(&self, record: &mut Record) -> Fallible<GlobalId> {
        self.cx.as_global(self.constant(record.take()?)?).ok_or_else(|| damage("a value is not a global"))
    }

    /// From words that are each written as a signed number.
    pub(super) fn wide_integer(&self, ty: Type, words: &[u64]) -> Constant {
        self.cx.wide_int(ty, words.iter().map(|&word| decode_signed(word) as u64).collect())
    }

    /// Nothing for a constant that may name others of its block.
    fn leaf(&mut self, ty: Type, record: &mut Record) -> Fallible<Option<Constant>> {
        let cx = self.cx;
        Ok(Some(match record.code {
            ZERO => cx.zero(ty),
            UNDEF => cx.undef(ty),
            POISON => cx.poison(ty),
            INTEGER | WIDE_INTEGER if cx.int_bits(ty).is_none() => return Err(damage(MISFIT)),
            INTEGER => cx.int(ty, decode_signed(record.take()?)),
            WIDE_INTEGER => cx.broadcast(ty, self.wide_integer(cx.scalar_type(ty), record.rest())),
            FLOAT => {
                let kind = cx.float_kind(ty).ok_or_else(|| damage(MISFIT))?;
                let mut word = || record.take().map(u128::from);
                let bits = match kind {
                    FloatKind::X86Fp80 => word()? << 16 | word()? & 0xffff,
                    FloatKind::Fp128 | FloatKind::PpcFp128 => word()? | word()? << 64,
                    _ => word()? & int::mask(kind.bits()),
                };
                cx.float_from_bits(ty, bits)
            }
            STRING | C_STRING => {
                let mut bytes = record.text();
                bytes.extend((record.code == C_STRING).then_some(0));
                cx.bytes(&bytes)
            }
            DATA => self.data(ty, record.rest())?,
            ASM => {
                let (_, bits) = (self.function_type(record)?, record.take()?);
                let [side_effect, align_stack, intel_dialect, can_unwind] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
                let mut text = || record.take().and_then(|length| Ok(cx.name(stream::text(record.several(length)?))));
                let (code, constraints) = (text()?, text()?);
                let asm = InlineAsm { code, constraints, side_effect, align_stack, intel_dialect, can_unwind };
                cx.constant(Type::PTR, ConstantKind::Asm(asm))
            }
            BLOCK_ADDRESS | DSO_LOCAL_EQUIVALENT | NO_CFI => {
                self.any_type(record)?;
                let id = self.global_id(record)?;
                let address = self.module.address(id);
                let kind = if record.code == BLOCK_ADDRESS {
                    let index: u32 = record.narrow()?;
                    require(index <= i32::MAX as u32, "a `blockaddress` names no block")?;
                    self.addressed_blocks.push((id, index));
                    ConstantKind::BlockAddress(id, lanewright_ir::Block::new(index as usize))
                } else {
                    let keyword = if record.code == NO_CFI { "no_cfi" } else { "dso_local_equivalent" };
                    ConstantKind::Wrapper(keyword, [address].into())
                };
                cx.constant(cx.constant_type(address), kind)
            }
            _ => return Ok(None),
        }))
    }

    /// An array or a vector of plain numbers.
    fn data(&self, ty: Type, words: &[u64]) -> Fallible<Constant> {
        let cx = self.cx;
        let (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }) = *cx.type_kind(ty) else {
            return Err(damage(MISFIT));
        };
        require(cx.member_count(ty) == Some(words.len() as u64), MISFIT)?;
        let member = |&word: &u64| match *cx.type_kind(element) {
            TypeKind::Int(..=64) => Ok(cx.int(element, word)),
            TypeKind::Float(kind) => Ok(cx.float_from_bits(element, u128::from(word) & int::mask(kind.bits()))),
            _ => Err(damage(MISFIT)),
        };
        Ok(cx.aggregate(ty, &words.iter().map(member).collect::<Fallible<Constants>>()?))
    }

    fn operand_constant(&mut self, pool: &mut Pool, number: u64) -> Fallible<Constant> {
        let Some(index) = number.checked_sub(self.values.len() as u64) else { return self.constant(number) };
        if let Slot::Built(constant) = *lookup(&pool.slots, index, "constant")? {
            return Ok(constant);
        }
        let Slot::Waiting(ty, mut record) = std::mem::replace(&mut pool.slots[index as usize], Slot::Building) else {
            return Err(damage("a constant holds itself"));
        };
        if pool.depth == MAX_NESTING {
            return too_deep();
        }
        pool.depth += 1;
        let constant = self.compound(pool, ty, &mut record)?;
        pool.depth -= 1;
        record.finish("constant")?;
        require(self.cx.constant_type(constant) == ty, MISFIT)?;
        let depths = self.cx.constant_operands(constant).iter().filter_map(|operand| self.depths.get(operand));
        let depth = depths.max().map_or(1, |depth| depth + 1);
        if depth > MAX_NESTING {
            return too_deep();
        }
        self.depths.insert(constant, depth);
        pool.slots[index as usize] = Slot::Built(constant);
        Ok(constant)
    }

    /// The next operands, of which those marked have their type before them.
    fn operand_constants(
        &mut self,
        pool: &mut Pool,
        record: &mut Record,
        are_typed: impl IntoIterator<Item = bool>,
    ) -> Fallible<Constants> {
        let mut operands = smallvec![];
        for is_typed in are_typed {
            record.several(is_typed.into())?;
            operands.push(self.operand_constant(pool, record.take()?)?);
        }
        Ok(operands)
    }

    fn compound(&mut self, pool: &mut Pool, ty: Type, record: &mut Record) -> Fallible<Constant> {
        let cx = self.cx;
        let (mut flags, mut in_range) = (0, None);
        let (op, operands) = match record.code {
            AGGREGATE => {
                let members = self.operand_constants(pool, record, std::iter::repeat_n(false, record.left()))?;
                let fits = |(index, &member)| cx.member_type(ty, index) == Some(cx.constant_type(member));
                require(cx.member_count(ty) == Some(members.len() as u64) && (0..).zip(&members).all(fits), MISFIT)?;
                return Ok(self.expressions.composite(cx, cx.aggregate(ty, &members)));
            }
            BINARY => {
                let (op, operands) =
                    (self.binary(ty, record.take()?)?, self.operand_constants(pool, record, [false; 2])?);
                flags = record.or_zero();
                (op, operands)
            }
            CAST => {
                let (cast, operands) = (CASTS.decode(record.take()?)?, self.operand_constants(pool, record, [true])?);
                cx.check_cast(cast, cx.constant_type(operands[0]), ty).map_err(damage)?;
                (Op::Cast(cast), operands)
            }
            GEP | GEP_IN_RANGE => {
                let element = self.any_type(record)?;
                flags = record.take()?;
                if record.code == GEP_IN_RANGE {
                    require(record.take()? <= 64, "an `inrange` is too wide")?;
                    in_range = Some((decode_signed(record.take()?), decode_signed(record.take()?)));
                }
                (Op::Gep(element), self.operand_constants(pool, record, std::iter::repeat_n(true, record.left() / 2))?)
            }
            EXTRACT_ELEMENT => (Op::ExtractElement, self.operand_constants(pool, record, [true; 2])?),
            INSERT_ELEMENT => (Op::InsertElement, self.operand_constants(pool, record, [false, false, true])?),
            SHUFFLE | RESIZING_SHUFFLE => {
                let mut operands = self.operand_constants(pool, record, [record.code != SHUFFLE, false, false])?;
                let mask = operands.remove(2);
                if let Some(element) = self.first_lane(operands[0]).filter(|_| cx.is_zero(mask) && cx.is_vector(ty)) {
                    require(cx.constant_type(element) == cx.scalar_type(ty), MISFIT)?;
                    return Ok(self.expressions.composite(cx, cx.broadcast(ty, element)));
                }
                (Op::Shuffle(shuffle_lanes(cx, mask).map_err(damage)?), operands)
            }
            _ => return record.unknown("constant"),
        };
        let values: SmallVec<[Value; 8]> = operands.iter().map(|&operand| operand.into()).collect();
        let types: SmallVec<[Type; 8]> = operands.iter().map(|&operand| cx.constant_type(operand)).collect();
        let ty = cx.result_type(op, &values, &types).map_err(damage)?.unwrap_or(ty);
        let flags = self.flags(op, ty, flags)?;
        Ok(self.expressions.build(cx, op, flags, ty, &operands, in_range))
    }

    /// What an `insertelement` puts in lane 0. A shuffle of that is how a scalable splat is written.
    fn first_lane(&self, vector: Constant) -> Option<Constant> {
        match self.cx.constant_kind(vector) {
            ConstantKind::Expression { op: Op::InsertElement, operands, .. } if self.cx.is_zero(operands[2]) => {
                Some(operands[1])
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn binary(&self, ty: Type, number: u64) -> Fallible<Op> {
        let table = if self.cx.int_bits(ty).is_some() { INTEGER_OPERATIONS } else { FLOAT_OPERATIONS };
        table.decode(number).map(Op::Binary)
    }

    #[inline]
    pub(super) fn flags(&self, op: Op, ty: Type, word: u64) -> Fallible<Flags> {
        if word == 0 {
            return Ok(Flags::NONE);
        }
        let bits = flag_bits(op);
        let flags = bits.iter().enumerate().fold(Flags::NONE, |all, (bit, flag)| all | flag.when(word >> bit & 1 != 0));
        if word >> bits.len() != 0 || !self.cx.allowed_flags(op, ty).has(flags) {
            return Err(unsupported(format!("the flags {word} of an operation")));
        }
        Ok(flags)
    }

    pub(super) fn mark_addressed_blocks(&mut self) -> Fallible {
        for &(function, index) in &self.addressed_blocks {
            let body = self.module.bodies.get_mut(function).filter(|body| (index as usize) < body.block_bound());
            let body = body.ok_or_else(|| damage("a `blockaddress` names no block"))?;
            body.set_address_taken(lanewright_ir::Block::new(index as usize));
        }
        Ok(())
    }
}
