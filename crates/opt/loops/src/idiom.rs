//! `loop-idiom`: a store that fills or copies adjacent elements in each round becomes `memset`, `memcpy` or `memmove`
//! before the loop, if nothing else in the loop touches them. A loop that counts bits gets [a count of its rounds](crate::bit_counts).

use lanewright_analysis::{Access, Aliases, DominatorTree, Factor, LoopForest, LoopId, Ranges, Recurrences};
use lanewright_ir::{Align, BinOp, Inst, Intrinsic, ModRef, Name, Op, Type, Value};
use lanewright_transform::{CountedLoop, Editor, Expander, read_constant};

/// The longest constant that is looked at for a repeated byte.
const MAX_ELEMENT_BYTES: u64 = 64;
const MAX_ACCESSES: usize = 16;

struct Stream {
    access: Access,
    align: Align,
    /// The size of an element, negative if they go backwards.
    stride: i128,
}

enum Source {
    Byte(Value),
    /// With `memcpy` or `memmove`.
    Stream(Box<Stream>, Intrinsic),
}

fn stream(f: &Editor, recurrences: &mut Recurrences, inst: Inst, ty: Type) -> Option<Stream> {
    let (Op::Load(how) | Op::Store(how)) = f.op(inst) else { return None };
    let is_ordinary = how.is_plain() && f.metadata(inst, Name::NONTEMPORAL).is_none();
    let access = recurrences.access(inst).filter(|_| is_ordinary && !f.cx.is_non_integral(ty))?;
    let (size, stride) = (f.cx.fixed_size(ty)?, recurrences.stride(&access.pointer)?.as_number()?);
    let is_dense = 8 * size == f.cx.size_in_bits(ty) && stride.unsigned_abs() == size.into();
    is_dense.then_some(Stream { access, align: how.align, stride })
}

fn repeated_byte(f: &Editor, value: Value) -> Option<Value> {
    let size = f.cx.fixed_size(f.type_of(value)).filter(|&size| size <= MAX_ELEMENT_BYTES)?;
    let byte_at = |offset| read_constant(f.cx, value.as_constant()?, offset, Type::I8);
    byte_at(0).filter(|&first| (1..size).all(|offset| byte_at(offset) == Some(first))).map(Value::from)
}

/// `others` are all that touch memory in the loop.
fn recognize(f: &Editor, loops: &LoopForest, id: LoopId, store: Inst, others: &[Inst]) -> Option<(Stream, Source)> {
    let (view, value, mut aliases) = (f.view(), f.operand(store, 0), Aliases::default());
    let load = value.as_inst().filter(|load| others.contains(load) && f.has_one_use(*load));
    let byte = if f.type_of(value) == Type::I8 {
        Some(value).filter(|&value| loops.is_invariant(f, id, value))
    } else {
        repeated_byte(f, value)
    };
    if load.is_none() && byte.is_none() {
        return None;
    }
    let mut recurrences = Recurrences::in_loop(view, loops, id);
    let target = stream(f, &mut recurrences, store, f.type_of(value))?;
    let source = match load {
        None => Source::Byte(byte?),
        Some(load) => {
            let source =
                stream(f, &mut recurrences, load, f.type_of(value)).filter(|source| source.stride == target.stride)?;
            // A loop that reads ahead of what it writes moves the elements as they were.
            let [from, to] = [&source, &target].map(|stream| &stream.access.pointer);
            let lead = from.offset.clone().minus(&to.offset).as_number().filter(|_| from.base == to.base);
            match source.access.may_share_object(view, &mut aliases, &target.access) {
                false => Source::Stream(Box::new(source), Intrinsic::Memcpy),
                true if lead?.signum() == target.stride.signum() => {
                    Source::Stream(Box::new(source), Intrinsic::Memmove)
                }
                true => return None,
            }
        }
    };
    let is_harmless = |&other: &Inst| {
        recurrences.access(other).is_some_and(|other| {
            let mut meets = |stream: &Stream| other.may_share_object(view, &mut aliases, &stream.access);
            !meets(&target) && !matches!(&source, Source::Stream(source, _) if other.is_write && meets(source))
        })
    };
    let is_alone = others.iter().filter(|&&other| other != store && Some(other) != load).all(is_harmless);
    let intrinsic = if let Source::Stream(_, intrinsic) = source { intrinsic } else { Intrinsic::Memset };
    (is_alone && view.may_add_intrinsic(intrinsic)).then_some((target, source))
}

fn replace(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId, store: Inst, others: &[Inst]) {
    let Some((target, source)) = recognize(f, loops, id, store, others) else { return };
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id);
    let Some(counted) = counted.filter(|counted| counted.trips.is_exact()) else { return };
    let (last_round, mut b) = (counted.back_edges(f), f.before_end(counted.preheader));
    let rounds = b.resize(last_round, b.cx.int_type(target.access.pointer.offset.bits), false);
    let rounds = b.binary_int(BinOp::Add, rounds, 1);
    let length = b.binary_int(BinOp::Mul, rounds, target.stride.abs());
    let lowest = |b: &mut _, Stream { access: Access { pointer, .. }, align, stride }: &Stream| {
        let offset = if *stride > 0 { pointer.offset.without(Factor::round(id)) } else { pointer.offset.clone() };
        (Expander::at_round(last_round).pointer(b, pointer.base, &offset), *align)
    };
    let destination = lowest(&mut b, &target);
    match source {
        Source::Byte(byte) => b.memset(destination, byte, length),
        Source::Stream(source, intrinsic) => {
            let from = lowest(&mut b, &source);
            let arguments = [destination.0, from.0, length, Value::FALSE];
            b.aligned_intrinsic(intrinsic, Type::VOID, &arguments, &[(0, destination.1), (1, from.1)])
        }
    };
    f.erase_with_operands(target.access.inst);
}

pub fn recognize_idioms(f: &mut Editor) {
    if f.gang().is_none() {
        crate::rewrite_loops(f, |f, dominators, loops, id| {
            let &[block] = &loops[id].blocks[..] else { return false };
            crate::bit_counts::count_rounds(f, loops, id, block);
            let touches =
                |&inst: &Inst| f.view().memory_effect(inst) != ModRef::NONE || !f.view().always_continues(inst);
            let mut accesses: Vec<Inst> = f.insts(block).filter(touches).take(MAX_ACCESSES + 1).collect();
            let is_plain = |&inst: &Inst| matches!(f.op(inst), Op::Load(how) | Op::Store(how) if how.is_plain());
            if accesses.len() <= MAX_ACCESSES && accesses.iter().all(is_plain) {
                for store in accesses.clone() {
                    if f.is_placed(store) && matches!(f.op(store), Op::Store(_)) {
                        replace(f, dominators, loops, id, store, &accesses);
                        accesses.retain(|&inst| f.is_placed(inst));
                    }
                }
            }
            false
        });
    }
}
