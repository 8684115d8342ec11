//! `loop-load-elim`: what one round stores and the next one loads stays in a register.
//!
//! ```text
//! for (i = 1; i < n; i++) a[i] += a[i - 1];        sum = a[0];  for (i = 1; i < n; i++) a[i] = sum += a[i];
//! ```
//!
//! Other stores must keep off those bytes, for which the loop may get a test before it, and a copy.

use lanewright_analysis::{Access, Aliases, Condition, DominatorTree, Factor, LoopForest, LoopId, Ranges, Recurrences};
use lanewright_ir::{Inst, ModRef, Op, Position};
use lanewright_transform::{CountedLoop, Editor, Expander, size_of_blocks};

const MAX_ACCESSES: usize = 32;
const MAX_CONDITIONS: usize = 3;
const MAX_COPIED_SIZE: usize = 60;

/// The loop's loads and stores, if nothing else in it writes or fails to go on.
fn accesses(f: &Editor, recurrences: &mut Recurrences, loops: &LoopForest, id: LoopId) -> Option<Vec<Access>> {
    let (view, mut found) = (f.view(), Vec::new());
    for inst in loops.insts(f, id) {
        match f.op(inst) {
            Op::Load(how) | Op::Store(how) if how.is_plain() && found.len() < MAX_ACCESSES => found.push(inst),
            _ if view.memory_effect(inst) == ModRef::NONE && view.always_continues(inst) => {}
            _ => return None,
        }
    }
    let has_both =
        [true, false].iter().all(|&is_store| found.iter().any(|&inst| matches!(f.op(inst), Op::Store(_)) == is_store));
    has_both.then(|| found.into_iter().map(|inst| recurrences.access(inst)).collect())?
}

/// Whether the load reads just what the store wrote one round before.
fn follows(f: &Editor, recurrences: &Recurrences, load: &Access, store: &Access) -> bool {
    let stride = recurrences.stride(&store.pointer).and_then(|stride| stride.as_number());
    let distance = store.pointer.offset.clone().minus(&load.pointer.offset).as_number();
    load.pointer.base == store.pointer.base
        && f.type_of(load.inst) == f.type_of(f.operand(store.inst, 0))
        && stride
            .zip(load.size)
            .is_some_and(|(stride, size)| distance == Some(stride) && stride.unsigned_abs() >= size.into())
}

fn carry(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Option<bool> {
    let (preheader, latch, header) = (loops.preheader(f, id)?, loops.latch(f, id)?, loops[id].header);
    let mut recurrences = Recurrences::in_loop(f.view(), loops, id).with_conditions();
    let (all, mut aliases) = (accesses(f, &mut recurrences, loops, id)?, Aliases::default());
    let stores = || all.iter().filter(|access| access.is_write);
    let mut pairs: Vec<(&Access, Inst)> = Vec::new();
    // The load of the first round is made early, so it must be sure to run.
    for load in all.iter().filter(|access| !access.is_write && f.block_of(access.inst) == header) {
        let is_source = |store: &&Access| {
            dominators.dominates(f.block_of(store.inst), latch) && follows(f, &recurrences, load, store)
        };
        let Some(store) = stores().find(is_source) else { continue };
        let is_left_alone = |recurrences: &mut Recurrences| {
            let mut others = stores().filter(|other| other.inst != store.inst);
            others.all(|other| recurrences.stay_apart_at(&mut aliases, load, other, 0..=1)).then_some(())
        };
        pairs.extend(recurrences.attempt(is_left_alone).map(|()| (load, store.inst)));
    }
    let conditions = Condition::joined(recurrences.conditions());
    if pairs.is_empty() || conditions.len() > MAX_CONDITIONS {
        return None;
    }
    if !conditions.is_empty() {
        let is_small = f.goal.is_speed()
            && f.loop_hint(latch, "llvm.loop.isvectorized").is_none()
            && size_of_blocks(f.view(), &loops[id].blocks)? <= MAX_COPIED_SIZE;
        let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id);
        let counted = counted.filter(|counted| is_small && counted.trips.is_finite() && f.close_loop(loops, id))?;
        let last_round = counted.last_round(f);
        let test = f.test_conditions(id, preheader, last_round, &conditions);
        let slow = f.version_loop(loops, id, preheader, test);
        f.mark_loop_finished(slow.block(latch));
    }
    let entry = f.block_on_edge(preheader, header);
    for (load, store) in pairs {
        let (ty, first) = (f.type_of(load.inst), load.pointer.offset.without(Factor::round(id)));
        let pointer = Expander::default().pointer(&mut f.before_end(entry), load.pointer.base, &first);
        let early = f.body.create_like(None, load.inst, &[pointer]);
        f.body.place(early, Position::Before(f.terminator(entry)));
        let entries = [(entry, early.into()), (latch, f.operand(store, 0))];
        let phi = f.at_end(header).phi(header, ty, &entries);
        f.replace_with_operands(load.inst, phi);
    }
    Some(!conditions.is_empty())
}

pub fn carry_stores(f: &mut Editor) {
    crate::rewrite_loops(f, |f, dominators, loops, id| {
        loops[id].children.is_empty() && carry(f, dominators, loops, id) == Some(true)
    });
}
