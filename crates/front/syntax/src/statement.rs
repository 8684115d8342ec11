//! Statements.

use crate::ast::*;
use crate::literal;
use crate::parser::{Meaning, Parsed, Parser};
use crate::word::Word;

impl Parser<'_> {
    pub(crate) fn block(&mut self) -> Parsed<Stmt> {
        let start = self.span();
        self.expect(Word::OpenBrace)?;
        let mut statements = Vec::new();
        self.scoped(|parser| {
            while !matches!(parser.peek(), Word::CloseBrace | Word::End) && !parser.recovery.is_leaving {
                let (first, span) = (parser.start(), parser.span());
                match parser.statement() {
                    Ok(statement) => statements.push(statement),
                    Err(_) if parser.recovery.is_leaving => {}
                    Err(_) => statements.push(Stmt { kind: StmtKind::Damaged(parser.damage(first)), span }),
                }
            }
        });
        let is_closed = !self.recovery.is_leaving && self.expect(Word::CloseBrace).is_ok();
        let span = if is_closed { self.span_from(start) } else { self.span_to_cursor(start) };
        Ok(Stmt { kind: StmtKind::Block(statements), span })
    }

    /// The statement that another governs, with any labels before it.
    fn body(&mut self) -> Parsed<Stmt> {
        let is_label =
            |statement: &Stmt| matches!(statement.kind, StmtKind::Case(_) | StmtKind::Default | StmtKind::Label(_));
        self.scoped(|parser| {
            let first = parser.statement()?;
            if !is_label(&first) {
                return Ok(first);
            }
            let span = first.span;
            let mut statements = vec![first];
            while statements.last().is_some_and(is_label) {
                statements.push(parser.statement()?);
            }
            Ok(Stmt { kind: StmtKind::Block(statements), span })
        })
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let span = self.span();
        if self.peek() == Word::OpenBrace {
            return self.nested(Self::block);
        }
        Ok(Stmt { kind: self.nested(Self::statement_kind)?, span })
    }

    fn statement_kind(&mut self) -> Parsed<StmtKind> {
        let word = self.peek();
        match (word, self.peek_at(1)) {
            (Word::If, _) => self.conditional(),
            (Word::For | Word::While | Word::Do | Word::Foreach | Word::ForeachTiled | Word::Pragma, _) => {
                self.scoped(Self::iteration)
            }
            (Word::ForeachActive | Word::ForeachUnique, _) => self.scoped(Self::iteration),
            (Word::Switch, _) => {
                self.advance();
                Ok(StmtKind::Switch(self.parenthesized()?, Box::new(self.body()?)))
            }
            (Word::Qualifier(Qualifier::Unmasked), Word::OpenBrace) => {
                self.advance();
                Ok(StmtKind::Unmasked(Box::new(self.block()?)))
            }
            (Word::Identifier, Word::Colon) => {
                let name = self.name()?;
                self.advance();
                Ok(StmtKind::Label(name))
            }
            (Word::Case | Word::Default, _) => {
                self.advance();
                let label = if word == Word::Case { StmtKind::Case(self.assignment()?) } else { StmtKind::Default };
                self.expect(Word::Colon)?;
                Ok(label)
            }
            (Word::Break | Word::Continue | Word::Goto | Word::Return | Word::Print, _) => {
                self.advance();
                let kind = match word {
                    Word::Break => StmtKind::Break,
                    Word::Continue => StmtKind::Continue,
                    Word::Goto => StmtKind::Goto(self.name()?),
                    Word::Return => StmtKind::Return(self.optional_expression(Word::Semicolon)?),
                    _ => self.print()?,
                };
                self.expect_semicolon()?;
                Ok(kind)
            }
            (Word::Template, _) => self.leave_blocks(self.position).and_then(|()| self.simple_statement()),
            _ => self.simple_statement(),
        }
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        if self.starts_type(0) && (self.peek() != Word::Identifier || !self.calls_function_named_as_type()) {
            return Ok(StmtKind::Declaration(Box::new(self.declaration()?)));
        }
        if self.peek() == Word::Identifier && self.peek_at(1) == Word::Identifier && !self.token_at(1).starts_line {
            return self.unknown_type();
        }
        let expression = self.optional_expression(Word::Semicolon)?;
        self.expect_semicolon()?;
        Ok(expression.map_or(StmtKind::Block(Vec::new()), StmtKind::Expr))
    }

    fn calls_function_named_as_type(&self) -> bool {
        self.peek_at(1) == Word::OpenParen && !matches!(self.peek_at(2), Word::STAR | Word::AMPERSAND)
    }

    fn optional_expression(&mut self, end: Word) -> Parsed<Option<Expr>> {
        if self.peek() == end { Ok(None) } else { self.expression().map(Some) }
    }

    fn print(&mut self) -> Parsed<StmtKind> {
        self.expect(Word::OpenParen)?;
        let format = self.string()?;
        let mut arguments = Vec::new();
        while self.eat(Word::Comma) {
            arguments.push(self.assignment()?);
        }
        self.expect(Word::CloseParen)?;
        Ok(StmtKind::Print(format, arguments))
    }

    fn if_condition(&mut self) -> Parsed<Expr> {
        if self.text() != "constexpr" {
            return self.parenthesized();
        }
        let span = self.advance().span;
        Ok(Expr { kind: ExprKind::Constexpr(Box::new(self.parenthesized()?)), span })
    }

    fn conditional(&mut self) -> Parsed<StmtKind> {
        let mut arms = Vec::new();
        while self.eat(Word::If) {
            arms.push((self.if_condition()?, self.body()?));
            if !self.eat(Word::Else) {
                return Ok(StmtKind::If { arms, otherwise: None });
            }
        }
        Ok(StmtKind::If { arms, otherwise: Some(Box::new(self.body()?)) })
    }

    fn unroll_pragma(&mut self) -> Parsed<UnrollPragma> {
        let mut pragma = UnrollPragma::default();
        if self.peek() != Word::Pragma {
            return Ok(pragma);
        }
        let (text, span) = (self.text().trim().to_owned(), self.advance().span);
        let count = text.strip_prefix("unroll").map(|count| count.trim_matches(['(', ')', ' ', '\t']));
        match count {
            None => pragma.hint = Unroll::Never,
            Some("") => pragma.hint = Unroll::Fully,
            Some(name) if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                pragma.named_count = Some(Name { symbol: self.symbols.intern(name), span });
            }
            Some(count) => match literal::number(count) {
                Ok((Scalar::Int32 | Scalar::Uint32, count @ 1..)) => pragma.hint = Unroll::Times(count as u32),
                _ => return self.fail(span, format!("the count of `#pragma unroll` must be positive, not `{count}`")),
            },
        }
        match self.peek() {
            Word::For | Word::While | Word::Do | Word::Foreach | Word::ForeachTiled => Ok(pragma),
            Word::ForeachActive | Word::ForeachUnique => Ok(pragma),
            Word::Pragma => self.fail(self.span(), "a loop can have only one `#pragma unroll` or `#pragma nounroll`"),
            _ => self.fail(span, "`#pragma unroll` and `#pragma nounroll` must stand before a loop"),
        }
    }

    fn iteration(&mut self) -> Parsed<StmtKind> {
        let unroll = self.unroll_pragma()?;
        let word = self.peek();
        if matches!(word, Word::ForeachActive | Word::ForeachUnique) {
            return self.lane_iteration();
        }
        self.advance();
        let (mut init, mut step) = (None, None);
        let (condition, body) = match word {
            Word::While => (Some(self.parenthesized()?), self.body()?),
            Word::Do => {
                let body = self.body()?;
                self.expect(Word::While)?;
                let condition = self.parenthesized()?;
                self.expect_semicolon()?;
                (Some(condition), body)
            }
            Word::For => {
                self.expect(Word::OpenParen)?;
                init = Some(Stmt { span: self.span(), kind: self.simple_statement()? });
                let condition = self.optional_expression(Word::Semicolon)?;
                self.expect(Word::Semicolon)?;
                step = self.optional_expression(Word::CloseParen)?;
                self.expect(Word::CloseParen)?;
                (condition, self.body()?)
            }
            _ => {
                self.expect(Word::OpenParen)?;
                if self.peek() == Word::CloseParen {
                    return self.expected("a name");
                }
                let dimensions = self.list(Word::CloseParen, Self::dimension)?;
                let body = Box::new(self.body()?);
                return Ok(StmtKind::Foreach { dimensions, is_tiled: word == Word::ForeachTiled, unroll, body });
            }
        };
        Ok(StmtKind::Loop(Box::new(Loop { init, condition, step, body, tests_first: word != Word::Do, unroll })))
    }

    fn iteration_variable(&mut self) -> Parsed<Name> {
        let name = self.name()?;
        self.declare(name.symbol, Meaning::Value);
        Ok(name)
    }

    fn dimension(&mut self) -> Parsed<Dimension> {
        let name = self.iteration_variable()?;
        self.expect(Word::Assign)?;
        let start = self.assignment()?;
        self.expect(Word::Ellipsis)?;
        Ok(Dimension { name, start, end: self.assignment()? })
    }

    fn lane_iteration(&mut self) -> Parsed<StmtKind> {
        let is_unique = self.peek() == Word::ForeachUnique;
        self.advance();
        self.expect(Word::OpenParen)?;
        let name = self.iteration_variable()?;
        let mut values = None;
        if is_unique {
            if self.text() != "in" {
                return self.expected("`in`");
            }
            self.advance();
            values = Some(self.expression()?);
        }
        self.expect(Word::CloseParen)?;
        let body = Box::new(self.body()?);
        Ok(match values {
            Some(values) => StmtKind::ForeachUnique(name, values, body),
            None => StmtKind::ForeachActive(name, body),
        })
    }
}
