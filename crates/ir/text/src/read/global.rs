//! The top level of a module: variables, aliases, comdats and the headers of functions.

use super::function::Definition;
use super::lexer::{Kind, Token};
use super::{Read, Reader, fail};
use lanewright_ir::{
    Align, AttrKind, ComdatKind, Constant, ConstantKind, DllStorage, FunctionInfo, Global, GlobalId, GlobalKind,
    Linkage, Name, ThreadLocal, Type, UnnamedAddress, Variable, Visibility,
};
use rustc_hash::FxHashSet;

const SANITIZER_KEYWORDS: [&str; 4] =
    ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];

fn linkage(word: &str) -> Option<Linkage> {
    match word {
        "linker_private" | "linker_private_weak" => Some(Linkage::Private),
        "linker_private_weak_def_auto" | "linkonce_odr_auto_hide" => Some(Linkage::LinkOnceOdr),
        _ => Linkage::from_keyword(word),
    }
}

fn blank(name: Name) -> Global {
    Global::new(name, Type::I8, GlobalKind::Variable(Variable::default()))
}

impl<'a> Reader<'a> {
    /// Gives every global its id, so that it can be named before it is read.
    pub(super) fn reserve_globals(&mut self, names: &[Token<'a>]) -> Read {
        self.globals.reserve(names.len());
        let mut next_number = 0;
        for &token in names {
            let mut id = self.id(token);
            if id == super::Id::Name(b"") {
                id = super::Id::Number(next_number);
                self.unnamed_globals.insert(token.start, next_number);
            }
            if let super::Id::Number(number) = id {
                next_number = number.saturating_add(1);
            }
            if self.globals.contains_key(&id) {
                return fail(token.start, format!("`@{id}` is defined twice"));
            }
            let global = blank(self.name_of(id));
            self.globals.insert(id, self.module.globals.add(global));
        }
        Ok(())
    }

    pub(super) fn top_level(&mut self) -> Read {
        match self.token.kind {
            Kind::Global => return self.variable_or_alias(),
            Kind::Metadata => return self.metadata_definition(),
            Kind::Comdat => {
                let token = self.advance();
                self.expect(b'=')?;
                self.expect_word("comdat")?;
                let lookup =
                    |word: &str| ComdatKind::from_keyword(if word == "noduplicates" { "nodeduplicate" } else { word });
                let comdat = (self.comdat_name(token), self.expect_keyword("a kind of comdat", lookup)?);
                self.module.comdats.push(comdat);
                return Ok(());
            }
            // Types and attribute groups have been read already.
            Kind::Local => {
                self.advance();
                self.expect(b'=')?;
                self.expect_word("type")?;
                return if self.eat_word("opaque") { Ok(()) } else { self.any_type().map(drop) };
            }
            // An entry of a ThinLTO summary, which the linker's tools make anew.
            Kind::Punctuation(b'^') => {
                self.advance();
                self.number::<u64>()?;
                self.expect(b'=')?;
                self.take(Kind::Label, "a kind of summary")?;
                return if self.eat_kind(Kind::Integer) { Ok(()) } else { self.skip_brackets(b'(') };
            }
            _ => {}
        }
        match self.token.word() {
            "define" | "declare" => self.function(),
            "uselistorder" | "uselistorder_bb" => self.skip_use_list_order(),
            "attributes" => {
                self.advance();
                self.take(Kind::Hash, "an attribute group")?;
                self.expect(b'=').and_then(|()| self.skip_brackets(b'{'))
            }
            "target" => {
                self.advance();
                self.expect_keyword("`triple` or `datalayout`", |word| {
                    matches!(word, "triple" | "datalayout").then_some(())
                })?;
                self.expect(b'=').and_then(|()| self.string().map(drop))
            }
            "source_filename" => {
                self.advance();
                self.expect(b'=')?;
                self.string().map(|name| self.module.source_filename = name)
            }
            "module" => {
                self.advance();
                self.expect_word("asm")?;
                self.string().map(|line| self.module.assembly.push(line))
            }
            "deplibs" => {
                self.advance();
                self.expect(b'=').and_then(|()| self.skip_brackets(b'['))
            }
            _ => self.expected("a definition or a declaration"),
        }
    }

    /// The order of a use list changes no meaning, and is not kept.
    pub(super) fn skip_use_list_order(&mut self) -> Read {
        loop {
            let is_comma = self.advance().kind == Kind::Punctuation(b',');
            if (is_comma && self.is(b'{') && self.peek().kind == Kind::Integer) || self.token.kind == Kind::End {
                return self.skip_brackets(b'{');
            }
        }
    }

    fn comdat_name(&self, token: Token<'a>) -> Name {
        self.cx.name(super::lexer::unescape(token.text))
    }

    pub(super) fn check_comdats(&self) -> Read {
        let mut defined = FxHashSet::default();
        if let Some(&(name, _)) = self.module.comdats.iter().find(|comdat| !defined.insert(comdat.0)) {
            return fail(0, format!("the comdat `${}` is defined twice", self.cx.name_text(name)));
        }
        match self.comdat_uses.iter().find(|(name, _)| !defined.contains(name)) {
            Some(&(name, start)) => fail(start, format!("the comdat `${}` is not defined", self.cx.name_text(name))),
            None => Ok(()),
        }
    }

    /// Their order has changed over time, so any is taken. Says whether one of them marks a declaration.
    fn qualifiers(&mut self, global: &mut Global) -> Read<bool> {
        let mut is_external = false;
        loop {
            if let Some(linkage) = self.keyword(linkage) {
                global.linkage = linkage;
                is_external |= matches!(linkage, Linkage::External | Linkage::ExternWeak);
            } else if let Some(visibility) = self.keyword(Visibility::from_keyword) {
                global.visibility = visibility;
            } else if let Some(storage) = self.keyword(DllStorage::from_keyword) {
                global.dll_storage = storage;
                is_external |= storage == DllStorage::Import && global.linkage == Linkage::External;
            } else if let Some(unnamed) = self.keyword(UnnamedAddress::from_keyword) {
                global.unnamed_address = unnamed;
            } else if self.eat_word("dso_local") {
                global.dso_local = true;
            } else if self.eat_word("thread_local") {
                let model = |reader: &mut Self| {
                    reader.expect_keyword("a model of thread-local storage", ThreadLocal::from_keyword)
                };
                global.thread_local =
                    Some(if self.is(b'(') { self.parenthesized(model)? } else { ThreadLocal::General });
            } else if let Some(space) = self.address_space()? {
                global.address_space = space;
            } else if !self.eat_word("dso_preemptable") {
                return Ok(is_external);
            }
        }
    }

    /// Reads one of the properties that variables and functions share, if one is next.
    fn property(&mut self, global: &mut Global) -> Read<bool> {
        let start = self.token.start;
        if self.eat_word("section") {
            global.section = self.string()?;
        } else if self.eat_word("partition") {
            global.partition = self.string()?;
        } else if self.eat_word("align") {
            global.align = self.alignment()?;
        } else if self.eat_word("comdat") {
            let token = |reader: &mut Self| reader.take(Kind::Comdat, "a comdat");
            let named = match self.token.kind {
                Kind::Punctuation(b'(') => Some(self.parenthesized(token)?),
                Kind::Comdat if self.peek().kind != Kind::Punctuation(b'=') => Some(self.advance()),
                _ => None,
            };
            let name = named.map_or(global.name, |token| self.comdat_name(token));
            global.comdat = Some(name);
            self.comdat_uses.push((name, start));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn define(&mut self, id: GlobalId, mut global: Global) {
        // Before LLVM 3.5 a local symbol could have a visibility, which meant nothing.
        if global.linkage.is_local() && self.has_typed_pointers {
            global.visibility = Visibility::Default;
        }
        let is_hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        global.dso_local |= global.linkage.is_local() || is_hidden;
        self.module.globals[id] = global;
    }

    fn variable_or_alias(&mut self) -> Read {
        let id = self.global_id()?;
        self.expect(b'=')?;
        let mut global = blank(self.module.globals[id].name);
        let is_external = self.qualifiers(&mut global)?;
        let externally_initialized = self.eat_word("externally_initialized");
        let kinds = ["global", "constant", "alias", "ifunc"];
        let kind = |word: &str| kinds.into_iter().find(|&kind| kind == word);
        match self.expect_keyword("`global`, `constant`, `alias` or `ifunc`", kind)? {
            "alias" => global.kind = GlobalKind::Alias(self.aliasee(&mut global)?),
            "ifunc" => global.kind = GlobalKind::IFunc(self.aliasee(&mut global)?),
            kind => {
                global.ty = self.ty()?;
                let initializer = if is_external { None } else { Some(self.static_constant(global.ty)?) };
                let is_constant = kind == "constant";
                let variable = Variable { initializer, is_constant, externally_initialized, ..Variable::default() };
                global.kind = GlobalKind::Variable(variable);
            }
        }
        while self.eat(b',') {
            let word = self.token.word();
            if self.token.kind == Kind::Metadata {
                global.metadata.push(self.attachment()?);
            } else if !self.property(&mut global)? {
                match global.variable_mut() {
                    Some(variable) if self.eat_word("code_model") => variable.code_model = self.string()?,
                    Some(variable) if SANITIZER_KEYWORDS.contains(&word) => {
                        variable.sanitizer_keywords.push(self.cx.name(self.advance().text));
                    }
                    _ => return self.expected("a property of a global"),
                }
            }
        }
        if let Some(variable) = global.variable_mut() {
            variable.attrs = self.function_attributes()?;
        }
        self.define(id, global);
        Ok(())
    }

    /// Also sets the alias's type, which before LLVM 3.8 was left to follow from the pointer's.
    fn aliasee(&mut self, global: &mut Global) -> Read<Constant> {
        let is_expression =
            |reader: &Self| matches!(reader.token.word(), "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr");
        self.qualifiers(global)?;
        let start = self.token.start;
        let mut written = if is_expression(self) { None } else { Some(self.any_type()?) };
        let mut ty = written.and_then(|written| written.pointee);
        if self.eat(b',') {
            ty = written.map(|written| written.ty);
            written = if is_expression(self) { None } else { Some(self.value_type()?) };
        }
        let (target, pointee) = match written {
            Some(written) if self.cx.is_pointer(written.ty) => (self.constant(written.ty)?, None),
            Some(_) => return fail(start, "an alias must have a pointer as its target"),
            None => self.expression()?,
        };
        let Some(ty) = ty.or(pointee) else { return fail(start, "an alias needs the type of its value first") };
        global.ty = ty;
        global.address_space = self.cx.address_space(self.cx.constant_type(target)).unwrap_or(0);
        self.check_static(target, start)
    }

    fn function(&mut self) -> Read {
        let is_definition = self.advance().text == b"define";
        let (mut global, mut info) = (blank(Name::EMPTY), FunctionInfo::default());
        while !is_definition && self.token.kind == Kind::Metadata {
            global.metadata.push(self.attachment()?);
        }
        self.qualifiers(&mut global)?;
        info.convention = self.convention()?;
        info.attrs.result = self.value_attributes(None)?;
        let start = self.token.start;
        let result = self.any_type()?.ty;
        self.check_result_type(result, start)?;
        let (name_start, id) = (self.token.start, self.global_id()?);
        global.name = self.module.globals[id].name;
        if is_definition && crate::upgrade::is_intrinsic_name(self.cx.name_bytes(global.name)) {
            return fail(name_start, "an intrinsic cannot be defined");
        }
        let mut arguments = Vec::new();
        global.ty = self.parameters(result, &mut info, &mut arguments)?;
        global.unnamed_address = self.keyword(UnnamedAddress::from_keyword).unwrap_or(global.unnamed_address);
        global.address_space = self.address_space()?.unwrap_or(self.cx.layout().program_space);
        let attrs = self.function_attributes()?;
        global.align = self.cx.int_attr(attrs, AttrKind::Align).map(Align::of);
        info.attrs.function = self.cx.without_attrs(attrs, &[AttrKind::Align]);
        while self.property(&mut global)? || self.function_property(&mut info)? {}
        if is_definition {
            while self.token.kind == Kind::Metadata {
                global.metadata.push(self.attachment()?);
            }
            let Ok(index) = self.braces.binary_search_by_key(&self.token.start, |braces| braces.0) else {
                return self.expected("`{`");
            };
            self.definitions.push(Definition { id, arguments, start: self.token.end });
            self.seek(self.braces[index].1);
        }
        global.kind = GlobalKind::Function(info);
        self.define(id, global);
        Ok(())
    }

    /// Gives the function's type.
    fn parameters(&mut self, result: Type, info: &mut FunctionInfo, names: &mut Vec<Option<Token<'a>>>) -> Read<Type> {
        let (mut types, mut variadic) = (Vec::new(), false);
        self.expect(b'(')?;
        self.list(b')', |reader| {
            if variadic {
                return reader.expected("`)` after `...`");
            }
            variadic = reader.eat_kind(Kind::Ellipsis);
            if !variadic {
                let written = reader.value_type()?;
                info.attrs.set_parameter(types.len(), reader.value_attributes(written.pointee)?);
                types.push(written.ty);
                names.push((reader.token.kind == Kind::Local).then(|| reader.advance()));
            }
            Ok(())
        })?;
        Ok(self.cx.function_type(result, &types, variadic))
    }

    fn function_property(&mut self, info: &mut FunctionInfo) -> Read<bool> {
        let slot = match self.token.word() {
            "prefix" => &mut info.prefix,
            "prologue" => &mut info.prologue,
            "personality" => &mut info.personality,
            "gc" => {
                self.advance();
                return self.string().map(|name| info.garbage_collector = name).map(|()| true);
            }
            _ => return Ok(false),
        };
        self.advance();
        let ty = self.ty()?;
        *slot = Some(self.static_constant(ty)?);
        Ok(true)
    }

    /// From LLVM 21 on an intrinsic need not be declared, and one name may then serve several types. Each gets a name
    /// of its own, whose suffix LLVM sets right when it reads the declaration.
    pub(super) fn declare_intrinsic(&mut self, name: &'a [u8], ty: Type) -> GlobalId {
        *self.implied_intrinsics.entry((name, ty)).or_insert_with(|| {
            let mut spelled = String::from_utf8_lossy(name).into_owned();
            if self.module.find(&spelled).is_some() {
                spelled += ".i0";
            }
            let name = self.module.globals.free_name(self.cx, spelled);
            let id = self.module.globals.add(Global::new(name, ty, GlobalKind::Function(FunctionInfo::default())));
            self.callees.extend(crate::upgrade::declaration(&mut self.module, id).map(|callee| (id, callee)));
            id
        })
    }

    pub(super) fn address_of(&self, id: GlobalId, space: u32) -> Constant {
        self.cx.constant(self.cx.pointer_type(space), ConstantKind::Global(id))
    }
}
