//! `memcpyopt`: shortens chains of copies, and makes runs of stores of one byte a `memset`.

use lanewright_analysis::{Alias, Aliases, Place};
use lanewright_ir::{ConstantKind, Flags, Inst, Intrinsic, ModRef, Op, Type, Value};
use lanewright_transform::Editor;

/// How many instructions a search passes.
const REACH: usize = 100;

fn earlier<'a>(f: &'a Editor, inst: Inst) -> impl Iterator<Item = Inst> + 'a {
    let step = |&inst: &Inst| {
        f.previous_inst(inst)
            .or_else(|| if let [from] = *f.predecessors(f.block_of(inst)) { f.last_inst(from) } else { None })
    };
    std::iter::successors(step(&inst), step).take(REACH)
}

/// Makes a copy read from where its source was itself copied or filled from.
fn forward_source(f: &mut Editor, aliases: &mut Aliases, copy: Inst) -> Option<()> {
    let (view, &[destination, _, length, _]) = (f.view(), f.operands(copy)) else { return None };
    let (source, target) = (view.read_place(copy)?, view.written_place(copy)?);
    let writer = earlier(f, copy)
        .find(|&inst| place_is_made_by(f, inst, &source) || aliases.effect_on(view, inst, &source).writes())?;
    if place_is_made_by(f, writer, &source) {
        f.body.erase(copy);
        return Some(());
    }
    let written = view.written_place(writer).filter(|_| !view.is_volatile(writer))?;
    let Alias::At(offset @ 0..) = aliases.alias(view, &source, &written) else { return None };
    (offset as u64 + source.size? <= written.size?).then_some(())?;
    let (kind, origin, align) = (f.op(writer).intrinsic()?, f.operand(writer, 1), f.argument_align(copy, 0));
    if kind == Intrinsic::Memset {
        f.before(copy).memset((destination, align), origin, length);
    } else {
        let original = view.read_place(writer).filter(|_| kind == Intrinsic::Memcpy)?;
        let is_disturbed = earlier(f, copy)
            .take_while(|&inst| inst != writer)
            .any(|inst| aliases.effect_on(view, inst, &original).writes());
        (!is_disturbed && aliases.alias(view, &original, &target) == Alias::No).then_some(())?;
        let origin_align = f.argument_align(writer, 1).at_offset(offset as u64);
        let mut b = f.before(copy);
        let from = b.offset(Flags::INBOUNDS, origin, offset);
        b.memcpy((destination, align), (from, origin_align), length);
    }
    f.body.erase(copy);
    Some(())
}

/// Whether `inst` brings the place's object into being, with nothing in it.
fn place_is_made_by(f: &Editor, inst: Inst, place: &Place) -> bool {
    match f.op(inst) {
        Op::Alloca { .. } => place.object == inst.into(),
        Op::Intrinsic(Intrinsic::LifetimeStart, _) => place.object == f.operand(inst, 0),
        _ => false,
    }
}

