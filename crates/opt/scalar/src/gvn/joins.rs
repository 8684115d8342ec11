//! A load whose value is there on each path to a join, but comes from different accesses.
//!
//! The search goes back through the accesses of each block, translating the address at phis. If the value is there on all
//! paths but one, a load is put on that path, and the rest meet in phis.

use super::loads::Loads;
use super::sources::{Found, Source};
use super::translate::Edge;
use lanewright_analysis::{Address, DominatorTree, Place, State};
use lanewright_ir::{Block, Inst, Op, Position, Type, Value};
use lanewright_transform::{Definitions, Editor, Goal};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const STEPS_PER_BLOCK: i32 = 3;
/// How far into the other arm of a branch a load of the same place is sought.
const MAX_BEFORE_TWIN: usize = 12;

struct Search {
    load: Inst,
    /// The first block above the load that has several predecessors.
    join: Block,
    pointer: Value,
    /// Whether the load is sure to run once the join is reached.
    is_anticipated: bool,
}

/// The search at the end of a block. The pointer is unknown where only its place can be named.
struct Cursor {
    block: Block,
    pointer: Option<Value>,
    place: Place,
}

#[derive(Default, Clone)]
struct Seen {
    addresses: FxHashMap<Block, Address>,
    sources: Vec<(Block, Source)>,
}

fn step_back(f: &mut Editor, edge: Edge, pointer: Option<Value>, place: &Place) -> Option<Cursor> {
    let is_here = |f: &Editor, value: Value| value.as_inst().is_some_and(|inst| f.block_of(inst) == edge.to);
    let pointer = pointer.and_then(|pointer| edge.translate(f, pointer, false));
    let mut place = place.clone();
    if place.address.terms.iter().any(|term| is_here(f, term.value)) {
        place = Place { metadata: place.metadata, ..f.view().place(pointer?, place.size) };
    } else if is_here(f, place.address.base) {
        let base = edge.translate(f, place.address.base, false)?;
        let mut moved = Place { metadata: place.metadata, is_bounded: false, ..f.view().place(base, place.size) };
        moved.address.offset = moved.address.offset.wrapping_add(place.address.offset);
        place.address.terms.iter().for_each(|&term| moved.address.add_term(term));
        place = moved;
    }
    if edge.dominators.dominates(edge.to, edge.from) {
        place = place.across_rounds(f.cx);
    }
    Some(Cursor { block: edge.from, pointer, place })
}

/// Whether what a loop carries fills half the registers that could hold a `ty`. Loading a value again then costs less
/// than keeping it for the next round.
fn is_crowded(f: &Editor, header: Block, ty: Type) -> bool {
    let is_integer = |ty: Type| !f.cx.is_vector(ty) && f.cx.float_kind(ty).is_none();
    let alike = f.phis(header).map(|phi| f.type_of(phi)).filter(|&other| is_integer(other) == is_integer(ty));
    let limit = f.cpu().vector_register_count() / 2;
    alike.take(limit as usize).map(|ty| f.cpu().vector_registers_for(f.cx, ty).max(1)).sum::<u32>() >= limit
}

/// A load does that for nothing, and a register needs a shuffle.
fn is_only_broadcast(f: &Editor, load: Inst) -> bool {
    let starts_splat = |user: Inst| {
        f.op(user) == Op::InsertElement && f.users(user).all(|next| f.view().as_splat(next.into()) == Some(load.into()))
    };
    f.gang().is_some() && f.users(load).all(starts_splat)
}

