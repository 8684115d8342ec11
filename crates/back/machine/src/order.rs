//! The order in which blocks are compiled and laid out: each after its dominators, and those of a loop together.

use lanewright_analysis::{DominatorTree, Frequencies, LoopForest, LoopId, View};
use lanewright_ir::{AttrKind, Block, Body, EntityMap, Inst, MdValue, Name, Op};

/// An edge is cold if the other one weighs this many times as much.
const COLD_RATIO: u128 = 8;

pub struct BlockOrder {
    /// The reachable blocks.
    pub blocks: Vec<Block>,
    pub loops: LoopForest,
    pub dominators: DominatorTree,
    pub frequencies: Frequencies,
    /// Whether a block seldom runs, beside the code around it.
    pub is_cold: EntityMap<Block, bool>,
}

fn is_unlikely(body: &Body, from: Block, to: Block) -> bool {
    let (cx, branch) = (body.cx(), body.terminator(from));
    match (body.metadata(branch, Name::PROF).map(|node| cx.node_items(node)), body.targets(branch)) {
        (Some(&[.., MdValue::Constant(first), MdValue::Constant(second)]), &[if_true, _]) => {
            let [own, other] = if to == if_true { [first, second] } else { [second, first] }
                .map(|weight| cx.as_int(weight).unwrap_or(0));
            own * COLD_RATIO <= other
        }
        _ => false,
    }
}

impl BlockOrder {
    pub fn new(f: View) -> BlockOrder {
        let body = f.body;
        let is_rare = |inst: Inst| {
            body.op(inst) == Op::Unreachable
                || (matches!(body.op(inst), Op::Call(_)) && f.call_has(inst, AttrKind::Cold))
        };
        let dominators = DominatorTree::new(body);
        let loops = LoopForest::new(body, &dominators);
        let mut is_cold: EntityMap<Block, bool> = EntityMap::with_len(body.block_bound());
        for &block in &dominators.order()[1..] {
            let mut entries = body.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from));
            let leaves_loop = |from: Block| loops.depth(from) > loops.depth(block);
            is_cold[block] = body.insts(block).any(is_rare)
                || entries.all(|&from| is_cold[from] || (is_unlikely(body, from, block) && !leaves_loop(from)));
        }
        let mut blocks = Vec::with_capacity(dominators.order().len());
        let mut pending: Vec<(Option<LoopId>, &[Block])> = vec![(None, dominators.order())];
        while let Some((around, rest)) = pending.pop() {
            let Some((&block, rest)) = rest.split_first() else { continue };
            pending.push((around, rest));
            match loops.loop_of(block) {
                own if own == around => blocks.push(block),
                Some(inner) if loops[inner].header == block && loops[inner].parent == around => {
                    pending.push((Some(inner), &loops[inner].blocks))
                }
                _ => {}
            }
        }
        BlockOrder { blocks, frequencies: Frequencies::new(f, &dominators, &loops), loops, dominators, is_cold }
    }
}
