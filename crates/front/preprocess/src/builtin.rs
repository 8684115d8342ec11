//! Macros whose values the preprocessor computes.

use crate::define::Macro;
use crate::expand::{escape, unquote};
use crate::{Preprocessor, tokenize};
use lanewright_source::{Token, TokenKind};
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    File,
    FileName,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Pragma,
    HasInclude,
    /// Asks for one of a C compiler's extensions, none of which ISPC has.
    HasExtension,
}

const BUILTINS: &[(&str, Builtin)] = &[
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("__DATE__", Builtin::Date),
    ("__TIME__", Builtin::Time),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::HasInclude),
    ("__has_attribute", Builtin::HasExtension),
    ("__has_builtin", Builtin::HasExtension),
    ("__has_extension", Builtin::HasExtension),
    ("__has_feature", Builtin::HasExtension),
];

impl Preprocessor<'_> {
    pub(crate) fn define_builtins(&mut self) {
        for &(name, builtin) in BUILTINS {
            let name = Token { kind: TokenKind::Identifier, text: self.intern(name), ..self.end };
            let (parts, line, builtin) = (Vec::new(), Vec::new(), Some(builtin));
            let definition = Macro { name, parameter_count: None, variadic: false, parts, builtin, line };
            self.macros.slot(name.text).definition = Some(Rc::new(definition));
        }
    }

    /// The token that replaces `name`, if there is one.
    pub(crate) fn expand_builtin(&mut self, builtin: Builtin, name: Token) -> Option<Token> {
        let place = self.sources.locate(name.span)?;
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let string = |text: &str| (TokenKind::String, format!("\"{}\"", escape(text)));
        let (kind, text) = match builtin {
            Builtin::File => string(place.name),
            Builtin::FileName => string(place.name.rsplit(std::path::is_separator).next()?),
            Builtin::Line => number(place.line),
            Builtin::Counter => {
                self.macros.counter += 1;
                number(self.macros.counter - 1)
            }
            Builtin::IncludeLevel => number(self.files.stack.len() as u32 - 1),
            Builtin::Date => string(&date(build_time() / 86_400)),
            Builtin::Time => {
                let seconds = build_time();
                string(&format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60))
            }
            // A pragma in a macro's argument takes effect where the argument is put.
            Builtin::Pragma if self.expander.nesting > 0 => return Some(name),
            Builtin::Pragma => return self.pragma_operator(name),
            Builtin::HasInclude => {
                let header = self.read_operand(name)?;
                number(self.has_include(name, &header)?.into())
            }
            Builtin::HasExtension => self.read_operand(name).map(|_| number(0))?,
        };
        Some(Token { kind, text: self.intern(&text), ..name })
    }

    fn read_operand(&mut self, name: Token) -> Option<Vec<Token>> {
        Some(self.read_arguments(name, 1)?[0].iter().map(|item| item.token).collect())
    }

    fn pragma_operator(&mut self, name: Token) -> Option<Token> {
        let operand = self.read_operand(name)?;
        let [literal @ Token { kind: TokenKind::String, .. }] = self.expand_tokens(&operand)[..] else {
            return self.fail(name.span, "`_Pragma` takes one string literal");
        };
        let mut line = tokenize(&unquote(self.text(literal)), None, self.symbols);
        line.pop();
        line.iter_mut().for_each(|token| token.span = name.span);
        self.pragma(name, line)
    }
}

/// Seconds since 1970 in UTC. Reproducible builds fix them with `SOURCE_DATE_EPOCH`.
fn build_time() -> u64 {
    let fixed = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|text| text.parse::<u32>().ok());
    fixed.map_or_else(|| SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(), u64::from)
}

fn date(mut days: u64) -> String {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let mut year = 1970;
    loop {
        let february = 28 + u64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        for (month, length) in MONTHS.iter().zip([31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
            if days < length {
                return format!("{month} {:2} {year}", days + 1);
            }
            days -= length;
        }
        year += 1;
    }
}

#[test]
fn dates_follow_leap_years() {
    assert_eq!([date(0), date(11_016), date(20_122)], ["Jan  1 1970", "Feb 29 2000", "Feb  3 2025"]);
}
