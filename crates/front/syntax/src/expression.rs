//! Expressions, by precedence climbing.

use crate::ast::*;
use crate::literal;
use crate::parser::{Meaning, Parsed, Parser};
use crate::word::Word;
use lanewright_source::Span;

fn precedence(op: BinaryOp) -> u8 {
    use BinaryOp::*;
    match op {
        Or => 1,
        And => 2,
        BitOr => 3,
        BitXor => 4,
        BitAnd => 5,
        Equal | NotEqual => 6,
        Less | Greater | LessEqual | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Add | Subtract => 9,
        Multiply | Divide | Remainder => 10,
    }
}

impl Parser<'_> {
    fn finish(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    pub(crate) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.assignment()?;
        if self.peek() != Word::Comma {
            return Ok(first);
        }
        let start = first.span;
        let mut operands = vec![first];
        while self.eat(Word::Comma) {
            operands.push(self.assignment()?);
        }
        Ok(self.finish(start, ExprKind::Comma(operands)))
    }

    pub(crate) fn parenthesized(&mut self) -> Parsed<Expr> {
        self.expect(Word::OpenParen)?;
        let inner = self.expression()?;
        self.expect(Word::CloseParen)?;
        Ok(inner)
    }

    /// An expression that a `>` ends.
    pub(crate) fn angled_expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| parser.binary(precedence(BinaryOp::Add)))
    }

    pub(crate) fn assignment(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let start = parser.span();
            let left = parser.binary(1)?;
            let op = match parser.peek() {
                Word::Assign => None,
                Word::Compound(op) => Some(op),
                Word::Question => {
                    parser.advance();
                    let if_true = parser.expression()?;
                    parser.expect(Word::Colon)?;
                    let if_false = parser.assignment()?;
                    return Ok(parser.finish(start, ExprKind::Conditional(Box::new([left, if_true, if_false]))));
                }
                _ => return Ok(left),
            };
            parser.advance();
            let right = parser.assignment()?;
            Ok(parser.finish(start, ExprKind::Assign(op, Box::new(left), Box::new(right))))
        })
    }

    fn binary(&mut self, weakest: u8) -> Parsed<Expr> {
        let start = self.span();
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Word::Operator(op) = self.peek()
            && precedence(op) >= weakest
        {
            self.advance();
            rest.push((op, self.binary(precedence(op) + 1)?));
        }
        Ok(if rest.is_empty() { first } else { self.finish(start, ExprKind::Binary(Box::new(first), rest)) })
    }

    /// The operand after a prefix operator, which is at the cursor.
    fn prefixed(&mut self) -> Parsed<Box<Expr>> {
        self.advance();
        self.nested(Self::unary).map(Box::new)
    }

    fn parenthesized_type(&mut self) -> Parsed<Box<Parameter>> {
        self.advance();
        let name = self.nested(Self::type_name)?;
        if self.peek() != Word::CloseParen {
            return self.expected("`)`");
        }
        Ok(Box::new(name))
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let step = |op, target| ExprKind::Step { op, is_postfix: false, target };
        let word = self.peek();
        let kind = match word {
            Word::Operator(BinaryOp::Add) => ExprKind::Unary(UnaryOp::Plus, self.prefixed()?),
            Word::Operator(BinaryOp::Subtract) => ExprKind::Unary(UnaryOp::Negate, self.prefixed()?),
            Word::Not => ExprKind::Unary(UnaryOp::Not, self.prefixed()?),
            Word::Tilde => ExprKind::Unary(UnaryOp::Complement, self.prefixed()?),
            Word::STAR => ExprKind::Dereference(self.prefixed()?),
            Word::AMPERSAND => ExprKind::AddressOf(self.prefixed()?),
            Word::Increment => step(BinaryOp::Add, self.prefixed()?),
            Word::Decrement => step(BinaryOp::Subtract, self.prefixed()?),
            Word::SizeOf if self.peek_at(1) == Word::OpenParen && self.starts_type(2) => {
                self.advance();
                let measured = self.parenthesized_type()?;
                self.advance();
                ExprKind::SizeOfType(measured)
            }
            Word::SizeOf => ExprKind::SizeOf(self.prefixed()?),
            Word::OpenParen if self.starts_type(1) => {
                let name = self.parenthesized_type()?;
                if self.peek_at(1) == Word::OpenBrace {
                    return self.compound_literal(start, name);
                }
                ExprKind::Cast(name, self.prefixed()?)
            }
            Word::New => self.allocation(false)?,
            Word::Qualifier(rate @ (Qualifier::Uniform | Qualifier::Varying)) if self.peek_at(1) == Word::New => {
                self.advance();
                self.allocation(rate == Qualifier::Uniform)?
            }
            Word::Delete => {
                if self.peek_at(1) == Word::OpenBracket && self.peek_at(2) == Word::CloseBracket {
                    self.position += 2;
                }
                ExprKind::Delete(self.prefixed()?)
            }
            Word::Launch => self.nested(Self::launch)?,
            _ => return self.postfix(),
        };
        Ok(self.finish(start, kind))
    }

    fn allocation(&mut self, is_uniform: bool) -> Parsed<ExprKind> {
        self.advance();
        let specifiers = self.nested(Self::specifiers)?;
        let derivations = self.nested(Self::pointers)?;
        let declarator = Declarator { derivations, span: specifiers.span, ..Declarator::default() };
        let mut new =
            New { is_uniform, allocated: Parameter { specifiers, declarator }, count: None, initializer: None };
        if self.eat(Word::OpenBracket) {
            new.count = Some(self.expression()?);
            self.expect(Word::CloseBracket)?;
        }
        let start = self.span();
        if self.eat(Word::OpenParen) {
            let values = self.list(Word::CloseParen, Self::initializer)?;
            new.initializer = Some(self.finish(start, ExprKind::List(values)));
        }
        Ok(ExprKind::New(Box::new(new)))
    }

    fn launch(&mut self) -> Parsed<ExprKind> {
        let start = self.advance().span;
        let mut counts = Vec::new();
        // `[a][b]` names the last dimension first; `[a, b]` names it last.
        while counts.len() <= 3 && self.eat(Word::OpenBracket) {
            counts.splice(0..0, self.list(Word::CloseBracket, Self::assignment)?);
        }
        if counts.len() > 3 {
            return self.fail(self.span_from(start), "a launch has at most three dimensions");
        }
        if self.peek() == Word::LESS {
            return self.fail(self.span(), "`launch` takes no `<` and `>` around its call");
        }
        let call = self.postfix()?;
        match call.kind {
            ExprKind::Call(callee, arguments) => Ok(ExprKind::Launch { counts, callee, arguments }),
            _ => self.fail(call.span, "syntax error: expected a call after `launch`"),
        }
    }

    /// The cursor is at the `)` after the type.
    fn compound_literal(&mut self, start: Span, name: Box<Parameter>) -> Parsed<Expr> {
        self.advance();
        let list = self.nested(Self::initializer)?;
        self.suffixes(start, self.finish(start, ExprKind::Compound(name, Box::new(list))))
    }

    pub(crate) fn postfix(&mut self) -> Parsed<Expr> {
        let start = self.span();
        self.primary().and_then(|base| self.suffixes(start, base))
    }

    /// What follows the bracket at the cursor. Nothing, with the cursor unmoved, if a piece ends before that bracket.
    fn suffix<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let bracket = (self.position, self.depth, self.gave_up);
        self.advance();
        match parse(self) {
            Err(_) if self.recovery.is_salvaging => {
                (self.position, self.depth, self.gave_up) = bracket;
                Ok(None)
            }
            parsed => parsed.map(Some),
        }
    }

    /// In a piece, a name that is yet to be typed is the empty one.
    fn member_name(&mut self) -> Parsed<Name> {
        let dot = self.advance().span;
        if self.recovery.is_salvaging && self.peek() != Word::Identifier {
            return Ok(Name { symbol: self.symbols.intern(""), span: Span { start: dot.end, ..dot } });
        }
        self.name()
    }

    fn suffixes(&mut self, start: Span, mut base: Expr) -> Parsed<Expr> {
        let depth = self.depth;
        loop {
            let word = self.peek();
            let kind = match word {
                Word::OpenBracket => {
                    let index = |parser: &mut Self| {
                        parser.expression().and_then(|x| parser.expect(Word::CloseBracket).and(Ok(x)))
                    };
                    let Some(index) = self.suffix(index)? else { break };
                    ExprKind::Index(Box::new(base), Box::new(index))
                }
                Word::OpenParen => {
                    let arguments = |parser: &mut Self| parser.list(Word::CloseParen, Self::assignment);
                    let Some(arguments) = self.suffix(arguments)? else { break };
                    ExprKind::Call(Box::new(base), arguments)
                }
                Word::Dot | Word::Arrow => ExprKind::Member {
                    base: Box::new(base),
                    member: self.member_name()?,
                    is_arrow: word == Word::Arrow,
                },
                Word::Increment | Word::Decrement => {
                    self.advance();
                    let op = if word == Word::Increment { BinaryOp::Add } else { BinaryOp::Subtract };
                    ExprKind::Step { op, is_postfix: true, target: Box::new(base) }
                }
                _ => break,
            };
            self.deepen()?;
            base = self.finish(start, kind);
        }
        self.depth = depth;
        Ok(base)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek() {
            Word::OpenParen => return self.parenthesized(),
            Word::Identifier => return self.named().map(|kind| self.finish(start, kind)),
            Word::String => return self.string().map(|bytes| self.finish(start, ExprKind::String(bytes))),
            Word::At => return self.intrinsic().map(|kind| self.finish(start, kind)),
            Word::Number => match literal::number(self.text()) {
                Ok((scalar, bits)) => ExprKind::Literal(scalar, bits),
                Err(message) => return self.fail(start, message),
            },
            Word::True => ExprKind::Literal(Scalar::Bool, 1),
            Word::False => ExprKind::Literal(Scalar::Bool, 0),
            Word::Null => ExprKind::Null,
            Word::Sync => ExprKind::Sync,
            Word::InvokeSycl => return self.fail(start, "`invoke_sycl` is for Xe GPUs, which are not supported"),
            _ => return self.expected("an expression"),
        };
        self.advance();
        Ok(Expr { kind, span: start })
    }

    fn named(&mut self) -> Parsed<ExprKind> {
        let name = self.name_or_operator()?;
        if self.peek() == Word::LESS && self.meaning(name.symbol) == Meaning::Template {
            return Ok(ExprKind::TemplateName(name.symbol, self.nested(Self::template_arguments)?));
        }
        Ok(ExprKind::Name(name.symbol))
    }

    fn intrinsic(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let first = self.position;
        while self.peek() != Word::OpenParen && self.peek() != Word::End && !self.token_at(0).after_space {
            self.advance();
        }
        let name = self.text_from(first);
        if !name.starts_with("llvm.") || self.peek() != Word::OpenParen {
            return self.expected("a call to an LLVM intrinsic after `@`");
        }
        Ok(ExprKind::Intrinsic(name))
    }

    /// Adjacent strings, joined.
    pub(crate) fn string(&mut self) -> Parsed<Vec<u8>> {
        if self.peek() != Word::String {
            return self.expected("a string");
        }
        let mut bytes = Vec::new();
        while self.peek() == Word::String {
            if let Err(message) = literal::unescape(self.text(), &mut bytes) {
                return self.fail(self.span(), message);
            }
            self.advance();
        }
        Ok(bytes)
    }
}
