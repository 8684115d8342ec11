//! Phis of a loop's header that never change, or start alike and change alike. Only assuming it can show it.

use lanewright_analysis::DominatorTree;
use lanewright_ir::{Block, Inst, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

const MAX_PHIS: usize = 32;
const MAX_PAIRS: usize = 16;

type Pairs = SmallVec<[[Inst; 2]; MAX_PAIRS]>;

/// Whether the two are equal if all `pairs` are, to which it adds. The instructions of a pair share a block.
fn are_equal(f: &Editor, values: [Value; 2], pairs: &mut Pairs) -> bool {
    let [Some(first), Some(second)] = values.map(Value::as_inst) else { return values[0] == values[1] };
    if first == second || pairs.contains(&[first, second]) {
        return true;
    }
    let shape = |inst: Inst| (f.op(inst), f.type_of(inst), f.block_of(inst), f.operands(inst).len());
    let is_plain = matches!(f.op(first), Op::Phi | Op::Binary(_) | Op::Cast(_) | Op::Gep(_));
    if !is_plain || shape(first) != shape(second) || pairs.len() == MAX_PAIRS {
        return false;
    }
    pairs.push([first, second]);
    (0..f.operands(first).len()).all(|index| {
        let from = f.targets(first).get(index);
        let other = from.map_or(Some(f.operand(second, index)), |&from| f.incoming_from(second, from));
        other.is_some_and(|other| are_equal(f, [f.operand(first, index), other], pairs))
    })
}

/// The one value that enters a web of phis.
fn only_source(f: &Editor, phi: Inst) -> Option<Value> {
    let (mut web, mut done, mut source) = (SmallVec::<[Inst; MAX_PAIRS]>::from_slice(&[phi]), 0, None);
    while let Some(&member) = web.get(done) {
        done += 1;
        for &value in f.operands(member) {
            match value.as_inst().filter(|&inst| f.is_phi(inst)) {
                Some(inst) if web.contains(&inst) => {}
                Some(inst) if web.len() < MAX_PAIRS && f.operands(inst).len() <= MAX_PAIRS => web.push(inst),
                _ if *source.get_or_insert(value) != value => return None,
                _ => {}
            }
        }
    }
    source
}

/// The rest of each cycle is then equal in the ordinary way.
pub(super) fn merge_equal(f: &mut Editor, dominators: &DominatorTree, block: Block) {
    let is_header = f.predecessors(block).iter().any(|&from| dominators.position(from) >= dominators.position(block));
    if !is_header || f.predecessors(block).len() > MAX_PAIRS {
        return;
    }
    let mut kept: SmallVec<[Inst; MAX_PHIS]> = SmallVec::new();
    for phi in SmallVec::<[Inst; MAX_PHIS]>::from_iter(f.phis(block).take(MAX_PHIS)) {
        if let Some(source) = only_source(f, phi) {
            f.body.replace(phi, source);
            continue;
        }
        let equal = |&other: &Inst| {
            let mut pairs = Pairs::new();
            are_equal(f, [other.into(), phi.into()], &mut pairs).then_some(pairs)
        };
        match kept.iter().find_map(equal) {
            Some(pairs) => {
                pairs.iter().for_each(|&[first, second]| f.merge_promises(first, second));
                f.body.replace(phi, pairs[0][0]);
            }
            None => kept.push(phi),
        }
    }
}
