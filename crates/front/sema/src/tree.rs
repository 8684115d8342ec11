//! The typed tree: what `lower` reads. Operands already have the types that their operations need.

use crate::primitives::Primitive;
use crate::types::{Signature, Slice, Type, Types};
use crate::{BinaryOp, Options, UnaryOp, Unroll};
use lanewright_source::Span;
use std::ops::BitOr;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalId(pub usize);

pub struct Program {
    pub options: Options,
    pub types: Types,
    /// In the order of their first declarations. Those that nothing uses are here too.
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    External,
    /// An instance of a template, which other objects may define too.
    Shared,
    Export,
    /// `extern "C"`
    C,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlining {
    Unspecified,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Default,
    VectorCall,
    RegCall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemplateArgument {
    Type(Type),
    /// A type whose rate was written in a struct's arguments, and so is passed on to those of other structs.
    Bound(Type),
    Value(Type, u64),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Option<String>,
    pub span: Span,
    pub ty: Type,
    pub is_noescape: bool,
    pub(crate) default: Option<Box<Expr>>,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    pub signature: Rc<Signature>,
    pub parameters: Vec<Parameter>,
    pub template_arguments: Vec<TemplateArgument>,
    pub linkage: Linkage,
    pub inlining: Inlining,
    pub convention: Convention,
    pub is_unmangled: bool,
    /// An `export` function that ISPC code cannot call.
    pub is_external_only: bool,
    pub is_library: bool,
    pub(crate) is_constexpr: bool,
    pub is_address_taken: bool,
    pub(crate) deprecation: Option<String>,
    pub body: Option<Body>,
}

/// The tile registers of AMX.
pub const TILE_COUNT: u8 = 8;

/// What a task can read, in the order in which the task system passes them.
pub const TASK_VARIABLES: [&str; 10] = [
    "threadIndex",
    "threadCount",
    "taskIndex",
    "taskCount",
    "taskIndex0",
    "taskIndex1",
    "taskIndex2",
    "taskCount0",
    "taskCount1",
    "taskCount2",
];

#[derive(Debug)]
pub struct Body {
    /// The parameters, then a task's `TASK_VARIABLES`, then the rest.
    pub locals: Vec<Local>,
    pub statement: Stmt,
    pub launches: bool,
    pub label_count: usize,
}

#[derive(Debug)]
pub struct Local {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub alignment: Option<u32>,
    pub is_address_taken: bool,
    pub is_assigned: bool,
    pub(crate) constant: Option<Constant>,
}

#[derive(Debug)]
pub struct Global {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub alignment: Option<u32>,
    pub is_internal: bool,
    pub(crate) is_constexpr: bool,
    /// `None` if another object defines it.
    pub value: Option<Static>,
}

/// An integer is extended to 64 bits by its sign. A float is the bits of the equal `f64`. A pointer is its address.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Splat(u64),
    Lanes(Rc<[u64]>),
}

/// A value that is known when the program is linked.
#[derive(Clone, Debug)]
pub enum Static {
    Zero,
    Constant(Constant),
    /// With an offset in bytes.
    Global(GlobalId, i64),
    Function(FunctionId),
    /// Missing members are zero.
    Members(Rc<[Static]>),
}

/// Somewhere that holds a value.
#[derive(Clone, Debug)]
pub struct Place {
    pub kind: PlaceKind,
    /// The type in memory.
    pub stored: Type,
    /// Whether each lane has an address of its own.
    pub is_varying: bool,
    pub slice: Slice,
}

#[derive(Clone, Debug)]
pub enum PlaceKind {
    Local(LocalId),
    Global(GlobalId),
    Dereference(Box<Expr>),
    Member(Box<Place>, usize),
    /// Of an array or a short vector.
    Element(Box<Place>, Box<Expr>),
    Temporary(Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Callee {
    Direct(FunctionId),
    Pointer(Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub signature: Rc<Signature>,
    /// A reference is passed as a pointer.
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: Place,
    /// For a pointer only `Add` and `Subtract`, with an index as the value.
    pub op: Option<BinaryOp>,
    pub value: Expr,
    pub yields_old_value: bool,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Constant),
    String(Rc<[u8]>),
    Mask,
    Function(FunctionId),
    /// Never left in a program.
    Overloads(lanewright_source::Symbol, Rc<[TemplateArgument]>),
    Load(Box<Place>),
    AddressOf(Box<Place>),
    Convert(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// The operands have one type. `And` and `Or` evaluate the second only where it matters.
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// A pointer plus an index, either of which may be uniform.
    Offset(Box<[Expr; 2]>),
    /// A pointer minus a pointer.
    Distance(Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Assign(Box<Assignment>),
    /// Gives its value to a local that the checker made.
    Initialize(LocalId, Box<Expr>),
    Sequence(Vec<Expr>),
    /// The members or elements of the type, of which missing ones are zero.
    Aggregate(Vec<Expr>),
    /// A varying value, lane by lane.
    Lanes(Vec<Expr>),
    Swizzle(Box<Expr>, Vec<usize>),
    Call(Box<Call>),
    Primitive(Primitive, Vec<Expr>),
    Intrinsic(String, Vec<Expr>),
    /// An intrinsic of AMX. Its operands of type `uint8` number tiles, and need not be constants.
    Tiles(String, Vec<Expr>),
    /// The counts start with dimension 0.
    Launch(Box<Call>, Vec<Expr>),
    Sync,
    /// The count is a `uint64` of the pointer's rate.
    New {
        count: Box<Expr>,
        initializer: Option<Box<Expr>>,
    },
    Delete(Box<Expr>),
    Alloca(Box<Expr>),
    Assert(Rc<[u8]>, Box<Expr>),
}

/// The ways in which control leaves or enters a statement, other than at its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Jumps(u16);

impl Jumps {
    pub const NONE: Jumps = Jumps(0);
    pub const BREAK: Jumps = Jumps(1);
    pub const CONTINUE: Jumps = Jumps(2);
    pub const RETURN: Jumps = Jumps(4);
    pub const EXITS: Jumps = Jumps(7);
    pub const GOTO: Jumps = Jumps(64);
    pub const LABEL: Jumps = Jumps(128);
    pub const CASE: Jumps = Jumps(256);

    pub fn has(self, any: Jumps) -> bool {
        self.0 & any.0 != 0
    }

    /// Whether some lanes may take one of these exits while others go on.
    pub fn has_varying(self, exits: Jumps) -> bool {
        self.0 & (exits.0 << 3) != 0
    }

    pub(crate) fn made_varying(self) -> Jumps {
        Jumps(self.0 | (self.0 & Jumps::EXITS.0) << 3)
    }

    pub(crate) fn without(self, jumps: Jumps) -> Jumps {
        Jumps(self.0 & !jumps.made_varying().0)
    }
}

impl BitOr for Jumps {
    type Output = Jumps;

    fn bitor(self, other: Jumps) -> Jumps {
        Jumps(self.0 | other.0)
    }
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
    pub jumps: Jumps,
}

#[derive(Debug)]
pub struct Loop {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    pub tests_first: bool,
    pub unroll: Unroll,
    /// Whether lanes may leave at different times.
    pub is_varying: bool,
}

#[derive(Debug)]
pub struct Dimension {
    pub index: LocalId,
    pub start: Expr,
    pub end: Expr,
}

#[derive(Debug)]
pub struct Foreach {
    pub dimensions: Vec<Dimension>,
    pub is_tiled: bool,
    pub unroll: Unroll,
    pub body: Stmt,
}

#[derive(Debug)]
pub struct Switch {
    pub selector: Expr,
    /// The value of each label, or `None` for `default`.
    pub cases: Vec<Option<u64>>,
    /// Holds its labels directly if the selector or any exit is varying.
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub enum StmtKind {
    Expr(Expr),
    Declare(LocalId, Option<Expr>),
    Block(Vec<Stmt>),
    If {
        arms: Vec<(Expr, Stmt)>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    Foreach(Box<Foreach>),
    ForeachActive(LocalId, Box<Stmt>),
    ForeachUnique(LocalId, Expr, Box<Stmt>),
    Switch(Box<Switch>),
    /// The position among the switch's `cases`.
    Case(usize),
    Label(usize),
    Goto(usize),
    Break,
    Continue,
    Return(Option<Expr>),
    Unmasked(Box<Stmt>),
    /// The format has one `%` for each value.
    Print(Vec<u8>, Vec<Expr>),
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, span }
    }

    pub(crate) fn constant(bits: u64, ty: Type, span: Span) -> Expr {
        Expr { kind: ExprKind::Constant(Constant::Splat(bits)), ty, span }
    }

    /// The value, if it is one constant in every lane.
    pub fn as_splat(&self) -> Option<u64> {
        if let ExprKind::Constant(Constant::Splat(bits)) = self.kind { Some(bits) } else { None }
    }
}

impl Place {
    pub(crate) fn whole(kind: PlaceKind, stored: Type) -> Place {
        Place { kind, stored, is_varying: false, slice: Slice::No }
    }

    /// The variable, dereference or temporary that the place is a part of.
    pub fn root(&self) -> &Place {
        match &self.kind {
            PlaceKind::Member(whole, _) | PlaceKind::Element(whole, _) => whole.root(),
            _ => self,
        }
    }

    /// The type of what a load gives.
    pub fn value_type(&self) -> Type {
        let is_one_slot = self.slice != Slice::No;
        if self.is_varying || is_one_slot {
            self.stored.with_rate(crate::types::Rate::varying_if(self.is_varying))
        } else {
            self.stored
        }
    }
}
