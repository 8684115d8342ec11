//! Decides whether a node refines the root: first on samples, which is quick, and then on all inputs.
//!
//! An input on which a proof fails becomes one more sample.

use super::bdd::{Bit, Diagrams};
use super::circuits::{Symbolic, constant};
use super::cone::{Cone, MAX_LEAVES};
use super::last_step::outcome;
use super::term::{Class, Operand, Term};
use lanewright_ir::{BinOp, Op};

const FIRST_SAMPLES: usize = 16;
const MAX_SAMPLES: usize = 48;
/// How many more inputs are tried before diagrams are built.
const TRIALS: usize = 64;

type Input = [Option<u64>; MAX_LEAVES];

#[derive(Clone)]
struct Samples {
    values: [u64; MAX_SAMPLES],
    poison: u64,
}

pub(super) struct Judge {
    pub cone: Cone,
    pub root: usize,
    /// The samples on which the root is not poison, the most telling first.
    pub cared: Vec<usize>,
    /// A bit for each leaf that the root is seen to depend on.
    pub needed: u32,
    pub diagrams: Diagrams,
    count: usize,
    samples: Vec<Samples>,
    symbolic: Vec<Option<Symbolic>>,
    seed: u64,
    /// The constants of the expression.
    hints: Vec<u64>,
}

impl Judge {
    pub fn new(cone: Cone, steps: u32) -> Judge {
        let (length, blank) = (cone.nodes.len(), Samples { values: [0; MAX_SAMPLES], poison: 0 });
        let mut judge = Judge {
            cone,
            root: length - 1,
            cared: Vec::new(),
            needed: 0,
            diagrams: Diagrams::new(steps),
            count: 0,
            samples: vec![blank; length],
            symbolic: vec![None; length],
            seed: 1,
            hints: Vec::new(),
        };
        judge.hints = judge.constants().map(|(_, value)| value).collect();
        for _ in 0..FIRST_SAMPLES {
            let input = judge.invent_input();
            judge.add_sample(input);
        }
        judge
    }

    /// The constants of the expression, each with the term that it is in.
    pub fn constants(&self) -> impl Iterator<Item = (Term, u64)> {
        let terms = self.cone.nodes[..=self.root].iter().filter_map(|node| node.term);
        terms.flat_map(|term| {
            (0..term.arity()).filter_map(move |index| match term.operands[index] {
                Operand::Constant(value) if term.special_type(index).is_none() => Some((term, value)),
                _ => None,
            })
        })
    }

