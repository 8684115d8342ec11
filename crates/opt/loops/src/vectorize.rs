//! `loop-vectorize`: puts before a counted loop of one block a copy that does several rounds at once, in vector lanes.
//!
//! The old loop does the last rounds, at least one, so nothing after it changes. It also does them all if a test before
//! the loop finds that a store comes too close to another access.

use crate::counted::{recompute, stride};
use lanewright_analysis::{Alias, Aliases, Induction, LoopForest, LoopId};
use lanewright_ir::{BinOp, Block, Builder, CastOp, Flags, Inst, IntPred, Intrinsic, Op, Type, Value};
use lanewright_transform::{Copies, CountedLoop, Editor};
use rustc_hash::FxHashMap;

const MAX_SIZE: usize = 100;
const MAX_TESTS: usize = 6;

/// A phi that sums, in some sense, one value a round.
struct Reduction {
    phi: Inst,
    next: Inst,
    reduce: Intrinsic,
}

fn reduction(f: &Editor, header: Block, phi: Inst) -> Option<Reduction> {
    let next = f.incoming_from(phi, header)?.as_inst().filter(|&next| f.has_one_use(phi) && f.users(phi).eq([next]))?;
    let is_step =
        |step: Op| step == f.op(next) || step.intrinsic().is_some_and(|bound| Some(bound) == f.op(next).intrinsic());
    let reduce = match f.op(next) {
        Op::Binary(BinOp::FAdd) if f.flags(next).has(Flags::REASSOC) => Intrinsic::ReduceFAdd,
        _ => *Intrinsic::ALL.iter().find(|reduce| reduce.reduction_step().is_some_and(is_step))?,
    };
    f.users(next).all(|user| user == phi || f.block_of(user) != header).then_some(Reduction { phi, next, reduce })
}

struct Plan {
    inductions: Vec<Induction>,
    reductions: Vec<Reduction>,
    /// The instructions that become vector ones, in order.
    widened: Vec<Inst>,
    /// Pairs of addresses of which the second must not lie just after the first.
    tests: Vec<(Value, Value, u64)>,
    lanes: u32,
}

fn accessed(f: &Editor, inst: Inst) -> Option<(Value, Type)> {
    match (f.op(inst), f.operands(inst)) {
        (Op::Load(access), &[pointer]) if access.is_plain() => Some((pointer, f.type_of(inst))),
        (Op::Store(access), &[value, pointer]) if access.is_plain() => Some((pointer, f.type_of(value))),
        _ => None,
    }
}

fn is_worth_widening(f: &Editor, inst: Inst) -> bool {
    let types = f.operands(inst).iter().map(|&operand| f.type_of(operand)).chain([f.type_of(inst)]);
    let element = types.max_by_key(|&ty| f.cx.size_in_bits(ty)).unwrap_or(Type::VOID);
    f.cpu().has_vector_form(f.cx, f.op(inst), element, f.operands(inst).last().is_some_and(|last| last.is_constant()))
}

