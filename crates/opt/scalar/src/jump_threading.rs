//! `jump-threading`: where an edge into a block decides the block's branch, leads that edge through a copy of the block
//! straight to the target.

use lanewright_analysis::Interval;
use lanewright_combine::fold_constants;
use lanewright_ir::{BinOp, Block, Entity, EntityMap, Inst, IntPred, Op, Position, Value};
use lanewright_transform::{Copies, Editor, Goal, size_of_inst};
use smallvec::SmallVec;

const MAX_COPIED_SIZE: usize = 6;
/// In its place, when size matters most.
const MAX_COPIED_FOR_SIZE: usize = 1;
/// How many branches above an edge are asked.
const LOOK_UP: usize = 4;
/// Added to `MAX_COPIED_SIZE`, for what threading saves.
const BRANCH_BONUS: usize = 1;
const SWITCH_BONUS: usize = 6;
/// How many instructions deep a condition is evaluated.
const MAX_DEPTH: u32 = 3;
const MAX_OPERANDS: usize = 3;
const MAX_PREDECESSORS: usize = 256;

struct Edge<'a, 'f> {
    f: &'a Editor<'f>,
    from: Block,
    to: Block,
}

impl Edge<'_, '_> {
    /// The edges that control must have taken to come this way, the latest first.
    fn path(&self) -> impl Iterator<Item = (Inst, Block)> {
        let above = |&(from, _): &(Block, Block)| {
            if let [only] = *self.f.predecessors(from) { Some((only, from)) } else { None }
        };
        let edges =
            std::iter::successors(Some((self.from, self.to)), above).take(LOOK_UP).take_while(|edge| edge.0 != self.to);
        edges.map(|(from, to)| (self.f.terminator(from), to))
    }

    fn conditions(&self) -> impl Iterator<Item = (Value, bool)> {
        let f = self.f;
        let decides = move |&(branch, _): &(Inst, Block)| {
            f.op(branch) == Op::CondBr && f.targets(branch)[0] != f.targets(branch)[1]
        };
        self.path().filter(decides).map(move |(branch, to)| (f.operand(branch, 0), f.targets(branch)[0] == to))
    }

    /// A constant for a value from before the block, if the path shows one.
    fn known(&self, value: Value) -> Option<Value> {
        let f = self.f;
        if value.is_constant() {
            return Some(value);
        }
        if f.type_of(value) == lanewright_ir::Type::I1 {
            let answer = self.conditions().find_map(|(condition, holds)| f.view().implies(condition, holds, value))?;
            return Some(f.cx.bool(answer).into());
        }
        let by_switch = |(switch, to): (Inst, Block)| {
            let decides = f.op(switch) == Op::Switch && f.operand(switch, 0) == value && f.targets(switch)[0] != to;
            let mut cases = f.incoming(switch).take(if decides { usize::MAX } else { 0 }).filter(|case| case.0 == to);
            cases.next().filter(|_| cases.next().is_none()).map(|case| case.1)
        };
        self.path().find_map(by_switch).or_else(|| {
            let only = self.possible_values(value).find(|interval| interval.count == 1)?;
            f.cx.int_bits(f.type_of(value)).map(|_| f.cx.int(f.type_of(value), only.first as i128).into())
        })
    }

    /// For a pointer, only whether it is null.
    fn possible_values(&self, value: Value) -> impl Iterator<Item = Interval> {
        let f = self.f;
        self.conditions().filter_map(move |(condition, holds)| {
            let (subject, interval) = f.view().as_interval_or_null_test(condition)?;
            (subject == value).then(|| if holds { interval } else { interval.complement() })
        })
    }

    fn compare(&self, pred: IntPred, left: Value, right: Value) -> Option<bool> {
        let (f, view) = (self.f, self.f.view());
        if pred.is_equality() && f.cx.is_zero(right) && view.is_nonzero(left) {
            return Some(pred == IntPred::Ne);
        }
        let width =
            f.cx.int_bits(f.type_of(left)).or(f.cx.is_zero(right).then_some(64)).filter(|&width| width <= 64)?;
        let wanted = Interval::satisfying(pred, f.cx.as_int(right).or(f.cx.is_zero(right).then_some(0))?, width);
        let decides =
            |possible| [(true, wanted), (false, wanted.complement())].into_iter().find(|row| row.1.includes(possible));
        self.possible_values(left)
            .find_map(decides)
            .map(|row| row.0)
            .or_else(|| view.range(left)?.compare(pred, view.range(right)?))
    }

