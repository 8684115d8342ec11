//! Builds the loop that runs several gangs at once, before the original.

use super::plan::{Detour, Plan};
use lanewright_analysis::LoopForest;
use lanewright_ir::{BinOp, Block, Flags, Inst, Intrinsic, Position, Value};
use lanewright_transform::{Copies, CountedLoop, Editor};
use rustc_hash::FxHashMap;

struct Emitter<'a, 'f> {
    f: &'a mut Editor<'f>,
    plan: &'a Plan,
    gangs: Vec<Copies>,
    /// New blocks go before this one.
    before: Block,
    /// Where the copy of each block ends, which is not where it starts if the gangs take a detour in turn.
    ends: FxHashMap<Block, Block>,
    /// For a phi after such a detour, the detour's head and a gang: the value that the gang arrives with.
    arrivals: FxHashMap<(Inst, Block, usize), Value>,
    fused: FxHashMap<Value, Value>,
}

impl Emitter<'_, '_> {
    fn new_block(&mut self) -> Block {
        let block = self.f.body.create_block();
        self.f.body.place_block(block, Some(self.before));
        block
    }

    /// Copies an instruction for each gang, or once for all. A phi gets its entries later.
    fn copy(&mut self, inst: Inst, block: Block) {
        if self.plan.is_fused
            && super::fuse::copy(self.f, inst, block, &self.gangs[0], self.gangs.len() as u32, &mut self.fused)
        {
            return;
        }
        let (is_own, ty) = (self.plan.is_own.contains(&inst), self.f.type_of(inst));
        let mut copy = inst;
        for (index, gang) in self.gangs.iter_mut().enumerate() {
            if is_own || index == 0 {
                copy = if self.f.is_phi(inst) {
                    self.f.at_end(block).phi(block, ty, &[])
                } else {
                    self.f.copy_inst(inst, Position::End(block), gang)
                };
            }
            gang.values.insert(inst, copy.into());
        }
    }

    /// Each gang in turn tests, and runs its own copy. Returns the block where all are done.
    fn take_in_turn(&mut self, detour: &Detour, mut block: Block) -> Block {
        let Detour { head, ref blocks, join, .. } = *detour;
        let real_join = self.gangs[0].block(join);
        for index in 0..self.gangs.len() {
            let next = self.f.body.add_block_after(block);
            let (f, gang) = (&mut *self.f, &mut self.gangs[index]);
            gang.blocks.insert(join, next);
            f.copy_blocks(blocks, Some(next), gang);
            let start = gang.blocks.insert(head, block).expect("the head was copied");
            // A test beside its branch stays in the flags.
            let test = f.operand(f.terminator(head), 0).as_inst().filter(|&test| f.has_one_use(test));
            if let Some(test) =
                test.filter(|&test| f.block_of(test) == head && f.view().is_pure(test) && !f.is_phi(test))
                && self.plan.is_own.contains(&test)
            {
                f.copy_inst(test, Position::End(block), gang);
            }
            f.copy_inst(f.terminator(head), Position::End(block), gang);
            for phi in f.phi_list(join) {
                let entries = f.incoming(phi).filter(|(from, _)| *from == head || blocks.contains(from));
                let entries: Vec<_> = entries.map(|(from, value)| (gang.block(from), gang.value(value))).collect();
                let ty = f.type_of(phi);
                self.arrivals.insert((phi, head, index), f.at_end(next).phi(next, ty, &entries).into());
            }
            gang.blocks.extend([(head, start), (join, real_join)]);
            block = next;
        }
        self.f.at_end(block).br(real_join);
        block
    }

    fn copy_branch(&mut self, original: Block, mut block: Block) {
        let branch = self.f.terminator(original);
        if let Some(detour) = self.plan.detours.iter().find(|detour| detour.head == original && !detour.is_joint) {
            block = self.take_in_turn(detour, block);
        } else {
            let copy = self.f.copy_inst(branch, Position::End(block), &mut self.gangs[0]);

            let tested = || self.f.view().as_intrinsic(self.f.operand(branch, 0), Intrinsic::ReduceOr);
            if let Some(&[mask]) = self.plan.is_own.contains(&branch).then(tested).flatten() {
                let mut b = self.f.before(copy);
                let masks = self.gangs.iter().map(|gang| gang.value(mask));
                let either = masks.reduce(|left, right| b.binary(BinOp::Or, left, right)).expect("there are gangs");
                let any = b.any(either);
                self.f.body.set_operand(copy, 0, any);
            }
        }
        self.ends.insert(original, block);
    }

    /// What a gang brings to a phi from a block. One that only idled through a detour brings what it had before it.
    fn arrival(&mut self, phi: Inst, from: Block, index: usize) -> Value {
        let (gang, join) = (&self.gangs[index], self.f.block_of(phi));
        let direct = || gang.value(self.f.incoming_from(phi, from).expect("a predecessor"));
        let mut value = self.arrivals.get(&(phi, from, index)).copied().unwrap_or_else(direct);
        for detour in
            self.plan.detours.iter().rev().filter(|detour| detour.join == join && detour.blocks.contains(&from))
        {
            let entered = gang.value(self.f.operand(self.f.terminator(detour.head), 0));
            let skipped = gang.value(self.f.incoming_from(phi, detour.head).expect("the head leads to the join"));
            value = self.f.before_end(self.ends[&from]).select(entered, value, skipped);
        }
        value
    }

