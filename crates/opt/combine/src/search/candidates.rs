//! Proposes shorter expressions: a value that exists, then one new operation, then two.
//!
//! Constants are those of the expression, or are worked out from the samples.

use super::judge::Judge;
use super::term::{Class, Operand, Operand::Constant, Operand::Node, Sort, Term};
use lanewright_ir::{BinOp, Call, CastOp, FloatPred, IntPred, Intrinsic, Op, int};
use smallvec::SmallVec;
use std::ops::ControlFlow::{self, Break, Continue};

/// How many operations are tried as the first of two.
const MAX_FIRST_STEPS: usize = 96;
/// How many samples a quick test looks at.
const QUICK_SAMPLES: usize = 12;

/// A search ends early with what it has found.
type Step = ControlFlow<Operand>;

const fn call(intrinsic: Intrinsic) -> Op {
    Op::Intrinsic(intrinsic, Call::PLAIN)
}

const BOUNDS: [Op; 4] = [call(Intrinsic::SMin), call(Intrinsic::SMax), call(Intrinsic::UMin), call(Intrinsic::UMax)];
const LOGIC: [BinOp; 3] = [BinOp::And, BinOp::Or, BinOp::Xor];
const ARITHMETIC: [BinOp; 6] = [BinOp::Add, BinOp::Sub, BinOp::Shl, BinOp::LShr, BinOp::AShr, BinOp::Mul];
/// These are tried first in an expression only if it has them already.
const SATURATING: [Intrinsic; 4] = [Intrinsic::USubSat, Intrinsic::UAddSat, Intrinsic::SAddSat, Intrinsic::SSubSat];

/// Families of operations.
const BITWISE: u8 = 1;
const SUMS: u8 = 2;
const SCALING: u8 = 4;
const ORDERING: u8 = 8;

fn family_of(op: Op) -> u8 {
    match op {
        Op::Binary(BinOp::Add | BinOp::Sub) => SUMS,
        Op::Binary(op) if !op.is_bitwise() => SCALING,
        Op::ICmp(_) | Op::Select => ORDERING,
        _ if BOUNDS.contains(&op) => ORDERING,
        _ => BITWISE,
    }
}

/// Whether an operation with a constant is neither trivial nor another's twin.
fn is_telling(term: &Term) -> bool {
    use {BinOp::*, IntPred::*};
    let (ones, width) = (term.from.mask(), u64::from(term.from.width));
    match (term.op, term.operands) {
        (Op::Binary(Sub), [_, Constant(_), _]) | (Op::Binary(Shl | LShr | AShr), [Constant(0), ..]) => false,
        (Op::Binary(AShr), [Constant(value), ..]) => value != ones && value & term.from.sign() != 0,
        (Op::Binary(Shl | LShr | AShr), [_, Constant(count), _]) => (1..width).contains(&count),
        (Op::Binary(Mul), [_, Constant(value), _]) => value > 1 && value != ones,
        (Op::Binary(And | Or) | Op::Intrinsic(Intrinsic::UMin | Intrinsic::UMax, _), [_, Constant(value), _]) => {
            value != 0 && value != ones
        }
        (Op::ICmp(Ult | Ule | Ugt | Uge), [_, Constant(value), _]) => value > 1 && value != ones,
        (Op::ICmp(Sle | Sge), [_, Constant(value), _]) => value > 1 && value != ones,
        (Op::Binary(_), [_, Constant(value), _]) => value != 0,
        _ => true,
    }
}

pub(super) struct Search<'a> {
    judge: &'a mut Judge,
    goal: Sort,
    boolean: Sort,
    /// How many instructions go with the root.
    budget: u32,
    /// The nodes and the constants that candidates are made of.
    pool: Vec<(Sort, Operand)>,
    sorts: Vec<Sort>,
    /// The intrinsics in the expression. Those that are rarely worth making are tried only if they are among them.
    intrinsics: Vec<Intrinsic>,
    tries_two_steps: bool,
    /// Whether the root is seen to be -1 and 1, and otherwise only 0.
    is_three_way: bool,
    /// Whether the expression shifts both ways, or has a funnel shift.
    has_funnel: bool,
}

