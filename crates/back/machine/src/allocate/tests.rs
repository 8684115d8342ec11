//! Seeded functions with few registers, any flow of control and every constraint, each proven by `regalloc2`'s checker.

use super::{BlockGuess, allocate};
use regalloc2::{Block, Function, Inst, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, VReg};

const REGISTERS: usize = 6;
const CLASSES: [RegClass; 2] = [RegClass::Int, RegClass::Float];
const SEEDS: u64 = 1500;

#[derive(Default)]
struct Piece {
    insts: std::ops::Range<usize>,
    parameters: Vec<VReg>,
    arguments: Vec<VReg>,
    successors: Vec<Block>,
    predecessors: Vec<Block>,
}

#[derive(Default)]
struct Sample {
    seed: u64,
    blocks: Vec<Piece>,
    insts: Vec<(Vec<Operand>, PRegSet)>,
    value_count: usize,
}

impl Function for Sample {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }
    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }
    fn entry_block(&self) -> Block {
        Block::new(0)
    }
    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }
    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }
    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }
    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }
    fn is_ret(&self, inst: Inst) -> bool {
        inst.index() + 1 == self.insts.len()
    }
    fn is_branch(&self, inst: Inst) -> bool {
        !self.is_ret(inst) && self.blocks.iter().any(|block| block.insts.end == inst.index() + 1)
    }
    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }
    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.insts[inst.index()].0
    }
    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        self.insts[inst.index()].1
    }
    fn num_vregs(&self) -> usize {
        self.value_count
    }
    fn spillslot_size(&self, class: RegClass) -> usize {
        1 + 3 * class as usize
    }
}

impl Sample {
    fn below(&mut self, bound: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) as usize % bound
    }

    fn fresh(&mut self, class: RegClass) -> VReg {
        self.value_count += 1;
        VReg::new(self.value_count - 1, class)
    }

    fn pick(&mut self, known: &[VReg], class: RegClass) -> VReg {
        let alike = Vec::from_iter(known.iter().filter(|value| value.class() == class));
        *alike[self.below(alike.len())]
    }

    fn instruction(&mut self, known: &mut Vec<VReg>) {
        let class = CLASSES[self.below(2)];
        let ([a, b, c], result) = ([(); 3].map(|()| self.pick(known, class)), self.fresh(class));
        let (register, mut lost) = (|number| PReg::new(number, class), PRegSet::empty());
        let operands = match self.below(6) {
            0 => vec![Operand::reg_use(a), Operand::any_use(b), Operand::reg_reuse_def(result, 0)],
            1 => vec![
                Operand::reg_use(a),
                Operand::reg_fixed_use(b, register(0)),
                Operand::any_use(c),
                Operand::reg_reuse_def(result, 0),
            ],
            2 => vec![Operand::reg_use(a), Operand::reg_temp(self.fresh(class)), Operand::reg_def_at_start(result)],
            3 => {
                lost = (1..REGISTERS - 2).map(register).fold(lost, PRegSet::with);
                let arguments = [(a, 1), (b, 0)].map(|(value, number)| Operand::reg_fixed_use(value, register(number)));
                [&arguments[..], &[Operand::any_use(c), Operand::reg_fixed_def(result, register(0))]].concat()
            }
            _ => vec![Operand::reg_def(result), Operand::reg_use(a), Operand::any_use(b)],
        };
        known.push(result);
        self.insts.push((operands, lost));
    }

    fn end_block(&mut self, piece: Piece) {
        self.insts.push(Default::default());
        let insts = self.blocks.last().map_or(0, |last| last.insts.end)..self.insts.len();
        self.blocks.push(Piece { insts, ..piece });
    }

    /// Each step but the last branches to the next and to any other, through a block for each edge.
    fn new(seed: u64) -> Sample {
        let mut sample = Sample { seed, ..Sample::default() };
        let count = 2 + sample.below(8);
        let others = Vec::from_iter((0..count).map(|_| 1 + sample.below(count - 1)));
        let mut parameters_of =
            |step| Vec::from_iter((0..sample.below(9).min(9 * step)).map(|index| sample.fresh(CLASSES[index % 4 / 3])));
        let parameters: Vec<Vec<VReg>> = (0..count).map(&mut parameters_of).collect();
        let mut made: Vec<Vec<VReg>> = Vec::new();
        for step in 0..count {
            let dominates = |&above: &usize| (0..above).all(|earlier| others[earlier] <= above);
            let mut known = Vec::from_iter((0..step).filter(dominates).flat_map(|above| made[above].iter().copied()));
            let inherited = known.len();
            known.extend(&parameters[step]);
            for class in CLASSES {
                known.push(sample.fresh(class));
                sample.insts.push((vec![Operand::reg_def(known[known.len() - 1])], PRegSet::empty()));
            }
            (0..sample.below(14)).for_each(|_| sample.instruction(&mut known));
            let targets = if step + 1 < count { vec![others[step], step + 1] } else { Vec::new() };
            let successors = (1..=targets.len()).map(|side| Block::new(3 * step + side)).collect();
            sample.end_block(Piece { parameters: parameters[step].clone(), successors, ..Piece::default() });
            for target in targets {
                let arguments = parameters[target].iter().map(|own| sample.pick(&known, own.class())).collect();
                sample.end_block(Piece { arguments, successors: vec![Block::new(3 * target)], ..Piece::default() });
            }
            made.push(known.split_off(inherited));
        }
        for index in 0..sample.blocks.len() {
            for next in sample.blocks[index].successors.clone() {
                sample.blocks[next.index()].predecessors.push(Block::new(index));
            }
        }
        sample
    }
}

#[test]
fn every_value_is_where_it_is_read() {
    let set = |numbers: std::ops::Range<usize>| {
        super::places::CLASSES
            .map(|class| numbers.clone().map(|number| PReg::new(number, class)).fold(PRegSet::empty(), PRegSet::with))
    };
    let environment = MachineEnv {
        preferred_regs_by_class: set(0..REGISTERS - 2),
        non_preferred_regs_by_class: set(REGISTERS - 2..REGISTERS),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    for seed in 0..SEEDS {
        let mut sample = Sample::new(seed);
        let guess = |_| BlockGuess {
            frequency: (1 << sample.below(6)) as f32,
            loop_depth: sample.below(2) as u32,
            is_cold: sample.below(5) == 0,
        };
        let guesses: Vec<BlockGuess> = (0..Sample::new(seed).blocks.len()).map(guess).collect();
        let mut checker = regalloc2::checker::Checker::new(&sample, &environment);
        checker.prepare(&allocate(&sample, &environment, &guesses));
        assert!(checker.run().is_ok(), "seed {seed}");
    }
}