/// A call that fills a temporary, which is then only copied elsewhere, fills that other place itself.
fn fill_in_place(f: &mut Editor, aliases: &mut Aliases, copy: Inst) -> Option<()> {
    let (view, &[destination, temporary, length, _]) = (f.view(), f.operands(copy)) else { return None };
    let (Op::Alloca { align, .. }, size) = (f.op(temporary.as_inst()?), view.object_size(temporary)?) else {
        return None;
    };
    let is_marker =
        |inst: Inst| matches!(f.op(inst).intrinsic(), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
    let others: Vec<_> = f.uses(temporary).filter(|at| at.user != copy && !is_marker(at.user)).take(2).collect();
    let (&[at], true) = (&others[..], f.cx.as_int(length) == Some(size.into())) else { return None };
    let (call, target) = (at.user, view.written_place(copy)?);
    let fills = matches!(f.op(call), Op::Call(_))
        && f.block_of(call) == f.block_of(copy)
        && !view.call_captures(call, at.index);
    // A temporary that lives round a loop could carry one call's result to the next.
    let is_fresh = earlier(f, call).any(|inst| place_is_made_by(f, inst, &view.place(temporary, None)));
    let between: Vec<Inst> = earlier(f, copy).take_while(|&inst| inst != call).chain([call]).collect();
    let is_ready = destination.as_inst().is_none_or(|inst| !between.contains(&inst));
    // The destination is now written earlier, which nothing may see, not even after unwinding.
    let is_unseen = between.iter().all(|&inst| aliases.effect_on(view, inst, &target) == ModRef::NONE)
        && (view.is_alloca(target.object) || between.iter().all(|&inst| !view.may_unwind(inst)));
    let fits = f.type_of(destination) == f.type_of(temporary) && view.is_dereferenceable(destination, size, align);
    (fills && is_fresh && between.len() < REACH && is_ready && is_unseen && fits).then_some(())?;
    f.body.set_operand(call, at.index, destination);
    f.body.erase(copy);
    Some(())
}

/// The byte that a stored constant consists of.
fn repeated_byte(f: &Editor, value: Value) -> Option<u8> {
    let size = f.cx.fixed_size(f.type_of(value)).filter(|&size| 8 * size == f.cx.size_in_bits(f.type_of(value)))?;
    match *f.cx.constant_kind(value.as_constant()?) {
        ConstantKind::Zero => Some(0),
        ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
            let bytes = bits.to_le_bytes();
            bytes[..size as usize].iter().all(|&byte| byte == bytes[0]).then_some(bytes[0])
        }
        _ => None,
    }
}

/// Joins `first` and the stores of the same byte that follow it, where they are adjacent.
fn merge_stores(f: &mut Editor, first: Inst) -> Option<()> {
    let view = f.view();
    let describe = |inst: Inst| match (f.op(inst), f.operands(inst)) {
        (Op::Store(access), &[value, pointer]) if access.is_plain() => Some((
            repeated_byte(f, value)?,
            view.strip_offsets(pointer),
            f.cx.store_size(f.type_of(value)) as i64,
            access.align,
        )),
        _ => None,
    };
    let (byte, (base, _), ..) = describe(first)?;
    let (mut run, mut last) = (Vec::new(), first);
    for inst in std::iter::successors(Some(first), |&inst| f.next_inst(inst)).take(REACH) {
        match describe(inst) {
            Some((same, (object, offset), size, align)) if (same, object) == (byte, base) => {
                run.push((offset, offset.checked_add(size)?, align, inst))
            }
            _ if view.memory_effect(inst) == ModRef::NONE && view.always_continues(inst) => continue,
            _ => break,
        }
        last = inst;
    }
    let point = f.next_inst(last)?;
    run.sort_by_key(|store| store.0);
    for group in run.chunk_by(|a, b| a.1 == b.0) {
        let (start, length) = (group[0].0, group[group.len() - 1].1 - group[0].0);
        if group.len() >= 4 || (group.len() >= 2 && length >= 16) {
            let mut b = f.before(point);
            let address = b.offset(Flags::NONE, base, start);
            b.memset((address, group[0].2), b.int(Type::I8, byte), b.int(Type::I64, length));
            group.iter().for_each(|store| f.body.erase(store.3));
        }
    }
    Some(())
}

pub fn optimize_copies(f: &mut Editor) {
    f.remove_unreachable_blocks();
    let mut aliases = Aliases::default();
    for inst in f.inst_list() {
        if !f.is_placed(inst) || f.view().is_volatile(inst) {
            continue;
        }
        match f.op(inst) {
            Op::Store(_) => _ = merge_stores(f, inst),
            Op::Intrinsic(Intrinsic::Memcpy, _) => {
                forward_source(f, &mut aliases, inst).or_else(|| fill_in_place(f, &mut aliases, inst));
            }
            Op::Intrinsic(Intrinsic::Memmove, call) => {
                let places = f.view().read_place(inst).zip(f.view().written_place(inst));
                if places.is_some_and(|(from, to)| aliases.alias(f.view(), &from, &to) == Alias::No) {
                    f.body.set_op(inst, Op::Intrinsic(Intrinsic::Memcpy, call));
                }
            }
            _ => {}
        }
    }
}
