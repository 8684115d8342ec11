//! The worklist that drives the combiner. It visits instructions in reverse postorder, and after a change only those
//! that the change touches. When the rules and folds have nothing left to do, the search has its turn.

use crate::search::Searcher;
use crate::settled::Settled;
use crate::{
    aggregates, allocations, branches, comparisons, complements, demanded_bits, edges, facts, floats, integers,
    intrinsics, library, memory, monotone, phis, pointers, reversals, rules, selects, simplify, tables, vectors,
    widths,
};
use lanewright_ir::{BinOp, CastOp, Entity, EntityMap, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// Folds that undo each other are a bug, but must not hang the compiler: a run makes only so many changes.
const FIRST_CHANGES: usize = 1000;
const CHANGES_PER_INSTRUCTION: usize = 40;
/// How often a run goes back to the rules after the search has found something, or a branch has been decided.
const MAX_ROUNDS: usize = 4;

/// What a fold did.
pub(crate) enum Change {
    /// The instruction is to be replaced by this value.
    Replace(Value),
    /// The instruction has no result, and is to go.
    Erase,
    /// The instruction was changed in place.
    Edited,
    /// Each of these instructions, in turn, is to go, and its uses are to take the value beside it, if there is one.
    Remove(Vec<(Inst, Option<Value>)>),
    /// These instructions now use another value in the place of this one.
    Bypassed(Vec<Inst>),
}

impl<T: Into<Value>> From<T> for Change {
    fn from(value: T) -> Change {
        Change::Replace(value.into())
    }
}

/// A fold that returns nothing has changed nothing.
type Fold = fn(&mut Editor, Inst) -> Option<Change>;

#[rustfmt::skip]
fn folds_for(op: Op) -> &'static [Fold] {
    use {BinOp::*, CastOp::*};
    match op {
        Op::Binary(op) if op.is_float() => &[
            floats::division, floats::arithmetic_of_integers, selects::into_arms, phis::into_incoming,
            vectors::sink_shuffles,
        ],
        Op::Binary(And | Or) => &[
            comparisons::join, comparisons::join_past_others, comparisons::join_floats, demanded_bits::prune,
            facts::decide_bits, selects::into_arms, phis::into_incoming, vectors::sink_shuffles, integers::tighten,
            reversals::recognize, vectors::split_lane_index,
        ],
        Op::Binary(Shl | LShr | AShr) => &[
            demanded_bits::prune, selects::into_arms, phis::into_incoming, vectors::sink_shuffles, integers::tighten,
            vectors::split_lane_index,
        ],
        Op::Binary(Xor) => &[complements::absorb, selects::into_arms, phis::into_incoming, vectors::sink_shuffles],
        Op::Binary(_) => &[
            pointers::difference, selects::into_arms, phis::into_incoming, vectors::sink_shuffles, integers::tighten,
        ],
        Op::Cast(Trunc) => &[widths::narrow, demanded_bits::prune, selects::into_arms, phis::into_incoming],
        Op::Cast(ZExt | SExt) => &[widths::extend, selects::into_arms, phis::into_incoming],
        Op::Cast(PtrToInt | IntToPtr) => &[pointers::round_trip, pointers::address_as_sum, selects::into_arms, phis::into_incoming],
        Op::Cast(BitCast) => &[memory::load_as_cast, phis::into_incoming, vectors::bitcast],
        Op::Cast(_) => &[floats::convert, selects::into_arms, phis::into_incoming],
        Op::ICmp(_) => &[
            pointers::compare, monotone::compare, tables::compare, floats::compare_bits, selects::into_arms,
            phis::into_incoming, phis::test_of_orderings, facts::decide_comparison, vectors::sink_shuffles,
            comparisons::make_unsigned,
        ],
        Op::FCmp(_) => &[floats::compare, selects::into_arms, facts::decide_comparison, vectors::sink_shuffles],
        Op::Select => &[
            comparisons::uninvert, comparisons::join, comparisons::join_past_others, comparisons::join_floats, selects::implied_arms,
            selects::substitute_equal, selects::of_addresses, phis::into_incoming, facts::decide_select,
            edges::specialize_arm,
        ],
        Op::CondBr => &[comparisons::uninvert, edges::specialize_entries],
        Op::Switch => &[branches::narrow_switch],
        Op::Phi => &[
            phis::dead_cycle, phis::decided_by_edges, phis::duplicate, phis::branch_condition, phis::common_operation,
            phis::common_extension, phis::common_load,
        ],
        Op::Gep(_) => &[pointers::gep],
        Op::Alloca { .. } => &[allocations::unread],
        Op::Load(_) => &[memory::load, aggregates::unpack_load],
        Op::Store(_) => &[memory::store, aggregates::unpack_store],
        Op::Fence(_) => &[memory::repeated_fence],
        Op::ExtractValue(_) => &[aggregates::extract],
        Op::InsertValue(_) => &[aggregates::rebuild],
        Op::ExtractElement => &[vectors::extract, vectors::prune_lanes],
        Op::InsertElement => &[vectors::insert, vectors::shorten_insertions],
        Op::Shuffle(_) => &[vectors::shuffle, vectors::blend_operations, vectors::prune_lanes],
        Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, _) => &[memory::transfer],
        Op::Intrinsic(intrinsic, _) if intrinsic.is_lanewise() => &[
            intrinsics::fold, floats::intrinsic, selects::into_arms, facts::decide_intrinsic, vectors::sink_shuffles,
            reversals::recognize,
        ],
        Op::Intrinsic(..) => &[intrinsics::fold, vectors::masked_access, vectors::across_lanes],
        Op::Call(_) => &[library::call, floats::powers::intrinsic, allocations::unread],
        _ => &[],
    }
}