fn plan(f: &Editor, loops: &LoopForest, id: LoopId) -> Option<Plan> {
    let (view, cx, header) = (f.view(), f.cx, loops[id].header);
    let mut plan =
        Plan { inductions: Vec::new(), reductions: Vec::new(), widened: Vec::new(), tests: Vec::new(), lanes: 0 };
    for phi in f.phis(header) {
        match view.induction(loops, id, phi) {
            Some(induction) => plan.inductions.push(induction),
            None => plan.reductions.push(reduction(f, header, phi)?),
        }
    }
    let is_lane_type =
        |ty: Type| matches!(ty, Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::FLOAT | Type::DOUBLE);
    let (mut is_needed, mut widest) =
        (Vec::from_iter(plan.reductions.iter().map(|reduction| Value::from(reduction.next))), 0);
    for inst in f.insts_reversed(header).skip(1).take_while(|&inst| !f.is_phi(inst)) {
        let is_store = matches!(f.op(inst), Op::Store(_));
        if !is_store && !is_needed.contains(&inst.into()) {
            (view.is_pure(inst) || accessed(f, inst).is_some()).then_some(())?;
            continue;
        }
        let (ty, sources) = match accessed(f, inst) {
            Some((pointer, ty)) => (ty != Type::I1 && stride(f, loops, id, pointer)? == cx.store_size(ty) as i64)
                .then_some((ty, &f.operands(inst)[..usize::from(is_store)]))?,
            None => is_worth_widening(f, inst).then(|| (f.type_of(inst), f.operands(inst)))?,
        };
        (is_lane_type(ty) && sources.iter().all(|&source| is_lane_type(f.type_of(source)))).then_some(())?;
        is_needed.extend(sources);
        widest = widest.max(cx.size_in_bits(ty));
        plan.widened.push(inst);
    }
    plan.widened.reverse();
    // Two registers at a time hide the latency of a sum, and halve the loop's own cost.
    plan.lanes =
        (2 * u64::from(f.cpu().register_bits().min(256))).checked_div(widest.max(8)).filter(|_| widest > 0)? as u32;

    let accesses: Vec<(Inst, Value, Type)> =
        plan.widened.iter().filter_map(|&inst| accessed(f, inst).map(|(pointer, ty)| (inst, pointer, ty))).collect();
    let mut aliases = Aliases::default();
    for (index, &(later, second, ty)) in accesses.iter().enumerate() {
        for &(earlier, first, other_type) in &accesses[..index] {
            let whole = |inst: Inst, pointer| {
                crate::hoist::LoopState::across_rounds(
                    f,
                    lanewright_analysis::Place { metadata: f.attachments(inst), ..view.place(pointer, None) },
                )
            };
            let both_read = ![earlier, later].iter().any(|&inst| matches!(f.op(inst), Op::Store(_)));
            if both_read || aliases.alias(view, &whole(earlier, first), &whole(later, second)) == Alias::No {
                continue;
            }
            let reach =
                Some(cx.store_size(ty)).filter(|&size| size == cx.store_size(other_type))? * u64::from(plan.lanes);
            match view.address(second).distance_from(&view.address(first)) {
                Some(distance) => (distance <= 0 || distance as u64 >= reach).then_some(())?,
                None => plan.tests.push(
                    (f.type_of(first) == Type::PTR && f.type_of(second) == Type::PTR)
                        .then_some((first, second, reach))?,
                ),
            }
        }
    }
    (plan.tests.len() <= MAX_TESTS).then_some(plan)
}

/// The value that leaves a reduction as it is, in the lanes that do not hold its start.
fn neutral(b: &mut Builder, reduce: Intrinsic, start: Value) -> Value {
    let ty = b.type_of(start);
    match reduce {
        Intrinsic::ReduceAdd | Intrinsic::ReduceXor => b.int(ty, 0),
        Intrinsic::ReduceMul => b.int(ty, 1),
        Intrinsic::ReduceFAdd => b.cx.float(ty, -0.0).into(),
        _ => start,
    }
}

