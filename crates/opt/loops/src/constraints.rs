//! `constraint-elimination`: decides the tests in a loop that its counters' bounds imply, such as bounds checks, and gives
//! narrow index arithmetic the flags that those bounds allow. A remainder that wraps at most once, as in a ring, needs no division.

use lanewright_analysis::{DominatorTree, Extension, Factor, LoopForest, LoopId, Range, Ranges, Recurrences};
use lanewright_ir::{BinOp, Block, CastOp, Flags, Inst, IntPred, Intrinsic, Op, Value};
use lanewright_transform::Editor;

/// The operations between a counter and a value that is worth a search.
const MAX_DEPTH: u32 = 3;
const MAX_USERS: usize = 8;

struct Finder<'a> {
    f: &'a Editor<'a>,
    dominators: &'a DominatorTree,
    loops: &'a LoopForest,
    ranges: Ranges<'a>,
    decided: Vec<(Inst, bool)>,
    flags: Vec<(Inst, Flags)>,
}

fn passes_bounds_on(op: Op) -> bool {
    use {BinOp::*, Intrinsic::*};
    matches!(
        op,
        Op::Binary(Or | Xor | And | LShr | UDiv | URem)
            | Op::Cast(CastOp::ZExt | CastOp::SExt)
            | Op::Intrinsic(UMin | UMax | SMin | SMax | USubSat, _)
    )
}

impl Finder<'_> {
    fn is_counter(&self, id: LoopId, phi: Inst) -> bool {
        let mut recurrences = Recurrences::in_loop(self.f.view(), self.loops, id);
        let is_integer = self.f.cx.int_bits(self.f.type_of(phi)).is_some() && !self.f.cx.is_vector(self.f.type_of(phi));
        is_integer && recurrences.of(phi.into()).is_some_and(|sum| sum.has(Factor::round(id)))
    }

    /// The outcomes of a test that are worth proving. One that would leave a loop at once is not.
    fn likely_outcomes(&self, id: LoopId, test: Inst) -> &'static [bool] {
        let f = self.f;
        let branch = f.users(test).next().filter(|&user| f.has_one_use(test) && f.op(user) == Op::CondBr);
        let stays = |side: usize| branch.is_none_or(|branch| self.loops.contains(id, f.targets(branch)[side]));
        let is_last_way_out = |block: Block| self.loops.latch(f, id) == Some(block);
        match (stays(0), stays(1)) {
            (true, true) | (false, false) => &[true, false],
            _ if is_last_way_out(f.block_of(test)) => &[],
            (true, false) => &[true],
            (false, true) => &[false],
        }
    }

    /// The flags that would let an extension pass through the instruction, or through the counter that it advances.
    fn wanted_extension(&self, inst: Inst) -> Option<Extension> {
        let f = self.f;
        let of_user = |user: Inst| match f.op(user) {
            Op::Cast(CastOp::SExt) => Some(Extension::Signed),
            Op::Cast(CastOp::ZExt) => {
                Some(if f.flags(user).has(Flags::NNEG) { Extension::Signed } else { Extension::Unsigned })
            }
            _ => None,
        };
        let through_phi = |user: Inst| f.users(user).take(MAX_USERS).filter(|_| f.is_phi(user)).find_map(of_user);
        let is_narrow = f.cx.int_bits(f.type_of(inst)) < Some(f.cx.layout().index_bits(0));
        let wanted = f
            .users(inst)
            .take(MAX_USERS)
            .filter(|_| is_narrow)
            .find_map(|user| of_user(user).or_else(|| through_phi(user)));
        wanted.filter(|extension| !f.flags(inst).has(extension.no_wrap()))
    }

    /// Whether the quotient is 0 or 1. A power of two is cheaper as a mask.
    fn wraps_at_most_once(&self, remainder: Inst) -> bool {
        let (f, ty) = (self.f, self.f.type_of(remainder));
        let (Op::Binary(BinOp::URem | BinOp::SRem), &[dividend, divisor]) = (f.op(remainder), f.operands(remainder))
        else {
            return false;
        };
        // It need only be right where it is used, which may be after a bounds check.
        let blocks = f.uses(remainder).map(|at| f.block_of_use(at));
        let block = blocks.reduce(|first, second| self.dominators.common_dominator(first, second));
        let block = block.filter(|&block| self.loops.loop_of(block) == self.loops.loop_of(f.block_of(remainder)));
        let block = block.unwrap_or(f.block_of(remainder));
        let holds =
            |pred: IntPred, right: Value| !f.cx.is_vector(ty) && self.ranges.holds(pred, dividend, right, block);
        let is_signed = f.op(remainder) == Op::Binary(BinOp::SRem);
        let bound = match f.view().range(divisor).filter(|range| range.least == range.most && range.width <= 64) {
            Some(range) if range.least <= 0 || range.least.count_ones() == 1 => return false,
            Some(range) => f.cx.int(ty, (2 * range.least - 1).min((1 << (range.width - 1)) - 1)).into(),
            None => divisor,
        };
        if is_signed {
            holds(IntPred::Sge, f.cx.zero(ty).into()) && holds(IntPred::Sle, bound)
        } else {
            holds(IntPred::Ule, bound)
        }
    }

    fn visit_users(&mut self, id: LoopId, value: Inst, depth: u32, seen: &mut Vec<Inst>) {
        let f = self.f;
        for user in f.users(value).filter(|&user| self.loops.contains(id, f.block_of(user))).take(MAX_USERS * 4) {
            if seen.contains(&user) {
                continue;
            }
            seen.push(user);
            match (f.op(user), f.operands(user)) {
                (Op::ICmp(pred), &[left, right]) => {
                    let holds = |&&outcome: &&bool| {
                        self.ranges.holds(if outcome { pred } else { pred.inverse() }, left, right, f.block_of(user))
                    };
                    let outcome = self.likely_outcomes(id, user).iter().find(holds);
                    self.decided.extend(outcome.map(|&outcome| (user, outcome)));
                }
                (Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl), _) if depth > 0 => {
                    let extension =
                        self.wanted_extension(user).filter(|&extension| self.ranges.never_wraps(user, extension));
                    self.flags.extend(extension.map(|extension| (user, extension.no_wrap())));
                    self.visit_users(id, user, depth - 1, seen);
                }
                (op, _) if depth > 0 && passes_bounds_on(op) => self.visit_users(id, user, depth - 1, seen),
                _ => {}
            }
        }
    }
}

