//! Instructions other than calls.

use super::function::Scope;
use super::lexer::Kind;
use super::{Read, Reader, fail, failure};
use lanewright_ir::{
    Access, Align, BinOp, Block, CastOp, Flags, FloatPred, Inst, IntPred, Name, Op, Ordering, RmwOp, Tail, Type, Value,
};
use smallvec::{SmallVec, smallvec};

pub type Values = SmallVec<[Value; 8]>;
pub type Blocks = SmallVec<[Block; 4]>;

impl<'a> Reader<'a> {
    /// Nothing for a call of a debug intrinsic, which becomes a record.
    pub(super) fn instruction(&mut self, scope: &mut Scope<'a>) -> Read<Option<Inst>> {
        // LLVM 3.0 could put `volatile` first.
        let volatile = self.eat_word("volatile");
        let opcode = self.take(Kind::Word, "an instruction")?;
        let start = opcode.start;
        let inst = match opcode.word() {
            "load" => self.load(scope, volatile)?,
            "store" => self.store(scope, volatile)?,
            "call" => return self.call(scope, Tail::None),
            "br" => self.branch(scope)?,
            "alloca" => self.alloca(scope)?,
            "getelementptr" => {
                let flags = self.flags();
                let (element, base) = self.accessed_type()?;
                let mut operands: Values = smallvec![self.value(scope, base)?];
                while self.eat_operand_comma() {
                    operands.push(self.typed_value(scope)?);
                }
                self.computation(scope, Op::Gep(element), flags, &operands, start)?
            }
            "icmp" => self.binary(scope, Op::ICmp(IntPred::Eq), start)?,
            "fcmp" => self.binary(scope, Op::FCmp(FloatPred::False), start)?,
            "ret" => {
                let ty = self.any_type()?.ty;
                let value = if ty == Type::VOID { None } else { Some(self.value(scope, ty)?) };
                scope.add(Op::Ret, Flags::NONE, Type::VOID, value.as_slice())
            }
            "phi" => self.phi(scope, start)?,
            "tail" => return self.expect_word("call").and_then(|()| self.call(scope, Tail::Tail)),
            "musttail" => return self.expect_word("call").and_then(|()| self.call(scope, Tail::MustTail)),
            "notail" => return self.expect_word("call").and_then(|()| self.call(scope, Tail::NoTail)),
            "select" => self.fixed_operands(scope, Op::Select, 3, start)?,
            "fneg" => self.fixed_operands(scope, Op::FNeg, 1, start)?,
            "freeze" => self.fixed_operands(scope, Op::Freeze, 1, start)?,
            "extractelement" => self.fixed_operands(scope, Op::ExtractElement, 2, start)?,
            "insertelement" => self.fixed_operands(scope, Op::InsertElement, 3, start)?,
            "shufflevector" => {
                let operands = self.operands(scope, 2)?;
                self.expect(b',')?;
                let mask = self.typed_constant()?;
                self.computation(scope, Op::Shuffle(self.shuffle_lanes(mask, start)?), Flags::NONE, &operands, start)?
            }
            word @ ("extractvalue" | "insertvalue") => {
                let inserts = word == "insertvalue";
                let operands = self.operands(scope, 1 + usize::from(inserts))?;
                let mut path = SmallVec::<[u32; 4]>::new();
                while self.eat_operand_comma() {
                    path.push(self.number()?);
                }
                let op = if inserts { Op::InsertValue } else { Op::ExtractValue }(self.cx.list(&path));
                self.computation(scope, op, Flags::NONE, &operands, start)?
            }
            "unreachable" => scope.add(Op::Unreachable, Flags::NONE, Type::VOID, &[]),
            "switch" => self.switch(scope)?,
            "indirectbr" => {
                let address = self.typed_value(scope)?;
                self.expect(b',')?;
                let targets = self.targets(scope)?;
                scope.add_with_targets(Op::IndirectBr, Type::VOID, &[address], &targets)
            }
            "invoke" => self.invoke(scope, false)?,
            "callbr" => self.invoke(scope, true)?,
            "fence" => {
                let access = self.ordering(Access::plain(Align::ONE))?;
                scope.add(Op::Fence(access), Flags::NONE, Type::VOID, &[])
            }
            "cmpxchg" => self.compare_exchange(scope)?,
            "atomicrmw" => self.read_modify_write(scope)?,
            "va_arg" => {
                let list = self.typed_value(scope)?;
                self.expect(b',')?;
                let ty = self.ty()?;
                scope.add(Op::VaArg, Flags::NONE, ty, &[list])
            }
            word => match (BinOp::from_keyword(word), CastOp::from_keyword(word)) {
                (Some(op), _) => self.binary(scope, Op::Binary(op), start)?,
                (_, Some(op)) => self.conversion(scope, op, start)?,
                _ => self.exception_handling(scope, word, start)?,
            },
        };
        Ok(Some(inst))
    }

