//! Folds that move an operation across a phi, and that find phis to be needless.

use crate::combiner::Change;
use crate::selects::is_three_way;
use crate::simplify::fold_operands;
use lanewright_ir::{Access, Block, CastOp, Flags, Inst, Op, Position, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// The longest chain that is followed round to its own phi.
const MAX_CYCLE: usize = 8;
/// How many other phis one is compared with.
const MAX_TWINS: usize = 8;
/// How far from the end of its block a load may be, to move into the next.
const MAX_LOAD_DISTANCE: usize = 6;
/// How far back a load's twin is looked for, and how large the steps to its address may be.
const MAX_TEST_LENGTH: usize = 32;
const MAX_ALIKE_DEPTH: u32 = 7;
const MAX_ALIKE_OPERANDS: usize = 4;
/// Operations go into the predecessors of a block only if it has no more than these.
const MAX_EDGES: usize = 32;

fn is_loop_header(f: &mut Editor, block: Block) -> bool {
    let dominators = f.dominators();
    f.predecessors(block).iter().any(|&from| dominators.position(from) >= dominators.position(block))
}

/// `op (phi K, L, x), M` becomes a phi of what folds on each edge, and of at most one operation in a predecessor.
pub(crate) fn into_incoming(f: &mut Editor, inst: Inst) -> Option<Change> {
    let phi = f.operands(inst).iter().find_map(|operand| operand.as_inst().filter(|&phi| f.is_phi(phi)))?;
    let (block, ty) = (f.block_of(phi), f.type_of(inst));
    let as_own_phi =
        |f: &Editor, value: Value| value.as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == block);
    let is_known_on_edges =
        |&operand: &Value| operand.as_inst().is_none() || as_own_phi(f, operand).is_some_and(|phi| f.has_one_use(phi));
    if !f.operands(inst).iter().all(is_known_on_edges) || f.operands(phi).len() > MAX_EDGES {
        return None;
    }
    // With an argument among the operands, only a phi of constants is likely to fold.
    let has_argument = f.operands(inst).iter().any(|operand| operand.as_argument().is_some());
    if (has_argument && f.op(inst) != Op::Select) || !f.view().is_speculatable(inst) {
        return None;
    }
    let (mut incoming, mut pending) = (SmallVec::<[(Block, Value); 4]>::new(), None);
    for &from in f.targets(phi) {
        let on_edge = |&operand: &Value| as_own_phi(f, operand).map_or(Some(operand), |phi| f.incoming_from(phi, from));
        let operands: SmallVec<[Value; 3]> = f.operands(inst).iter().map(on_edge).collect::<Option<_>>()?;
        let folded = fold_operands(f.view(), inst, &operands);
        if folded.is_none() {
            if pending.is_some() || f.op(f.terminator(from)) != Op::Br {
                return None;
            }
            pending = Some((incoming.len(), operands));
        }
        incoming.push((from, folded.unwrap_or(Value::FALSE)));
    }
    // Round a back edge the operation would only come to this phi again, or take the place of a counter.
    let moves_work = pending.is_some() || incoming.iter().any(|entry| !entry.1.is_constant());
    if moves_work && f.block_of(inst) != block {
        return None;
    }
    if let Some((position, operands)) = pending {
        let (from, dominators) = (incoming[position].0, f.dominators());
        if dominators.position(from) >= dominators.position(block) {
            return None;
        }
        let copy = f.body.create_like(None, inst, &operands);
        f.body.place(copy, Position::Before(f.terminator(from)));
        incoming[position].1 = copy.into();
    }
    Some(f.at_end(block).phi(block, ty, &incoming).into())
}

