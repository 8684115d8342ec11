//! The record of each instruction.

use super::constant::{binary_number, cast_number, flag_word};
use super::function::Scope;
use super::global::alignment;
use super::{Operands, Writer};
use crate::format::code::function::*;
use crate::format::{ATOMIC_OPERATIONS, FIRST_INTEGER_PREDICATE, TAILS, alloca, call, encode_signed};
use crate::{Fallible, unsupported};
use lanewright_ir::{Access, AttrKind, AttrList, Block, CallInfo, Inst, Op, Ordering, Type, TypeKind, Value};
use lanewright_text::downgrade;
use std::borrow::Cow;

/// A record in the making.
struct Record<'w, 'a, 'b> {
    writer: &'w mut Writer<'a>,
    scope: &'w mut Scope<'b>,
    out: Operands,
}

impl Writer<'_> {
    pub(super) fn instruction(&mut self, scope: &mut Scope, inst: Inst) -> Fallible {
        let mut record = Record { writer: self, scope, out: Operands::new() };
        let code = record.instruction(inst)?;
        record.finish(code);
        Ok(())
    }
}

impl<'b> Record<'_, '_, 'b> {
    /// A call's arguments and attributes, in the form that the chosen version has for them.
    fn arguments<'i>(&self, inst: Inst, info: &'i CallInfo) -> (Cow<'b, [Value]>, Cow<'i, AttrList>) {
        let body = self.scope.body;
        let mut arguments = Cow::Borrowed(body.call_arguments(inst));
        let Some((place, argument)) = self.writer.restored_argument(body, inst) else {
            return (arguments, Cow::Borrowed(&info.attrs));
        };
        let mut attrs = AttrList::default();
        (attrs.function, attrs.result) = (info.attrs.function, info.attrs.result);
        for (index, &own) in info.attrs.parameters().iter().enumerate() {
            let own = self.writer.cx.without_attrs(own, &[AttrKind::Align]);
            attrs.set_parameter(index + usize::from(index >= place), own);
        }
        arguments.to_mut().insert(place, argument.into());
        (arguments, Cow::Owned(attrs))
    }

    fn finish(&mut self, code: u64) {
        self.scope.out.record(code, &self.out);
        self.out.clear();
    }

    fn words<const N: usize>(&mut self, words: [u64; N]) -> &mut Self {
        self.out.extend(words);
        self
    }

    fn ty(&mut self, ty: Type) -> Fallible<&mut Self> {
        let number = self.writer.ty(ty)?;
        Ok(self.words([number]))
    }

    /// Operands count back from the next value, in 32 bits.
    fn relative(&mut self, number: u64) -> &mut Self {
        self.words([(self.scope.next as u32).wrapping_sub(number as u32).into()])
    }

    /// An operand whose type the reader knows.
    fn value(&mut self, value: Value) -> Fallible<&mut Self> {
        let number = self.writer.absolute(self.scope, value)?;
        Ok(self.relative(number))
    }

    /// Each has its type after it if it is defined later.
    fn typed(&mut self, values: &[Value]) -> Fallible<&mut Self> {
        for &value in values {
            let number = self.writer.absolute(self.scope, value)?;
            self.relative(number);
            if number >= self.scope.next {
                self.ty(self.scope.body.type_of(value))?;
            }
        }
        Ok(self)
    }

    fn blocks(&mut self, blocks: &[Block]) -> &mut Self {
        self.out.extend(blocks.iter().map(|&block| self.scope.blocks[block]));
        self
    }

    /// Left out if there are none.
    fn flags(&mut self, word: u64) -> &mut Self {
        if word == 0 { self } else { self.words([word]) }
    }

    fn synchronization(&mut self, access: Access) -> &mut Self {
        if access.ordering == Ordering::NotAtomic {
            return self;
        }
        let scope = self.writer.sync_scopes.number(access.scope);
        self.words([access.ordering as u64, scope])
    }

    /// The end of a load or a store.
    fn access(&mut self, access: Access) -> &mut Self {
        self.words([alignment(access.align), access.volatile.into()]).synchronization(access)
    }

    /// Gives the code.
    fn instruction(&mut self, inst: Inst) -> Fallible<u64> {
        let (cx, version, body) = (self.writer.cx, self.writer.version, self.scope.body);
        let (op, ty, operands, targets) = (body.op(inst), body.type_of(inst), body.operands(inst), body.targets(inst));
        let flags = flag_word(op, downgrade::flags(op, body.flags(inst), version));
        let atomic =
            |access: Access, plain, atomic| if access.ordering == Ordering::NotAtomic { plain } else { atomic };
        if let Some(info) = body.call_info(inst) {
            return self.call(inst, info, flags);
        }
        let (code, _) = match (op, operands) {
            (Op::Ret, _) => (RET, self.typed(operands)?),
            (Op::Br, _) => (BR, self.blocks(targets)),
            (Op::CondBr, &[condition]) => (BR, self.blocks(targets).value(condition)?),
            (Op::Switch, &[value, ref cases @ ..]) => {
                self.ty(body.type_of(value))?.value(value)?.blocks(&targets[..1]);
                for (&case, &target) in cases.iter().zip(&targets[1..]) {
                    let number = self.writer.absolute(self.scope, case)?;
                    self.words([number]).blocks(&[target]);
                }
                (SWITCH, self)
            }
            (Op::IndirectBr, &[address]) => {
                (INDIRECT_BR, self.ty(body.type_of(address))?.value(address)?.blocks(targets))
            }
            (Op::Unreachable, _) => (UNREACHABLE, self),
            (Op::FNeg, _) => (FNEG, self.typed(operands)?.words([0]).flags(flags)),
            (Op::Freeze, _) => (FREEZE, self.typed(operands)?),
            (Op::Binary(op), &[a, b]) => (BINARY, self.typed(&[a])?.value(b)?.words([binary_number(op)?]).flags(flags)),
            (Op::Cast(cast), _) => {
                (CAST, self.typed(operands)?.ty(ty)?.words([cast_number(cast, version)?]).flags(flags))
            }
            (Op::ICmp(pred), &[a, b]) => {
                (COMPARE, self.typed(&[a])?.value(b)?.words([FIRST_INTEGER_PREDICATE + pred as u64]).flags(flags))
            }
            (Op::FCmp(pred), &[a, b]) => (COMPARE, self.typed(&[a])?.value(b)?.words([pred as u64]).flags(flags)),
            (Op::Select, &[condition, a, b]) => (SELECT, self.typed(&[a])?.value(b)?.typed(&[condition])?.flags(flags)),
            (Op::Phi, _) => {
                self.ty(ty)?;
                for (block, value) in body.incoming(inst) {
                    let distance = self.scope.next as i64 - self.writer.absolute(self.scope, value)? as i64;
                    self.words([encode_signed(distance)]).blocks(&[block]);
                }
                (PHI, self.flags(flags))
            }
            (Op::ExtractElement, _) => (EXTRACT_ELEMENT, self.typed(operands)?),
            (Op::InsertElement, &[vector, lane, index]) => {
                (INSERT_ELEMENT, self.typed(&[vector])?.value(lane)?.typed(&[index])?)
            }
            (Op::Shuffle(lanes), &[a, b]) => {
                let mask = self.writer.shuffle_mask(ty, lanes);
                (SHUFFLE, self.typed(&[a])?.value(b)?.value(mask.into())?)
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), _) => {
                self.typed(operands)?.out.extend(cx.list_items(path).iter().map(|&index| u64::from(index)));
                (if operands.len() == 1 { EXTRACT_VALUE } else { INSERT_VALUE }, self)
            }
            (Op::Gep(element), _) => (GEP, self.words([flags]).ty(element)?.typed(operands)?),
            (Op::Alloca { ty: allocated, align, inalloca, swifterror }, &[count]) => {
                let (number, align) = (self.writer.absolute(self.scope, count)?, alignment(align));
                let markers = (u64::from(inalloca) * alloca::INALLOCA) | (u64::from(swifterror) * alloca::SWIFTERROR);
                let bits = align & 31 | align >> 5 << 8 | markers | alloca::EXPLICIT_TYPE;
                self.ty(allocated)?.ty(body.type_of(count))?.words([number, bits]);
                self.out.extend(cx.address_space(ty).filter(|&space| space != cx.layout().alloca_space).map(u64::from));
                (ALLOCA, self)
            }
            (Op::Load(access), _) => (atomic(access, LOAD, ATOMIC_LOAD), self.typed(operands)?.ty(ty)?.access(access)),
            (Op::Store(access), &[value, address]) => {
                (atomic(access, STORE, ATOMIC_STORE), self.typed(&[address, value])?.access(access))
            }
            (Op::Fence(access), _) => (FENCE, self.synchronization(access)),
            (Op::CmpXchg { access, failure, weak }, &[address, expected, new]) => {
                self.typed(&[address, expected])?.value(new)?.words([access.volatile.into()]).synchronization(access);
                (CMPXCHG, self.words([failure as u64, weak.into(), alignment(access.align)]))
            }
            (Op::AtomicRmw(operation, access), _) => {
                self.typed(operands)?.words([ATOMIC_OPERATIONS.encode(operation)?, access.volatile.into()]);
                (ATOMIC_RMW, self.synchronization(access).words([alignment(access.align)]))
            }
            (Op::VaArg, &[list]) => (VA_ARG, self.ty(body.type_of(list))?.value(list)?.ty(ty)?),
            _ => return self.exception_handling(inst),
        };
        Ok(code)
    }

    fn exception_handling(&mut self, inst: Inst) -> Fallible<u64> {
        let (cx, body) = (self.writer.cx, self.scope.body);
        let (op, operands, targets) = (body.op(inst), body.operands(inst), body.targets(inst));
        let (code, _) = match (op, operands) {
            (Op::Resume, _) => (RESUME, self.typed(operands)?),
            (Op::LandingPad { cleanup }, _) => {
                self.ty(body.type_of(inst))?.words([cleanup.into(), operands.len() as u64]);
                for &clause in operands {
                    let is_filter = matches!(cx.type_kind(body.type_of(clause)), TypeKind::Array { .. });
                    self.words([is_filter.into()]).typed(&[clause])?;
                }
                (LANDING_PAD, self)
            }
            (Op::CatchRet, &[pad]) => (CATCH_RET, self.value(pad)?.blocks(targets)),
            (Op::CleanupRet, &[pad]) => (CLEANUP_RET, self.value(pad)?.blocks(targets)),
            (Op::CatchSwitch { has_unwind }, &[parent]) => {
                let (unwind, handlers) = targets.split_at(has_unwind.into());
                (CATCH_SWITCH, self.value(parent)?.words([handlers.len() as u64]).blocks(handlers).blocks(unwind))
            }
            (Op::CatchPad | Op::CleanupPad, &[parent, ref arguments @ ..]) => {
                let code = if op == Op::CatchPad { CATCH_PAD } else { CLEANUP_PAD };
                (code, self.value(parent)?.words([arguments.len() as u64]).typed(arguments)?)
            }
            _ => return Err(unsupported("a malformed instruction")),
        };
        Ok(code)
    }

    fn call(&mut self, inst: Inst, info: &CallInfo, flags: u64) -> Fallible<u64> {
        let body = self.scope.body;
        let (op, arguments, targets) = (body.op(inst), body.call_arguments(inst), body.targets(inst));
        let mut bundled = &body.operands(inst)[arguments.len()..];
        for &(tag, count) in &info.bundles {
            let (number, operands);
            (number, (operands, bundled)) = (self.writer.bundle_tags.number(tag), bundled.split_at(count as usize));
            self.words([number]).typed(operands)?.finish(BUNDLE);
        }
        let (arguments, attrs) = self.arguments(inst, info);
        let (attrs, convention) = (self.writer.attribute_list(&attrs)?, u64::from(info.convention));
        if convention > call::MAX_CONVENTION {
            return Err(unsupported(format!("calling convention {convention}")));
        }
        let markers = convention << 1 | call::EXPLICIT_TYPE | TAILS.encode(info.tail)?;
        let (code, _) = match op {
            Op::Invoke(_) => (INVOKE, self.words([attrs, convention | call::INVOKE_EXPLICIT_TYPE]).blocks(targets)),
            Op::CallBr(_) => {
                let (default, others) = targets.split_at(1);
                (CALL_BR, self.words([attrs, markers]).blocks(default).words([others.len() as u64]).blocks(others))
            }
            _ if flags == 0 => (CALL, self.words([attrs, markers])),
            _ => (CALL, self.words([attrs, markers | call::HAS_FLAGS, flags])),
        };
        let (known, ty) = match (op.intrinsic(), body.callee(inst).and_then(Value::as_constant)) {
            (Some(intrinsic), _) => {
                let (number, ty) = self.writer.globals.intrinsic(body, inst, intrinsic);
                (Some(number), ty)
            }
            (None, constant) => (constant.map(|callee| self.writer.callee(callee, info.ty)).transpose()?, info.ty),
        };
        self.ty(ty)?;
        match known {
            Some(number) => self.relative(number),
            None => self.typed(body.callee(inst).as_slice())?,
        };
        let parameters = self.writer.cx.signature(ty).1;
        for (&parameter, &argument) in parameters.iter().zip(arguments.iter()) {
            let number = match parameter {
                Type::METADATA => self.writer.wrapper(self.scope, argument)?,
                _ => self.writer.absolute(self.scope, argument)?,
            };
            self.relative(number);
        }
        self.typed(&arguments[parameters.len()..]).map(|_| code)
    }
}
