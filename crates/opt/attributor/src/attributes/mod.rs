//! The attributes, a file each. `property` and `measure` hold what several of them share.

mod access;
mod align;
mod captures;
mod contents;
mod demands;
mod dereferenceable;
mod liveness;
mod measure;
mod memory;
mod noalias;
mod nofree;
mod nonnull;
mod norecurse;
mod noreturn;
mod nosync;
mod noundef;
mod nounwind;
mod property;
mod range;
mod returned;
mod sources;
mod uses;
mod values;
mod willreturn;

pub(crate) use align::Alignment;
pub(crate) use liveness::{Called, Exit, Exits, is_reached, live_insts};
pub(crate) use measure::Measured;
pub(crate) use returned::{SameAsArgument, Source};
pub(crate) use values::{PotentialValues, may_replace};

use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{AttrList, Attrs, GlobalId, Type};

/// Adds what has been deduced at a position to the attributes that it has.
type Manifest = for<'a> fn(&mut Solver<'a>, View<'a>, Position, Attrs) -> Attrs;

const OF_FUNCTIONS: &[Manifest] = &[
    property::manifest::<nounwind::NoUnwind>,
    property::manifest::<nosync::NoSync>,
    property::manifest::<nofree::NoFree>,
    property::manifest::<noreturn::NoReturn>,
    property::manifest::<willreturn::WillReturn>,
    norecurse::manifest,
    memory::manifest,
];

/// Of results and of arguments.
const OF_VALUES: &[Manifest] = &[measure::manifest::<noundef::NoUndef>, range::manifest, returned::manifest];

const OF_POINTERS: &[Manifest] = &[
    measure::manifest::<nonnull::NonNull>,
    measure::manifest::<align::Alignment>,
    measure::manifest::<dereferenceable::Dereferenceable>,
    noalias::manifest,
];

const OF_POINTER_ARGUMENTS: &[Manifest] = &[captures::manifest, access::manifest, nofree::manifest_argument];

pub(crate) fn deduce(s: &mut Solver, id: GlobalId) -> AttrList {
    let f = s.program.view(id);
    let (mut list, (result, parameters, _)) = (f.info().attrs.clone(), f.cx.signature(f.globals[id].ty));
    if !s.program.is_exact(id) || !s.get::<Called>(f, Position::Function) {
        return list;
    }
    let mut apply = |at: Position, tables: &[&[Manifest]]| {
        tables.iter().copied().flatten().fold(at.stated(f)[0], |attrs, manifest| manifest(s, f, at, attrs))
    };
    let tables = [OF_VALUES, OF_POINTERS, OF_POINTER_ARGUMENTS];
    list.function = apply(Position::Function, &[OF_FUNCTIONS]);
    if result != Type::VOID && !f.cx.has_attr(list.function, lanewright_ir::AttrKind::NoReturn) {
        list.result = apply(Position::Return, &tables[..if f.cx.is_pointer(result) { 2 } else { 1 }]);
    }
    for (index, &ty) in parameters.iter().enumerate() {
        list.set_parameter(
            index,
            apply(Position::Argument(index as u32), &tables[..if f.cx.is_pointer(ty) { 3 } else { 1 }]),
        );
    }
    list
}
