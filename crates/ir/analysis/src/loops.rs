//! Natural loops, as a forest. Cycles with several entries are not loops.

use crate::DominatorTree;
use lanewright_ir::{Block, Body, EntityMap, Inst, Op, Value};
use smallvec::SmallVec;

/// An inner loop has a smaller number than the loops around it.
pub type LoopId = usize;

pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    pub children: Vec<LoopId>,
    /// In reverse postorder, with those of inner loops.
    pub blocks: Vec<Block>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

pub struct LoopForest {
    pub loops: Vec<Loop>,
    innermost: EntityMap<Block, Option<u32>>,
}

impl LoopForest {
    pub fn new(body: &Body, dominators: &DominatorTree) -> LoopForest {
        let mut forest = LoopForest { loops: Vec::new(), innermost: EntityMap::with_len(body.block_bound()) };
        // For each loop, a loop around it that was the outermost when last looked at.
        let mut outer: Vec<LoopId> = Vec::new();
        let mut work = Vec::new();
        for &header in dominators.order().iter().rev() {
            work.extend(body.predecessors(header).iter().filter(|&&latch| dominators.dominates(header, latch)));
            if work.is_empty() {
                continue;
            }
            let id = forest.loops.len();
            forest.loops.push(Loop { header, parent: None, children: Vec::new(), blocks: Vec::new(), depth: 1 });
            outer.push(id);
            forest.innermost[header] = Some(id as u32);
            while let Some(mut block) = work.pop() {
                if let Some(mut inner) = forest.loop_of(block) {
                    while outer[inner] != inner {
                        inner = std::mem::replace(&mut outer[inner], id);
                    }
                    if inner == id {
                        continue;
                    }
                    (outer[inner], forest.loops[inner].parent) = (id, Some(id));
                    forest.loops[id].children.push(inner);
                    block = forest.loops[inner].header;
                } else {
                    forest.innermost[block] = Some(id as u32);
                }
                work.extend(body.predecessors(block).iter().filter(|&&from| dominators.is_reachable(from)));
            }
        }
        for id in (0..forest.loops.len()).rev() {
            forest.loops[id].depth += forest.loops[id].parent.map_or(0, |parent| forest.loops[parent].depth);
        }
        for &block in dominators.order() {
            let mut around = forest.loop_of(block);
            while let Some(id) = around {
                forest.loops[id].blocks.push(block);
                around = forest.loops[id].parent;
            }
        }
        forest
    }

    /// Inner loops first.
    pub fn ids(&self) -> std::ops::Range<LoopId> {
        0..self.loops.len()
    }

    /// The innermost loop around a block.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].map(|id| id as usize)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.loop_of(block).map_or(0, |id| self[id].depth)
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.loop_of(block).is_some_and(|id| self[id].header == block)
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        let mut around = self.loop_of(block);
        while let Some(inner) = around.filter(|&inner| inner < id) {
            around = self[inner].parent;
        }
        around == Some(id)
    }

    /// Whether a value is defined outside the loop.
    #[inline]
    pub fn is_invariant(&self, body: &Body, id: LoopId, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.contains(id, body.block_of(inst)))
    }

    pub fn insts<'a>(&'a self, body: &'a Body, id: LoopId) -> impl Iterator<Item = Inst> + 'a {
        self[id].blocks.iter().flat_map(|&block| body.insts(block))
    }

    fn only_predecessor(&self, body: &Body, id: LoopId, inside: bool) -> Option<Block> {
        let mut found = body.predecessors(self[id].header).iter().filter(|&&from| self.contains(id, from) == inside);
        found.next().copied().filter(|_| found.next().is_none())
    }

    /// The source of the only edge back to the header.
    pub fn latch(&self, body: &Body, id: LoopId) -> Option<Block> {
        self.only_predecessor(body, id, true)
    }

    /// The source of the only edge into the loop, if it goes nowhere else.
    pub fn preheader(&self, body: &Body, id: LoopId) -> Option<Block> {
        self.only_predecessor(body, id, false).filter(|&block| body.op(body.terminator(block)) == Op::Br)
    }

    /// The first and the next value of a phi of the header, if there is one edge into the loop and one back.
    pub fn entries(&self, body: &Body, id: LoopId, phi: Inst) -> Option<(Value, Value)> {
        let (Op::Phi, &[first, second], &[left, right]) = (body.op(phi), body.targets(phi), body.operands(phi)) else {
            return None;
        };
        match (self.contains(id, first), self.contains(id, second)) {
            _ if body.block_of(phi) != self[id].header => None,
            (false, true) => Some((left, right)),
            (true, false) => Some((right, left)),
            _ => None,
        }
    }

    /// The edges that leave the loop.
    pub fn exits(&self, body: &Body, id: LoopId) -> SmallVec<[(Block, Block); 4]> {
        let edges = self[id].blocks.iter().flat_map(|&from| body.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(id, to)).collect()
    }
}

impl std::ops::Index<LoopId> for LoopForest {
    type Output = Loop;

    #[inline]
    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
