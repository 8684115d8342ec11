//! A walk over the syntax tree that lists its names, and binds each to the declaration that is in scope.

use crate::names::{Declaration, Entity, Kind, Names, Occurrence};
use lanewright_source::{SourceMap, Span, Symbol, Symbols};
use lanewright_syntax::ast::{self, BaseType, Derivation, Expr, ExprKind, Item, Name, Stmt, StmtKind, Storage};
use rustc_hash::FxHashMap;

/// A name, and whether it is that of a type.
type Key = (Symbol, bool);

struct Walker<'a> {
    names: &'a mut Names,
    sources: &'a SourceMap,
    symbols: &'a Symbols,
    globals: FxHashMap<Key, Entity>,
    /// The innermost last.
    locals: FxHashMap<Key, Vec<Entity>>,
    /// What the open scopes have declared, each with its declaration.
    trail: Vec<(Key, usize)>,
    /// Where the innermost scope starts in the trail. None at file scope.
    scope: Option<usize>,
    labels: FxHashMap<Symbol, Entity>,
    /// The end of the last thing seen.
    reach: u32,
}

pub fn add_names(items: &[Item], names: &mut Names, sources: &SourceMap, symbols: &Symbols) {
    let (globals, locals, trail, labels) = Default::default();
    let mut walker = Walker { names, sources, symbols, globals, locals, trail, scope: None, labels, reach: 0 };
    items.iter().for_each(|item| walker.item(item));
}

