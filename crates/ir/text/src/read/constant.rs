//! Constants and constant expressions.

use super::lexer::{self, Kind};
use super::types::Written;
use super::{Read, Reader, fail, failure};
use crate::print_type;
use lanewright_ir::{
    BinOp, CastOp, Constant, ConstantKind, Context, Flags, FloatPred, GlobalId, InlineAsm, IntPred, List, Op, Type,
    TypeKind, Value,
};
use smallvec::SmallVec;

/// A shuffle's mask is held lane by lane.
const MAX_SHUFFLE_LANES: u32 = 1 << 16;

type Constants = SmallVec<[Constant; 8]>;

impl<'a> Reader<'a> {
    pub(super) fn typed_constant(&mut self) -> Read<Constant> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[cold]
    pub(super) fn mismatch<T>(&self, start: usize, what: &str, found: Type, expected: Type) -> Read<T> {
        let (found, expected) = (print_type(self.cx, found), print_type(self.cx, expected));
        fail(start, format!("{what} has type `{found}`, but `{expected}` is expected"))
    }

    /// A constant in a place where no instruction can stand in for it.
    pub(super) fn static_constant(&mut self, ty: Type) -> Read<Constant> {
        let start = self.token.start;
        let constant = self.constant(ty)?;
        self.check_static(constant, start)
    }

    pub(super) fn check_static(&self, constant: Constant, start: usize) -> Read<Constant> {
        if self.expressions.needs_instructions(constant) {
            return fail(start, "LLVM has removed this kind of constant expression, and its value is not known here");
        }
        Ok(constant)
    }

