//! Builds the body of one vector loop. Memory is accessed in the order of the program, and the rest is made on demand.

use super::accesses::{Guard, Layout, Planned};
use super::phis::Counter;
use super::plan::Plan;
use lanewright_analysis::{Factor, LoopForest, Sum};
use lanewright_ir::{BinOp, Block, Builder, Call, Flags, Inst, Intrinsic, List, Op, Type, Value};
use lanewright_transform::{CountedLoop, Editor, Expander, concatenate};
use rustc_hash::FxHashMap;

pub(super) struct Emitter<'a, 'f> {
    pub f: &'a mut Editor<'f>,
    pub loops: &'a LoopForest,
    pub plan: &'a Plan,
    pub counted: &'a CountedLoop,
    pub lanes: u32,
    /// The block before the loop, and its only one. Both end in a placeholder.
    pub before: Block,
    pub block: Block,
    /// The first round of this loop, and that of lane 0.
    pub first_round: Value,
    pub round: Value,
    pub vectors: FxHashMap<Value, Value>,
    /// For each delayed phi, the phi that holds its next value's vector from the time before.
    pub earlier: FxHashMap<Inst, Inst>,
    pub masks: FxHashMap<Block, Value>,
}

impl Emitter<'_, '_> {
    fn at(&mut self, inst: Inst) -> Builder<'_> {
        let location = self.f.location(inst);
        Builder { location, ..self.f.before_end(self.block) }
    }

    pub fn vector(&mut self, value: Value) -> Value {
        if let Some(&vector) = self.vectors.get(&value) {
            return vector;
        }
        let vector = match value.as_inst().filter(|inst| self.plan.widened.contains(inst)) {
            None => self.f.before_end(self.before).splat(value, self.lanes),
            Some(inst) => match self.plan.counters.get(&inst) {
                Some(Counter::Integer(sum)) => self.counter(sum),
                Some(Counter::Pointer(pointer)) => {
                    let offsets = self.counter(&pointer.offset);
                    self.at(inst).gep(Flags::NONE, Type::I8, pointer.base, &[offsets])
                }
                None if self.plan.delayed.contains(&inst) => self.delayed(inst),
                None if self.f.is_phi(inst) => self.choice(inst),
                None => self.operation(inst),
            },
        };
        self.vectors.insert(value, vector);
        vector
    }

    fn counter(&mut self, sum: &Sum) -> Value {
        let (round, lanes) = (Factor::round(self.counted.trips.id), self.lanes);
        let (ty, mut b) = (self.f.cx.vector_type(self.f.cx.int_type(sum.bits), lanes), self.f.before_end(self.before));
        let across =
            sum.step(round).times(&Sum::factor(Factor::Lane, sum.bits)).expect("the lane takes the round's place");
        let step = sum.step(round).times_number(lanes.into()).expect("the sum is not exact");
        let [first, step] =
            [across.plus(sum), step].map(|sum| Expander::at_round(self.first_round).sum(&mut b, &sum, ty));
        let phi = b.phi(self.block, ty, &[(self.before, first)]);
        let next = self.f.before_end(self.block).binary(BinOp::Add, phi.into(), step);
        self.f.body.add_entry(phi, self.block, next);
        phi.into()
    }

    fn delayed(&mut self, phi: Inst) -> Value {
        let next = self.vector(self.f.incoming_from(phi, self.counted.latch).expect("the latch leads to the header"));
        let (earlier, lanes) = (self.earlier[&phi], self.lanes);
        self.f.body.add_entry(earlier, self.block, next);
        self.at(phi).shuffle(earlier.into(), next, &Vec::from_iter(lanes - 1..2 * lanes - 1))
    }

    /// The lanes whose rounds go from one block to another.
    fn edge_mask(&mut self, from: Block, to: Block) -> Value {
        let (branch, reached) = (self.f.terminator(from), self.mask(from));
        let &[if_true, if_false] = self.f.targets(branch) else { return reached };
        if !self.plan.branches.contains(&branch) || if_true == if_false {
            return reached;
        }
        let condition = self.vector(self.f.operand(branch, 0));
        let mut b = self.at(branch);
        let taken = if if_true == to { condition } else { b.not(condition) };
        b.logical_and(reached, taken)
    }

    fn mask(&mut self, block: Block) -> Value {
        if let Some(&mask) = self.masks.get(&block) {
            return mask;
        }
        let is_conditional = self.plan.conditional.contains(&block);
        let mut mask = self.f.cx.int(self.f.cx.vector_type(Type::I1, self.lanes), !is_conditional).into();
        for from in self.f.predecessors(block).to_vec().into_iter().filter(|_| is_conditional) {
            let edge = self.edge_mask(from, block);
            mask = self.f.before_end(self.block).logical_or(mask, edge);
        }
        self.masks.insert(block, mask);
        mask
    }

    fn choice(&mut self, phi: Inst) -> Value {
        let entries: Vec<(Block, Value)> = self.f.incoming(phi).collect();
        let mut chosen = self.vector(entries[0].1);
        for &(from, value) in &entries[1..] {
            let (mask, vector) = (self.edge_mask(from, self.f.block_of(phi)), self.vector(value));
            chosen = self.at(phi).select(mask, vector, chosen);
        }
        chosen
    }

    fn operation(&mut self, inst: Inst) -> Value {
        let (op, mut operands, id) = (self.f.op(inst), self.f.operands(inst).to_vec(), self.counted.trips.id);
        for (index, operand) in operands.iter_mut().enumerate() {
            let is_flag =
                index == 1 && matches!(op.intrinsic(), Some(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz));
            let stays_scalar = is_flag || matches!(op, Op::Gep(_)) && self.loops.is_invariant(self.f, id, *operand);
            if !stays_scalar {
                *operand = self.vector(*operand);
            }
        }
        if matches!(op, Op::Gep(_)) && operands.iter().all(|&operand| !self.f.cx.is_vector(self.f.type_of(operand))) {
            operands[0] = self.vector(operands[0]);
        }
        // Partial sums may overflow where the sum in order does not.
        let is_sum = self.plan.reductions.iter().any(|reduction| reduction.chain.contains(&inst));
        let flags = self.f.flags(inst).without(Flags::POISONING.without(Flags::FAST).when(is_sum));
        let ty = self.f.cx.vector_type(self.f.type_of(inst), self.lanes);
        self.at(inst).emit(op.with_call(Call::PLAIN), flags, ty, &operands)
    }

    /// The address of an access in lane 0, plus some elements.
    fn address(&mut self, planned: &Planned, elements: i64) -> Value {
        let (pointer, bytes) = (&planned.access.pointer, elements * self.f.cx.store_size(planned.ty) as i64);
        let (offset, expander) = (pointer.offset.clone().plus_number(bytes.into()), Expander::at_round(self.round));
        expander.pointer(&mut self.at(planned.access.inst), pointer.base, &offset)
    }

    fn adjacent(&mut self, planned: &Planned, stored: Option<Value>) -> Value {
        let (inst, lanes, is_backward) = (planned.access.inst, self.lanes, planned.layout == Layout::Backward);
        let order = Vec::from_iter((0..lanes).map(|lane| if is_backward { lanes - 1 - lane } else { lane }));
        let pointer = self.address(planned, -i64::from(order[0]));
        let mask = self.mask(if planned.guard == Guard::None { self.counted.header } else { self.f.block_of(inst) });
        let (ty, mut b) = (self.f.cx.vector_type(planned.ty, lanes), self.at(inst));
        let (mask, align) = (b.swizzle(mask, &order), planned.align.at_offset(b.cx.store_size(planned.ty)));
        let Some(stored) = stored.map(|stored| b.swizzle(stored, &order)) else {
            let loaded = b.masked_load(pointer, align, mask, b.cx.poison(ty).into());
            return b.swizzle(loaded, &order);
        };
        if planned.guard != Guard::Blended {
            return b.masked_store(stored, pointer, align, mask).into();
        }
        let old = b.load(ty, pointer, align);
        let blended = b.select(mask, stored, old);
        b.store(blended, pointer, align).into()
    }

    fn lane_by_lane(&mut self, planned: &Planned, stored: Option<Value>) -> Value {
        let (inst, lanes, round) = (planned.access.inst, self.lanes, Factor::round(self.counted.trips.id));
        let pointers = self.f.operand(inst, usize::from(stored.is_some()));
        let (first, step) = match planned.layout {
            Layout::Scattered => (self.vector(pointers), None),
            _ => {
                let step = planned.access.pointer.offset.step(round);
                (self.address(planned, 0), Some(Expander::default().scalar(&mut self.f.before_end(self.before), &step)))
            }
        };
        let mut b = self.at(inst);
        let (mut pointer, mut result) = (first, b.cx.poison(b.cx.vector_type(planned.ty, lanes)).into());
        for lane in 0..lanes {
            pointer = match step {
                None => b.extract_lane(first, lane),
                Some(step) if lane > 0 => b.gep(Flags::NONE, Type::I8, pointer, &[step]),
                Some(_) => first,
            };
            if let Some(stored) = stored {
                let value = b.extract_lane(stored, lane);
                b.store(value, pointer, planned.align);
            } else {
                let value = b.load(planned.ty, pointer, planned.align);
                result = b.insert_lane(result, value, lane);
            }
        }
        result
    }

    fn store_records(&mut self, planned: &Planned, (period, column): (u32, u32), members: &[Inst]) {
        let (lanes, mut columns) = (self.lanes, vec![Value::TRUE; period as usize]);
        for &member in members {
            if let Some(Layout::Interleaved { column, .. }) = self.plan.access(member).map(|member| &member.layout) {
                columns[*column as usize] = self.vector(self.f.operand(member, 0));
            }
        }
        let pointer = self.address(planned, -i64::from(column));
        let mut b = self.at(planned.access.inst);
        let all = concatenate(&mut b, &columns);
        let records = b.swizzle(all, &Vec::from_iter((0..period * lanes).map(|at| at % period * lanes + at / period)));
        b.store(records, pointer, planned.align.at_offset(b.cx.store_size(planned.ty)));
    }

    pub fn access(&mut self, planned: &Planned) {
        let (inst, lanes, align) = (planned.access.inst, self.lanes, planned.align);
        let stored = planned.access.is_write.then(|| self.vector(self.f.operand(inst, 0)));
        let result = match (&planned.layout, stored) {
            (Layout::Forward | Layout::Backward, _) => self.adjacent(planned, stored),
            (Layout::Strided | Layout::Scattered, _) => self.lane_by_lane(planned, stored),
            (Layout::Same, Some(stored)) => {
                let pointer = self.address(planned, 0);
                let mut b = self.at(inst);
                let last = b.extract_lane(stored, lanes - 1);
                b.store(last, pointer, align).into()
            }
            // No store of the loop touches it.
            (Layout::Same, None) => {
                let (from, mut b) = (&planned.access.pointer, self.f.before_end(self.before));
                let pointer = Expander::default().pointer(&mut b, from.base, &from.offset);
                let scalar = b.load(planned.ty, pointer, align);
                b.splat(scalar, lanes)
            }
            (&Layout::Interleaved { period, column, ref members, .. }, Some(_)) => {
                if members.last() == Some(&inst) {
                    self.store_records(planned, (period, column), members);
                }
                return;
            }
            // The members' loads are alike, and merge unless a store parts them.
            (&Layout::Interleaved { period, column, width, .. }, None) => {
                let pointer = self.address(planned, -i64::from(column));
                let mut b = self.at(inst);
                let (ty, size) = (b.cx.vector_type(planned.ty, lanes), b.cx.store_size(planned.ty));
                // The last piece ends with the last element that is accessed.
                let starts: Vec<u32> =
                    (0..period).map(|piece| (piece * lanes).min((lanes - 1) * period + width - lanes)).collect();
                let load = |&start: &u32| {
                    let piece = b.offset(Flags::NONE, pointer, i64::from(start) * size as i64);
                    b.load(ty, piece, align.at_offset(size))
                };
                let pieces: Vec<Value> = starts.iter().map(load).collect();
                let place = |element: u32| {
                    let piece = starts.iter().position(|&start| (start..start + lanes).contains(&element));
                    piece.map_or(List::POISON_LANE, |piece| piece as u32 * lanes + element - starts[piece])
                };
                let all = concatenate(&mut b, &pieces);
                b.swizzle(all, &Vec::from_iter((0..lanes).map(|lane| place(lane * period + column))))
            }
        };
        self.vectors.insert(inst.into(), result);
    }
}