    /// An instruction whose operands decide its type.
    #[inline]
    fn computation(&self, scope: &mut Scope, op: Op, flags: Flags, operands: &[Value], start: usize) -> Read<Inst> {
        let types: SmallVec<[Type; 8]> = operands.iter().map(|&operand| scope.body.type_of(operand)).collect();
        let ty = self.cx.result_type(op, operands, &types).map_err(|rule| failure(start, rule))?.unwrap_or_default();
        self.check_flags(op, ty, flags, start)?;
        Ok(scope.add(op, flags, ty, operands))
    }

    #[inline]
    fn operands(&mut self, scope: &mut Scope<'a>, count: usize) -> Read<Values> {
        let mut operands: Values = smallvec![self.typed_value(scope)?];
        while operands.len() < count {
            self.expect(b',')?;
            operands.push(self.typed_value(scope)?);
        }
        Ok(operands)
    }

    fn fixed_operands(&mut self, scope: &mut Scope<'a>, op: Op, count: usize, start: usize) -> Read<Inst> {
        let flags = self.flags();
        let operands = self.operands(scope, count)?;
        self.computation(scope, op, flags, &operands, start)
    }

    fn binary(&mut self, scope: &mut Scope<'a>, op: Op, start: usize) -> Read<Inst> {
        let flags = self.flags();
        let op = self.predicate(op)?;
        let ty = self.ty()?;
        let left = self.value(scope, ty)?;
        self.expect(b',')?;
        let right = self.value(scope, ty)?;
        self.computation(scope, op, flags, &[left, right], start)
    }

    fn conversion(&mut self, scope: &mut Scope<'a>, op: CastOp, start: usize) -> Read<Inst> {
        let flags = self.flags();
        let value = self.typed_value(scope)?;
        self.expect_word("to")?;
        let ty = self.ty()?;
        let op = Op::Cast(self.cast(op, scope.body.type_of(value), ty, start)?);
        self.check_flags(op, ty, flags, start)?;
        Ok(scope.add(op, flags, ty, &[value]))
    }

    fn phi(&mut self, scope: &mut Scope<'a>, start: usize) -> Read<Inst> {
        let flags = self.flags();
        let ty = self.ty()?;
        let (mut values, mut blocks) = (Values::new(), Blocks::new());
        while if values.is_empty() { self.is(b'[') } else { self.eat_operand_comma() } {
            self.expect(b'[')?;
            values.push(self.value(scope, ty)?);
            self.expect(b',')?;
            blocks.push(self.block_name(scope)?);
            self.expect(b']')?;
        }
        self.check_flags(Op::Phi, ty, flags, start)?;
        let phi = scope.add_with_targets(Op::Phi, ty, &values, &blocks);
        scope.body.set_flags(phi, flags);
        Ok(phi)
    }

    fn branch(&mut self, scope: &mut Scope<'a>) -> Read<Inst> {
        if self.token.word() == "label" {
            let target = self.target(scope)?;
            return Ok(scope.add_with_targets(Op::Br, Type::VOID, &[], &[target]));
        }
        let condition = self.typed_value(scope)?;
        let mut target = || self.expect(b',').and_then(|()| self.target(scope));
        let targets = [target()?, target()?];
        Ok(scope.add_with_targets(Op::CondBr, Type::VOID, &[condition], &targets))
    }

