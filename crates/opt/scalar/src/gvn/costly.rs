//! A pure call or a division after a join, whose value is there on all ways to that but at most one.

use lanewright_analysis::DominatorTree;
use lanewright_ir::{BinOp, Block, Inst, Op, Position, Value};
use lanewright_transform::Editor;

/// How many of the latest are looked at, and how far into its block one may stand.
const MAX_EARLIER: usize = 32;
const MAX_STEPS: usize = 16;

/// Those that the walk has passed.
#[derive(Default)]
pub(super) struct Costly(Vec<Inst>);

fn is_costly(f: &Editor, inst: Inst) -> bool {
    match f.op(inst) {
        Op::Binary(op) => (op.is_division() && !f.operand(inst, 1).is_constant()) || op == BinOp::FDiv,
        op => matches!(op, Op::Call(_)),
    }
}

impl Costly {
    /// A phi to stand for a pure instruction that no equal one dominates.
    pub fn visit(&mut self, f: &mut Editor, dominators: &DominatorTree, inst: Inst) -> Option<Value> {
        if !is_costly(f, inst) || f.cx.is_vector(f.type_of(inst)) || f.type_of(inst) == lanewright_ir::Type::VOID {
            return None;
        }
        let phi = self.across_join(f, dominators, inst);
        self.0.push(inst);
        phi
    }

    fn across_join(&self, f: &mut Editor, dominators: &DominatorTree, inst: Inst) -> Option<Value> {
        let join = f.block_of(inst);
        let is_equal =
            |&other: &Inst| f.is_placed(other) && (f.op(other), f.operands(other)) == (f.op(inst), f.operands(inst));
        let equal = Vec::from_iter(self.0.iter().rev().take(MAX_EARLIER).copied().filter(is_equal));
        let is_forward = |&from: &Block| dominators.position(from) < dominators.position(join);
        let mut before = f.insts(join).filter(|&other| !f.is_phi(other)).take(MAX_STEPS);
        let is_sure = before.find(|&other| other == inst || !f.view().always_continues(other)) == Some(inst);
        drop(before);
        if equal.is_empty() || !is_sure || !f.predecessors(join).iter().all(is_forward) {
            return None;
        }
        let source = |from: Block| equal.iter().copied().find(|&other| dominators.dominates(f.block_of(other), from));
        let sources = Vec::from_iter(f.predecessors(join).iter().map(|&from| (from, source(from))));
        let mut missing = sources.iter().filter(|entry| entry.1.is_none());
        let may_add = missing.next().is_none_or(|entry| sources.len() > 1 && f.op(f.terminator(entry.0)) == Op::Br);
        if !may_add || missing.next().is_some() {
            return None;
        }
        let entry = |(from, source): (Block, Option<Inst>)| {
            let end = Position::Before(f.terminator(from));
            let source = source.unwrap_or_else(|| f.copy_inst(inst, end, &mut Default::default()));
            f.merge_promises(source, inst);
            (from, Value::from(source))
        };
        let (entries, ty) = (Vec::from_iter(sources.into_iter().map(entry)), f.type_of(inst));
        Some(f.at_end(join).phi(join, ty, &entries).into())
    }
}
