//! `simplifycfg`: local rewrites of the flow graph, from a worklist of blocks.

mod branches;
mod common_code;
mod selects;
mod switches;
mod tails;
mod unreachable;

pub use common_code::merge_stores;
pub(crate) use common_code::must_precede_return;
pub use tails::merge_tails;

use lanewright_ir::{Block, Body, EntityMap, Op};
use lanewright_transform::Editor;

/// How many of a block's phis, or of its predecessors, are looked at again after a change.
const NEARBY: usize = 8;
/// How many rewrites a function gets.
const FIRST_FUEL: usize = 100;
const FUEL_PER_BLOCK: usize = 20;
/// A branch is predictable if one way is this many times as likely as the other.
const PREDICTABLE: u64 = 99;

/// Says whether it changed anything.
type Rewrite = fn(&mut Editor, Block) -> bool;

fn rewrites_for(terminator: Op) -> &'static [Rewrite] {
    match terminator {
        Op::Br => &[branches::bypass_empty_block, common_code::sink],
        Op::CondBr => &[
            branches::fold_decided,
            common_code::hoist,
            selects::flatten,
            selects::flatten_past_check,
            switches::grow_from_comparisons,
            branches::join_with_predecessor,
        ],
        Op::Switch => {
            &[switches::simplify, switches::grow_from_comparisons, selects::flatten_switch, switches::split_three_way]
        }
        Op::Invoke(_) => &[unreachable::needless_invoke],
        Op::Unreachable => &[unreachable::cut_off],
        _ => &[],
    }
}

/// `edges_seen` is how many edges led to the block when its phis were last looked at.
fn simplify_block(f: &mut Editor, block: Block, edges_seen: &mut usize) -> bool {
    if block != f.entry() && f.predecessors(block).iter().all(|&from| from == block) {
        f.erase_blocks(&[block]);
        return !f.has_block(block);
    }
    let mut has_changed = false;
    let has_new_edges = std::mem::replace(edges_seen, f.predecessors(block).len()) != f.predecessors(block).len();
    let mut cursor = f.first_inst(block);
    for _ in 0..if has_new_edges { usize::MAX } else { NEARBY } {
        let Some(phi) = cursor.filter(|&inst| f.is_phi(inst)) else { break };
        cursor = f.next_inst(phi);
        if let Some(value) = f.only_incoming(phi) {
            f.body.replace(phi, value);
            has_changed = true;
        }
    }
    while let &[next] = f.successors(block)
        && f.merge_into_predecessor(next)
    {
        has_changed = true;
    }
    rewrites_for(f.op(f.terminator(block))).iter().any(|rewrite| rewrite(f, block)) || has_changed
}

fn neighbours(body: &Body, block: Block) -> impl Iterator<Item = Block> {
    body.predecessors(block).iter().take(NEARBY).chain(body.successors(block)).copied()
}

pub fn simplify_cfg(f: &mut Editor) {
    unreachable::end_blocks_early(f);
    unreachable::cut_edges_to_faults(f);
    f.remove_unreachable_blocks();
    let mut work: Vec<Block> = f.dominators().order().iter().rev().copied().collect();
    let mut is_listed = EntityMap::filled(f.block_bound(), true);
    let mut edges_seen: EntityMap<Block, usize> = EntityMap::with_len(f.block_bound());
    let (mut fuel, mut old_neighbours) = (FIRST_FUEL + FUEL_PER_BLOCK * work.len(), Vec::new());
    while let Some(block) = work.pop().filter(|_| fuel > 0) {
        is_listed[block] = false;
        if !f.has_block(block) {
            continue;
        }
        old_neighbours.clear();
        neighbours(f, block).for_each(|near| old_neighbours.push(near));
        if simplify_block(f, block, &mut edges_seen[block]) {
            fuel -= 1;
            // A diamond is flattened from its head, which may be two steps back.
            let heads = old_neighbours
                .iter()
                .filter(|&&near| f.has_block(near))
                .filter_map(|&near| f.predecessors(near).first());
            let again = heads.chain(&old_neighbours).copied().chain(neighbours(f, block)).chain([block]);
            again.filter(|&near| !std::mem::replace(&mut is_listed[near], true)).for_each(|near| work.push(near));
        }
    }
    f.remove_unreachable_blocks();
}
