//! Gets rid of the phis and selects that choose among addresses, by choosing among what is loaded from them instead.
//! A store through a `select` becomes a branch to two stores.

use super::slices::Preparation;
use lanewright_analysis::View;
use lanewright_ir::{Access, Block, CastOp, Flags, Inst, Op, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// How deep choices and offsets may nest, and how many instructions a search in a block passes.
const MAX_DEPTH: u32 = 3;
const REACH: usize = 32;
const MAX_BRANCHES: usize = 4;

/// The addresses that may be chosen.
fn arms<'a>(f: &'a Editor, choice: Inst) -> &'a [Value] {
    match (f.op(choice), f.operands(choice)) {
        (Op::Select, [Value::TRUE, arm, _] | [Value::FALSE, _, arm]) => std::slice::from_ref(arm),
        (Op::Select, operands) => &operands[1..],
        (_, operands) => operands,
    }
}

/// The one address that is always chosen, as a base that is available at the choice and an offset.
fn only_address(f: &Editor, choice: Inst) -> Option<(Value, i64)> {
    let real = arms(f, choice).iter().filter(|&&arm| !f.cx.is_poison(arm));
    let mut addresses = real.map(|&arm| f.view().strip_offsets(arm)).filter(|&address| address != (choice.into(), 0));
    let first = addresses.next()?;
    let is_available = !f.is_phi(choice)
        || first.0.as_inst().is_none_or(|base| f.block_of(base) == f.entry() && !f.op(base).is_terminator());
    let has_room = !f.is_phi(choice) || f.insertion_point(f.block_of(choice)).is_some();
    (is_available && has_room && addresses.all(|address| address == first)).then_some(first)
}

fn take_only_address(f: &mut Editor, choice: Inst) {
    let point = if f.is_phi(choice) { f.insertion_point(f.block_of(choice)) } else { Some(choice) };
    if let Some(((base, offset), point)) = only_address(f, choice).zip(point) {
        let address = f.before(point).offset(Flags::NONE, base, offset);
        f.body.replace(choice, address);
    }
}

#[derive(Clone, Copy)]
struct Transfer {
    inst: Inst,
    access: Access,
    offset: i64,
}

#[derive(Default)]
struct Transfers {
    loads: Vec<Transfer>,
    stores: Vec<Transfer>,
}

/// Adds the loads and stores at constant offsets from `pointer`. Fails with any other user.
fn gather(f: &Editor, pointer: Inst, offset: i64, depth: u32, found: &mut Transfers) -> Result<(), Inst> {
    f.users(pointer).try_for_each(|inst| match f.op(inst) {
        Op::Load(access) if access.is_plain() => {
            found.loads.push(Transfer { inst, access, offset });
            Ok(())
        }
        Op::Store(access) if access.is_plain() && f.operand(inst, 0) != pointer.into() => {
            found.stores.push(Transfer { inst, access, offset });
            Ok(())
        }
        Op::Gep(element) if depth > 0 && f.type_of(inst) == f.type_of(pointer) => {
            let step = f.cx.gep_offset(element, f.operands(inst)[1..].iter().copied());
            gather(f, inst, step.and_then(|step| offset.checked_add(step)).ok_or(inst)?, depth - 1, found)
        }
        _ => Err(inst),
    })
}

/// Whether `load` could read through `pointer` just before `point`, whatever is chosen.
fn is_readable(f: View, pointer: Value, load: &Transfer, point: Inst, depth: u32) -> bool {
    let (Some(size), Ok(offset)) = (f.cx.fixed_size(f.type_of(load.inst)), u64::try_from(load.offset)) else {
        return false;
    };
    if f.is_sanitized() {
        return false;
    }
    let align = load.access.align;
    let was_accessed = || {
        let earlier = std::iter::successors(f.previous_inst(point), |&inst| f.previous_inst(inst)).take(REACH);
        // A call might free the memory.
        earlier.take_while(|&inst| !matches!(f.op(inst), Op::Call(_))).any(|inst| {
            let (access, moved) = match (f.op(inst), f.operands(inst)) {
                (Op::Load(access), &[address]) if address == pointer => (access, inst.into()),
                (Op::Store(access), &[value, address]) if address == pointer => (access, value),
                _ => return false,
            };
            access.is_plain() && access.align >= align && f.cx.fixed_size(f.type_of(moved)) >= Some(size)
        })
    };
    match f.definition(pointer) {
        Some((Op::Select, operands)) if depth > 0 => {
            operands[1..].iter().all(|&arm| is_readable(f, arm, load, point, depth - 1))
        }
        Some((Op::Cast(CastOp::AddrSpaceCast), &[source])) if depth > 0 && f.is_alloca(source) => {
            is_readable(f, source, load, point, 0)
        }
        _ => {
            (align.at_offset(offset) == align && f.is_dereferenceable(pointer, offset.saturating_add(size), align))
                || (offset == 0 && was_accessed())
        }
    }
}

