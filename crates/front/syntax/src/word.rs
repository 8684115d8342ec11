//! What a token means to the parser.

use crate::ast::{BinaryOp, Qualifier, Scalar, Storage};
use lanewright_source::{Symbols, Token, TokenKind};

macro_rules! words {
    ($($variant:ident $spelling:literal)*; $($other:literal => $word:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Word {
            Identifier,
            Number,
            String,
            Pragma,
            End,
            Other,
            Scalar(Scalar),
            Qualifier(Qualifier),
            Storage(Storage),
            Operator(BinaryOp),
            Compound(BinaryOp),
            $($variant),*
        }

        const SPELLINGS: &[&str] = &[$($spelling,)* $($other,)*];

        impl Word {
            fn spelled(text: &str) -> Option<Word> {
                match text { $($spelling => Some(Word::$variant),)* $($other => Some($word),)* _ => None }
            }

            pub(crate) fn spelling(self) -> &'static str {
                match self { $(Word::$variant => $spelling,)* Word::Operator(op) => op.spelling(), _ => "" }
            }
        }
    };
}

words! {
    Break "break" Case "case" Continue "continue" Default "default" Delete "delete" Do "do" Else "else" Enum "enum"
    False "false" For "for" Foreach "foreach" ForeachActive "foreach_active" ForeachTiled "foreach_tiled"
    ForeachUnique "foreach_unique" Goto "goto" If "if" InvokeSycl "invoke_sycl" Launch "launch" New "new" Null "NULL"
    Print "print" Return "return" SizeOf "sizeof" Soa "soa" Struct "struct" Switch "switch" Sync "sync"
    Template "template" True "true" TypeName "typename" Void "void" While "while" Attribute "__attribute__"
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}" Semicolon ";" Comma ","
    Colon ":" Question "?" Dot "." Arrow "->" Ellipsis "..." Assign "=" Increment "++" Decrement "--" Not "!" Tilde "~"
    At "@";
    "cdo" => Word::Do,
    "cfor" => Word::For,
    "cif" => Word::If,
    "cwhile" => Word::While,
    "bool" => Word::Scalar(Scalar::Bool),
    "int8" => Word::Scalar(Scalar::Int8),
    "uint8" => Word::Scalar(Scalar::Uint8),
    "int16" => Word::Scalar(Scalar::Int16),
    "uint16" => Word::Scalar(Scalar::Uint16),
    "int" => Word::Scalar(Scalar::Int32),
    "int32" => Word::Scalar(Scalar::Int32),
    "uint" => Word::Scalar(Scalar::Uint32),
    "uint32" => Word::Scalar(Scalar::Uint32),
    "int64" => Word::Scalar(Scalar::Int64),
    "uint64" => Word::Scalar(Scalar::Uint64),
    "float16" => Word::Scalar(Scalar::Float16),
    "float" => Word::Scalar(Scalar::Float),
    "double" => Word::Scalar(Scalar::Double),
    "const" => Word::Qualifier(Qualifier::Const),
    "uniform" => Word::Qualifier(Qualifier::Uniform),
    "varying" => Word::Qualifier(Qualifier::Varying),
    "signed" => Word::Qualifier(Qualifier::Signed),
    "unsigned" => Word::Qualifier(Qualifier::Unsigned),
    "task" => Word::Qualifier(Qualifier::Task),
    "export" => Word::Qualifier(Qualifier::Export),
    "inline" => Word::Qualifier(Qualifier::Inline),
    "noinline" => Word::Qualifier(Qualifier::NoInline),
    "unmasked" => Word::Qualifier(Qualifier::Unmasked),
    "__vectorcall" => Word::Qualifier(Qualifier::VectorCall),
    "__regcall" => Word::Qualifier(Qualifier::RegCall),
    "static" => Word::Storage(Storage::Static),
    "extern" => Word::Storage(Storage::Extern),
    "typedef" => Word::Storage(Storage::Typedef),
    "+" => Word::Operator(BinaryOp::Add),
    "-" => Word::Operator(BinaryOp::Subtract),
    "*" => Word::Operator(BinaryOp::Multiply),
    "/" => Word::Operator(BinaryOp::Divide),
    "%" => Word::Operator(BinaryOp::Remainder),
    "<<" => Word::Operator(BinaryOp::ShiftLeft),
    ">>" => Word::Operator(BinaryOp::ShiftRight),
    "&" => Word::Operator(BinaryOp::BitAnd),
    "|" => Word::Operator(BinaryOp::BitOr),
    "^" => Word::Operator(BinaryOp::BitXor),
    "<" => Word::Operator(BinaryOp::Less),
    ">" => Word::Operator(BinaryOp::Greater),
    "<=" => Word::Operator(BinaryOp::LessEqual),
    ">=" => Word::Operator(BinaryOp::GreaterEqual),
    "==" => Word::Operator(BinaryOp::Equal),
    "!=" => Word::Operator(BinaryOp::NotEqual),
    "&&" => Word::Operator(BinaryOp::And),
    "||" => Word::Operator(BinaryOp::Or),
    "+=" => Word::Compound(BinaryOp::Add),
    "-=" => Word::Compound(BinaryOp::Subtract),
    "*=" => Word::Compound(BinaryOp::Multiply),
    "/=" => Word::Compound(BinaryOp::Divide),
    "%=" => Word::Compound(BinaryOp::Remainder),
    "<<=" => Word::Compound(BinaryOp::ShiftLeft),
    ">>=" => Word::Compound(BinaryOp::ShiftRight),
    "&=" => Word::Compound(BinaryOp::BitAnd),
    "|=" => Word::Compound(BinaryOp::BitOr),
    "^=" => Word::Compound(BinaryOp::BitXor),
}

/// The words that cannot be names.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    SPELLINGS.iter().copied().filter(|word| word.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
}

impl Word {
    pub(crate) const LESS: Word = Word::Operator(BinaryOp::Less);
    pub(crate) const GREATER: Word = Word::Operator(BinaryOp::Greater);
    pub(crate) const STAR: Word = Word::Operator(BinaryOp::Multiply);
    pub(crate) const AMPERSAND: Word = Word::Operator(BinaryOp::BitAnd);

    pub(crate) fn of_all(tokens: &[Token], symbols: &Symbols) -> Vec<Word> {
        let mut recent = [None; 512];
        let word_of = |token: &Token| match &mut recent[token.text.index() % 512] {
            Some((kind, text, word)) if (*kind, *text) == (token.kind, token.text) => *word,
            slot => slot.insert((token.kind, token.text, Word::of(token.kind, symbols.text(token.text)))).2,
        };
        tokens.iter().map(word_of).collect()
    }

    pub(crate) fn of(kind: TokenKind, text: &str) -> Word {
        match kind {
            TokenKind::Identifier => Word::spelled(text).unwrap_or(Word::Identifier),
            TokenKind::Punctuator | TokenKind::Stray => Word::spelled(text).unwrap_or(Word::Other),
            TokenKind::Number => Word::Number,
            TokenKind::String => Word::String,
            TokenKind::Pragma => Word::Pragma,
            TokenKind::Character => Word::Other,
            TokenKind::End => Word::End,
        }
    }
}
