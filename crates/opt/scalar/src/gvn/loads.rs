//! Finds the value that a load would read: in a store, an earlier load, a fill or a constant.
//!
//! The search goes back through the instructions that touch memory, translating the address at phis. If the value is
//! there on all paths but one, a load is put on that path, and the rest meet in phis.

use super::translate::Edge;
use lanewright_analysis::{Alias, Aliases, DominatorTree, Place};
use lanewright_combine::fold_constants;
use lanewright_ir::{
    Block, Constant, EntityMap, Flags, Inst, Intrinsic, ModRef, Name, Op, Ordering, Position, Type, Use, Value,
};
use lanewright_transform::{Definitions, Editor, can_reinterpret, reinterpret};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What one search may look at.
const MAX_STEPS: i32 = 250;
const STEPS_PER_BLOCK: i32 = 3;
/// For two addresses whose indices differ, which are compared by their ranges.
const STEPS_PER_RANGE: i32 = 16;

/// Where a value can be had.
#[derive(Clone, Copy)]
enum Source {
    /// At some byte of what this load or store moves.
    Access(Inst, u64),
    Known(Value),
}

enum Found {
    Source(Source),
    Clobbered,
    /// The start of the block was reached.
    Nothing,
}

pub(super) struct Memory {
    crosses_joins: bool,
    aliases: Aliases,
    /// Chains the instructions of each block that touch memory or may not return.
    previous: EntityMap<Inst, Option<Inst>>,
    last: EntityMap<Block, Option<Inst>>,
    /// Of the loads and stores that the walk has passed, whose operands will change no more.
    places: EntityMap<Inst, Option<Box<Place>>>,
    /// For each base, a bit for each word, modulo 64, that some access has touched. No other load can find its value.
    touched: FxHashMap<Value, u64>,
    steps_left: i32,
    /// Of the load that is being searched for.
    is_atomic: bool,
    is_invariant: bool,
    invariant_group: Name,
}

fn words(place: &Place) -> u64 {
    match place.size {
        Some(size) if size < 240 => {
            let (first, last) = (place.address.offset >> 2, place.address.offset.wrapping_add(size as i64 - 1) >> 2);
            ((1u64 << (last.wrapping_sub(first) + 1).clamp(0, 63)) - 1).rotate_left(first as u32 % 64)
        }
        _ => u64::MAX,
    }
}

impl Memory {
    pub fn new(f: &Editor, crosses_joins: bool) -> Memory {
        let (mut previous, mut last) =
            (EntityMap::with_len(f.inst_bound()), EntityMap::<Block, Option<Inst>>::with_len(f.block_bound()));
        let view = f.view();
        for inst in f.all_insts().filter(|&inst| {
            view.memory_effect(inst) != ModRef::NONE || !view.always_continues(inst) || view.is_alloca(inst.into())
        }) {
            previous[inst] = last[f.block_of(inst)].replace(inst);
        }
        let places = EntityMap::with_len(f.inst_bound());
        Memory {
            crosses_joins,
            aliases: Aliases::default(),
            previous,
            last,
            places,
            touched: FxHashMap::default(),
            steps_left: 0,
            is_atomic: false,
            is_invariant: false,
            invariant_group: f.cx.name("invariant.group"),
        }
    }

    /// A value to stand for `inst`, if it is a load.
    pub fn visit(&mut self, f: &mut Editor, dominators: &DominatorTree, inst: Inst) -> Option<Value> {
        self.steps_left = MAX_STEPS;
        let view = f.view();
        let place = view.written_place(inst).or_else(|| view.read_place(inst))?;
        let touched = self.touched.entry(place.address.base).or_default();
        let is_promising = std::mem::replace(touched, *touched | words(&place)) & words(&place) != 0;
        let found = match f.op(inst) {
            Op::Load(access) if !access.volatile && access.ordering <= Ordering::Unordered => {
                let may_translate = || self.crosses_joins && Edge::depends_on_phi(f, f.operand(inst, 0), 2);
                let is_new =
                    matches!(f.definition(place.object), Some((Op::Alloca { .. } | Op::Call(_) | Op::Invoke(_), _)));
                let is_fresh = || {
                    is_new
                        && place.object.as_inst().is_some_and(|maker| {
                            view.is_alloca(maker.into()) || view.initial_contents(maker, Type::I8).is_some()
                        })
                };
                (is_promising || is_fresh() || may_translate())
                    .then(|| self.search(f, dominators, inst, &place))
                    .flatten()
            }
            _ => None,
        };
        self.places[inst] = Some(Box::new(place));
        found
    }

