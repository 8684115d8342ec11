//! A function's body: its blocks and instructions, and how to read them. `edit` holds every way to change them.
//!
//! Use lists and predecessor lists are always exact. Blocks and instructions are doubly linked lists through arenas.

mod compact;
mod edit;
mod salvage;
mod symbolic;

use crate::debug_record::DebugRecords;
use crate::{
    Align, Attachments, AttrKind, Block, CallInfo, Context, DebugRecord, Entity, Flags, GlobalId, Inst, Md, Name, Op,
    Type, Value, ValueKind,
};
use smallvec::SmallVec;
use std::sync::Arc;

/// Ends a use list, and marks an instruction without targets.
const NONE: u32 = u32::MAX;

#[derive(Clone)]
struct InstData {
    op: Op,
    flags: Flags,
    erased: bool,
    ty: Type,
    /// Where the operands start in the pool.
    start: u32,
    count: u32,
    targets: u32,
    first_use: u32,
    block: Option<Block>,
    previous: Option<Inst>,
    next: Option<Inst>,
    location: Option<Md>,
    attachments: Attachments,
    name: Name,
}

#[derive(Clone, Default)]
struct BlockData {
    name: Name,
    first: Option<Inst>,
    last: Option<Inst>,
    previous: Option<Block>,
    next: Option<Block>,
    placed: bool,
    address_taken: bool,
    predecessors: SmallVec<[Block; 4]>,
}

#[derive(Clone)]
struct ArgumentData {
    ty: Type,
    name: Name,
    first_use: u32,
}

/// An operand's place in the use list of its value.
#[derive(Clone, Copy)]
struct Link {
    user: Option<Inst>,
    previous: u32,
    next: u32,
}

/// An operand, seen from its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Inst,
    pub index: usize,
}

/// Where an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    End(Block),
}

#[derive(Clone)]
pub struct Body {
    cx: Arc<Context>,
    arguments: Vec<ArgumentData>,
    insts: Vec<InstData>,
    blocks: Vec<BlockData>,
    operands: Vec<Value>,
    links: Vec<Link>,
    targets: Vec<SmallVec<[Block; 4]>>,
    first_block: Option<Block>,
    last_block: Option<Block>,
    placed_insts: usize,
    edits: u64,
    flow_edits: u64,
    debug: Option<Box<DebugRecords>>,
    symbolic: symbolic::KeptList,
}

impl Body {
    /// A body with no blocks yet.
    pub fn new(cx: &Arc<Context>, parameters: &[Type]) -> Body {
        Body {
            cx: Arc::clone(cx),
            arguments: parameters.iter().map(|&ty| ArgumentData { ty, name: Name::EMPTY, first_use: NONE }).collect(),
            insts: Vec::new(),
            blocks: Vec::new(),
            operands: Vec::new(),
            links: Vec::new(),
            targets: Vec::new(),
            first_block: None,
            last_block: None,
            placed_insts: 0,
            edits: 0,
            flow_edits: 0,
            debug: None,
            symbolic: Default::default(),
        }
    }

    #[inline]
    pub fn cx(&self) -> &Arc<Context> {
        &self.cx
    }

    #[inline]
    fn data(&self, inst: Inst) -> &InstData {
        &self.insts[inst.index()]
    }

    #[inline]
    fn block_data(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }

    /// Grows with every change.
    pub fn edit_count(&self) -> u64 {
        self.edits
    }

    /// Grows with every change to the control-flow graph.
    pub fn flow_edit_count(&self) -> u64 {
        self.flow_edits
    }

    /// The number of instructions that are in a block.
    pub fn inst_count(&self) -> usize {
        self.placed_insts
    }

    /// One more than the greatest index of an instruction.
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// One more than the greatest index of a block.
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    pub fn argument_count(&self) -> usize {
        self.arguments.len()
    }

    pub fn argument_name(&self, index: usize) -> Name {
        self.arguments[index].name
    }