    /// What a comparison of the same two values on the path says. A difference is 0 where they are equal.
    fn relate(&self, pred: IntPred, operands: &[Value]) -> Option<bool> {
        let f = self.f;
        let is_here = operands[0].as_inst().is_some_and(|inst| f.block_of(inst) == self.to);
        let difference = f
            .view()
            .as_binary(operands[0], BinOp::Sub)
            .filter(|_| is_here && pred.is_equality() && f.cx.is_zero(operands[1]));
        let (left, right) = difference.unwrap_or((operands[0], operands[1]));
        let (left, right) = (self.outside(left)?, self.outside(right)?);
        let by_condition = |(condition, holds): (Value, bool)| {
            let (Op::ICmp(tested), &[first, second]) = f.definition(condition)? else { return None };
            let tested = if holds { tested } else { tested.inverse() };
            let known = [(tested, [first, second]), (tested.swapped(), [second, first])]
                .into_iter()
                .find(|row| row.1 == [left, right])?
                .0;
            let is_comparable = known.is_equality() || pred.is_equality() || known.is_signed() == pred.is_signed();
            let follows = |&(_, asked): &(bool, IntPred)| is_comparable && known.outcomes() & !asked.outcomes() == 0;
            [(true, pred), (false, pred.inverse())].into_iter().find(follows).map(|row| row.0)
        };
        let by_constant =
            || self.compare(pred, left, Some(right).filter(|right| difference.is_some() && right.is_constant())?);
        self.conditions().find_map(by_condition).or_else(by_constant)
    }

    /// The value as it is called before the block, unless the block computes it.
    fn outside(&self, value: Value) -> Option<Value> {
        match value.as_inst().filter(|&inst| self.f.block_of(inst) == self.to) {
            Some(phi) if self.f.is_phi(phi) => self.f.incoming_from(phi, self.from),
            Some(_) => None,
            None => Some(value),
        }
    }

    fn evaluate(&self, value: Value, depth: u32) -> Option<Value> {
        if let Some(outside) = self.outside(value) {
            return self.known(outside);
        }
        let (f, inst, depth) = (self.f, value.as_inst()?, depth.checked_sub(1)?);
        let (op, operands) = (f.op(inst), f.operands(inst));
        if operands.len() > MAX_OPERANDS || f.cx.is_vector(f.type_of(inst)) || !f.view().is_pure(inst) {
            return None;
        }
        // What is known of an operand may rest on its being undef or poison, and `freeze` may then give anything.
        if op == Op::Freeze {
            return self.outside(operands[0]).filter(|&operand| f.cx.as_int(operand).is_some());
        }
        let known: SmallVec<[Option<Value>; 3]> =
            operands.iter().map(|&operand| self.evaluate(operand, depth)).collect();
        if let Some(constants) = known.iter().copied().collect::<Option<SmallVec<[Value; 3]>>>() {
            return fold_constants(f.view(), op, f.flags(inst), f.type_of(inst), &constants).map(Value::from);
        }
        for (is_and, decisive) in [(true, Value::FALSE), (false, Value::TRUE)] {
            let sides = f.view().as_logical(value, is_and).map(|(a, b)| [a, b]);
            if sides.is_some_and(|sides| {
                operands.iter().zip(&known).any(|(operand, known)| sides.contains(operand) && *known == Some(decisive))
            }) {
                return Some(decisive);
            }
        }
        match op {
            Op::Select => known[2 - f.cx.as_int(known[0]?)? as usize],
            Op::ICmp(pred) => {
                let by_operands = || self.compare(pred, self.outside(operands[0])?, known[1]?);
                let is_unchanged = operands.iter().all(|&operand| self.outside(operand) == Some(operand));
                by_operands()
                    .or_else(|| self.relate(pred, operands))
                    .map(|answer| f.cx.bool(answer).into())
                    .or_else(|| is_unchanged.then(|| self.known(value))?)
            }
            _ => None,
        }
    }

    fn destination(&self) -> Option<Block> {
        let (f, branch) = (self.f, self.f.terminator(self.to));
        let subject = self.evaluate(f.operand(branch, 0), MAX_DEPTH)?;
        let (value, targets) = (f.cx.as_int(subject)?, f.targets(branch));
        Some(match f.op(branch) {
            Op::CondBr => targets[1 - value as usize],
            _ => f.incoming(branch).skip(1).find(|case| case.1 == subject).map_or(targets[0], |case| case.0),
        })
    }
}

