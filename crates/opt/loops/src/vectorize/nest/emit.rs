//! Copies a nest for lane 0, which gives the addresses and the branches, and adds the vectors beside their scalars.

use super::super::phis::Counter;
use super::super::stage::{counter_at, end_with_branch, mark_vectorized};
use super::{Nest, is_adjacent, moved_type, overlap};
use lanewright_analysis::{Factor, LoopForest, Sum};
use lanewright_ir::{BinOp, Block, Call, Flags, Inst, IntPred, Intrinsic, Name, Op, Type, Value};
use lanewright_transform::{Copies, CountedLoop, Editor, Expander};
use rustc_hash::FxHashMap;

struct Widener<'a, 'f> {
    f: &'a mut Editor<'f>,
    nest: &'a Nest,
    copies: &'a Copies,
    vectors: FxHashMap<Inst, Value>,
}

impl Widener<'_, '_> {
    fn copy_of(&self, inst: Inst) -> Inst {
        self.copies.value(inst.into()).as_inst().expect("an instruction is copied as one")
    }

    fn vector(&mut self, value: Value, user: Inst) -> Value {
        match value.as_inst().and_then(|inst| self.vectors.get(&inst)) {
            Some(&vector) => vector,
            None => self.f.before(user).splat(self.copies.value(value), self.nest.lanes),
        }
    }

    fn access(&mut self, inst: Inst) -> Value {
        let (entry, copy, lanes) =
            (self.nest.access(inst).expect("it is planned"), self.copy_of(inst), self.nest.lanes);
        let (Op::Load(how) | Op::Store(how)) = self.f.op(inst) else { unreachable!("it is a load or a store") };
        let stored = entry.0.is_write.then(|| self.vector(self.f.operand(inst, 0), copy));
        let (first, element) = (self.f.operand(copy, usize::from(entry.0.is_write)), moved_type(self.f, &entry.0));
        let (is_adjacent, ty, mut b) =
            (is_adjacent(self.f, entry), self.f.cx.vector_type(element, lanes), self.f.before(copy));
        let align = how.align.at_offset(b.cx.store_size(element));
        match stored {
            Some(stored) if is_adjacent => return b.store(stored, first, align).into(),
            None if is_adjacent => return b.load(ty, first, align),
            _ => {}
        }
        let mut result = b.cx.poison(ty).into();
        for lane in 0..lanes {
            let bytes = entry.1.times_number(lane.into()).expect("the sum is not exact");
            let pointer = Expander::default().pointer(&mut b, first, &bytes);
            if let Some(stored) = stored {
                let value = b.extract_lane(stored, lane);
                b.store(value, pointer, how.align);
            } else {
                let value = b.load(element, pointer, how.align);
                result = b.insert_lane(result, value, lane);
            }
        }
        result
    }

    fn operation(&mut self, inst: Inst) -> Value {
        let (op, copy) = (self.f.op(inst), self.copy_of(inst));
        let mut operands = self.f.operands(inst).to_vec();
        let has_flag = matches!(op.intrinsic(), Some(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz));
        for operand in operands.iter_mut().take(if has_flag { 1 } else { usize::MAX }) {
            *operand = self.vector(*operand, copy);
        }
        let (flags, ty) = (self.f.flags(inst), self.f.cx.vector_type(self.f.type_of(inst), self.nest.lanes));
        self.f.before(copy).emit(op.with_call(Call::PLAIN), flags, ty, &operands)
    }

    fn widen(&mut self, insts: &[Inst]) {
        let (nest, mut phis) = (self.nest, Vec::new());
        for &inst in insts.iter().filter(|inst| !nest.counters.contains_key(inst)) {
            let vector = match self.f.op(inst) {
                Op::Store(_) => {
                    self.access(inst);
                    self.f.body.erase(self.copy_of(inst));
                    continue;
                }
                _ if !nest.widened.contains(&inst) => continue,
                Op::Load(_) => self.access(inst),
                Op::Phi => {
                    let (block, ty) = (self.copies.block(self.f.block_of(inst)), self.f.type_of(inst));
                    let ty = self.f.cx.vector_type(ty, nest.lanes);
                    let phi = self.f.before_end(block).phi(block, ty, &[]);
                    phis.push((inst, phi));
                    phi.into()
                }
                _ => self.operation(inst),
            };
            self.vectors.insert(inst, vector);
        }
        for (inst, phi) in phis {
            let mut entries: FxHashMap<Block, Value> = FxHashMap::default();
            for (from, value) in self.f.incoming(inst).collect::<Vec<_>>() {
                let from = self.copies.block(from);
                let vector = *entries.entry(from).or_insert_with(|| self.vector(value, self.f.terminator(from)));
                self.f.body.add_entry(phi, from, vector);
            }
        }
    }
}