    pub(super) fn global_id(&mut self) -> Read<GlobalId> {
        let token = self.take(Kind::Global, "a global")?;
        let number = token.text.is_empty().then(|| self.unnamed_globals.get(&token.start)).flatten();
        let id = number.map_or_else(|| self.id(token), |&number| super::Id::Number(number));
        self.globals.get(&id).copied().ok_or_else(|| failure(token.start, format!("`@{id}` is not defined")))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Read<Constant> {
        let (cx, start) = (self.cx, self.token.start);
        let constant = match self.token.kind {
            Kind::Integer => return self.integer(ty),
            Kind::Float => return self.float(ty),
            Kind::Global if cx.is_pointer(ty) => return Ok(cx.constant(ty, ConstantKind::Global(self.global_id()?))),
            Kind::Global => return self.mismatch(start, "a global", Type::PTR, ty),
            Kind::Punctuation(b'[' | b'{' | b'<') => return self.nested(|reader| reader.aggregate(ty)),
            Kind::Word if !matches!(ty, Type::LABEL | Type::METADATA) => self.keyword_constant(ty)?,
            _ => return self.expected("a value"),
        };
        let found = cx.constant_type(constant);
        if found == ty { Ok(constant) } else { self.mismatch(start, "the constant", found, ty) }
    }

    fn keyword_constant(&mut self, ty: Type) -> Read<Constant> {
        let cx = self.cx;
        let constant = match self.token.word() {
            "true" => Constant::TRUE,
            "false" => Constant::FALSE,
            "null" => cx.constant(if cx.is_pointer(ty) { ty } else { Type::PTR }, ConstantKind::Zero),
            "none" => cx.zero(Type::TOKEN),
            "zeroinitializer" => cx.zero(ty),
            "undef" => cx.undef(ty),
            "poison" => cx.poison(ty),
            _ => return self.nested(|reader| reader.compound_constant(ty)),
        };
        self.advance();
        Ok(constant)
    }

    fn compound_constant(&mut self, ty: Type) -> Read<Constant> {
        let (cx, start) = (self.cx, self.token.start);
        let pointer = if cx.is_pointer(ty) { ty } else { Type::PTR };
        let wrapper = |word: &str| ["dso_local_equivalent", "no_cfi"].into_iter().find(|&known| known == word);
        if self.eat_word("c") {
            Ok(cx.bytes(&lexer::unescape(self.take(Kind::String, "a string")?.text)))
        } else if self.eat_word("splat") {
            let element = self.parenthesized(Self::typed_constant)?;
            if !cx.is_vector(ty) || cx.scalar_type(ty) != cx.constant_type(element) {
                return fail(start, "a splat makes a vector of its operand's type");
            }
            Ok(self.expressions.composite(cx, cx.broadcast(ty, element)))
        } else if self.eat_word("blockaddress") {
            self.expect(b'(')?;
            let function = self.global_id()?;
            self.expect(b',')?;
            let block = self.addressed_block(function)?;
            self.expect(b')').map(|()| cx.constant(pointer, ConstantKind::BlockAddress(function, block)))
        } else if let Some(keyword) = self.keyword(wrapper) {
            let global = cx.constant(pointer, ConstantKind::Global(self.global_id()?));
            Ok(cx.constant(pointer, ConstantKind::Wrapper(keyword, [global].into())))
        } else if self.eat_word("ptrauth") {
            self.expect(b'(')?;
            let operands = self.constants(b')')?;
            let types = operands.iter().map(|&operand| cx.constant_type(operand));
            if operands.len() < 2 || !types.take(3).eq([pointer, Type::I32, Type::I64].into_iter().take(operands.len()))
            {
                return fail(start, "`ptrauth` takes a pointer, an i32 key, and then an i64 and a pointer");
            }
            operands.iter().try_for_each(|&operand| self.check_static(operand, start).map(drop))?;
            Ok(cx.constant(pointer, ConstantKind::Wrapper("ptrauth", operands[..].into())))
        } else {
            Ok(self.expression()?.0)
        }
    }

    pub(super) fn inline_asm(&mut self) -> Read<Constant> {
        let [side_effect, align_stack, intel_dialect, can_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let code = self.string()?;
        self.expect(b',')?;
        let asm = InlineAsm { code, constraints: self.string()?, side_effect, align_stack, intel_dialect, can_unwind };
        Ok(self.cx.constant(Type::PTR, ConstantKind::Asm(asm)))
    }

    fn constants(&mut self, close: u8) -> Read<Constants> {
        let mut members = Constants::new();
        self.list(close, |reader| reader.typed_constant().map(|member| members.push(member)))?;
        Ok(members)
    }

    fn aggregate(&mut self, ty: Type) -> Read<Constant> {
        let (cx, start) = (self.cx, self.token.start);
        let brackets: &[u8] = match cx.shape(ty) {
            TypeKind::Array { .. } => b"[]",
            TypeKind::Vector { scalable: false, .. } => b"<>",
            TypeKind::Struct { packed: false, .. } => b"{}",
            TypeKind::Struct { packed: true, .. } => b"<{}>",
            _ => return fail(start, format!("a value of type `{}` has no members", print_type(cx, ty))),
        };
        let (open, close) = brackets.split_at(brackets.len() / 2);
        open.iter().try_for_each(|&bracket| self.expect(bracket))?;
        let members = self.constants(close[0])?;
        close[1..].iter().try_for_each(|&bracket| self.expect(bracket))?;
        if let Some(count) = cx.member_count(ty).filter(|&count| count != members.len() as u64) {
            return fail(start, format!("the constant has {} members, but its type has {count}", members.len()));
        }
        for (index, &member) in (0..).zip(&members) {
            let (found, expected) = (cx.constant_type(member), cx.member_type(ty, index).unwrap_or_default());
            if found != expected {
                return self.mismatch(start, &format!("member {index}"), found, expected);
            }
        }
        Ok(self.expressions.composite(cx, cx.aggregate(ty, &members)))
    }

    /// Also gives the pointee of a cast to a typed pointer.
    pub(super) fn expression(&mut self) -> Read<(Constant, Option<Type>)> {
        let (cx, start) = (self.cx, self.token.start);
        let no_list = cx.list(&[]);
        let mut op = self.expect_keyword("a value", |word| match word {
            "getelementptr" => Some(Op::Gep(Type::VOID)),
            "icmp" => Some(Op::ICmp(IntPred::Eq)),
            "fcmp" => Some(Op::FCmp(FloatPred::False)),
            "fneg" => Some(Op::FNeg),
            "select" => Some(Op::Select),
            "extractelement" => Some(Op::ExtractElement),
            "insertelement" => Some(Op::InsertElement),
            "shufflevector" => Some(Op::Shuffle(no_list)),
            "extractvalue" => Some(Op::ExtractValue(no_list)),
            "insertvalue" => Some(Op::InsertValue(no_list)),
            _ => CastOp::from_keyword(word).map(Op::Cast).or(BinOp::from_keyword(word).map(Op::Binary)),
        })?;
        let flags = self.flags();
        op = self.predicate(op)?;
        let in_range = if self.eat_word("inrange") { Some(self.offset_range()?) } else { None };
        self.expect(b'(')?;
        let mut operands = Constants::new();
        if let Op::Gep(_) = op {
            let (element, base) = self.accessed_type()?;
            op = Op::Gep(element);
            operands.push(self.constant(base)?);
        } else {
            operands.push(self.typed_constant()?);
        }
        let mut path = Vec::new();
        while self.eat(b',') {
            // The old marker on an index promised less than nothing does.
            self.eat_word("inrange");
            match op {
                Op::ExtractValue(_) | Op::InsertValue(_) if self.token.kind == Kind::Integer => {
                    path.push(self.number()?)
                }
                _ => operands.push(self.typed_constant()?),
            }
        }
        let mut result = Written::from(Type::VOID);
        match op {
            Op::Cast(cast) if operands.len() == 1 => {
                self.expect_word("to")?;
                result = self.value_type()?;
                op = Op::Cast(self.cast(cast, cx.constant_type(operands[0]), result.ty, start)?);
            }
            Op::Cast(_) => return fail(start, "a cast has one operand"),
            Op::Shuffle(_) => op = Op::Shuffle(self.shuffle_lanes(operands.pop().unwrap_or(Constant::FALSE), start)?),
            Op::ExtractValue(_) => op = Op::ExtractValue(cx.list(&path)),
            Op::InsertValue(_) => op = Op::InsertValue(cx.list(&path)),
            _ => {}
        }
        self.expect(b')')?;
        let values: SmallVec<[Value; 8]> = operands.iter().map(|&operand| operand.into()).collect();
        let types: SmallVec<[Type; 8]> = operands.iter().map(|&operand| cx.constant_type(operand)).collect();
        let ty = cx.result_type(op, &values, &types).map_err(|rule| failure(start, rule))?.unwrap_or(result.ty);
        self.check_flags(op, ty, flags, start)?;
        if let Op::Gep(element) = op {
            let field = |index| cx.as_int(index).unwrap_or(0) as u64;
            let indices = operands.iter().skip(2);
            result.pointee = indices.copied().try_fold(element, |outer, index| cx.member_type(outer, field(index)));
        }
        Ok((self.expressions.build(cx, op, flags, ty, &operands, in_range), result.pointee))
    }

    #[inline]
    pub(super) fn check_flags(&self, op: Op, ty: Type, flags: Flags, start: usize) -> Read {
        let is_allowed = flags == Flags::NONE || self.cx.allowed_flags(op, ty).has(flags);
        if is_allowed { Ok(()) } else { fail(start, "the operation cannot have these flags") }
    }

    /// Completes a comparison.
    pub(super) fn predicate(&mut self, op: Op) -> Read<Op> {
        match op {
            Op::ICmp(_) => self.expect_keyword("a comparison such as `eq`", IntPred::from_keyword).map(Op::ICmp),
            Op::FCmp(_) => self.expect_keyword("a comparison such as `oeq`", FloatPred::from_keyword).map(Op::FCmp),
            _ => Ok(op),
        }
    }

    /// The start of a load or a `getelementptr`: the type accessed and that of the pointer. Before LLVM 3.7 only the
    /// second was written.
    #[inline]
    pub(super) fn accessed_type(&mut self) -> Read<(Type, Type)> {
        let first = self.any_type()?;
        self.has_explicit_types = Some(self.is(b','));
        match first.pointee {
            Some(pointee) if !self.is(b',') => Ok((pointee, first.ty)),
            _ => self.expect(b',').and_then(|()| Ok((first.ty, self.ty()?))),
        }
    }

    /// Before LLVM 3.4 a bitcast could change the address space.
    pub(super) fn cast(&self, op: CastOp, from: Type, to: Type, start: usize) -> Read<CastOp> {
        let is_old = |_: &_| op == CastOp::BitCast && self.has_typed_pointers;
        match self.cx.check_cast(op, from, to) {
            Ok(()) => Ok(op),
            Err(rule) => match self.cx.check_cast(CastOp::AddrSpaceCast, from, to).ok().filter(is_old) {
                Some(()) => Ok(CastOp::AddrSpaceCast),
                None => {
                    fail(start, format!("{rule}: `{}` to `{}`", print_type(self.cx, from), print_type(self.cx, to)))
                }
            },
        }
    }

    pub(super) fn shuffle_lanes(&self, mask: Constant, start: usize) -> Read<List> {
        shuffle_lanes(self.cx, mask).map_err(|rule| failure(start, rule))
    }
}

/// The lanes that a shuffle's mask names.
pub fn shuffle_lanes(cx: &Context, mask: Constant) -> Result<List, String> {
    let ty = cx.constant_type(mask);
    let lane = |index: u32| match cx.member(mask, index.into())? {
        lane if cx.is_undef_or_poison(lane) => Some(List::POISON_LANE),
        lane => cx.as_int(lane).map(|lane| lane as u32).filter(|&lane| lane != List::POISON_LANE),
    };
    let lanes: Option<SmallVec<[u32; 16]>> = match cx.vector_shape(ty) {
        Some((count, _)) if count > MAX_SHUFFLE_LANES => {
            return Err(format!("the shuffle has more than the limit of {MAX_SHUFFLE_LANES} lanes"));
        }
        Some((_, true)) if !cx.is_zero(mask) && !cx.is_undef_or_poison(mask) => None,
        Some((count, _)) if cx.scalar_type(ty) == Type::I32 => (0..count).map(lane).collect(),
        _ => None,
    };
    lanes.map(|lanes| cx.list(&lanes)).ok_or_else(|| "the mask must be a constant vector of i32".to_owned())
}
