//! Templates of functions and of structs, and their arguments.

use crate::ast::*;
use crate::parser::{Meaning, Parsed, Parser};
use crate::word::Word;

/// What follows `template` and its parameters.
enum Templated {
    Struct(StructSpecifier),
    Function(Parameter),
}

impl Parser<'_> {
    pub(crate) fn template(&mut self) -> Parsed<Item> {
        if !self.eat(Word::LESS) {
            return match self.templated()? {
                Templated::Struct(specifier) => Ok(Item::StructInstantiation(specifier)),
                Templated::Function(head) => {
                    self.expect(Word::Semicolon).map(|()| Item::Instantiation(Function { head, body: None }))
                }
            };
        }
        if self.eat(Word::GREATER) {
            return match self.templated()? {
                Templated::Struct(specifier) => Ok(Item::StructTemplate(Vec::new(), specifier)),
                Templated::Function(head) => self.function(head).map(Item::Specialization),
            };
        }
        // The name outlives the scope of the parameters, even if the rest has an error.
        let mut declared = None;
        let item = self.scoped(|parser| {
            let parameters = parser.list(Word::GREATER, Self::template_parameter)?;
            let next = [0, 1, 2].map(|ahead| parser.peek_at(ahead));
            if matches!(next, [Word::Struct, Word::Identifier, Word::OpenBrace | Word::Semicolon]) {
                declared = Some((parser.token_at(1).text, Meaning::StructTemplate));
                parser.declare(parser.token_at(1).text, Meaning::StructTemplate);
            }
            let head = match parser.templated()? {
                Templated::Struct(specifier) => return Ok(Item::StructTemplate(parameters, specifier)),
                Templated::Function(head) => head,
            };
            declared = head.declarator.name.map(|name| (name.symbol, Meaning::Template));
            declared.into_iter().for_each(|(symbol, meaning)| parser.declare(symbol, meaning));
            Ok(Item::Template(parameters, parser.function(head)?))
        });
        declared.into_iter().for_each(|(symbol, meaning)| self.declare(symbol, meaning));
        item
    }

    fn templated(&mut self) -> Parsed<Templated> {
        let is_bare_struct = self.peek() == Word::Struct;
        let specifiers = self.specifiers()?;
        match specifiers.base {
            BaseType::Struct(specifier) if is_bare_struct && specifier.name.is_some() && self.eat(Word::Semicolon) => {
                return Ok(Templated::Struct(*specifier));
            }
            _ => {}
        }
        let declarator = self.named_declarator(&specifiers)?;
        if declarator.parameters().is_none() {
            return self.fail(declarator.span, "only a function or a struct can be a template");
        }
        Ok(Templated::Function(Parameter { specifiers, declarator }))
    }

    fn template_parameter(&mut self) -> Parsed<TemplateParameter> {
        let value_type = if self.eat(Word::TypeName) { None } else { Some(self.specifiers()?) };
        let name = self.name()?;
        self.declare(name.symbol, if value_type.is_some() { Meaning::Value } else { Meaning::Type });
        if self.peek() == Word::Assign {
            return self.fail(self.span(), "a template parameter cannot have a default value");
        }
        Ok(TemplateParameter { name, value_type })
    }

    pub(crate) fn template_arguments(&mut self) -> Parsed<Vec<TemplateArgument>> {
        self.expect(Word::LESS)?;
        let mut arguments = Vec::new();
        while self.peek() != Word::GREATER {
            arguments.push(if self.starts_type(0) {
                TemplateArgument::Type(self.type_name()?)
            } else {
                TemplateArgument::Value(self.angled_expression()?)
            });
            if !self.eat(Word::Comma) {
                break;
            }
        }
        self.expect_closing_angle()?;
        Ok(arguments)
    }
}
