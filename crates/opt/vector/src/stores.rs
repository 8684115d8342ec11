//! `merge-masked-stores`: masked stores to one address in the two arms of a varying `if` become a blend and one store.
//!
//! ```text
//! if (c) to[i] = x; else to[i] = y;        to[i] = c ? x : y;
//! ```
//!
//! The earlier store waits for the later. Either may stand behind a test for "no lane on", and then moves below it.

use crate::arms::are_opposite;
use crate::masks::{is_within, tested_mask};
use lanewright_analysis::{Aliases, DominatorTree, Place, View};
use lanewright_ir::{Block, Inst, Intrinsic, ModRef, Op, Position, Value};
use lanewright_transform::Editor;

/// How many instructions a store may pass.
const MAX_DISTANCE: usize = 400;
/// How many instructions of a mask or an address are moved above a test.
const MAX_DEPTH: u32 = 4;

/// `head` tests a mask, and goes either straight to `join`, or through some blocks of which `last` is the last.
#[derive(Clone, Copy)]
struct Guarded {
    head: Block,
    last: Block,
    join: Block,
    mask: Value,
}

fn guarded(f: View, dominators: &DominatorTree, join: Block) -> Option<Guarded> {
    let (head, &[first, second]) = (dominators.parent(join)?, f.predecessors(join)) else { return None };
    let (last, mask, arm) = (if first == head { second } else { first }, tested_mask(f, head)?, f.successors(head)[0]);
    let is_arm = f.predecessors(arm) == [head] && dominators.dominates(arm, last) && f.op(f.terminator(last)) == Op::Br;
    (f.successors(head)[1] == join && is_arm).then_some(Guarded { head, last, join, mask })
}

/// The lanes of both masks, if that is a mask that exists. `Some(None)` stands for all lanes.
fn union(f: View, dominators: &DominatorTree, first: Value, second: Value) -> Option<Option<Value>> {
    let is_opposite = |a: Value, b: Value| f.as_not(a) == Some(b) || f.as_not(b) == Some(a) || are_opposite(f, a, b);
    let parts = |mask: Value| f.as_logical(mask, true).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    let shared =
        parts(first).find(|&(outer, own)| parts(second).any(|other| other.0 == outer && is_opposite(own, other.1)));
    match shared {
        _ if is_opposite(first, second) => Some(None),
        // Only the first part of an `and` is sure to be no poison.
        Some((outer, _))
            if [first, second].iter().all(|&mask| parts(mask).next().is_some_and(|part| part.0 == outer)) =>
        {
            Some(Some(outer))
        }
        _ if is_within(f, dominators, second, first) => Some(Some(first)),
        _ => is_within(f, dominators, first, second).then_some(Some(second)),
    }
}

struct Search<'a> {
    f: View<'a>,
    dominators: &'a DominatorTree,
    aliases: &'a mut Aliases,
    store: Inst,
    place: Place,
    steps: usize,
}

/// A store, and the test that it moves out of.
type Found = (Inst, Option<Guarded>);

impl Search<'_> {
    fn is_partner(&self, inst: Inst) -> bool {
        let (f, own) = (self.f, self.f.body.operands(self.store));
        let Some(&[values, pointer, _]) = f.as_intrinsic(inst.into(), Intrinsic::MaskedStore) else { return false };
        f.type_of(values) == f.type_of(own[0]) && f.address(pointer) == f.address(own[1])
    }

    fn may_pass(&mut self, inst: Inst) -> bool {
        self.steps += 1;
        self.steps < MAX_DISTANCE
            && self.f.always_continues(inst)
            && self.aliases.effect_on(self.f, inst, &self.place) == ModRef::NONE
    }

    /// The nearest of some instructions that cannot be passed.
    fn obstacle(&mut self, mut insts: impl Iterator<Item = Inst>) -> Option<Inst> {
        insts.find(|&inst| !self.may_pass(inst))
    }

    /// The blocks from the test to `end`, which is in its arm, but for `end` itself.
    fn is_clear_above(&mut self, guard: Guarded, end: Block) -> bool {
        let (f, mut seen) = (self.f, vec![guard.head, end]);
        let mut work = f.body.predecessors(end).to_vec();
        while let Some(block) = work.pop() {
            if block == end {
                return false;
            }
            if !seen.contains(&block) {
                seen.push(block);
                work.extend(f.body.predecessors(block));
                let stays =
                    |next: &Block| *next != guard.join && self.dominators.dominates(f.successors(guard.head)[0], *next);
                if !f.successors(block).iter().all(stays) || self.obstacle(f.body.insts(block)).is_some() {
                    return false;
                }
            }
        }
        true
    }

    fn can_leave(&self, store: Inst, guard: Guarded) -> bool {
        let (f, mask) = (self.f, self.f.operand(store, 2));
        is_within(f, self.dominators, mask, guard.mask)
            && [mask, f.operand(store, 1)]
                .iter()
                .all(|&value| can_raise(f, self.dominators, value, guard.head, MAX_DEPTH))
    }

    /// Looks up from the end of a block, or from before an instruction of it.
    fn earlier(&mut self, block: Block, last: Option<Inst>) -> Option<Found> {
        let body = self.f.body;
        let upwards = |last: Option<Inst>| std::iter::successors(last, move |&inst| body.previous_inst(inst));
        if let Some(found) = self.obstacle(upwards(last)) {
            return self.is_partner(found).then_some((found, None));
        }
        let guard = guarded(self.f, self.dominators, block)?;
        let found = self.obstacle(upwards(body.last_inst(guard.last))).filter(|&found| self.is_partner(found))?;
        self.can_leave(found, guard).then_some((found, Some(guard)))
    }

    /// The earlier store, and the test that the later one moves out of.
    fn run(&mut self) -> Option<(Found, Option<Guarded>)> {
        let (body, store) = (self.f.body, self.store);
        let block = body.block_of(store);
        if let Some(found) = self.earlier(block, body.previous_inst(store)) {
            return Some((found, None));
        }
        let guard =
            guarded(self.f, self.dominators, *body.successors(block).first()?).filter(|guard| guard.last == block)?;
        let is_alone = self.obstacle(body.insts(block).filter(|&inst| inst != store)).is_none();
        (is_alone && self.can_leave(store, guard) && self.is_clear_above(guard, block))
            .then(|| Some((self.earlier(guard.head, body.last_inst(guard.head))?, Some(guard))))?
    }
}

