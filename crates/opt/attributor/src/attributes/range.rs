//! `range`: signed bounds on an integer of up to 64 bits.

use super::sources::for_each_source;
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::{Range, View};
use lanewright_ir::{AttrKind, AttrValue, Attrs, CastOp, Inst, Op, Type, Value, int};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bounds {
    Empty,
    Within(Range),
    Unknown,
}

pub(super) struct ValueRange;

fn width(f: View, ty: Type) -> Option<u32> {
    f.cx.int_bits(ty).filter(|&width| width <= 64 && !f.cx.is_vector(ty))
}

fn within(range: Option<Range>) -> Bounds {
    range
        .filter(|&range| range.fits(range.width) && range != Range::full(range.width))
        .map_or(Bounds::Unknown, Bounds::Within)
}

impl ValueRange {
    pub fn of(s: &mut Solver, f: View, value: Value) -> Bounds {
        match width(f, f.type_of(value)) {
            None => Bounds::Unknown,
            Some(_) if value.is_constant() => within(f.cx.as_int(value).and_then(|_| f.range(value))),
            Some(_) => s.of::<Self>(f, value),
        }
    }
}

fn stated(f: View, at: Position) -> Option<Range> {
    at.stated(f).into_iter().find_map(|attrs| {
        let AttrValue::Range(low, high) = *f.cx.attr(attrs, AttrKind::Range)? else { return None };
        let width = width(f, f.cx.constant_type(low))?;
        let (least, most) =
            (int::signed(f.cx.as_int(low)?, width), int::signed(f.cx.as_int(high)?.wrapping_sub(1), width));
        (low != high && least <= most).then_some(Range { least, most, width })
    })
}

fn computed(s: &mut Solver, f: View, inst: Inst) -> Bounds {
    let (op, mut ranges) = (f.op(inst), [Range::full(1); 2]);
    if !matches!(op, Op::Binary(_) | Op::Cast(CastOp::SExt | CastOp::ZExt | CastOp::Trunc)) {
        return within(f.range(inst.into()));
    }
    for (range, &operand) in ranges.iter_mut().zip(f.operands(inst)) {
        *range = match ValueRange::of(s, f, operand) {
            Bounds::Empty => return Bounds::Empty,
            Bounds::Within(range) => range,
            Bounds::Unknown => return within(f.range(inst.into())),
        };
    }
    let exact = match op {
        Op::Binary(op) => Range::exact(op, ranges[0], ranges[1]).map(Range::signed),
        Op::Cast(CastOp::ZExt) => Some(ranges[0].unsigned()),
        _ => Some(ranges[0].signed()),
    };
    let exact = exact.zip(width(f, f.type_of(inst))).map(|((least, most), width)| Range { least, most, width });
    within(exact.filter(|range| range.fits(range.width)).or_else(|| f.range(inst.into())))
}

impl Attribute for ValueRange {
    const NAME: &str = "ValueConstantRange";
    type State = Bounds;

    fn best() -> Bounds {
        Bounds::Empty
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> Bounds {
        let mut hull = Bounds::Empty;
        let widen = |s: &mut Solver<'a>, f, source| {
            hull = Self::meet(&hull, s.get::<Self>(f, source));
            hull != Bounds::Unknown
        };
        if !for_each_source(s, f, at, widen) {
            hull = match at {
                Position::Floating(value) if value.is_constant() => Self::of(s, f, value),
                _ => at.value(f).and_then(Value::as_inst).map_or(Bounds::Unknown, |inst| computed(s, f, inst)),
            };
        }
        if hull == Bounds::Unknown { within(stated(f, at)) } else { hull }
    }

    fn meet(old: &Bounds, new: Bounds) -> Bounds {
        match (*old, new) {
            (Bounds::Empty, other) | (other, Bounds::Empty) => other,
            (Bounds::Within(a), Bounds::Within(b)) => within(Some(a.hull(b))),
            _ => Bounds::Unknown,
        }
    }

    fn is_worst(bounds: &Bounds) -> bool {
        *bounds == Bounds::Unknown
    }

    fn widen(_: Bounds) -> Bounds {
        Bounds::Unknown
    }

    fn describe(_: View, bounds: &Bounds) -> String {
        match bounds {
            Bounds::Empty => "range<empty-set>".to_owned(),
            Bounds::Within(Range { least, most, width }) => format!("range({width})<[{least},{})>", most + 1),
            Bounds::Unknown => "range<full-set>".to_owned(),
        }
    }
}

/// Only on results: on an argument it would keep equal functions from being merged, for little gain.
pub(super) fn manifest<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position, attrs: Attrs) -> Attrs {
    let (cx, ty) = (f.cx, f.cx.signature(f.globals[f.id].ty).0);
    if at != Position::Return || width(f, ty).is_none_or(|width| width == 1) || cx.has_attr(attrs, AttrKind::Range) {
        return attrs;
    }
    let Bounds::Within(Range { least, most, .. }) = s.get::<ValueRange>(f, at) else { return attrs };
    let value = AttrValue::Range(cx.int(ty, least), cx.int(ty, most + 1));
    if least == most { attrs } else { cx.with_attr(attrs, lanewright_ir::Attribute { kind: AttrKind::Range, value }) }
}
