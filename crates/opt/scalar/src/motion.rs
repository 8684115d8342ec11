//! Small passes that move instructions to a block where they cost less.

use lanewright_ir::{BinOp, Block, Inst, MdValue, Op, Position, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

/// The most instructions that run although their branch is not taken.
const MAX_SPECULATED: usize = 7;
/// A block of a loop is cold if it runs this much less often than the loop is entered.
const SELDOM: f32 = 0.5;

/// `speculative-execution`: the cheap start of a branch's arm runs before the branch.
pub fn speculate_arms(f: &mut Editor) {
    f.remove_unreachable_blocks();
    for arm in f.blocks().collect::<Vec<Block>>() {
        let &[head] = f.predecessors(arm) else { continue };
        let is_cheap = |&inst: &Inst| match f.op(inst) {
            Op::Binary(op) if op.is_division() || matches!(op, BinOp::FDiv | BinOp::FRem) => false,
            Op::Phi | Op::Load(_) | Op::Call(_) => false,
            _ => f.view().is_speculatable(inst),
        };
        let cheap: Vec<Inst> = f.insts(arm).take_while(is_cheap).take(MAX_SPECULATED + 1).collect();
        if f.op(f.terminator(head)) == Op::CondBr && cheap.len() <= MAX_SPECULATED {
            cheap.into_iter().for_each(|inst| f.speculate(inst, f.terminator(head)));
        }
    }
}

/// The same, only on a GPU, where both arms often run anyway.
pub fn speculate_divergent_arms(f: &mut Editor) {
    use lanewright_cpu::Arch::{AmdGpu, NvidiaGpu, Spirv};
    if matches!(f.cpu().triple.arch, AmdGpu | NvidiaGpu | Spirv) {
        speculate_arms(f);
    }
}

/// `div-rem-pairs`: a remainder stands beside its quotient on x86, where one instruction gives both. Elsewhere it is
/// computed from the quotient.
pub fn pair_divisions(f: &mut Editor) {
    let is_costly = |f: &Editor, divisor: Value| {
        let is_product =
            !f.cx.is_vector(f.type_of(divisor)) && f.cx.as_int(divisor).is_some_and(|number| !number.is_power_of_two());
        is_product || !divisor.is_constant()
    };
    let key = |f: &Editor, inst: Inst, ops: [BinOp; 2]| match (f.op(inst), f.operands(inst)) {
        (Op::Binary(op), &[left, right]) if ops.contains(&op) && is_costly(f, right) => {
            Some((op == ops[0], left, right))
        }
        _ => None,
    };
    let quotients: FxHashMap<(bool, Value, Value), Inst> =
        f.all_insts().filter_map(|inst| Some((key(f, inst, [BinOp::SDiv, BinOp::UDiv])?, inst))).collect();
    if quotients.is_empty() {
        return;
    }
    let dominators = f.dominators();
    for remainder in f.inst_list() {
        let Some(&quotient) = key(f, remainder, [BinOp::SRem, BinOp::URem]).and_then(|key| quotients.get(&key)) else {
            continue;
        };
        let [above, below] = [quotient, remainder].map(|inst| f.block_of(inst));
        if !dominators.is_reachable(above) || !dominators.is_reachable(below) || above == below {
            continue;
        }
        // Both trap on the same operands, so the later may run with the earlier.
        match (dominators.dominates(above, below), dominators.dominates(below, above)) {
            (true, _) if f.cpu().triple.is_x86() => f.body.place(remainder, f.after(quotient)),
            (true, _) => {}
            (_, true) => f.body.place(quotient, Position::Before(remainder)),
            _ => continue,
        }
        if !f.cpu().triple.is_x86() {
            let [dividend, divisor] = [0, 1].map(|index| f.frozen_before(f.operand(quotient, index), quotient));
            f.body.set_operands(quotient, &[dividend, divisor]);
            f.drop_poison_flags(quotient);
            let mut b = f.before(remainder);
            let product = b.binary(BinOp::Mul, quotient.into(), divisor);
            let rest = b.binary(BinOp::Sub, dividend, product);
            f.body.replace(remainder, rest);
        }
    }
}

/// `loop-sink`: what was hoisted out of a loop goes back in, if only a block that seldom runs uses it.
pub fn sink_into_cold_blocks(f: &mut Editor) {
    let (dominators, loops) = (f.dominators(), f.loops());
    let frequencies = lanewright_analysis::Frequencies::new(f.view(), &dominators, &loops);
    for id in loops.ids() {
        let Some(preheader) = loops.preheader(f, id) else { continue };
        for inst in f.insts_reversed(preheader).collect::<Vec<Inst>>() {
            let mut blocks = f.uses(inst).map(|at| f.block_of_use(at));
            let only = blocks.next().filter(|&first| blocks.all(|other| other == first));
            drop(blocks);
            let cold = only.filter(|&block| {
                loops.loop_of(block) == Some(id) && frequencies.of(block) < SELDOM * frequencies.of(preheader)
            });
            if let Some(point) = cold.and_then(|block| f.insertion_point(block))
                && f.view().is_pure(inst)
                && !matches!(f.op(inst), Op::Phi | Op::Freeze | Op::Call(_))
            {
                f.body.place(inst, Position::Before(point));
            }
        }
    }
}

/// Every instruction that uses the address of an `alloca`, or an offset from it.
fn address_users(f: &Editor, alloca: Value) -> Vec<Inst> {
    let (mut users, mut next) = (Vec::from_iter(f.users(alloca)), 0);
    while let Some(&user) = users.get(next) {
        next += 1;
        users.extend(f.users(user).filter(|_| matches!(f.op(user), Op::Gep(_))));
    }
    users
}

/// `move-auto-init`: what `-ftrivial-auto-var-init` writes is written only on the way to a use of the variable.
pub fn delay_automatic_initialization(f: &mut Editor) {
    f.remove_unreachable_blocks();
    let (kind, tag) = (f.cx.name("annotation"), MdValue::String(f.cx.name("auto-init")));
    let is_automatic = |&inst: &Inst| f.metadata(inst, kind).is_some_and(|node| f.cx.node_items(node).contains(&tag));
    let writes: Vec<Inst> = f.insts_reversed(f.entry()).filter(is_automatic).collect();
    let (dominators, loops) = (f.dominators(), f.loops());
    for write in writes {
        let view = f.view();
        let reads_only_constants = view.read_place(write).is_none_or(|place| view.is_constant_object(place.object));
        let Some(place) = view.written_place(write).filter(|place| view.is_alloca(place.object)) else { continue };
        let is_use = |&user: &Inst| {
            user != write && !matches!(f.op(user), Op::Gep(_) | Op::Intrinsic(lanewright_ir::Intrinsic::LifetimeEnd, _))
        };
        let is_early = |user: Inst| {
            f.op(user).intrinsic() == Some(lanewright_ir::Intrinsic::LifetimeStart) && f.block_of(user) == f.entry()
        };
        let users: Vec<Inst> =
            address_users(f, place.object).into_iter().filter(is_use).filter(|&user| !is_early(user)).collect();
        let common = users.iter().map(|&user| f.block_of(user)).reduce(|a, b| dominators.common_dominator(a, b));
        // It must run once, and no loop but a natural one is known.
        let runs_once = |&block: &Block| {
            let mut above = std::iter::successors(Some(block), |&block| dominators.parent(block));
            loops.depth(block) == 0
                && above.all(|block| {
                    f.predecessors(block).iter().all(|&from| dominators.position(from) < dominators.position(block))
                })
        };
        let may_move = reads_only_constants && !view.is_volatile(write) && !users.iter().any(|&user| f.is_phi(user));
        if let Some(point) = common
            .filter(|&block| may_move && block != f.entry())
            .filter(runs_once)
            .and_then(|block| f.insertion_point(block))
        {
            f.body.place(write, Position::Before(point));
        }
    }
}