fn can_load_early(f: &Editor, choice: Inst, load: &Transfer) -> bool {
    let view = f.view();
    if !f.is_phi(choice) {
        return arms(f, choice).iter().all(|&arm| is_readable(view, arm, load, load.inst, MAX_DEPTH));
    }
    let passed = || f.insts(f.block_of(choice)).take(REACH).take_while(|&inst| !view.memory_effect(inst).writes());
    let is_sure_to_run = passed().take_while(|&inst| view.always_continues(inst)).any(|inst| inst == load.inst);
    let is_safe_on = |(from, arm): (Block, Value)| match f.op(f.terminator(from)) {
        Op::Br if is_sure_to_run => true,
        Op::Br | Op::CondBr | Op::Switch => {
            f.cx.is_poison(arm) || is_readable(view, arm, load, f.terminator(from), MAX_DEPTH)
        }
        _ => false,
    };
    passed().any(|inst| inst == load.inst) && f.incoming(choice).all(is_safe_on)
}

/// A `select` becomes a branch for each store, and for each load that cannot read both arms, if those are few. A store
/// must choose among variables, whose promotion makes a `select` of the branch again.
fn can_replace(f: &Editor, choice: Inst, Transfers { loads, stores }: &Transfers) -> bool {
    let is_variable = |&arm: &Value| f.view().is_alloca(f.view().strip_offsets(arm).0);
    let branches = stores.len() + loads.iter().filter(|load| !can_load_early(f, choice, load)).count();
    let may_branch = f.op(choice) == Op::Select && branches <= MAX_BRANCHES && !f.view().is_sanitized();
    branches == 0 || (may_branch && (stores.is_empty() || arms(f, choice).iter().all(is_variable)))
}

/// Splits the block of `point` before it, into a branch to two empty blocks that meet there. Gives those.
fn branch_before(f: &mut Editor, point: Inst, condition: Value) -> [Block; 2] {
    let (head, tail) = (f.block_of(point), f.split_block(point));
    let sides = [0, 1].map(|_| {
        let side = f.body.add_block_after(head);
        f.at_end(side).br(tail);
        side
    });
    let jump = f.terminator(head);
    f.before(jump).cond_br(condition, sides[0], sides[1]);
    f.body.erase(jump);
    sides
}

fn store_on_each_side(f: &mut Editor, select: Inst, Transfer { inst, access, offset }: Transfer) {
    let (sides, value) = (branch_before(f, inst, f.operand(select, 0)), f.operand(inst, 0));
    for (side, arm) in sides.into_iter().zip([1, 2].map(|index| f.operand(select, index))) {
        let mut b = f.before_end(side);
        let address = b.offset(Flags::NONE, arm, offset);
        b.store(value, address, access.align);
    }
    f.body.erase(inst);
}