    fn switch(&mut self, scope: &mut Scope<'a>) -> Read<Inst> {
        let (mut values, mut targets) = (Values::new(), Blocks::new());
        while values.is_empty() || !self.eat(b']') {
            values.push(self.typed_value(scope)?);
            self.expect(b',')?;
            targets.push(self.target(scope)?);
            if values.len() == 1 {
                self.expect(b'[')?;
            }
        }
        Ok(scope.add_with_targets(Op::Switch, Type::VOID, &values, &targets))
    }

    /// `[label %a, label %b]`
    pub(super) fn targets(&mut self, scope: &mut Scope<'a>) -> Read<Blocks> {
        let mut targets = Blocks::new();
        self.expect(b'[')?;
        self.list(b']', |reader| reader.target(scope).map(|target| targets.push(target)))?;
        Ok(targets)
    }

    fn alloca(&mut self, scope: &mut Scope<'a>) -> Read<Inst> {
        let (inalloca, swifterror) = (self.eat_word("inalloca"), self.eat_word("swifterror"));
        let ty = self.ty()?;
        let (mut count, mut align, mut space) = (None, None, 0);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = self.alignment()?;
            } else if let Some(written) = self.address_space()? {
                space = written;
            } else {
                count = Some(self.typed_value(scope)?);
            }
        }
        let op = Op::Alloca { ty, align: align.unwrap_or_else(|| self.cx.preferred_align(ty)), inalloca, swifterror };
        let count = count.unwrap_or_else(|| self.cx.int(Type::I32, 1).into());
        Ok(scope.add(op, Flags::NONE, self.cx.pointer_type(space), &[count]))
    }

    fn ordering(&mut self, access: Access) -> Read<Access> {
        let mut scope = if self.eat_word("singlethread") { self.cx.name("singlethread") } else { Name::EMPTY };
        if self.eat_word("syncscope") {
            scope = self.parenthesized(Self::string)?;
        }
        Ok(Access {
            scope,
            ordering: self.expect_keyword("an ordering such as `seq_cst`", Ordering::from_keyword)?,
            ..access
        })
    }

    #[inline]
    fn trailing_alignment(&mut self) -> Read<Option<Align>> {
        if self.eat_operand_comma() { self.expect_word("align").and_then(|()| self.alignment()) } else { Ok(None) }
    }

    /// What follows the address of a load or a store of `ty`.
    #[inline]
    fn access(&mut self, ty: Type, atomic: bool, volatile: bool) -> Read<Access> {
        let mut access = Access { volatile, ..Access::plain(Align::ONE) };
        if atomic {
            access = self.ordering(access)?;
        }
        Ok(Access { align: self.trailing_alignment()?.unwrap_or_else(|| self.cx.abi_align(ty)), ..access })
    }

    fn load(&mut self, scope: &mut Scope<'a>, volatile: bool) -> Read<Inst> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile") || volatile);
        let (ty, pointer) = self.accessed_type()?;
        let address = self.value(scope, pointer)?;
        let access = self.access(ty, atomic, volatile)?;
        Ok(scope.add(Op::Load(access), Flags::NONE, ty, &[address]))
    }

    fn store(&mut self, scope: &mut Scope<'a>, volatile: bool) -> Read<Inst> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile") || volatile);
        let operands = self.operands(scope, 2)?;
        let access = self.access(scope.body.type_of(operands[0]), atomic, volatile)?;
        Ok(scope.add(Op::Store(access), Flags::NONE, Type::VOID, &operands))
    }

    fn natural_alignment(&mut self, ty: Type) -> Read<Align> {
        Ok(self.trailing_alignment()?.unwrap_or_else(|| Align::of(self.cx.store_size(ty).max(1))))
    }

    fn compare_exchange(&mut self, scope: &mut Scope<'a>) -> Read<Inst> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let operands = self.operands(scope, 3)?;
        let ty = scope.body.type_of(operands[1]);
        let mut access = self.ordering(Access { volatile, ..Access::plain(Align::ONE) })?;
        let written = self.keyword(Ordering::from_keyword);
        access.align = self.natural_alignment(ty)?;
        let failure = written.unwrap_or(match access.ordering {
            Ordering::AcqRel => Ordering::Acquire,
            Ordering::Release => Ordering::Monotonic,
            other => other,
        });
        let pair = self.cx.struct_type(&[ty, Type::I1], false);
        let inst = scope.add(Op::CmpXchg { access, failure, weak }, Flags::NONE, pair, &operands);
        // Before LLVM 3.5 it had one ordering, and gave only the old value.
        Ok(match written {
            Some(_) => inst,
            None => scope.add(Op::ExtractValue(self.cx.list(&[0])), Flags::NONE, ty, &[inst.into()]),
        })
    }

    fn read_modify_write(&mut self, scope: &mut Scope<'a>) -> Read<Inst> {
        let volatile = self.eat_word("volatile");
        let operation = self.expect_keyword("an operation such as `add`", RmwOp::from_keyword)?;
        let operands = self.operands(scope, 2)?;
        let ty = scope.body.type_of(operands[1]);
        let mut access = self.ordering(Access { volatile, ..Access::plain(Align::ONE) })?;
        access.align = self.natural_alignment(ty)?;
        Ok(scope.add(Op::AtomicRmw(operation, access), Flags::NONE, ty, &operands))
    }

    fn pad_operand(&mut self, scope: &mut Scope<'a>, keyword: &str) -> Read<Value> {
        self.expect_word(keyword)?;
        self.value(scope, Type::TOKEN)
    }

    /// `unwind label %block`, or `unwind to caller`.
    fn unwind_target(&mut self, scope: &mut Scope<'a>) -> Read<Option<Block>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| None) } else { self.target(scope).map(Some) }
    }

    fn exception_handling(&mut self, scope: &mut Scope<'a>, opcode: &str, start: usize) -> Read<Inst> {
        Ok(match opcode {
            "landingpad" => {
                let ty = self.ty()?;
                if self.eat_word("personality") {
                    scope.personality = Some(self.typed_constant()?);
                }
                let (cleanup, mut clauses) = (self.eat_word("cleanup"), Values::new());
                while self.eat_word("catch") || self.eat_word("filter") {
                    let ty = self.ty()?;
                    clauses.push(self.static_constant(ty)?.into());
                }
                scope.add(Op::LandingPad { cleanup }, Flags::NONE, ty, &clauses)
            }
            "resume" => {
                let exception = self.typed_value(scope)?;
                scope.add(Op::Resume, Flags::NONE, Type::VOID, &[exception])
            }
            // LLVM 3.0's way to go on unwinding named no exception.
            "unwind" => {
                let exception = self.cx.undef(crate::upgrade::exception_type(self.cx));
                self.has_typed_pointers = true;
                scope.add(Op::Resume, Flags::NONE, Type::VOID, &[exception.into()])
            }
            "catchswitch" => {
                let parent = self.pad_operand(scope, "within")?;
                let mut targets = self.targets(scope)?;
                let unwind = self.unwind_target(scope)?;
                targets.insert_many(0, unwind);
                scope.add_with_targets(
                    Op::CatchSwitch { has_unwind: unwind.is_some() },
                    Type::TOKEN,
                    &[parent],
                    &targets,
                )
            }
            "catchpad" | "cleanuppad" => {
                let mut operands: Values = smallvec![self.pad_operand(scope, "within")?];
                self.expect(b'[')?;
                self.list(b']', |reader| reader.argument(scope).map(|argument| operands.push(argument.value)))?;
                let op = if opcode == "catchpad" { Op::CatchPad } else { Op::CleanupPad };
                scope.add(op, Flags::NONE, Type::TOKEN, &operands)
            }
            "catchret" => {
                let pad = self.pad_operand(scope, "from")?;
                self.expect_word("to")?;
                let target = self.target(scope)?;
                scope.add_with_targets(Op::CatchRet, Type::VOID, &[pad], &[target])
            }
            "cleanupret" => {
                let pad = self.pad_operand(scope, "from")?;
                let unwind = self.unwind_target(scope)?;
                scope.add_with_targets(Op::CleanupRet, Type::VOID, &[pad], unwind.as_slice())
            }
            _ => return fail(start, format!("`{opcode}` is not an instruction")),
        })
    }
}
