//! Copies a callee into the place of a call. Constants are folded on the way, and blocks that they cut off are skipped.

use super::locations::Relocator;
use super::scopes::Scopes;
use super::{exceptions, funclets};
use lanewright_analysis::View;
use lanewright_combine::fold_constants;
use lanewright_ir::{
    Attachments, AttrKind, Block, DebugRecordKind, EntityMap, Inst, Intrinsic, Name, Op, Position, Tail, Type, Value,
    ValueKind,
};
use lanewright_transform::Editor;
use smallvec::SmallVec;

struct Splice<'a> {
    callee: View<'a>,
    arguments: Vec<Value>,
    values: EntityMap<Inst, Option<Value>>,
    blocks: EntityMap<Block, Option<Block>>,
    /// The callee's blocks that are reached, in the order found.
    reached: Vec<Block>,
    /// The block that the copies go before.
    after: Block,
    relocator: Relocator<'a>,
    scopes: Option<Scopes<'a>>,
    /// The operands of the copied declarations of scopes.
    declared: Vec<Value>,
    keeps_tail_calls: bool,
    /// Each is the copy and its original.
    phis: Vec<(Inst, Inst)>,
    calls: Vec<(Inst, Inst)>,
    allocas: Vec<Inst>,
    has_dynamic_alloca: bool,
}