/// Puts a constant on the right, where patterns look for it.
pub fn order_operands(f: &mut Editor, inst: Inst) {
    let mirrored = match f.op(inst) {
        Op::ICmp(pred) => Op::ICmp(pred.swapped()),
        Op::FCmp(pred) => Op::FCmp(pred.swapped()),
        op @ Op::Intrinsic(Intrinsic::MinNum | Intrinsic::MaxNum, _) => op,
        op if op.is_commutative() => op,
        _ => return,
    };
    let (left, right) = (f.operand(inst, 0), f.operand(inst, 1));
    if left.is_constant() && !right.is_constant() {
        f.body.set_op(inst, mirrored);
        f.body.set_operand(inst, 0, right);
        f.body.set_operand(inst, 1, left);
    }
}

fn improve(f: &mut Editor, inst: Inst) -> Option<Change> {
    let op = f.op(inst);
    // Most instructions are of these kinds, which no rule names.
    let is_arithmetic = !matches!(op, Op::Store(_) | Op::Call(_) | Op::Alloca { .. }) && !op.is_terminator();
    if is_arithmetic {
        order_operands(f, inst);
        if f.cx.is_vector(f.type_of(inst)) {
            vectors::complete_constants(f, inst);
        }
        if let Some(value) = simplify(f.view(), inst) {
            return Some(value.into());
        }
        if let Some(mut found) = rules::find(f.view(), inst, true) {
            return Some(found.build_result(&mut f.before(inst)).into());
        }
    }
    folds_for(op).iter().find_map(|fold| fold(f, inst))
}

/// What lasts from one run on a function to the next.
#[derive(Default)]
struct Memory {
    settled: Settled,
    searcher: Searcher,
    /// Where the search has yet to start.
    roots: Vec<Inst>,
}

struct Worklist {
    stack: Vec<Inst>,
    is_listed: EntityMap<Inst, bool>,
    changes_left: usize,
}

impl Worklist {
    fn new(f: &Editor) -> Worklist {
        let changes_left = FIRST_CHANGES + CHANGES_PER_INSTRUCTION * f.inst_count();
        Worklist { stack: Vec::new(), is_listed: EntityMap::with_len(f.inst_bound()), changes_left }
    }

    /// Lists what is not settled.
    fn fill(&mut self, f: &mut Editor, settled: &mut Settled) {
        // In unreachable code an instruction may be its own operand, which would send the folds round in circles.
        f.remove_unreachable_blocks();
        self.stack.iter().for_each(|&inst| self.is_listed[inst] = false);
        self.stack = settled.sweep(f);
        self.stack.iter().for_each(|&inst| self.is_listed[inst] = true);
    }

