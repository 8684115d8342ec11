//! Items, declarations, specifiers and declarators.

use crate::ast::*;
use crate::parser::{Meaning, Parsed, Parser, Reported};
use crate::word::Word;
use lanewright_source::Diagnostic;

/// C's types that ISPC lacks, and what to write instead.
const C_TYPES: [(&str, &str); 6] = [
    ("char", "write `int8`"),
    ("short", "write `int16`"),
    ("long", "write `int64`"),
    ("half", "write `float16`"),
    ("union", "ISPC has no unions"),
    ("volatile", "ISPC has no `volatile`"),
];

impl Parser<'_> {
    pub(crate) fn item(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        if self.eat(Word::Semicolon) {
            return Ok(());
        }
        if self.eat(Word::Template) {
            items.push(self.template()?);
            return Ok(());
        }
        if [0, 1, 2].map(|ahead| self.peek_at(ahead)) == [Word::Storage(Storage::Extern), Word::String, Word::OpenBrace]
        {
            return self.nested(|parser| parser.extern_block(items));
        }
        let specifiers = self.specifiers()?;
        if self.eat(Word::Semicolon) {
            items.push(Item::Declaration(Declaration { specifiers, declarators: Vec::new() }));
            return Ok(());
        }
        let declarator = self.named_declarator(&specifiers)?;
        items.push(if self.peek() == Word::OpenBrace && declarator.parameters().is_some() {
            Item::Function(self.function(Parameter { specifiers, declarator })?)
        } else {
            Item::Declaration(self.rest_of_declaration(specifiers, declarator)?)
        });
        Ok(())
    }

    fn extern_block(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        self.advance();
        self.language()?;
        self.advance();
        let first = items.len();
        while !matches!(self.peek(), Word::CloseBrace | Word::End) {
            self.item_or_damage(items);
        }
        self.expect(Word::CloseBrace).ok();
        for item in &mut items[first..] {
            let specifiers = match item {
                Item::Declaration(declaration) => &mut declaration.specifiers,
                Item::Function(function) => &mut function.head.specifiers,
                _ => continue,
            };
            if matches!(specifiers.storage, Storage::None | Storage::Extern) {
                specifiers.storage = Storage::ExternC;
            }
        }
        Ok(())
    }

    fn language(&mut self) -> Parsed<()> {
        match self.text() {
            "\"C\"" => {
                self.advance();
                Ok(())
            }
            "\"SYCL\"" => self.fail(self.span(), "`extern \"SYCL\"` is for Xe GPUs, which are not supported"),
            _ => self.expected("`\"C\"`"),
        }
    }

    pub(crate) fn function(&mut self, head: Parameter) -> Parsed<Function> {
        if self.eat(Word::Semicolon) {
            return Ok(Function { head, body: None });
        }
        let body = self.scoped(|parser| {
            for name in head.declarator.parameters().into_iter().flatten().filter_map(|p| p.declarator.name) {
                parser.declare(name.symbol, Meaning::Value);
            }
            parser.block()
        })?;
        Ok(Function { head, body: Some(body) })
    }

    pub(crate) fn declaration(&mut self) -> Parsed<Declaration> {
        let start = self.position;
        let specifiers = self.specifiers()?;
        if self.eat(Word::Semicolon) {
            return Ok(Declaration { specifiers, declarators: Vec::new() });
        }
        let first = self.named_declarator(&specifiers)?;
        if self.peek() == Word::OpenBrace && first.parameters().is_some() {
            self.leave_blocks(start)?;
        }
        self.rest_of_declaration(specifiers, first)
    }

    fn rest_of_declaration(&mut self, specifiers: Specifiers, mut declarator: Declarator) -> Parsed<Declaration> {
        let mut declarators = Vec::new();
        loop {
            if self.eat(Word::Assign) {
                declarator.initializer = Some(self.initializer()?);
            }
            declarators.push(declarator);
            if !self.eat(Word::Comma) {
                break;
            }
            declarator = self.named_declarator(&specifiers)?;
        }
        if self.peek() == Word::Colon {
            return self.fail(self.span(), "syntax error: ISPC has no bit fields");
        }
        self.expect_semicolon()?;
        Ok(Declaration { specifiers, declarators })
    }

    pub(crate) fn initializer(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if !self.eat(Word::OpenBrace) {
            return self.assignment();
        }
        let elements = self.nested(|parser| parser.list(Word::CloseBrace, Self::initializer))?;
        Ok(Expr { kind: ExprKind::List(elements), span: self.span_from(start) })
    }

    pub(crate) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let first = self.position;
        let mut specifiers = Specifiers {
            base: BaseType::Missing,
            qualifiers: Qualifiers::default(),
            storage: Storage::None,
            soa_width: None,
            vector_length: None,
            attributes: Vec::new(),
            span: self.span(),
        };
        while self.specifier(&mut specifiers)? {}
        let has_sign = specifiers.qualifiers.has(Qualifier::Unsigned) || specifiers.qualifiers.has(Qualifier::Signed);
        if matches!(specifiers.base, BaseType::Missing) {
            let is_followed_by_name = matches!(self.peek_at(1), Word::Identifier | Word::Scalar(_));
            if self.peek() == Word::Identifier && (is_followed_by_name || !has_sign && self.peek_at(1) == Word::STAR) {
                return self.unknown_type();
            }
            if self.position == first {
                return self.expected("a declaration");
            }
        }
        specifiers.span = self.span_from(specifiers.span);
        Ok(specifiers)
    }

    pub(crate) fn unknown_type<T>(&mut self) -> Parsed<T> {
        let mut error = Diagnostic::error(self.span(), format!("unknown type `{}`", self.text()));
        error.help = C_TYPES.iter().find(|(name, _)| *name == self.text()).map(|(_, help)| (*help).to_owned());
        self.report(error);
        Err(Reported)
    }

    /// Takes one specifier, if there is one.
    fn specifier(&mut self, specifiers: &mut Specifiers) -> Parsed<bool> {
        let has_base = !matches!(specifiers.base, BaseType::Missing);
        let word = self.peek();
        match word {
            Word::Qualifier(qualifier) => {
                self.advance();
                specifiers.qualifiers.add(qualifier);
            }
            Word::Identifier if self.is_constexpr(0) => {
                self.advance();
                specifiers.qualifiers.add(Qualifier::Constexpr);
            }
            Word::Identifier if !has_base && self.is_auto(0) => {
                self.advance();
                specifiers.base = BaseType::Auto;
            }
            Word::Storage(mut storage) => {
                let span = self.advance().span;
                if storage == Storage::Extern && self.peek() == Word::String {
                    self.language()?;
                    storage = Storage::ExternC;
                }
                if specifiers.storage != Storage::None && specifiers.storage != storage {
                    return self.fail(span, "a declaration can have only one storage class");
                }
                specifiers.storage = storage;
            }
            Word::Attribute => self.attributes(&mut specifiers.attributes)?,
            Word::Soa => {
                self.advance();
                specifiers.soa_width = Some(self.angled_length()?);
            }
            Word::Void | Word::Scalar(_) | Word::Struct | Word::Enum if has_base => {
                return self.fail(self.span(), "a declaration can have only one type; is a `;` missing before this?");
            }
            Word::Void => {
                self.advance();
                specifiers.base = BaseType::Void;
            }
            Word::Struct => specifiers.base = BaseType::Struct(Box::new(self.nested(Self::struct_specifier)?)),
            Word::Enum => specifiers.base = BaseType::Enum(Box::new(self.enum_specifier()?)),
            Word::Scalar(scalar) => {
                self.advance();
                specifiers.base = BaseType::Scalar(scalar);
            }
            Word::Identifier if !has_base => {
                if !self.names_type(0) {
                    return Ok(false);
                }
                let name = self.name()?;
                specifiers.base = match self.meaning(name.symbol) {
                    Meaning::StructTemplate => BaseType::Instance(name, self.struct_arguments(name)?),
                    _ => BaseType::Named(name),
                };
            }
            Word::LESS if has_base && specifiers.vector_length.is_none() => {
                specifiers.vector_length = Some(self.angled_length()?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn angled_length(&mut self) -> Parsed<Box<Expr>> {
        self.expect(Word::LESS)?;
        let length = self.angled_expression()?;
        self.expect_closing_angle()?;
        Ok(Box::new(length))
    }

    fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<()> {
        while self.eat(Word::Attribute) {
            self.expect(Word::OpenParen)?;
            self.expect(Word::OpenParen)?;
            attributes.extend(self.list(Word::CloseParen, |parser| {
                let name = parser.name()?;
                let mut argument = None;
                if parser.eat(Word::OpenParen) {
                    argument = Some(parser.assignment()?);
                    parser.expect(Word::CloseParen)?;
                }
                Ok(Attribute { name, argument })
            })?);
            self.expect(Word::CloseParen)?;
        }
        Ok(())
    }

    /// The keyword and the optional name of a struct or an enum.
    fn tag(&mut self) -> Parsed<Option<Name>> {
        self.advance();
        if self.peek() == Word::OpenBrace {
            return Ok(None);
        }
        let name = self.name()?;
        let meaning = self.meaning(name.symbol);
        if meaning == Meaning::Undeclared || self.peek() == Word::OpenBrace && meaning != Meaning::StructTemplate {
            self.declare(name.symbol, Meaning::Type);
        }
        Ok(Some(name))
    }

    fn struct_arguments(&mut self, name: Name) -> Parsed<Option<Vec<TemplateArgument>>> {
        let has_arguments = self.peek() == Word::LESS && self.meaning(name.symbol) == Meaning::StructTemplate;
        has_arguments.then(|| self.nested(Self::template_arguments)).transpose()
    }

    fn struct_specifier(&mut self) -> Parsed<StructSpecifier> {
        let name = self.tag()?;
        let arguments = name.map_or(Ok(None), |name| self.struct_arguments(name))?;
        let mut specifier = StructSpecifier { name, arguments, members: None, attributes: Vec::new() };
        if self.eat(Word::OpenBrace) {
            let mut members = Vec::new();
            while !matches!(self.peek(), Word::CloseBrace | Word::End) {
                let start = self.start();
                if !self.eat(Word::Semicolon) {
                    members.extend(self.members().map_err(|_| self.damage(start)));
                }
            }
            self.expect(Word::CloseBrace)?;
            specifier.members = Some(members);
            self.attributes(&mut specifier.attributes)?;
        }
        Ok(specifier)
    }

    fn members(&mut self) -> Parsed<Declaration> {
        let specifiers = self.specifiers()?;
        if matches!(&specifiers.base, BaseType::Struct(inner) if inner.name.is_none()) && self.eat(Word::Semicolon) {
            return Ok(Declaration { specifiers, declarators: Vec::new() });
        }
        // Members hide nothing, but a struct that is declared among them is visible outside.
        self.scoped(|parser| {
            let first = parser.named_declarator(&specifiers)?;
            parser.rest_of_declaration(specifiers, first)
        })
    }

    fn enum_specifier(&mut self) -> Parsed<EnumSpecifier> {
        let mut specifier = EnumSpecifier { name: self.tag()?, enumerators: None };
        if self.eat(Word::OpenBrace) {
            specifier.enumerators = Some(self.list(Word::CloseBrace, |parser| {
                let name = parser.name()?;
                parser.declare(name.symbol, Meaning::Value);
                Ok((name, if parser.eat(Word::Assign) { Some(parser.assignment()?) } else { None }))
            })?);
        }
        Ok(specifier)
    }

    pub(crate) fn type_name(&mut self) -> Parsed<Parameter> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator()?;
        if let Some(name) = declarator.name {
            return self.fail(name.span, "syntax error: expected a type with no name");
        }
        Ok(Parameter { specifiers, declarator })
    }

    pub(crate) fn named_declarator(&mut self, specifiers: &Specifiers) -> Parsed<Declarator> {
        let declarator = self.declarator()?;
        let Some(name) = declarator.name else { return self.expected("a name") };
        // A function overloads a template of its name, and ispc lets one share its name with a type.
        let keeps_meaning = declarator.parameters().is_some() && self.meaning(name.symbol) != Meaning::Undeclared;
        if specifiers.storage == Storage::Typedef {
            self.declare(name.symbol, Meaning::Type);
        } else if !keeps_meaning {
            self.declare(name.symbol, Meaning::Value);
        }
        Ok(declarator)
    }

    pub(crate) fn pointers(&mut self) -> Parsed<Vec<Derivation>> {
        let mut derivations = Vec::new();
        while self.eat(Word::STAR) {
            self.deepen()?;
            let mut qualifiers = Qualifiers::default();
            while let Word::Qualifier(qualifier) = self.peek() {
                self.advance();
                qualifiers.add(qualifier);
            }
            derivations.push(Derivation::Pointer(qualifiers));
        }
        Ok(derivations)
    }

    fn declarator(&mut self) -> Parsed<Declarator> {
        self.nested(|parser| {
            let start = parser.span();
            let mut derivations = parser.pointers()?;
            if parser.eat(Word::AMPERSAND) {
                derivations.push(Derivation::Reference);
            }
            let mut declarator = parser.direct_declarator()?;
            derivations.extend(parser.declarator_suffixes()?.into_iter().rev());
            derivations.append(&mut declarator.derivations);
            let span = declarator.name.map_or(start, |name| name.span);
            Ok(Declarator { derivations, span, ..declarator })
        })
    }

    fn direct_declarator(&mut self) -> Parsed<Declarator> {
        if self.peek() == Word::Identifier {
            let name = self.name_or_operator()?;
            let template_arguments = if self.peek() == Word::LESS { Some(self.template_arguments()?) } else { None };
            return Ok(Declarator { name: Some(name), template_arguments, ..Declarator::default() });
        }
        if self.peek() == Word::OpenParen && self.peek_at(1) != Word::CloseParen && !self.starts_type(1) {
            self.advance();
            let inner = self.declarator()?;
            self.expect(Word::CloseParen)?;
            return Ok(inner);
        }
        Ok(Declarator::default())
    }

    /// A name, where `operator +` is the name `operator+`.
    pub(crate) fn name_or_operator(&mut self) -> Parsed<Name> {
        let name = self.name()?;
        let is_operator = matches!(
            self.peek(),
            Word::Operator(_)
                | Word::Compound(_)
                | Word::Assign
                | Word::Increment
                | Word::Decrement
                | Word::Not
                | Word::Tilde
        );
        if !is_operator
            || self.symbols.text(name.symbol) != "operator"
            || !matches!(self.peek_at(1), Word::OpenParen | Word::LESS)
        {
            return Ok(name);
        }
        let spelling = format!("operator{}", self.text());
        self.advance();
        Ok(Name { symbol: self.symbols.intern(&spelling), span: self.span_from(name.span) })
    }

    fn declarator_suffixes(&mut self) -> Parsed<Vec<Derivation>> {
        let mut suffixes = Vec::new();
        loop {
            if self.eat(Word::OpenBracket) {
                let length = if self.peek() == Word::CloseBracket { None } else { Some(self.assignment()?) };
                self.expect(Word::CloseBracket)?;
                suffixes.push(Derivation::Array(length));
            } else if self.eat(Word::OpenParen) {
                if self.peek_at(1) == Word::CloseParen {
                    self.eat(Word::Void);
                }
                suffixes.push(Derivation::Function(self.list(Word::CloseParen, Self::parameter)?));
            } else {
                return Ok(suffixes);
            }
            self.deepen()?;
        }
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        if self.peek() == Word::Ellipsis {
            return self.fail(self.span(), "syntax error: a function cannot take a variable number of arguments");
        }
        let specifiers = self.specifiers()?;
        let mut declarator = self.declarator()?;
        if self.eat(Word::Assign) {
            declarator.initializer = Some(self.initializer()?);
        }
        Ok(Parameter { specifiers, declarator })
    }
}
