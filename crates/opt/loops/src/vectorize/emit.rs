//! Builds the body of one vector loop. Memory is accessed in the order of the program, and the rest is made on demand.

use super::accesses::{Guard, Layout, Planned};
use super::expansion::Expansion;
use super::phis::Counter;
use super::plan::Plan;
use lanewright_analysis::{Factor, LoopForest, Sum};
use lanewright_ir::{
    Align, BinOp, Block, Builder, Call, CastOp, Flags, Inst, IntPred, Intrinsic, List, Op, Type, Value,
};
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
    /// For each interleaved load, the vectors that hold its records.
    pub loaded_records: FxHashMap<Inst, Vec<Value>>,
    pub masked_stores: Vec<MaskedStore>,
}

pub(super) struct MaskedStore {
    store: Inst,
    stored: Value,
    pointer: Value,
    align: Align,
    mask: Value,
}

impl MaskedStore {
    /// Without mask registers, it takes some CPUs ten times as long as a plain one. Over many lanes, these tests are easy
    /// to predict whether the data come in runs or at random.
    pub fn test_for_all_and_none(self, f: &mut Editor, lanes: u32) {
        let (head, ty) = (f.block_of(self.store), f.cx.int_type(lanes));
        let mixed = f.split_block(self.store);
        let rest = f.split_block(f.next_inst(self.store).expect("a store ends no block"));
        let (whole, jump) = (f.body.add_block_after(head), f.terminator(head));
        let mut b = Builder { location: f.location(self.store), ..f.at_end(whole) };
        b.store(self.stored, self.pointer, self.align);
        b.br(rest);
        let mut b = f.before(jump);
        let mask = b.freeze(self.mask);
        let bits = b.cast(CastOp::BitCast, mask, ty);
        b.switch(bits, mixed, &[(b.cx.int(ty, 0), rest), (b.cx.int(ty, -1), whole)]);
        f.body.erase(jump);
    }
}

fn is_address_step(f: &Editor, inst: Inst) -> bool {
    match f.op(inst) {
        Op::Gep(_) => true,
        Op::Cast(CastOp::SExt | CastOp::ZExt) => f.type_of(f.operand(inst, 0)) != Type::I1,
        _ => false,
    }
}

