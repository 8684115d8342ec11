//! The syntax tree. Chains (operators of one precedence, `else if`, labels) are lists, so only nesting is deep.

use lanewright_source::{Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// The basic types, from the least general to the most: mixed operands convert to the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float,
    Int64,
    Uint64,
    Double,
}

impl Scalar {
    /// The size in memory.
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Bool | Scalar::Int8 | Scalar::Uint8 => 8,
            Scalar::Int16 | Scalar::Uint16 | Scalar::Float16 => 16,
            Scalar::Int32 | Scalar::Uint32 | Scalar::Float => 32,
            Scalar::Int64 | Scalar::Uint64 | Scalar::Double => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float16 | Scalar::Float | Scalar::Double)
    }

    pub fn is_integer(self) -> bool {
        self != Scalar::Bool && !self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::Int8 | Scalar::Int16 | Scalar::Int32 | Scalar::Int64)
    }

    pub fn integer(bits: u32, signed: bool) -> Scalar {
        let pair = match bits {
            8 => [Scalar::Uint8, Scalar::Int8],
            16 => [Scalar::Uint16, Scalar::Int16],
            32 => [Scalar::Uint32, Scalar::Int32],
            _ => [Scalar::Uint64, Scalar::Int64],
        };
        pair[usize::from(signed)]
    }

    pub fn name(self) -> &'static str {
        ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "float16", "float", "int64", "uint64", "double"]
            [self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    Const,
    Constexpr,
    Uniform,
    Varying,
    Signed,
    Unsigned,
    Task,
    Export,
    Inline,
    NoInline,
    Unmasked,
    VectorCall,
    RegCall,
}

impl Qualifier {
    /// Those that only a function can have, with their spellings.
    pub const OF_FUNCTIONS: [(Qualifier, &str); 7] = [
        (Qualifier::Task, "task"),
        (Qualifier::Export, "export"),
        (Qualifier::Inline, "inline"),
        (Qualifier::NoInline, "noinline"),
        (Qualifier::Unmasked, "unmasked"),
        (Qualifier::VectorCall, "__vectorcall"),
        (Qualifier::RegCall, "__regcall"),
    ];
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Qualifiers(u16);

impl Qualifiers {
    pub fn has(self, qualifier: Qualifier) -> bool {
        self.0 & (1 << qualifier as u16) != 0
    }

    pub fn add(&mut self, qualifier: Qualifier) {
        self.0 |= 1 << qualifier as u16;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    Static,
    Extern,
    ExternC,
    Typedef,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: Name,
    pub argument: Option<Expr>,
}

#[derive(Debug)]
pub enum BaseType {
    /// Only qualifiers were written, as in `unsigned x`.
    Missing,
    Void,
    Scalar(Scalar),
    Named(Name),
    Auto,
    /// The name of a struct template. Without arguments it is the instance being defined, or one to be deduced.
    Instance(Name, Option<Vec<TemplateArgument>>),
    Struct(Box<StructSpecifier>),
    Enum(Box<EnumSpecifier>),
}

#[derive(Debug)]
pub struct StructSpecifier {
    pub name: Option<Name>,
    /// Those after the name of a struct template.
    pub arguments: Option<Vec<TemplateArgument>>,
    /// A declaration with no declarator is an unnamed member.
    pub members: Option<Vec<Declaration>>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub struct EnumSpecifier {
    pub name: Option<Name>,
    pub enumerators: Option<Vec<(Name, Option<Expr>)>>,
}

#[derive(Debug)]
pub struct Specifiers {
    pub base: BaseType,
    pub qualifiers: Qualifiers,
    pub storage: Storage,
    pub soa_width: Option<Box<Expr>>,
    pub vector_length: Option<Box<Expr>>,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Derivation {
    Pointer(Qualifiers),
    Reference,
    Array(Option<Expr>),
    Function(Vec<Parameter>),
}

#[derive(Debug, Default)]
pub struct Declarator {
    pub name: Option<Name>,
    /// In the order in which they apply to the base type.
    pub derivations: Vec<Derivation>,
    pub template_arguments: Option<Vec<TemplateArgument>>,
    /// A parameter's is its default value.
    pub initializer: Option<Expr>,
    pub span: Span,
}

impl Declarator {
    pub fn parameters(&self) -> Option<&[Parameter]> {
        match self.derivations.last() {
            Some(Derivation::Function(parameters)) => Some(parameters),
            _ => None,
        }
    }
}

/// One declarator with its specifiers: a parameter, the type in a cast, or the head of a function.
#[derive(Debug)]
pub struct Parameter {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

#[derive(Debug)]
pub struct Declaration {
    pub specifiers: Specifiers,
    pub declarators: Vec<Declarator>,
}

#[derive(Debug)]
pub enum TemplateArgument {
    Type(Parameter),
    Value(Expr),
}

#[derive(Debug)]
pub struct TemplateParameter {
    pub name: Name,
    /// The type of a non-type parameter.
    pub value_type: Option<Specifiers>,
}

#[derive(Debug)]
pub struct Function {
    pub head: Parameter,
    pub body: Option<Stmt>,
}

#[derive(Debug)]
pub enum Item {
    Declaration(Declaration),
    Function(Function),
    Template(Vec<TemplateParameter>, Function),
    /// `template <> ...`
    Specialization(Function),
    /// `template ...;`
    Instantiation(Function),
    /// A specialization has arguments, and only a partial one also has parameters.
    StructTemplate(Vec<TemplateParameter>, StructSpecifier),
    /// `template struct ...;`
    StructInstantiation(StructSpecifier),
    Damaged(Box<Damage>),
}

/// A statement or a declaration that has a syntax error.
#[derive(Debug)]
pub struct Damage {
    /// The names that it declared before the error, each with whether it is a type.
    pub declared: Vec<(Symbol, bool)>,
    /// The declarations, expressions and blocks within it that parse by themselves. Only an editor asks for them.
    pub pieces: Vec<Stmt>,
    /// Up to the token that follows it.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

impl UnaryOp {
    pub fn spelling(self) -> &'static str {
        ["+", "-", "!", "~"][self as usize]
    }
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||"]
            [self as usize]
    }

