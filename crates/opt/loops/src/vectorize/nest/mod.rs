//! Vectorizes the loop around innermost loops that gain little themselves: a sum of floats in order, or a walk down a
//! column. All lanes take the same way through the nest, so each does exactly what its round did, in the same order.

mod emit;
mod overlap;

use super::phis::Counter;
use super::{Refusal, cost, plan};
use lanewright_analysis::{Access, DominatorTree, Factor, LoopForest, LoopId, Ranges, Recurrences, Sum};
use lanewright_ir::{Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::{CountedLoop, Editor};
use overlap::Extent;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_INSTRUCTIONS: usize = 150;
const MAX_ACCESSES: usize = 24;
/// Rows that are read side by side, a lane at a time, to hide the latency of a sum.
const ROWS: u32 = 4;
const MAX_ROW_LOADS: usize = 2;
/// With no more vector operations than this, each fills two registers.
const SMALL: usize = 24;

#[derive(Default)]
struct Nest {
    counters: FxHashMap<Inst, Counter>,
    /// What may differ from lane to lane, and of that what gets a vector.
    varying: FxHashSet<Inst>,
    widened: FxHashSet<Inst>,
    /// With the bytes from one lane to the next.
    accesses: Vec<(Access, Sum)>,
    /// What must be tested not to overlap.
    apart: Vec<[Extent; 2]>,
    lanes: u32,
}

fn moved_type(f: &Editor, access: &Access) -> Type {
    f.type_of(if access.is_write { f.operand(access.inst, 0) } else { access.inst.into() })
}

fn is_adjacent(f: &Editor, (access, stride): &(Access, Sum)) -> bool {
    stride.as_number() == Some(f.cx.store_size(moved_type(f, access)).into())
}

impl Nest {
    fn is_varying(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.varying.contains(&inst))
    }

    fn access(&self, inst: Inst) -> Option<&(Access, Sum)> {
        self.accesses.iter().find(|access| access.0.inst == inst)
    }

    /// Nothing if lanes could take different ways, or something is used after the nest.
    fn find_varying(&mut self, f: &Editor, loops: &LoopForest, counted: &CountedLoop) -> Option<()> {
        let (id, mut work) = (counted.trips.id, Vec::from_iter(f.phis(counted.header)));
        let mut recurrences = Recurrences::in_loop(f.view(), loops, id);
        for &phi in &work {
            self.counters.insert(phi, Counter::of(f, &mut recurrences, phi.into())?);
        }
        while let Some(inst) = work.pop() {
            if self.varying.insert(inst) {
                work.extend(f.users(inst).filter(|&user| user != f.terminator(counted.latch)));
                (!f.op(inst).is_terminator() && loops.contains(id, f.block_of(inst))).then_some(())?;
            }
        }
        let is_inside = |user: Inst| loops.contains(id, f.block_of(user));
        loops.insts(f, id).all(|inst| f.users(inst).all(is_inside)).then_some(())
    }

    fn find_accesses(&mut self, f: &Editor, loops: &LoopForest, id: LoopId) -> Option<()> {
        let mut recurrences = Recurrences::in_loop(f.view(), loops, id);
        for inst in loops.insts(f, id).filter(|&inst| matches!(f.op(inst), Op::Load(_) | Op::Store(_))) {
            let access = recurrences.access(inst).filter(|_| self.accesses.len() < MAX_ACCESSES)?;
            let stride = access.pointer.offset.step(Factor::round(id));
            let is_uniform = |factor| !matches!(factor, Factor::Value(value, _) if self.is_varying(value));
            let is_even = access.pointer.address().factors().all(is_uniform)
                && stride.factors().all(|factor| recurrences.is_invariant(id, factor));
            // An address may vary in name only.
            let moves = stride.as_number() != Some(0);
            (is_even && (moves || !access.is_write && !self.varying.contains(&inst))).then_some(())?;
            self.accesses.push((access, stride));
        }
        Some(())
    }

    fn find_widened(&mut self, f: &Editor) -> Option<()> {
        let stores = self.accesses.iter().filter(|access| access.0.is_write);
        let mut work = Vec::from_iter(stores.map(|store| f.operand(store.0.inst, 0)));
        while let Some(value) = work.pop() {
            let ty = f.type_of(value);
            (plan::is_lane_type(f, ty) && ty != Type::PTR).then_some(())?;
            let Some(inst) = value.as_inst().filter(|&inst| self.is_varying(value) && self.widened.insert(inst)) else {
                continue;
            };
            if !self.counters.contains_key(&inst) && !matches!(f.op(inst), Op::Load(_)) {
                (f.is_phi(inst) || f.view().is_lanewise(inst)).then_some(())?;
                work.extend(f.operands(inst));
            }
        }
        self.accesses.iter().all(|access| moved_type(f, &access.0) != Type::I1).then_some(())
    }

    fn choose_lanes(&mut self, f: &Editor, loops: &LoopForest, counted: &CountedLoop) -> Option<()> {
        let is_inner = |inst: Inst| loops.loop_of(f.block_of(inst)) != Some(counted.trips.id);
        let inner = || self.widened.iter().copied().filter(|&inst| is_inner(inst));
        let is_made = |access: &&(Access, Sum)| access.0.is_write || self.widened.contains(&access.0.inst);
        let made = self.accesses.iter().filter(is_made).filter(|access| is_inner(access.0.inst));
        let (columns, rows): (Vec<_>, Vec<_>) = made.partition(|access| is_adjacent(f, access));
        let has_float_sum = inner().any(|inst| f.is_phi(inst) && f.cx.float_kind(f.type_of(inst)).is_some());
        let widest = inner().map(|inst| f.cx.size_in_bits(f.type_of(inst)) as u32).max()?.max(8);
        let most = match rows.len() {
            0 => (1 + u32::from(inner().count() <= SMALL)) * f.cpu().preferred_register_bits() / widest,
            ..=MAX_ROW_LOADS
                if (has_float_sum || columns.len() > 2 * rows.len()) && rows.iter().all(|row| !row.0.is_write) =>
            {
                ROWS
            }
            _ => return None,
        };
        // The rounds that are left over take as long as a vector of them each.
        let rounds = counted.constant_back_edges().map(|back_edges| back_edges.saturating_add(1));
        let halves = std::iter::successors(Some(most), |lanes| Some(lanes / 2)).take_while(|&lanes| lanes >= 2);
        let steps = |lanes: &u32| rounds.map(|rounds| rounds / u64::from(*lanes) + rounds % u64::from(*lanes));
        let lanes = halves.min_by_key(steps).filter(|&lanes| rounds.is_none_or(|rounds| rounds >= lanes.into()))?;
        let is_computed = |inst: &&Inst| !f.is_phi(**inst) && !matches!(f.op(**inst), Op::Load(_));
        let (mut scalar, mut vector) = (0, 0);
        for &inst in self.widened.iter().filter(is_computed) {
            let operation = cost::operation(f, inst, |value| !self.is_varying(value));
            let cost = f.cpu().lanewise_cost(f.cx, operation, lanes)?;
            vector += cost * u32::from(is_inner(inst));
            scalar += (f.cpu().scalar_cost(operation) * lanes) * u32::from(is_inner(inst));
        }
        self.lanes = lanes;
        (scalar > 0 && 3 * vector <= 2 * scalar).then_some(())
    }
}

