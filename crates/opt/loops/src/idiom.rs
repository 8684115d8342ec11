//! `loop-idiom`: a loop that only fills or copies adjacent elements becomes `memset` or `memcpy`.

use lanewright_analysis::{Access, Aliases, DominatorTree, Factor, LoopForest, LoopId, Ranges, Recurrences};
use lanewright_ir::{Align, BinOp, Inst, Intrinsic, ModRef, Name, Op, Type, Value};
use lanewright_transform::{CountedLoop, Editor, Expander, read_constant};

/// The longest constant that is looked at for a repeated byte.
const MAX_ELEMENT_BYTES: u64 = 64;

struct Stream {
    access: Access,
    align: Align,
    /// The size of an element, negative if they go backwards.
    stride: i128,
}

enum Source {
    Byte(Value),
    Stream(Box<Stream>),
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

fn recognize(f: &Editor, loops: &LoopForest, id: LoopId) -> Option<(Stream, Source)> {
    let (view, &[block]) = (f.view(), &loops[id].blocks[..]) else { return None };
    let is_access = |&inst: &Inst| view.memory_effect(inst) != ModRef::NONE || !view.always_continues(inst);
    let accesses: Vec<Inst> = f.insts(block).filter(is_access).collect();
    let (&store, loads) = accesses.split_last().filter(|(store, _)| matches!(f.op(**store), Op::Store(_)))?;
    let (value, mut recurrences) = (f.operand(store, 0), Recurrences::in_loop(view, loops, id));
    let target = stream(f, &mut recurrences, store, f.type_of(value))?;
    let source = match *loads {
        [] if f.type_of(value) == Type::I8 && loops.is_invariant(f, id, value) => Source::Byte(value),
        [] => Source::Byte(repeated_byte(f, value)?),
        [load] if value == load.into() && f.has_one_use(load) => {
            let source = stream(f, &mut recurrences, load, f.type_of(value)).filter(|source| {
                source.stride == target.stride
                    && !source.access.may_share_object(view, &mut Aliases::default(), &target.access)
            });
            Source::Stream(Box::new(source?))
        }
        _ => return None,
    };
    let intrinsic = if matches!(source, Source::Byte(_)) { Intrinsic::Memset } else { Intrinsic::Memcpy };
    view.may_add_intrinsic(intrinsic).then_some((target, source))
}

fn replace(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) {
    let Some((target, source)) = recognize(f, loops, id) else { return };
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
        Source::Stream(source) => {
            let from = lowest(&mut b, &source);
            b.memcpy(destination, from, length)
        }
    };
    f.erase_with_operands(target.access.inst);
}

pub fn recognize_idioms(f: &mut Editor) {
    if f.gang().is_none() {
        crate::rewrite_loops(f, |f, dominators, loops, id| {
            replace(f, dominators, loops, id);
            false
        });
    }
}
