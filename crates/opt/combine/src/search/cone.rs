//! Cuts out the expression that ends in an instruction, and finds which of its parts would go with it.

use super::term::{Class, Operand, Sort, Term};
use lanewright_analysis::{KnownBits, View};
use lanewright_ir::{AttrKind, BinOp, Call, ConstantKind, Flags, Inst, Intrinsic, Op, Value};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

const MAX_OPERATIONS: usize = 12;
/// How many of them may have users outside the expression.
const MAX_SHARED: usize = 2;
/// An expression grows through up to this many values, as some of them turn out to be the same.
const MAX_FRONTIER: usize = 5;
pub(super) const MAX_LEAVES: usize = 3;
/// How many users of a value are looked at.
const MAX_USERS: usize = 8;
/// Products and quotients have small diagrams only up to this width, or with a constant of as many bits.
const NONLINEAR_BITS: u32 = 8;

pub(super) struct Leaf {
    pub known: KnownBits,
    pub may_be_poison: bool,
    /// Whether it decides how far something is shifted.
    pub is_amount: bool,
    /// How far left its bits are moved on the way to the root.
    pub shift: i32,
}

pub(super) struct Node {
    /// Nothing for a leaf.
    pub term: Option<Term>,
    pub sort: Sort,
    /// Nothing for a node that the search has made up.
    pub value: Option<Value>,
    /// A bit for each leaf that it is computed from.
    pub leaves: u32,
    /// A bit for each instruction that it needs, of those that would go with the root.
    pub keeps: u32,
    /// How many new instructions it takes.
    pub cost: u32,
}

/// The leaves are the first nodes, each node comes after its operands, and the root is the last.
pub(super) struct Cone {
    pub leaves: Vec<Leaf>,
    pub nodes: Vec<Node>,
}

fn constant_bits(f: View, value: Value) -> Option<u64> {
    match *f.cx.lane_kind(value)? {
        ConstantKind::Int(bits) | ConstantKind::Float(bits) => Some(bits as u64),
        ConstantKind::Zero if f.cx.address_space(f.type_of(value)).is_some() => Some(0),
        _ => None,
    }
}

/// The instruction as a term, still without operands.
fn as_term(f: View, inst: Inst, is_root: bool) -> Option<Term> {
    let (op, operands) = (Some(f.op(inst)).filter(|&op| Term::is_known(op))?, f.operands(inst));
    let sort = Sort::of(f.cx, f.type_of(inst))?;
    let from = Sort::of(f.cx, f.type_of(operands[usize::from(op == Op::Select)]))?;
    let term = Term { flags: f.flags(inst), ..Term::new(op, sort, from, &[]) };
    let shape = |ty| f.cx.with_scalar(ty, lanewright_ir::Type::I1);
    let first = f.type_of(operands[0]);
    let is_lanewise = operands.len() == term.arity()
        && (first == sort.ty || shape(first) == shape(sort.ty))
        && (from.ty == sort.ty || f.cx.is_vector(sort.ty) == f.cx.is_vector(from.ty));
    let has_small_constant = || {
        let magnitude = f.cx.as_i64(operands[1]).map(i64::unsigned_abs);
        magnitude.is_some_and(|magnitude| magnitude >> magnitude.trailing_zeros().min(63) >> NONLINEAR_BITS == 0)
    };
    let is_tractable = match op {
        Op::Binary(BinOp::Mul | BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem)
        | Op::Intrinsic(Intrinsic::SMulOverflow | Intrinsic::UMulOverflow, _) => {
            from.width <= NONLINEAR_BITS || has_small_constant()
        }
        Op::Select => matches!(sort.class, Class::Integer | Class::Float(_)),
        Op::Cast(_) => sort.class != Class::Pointer,
        Op::ExtractValue(_) => from.class == Class::Checked,
        _ => true,
    };
    // Attributes, and leave to give either zero, make a value that the terms do not describe.
    let is_exact = op.call().is_none_or(|call| call == Call::PLAIN || f.cx.call_info(call).attrs == Default::default())
        && (sort.is_bool() || !term.flags.has(Flags::NSZ));
    // Comparisons take subnormals for zero in a function that says so.
    let knows = |sort: &Sort| {
        let forbids = |kind: &AttrKind| f.has_attr(*kind);
        !matches!(sort.class, Class::Float(_))
            || (f.keeps_subnormals(sort.ty) && ![AttrKind::StrictFp, AttrKind::NoImplicitFloat].iter().any(forbids))
    };
    let takes_overflow = matches!(op, Op::ExtractValue(path) if f.cx.list_items(path) == [1]);
    (is_lanewise && is_tractable && (is_exact || is_root) && [sort, from].iter().all(knows))
        .then_some(Term { takes_overflow, ..term })
}