impl Splice<'_> {
    fn value(&self, value: Value) -> Option<Value> {
        match value.kind() {
            ValueKind::Inst(inst) => self.values[inst],
            ValueKind::Argument(index) => Some(self.arguments[index]),
            ValueKind::Constant(_) => Some(value),
        }
    }

    fn block(&mut self, f: &mut Editor, original: Block) -> Block {
        *self.blocks[original].get_or_insert_with(|| {
            self.reached.push(original);
            f.body.create_block()
        })
    }

    fn copy_records(&mut self, f: &mut Editor, original: Inst, block: Block) {
        for record in self.callee.body.debug_records(original) {
            let mut record = record.clone();
            for value in &mut record.values {
                *value = self
                    .value(self.callee.resolve_weak(*value))
                    .unwrap_or_else(|| f.cx.poison(self.callee.type_of(*value)).into());
            }
            if record.assignment.take().is_some() {
                record.kind = DebugRecordKind::Value;
            }
            if let Some(location) =
                self.relocator.location(Some(record.location)).filter(|_| self.relocator.keeps_debug_info())
            {
                f.body.add_debug_record(Position::End(block), lanewright_ir::DebugRecord { location, ..record });
            }
        }
    }

    fn copy_inst(&mut self, f: &mut Editor, inst: Inst, block: Block) {
        let (callee, mut op) = (self.callee.body, self.callee.op(inst));
        self.copy_records(f, inst, block);
        let sources = if callee.is_phi(inst) { &[] } else { callee.operands(inst) };
        let mut operands: SmallVec<[Value; 4]> =
            sources.iter().map(|&value| self.value(value).expect("a definition dominates its uses")).collect();
        let mut targets = if callee.is_phi(inst) { &[] } else { callee.targets(inst) };
        if operands.first().is_some_and(|first| first.is_constant()) {
            let chosen = || {
                f.cx.as_int(operands[0]).filter(|_| op == Op::Select).map(|condition| operands[2 - condition as usize])
            };
            self.values[inst] = fold_constants(f.view(), op, callee.flags(inst), callee.type_of(inst), &operands)
                .map(Value::from)
                .or_else(chosen);
            if self.values[inst].is_some() {
                return;
            }
            if matches!(op, Op::CondBr | Op::Switch) && f.cx.as_int(operands[0]).is_some() {
                let case = operands.iter().skip(1).position(|&case| case == operands[0]).map_or(0, |index| index + 1);
                targets =
                    &targets[if op == Op::Switch { case } else { usize::from(operands[0] == Value::FALSE) }..][..1];
                (op, operands) = (Op::Br, SmallVec::new());
            }
        }
        match op {
            Op::Intrinsic(Intrinsic::NoAliasScopeDecl, _) => {
                let Some(list) = self.scopes.as_mut().and_then(|scopes| scopes.redeclare(operands[0])) else { return };
                operands[0] = list;
                self.declared.push(list);
            }
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) if !f.view().is_alloca(operands[0]) => {
                return;
            }
            // The callee's frame is gone either way, which is all that `musttail` asks.
            Op::Call(call) | Op::Intrinsic(_, call)
                if matches!(f.cx.call_info(call).tail, Tail::Tail | Tail::MustTail) =>
            {
                let tail = if self.keeps_tail_calls { Tail::Tail } else { Tail::None };
                op = op.with_call(f.cx.edit_call(call, |info| info.tail = tail));
            }
            _ => {}
        }
        let copy = f.body.create_like(Some(callee), inst, &operands);
        f.body.set_op(copy, op);
        f.body.set_location(copy, self.relocator.location(callee.location(inst)));
        if callee.attachments(inst) != Attachments::NONE {
            f.body.retain_metadata(copy, |kind, _| {
                !matches!(kind, Name::ALIAS_SCOPE | Name::NOALIAS | Name::ASSIGN_ID)
                    && (kind != Name::PROF || op != Op::Br)
            });
            f.body.set_metadata(
                copy,
                Name::LOOP,
                callee.metadata(inst, Name::LOOP).map(|hints| self.relocator.loop_hints(hints)),
            );
        }
        self.scopes.iter_mut().for_each(|scopes| scopes.annotate(f, inst, copy));
        if !targets.is_empty() {
            let targets: SmallVec<[Block; 4]> = targets.iter().map(|&target| self.block(f, target)).collect();
            f.body.set_targets(copy, &targets);
        }
        let mut position = Position::End(block);
        match op {
            Op::Phi => self.phis.push((copy, inst)),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.calls.push((copy, inst)),
            Op::Alloca { .. } if callee.block_of(inst) == callee.entry() && operands[0].is_constant() => {
                position = Position::Before(f.first_inst(f.entry()).expect("a block has a terminator"));
                f.body.set_location(copy, None);
                self.allocas.push(copy);
            }
            Op::Alloca { .. } => self.has_dynamic_alloca = true,
            _ => {}
        }
        f.body.place(copy, position);
        self.values[inst] = Some(copy.into());
    }

    /// Returns the copies of the blocks, the entry first.
    fn copy_body(&mut self, f: &mut Editor) -> Vec<Block> {
        let callee = self.callee.body;
        self.block(f, callee.entry());
        let mut next = 0;
        while let Some(&original) = self.reached.get(next) {
            next += 1;
            let block = self.block(f, original);
            callee.insts(original).for_each(|inst| self.copy_inst(f, inst, block));
        }
        let copies: Vec<Block> = callee.blocks().filter_map(|block| self.blocks[block]).collect();
        copies.iter().for_each(|&block| f.body.place_block(block, Some(self.after)));
        for &(copy, original) in &self.phis {
            for (from, value) in callee.incoming(original) {
                let Some(from) = self.blocks[from] else { continue };
                // Of a decided branch one edge at most is left.
                let is_decided = f.op(f.terminator(from)) == Op::Br;
                if !is_decided || (f.successors(from) == [f.block_of(copy)] && !f.targets(copy).contains(&from)) {
                    f.body.add_entry(copy, from, self.value(value).expect("a definition dominates its uses"));
                }
            }
        }
        copies
    }
}

/// An argument passed by value gets the copy that the call would have made.
fn copy_by_value(f: &mut Editor, call: Inst, index: usize, allocas: &mut Vec<Inst>) -> Value {
    let (cx, argument, sets) = (f.cx, f.operand(call, index), f.view().call_attrs(call, |list| list.parameter(index)));
    let Some(ty) = sets.iter().find_map(|&attrs| cx.type_attr(attrs, AttrKind::ByVal)) else { return argument };
    let stated =
        sets.iter().filter_map(|&attrs| cx.int_attr(attrs, AttrKind::Align)).map(lanewright_ir::Align::of).max();
    let (align, pointer) = (cx.preferred_align(ty).max(stated.unwrap_or_default()), f.type_of(argument));
    let mut b = f.before(call);
    let copy = b.entry_alloca(ty, align);
    b.memcpy((copy, align), (argument, lanewright_ir::Align::ONE), b.int(Type::I64, cx.store_size(ty)));
    allocas.extend(copy.as_inst());
    b.cast(lanewright_ir::CastOp::AddrSpaceCast, copy, pointer)
}

