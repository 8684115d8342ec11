//! Finds the value that a load would read: in a store, an earlier load, a fill or a constant.
//!
//! A table gives the nearest load above that reads the bytes, and memory SSA what last wrote them. The later of the two
//! has the value, if either does. Otherwise [`joins`](super::joins) looks for it path by path.

use super::sources::{Found, Source};
use super::translate::Edge;
use lanewright_analysis::{DominatorTree, MemorySsa, Place, State};
use lanewright_ir::{EntityMap, Inst, Name, Op, Type, Use, Value};
use lanewright_transform::Editor;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// What the search for one load may look at.
const MAX_STEPS: i32 = 250;
const STEPS_PER_WALK: i32 = 10;
/// How many earlier loads of nearby bytes are tried.
const MAX_CANDIDATES: usize = 24;
/// Loads are nearby if they start in one piece of this many bytes.
const PIECE_BYTES: i64 = 64;
/// How far below an address a phi may be, for a load to be looked for in the block's predecessors.
const MAX_PHI_DEPTH: u32 = 2;

pub(super) struct Loads {
    /// It remembers the places of the accesses that the walk has passed, whose operands will change no more.
    pub memory: MemorySsa,
    crosses_joins: bool,
    /// For each base, a bit for each word, modulo 64, that some access has touched. No other load can find its value.
    touched: FxHashMap<Value, u64>,
    /// By a hash of the piece of memory, the latest load from it; and for each load the one before.
    latest: FxHashMap<u64, Inst>,
    earlier: EntityMap<Inst, Option<Inst>>,
    pub steps_left: i32,
    /// Of the load that is being searched for.
    pub is_atomic: bool,
    pub is_invariant: bool,
    invariant_group: Name,
}

fn words(place: &Place) -> u64 {
    match place.size {
        Some(size) if size < 4 * u64::from(u64::BITS - 4) => {
            let (first, last) = (place.address.offset >> 2, place.address.offset.wrapping_add(size as i64 - 1) >> 2);
            ((1u64 << (last.wrapping_sub(first) + 1).clamp(0, 63)) - 1).rotate_left(first as u32 % 64)
        }
        _ => u64::MAX,
    }
}

fn piece(place: &Place) -> u64 {
    FxBuildHasher.hash_one((place.address.base, &place.address.terms, place.address.offset.div_euclid(PIECE_BYTES)))
}

impl Loads {
    pub fn new(f: &mut Editor, crosses_joins: bool) -> Loads {
        Loads {
            memory: f.memory_ssa(),
            crosses_joins,
            touched: FxHashMap::default(),
            latest: FxHashMap::default(),
            earlier: EntityMap::default(),
            steps_left: 0,
            is_atomic: false,
            is_invariant: false,
            invariant_group: f.cx.name("invariant.group"),
        }
    }

    /// A value to stand for `inst`, if it is a load.
    pub fn visit(&mut self, f: &mut Editor, dominators: &DominatorTree, inst: Inst) -> Option<Value> {
        let view = f.view();
        let place = view.written_place(inst).or_else(|| view.read_place(inst))?;
        let touched = self.touched.entry(place.address.base).or_default();
        let is_promising = std::mem::replace(touched, *touched | words(&place)) & words(&place) != 0;
        if let Op::Load(access) = f.op(inst) {
            let may_translate = || self.crosses_joins && Edge::depends_on_phi(f, f.operand(inst, 0), MAX_PHI_DEPTH);
            let is_fresh = || match f.definition(place.object) {
                Some((Op::Alloca { .. }, _)) => true,
                Some((Op::Call(_) | Op::Invoke(_), _)) => {
                    place.object.as_inst().is_some_and(|maker| view.initial_contents(maker, Type::I8).is_some())
                }
                _ => false,
            };
            if access.is_unordered()
                && !access.volatile
                && (is_promising || is_fresh() || may_translate())
                && let Some(value) = self.search(f, dominators, inst, &place)
            {
                return Some(value);
            }
            // The walk has left for good the blocks that do not dominate this one.
            let mut above = self.latest.insert(piece(&place), inst);
            while let Some(load) = above.filter(|&load| !self.is_above(f, dominators, load, inst)) {
                above = self.earlier[load];
            }
            self.earlier[inst] = above;
        }
        self.memory.remember(inst, place);
        None
    }