    fn random(&mut self) -> u64 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.seed ^ self.seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed ^ mixed >> 29
    }

    fn invent_input(&mut self) -> Input {
        let (mut input, mut previous) = ([None; MAX_LEAVES], 0);
        for (index, slot) in input.iter_mut().enumerate().take(self.cone.leaves.len()) {
            let (choice, any, sort) = (self.random(), self.random(), self.cone.nodes[index].sort);
            let (pick, nudge) = ((choice >> 16) as usize, [0, 0, 1, u64::MAX][(choice >> 8) as usize % 4]);
            let value = match choice % 8 {
                1.. if self.cone.leaves[index].is_amount => any % u64::from(sort.width),
                0 | 1 if matches!(sort.class, Class::Float(_)) => {
                    sort.thresholds().get(pick % 7).unwrap_or(&0) | any & sort.sign()
                }
                0 => [0, sort.sign()][pick % 2].wrapping_add(nudge),
                1 => any >> (pick % 64),
                2 | 3 if !self.hints.is_empty() => self.hints[pick % self.hints.len()].wrapping_add(nudge),
                4 => nudge.wrapping_add(previous),
                _ => any,
            };
            *slot = Some(self.admissible(index, value));
            previous = value;
        }
        input
    }

    fn admissible(&self, leaf: usize, value: u64) -> u64 {
        let known = self.cone.leaves[leaf].known;
        (value & !known.zeros | known.ones) & self.cone.nodes[leaf].sort.mask()
    }

    #[inline]
    pub fn sample(&self, operand: Operand, at: usize) -> Option<u64> {
        match operand {
            Operand::Constant(value) => Some(value),
            Operand::Node(node) => (self.samples[node].poison >> at & 1 == 0).then(|| self.samples[node].values[at]),
        }
    }

    /// The root's value on one of the samples that are cared about.
    #[inline]
    pub fn wanted(&self, at: usize) -> u64 {
        self.samples[self.root].values[at]
    }

    #[inline]
    fn evaluate(&self, term: &Term, at: usize) -> Option<u64> {
        term.evaluate([
            self.sample(term.operands[0], at),
            self.sample(term.operands[1], at),
            self.sample(term.operands[2], at),
        ])
    }

    fn record(&mut self, node: usize, at: usize, value: Option<u64>) {
        let Samples { values, poison } = &mut self.samples[node];
        (values[at], *poison) = (value.unwrap_or(0), *poison & !(1 << at) | u64::from(value.is_none()) << at);
    }

    /// Fills in the next sample of the first `length` nodes.
    fn run(&mut self, input: Input, length: usize) -> Option<u64> {
        for node in 0..length {
            let value = self.cone.nodes[node]
                .term
                .as_ref()
                .map_or_else(|| *input.get(node)?, |term| self.evaluate(term, self.count));
            self.record(node, self.count, value);
        }
        self.sample(Operand::Node(self.root), self.count)
    }

    fn add_sample(&mut self, input: Input) {
        if let Some(result) = self.run(input, self.cone.nodes.len()) {
            // Results that differ are kept side by side, so that a wrong candidate fails early.
            let repeats = |pair: &[usize]| {
                pair.iter().all(|&at| self.wanted(at) != result && self.wanted(at) == self.wanted(pair[0]))
            };
            let position = self.cared.windows(2).position(repeats).map_or(self.cared.len(), |first| first + 1);
            self.cared.insert(if self.count < FIRST_SAMPLES { position } else { 0 }, self.count);
        }
        self.count += 1;
    }

    /// Looks among more inputs for one where `is_telling` holds of the operand and the root, and makes that a sample.
    pub fn find_sample(&mut self, operand: Operand, is_telling: impl Fn(Option<u64>, u64) -> bool) -> bool {
        for _ in 0..TRIALS {
            let input = self.invent_input();
            let result = self.run(input, self.cone.nodes.len());
            if result.is_some_and(|result| is_telling(self.sample(operand, self.count), result)) {
                self.add_sample(input);
                return true;
            }
        }
        false
    }

    /// Finds the leaves that change the root's value on some sample.
    pub fn find_needed_leaves(&mut self) {
        let count = if self.count < MAX_SAMPLES { self.cone.leaves.len() } else { 0 };
        let cared = self.cared.len();
        for leaf in 0..count {
            let matters = |index: usize| {
                let (at, other) = (self.cared[index], (self.cared[index] + 1) % self.count);
                let from = |node: usize| self.sample(Operand::Node(node), if node == leaf { other } else { at });
                let input = std::array::from_fn(|node| (node < count).then(|| from(node)).flatten());
                self.run(input, self.root + 1).is_some_and(|result| result != self.wanted(at))
            };
            let is_needed = (0..cared).any(matters);
            self.needed |= u32::from(is_needed) << leaf;
        }
    }

    /// Computes all samples of an operation on two operands that makes no poison of its own.
    fn fill(&mut self, node: usize, term: &Term, compute: impl Fn(u64, u64) -> u64) {
        let (earlier, [result, ..]) = self.samples.split_at_mut(node) else { return };
        let value = |operand: Operand, at: usize| match operand {
            Operand::Constant(value) => value,
            Operand::Node(node) => earlier[node].values[at],
        };
        let [first, second, _] = term.operands;
        for at in 0..self.count {
            result.values[at] = compute(value(first, at), value(second, at)) & term.sort.mask();
        }
        let poison = |operand: Operand| if let Operand::Node(node) = operand { earlier[node].poison } else { 0 };
        result.poison = poison(first) | poison(second);
    }

    /// Adds a candidate, which has no flags.
    pub fn push(&mut self, term: Term) -> usize {
        let node = self.cone.nodes.len();
        self.cone.nodes.push(self.cone.node_for(term));
        self.samples.push(Samples { values: [0; MAX_SAMPLES], poison: 0 });
        self.symbolic.push(None);
        match term.op {
            Op::Binary(BinOp::And) => self.fill(node, &term, |a, b| a & b),
            Op::Binary(BinOp::Xor) => self.fill(node, &term, |a, b| a ^ b),
            Op::Binary(BinOp::Or) => self.fill(node, &term, |a, b| a | b),
            Op::Binary(BinOp::Add) => self.fill(node, &term, u64::wrapping_add),
            Op::Binary(BinOp::Sub) => self.fill(node, &term, u64::wrapping_sub),
            Op::ICmp(pred) => {
                let (flip, outcomes) = (if pred.is_signed() { term.from.sign() } else { 0 }, pred.outcomes());
                self.fill(node, &term, |a, b| u64::from(outcome(a ^ flip, b ^ flip) & outcomes != 0))
            }
            _ => (0..self.count).for_each(|at| self.record(node, at, self.evaluate(&term, at))),
        }
        node
    }

    pub fn pop(&mut self) {
        self.cone.nodes.pop();
        self.samples.pop();
        self.symbolic.pop();
    }

    /// Amounts and booleans are tested first, and the bits of words side by side from the top, which keeps the diagrams
    /// of sums, comparisons and shifts small. Bit 64 says whether the leaf is poison.
    fn variable(&self, leaf: usize, bit: u32) -> u32 {
        let is_early = self.cone.leaves[leaf].is_amount || self.cone.nodes[leaf].sort.is_bool() || bit == 64;
        let rank = if bit == 64 { 0 } else { 128 - bit as i32 - self.cone.leaves[leaf].shift };
        u32::from(!is_early) << 18 | (rank as u32) << 10 | bit << 3 | leaf as u32
    }

    fn symbolic(&mut self, operand: Operand, width: u32) -> Symbolic {
        let node = match operand {
            Operand::Constant(value) => return Symbolic { bits: constant(value, width as usize), poison: Bit::FALSE },
            Operand::Node(node) => node,
        };
        if let Some(known) = &self.symbolic[node] {
            return known.clone();
        }
        let result = if let Some(term) = self.cone.nodes[node].term {
            let operands = term.operands.map(|operand| self.symbolic(operand, term.from.width));
            self.diagrams.apply(&term, &operands)
        } else {
            let (known, may_be_poison) = (self.cone.leaves[node].known, self.cone.leaves[node].may_be_poison);
            let poison = if may_be_poison { self.diagrams.variable(self.variable(node, 64)) } else { Bit::FALSE };
            let bits = (0..self.cone.nodes[node].sort.width).map(|bit| match (known.zeros | known.ones) >> bit & 1 {
                0 => self.diagrams.variable(self.variable(node, bit)),
                _ => Bit::of(known.ones >> bit & 1 != 0),
            });
            Symbolic { bits: bits.collect(), poison }
        };
        self.symbolic[node].insert(result).clone()
    }

    /// Whether more can be learnt and proven.
    pub fn can_go_on(&self) -> bool {
        self.count < MAX_SAMPLES && self.diagrams.steps_left > 0
    }

    #[inline]
    pub fn fits_samples(&self, term: &Term) -> bool {
        self.cared.iter().all(|&at| self.evaluate(term, at) == Some(self.wanted(at)))
    }

    /// Whether the candidate has the root's value wherever that is not poison.
    pub fn refines(&mut self, candidate: Operand) -> bool {
        if !self.can_go_on() || self.cared.iter().any(|&at| self.sample(candidate, at) != Some(self.wanted(at))) {
            return false;
        }
        if self.find_sample(candidate, |value, wanted| value != Some(wanted)) {
            return false;
        }
        let width = self.cone.nodes[self.root].sort.width;
        let [old, new] = [Operand::Node(self.root), candidate].map(|operand| self.symbolic(operand, width));
        let mut failure = self.diagrams.without(new.poison, old.poison);
        // Bit by bit, as the diagram of all the differences together can be far larger than each.
        for (&old_bit, &new_bit) in old.bits.iter().zip(&new.bits).filter(|pair| pair.0 != pair.1) {
            let differs = self.diagrams.xor(old_bit, new_bit);
            let counts = self.diagrams.without(differs, old.poison);
            failure = if counts == Bit::FALSE { failure } else { counts };
            if counts != Bit::FALSE {
                break;
            }
        }
        if failure != Bit::FALSE {
            self.learn(failure);
        }
        failure == Bit::FALSE && self.diagrams.steps_left > 0
    }

    /// Adds a sample on which `condition` holds.
    fn learn(&mut self, condition: Bit) {
        let mut input: Input = std::array::from_fn(|_| Some(self.random()));
        let place = |variable: u32| (variable as usize & 7, variable >> 3 & 127);
        let is_set = |(leaf, bit): (usize, u32)| bit < 64 && input[leaf].unwrap_or(0) >> bit & 1 != 0;
        for (variable, value) in self.diagrams.example(condition, |variable| is_set(place(variable))) {
            input[place(variable).0] = match (input[place(variable).0], place(variable).1) {
                (word, 64) => word.filter(|_| !value),
                (word, bit) => word.map(|word| word & !(1 << bit) | u64::from(value) << bit),
            };
        }
        (0..self.cone.leaves.len())
            .for_each(|leaf| input[leaf] = input[leaf].map(|value| self.admissible(leaf, value)));
        self.add_sample(input);
    }

    /// The least and the greatest unsigned value of a node where the root, a boolean, is `outcome`.
    pub fn extent(&mut self, node: usize, outcome: bool) -> [u64; 2] {
        let [root, subject] = [self.root, node].map(|node| self.symbolic(Operand::Node(node), 0));
        let matching = self.diagrams.select(root.bits[0], Bit::of(outcome), Bit::of(!outcome));
        let inputs = self.diagrams.without(matching, root.poison);
        [false, true].map(|wanted| {
            let mut inputs = inputs;
            let value = subject.bits.iter().rev().fold(0, |value, &bit| {
                let narrowed = if wanted { self.diagrams.and(bit, inputs) } else { self.diagrams.without(inputs, bit) };
                inputs = if narrowed == Bit::FALSE { inputs } else { narrowed };
                value << 1 | u64::from(wanted == (narrowed != Bit::FALSE))
            });
            if self.can_go_on() && inputs != Bit::FALSE {
                self.learn(inputs);
            }
            value
        })
    }
}