    pub fn is_comparison(self) -> bool {
        (BinaryOp::Less as u8..=BinaryOp::NotEqual as u8).contains(&(self as u8))
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
    }
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub struct New {
    pub is_uniform: bool,
    pub allocated: Parameter,
    pub count: Option<Expr>,
    pub initializer: Option<Expr>,
}

#[derive(Debug)]
pub enum ExprKind {
    /// A float's value is the bits of the equal `f64`.
    Literal(Scalar, u64),
    Null,
    String(Vec<u8>),
    Name(Symbol),
    TemplateName(Symbol, Vec<TemplateArgument>),
    /// `@llvm.name`
    Intrinsic(String),
    Unary(UnaryOp, Box<Expr>),
    AddressOf(Box<Expr>),
    Dereference(Box<Expr>),
    /// `++` (as `Add`) or `--`.
    Step {
        op: BinaryOp,
        is_postfix: bool,
        target: Box<Expr>,
    },
    /// Applied from left to right.
    Binary(Box<Expr>, Vec<(BinaryOp, Expr)>),
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Comma(Vec<Expr>),
    Cast(Box<Parameter>, Box<Expr>),
    /// `(type){...}`
    Compound(Box<Parameter>, Box<Expr>),
    /// The condition of `if constexpr`.
    Constexpr(Box<Expr>),
    SizeOfType(Box<Parameter>),
    SizeOf(Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Member {
        base: Box<Expr>,
        member: Name,
        is_arrow: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    /// The counts start with dimension 0.
    Launch {
        counts: Vec<Expr>,
        callee: Box<Expr>,
        arguments: Vec<Expr>,
    },
    Sync,
    New(Box<New>),
    Delete(Box<Expr>),
    /// An initializer in braces.
    List(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    Unspecified,
    Never,
    Fully,
    Times(u32),
}

#[derive(Debug, Default)]
pub struct UnrollPragma {
    pub hint: Unroll,
    /// `#pragma unroll N`, where `N` is a template parameter or a constant.
    pub named_count: Option<Name>,
}

#[derive(Debug)]
pub struct Loop {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// False for `do`.
    pub tests_first: bool,
    pub unroll: UnrollPragma,
}

#[derive(Debug)]
pub struct Dimension {
    pub name: Name,
    pub start: Expr,
    pub end: Expr,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Expr(Expr),
    Declaration(Box<Declaration>),
    Block(Vec<Stmt>),
    If {
        arms: Vec<(Expr, Stmt)>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    Foreach {
        dimensions: Vec<Dimension>,
        is_tiled: bool,
        unroll: UnrollPragma,
        body: Box<Stmt>,
    },
    ForeachActive(Name, Box<Stmt>),
    ForeachUnique(Name, Expr, Box<Stmt>),
    Switch(Expr, Box<Stmt>),
    /// Labels are statements of their own, before the one that they mark.
    Case(Expr),
    Default,
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
    Unmasked(Box<Stmt>),
    Print(Vec<u8>, Vec<Expr>),
    Damaged(Box<Damage>),
}
