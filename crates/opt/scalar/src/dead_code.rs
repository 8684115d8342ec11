//! Removes instructions whose results are not needed.

use lanewright_ir::{EntityMap, Inst};
use lanewright_transform::Editor;

/// `dce`: those that nothing uses.
pub fn remove_unused(f: &mut Editor) {
    f.inst_list().into_iter().for_each(|inst| f.erase_if_dead(inst.into()));
}

/// `adce`: also cycles of instructions that only use each other.
pub fn remove_dead_code(f: &mut Editor) {
    let insts = f.inst_list();
    let mut is_live: EntityMap<Inst, bool> = EntityMap::with_len(f.inst_bound());
    let mut work: Vec<Inst> = insts.iter().copied().filter(|&inst| f.view().has_side_effects(inst)).collect();
    work.iter().for_each(|&inst| is_live[inst] = true);
    while let Some(inst) = work.pop() {
        let operands = f.operands(inst).iter().filter_map(|operand| operand.as_inst());
        work.extend(operands.filter(|&operand| !std::mem::replace(&mut is_live[operand], true)));
    }
    let dead: Vec<Inst> = insts.into_iter().filter(|&inst| !is_live[inst]).collect();
    f.body.erase_all(&dead);
}