    fn search(&mut self, f: &mut Editor, dominators: &DominatorTree, load: Inst, place: &Place) -> Option<Value> {
        self.is_atomic = matches!(f.op(load), Op::Load(access) if !access.is_plain());
        self.is_invariant = f.view().is_invariant_load(load, place);
        self.forward(f, dominators, load, place).or_else(|| self.in_invariant_group(f, dominators, load))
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
                && self.places[at.user].is_some()
                && dominators.dominates(f.block_of(at.user), f.block_of(load))
                && f.type_of(moved) == f.type_of(load)
        };
        let access = f.uses(pointer).take(MAX_STEPS as usize).find(is_source)?.user;
        Some(Self::materialize(f, Source::Access(access, 0), load, load))
    }

    /// What `inst` means for a load of a `ty` from `place`: nothing, if the search goes on.
    fn examine(&mut self, f: &Editor, inst: Inst, place: &Place, ty: Type) -> Option<Found> {
        let found = match f.op(inst) {
            Op::Load(access) | Op::Store(access) if !access.is_plain() || self.is_atomic => {
                let is_as_atomic =
                    !self.is_atomic || (access.ordering != Ordering::NotAtomic && Self::moved_type(f, inst) == ty);
                match self.examine_bytes(f, inst, place, ty) {
                    Some(Found::Source(_)) if !is_as_atomic => Some(Found::Clobbered),
                    None if access.ordering > Ordering::Monotonic => Some(Found::Clobbered),
                    found => found,
                }
            }
            // A later load may move above this.
            Op::Fence(access) if access.ordering == Ordering::Release => None,
            _ => self.examine_bytes(f, inst, place, ty),
        };
        // Only what the memory holds for all time counts, not what it held before it was first written.
        match found {
            Some(Found::Clobbered) if self.is_invariant => None,
            Some(Found::Source(Source::Known(_))) if self.is_invariant => Some(Found::Clobbered),
            found => found,
        }
    }

    fn moved_type(f: &Editor, access: Inst) -> Type {
        f.type_of(if matches!(f.op(access), Op::Load(_)) { access.into() } else { f.operand(access, 0) })
    }

    /// The load from `place` whose value `store` writes straight back, there or to other bytes altogether.
    fn stored_back(&self, f: &Editor, store: Inst, place: &Place, ty: Type) -> Option<Source> {
        let load = self.previous[store].filter(|&load| f.operand(store, 0) == load.into() && f.type_of(load) == ty)?;
        let (Op::Load(read), Op::Store(write)) = (f.op(load), f.op(store)) else { return None };
        let is_whole = read.align.min(write.align).bytes() >= f.cx.fixed_size(ty)? && read.is_plain();
        (is_whole && f.view().address(f.operand(load, 0)) == place.address).then_some(Source::Access(load, 0))
    }

    /// Like [`examine`](Self::examine), but for the order of atomic accesses.
    fn examine_bytes(&mut self, f: &Editor, inst: Inst, place: &Place, ty: Type) -> Option<Found> {
        let (view, op) = (f.view(), f.op(inst));
        let known = |constant: Constant| Found::Source(Source::Known(constant.into()));
        let (moved, is_load) = match op {
            Op::Load(_) => (Some(f.type_of(inst)), true),
            Op::Store(_) => (Some(f.type_of(f.operand(inst, 0))), false),
            Op::Alloca { .. } => return (place.object == inst.into()).then(|| known(f.cx.undef(ty))),
            Op::Call(_) | Op::Invoke(_) if place.object == inst.into() => {
                return Some(view.initial_contents(inst, ty).map_or(Found::Clobbered, known));
            }
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::Memset | Intrinsic::Memcpy, _)
                if !view.is_volatile(inst) && !self.is_atomic =>
            {
                (None, false)
            }
            _ => return self.aliases.effect_on(view, inst, place).writes().then_some(Found::Clobbered),
        };
        let computed;
        let other = match &self.places[inst] {
            Some(other) => other,
            None => {
                computed = if is_load { view.read_place(inst) } else { view.written_place(inst) }?;
                &computed
            }
        };
        if is_load && other.address.base != place.address.base {
            return None;
        }
        if other.address.base == place.address.base && other.address.terms != place.address.terms {
            // A load with other indices can neither give the value nor change it.
            self.steps_left -= (!is_load).then_some(STEPS_PER_RANGE)?;
        }
        let offset = match self.aliases.alias(view, place, other) {
            Alias::No => return None,
            Alias::At(offset) => {
                u64::try_from(offset).ok().filter(|&offset| Some(offset + f.cx.store_size(ty)) <= other.size)
            }
            Alias::May if moved.is_some() && !is_load => {
                return Some(self.stored_back(f, inst, place, ty).map_or(Found::Clobbered, Found::Source));
            }
            Alias::May => None,
        };
        let source = offset.and_then(|offset| match (moved, op.intrinsic()) {
            (Some(moved), _) if !is_load && !can_reinterpret(f.cx, moved, offset, ty) => {
                let stored = f
                    .operand(inst, 0)
                    .as_constant()
                    .filter(|_| f.cx.is_aggregate(moved) || f.cx.is_zero(f.operand(inst, 0)))?;
                lanewright_transform::read_constant(f.cx, stored, offset, ty)
                    .map(|constant| Source::Known(constant.into()))
            }
            (Some(moved), _) => {
                let is_whole_bytes = moved == ty || f.cx.size_in_bits(moved).is_multiple_of(8);
                (can_reinterpret(f.cx, moved, offset, ty) && is_whole_bytes).then_some(Source::Access(inst, offset))
            }
            (_, Some(Intrinsic::LifetimeStart)) => Some(Source::Known(f.cx.undef(ty).into())),
            (_, Some(Intrinsic::Memset)) => {
                let bytes = vec![
                    f.cx.as_int(f.operand(inst, 1))? as u8;
                    f.cx.fixed_size(ty).filter(|&size| size <= 256)? as usize
                ];
                lanewright_transform::read_constant(f.cx, f.cx.bytes(&bytes), 0, ty)
                    .map(|constant| Source::Known(constant.into()))
            }
            _ => {
                let from = f.operand(inst, 1);
                let step = [from, f.cx.int(f.cx.index_type(f.type_of(from)), offset).into()];
                let address = fold_constants(view, Op::Gep(Type::I8), Flags::NONE, f.type_of(from), &step)?;
                let load = Op::Load(lanewright_ir::Access::plain(lanewright_ir::Align::ONE));
                fold_constants(view, load, Flags::NONE, ty, &[address.into()])
                    .map(|constant| Source::Known(constant.into()))
            }
        });
        source.map(Found::Source).or((!is_load).then_some(Found::Clobbered))
    }

    fn scan(&mut self, f: &Editor, mut cursor: Option<Inst>, place: &Place, ty: Type) -> Found {
        self.steps_left -= STEPS_PER_BLOCK;
        while let Some(inst) = cursor.filter(|_| self.steps_left > 0) {
            self.steps_left -= 1;
            if let Some(found) = f.is_placed(inst).then(|| self.examine(f, inst, place, ty)).flatten() {
                return found;
            }
            cursor = self.previous[inst];
        }
        if self.steps_left > 0 { Found::Nothing } else { Found::Clobbered }
    }

    /// The value of `load`, made before `point`.
    fn materialize(f: &mut Editor, source: Source, load: Inst, point: Inst) -> Value {
        let (access, offset) = match source {
            Source::Known(value) => return value,
            Source::Access(access, offset) => (access, offset),
        };
        let (ty, is_load) = (f.type_of(load), matches!(f.op(access), Op::Load(_)));
        if is_load && f.type_of(access) == ty {
            f.merge_promises(access, load);
        } else if is_load {
            f.body.set_attachments(access, lanewright_ir::Attachments::NONE);
        }
        let whole = if is_load { access.into() } else { f.operand(access, 0) };
        reinterpret(&mut f.before(point), whole, offset, ty)
    }

    fn forward(&mut self, f: &mut Editor, dominators: &DominatorTree, load: Inst, place: &Place) -> Option<Value> {
        let (ty, home) = (f.type_of(load), f.block_of(load));
        let (mut block, mut cursor, mut pointer) = (home, self.previous[load], f.operand(load, 0));
        // Whether the load is sure to run once the start of `block` is reached.
        let mut is_anticipated = true;
        loop {
            match self.scan(f, cursor, place, ty) {
                Found::Source(source) => return Some(Self::materialize(f, source, load, load)),
                Found::Clobbered => return None,
                Found::Nothing => {}
            }
            let mut passed = std::iter::successors(cursor, |&inst| self.previous[inst]);
            is_anticipated = is_anticipated
                && self.crosses_joins
                && passed.all(|inst| !f.is_placed(inst) || f.view().always_continues(inst));
            let &[from] = f.predecessors(block) else { break };
            let is_here = |pointer: Value| pointer.as_inst().is_some_and(|inst| f.block_of(inst) == block);
            if is_here(pointer) {
                // The place stays what it is, so only a join needs the pointer's name there.
                pointer = Edge { dominators, from, to: block }.translate(f, pointer, false).unwrap_or(pointer);
            }
            is_anticipated &= f.successors(from).len() == 1;
            (block, cursor) = (from, self.last[from]);
        }
        if !self.crosses_joins || f.predecessors(block).is_empty() || f.cx.fixed_size(ty).is_none() {
            return None;
        }
        // A value made after the join would mean another evaluation when the search comes round a loop.
        let is_available =
            |value: Value| value.as_inst().is_none_or(|inst| dominators.dominates(f.block_of(inst), block));
        if !is_available(place.address.base) || !place.address.terms.iter().all(|term| is_available(term.value)) {
            return None;
        }
        let search = Search { load, join: block, pointer: is_available(pointer).then_some(pointer) };
        self.across_join(f, dominators, &search, place, is_anticipated)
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
            match self.scan(f, self.last[block], &place, ty) {
                Found::Source(source) => seen.sources.push((block, source)),
                Found::Clobbered => return false,
                Found::Nothing
                    if f.predecessors(block).is_empty() || f.predecessors(block).len() > MAX_STEPS as usize =>
                {
                    return false;
                }
                Found::Nothing => {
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
    fn hoist_twin(&mut self, f: &mut Editor, load: Inst, from: Block, address: Value, seen: &mut Seen) -> Option<Inst> {
        let is_twin = |&(block, source): &(Block, Source)| match source {
            Source::Access(twin, 0)
                if twin != load && f.predecessors(block) == [from] && self.previous[twin].is_none() =>
            {
                ((f.op(twin), f.type_of(twin), f.operands(twin)) == (f.op(load), f.type_of(load), &[address]))
                    .then_some((block, twin))
            }
            _ => None,
        };
        let (block, twin) = seen.sources.iter().find_map(is_twin).filter(|_| !seen.addresses.contains_key(&from))?;
        match std::iter::successors(self.last[block], |&inst| self.previous[inst])
            .find(|&inst| self.previous[inst] == Some(twin))
        {
            Some(next) => self.previous[next] = None,
            None => self.last[block] = None,
        }
        self.previous[twin] = self.last[from].replace(twin);
        f.speculate(twin, f.terminator(from));
        Some(twin)
    }

    fn across_join(
        &mut self,
        f: &mut Editor,
        dominators: &DominatorTree,
        search: &Search,
        place: &Place,
        is_anticipated: bool,
    ) -> Option<Value> {
        let &Search { load, join, pointer } = search;
        let (mut seen, mut missing) = (Seen::default(), None);
        for from in SmallVec::<[Block; 4]>::from(f.predecessors(join)) {
            let kept = seen.clone();
            let start = step_back(f, Edge { dominators, from, to: join }, pointer, place);
            if !start.is_some_and(|start| self.cover(f, dominators, load, start, &mut seen)) {
                if missing.replace(from).is_some() || self.steps_left <= 0 {
                    return None;
                }
                seen = kept;
            }
        }
        if let Some(from) = missing.filter(|&from| f.op(f.terminator(from)) == Op::CondBr) {
            (is_anticipated || f.view().is_speculatable(load)).then_some(())?;
            let address = Edge { dominators, from, to: join }.translate(f, pointer?, false)?;
            let twin = self.hoist_twin(f, load, from, address, &mut seen)?;
            seen.sources.push((from, Source::Access(twin, 0)));
        } else if let Some(from) = missing {
            let is_safe = is_anticipated || f.view().is_speculatable(load);
            // The new load must be on no other path, and the other paths must not pass through it.
            if !is_safe
                || f.op(f.terminator(from)) != Op::Br
                || seen.addresses.contains_key(&from)
                || seen.sources.is_empty()
                || f.view().is_sanitized()
            {
                return None;
            }
            let address = Edge { dominators, from, to: join }.translate(f, pointer?, true)?;
            let early = f.body.create_like(None, load, &[address]);
            f.body.place(early, Position::Before(f.terminator(from)));
            if !is_anticipated {
                f.speculate(early, f.terminator(from));
            }
            self.previous[early] = self.last[from].replace(early);
            seen.sources.push((from, Source::Known(early.into())));
        }
        let at_end =
            |&(block, source): &(Block, Source)| (block, Self::materialize(f, source, load, f.terminator(block)));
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

struct Search {
    load: Inst,
    /// The first block above the load that has several predecessors.
    join: Block,
    pointer: Option<Value>,
}

/// The search at the end of a block. The pointer is unknown where only its place can be named.
struct Cursor {
    block: Block,
    pointer: Option<Value>,
    place: Place,
}

#[derive(Default, Clone)]
struct Seen {
    addresses: FxHashMap<Block, lanewright_analysis::Address>,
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
    // A scope holds for one run of the code that declares it, and a back edge leads to another.
    if edge.dominators.dominates(edge.to, edge.from)
        && f.cx.attachment_items(place.metadata).iter().any(|item| item.0 != Name::TBAA)
    {
        place.metadata = lanewright_ir::Attachments::NONE;
    }
    Some(Cursor { block: edge.from, pointer, place })
}
