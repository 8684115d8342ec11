//! Statements. Each one learns how control can leave it, and whether all lanes then leave together.

use crate::checker::{Checked, Checker, Reported};
use crate::tree::*;
use crate::types::{Kind, Rate, Type};
use crate::{Fact, Scalar, Unroll, fold};
use lanewright_source::{Span, Symbol};
use lanewright_syntax::ast::{self, Name};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each level doubles the code.
const MAX_FOREACH_DEPTH: u32 = 6;
const MAX_DIMENSIONS: usize = 64;

#[derive(Default)]
pub(crate) struct FunctionState {
    pub function: Option<FunctionId>,
    pub locals: Vec<Local>,
    pub launches: bool,
    /// Whether the head of a template is being resolved, with its parameters unknown.
    pub is_pattern: bool,
    /// What the next `auto`, or struct template without arguments, stands for.
    pub deduced: Option<Type>,
    /// Expressions of an initializer that were checked for their types, by the addresses of their syntax.
    pub checked: FxHashMap<*const ast::Expr, Expr>,
    pub labels: Vec<Label>,
    label_ids: FxHashMap<Symbol, usize>,
    /// The labels and `goto`s that no varying statement encloses so far.
    open_labels: Vec<usize>,
    open_gotos: Vec<Span>,
    gotos: Vec<(usize, Span, Option<Span>)>,
    unmasked_block: Option<Span>,
    enclosing: Enclosing,
    switches: Vec<Cases>,
}

pub(crate) struct Label {
    symbol: Symbol,
    is_defined: bool,
    is_under_varying: bool,
    unmasked_block: Option<Span>,
}

/// What the statements around the current one allow.
#[derive(Clone, Copy, Default)]
struct Enclosing {
    may_break: bool,
    may_continue: bool,
    may_label_case: bool,
    in_foreach: bool,
    foreach_depth: u32,
    /// The innermost loop of the `foreach` family.
    parallel_loop: Option<&'static str>,
}

#[derive(Default)]
struct Cases {
    scalar: Option<Scalar>,
    values: Vec<Option<u64>>,
    seen: FxHashSet<Option<u64>>,
}

/// How many open labels and `goto`s there were before a statement.
#[derive(Clone, Copy)]
struct Mark(usize, usize);

impl FunctionState {
    pub fn of(function: FunctionId) -> FunctionState {
        FunctionState { function: Some(function), ..FunctionState::default() }
    }
}

fn jumps_of<'s>(statements: impl IntoIterator<Item = &'s Stmt>) -> Jumps {
    statements.into_iter().fold(Jumps::NONE, |jumps, statement| jumps | statement.jumps)
}

fn block_of(statements: Vec<Stmt>, span: Span) -> Stmt {
    Stmt { jumps: jumps_of(&statements), kind: StmtKind::Block(statements), span }
}

/// Lifts the statements out of the blocks that hold `case` labels.
fn flatten_cases(statement: Stmt, flat: &mut Vec<Stmt>) {
    match statement.kind {
        StmtKind::Block(inner) if statement.jumps.has(Jumps::CASE) => {
            inner.into_iter().for_each(|inner| flatten_cases(inner, flat))
        }
        _ => flat.push(statement),
    }
}