/// A test of a phi of three-way comparisons, as from comparing tuples, becomes a phi of plain comparisons.
pub(crate) fn test_of_orderings(f: &mut Editor, test: Inst) -> Option<Change> {
    let (phi, bound) = (f.operand(test, 0).as_inst()?, f.operand(test, 1));
    if !f.is_phi(phi) || !f.has_one_use(phi) || !bound.is_constant() || f.operands(phi).len() > MAX_EDGES {
        return None;
    }
    let is_ordering = |&value: &Value| match f.definition(value) {
        Some((Op::Select, [_, arms @ ..])) => arms.iter().all(|&arm| arm.is_constant() || is_three_way(f, arm)),
        _ => is_three_way(f, value),
    };
    let made = || f.operands(phi).iter().filter(|value| !value.is_constant());
    // One other value takes the test that the phi had.
    let others = made().filter(|value| !is_ordering(value) || !f.has_one_use(**value)).count();
    if others > 1 || !made().any(|&value| is_three_way(f, value) && f.has_one_use(value)) {
        return None;
    }
    let (op, ty, block) = (f.op(test), f.type_of(test), f.block_of(phi));
    let mut incoming: SmallVec<[(Block, Value); 4]> = f.incoming(phi).collect();
    let is_repeated = |entry: &(Block, Value)| incoming.iter().filter(|other| other.0 == entry.0).count() > 1;
    if others > 0 && is_loop_header(f, block) {
        return None;
    }
    let is_plain_edge = |entry: &(Block, Value)| matches!(f.op(f.terminator(entry.0)), Op::Br | Op::CondBr);
    if !incoming.iter().all(is_plain_edge) || incoming.iter().any(is_repeated) {
        return None;
    }
    for (from, value) in &mut incoming {
        *value = f.before_end(*from).insert(op, ty, &[*value, bound]).into();
    }
    Some(f.at_end(block).phi(block, ty, &incoming).into())
}

/// A phi that takes the same values as another of its block, or its own where the other takes the other's.
pub(crate) fn duplicate(f: &mut Editor, phi: Inst) -> Option<Change> {
    let (block, ty) = (f.block_of(phi), f.type_of(phi));
    let is_twin = |&other: &Inst| {
        let agrees = |(index, (from, own)): (usize, (Block, Value))| {
            let is_aligned = f.targets(other).get(index) == Some(&from);
            let value = if is_aligned { Some(f.operand(other, index)) } else { f.incoming_from(other, from) };
            value == Some(own) || (own == phi.into() && value == Some(other.into()))
        };
        other != phi
            && f.is_phi(other)
            && f.block_of(other) == block
            && f.type_of(other) == ty
            && f.flags(other) == f.flags(phi)
            && f.operands(phi).len() <= MAX_EDGES
            && f.incoming(phi).enumerate().all(agrees)
    };
    let twin = match f.operands(phi).iter().find(|&&value| !value.is_constant() && value != phi.into()) {
        Some(&value) => f.users(value).take(MAX_TWINS).find(is_twin),
        None => f.phis(block).take(MAX_TWINS).find(is_twin),
    };
    twin.map(Change::from)
}

/// A phi of `true` and `false` that only says which way the branch before it went.
pub(crate) fn branch_condition(f: &mut Editor, phi: Inst) -> Option<Change> {
    let &[first @ (Value::TRUE | Value::FALSE), Value::TRUE | Value::FALSE] = f.operands(phi) else { return None };
    let (block, dominators) = (f.block_of(phi), f.dominators());
    let above = dominators.parent(block)?;
    let branch = Some(f.terminator(above)).filter(|&branch| f.op(branch) == Op::CondBr)?;
    let side_of = |from: Block| {
        let leads_here = |&to: &Block| {
            if from == above { to == block } else { to != block && dominators.edge_dominates(f, above, to, from) }
        };
        f.targets(branch).iter().position(leads_here)
    };
    let sides = [side_of(f.targets(phi)[0])?, side_of(f.targets(phi)[1])?];
    if sides[0] == sides[1] || first == f.operand(phi, 1) {
        return None;
    }
    let condition = f.operand(branch, 0);
    if (sides[0] == 0) == (first == Value::TRUE) {
        return Some(condition.into());
    }
    let point = f.insertion_point(block)?;
    Some(f.before(point).not(condition).into())
}

/// A phi of several extensions from one type, and of constants that fit that type, is the extension of a phi.
pub(crate) fn common_extension(f: &mut Editor, phi: Inst) -> Option<Change> {
    let (cx, ty, zext) = (f.cx, f.type_of(phi), Op::Cast(CastOp::ZExt));
    let source = |value: Value| f.definition(value).filter(|found| found.0 == zext).map(|found| found.1[0]);
    let narrow = f.type_of(source(*f.operands(phi).iter().find(|value| !value.is_constant())?)?);
    let narrowed = |(from, value): (Block, Value)| {
        let Some(constant) = value.as_constant() else {
            let is_only_here = f.users(value).all(|user| user == phi);
            return Some((from, source(value).filter(|&source| is_only_here && f.type_of(source) == narrow)?));
        };
        let short = cx.fold(Op::Cast(CastOp::Trunc), Flags::NONE, narrow, &[constant])?;
        let fits = cx.is_undef_or_poison(constant) || cx.fold(zext, Flags::NONE, ty, &[short]) == Some(constant);
        fits.then_some((from, short.into()))
    };
    let incoming: SmallVec<[(Block, Value); 4]> = f.incoming(phi).map(narrowed).collect::<Option<_>>()?;
    // With only one, `into_incoming` would move the extension back.
    let has_several = incoming.iter().filter(|entry| !entry.1.is_constant()).count() > 1;
    if !has_several || !is_good_for_phi(f, narrow) {
        return None;
    }
    let block = f.block_of(phi);
    let point = f.insertion_point(block)?;
    let merged = f.at_end(block).phi(block, narrow, &incoming);
    Some(f.before(point).cast(CastOp::ZExt, merged.into(), ty).into())
}

