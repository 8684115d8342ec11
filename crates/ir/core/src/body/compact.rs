//! Rebuilds a body without what was erased, in the order of its instructions.

use super::{Body, Position};
use crate::{Block, Entity, EntityMap, Inst, Type, Value};

impl Body {
    /// If much has been erased, renumbers the instructions, and the blocks unless a `blockaddress` names one. Every
    /// walk is quicker afterwards, and every side table smaller.
    pub fn compact(&mut self) {
        self.salvage_debug_records();
        if 2 * self.inst_bound() <= 3 * self.inst_count() + 16 {
            return;
        }
        let parameters: Vec<Type> = self.arguments.iter().map(|argument| argument.ty).collect();
        let mut new = Body::new(&self.cx, &parameters);
        (0..parameters.len()).for_each(|index| new.set_argument_name(index, self.argument_name(index)));
        let keeps_blocks = self.blocks.iter().any(|block| block.address_taken);
        new.blocks.reserve_exact(if keeps_blocks { self.block_bound() } else { self.blocks().count() });
        (0..self.block_bound()).filter(|_| keeps_blocks).for_each(|_| _ = new.create_block());
        let mut blocks: EntityMap<Block, Block> = EntityMap::filled(self.block_bound(), self.entry());
        let mut values: EntityMap<Inst, Option<Value>> = EntityMap::with_len(self.inst_bound());
        let (mut insts, mut operand_count) = (Vec::with_capacity(self.inst_count()), 0);
        for block in self.blocks() {
            blocks[block] = if keeps_blocks { block } else { new.create_block() };
            new.place_block(blocks[block], None);
            let data = &mut new.blocks[blocks[block].index()];
            (data.name, data.address_taken) = (self.block_name(block), self.is_address_taken(block));
            for inst in self.insts(block) {
                values[inst] = Some(Inst::new(insts.len()).into());
                operand_count += self.operands(inst).len();
                insts.push(inst);
            }
        }
        new.insts.reserve_exact(insts.len());
        new.operands.reserve_exact(operand_count);
        new.links.reserve_exact(operand_count);
        let renamed = |value: Value| {
            value
                .as_inst()
                .map_or(value, |inst| values[inst].unwrap_or_else(|| self.cx.poison(self.type_of(inst)).into()))
        };
        let (mut targets, mut operands) = (Vec::new(), Vec::new());
        // An operand may come later than its user, so all instructions exist before any has operands.
        for &inst in &insts {
            let copy = new.create_like(Some(self), inst, &[]);
            if self.is_phi(inst) || !self.targets(inst).is_empty() {
                targets.clear();
                targets.extend(self.targets(inst).iter().map(|&block| blocks[block]));
                new.set_targets(copy, &targets);
            }
            new.place(copy, Position::End(blocks[self.block_of(inst)]));
        }
        for (index, &inst) in insts.iter().enumerate() {
            operands.clear();
            operands.extend(self.operands(inst).iter().map(|&value| renamed(value)));
            new.set_operands(Inst::new(index), &operands);
            self.debug_records(inst)
                .iter()
                .for_each(|record| new.add_debug_record(Position::Before(Inst::new(index)), record.clone()));
        }
        new.map_weak_values(|value| renamed(self.resolve_weak(value)));
        (new.edits, new.flow_edits) = (self.edits, self.flow_edits + 1);
        *self = new;
    }
}
