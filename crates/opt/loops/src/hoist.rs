//! `licm`: moves what is the same in every round of a loop to its preheader.

use lanewright_analysis::{DominatorTree, LoopForest, LoopId, MemorySsa};
use lanewright_ir::{Attachments, AttrKind, BinOp, Block, Inst, ModRef, Op, Value};
use lanewright_transform::Editor;

/// An instruction leaves at most this many loops, which keeps deep nests cheap.
const MAX_HEIGHT: usize = 8;
/// How much more often a block must run than the one before its loop, for `hoist-arithmetic` to take from it.
const MIN_GAIN: f32 = 3.0;
/// How many blocks, and how many instructions of the header, are looked at to see that an instruction is sure to run.
const MAX_CERTAIN: usize = 64;

pub(crate) struct LoopState<'a> {
    pub loops: &'a LoopForest,
    pub id: LoopId,
    pub preheader: Block,
    /// It is built when it is first asked, and loads move without its knowing.
    pub memory: &'a mut Option<MemorySsa>,
    /// The instructions that read or write memory.
    pub accesses: Vec<Inst>,
    has_writes: bool,
    /// The blocks that are sure to run in the first round.
    certain: Vec<Block>,
    /// Whether nothing in the loop unwinds, or fails to return.
    pub always_continues: bool,
}

impl<'a> LoopState<'a> {
    fn new(
        f: &Editor,
        dominators: &DominatorTree,
        loops: &'a LoopForest,
        id: LoopId,
        memory: &'a mut Option<MemorySsa>,
    ) -> Option<Self> {
        let view = f.view();
        let accesses: Vec<Inst> = loops.insts(f, id).filter(|&inst| view.memory_effect(inst) != ModRef::NONE).collect();
        let has_writes = accesses.iter().any(|&inst| view.memory_effect(inst).writes());
        let always_continues = loops.insts(f, id).all(|inst| view.always_continues(inst));
        let inner_headers = loops[id].children.iter().map(|&child| loops[child].header);
        let ends = loops.exits(f, id).into_iter().map(|edge| edge.0).chain(loops.latch(f, id)).chain(inner_headers);
        let last = ends
            .reduce(|a, b| dominators.common_dominator(a, b))
            .filter(|_| always_continues && loops.latch(f, id).is_some());
        let certain =
            std::iter::successors(last, |&block| dominators.parent(block).filter(|_| block != loops[id].header))
                .collect();
        Some(LoopState {
            loops,
            id,
            preheader: loops.preheader(f, id)?,
            memory,
            accesses,
            has_writes,
            certain,
            always_continues,
        })
    }

    /// Whether the instruction is sure to run once the loop is entered.
    pub fn is_certain(&self, f: &Editor, inst: Inst) -> bool {
        let block = f.block_of(inst);
        let is_early = || {
            f.insts(block)
                .take(MAX_CERTAIN)
                .take_while(|&other| other == inst || f.view().always_continues(other))
                .any(|other| other == inst)
        };
        self.certain.iter().take(MAX_CERTAIN).any(|&other| other == block)
            || (block == self.loops[self.id].header && is_early())
    }

    fn reads_what_stays(&mut self, f: &mut Editor, inst: Inst) -> bool {
        let view = f.view();
        let is_plain = if let Op::Load(access) = f.op(inst) {
            access.is_plain()
        } else {
            view.memory_effect(inst) == ModRef::READ && view.is_ordinary_call(inst)
        };
        if !is_plain || !self.has_writes {
            return is_plain;
        }
        let Some(place) = view.read_place(inst) else { return false };
        if view.is_invariant_load(inst, &place) {
            return true;
        }
        let memory = self.memory.get_or_insert_with(|| f.memory_ssa());
        !memory.is_written_in_loop(f.view(), self.loops[self.id].header, &place) || self.is_only_copied(f, inst)
    }

