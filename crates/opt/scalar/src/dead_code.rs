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
    let mut insts = f.inst_list();
    let mut is_live: EntityMap<Inst, bool> = EntityMap::with_len(f.inst_bound());
    let (mut work, mut dead) = (Vec::new(), Vec::new());
    // From the last, so that most instructions are known to be live before anything asks for their effects.
    for &root in insts.iter().rev() {
        if !is_live[root] && f.view().has_side_effects(root) {
            is_live[root] = true;
            work.push(root);
        }
        while let Some(inst) = work.pop() {
            let operands = f.operands(inst).iter().filter_map(|operand| operand.as_inst());
            operands.filter(|&operand| !std::mem::replace(&mut is_live[operand], true)).for_each(|new| work.push(new));
        }
    }
    dead.extend(insts.extract_if(.., |inst| !is_live[*inst]));
    dead.extend(idle_declarations(f, &insts));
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