    fn fill_phi(&mut self, phi: Inst) {
        let count = if self.plan.is_own.contains(&phi) { self.gangs.len() } else { 1 };
        let in_turn = self.plan.detours.iter().filter(|detour| !detour.is_joint && detour.join == self.f.block_of(phi));
        let mut sources: Vec<Block> = in_turn.map(|detour| detour.head).collect();
        let is_direct = |from: &&Block| !self.plan.is_apart(**from) && !sources.contains(from);
        sources.extend(self.f.targets(phi).iter().filter(is_direct).collect::<Vec<_>>());
        for from in sources {
            for index in 0..count {
                let (copy, value) = (self.gangs[index].values[&phi], self.arrival(phi, from, index));
                self.f.body.add_entry(copy.as_inst().expect("a phi"), self.ends[&from], value);
            }
        }
    }

    /// Gives the first gang phis, and the others their counters.
    fn start_round(&mut self, counted: &CountedLoop, head: Block) {
        for phi in self.f.phi_list(counted.header) {
            let (ty, start) = (self.f.type_of(phi), self.f.incoming_from(phi, counted.preheader).expect("an entry"));
            let copy = self.f.at_end(head).phi(head, ty, &[(counted.preheader, start)]);
            let takers = if self.plan.passed_on.contains(&phi) { self.gangs.len() } else { 1 };
            self.gangs[..takers].iter_mut().for_each(|gang| gang.values.extend([(phi, copy.into())]));
        }
        for counter in &self.plan.counters {
            let (first, mut b) = (self.gangs[0].values[&counter.phi], self.f.at_end(head));
            for (gang, index) in self.gangs.iter_mut().zip(0..).skip(1) {
                let value = if b.cx.is_pointer(b.type_of(first)) {
                    b.offset(Flags::NONE, first, index * counter.step)
                } else {
                    let step = b.int(b.type_of(first), index * counter.step);
                    b.binary_with(BinOp::Add, counter.flags, first, step)
                };
                gang.values.insert(counter.phi, value);
            }
        }
    }

    /// Runs the end of the latch gang by gang, and hands each one's results to the next.
    fn finish_round(&mut self, counted: &CountedLoop, block: Block) {
        let is_carried = |phi: &Inst| {
            !self.plan.passed_on.contains(phi) && self.plan.counters.iter().all(|counter| counter.phi != *phi)
        };
        let carried: Vec<Inst> = self.f.phis(counted.header).filter(is_carried).collect();
        for index in 0..self.gangs.len() {
            for &phi in carried.iter().filter(|_| index > 0) {
                let value = self.gangs[index - 1].value(self.f.incoming_from(phi, counted.latch).expect("an entry"));
                self.gangs[index].values.insert(phi, value);
            }
            for &inst in &self.plan.in_order[..self.plan.in_order.len() - 1] {
                self.f.copy_inst(inst, Position::End(block), &mut self.gangs[index]);
            }
        }
    }
}

/// The loop must be closed.
pub(super) fn interleave(f: &mut Editor, loops: &LoopForest, counted: &CountedLoop, plan: &Plan, gangs: usize) {
    let (&CountedLoop { header, latch, .. }, id) = (counted, counted.trips.id);
    f.forget_scopes_declared_in(&loops[id].blocks);
    let blocks: Vec<Block> = loops[id].blocks.iter().copied().filter(|&block| !plan.is_apart(block)).collect();
    let copies = (0..gangs).map(|_| Copies::default()).collect();
    let mut e = Emitter {
        f,
        plan,
        gangs: copies,
        before: header,
        ends: Default::default(),
        arrivals: Default::default(),
        fused: Default::default(),
    };
    for &block in &blocks {
        let copy = e.new_block();
        e.gangs.iter_mut().for_each(|gang| gang.blocks.extend([(block, copy)]));
    }
    let (head, foot, check) = (e.gangs[0].block(header), e.gangs[0].block(latch), e.new_block());
    e.start_round(counted, head);
    for &block in &blocks {
        let (copy, branch) = (e.gangs[0].block(block), e.f.terminator(block));
        for inst in e.f.insts(block).collect::<Vec<_>>() {
            if inst != branch && !plan.in_order.contains(&inst) && !(block == header && e.f.is_phi(inst)) {
                e.copy(inst, copy);
            }
        }
        if block != latch {
            e.copy_branch(block, copy);
        }
    }
    e.finish_round(counted, foot);
    blocks
        .iter()
        .skip(1)
        .flat_map(|&block| e.f.phi_list(block))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|phi| e.fill_phi(phi));

    let Emitter { f, gangs: mut copies, .. } = e;
    let mut last = copies.pop().expect("there are gangs");
    f.at_end(foot).br(header);
    // The loop's own test comes after the fast loop, so the last round is available too.
    let back_edges = counted.back_edges(f);
    let available = f.before_end(counted.preheader).binary_int(BinOp::Add, back_edges, 1);
    let fast = counted.start_fast_loop(f, head, available, gangs as u64);
    let is_safe = f.test_conditions(counted.trips.id, counted.preheader, back_edges, &plan.conditions);
    counted.finish_fast_loop(f, &fast, foot, is_safe);
    f.body.set_target(f.terminator(foot), 1, check);
    last.blocks.insert(header, header);
    f.copy_inst(f.terminator(latch), Position::End(check), &mut last);
    f.add_copied_incoming(counted.trips.tests[0].exit, latch, check, &last);
    // Few rounds are left for the original.
    for inner in loops[id].children.iter().filter_map(|&inner| loops.latch(f, inner)).collect::<Vec<_>>() {
        f.add_loop_hint(inner, "llvm.loop.unroll.runtime.disable");
    }
    for phi in f.phi_list(header) {
        let value = last.value(f.incoming_from(phi, latch).expect("an entry"));
        f.body.add_entry(phi, check, value);
        f.body.add_entry(copies[0].values[&phi].as_inst().expect("a phi"), foot, value);
    }
}