impl Cone {
    /// Nothing if the expression is not worth a search.
    pub fn of(f: View, root: Inst) -> Option<Cone> {
        let mut inner: SmallVec<[(Inst, Term); MAX_OPERATIONS]> = SmallVec::new();
        let (mut leaves, mut next): (SmallVec<[Value; 8]>, _) = (smallvec::smallvec![root.into()], 0);
        let mut shared = 0;
        while let Some(&value) = leaves.get(next).filter(|_| inner.len() < MAX_OPERATIONS) {
            let is_inside = |inst: Inst| {
                inst == root || f.users(inst).take(MAX_USERS).all(|user| inner.iter().any(|node| node.0 == user))
            };
            let is_shared = value.as_inst().is_some_and(|inst| !is_inside(inst));
            let expanded = value.as_inst().filter(|_| !is_shared || shared < MAX_SHARED).and_then(|inst| {
                let term = as_term(f, inst, inst == root)?;
                let mut grown = SmallVec::<[Value; 8]>::from_slice(&leaves);
                grown.remove(next);
                for &operand in f.operands(inst).iter().filter(|&&operand| constant_bits(f, operand).is_none()) {
                    if !grown.contains(&operand) && !inner.iter().any(|node| operand == node.0.into()) {
                        grown.push(operand);
                    }
                }
                (grown.len() <= MAX_FRONTIER).then_some((inst, term, grown))
            });
            match expanded {
                Some((inst, term, grown)) => {
                    inner.push((inst, term));
                    (leaves, shared) = (grown, shared + usize::from(is_shared));
                }
                None => next += 1,
            }
        }
        if inner.len() < 2 || leaves.len() > MAX_LEAVES {
            return None;
        }
        let mut cone =
            Cone { leaves: Vec::with_capacity(leaves.len()), nodes: Vec::with_capacity(leaves.len() + inner.len()) };
        for (index, &value) in leaves.iter().enumerate() {
            let sort = Sort::of(f.cx, f.type_of(value))?;
            cone.leaves.push(Leaf {
                known: KnownBits::unknown(sort.width),
                may_be_poison: true,
                is_amount: false,
                shift: 0,
            });
            cone.nodes.push(Node { term: None, sort, value: Some(value), leaves: 1 << index, keeps: 0, cost: 0 });
        }
        cone.add(f, root.into(), &inner);
        if !cone.is_promising() {
            return None;
        }
        cone.mark_freed(f);
        // With parts that stay and casts too, real code is common and a shorter form is rare.
        if cone.has_shared_parts() && inner.iter().any(|node| matches!(node.1.op, Op::Cast(_))) {
            return None;
        }
        // Only a `select` stops poison, so only there does it matter where it cannot be.
        let has_select = inner.iter().any(|node| node.1.op == Op::Select);
        for (leaf, &value) in cone.leaves.iter_mut().zip(&leaves) {
            (leaf.known, leaf.may_be_poison) = (f.known_bits(value), !has_select || !f.is_well_defined(value));
        }
        cone.align_leaves();
        Some(cone)
    }

