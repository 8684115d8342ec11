//! Binary decision diagrams: one form for each boolean function, so that equal functions have equal ids.

use rustc_hash::FxHashMap;

/// The table of results has a slot for each number of this many bits.
const RESULT_BITS: u32 = 12;
/// Room for this many decisions is made at once.
const FIRST_DECISIONS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn of(value: bool) -> Bit {
        Bit(value.into())
    }
}

/// A test of one variable. Those with smaller numbers come first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    variable: u32,
    sides: [Bit; 2],
}

pub(super) struct Diagrams {
    decisions: Vec<Decision>,
    ids: FxHashMap<Decision, Bit>,
    /// The latest result for each hash of three operands. Empty until the first step.
    results: Vec<([Bit; 3], Bit)>,
    /// Once none is left, every result is meaningless.
    pub steps_left: u32,
}

impl Diagrams {
    pub fn new(steps: u32) -> Diagrams {
        let decisions = [Bit::FALSE, Bit::TRUE].map(|end| Decision { variable: u32::MAX, sides: [end; 2] }).into();
        Diagrams { decisions, ids: FxHashMap::default(), results: Vec::new(), steps_left: steps }
    }

    fn decide(&mut self, decision: Decision) -> Bit {
        if decision.sides[0] == decision.sides[1] {
            return decision.sides[0];
        }
        *self.ids.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            Bit(self.decisions.len() as u32 - 1)
        })
    }

    pub fn variable(&mut self, variable: u32) -> Bit {
        self.decide(Decision { variable, sides: [Bit::FALSE, Bit::TRUE] })
    }

    pub fn select(&mut self, condition: Bit, if_true: Bit, if_false: Bit) -> Bit {
        let if_true = if if_true == condition { Bit::TRUE } else { if_true };
        let if_false = if if_false == condition { Bit::FALSE } else { if_false };
        let key = [condition, if_true, if_false];
        match key {
            [Bit::TRUE, result, _] | [Bit::FALSE, _, result] | [result, Bit::TRUE, Bit::FALSE] => return result,
            _ if if_true == if_false || self.steps_left == 0 => return if_true,
            _ => {}
        }
        if self.results.is_empty() {
            self.results.resize(1 << RESULT_BITS, ([Bit::FALSE; 3], Bit::FALSE));
            self.ids.reserve(FIRST_DECISIONS);
        }
        let mixed = key.iter().fold(0u32, |mixed, bit| (mixed ^ bit.0).wrapping_mul(0x9e37_79b9));
        let slot = (mixed >> (u32::BITS - RESULT_BITS)) as usize;
        if self.results[slot].0 == key {
            return self.results[slot].1;
        }
        self.steps_left -= 1;
        let top = |bit: Bit| self.decisions[bit.0 as usize];
        let tops = [top(condition), top(if_true), top(if_false)];
        let variable = tops[0].variable.min(tops[1].variable).min(tops[2].variable);
        let parts = |at: usize| if tops[at].variable == variable { tops[at].sides } else { [key[at]; 2] };
        let (a, b, c) = (parts(0), parts(1), parts(2));
        let sides = [self.select(a[0], b[0], c[0]), self.select(a[1], b[1], c[1])];
        let result = self.decide(Decision { variable, sides });
        self.results[slot] = (key, result);
        result
    }

    pub fn not(&mut self, bit: Bit) -> Bit {
        self.select(bit, Bit::FALSE, Bit::TRUE)
    }

    pub fn and(&mut self, first: Bit, second: Bit) -> Bit {
        self.select(first, second, Bit::FALSE)
    }

    /// `first` and not `second`.
    pub fn without(&mut self, first: Bit, second: Bit) -> Bit {
        self.select(second, Bit::FALSE, first)
    }

    pub fn or(&mut self, first: Bit, second: Bit) -> Bit {
        self.select(first, Bit::TRUE, second)
    }

    pub fn xor(&mut self, first: Bit, second: Bit) -> Bit {
        let opposite = self.not(second);
        self.select(first, opposite, second)
    }

    /// Values of some variables that make `bit`, which is not false, true whatever the others are.
    pub fn example(&self, mut bit: Bit, mut prefers: impl FnMut(u32) -> bool) -> Vec<(u32, bool)> {
        let mut path = Vec::new();
        while bit != Bit::TRUE && bit != Bit::FALSE {
            let Decision { variable, sides } = self.decisions[bit.0 as usize];
            let preferred = prefers(variable);
            let value = preferred != (sides[usize::from(preferred)] == Bit::FALSE);
            path.push((variable, value));
            bit = sides[usize::from(value)];
        }
        path
    }
}
