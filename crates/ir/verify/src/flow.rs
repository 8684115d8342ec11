//! Blocks, edges, phis, dominance, and where exceptions may land.

use crate::Checked;
use lanewright_analysis::DominatorTree;
use lanewright_ir::{Block, Body, EntityMap, GlobalId, Globals, Inst, Op, Type, Value, ValueKind};
use smallvec::SmallVec;

/// What must hold before the graph can be walked.
pub fn shape(globals: &Globals, id: GlobalId, body: &Body) -> Checked {
    let cx = body.cx();
    let arguments = (0..body.argument_count()).map(|index| body.type_of(Value::argument(index)));
    require!(arguments.eq(cx.signature(globals[id].ty).1.iter().copied()), "the arguments do not fit the type");
    let is_naked =
        globals[id].function().is_some_and(|info| cx.has_attr(info.attrs.function, lanewright_ir::AttrKind::Naked));
    let is_used = |index| !body.is_unused(Value::argument(index));
    require!(!is_naked || !(0..body.argument_count()).any(is_used), "a naked function cannot use its arguments");
    require!(body.blocks().next().is_some(), "the function has no block");
    require!(body.predecessors(body.entry()).is_empty(), "the entry block has a predecessor");
    require!(!body.is_address_taken(body.entry()), "the entry block has its address taken");
    for block in body.blocks() {
        let name = || format!("`{}` ({block:?})", cx.name_text(body.block_name(block)));
        require!(body.try_terminator(block).is_some(), "the block {} has no terminator", name());
        let mut neighbours = body.successors(block).iter().chain(body.predecessors(block));
        require!(neighbours.all(|&other| body.has_block(other)), "the block {} has an edge to none", name());
    }
    Ok(())
}

/// Is shown a body's instructions in order.
pub struct Flow<'a> {
    body: &'a Body,
    dominators: Option<DominatorTree>,
    is_seen: EntityMap<Inst, bool>,
    /// Of the block whose phis are being checked.
    sorted_predecessors: Vec<Block>,
    landing_type: Option<Type>,
}

impl<'a> Flow<'a> {
    pub fn new(body: &'a Body) -> Self {
        Flow {
            body,
            dominators: (body.block_bound() > 1).then(|| DominatorTree::new(body)),
            is_seen: EntityMap::with_len(body.inst_bound()),
            sorted_predecessors: Vec::new(),
            landing_type: None,
        }
    }

