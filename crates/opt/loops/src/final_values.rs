//! What a counted loop leaves behind, as a closed form of its count.
//!
//! ```text
//! for (i = 0; i < n; i++) sum += 3 + i;        leaves        sum + 3·n + n·(n - 1)/2
//! ```

use lanewright_analysis::{DominatorTree, Factor, LoopForest, LoopId, Ranges, Recurrences, Sum};
use lanewright_ir::{BinOp, Builder, Flags, Inst, Position, Type, Use, Value};
use lanewright_transform::{Copies, CountedLoop, Editor, Expander};
use rustc_hash::FxHashMap;

/// The instructions between the counters and a value that is used after the loop.
const MAX_DEPTH: u32 = 6;
/// Of a count that is cheap to compute.
const MAX_TERMS: usize = 2;

/// In round `r` a phi gains `fixed + rising·r`.
struct Gain {
    fixed: Sum,
    rising: Sum,
}

/// The instructions that compute some values of a loop from its counters alone, operands first.
pub(crate) struct ClosedForms<'a> {
    loops: &'a LoopForest,
    id: LoopId,
    insts: Vec<Inst>,
    gains: FxHashMap<Inst, Gain>,
}

impl<'a> ClosedForms<'a> {
    pub fn new(loops: &'a LoopForest, id: LoopId) -> Self {
        ClosedForms { loops, id, insts: Vec::new(), gains: FxHashMap::default() }
    }

    fn gain(&self, f: &Editor, phi: Inst) -> Option<Gain> {
        let (mut recurrences, round) = (Recurrences::in_loop(f.view(), self.loops, self.id), Factor::round(self.id));
        let step = recurrences.step_of(phi).filter(|_| f.block_of(phi) == self.loops[self.id].header)?;
        let is_known = step.factors().all(|factor| factor == round || recurrences.is_invariant(self.id, factor));
        let is_scalar_or_integers = !f.cx.is_vector(f.type_of(phi)) || f.cx.int_bits(f.type_of(phi)).is_some();
        (is_known && is_scalar_or_integers).then(|| Gain { fixed: step.without(round), rising: step.step(round) })
    }

    /// Says whether the value has one.
    pub fn add(&mut self, f: &Editor, value: Value) -> bool {
        self.add_within(f, value, MAX_DEPTH)
    }

    fn add_within(&mut self, f: &Editor, value: Value, depth: u32) -> bool {
        let Some(inst) = value.as_inst().filter(|_| !self.loops.is_invariant(f, self.id, value)) else { return true };
        if self.insts.contains(&inst) {
            return true;
        }
        let has_form = if f.is_phi(inst) {
            self.gain(f, inst).map(|gain| self.gains.insert(inst, gain)).is_some()
        } else {
            let is_movable = depth > 0 && f.view().is_pure(inst) && f.view().is_speculatable(inst);
            is_movable && f.operands(inst).iter().all(|&operand| self.add_within(f, operand, depth - 1))
        };
        self.insts.extend(has_form.then_some(inst));
        has_form
    }

    /// What `rounds` rounds add.
    fn total(b: &mut Builder, gain: &Gain, rounds: Value, ty: Type) -> Value {
        let (half, below) = (b.binary_int(BinOp::LShr, rounds, 1), b.binary_int(BinOp::Add, rounds, -1));
        // Of `n` and `n - 1`, the even one is halved.
        let odd = b.binary_int(BinOp::Or, below, 1);
        let mut total = b.int(ty, 0);
        for (sum, counts) in [(&gain.fixed, &[rounds][..]), (&gain.rising, &[half, odd])] {
            if sum.as_number() != Some(0) {
                // With no round finished the step was never added, and may be poison.
                let step = Expander::default().sum(b, sum, ty);
                let product = counts.iter().fold(b.freeze(step), |product, &count| {
                    let count = b.resize(count, b.cx.scalar_type(ty), false);
                    let count = b.cx.lanes(ty).map_or(count, |lanes| b.splat(count, lanes));
                    b.binary(BinOp::Mul, product, count)
                });
                total = if b.cx.is_zero(total) { product } else { b.binary(BinOp::Add, total, product) };
            }
        }
        total
    }