    /// Whether all that the loop writes is the value of this load. Aligned alike, a store meets all its bytes or none.
    fn is_only_copied(&self, f: &Editor, load: Inst) -> bool {
        let size = || f.cx.store_size(f.type_of(load));
        let is_whole = |inst: Inst| match f.op(inst) {
            Op::Load(access) | Op::Store(access) => access.is_plain() && access.align.bytes() >= size(),
            _ => false,
        };
        let is_copy =
            |inst: Inst| matches!(f.op(inst), Op::Store(_)) && f.operand(inst, 0) == load.into() && is_whole(inst);
        f.cx.scalar_type(f.type_of(load)) == f.type_of(load)
            && is_whole(load)
            && self.accesses.iter().all(|&inst| is_copy(inst) || !f.view().memory_effect(inst).writes())
    }

    /// Whether a call's only effect is that it may not return, and nothing in the loop would show that it came early.
    fn only_may_hang(&self, f: &Editor, inst: Inst) -> bool {
        let view = f.view();
        !self.has_writes
            && matches!(f.op(inst), Op::Call(_))
            && !view.may_unwind(inst)
            && !view.is_inline_asm(inst)
            && view.may_copy(inst)
            && !view.has_attr(AttrKind::PresplitCoroutine)
    }

    fn try_hoist(&mut self, f: &mut Editor, inst: Inst) {
        let is_invariant = |&operand: &_| self.loops.is_invariant(f, self.id, operand);
        if !f.operands(inst).iter().all(is_invariant) {
            return self.regroup(f, inst);
        }
        let end = f.terminator(self.preheader);
        if !f.view().is_pure(inst) && !self.reads_what_stays(f, inst) {
            if self.only_may_hang(f, inst) && self.is_certain(f, inst) {
                f.hoist(inst, end);
            }
            return;
        }
        if self.is_certain(f, inst) {
            f.hoist(inst, end);
        } else if f.view().is_speculatable(inst) {
            f.speculate(inst, end);
        }
    }

    /// The operands of a `select` before the loop, for a phi that an invariant branch decides between invariant values.
    fn invariant_choice(&self, f: &Editor, dominators: &DominatorTree, phi: Inst) -> Option<[Value; 3]> {
        let (join, &[first, second]) = (f.block_of(phi), f.targets(phi)) else { return None };
        let head = dominators.parent(join).filter(|&head| self.loops.contains(self.id, head))?;
        let branch = Some(f.terminator(head)).filter(|&branch| f.op(branch) == Op::CondBr)?;
        let comes_by = |from: Block, side: usize| {
            let target = f.targets(branch)[side];
            if from == head {
                target == join
            } else {
                target != join && dominators.edge_dominates(f, head, target, from)
            }
        };
        let taken =
            [(first, second), (second, first)].iter().position(|&(a, b)| a != b && comes_by(a, 0) && comes_by(b, 1))?;
        let operands = [f.operand(branch, 0), f.operand(phi, taken), f.operand(phi, 1 - taken)];
        operands.iter().all(|&operand| self.loops.is_invariant(f, self.id, operand)).then_some(operands)
    }

    /// `(x op a) op b`, with `a` and `b` invariant, becomes `x op (a op b)`.
    fn regroup(&self, f: &mut Editor, inst: Inst) {
        let Op::Binary(op @ (BinOp::Add | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor)) = f.op(inst) else {
            return;
        };
        let split = |inst: Inst| {
            let sides = [0, 1].map(|index| f.operand(inst, index));
            (0..2)
                .find(|&side| self.loops.is_invariant(f, self.id, sides[side]))
                .map(|side| (sides[1 - side], sides[side]))
        };
        let Some((inner, second)) =
            split(inst).filter(|(inner, _)| f.has_one_use(*inner) && f.view().as_binary(*inner, op).is_some())
        else {
            return;
        };
        // An `nsw` sum can be taken apart by address arithmetic, which is worth more.
        let is_free =
            !f.flags(inst).has(lanewright_ir::Flags::NSW) && !second.is_constant() && !f.cx.is_vector(f.type_of(inst));
        if let Some((varying, first)) = inner.as_inst().and_then(split).filter(|_| is_free) {
            let joined = f.before_end(self.preheader).binary(op, second, first);
            f.body.set_operands(inst, &[varying, joined]);
            f.drop_poison_flags(inst);
            f.body.set_attachments(inst, Attachments::NONE);
            f.erase_if_dead(inner);
        }
    }
}