    #[inline]
    pub fn instruction(&mut self, inst: Inst) -> Checked {
        let (body, op) = (self.body, self.body.op(inst));
        require!(!op.is_terminator() || body.next_inst(inst).is_none(), "a terminator is in the middle of a block");
        if matches!(op, Op::Phi) {
            self.phi(inst)?;
        } else if op.is_pad() || matches!(op, Op::Invoke(_) | Op::Resume | Op::CleanupRet | Op::CatchRet) {
            self.exception(inst)?;
        }
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            if let ValueKind::Inst(definition) = operand.kind() {
                require!(body.is_placed(definition), "operand {index} is not in the function");
                require!(
                    self.dominates(definition, inst, index) || self.is_metadata(inst, index),
                    "the definition of operand {index} does not dominate its use"
                );
            }
        }
        self.is_seen[inst] = true;
        Ok(())
    }

    #[inline]
    fn dominates(&self, definition: Inst, user: Inst, index: usize) -> bool {
        let body = self.body;
        let (home, is_phi) = (body.block_of(definition), body.is_phi(user));
        let place = if is_phi { body.targets(user)[index] } else { body.block_of(user) };
        let is_on_edge = matches!(body.op(definition), Op::Invoke(_));
        if home == place && !is_on_edge && (is_phi || self.is_seen[definition]) {
            return true;
        }
        let Some(tree) = &self.dominators else { return false };
        if !tree.is_reachable(place) {
            return true;
        }
        if is_on_edge {
            let normal = body.targets(definition)[0];
            let is_that_edge = is_phi && home == place && body.block_of(user) == normal;
            return is_that_edge || (tree.is_reachable(home) && tree.edge_dominates(body, home, normal, place));
        }
        home != place && tree.is_reachable(home) && tree.dominates(home, place)
    }

    /// Whether an operand is a value wrapped as metadata, which may be named anywhere.
    #[cold]
    fn is_metadata(&self, inst: Inst, index: usize) -> bool {
        let is_call = matches!(self.body.op(inst), Op::Call(_));
        let info = self.body.call_info(inst).filter(|_| is_call);
        info.is_some_and(|info| self.body.cx().signature(info.ty).1.get(index) == Some(&Type::METADATA))
    }

    fn phi(&mut self, phi: Inst) -> Checked {
        let body = self.body;
        let predecessors = body.predecessors(body.block_of(phi));
        match body.previous_inst(phi) {
            Some(previous) => require!(body.is_phi(previous), "a phi comes after an instruction that is not one"),
            None => {
                self.sorted_predecessors.clear();
                self.sorted_predecessors.extend(predecessors);
                self.sorted_predecessors.sort_unstable();
            }
        }
        let mut entries: SmallVec<[(Block, Value); 8]> = body.incoming(phi).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        let blocks = entries.iter().map(|entry| &entry.0);
        require!(blocks.eq(&self.sorted_predecessors), "a phi needs one entry for each edge into its block");
        let agrees = |pair: &[(Block, Value)]| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1;
        require!(entries.windows(2).all(agrees), "a phi has two values for one predecessor");
        Ok(())
    }

    fn pad_of(&self, block: Block) -> Option<Op> {
        self.body.first_non_phi(block).map(|first| self.body.op(first)).filter(|op| op.is_pad())
    }

    fn exception(&mut self, inst: Inst) -> Checked {
        let body = self.body;
        let (op, block, targets) = (body.op(inst), body.block_of(inst), body.targets(inst));
        let parent = body.operands(inst).first().and_then(|&value| body.definition(value)).map(|found| found.0);
        let is_in_funclet =
            || matches!(parent, Some(Op::CatchPad | Op::CleanupPad)) || body.cx().is_zero(body.operand(inst, 0));
        let is_funclet = |&target: &Block| matches!(self.pad_of(target), Some(Op::CleanupPad | Op::CatchSwitch { .. }));
        match op {
            Op::Invoke(_) => require!(self.pad_of(targets[1]).is_some(), "an invoke must unwind to a pad"),
            Op::CatchRet => require!(parent == Some(Op::CatchPad), "a catchret must leave a catchpad"),
            Op::CleanupRet => {
                require!(parent == Some(Op::CleanupPad), "a cleanupret must leave a cleanuppad");
                require!(targets.iter().all(is_funclet), "a cleanupret must unwind to a funclet's pad");
            }
            Op::CatchPad => require!(matches!(parent, Some(Op::CatchSwitch { .. })), "a catchpad needs a catchswitch"),
            Op::CleanupPad => require!(is_in_funclet(), "the parent must be a pad or `none`"),
            Op::CatchSwitch { has_unwind } => {
                let (unwind, handlers) = targets.split_at(has_unwind.into());
                require!(is_in_funclet(), "the parent must be a pad or `none`");
                require!(unwind.iter().all(is_funclet), "a catchswitch must unwind to a funclet's pad");
                let catches = |&handler: &Block| self.pad_of(handler) == Some(Op::CatchPad);
                require!(!handlers.is_empty() && handlers.iter().all(catches), "the handlers must be catchpads");
            }
            _ => {
                let ty = body.type_of(if op == Op::Resume { body.operand(inst, 0) } else { inst.into() });
                require!(*self.landing_type.get_or_insert(ty) == ty, "a function's exceptions must have one type");
            }
        }
        if op.is_pad() {
            require!(body.first_non_phi(block) == Some(inst), "a pad must come first in its block");
            require!(block != body.entry(), "a pad cannot be in the entry block");
            for &from in body.predecessors(block) {
                let edge = body.terminator(from);
                let unwinds = match body.op(edge) {
                    Op::CatchSwitch { .. } if op == Op::CatchPad => body.operand(inst, 0) == edge.into(),
                    Op::Invoke(_) => body.targets(edge).first() != Some(&block) && op != Op::CatchPad,
                    other => matches!(other, Op::CleanupRet | Op::CatchSwitch { .. }),
                };
                require!(unwinds, "a pad can be reached only by unwinding");
            }
        }
        Ok(())
    }
}