impl Walker<'_> {
    fn pass(&mut self, span: Span) {
        self.reach = self.sources.origin(span).end;
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let (mark, outer) = (self.trail.len(), self.scope.replace(self.trail.len()));
        walk(self);
        self.scope = outer;
        for (key, index) in self.trail.drain(mark..) {
            self.locals.get_mut(&key).and_then(Vec::pop);
            let declaration = &mut self.names.declarations[index];
            let start = self.sources.origin(self.names.occurrences[declaration.occurrence].span).start;
            declaration.scope = Some(start..self.reach);
        }
    }

    fn lookup(&self, key: Key) -> Option<Entity> {
        self.locals.get(&key).and_then(|entities| entities.last()).or(self.globals.get(&key)).copied()
    }

    fn add(&mut self, name: Name) -> &mut Occurrence {
        self.pass(name.span);
        self.names.occurrences.push(Occurrence::new(name.symbol, name.span, self.sources, self.symbols));
        self.names.occurrences.last_mut().expect("one was just added")
    }

    fn mention(&mut self, name: Name, is_type: bool) {
        self.add(name).entity = self.lookup((name.symbol, is_type));
    }

    /// Lists a declaration, as an entity of its own that is in no scope.
    fn list(&mut self, name: Name, kind: Kind, is_definition: bool, whole: [Span; 2]) -> (usize, Entity) {
        let occurrence = self.add(name);
        let entity = occurrence.as_entity();
        (occurrence.is_declaration, occurrence.entity) = (true, Some(entity));
        let extent = self.sources.origin(whole[0]).start..self.sources.origin(whole[1]).end;
        let occurrence = self.names.occurrences.len() - 1;
        self.names.declarations.push(Declaration {
            occurrence,
            kind,
            is_definition,
            parent: None,
            extent,
            scope: None,
        });
        (self.names.declarations.len() - 1, entity)
    }

    /// At file scope, or with `is_global`, a name that is declared again is the same entity.
    fn bind(&mut self, (index, mut entity): (usize, Entity), is_type: bool, is_global: bool) {
        let key = (entity.0, is_type);
        if is_global || self.scope.is_none() {
            entity = *self.globals.entry(key).or_insert(entity);
            self.names.occurrences[self.names.declarations[index].occurrence].entity = Some(entity);
        } else {
            self.locals.entry(key).or_default().push(entity);
            self.trail.push((key, index));
        }
    }

    fn declare(&mut self, name: Name, kind: Kind) {
        let listed = self.list(name, kind, true, [name.span; 2]);
        self.bind(listed, kind == Kind::Typedef, false);
    }

    fn item(&mut self, item: &Item) {
        self.labels.clear();
        match item {
            Item::Declaration(declaration) => self.declaration(declaration),
            Item::Function(function) => self.function(function, Kind::Function),
            Item::Specialization(function) | Item::Instantiation(function) => self.function(function, Kind::Template),
            Item::Template(parameters, function) => self.scoped(|walker| {
                walker.template_parameters(parameters);
                walker.function(function, Kind::Template);
            }),
            Item::StructTemplate(parameters, specifier) => self.scoped(|walker| {
                walker.template_parameters(parameters);
                walker.structure(specifier, None);
            }),
            Item::StructInstantiation(specifier) => self.structure(specifier, None),
            Item::Damaged(damage) => self.damage(damage),
        }
    }

    /// A variable whose initializer is damaged is still declared.
    fn damage(&mut self, damage: &ast::Damage) {
        let declares = |piece: &&Stmt| !damage.declared.is_empty() && matches!(piece.kind, StmtKind::Declaration(_));
        let first = damage.pieces.first().filter(declares).filter(|piece| piece.span.start == damage.span.start);
        first.into_iter().for_each(|piece| self.statement(piece));
        self.block(&damage.pieces[usize::from(first.is_some())..], damage.span);
    }

    fn template_parameters(&mut self, parameters: &[ast::TemplateParameter]) {
        for ast::TemplateParameter { name, value_type } in parameters {
            value_type.iter().for_each(|specifiers| self.specifiers(specifiers));
            self.declare(*name, if value_type.is_some() { Kind::Variable } else { Kind::Typedef });
        }
    }

    fn template_arguments(&mut self, arguments: Option<&Vec<ast::TemplateArgument>>) {
        for argument in arguments.into_iter().flatten() {
            match argument {
                ast::TemplateArgument::Type(name) => self.parameter(name),
                ast::TemplateArgument::Value(value) => self.expression(value),
            }
        }
    }

    fn function(&mut self, ast::Function { head, body }: &ast::Function, kind: Kind) {
        let ast::Parameter { specifiers, declarator } = head;
        self.specifiers(specifiers);
        let whole = [specifiers.span, body.as_ref().map_or(declarator.span, |body| body.span)];
        declarator.name.map(|name| self.list(name, kind, body.is_some(), whole));
        self.scoped(|walker| {
            walker.derivations(declarator, true);
            body.iter().for_each(|body| walker.statement(body));
        });
    }

    fn parameter(&mut self, ast::Parameter { specifiers, declarator }: &ast::Parameter) {
        self.specifiers(specifiers);
        self.derivations(declarator, false);
        declarator.initializer.iter().for_each(|value| self.expression(value));
        if let Some(name) = declarator.name {
            let listed = self.list(name, Kind::Variable, true, [specifiers.span, name.span]);
            self.bind(listed, false, false);
        }
    }

    /// With `has_body`, the function's own parameters stay in scope.
    fn derivations(&mut self, declarator: &ast::Declarator, has_body: bool) {
        self.template_arguments(declarator.template_arguments.as_ref());
        for (index, derivation) in declarator.derivations.iter().enumerate() {
            match derivation {
                Derivation::Array(length) => length.iter().for_each(|length| self.expression(length)),
                Derivation::Function(parameters) => {
                    let walk = |walker: &mut Self| parameters.iter().for_each(|parameter| walker.parameter(parameter));
                    if has_body && index + 1 == declarator.derivations.len() { walk(self) } else { self.scoped(walk) }
                }
                Derivation::Pointer(_) | Derivation::Reference => {}
            }
        }
    }

    fn attributes(&mut self, attributes: &[ast::Attribute]) {
        attributes.iter().flat_map(|attribute| &attribute.argument).for_each(|value| self.expression(value));
    }

    fn specifiers(&mut self, specifiers: &ast::Specifiers) {
        let ast::Specifiers { base, soa_width, vector_length, attributes, span, qualifiers: _, storage: _ } =
            specifiers;
        match base {
            BaseType::Named(name) => self.mention(*name, true),
            BaseType::Instance(name, arguments) => {
                self.mention(*name, true);
                self.template_arguments(arguments.as_ref());
            }
            BaseType::Struct(specifier) => self.structure(specifier, Some(*span)),
            BaseType::Enum(specifier) => self.enumeration(specifier, *span),
            BaseType::Missing | BaseType::Void | BaseType::Scalar(_) | BaseType::Auto => {}
        }
        soa_width.iter().chain(vector_length).for_each(|length| self.expression(length));
        self.attributes(attributes);
    }

    /// Gives the declaration, if the tag is one. A template has no span, and is always at file scope.
    fn tag(&mut self, name: Option<Name>, kind: Kind, is_definition: bool, span: Option<Span>) -> Option<usize> {
        let name = name?;
        if !is_definition && self.lookup((name.symbol, true)).is_some() {
            self.mention(name, true);
            return None;
        }
        let listed = self.list(name, kind, is_definition, [span.unwrap_or(name.span); 2]);
        self.bind(listed, true, span.is_none());
        Some(listed.0)
    }

    fn structure(&mut self, specifier: &ast::StructSpecifier, span: Option<Span>) {
        let parent = self.tag(specifier.name, Kind::Struct, specifier.members.is_some(), span);
        self.template_arguments(specifier.arguments.as_ref());
        for ast::Declaration { specifiers, declarators } in specifier.members.iter().flatten() {
            self.specifiers(specifiers);
            for declarator in declarators {
                self.derivations(declarator, false);
                let Some(name) = declarator.name else { continue };
                let (index, _) = self.list(name, Kind::Member, true, [specifiers.span, name.span]);
                self.names.declarations[index].parent = parent;
            }
        }
        self.attributes(&specifier.attributes);
    }

    fn enumeration(&mut self, specifier: &ast::EnumSpecifier, span: Span) {
        let parent = self.tag(specifier.name, Kind::Enum, specifier.enumerators.is_some(), Some(span));
        for (name, value) in specifier.enumerators.iter().flatten() {
            value.iter().for_each(|value| self.expression(value));
            let listed = self.list(*name, Kind::Enumerator, true, [name.span; 2]);
            self.names.declarations[listed.0].parent = parent;
            self.bind(listed, false, false);
        }
    }

    fn declaration(&mut self, ast::Declaration { specifiers, declarators }: &ast::Declaration) {
        self.specifiers(specifiers);
        let is_extern = matches!(specifiers.storage, Storage::Extern | Storage::ExternC);
        for declarator in declarators {
            self.derivations(declarator, false);
            let Some(name) = declarator.name else { continue };
            let (whole, is_type) = ([specifiers.span, name.span], specifiers.storage == Storage::Typedef);
            if declarator.parameters().is_some() && !is_type {
                self.list(name, Kind::Function, false, whole);
                continue;
            }
            // As in ispc, an initializer still sees the variable that the new one hides.
            let hides = self.lookup((name.symbol, false)).is_some();
            declarator.initializer.iter().filter(|_| hides).for_each(|value| self.expression(value));
            let listed = self.list(name, if is_type { Kind::Typedef } else { Kind::Variable }, !is_extern, whole);
            self.bind(listed, is_type, is_extern);
            declarator.initializer.iter().filter(|_| !hides).for_each(|value| self.expression(value));
        }
    }

    fn block(&mut self, statements: &[Stmt], span: Span) {
        self.scoped(|walker| {
            statements.iter().for_each(|statement| walker.statement(statement));
            walker.reach = walker.reach.max(walker.sources.origin(span).end);
        });
    }

    fn body(&mut self, statement: &Stmt) {
        self.scoped(|walker| walker.statement(statement));
    }

    fn label(&mut self, name: Name, is_definition: bool) {
        let own = match is_definition {
            true => self.list(name, Kind::Label, true, [name.span; 2]).1,
            false => self.add(name).as_entity(),
        };
        let entity = *self.labels.entry(name.symbol).or_insert(own);
        self.names.occurrences.last_mut().expect("one was just added").entity = Some(entity);
    }

    fn statement(&mut self, statement: &Stmt) {
        self.pass(statement.span);
        match &statement.kind {
            StmtKind::Expr(value) | StmtKind::Case(value) | StmtKind::Return(Some(value)) => self.expression(value),
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Block(statements) => self.block(statements, statement.span),
            StmtKind::Damaged(damage) => self.damage(damage),
            StmtKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.expression(condition);
                    self.body(body);
                }
                otherwise.iter().for_each(|body| self.body(body));
            }
            StmtKind::Loop(source) => self.scoped(|walker| {
                source.init.iter().for_each(|init| walker.statement(init));
                source.condition.iter().chain(&source.step).for_each(|value| walker.expression(value));
                walker.body(&source.body);
            }),
            StmtKind::Foreach { dimensions, body, .. } => self.scoped(|walker| {
                dimensions.iter().flat_map(|one| [&one.start, &one.end]).for_each(|bound| walker.expression(bound));
                dimensions.iter().for_each(|dimension| walker.declare(dimension.name, Kind::Variable));
                walker.body(body);
            }),
            StmtKind::ForeachActive(name, body) => self.lane_loop(*name, body),
            StmtKind::ForeachUnique(name, values, body) => {
                self.expression(values);
                self.lane_loop(*name, body);
            }
            StmtKind::Switch(selector, body) => {
                self.expression(selector);
                self.body(body);
            }
            // As in ispc, the braces make no scope.
            StmtKind::Unmasked(body) => match &body.kind {
                StmtKind::Block(statements) => statements.iter().for_each(|inner| self.statement(inner)),
                _ => self.statement(body),
            },
            StmtKind::Print(_, values) => self.expressions(values),
            StmtKind::Label(name) => self.label(*name, true),
            StmtKind::Goto(name) => self.label(*name, false),
            StmtKind::Default | StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) => {}
        }
    }

    fn lane_loop(&mut self, name: Name, body: &Stmt) {
        self.scoped(|walker| {
            walker.declare(name, Kind::Variable);
            walker.body(body);
        });
    }

    fn expressions<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        values.into_iter().for_each(|value| self.expression(value));
    }

    fn expression(&mut self, &Expr { ref kind, span }: &Expr) {
        use ExprKind::*;
        match kind {
            Literal(..) | Null | String(_) | Intrinsic(_) | Sync => {}
            Name(symbol) => self.mention(ast::Name { symbol: *symbol, span }, false),
            TemplateName(symbol, arguments) => {
                self.add(ast::Name { symbol: *symbol, span });
                self.template_arguments(Some(arguments));
            }
            Unary(_, inner) | AddressOf(inner) | Dereference(inner) | Step { target: inner, .. } => {
                self.expression(inner)
            }
            Constexpr(inner) | SizeOf(inner) | Delete(inner) => self.expression(inner),
            Binary(first, rest) => self.expressions([&**first].into_iter().chain(rest.iter().map(|pair| &pair.1))),
            Assign(_, left, right) | Index(left, right) => self.expressions([&**left, right]),
            Conditional(operands) => self.expressions(&**operands),
            Comma(operands) | List(operands) => self.expressions(operands),
            Cast(name, operand) | Compound(name, operand) => {
                self.parameter(name);
                self.expression(operand);
            }
            SizeOfType(name) => self.parameter(name),
            Member { base, member, .. } => {
                self.expression(base);
                self.add(*member).is_member = true;
            }
            Call(callee, arguments) => self.expressions([&**callee].into_iter().chain(arguments)),
            Launch { counts, callee, arguments } => self.expressions(counts.iter().chain([&**callee]).chain(arguments)),
            New(new) => {
                self.parameter(&new.allocated);
                self.expressions(new.count.iter().chain(&new.initializer));
            }
        }
        self.pass(span);
    }
}