/// Returns the calls that came with the body, each with its original.
pub(super) fn inline_call(f: &mut Editor, call: Inst, callee: View) -> Vec<(Inst, Inst)> {
    let (block, is_invoke, mut allocas) = (f.block_of(call), f.op(call).is_terminator(), Vec::new());
    let first_setup = f.previous_inst(call);
    let arguments: Vec<Value> =
        (0..callee.argument_count()).map(|index| copy_by_value(f, call, index, &mut allocas)).collect();
    let after = match f.next_inst(call) {
        Some(next) => f.split_block(next),
        None => f.split_predecessors(f.targets(call)[0], &[block]),
    };
    let mut splice = Splice {
        callee,
        arguments,
        values: EntityMap::with_len(callee.inst_bound()),
        blocks: EntityMap::with_len(callee.block_bound()),
        reached: Vec::new(),
        after,
        relocator: Relocator::new(callee.cx, f.location(call)),
        scopes: Scopes::new(f, callee),
        declared: Vec::new(),
        keeps_tail_calls: allocas.is_empty() && f.call_info(call).is_some_and(|info| info.tail == Tail::Tail),
        phis: Vec::new(),
        calls: Vec::new(),
        allocas,
        has_dynamic_alloca: false,
    };
    let blocks = splice.copy_body(f);
    let returns: Vec<Inst> =
        blocks.iter().map(|&block| f.terminator(block)).filter(|&end| f.op(end) == Op::Ret).collect();
    if is_invoke {
        exceptions::route_exceptions(f, call, &blocks, &splice.calls);
    }
    funclets::nest(f, call, &blocks, &splice.calls);
    splice.scopes.into_iter().for_each(|scopes| scopes.declare(f, call, &splice.declared));

    let resume_point = f.first_inst(after).expect("a block has a terminator");
    let mut start = first_setup.and_then(|inst| f.next_inst(inst)).or(f.first_inst(block)).unwrap_or(call);
    while f.view().is_alloca(start.into()) {
        start = f.next_inst(start).unwrap_or(call);
    }
    for &alloca in &splice.allocas {
        if !f.users(alloca).any(|user| f.op(user).intrinsic() == Some(Intrinsic::LifetimeStart)) && block != f.entry() {
            f.before(start).intrinsic(Intrinsic::LifetimeStart, Type::VOID, &[alloca.into()]);
            f.before(resume_point).intrinsic(Intrinsic::LifetimeEnd, Type::VOID, &[alloca.into()]);
        }
    }
    if splice.has_dynamic_alloca {
        let pointer = f.cx.pointer_type(f.cx.layout().alloca_space);
        let saved = f.before(call).intrinsic(Intrinsic::StackSave, pointer, &[]);
        f.before(resume_point).intrinsic(Intrinsic::StackRestore, Type::VOID, &[saved]);
    }

    let results: Vec<(Block, Value)> =
        returns.iter().filter_map(|&end| Some((f.block_of(end), *f.operands(end).first()?))).collect();
    for end in returns {
        f.body.set_operands(end, &[]);
        f.body.set_op(end, Op::Br);
        f.body.set_targets(end, &[after]);
    }
    let ty = f.type_of(call);
    let result = match results[..] {
        [] => f.poison_like(call),
        [(_, only)] => only,
        _ => f.at_end(after).phi(after, ty, &results).into(),
    };
    if is_invoke {
        f.drop_incoming(block, f.targets(call)[1]);
        f.before(call).br(blocks[0]);
    } else {
        f.body.set_target(f.terminator(block), 0, blocks[0]);
    }
    f.body.replace(call, result);
    f.merge_into_predecessor(blocks[0]);
    splice.calls
}
