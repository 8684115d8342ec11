//! Finds shorter forms of expressions that no rule names, and proves each before it is used.
//!
//! `cone` cuts out a small expression, `candidates` proposes shorter ones, and `judge` tries them on samples and then
//! proves them for all inputs, poison included, with the decision diagrams that `circuits` builds.
//!
//! It costs far more than a rule. So it runs only where parts of an expression can interact, once for each shape, and
//! not on SPMD code, whose masks and blends have passes of their own.

#[cfg(test)]
mod agreement;
mod bdd;
mod candidates;
mod circuits;
mod cone;
mod judge;
mod last_step;
mod term;

use candidates::Search;
use cone::Cone;
use judge::Judge;
use lanewright_ir::{BinOp, Builder, Flags, Inst, Op, Type, Value};
use lanewright_transform::{Editor, FruitlessSearches};
use term::{Class, Operand, Sort, Term};

/// The steps that the diagrams for one expression may take.
const MAX_STEPS: u32 = 2_800;
/// An expression that is deeper than this mixes bits on purpose, as a hash function does.
const MAX_DEPTH: usize = 7;

fn build(b: &mut Builder, cone: &mut Cone, operand: Operand, ty: Type) -> Value {
    let index = match operand {
        Operand::Node(index) => index,
        Operand::Constant(0) => return b.cx.zero(ty).into(),
        Operand::Constant(bits) if b.cx.float_kind(ty).is_some() => {
            return b.cx.float_from_bits(ty, bits.into()).into();
        }
        Operand::Constant(bits) => return b.int(ty, bits),
    };
    if let (None, Some(term)) = (cone.nodes[index].value, cone.nodes[index].term) {
        let operand = |at: usize| build(b, cone, term.operands[at], term.special_type(at).unwrap_or(term.from.ty));
        let operands: Vec<Value> = (0..term.arity()).map(operand).collect();
        cone.nodes[index].value = Some(b.emit(term.op, Flags::NONE, term.sort.ty, &operands));
    }
    cone.nodes[index].value.expect("a node is a value or a term")
}

/// Whether a product would stand for a choice: it is shorter, but takes longer, and many vectors have none.
fn is_slower(cone: &Cone, found: Operand) -> bool {
    fn multiplies(cone: &Cone, operand: Operand) -> bool {
        let Operand::Node(index) = operand else { return false };
        let new = cone.nodes[index].term.filter(|_| cone.nodes[index].value.is_none());
        new.is_some_and(|term| {
            term.op == Op::Binary(BinOp::Mul) || term.operands.iter().any(|&part| multiplies(cone, part))
        })
    }
    let has =
        |op: Op| cone.nodes.iter().any(|node| node.value.is_some() && node.term.is_some_and(|term| term.op == op));
    has(Op::Select) && !has(Op::Binary(BinOp::Mul)) && multiplies(cone, found)
}

/// Most expressions are one operation on a cast or a mask of a value that comes from memory, a call or a phi. The rules
/// and folds know all about those.
fn is_left_to_rules(f: &Editor, root: Inst) -> bool {
    let only_variable = |inst: Inst| {
        let mut variables = f.operands(inst).iter().filter(|operand| !operand.is_constant());
        variables.next().filter(|_| variables.next().is_none())?.as_inst()
    };
    only_variable(root).is_some_and(|inner| {
        let is_simple = |inst: Inst| matches!(f.op(inst), Op::Cast(_) | Op::Binary(BinOp::And));
        (is_simple(inner) || is_simple(root)) && only_variable(inner).is_some_and(|leaf| !Term::is_known(f.op(leaf)))
    })
}

fn is_too_deep(f: &Editor, root: Inst) -> bool {
    let below = |&inst: &Inst| {
        f.operands(inst).iter().filter_map(|operand| operand.as_inst()).find(|&inner| Term::is_known(f.op(inner)))
    };
    std::iter::successors(Some(root), below).nth(MAX_DEPTH).is_some()
}

/// The search, with what it has learnt about one function.
#[derive(Default)]
pub(crate) struct Searcher {
    /// Serves where the editor has none that the module shares.
    fruitless: FruitlessSearches,
}

impl Searcher {
    /// A quick test of whether replacing an instruction would free another.
    #[inline]
    pub fn may_start_at(f: &Editor, inst: Inst) -> bool {
        let would_go = |operand: &Value| {
            operand.as_inst().is_some_and(|inner| f.has_one_use(inner) && Term::is_known(f.op(inner)))
        };
        Term::is_known(f.op(inst))
            && f.operands(inst).iter().any(would_go)
            && !is_left_to_rules(f, inst)
            && !is_too_deep(f, inst)
            && f.gang().is_none()
    }

    pub fn shorten(&self, f: &mut Editor, root: Inst) -> Option<Value> {
        let ty = f.type_of(root);
        Sort::of(f.cx, ty).filter(|sort| matches!(sort.class, Class::Integer | Class::Float(_)))?;
        let boolean = Sort::of(f.cx, f.cx.with_scalar(ty, Type::I1))?;
        let cone = Cone::of(f.view(), root)?;
        let (shape, fruitless) = (cone.shape(), f.fruitless_searches.unwrap_or(&self.fruitless));
        let known = || fruitless.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if known().contains(&shape) {
            return None;
        }
        let mut judge = Judge::new(cone, MAX_STEPS);
        let Some(found) =
            Search::new(&mut judge, boolean).run().break_value().filter(|&found| !is_slower(&judge.cone, found))
        else {
            known().insert(shape);
            return None;
        };
        Some(build(&mut f.before(root), &mut judge.cone, found, ty))
    }
}
