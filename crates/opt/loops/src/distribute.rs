//! `loop-distribute`: an inner loop that walks down columns gets a copy of its outer loop to itself, which can then be
//! vectorized whatever the other inner loops do.
//!
//! ```text
//! for i { for j a[j][i] += a[j - 1][i];  for j g(i, j); }        for i for j a[j][i] += a[j - 1][i];  for i for j g(i, j);
//! ```

use lanewright_analysis::{Access, Aliases, DominatorTree, Factor, LoopForest, LoopId, Ranges, Recurrences};
use lanewright_ir::{Inst, Op};
use lanewright_transform::{Copies, CountedLoop, Editor};
use rustc_hash::FxHashSet;
use std::ops::Range;

const MAX_INSTRUCTIONS: usize = 150;

/// The instructions that these need, and those that the branches do.
fn slice(f: &Editor, all: &[Inst], roots: impl Iterator<Item = Inst>) -> FxHashSet<Inst> {
    let branches = all.iter().copied().filter(|&inst| f.op(inst).is_terminator());
    let (mut work, mut found) = (Vec::from_iter(roots.chain(branches)), FxHashSet::default());
    while let Some(inst) = work.pop() {
        if all.contains(&inst) && found.insert(inst) {
            work.extend(f.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
    found
}

/// The bytes after its base that an access may touch, if they are constants.
fn reach(access: &Access, counts: &[CountedLoop]) -> Option<Range<i128>> {
    let (mut rest, mut span) = (access.pointer.offset.clone(), 0..i128::from(access.size?));
    for counted in counts.iter().filter(|counted| access.pointer.offset.has(Factor::round(counted.trips.id))) {
        let round = Factor::round(counted.trips.id);
        let bytes = rest.step(round).as_number()?.checked_mul(counted.most_back_edges()?.into())?;
        let bytes = i128::from(i32::try_from(bytes).ok()?);
        (rest, span) = (rest.without(round), span.start + bytes.min(0)..span.end + bytes.max(0));
    }
    let first = i128::from(i32::try_from(rest.as_number()?).ok()?);
    Some(first + span.start..first + span.end).filter(|span| span.start >= 0 && span.end <= i32::MAX.into())
}

fn may_meet(f: &Editor, aliases: &mut Aliases, [first, second]: [&Access; 2], counts: &[CountedLoop]) -> bool {
    let reaches = reach(first, counts).zip(reach(second, counts));
    let is_fixed = first.pointer.base.as_inst().is_none_or(|base| f.view().is_alloca(base.into()));
    let are_apart = is_fixed
        && first.pointer.base == second.pointer.base
        && reaches.is_some_and(|(first, second)| first.end <= second.start || second.end <= first.start);
    (first.is_write || second.is_write) && !are_apart && first.may_share_object(f.view(), aliases, second)
}

/// What the first loop keeps, and what the second does.
fn parts(f: &Editor, loops: &LoopForest, counts: &[CountedLoop], all: &[Inst]) -> Option<[FxHashSet<Inst>; 2]> {
    let id = counts[0].trips.id;
    let (mut recurrences, mut aliases) = (Recurrences::in_loop(f.view(), loops, id), Aliases::default());
    let is_access = |inst: &&Inst| matches!(f.op(**inst), Op::Load(_) | Op::Store(_));
    let accesses: Vec<Access> =
        all.iter().filter(is_access).map(|&inst| recurrences.access(inst)).collect::<Option<_>>()?;
    let escaping =
        || all.iter().copied().filter(|&inst| f.users(inst).any(|user| !loops.contains(id, f.block_of(user))));
    loops[id].children.iter().find_map(|&inner| {
        let stores = accesses.iter().filter(|access| access.is_write);
        let (own, others): (Vec<_>, Vec<_>) = stores.partition(|store| loops.contains(inner, f.block_of(store.inst)));
        let walks_down = |store: &&Access| {
            let [across, down] = [id, inner].map(|id| store.pointer.offset.step(Factor::round(id)).as_number());
            across.is_some() && across == store.size.map(i128::from) && down != Some(0) && down != across
        };
        if own.is_empty() || others.is_empty() || !own.iter().all(walks_down) {
            return None;
        }
        let parts = [
            slice(f, all, own.iter().map(|store| store.inst)),
            slice(f, all, others.iter().map(|store| store.inst).chain(escaping())),
        ];
        let [early, late] =
            [0, 1].map(|side| Vec::from_iter(accesses.iter().filter(|own| parts[side].contains(&own.inst))));
        let meet =
            early.iter().any(|first| late.iter().any(|second| may_meet(f, &mut aliases, [first, second], counts)));
        (!meet).then_some(parts)
    })
}

fn distribute(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Option<()> {
    let inner = &loops[id].children;
    if inner.len() < 2 || inner.iter().any(|&inner| !loops[inner].children.is_empty()) {
        return None;
    }
    let all = Vec::from_iter(loops.insts(f, id).take(MAX_INSTRUCTIONS + 1));
    let is_plain = |&inst: &Inst| match f.op(inst) {
        Op::Load(access) | Op::Store(access) => access.is_plain(),
        Op::Phi => true,
        Op::Br | Op::CondBr => f.loop_hint(f.block_of(inst), "llvm.loop.distribute.enable") != Some(0),
        _ => f.view().is_pure(inst) && f.view().may_copy(inst),
    };
    let is_reducible = |&block: &lanewright_ir::Block| {
        let is_forward = |&next: &_| loops.is_header(next) || dominators.position(next) > dominators.position(block);
        !f.is_address_taken(block)
            && f.successors(block).iter().filter(|&&next| loops.contains(id, next)).all(is_forward)
    };
    if all.len() > MAX_INSTRUCTIONS || !all.iter().all(is_plain) || !loops[id].blocks.iter().all(is_reducible) {
        return None;
    }
    let ranges = Ranges::new(f.view(), dominators, loops);
    let count = |&id: &LoopId| {
        let counted = CountedLoop::new(f, &ranges, loops, id)?;
        (counted.trips.is_exact() && loops.exits(f, id).len() == 1 && counted.trips.counts_exit_of(counted.latch))
            .then_some(counted)
    };
    let counts: Vec<CountedLoop> = [id].iter().chain(inner).map(count).collect::<Option<_>>()?;
    let [early, late] = parts(f, loops, &counts, &all)?;

    let CountedLoop { preheader, header, latch, .. } = counts[0];
    let (exit, mut copies) = (counts[0].trips.tests[0].exit, Copies::default());
    f.copy_blocks(&loops[id].blocks, Some(header), &mut copies);
    f.drop_incoming(copies.block(latch), exit);
    f.copy_incoming(header, preheader, copies.block(latch));
    f.redirect(copies.block(latch), exit, header);
    f.drop_incoming(preheader, header);
    f.redirect(preheader, header, copies.block(header));
    let copied = all.iter().filter(|inst| !early.contains(inst)).filter_map(|inst| copies.values[inst].as_inst());
    for inst in copied.chain(all.iter().copied().filter(|inst| !late.contains(inst))) {
        if f.is_unused(inst) { f.body.erase(inst) } else { f.body.replace(inst, f.poison_like(inst)) }
    }
    Some(())
}

pub fn distribute_loops(f: &mut Editor) {
    if f.goal.is_speed() && f.gang().is_none() && f.cpu().has_vectors() {
        crate::rewrite_loops(f, |f, dominators, loops, id| distribute(f, dominators, loops, id).is_some());
    }
}
