//! Copies blocks within a function.

use crate::Editor;
use lanewright_ir::{Block, Inst, Intrinsic, Name, Position, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What stands for each value and block in a copy. Anything not listed stands for itself.
#[derive(Default)]
pub struct Copies {
    pub values: FxHashMap<Inst, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl Copies {
    pub fn value(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.values.get(&inst).copied()).unwrap_or(value)
    }

    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

impl Editor<'_> {
    /// Copies one instruction, with its debug records, over the copies of its operands and targets.
    pub fn copy_inst(&mut self, inst: Inst, position: Position, copies: &mut Copies) -> Inst {
        let operands: SmallVec<[Value; 4]> = self.operands(inst).iter().map(|&value| copies.value(value)).collect();
        let copy = self.body.create_like(None, inst, &operands);
        if self.is_phi(inst) || !self.targets(inst).is_empty() {
            let targets: SmallVec<[Block; 4]> = self.targets(inst).iter().map(|&block| copies.block(block)).collect();
            self.body.set_targets(copy, &targets);
        }
        self.body.place(copy, position);
        for record in self.debug_records(inst).to_vec() {
            let mut record = self.current_record(&record);
            let address = record.assignment.as_mut().and_then(|assignment| assignment.1.as_mut());
            record.values.iter_mut().chain(address).for_each(|value| *value = copies.value(*value));
            self.body.add_debug_record(Position::Before(copy), record);
        }
        copies.values.insert(inst, copy.into());
        copy
    }

    /// Copies `blocks`, which are in reverse postorder, to just before `before`. An instruction that has an entry in
    /// `copies` already is not copied. The phis of the blocks that the copies lead to get entries for them.
    pub fn copy_blocks(&mut self, blocks: &[Block], before: Option<Block>, copies: &mut Copies) {
        for &block in blocks {
            let copy = self.body.create_block();
            self.body.place_block(copy, before);
            self.body.set_block_name(copy, self.block_name(block));
            copies.blocks.insert(block, copy);
        }
        let mut phis = Vec::new();
        for &block in blocks {
            let mut cursor = self.first_inst(block);
            while let Some(inst) = cursor {
                cursor = self.next_inst(inst);
                if !copies.values.contains_key(&inst) {
                    let copy = self.copy_inst(inst, Position::End(copies.block(block)), copies);
                    phis.extend(self.is_phi(inst).then_some((inst, copy)));
                }
            }
        }
        for (phi, copy) in phis {
            for index in 0..self.operands(phi).len() {
                self.body.set_operand(copy, index, copies.value(self.operand(phi, index)));
            }
        }
        for &block in blocks {
            for successor in SmallVec::<[Block; 4]>::from(self.successors(block)) {
                if !copies.blocks.contains_key(&successor) {
                    self.add_copied_incoming(successor, block, copies.block(block), copies);
                }
            }
        }
    }

    /// Gives the phis of `to` an entry for `copy`, which stands for their predecessor `original`.
    pub fn add_copied_incoming(&mut self, to: Block, original: Block, copy: Block, copies: &Copies) {
        for phi in self.phi_list(to) {
            let value = self.incoming_from(phi, original).expect("the original is a predecessor");
            self.body.add_entry(phi, copy, copies.value(value));
        }
    }

    /// Scopes declared in these blocks hold for one run of them, which is no longer so when copies run one after
    /// another. Takes them off the accesses in the blocks.
    pub fn forget_scopes_declared_in(&mut self, blocks: &[Block]) {
        let insts = || blocks.iter().flat_map(|&block| self.insts(block));
        if insts().any(|inst| self.op(inst).intrinsic() == Some(Intrinsic::NoAliasScopeDecl)) {
            for inst in insts().collect::<Vec<_>>() {
                self.body.retain_metadata(inst, |kind, _| kind != Name::ALIAS_SCOPE && kind != Name::NOALIAS);
            }
        }
    }
}
