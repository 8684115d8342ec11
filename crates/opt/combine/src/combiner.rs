//! The worklist that drives the peepholes. It visits instructions in reverse postorder, and after a change only those
//! that the change touches.

use crate::{aggregates, calls, comparisons, integers, memory, phis, pointers, rules, search, simplify, vectors};
use lanewright_ir::{Entity, EntityMap, Inst, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// What a fold did.
pub(crate) enum Change {
    /// The instruction is to be replaced by this value.
    Replace(Value),
    /// The instruction has no result, and is to go.
    Erase,
    /// The instruction was changed in place.
    Edited,
}

impl<T: Into<Value>> From<T> for Change {
    fn from(value: T) -> Change {
        Change::Replace(value.into())
    }
}

/// A fold that returns nothing has changed nothing.
type Fold = fn(&mut Editor, Inst) -> Option<Change>;

fn folds_for(op: Op) -> &'static [Fold] {
    match op {
        Op::Binary(op) if op.is_float() => &[integers::float_division, phis::into_select],
        Op::Binary(_) => &[
            comparisons::join,
            comparisons::join_floats,
            pointers::difference,
            phis::into_select,
            phis::into_phi,
            integers::tighten,
        ],
        Op::Cast(_) => &[pointers::cast, integers::resize, phis::into_select, phis::into_phi, vectors::bitcast],
        Op::ICmp(_) => &[pointers::compare, phis::into_select, phis::into_phi, comparisons::make_unsigned],
        Op::FCmp(_) => &[phis::into_select],
        Op::Select => &[comparisons::uninvert, comparisons::join, comparisons::join_floats, comparisons::implied_arms],
        Op::CondBr => &[comparisons::uninvert],
        Op::Switch => &[comparisons::narrow_switch],
        Op::Phi => &[phis::dead_cycle, phis::decided_by_edges, phis::common_operation],
        Op::Gep(_) => &[pointers::gep],
        Op::Alloca { .. } => &[memory::unread_alloca],
        Op::Load(_) => &[memory::load, aggregates::unpack_load],
        Op::Store(_) => &[memory::store, aggregates::unpack_store],
        Op::ExtractValue(_) => &[aggregates::extract],
        Op::InsertValue(_) => &[aggregates::rebuild],
        Op::ExtractElement => &[vectors::extract],
        Op::InsertElement => &[vectors::insert],
        Op::Shuffle(_) => &[vectors::shuffle],
        Op::Intrinsic(..) => &[calls::intrinsic, memory::transfer, vectors::masked_access, vectors::across_lanes],
        Op::Call(_) => &[calls::library],
        _ => &[],
    }
}

/// Puts a constant on the right, where patterns look for it.
pub fn order_operands(f: &mut Editor, inst: Inst) {
    let mirrored = match f.op(inst) {
        Op::ICmp(pred) => Op::ICmp(pred.swapped()),
        Op::FCmp(pred) => Op::FCmp(pred.swapped()),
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
    order_operands(f, inst);
    if f.cx.is_vector(f.type_of(inst)) {
        vectors::complete_splats(f, inst);
    }
    if let Some(value) = simplify(f.view(), inst) {
        return Some(value.into());
    }
    if let Some(mut found) = rules::find(f.view(), inst, true) {
        return Some(found.build_result(&mut f.before(inst)).into());
    }
    folds_for(f.op(inst)).iter().find_map(|fold| fold(f, inst))
}

struct Worklist {
    stack: Vec<Inst>,
    is_listed: EntityMap<Inst, bool>,
}

impl Worklist {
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
}

fn run(f: &mut Editor, improve: impl Fn(&mut Editor, Inst) -> Option<Change>) {
    // In unreachable code an instruction may be its own operand, which would send the folds round in circles.
    f.remove_unreachable_blocks();
    let mut work =
        Worklist { stack: Vec::with_capacity(f.inst_count()), is_listed: EntityMap::with_len(f.inst_bound()) };
    for &block in f.dominators().order().iter().rev() {
        let mut cursor = f.last_inst(block);
        while let Some(inst) = cursor {
            cursor = f.previous_inst(inst);
            if f.is_dead(inst) { f.body.erase(inst) } else { work.push(inst) }
        }
    }
    // Folds that undo each other are a bug, but must not hang the compiler.
    let mut fuel = 1000 + 40 * f.inst_count();
    while let Some(inst) = work.stack.pop().filter(|_| fuel > 0) {
        work.is_listed[inst] = false;
        if !f.is_placed(inst) {
            continue;
        }
        let (first_new, operands) = (f.inst_bound(), SmallVec::<[Value; 4]>::from(f.operands(inst)));
        let Some(change) = (if f.is_dead(inst) { Some(Change::Erase) } else { improve(f, inst) }) else { continue };
        fuel -= 1;
        debug_assert!(fuel > 0, "peepholes go round in circles at {:?}", f.op(inst));
        f.users(inst).for_each(|user| work.push(user));
        match change {
            Change::Replace(value) => {
                if let Some(new) = value.as_inst().filter(|new| new.index() >= first_new) {
                    f.body.set_name(new, f.name(inst));
                }
                f.body.replace(inst, value);
            }
            Change::Erase => f.body.erase(inst),
            Change::Edited => work.push(inst),
        }
        (first_new..f.inst_bound()).rev().for_each(|index| work.push(Inst::new(index)));
        operands.into_iter().for_each(|operand| work.lost_use(f, operand));
    }
}

/// `peephole`: the rules and the folds.
pub fn apply_peepholes(f: &mut Editor) {
    run(f, improve);
}

/// `instcombine`: the peepholes, in turns with the search.
pub fn combine(f: &mut Editor) {
    const MAX_SEARCHES: usize = 3;
    apply_peepholes(f);
    for _ in 0..MAX_SEARCHES {
        if !search::shorten_expressions(f) {
            break;
        }
        apply_peepholes(f);
    }
}

/// `instsimplify`.
pub fn simplify_instructions(f: &mut Editor) {
    run(f, |f, inst| {
        order_operands(f, inst);
        simplify(f.view(), inst).map(Change::Replace)
    });
}