fn can_raise(f: View, dominators: &DominatorTree, value: Value, head: Block, depth: u32) -> bool {
    value.as_inst().is_none_or(|inst| {
        dominators.dominates(f.block_of(inst), head)
            || (depth > 0
                && !f.is_phi(inst)
                && f.is_pure(inst)
                && f.is_speculatable(inst)
                && f.operands(inst).iter().all(|&operand| can_raise(f, dominators, operand, head, depth - 1)))
    })
}

fn raise(f: &mut Editor, dominators: &DominatorTree, value: Value, head: Block) {
    if let Some(inst) = value.as_inst().filter(|&inst| !dominators.dominates(f.block_of(inst), head)) {
        (0..f.operands(inst).len()).for_each(|index| raise(f, dominators, f.operand(inst, index), head));
        f.drop_poison_flags(inst);
        f.speculate(inst, f.terminator(head));
    }
}

/// Moves a store to the start of the join. Where the arm is skipped, no lane of its mask is on.
fn leave(f: &mut Editor, dominators: &DominatorTree, store: Inst, guard: Guarded) {
    [1, 2].into_iter().for_each(|index| raise(f, dominators, f.operand(store, index), guard.head));
    let values = f.operand(store, 0);
    let (ty, entries) = (f.type_of(values), [(guard.last, values), (guard.head, f.poison_like(values))]);
    let point = f.insertion_point(guard.join).expect("an ISPC function has no pads");
    let phi = f.at_end(guard.join).phi(guard.join, ty, &entries);
    f.body.set_operand(store, 0, phi);
    f.body.place(store, Position::Before(point));
}

/// Returns the new store, if that is still masked.
fn merge(f: &mut Editor, dominators: &DominatorTree, aliases: &mut Aliases, store: Inst) -> Option<Inst> {
    let (view, place) = (f.view(), f.view().written_place(store)?);
    let ((earlier, first_guard), guard) = Search { f: view, dominators, aliases, store, place, steps: 0 }.run()?;
    let both = union(view, dominators, f.operand(earlier, 2), f.operand(store, 2))?;
    for (store, guard) in [(earlier, first_guard), (store, guard)] {
        guard.inspect(|&guard| leave(f, dominators, store, guard));
    }
    let align = f.argument_align(store, 1).min(f.argument_align(earlier, 1));
    let (&[values, pointer, mask], old) = (f.operands(store), f.operand(earlier, 0)) else {
        return None;
    };
    let mut b = f.before(store);
    let (blended, all) = (b.select(mask, values, old), b.int(b.type_of(mask), 1));
    let merged = b.masked_store(blended, pointer, align, both.unwrap_or(all));
    [earlier, store].into_iter().for_each(|store| f.erase_with_operands(store));
    both.map(|_| merged)
}

pub fn merge_masked_stores(f: &mut Editor) {
    let stores: Vec<Inst> =
        f.all_insts().filter(|&inst| f.op(inst).intrinsic() == Some(Intrinsic::MaskedStore)).collect();
    if stores.len() < 2 {
        return;
    }
    f.remove_unreachable_blocks();
    let (dominators, mut aliases) = (f.dominators(), Aliases::default());
    for store in stores {
        // The arms of an `else if` meet first, and then the arm before them.
        let mut next = Some(store).filter(|&store| f.is_placed(store));
        while let Some(store) = next {
            next = merge(f, &dominators, &mut aliases, store);
        }
    }
}