/// Leads the edges from `sources` through a copy of `block` to `target`. Without one the copy branches as the block does.
fn thread(f: &mut Editor, block: Block, sources: &[Block], target: Option<Block>) {
    f.forget_scopes_declared_in(&[block]);
    let entry = f.split_predecessors(block, sources);
    let (jump, mut copies) = (f.terminator(entry), Copies::default());
    let originals: Vec<Inst> = f.insts(block).filter(|&inst| inst != f.terminator(block)).collect();
    copies.values.extend(f.phis(block).filter_map(|phi| Some((phi, f.incoming_from(phi, entry)?))));
    for &inst in &originals {
        if !f.is_phi(inst) {
            f.copy_inst(inst, Position::Before(jump), &mut copies);
        }
    }
    f.drop_incoming(entry, block);
    if let Some(target) = target {
        f.add_copied_incoming(target, block, entry, &copies);
        f.body.set_target(jump, 0, target);
    } else {
        let branch = f.terminator(block);
        for target in SmallVec::<[Block; 2]>::from(f.targets(branch)) {
            f.add_copied_incoming(target, block, entry, &copies);
        }
        f.copy_inst(branch, Position::Before(jump), &mut copies);
        f.body.erase(jump);
    }
    originals.iter().for_each(|&inst| f.reconcile_copies(inst, &[(entry, copies.value(inst.into()))]));
    for inst in f.insts_reversed(entry).collect::<Vec<_>>() {
        if let Some(constant) = fold_constants(f.view(), f.op(inst), f.flags(inst), f.type_of(inst), f.operands(inst)) {
            f.body.replace_uses(inst, constant);
        }
        if f.is_dead(inst) {
            f.body.erase(inst);
        }
    }
}

/// A copy of it is one too, so the flags that say what to clean up need not be set before each call.
fn is_landing_pad(f: &Editor, block: Block) -> bool {
    f.first_non_phi(block).is_some_and(|first| matches!(f.op(first), Op::LandingPad { .. }))
}

fn is_small(f: &Editor, block: Block) -> bool {
    let branch = f.terminator(block);
    let copied = if f.goal == Goal::LeastSize { MAX_COPIED_FOR_SIZE } else { MAX_COPIED_SIZE };
    let budget = copied + if f.op(branch) == Op::Switch { SWITCH_BONUS } else { BRANCH_BONUS };
    let mut sizes = f.insts(block).filter(|&inst| inst != branch).map(|inst| {
        // A lifetime marker cannot take a phi of two `alloca`s.
        let is_pinned = (f.op(inst).is_pad() && !is_landing_pad(f, block)) || f.view().is_alloca(inst.into());
        if f.view().may_copy(inst) && !is_pinned { size_of_inst(f.view(), inst) } else { budget + 1 }
    });
    sizes.try_fold(0, |sum, size| Some(sum + size).filter(|&sum| sum <= budget)).is_some()
}

/// Where a block only branches on a phi, the predecessors that make a comparison for it, and could branch on that.
fn sources_of_comparisons(f: &Editor, block: Block) -> SmallVec<[Block; 4]> {
    let branch = f.terminator(block);
    let is_lone = |&phi: &Inst| f.first_inst(block) == Some(phi) && f.next_inst(phi) == Some(branch);
    let is_two_way = f.op(branch) == Op::CondBr && f.targets(branch)[0] != f.targets(branch)[1];
    let phi = f.operand(branch, 0).as_inst().filter(|&phi| is_two_way && f.is_phi(phi)).filter(is_lone);
    let compares = |&(from, value): &(Block, Value)| {
        f.op(f.terminator(from)) == Op::Br && matches!(f.definition(value), Some((Op::ICmp(_) | Op::FCmp(_), _)))
    };
    phi.into_iter().flat_map(|phi| f.incoming(phi)).filter(compares).map(|entry| entry.0).collect()
}

