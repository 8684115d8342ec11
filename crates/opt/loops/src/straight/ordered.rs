//! The terms of a sum of floats that must be added in order. They may still be computed side by side.

use lanewright_ir::{BinOp, Block, Inst, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

/// For each such sum of the block, its runs of terms that are computed alike, from left to right.
pub(super) fn runs_of_terms(f: &Editor, block: Block) -> Vec<Vec<Inst>> {
    let is_sum = |&inst: &Inst| {
        f.op(inst) == Op::Binary(BinOp::FAdd)
            && matches!(f.type_of(inst), Type::FLOAT | Type::DOUBLE)
            && super::reduction(f, inst).is_none()
    };
    let (sums, mut depths) = (Vec::from_iter(f.insts(block).filter(is_sum)), FxHashMap::<Value, usize>::default());
    for &sum in &sums {
        let below = f.operands(sum).iter().filter(|&&side| side.as_inst().is_some_and(|side| f.has_one_use(side)));
        depths.insert(sum.into(), 1 + below.filter_map(|side| depths.get(side)).max().unwrap_or(&0));
    }
    let depth = |value: Value| depths.get(&value).copied().unwrap_or(0);
    let is_last = |&&sum: &&Inst| !(f.has_one_use(sum) && f.users(sum).all(|user| depths.contains_key(&user.into())));
    let mut runs = Vec::new();
    for &last in sums.iter().filter(is_last).filter(|&&last| depth(last.into()) + 1 >= super::MIN_TERMS) {
        // The sum so far is the deeper side, until that is no deeper than a term.
        let (mut rest, mut terms) = (Value::from(last), Vec::<Value>::new());
        while let Some(link) = rest.as_inst().filter(|_| terms.len() < super::MAX_TERMS)
            && depth(rest) > terms.first().map_or(0, |&term| depth(term))
        {
            let [left, right] = [0, 1].map(|side| f.operand(link, side));
            let (deeper, term) = if depth(right) > depth(left) { (right, left) } else { (left, right) };
            rest = deeper;
            terms.push(term);
        }
        let is_computed = |&term: &Inst| f.block_of(term) == block && f.view().is_lanewise(term);
        let terms = [rest].into_iter().chain(terms.into_iter().rev()).filter_map(Value::as_inst).filter(is_computed);
        let terms = Vec::from_iter(terms);
        let alike =
            terms.chunk_by(|&left, &right| (f.op(left), depth(left.into())) == (f.op(right), depth(right.into())));
        runs.extend(alike.filter(|run| run.len() >= super::MIN_TERMS).map(<[Inst]>::to_vec));
    }
    runs
}