impl<'a> Search<'a> {
    pub fn new(judge: &'a mut Judge, boolean: Sort) -> Search<'a> {
        let (nodes, root) = (&judge.cone.nodes, judge.root);
        let (goal, budget) = (nodes[root].sort, nodes[root].keeps.count_ones());
        let mut pool: Vec<(Sort, Operand)> = (0..root).map(|index| (nodes[index].sort, Node(index))).collect();
        let mut sorts: Vec<Sort> = Vec::new();
        for node in nodes {
            sorts.extend((!sorts.contains(&node.sort)).then_some(node.sort));
        }
        for &sort in sorts.iter().filter(|_| budget > 1) {
            let usual = match sort.class {
                Class::Integer => vec![0, sort.mask(), 1],
                Class::Float(_) => vec![0, sort.thresholds()[2], sort.thresholds()[2] | sort.sign()],
                _ => vec![0],
            };
            let own = judge
                .constants()
                .filter(|(term, _)| term.from.class == sort.class)
                .map(|(_, value)| value & sort.mask());
            let negated =
                own.flat_map(|value| [value, if sort.class == Class::Integer { value } else { value ^ sort.sign() }]);
            for entry in usual.into_iter().chain(negated).map(|value| (sort, Constant(value))) {
                pool.extend((!pool.contains(&entry)).then_some(entry));
            }
        }
        let intrinsics: Vec<_> = nodes.iter().filter_map(|node| node.term?.op.intrinsic()).collect();
        // What a plain chain of arithmetic can lose, it loses a step at a time.
        let tries_two_steps = !judge.cone.has_shared_parts() && (judge.cone.reconverges() || sorts.len() > 1);
        let is_sign = |&at: &usize| [goal.mask(), 0, 1].contains(&judge.wanted(at));
        let is_seen = |&value: &u64| judge.cared.iter().any(|&at| judge.wanted(at) == value);
        let is_three_way = goal.class == Class::Integer
            && !goal.is_bool()
            && judge.cared.iter().all(is_sign)
            && [goal.mask(), 1].iter().all(is_seen);
        let has = |op: Op| nodes.iter().any(|node| node.term.is_some_and(|term| term.op == op));
        let has_funnel = (has(Op::Binary(BinOp::Shl)) && has(Op::Binary(BinOp::LShr)))
            || [Intrinsic::Fshl, Intrinsic::Fshr].iter().any(|funnel| intrinsics.contains(funnel));
        Search { judge, goal, boolean, budget, pool, sorts, intrinsics, tries_two_steps, is_three_way, has_funnel }
    }

    /// Whether `more` instructions on top of these operands are fewer than those that go.
    fn is_affordable(&self, operands: &[Operand], more: u32) -> bool {
        let nodes = operands
            .iter()
            .filter_map(|&operand| if let Node(index) = operand { Some(&self.judge.cone.nodes[index]) } else { None });
        let (keeps, cost) = nodes.fold((0u32, more), |(keeps, cost), node| (keeps | node.keeps, cost + node.cost));
        keeps.count_ones() + cost < self.budget
    }

    fn leaves(&self, operand: Operand) -> u32 {
        if let Node(index) = operand { self.judge.cone.nodes[index].leaves } else { 0 }
    }

    fn attempt(&mut self, term: Term) -> Step {
        if self.judge.fits_samples(&term) && self.judge.can_go_on() {
            let node = self.judge.cone.node_for(term);
            if node.cost + node.keeps.count_ones() < self.budget {
                let candidate = Node(self.judge.push(term));
                if self.judge.refines(candidate) {
                    return Break(candidate);
                }
                self.judge.pop();
            }
        }
        Continue(())
    }

    /// Tries what `guess` makes of the samples, and again for as long as that brings new samples.
    fn refine(&mut self, guess: impl Fn(&mut Self) -> Step) -> Step {
        loop {
            let known = self.judge.cared.len();
            guess(self)?;
            if self.judge.cared.len() == known {
                return Continue(());
            }
        }
    }

    /// Adds the operations on `node` and the pool. The last of an expression has the goal's sort, and all that it needs.
    fn operations(&self, node: usize, is_last: bool, terms: &mut Vec<Term>) {
        let (this, sort, boolean, more) =
            (Node(node), self.judge.cone.nodes[node].sort, self.boolean, 2 - u32::from(is_last));
        let missing = if is_last { self.judge.needed & !self.leaves(this) } else { 0 };
        let gives = |result: Sort| !is_last || result == self.goal;
        let mut add = |op: Op, result: Sort, from: Sort, operands: &[Operand]| {
            terms.extend(gives(result).then(|| Term::new(op, result, from, operands)));
        };
        let has = |intrinsic| self.intrinsics.contains(&intrinsic);
        let (nodes, own) = (&self.judge.cone.nodes, &self.judge.cone.nodes[node]);
        let mut affordable: SmallVec<[&(Sort, Operand); 32]> = SmallVec::new();
        for entry in &self.pool {
            // What is in the pool exists already, and so costs only the instructions that it keeps.
            let keeps = match entry.1 {
                Node(index) if index == node => continue,
                Node(index) => own.keeps | nodes[index].keeps,
                Constant(_) => own.keeps,
            };
            if keeps.count_ones() + own.cost + more < self.budget {
                affordable.push(entry);
            }
        }
        let partners = |sort: Sort| affordable.iter().filter(move |entry| entry.0.ty == sort.ty).map(|entry| entry.1);
        let is_word = sort.class == Class::Integer && !sort.is_bool();
        if missing == 0 {
            for &to in self.sorts.iter().filter(|&&to| to != sort) {
                let casts: &[CastOp] = match (sort.class, to.class) {
                    (Class::Integer, Class::Integer) if to.width > sort.width => &[CastOp::ZExt, CastOp::SExt],
                    (Class::Integer, Class::Integer) => &[CastOp::Trunc],
                    (Class::Integer, Class::Float(_)) | (Class::Float(_), Class::Integer) if to.width == sort.width => {
                        &[CastOp::BitCast]
                    }
                    _ => &[],
                };
                casts.iter().for_each(|&cast| add(Op::Cast(cast), to, sort, &[this]));
            }
            if let Class::Float(_) = sort.class {
                [Op::FNeg, call(Intrinsic::Fabs)].into_iter().for_each(|op| add(op, sort, sort, &[this]));
            } else if is_word {
                use Intrinsic::*;
                let counts = [Ctpop, Ctlz, Cttz].into_iter().filter(|_| has(Ctpop) || has(Ctlz) || has(Cttz));
                let permutations =
                    [(Bswap, sort.width % 16 == 0), (BitReverse, has(BitReverse))].into_iter().filter(|row| row.1);
                counts
                    .chain(permutations.map(|row| row.0))
                    .chain([Abs])
                    .for_each(|op| add(call(op), sort, sort, &[this]));
            }
        }
        let has_use = sort == self.goal || self.goal.is_bool() || self.is_three_way || !is_last;
        for other in partners(sort).filter(|&other| has_use && missing & !self.leaves(other) == 0) {
            if is_last && sort.class == Class::Integer {
                if self.goal.is_bool() {
                    self.judge.fitting_comparisons(sort, this, other, |op| add(op, boolean, sort, &[this, other]));
                }
                if sort == self.goal {
                    self.judge.fitting_arithmetic(sort, this, other, |op, is_exchanged| {
                        add(op, sort, sort, &if is_exchanged { [other, this] } else { [this, other] })
                    });
                }
                if is_word && self.is_three_way {
                    for op in [Intrinsic::SCmp, Intrinsic::UCmp] {
                        add(call(op), self.goal, sort, &[this, other]);
                        add(call(op), self.goal, sort, &[other, this]);
                    }
                }
                continue;
            }
            // Among the first operations, the other order comes when the two change roles.
            let is_repeat = !is_last && matches!(other, Node(index) if index < node);
            let mut both_ways = |op: Op, result: Sort| {
                if !is_repeat {
                    add(op, result, sort, &[this, other]);
                    if !op.is_commutative() && !matches!(op, Op::ICmp(_) | Op::FCmp(_)) {
                        add(op, result, sort, &[other, this]);
                    }
                }
            };
            match sort.class {
                Class::Checked => {}
                Class::Float(_) => {
                    FloatPred::ALL[1..15].iter().for_each(|&pred| both_ways(Op::FCmp(pred), boolean));
                    both_ways(call(Intrinsic::CopySign), sort);
                }
                _ if gives(boolean) && !sort.is_bool() => {
                    IntPred::ALL.iter().for_each(|&pred| both_ways(Op::ICmp(pred), boolean))
                }
                _ => {}
            }
            if sort.class == Class::Integer && gives(sort) {
                LOGIC.into_iter().for_each(|op| both_ways(Op::Binary(op), sort));
            }
            if is_word && gives(sort) {
                // A test of a bound is no quicker than two tests, and hides them from branches and loops.
                let bounds = BOUNDS.into_iter().filter(|_| !self.goal.is_bool());
                ARITHMETIC.map(Op::Binary).into_iter().chain(bounds).for_each(|op| both_ways(op, sort));
                SATURATING.into_iter().filter(|&op| has(op)).for_each(|op| both_ways(call(op), sort));
            }
        }
        let is_whole = |a: Operand, b: Operand| missing & !(self.leaves(a) | self.leaves(b)) == 0;
        if is_word && is_last && sort == self.goal && self.judge.cone.nodes[node].cost == 0 && self.has_funnel {
            for (other, amount) in
                partners(sort).chain([this]).flat_map(|other| partners(sort).map(move |amount| (other, amount)))
            {
                if is_whole(other, amount) && matches!(other, Node(_)) {
                    for op in [Intrinsic::Fshl, Intrinsic::Fshr] {
                        add(call(op), sort, sort, &[this, other, amount]);
                    }
                }
            }
        }
        let is_selectable = |sort: Sort| matches!(sort.class, Class::Integer | Class::Float(_)) && gives(sort);
        for &arms in self.sorts.iter().filter(|&&arms| sort.is_bool() && is_selectable(arms)) {
            let arm = |side: bool| partners(arms).filter(move |&arm| !is_last || self.judge.fits_arm(this, side, arm));
            for (first, second) in arm(true).flat_map(|first| arm(false).map(move |second| (first, second))) {
                if first != second && is_whole(first, second) {
                    add(Op::Select, arms, arms, &[this, first, second]);
                }
            }
        }
        for condition in
            partners(boolean).filter(|&condition| is_last && is_selectable(sort) && matches!(condition, Node(_)))
        {
            for side in [true, false].into_iter().filter(|&side| self.judge.fits_arm(condition, side, this)) {
                for other in partners(sort).filter(|&other| is_whole(condition, other)) {
                    add(
                        Op::Select,
                        sort,
                        sort,
                        &if side { [condition, this, other] } else { [condition, other, this] },
                    );
                }
            }
        }
    }

    /// The value of a node and of the root, on the samples that count.
    fn pairs(&self, node: usize) -> impl Iterator<Item = (u64, u64)> + Clone {
        self.judge.cared.iter().map(move |&at| (self.judge.sample(Node(node), at).unwrap_or(0), self.judge.wanted(at)))
    }

    /// An operation with the constant that the samples call for.
    fn solve_for_constant(&mut self, node: usize) -> Step {
        let (sort, pairs) = (self.goal, self.pairs(node));
        let spread = |value: u64| int::signed(value.into(), sort.width) as i64;
        let redundant_signs = |value: u64| (spread(value) ^ spread(value) >> 63).leading_zeros();
        let find =
            |is_telling: &dyn Fn(u64, u64) -> bool| pairs.clone().find(|&(x, y)| is_telling(x, y)).unwrap_or((0, 0));
        let (x, y) = find(&|_, y| ![0, sort.mask(), sort.sign(), sort.sign() - 1].contains(&y));
        let ((_, bound), (odd, product)) = (find(&|x, y| x != y), find(&|x, _| x % 2 == 1));
        let inverse = (0..6).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))));
        let guesses = [
            (Op::Binary(BinOp::Add), y.wrapping_sub(x)),
            (Op::Binary(BinOp::Xor), x ^ y),
            (Op::Binary(BinOp::And), pairs.clone().fold(0, |mask, (_, y)| mask | y)),
            (Op::Binary(BinOp::Or), pairs.clone().fold(0, |mask, (x, y)| mask | y & !x)),
            (Op::Binary(BinOp::Shl), y.trailing_zeros().wrapping_sub(x.trailing_zeros()).into()),
            (Op::Binary(BinOp::LShr), y.leading_zeros().wrapping_sub(x.leading_zeros()).into()),
            (Op::Binary(BinOp::LShr), (sort.width - 1).into()),
            (Op::Binary(BinOp::AShr), redundant_signs(y).wrapping_sub(redundant_signs(x)).into()),
            (Op::Binary(BinOp::AShr), (sort.width - 1).into()),
            (Op::Binary(BinOp::Mul), product.wrapping_mul(inverse)),
            (call(Intrinsic::USubSat), x.wrapping_sub(y)),
            (call(Intrinsic::UAddSat), y.wrapping_sub(x)),
            (call(Intrinsic::SAddSat), y.wrapping_sub(x)),
        ];
        drop(pairs);
        for (op, value) in guesses.into_iter().chain(BOUNDS.map(|op| (op, bound))) {
            self.attempt(Term::new(op, sort, sort, &[Node(node), Constant(value & sort.mask())]))?;
        }
        self.attempt(Term::new(
            Op::Binary(BinOp::Sub),
            sort,
            sort,
            &[Constant(x.wrapping_add(y) & sort.mask()), Node(node)],
        ))
    }

    /// A choice by a condition, in which an arm is the constant that the samples call for.
    fn solve_for_arms(&mut self, node: usize) -> Step {
        let arm = |side: u64| Constant(self.pairs(node).find(|pair| pair.0 == side).map_or(0, |pair| pair.1));
        let (first, second, sort) = (arm(1), arm(0), self.goal);
        self.attempt(Term::new(Op::Select, sort, sort, &[Node(node), first, second]))?;
        for other in (0..self.judge.root).filter(|&other| self.judge.cone.nodes[other].sort == sort).collect::<Vec<_>>()
        {
            self.attempt(Term::new(Op::Select, sort, sort, &[Node(node), first, Node(other)]))?;
            self.attempt(Term::new(Op::Select, sort, sort, &[Node(node), Node(other), second]))?;
        }
        Continue(())
    }

    /// `pred (op node, first), second`.
    fn attempt_test_of(&mut self, op: BinOp, node: usize, pred: IntPred, [first, second]: [u64; 2]) -> Step {
        let sort = self.judge.cone.nodes[node].sort;
        if self.is_affordable(&[Node(node)], 2) {
            let inner =
                self.judge.push(Term::new(Op::Binary(op), sort, sort, &[Node(node), Constant(first & sort.mask())]));
            self.attempt(Term::new(Op::ICmp(pred), self.goal, sort, &[Node(inner), Constant(second & sort.mask())]))?;
            self.judge.pop();
        }
        Continue(())
    }

    /// A test that the node lies in an interval, or has certain bits, just where the root is `outcome`.
    fn solve_for_test(&mut self, node: usize, outcome: bool) -> Step {
        let sort = self.judge.cone.nodes[node].sort;
        let oriented = |pred: IntPred| if outcome { pred } else { pred.inverse() };
        // The outcome is to hold in one interval, or for one setting of some bits. Most nodes fail both at once.
        let within = || self.pairs(node).filter(|pair| (pair.1 != 0) == outcome).map(|pair| pair.0);
        let (low, high, ones, any) = within().fold((u64::MAX, 0, u64::MAX, 0), |(low, high, ones, any), value| {
            (low.min(value), high.max(value), ones & value, any | value)
        });
        let without = || self.pairs(node).filter(|pair| (pair.1 != 0) != outcome).map(|pair| pair.0);
        if without().any(|value| (low..=high).contains(&value))
            && without().any(|value| (value ^ ones) & !(any ^ ones) == 0)
        {
            return Continue(());
        }
        let side = |search: &Self, wanted: bool| -> SmallVec<[u64; 64]> {
            search.pairs(node).filter(|pair| (pair.1 != 0) == wanted).map(|pair| pair.0).collect()
        };
        let (inside, outside) = (side(self, outcome), side(self, !outcome));
        let Some((&least, &most)) = inside.iter().min().zip(inside.iter().max()) else { return Continue(()) };
        let intrudes = |value: Option<u64>, root: u64| {
            (root != 0) != outcome && value.is_none_or(|value| (least..=most).contains(&value))
        };
        // A node that lacks a leaf can pass for the whole where nearly all samples give one outcome.
        let is_whole =
            self.leaves(Node(node)) == self.leaves(Node(self.judge.root)) || inside.len().min(outside.len()) > 2;
        if self.judge.can_go_on()
            && is_whole
            && !outside.iter().any(|value| (least..=most).contains(value))
            && !self.judge.find_sample(Node(node), intrudes)
        {
            let [least, most] = self.judge.extent(node, outcome);
            use IntPred::*;
            for (pred, bound) in [(Eq, least), (Ule, most), (Uge, least), (Sle, most), (Sge, least)] {
                self.attempt(Term::new(Op::ICmp(oriented(pred)), self.goal, sort, &[Node(node), Constant(bound)]))?;
            }
            self.attempt_test_of(BinOp::Add, node, oriented(Ule), [least.wrapping_neg(), most.wrapping_sub(least)])?;
        }
        self.refine(|search| {
            let mask = !side(search, outcome).iter().fold(0, |varying, value| varying | value ^ least);
            if side(search, !outcome).iter().any(|value| (value ^ least) & mask == 0) {
                return Continue(());
            }
            search.attempt_test_of(BinOp::And, node, oriented(IntPred::Eq), [mask, least & mask])
        })
    }

    /// A quick test, on the first samples, of whether the root can be one operation on the node and a constant.
    fn may_decide_root(&self, node: usize) -> bool {
        let (mask, mut pairs) = (self.goal.mask(), self.pairs(node));
        let Some((first_x, first_y)) = pairs.next() else { return true };
        let is_limit = |y: u64| [0, mask, self.goal.sign(), self.goal.sign() - 1].contains(&y);
        // For each kind of operation, whether it is still possible.
        let mut kinds = u8::MAX;
        pairs.take(QUICK_SAMPLES).all(|(x, y)| {
            let is_sum = y.wrapping_sub(x).wrapping_sub(first_y).wrapping_add(first_x) & mask == 0;
            let is_difference = y.wrapping_add(x).wrapping_sub(first_y).wrapping_sub(first_x) & mask == 0;
            let is_product = y.wrapping_mul(first_x).wrapping_sub(x.wrapping_mul(first_y)) & mask == 0;
            let is_bitwise = (y ^ first_y) & !(x ^ first_x) == 0;
            let sign = self.goal.sign();
            let is_monotone =
                |flip: u64| y == first_y || ((x ^ flip) < (first_x ^ flip)) == ((y ^ flip) < (first_y ^ flip));
            let is_offset = is_sum || is_limit(y) || is_limit(first_y);
            let possible = [is_offset, is_difference, is_product, is_bitwise, is_monotone(0), is_monotone(sign)];
            kinds &= possible.iter().fold(0, |bits, &is_possible| bits << 1 | u8::from(is_possible));
            kinds != 0
        })
    }

    /// Tries every way to make the root from a node.
    fn finish(&mut self, node: usize, terms: &mut Vec<Term>) -> Step {
        let is_poison = |&at: &usize| self.judge.sample(Node(node), at).is_none();
        let (sort, goal) = (self.judge.cone.nodes[node].sort, self.goal);
        let may_be_poison = self.judge.cared.iter().any(is_poison);
        terms.clear();
        self.operations(node, true, terms);
        terms.iter().try_for_each(|&term| self.attempt(term))?;
        if may_be_poison {
            return Continue(());
        }
        match sort.class {
            _ if sort.is_bool() && !goal.is_bool() => self.refine(|search| search.solve_for_arms(node)),
            _ if self.judge.needed & !self.leaves(Node(node)) != 0 || sort.is_bool() => Continue(()),
            Class::Integer if goal.is_bool() => {
                [true, false].into_iter().try_for_each(|outcome| self.solve_for_test(node, outcome))
            }
            Class::Integer if sort == goal && !self.may_decide_root(node) => Continue(()),
            Class::Integer if sort == goal => self.refine(|search| search.solve_for_constant(node)),
            Class::Float(_) if goal.is_bool() => self.refine(|search| {
                let classes =
                    search.pairs(node).filter(|pair| pair.1 != 0).fold(0, |mask, pair| mask | sort.float_class(pair.0));
                search.attempt(Term::new(call(Intrinsic::IsFpClass), goal, sort, &[Node(node), Constant(classes)]))
            }),
            _ => Continue(()),
        }
    }

    /// The families of operations that may come first: those of the expression, and those that these turn into.
    fn families(&self) -> u8 {
        let present = self
            .judge
            .cone
            .nodes
            .iter()
            .filter_map(|node| node.term)
            .fold(BITWISE, |all, term| all | family_of(term.op));
        present | if present & (SCALING | ORDERING) != 0 { SUMS } else { 0 }
    }

    pub fn run(&mut self) -> Step {
        self.refine(|search| {
            let constant = Constant(search.judge.cared.first().map_or(0, |&at| search.judge.wanted(at)));
            if search.judge.refines(constant) { Break(constant) } else { Continue(()) }
        })?;
        let mut existing: Vec<usize> = (0..self.judge.root).collect();
        existing.sort_by_key(|&node| self.judge.cone.nodes[node].keeps.count_ones());
        for &node in &existing {
            if self.judge.cone.nodes[node].sort == self.goal && self.judge.refines(Node(node)) {
                return Break(Node(node));
            }
        }
        existing.retain(|&node| self.is_affordable(&[Node(node)], 1));
        if !existing.is_empty() {
            self.judge.find_needed_leaves();
        }
        let (mut terms, mut first_steps) = (Vec::new(), Vec::new());
        existing.iter().try_for_each(|&node| self.finish(node, &mut terms))?;
        existing.retain(|&node| self.tries_two_steps && self.is_affordable(&[Node(node)], 2));
        existing.iter().for_each(|&node| self.operations(node, false, &mut first_steps));
        let families = self.families();
        first_steps.retain(|term| is_telling(term) && families & family_of(term.op) != 0);
        for term in first_steps.into_iter().take(MAX_FIRST_STEPS) {
            if !self.judge.can_go_on() {
                break;
            }
            // The last operation can bring in two more values at most.
            let node = self.judge.cone.node_for(term);
            let missing = self.judge.needed & !node.leaves;
            let supplies = |&other: &usize| (self.leaves(Node(other)) & missing).count_ones();
            let most = existing.iter().map(supplies).max().unwrap_or(0);
            let has_condition = self.sorts.contains(&self.boolean) || term.sort.is_bool();
            if node.keeps.count_ones() + 2 < self.budget
                && missing.count_ones() <= most * (1 + u32::from(has_condition))
            {
                let node = self.judge.push(term);
                if self.varies(node) {
                    self.finish(node, &mut terms)?;
                }
                self.judge.pop();
            }
        }
        Continue(())
    }

    /// Whether a new node is neither constant on the samples nor the same as one that exists.
    fn varies(&self, node: usize) -> bool {
        let values = |node: usize| self.judge.cared.iter().map(move |&at| self.judge.sample(Node(node), at));
        let (first, nodes) = (values(node).next().flatten(), &self.judge.cone.nodes);
        let is_same = |other: usize| {
            nodes[other].sort == nodes[node].sort && nodes[other].keeps == 0 && values(other).eq(values(node))
        };
        values(node).any(|value| value != first) && !(0..self.judge.root).any(is_same)
    }
}
