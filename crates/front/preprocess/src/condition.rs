//! The expressions of `#if`, in 64 bits, by precedence climbing.

use crate::{Preprocessor, limits};
use lanewright_source::{Diagnostic, Symbols, Token, TokenKind};

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Value { bits: truth.into(), unsigned: false }
    }
}

/// Binary operators, from the loosest.
const LEVELS: &[&[&str]] = &[
    &[","],
    &["?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl Preprocessor<'_> {
    /// A condition with an error is false.
    pub(crate) fn evaluate(&mut self, directive: Token, line: &[Token]) -> bool {
        let errors = self.errors;
        let tokens = self.isolated(line.iter().map(|&token| token.into()).collect(), Self::expand_condition);
        let Some(tokens) = tokens.filter(|_| self.errors == errors) else { return false };
        let end = Token { span: line.last().unwrap_or(&directive).span, ..self.end };
        let mut parser = Parser { tokens: &tokens, end, symbols: self.symbols, nesting: 0 };
        let result = parser.expression(0, true).and_then(|value| parser.expect("").map(|()| value.bits != 0));
        result.map_err(|error| self.report(*error)).unwrap_or(false)
    }

    fn expand_condition(&mut self) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        loop {
            let mut token = self.next_expanded().token;
            if token.kind == TokenKind::End {
                return Some(tokens);
            }
            if self.text(token) == "defined" {
                let mut name = self.next_unexpanded().token;
                let mut closed = true;
                if self.is(name, "(") {
                    name = self.next_unexpanded().token;
                    let close = self.next_unexpanded().token;
                    closed = self.is(close, ")");
                }
                if name.kind != TokenKind::Identifier || !closed {
                    return self.fail(token.span, "expected `defined NAME` or `defined(NAME)`");
                }
                token.kind = TokenKind::Number;
                let value = if self.mention(name) { "1" } else { "0" };
                token.text = self.intern(value);
            }
            tokens.push(token);
        }
    }
}

type Parsed<T> = Result<T, Box<Diagnostic>>;

fn error<T>(token: Token, message: String) -> Parsed<T> {
    Err(Box::new(Diagnostic::error(token.span, message)))
}

struct Parser<'a> {
    tokens: &'a [Token],
    end: Token,
    symbols: &'a Symbols,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> (Token, &'a str) {
        let token = *self.tokens.first().unwrap_or(&self.end);
        (token, self.symbols.text(token.text))
    }

    fn take(&mut self) -> (Token, &'a str) {
        let next = self.peek();
        self.tokens = self.tokens.get(1..).unwrap_or_default();
        next
    }

    /// The empty text stands for the end of the line.
    fn expect(&mut self, expected: &str) -> Parsed<()> {
        match self.take() {
            (_, text) if text == expected => Ok(()),
            (token, text) if expected.is_empty() => error(token, format!("unexpected `{text}` in the condition")),
            (token, _) => error(token, format!("expected `{expected}` in the condition")),
        }
    }

    /// Reads operators from `least` in `LEVELS` on. An operand that is not `live` may divide by zero.
    fn expression(&mut self, least: usize, live: bool) -> Parsed<Value> {
        self.nesting += 1;
        if self.nesting > limits::CONDITION_NESTING {
            let message = format!("the condition nests past the limit of {} levels", limits::CONDITION_NESTING);
            return error(self.peek().0, message);
        }
        let mut left = self.operand(live)?;
        while let Some(level) = LEVELS.iter().position(|level| level.contains(&self.peek().1))
            && level >= least
        {
            let (token, operator) = self.take();
            let truth = left.bits != 0;
            left = if operator == "?" {
                let yes = self.expression(0, live && truth)?;
                self.expect(":")?;
                let no = self.expression(level, live && !truth)?;
                Value { bits: if truth { yes.bits } else { no.bits }, unsigned: yes.unsigned || no.unsigned }
            } else {
                let decided = operator == if truth { "||" } else { "&&" };
                let right = self.expression(level + 1, live && !decided)?;
                if live && right.bits == 0 && matches!(operator, "/" | "%") {
                    return error(token, "division by zero in the condition".to_owned());
                }
                apply(operator, left, right)
            };
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Parsed<Value> {
        let (token, text) = self.take();
        let literal = match (token.kind, text) {
            (TokenKind::Identifier, _) if self.peek().1 == "(" => {
                return error(token, format!("`{text}` is not defined as a macro with parameters"));
            }
            (TokenKind::Identifier, _) => Some(false.into()),
            (TokenKind::Number, _) => integer(text),
            (TokenKind::Character, _) => character(&text[1..text.len() - 1]),
            (_, "(") => return self.expression(0, live).and_then(|value| self.expect(")").map(|()| value)),
            (_, "+" | "-" | "~" | "!") => {
                let value = self.expression(LEVELS.len(), live)?;
                return Ok(match text {
                    "~" => Value { bits: !value.bits, ..value },
                    "!" => (value.bits == 0).into(),
                    _ => apply(text, false.into(), value),
                });
            }
            _ => return error(token, "expected a value in the condition".to_owned()),
        };
        literal.map_or_else(|| error(token, format!("`{text}` is not an integer of 64 bits")), Ok)
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let unsigned = match operator {
        "<<" | ">>" => left.unsigned,
        "," => right.unsigned,
        _ => left.unsigned || right.unsigned,
    };
    let [a, b] = [left, right].map(|value| if unsigned { i128::from(value.bits as u64) } else { value.bits.into() });
    let bits = match operator {
        "||" => return (a != 0 || b != 0).into(),
        "&&" => return (a != 0 && b != 0).into(),
        "==" => return (a == b).into(),
        "!=" => return (a != b).into(),
        "<" => return (a < b).into(),
        ">" => return (a > b).into(),
        "<=" => return (a <= b).into(),
        ">=" => return (a >= b).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => a << (b as u64).min(64),
        ">>" => a >> (b as u64).min(63),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(0),
        "%" => a.checked_rem(b).unwrap_or(0),
        _ => b,
    };
    Value { bits: bits as i64, unsigned }
}

fn integer(text: &str) -> Option<Value> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, prefix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let bits = u64::from_str_radix(&digits[prefix..], radix).ok()? as i64;
    Some(Value { bits, unsigned: bits < 0 || text.contains(['u', 'U']) })
}

fn character(inside: &str) -> Option<Value> {
    let byte = match *inside.as_bytes() {
        [byte] => byte,
        [b'\\', b'x', ..] => u8::from_str_radix(&inside[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&inside[1..], 8).ok()?,
        [b'\\', letter] => b"abtnvfr".iter().position(|&known| known == letter).map_or(letter, |at| at as u8 + 7),
        _ => return None,
    };
    Some(Value { bits: (byte as i8).into(), unsigned: false })
}