    /// For a load that the walk has passed.
    fn is_above(&self, f: &Editor, dominators: &DominatorTree, earlier: Inst, load: Inst) -> bool {
        f.is_placed(earlier) && dominators.dominates(f.block_of(earlier), f.block_of(load))
    }

    fn search(&mut self, f: &mut Editor, dominators: &DominatorTree, load: Inst, place: &Place) -> Option<Value> {
        self.steps_left = MAX_STEPS;
        self.is_atomic = matches!(f.op(load), Op::Load(access) if !access.is_plain());
        self.is_invariant = f.view().is_invariant_load(load, place);
        let found = match self.find_above(f, dominators, load, place) {
            Ok(source) => return Some(source.materialize(f, load, load)),
            Err(last_write) if self.crosses_joins => self.find_across_join(f, dominators, load, place, last_write),
            Err(_) => None,
        };
        found.or_else(|| self.in_invariant_group(f, dominators, load))
    }

    /// The nearest load above that reads all bytes of the place.
    fn nearest_load(
        &mut self,
        f: &Editor,
        dominators: &DominatorTree,
        load: Inst,
        place: &Place,
    ) -> Option<(Inst, Source)> {
        let mut cursor = self.latest.get(&piece(place)).copied();
        for _ in 0..MAX_CANDIDATES {
            let earlier = cursor?;
            if self.is_above(f, dominators, earlier, load)
                && let Some(Found::Source(source)) = self.examine(f, earlier, place, f.type_of(load))
            {
                return Some((earlier, source));
            }
            cursor = self.earlier[earlier];
        }
        None
    }

    /// The one access that gives the value on every path, or else what may have written the place last.
    fn find_above(
        &mut self,
        f: &Editor,
        dominators: &DominatorTree,
        load: Inst,
        place: &Place,
    ) -> Result<Source, State> {
        let (nearest, mut state) = (self.nearest_load(f, dominators, load, place), self.memory.before(load));
        while self.steps_left > 0 {
            self.steps_left -= STEPS_PER_WALK;
            state = self.memory.last_write(f.view(), state, place, nearest.map(|nearest| nearest.0));
            match (nearest, state) {
                (Some((earlier, source)), _) if self.is_invariant || self.memory.is_above(f.view(), state, earlier) => {
                    return Ok(source);
                }
                (_, State::After(write)) => {
                    match f.is_placed(write).then(|| self.examine(f, write, place, f.type_of(load))).flatten() {
                        Some(Found::Source(source)) => return Ok(source),
                        Some(Found::Clobbered) => break,
                        None => state = self.memory.before(write),
                    }
                }
                _ => break,
            }
        }
        Err(state)
    }

    /// All accesses through one pointer that are marked `invariant.group` move the same value.
    fn in_invariant_group(&self, f: &mut Editor, dominators: &DominatorTree, load: Inst) -> Option<Value> {
        let is_marked = |inst: Inst| f.metadata(inst, self.invariant_group).is_some();
        let pointer =
            Some(f.operand(load, 0)).filter(|pointer| is_marked(load) && !pointer.is_constant() && !self.is_atomic)?;
        let is_source = |at: &Use| {
            let moved = match (f.op(at.user), at.index) {
                (Op::Load(_), _) => at.user.into(),
                (Op::Store(_), 1) => f.operand(at.user, 0),
                _ => return false,
            };
            is_marked(at.user)
                && self.memory.remembered(at.user).is_some()
                && dominators.dominates(f.block_of(at.user), f.block_of(load))
                && f.type_of(moved) == f.type_of(load)
        };
        let access = f.uses(pointer).take(MAX_STEPS as usize).find(is_source)?.user;
        Some(Source::Access(access, 0).materialize(f, load, load))
    }
}