/// The old nest does the rounds that fill no vector, and all of them if a test fails.
pub(super) fn put_before(f: &mut Editor, loops: &LoopForest, counted: &CountedLoop, nest: &Nest) {
    let (&CountedLoop { preheader, header, latch, .. }, id) = (counted, counted.trips.id);
    let (back_edges, exit, phis) = (counted.back_edges(f), counted.trips.tests[0].exit, f.phi_list(header));
    let (ty, mut b) = (f.type_of(back_edges), f.before_end(preheader));
    let rounds = b.binary_int(BinOp::Add, back_edges, 1);
    let end = b.binary_int(BinOp::And, rounds, -i128::from(nest.lanes));
    let mut enters = b.icmp(IntPred::Ne, end, b.int(ty, 0));
    for extents in &nest.apart {
        let are_apart = overlap::are_apart(&mut b, extents, back_edges);
        let are_apart = b.freeze(are_apart);
        enters = b.binary(BinOp::And, enters, are_apart);
    }

    let (head, mut copies, mut vectors) = (f.body.add_block_after(preheader), Copies::default(), FxHashMap::default());
    let jump = f.at_end(head).br(header);
    let mut b = f.before(jump);
    let round = b.phi(head, ty, &[(preheader, b.int(ty, 0))]);
    for &phi in &phis {
        let first = counter_at(&mut b, &nest.counters[&phi], round.into());
        copies.values.insert(phi, first);
        if let (Counter::Integer(sum), true) = (&nest.counters[&phi], nest.widened.contains(&phi)) {
            let across = sum.step(Factor::round(id)).times(&Sum::factor(Factor::Lane, sum.bits));
            let all = across.expect("the lane takes the round's place").plus(sum);
            let ty: Type = b.cx.vector_type(b.type_of(first), nest.lanes);
            vectors.insert(phi, Expander::at_round(round.into()).sum(&mut b, &all, ty));
        }
    }
    let insts = Vec::from_iter(loops.insts(f, id));
    f.copy_blocks(&loops[id].blocks, Some(header), &mut copies);
    f.body.set_target(jump, 0, copies.block(header));
    Widener { f, nest, copies: &copies, vectors }.widen(&insts);

    // The copy of the latch already has its entries in the exit's phis.
    let last = copies.block(latch);
    let after = f.split_block(f.terminator(last));
    let mut b = f.before_end(last);
    let next = b.binary_with(BinOp::Add, Flags::NUW, round.into(), b.int(ty, nest.lanes));
    b.body.add_entry(round, last, next);
    let repeats = b.icmp(IntPred::Ne, next, end);
    end_with_branch(f, last, repeats, [head, after]);
    f.body.set_metadata(f.terminator(after), Name::LOOP, None);
    for phi in phis {
        let value = counter_at(&mut f.before_end(after), &nest.counters[&phi], end);
        f.body.add_entry(phi, after, value);
    }
    let is_done = f.before_end(after).icmp(IntPred::Eq, end, rounds);
    end_with_branch(f, after, is_done, [exit, header]);
    end_with_branch(f, preheader, enters, [head, header]);
    let inner = Vec::from_iter(loops[id].children.iter().filter_map(|&inner| loops.latch(f, inner)));
    let copied = Vec::from_iter(inner.iter().map(|&latch| copies.block(latch)));
    [latch, last].into_iter().chain(copied).for_each(|latch| mark_vectorized(f, latch));
    inner.into_iter().for_each(|latch| f.add_loop_hint(latch, "llvm.loop.unroll.disable"));
}
