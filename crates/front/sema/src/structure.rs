//! The definitions of structs.

use crate::Fact;
use crate::checker::{Checked, Checker, Reported};
use crate::scope::{Entity, Namespace};
use crate::types::{Kind, Member, Rate, StructId, Structure, Type};
use lanewright_source::{Span, Symbol};
use lanewright_syntax::ast::{self, Qualifier, Specifiers, Storage};

impl Checker<'_> {
    pub fn struct_type(&mut self, specifier: &ast::StructSpecifier, span: Span) -> Checked<Type> {
        if let (Some(name), Some(arguments)) = (specifier.name, &specifier.arguments) {
            if specifier.members.is_some() {
                return self.fail(span, "a specialization needs `template <>` before it");
            }
            return self.instance_type(name, arguments);
        }
        let earlier = specifier.name.and_then(|name| match specifier.members {
            Some(_) => self.lookup_innermost(name.symbol, Namespace::Type),
            None => self.lookup(name.symbol, Namespace::Type),
        });
        let name = specifier.name.map_or(String::new(), |name| self.text(name.symbol).to_owned());
        let id = match earlier {
            Some(Entity::Type(ty)) => match self.types.kind(ty) {
                Kind::Struct(id) => id,
                _ => return self.fail(span, format!("`{name}` is a type that is not a struct")),
            },
            Some(Entity::StructTemplate(_)) => {
                return self.fail(span, format!("the template `{name}` needs arguments"));
            }
            Some(Entity::Erroneous) if specifier.members.is_none() => return Err(Reported),
            _ => self.types.add_structure(Structure { name, ..Structure::default() }),
        };
        let ty = self.types.intern(Kind::Struct(id), Rate::Unbound);
        if let (Some(name), None) = (specifier.name, earlier) {
            self.bind(name.symbol, Namespace::Type, Entity::Type(ty));
        }
        specifier.name.into_iter().for_each(|name| self.note(name.span, Fact::Type(ty)));
        if specifier.members.is_some() {
            self.define_struct(id, specifier, span)?;
        }
        Ok(ty)
    }

    /// An instance with a bad member stays undefined, since whoever asked for it may be dropping errors.
    pub fn define_struct(&mut self, id: StructId, specifier: &ast::StructSpecifier, span: Span) -> Checked<()> {
        let Structure { name, instance, .. } = self.types.structure(id);
        let mut structure =
            Structure { name: name.clone(), instance: instance.clone(), is_defined: true, ..Structure::default() };
        structure.alignment = self.attributes(&specifier.attributes)?.alignment;
        let errors = self.error_count;
        for declaration in specifier.members.iter().flatten() {
            let outcome = self.add_members(&mut structure, declaration);
            if structure.instance.is_some() && (outcome.is_err() || self.error_count > errors) {
                return Err(Reported);
            }
            let names = declaration.declarators.iter().filter_map(|declarator| declarator.name);
            self.excused.extend(names.filter(|_| outcome.is_err()).map(|name| name.symbol));
        }
        if self.types.structure(id).is_defined {
            return self.fail(span, format!("`struct {}` is already defined", structure.name));
        }
        if self.error_count == errors && matches!(&structure.members[..], [only] if self.is_unsized(only.declared)) {
            self.error(span, format!("`struct {}` is incomplete: its only member is an unsized array", structure.name));
        }
        self.limit_depth(structure.depth, span)?;
        self.types.structures[id.0 as usize] = structure;
        Ok(())
    }

    fn add_members(&mut self, structure: &mut Structure, declaration: &ast::Declaration) -> Checked<()> {
        let specifiers = &declaration.specifiers;
        let base = self.base_type(specifiers)?;
        if declaration.declarators.is_empty() {
            self.extension(specifiers.span, "an unnamed member");
            return self.add_member(
                structure,
                base,
                specifiers,
                &ast::Declarator { span: specifiers.span, ..Default::default() },
            );
        }
        let outcomes = declaration.declarators.iter().map(|one| self.add_member(structure, base, specifiers, one));
        outcomes.collect::<Vec<_>>().into_iter().collect()
    }

    fn add_member(
        &mut self,
        structure: &mut Structure,
        base: Type,
        specifiers: &Specifiers,
        declarator: &ast::Declarator,
    ) -> Checked<()> {
        let span = declarator.span;
        let declared = self.declared_type(base, specifiers, declarator)?.ty;
        self.refuse_function_qualifiers(specifiers, declared, span)?;
        if specifiers.storage != Storage::None || declarator.initializer.is_some() || !specifiers.attributes.is_empty()
        {
            return self.fail(span, "a member cannot have a storage class, an attribute or an initializer");
        }
        if specifiers.qualifiers.has(Qualifier::Constexpr) {
            return self.fail(span, "a member cannot be `constexpr`");
        }
        self.require_complete(self.types.bind(declared, Rate::Uniform), span, "a member")?;
        if structure.members.last().is_some_and(|last| self.is_unsized(last.declared)) {
            return self.fail(span, "only the last member of a struct can be an unsized array");
        }
        let names: Vec<Symbol> = match (declarator.name, self.types.structure_within(declared)) {
            (Some(name), _) => vec![name.symbol],
            (None, inner) => inner.iter().flat_map(|inner| inner.positions.keys().copied()).collect(),
        };
        let position = structure.members.len();
        let repeated = names.into_iter().filter(|&name| structure.positions.insert(name, position).is_some());
        if let Some(text) = repeated.map(|name| self.text(name)).min() {
            self.error(span, format!("the struct already has a member named `{text}`"));
        }
        let text = declarator.name.map_or("", |name| self.text(name.symbol)).to_owned();
        let inner = self.types.structure_within(declared);
        let note = |found: &mut Option<String>, applies: bool, nested: Option<&Option<String>>| {
            *found = found.take().or_else(|| applies.then(|| text.clone())).or_else(|| nested?.clone());
        };
        structure.has_varying_member |= declared.is_varying() || inner.is_some_and(|inner| inner.has_varying_member);
        let is_uniform = declared.rate == Rate::Uniform || declared.is_soa();
        note(&mut structure.uniform_member, is_uniform, inner.map(|inner| &inner.uniform_member));
        note(&mut structure.bound_member, declared.rate != Rate::Unbound, inner.map(|inner| &inner.bound_member));
        note(&mut structure.const_member, declared.is_const, inner.map(|inner| &inner.const_member));
        if self.types.target(declared).is_none() {
            structure.depth = structure.depth.max(self.types.depth(declared) + 1);
        }
        structure.members.push(Member { name: text, span, declared });
        self.note(span, Fact::Member { ty: declared, declared_at: span });
        Ok(())
    }
}
