//! Describes a function and the registers of x86 to the allocator.

use crate::Settings;
use crate::convention::Convention;
use crate::isa::{CHUNK, GENERAL, Isa, MASK, RBP, RBX, RSP, VECTOR, WRITE_MASKS, register_set as set};
use crate::mir::{Action, Function, Instruction, MachineBlock};
use lanewright_machine::BlockGuess;
use regalloc2::{Block, Inst, InstRange, MachineEnv, Operand, Output, PReg, PRegSet, RegClass, VReg};

/// The unit in which spill slots are counted.
pub(crate) const SLOT_BYTES: u32 = 8;
/// What the stack is aligned to at a call.
pub(crate) const STACK_ALIGN: u32 = 16;

pub(crate) struct Allocated {
    pub output: Output,
    /// The bytes of the widest vector register in use. Every move or spill of one is so wide.
    pub vector_size: u32,
}

struct Problem<'a> {
    function: &'a Function,
    vector_size: u32,
    lost_in_calls: PRegSet,
    variable_ranges: Vec<(VReg, Inst, Inst, u32)>,
}

impl regalloc2::Function for Problem<'_> {
    fn num_insts(&self) -> usize {
        self.function.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.function.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let range = &self.function.blocks[block.index()].instructions;
        InstRange::new(Inst::new(range.start), Inst::new(range.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.function.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.function.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.function.blocks[block.index()].parameters
    }

    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.function.instructions[inst.index()].action, Action::Return | Action::Stop)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        matches!(self.function.instructions[inst.index()].action, Action::Jump | Action::Branch(_))
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.function.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.function.instructions[inst.index()].operands
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        let instruction = &self.function.instructions[inst.index()];
        let Action::Call { .. } = instruction.action else { return PRegSet::empty() };
        let mut lost = instruction.destroyed();
        lost.union_from(self.lost_in_calls);
        instruction.without_results(lost)
    }

    fn num_vregs(&self) -> usize {
        self.function.register_count
    }

    fn debug_value_labels(&self) -> &[(VReg, Inst, Inst, u32)] {
        &self.variable_ranges
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == VECTOR { (self.vector_size / SLOT_BYTES) as usize } else { 1 }
    }
}

pub(crate) fn allocate(function: &Function, isa: &Isa, settings: Settings) -> Allocated {
    let vector_size = function.instructions.iter().map(Instruction::vector_size).fold(CHUNK, u32::max);
    let align = function.slots.iter().chain(&function.outgoing).map(|slot| slot.align).fold(vector_size, u32::max);
    let may_need_frame_pointer = align > STACK_ALIGN || function.allocates_at_run_time || function.keeps_frame_pointer;
    let is_free = |&number: &u8| {
        number != RSP
            && !(number == RBP && may_need_frame_pointer)
            && !(number == RBX && function.allocates_at_run_time)
    };
    let is_preserved = |class, number: u8| function.preserved.contains(PReg::new(number.into(), class));
    let general =
        |wanted| set(GENERAL, (0..16).filter(is_free).filter(move |&number| is_preserved(GENERAL, number) == wanted));
    // Registers that cost a save, or a longer encoding, come last.
    let cheap_vectors = (0..16).find(|&number| is_preserved(VECTOR, number)).unwrap_or(16);
    let vectors = isa.cpu.vector_register_count() as u8;
    let mut environment = MachineEnv {
        preferred_regs_by_class: [PRegSet::empty(); 3],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let mut lost_in_calls = Convention::of_system(isa).volatile();
    let classes = [
        (GENERAL, general(false), general(true)),
        (VECTOR, set(VECTOR, 0..cheap_vectors), set(VECTOR, cheap_vectors..vectors)),
        (MASK, set(MASK, WRITE_MASKS), PRegSet::empty()),
    ];
    for (class, preferred, others) in classes {
        environment.preferred_regs_by_class[class as usize] = preferred;
        environment.non_preferred_regs_by_class[class as usize] = others;
    }
    // No convention keeps more than the first chunk of a vector register.
    lost_in_calls.union_from(set(VECTOR, 0..vectors));
    lost_in_calls.union_from(set(MASK, WRITE_MASKS));
    let problem = Problem { function, vector_size, lost_in_calls, variable_ranges: function.variable_ranges() };
    let guess = |block: &MachineBlock| BlockGuess {
        frequency: block.frequency,
        loop_depth: block.loop_depth,
        is_cold: block.is_cold,
    };
    let output =
        lanewright_machine::allocate(&problem, &environment, &Vec::from_iter(function.blocks.iter().map(guess)));
    if settings.checks_allocation {
        let mut checker = regalloc2::checker::Checker::new(&problem, &environment);
        checker.prepare(&output);
        checker.run().expect("the allocation keeps every value");
    }
    Allocated { output, vector_size }
}