impl Loads {
    /// `last_write` is what may have written the place last, and does not give the value.
    pub(super) fn find_across_join(
        &mut self,
        f: &mut Editor,
        dominators: &DominatorTree,
        load: Inst,
        place: &Place,
        last_write: State,
    ) -> Option<Value> {
        let (mut block, pointer, mut is_anticipated) = (f.block_of(load), f.operand(load, 0), true);
        let mut latest = Some(load);
        loop {
            if self.memory.block_written(last_write) == Some(block) || self.steps_left <= 0 {
                return None;
            }
            for inst in latest.into_iter().flat_map(|latest| [latest].into_iter().chain(self.memory.earlier(f, latest)))
            {
                self.steps_left -= 1;
                is_anticipated &= f.view().always_continues(inst) && self.steps_left > 0;
                if !is_anticipated {
                    break;
                }
            }
            self.steps_left -= STEPS_PER_BLOCK;
            let &[from] = f.predecessors(block) else { break };
            is_anticipated &= f.successors(from).len() == 1;
            (block, latest) = (from, self.memory.last_access(f, from));
        }
        // A value made after the join would mean another evaluation when the search comes round a loop.
        let is_available =
            |value: Value| value.as_inst().is_none_or(|inst| dominators.dominates(f.block_of(inst), block));
        let has_address =
            is_available(place.address.base) && place.address.terms.iter().all(|term| is_available(term.value));
        if !has_address || f.predecessors(block).is_empty() || f.cx.fixed_size(f.type_of(load)).is_none() {
            return None;
        }
        let search = Search { load, join: block, pointer, is_anticipated };
        self.across_join(f, dominators, &search, place)
    }

    /// Nothing if the start of the block is reached.
    fn scan(&mut self, f: &Editor, block: Block, place: &Place, ty: Type) -> Option<Found> {
        self.steps_left -= STEPS_PER_BLOCK;
        let mut cursor = self.memory.last_access(f, block);
        while let Some(inst) = cursor.filter(|_| self.steps_left > 0) {
            self.steps_left -= 1;
            if let Some(found) = self.examine(f, inst, place, ty) {
                return Some(found);
            }
            cursor = self.memory.earlier(f, inst).next();
        }
        (self.steps_left <= 0).then_some(Found::Clobbered)
    }

    /// The sources that cover all paths to the end of `start`, added to `sources`. False if some path has none.
    fn cover(
        &mut self,
        f: &mut Editor,
        dominators: &DominatorTree,
        load: Inst,
        start: Cursor,
        seen: &mut Seen,
    ) -> bool {
        let (ty, mut work) = (f.type_of(load), vec![start]);
        while let Some(Cursor { block, pointer, place }) = work.pop() {
            match seen.addresses.insert(block, place.address.clone()) {
                Some(old) if old == place.address => continue,
                Some(_) => return false,
                None => {}
            }
            match self.scan(f, block, &place, ty) {
                Some(Found::Source(source)) => seen.sources.push((block, source)),
                Some(Found::Clobbered) => return false,
                None if f.predecessors(block).is_empty() || f.predecessors(block).len() as i32 > self.steps_left => {
                    return false;
                }
                None => {
                    for from in SmallVec::<[Block; 4]>::from(f.predecessors(block)) {
                        let Some(next) = step_back(f, Edge { dominators, from, to: block }, pointer, &place) else {
                            return false;
                        };
                        work.push(next);
                    }
                }
            }
        }
        true
    }

    /// Where one edge of a branch lacks the value and the other starts by loading it, moves that load above the branch.
    fn hoist_twin(&mut self, f: &mut Editor, search: &Search, edge: Edge, place: &Place) -> Option<Inst> {
        let (load, from) = (search.load, edge.from);
        let address = step_back(f, edge, Some(search.pointer), place)?.place.address;
        let other =
            f.successors(from).iter().copied().find(|&next| next != edge.to && f.predecessors(next) == [from])?;
        let is_passed = |&inst: &Inst| !f.view().memory_effect(inst).writes() && f.view().always_continues(inst);
        let is_twin = |&twin: &Inst| {
            twin != load
                && (f.op(twin), f.type_of(twin)) == (f.op(load), f.type_of(load))
                && f.view().address(f.operand(twin, 0)) == address
        };
        let twin = f.insts(other).take(MAX_BEFORE_TWIN).take_while(is_passed).find(is_twin)?;
        let is_late = |value: &Value| value.as_inst().is_some_and(|inst| f.block_of(inst) == other);
        if let Some(step) = Some(f.operand(twin, 0)).filter(is_late).and_then(Value::as_inst) {
            let is_same = matches!(f.op(step), Op::Gep(_)) && f.definition(step.into()) == f.definition(search.pointer);
            if !is_same || f.operands(step).iter().any(is_late) {
                return None;
            }
            // Its promises need not hold on the way to the join.
            f.drop_poison_flags(step);
            f.speculate(step, f.terminator(from));
        } else if edge.translate(f, search.pointer, false)? != f.operand(twin, 0) {
            return None;
        }
        f.speculate(twin, f.terminator(from));
        self.memory.insert(f.view(), twin, None);
        Some(twin)
    }