impl Checker<'_> {
    pub fn block(&mut self, sources: &[ast::Stmt], span: Span) -> Stmt {
        block_of(self.scoped(|checker| sources.iter().map(|source| checker.statement(source)).collect()), span)
    }

    fn body(&mut self, source: &ast::Stmt) -> Stmt {
        self.scoped(|checker| checker.statement(source))
    }

    fn body_within(&mut self, source: &ast::Stmt, enclosing: Enclosing) -> Stmt {
        let outer = std::mem::replace(&mut self.state.enclosing, enclosing);
        let body = self.body(source);
        self.state.enclosing = outer;
        body
    }

    fn statement(&mut self, source: &ast::Stmt) -> Stmt {
        self.depth += 1;
        let (kind, jumps) = self.statement_kind(source).unwrap_or((StmtKind::Block(Vec::new()), Jumps::NONE));
        self.depth -= 1;
        Stmt { kind, span: source.span, jumps }
    }

    fn statement_kind(&mut self, source: &ast::Stmt) -> Checked<(StmtKind, Jumps)> {
        use ast::StmtKind as Source;
        let span = source.span;
        match &source.kind {
            Source::Expr(value) => Ok((StmtKind::Expr(self.effect(value)?), Jumps::NONE)),
            Source::Declaration(declaration) => Ok((StmtKind::Block(self.declaration(declaration)?), Jumps::NONE)),
            Source::Block(statements) => {
                let block = self.block(statements, span);
                Ok((block.kind, block.jumps))
            }
            Source::If { arms, otherwise } => self.if_statement(arms, otherwise.as_deref(), span),
            Source::Loop(source) => self.scoped(|checker| checker.loop_statement(source, span)),
            Source::Foreach { dimensions, is_tiled, unroll, body } => {
                self.scoped(|checker| checker.foreach(dimensions, *is_tiled, unroll, body, span))
            }
            Source::ForeachActive(name, body) => self.scoped(|checker| {
                let lane = checker.declare_local(*name, Type::uniform(Scalar::Int64).with_const(true));
                Ok((
                    StmtKind::ForeachActive(lane, Box::new(checker.parallel_body(body, "foreach_active"))),
                    Jumps::NONE,
                ))
            }),
            Source::ForeachUnique(name, values, body) => {
                self.scoped(|checker| checker.foreach_unique(*name, values, body))
            }
            Source::Switch(selector, body) => self.switch(selector, body, span),
            Source::Case(value) => self.case(Some(value), span),
            Source::Default => self.case(None, span),
            Source::Label(name) => self.label(*name),
            Source::Goto(name) => {
                let label = self.label_id(name.symbol);
                self.state.open_gotos.push(span);
                self.state.gotos.push((label, name.span, self.state.unmasked_block));
                Ok((StmtKind::Goto(label), Jumps::GOTO))
            }
            Source::Break if self.state.enclosing.may_break => Ok((StmtKind::Break, Jumps::BREAK)),
            Source::Break => match self.state.enclosing.parallel_loop {
                Some(word) => self.fail(span, format!("`break` is not allowed in a `{word}` loop")),
                None => self.fail(span, "`break` is allowed only in a loop or a `switch`"),
            },
            Source::Continue if self.state.enclosing.may_continue => Ok((StmtKind::Continue, Jumps::CONTINUE)),
            Source::Continue => self.fail(span, "`continue` is allowed only in a loop"),
            Source::Return(value) => Ok((StmtKind::Return(self.returned(value.as_ref(), span)?), Jumps::RETURN)),
            Source::Unmasked(body) => Ok(self.unmasked(body, span)),
            Source::Print(format, values) => Ok((self.print(format, values, span)?, Jumps::NONE)),
            Source::Damaged(damage) => {
                self.damaged(damage);
                Err(Reported)
            }
        }
    }

    fn unmasked(&mut self, source: &ast::Stmt, span: Span) -> (StmtKind, Jumps) {
        let (outer, mark) = ((self.state.unmasked_block.replace(span), self.state.enclosing), self.mark());
        self.state.enclosing = Enclosing { may_label_case: false, in_foreach: false, ..outer.1 };
        // As in ispc, the braces make no scope.
        let body = match &source.kind {
            ast::StmtKind::Block(sources) => {
                block_of(sources.iter().map(|inner| self.statement(inner)).collect(), span)
            }
            _ => self.statement(source),
        };
        (self.state.unmasked_block, self.state.enclosing) = outer;
        let jumps =
            if body.jumps.has_varying(Jumps::EXITS) { self.close_varying(mark, body.jumps, span) } else { body.jumps };
        (StmtKind::Unmasked(Box::new(body)), jumps)
    }

    fn effect(&mut self, source: &ast::Expr) -> Checked<Expr> {
        self.expression(source).and_then(|value| self.discarded(value))
    }

    fn test(&mut self, source: &ast::Expr) -> Checked<Expr> {
        self.expression(source).and_then(|value| self.condition(value))
    }

    fn mark(&self) -> Mark {
        Mark(self.state.open_labels.len(), self.state.open_gotos.len())
    }

    /// Records that everything since `mark` runs under a mask of its own, which no `goto` can enter or leave.
    fn close_varying(&mut self, mark: Mark, jumps: Jumps, span: Span) -> Jumps {
        for label in self.state.open_labels.split_off(mark.0) {
            self.state.labels[label].is_under_varying = true;
        }
        for goto in self.state.open_gotos.split_off(mark.1) {
            self.error(goto, "`goto` is allowed only under uniform control flow");
        }
        if jumps.has(Jumps::CASE) {
            self.error(span, "a `case` label cannot stand under varying control flow within its `switch`");
        }
        jumps.without(Jumps::LABEL | Jumps::CASE).made_varying()
    }

    fn if_statement(
        &mut self,
        sources: &[(ast::Expr, ast::Stmt)],
        otherwise: Option<&ast::Stmt>,
        span: Span,
    ) -> Checked<(StmtKind, Jumps)> {
        let (mut arms, mut otherwise) = (Vec::new(), otherwise);
        let mut first_varying = None;
        let is_instance = self.state.function.is_some_and(|id| self.origins[id.0].template.is_some());
        for (condition, body) in sources {
            // The library chooses by constants, and the arms that it does not take may name what the target lacks.
            let discards =
                self.context.is_library || is_instance && matches!(condition.kind, ast::ExprKind::Constexpr(_));
            let condition = self.test(condition);
            match condition.as_ref().ok().and_then(Expr::as_splat).filter(|_| discards) {
                Some(0) => continue,
                Some(_) => {
                    otherwise = Some(body);
                    break;
                }
                None => {}
            }
            if condition.as_ref().is_ok_and(|condition| condition.ty.is_varying()) {
                first_varying.get_or_insert((arms.len(), self.mark()));
            }
            let body = self.body(body);
            arms.extend(condition.ok().map(|condition| (condition, body)));
        }
        let otherwise = otherwise.map(|body| Box::new(self.body(body)));
        let bodies = || arms.iter().map(|arm| &arm.1).chain(otherwise.as_deref());
        let mut jumps = jumps_of(bodies());
        if let Some((first, mark)) = first_varying {
            jumps = jumps_of(bodies().take(first)) | self.close_varying(mark, jumps_of(bodies().skip(first)), span);
        }
        Ok((StmtKind::If { arms, otherwise }, jumps))
    }

    fn unroll(&mut self, pragma: &ast::UnrollPragma) -> Checked<Unroll> {
        let Some(Name { symbol, span }) = pragma.named_count else { return Ok(pragma.hint) };
        let count = self.integer_constant(
            &ast::Expr { kind: ast::ExprKind::Name(symbol), span },
            "the count of `#pragma unroll`",
        )?;
        match u32::try_from(count) {
            Ok(count @ 1..) => Ok(Unroll::Times(count)),
            _ => self.fail(span, format!("the count of `#pragma unroll` must be positive, not {count}")),
        }
    }

    fn loop_statement(&mut self, source: &ast::Loop, span: Span) -> Checked<(StmtKind, Jumps)> {
        let init = source.init.as_ref().map(|init| self.statement(init));
        let condition = source.condition.as_ref().map(|condition| self.test(condition)).transpose();
        let step = source.step.as_ref().map(|step| self.effect(step)).transpose();
        let mut mark = self.mark();
        let body =
            self.body_within(&source.body, Enclosing { may_break: true, may_continue: true, ..self.state.enclosing });
        let condition = condition?.filter(|condition| condition.as_splat() != Some(1));
        let has_varying_exit = body.jumps.has_varying(Jumps::EXITS);
        let has_varying_test = condition.as_ref().is_some_and(|condition| condition.ty.is_varying());
        // Lanes that have returned wait nowhere, so all the others can still take a `goto` together.
        if !has_varying_test && !body.jumps.has_varying(Jumps::BREAK | Jumps::CONTINUE) {
            mark.1 = self.state.open_gotos.len();
        }
        let is_varying = has_varying_test || has_varying_exit && body.jumps.has(Jumps::BREAK | Jumps::RETURN);
        if is_varying {
            self.note(span, Fact::DivergentLoop);
        }
        let jumps =
            if is_varying || has_varying_exit { self.close_varying(mark, body.jumps, span) } else { body.jumps };
        let (tests_first, unroll) = (source.tests_first, self.unroll(&source.unroll)?);
        let checked = Loop { init, condition, step: step?, body, tests_first, unroll, is_varying };
        Ok((StmtKind::Loop(Box::new(checked)), jumps.without(Jumps::BREAK | Jumps::CONTINUE)))
    }

    fn parallel_body(&mut self, source: &ast::Stmt, word: &'static str) -> Stmt {
        let mark = self.mark();
        let (outer, is_foreach) = (self.state.enclosing, matches!(word, "foreach" | "foreach_tiled"));
        let enclosing = Enclosing {
            may_continue: true,
            in_foreach: outer.in_foreach || is_foreach,
            foreach_depth: outer.foreach_depth + u32::from(is_foreach),
            parallel_loop: Some(word),
            ..Enclosing::default()
        };
        let body = self.body_within(source, enclosing);
        self.close_varying(mark, body.jumps, source.span);
        body
    }

    fn foreach(
        &mut self,
        sources: &[ast::Dimension],
        is_tiled: bool,
        unroll: &ast::UnrollPragma,
        body: &ast::Stmt,
        span: Span,
    ) -> Checked<(StmtKind, Jumps)> {
        if self.state.enclosing.in_foreach {
            return self.fail(span, "`foreach` loops cannot be nested, unless `unmasked` stands between them");
        }
        if self.state.enclosing.foreach_depth >= MAX_FOREACH_DEPTH {
            return self.fail(span, format!("`foreach` loops nest deeper than the limit of {MAX_FOREACH_DEPTH}"));
        }
        if sources.len() > MAX_DIMENSIONS {
            return self.fail(span, format!("a `foreach` loop passes the limit of {MAX_DIMENSIONS} dimensions"));
        }
        let mut bound = |source| {
            let value = self.expression(source)?;
            self.convert(value, Type::uniform(Scalar::Int32), "a bound of `foreach`")
        };
        let bounds: Vec<_> = sources.iter().map(|source| (bound(&source.start), bound(&source.end))).collect();
        let ty = Type::scalar(Scalar::Int32, Rate::Varying).with_const(true);
        let indices: Vec<_> = sources.iter().map(|source| self.declare_local(source.name, ty)).collect();
        let body = self.parallel_body(body, if is_tiled { "foreach_tiled" } else { "foreach" });
        let dimensions = indices
            .into_iter()
            .zip(bounds)
            .map(|(index, (start, end))| Ok(Dimension { index, start: start?, end: end? }));
        let foreach =
            Foreach { dimensions: dimensions.collect::<Checked<_>>()?, is_tiled, unroll: self.unroll(unroll)?, body };
        Ok((StmtKind::Foreach(Box::new(foreach)), Jumps::NONE))
    }

    fn foreach_unique(&mut self, name: Name, source: &ast::Expr, body: &ast::Stmt) -> Checked<(StmtKind, Jumps)> {
        let values = self.value(source)?;
        let ty = values.ty;
        if !matches!(self.types.kind(ty), Kind::Scalar(_) | Kind::Enum(_) | Kind::Pointer(..)) || ty.is_soa() {
            return self.fail(
                source.span,
                format!("`foreach_unique` needs a basic type, an enum or a pointer, not `{}`", self.show(ty)),
            );
        }
        let values = self.converted(values, ty.with_rate(Rate::Varying));
        let local = self.declare_local(name, ty.with_rate(Rate::Uniform).with_const(true));
        Ok((StmtKind::ForeachUnique(local, values, Box::new(self.parallel_body(body, "foreach_unique"))), Jumps::NONE))
    }

    fn switch(&mut self, selector: &ast::Expr, source: &ast::Stmt, span: Span) -> Checked<(StmtKind, Jumps)> {
        let selector = self.value(selector).and_then(|value| {
            let is_wide = value.ty.as_scalar().is_some_and(|scalar| scalar.bits() == 64);
            let ty = Type::scalar(
                if is_wide { Scalar::Int64 } else { Scalar::Int32 },
                Rate::varying_if(value.ty.is_varying()),
            );
            self.convert(value, ty, "`switch`")
        });
        let scalar = selector.as_ref().ok().and_then(|selector| selector.ty.as_scalar());
        self.state.switches.push(Cases { scalar, ..Cases::default() });
        let mark = self.mark();
        let mut body = Vec::new();
        flatten_cases(
            self.body_within(source, Enclosing { may_break: true, may_label_case: true, ..self.state.enclosing }),
            &mut body,
        );
        let cases = self.state.switches.pop().ok_or(Reported)?.values;
        let selector = selector?;
        let mut jumps = jumps_of(body.iter().filter(|statement| !matches!(statement.kind, StmtKind::Case(_))));
        if selector.ty.is_varying() || jumps.has_varying(Jumps::EXITS) {
            jumps = self.close_varying(mark, jumps, span);
        }
        Ok((StmtKind::Switch(Box::new(Switch { selector, cases, body })), jumps.without(Jumps::BREAK | Jumps::CASE)))
    }

    fn case(&mut self, source: Option<&ast::Expr>, span: Span) -> Checked<(StmtKind, Jumps)> {
        let word = if source.is_some() { "case" } else { "default" };
        if !self.state.enclosing.may_label_case {
            return self.fail(span, format!("a `{word}` label is allowed only in a `switch`"));
        }
        let written = source.map(|source| self.integer_constant(source, "the value of a `case`")).transpose()?;
        let cases = self.state.switches.last_mut().ok_or(Reported)?;
        let value =
            written.map(|value| fold::convert(value as u64, Scalar::Int64, cases.scalar.unwrap_or(Scalar::Int64)));
        if !cases.seen.insert(value) {
            let value = written.map_or(String::new(), |value| format!(" {value}"));
            return self.fail(span, format!("duplicate `{word}{value}` in the `switch`"));
        }
        cases.values.push(value);
        Ok((StmtKind::Case(cases.values.len() - 1), Jumps::CASE))
    }

    fn label_id(&mut self, symbol: Symbol) -> usize {
        let labels = &mut self.state.labels;
        *self.state.label_ids.entry(symbol).or_insert_with(|| {
            labels.push(Label { symbol, is_defined: false, is_under_varying: false, unmasked_block: None });
            labels.len() - 1
        })
    }

    fn label(&mut self, name: Name) -> Checked<(StmtKind, Jumps)> {
        let id = self.label_id(name.symbol);
        let label = &mut self.state.labels[id];
        label.unmasked_block = self.state.unmasked_block;
        if std::mem::replace(&mut label.is_defined, true) {
            return self.fail(name.span, format!("the function already has a label `{}`", self.text(name.symbol)));
        }
        self.state.open_labels.push(id);
        Ok((StmtKind::Label(id), Jumps::LABEL))
    }

    pub fn check_labels(&mut self) {
        for (id, span, unmasked_block) in std::mem::take(&mut self.state.gotos) {
            let label = &self.state.labels[id];
            if self.error_count > 0 && self.excused.contains(&label.symbol) {
                continue;
            }
            if !label.is_defined {
                self.error(span, format!("the function has no label `{}`", self.text(label.symbol)));
            } else if (label.is_under_varying
                || label.unmasked_block.is_some_and(|block| Some(block) != unmasked_block))
                && self.error_count == 0
            {
                self.error(span, "`goto` cannot enter varying control flow or an `unmasked` block");
            }
        }
    }

    fn returned(&mut self, source: Option<&ast::Expr>, span: Span) -> Checked<Option<Expr>> {
        if let Some(word) = self.state.enclosing.parallel_loop {
            return self.fail(span, format!("`return` is not allowed in a `{word}` loop"));
        }
        let result = self.functions[self.state.function.ok_or(Reported)?.0].signature.result;
        let Some(source) = source else {
            return if result.is_void() {
                Ok(None)
            } else {
                self.fail(span, format!("`return` needs a `{}`", self.show(result)))
            };
        };
        let value = self.expression(source)?;
        match self.types.kind(result) {
            Kind::Void if value.ty.is_void() => Ok(Some(value)),
            Kind::Void => {
                self.fail(source.span, format!("a `void` function cannot return a `{}`", self.show(value.ty)))
            }
            Kind::Reference(target) => self.bind_reference(value, target, false, "`return`").map(Some),
            _ => self.convert(value, result, "`return`").map(Some),
        }
    }

    fn print(&mut self, format: &[u8], sources: &[ast::Expr], span: Span) -> Checked<StmtKind> {
        let values =
            self.expressions(sources)?.into_iter().map(|value| self.operand(value)).collect::<Checked<Vec<_>>>()?;
        let is_printable = |ty: Type| {
            matches!(self.types.kind(ty), Kind::Scalar(_) | Kind::Enum(_) | Kind::Pointer(..)) && !ty.is_soa()
        };
        if let Some(bad) = values.iter().find(|value| !is_printable(value.ty)) {
            return self
                .fail(bad.span, format!("`print` takes only basic types and pointers, not `{}`", self.show(bad.ty)));
        }
        let wanted = format.iter().filter(|&&byte| byte == b'%').count();
        if wanted != values.len() {
            let amount = if wanted < values.len() { "too many" } else { "too few" };
            return self.fail(
                span,
                format!("{amount} arguments for `print`: the format has {wanted} `%`, and {} follow", values.len()),
            );
        }
        Ok(StmtKind::Print(format.to_vec(), values))
    }
}