    /// Computes them all in the preheader, for the last round, and gives them to their users after the loop. The
    /// count must be exact.
    pub fn replace_final_uses(self, f: &mut Editor, counted: &CountedLoop) {
        let (rounds, end, mut copies) =
            (counted.finished_back_edges(f), f.terminator(counted.preheader), Copies::default());
        for &inst in &self.insts {
            // The next value of a counter is the counter one round later, which is the shorter form.
            let advances =
                |phi: &Inst| self.loops.entries(f, self.id, *phi).is_some_and(|entries| entries.1 == inst.into());
            let is_linear = |phi: &Inst| self.gains.get(phi).is_some_and(|gain| gain.rising.as_number() == Some(0));
            let (phi, rounds) = match self.insts.iter().copied().filter(is_linear).find(advances) {
                _ if f.is_phi(inst) => (inst, rounds),
                Some(phi) => (phi, f.before(end).binary_int(BinOp::Add, rounds, 1)),
                None => {
                    let copy = f.copy_inst(inst, Position::Before(end), &mut copies);
                    f.speculate(copy, end);
                    continue;
                }
            };
            let (gain, start) = (&self.gains[&phi], f.incoming_from(phi, counted.preheader).expect("an entry"));
            let mut b = f.before(end);
            let value = if b.cx.is_pointer(b.type_of(start)) {
                let ty = b.cx.index_type(b.type_of(start));
                let bytes = Self::total(&mut b, gain, rounds, ty);
                b.gep(Flags::NONE, Type::I8, start, &[bytes])
            } else {
                let ty = b.type_of(start);
                let total = Self::total(&mut b, gain, rounds, ty);
                b.binary(BinOp::Add, total, start)
            };
            copies.values.insert(inst, value);
        }
        for &inst in &self.insts {
            for Use { user, index } in final_uses(f, self.loops, self.id, inst).collect::<Vec<_>>() {
                f.body.set_operand(user, index, copies.value(inst.into()));
            }
        }
    }
}

/// The uses after a loop of a value from inside it.
pub(crate) fn final_uses<'a>(
    f: &'a Editor,
    loops: &'a LoopForest,
    id: LoopId,
    inst: Inst,
) -> impl Iterator<Item = Use> + 'a {
    f.uses(inst).filter(move |at| !loops.contains(id, f.block_of(at.user)))
}

/// Does so for the integer counters of a loop, if its count takes next to nothing to compute.
fn replace_counters(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Option<()> {
    let is_used_after = |inst: &Inst| final_uses(f, loops, id, *inst).next().is_some();
    let counter = |phi: Inst| {
        let next = loops.entries(f, id, phi)?.1;
        let is_step =
            f.view().as_binary(next, BinOp::Add).is_some_and(|(from, step)| from == phi.into() && step.is_constant());
        Some([phi, next.as_inst().filter(|_| is_step)?])
    };
    let mut wanted = f.phis(loops[id].header).filter_map(counter).flatten().filter(is_used_after).peekable();
    wanted.peek()?;
    let ranges = Ranges::new(f.view(), dominators, loops);
    let counted = CountedLoop::new(f, &ranges, loops, id).filter(|counted| counted.trips.is_exact())?;
    let [test] = &counted.trips.tests[..] else { return None };
    let (count, mut forms) = (ranges.simplest_count(id, test), ClosedForms::new(loops, id));
    let is_plain = count.guard.is_none() && count.distance.terms().len() <= MAX_TERMS;
    let is_cheap = count.as_number().is_some()
        || (is_plain && count.stride.as_number().is_some_and(|stride| stride.count_ones() == 1));
    let has_forms = is_cheap && wanted.all(|inst| forms.add(f, inst.into()));
    drop(wanted);
    has_forms.then(|| forms.replace_final_uses(f, &counted))
}

/// `final-values`: what follows a loop learns early how far it has counted, as with the length of a collected `Vec`.
pub fn replace_final_counts(f: &mut Editor) {
    if f.gang().is_none() && !f.loops().loops.is_empty() {
        let (loops, dominators) = (f.simplify_loops(), f.dominators());
        // A count may be the next loop's bound.
        let mut ids = Vec::from_iter(loops.ids());
        ids.sort_by_key(|&id| dominators.position(loops[id].header));
        ids.into_iter().for_each(|id| _ = replace_counters(f, &dominators, &loops, id));
    }
}
