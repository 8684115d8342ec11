//! `returned`: a value that is always one of its function's arguments.

use super::sources::for_each_source;
use crate::position::Position;
use crate::program::PASSED_IN_MEMORY;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Attrs, Value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    None,
    Argument(u32),
    Other,
}

pub(crate) struct SameAsArgument;

/// What a call gives back of its operands.
pub(super) enum Passed {
    /// As far as is known, the call does not return.
    Nothing,
    Operand(Position),
    Unknown,
}

pub(super) fn passed_through(s: &mut Solver, f: View, at: Position) -> Passed {
    let Position::CallReturn(call) = at else { return Passed::Unknown };
    let stated = (0..f.call_arguments(call).len()).find(|&index| f.call_argument_has(call, index, AttrKind::Returned));
    let index = match (stated, s.program.callee(f, call)) {
        (Some(index), _) => index as u32,
        (None, None) => return Passed::Unknown,
        (None, Some(callee)) => match s.get::<SameAsArgument>(callee, Position::Return) {
            Source::None => return Passed::Nothing,
            Source::Argument(index) => index,
            Source::Other => return Passed::Unknown,
        },
    };
    let (operand, passed) = (f.operand(call, index as usize), Position::CallArgument(call, index));
    let is_same = f.type_of(operand) == f.type_of(call) && !PASSED_IN_MEMORY.iter().any(|&kind| passed.has(f, kind));
    if is_same { Passed::Operand(passed) } else { Passed::Unknown }
}

impl Attribute for SameAsArgument {
    const NAME: &str = "Returned";
    type State = Source;

    fn best() -> Source {
        Source::None
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> Source {
        match (at, passed_through(s, f, at)) {
            (Position::Argument(index), _) => Source::Argument(index),
            (_, Passed::Nothing) => Source::None,
            (_, Passed::Operand(operand)) => s.get::<Self>(f, operand),
            (Position::CallReturn(_), Passed::Unknown) => Source::Other,
            _ => {
                let mut common = Source::None;
                let is_merge = for_each_source(s, f, at, |s, f, source| {
                    common = Self::meet(&common, s.get::<Self>(f, source));
                    common != Source::Other
                });
                if is_merge { common } else { Source::Other }
            }
        }
    }

    fn meet(old: &Source, new: Source) -> Source {
        match (*old, new) {
            (Source::None, other) | (other, Source::None) => other,
            _ => {
                if *old == new {
                    new
                } else {
                    Source::Other
                }
            }
        }
    }

    fn is_worst(source: &Source) -> bool {
        *source == Source::Other
    }

    fn describe(_: View, source: &Source) -> String {
        match source {
            Source::None => "no-value".to_owned(),
            Source::Argument(index) => format!("argument-{index}"),
            Source::Other => "no-argument".to_owned(),
        }
    }
}

pub(super) fn manifest<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    let Position::Argument(index) = at else { return attrs };
    let is_returned = f.cx.signature(f.globals[f.id].ty).0 == f.type_of(Value::argument(index as usize))
        && !PASSED_IN_MEMORY.iter().chain(&[AttrKind::StructRet]).any(|&kind| at.has(f, kind))
        && !f.info().attrs.parameters().iter().any(|&other| f.cx.has_attr(other, AttrKind::Returned))
        && s.get::<SameAsArgument>(f, Position::Return) == Source::Argument(index);
    if is_returned { f.cx.with_attr(attrs, AttrKind::Returned) } else { attrs }
}