    pub fn entry(&self) -> Block {
        self.first_block.expect("a body has a block")
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(self.first_block, |&block| self.next_block(block))
    }

    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.block_data(block).next
    }

    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.block_data(block).previous
    }

    /// Whether the block is in the function: placed, and not erased.
    #[inline]
    pub fn has_block(&self, block: Block) -> bool {
        self.block_data(block).placed
    }

    pub fn block_name(&self, block: Block) -> Name {
        self.block_data(block).name
    }

    /// Whether a `blockaddress` names the block.
    pub fn is_address_taken(&self, block: Block) -> bool {
        self.block_data(block).address_taken
    }

    /// One entry for each edge.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.block_data(block).predecessors
    }

    /// One entry for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        // Only phis and terminators have targets.
        self.last_inst(block).filter(|&last| !self.is_phi(last)).map_or(&[], |last| self.targets(last))
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        std::iter::successors(self.last_inst(block), |&inst| self.previous_inst(inst))
    }

    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + '_ {
        self.blocks().flat_map(|block| self.insts(block))
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        self.insts(block).take_while(|&inst| self.is_phi(inst))
    }

    pub fn first_non_phi(&self, block: Block) -> Option<Inst> {
        self.insts(block).find(|&inst| !self.is_phi(inst))
    }

    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.block_data(block).first
    }

    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.block_data(block).last
    }

    #[inline]
    pub fn try_terminator(&self, block: Block) -> Option<Inst> {
        self.last_inst(block).filter(|&inst| self.op(inst).is_terminator())
    }

    /// Of a finished block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.last_inst(block).expect("a block ends in a terminator")
    }

    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.data(inst).next
    }

    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.data(inst).previous
    }

    /// The position just after an instruction.
    pub fn after(&self, inst: Inst) -> Position {
        self.next_inst(inst).map_or(Position::End(self.block_of(inst)), Position::Before)
    }

    /// Whether the instruction is in a block: placed, and not erased.
    #[inline]
    pub fn is_placed(&self, inst: Inst) -> bool {
        self.data(inst).block.is_some()
    }

    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.data(inst).block.expect("the instruction is in a block")
    }

    pub fn block_at(&self, position: Position) -> Block {
        match position {
            Position::Before(inst) => self.block_of(inst),
            Position::End(block) => block,
        }
    }

    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.data(inst).op
    }

    #[inline]
    pub fn is_phi(&self, inst: Inst) -> bool {
        matches!(self.data(inst).op, Op::Phi)
    }

    #[inline]
    pub fn flags(&self, inst: Inst) -> Flags {
        self.data(inst).flags
    }

    #[inline]
    pub fn type_of(&self, value: impl Into<Value>) -> Type {
        match value.into().kind() {
            ValueKind::Inst(inst) => self.data(inst).ty,
            ValueKind::Argument(index) => self.arguments[index].ty,
            ValueKind::Constant(constant) => self.cx.constant_type(constant),
        }
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        let data = self.data(inst);
        &self.operands[data.start as usize..][..data.count as usize]
    }

    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index]
    }

    /// The operation and operands of the instruction that gives `value`, if one does.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        value.as_inst().map(|inst| (self.op(inst), self.operands(inst)))
    }

    /// A terminator's successors, or the blocks that a phi's operands come from.
    #[inline]
    pub fn targets(&self, inst: Inst) -> &[Block] {
        self.targets.get(self.data(inst).targets as usize).map_or(&[], |targets| targets)
    }

    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Block, Value)> + '_ {
        self.targets(phi).iter().copied().zip(self.operands(phi).iter().copied())
    }

    pub fn incoming_from(&self, phi: Inst, predecessor: Block) -> Option<Value> {
        self.targets(phi).iter().position(|&block| block == predecessor).map(|index| self.operand(phi, index))
    }

    #[inline]
    fn first_use(&self, value: Value) -> u32 {
        match value.kind() {
            ValueKind::Inst(inst) => self.data(inst).first_use,
            ValueKind::Argument(index) => self.arguments[index].first_use,
            ValueKind::Constant(_) => NONE,
        }
    }

    #[inline]
    fn use_slots(&self, value: Value) -> impl Iterator<Item = (u32, Inst)> + '_ {
        let mut slot = self.first_use(value);
        std::iter::from_fn(move || {
            let link = self.links.get(slot as usize)?;
            Some((std::mem::replace(&mut slot, link.next), link.user?))
        })
    }

    /// The newest use comes first. Constants have no use list.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + '_ {
        self.use_slots(value.into()).map(|(slot, user)| Use { user, index: (slot - self.data(user).start) as usize })
    }

    /// One entry for each use.
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = Inst> + '_ {
        self.use_slots(value.into()).map(|(_, user)| user)
    }

    #[inline]
    pub fn is_unused(&self, value: impl Into<Value>) -> bool {
        self.first_use(value.into()) == NONE
    }

    #[inline]
    pub fn has_one_use(&self, value: impl Into<Value>) -> bool {
        self.links.get(self.first_use(value.into()) as usize).is_some_and(|link| link.next == NONE)
    }

    /// The block where a use takes place: for a phi, the one that the value comes from.
    #[inline]
    pub fn block_of_use(&self, at: Use) -> Block {
        if self.is_phi(at.user) { self.targets(at.user)[at.index] } else { self.block_of(at.user) }
    }

    pub fn name(&self, inst: Inst) -> Name {
        self.data(inst).name
    }

    /// A node that [`Context::location`] reads.
    #[inline]
    pub fn location(&self, inst: Inst) -> Option<Md> {
        self.data(inst).location
    }

    /// All metadata but the location.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> Attachments {
        self.data(inst).attachments
    }

    #[inline]
    pub fn metadata(&self, inst: Inst, kind: Name) -> Option<Md> {
        self.cx.attachment_items(self.attachments(inst)).iter().find(|item| item.0 == kind).map(|item| item.1)
    }

    #[inline]
    pub fn call_info(&self, inst: Inst) -> Option<&CallInfo> {
        self.op(inst).call().map(|call| self.cx.call_info(call))
    }

    /// Of a `call`, `invoke` or `callbr`. A modelled intrinsic has none.
    #[inline]
    pub fn callee(&self, inst: Inst) -> Option<Value> {
        let has_callee = matches!(self.op(inst), Op::Call(_) | Op::Invoke(_) | Op::CallBr(_));
        if has_callee { self.operands(inst).last().copied() } else { None }
    }

    /// The global that is called, whether or not its type fits the call.
    #[inline]
    pub fn called_global(&self, inst: Inst) -> Option<GlobalId> {
        self.cx.as_global(self.callee(inst)?)
    }

    /// The arguments of a call of any kind, without bundles and callee.
    #[inline]
    pub fn call_arguments(&self, inst: Inst) -> &[Value] {
        let operands = self.operands(inst);
        let bundled: u32 = self.call_info(inst).map_or(0, |info| info.bundles.iter().map(|bundle| bundle.1).sum());
        &operands[..operands.len() - bundled as usize - usize::from(self.callee(inst).is_some())]
    }

    /// The `align` attribute of a call's argument.
    pub fn argument_align(&self, call: Inst, index: usize) -> Align {
        let attrs = self.call_info(call).map(|info| info.attrs.parameter(index)).unwrap_or_default();
        self.cx.int_attr(attrs, AttrKind::Align).map_or(Align::ONE, Align::of)
    }

    pub fn has_debug_records(&self) -> bool {
        self.debug.is_some()
    }

    /// The records that stand just before an instruction.
    pub fn debug_records(&self, inst: Inst) -> &[DebugRecord] {
        self.debug.as_ref().and_then(|debug| debug.before.get(&inst)).map_or(&[], |records| records)
    }

    /// What a value that a debug record names has become: its replacement, or poison if it is gone.
    pub fn resolve_weak(&self, mut value: Value) -> Value {
        while let Some(inst) = value.as_inst().filter(|&inst| self.data(inst).erased) {
            let replacement = self.debug.as_ref().and_then(|debug| debug.replaced.get(&inst).copied());
            value = replacement.unwrap_or_else(|| self.cx.poison(self.type_of(inst)).into());
        }
        value
    }
}

#[test]
fn an_instruction_fills_one_cache_line() {
    assert!(size_of::<InstData>() <= 64);
}
