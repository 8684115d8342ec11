//! The few constants that a value may be.

use super::contents::loaded_values;
use super::measure::Measured;
use super::noundef::NoUndef;
use super::range::{Bounds, ValueRange};
use super::returned::{Passed, passed_through};
use super::sources::for_each_source;
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Constant, ConstantKind, Context, Inst, Op, Tail, Type, Value};
use smallvec::{SmallVec, smallvec};

const MAX_VALUES: usize = 7;
const MAX_COMBINATIONS: usize = 49;

#[derive(Clone, PartialEq)]
pub(crate) enum Values {
    Among(SmallVec<[Constant; 4]>),
    Any,
}

impl Values {
    pub fn none() -> Values {
        Values::Among(SmallVec::new())
    }

    /// A thread-local address, and whatever is computed from one, is no constant.
    pub fn exactly(f: View, constant: Constant) -> Values {
        let is_fixed = match f.cx.constant_kind(f.cx.constant_base(constant).0) {
            &ConstantKind::Global(id) => f.globals[id].thread_local.is_none(),
            ConstantKind::Aggregate(members) => members.iter().all(|&member| Values::exactly(f, member) != Values::Any),
            &ConstantKind::Splat(element) => Values::exactly(f, element) != Values::Any,
            ConstantKind::Expression { .. } | ConstantKind::Wrapper(..) | ConstantKind::BlockAddress(..) => false,
            _ => true,
        };
        if is_fixed { Values::Among(smallvec![constant]) } else { Values::Any }
    }

    /// Says whether the values are still few.
    pub fn add(&mut self, other: Values) -> bool {
        match (&mut *self, other) {
            (Values::Among(known), Values::Among(new)) => {
                for constant in new {
                    known.extend((!known.contains(&constant)).then_some(constant));
                }
                if known.len() > MAX_VALUES {
                    *self = Values::Any;
                }
            }
            _ => *self = Values::Any,
        }
        *self != Values::Any
    }

    /// The constant that can stand for all of them. Any refines undef, and undef refines poison.
    pub fn single(&self, cx: &Context) -> Option<Constant> {
        let Values::Among(all) = self else { return None };
        let mut defined = all.iter().filter(|&&constant| !cx.is_undef_or_poison(constant));
        let weakest = || all.iter().min_by_key(|&&constant| cx.is_poison(constant));
        defined.next().or_else(weakest).copied().filter(|_| defined.next().is_none())
    }

    pub fn may_be_bool(&self, cx: &Context, value: bool) -> bool {
        let Values::Among(all) = self else { return true };
        all.iter().any(|&constant| cx.as_int(constant) != Some((!value).into()))
    }
}

/// Whether a value that is one constant, or one argument, gives way to that.
pub(crate) fn may_replace(s: &Solver, f: View, at: Position) -> bool {
    let Some(value) = at.value(f).filter(|value| !value.is_constant() && s.program.may_change(f.id)) else {
        return false;
    };
    let is_musttail =
        value.as_inst().and_then(|inst| f.call_info(inst)).is_some_and(|info| info.tail == Tail::MustTail);
    !is_musttail && f.type_of(value) != Type::TOKEN && !f.is_alloca(value) && !at.has(f, AttrKind::SwiftError)
}

pub(crate) struct PotentialValues;

impl PotentialValues {
    pub fn of(s: &mut Solver, f: View, value: Value) -> Values {
        match value.as_constant() {
            Some(constant) => Values::exactly(f, constant),
            None if f.is_alloca(value) => Values::Any,
            None => s.of::<Self>(f, value),
        }
    }
}

fn folded(s: &mut Solver, f: View, inst: Inst) -> Option<Values> {
    let mut combinations: Vec<SmallVec<[Constant; 4]>> = vec![SmallVec::new()];
    for &operand in f.operands(inst) {
        let Values::Among(choices) = PotentialValues::of(s, f, operand) else { return None };
        if combinations.len() * choices.len() > MAX_COMBINATIONS {
            return None;
        }
        let extended =
            |start: &SmallVec<[Constant; 4]>, &next: &Constant| start.iter().copied().chain([next]).collect();
        combinations =
            combinations.iter().flat_map(|start| choices.iter().map(move |next| extended(start, next))).collect();
    }
    combinations.iter().try_fold(Values::none(), |mut all, operands| {
        let (op, flags, ty) = (f.op(inst), f.flags(inst), f.type_of(inst));
        // Integers keep their poison, which fits any other value of the set.
        let result =
            if op.reads_float_mode() { f.fold(op, flags, ty, operands) } else { f.cx.fold(op, flags, ty, operands) }?;
        all.add(Values::exactly(f, result)).then_some(all)
    })
}

fn compared(s: &mut Solver, f: View, inst: Inst) -> Option<Values> {
    let (Op::ICmp(pred), &[left, right]) = (f.op(inst), f.operands(inst)) else { return None };
    let answer = if f.cx.is_pointer(f.type_of(left)) {
        let is_null_test = pred.is_equality() && f.cx.is_zero(right);
        (is_null_test && s.of::<Measured<super::nonnull::NonNull>>(f, left) != 0).then(|| pred.holds(1, 0, 8))?
    } else {
        match (ValueRange::of(s, f, left), ValueRange::of(s, f, right)) {
            (Bounds::Within(a), Bounds::Within(b)) => a.compare(pred, b)?,
            (Bounds::Unknown, _) | (_, Bounds::Unknown) => return None,
            _ => return Some(Values::none()),
        }
    };
    Some(Values::Among(smallvec![f.cx.bool(answer)]))
}

impl Attribute for PotentialValues {
    const NAME: &str = "PotentialValues";
    type State = Values;

    fn best() -> Values {
        Values::none()
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> Values {
        match (at, passed_through(s, f, at)) {
            (_, Passed::Nothing) => return Values::none(),
            (_, Passed::Operand(operand)) => return s.get::<Self>(f, operand),
            (Position::Floating(value), _) if value.is_constant() => return Self::of(s, f, value),
            _ => {}
        }
        let mut all = Values::none();
        if for_each_source(s, f, at, |s, f, source| all.add(s.get::<Self>(f, source))) {
            return all;
        }
        let Some(inst) = at.value(f).and_then(Value::as_inst) else { return Values::Any };
        let found = match f.op(inst) {
            Op::Load(access) if access.is_plain() => Some(loaded_values(s, f, inst)),
            Op::Freeze => {
                let operand = f.operand(inst, 0);
                (s.of::<Measured<NoUndef>>(f, operand) != 0).then(|| Self::of(s, f, operand))
            }
            Op::Call(_) => None,
            _ if f.is_pure(inst) => folded(s, f, inst).or_else(|| compared(s, f, inst)),
            _ => None,
        };
        found.unwrap_or(Values::Any)
    }

    fn meet(old: &Values, new: Values) -> Values {
        let mut all = old.clone();
        all.add(new);
        all
    }

    fn is_worst(values: &Values) -> bool {
        *values == Values::Any
    }

    fn describe(f: View, values: &Values) -> String {
        let Values::Among(all) = values else { return "set-state(< {full-set} >)".to_owned() };
        let all: Vec<String> =
            all.iter().map(|&value| lanewright_text::print_constant(f.cx, f.globals, value)).collect();
        format!("set-state(< {{{}}} >)", all.join(", "))
    }
}
