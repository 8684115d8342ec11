//! `attributor`: deduces attributes by one optimistic fixpoint over the whole module, and simplifies what they allow.
//!
//! `solver` knows no attribute. Each is a file under `attributes`, and those that are written into the IR have a row in
//! its table.

mod attributes;
mod callers;
mod graph;
mod position;
mod program;
mod simplify;
mod solver;

pub use graph::DependenceGraph;
pub use program::Scope;

use lanewright_analysis::View;
use lanewright_ipo::{References, annotate_intrinsics, spread_effects};
use lanewright_ir::{AttrList, GlobalId, MemoryEffects, Module};
use position::Position;
use program::Program;
use simplify::Plan;
use solver::{Attribute, Solver};
use std::rc::Rc;

/// What is to become of a function. As an attribute, it is worked out again only when something it rests on changes.
struct Outcome;

impl Attribute for Outcome {
    const NAME: &str = "Outcome";
    const IS_ROOT: bool = true;
    type State = Rc<(AttrList, Plan)>;

    fn best() -> Self::State {
        Rc::default()
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, _: Position) -> Self::State {
        Rc::new((attributes::deduce(s, f.id), simplify::plan(s, f.id)))
    }

    fn meet(_: &Self::State, new: Self::State) -> Self::State {
        new
    }

    fn is_worst(_: &Self::State) -> bool {
        false
    }

    fn describe(_: View, outcome: &Self::State) -> String {
        if outcome.1.is_uncalled { "removed" } else { "kept" }.to_owned()
    }
}

fn remove_uncalled(module: &mut Module, uncalled: &[GlobalId]) {
    if !uncalled.is_empty() {
        let references = References::new(module);
        uncalled.iter().filter(|&&id| references.in_code[id].is_empty()).for_each(|&id| module.remove(id));
    }
}

/// With `wants_graph`, gives the attributes and their dependences.
pub fn run(module: &mut Module, scope: Scope, wants_graph: bool) -> Option<DependenceGraph> {
    annotate_intrinsics(module);
    let program = Program::new(module, scope);
    let mut solver = Solver::new(&program, wants_graph);
    let functions = || program.order.iter().copied().filter(|&id| program.may_change(id));
    for id in functions() {
        solver.get::<Outcome>(program.view(id), Position::Function);
    }
    solver.solve();
    let outcomes: Vec<_> =
        functions().map(|id| (id, solver.get::<Outcome>(program.view(id), Position::Function))).collect();
    let graph = solver.graph();
    drop(solver);
    let references = program.references;
    for (id, outcome) in &outcomes {
        module.globals[*id].function_mut().expect("a function").attrs.clone_from(&outcome.0);
        if outcome.1.binds_pointer {
            spread_effects(module, *id, &references.in_code[*id], MemoryEffects::ARGUMENTS, MemoryEffects::OTHER);
        }
    }
    outcomes.iter().for_each(|(id, outcome)| outcome.1.apply(module, *id));
    let uncalled: Vec<GlobalId> =
        outcomes.iter().filter(|outcome| outcome.1.1.is_uncalled).map(|outcome| outcome.0).collect();
    remove_uncalled(module, &uncalled);
    graph
}
