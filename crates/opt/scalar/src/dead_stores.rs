//! `dse`: removes writes that nothing reads before they are overwritten, or before their memory ends.
//!
//! From each write a search goes forward along every path. It gives up at a back edge, where an address may change.

use lanewright_analysis::{Alias, Aliases, DominatorTree, Place};
use lanewright_ir::{Block, EntityMap, Inst, Intrinsic, ModRef, Op};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_STEPS: usize = 100;

struct Search<'a> {
    dominators: &'a DominatorTree,
    aliases: Aliases,
    /// Chains the instructions of each block that touch memory or may not return, and its terminator.
    next: EntityMap<Inst, Option<Inst>>,
    first: EntityMap<Block, Option<Inst>>,
    written: EntityMap<Inst, Option<Box<Place>>>,
}

impl Search<'_> {
    fn overwrites(&mut self, f: &Editor, inst: Inst, place: &Place) -> bool {
        let Some(later) = self.written[inst].as_deref().filter(|later| later.is_exact && later.object == place.object)
        else {
            return false;
        };
        let is_whole =
            later.address.terms.is_empty() && later.address.offset == 0 && later.address.base == place.object;
        let covers = |offset: i64| {
            offset >= 0 && place.size.zip(later.size).is_some_and(|(own, size)| offset as u64 + own <= size)
        };
        (is_whole && later.size.is_some() && later.size == f.view().object_size(place.object))
            || matches!(self.aliases.alias(f.view(), place, later), Alias::At(offset) if covers(offset))
    }

    fn is_dead(&mut self, f: &Editor, write: Inst, place: &Place) -> bool {
        let view = f.view();
        let ends_with_function = view.is_alloca(place.object);
        let (mut work, mut seen): (SmallVec<[_; 8]>, SmallVec<[Block; 8]>) =
            (smallvec::smallvec![self.next[write]], SmallVec::new());
        for _ in 0..MAX_STEPS {
            let Some(inst) = work.pop().flatten() else { return true };
            if !f.is_placed(inst) {
                work.push(self.next[inst]);
                continue;
            }
            let is_plain_write = self.written[inst].is_some() && view.memory_effect(inst) == ModRef::WRITE;
            if (!is_plain_write && self.aliases.effect_on(view, inst, place).reads())
                || (!ends_with_function && !view.always_continues(inst))
            {
                return false;
            }
            match f.op(inst) {
                _ if self.overwrites(f, inst, place) => {}
                op if !op.is_terminator() => work.push(self.next[inst]),
                _ if f.targets(inst).is_empty() && !ends_with_function => return false,
                _ => {
                    for &target in f.targets(inst) {
                        if self.dominators.position(target) <= self.dominators.position(f.block_of(inst))
                            || seen.len() > MAX_STEPS
                        {
                            return false;
                        }
                        if !seen.contains(&target) {
                            seen.push(target);
                            work.push(self.first[target]);
                        }
                    }
                }
            }
        }
        false
    }
}

pub fn remove_dead_stores(f: &mut Editor) {
    let dominators = f.dominators();
    let (next, first, written) = (
        EntityMap::with_len(f.inst_bound()),
        EntityMap::with_len(f.block_bound()),
        EntityMap::with_len(f.inst_bound()),
    );
    let mut search = Search { dominators: &dominators, aliases: Aliases::default(), next, first, written };
    let (view, mut writes) = (f.view(), Vec::new());
    for &block in dominators.order() {
        for inst in f.insts_reversed(block) {
            if f.op(inst).is_terminator() || view.memory_effect(inst) != ModRef::NONE || !view.always_continues(inst) {
                search.next[inst] = search.first[block].replace(inst);
                search.written[inst] = view.written_place(inst).map(Box::new);
                let is_removable = match f.op(inst) {
                    Op::Store(access) => access.is_plain(),
                    Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => false,
                    _ => search.written[inst].is_some() && !view.is_volatile(inst),
                };
                writes.extend(is_removable.then_some(inst));
            }
        }
    }
    let mut orphans = Vec::new();
    for write in writes {
        if search.written[write].clone().is_some_and(|place| search.is_dead(f, write, &place)) {
            orphans.extend_from_slice(f.operands(write));
            f.body.erase(write);
        }
    }
    orphans.into_iter().for_each(|operand| f.erase_if_dead(operand));
}