fn vectorize(f: &mut Editor, counted: &CountedLoop, plan: &Plan) -> Option<()> {
    let (cx, lanes, &CountedLoop { preheader, header, .. }) = (f.cx, plan.lanes, counted);
    let (is_inside, wide_type) = (|block| block == header, |ty| cx.vector_type(ty, lanes));
    let mut first_round = Copies::default();
    first_round.values.extend(plan.inductions.iter().map(|induction| (induction.phi, induction.start)));
    let mut b = f.before_end(preheader);
    let mut enters = counted.runs_more_than(&mut b, lanes.into());
    for &(first, second, reach) in &plan.tests {
        let [first, second] = [first, second].map(|pointer| {
            let pointer = recompute(&mut b, &is_inside, &mut first_round, pointer);
            b.cast(CastOp::PtrToInt, pointer, cx.index_type(Type::PTR))
        });
        let distance = b.binary(BinOp::Sub, second, first);
        let beyond = b.binary_int(BinOp::Sub, distance, 1);
        let is_safe = b.icmp(IntPred::Uge, beyond, b.int(b.type_of(beyond), reach - 1));
        enters = b.logical_and(enters, is_safe);
    }

    let block = f.body.add_block_after(preheader);
    f.at_end(block).br(header);
    let (mut scalars, mut vectors) = (Copies::default(), FxHashMap::<Value, Value>::default());
    for &Induction { phi, start, step, .. } in &plan.inductions {
        let (ty, mut b) = (f.type_of(phi), f.before_end(block));
        let counter = b.phi(block, ty, &[(preheader, start)]).into();
        scalars.values.insert(phi, counter);
        if !cx.is_pointer(ty) {
            let (splat, steps) =
                (b.splat(counter, lanes), cx.int_vector(ty, (0..i64::from(lanes)).map(|lane| lane.wrapping_mul(step))));
            vectors.insert(phi.into(), b.binary(BinOp::Add, splat, steps.into()));
        }
    }
    for &Reduction { phi, reduce, .. } in &plan.reductions {
        let (start, mut b) = (f.incoming_from(phi, preheader)?, f.before_end(preheader));
        let rest = neutral(&mut b, reduce, start);
        let rest = b.splat(rest, lanes);
        let initial = b.insert_lane(rest, start, 0);
        vectors.insert(phi.into(), b.phi(block, b.type_of(initial), &[(preheader, initial)]).into());
    }
    for &inst in &plan.widened {
        let (op, ty, mut operands) = (f.op(inst), f.type_of(inst), f.operands(inst).to_vec());
        let address = accessed(f, inst).and_then(|_| operands.pop());
        let count = if op.intrinsic() == Some(Intrinsic::Abs) { 1 } else { operands.len() };
        for operand in &mut operands[..count] {
            *operand = *vectors.entry(*operand).or_insert_with(|| f.before_end(preheader).splat(*operand, lanes));
        }
        // Partial sums may overflow where the sum in order does not.
        let is_sum = plan.reductions.iter().any(|reduction| reduction.next == inst);
        let (flags, mut b) = (f.flags(inst).without(Flags::POISONING.when(is_sum)), f.before_end(block));
        b.location = b.body.location(inst);
        operands.extend(address.map(|address| recompute(&mut b, &is_inside, &mut scalars, address)));
        let op = op.with_call(lanewright_ir::Call::PLAIN);
        vectors.insert(inst.into(), b.emit(op, flags, if ty == Type::VOID { ty } else { wide_type(ty) }, &operands));
    }

    let mut b = f.before_end(block);
    let mut repeats = Value::FALSE;
    for &Induction { phi, step, .. } in &plan.inductions {
        let (counter, bytes) = (scalars.value(phi.into()), step.wrapping_mul(lanes.into()));
        let next = if cx.is_pointer(b.type_of(counter)) {
            b.offset(Flags::NONE, counter, bytes)
        } else {
            b.binary_int(BinOp::Add, counter, bytes)
        };
        [counter.as_inst()?, phi].into_iter().for_each(|phi| b.body.add_entry(phi, block, next));
        if phi == counted.exit.induction.phi {
            repeats = counted.has_more_than(&mut b, next, lanes.into());
        }
    }
    plan.reductions.iter().for_each(|sum| {
        let next = vectors[&sum.next.into()];
        b.body.add_entry(vectors[&sum.phi.into()].as_inst().expect("a phi"), block, next);
        b.body.add_entry(sum.phi, block, b.cx.poison(b.type_of(sum.phi.into())));
    });
    counted.run_first(f, block, block, enters, repeats);
    let middle = f.split_predecessors(header, &[block]);
    for &Reduction { phi, next, reduce } in &plan.reductions {
        let (ty, flags, index) =
            (f.type_of(phi), f.flags(next) & Flags::REASSOC, f.targets(phi).iter().position(|&from| from == middle)?);
        let mut b = f.before_end(middle);
        let start = (reduce == Intrinsic::ReduceFAdd).then(|| cx.float(ty, -0.0).into());
        let operands = Vec::from_iter(start.into_iter().chain([vectors[&next.into()]]));
        let total = b.emit(Op::Intrinsic(reduce, lanewright_ir::Call::PLAIN), flags, ty, &operands);
        f.body.set_operand(phi, index, total);
    }
    Some(())
}

pub fn vectorize_loops(f: &mut Editor) {
    if !f.goal.is_speed() || !f.cpu().has_vectors() || f.view().has_attr(lanewright_ir::AttrKind::NoImplicitFloat) {
        return;
    }
    crate::rewrite_loops(f, |f, loops, id| {
        let header = loops[id].header;
        let is_forbidden = f.loop_hint(header, "llvm.loop.isvectorized").is_some()
            || f.loop_hint(header, "llvm.loop.vectorize.enable") == Some(0)
            || f.loop_hint(header, "llvm.loop.vectorize.width") == Some(1);
        let is_candidate = loops[id].blocks.len() == 1 && !is_forbidden && f.insts(header).count() <= MAX_SIZE;
        let found = is_candidate
            .then(|| CountedLoop::new(f, loops, id))
            .flatten()
            .and_then(|counted| Some((counted, plan(f, loops, id)?)));
        found.and_then(|(counted, plan)| vectorize(f, &counted, &plan)).is_some()
    });
}