fn access_each_arm(f: &mut Editor, choice: Inst) {
    let mut found = Transfers::default();
    // An earlier preparation may have given the choice other users.
    if gather(f, choice, 0, MAX_DEPTH, &mut found).is_err() || !can_replace(f, choice, &found) {
        return;
    }
    let mut addresses = vec![Value::from(choice)];
    for store in found.stores {
        addresses.push(f.operand(store.inst, 1));
        store_on_each_side(f, choice, store);
    }
    for load @ Transfer { inst, access, offset } in found.loads {
        let ty = f.type_of(inst);
        let read = |f: &mut Editor, pointer: Value, point: Inst| {
            if f.cx.is_poison(pointer) {
                return f.cx.poison(ty).into();
            }
            let mut b = f.before(point);
            let address = b.offset(Flags::NONE, pointer, offset);
            b.load(ty, address, access.align)
        };
        let value = if let (Op::Select, &[condition, first, second]) = (f.op(choice), f.operands(choice)) {
            if can_load_early(f, choice, &load) {
                let [first, second] = [first, second].map(|arm| read(f, arm, inst));
                f.before(inst).select(condition, first, second)
            } else {
                let (sides, tail) = (branch_before(f, inst, condition), f.block_of(inst));
                let incoming =
                    [(sides[0], first), (sides[1], second)].map(|(side, arm)| (side, read(f, arm, f.terminator(side))));
                f.at_end(tail).phi(tail, ty, &incoming).into()
            }
        } else {
            let (block, incoming) = (f.block_of(choice), f.incoming(choice).collect::<Vec<_>>());
            let phi = f.at_end(block).phi(block, ty, &[]);
            for (from, pointer) in incoming {
                let value = f.incoming_from(phi, from).unwrap_or_else(|| read(f, pointer, f.terminator(from)));
                f.body.add_entry(phi, from, value);
            }
            phi.into()
        };
        addresses.push(f.operand(inst, 0));
        f.body.replace(inst, value);
    }
    addresses.into_iter().rev().for_each(|address| erase_unused(f, address, MAX_DEPTH));
}

/// Erases an unused address, with the offsets and the choice that only it used, but never an `alloca`.
fn erase_unused(f: &mut Editor, address: Value, depth: u32) {
    let Some(inst) = address.as_inst().filter(|&inst| f.is_placed(inst) && f.is_unused(inst)) else { return };
    let (op, base) = (f.op(inst), f.operand(inst, 0));
    f.body.erase(inst);
    if matches!(op, Op::Gep(_)) && depth > 0 {
        erase_unused(f, base, depth - 1);
    }
}

/// The next step towards removing a choice, which may be one on a choice that uses it.
pub(super) fn preparation(f: &Editor, mut choice: Inst) -> Option<(Inst, Preparation)> {
    for _ in 0..MAX_DEPTH {
        if only_address(f, choice).is_some() {
            return Some((choice, take_only_address));
        }
        let mut found = Transfers::default();
        match gather(f, choice, 0, MAX_DEPTH, &mut found) {
            Ok(()) if found.loads.is_empty() && found.stores.is_empty() && !f.is_unused(choice) => return None,
            Ok(()) => return can_replace(f, choice, &found).then_some((choice, access_each_arm)),
            Err(user) if matches!(f.op(user), Op::Select | Op::Phi) => choice = user,
            Err(_) => return None,
        }
    }
    None
}

/// The one variable index of a `getelementptr`, if it is a choice of two constants: its position, the condition, those.
fn chosen_index(f: &Editor, gep: Inst) -> Option<(usize, Value, [Value; 2])> {
    let mut variables = f.operands(gep).iter().enumerate().skip(1).filter(|index| f.cx.as_int(*index.1).is_none());
    let (position, &index) = variables.next().filter(|_| variables.next().is_none())?;
    let (condition, arms) = match f.definition(index)? {
        (Op::Select, &[condition, first, second]) => (condition, [first, second]),
        (Op::Cast(CastOp::ZExt), &[condition]) => (condition, [1, 0].map(|arm| f.cx.int(f.type_of(index), arm).into())),
        _ => return None,
    };
    let is_plain =
        f.type_of(condition) == lanewright_ir::Type::I1 && arms.iter().all(|&arm| f.cx.as_int(arm).is_some());
    is_plain.then_some((position, condition, arms))
}

/// Makes a choice of indices, that is only loaded through, a choice of addresses.
pub(super) fn index_preparation(f: &Editor, gep: Inst) -> Option<Preparation> {
    chosen_index(f, gep).filter(|_| f.users(gep).all(|user| matches!(f.op(user), Op::Load(_))))?;
    Some(|f, gep| {
        let Some((position, condition, indices)) = chosen_index(f, gep) else { return };
        let (op, ty, mut operands) = (f.op(gep), f.type_of(gep), SmallVec::<[Value; 4]>::from(f.operands(gep)));
        let mut b = f.before(gep);
        let [first, second] = indices.map(|index| {
            operands[position] = index;
            b.emit(op, Flags::NONE, ty, &operands)
        });
        let choice = b.select(condition, first, second);
        f.body.replace(gep, choice);
    })
}
