//! Which register each value would like, so that no move is needed where it is passed on.

use super::liveness::{Liveness, definitions, passed, uses};
use super::places::{REGISTER_COUNT, number_of};
use super::{BlockGuess, value_of};
use regalloc2::{Block, Function, OperandConstraint};

/// How many values down a wish is looked for.
const MAX_CHAIN: usize = 32;

pub(super) struct Wishes {
    /// The register that it has, had, or will be needed in.
    wanted: Vec<Option<u8>>,
    /// The parameter that it becomes, or the result that overwrites it.
    heirs: Vec<Option<u32>>,
    /// The point where it is made, or where the first of the values that it overwrites is.
    pub origins: Vec<u32>,
    /// For each register, the point where a value that goes round a loop wants it again.
    pub due: [u32; REGISTER_COUNT],
}

impl Wishes {
    pub fn new(f: &impl Function, guesses: &[BlockGuess], liveness: &Liveness) -> Wishes {
        let count = f.num_vregs();
        let mut wishes = Wishes {
            wanted: vec![None; count],
            heirs: vec![None; count],
            origins: vec![0; count],
            due: [0; REGISTER_COUNT],
        };
        let mut weights = vec![0.0; count];
        for block in (0..f.num_blocks()).map(Block::new) {
            for inst in f.block_insns(block).iter() {
                let (operands, point) = (f.inst_operands(inst), 2 * inst.raw_u32() + 1);
                definitions(operands).for_each(|made| wishes.origins[made.vreg()] = point);
                for operand in uses(operands).filter(|operand| !liveness.outlives_call[operand.vreg().vreg()]) {
                    if let (OperandConstraint::FixedReg(register), false) =
                        (operand.constraint(), guesses[block.index()].is_cold)
                    {
                        wishes.wanted[operand.vreg().vreg()].get_or_insert(number_of(register));
                    }
                }
                for operand in operands {
                    let OperandConstraint::Reuse(index) = operand.constraint() else { continue };
                    let old = operands[index].vreg().vreg();
                    if liveness.hulls[old].end == point {
                        (wishes.heirs[old], wishes.origins[operand.vreg().vreg()]) =
                            (Some(value_of(operand.vreg())), wishes.origins[old]);
                    }
                }
            }
            let frequency = guesses[block.index()].frequency;
            for (parameter, argument) in passed(f, block).filter(|pair| pair.0 != pair.1) {
                if frequency > weights[argument.vreg()] {
                    (wishes.heirs[argument.vreg()], weights[argument.vreg()]) = (Some(value_of(parameter)), frequency);
                }
            }
        }
        wishes
    }

    pub fn of(&self, value: u32) -> Option<u8> {
        let line = std::iter::successors(Some(value), |&own| self.heirs[own as usize]);
        line.take(MAX_CHAIN).find_map(|own| self.wanted[own as usize])
    }

    /// The value is now in this register, which the others that become the same parameter should take too.
    pub fn note(&mut self, value: u32, number: u8) {
        self.wanted[value as usize] = Some(number);
    }

    pub fn note_for_heir(&mut self, value: u32, number: u8) {
        if let Some(heir) =
            self.heirs[value as usize].filter(|&heir| self.origins[heir as usize] == 0 && self.of(heir).is_none())
        {
            self.wanted[heir as usize] = Some(number);
        }
    }
}