    fn push(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.is_listed[inst], true) {
            self.stack.push(inst);
        }
    }

    /// A value has lost a use, so it may be dead, or its last user may now take it apart.
    fn lost_use(&mut self, f: &Editor, value: Value) {
        if let Some(inst) = value.as_inst().filter(|&inst| f.is_placed(inst)) {
            if f.has_one_use(inst) {
                f.users(inst).for_each(|user| self.push(user));
            }
            if f.is_unused(inst) || matches!(f.op(inst), Op::Phi | Op::Alloca { .. }) {
                self.push(inst);
            }
        }
    }

    fn remove(&mut self, f: &mut Editor, inst: Inst, replacement: Option<Value>) {
        let operands = SmallVec::<[Value; 4]>::from_slice(f.operands(inst));
        f.users(inst).for_each(|user| self.push(user));
        match replacement {
            Some(value) => f.body.replace(inst, value),
            None => f.body.erase(inst),
        }
        operands.into_iter().for_each(|operand| self.lost_use(f, operand));
    }

    /// Lets `improve` change an instruction, and says whether it did.
    #[inline]
    fn visit(&mut self, f: &mut Editor, inst: Inst, improve: impl FnOnce(&mut Editor) -> Option<Change>) -> bool {
        let (first_new, operands) = (f.inst_bound(), SmallVec::<[Value; 4]>::from_slice(f.operands(inst)));
        let Some(change) = improve(f) else { return false };
        self.changes_left = self.changes_left.saturating_sub(1);
        debug_assert!(self.changes_left > 0, "folds go round in circles at {:?}", f.op(inst));
        match change {
            Change::Replace(value) => {
                if let Some(new) = value.as_inst().filter(|new| new.index() >= first_new) {
                    f.body.set_name(new, f.name(inst));
                }
                f.users(inst).for_each(|user| self.push(user));
                f.body.replace(inst, value);
            }
            Change::Erase => f.body.erase(inst),
            Change::Edited => f.users(inst).chain([inst]).for_each(|user| self.push(user)),
            Change::Remove(all) => all.into_iter().for_each(|(inst, value)| self.remove(f, inst, value)),
            Change::Bypassed(users) => users.into_iter().chain([inst]).for_each(|user| self.push(user)),
        }
        (first_new..f.inst_bound()).rev().for_each(|index| self.push(Inst::new(index)));
        operands.into_iter().for_each(|operand| self.lost_use(f, operand));
        true
    }

    /// Visits until nothing is listed. `settle` is told of each instruction that stays as it is.
    fn drain(
        &mut self,
        f: &mut Editor,
        improve: impl Fn(&mut Editor, Inst) -> Option<Change>,
        mut settle: impl FnMut(&Editor, Inst),
    ) {
        while let Some(inst) = self.stack.pop() {
            self.is_listed[inst] = false;
            // What has no value was found alive by the sweep.
            let is_dead = |f: &Editor| f.type_of(inst) != Type::VOID && f.is_dead(inst);
            let step = |f: &mut Editor| if is_dead(f) { Some(Change::Erase) } else { improve(f, inst) };
            if f.is_placed(inst) && self.changes_left > 0 && !self.visit(f, inst, step) {
                settle(f, inst);
            }
        }
    }
}

/// `instcombine`.
pub fn combine(f: &mut Editor) {
    run(f, true);
}

/// `peephole`. What it settles is searched by the next `instcombine` of the same stage.
pub fn apply_rules(f: &mut Editor) {
    run(f, false);
}

fn run(f: &mut Editor, searches: bool) {
    let remembered = f.combiner_memory.take().and_then(|memory| memory.downcast().ok());
    let mut memory: Box<Memory> = remembered.unwrap_or_default();
    let Memory { settled, searcher, roots } = &mut *memory;
    let (mut work, mut decided) = (Worklist::new(f), Vec::new());
    work.fill(f, settled);
    for rounds_left in (0..MAX_ROUNDS).rev() {
        work.drain(f, improve, |f, inst| {
            settled.record(f, inst);
            if Searcher::may_start_at(f, inst) {
                roots.push(inst);
            } else if branches::decided_target(f, inst).is_some() {
                decided.push(inst);
            }
        });
        if rounds_left == 0 {
            break;
        }
        if !decided.is_empty() {
            decided.drain(..).for_each(|branch| branches::take_decided_edge(f, branch));
            work.fill(f, settled);
            continue;
        }
        if !searches {
            break;
        }
        let mut is_tried = EntityMap::<Inst, bool>::with_len(if roots.is_empty() { 0 } else { f.inst_bound() });
        for root in roots.drain(..) {
            let is_new = !std::mem::replace(&mut is_tried[root], true);
            if is_new && f.is_placed(root) && !f.is_unused(root) && Searcher::may_start_at(f, root) {
                work.visit(f, root, |f| searcher.shorten(f, root).map(Change::Replace));
            }
        }
        if work.stack.is_empty() {
            break;
        }
    }
    f.combiner_memory = Some(memory);
}

/// `instsimplify`.
pub fn simplify_instructions(f: &mut Editor) {
    let mut work = Worklist::new(f);
    work.fill(f, &mut Settled::default());
    let improve = |f: &mut Editor, inst| {
        order_operands(f, inst);
        simplify(f.view(), inst).map(Change::Replace)
    };
    work.drain(f, improve, |_, _| {});
}
