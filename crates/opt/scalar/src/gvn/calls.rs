//! Calls that write nothing, which give what an equal call gave if memory has not changed in between.

use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Block, Inst, ModRef, Op, Type};
use smallvec::SmallVec;

/// How many instructions may lie between the two.
const MAX_STEPS: usize = 150;

/// The call need not be sure to return: the equal one before it has.
pub(super) fn only_reads(f: View, inst: Inst) -> bool {
    matches!(f.op(inst), Op::Call(_) | Op::Intrinsic(..))
        && f.type_of(inst) != Type::VOID
        && !f.memory_effect(inst).writes()
        && f.may_copy(inst)
        && !f.is_inline_asm(inst)
        && !f.has_attr(AttrKind::PresplitCoroutine)
        && f.call_info(inst).is_some_and(|info| info.tail != lanewright_ir::Tail::MustTail)
}

/// For equal calls, of which `earlier` dominates `later`.
pub(super) fn reads_the_same(f: View, earlier: Inst, later: Inst) -> bool {
    if f.memory_effect(later) == ModRef::NONE {
        return true;
    }
    let mut work: SmallVec<[(Block, Option<Inst>); 4]> =
        smallvec::smallvec![(f.block_of(later), f.previous_inst(later))];
    let mut seen: SmallVec<[Block; 8]> = SmallVec::new();
    for _ in 0..MAX_STEPS {
        match work.pop() {
            None => return true,
            Some((_, Some(inst))) if inst == earlier => {}
            Some((_, Some(inst))) if f.memory_effect(inst).writes() => return false,
            Some((block, Some(inst))) => work.push((block, f.previous_inst(inst))),
            Some((block, None)) if f.predecessors(block).len() > 8 => return false,
            Some((block, None)) => {
                for &from in f.predecessors(block) {
                    if !seen.contains(&from) {
                        seen.push(from);
                        work.push((from, f.last_inst(from)));
                    }
                }
            }
        }
    }
    false
}