fn hoist_from(f: &mut Editor, dominators: &DominatorTree, state: &mut LoopState) {
    let (loops, id) = (state.loops, state.id);
    for &block in loops[id].blocks.iter().filter(|&&block| loops.loop_of(block) == Some(id)) {
        for phi in f.phi_list(block) {
            if let Some([condition, if_true, if_false]) = state.invariant_choice(f, dominators, phi) {
                let chosen = f.before_end(state.preheader).select(condition, if_true, if_false);
                f.body.replace(phi, chosen);
            }
        }
        let mut cursor = f.first_non_phi(block);
        while let Some(inst) = cursor.filter(|&inst| !f.op(inst).is_terminator()) {
            cursor = f.next_inst(inst);
            state.try_hoist(f, inst);
        }
    }
    state.accesses.retain(|&inst| loops.contains(id, f.block_of(inst)));
}

pub fn hoist_invariants(f: &mut Editor) {
    if f.loops().loops.is_empty() {
        return;
    }
    let loops = f.simplify_loops();
    let (dominators, mut heights) = (f.dominators(), vec![0; loops.loops.len()]);
    for id in loops.ids() {
        heights[id] = 1 + loops[id].children.iter().map(|&child| heights[child]).max().unwrap_or(0);
    }
    // Loops of one height lie apart, so the stores that one moves to its exits matter only to greater heights.
    let mut memory = None;
    for height in 1..=MAX_HEIGHT {
        let mut has_moved_stores = false;
        for id in loops.ids().filter(|&id| heights[id] == height) {
            let mut latches = f.predecessors(loops[id].header).iter().filter(|&&from| loops.contains(id, from));
            if latches.any(|&latch| f.loop_hint(latch, "llvm.licm.disable") == Some(1)) {
                continue;
            }
            if let Some(mut state) = LoopState::new(f, &dominators, &loops, id, &mut memory) {
                hoist_from(f, &dominators, &mut state);
                has_moved_stores |= crate::promote::promote_places(f, &mut state);
            }
        }
        memory.take_if(|_| has_moved_stores);
    }
}

/// `hoist-arithmetic`: for a code generator that hoists little itself, from the blocks that most rounds run.
pub fn hoist_arithmetic(f: &mut Editor) {
    let (dominators, loops) = (f.dominators(), f.loops());
    if loops.loops.is_empty() {
        return;
    }
    let frequencies = lanewright_analysis::Frequencies::new(f.view(), &dominators, &loops);
    for id in loops.ids().filter(|&id| loops[id].depth as usize <= MAX_HEIGHT) {
        let is_plain = |&above: &Block| matches!(f.op(f.terminator(above)), Op::Br | Op::CondBr);
        let Some(above) = dominators.parent(loops[id].header).filter(is_plain) else { continue };
        let is_frequent = |&&block: &&Block| {
            loops.loop_of(block) == Some(id) && frequencies.of(block) > MIN_GAIN * frequencies.of(above)
        };
        for inst in loops[id].blocks.iter().filter(is_frequent).flat_map(|&block| f.insts(block)).collect::<Vec<Inst>>()
        {
            // A gather takes its addresses apart.
            let is_movable = !(f.is_phi(inst) || f.cx.is_vector(f.type_of(inst)) && matches!(f.op(inst), Op::Gep(_)));
            let is_invariant = f.operands(inst).iter().all(|&operand| loops.is_invariant(f, id, operand));
            if is_movable && is_invariant && f.view().is_pure(inst) && f.view().is_speculatable(inst) {
                f.speculate(inst, f.terminator(above));
            }
        }
    }
}
