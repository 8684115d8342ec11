//! The dominator tree, by the Semi-NCA algorithm, and the reverse postorder of the reachable blocks.

use lanewright_ir::{Block, Body, Entity, EntityMap};
use smallvec::SmallVec;
use std::ops::Range;

const FEW_BLOCKS: usize = 64;

type Path = SmallVec<[u32; FEW_BLOCKS]>;

#[derive(Clone, Default)]
struct Node {
    parent: Option<Block>,
    /// Where they are in the tree's list.
    children: Range<u32>,
    /// The block's subtree is numbered from `enter` up to `leave`. Both are 0 in an unreachable block.
    enter: u32,
    leave: u32,
    depth: u32,
    order: u32,
}

pub struct DominatorTree {
    nodes: EntityMap<Block, Node>,
    order: Vec<Block>,
    children: Vec<Block>,
}

/// Of the path from `start` up to the first node before `limit`, the least semidominator. Shortens the path.
fn least_on_path(start: u32, limit: u32, ancestor: &mut [u32], least: &mut [u32], path: &mut Path) -> u32 {
    let mut node = start;
    while ancestor[node as usize] >= limit {
        path.push(node);
        node = ancestor[node as usize];
    }
    while let Some(child) = path.pop() {
        least[child as usize] = least[child as usize].min(least[node as usize]);
        ancestor[child as usize] = ancestor[node as usize];
        node = child;
    }
    least[start as usize]
}

impl DominatorTree {
    pub fn new(body: &Body) -> DominatorTree {
        // Most functions are small, and then one list holds all the numbers that the algorithm needs.
        let bound = body.block_bound();
        let mut numbers: SmallVec<[u32; 5 * FEW_BLOCKS]> = SmallVec::from_elem(u32::MAX, 5 * bound);
        let mut columns = numbers.chunks_exact_mut(bound);
        let [number, parent, semi, least, ancestor] = [(); 5].map(|()| columns.next().expect("there are five"));
        let (mut preorder, mut order) =
            (SmallVec::<[Block; FEW_BLOCKS]>::with_capacity(bound), Vec::with_capacity(bound));
        preorder.push(body.entry());
        (parent[0], number[body.entry().index()]) = (0, 0);
        let (mut block, mut successors) = (body.entry(), body.successors(body.entry()));
        let mut stack = SmallVec::<[_; FEW_BLOCKS]>::new();
        loop {
            // The last successor first, so that the reverse postorder follows the source.
            let Some(&next) = successors.split_off_last() else {
                order.push(block);
                let Some(above) = stack.pop() else { break };
                (block, successors) = above;
                continue;
            };
            if number[next.index()] == u32::MAX {
                number[next.index()] = preorder.len() as u32;
                parent[preorder.len()] = number[block.index()];
                preorder.push(next);
                stack.push((block, successors));
                (block, successors) = (next, body.successors(next));
            }
        }
        order.reverse();

        let count = preorder.len();
        for node in 0..count {
            (semi[node], least[node], ancestor[node]) = (node as u32, node as u32, parent[node]);
        }
        let mut path = Path::new();
        for node in (1..count).rev() {
            for predecessor in body.predecessors(preorder[node]) {
                let candidate = match number[predecessor.index()] {
                    u32::MAX => continue,
                    from if from as usize <= node => from,
                    from => least_on_path(from, node as u32 + 1, ancestor, least, &mut path),
                };
                semi[node] = semi[node].min(candidate);
            }
            least[node] = semi[node];
        }
        let mut nodes: EntityMap<Block, Node> = EntityMap::with_len(body.block_bound());
        for node in 1..count {
            while parent[node] > semi[node] {
                parent[node] = parent[parent[node] as usize];
            }
            nodes[preorder[node]].parent = Some(preorder[parent[node] as usize]);
        }
        let children = Self::number(&mut nodes, &order);
        DominatorTree { nodes, order, children }
    }

    fn number(nodes: &mut EntityMap<Block, Node>, order: &[Block]) -> Vec<Block> {
        // Until a block is entered, `leave` is the size of its subtree, and `children` ends at their number.
        for &block in order.iter().rev() {
            let node = &mut nodes[block];
            node.leave += 1;
            if let (Some(parent), size) = (node.parent, node.leave) {
                let above = &mut nodes[parent];
                (above.leave, above.children.end) = (above.leave + size, above.children.end + 1);
            }
        }
        let (mut children, mut taken) = (order.to_vec(), 0);
        for (position, &block) in order.iter().enumerate() {
            let (mut enter, mut depth) = (1, 0);
            if let Some(parent) = nodes[block].parent {
                let (above, place) = (&nodes[parent], nodes[parent].children.end as usize);
                enter = if above.children.is_empty() { above.enter + 1 } else { nodes[children[place - 1]].leave };
                (depth, children[place]) = (above.depth + 1, block);
                nodes[parent].children.end += 1;
            }
            let node = &mut nodes[block];
            (node.enter, node.leave, node.depth, node.order) = (enter, enter + node.leave, depth, position as u32);
            (node.children, taken) = (taken..taken, taken + node.children.end);
        }
        children
    }

    /// The reachable blocks in reverse postorder.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's place in [`order`](Self::order).
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.nodes[block].order
    }

    /// A reachable block's place in a preorder walk of the tree.
    #[inline]
    pub fn preorder_number(&self, block: Block) -> u32 {
        self.nodes[block].enter
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].enter != 0
    }

    /// The immediate dominator.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent
    }

    /// In reverse postorder.
    pub fn children(&self, block: Block) -> &[Block] {
        let Range { start, end } = self.nodes[block].children;
        &self.children[start as usize..end as usize]
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// A block dominates itself. False if either block is unreachable.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = &self.nodes[above];
        (above.enter..above.leave).contains(&self.nodes[below].enter)
    }

    /// Whether every path to `block` takes the edge from `from` to `to`, and that is their only edge.
    pub fn edge_dominates(&self, body: &Body, from: Block, to: Block, block: Block) -> bool {
        let mut entries = body.predecessors(to).iter().filter(|&&other| !self.dominates(to, other));
        self.dominates(to, block) && entries.next() == Some(&from) && entries.next().is_none()
    }

    /// Of two reachable blocks.
    pub fn common_dominator(&self, mut first: Block, second: Block) -> Block {
        while let Some(parent) = self.parent(first).filter(|_| !self.dominates(first, second)) {
            first = parent;
        }
        first
    }
}