    fn add(&mut self, f: View, value: Value, inner: &[(Inst, Term)]) -> Operand {
        if let Some(index) = self.nodes.iter().position(|node| node.value == Some(value)) {
            return Operand::Node(index);
        }
        let Some(&(inst, mut term)) = inner.iter().find(|node| value == node.0.into()) else {
            return Operand::Constant(constant_bits(f, value).expect("what is no node is a constant"));
        };
        for (index, &operand) in f.operands(inst).iter().enumerate() {
            term.operands[index] = self.add(f, operand, inner);
        }
        let shifts = matches!(
            term.op,
            Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr) | Op::Intrinsic(Intrinsic::Fshl | Intrinsic::Fshr, _)
        );
        if let (true, Operand::Node(amount)) = (shifts, term.operands[term.arity() - 1]) {
            let sources = self.nodes[amount].leaves;
            (0..).zip(&mut self.leaves).for_each(|(index, leaf)| leaf.is_amount |= sources >> index & 1 != 0);
        }
        self.nodes.push(Node { value: Some(value), cost: 0, ..self.node_for(term) });
        Operand::Node(self.nodes.len() - 1)
    }

    /// A node for one new instruction.
    #[inline]
    pub fn node_for(&self, term: Term) -> Node {
        let mut node = Node { term: Some(term), sort: term.sort, value: None, leaves: 0, keeps: 0, cost: 1 };
        for (position, operand) in term.operands.iter().enumerate() {
            if let Operand::Node(index) = *operand {
                let part = &self.nodes[index];
                (node.leaves, node.keeps) = (node.leaves | part.leaves, node.keeps | part.keeps);
                node.cost += if term.operands[..position].contains(operand) { 0 } else { part.cost };
            }
        }
        node
    }

    fn align_leaves(&mut self) {
        let mut shifts: SmallVec<[i32; 20]> = smallvec::smallvec![0; self.nodes.len()];
        for (index, term) in self.nodes.iter().enumerate().rev().filter_map(|(index, node)| Some((index, node.term?))) {
            let step = match (term.op, term.operands[1]) {
                (Op::Binary(BinOp::Shl), Operand::Constant(count @ ..64)) => count as i32,
                (Op::Binary(BinOp::LShr | BinOp::AShr), Operand::Constant(count @ ..64)) => -(count as i32),
                (Op::Binary(BinOp::Mul), Operand::Constant(factor)) => factor.trailing_zeros() as i32,
                (Op::Binary(BinOp::UDiv | BinOp::SDiv), Operand::Constant(factor)) => -(factor.trailing_zeros() as i32),
                _ => 0,
            };
            for operand in term.operands {
                if let Operand::Node(operand) = operand {
                    shifts[operand] = (shifts[index] + step).clamp(-64, 64);
                }
            }
        }
        self.leaves.iter_mut().zip(shifts).for_each(|(leaf, shift)| leaf.shift = shift);
    }

    /// Whether the root's operands have a leaf in common.
    pub fn reconverges(&self) -> bool {
        let Some(root) = self.nodes.last().and_then(|root| root.term) else { return false };
        let [a, b, c] = root.operands.map(|operand| match operand {
            Operand::Node(index) => self.nodes[index].leaves,
            Operand::Constant(_) => 0,
        });
        a & b | a & c | b & c != 0
    }

    /// Whether some operation has users outside.
    pub fn has_shared_parts(&self) -> bool {
        self.nodes.last().is_some_and(|root| root.keeps.count_ones() as usize + self.leaves.len() < self.nodes.len())
    }

    /// Arithmetic on values that have nothing to do with each other is nearly never shorter than it looks.
    fn is_promising(&self) -> bool {
        let is_test = self.nodes.last().is_some_and(|root| root.sort.is_bool());
        let terms = || self.nodes.iter().filter_map(|node| node.term);
        let uses = terms().flat_map(|term| term.operands).filter(|operand| matches!(operand, Operand::Node(_))).count();
        let has_repeats = uses >= self.nodes.len();
        self.leaves.len() == 1 || self.reconverges() || (is_test && (self.leaves.len() == 2 || has_repeats))
    }

    /// A number that is the same for cones that differ only in which values their leaves are.
    pub fn shape(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        for node in &self.nodes {
            let term = node.term.map(|term| (term.op, term.flags, term.operands));
            (term, node.sort.ty, node.keeps).hash(&mut hasher);
        }
        self.leaves.iter().for_each(|leaf| (leaf.known.zeros, leaf.known.ones, leaf.may_be_poison).hash(&mut hasher));
        hasher.finish()
    }

    fn mark_freed(&mut self, f: View) {
        let mut freed: SmallVec<[Value; MAX_OPERATIONS]> = SmallVec::new();
        for value in self.nodes[self.leaves.len()..].iter().rev().filter_map(|node| node.value) {
            if freed.is_empty() || f.users(value).all(|user| freed.contains(&user.into())) {
                freed.push(value);
            }
        }
        for index in self.leaves.len()..self.nodes.len() {
            let Node { term: Some(term), value: Some(value), .. } = self.nodes[index] else { continue };
            self.nodes[index].keeps = self.node_for(term).keeps | u32::from(freed.contains(&value)) << index;
        }
    }
}
