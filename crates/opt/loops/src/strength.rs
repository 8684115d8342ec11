//! `loop-reduce`: an address that takes work in each round becomes an invariant base, a counter of bytes and a constant,
//! which is what one addressing mode can add.

use lanewright_analysis::{Factor, LoopForest, LoopId, Recurrences, Sum};
use lanewright_ir::{BinOp, Block, CastOp, Flags, Inst, Intrinsic, Op, Type, Use, Value};
use lanewright_transform::{Editor, Expander};
use rustc_hash::FxHashSet;

const SCALES: [i128; 4] = [1, 2, 4, 8];
/// The bases and counters of one loop that stay in registers.
const MAX_REGISTERS: usize = 10;
const MAX_STREAMS: usize = 32;
const MAX_INSTRUCTIONS: usize = 4000;
/// LLVM gives up on a loop whose counters have 200 users.
const LONG_LOOP_ACCESSES: usize = 160;

/// The addresses that differ only by constants.
struct Stream {
    base: Value,
    start: Sum,
    step: Sum,
    uses: Vec<(Use, i64)>,
}

fn address_use(f: &Editor, user: Inst) -> Option<Use> {
    let index = match f.op(user) {
        Op::Load(_) | Op::Intrinsic(Intrinsic::MaskedLoad, _) => 0,
        Op::Store(_) | Op::Intrinsic(Intrinsic::MaskedStore, _) => 1,
        _ => return None,
    };
    (f.type_of(f.operand(user, index)) == Type::PTR).then_some(Use { user, index })
}

fn is_same(first: &Sum, second: &Sum) -> bool {
    first.has_terms_of(second) && first.constant == second.constant
}

fn streams(f: &Editor, loops: &LoopForest, id: LoopId, accesses: impl Iterator<Item = Inst>) -> Vec<Stream> {
    let (mut recurrences, mut streams) = (Recurrences::in_loop(f.view(), loops, id), Vec::<Stream>::new());
    for at in accesses.filter_map(|inst| address_use(f, inst)) {
        let Some(pointer) =
            recurrences.pointer(f.operand(at.user, at.index)).filter(|pointer| pointer.offset.bits == 64)
        else {
            continue;
        };
        let Some(step) = recurrences.stride(&pointer).filter(|step| step.as_number() != Some(0)) else { continue };
        let start = pointer.offset.without(Factor::round(id));
        let is_near = |own: &&mut Stream| {
            own.base == pointer.base
                && own.start.has_terms_of(&start)
                && is_same(&own.step, &step)
                && i32::try_from(start.constant - own.start.constant).is_ok()
        };
        match streams.iter_mut().find(is_near) {
            Some(own) => own.uses.push((at, (start.constant - own.start.constant) as i64)),
            None => streams.push(Stream { base: pointer.base, start, step, uses: vec![(at, 0)] }),
        }
    }
    streams
}

/// The machine instructions that only these addresses need.
fn work(f: &Editor, insts: &[Inst], streams: &[Stream]) -> usize {
    let replaced: FxHashSet<(Inst, usize)> =
        streams.iter().flat_map(|own| &own.uses).map(|(at, _)| (at.user, at.index)).collect();
    let mut freed = FxHashSet::default();
    for &inst in insts.iter().rev().filter(|&&inst| !f.is_phi(inst) && f.view().is_pure(inst)) {
        if f.uses(inst).all(|at| replaced.contains(&(at.user, at.index)) || freed.contains(&at.user)) {
            freed.insert(inst);
        }
    }
    let is_free = |&&inst: &&Inst| match (f.op(inst), f.operands(inst)) {
        (Op::Gep(_), [_, indices @ ..]) if indices.iter().all(|index| index.is_constant()) => true,
        (Op::Gep(element), &[base, _]) => {
            SCALES.contains(&f.cx.alloc_size(element).into())
                && !base.as_inst().is_some_and(|base| freed.contains(&base))
        }
        (op, _) => op == Op::Cast(CastOp::Trunc),
    };
    freed.iter().filter(|inst| !is_free(inst)).map(|&inst| 1 + usize::from(f.op(inst) == Op::Binary(BinOp::Mul))).sum()
}

struct Counter {
    /// Nothing until it has been made.
    phi: Option<Value>,
    step: Sum,
}

/// The loop's own counters from zero.
fn own_counters(f: &Editor, loops: &LoopForest, id: LoopId, preheader: Block) -> Vec<Counter> {
    let mut recurrences = Recurrences::in_loop(f.view(), loops, id);
    let counter = |phi: Inst| {
        let step = recurrences.step_of(phi).filter(|step| step.as_number().is_some())?;
        f.cx.is_zero(f.incoming_from(phi, preheader)?).then_some(Counter { phi: Some(phi.into()), step })
    };
    f.phis(loops[id].header).filter(|&phi| f.type_of(phi) == Type::I64).filter_map(counter).collect()
}

