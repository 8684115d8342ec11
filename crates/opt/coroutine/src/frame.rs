//! Lays out the frame, and makes the coroutine keep its state there. After the start that `handles` describes come the
//! variables, the values, and the number of the suspension.
//!
//! A value is stored where it is computed. The parts load it again where they enter.

use crate::calls::Coro;
use crate::handles::{DESTROY, RESUME, part_slot, promise_offset};
use crate::liveness::{Liveness, escapes, pointers_into, spans_suspension, suspending_blocks};
use crate::parts::{self, Entry};
use crate::shape::{Shape, point_after};
use lanewright_ir::{Align, BinOp, Builder, CastOp, EntityMap, Flags, Inst, Intrinsic, Op, Type, Use, Value};
use lanewright_transform::Editor;
use std::cmp::Reverse;

/// A place for one value.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub ty: Type,
    offset: u64,
    align: Align,
}

impl Field {
    pub fn load(self, b: &mut Builder, frame: Value) -> Value {
        let address = b.offset(Flags::INBOUNDS, frame, self.offset as i64);
        b.load(self.ty, address, self.align)
    }

    fn store(self, b: &mut Builder, frame: Value, value: Value) {
        let address = b.offset(Flags::INBOUNDS, frame, self.offset as i64);
        b.store(value, address, self.align);
    }
}

pub(crate) struct Frame {
    /// What computes the addresses of the variables from that of the frame. Each part does so first.
    pub addresses: Vec<Inst>,
    pub values: Vec<(Value, Field)>,
    pub index: Field,
}

struct Layout {
    size: u64,
    align: Align,
    allocated_align: Align,
}

impl Layout {
    /// Returns the offset, and the alignment that is known there.
    fn reserve(&mut self, size: u64, align: Align) -> (u64, Align) {
        let align = align.min(self.allocated_align);
        let offset = align.round_up(self.size);
        (self.size, self.align) = (offset.saturating_add(size), self.align.max(align));
        (offset, align)
    }

    fn field(&mut self, f: &Editor, ty: Type) -> Field {
        let (offset, align) = self.reserve(f.cx.alloc_size(ty), f.cx.abi_align(ty));
        Field { ty, offset, align }
    }
}

fn alloca_align(f: &Editor, alloca: Inst) -> Align {
    if let Op::Alloca { align, .. } = f.op(alloca) { align } else { Align::ONE }
}

/// Asks about a copy of the coroutine that can be entered in both ways.
fn on_trial_copy<T>(f: &Editor, shape: &Shape, addresses: &[Inst], ask: impl FnOnce(&Liveness) -> T) -> T {
    let mut body = f.body.clone();
    let mut copy = Editor::new(f.cx, f.globals, f.id, &mut body, f.triple, f.goal);
    let entrances = parts::open(&mut copy, shape, addresses, &[Entry::Resume, Entry::Destroy]);
    let dominators = copy.dominators();
    ask(&Liveness::new(&copy, dominators, &entrances))
}

