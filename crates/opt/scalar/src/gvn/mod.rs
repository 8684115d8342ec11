//! `gvn` and `early-cse`: one walk down the dominator tree that gives equal values one name.
//!
//! A pure instruction is looked up by its operation and operands. `facts` applies what dominating branches have shown,
//! and `loads` searches back through memory.

mod facts;
mod loads;
mod translate;

use facts::Facts;
use lanewright_analysis::DominatorTree;
use lanewright_combine::simplify;
use lanewright_ir::{Block, Inst, Op, Type, Value};
use lanewright_transform::Editor;
use loads::Memory;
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
    fn find_or_add(&mut self, f: &Editor, dominators: &DominatorTree, inst: Inst) -> Option<Inst> {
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
        if is_usable(*slot) {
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
    /// Loads are searched for along paths without joins.
    Local,
    Global,
}

fn run(f: &mut Editor, reach: Reach) {
    f.remove_unreachable_blocks();
    let dominators = f.dominators();
    let (mut expressions, mut facts) = (Expressions::default(), Facts::default());
    expressions.0.reserve(f.inst_count());
    let mut memory = (reach != Reach::Conditions).then(|| Memory::new(f, reach == Reach::Global));
    let mut stack = vec![f.entry()];
    while let Some(block) = stack.pop() {
        facts.enter(f, &dominators, block);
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
            if f.type_of(inst) != Type::VOID && (reach != Reach::Conditions || f.edit_count() != edits) {
                same = same.or_else(|| simplify(f.view(), inst));
            }
            if let (None, Some(memory)) = (same, &mut memory) {
                if f.is_phi(inst) || f.view().is_pure(inst) {
                    same = expressions
                        .find_or_add(f, &dominators, inst)
                        .inspect(|&old| f.merge_promises(old, inst))
                        .map(Value::from);
                } else {
                    same = memory.visit(f, &dominators, inst);
                }
            }
            if let Some(value) = same {
                f.body.replace(inst, value);
            }
        }
        stack.extend(dominators.children(block).iter().rev());
    }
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
