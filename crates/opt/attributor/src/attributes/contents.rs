//! The constants that memory may hold: a constant global, or a variable that is only ever loaded and stored whole.

use super::liveness::may_run;
use super::values::{PotentialValues, Values};
use crate::position::Position;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{Constant, Inst, Intrinsic, Name, Op, Type, Value};
use lanewright_transform::read_constant;

/// At an `alloca`, or at a global in the first function that names it.
struct Contents;

/// Adds what a use of the variable puts in it. False if that is not known.
fn add_use(s: &mut Solver, f: View, (user, index): (Inst, usize), ty: Type, all: &mut Values) -> bool {
    match (f.op(user), index) {
        (Op::Load(_) | Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _), 0) => true,
        (Op::Store(access), 1) if access.is_plain() && f.type_of(f.operand(user, 0)) == ty => {
            !may_run(s, f, user) || all.add(PotentialValues::of(s, f, f.operand(user, 0)))
        }
        _ => false,
    }
}

impl Attribute for Contents {
    const NAME: &str = "Contents";
    type State = Values;

    fn best() -> Values {
        Values::none()
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> Values {
        let (program, object) = (s.program, at.value(f).expect("a variable"));
        let ty = variable_type(f, object).expect("a variable");
        let initial = f.cx.as_global(object).and_then(|id| f.globals[id].constants().next());
        let mut all = Values::exactly(f, initial.unwrap_or_else(|| f.cx.undef(ty)));
        let is_known = match f.cx.as_global(object) {
            None => f.uses(object).all(|at| add_use(s, f, (at.user, at.index), ty, &mut all)),
            Some(id) => {
                !program.references.in_data[id]
                    && program.references.in_code[id].iter().all(|at| {
                        let user = program.view(at.function);
                        user.operand(at.inst, at.index) == object && add_use(s, user, (at.inst, at.index), ty, &mut all)
                    })
            }
        };
        if is_known { all } else { Values::Any }
    }

    fn meet(old: &Values, new: Values) -> Values {
        PotentialValues::meet(old, new)
    }

    fn is_worst(values: &Values) -> bool {
        PotentialValues::is_worst(values)
    }

    fn describe(f: View, values: &Values) -> String {
        PotentialValues::describe(f, values)
    }
}

/// Of an `alloca`, or of a variable that only this module's code can write.
fn variable_type(f: View, object: Value) -> Option<Type> {
    if let Some((Op::Alloca { ty, .. }, _)) = f.definition(object) {
        return Some(ty);
    }
    let global = &f.globals[f.cx.as_global(object)?];
    let is_ours = global.linkage.is_local() && global.section == Name::EMPTY;
    global.variable().filter(|variable| is_ours && !variable.externally_initialized).map(|_| global.ty)
}

fn constant_at(f: View, address: Constant, ty: Type) -> Option<Constant> {
    let (base, offset, _) = f.cx.constant_base(address);
    let global = &f.globals[f.cx.as_global(base).filter(|&id| !f.globals.is_interposable(id))?];
    let variable = global.variable().filter(|variable| variable.is_constant && !variable.externally_initialized)?;
    read_constant(f.cx, variable.initializer?, offset.try_into().ok()?, ty)
}

pub(super) fn loaded_values<'a>(s: &mut Solver<'a>, f: View<'a>, load: Inst) -> Values {
    let (pointer, ty) = (f.operand(load, 0), f.type_of(load));
    if variable_type(f, pointer) == Some(ty) && !f.is_constant_object(pointer) {
        let owner = f.cx.as_global(pointer).map_or(f.id, |id| s.program.references.in_code[id][0].function);
        return s.get::<Contents>(s.program.view(owner), Position::Floating(pointer));
    }
    let Values::Among(addresses) = PotentialValues::of(s, f, pointer) else { return Values::Any };
    let mut all = Values::none();
    addresses
        .into_iter()
        .all(|address| all.add(constant_at(f, address, ty).map_or(Values::Any, |value| Values::exactly(f, value))));
    all
}
