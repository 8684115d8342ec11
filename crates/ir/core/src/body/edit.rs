//! Every way to change a body. Each keeps the use lists and the predecessor lists exact. None of them mends phis when
//! an edge comes or goes, unless it says so.

use super::{ArgumentData, BlockData, Body, InstData, Link, NONE, Position};
use crate::{Attachments, Block, DebugRecord, Entity, Flags, Inst, Md, Name, Op, Type, Value, ValueKind};

impl Body {
    #[inline]
    fn data_mut(&mut self, inst: Inst) -> &mut InstData {
        self.edits += 1;
        &mut self.insts[inst.index()]
    }

    #[inline]
    fn block_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block.index()]
    }

    #[inline]
    fn use_head(&mut self, value: Value) -> Option<&mut u32> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(&mut self.insts[inst.index()].first_use),
            ValueKind::Argument(index) => Some(&mut self.arguments[index].first_use),
            ValueKind::Constant(_) => None,
        }
    }

    #[inline]
    fn link(&mut self, slot: u32, user: Inst, value: Value) {
        let next = self.use_head(value).map_or(NONE, |head| std::mem::replace(head, slot));
        self.operands[slot as usize] = value;
        self.links[slot as usize] = Link { user: Some(user), previous: NONE, next };
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = slot;
        }
    }

    #[inline]
    fn unlink(&mut self, slot: u32) {
        let Link { previous, next, .. } = self.links[slot as usize];
        if let Some(link) = self.links.get_mut(previous as usize) {
            link.next = next;
        } else if let Some(head) = self.use_head(self.operands[slot as usize]) {
            *head = next;
        }
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = previous;
        }
    }

    /// Gives an instruction without operands `room` new slots, and fills the first with `operands`.
    fn allocate_operands(&mut self, inst: Inst, operands: &[Value], room: usize) {
        let start = self.operands.len();
        // A spare slot names its owner, so that `add_entry` can tell that it may grow into it.
        for _ in 0..room {
            self.operands.push(Value::FALSE);
            self.links.push(Link { user: Some(inst), previous: NONE, next: NONE });
        }
        for (slot, &value) in (start as u32..).zip(operands) {
            self.link(slot, inst, value);
        }
        let data = self.data_mut(inst);
        (data.start, data.count) = (start as u32, operands.len() as u32);
    }

    fn drop_operands(&mut self, inst: Inst) {
        let data = self.data_mut(inst);
        let slots = data.start..data.start + std::mem::take(&mut data.count);
        slots.for_each(|slot| self.unlink(slot));
    }

    /// Gives back the room that the arenas hold for growth.
    pub fn shrink_to_fit(&mut self) {
        self.insts.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.links.shrink_to_fit();
        self.targets.shrink_to_fit();
    }

    pub fn set_argument_name(&mut self, index: usize, name: Name) {
        self.arguments[index].name = name;
    }

    /// Gives the body a new list of parameters. `old_of_new` says which old argument each is, if any. Those left out
    /// must be unused.
    pub fn reshape_arguments(&mut self, old_of_new: &[(Option<usize>, Type)]) {
        let mut renamed: Vec<Value> = self.arguments.iter().map(|old| self.cx.poison(old.ty).into()).collect();
        let mut arguments = Vec::new();
        for (index, &(old, ty)) in old_of_new.iter().enumerate() {
            let fresh = ArgumentData { ty, name: Name::EMPTY, first_use: NONE };
            let argument = old.map_or(fresh, |old| ArgumentData { ty, ..self.arguments[old] });
            let mut slot = argument.first_use;
            while let Some(link) = self.links.get(slot as usize) {
                self.operands[slot as usize] = Value::argument(index);
                slot = link.next;
            }
            old.inspect(|&old| renamed[old] = Value::argument(index));
            arguments.push(argument);
        }
        self.arguments = arguments;
        self.edits += 1;
        self.map_weak_values(|value| value.as_argument().map_or(value, |index| renamed[index]));
    }

    /// A block that is not yet in the function.
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
    }

    /// A new block at the end of the function.
    pub fn add_block(&mut self) -> Block {
        let block = self.create_block();
        self.place_block(block, None);
        block
    }

    pub fn add_block_after(&mut self, previous: Block) -> Block {
        let block = self.create_block();
        self.place_block(block, self.next_block(previous));
        block
    }

    /// Puts or moves a block before another, or last.
    pub fn place_block(&mut self, block: Block, before: Option<Block>) {
        self.unplace_block(block);
        let previous = before.map_or(self.last_block, |before| self.previous_block(before));
        let data = self.block_mut(block);
        (data.previous, data.next, data.placed) = (previous, before, true);
        *previous.map_or(&mut self.first_block, |previous| &mut self.blocks[previous.index()].next) = Some(block);
        *before.map_or(&mut self.last_block, |next| &mut self.blocks[next.index()].previous) = Some(block);
    }

    fn unplace_block(&mut self, block: Block) {
        self.edits += 1;
        self.flow_edits += 1;
        let BlockData { previous, next, placed, .. } = *self.block_data(block);
        if placed {
            *previous.map_or(&mut self.first_block, |previous| &mut self.blocks[previous.index()].next) = next;
            *next.map_or(&mut self.last_block, |next| &mut self.blocks[next.index()].previous) = previous;
            self.block_mut(block).placed = false;
        }
    }

    /// Erases a block with its instructions. Their remaining uses become poison.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(inst) = self.last_inst(block) {
            if let Some(debug) = &mut self.debug {
                debug.before.remove(&inst);
            }
            if !self.is_unused(inst) {
                self.replace_uses(inst, self.cx.poison(self.type_of(inst)));
            }
            self.erase(inst);
        }
        self.unplace_block(block);
    }

    pub fn set_block_name(&mut self, block: Block, name: Name) {
        self.block_mut(block).name = name;
    }

    pub fn set_address_taken(&mut self, block: Block) {
        self.block_mut(block).address_taken = true;
    }

    /// An instruction that is not yet in a block.
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Value]) -> Inst {
        let inst = Inst::new(self.insts.len());
        self.insts.push(InstData {
            op,
            flags: Flags::NONE,
            erased: false,
            ty,
            start: 0,
            count: 0,
            targets: NONE,
            first_use: NONE,
            block: None,
            previous: None,
            next: None,
            location: None,
            attachments: Attachments::NONE,
            name: Name::EMPTY,
        });
        self.allocate_operands(inst, operands, operands.len());
        inst
    }

    /// An instruction like `model` of `source`, or of this body, with other operands and no targets.
    pub fn create_like(&mut self, source: Option<&Body>, model: Inst, operands: &[Value]) -> Inst {
        let InstData { op, flags, ty, location, attachments, name, .. } = *source.unwrap_or(self).data(model);
        let inst = self.create(op, ty, operands);
        let data = self.data_mut(inst);
        (data.flags, data.location, data.attachments, data.name) = (flags, location, attachments, name);
        inst
    }

    /// Puts or moves an instruction. Debug records stay where they were.
    pub fn place(&mut self, inst: Inst, position: Position) {
        if position == Position::Before(inst) {
            return;
        }
        self.unplace(inst);
        let (block, previous, next) = match position {
            Position::Before(next) => (self.block_of(next), self.previous_inst(next), Some(next)),
            Position::End(block) => (block, self.last_inst(block), None),
        };
        let data = self.data_mut(inst);
        (data.block, data.previous, data.next) = (Some(block), previous, next);
        let BlockData { first, last, .. } = &mut self.blocks[block.index()];
        *previous.map_or(first, |previous| &mut self.insts[previous.index()].next) = Some(inst);
        *next.map_or(last, |next| &mut self.insts[next.index()].previous) = Some(inst);
        self.placed_insts += 1;
        self.add_edges(inst);
        if let Some(debug) = &mut self.debug
            && next.is_none()
            && !matches!(self.insts[inst.index()].op, Op::Phi)
            && let Some(records) = debug.trailing.remove(&block)
        {
            debug.before.entry(inst).or_default().splice(..0, records);
        }
    }

    fn unplace(&mut self, inst: Inst) {
        let InstData { block: Some(block), previous, next, .. } = *self.data(inst) else { return };
        self.remove_edges(inst);
        let BlockData { first, last, .. } = &mut self.blocks[block.index()];
        *previous.map_or(first, |previous| &mut self.insts[previous.index()].next) = next;
        *next.map_or(last, |next| &mut self.insts[next.index()].previous) = previous;
        self.data_mut(inst).block = None;
        self.placed_insts -= 1;
        if let Some(debug) = &mut self.debug
            && let Some(mut records) = debug.before.remove(&inst)
        {
            let later = match next {
                Some(next) => debug.before.entry(next).or_default(),
                None => debug.trailing.entry(block).or_default(),
            };
            records.append(later);
            *later = records;
        }
    }

    /// The block that a placed terminator's edges leave from.
    #[inline]
    fn edge_source(&self, inst: Inst) -> Option<Block> {
        let data = self.data(inst);
        data.block.filter(|_| data.targets != NONE && !matches!(data.op, Op::Phi))
    }

    #[inline]
    fn add_edges(&mut self, inst: Inst) {
        if let Some(block) = self.edge_source(inst) {
            self.flow_edits += 1;
            for &target in &self.targets[self.insts[inst.index()].targets as usize] {
                self.blocks[target.index()].predecessors.push(block);
            }
        }
    }

    #[inline]
    fn remove_edges(&mut self, inst: Inst) {
        if let Some(block) = self.edge_source(inst) {
            for index in (0..self.targets(inst).len()).rev() {
                self.remove_predecessor(self.targets(inst)[index], block);
            }
        }
    }

    fn remove_predecessor(&mut self, block: Block, predecessor: Block) {
        self.flow_edits += 1;
        let list = &mut self.block_mut(block).predecessors;
        let index = list.iter().rposition(|&other| other == predecessor).expect("predecessor lists are exact");
        list.remove(index);
    }

    /// Erases an instruction that nothing else uses.
    pub fn erase(&mut self, inst: Inst) {
        self.remember_operands(inst);
        self.pass_records_to_replacement(inst);
        self.unplace(inst);
        self.drop_operands(inst);
        debug_assert!(self.is_unused(inst), "an erased instruction has no uses");
        let data = self.data_mut(inst);
        (data.erased, data.targets) = (true, NONE);
    }

    /// Erases instructions that only each other use.
    #[doc(hidden)]
    pub fn erase_all(&mut self, insts: &[Inst]) {
        for &inst in insts {
            self.remember_operands(inst);
            self.set_operands(inst, &[]);
        }
        insts.iter().for_each(|&inst| self.erase(inst));
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        if old == new {
            return;
        }
        let mut slot = self.use_head(old).map_or(NONE, |head| std::mem::replace(head, NONE));
        while let Some(&Link { user: Some(user), next, .. }) = self.links.get(slot as usize) {
            self.link(slot, user, new);
            self.edits += 1;
            slot = next;
        }
        if let (Some(debug), Some(inst)) = (&mut self.debug, old.as_inst()) {
            new.as_inst().inspect(|new| _ = debug.replaced.remove(new));
            // Poison only clears the way for erasing, and says less than an earlier replacement.
            if !(self.cx.is_poison(new) && debug.replaced.contains_key(&inst)) {
                debug.replaced.insert(inst, new);
            }
        } else if new.is_constant() && old.as_argument().is_some() {
            self.map_weak_values(|value| if value == old { new } else { value });
        }
    }

    /// Replaces an instruction's uses, and erases it.
    pub fn replace(&mut self, inst: Inst, new: impl Into<Value>) {
        self.replace_uses(inst, new);
        self.erase(inst);
    }

    #[inline]
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: impl Into<Value>) {
        let value = value.into();
        if self.operand(inst, index) != value {
            let slot = self.data_mut(inst).start + index as u32;
            self.unlink(slot);
            self.link(slot, inst, value);
        }
    }

    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        let InstData { start, count, .. } = *self.data(inst);
        self.drop_operands(inst);
        if operands.len() > count as usize {
            return self.allocate_operands(inst, operands, operands.len());
        }
        (start..).zip(operands).for_each(|(slot, &value)| self.link(slot, inst, value));
        self.data_mut(inst).count = operands.len() as u32;
    }

    pub fn set_targets(&mut self, inst: Inst, targets: &[Block]) {
        self.remove_edges(inst);
        *self.targets_mut(inst) = targets.into();
        self.add_edges(inst);
    }

    fn targets_mut(&mut self, inst: Inst) -> &mut smallvec::SmallVec<[Block; 4]> {
        if self.data_mut(inst).targets == NONE {
            self.data_mut(inst).targets = self.targets.len() as u32;
            self.targets.push(Default::default());
        }
        &mut self.targets[self.insts[inst.index()].targets as usize]
    }

    pub fn set_target(&mut self, inst: Inst, index: usize, target: Block) {
        let old = std::mem::replace(&mut self.targets_mut(inst)[index], target);
        if let Some(block) = self.edge_source(inst) {
            self.remove_predecessor(old, block);
            self.block_mut(target).predecessors.push(block);
        }
    }

    /// Adds an incoming value to a phi, or a case to a `switch`.
    pub fn add_entry(&mut self, inst: Inst, block: Block, value: impl Into<Value>) {
        let InstData { start, count, .. } = *self.data(inst);
        let owns_next_slot = self.links.get((start + count) as usize).is_some_and(|link| link.user == Some(inst));
        if !owns_next_slot {
            let operands: smallvec::SmallVec<[Value; 8]> = self.operands(inst).into();
            self.drop_operands(inst);
            self.allocate_operands(inst, &operands, (2 * operands.len()).max(2));
        }
        let data = self.data_mut(inst);
        let slot = data.start + data.count;
        data.count += 1;
        self.link(slot, inst, value.into());
        self.targets_mut(inst).push(block);
        if let Some(source) = self.edge_source(inst) {
            self.flow_edits += 1;
            self.block_mut(block).predecessors.push(source);
        }
    }

    /// Removes an incoming value from a phi, or a case from a `switch`. The last entry takes its place.
    pub fn remove_entry(&mut self, inst: Inst, index: usize) {
        let last = self.data(inst).count - 1;
        self.set_operand(inst, index, self.operand(inst, last as usize));
        self.unlink(self.data(inst).start + last);
        self.data_mut(inst).count = last;
        let target = self.targets_mut(inst).swap_remove(index);
        if let Some(source) = self.edge_source(inst) {
            self.remove_predecessor(target, source);
        }
    }

    /// Moves `first` and all that follows it in its block to the end of `block`, with their debug records. Mends the
    /// phis of the successors.
    pub fn move_tail(&mut self, first: Inst, block: Block) {
        let source = self.block_of(first);
        let (before, last) = (self.previous_inst(first), self.terminator(source));
        self.remove_edges(last);
        let source_data = &mut self.blocks[source.index()];
        source_data.last = before;
        *before.map_or(&mut source_data.first, |before| &mut self.insts[before.index()].next) = None;
        let data = &mut self.blocks[block.index()];
        let previous = data.last.replace(last);
        *previous.map_or(&mut data.first, |previous| &mut self.insts[previous.index()].next) = Some(first);
        self.data_mut(first).previous = previous;
        let mut cursor = Some(first);
        while let Some(inst) = cursor {
            self.insts[inst.index()].block = Some(block);
            cursor = self.next_inst(inst);
        }
        self.add_edges(last);
        self.flow_edits += 1;
        if let Some(debug) = &mut self.debug
            && let Some(records) = debug.trailing.remove(&block)
        {
            debug.before.entry(first).or_default().splice(..0, records);
        }
        for index in 0..self.successors(block).len() {
            self.rename_incoming(self.successors(block)[index], source, block);
        }
    }

    /// In the phis of `block`, what came from `old` now comes from `new`.
    pub fn rename_incoming(&mut self, block: Block, old: Block, new: Block) {
        let mut cursor = self.first_inst(block);
        while let Some(phi) = cursor.filter(|&inst| self.is_phi(inst)) {
            self.targets_mut(phi).iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
            cursor = self.next_inst(phi);
        }
    }

    /// A terminator must stay one, and a phi too.
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.data_mut(inst).op = op;
    }

    pub fn set_type(&mut self, inst: Inst, ty: Type) {
        self.data_mut(inst).ty = ty;
    }

    #[inline]
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        if self.flags(inst) != flags {
            self.data_mut(inst).flags = flags;
        }
    }

    pub fn set_name(&mut self, inst: Inst, name: Name) {
        self.insts[inst.index()].name = name;
    }

    #[inline]
    pub fn set_location(&mut self, inst: Inst, location: Option<Md>) {
        self.insts[inst.index()].location = location;
    }

    pub fn set_attachments(&mut self, inst: Inst, attachments: Attachments) {
        self.insts[inst.index()].attachments = attachments;
    }

    pub fn set_metadata(&mut self, inst: Inst, kind: Name, node: Option<Md>) {
        if self.metadata(inst, kind) != node {
            let others = self.cx.attachment_items(self.attachments(inst)).iter().copied().filter(|item| item.0 != kind);
            self.set_attachments(inst, self.cx.attachments(others.chain(node.map(|node| (kind, node)))));
        }
    }

    /// Keeps the metadata of the kinds for which `keep` holds.
    pub fn retain_metadata(&mut self, inst: Inst, keep: impl Fn(Name, Md) -> bool) {
        let items = self.cx.attachment_items(self.attachments(inst));
        if !items.iter().all(|&(kind, node)| keep(kind, node)) {
            let kept = items.iter().copied().filter(|&(kind, node)| keep(kind, node));
            self.set_attachments(inst, self.cx.attachments(kept));
        }
    }

    /// Adds a record after those that already stand at `position`.
    pub fn add_debug_record(&mut self, position: Position, record: DebugRecord) {
        let debug = self.debug.get_or_insert_default();
        match position {
            Position::Before(inst) => debug.before.entry(inst).or_default().push(record),
            Position::End(block) => debug.trailing.entry(block).or_default().push(record),
        }
    }

    /// Removes and returns the records that stand before an instruction.
    pub fn take_debug_records(&mut self, inst: Inst) -> Vec<DebugRecord> {
        self.debug.as_mut().and_then(|debug| debug.before.remove(&inst)).unwrap_or_default()
    }

    /// Rewrites every value that a debug record names.
    pub fn map_weak_values(&mut self, map: impl Fn(Value) -> Value) {
        let Some(debug) = &mut self.debug else { return };
        for record in debug.before.values_mut().chain(debug.trailing.values_mut()).flatten() {
            let address = record.assignment.as_mut().and_then(|assignment| assignment.1.as_mut());
            record.values.iter_mut().chain(address).for_each(|value| *value = map(*value));
        }
        let former = debug.former_operands.values_mut().flatten();
        debug.replaced.values_mut().chain(former).for_each(|value| *value = map(*value));
    }
}
