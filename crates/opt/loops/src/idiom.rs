//! `loop-idiom`: a loop that only fills or copies adjacent elements becomes `memset` or `memcpy`.

use crate::counted::{recompute, stride};
use lanewright_analysis::{Alias, Aliases, LoopForest, LoopId};
use lanewright_ir::{BinOp, Inst, IntPred, ModRef, Op, Type};
use lanewright_transform::{Copies, CountedLoop, Editor, read_constant};

fn recognize(f: &mut Editor, loops: &LoopForest, id: LoopId) -> Option<()> {
    let (view, cx, counted) = (f.view(), f.cx, CountedLoop::new(f, loops, id).filter(|_| loops[id].blocks.len() == 1)?);
    let CountedLoop { preheader, header, exit, .. } = counted;
    let accesses: Vec<Inst> = f
        .insts(header)
        .filter(|&inst| view.memory_effect(inst) != ModRef::NONE || !view.always_continues(inst))
        .collect();
    let (&store, loads) = accesses.split_last()?;
    let (Op::Store(access), &[value, destination]) = (f.op(store), f.operands(store)) else { return None };
    let size = cx.fixed_size(f.type_of(value)).filter(|&size| 8 * size == cx.size_in_bits(f.type_of(value)))?;
    let is_adjacent = |pointer| stride(f, loops, id, pointer) == Some(size as i64);
    let counts_by_one = exit.induction.step == 1 && matches!(exit.pred.unsigned(), IntPred::Ne | IntPred::Ult);
    let is_exact = counts_by_one
        || (exit.pred == IntPred::Ne
            && exit.induction.step == size as i64
            && f.flags(exit.induction.next).has(lanewright_ir::Flags::INBOUNDS));
    (access.is_plain() && exit.tests_next && is_exact && is_adjacent(destination)).then_some(())?;
    let (mut byte, mut source) = (None, None);
    match *loads {
        [] if f.type_of(value) == Type::I8 && loops.is_invariant(f, id, value) => byte = Some(value),
        [] => {
            let byte_at = |offset| read_constant(cx, value.as_constant()?, offset, Type::I8);
            byte = Some(
                byte_at(0)
                    .filter(|&first| size <= 64 && (1..size).all(|offset| byte_at(offset) == Some(first)))?
                    .into(),
            );
        }
        [load] if value == load.into() && f.has_one_use(load) => {
            let (Op::Load(read), from) = (f.op(load), f.operand(load, 0)) else { return None };
            let is_apart =
                Aliases::default().alias(view, &view.place(from, None), &view.place(destination, None)) == Alias::No;
            source = Some((read.is_plain() && is_adjacent(from) && is_apart).then_some((from, read.align))?);
        }
        _ => return None,
    }
    let mut first_round = Copies::default();
    first_round.values.extend(f.phis(header).filter_map(|phi| Some((phi, f.incoming_from(phi, preheader)?))));
    let (index_type, mut b) = (cx.index_type(f.type_of(destination)), f.before_end(preheader));
    let mut count = counted.distance(&mut b, exit.induction.start);
    if exit.pred != IntPred::Ne {
        let is_short = b.icmp(exit.pred, exit.induction.start, exit.bound);
        count = b.select(is_short, count, b.int(b.type_of(count), 1));
    }
    let count = b.resize(count, index_type, false);
    let length = b.binary_int(BinOp::Mul, count, size / exit.induction.step as u64);
    let mut at_start = |b: &mut _, pointer| recompute(b, &|block| block == header, &mut first_round, pointer);
    let destination = (at_start(&mut b, destination), access.align);
    if let Some((from, align)) = source {
        let from = at_start(&mut b, from);
        b.memcpy(destination, (from, align), length);
    } else {
        b.memset(destination, byte?, length);
    }
    f.erase_with_operands(store);
    Some(())
}

pub fn recognize_idioms(f: &mut Editor) {
    let name = f.cx.name_bytes(f.globals[f.id].name);
    let may_call_library = !matches!(name, b"memset" | b"memcpy" | b"memmove")
        && f.cx.text_attr(f.view().info().attrs.function, "no-builtins").is_none();
    if may_call_library && f.gang().is_none() {
        crate::rewrite_loops(f, |f, loops, id| {
            recognize(f, loops, id);
            false
        });
    }
}