fn is_good_for_phi(f: &Editor, ty: Type) -> bool {
    !f.cx.is_vector(ty) && f.cx.int_bits(ty).is_some_and(|bits| bits == 1 || crate::is_good_width(f.cx, bits))
}

/// Whether an address is of a variable on the stack, which `sroa` splits only as long as it sees each access.
fn is_on_stack(f: &Editor, pointer: Value) -> bool {
    f.view().is_alloca(f.view().underlying_object(pointer))
}

/// Whether two values are computed by the same steps.
fn look_alike(f: &Editor, first: Value, second: Value, depth: u32) -> bool {
    let steps = || f.definition(first).zip(f.definition(second)).filter(|(a, b)| a.0 == b.0 && a.0 != Op::Phi);
    first == second
        || (depth > 0
            && steps().is_some_and(|((_, a), (_, b))| {
                (1..=MAX_ALIKE_OPERANDS).contains(&a.len())
                    && a.len() == b.len()
                    && a.iter().zip(b).all(|(&a, &b)| look_alike(f, a, b, depth - 1))
            }))
}

/// Whether the test above seems to have loaded this already, as in `a[i] < b[i] ? a[i] : b[i]`. It will then be reused.
fn repeats_test(f: &Editor, load: Inst) -> bool {
    let &[head] = f.predecessors(f.block_of(load)) else { return false };
    let mut earlier = f.insts_reversed(head).take(MAX_TEST_LENGTH);
    earlier.any(|inst| look_alike(f, inst.into(), load.into(), MAX_ALIKE_DEPTH))
}

/// `phi (load p), (load q)` becomes `load (phi p, q)`.
pub(crate) fn common_load(f: &mut Editor, phi: Inst) -> Option<Change> {
    let (block, model) = (f.block_of(phi), f.operands(phi).first()?.as_inst()?);
    let (Op::Load(access), ty) = (f.op(model), f.type_of(phi)) else { return None };
    let pointer_type = f.type_of(f.operand(model, 0));
    let movable = |(from, value): (Block, Value)| {
        let load = value.as_inst().filter(|&load| matches!(f.op(load), Op::Load(access) if access.is_plain()))?;
        let mut rest = f.insts_reversed(from).take(MAX_LOAD_DISTANCE);
        let is_last = f.has_one_use(load)
            && rest.find(|&inst| inst == load || f.view().memory_effect(inst).writes()) == Some(load);
        let pointer = f.operand(load, 0);
        (is_last && f.type_of(pointer) == pointer_type && !is_on_stack(f, pointer)).then_some(load)
    };
    let loads: SmallVec<[Inst; 4]> = f.incoming(phi).map(movable).collect::<Option<_>>()?;
    let is_swift_error = |&load: &Inst| {
        let index = f.operand(load, 0).as_argument();
        index.is_some_and(|index| f.cx.has_attr(f.view().argument_attrs(index), lanewright_ir::AttrKind::SwiftError))
    };
    let must_stay = |load: &Inst| is_swift_error(load) || repeats_test(f, *load);
    if f.gang().is_some() || loads.iter().any(must_stay) || is_loop_header(f, block) {
        return None;
    }
    let point = f.insertion_point(block)?;
    let incoming: SmallVec<[_; 4]> =
        f.targets(phi).iter().zip(&loads).map(|(&from, &load)| (from, f.operand(load, 0))).collect();
    let pointer = f.at_end(block).phi(block, pointer_type, &incoming);
    let merged = f.body.create(Op::Load(Access::plain(access.align)), ty, &[pointer.into()]);
    f.body.set_attachments(merged, f.attachments(model));
    f.body.set_location(merged, f.location(model));
    f.body.place(merged, Position::Before(point));
    loads.iter().for_each(|&load| f.merge_accesses(merged, load));
    Some(merged.into())
}

