//! Instructions other than calls.

use super::function::Scope;
use super::global::alignment;
use super::stream::Record;
use super::{Reader, lookup};
use crate::format::code::function::*;
use crate::format::{ATOMIC_OPERATIONS, CASTS, FIRST_INTEGER_PREDICATE, alloca, decode_signed};
use crate::{Fallible, damage, require};
use lanewright_ir::{Access, Align, Block, Flags, FloatPred, Inst, IntPred, Op, Ordering, Type, Value};
use lanewright_text::shuffle_lanes;
use smallvec::{SmallVec, smallvec};

pub type Values = SmallVec<[Value; 8]>;
pub type Blocks = SmallVec<[Block; 4]>;

#[inline]
fn required_alignment(number: u64) -> Fallible<Align> {
    alignment(number)?.ok_or_else(|| damage("an access has no alignment"))
}

fn ordering(record: &mut Record) -> Fallible<Ordering> {
    let ordering = *lookup(Ordering::ALL, record.take()?, "ordering")?;
    require(ordering != Ordering::NotAtomic, "an atomic access has no ordering").map(|()| ordering)
}

pub fn blocks(scope: &Scope, record: &mut Record, count: u64) -> Fallible<Blocks> {
    (0..count).map(|_| scope.block(record)).collect()
}

