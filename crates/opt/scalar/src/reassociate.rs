//! `reassociate`: rebuilds each tree of one associative operation so that what is computed earliest meets first.
//!
//! Equal parts of two expressions then look alike, and what is invariant in a loop can leave it. Leaves that cancel go.

use lanewright_analysis::DominatorTree;
use lanewright_ir::{BinOp, Flags, Inst, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// A larger tree is left as it is.
const MAX_LEAVES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
struct Leaf {
    value: Value,
    is_subtracted: bool,
}

/// The operation of the trees that an instruction can be part of. A difference is part of a sum.
fn family(f: &Editor, inst: Inst) -> Option<BinOp> {
    let Op::Binary(op) = f.op(inst) else { return None };
    match op {
        BinOp::Sub => Some(BinOp::Add),
        // The order of tests is the programmer's guess at which is cheap.
        BinOp::And | BinOp::Or if f.cx.int_bits(f.type_of(inst)) == Some(1) => None,
        BinOp::Add | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor => Some(op),
        BinOp::FAdd | BinOp::FMul => f.flags(inst).has(Flags::REASSOC | Flags::NSZ).then_some(op),
        _ => None,
    }
}

fn is_inner_node(f: &Editor, inst: Inst) -> bool {
    let joins = |user: Inst| family(f, user) == family(f, inst) && f.block_of(user) == f.block_of(inst);
    family(f, inst).is_some() && f.has_one_use(inst) && f.users(inst).all(joins)
}

/// From left to right, with the fast-math flags that all nodes share.
fn leaves(f: &Editor, root: Inst) -> Option<(Vec<Leaf>, Flags)> {
    let (mut leaves, mut flags) = (Vec::new(), Flags::FAST.without(Flags::POISONING));
    let mut work: SmallVec<[Leaf; 8]> = smallvec::smallvec![Leaf { value: root.into(), is_subtracted: false }];
    while let Some(leaf) = work.pop() {
        let Some(node) = leaf.value.as_inst().filter(|&inst| inst == root || is_inner_node(f, inst)) else {
            leaves.push(leaf);
            continue;
        };
        flags = flags & f.flags(node);
        let is_subtracted = leaf.is_subtracted != (f.op(node) == Op::Binary(BinOp::Sub));
        work.extend([Leaf { value: f.operand(node, 1), is_subtracted }, Leaf { value: f.operand(node, 0), ..leaf }]);
        if leaves.len() + work.len() > MAX_LEAVES {
            return None;
        }
    }
    Some((leaves, flags))
}

fn cancel(op: BinOp, leaves: &[Leaf]) -> Vec<Leaf> {
    let mut kept: Vec<Leaf> = Vec::new();
    for &leaf in leaves {
        let opposite = Leaf { is_subtracted: leaf.is_subtracted != (op == BinOp::Add), ..leaf };
        match (op, kept.iter().position(|&other| other == opposite)) {
            (BinOp::Add | BinOp::Xor, Some(index)) => _ = kept.remove(index),
            (BinOp::And | BinOp::Or, Some(_)) => {}
            _ => kept.push(leaf),
        }
    }
    kept
}

fn rebuild(f: &mut Editor, dominators: &DominatorTree, root: Inst) {
    let (Some(op), ty) = (family(f, root).filter(|_| !is_inner_node(f, root)), f.type_of(root)) else { return };
    let Some((old, flags)) = leaves(f, root) else { return };
    let mut new = cancel(op, &old);
    // Constants go last, and among themselves stay in order, as their ids have none.
    let depth = |value: Value| value.as_inst().map_or(0, |inst| 1 + dominators.position(f.block_of(inst)));
    new.sort_by_key(|leaf| (leaf.value.is_constant(), depth(leaf.value), leaf.value.rank()));
    if let Some(first_added) = new.iter().position(|leaf| !leaf.is_subtracted) {
        new[..=first_added].rotate_right(1);
    }
    let constants = new.iter().rev().take_while(|leaf| leaf.value.is_constant()).count();
    if (old.len() == 2 && new.len() == 2) || (new == old && constants < 2) {
        return;
    }
    let mut b = f.before(root);
    let mut join = |so_far: Option<Value>, leaf: Leaf| match (so_far, leaf.is_subtracted) {
        (None, false) => Some(leaf.value),
        (_, true) => Some(b.binary(BinOp::Sub, so_far.unwrap_or(b.cx.zero(ty).into()), leaf.value)),
        (Some(left), false) => Some(b.binary_with(op, flags, left, leaf.value)),
    };
    let (variables, constants) = new.split_at(new.len() - constants);
    let constant = constants.iter().copied().fold(None, &mut join).map(|value| Leaf { value, is_subtracted: false });
    let result = variables.iter().copied().chain(constant).fold(None, join);
    f.replace_with_operands(root, result.unwrap_or(f.cx.zero(ty).into()));
}

pub fn reassociate(f: &mut Editor) {
    // The passes for gathers need the promises that sums do not wrap, which this drops.
    if f.gang().is_some() {
        return;
    }
    f.remove_unreachable_blocks();
    let dominators = f.dominators();
    for &block in dominators.order() {
        for inst in f.insts(block).collect::<Vec<_>>() {
            if f.is_placed(inst) {
                rebuild(f, &dominators, inst);
            }
        }
    }
}
