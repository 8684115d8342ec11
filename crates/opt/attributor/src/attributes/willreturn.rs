//! `willreturn`: the function ends. Optimism would prove this of endless recursion, so cycles of calls are ruled out.

use super::memory::Memory;
use super::property::Property;
use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::{LoopForest, Ranges, View};
use lanewright_ir::{AttrKind, Block, Inst, Intrinsic, Op};

pub(super) struct WillReturn;

/// Whether the edge goes back to the header of a loop that a counter ends.
fn is_counted(s: &Solver, f: View, loops: &LoopForest, from: Block, header: Block) -> bool {
    let id = loops.loop_of(header).filter(|&id| loops[id].header == header && loops.latch(f.body, id) == Some(from));
    id.is_some_and(|id| Ranges::new(f, s.program.dominators(f), loops).trips(id).is_finite())
}

impl Property for WillReturn {
    const NAME: &str = "WillReturn";
    const KIND: AttrKind = AttrKind::WillReturn;

    fn allows(f: View, inst: Inst) -> bool {
        f.op(inst).intrinsic() != Some(Intrinsic::Trap) && (matches!(f.op(inst), Op::Load(_)) || !f.is_volatile(inst))
    }

    /// What must make progress, and has no effect to show for it, must end.
    fn is_implied(s: &mut Solver, f: View, at: Position) -> bool {
        at.has(f, AttrKind::MustProgress) && !s.get::<Memory>(f, at).overall().writes()
    }

    fn allows_body(s: &mut Solver, f: View) -> bool {
        let (dominators, mut loops) = (s.program.dominators(f), None);
        let edges = dominators.order().iter().flat_map(|&from| f.successors(from).iter().map(move |&to| (from, to)));
        !s.program.is_in_cycle[f.id]
            && edges.filter(|&(from, to)| dominators.position(to) <= dominators.position(from)).all(|(from, to)| {
                !super::liveness::is_edge_live(s, f, from, to)
                    || is_counted(s, f, loops.get_or_insert_with(|| LoopForest::new(f.body, dominators)), from, to)
            })
    }
}
