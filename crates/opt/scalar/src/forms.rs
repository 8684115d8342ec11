//! Passes that put a function in a form that other tools want. They make no code faster.

use lanewright_ir::{Block, Inst, IntPred, Name, Op, Type, Use, Value};
use lanewright_transform::Editor;

/// `lcssa`: a value leaves its loop only through a phi in an exit block.
pub fn close_loops(f: &mut Editor) {
    let loops = f.simplify_loops();
    loops.ids().for_each(|id| _ = f.close_loop(&loops, id));
}

/// `instnamer`. The printer numbers equal names.
pub fn name_values(f: &mut Editor) {
    let [argument, block_name, result] = ["arg", "bb", "i"].map(|stem| f.cx.name(stem));
    let or = |name: Name, other: Name| if name == Name::EMPTY { other } else { name };
    (0..f.argument_count()).for_each(|index| f.body.set_argument_name(index, or(f.argument_name(index), argument)));
    for block in f.blocks().collect::<Vec<Block>>() {
        f.body.set_block_name(block, or(f.block_name(block), block_name));
    }
    for inst in f.inst_list() {
        if f.type_of(inst) != Type::VOID {
            f.body.set_name(inst, or(f.name(inst), result));
        }
    }
}

/// `break-crit-edges`: no edge leads from a block with several successors to one with several predecessors.
pub fn split_critical_edges(f: &mut Editor) {
    for from in f.blocks().filter(|&block| f.successors(block).len() > 1).collect::<Vec<Block>>() {
        for index in 0..f.successors(from).len() {
            let to = f.successors(from)[index];
            if f.predecessors(to).iter().any(|&other| other != from) && f.can_split_edge(from, to) {
                f.split_predecessors(to, &[from]);
            }
        }
    }
}

/// `mergereturn`: one block returns, but for those whose call must be the last thing done.
pub fn merge_returns(f: &mut Editor) {
    let is_free = |&end: &Inst| {
        f.op(end) == Op::Ret && !f.previous_inst(end).is_some_and(|inst| crate::cfg::must_precede_return(f, inst))
    };
    let returns: Vec<Inst> = f.blocks().map(|block| f.terminator(block)).filter(is_free).collect();
    if returns.len() < 2 {
        return;
    }
    let results: Vec<(Block, Value)> =
        returns.iter().filter_map(|&end| Some((f.block_of(end), *f.operands(end).first()?))).collect();
    let last = f.body.add_block();
    for end in returns {
        f.before(end).br(last);
        f.body.erase(end);
    }
    let ty = results.first().map(|result| f.type_of(result.1));
    let result = ty.map(|ty| f.at_end(last).phi(last, ty, &results).into());
    f.at_end(last).ret(result);
}

/// Makes the tests for cases that are sorted by their signed values, and returns the block where they start.
fn search_cases(f: &mut Editor, switch: Inst, cases: &[(Block, Value)]) -> Block {
    let (home, subject, location) = (f.block_of(switch), f.operand(switch, 0), f.location(switch));
    let (pred, bound, targets) = match *cases {
        [(target, value)] => (IntPred::Eq, value, [target, f.targets(switch)[0]]),
        _ => {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let above = search_cases(f, switch, upper);
            (IntPred::Slt, upper[0].1, [search_cases(f, switch, lower), above])
        }
    };
    let block = f.body.add_block_after(home);
    let mut b = f.at_end(block);
    let test = b.icmp(pred, subject, bound);
    let branch = b.cond_br(test, targets[0], targets[1]);
    test.as_inst().into_iter().chain([branch]).for_each(|inst| f.body.set_location(inst, location));
    targets.into_iter().filter(|_| cases.len() == 1).for_each(|target| f.copy_incoming(target, home, block));
    block
}

/// `lower-switch`: each `switch` becomes a binary search.
pub fn lower_switches(f: &mut Editor) {
    for switch in f.all_insts().filter(|&inst| f.op(inst) == Op::Switch).collect::<Vec<Inst>>() {
        let (home, cx) = (f.block_of(switch), f.cx);
        let mut cases: Vec<(Block, Value)> = f.incoming(switch).skip(1).collect();
        let is_less = |first: Value, second: Value| {
            let operands = [first.as_constant()?, second.as_constant()?];
            Some(cx.fold(Op::ICmp(IntPred::Slt), lanewright_ir::Flags::NONE, Type::I1, &operands)? == cx.bool(true))
        };
        // Integers too wide to fold cannot be sorted.
        if cases.iter().any(|case| is_less(case.1, case.1).is_none()) {
            continue;
        }
        cases.sort_by(|first, second| is_less(second.1, first.1).cmp(&is_less(first.1, second.1)));
        if cases.is_empty() {
            f.end_with_jump(home, Some(f.targets(switch)[0]));
            continue;
        }
        // Each test must see the same value.
        let subject = f.frozen_before(f.operand(switch, 0), switch);
        f.body.set_operand(switch, 0, subject);
        let start = search_cases(f, switch, &cases);
        f.targets(switch).to_vec().into_iter().for_each(|target| f.drop_incoming(home, target));
        f.before(switch).br(start);
        f.body.erase(switch);
    }
}

