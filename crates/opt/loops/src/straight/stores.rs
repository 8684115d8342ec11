//! Trees that end in stores to adjacent addresses.

use super::places::Places;
use super::tree::Tree;
use lanewright_analysis::Aliases;
use lanewright_ir::{Inst, Op, Value};
use lanewright_transform::Editor;

const MAX_GROUPS: usize = 16;

/// Makes one store of each group, or of none.
pub(super) fn vectorize(f: &mut Editor, places: &mut Places, aliases: &mut Aliases, groups: &[&[Inst]]) -> bool {
    let (stores, stored) =
        (groups.concat(), |group: &&[Inst]| group.iter().map(|&store| f.operand(store, 0)).collect());
    let values: Vec<Vec<Value>> = groups.iter().map(stored).collect();
    // Only the stores of a lone group are sure to follow all loads of the tree.
    let later = if groups.len() == 1 { groups[0] } else { &[] };
    let tree = Tree::grow(f, places, aliases, &Vec::from_iter(values.iter().map(Vec::as_slice)), later);
    let outcome = tree.outcome(f, places, &stores);
    let pays = outcome.gain + (stores.len() - groups.len()) as i32 > 0;
    if !pays || !groups.iter().all(|group| places.may_meet_at_last(f, aliases, group, group)) {
        return false;
    }
    let lasts = Vec::from_iter(groups.iter().map(|group| places.last(group)));
    for ((vector, &last), group) in tree.emit_roots(f, places, &lasts, &outcome).into_iter().zip(&lasts).zip(groups) {
        let (Op::Store(how), pointer) = (f.op(group[0]), f.operand(group[0], 1)) else { unreachable!("it is a store") };
        f.before(last).store(vector, pointer, how.align);
    }
    stores.iter().for_each(|&store| f.erase_with_operands(store));
    true
}

/// Groups that do not pay alone may do so together, where they share work, as in a product of matrices or a butterfly.
pub(super) fn vectorize_together(f: &mut Editor, places: &mut Places, aliases: &mut Aliases) {
    let runs = super::runs_of_stores(f, places.block);
    let type_of = |run: &[Inst]| f.type_of(f.operand(run[0], 0));
    let Some(ty) = runs.iter().max_by_key(|run| run.len()).map(|run| type_of(run)) else { return };
    let alike = Vec::from_iter(runs.iter().filter(|run| type_of(run) == ty));
    for lanes in super::widths(f, ty) {
        let can_meet = |group: &&[Inst]| places.may_meet_at_last(f, aliases, group, group);
        let all = alike.iter().flat_map(|run| run.chunks_exact(lanes)).take(MAX_GROUPS);
        let groups = Vec::from_iter(all.filter(can_meet));
        if groups.len() > 1 && vectorize(f, places, aliases, &groups) {
            return;
        }
    }
}
