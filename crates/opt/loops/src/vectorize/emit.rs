//! Builds the vector loop of a plan.

use super::plan::{Counter, Layout, Plan, Reduction};
use lanewright_analysis::{Factor, Sum};
use lanewright_ir::{BinOp, Block, Builder, Call, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::{CountedLoop, Editor, Expander};
use rustc_hash::FxHashMap;

struct Emitter<'a, 'f> {
    f: &'a mut Editor<'f>,
    plan: &'a Plan,
    counted: &'a CountedLoop,
    block: Block,
    /// At the round of lane 0.
    current: Expander,
    vectors: FxHashMap<Value, Value>,
}

/// The value that leaves a reduction as it is, in the lanes that do not hold its start.
fn neutral(b: &mut Builder, reduce: Intrinsic, start: Value) -> Value {
    let ty = b.type_of(start);
    match reduce {
        Intrinsic::ReduceAdd | Intrinsic::ReduceXor => b.int(ty, 0),
        Intrinsic::ReduceMul => b.int(ty, 1),
        Intrinsic::ReduceFAdd => b.cx.float(ty, -0.0).into(),
        _ => start,
    }
}

impl Emitter<'_, '_> {
    fn vector(&mut self, value: Value) -> Value {
        if let Some(&vector) = self.vectors.get(&value) {
            return vector;
        }
        let vector = match self.plan.counters.iter().find(|counter| value == counter.0.into()) {
            Some((_, Counter::Integer(sum))) => self.counter(sum),
            _ => self.f.before_end(self.counted.preheader).splat(value, self.plan.lanes),
        };
        self.vectors.insert(value, vector);
        vector
    }

    fn counter(&mut self, sum: &Sum) -> Value {
        let (round, lanes, preheader) = (Factor::round(self.counted.trips.id), self.plan.lanes, self.counted.preheader);
        let (ty, mut b) = (self.f.cx.vector_type(self.f.cx.int_type(sum.bits), lanes), self.f.before_end(preheader));
        let first =
            sum.substituted(round, &Sum::factor(Factor::Lane, sum.bits)).expect("the lane takes the round's place");
        let step = sum.step(round).times_number(lanes.into()).expect("the sum is not exact");
        let [first, step] = [first, step].map(|sum| Expander::default().sum(&mut b, &sum, ty));
        let phi = b.phi(self.block, ty, &[(preheader, first)]);
        let next = self.f.before_end(self.block).binary(BinOp::Add, phi.into(), step);
        self.f.body.add_entry(phi, self.block, next);
        phi.into()
    }

    fn start_reduction(&mut self, &Reduction { phi, reduce, .. }: &Reduction) {
        let preheader = self.counted.preheader;
        let (start, mut b) = (self.f.incoming_from(phi, preheader).expect("an entry"), self.f.before_end(preheader));
        let rest = neutral(&mut b, reduce, start);
        let rest = b.splat(rest, self.plan.lanes);
        let initial = b.insert_lane(rest, start, 0);
        self.vectors.insert(phi.into(), b.phi(self.block, b.type_of(initial), &[(preheader, initial)]).into());
    }

    fn access(&mut self, inst: Inst) -> Value {
        let ((access, layout), lanes) = (&self.plan.accesses[&inst], self.plan.lanes);
        let (Op::Load(how) | Op::Store(how)) = self.f.op(inst) else {
            unreachable!("only loads and stores are planned")
        };
        let stored = access.is_write.then(|| self.vector(self.f.operand(inst, 0)));
        let order =
            Vec::from_iter((0..lanes).map(|lane| if *layout == Layout::Backward { lanes - 1 - lane } else { lane }));
        let lowest =
            access.pointer.offset.clone().plus_number(-i128::from(order[0]) * i128::from(access.size.unwrap_or(0)));
        let (ty, mut b) = (self.f.type_of(inst), self.f.before_end(self.block));
        b.location = b.body.location(inst);
        let pointer = self.current.pointer(&mut b, access.pointer.base, &lowest);
        match (stored, layout) {
            (Some(stored), _) => {
                let stored = b.swizzle(stored, &order);
                b.store(stored, pointer, how.align).into()
            }
            (None, Layout::Same) => {
                let scalar = b.load(ty, pointer, how.align);
                b.splat(scalar, lanes)
            }
            (None, _) => {
                let loaded = b.load(b.cx.vector_type(ty, lanes), pointer, how.align);
                b.swizzle(loaded, &order)
            }
        }
    }

    fn operation(&mut self, inst: Inst) -> Value {
        let (op, mut operands) = (self.f.op(inst), self.f.operands(inst).to_vec());
        let count = if op.intrinsic() == Some(Intrinsic::Abs) { 1 } else { operands.len() };
        operands[..count].iter_mut().for_each(|operand| *operand = self.vector(*operand));
        // Partial sums may overflow where the sum in order does not.
        let is_sum = self.plan.reductions.iter().any(|reduction| reduction.next == inst);
        let flags = self.f.flags(inst).without(Flags::POISONING.when(is_sum));
        let (ty, mut b) = (self.f.cx.vector_type(self.f.type_of(inst), self.plan.lanes), self.f.before_end(self.block));
        b.location = b.body.location(inst);
        b.emit(op.with_call(Call::PLAIN), flags, ty, &operands)
    }

    /// The value of a reduction after the vector loop.
    fn finish_reduction(&mut self, &Reduction { phi, next, reduce }: &Reduction, middle: Block) -> Value {
        let (ty, flags, lanes): (Type, _, _) =
            (self.f.type_of(phi), self.f.flags(next) & Flags::REASSOC, self.vectors[&next.into()]);
        self.f.body.add_entry(self.vectors[&phi.into()].as_inst().expect("a phi"), self.block, lanes);
        let start = (reduce == Intrinsic::ReduceFAdd).then(|| self.f.cx.float(ty, -0.0).into());
        let operands = Vec::from_iter(start.into_iter().chain([lanes]));
        self.f.before_end(middle).emit(Op::Intrinsic(reduce, Call::PLAIN), flags, ty, &operands)
    }
}

pub(super) fn vectorize(f: &mut Editor, counted: &CountedLoop, plan: &Plan) {
    let &CountedLoop { preheader, header, .. } = counted;
    let block = f.body.add_block_after(preheader);
    f.at_end(block).br(header);
    let available = counted.back_edges(f);
    let fast = counted.start_fast_loop(f, block, available, plan.lanes.into());
    let is_safe = f.test_conditions(counted.trips.id, preheader, available, &plan.conditions);
    let current = Expander::at_round(fast.round.into());
    let mut e = Emitter { f, plan, counted, block, current, vectors: FxHashMap::default() };
    plan.reductions.iter().for_each(|reduction| e.start_reduction(reduction));
    for &inst in &plan.widened {
        let vector = if plan.accesses.contains_key(&inst) { e.access(inst) } else { e.operation(inst) };
        e.vectors.insert(inst.into(), vector);
    }
    counted.finish_fast_loop(e.f, &fast, block, is_safe);
    let middle = e.f.body.add_block_after(block);
    e.f.redirect(block, header, middle);
    e.f.at_end(middle).br(header);
    for reduction in &plan.reductions {
        let total = e.finish_reduction(reduction, middle);
        e.f.body.add_entry(reduction.phi, middle, total);
    }
    for (phi, counter) in &plan.counters {
        let (after, mut b) = (Expander::at_round(fast.rounds), e.f.before_end(middle));
        let value = match counter {
            Counter::Integer(sum) => after.scalar(&mut b, sum),
            Counter::Pointer(pointer) => after.pointer(&mut b, pointer.base, &pointer.offset),
        };
        e.f.body.add_entry(*phi, middle, value);
    }
}