fn new_slot(f: &mut Editor, inst: Inst) -> (Value, lanewright_ir::Align) {
    let (ty, name) = (f.type_of(inst), [f.cx.name_bytes(f.name(inst)), b".reg2mem"].concat());
    let align = f.cx.preferred_align(ty);
    let slot = f.before(inst).entry_alloca(ty, align);
    slot.as_inst().into_iter().for_each(|slot| f.body.set_name(slot, f.cx.name(&name)));
    (slot, align)
}

/// Whether ordinary instructions can go at the end of a block. A `catchswitch` leaves no room.
fn has_room(f: &Editor, block: Block) -> bool {
    f.insertion_point(block).is_some()
}

fn demote_value(f: &mut Editor, inst: Inst) {
    let is_elsewhere = |at: &Use| f.is_phi(at.user) || f.block_of(at.user) != f.block_of(inst);
    let uses: Vec<Use> = f.uses(inst).filter(is_elsewhere).filter(|at| !f.op(at.user).is_pad()).collect();
    let normal_start = || f.insertion_point(f.targets(inst)[0]).filter(|_| matches!(f.op(inst), Op::Invoke(_)));
    let Some(point) = (if f.op(inst).is_terminator() { normal_start() } else { f.first_point_after(inst.into()) })
    else {
        return;
    };
    if uses.is_empty() || !uses.iter().all(|&at| has_room(f, f.block_of_use(at))) {
        return;
    }
    let ((slot, align), ty) = (new_slot(f, inst), f.type_of(inst));
    f.before(point).store(inst.into(), slot, align);
    // A phi must take one value from one block, however many edges there are.
    let mut loads = rustc_hash::FxHashMap::default();
    for at in uses {
        let point = if f.is_phi(at.user) { f.terminator(f.block_of_use(at)) } else { at.user };
        let value = *loads.entry(point).or_insert_with(|| f.before(point).load(ty, slot, align));
        f.body.set_operand(at.user, at.index, value);
    }
}

fn demote_phi(f: &mut Editor, phi: Inst) {
    let entries: Vec<(Block, Value)> = f.incoming(phi).collect();
    let is_ready = |&(from, value): &(Block, Value)| has_room(f, from) && value != f.terminator(from).into();
    let is_wanted_by_pad = f.users(phi).any(|user| f.op(user).is_pad());
    let Some(point) = f.insertion_point(f.block_of(phi)).filter(|_| entries.iter().all(is_ready) && !is_wanted_by_pad)
    else {
        return;
    };
    let ((slot, align), ty) = (new_slot(f, phi), f.type_of(phi));
    entries.into_iter().for_each(|(from, value)| _ = f.before_end(from).store(value, slot, align));
    let value = f.before(point).load(ty, slot, align);
    f.body.replace(phi, value);
}

/// `reg2mem`: phis, and values that are used in other blocks, go through the stack.
pub fn demote_registers(f: &mut Editor) {
    f.remove_unreachable_blocks();
    for invoke in f.all_insts().filter(|&inst| matches!(f.op(inst), Op::Invoke(_))).collect::<Vec<Inst>>() {
        // Its result is stored in a block that nothing else leads to, and that has no phi.
        f.split_predecessors(f.targets(invoke)[0], &[f.block_of(invoke)]);
    }
    let is_held = |f: &Editor, inst: Inst| {
        let is_slot =
            f.view().is_alloca(inst.into()) && (f.block_of(inst) == f.entry() || !f.operand(inst, 0).is_constant());
        f.cx.is_sized(f.type_of(inst)) && !is_slot
    };
    let insts: Vec<Inst> = f.all_insts().filter(|&inst| is_held(f, inst)).collect();
    insts.iter().for_each(|&inst| demote_value(f, inst));
    for inst in insts {
        if f.is_phi(inst) {
            demote_phi(f, inst);
        }
    }
}
