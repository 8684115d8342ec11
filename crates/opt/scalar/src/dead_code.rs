//! Removes instructions whose results are not needed.

use lanewright_ir::{ConstantKind, EntityMap, Inst, Intrinsic, MdValue, Name};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;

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
    let (live, mut dead): (Vec<Inst>, Vec<Inst>) = insts.into_iter().partition(|&inst| is_live[inst]);
    dead.extend(idle_declarations(f, &live));
    f.body.erase_all(&dead);
}

/// The declarations of scopes that separate no two accesses. They would count against the inliner's limit on scopes.
fn idle_declarations(f: &Editor, insts: &[Inst]) -> Vec<Inst> {
    let mut declarations = Vec::from_iter(
        insts.iter().copied().filter(|&inst| f.op(inst).intrinsic() == Some(Intrinsic::NoAliasScopeDecl)),
    );
    if declarations.is_empty() {
        return declarations;
    }
    let [members, outsiders] = [Name::ALIAS_SCOPE, Name::NOALIAS].map(|kind| {
        let lists = insts.iter().filter_map(|&inst| f.metadata(inst, kind));
        FxHashSet::from_iter(lists.flat_map(|list| f.cx.node_items(list).iter().copied()))
    });
    declarations.retain(|&inst| match f.cx.lane_kind(f.operand(inst, 0)) {
        Some(&ConstantKind::Metadata(MdValue::Node(list))) => {
            !f.cx.node_items(list).iter().any(|scope| members.contains(scope) && outsiders.contains(scope))
        }
        _ => false,
    });
    declarations
}