/// The number of a counter that serves the stream, which may be a new one, and its scale.
fn counter_for(stream: &Stream, counters: &mut Vec<Counter>) -> (usize, i128) {
    let scale_of = |counter: &Counter| {
        SCALES
            .into_iter()
            .find(|&scale| counter.step.times_number(scale).is_some_and(|step| is_same(&step, &stream.step)))
    };
    counters.iter().enumerate().find_map(|(index, counter)| Some((index, scale_of(counter)?))).unwrap_or_else(|| {
        counters.push(Counter { phi: None, step: stream.step.clone() });
        (counters.len() - 1, 1)
    })
}

fn reduce(f: &mut Editor, loops: &LoopForest, id: LoopId, min_accesses: usize, is_frequent: impl Fn(Block) -> bool) {
    let (Some(preheader), Some(latch), header) = (loops.preheader(f, id), loops.latch(f, id), loops[id].header) else {
        return;
    };
    let insts: Vec<Inst> = loops.insts(f, id).take(MAX_INSTRUCTIONS).collect();
    let mut streams = streams(f, loops, id, insts.iter().copied().filter(|&inst| is_frequent(f.block_of(inst))));
    if streams.iter().map(|own| own.uses.len()).sum::<usize>() < min_accesses || streams.len() > MAX_STREAMS {
        return;
    }
    streams.sort_by_key(|own| own.step.as_number().map(i128::unsigned_abs));
    let mut counters = own_counters(f, loops, id, preheader);
    let chosen = Vec::from_iter(streams.iter().map(|stream| counter_for(stream, &mut counters)));
    let new_counters = counters.iter().filter(|counter| counter.phi.is_none()).count();
    let reloads = (streams.len() + new_counters).saturating_sub(MAX_REGISTERS);
    if work(f, &insts, &streams) <= new_counters + reloads {
        return;
    }
    for (stream, (index, scale)) in streams.iter().zip(chosen) {
        let base = Expander::default().pointer(&mut f.before_end(preheader), stream.base, &stream.start);
        let Counter { phi, step } = &mut counters[index];
        let counter = *phi.get_or_insert_with(|| {
            let mut b = f.before_end(preheader);
            let (step, zero) = (Expander::default().scalar(&mut b, step), b.int(Type::I64, 0));
            let phi = b.phi(header, Type::I64, &[(preheader, zero)]);
            let next = f.before_end(latch).binary(BinOp::Add, phi.into(), step);
            f.body.add_entry(phi, latch, next);
            phi.into()
        });
        for &(at, offset) in &stream.uses {
            let (old, mut b) = (f.operand(at.user, at.index), f.before(at.user));
            let indexed = b.gep(Flags::NONE, b.cx.array_type(Type::I8, scale as u64), base, &[counter]);
            let address = b.offset(Flags::NONE, indexed, offset);
            f.body.set_operand(at.user, at.index, address);
            f.erase_if_dead(old);
        }
    }
}

/// Reduces the inner loops that step so many addresses, and gives all inner loops to `then`.
fn reduce_inner_loops(f: &mut Editor, min_accesses: usize, then: impl Fn(&mut Editor, &LoopForest, LoopId)) {
    let (loops, dominators) = (f.simplify_loops(), f.dominators());
    let frequencies = lanewright_analysis::Frequencies::new(f.view(), &dominators, &loops);
    for id in loops.ids().filter(|&id| loops[id].children.is_empty()) {
        reduce(f, &loops, id, min_accesses, |block| 4.0 * frequencies.of(block) > frequencies.of(loops[id].header));
        then(f, &loops, id);
    }
}

pub fn reduce_strength(f: &mut Editor) {
    if f.loops().loops.is_empty() {
        return;
    }
    reduce_inner_loops(f, 1, |f, loops, id| {
        if let (Some(preheader), Some(latch)) = (loops.preheader(f, id), loops.latch(f, id)) {
            crate::exit_tests::use_other_counter(f, loops, id, preheader, latch);
        }
    });
}

/// Those that LLVM's code generator leaves as they are. It does the others better itself.
pub fn reduce_long_loops(f: &mut Editor) {
    let is_long = |block| f.insts(block).filter_map(|inst| address_use(f, inst)).nth(LONG_LOOP_ACCESSES).is_some();
    if f.blocks().any(is_long) {
        reduce_inner_loops(f, LONG_LOOP_ACCESSES, |_, _, _| ());
    }
}