impl Reader<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, scope: &mut Scope, record: &mut Record) -> Fallible<Inst> {
        match record.code {
            CALL | INVOKE | CALL_BR => self.call(scope, record),
            ALLOCA => self.alloca(scope, record),
            LOAD | ATOMIC_LOAD => {
                let (address, ty) = (self.typed_value(scope, record)?, self.ty(record)?);
                Ok(scope.add(Op::Load(self.access(record)?), Flags::NONE, ty, &[address]))
            }
            STORE | ATOMIC_STORE => {
                let (address, value) = (self.typed_value(scope, record)?, self.typed_value(scope, record)?);
                Ok(scope.add(Op::Store(self.access(record)?), Flags::NONE, Type::VOID, &[value, address]))
            }
            CAST => {
                let (value, ty) = (self.typed_value(scope, record)?, self.ty(record)?);
                let cast = CASTS.decode(record.take()?)?;
                self.cx.check_cast(cast, scope.body.type_of(value), ty).map_err(damage)?;
                Ok(scope.add(Op::Cast(cast), self.flags(Op::Cast(cast), ty, record.or_zero())?, ty, &[value]))
            }
            PHI => self.phi(scope, record),
            VA_ARG => {
                let list = self.ty(record).and_then(|ty| self.value(scope, record, ty))?;
                Ok(scope.add(Op::VaArg, Flags::NONE, self.ty(record)?, &[list]))
            }
            FENCE | CMPXCHG | ATOMIC_RMW => self.atomic(scope, record),
            RET | BR | SWITCH | INDIRECT_BR | UNREACHABLE => self.branch(scope, record),
            RESUME | LANDING_PAD..=CATCH_SWITCH => self.exception_handling(scope, record),
            _ => self.computation(scope, record),
        }
    }

    pub(super) fn typed_values(&self, scope: &mut Scope, record: &mut Record, into: &mut Values) -> Fallible {
        while record.left() > 0 {
            into.push(self.typed_value(scope, record)?);
        }
        Ok(())
    }

    /// Two operands of one type.
    #[inline]
    fn pair(&self, scope: &mut Scope, record: &mut Record) -> Fallible<Values> {
        let left = self.typed_value(scope, record)?;
        Ok(smallvec![left, self.value(scope, record, scope.body.type_of(left))?])
    }

    /// An instruction whose operands decide its type.
    fn computation(&self, scope: &mut Scope, record: &mut Record) -> Fallible<Inst> {
        let (cx, mut operands, mut flags) = (self.cx, Values::new(), None);
        let op = match record.code {
            GEP => {
                flags = Some(record.take()?);
                let element = self.any_type(record)?;
                self.typed_values(scope, record, &mut operands)?;
                Op::Gep(element)
            }
            BINARY => {
                operands = self.pair(scope, record)?;
                self.binary(scope.body.type_of(operands[0]), record.take()?)?
            }
            COMPARE => {
                operands = self.pair(scope, record)?;
                let number = record.take()?;
                match number.checked_sub(FIRST_INTEGER_PREDICATE) {
                    Some(index) => Op::ICmp(*lookup(IntPred::ALL, index, "integer predicate")?),
                    None => Op::FCmp(*lookup(FloatPred::ALL, number, "float predicate")?),
                }
            }
            SELECT => {
                operands = self.pair(scope, record)?;
                operands.insert(0, self.typed_value(scope, record)?);
                Op::Select
            }
            FNEG => {
                operands.push(self.typed_value(scope, record)?);
                require(record.take()? == 0, "a unary operation is not `fneg`").map(|()| Op::FNeg)?
            }
            FREEZE => self.typed_values(scope, record, &mut operands).map(|()| Op::Freeze)?,
            EXTRACT_ELEMENT => self.typed_values(scope, record, &mut operands).map(|()| Op::ExtractElement)?,
            INSERT_ELEMENT => {
                let vector = self.typed_value(scope, record)?;
                let element = self.value(scope, record, cx.scalar_type(scope.body.type_of(vector)))?;
                operands = smallvec![vector, element, self.typed_value(scope, record)?];
                Op::InsertElement
            }
            SHUFFLE => {
                operands = self.pair(scope, record)?;
                Op::Shuffle(shuffle_lanes(cx, self.constant(self.absolute(record.take()?))?).map_err(damage)?)
            }
            code @ (EXTRACT_VALUE | INSERT_VALUE) => {
                for _ in 0..if code == INSERT_VALUE { 2 } else { 1 } {
                    operands.push(self.typed_value(scope, record)?);
                }
                let path = (0..record.left()).map(|_| record.narrow()).collect::<Fallible<SmallVec<[u32; 4]>>>()?;
                (if code == INSERT_VALUE { Op::InsertValue } else { Op::ExtractValue })(cx.list(&path))
            }
            _ => return record.unknown("function"),
        };
        let types: SmallVec<[Type; 8]> = operands.iter().map(|&operand| scope.body.type_of(operand)).collect();
        let ty = cx.result_type(op, &operands, &types).map_err(damage)?.unwrap_or_default();
        Ok(scope.add(op, self.flags(op, ty, flags.unwrap_or_else(|| record.or_zero()))?, ty, &operands))
    }

    fn phi(&self, scope: &mut Scope, record: &mut Record) -> Fallible<Inst> {
        let (ty, mut values, mut sources) = (self.ty(record)?, Values::new(), Blocks::new());
        while record.left() >= 2 {
            values.push(self.numbered_value(scope, self.absolute(decode_signed(record.take()?) as u64), ty)?);
            sources.push(scope.block(record)?);
        }
        let phi = scope.add_with_targets(Op::Phi, ty, &values, &sources);
        scope.body.set_flags(phi, self.flags(Op::Phi, ty, record.or_zero())?);
        Ok(phi)
    }

    fn branch(&self, scope: &mut Scope, record: &mut Record) -> Fallible<Inst> {
        let (mut operands, mut targets) = (Values::new(), Blocks::new());
        let op = match record.code {
            RET if record.left() == 0 => return Ok(scope.add(Op::Ret, Flags::NONE, Type::VOID, &[])),
            RET => {
                let value = self.typed_value(scope, record)?;
                return Ok(scope.add(Op::Ret, Flags::NONE, Type::VOID, &[value]));
            }
            UNREACHABLE => return Ok(scope.add(Op::Unreachable, Flags::NONE, Type::VOID, &[])),
            BR if record.left() == 1 => {
                targets.push(scope.block(record)?);
                Op::Br
            }
            BR => {
                targets = blocks(scope, record, 2)?;
                operands.push(self.value(scope, record, Type::I1)?);
                Op::CondBr
            }
            code => {
                let ty = self.ty(record)?;
                operands.push(self.value(scope, record, ty)?);
                targets.extend((code == SWITCH).then(|| scope.block(record)).transpose()?);
                while record.left() > 0 {
                    if code == SWITCH {
                        operands.push(self.numbered_value(scope, record.take()?, ty)?);
                    }
                    targets.push(scope.block(record)?);
                }
                if code == SWITCH { Op::Switch } else { Op::IndirectBr }
            }
        };
        Ok(scope.add_with_targets(op, Type::VOID, &operands, &targets))
    }

    fn alloca(&self, scope: &mut Scope, record: &mut Record) -> Fallible<Inst> {
        let (ty, count_type) = (self.ty(record)?, self.ty(record)?);
        let (count, bits) = (self.numbered_value(scope, record.take()?, count_type)?, record.take()?);
        require(bits & alloca::EXPLICIT_TYPE != 0, "an `alloca` has no type of its own")?;
        let align = required_alignment(bits & 31 | bits >> 8 << 5)?;
        let op = Op::Alloca {
            ty,
            align,
            inalloca: bits & alloca::INALLOCA != 0,
            swifterror: bits & alloca::SWIFTERROR != 0,
        };
        let space = if record.left() > 0 { record.narrow()? } else { scope.alloca_space };
        Ok(scope.add(op, Flags::NONE, self.cx.pointer_type(space), &[count]))
    }

    /// The end of a load or a store.
    #[inline]
    fn access(&self, record: &mut Record) -> Fallible<Access> {
        let (align, volatile) = (required_alignment(record.take()?)?, record.take()? != 0);
        let access = Access { volatile, ..Access::plain(align) };
        if matches!(record.code, ATOMIC_LOAD | ATOMIC_STORE) { self.synchronized(record, access) } else { Ok(access) }
    }

    fn synchronized(&self, record: &mut Record, access: Access) -> Fallible<Access> {
        Ok(Access {
            ordering: ordering(record)?,
            scope: *lookup(&self.sync_scopes, record.take()?, "scope")?,
            ..access
        })
    }

    fn atomic(&self, scope: &mut Scope, record: &mut Record) -> Fallible<Inst> {
        let plain = Access::plain(Align::ONE);
        if record.code == FENCE {
            return Ok(scope.add(Op::Fence(self.synchronized(record, plain)?), Flags::NONE, Type::VOID, &[]));
        }
        let (address, value) = (self.typed_value(scope, record)?, self.typed_value(scope, record)?);
        let ty = scope.body.type_of(value);
        if record.code == ATOMIC_RMW {
            let (operation, volatile) = (ATOMIC_OPERATIONS.decode(record.take()?)?, record.take()? != 0);
            let mut access = self.synchronized(record, Access { volatile, ..plain })?;
            access.align = required_alignment(record.take()?)?;
            return Ok(scope.add(Op::AtomicRmw(operation, access), Flags::NONE, ty, &[address, value]));
        }
        let (new, volatile) = (self.value(scope, record, ty)?, record.take()? != 0);
        let mut access = self.synchronized(record, Access { volatile, ..plain })?;
        let (failure, weak) = (ordering(record)?, record.take()? != 0);
        access.align = required_alignment(record.take()?)?;
        let pair = self.cx.struct_type(&[ty, Type::I1], false);
        Ok(scope.add(Op::CmpXchg { access, failure, weak }, Flags::NONE, pair, &[address, value, new]))
    }

    fn exception_handling(&self, scope: &mut Scope, record: &mut Record) -> Fallible<Inst> {
        if record.code == RESUME {
            let exception = self.typed_value(scope, record)?;
            return Ok(scope.add(Op::Resume, Flags::NONE, Type::VOID, &[exception]));
        }
        if record.code == LANDING_PAD {
            let (ty, cleanup, mut clauses) = (self.ty(record)?, record.take()? != 0, Values::new());
            for _ in 0..record.take()? {
                // Whether it is a filter follows from its type.
                record.take()?;
                clauses.push(self.static_constant(self.absolute(record.take()?))?.into());
            }
            return Ok(scope.add(Op::LandingPad { cleanup }, Flags::NONE, ty, &clauses));
        }
        let mut operands: Values = smallvec![self.value(scope, record, Type::TOKEN)?];
        let (op, ty, targets) = match record.code {
            CATCH_RET => (Op::CatchRet, Type::VOID, blocks(scope, record, 1)?),
            CLEANUP_RET => (Op::CleanupRet, Type::VOID, blocks(scope, record, (record.left() > 0).into())?),
            CATCH_SWITCH => {
                let mut targets = record.take().and_then(|count| blocks(scope, record, count))?;
                let has_unwind = record.left() > 0;
                targets.insert_many(0, blocks(scope, record, has_unwind.into())?);
                (Op::CatchSwitch { has_unwind }, Type::TOKEN, targets)
            }
            code => {
                for _ in 0..record.take()? {
                    operands.push(self.typed_value(scope, record)?);
                }
                let op = if code == CATCH_PAD { Op::CatchPad } else { Op::CleanupPad };
                return Ok(scope.add(op, Flags::NONE, Type::TOKEN, &operands));
            }
        };
        Ok(scope.add_with_targets(op, ty, &operands, &targets))
    }
}