/// The predecessors of a block without a branch for which one of its selects takes the first arm, if it takes the second for
/// all others.
fn sources_of_first_arm(f: &Editor, block: Block) -> Option<SmallVec<[Block; 4]>> {
    let chooses = |phi: Inst| {
        f.users(phi)
            .take(MAX_COPIED_SIZE)
            .any(|user| f.op(user) == Op::Select && f.block_of(user) == block && f.operand(user, 0) == phi.into())
    };
    let is_decided = |phi: Inst| f.operands(phi).iter().all(|value| [Value::TRUE, Value::FALSE].contains(value));
    let phi = f.phis(block).find(|&phi| is_decided(phi) && chooses(phi))?;
    let sources = SmallVec::from_iter(f.incoming(phi).filter(|entry| entry.1 == Value::TRUE).map(|entry| entry.0));
    let are_some = (1..f.operands(phi).len()).contains(&sources.len());
    (are_some && sources.iter().all(|&from| f.can_split_edge(from, block))).then_some(sources)
}

/// A test at the head of a loop that the way in and the way round have both made already.
fn decide_in_header(f: &mut Editor, header: Block) {
    let (branch, &[first, second]) = (f.terminator(header), f.predecessors(header)) else { return };
    let destination = |from: Block| Edge { f, from, to: header }.destination();
    if f.op(branch) == Op::CondBr
        && let Some(target) = destination(first).filter(|&target| destination(second) == Some(target))
    {
        f.end_with_jump(header, Some(target));
    }
}

pub fn thread_jumps(f: &mut Editor) {
    f.remove_unreachable_blocks();
    let dominators = f.dominators();
    // Threading into or through a loop's header would give the loop a second entry.
    let mut is_header: EntityMap<Block, bool> = EntityMap::with_len(f.block_bound());
    for &block in dominators.order() {
        is_header[block] =
            f.predecessors(block).iter().any(|&from| dominators.position(from) >= dominators.position(block));
    }
    let (mut waiting, old_bound) = (Vec::from_iter(dominators.order().iter().rev().copied()), f.block_bound());
    while let Some(block) = waiting.pop() {
        if is_header[block] {
            decide_in_header(f, block);
        }
        let is_candidate = (2..=MAX_PREDECESSORS).contains(&f.predecessors(block).len())
            && !is_header[block]
            && !f.is_address_taken(block);
        if is_candidate
            && f.op(f.terminator(block)) == Op::Br
            && let target = f.targets(f.terminator(block))[0]
            && !is_header[target]
            && let Some(sources) = sources_of_first_arm(f, block).filter(|_| is_small(f, block))
        {
            thread(f, block, &sources, Some(target));
        }
        if !is_candidate || !matches!(f.op(f.terminator(block)), Op::CondBr | Op::Switch) {
            continue;
        }
        let destination = |&from: &Block| {
            let may_move = f.can_split_edge(from, block) || is_landing_pad(f, block);
            Some((Edge { f, from, to: block }.destination().filter(|_| may_move)?, from))
        };
        let mut threads: Vec<(Block, Block)> = f.predecessors(block).iter().filter_map(destination).collect();
        threads.sort_unstable();
        if threads.len() == f.predecessors(block).len() && threads.iter().all(|thread| thread.0 == threads[0].0) {
            f.end_with_jump(block, Some(threads[0].0));
        } else if !threads.is_empty() && is_small(f, block) {
            // A second way round, past the test of the counter, would leave the loop without a count.
            let is_counted = {
                let test = f.definition(f.operand(f.terminator(block), 0));
                let is_counter = |value: Value| {
                    let phi = f.view().as_binary(value, BinOp::Add).map_or(value, |sum| sum.0).as_inst();
                    phi.is_some_and(|phi| f.is_phi(phi) && f.successors(block).contains(&f.block_of(phi)))
                };
                matches!(test, Some((Op::ICmp(_), &[counter, _])) if is_counter(counter))
            };
            let keeps_loops =
                |target: Block| !is_header[target] || (dominators.dominates(target, block) && !is_counted);
            for group in threads.chunk_by(|a, b| a.0 == b.0).filter(|group| keeps_loops(group[0].0)) {
                thread(f, block, &Vec::from_iter(group.iter().map(|thread| thread.1)), Some(group[0].0));
            }
        } else if f.goal.is_speed() && f.successors(block).iter().all(|&next| !is_header[next]) {
            for from in sources_of_comparisons(f, block) {
                thread(f, block, &[from], None);
            }
        }
        if f.predecessors(block).is_empty() {
            f.erase_blocks(&[block]);
        } else if let [only] = *f.predecessors(block)
            && only.index() < old_bound
            && f.merge_into_predecessor(block)
        {
            // The ways into the one that was left may decide the branch too.
            waiting.push(only);
        }
    }
    f.remove_unreachable_blocks();
}