/// The step of `for (unsigned i = 0; i < size; i++)`, where `size` is wider. Were it to wrap, the loop would never end,
/// and it has promised to.
fn narrow_step(f: &Editor, loops: &LoopForest, id: LoopId) -> Option<(Inst, Flags)> {
    let (view, header, latch) = (f.view(), loops[id].header, loops.latch(f, id)?);
    let (condition, stays_if) = view.branch_outcome(latch, header)?;
    let (Op::ICmp(pred), &[left, right]) = f.definition(condition)? else { return None };
    let pred = if stays_if { pred } else { pred.inverse() };
    let (pred, wide, bound) =
        if loops.is_invariant(f, id, left) { (pred.swapped(), right, left) } else { (pred, left, right) };
    let (flag, next) = match (f.definition(wide)?, pred) {
        ((Op::Cast(CastOp::ZExt), &[next]), IntPred::Ult | IntPred::Ule | IntPred::Slt | IntPred::Sle) => {
            (Flags::NUW, next)
        }
        ((Op::Cast(CastOp::SExt), &[next]), IntPred::Slt | IntPred::Sle) => (Flags::NSW, next),
        _ => return None,
    };
    // The first step is not tested before it is taken.
    let has_room = |start: Value| {
        view.range(start)
            .is_some_and(|range| range.least >= 0 && (flag == Flags::NUW || range.most < Range::full(range.width).most))
    };
    let (counter, _) = view.as_binary(next, BinOp::Add).filter(|sum| f.cx.as_int(sum.1) == Some(1))?;
    let phi = counter.as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == header)?;
    let is_entry = |(from, value): (Block, Value)| if from == latch { value == next } else { has_room(value) };
    let is_silent = |inst: Inst| match f.op(inst) {
        Op::Load(access) | Op::Store(access) => access.is_plain(),
        Op::Br | Op::CondBr | Op::Switch => true,
        _ => !view.has_side_effects(inst),
    };
    let would_hang = loops.is_invariant(f, id, bound)
        && f.incoming(phi).all(is_entry)
        && crate::deletion::must_progress(f, latch)
        && loops.exits(f, id).len() == 1
        && !loops.contains(id, f.successors(latch)[usize::from(stays_if)])
        && loops.insts(f, id).all(is_silent);
    Some((next.as_inst()?, flag)).filter(|_| would_hang)
}

pub fn eliminate_constraints(f: &mut Editor) {
    if f.loops().loops.is_empty() {
        return;
    }
    let (loops, dominators) = (f.simplify_loops(), f.dominators());
    for (step, flag) in Vec::from_iter(loops.ids().filter_map(|id| narrow_step(f, &loops, id))) {
        f.body.set_flags(step, f.flags(step) | flag);
    }
    let ranges = Ranges::new(f.view(), &dominators, &loops);
    let mut finder =
        Finder { f, dominators: &dominators, loops: &loops, ranges, decided: Vec::new(), flags: Vec::new() };
    for id in loops.ids() {
        let mut seen = Vec::new();
        for phi in f.phis(loops[id].header) {
            if finder.is_counter(id, phi) {
                finder.visit_users(id, phi, MAX_DEPTH, &mut seen);
            }
        }
    }
    let small_remainders = Vec::from_iter(f.all_insts().filter(|&inst| finder.wraps_at_most_once(inst)));
    let Finder { decided, flags, .. } = finder;
    flags.into_iter().for_each(|(inst, flag)| f.body.set_flags(inst, f.flags(inst) | flag));
    for remainder in small_remainders {
        let (dividend, divisor) = (f.operand(remainder, 0), f.operand(remainder, 1));
        let mut b = f.before(remainder);
        let dividend = b.freeze(dividend);
        let is_below = b.icmp(IntPred::Ult, dividend, divisor);
        let wrapped = b.binary(BinOp::Sub, dividend, divisor);
        let value = b.select(is_below, dividend, wrapped);
        f.replace_with_operands(remainder, value);
    }
    for (test, outcome) in decided {
        if f.is_placed(test) {
            f.replace_with_operands(test, if outcome { Value::TRUE } else { Value::FALSE });
        }
    }
}