/// `gains_little` is asked of each inner loop.
pub(super) fn vectorize(
    f: &mut Editor,
    dominators: &DominatorTree,
    loops: &LoopForest,
    id: LoopId,
    gains_little: impl Fn(&Editor, LoopId) -> bool,
) -> Result<u32, Refusal> {
    let declares_scope = |inst: Inst| f.op(inst).intrinsic() == Some(Intrinsic::NoAliasScopeDecl);
    if loops.insts(f, id).nth(MAX_INSTRUCTIONS).is_some() || loops.insts(f, id).any(declares_scope) {
        return Err("it is too large");
    }
    plan::check_instructions(f, loops, id)?;
    let ranges = Ranges::new(f.view(), dominators, loops);
    let count = |id: LoopId| {
        let is_at_foot =
            |counted: &CountedLoop| matches!(&counted.trips.tests[..], [test] if test.block == counted.latch);
        CountedLoop::new(f, &ranges, loops, id).filter(|counted| counted.trips.is_exact() && is_at_foot(counted))
    };
    let (counted, mut nest) = (count(id).ok_or("its rounds cannot be counted")?, Nest::default());
    nest.find_varying(f, loops, &counted).ok_or("its rounds take different ways")?;
    if !loops[id].children.iter().all(|&inner| count(inner).is_some() && gains_little(f, inner)) {
        return Err("an inner loop is better, or cannot be counted");
    }
    nest.find_accesses(f, loops, id).ok_or("an address is not understood")?;
    nest.find_widened(f).ok_or("it has an operation without a vector form")?;
    nest.choose_lanes(f, loops, &counted).ok_or("it would be no faster")?;
    let apart = overlap::tests(f, &ranges, dominators, loops, id, &nest);
    nest.apart = apart.ok_or("its rounds may depend on each other through memory")?;
    emit::put_before(f, loops, &counted, &nest);
    Ok(nest.lanes)
}
