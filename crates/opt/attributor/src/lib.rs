//! `attributor`: deduces attributes by one optimistic fixpoint over the whole module, and simplifies what they allow.
//!
//! `solver` knows no attribute. Each is a file under `attributes`, and those that are written into the IR have a row in
//! its table.

mod attributes;
mod graph;
mod position;
mod program;
mod simplify;
mod solver;

pub use graph::DependenceGraph;
pub use program::Scope;

use lanewright_ipo::References;
use lanewright_ir::{GlobalId, Module};
use program::Program;
use solver::Solver;

/// What is known for sure, such as a call that has become direct, helps a second round.
const MAX_ROUNDS: usize = 2;

fn remove_uncalled(module: &mut Module, uncalled: &[GlobalId]) {
    if uncalled.is_empty() {
        return;
    }
    let references = References::new(module);
    for &id in uncalled.iter().filter(|&&id| references.in_code[id].is_empty()) {
        module.remove(id);
    }
}

/// With `wants_graph`, gives the attributes of the first round and their dependences.
pub fn run(module: &mut Module, scope: Scope, wants_graph: bool) -> Option<DependenceGraph> {
    let mut graph = None;
    for round in 0..MAX_ROUNDS {
        let program = Program::new(module, scope);
        let mut solver = Solver::new(&program, wants_graph && round == 0);
        let functions: Vec<GlobalId> = program.order.iter().copied().filter(|&id| program.may_change(id)).collect();
        let plan = |solver: &mut Solver| -> Vec<_> {
            functions.iter().map(|&id| (id, attributes::deduce(solver, id), simplify::plan(solver, id))).collect()
        };
        // Asking creates attributes, so the answers count only once asking again has created none.
        let plans = loop {
            solver.solve();
            let (count, plans) = (solver.node_count(), plan(&mut solver));
            if solver.node_count() == count {
                break plans;
            }
        };
        graph = graph.or_else(|| solver.graph());
        drop(solver);
        let uncalled: Vec<GlobalId> = plans.iter().filter(|plan| plan.2.is_uncalled).map(|plan| plan.0).collect();
        for (id, attrs, _) in &plans {
            module.globals[*id].function_mut().expect("a function").attrs.clone_from(attrs);
        }
        plans.into_iter().for_each(|(id, _, plan)| plan.apply(module, id));
        remove_uncalled(module, &uncalled);
    }
    graph
}