impl Emitter<'_, '_> {
    pub fn at(&mut self, inst: Inst) -> Builder<'_> {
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
        let is_exit = !self.loops.contains(self.counted.trips.id, to);
        if !(is_exit || self.plan.branches.contains(&branch)) || self.f.targets(branch).iter().all(|&next| next == to) {
            return reached;
        }
        let (subject, is_first) = (self.vector(self.f.operand(branch, 0)), self.f.targets(branch)[0] == to);
        let taken = if self.f.op(branch) == Op::Switch {
            // The default is taken where no case leads elsewhere.
            let cases = Vec::from_iter(self.f.incoming(branch).skip(1).filter(|case| (case.0 == to) != is_first));
            let (lanes, mut b) = (self.lanes, self.at(branch));
            let none = b.int(b.cx.vector_type(Type::I1, lanes), 0);
            let matches = cases.into_iter().fold(none, |matches, (_, case)| {
                let case = b.splat(case, lanes);
                let is_equal = b.icmp(IntPred::Eq, subject, case);
                b.binary(BinOp::Or, matches, is_equal)
            });
            if is_first { b.not(matches) } else { matches }
        } else if is_first {
            subject
        } else {
            self.at(branch).not(subject)
        };
        self.at(branch).logical_and(reached, taken)
    }

    /// Whether some lane may leave by a search. The lanes after it may be poison, which at worst leaves more rounds to
    /// the old loop.
    pub fn any_leaves(&mut self) -> Option<Inst> {
        let mut leaving = None;
        for &branch in &self.plan.searches {
            let is_exit = |block: &Block| !self.loops.contains(self.counted.trips.id, *block);
            let exit = self.f.targets(branch).iter().copied().find(is_exit).expect("a search leaves");
            let mask = self.edge_mask(self.f.block_of(branch), exit);
            let mut b = self.at(branch);
            let mask = b.freeze(mask);
            leaving = Some(leaving.map_or(mask, |leaving| b.binary(BinOp::Or, leaving, mask)));
        }
        let (leaving, mut b) = (leaving?, self.f.before_end(self.block));
        Some(b.insert(Op::Intrinsic(Intrinsic::ReduceOr, Call::PLAIN), Type::I1, &[leaving]))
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
            // A choice that no round changes becomes a branch, which is cheaper than a blend.
            let may_stay = matches!(op, Op::Gep(_)) || (op, index) == (Op::Select, 0) && self.f.gang().is_none();
            let stays_scalar = is_flag || may_stay && self.loops.is_invariant(self.f, id, *operand);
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
        self.emit_like(inst, flags, &operands)
    }

    /// The operation of a scalar instruction, on vectors.
    pub fn emit_like(&mut self, inst: Inst, flags: Flags, operands: &[Value]) -> Value {
        let (op, ty) = (self.f.op(inst), self.f.cx.vector_type(self.f.type_of(inst), self.lanes));
        match Expansion::of(self.f, inst) {
            Some(expansion) => expansion.emit(&mut self.at(inst), operands[0], ty),
            None => self.at(inst).emit(op.with_call(Call::PLAIN), flags, ty, operands),
        }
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
        if planned.guard == Guard::None {
            return self.store_in_order(inst, stored, pointer, align, is_backward);
        }
        if planned.guard != Guard::Blended {
            let store = b.masked_store(stored, pointer, align, mask);
            self.masked_stores.extend((!mask.is_constant()).then_some(MaskedStore {
                store,
                stored,
                pointer,
                align,
                mask,
            }));
            return store.into();
        }
        let old = b.load(ty, pointer, align);
        let blended = b.select(mask, stored, old);
        self.store_in_order(inst, blended, pointer, align, is_backward)
    }

    /// A register at a time, in the direction of the loop. LLVM would store the highest first, and stores that go back
    /// and forth between cache lines are slow to retire.
    fn store_in_order(&mut self, inst: Inst, vector: Value, pointer: Value, align: Align, is_backward: bool) -> Value {
        let (cx, ty) = (self.f.cx, self.f.type_of(vector));
        let (lanes, size) = (cx.lanes(ty).unwrap_or(1), cx.store_size(cx.scalar_type(ty)));
        let each = self.f.cpu().preferred_register_bits() / (8 * size as u32);
        let each = if lanes.is_multiple_of(each) { each } else { lanes };
        let mut starts = Vec::from_iter((0..lanes).step_by(each as usize));
        starts.sort_by_key(|&start| if is_backward { lanes - start } else { start });
        let mut b = self.at(inst);
        let store = |start: u32| {
            let piece = b.swizzle(vector, &Vec::from_iter(start..start + each));
            let pointer = b.offset(Flags::NONE, pointer, (u64::from(start) * size) as i64);
            b.store(piece, pointer, align)
        };
        starts.into_iter().map(store).max().expect("a vector has lanes").into()
    }

    /// One lane of an address. Its last steps are scalar, where they are free, so that the lanes that leave a vector are
    /// narrow, or come straight from memory.
    fn lane_of_address(&mut self, value: Value, lane: u32) -> Value {
        let Some(inst) = value.as_inst().filter(|inst| self.plan.widened.contains(inst)) else { return value };
        if self.plan.counters.contains_key(&inst) || !is_address_step(self.f, inst) {
            let vector = self.vector(value);
            return self.at(inst).extract_lane(vector, lane);
        }
        let (op, flags, ty) = (self.f.op(inst), self.f.flags(inst), self.f.type_of(inst));
        let operands =
            Vec::from_iter(self.f.operands(inst).to_vec().into_iter().map(|own| self.lane_of_address(own, lane)));
        self.at(inst).emit(op, flags, ty, &operands)
    }

    fn lane_by_lane(&mut self, planned: &Planned, stored: Option<Value>) -> Value {
        let (inst, lanes, round) = (planned.access.inst, self.lanes, Factor::round(self.counted.trips.id));
        let scalar = self.f.operand(inst, usize::from(stored.is_some()));
        let step = (planned.layout == Layout::Strided).then(|| {
            Expander::default().scalar(&mut self.f.before_end(self.before), &planned.access.pointer.offset.step(round))
        });
        let (mut pointer, mut result) = (scalar, self.f.cx.poison(self.f.cx.vector_type(planned.ty, lanes)).into());
        for lane in 0..lanes {
            pointer = match step {
                None => self.lane_of_address(scalar, lane),
                Some(step) if lane > 0 => self.at(inst).gep(Flags::NONE, Type::I8, pointer, &[step]),
                Some(_) => self.address(planned, 0),
            };
            let mut b = self.at(inst);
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
        if let Some(record) = self.plan.records.iter().find(|record| record.stores == members) {
            let align = planned.align.at_offset(self.f.cx.store_size(planned.ty));
            for (index, piece) in (0..).zip(self.record_pieces(record)) {
                let pointer = self.address(planned, index * i64::from(self.lanes) - i64::from(column));
                self.store_in_order(planned.access.inst, piece, pointer, align, false);
            }
            return;
        }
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
        let align = planned.align.at_offset(b.cx.store_size(planned.ty));
        self.store_in_order(planned.access.inst, records, pointer, align, false);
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
                let own = b.swizzle(all, &Vec::from_iter((0..lanes).map(|lane| place(lane * period + column))));
                self.loaded_records.insert(inst, pieces);
                own
            }
        };
        self.vectors.insert(inst.into(), result);
    }
}