/// A phi whose every incoming value is the condition that led here, or a constant, and all agree.
pub(crate) fn decided_by_edges(f: &mut Editor, phi: Inst) -> Option<Change> {
    let on_edge = |(from, value): (Block, Value)| {
        // The edge may come through a block that only jumps.
        let (from, to) = match *f.predecessors(from) {
            [above] if f.successors(from).len() == 1 => (above, from),
            _ => (from, f.block_of(phi)),
        };
        let branch = f.terminator(from);
        let decides =
            f.op(branch) == Op::CondBr && f.operand(branch, 0) == value && f.targets(branch)[0] != f.targets(branch)[1];
        if decides { [Value::FALSE, Value::TRUE][usize::from(f.targets(branch)[0] == to)] } else { value }
    };
    let mut values = f.incoming(phi).map(on_edge);
    let first = values.next().filter(|first| matches!(*first, Value::TRUE | Value::FALSE))?;
    values.all(|value| value == first).then_some(first.into())
}

/// A phi that only feeds itself, through a short chain.
pub(crate) fn dead_cycle(f: &mut Editor, phi: Inst) -> Option<Change> {
    let next =
        |&inst: &Inst| f.users(inst).next().filter(|&user| f.has_one_use(inst) && !f.view().has_side_effects(user));
    std::iter::successors(next(&phi), next).take(MAX_CYCLE).any(|inst| inst == phi).then(|| f.poison_like(phi).into())
}

/// `phi (op a, x), (op b, x)` becomes `op (phi a, b), x`.
pub(crate) fn common_operation(f: &mut Editor, phi: Inst) -> Option<Change> {
    let (block, model) = (f.block_of(phi), f.operands(phi).first()?.as_inst()?);
    let op = f.op(model);
    let is_worthwhile = match op {
        Op::Cast(CastOp::ZExt | CastOp::SExt) => is_good_for_phi(f, f.type_of(f.operand(model, 0))),
        Op::Gep(_) => f.operands(model).len() == 2 && f.cx.is_pointer(f.type_of(phi)),
        Op::FNeg | Op::FCmp(_) => true,
        Op::Binary(op) => !op.is_division(),
        Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) | Op::ICmp(_) | Op::InsertValue(_) | Op::ExtractValue(_) => true,
        _ => false,
    };
    let is_alike = |inst: &Inst| {
        let types = |inst: Inst| f.operands(inst).iter().map(|&operand| f.type_of(operand));
        f.op(*inst) == op && f.has_one_use(*inst) && types(*inst).eq(types(model))
    };
    let sources: SmallVec<[Inst; 4]> = f
        .operands(phi)
        .iter()
        .map(|value| value.as_inst().filter(|_| is_worthwhile).filter(is_alike))
        .collect::<Option<_>>()?;
    let mut operands: SmallVec<[Value; 3]> = f.operands(model).into();
    let differs = |index: &usize| sources.iter().any(|&source| f.operand(source, *index) != operands[*index]);
    let differing: SmallVec<[usize; 2]> = (0..operands.len()).filter(differs).collect();
    let is_defined_here = |value: &Value| value.as_inst().is_some_and(|inst| f.block_of(inst) == block);
    let would_lose_constant =
        differing.contains(&1) && sources.iter().any(|&source| f.operand(source, 1).is_constant());
    if (differing.len() > 1 && !matches!(op, Op::InsertValue(_)))
        || operands.iter().any(is_defined_here)
        || would_lose_constant
    {
        return None;
    }
    // A pointer that steps round a loop is a recurrence as it stands.
    if matches!(op, Op::Gep(_))
        && !differing.is_empty()
        && (sources.iter().any(|&source| is_on_stack(f, source.into())) || is_loop_header(f, block))
    {
        return None;
    }
    let point = f.insertion_point(block)?;
    for index in differing {
        let incoming: SmallVec<[_; 4]> =
            f.targets(phi).iter().zip(&sources).map(|(&from, &source)| (from, f.operand(source, index))).collect();
        let ty = f.type_of(operands[index]);
        operands[index] = f.at_end(block).phi(block, ty, &incoming).into();
    }
    let merged = f.body.create_like(None, model, &operands);
    f.body.place(merged, Position::Before(point));
    sources.iter().for_each(|&source| f.merge_promises(merged, source));
    Some(merged.into())
}