fn erase_lifetime_markers(f: &mut Editor, alloca: Inst) {
    let is_marker =
        |&user: &Inst| matches!(f.op(user).intrinsic(), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
    f.users(alloca).filter(is_marker).collect::<Vec<_>>().into_iter().for_each(|marker| f.body.erase(marker));
}

/// The variables that belong in the frame, but for the promise.
fn choose_variables(f: &mut Editor, shape: &Shape) -> Result<Vec<Inst>, String> {
    let mut positions = EntityMap::with_len(f.inst_bound());
    f.all_insts().enumerate().for_each(|(position, inst)| positions[inst] = position);
    let (suspending, outside) = (suspending_blocks(f, shape), f.cx.name("coro.outside.frame"));
    let is_variable = |&inst: &Inst| f.view().is_alloca(inst.into()) && Some(inst) != shape.promise;
    let spanning: Vec<Inst> =
        f.all_insts().filter(is_variable).filter(|&inst| spans_suspension(f, inst, &suspending, &positions)).collect();
    // The object that the ramp returns is marked, as the frame may be gone by then.
    let mut chosen: Vec<Inst> =
        spanning.iter().copied().filter(|&alloca| f.metadata(alloca, outside).is_none()).collect();
    on_trial_copy(f, shape, &[], |live| {
        chosen.retain(|&alloca| escapes(f, alloca) || live.needs_variable(alloca, &positions))
    });
    if chosen.iter().any(|&alloca| f.view().object_size(alloca.into()).is_none()) {
        return Err("an `alloca` whose size is not constant is live across `llvm.coro.suspend`".to_owned());
    }
    // Of one that stays on the stack, a part would see the lifetime end and never start.
    spanning.into_iter().chain(shape.promise).for_each(|alloca| erase_lifetime_markers(f, alloca));
    chosen.sort_by_key(|&alloca| Reverse(alloca_align(f, alloca)));
    Ok(chosen)
}

/// Reserves room for a variable, and computes its address. One that needs more alignment than the allocator gives is
/// aligned at run time.
fn place_variable(b: &mut Builder, layout: &mut Layout, frame: Value, size: u64, align: Align) -> Value {
    let slack = align.bytes().saturating_sub(layout.allocated_align.bytes());
    let (offset, _) = layout.reserve(size.max(1).saturating_add(slack), align);
    let start = b.offset(Flags::INBOUNDS, frame, offset as i64);
    if slack == 0 {
        return start;
    }
    let number = b.cast(CastOp::PtrToInt, start, b.cx.index_type(Type::PTR));
    let negated = b.binary(BinOp::Sub, b.int(b.type_of(number), 0), number);
    let padding = b.binary_int(BinOp::And, negated, align.bytes() - 1);
    b.gep(Flags::INBOUNDS, Type::I8, start, &[padding])
}

/// Before `llvm.coro.begin` a variable is still on the stack. What it holds, and the pointers into it, move at `start`.
fn move_variable(f: &mut Editor, shape: &Shape, start: Inst, alloca: Inst, home: Value) {
    let dominators = f.dominators();
    let is_late = |f: &Editor, at: &Use| {
        let user = if f.is_phi(at.user) { f.terminator(f.block_of_use(*at)) } else { at.user };
        shape.has_frame_at(f, &dominators, user)
    };
    if f.uses(alloca).all(|at| is_late(f, &at)) {
        return f.body.replace(alloca, home);
    }
    let early = pointers_into(f, alloca).into_iter().filter(|&pointer| !shape.has_frame_at(f, &dominators, pointer));
    let moves: Vec<(Inst, Vec<Use>)> =
        early.map(|pointer| (pointer, f.uses(pointer).filter(|at| is_late(f, at)).collect())).collect();
    let (size, align) = (f.view().object_size(alloca.into()).unwrap_or(0), alloca_align(f, alloca));
    let mut b = f.before(start);
    b.memcpy((home, Align::ONE), (alloca.into(), align), b.int(Type::I64, size));
    for (pointer, uses) in moves.into_iter().filter(|entry| !entry.1.is_empty()) {
        let mut moved = home;
        if pointer != alloca {
            let [own, base] =
                [pointer, alloca].map(|end| b.cast(CastOp::PtrToInt, end.into(), b.cx.index_type(Type::PTR)));
            let offset = b.binary(BinOp::Sub, own, base);
            moved = b.gep(Flags::NONE, Type::I8, home, &[offset]);
            moved = b.cast(CastOp::AddrSpaceCast, moved, b.type_of(pointer.into()));
        }
        uses.into_iter().for_each(|at| b.body.set_operand(at.user, at.index, moved));
    }
}

/// Returns the instructions that compute their addresses.
fn move_variables(f: &mut Editor, shape: &Shape, layout: &mut Layout, start: Inst) -> Result<Vec<Inst>, String> {
    let (frame, mut homes) = (shape.begin.into(), Vec::new());
    for alloca in shape.promise.into_iter().chain(choose_variables(f, shape)?) {
        let (size, align) = (f.view().object_size(alloca.into()).unwrap_or(0), alloca_align(f, alloca));
        let ty = f.type_of(alloca);
        let mut b = f.before(start);
        let home = if Some(alloca) == shape.promise {
            let offset = promise_offset(b.cx, align);
            (layout.size, layout.align) = (offset.saturating_add(size), layout.align.max(align));
            b.offset(Flags::INBOUNDS, frame, offset as i64)
        } else {
            place_variable(&mut b, layout, frame, size, align)
        };
        homes.push((alloca, b.cast(CastOp::AddrSpaceCast, home, ty)));
    }
    let addresses = std::iter::successors(f.next_inst(shape.begin), |&inst| f.next_inst(inst));
    let addresses = addresses.take_while(|&inst| inst != start).collect();
    homes.into_iter().for_each(|(alloca, home)| move_variable(f, shape, start, alloca, home));
    Ok(addresses)
}

fn spill_values(
    f: &mut Editor,
    shape: &Shape,
    layout: &mut Layout,
    start: Inst,
    addresses: &[Inst],
) -> Result<Vec<(Value, Field)>, String> {
    let arguments = (0..f.argument_count()).map(Value::argument);
    let mut values: Vec<Value> = arguments.chain(f.all_insts().map(Value::from)).collect();
    on_trial_copy(f, shape, addresses, |live| values.retain(|&value| !live.of_value(value).is_empty()));
    values.sort_by_key(|&value| Reverse(f.cx.abi_align(f.type_of(value))));
    let dominators = f.dominators();
    let late = |value: Value| value.as_inst().filter(|&inst| shape.has_frame_at(f, &dominators, inst));
    let values: Vec<(Value, Option<Inst>)> = values.into_iter().map(|value| (value, late(value))).collect();
    let spill = |(value, late): (Value, Option<Inst>)| {
        let point = late.map_or(Some(start), |inst| point_after(f, inst));
        let Some(point) = point.filter(|_| f.cx.fixed_size(f.type_of(value)).is_some()) else {
            return Err("a value that cannot be stored is live across `llvm.coro.suspend`".to_owned());
        };
        let field = layout.field(f, f.type_of(value));
        field.store(&mut f.before(point), shape.begin.into(), value);
        Ok((value, field))
    };
    values.into_iter().map(spill).collect()
}

/// Says in the frame at which suspension the coroutine is. Without one, or at the final one, it is done.
fn record_state(b: &mut Builder, shape: &Shape, index: Field, suspension: Option<usize>) {
    let frame = shape.begin.into();
    if let Some(number) = suspension {
        index.store(b, frame, b.int(index.ty, number as u64));
    }
    if suspension.is_none_or(|number| shape.suspensions[number].is_final) {
        let slot = part_slot(b, frame, RESUME);
        b.store(b.cx.zero(Type::PTR).into(), slot, b.cx.abi_align(Type::PTR));
    }
}

fn record_states(f: &mut Editor, shape: &Shape, index: Field) {
    for (number, suspension) in shape.suspensions.iter().enumerate() {
        record_state(&mut f.before(suspension.save), shape, index, Some(number));
    }
    shape.calls_of(Coro::Save).for_each(|save| f.body.replace(save, f.cx.zero(Type::TOKEN)));
    // An exception that leaves the coroutine leaves it as if at its final suspension.
    let (last, dominators) = (shape.suspensions.iter().rposition(|suspension| suspension.is_final), f.dominators());
    for end in shape.calls_of(Coro::End) {
        if !f.cx.is_zero(f.operand(end, 1)) && shape.has_frame_at(f, &dominators, end) {
            record_state(&mut f.before(end), shape, index, last);
        }
    }
}

impl Frame {
    /// `parts` are the addresses of the functions that resume and destroy.
    pub fn build(f: &mut Editor, shape: &Shape, parts: [Value; 2]) -> Result<Frame, String> {
        let (cx, frame, pointer_align) = (f.cx, shape.begin.into(), f.cx.abi_align(Type::PTR));
        let mut b = f.before(f.next_inst(shape.begin).expect("a call is no terminator"));
        // The first store stays where it is, so whatever starts the frame's life can go before it.
        let start = b.store(parts[0], frame, pointer_align);
        let slot = part_slot(&mut b, frame, DESTROY);
        b.store(parts[1], slot, pointer_align);
        let size = promise_offset(cx, Align::ONE);
        let mut layout = Layout { size, align: pointer_align, allocated_align: shape.allocated_align };
        let addresses = move_variables(f, shape, &mut layout, start)?;
        let values = spill_values(f, shape, &mut layout, start, &addresses)?;
        let index = layout.field(f, if u8::try_from(shape.suspensions.len()).is_ok() { Type::I8 } else { Type::I32 });
        record_states(f, shape, index);
        for (kind, bytes) in [(Coro::Size, layout.align.round_up(layout.size)), (Coro::Align, layout.align.bytes())] {
            shape.calls_of(kind).for_each(|call| f.body.replace(call, cx.int(f.type_of(call), bytes)));
        }
        Ok(Frame { addresses, values, index })
    }
}
