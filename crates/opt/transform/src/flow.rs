//! Edits of the flow graph that keep phis right.

use crate::Editor;
use lanewright_ir::{Block, Inst, MdValue, Name, Op, Position, Type, Value};
use smallvec::SmallVec;

impl Editor<'_> {
    /// Takes one edge from `from` out of the phis of `to`.
    pub fn drop_incoming(&mut self, from: Block, to: Block) {
        for phi in self.phi_list(to) {
            if let Some(index) = self.targets(phi).iter().rposition(|&block| block == from) {
                self.body.remove_entry(phi, index);
            }
        }
    }

    /// Gives the phis of `to` an entry for `new`, with the value that they take from `model`.
    pub fn copy_incoming(&mut self, to: Block, model: Block, new: Block) {
        for phi in self.phi_list(to) {
            let value = self.incoming_from(phi, model).expect("the model is a predecessor");
            self.body.add_entry(phi, new, value);
        }
    }

    /// Ends a block in a jump to one of its successors, or with `None` in `unreachable`.
    pub fn end_with_jump(&mut self, block: Block, target: Option<Block>) {
        let old = self.terminator(block);
        let mut kept = target;
        for successor in SmallVec::<[Block; 4]>::from(self.targets(old)) {
            if kept.take_if(|kept| *kept == successor).is_none() {
                self.drop_incoming(block, successor);
            }
        }
        let new = match target {
            Some(target) => self.before(old).br(target),
            None => self.before(old).unreachable(),
        };
        if target.is_some() {
            self.body.set_metadata(new, Name::LOOP, self.metadata(old, Name::LOOP));
        }
        self.body.replace_uses(old, self.poison_like(old));
        for record in self.body.take_debug_records(old) {
            self.body.add_debug_record(Position::Before(new), record);
        }
        self.erase_with_operands(old);
    }

    /// Puts `unreachable` in the place of `first` and all that follows it in its block.
    pub fn make_unreachable_from(&mut self, first: Inst) {
        let block = self.block_of(first);
        let is_last = self.terminator(block) == first;
        let doomed: Vec<Inst> = std::iter::successors(Some(first), |&inst| self.next_inst(inst)).collect();
        self.end_with_jump(block, None);
        for &inst in doomed.iter().rev().filter(|_| !is_last) {
            if self.is_placed(inst) {
                self.body.replace(inst, self.poison_like(inst));
            }
        }
    }

    pub fn remove_unreachable_blocks(&mut self) {
        if self.pruned_at == Some(self.flow_edit_count()) {
            return;
        }
        // Nearly every caller needs the dominators next.
        let dominators = self.dominators();
        let dead: Vec<Block> = self.blocks().filter(|&block| !dominators.is_reachable(block)).collect();
        self.erase_blocks(&dead);
        self.pruned_at = Some(self.flow_edit_count());
        self.keep_dominators(dominators);
    }

    /// No other block may lead to these. One whose address is taken stays, as `unreachable`.
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        let is_stub = |f: &Self, block| {
            f.is_address_taken(block) && f.first_inst(block).map(|inst| f.op(inst)) == Some(Op::Unreachable)
        };
        for &block in blocks.iter().rev() {
            if is_stub(self, block) {
                continue;
            }
            for successor in SmallVec::<[Block; 4]>::from(self.successors(block)) {
                self.drop_incoming(block, successor);
            }
            self.body.erase_block(block);
            if self.is_address_taken(block) {
                self.body.place_block(block, None);
                self.at_end(block).unreachable();
            }
        }
    }

    /// Moves `first` and what follows it to a new block, which the old one jumps to.
    pub fn split_block(&mut self, first: Inst) -> Block {
        let (block, location) = (self.block_of(first), self.location(first));
        let tail = self.body.add_block_after(block);
        self.body.move_tail(first, tail);
        let jump = self.at_end(block).br(tail);
        self.body.set_location(jump, location);
        tail
    }

    /// Whether a block may be put on the edges from `from` to `to`.
    pub fn can_split_edge(&self, from: Block, to: Block) -> bool {
        !matches!(self.op(self.terminator(from)), Op::IndirectBr | Op::CallBr(_))
            && !self.first_non_phi(to).is_some_and(|first| self.op(first).is_pad())
    }

    /// Makes every edge from `from` to `old` go to `new`, and says how many there were. Phis are left as they are.
    pub fn redirect(&mut self, from: Block, old: Block, new: Block) -> usize {
        let terminator = self.terminator(from);
        let edges: SmallVec<[usize; 2]> =
            (0..self.targets(terminator).len()).filter(|&i| self.targets(terminator)[i] == old).collect();
        edges.iter().for_each(|&index| self.body.set_target(terminator, index, new));
        edges.len()
    }

    /// Leads all edges from `sources` to `block` through a new block.
    pub fn split_predecessors(&mut self, block: Block, sources: &[Block]) -> Block {
        let middle = self.body.create_block();
        self.body.place_block(middle, Some(block));
        let sources: rustc_hash::FxHashSet<Block> = sources.iter().copied().collect();
        for phi in self.phi_list(block) {
            let moved: SmallVec<[(Block, Value); 4]> =
                self.incoming(phi).filter(|entry| sources.contains(&entry.0)).collect();
            for index in (0..self.targets(phi).len()).rev() {
                if sources.contains(&self.targets(phi)[index]) {
                    self.body.remove_entry(phi, index);
                }
            }
            let (ty, is_uniform) = (self.type_of(phi), moved.iter().all(|entry| entry.1 == moved[0].1));
            let value = if is_uniform { moved[0].1 } else { self.at_end(middle).phi(middle, ty, &moved).into() };
            self.body.add_entry(phi, middle, value);
        }
        let mut location = None;
        for from in SmallVec::<[Block; 8]>::from(self.predecessors(block)) {
            if sources.contains(&from) {
                self.redirect(from, block, middle);
                location = self.location(self.terminator(from));
            }
        }
        let jump = self.at_end(middle).br(block);
        self.body.set_location(jump, location);
        middle
    }

    /// A block whose end is on the edge from `from` to `to` and on no other: `from` itself, or a new one.
    pub fn block_on_edge(&mut self, from: Block, to: Block) -> Block {
        if self.op(self.terminator(from)) == Op::Br { from } else { self.split_predecessors(to, &[from]) }
    }

    /// Joins a block to its only predecessor, if that goes nowhere else.
    pub fn merge_into_predecessor(&mut self, block: Block) -> bool {
        let &[from] = self.predecessors(block) else { return false };
        let jump = self.terminator(from);
        if from == block || self.op(jump) != Op::Br || self.is_address_taken(block) {
            return false;
        }
        for phi in self.phi_list(block) {
            let value = self.only_incoming(phi).expect("there is one edge");
            self.body.replace(phi, value);
        }
        self.body.erase(jump);
        self.body.move_tail(self.first_inst(block).expect("a block has a terminator"), from);
        self.body.erase_block(block);
        true
    }

    /// Makes an `invoke` that cannot unwind a call.
    pub fn invoke_to_call(&mut self, invoke: Inst) {
        let (Op::Invoke(call), &[normal, _]) = (self.op(invoke), self.targets(invoke)) else { return };
        let operands = self.operands(invoke).to_vec();
        let new = self.body.create_like(None, invoke, &operands);
        self.body.set_op(new, Op::Call(call));
        self.body.set_metadata(new, Name::PROF, None);
        self.body.place(new, Position::Before(invoke));
        self.body.replace_uses(invoke, new);
        self.end_with_jump(self.block_of(invoke), Some(normal));
    }

    /// Exchanges the targets of a conditional branch, or the values of a `select`, with their weights.
    pub fn swap_arms(&mut self, inst: Inst) {
        if self.op(inst) == Op::Select {
            self.body.set_operands(inst, &[0, 2, 1].map(|index| self.operand(inst, index)));
        } else {
            self.body.set_targets(inst, &[1, 0].map(|index| self.targets(inst)[index]));
        }
        if let Some(weights) = self.metadata(inst, Name::PROF) {
            let mut items = self.cx.node_items(weights).to_vec();
            if let [.., first, second] = &mut items[..] {
                std::mem::swap(first, second);
            }
            self.body.set_metadata(inst, Name::PROF, Some(self.cx.tuple(&items)));
        }
    }

    /// The profile's weights for the two ways of a branch or a `select`.
    pub fn branch_weights(&self, inst: Inst) -> Option<[u64; 2]> {
        self.view().branch_weights(inst)
    }

    pub fn set_branch_weights(&mut self, inst: Inst, weights: &[u64]) {
        let shift = (64 - weights.iter().max().unwrap_or(&0).leading_zeros()).saturating_sub(31);
        let numbers = weights.iter().map(|weight| MdValue::Constant(self.cx.int(Type::I32, weight >> shift)));
        let items: Vec<MdValue> =
            std::iter::once(MdValue::String(self.cx.name("branch_weights"))).chain(numbers).collect();
        self.body.set_metadata(inst, Name::PROF, Some(self.cx.tuple(&items)));
    }
}
