//! `gvn` and `early-cse`: one walk down the dominator tree that gives equal values one name.
//!
//! A pure instruction is looked up by its operation and operands. `facts` applies what dominating branches have shown,
//! and `loads` asks memory SSA.

mod calls;
mod cases;
mod costly;
mod cycles;
mod facts;
mod joins;
mod loads;
mod sources;
mod translate;

use facts::Facts;
use lanewright_analysis::DominatorTree;
use lanewright_combine::{order_operands, simplify};
use lanewright_ir::{Block, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use loads::Loads;
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

/// The operation with its first two operands in a fixed order, if they can be exchanged.
fn normalized(op: Op, operands: &[Value]) -> (Op, bool) {
    let is_reversed = operands.len() >= 2 && operands[0].rank() > operands[1].rank();
    match op {
        Op::ICmp(pred) if is_reversed => (Op::ICmp(pred.swapped()), true),
        Op::FCmp(pred) if is_reversed => (Op::FCmp(pred.swapped()), true),
        _ => (op, is_reversed && op.is_commutative()),
    }
}

/// The operands in their fixed order.
fn ordered(operands: &[Value], is_swapped: bool) -> impl Iterator<Item = Value> {
    (0..operands.len()).map(move |index| operands[if is_swapped && index < 2 { 1 - index } else { index }])
}

/// The latest instruction seen with each hash. In a walk of the dominator tree no earlier one can be of more use.
#[derive(Default)]
struct Expressions(FxHashMap<u64, Inst>);

impl Expressions {
    /// An equal instruction that dominates `inst`. If there is none, `inst` is recorded.
    fn find_or_add(
        &mut self,
        f: &Editor,
        dominators: &DominatorTree,
        inst: Inst,
        mut still_holds: impl FnMut(Inst) -> bool,
    ) -> Option<Inst> {
        let key = |inst: Inst| {
            let (op, is_swapped) = normalized(f.op(inst), f.operands(inst));
            let home: Option<Block> = f.is_phi(inst).then(|| f.block_of(inst));
            ((op, f.type_of(inst), home, f.targets(inst)), ordered(f.operands(inst), is_swapped))
        };
        let (head, operands) = key(inst);
        let mut hasher = FxHasher::default();
        head.hash(&mut hasher);
        operands.for_each(|operand| operand.hash(&mut hasher));
        let slot = self.0.entry(hasher.finish()).or_insert(inst);
        let is_usable = |old: Inst| {
            old != inst
                && f.is_placed(old)
                && dominators.dominates(f.block_of(old), f.block_of(inst))
                && key(old).0 == head
                && key(old).1.eq(key(inst).1)
        };
        if is_usable(*slot) && still_holds(*slot) {
            return Some(*slot);
        }
        *slot = inst;
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Only what conditions imply.
    Conditions,
    /// A load takes its value from one access above it.
    Local,
    /// Or from one on each path.
    Global,
}

/// Takes the edges that constants decide, and joins blocks that follow each other, which shortens the searches.
fn straighten(f: &mut Editor) {
    for block in f.blocks().collect::<Vec<_>>() {
        let branch = f.terminator(block);
        if let (Op::CondBr, &[condition @ (Value::TRUE | Value::FALSE)]) = (f.op(branch), f.operands(branch)) {
            f.end_with_jump(block, Some(f.targets(branch)[usize::from(condition == Value::FALSE)]));
        }
    }
    f.remove_unreachable_blocks();
    for block in f.blocks().collect::<Vec<_>>() {
        f.merge_into_predecessor(block);
    }
}

fn run(f: &mut Editor, reach: Reach) {
    if reach == Reach::Global {
        straighten(f);
    }
    f.remove_unreachable_blocks();
    let dominators = f.dominators();
    let (mut expressions, mut facts) = (Expressions::default(), Facts::new(f));
    let mut costly = costly::Costly::default();
    expressions.0.reserve(f.inst_count());
    let mut loads = (reach != Reach::Conditions).then(|| Loads::new(f, reach == Reach::Global));
    let (mut stack, mut orphans) = (vec![f.entry()], Vec::<Value>::new());
    while let Some(block) = stack.pop() {
        facts.enter(f, &dominators, block);
        facts.apply_to_earlier_uses(f, &dominators, block);
        if reach != Reach::Conditions {
            cycles::merge_equal(f, &dominators, block);
        }
        let mut cursor = f.first_inst(block);
        while let Some(inst) = cursor {
            cursor = f.next_inst(inst);
            if f.is_dead(inst) {
                f.body.erase(inst);
                continue;
            }
            let edits = f.edit_count();
            facts.apply(f, &dominators, inst);
            let mut same = facts.decide(f, &dominators, inst);
            if same.is_none() && reach == Reach::Global && f.is_phi(inst) {
                same = cases::tested_value(f, &dominators, inst);
            }
            if f.type_of(inst) != Type::VOID && (reach != Reach::Conditions || f.edit_count() != edits) {
                order_operands(f, inst);
                same = same.or_else(|| simplify(f.view(), inst));
            }
            if let (None, Some(loads)) = (same, &mut loads) {
                let is_pure = f.is_phi(inst) || f.view().is_pure(inst);
                if is_pure || calls::only_reads(f.view(), inst) {
                    let still_holds =
                        |old: Inst| is_pure || calls::reads_the_same(f.view(), &mut loads.memory, old, inst);
                    let old = expressions.find_or_add(f, &dominators, inst, still_holds);
                    same = old.inspect(|&old| f.merge_promises(old, inst)).map(Value::from);
                }
                if same.is_none() && is_pure && reach == Reach::Global {
                    same = costly.visit(f, &dominators, inst);
                }
                if same.is_none() && !is_pure {
                    let before = f.previous_inst(inst);
                    same = loads.visit(f, &dominators, inst);
                    // The casts that take a load's place may exist already.
                    let first_new = before.map_or(f.first_inst(block), |before| f.next_inst(before));
                    cursor = first_new.filter(|&first| same.is_some() && first != inst).or(cursor);
                }
            }
            if let Some(value) = same {
                orphans.extend(f.operands(inst).iter().filter(|operand| operand.as_inst().is_some()));
                f.body.replace(inst, value);
            } else if f.op(inst).intrinsic() == Some(Intrinsic::Assume) && f.operands(inst) == [Value::TRUE] {
                f.body.erase(inst);
            }
        }
        stack.extend(dominators.children(block).iter().rev());
    }
    orphans.into_iter().for_each(|operand| f.erase_if_dead(operand));
}

/// `gvn`.
pub fn number_values(f: &mut Editor) {
    run(f, Reach::Global);
}

/// `early-cse`.
pub fn number_values_locally(f: &mut Editor) {
    run(f, Reach::Local);
}

/// `correlated-propagation`.
pub fn propagate_conditions(f: &mut Editor) {
    run(f, Reach::Conditions);
}
