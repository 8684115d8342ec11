//! Types. A typed pointer becomes `ptr`, but what it pointed to is at hand for the old forms that leave a type out.

use super::lexer::{Kind, Token};
use super::{MAX_NESTING, Read, Reader, fail};
use lanewright_ir::{FloatKind, Type, TypeKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub const MAX_INT_BITS: u64 = 1 << 23;

/// A type as it is written.
#[derive(Clone, Copy)]
pub struct Written {
    pub ty: Type,
    /// Of a typed pointer, or of a vector of them.
    pub pointee: Option<Type>,
}

impl From<Type> for Written {
    fn from(ty: Type) -> Written {
        Written { ty, pointee: None }
    }
}

#[derive(Clone, Copy)]
pub enum Named {
    Known(Written),
    /// Another name for the type at this offset.
    Alias(usize),
}

impl<'a> Reader<'a> {
    pub(super) fn named_types(&mut self, names: &[Token<'a>]) -> Read {
        let mut structs = Vec::new();
        for &token in names {
            self.seek(token.end);
            self.advance();
            self.expect_word("type")?;
            let is_opaque = self.token.word() == "opaque";
            let has_fields = self.is(b'{') || (self.is(b'<') && self.peek().kind == Kind::Punctuation(b'{'));
            let id = self.id(token);
            let mut named = Named::Alias(self.token.start);
            if is_opaque || has_fields {
                let ty = self.cx.new_named_struct(self.name_of(id));
                structs.extend(has_fields.then_some((ty, self.token.start)));
                named = Named::Known(ty.into());
            }
            if self.types.insert(id, named).is_some() {
                return fail(token.start, format!("the type `%{id}` is defined twice"));
            }
        }
        for &(ty, start) in &structs {
            self.seek(start);
            self.cx.set_struct_body(ty, self.base_type()?.ty);
        }
        let mut depths = FxHashMap::default();
        for (ty, start) in structs {
            if self.type_depth(ty, MAX_NESTING, &mut depths).is_none() {
                return fail(start, format!("the type holds itself, or nests deeper than the limit of {MAX_NESTING}"));
            }
        }
        Ok(())
    }

    /// Nothing if it is more than `limit`.
    fn type_depth(&self, ty: Type, limit: u32, known: &mut FxHashMap<Type, u32>) -> Option<u32> {
        let members = match self.cx.shape(ty) {
            TypeKind::Struct { fields, .. } => fields,
            TypeKind::Array { element, .. } => std::slice::from_ref(element),
            _ => return Some(0),
        };
        if let Some(&depth) = known.get(&ty) {
            return (depth <= limit).then_some(depth);
        }
        let inner_limit = limit.checked_sub(1)?;
        let mut deepest = 0;
        for &member in members {
            deepest = deepest.max(self.type_depth(member, inner_limit, known)?);
        }
        known.insert(ty, deepest + 1);
        Some(deepest + 1)
    }

    /// A type that a value can have.
    #[inline]
    pub(super) fn value_type(&mut self) -> Read<Written> {
        let start = self.token.start;
        let written = self.any_type()?;
        let is_function = || matches!(self.cx.type_kind(written.ty), TypeKind::Function { .. });
        if written.ty == Type::VOID || (written.ty.index() > Type::TOKEN.index() && is_function()) {
            return fail(start, "no value can have this type");
        }
        Ok(written)
    }

    #[inline]
    pub(super) fn ty(&mut self) -> Read<Type> {
        Ok(self.value_type()?.ty)
    }

    pub(super) fn any_type(&mut self) -> Read<Written> {
        let mut written = self.base_type()?;
        for _ in 0..MAX_NESTING {
            if self.is(b'(') {
                written = self.nested(|reader| reader.function_type(written.ty))?.into();
            } else if self.is(b'*') || self.is_pointer_suffix() {
                let space = self.address_space()?.unwrap_or(0);
                if matches!(written.ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN) {
                    return fail(self.token.start, "nothing can point to this type; use `ptr`");
                }
                self.expect(b'*')?;
                self.has_typed_pointers = true;
                written = Written { ty: self.cx.pointer_type(space), pointee: Some(written.ty) };
            } else {
                return Ok(written);
            }
        }
        fail(self.token.start, format!("nesting is deeper than the limit of {MAX_NESTING}"))
    }

    #[inline]
    fn is_pointer_suffix(&self) -> bool {
        self.token.word() == "addrspace"
    }

    fn base_type(&mut self) -> Read<Written> {
        let token = self.token;
        let ty = match token.kind {
            Kind::IntType => match token.number() {
                Some(bits @ 1..=MAX_INT_BITS) => self.cx.int_type(bits as u32),
                _ => return fail(token.start, format!("an integer has from 1 to {MAX_INT_BITS} bits")),
            },
            Kind::Word => match token.word() {
                "ptr" => {
                    self.advance();
                    let space = self.address_space()?.unwrap_or(0);
                    return Ok(self.cx.pointer_type(space).into());
                }
                "void" => Type::VOID,
                "float" => Type::FLOAT,
                "double" => Type::DOUBLE,
                "label" => Type::LABEL,
                "metadata" => Type::METADATA,
                "token" => Type::TOKEN,
                "x86_amx" => self.cx.ty(TypeKind::X86Amx),
                "x86_mmx" => self.cx.vector_type(Type::I64, 1),
                "target" => return self.nested(Self::target_type).map(Written::from),
                word => match FloatKind::from_keyword(word) {
                    Some(kind) => self.cx.ty(TypeKind::Float(kind)),
                    None => return self.expected("a type"),
                },
            },
            Kind::Local => return self.type_by_name(),
            Kind::Punctuation(b'{' | b'[' | b'<') => return self.nested(Self::bracketed_type),
            _ => return self.expected("a type"),
        };
        self.advance();
        Ok(ty.into())
    }

    fn type_by_name(&mut self) -> Read<Written> {
        let token = self.advance();
        let id = self.id(token);
        match self.types.get(&id).copied() {
            Some(Named::Known(written)) => Ok(written),
            Some(Named::Alias(offset)) => {
                // While it is being read the name means nothing, which refuses a cycle.
                self.types.remove(&id);
                let written = self.detour(offset, Self::any_type)?;
                self.types.insert(id, Named::Known(written));
                Ok(written)
            }
            None => fail(token.start, format!("the type `%{id}` is not defined")),
        }
    }

    fn member_type(&mut self) -> Read<Written> {
        let start = self.token.start;
        let written = self.value_type()?;
        let is_refused = matches!(written.ty, Type::LABEL | Type::METADATA | Type::TOKEN);
        if is_refused { fail(start, "this type cannot be a member of another") } else { Ok(written) }
    }

    fn struct_type(&mut self, packed: bool) -> Read<Type> {
        let mut fields = SmallVec::<[Type; 8]>::new();
        self.list(b'}', |reader| reader.member_type().map(|field| fields.push(field.ty)))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(self.cx.struct_type(&fields, packed))
    }

    fn bracketed_type(&mut self) -> Read<Written> {
        let open = self.advance();
        if open.text == b"{" || (open.text == b"<" && self.eat(b'{')) {
            return self.struct_type(open.text == b"<").map(Written::from);
        }
        let scalable = open.text == b"<" && self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let count: u64 = self.number()?;
        self.expect_word("x")?;
        let Written { ty: element, pointee } = self.member_type()?;
        if open.text == b"[" {
            self.expect(b']')?;
            return Ok(self.cx.array_type(element, count).into());
        }
        self.expect(b'>')?;
        let Some(count) = u32::try_from(count).ok().filter(|&count| count > 0) else {
            return fail(open.start, "a vector has from 1 to 4294967295 lanes");
        };
        let cx = self.cx;
        if self.cx.is_aggregate(element) || cx.is_vector(element) || *cx.type_kind(element) == TypeKind::X86Amx {
            return fail(open.start, "a vector holds integers, floats or pointers");
        }
        let make = || cx.ty(TypeKind::Vector { element, count, scalable });
        let ty = if scalable { make() } else { *self.vector_types.entry((element, count)).or_insert_with(make) };
        Ok(Written { ty, pointee })
    }

    fn function_type(&mut self, result: Type) -> Read<Type> {
        let start = self.advance().start;
        let (mut parameters, mut variadic) = (SmallVec::<[Type; 8]>::new(), false);
        self.list(b')', |reader| match variadic {
            true => reader.expected("`)` after `...`"),
            false if reader.eat_kind(Kind::Ellipsis) => {
                variadic = true;
                Ok(())
            }
            false => reader.ty().map(|ty| parameters.push(ty)),
        })?;
        self.check_result_type(result, start)?;
        Ok(self.cx.function_type(result, &parameters, variadic))
    }

    pub(super) fn check_result_type(&self, result: Type, start: usize) -> Read {
        match self.cx.type_kind(result) {
            TypeKind::Function { .. } | TypeKind::Label | TypeKind::Metadata => {
                fail(start, "a function cannot return this type")
            }
            _ => Ok(()),
        }
    }

    fn target_type(&mut self) -> Read<Type> {
        self.advance();
        self.parenthesized(|reader| {
            let (name, mut types, mut integers) = (reader.string()?, Vec::new(), Vec::new());
            while reader.eat(b',') {
                if reader.token.kind == Kind::Integer || !integers.is_empty() {
                    integers.push(reader.number()?);
                } else {
                    types.push(reader.any_type()?.ty);
                }
            }
            Ok(reader.cx.ty(TypeKind::Target { name, types: types.into(), integers: integers.into() }))
        })
    }
}
