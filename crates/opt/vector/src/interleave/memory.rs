//! Whether neighbouring gangs keep to bytes of their own, so that the order of their accesses does not matter.

use super::plan::Plan;
use lanewright_analysis::{Access, Aliases, Condition, LoopForest, LoopId, Recurrences, View};
use lanewright_ir::{Inst, Intrinsic, ModRef, Op};

const MAX_CONDITIONS: usize = 12;

/// What a loop does to memory.
pub(super) struct Traffic<'a> {
    f: View<'a>,
    recurrences: Recurrences<'a>,
    aliases: Aliases,
    accesses: Vec<Access>,
    /// Calls that only read.
    readers: Vec<Inst>,
}

impl<'a> Traffic<'a> {
    /// Nothing if the loop writes in some way that has no address.
    pub fn of(f: View<'a>, loops: &'a LoopForest, id: LoopId) -> Option<Traffic<'a>> {
        let (mut recurrences, mut accesses, mut readers) = (Recurrences::in_loop(f, loops, id), Vec::new(), Vec::new());
        for inst in loops.insts(&f, id) {
            match (f.memory_effect(inst), recurrences.access(inst)) {
                _ if f.may_unwind(inst) || f.is_alloca(inst.into()) => return None,
                (ModRef::NONE, _) => {}
                _ if matches!(f.op(inst), Op::Intrinsic(Intrinsic::Prefetch, _)) => {}
                (ModRef::READ | ModRef::WRITE, Some(access)) => accesses.push(access),
                (ModRef::READ, None) => readers.push(inst),
                _ => return None,
            }
        }
        Some(Traffic { f, recurrences, aliases: Aliases::default(), accesses, readers })
    }

    pub fn reads_of_written(&mut self) -> Vec<Inst> {
        let (writes, reads): (Vec<&Access>, Vec<&Access>) = self.accesses.iter().partition(|access| access.is_write);
        let is_written =
            |read: &&Access| writes.iter().any(|write| read.may_share_object(self.f, &mut self.aliases, write));
        reads.into_iter().filter(is_written).map(|read| read.inst).collect()
    }

    /// The bytes by which an access moves from one gang to the next, if they are a constant.
    pub fn stride(&self, inst: Inst) -> Option<i128> {
        self.recurrences.stride(&self.accesses.iter().find(|access| access.inst == inst)?.pointer)?.as_number()
    }

    /// The conditions on which they may.
    pub fn may_reorder(self, plan: &Plan, gangs: usize) -> Option<Vec<Condition>> {
        let Traffic { f, recurrences, mut aliases, accesses, readers } = self;
        let mut recurrences = recurrences.with_conditions();
        let is_safe = accesses.iter().filter(|access| access.is_write).all(|write| {
            let object = f.place(write.pointer.base, None);
            readers.iter().all(|&call| aliases.effect_on(f, call, &object) == ModRef::NONE)
                && accesses.iter().all(|other| {
                    let mut stay_apart =
                        |ahead, behind| recurrences.stay_apart(&mut aliases, ahead, behind, gangs as u32 - 1);
                    (plan.in_order.contains(&write.inst) && plan.in_order.contains(&other.inst))
                        || (stay_apart(write, other) && stay_apart(other, write))
                })
        });
        let conditions = is_safe.then(|| Condition::joined(recurrences.conditions()));
        conditions.filter(|conditions| conditions.len() <= MAX_CONDITIONS)
    }
}
