//! The fixpoint solver. An attribute at a position is made when first asked for, in its best state, and only ever gets
//! worse. Asking records a dependence, and a change updates only those who asked.

use crate::graph::{DependenceGraph, Entry};
use crate::position::Position;
use crate::program::Program;
use lanewright_analysis::View;
use lanewright_ir::{EntityMap, GlobalId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::any::{Any, TypeId};
use std::collections::{BTreeSet, VecDeque};

/// A new attribute is updated at once, unless this many updates are under way.
const MAX_DEPTH: usize = 100;
/// After this many changes a state is widened, so that long chains of states are not walked.
const MAX_CHANGES: u8 = 8;

/// What an update sees: the function, and the other attributes through `Solver::get`.
pub(crate) trait Attribute: 'static {
    const NAME: &'static str;
    /// Nothing depends on it, so it is updated last.
    const IS_ROOT: bool = false;
    type State: Clone + PartialEq + 'static;

    fn best() -> Self::State;
    /// What follows if all other attributes are as they are now assumed to be.
    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, at: Position) -> Self::State;
    /// A state that claims no more than either.
    fn meet(old: &Self::State, new: Self::State) -> Self::State;
    /// Whether there is nothing left to lose.
    fn is_worst(state: &Self::State) -> bool;
    fn describe(f: View, state: &Self::State) -> String;

    fn widen(state: Self::State) -> Self::State {
        state
    }
}

struct Kind {
    name: &'static str,
    is_root: bool,
    update: fn(&mut Solver, usize),
    describe: fn(View, &dyn Any) -> String,
}

struct Node {
    kind: &'static Kind,
    function: GlobalId,
    at: Position,
    state: Box<dyn Any>,
    /// Those that have asked since the last change.
    dependants: SmallVec<[u32; 4]>,
    changes: u8,
    is_final: bool,
    is_queued: bool,
}

pub(crate) struct Solver<'a> {
    pub program: &'a Program<'a>,
    nodes: Vec<Node>,
    /// A small number for each kind of attribute.
    kinds: FxHashMap<TypeId, u8>,
    /// A table for each function, so that the one in use stays in the cache.
    indices: EntityMap<GlobalId, FxHashMap<(u8, Position), u32>>,
    /// Those of single values, then those that sum up a function and are dearer to update, then the roots.
    queues: [VecDeque<u32>; 3],
    /// The updates under way, each with whether it has relied on something that may yet change.
    active: Vec<(u32, bool)>,
    /// From an attribute to one that asked for it, if the graph is wanted.
    edges: Option<BTreeSet<(u32, u32)>>,
}

fn state_of<A: Attribute>(state: &dyn Any) -> &A::State {
    state.downcast_ref().expect("a node holds the state of its kind")
}

fn update<A: Attribute>(s: &mut Solver, index: usize) {
    s.active.push((index as u32, false));
    let found = A::update(s, s.program.view(s.nodes[index].function), s.nodes[index].at);
    let (is_tentative, node) = (s.active.pop().is_some_and(|own| own.1), &mut s.nodes[index]);
    let state: &mut A::State = node.state.downcast_mut().expect("a node holds the state of its kind");
    let new = A::meet(state, found);
    let has_changed = new != *state;
    if has_changed {
        node.changes = node.changes.saturating_add(1);
        *state = if node.changes > MAX_CHANGES { A::widen(new) } else { new };
    }
    node.is_final = !is_tentative || A::is_worst(state);
    if has_changed {
        std::mem::take(&mut node.dependants).into_iter().for_each(|dependant| s.enqueue(dependant));
    }
}

impl<'a> Solver<'a> {
    pub fn new(program: &'a Program<'a>, wants_graph: bool) -> Self {
        let (nodes, kinds, indices, queues, active) = Default::default();
        Solver { program, nodes, kinds, indices, queues, active, edges: wants_graph.then(BTreeSet::new) }
    }

    fn enqueue(&mut self, index: u32) {
        let node = &mut self.nodes[index as usize];
        if !node.is_final && !std::mem::replace(&mut node.is_queued, true) {
            let is_summary = matches!(node.at, Position::Function | Position::Return | Position::Argument(_));
            self.queues[usize::from(is_summary) + usize::from(node.kind.is_root)].push_back(index);
        }
    }

    /// The state that is now assumed.
    pub fn get<A: Attribute>(&mut self, f: View, at: Position) -> A::State {
        let next = self.nodes.len() as u32;
        let count = self.kinds.len() as u8;
        let kind = *self.kinds.entry(TypeId::of::<A>()).or_insert(count);
        let index = *self.indices[f.id].entry((kind, at)).or_insert(next);
        if index == next {
            let kind = &const {
                Kind {
                    name: A::NAME,
                    is_root: A::IS_ROOT,
                    update: update::<A>,
                    describe: |f, state| A::describe(f, state_of::<A>(state)),
                }
            };
            let (state, dependants) = (Box::new(A::best()), SmallVec::new());
            self.nodes.push(Node {
                kind,
                function: f.id,
                at,
                state,
                dependants,
                changes: 0,
                is_final: false,
                is_queued: false,
            });
            if self.active.len() < MAX_DEPTH { update::<A>(self, index as usize) } else { self.enqueue(index) }
        }
        let node = &mut self.nodes[index as usize];
        if let Some((asker, is_tentative)) = self.active.last_mut() {
            if !node.is_final && node.dependants.last() != Some(asker) {
                node.dependants.push(*asker);
            }
            *is_tentative |= !node.is_final;
            self.edges.as_mut().map(|edges| edges.insert((index, *asker)));
        }
        state_of::<A>(&*node.state).clone()
    }

    pub fn of<A: Attribute>(&mut self, f: View, value: impl Into<Value>) -> A::State {
        self.get::<A>(f, Position::of(f, value.into()))
    }

    pub fn solve(&mut self) {
        while let Some(index) = self.queues.iter_mut().find_map(VecDeque::pop_front) {
            let node = &mut self.nodes[index as usize];
            node.is_queued = false;
            if !node.is_final {
                (node.kind.update)(self, index as usize);
            }
        }
    }

    pub fn graph(&self) -> Option<DependenceGraph> {
        let edges = self.edges.as_ref()?;
        let entries = self.nodes.iter().map(|node| {
            let f = self.program.view(node.function);
            Entry { name: node.kind.name, f, at: node.at, state: (node.kind.describe)(f, &*node.state) }
        });
        Some(DependenceGraph::new(entries, edges))
    }
}