    /// Makes the value on the one edge that lacks it.
    fn load_on_edge(&mut self, f: &mut Editor, search: &Search, edge: Edge, place: &Place) -> Option<Source> {
        let (load, end) = (search.load, f.terminator(edge.from));
        if !search.is_anticipated && !f.view().is_speculatable(load) {
            return None;
        }
        if let Some(twin) = (f.op(end) == Op::CondBr).then(|| self.hoist_twin(f, search, edge, place)).flatten() {
            return Some(Source::Access(twin, 0));
        }
        // A load that moves up saves no bytes, and its phi may take some.
        if f.op(end) != Op::Br || f.view().is_sanitized() || f.goal == Goal::LeastSize {
            return None;
        }
        let address = edge.translate(f, search.pointer, true)?;
        let early = f.body.create_like(None, load, &[address]);
        f.body.place(early, Position::Before(end));
        if !search.is_anticipated {
            f.speculate(early, end);
        }
        self.memory.insert(f.view(), early, None);
        Some(Source::Known(early.into()))
    }

    fn across_join(
        &mut self,
        f: &mut Editor,
        dominators: &DominatorTree,
        search: &Search,
        place: &Place,
    ) -> Option<Value> {
        let &Search { load, join, pointer, .. } = search;
        let (mut seen, mut missing) = (Seen::default(), None);
        for from in SmallVec::<[Block; 4]>::from(f.predecessors(join)) {
            let kept = seen.clone();
            let start = step_back(f, Edge { dominators, from, to: join }, Some(pointer), place);
            if !start.is_some_and(|start| self.cover(f, dominators, load, start, &mut seen)) {
                if missing.replace(from).is_some() || self.steps_left <= 0 {
                    return None;
                }
                seen = kept;
            }
        }
        let is_earlier_round = |&(block, source): &(Block, Source)| {
            matches!(source, Source::Access(other, _) if other != load && matches!(f.op(other), Op::Load(_)))
                && dominators.dominates(join, block)
        };
        if seen.sources.iter().any(is_earlier_round)
            && (is_only_broadcast(f, load) || is_crowded(f, join, f.type_of(load)))
        {
            return None;
        }
        if let Some(from) = missing {
            // The new load must be on no other path, and the other paths must not pass through it.
            if seen.addresses.contains_key(&from) || seen.sources.is_empty() {
                return None;
            }
            let source = self.load_on_edge(f, search, Edge { dominators, from, to: join }, place)?;
            seen.sources.push((from, source));
        }
        let at_end = |&(block, source): &(Block, Source)| (block, source.materialize(f, load, f.terminator(block)));
        let values: Vec<(Block, Value)> = seen.sources.iter().map(at_end).collect();
        let mut definitions = Definitions::new(f.type_of(load), values);
        let value = definitions.at_start(f, join);
        // Where the load is its own source, round a loop, this makes the phis trivial.
        f.body.replace_uses(load, value);
        let holder = f.before(load).insert(Op::Freeze, Type::VOID, &[value]);
        definitions.finish(f);
        let value = f.operand(holder, 0);
        f.body.erase(holder);
        Some(value)
    }
}
