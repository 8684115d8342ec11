//! Finds shorter forms of expressions that no rule names, and proves each before it is used.
//!
//! `cone` cuts out a small expression, `candidates` proposes shorter ones, and `judge` tries them on samples and then
//! proves them for all inputs, poison included, with the decision diagrams that `circuits` builds.

#[cfg(test)]
mod agreement;
mod bdd;
mod candidates;
mod circuits;
mod cone;
mod judge;
mod term;

use candidates::Search;
use cone::{Cone, Reach};
use judge::Judge;
use lanewright_ir::{AttrKind, Builder, Flags, Inst, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;
use term::{Class, Operand, Sort};

/// The steps that the diagrams for one expression may take.
const MAX_STEPS: u32 = 40_000;
/// A function has this many steps to start with, and gains some with each instruction.
const FIRST_STEPS: u32 = 3 * MAX_STEPS;
const STEPS_PER_INSTRUCTION: u32 = 100;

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

fn shorten(
    f: &mut Editor,
    root: Inst,
    knows_floats: bool,
    steps_left: &mut u32,
    fruitless: &mut FxHashSet<u64>,
) -> Option<Value> {
    let ty = f.type_of(root);
    Sort::of(f.cx, ty).filter(|sort| matches!(sort.class, Class::Integer | Class::Float(_)))?;
    let boolean = Sort::of(f.cx, f.cx.with_scalar(ty, Type::I1))?;
    for reach in [Reach::Far, Reach::Near] {
        let steps = MAX_STEPS.min(*steps_left);
        let cone = Cone::of(f.view(), root, reach, knows_floats).filter(Cone::is_promising)?;
        let shape = Some(cone.shape()).filter(|shape| !fruitless.contains(shape))?;
        let mut judge = Judge::new(cone, steps);
        let found = Search::new(&mut judge, boolean).run().break_value();
        *steps_left -= steps - judge.diagrams.steps_left;
        if let Some(found) = found {
            return Some(build(&mut f.before(root), &mut judge.cone, found, ty));
        }
        fruitless.insert(shape);
        if judge.can_go_on() {
            break;
        }
    }
    None
}

/// Says whether anything changed. The function has no unreachable blocks.
pub(crate) fn shorten_expressions(f: &mut Editor) -> bool {
    let (view, edits) = (f.view(), f.edit_count());
    // Comparisons take subnormals for zero in a function that says so.
    let flushes = |key| f.cx.text_attr(view.info().attrs.function, key).is_some_and(|mode| !mode.ends_with(b"ieee"));
    let knows_floats = !["denormal-fp-math", "denormal-fp-math-f32"].into_iter().any(flushes)
        && ![AttrKind::StrictFp, AttrKind::NoImplicitFloat].iter().any(|&kind| view.has_attr(kind));
    let (mut steps_left, mut fruitless) = (FIRST_STEPS, FxHashSet::default());
    for inst in f.inst_list() {
        steps_left = steps_left.saturating_add(STEPS_PER_INSTRUCTION);
        if f.is_placed(inst)
            && term::Term::is_known(f.op(inst))
            && let Some(value) = shorten(f, inst, knows_floats, &mut steps_left, &mut fruitless)
        {
            f.replace_with_operands(inst, value);
        }
    }
    f.edit_count() != edits
}
