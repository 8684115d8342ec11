//! What a call that stays is known to leave in its result, such as the length of a new vector.
//!
//! The caller stores it again after the call, so that later loads find it.

use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// The instructions before the callee's returns that are looked at.
const MAX_STEPS: usize = 48;
const MAX_CALLEE_SIZE: usize = 500;
const MAX_OFFSET: i64 = 1 << 16;

/// Some bytes of the result, or of a variable that is copied there.
#[derive(Clone, Copy)]
struct Field {
    object: Value,
    offset: i64,
    size: i64,
}

/// Whether a field holds `wanted` before `point`, on every path.
fn holds(f: View, point: Inst, mut field: Field, wanted: Value, steps: &mut usize) -> bool {
    let is_own = |object: Value| object == Value::argument(0) || f.is_alloca(object);
    for inst in std::iter::successors(f.previous_inst(point), |&inst| f.previous_inst(inst)) {
        if !take_step(steps) {
            return false;
        }
        let (pointer, size) = match (f.op(inst), f.operands(inst)) {
            _ if !f.memory_effect(inst).writes() => continue,
            (Op::Store(access), &[value, pointer]) if access.is_plain() => (pointer, f.cx.fixed_size(f.type_of(value))),
            (Op::Intrinsic(Intrinsic::Memcpy, _), &[pointer, _, length, Value::FALSE]) => {
                (pointer, f.cx.as_i64(length).and_then(|length| length.try_into().ok()))
            }
            (Op::Intrinsic(Intrinsic::LifetimeEnd, _), &[.., pointer]) => (pointer, None),
            _ => return false,
        };
        let (object, start) = f.strip_offsets(pointer);
        if object != field.object && is_own(object) {
            continue;
        }
        let Some(end) = size.filter(|_| object == field.object).and_then(|size| start.checked_add_unsigned(size))
        else {
            return false;
        };
        if end <= field.offset || field.offset + field.size <= start {
            continue;
        }
        if matches!(f.op(inst), Op::Store(_)) {
            return start == field.offset && f.operand(inst, 0) == wanted;
        }
        let (source, from) = f.strip_offsets(f.operand(inst, 1));
        let offset =
            from.checked_add(field.offset.wrapping_sub(start)).filter(|offset| (0..MAX_OFFSET).contains(offset));
        match offset.filter(|_| is_own(source) && start <= field.offset && field.offset + field.size <= end) {
            Some(offset) => field = Field { object: source, offset, ..field },
            None => return false,
        }
    }
    let sources = f.predecessors(f.block_of(point));
    let mut ends = sources.iter().map(|&from| f.terminator(from));
    !sources.is_empty()
        && ends.all(|end| {
            matches!(f.op(end), Op::Br | Op::CondBr) && take_step(steps) && holds(f, end, field, wanted, steps)
        })
}

fn take_step(steps: &mut usize) -> bool {
    *steps = steps.saturating_sub(1);
    *steps > 0
}

/// The integer arguments that the result holds in the end: the offset of each, and its number.
fn passed_on(callee: View) -> SmallVec<[(i64, usize); 2]> {
    let returns = || callee.blocks().map(|block| callee.terminator(block)).filter(|&end| callee.op(end) == Op::Ret);
    let of_argument = |index: usize| {
        let argument =
            Some(Value::argument(index)).filter(|&own| matches!(callee.type_of(own), Type::I32 | Type::I64))?;
        callee.users(argument).take(MAX_STEPS).find_map(|store| {
            let (Op::Store(_), &[_, pointer]) = (callee.op(store), callee.operands(store)) else { return None };
            let ((object, offset), mut steps) = (callee.strip_offsets(pointer), MAX_STEPS);
            let field = Field {
                object: Value::argument(0),
                offset,
                size: callee.cx.store_size(callee.type_of(argument)) as i64,
            };
            let is_kept = (object == field.object || callee.is_alloca(object))
                && (0..MAX_OFFSET).contains(&offset)
                && returns().next().is_some()
                && returns().all(|end| holds(callee, end, field, argument, &mut steps));
            is_kept.then_some((offset, index))
        })
    };
    (1..callee.argument_count()).filter_map(of_argument).collect()
}

pub(super) fn restate(f: &mut Editor, call: Inst, callee: View) {
    let (view, arguments) = (f.view(), SmallVec::<[Value; 4]>::from(f.call_arguments(call)));
    let has_result = arguments.len() == callee.argument_count()
        && arguments.iter().enumerate().all(|(index, &own)| f.type_of(own) == callee.type_of(Value::argument(index)))
        && arguments.first().is_some_and(|&result| view.is_alloca(view.strip_offsets(result).0))
        && f.cx.has_attr(callee.argument_attrs(0), AttrKind::StructRet);
    if !has_result || !f.goal.is_speed() || !f.globals.is_exact(callee.id) || callee.inst_count() > MAX_CALLEE_SIZE {
        return;
    }
    let point = match f.op(call) {
        Op::Invoke(_) => Some(f.targets(call)[0])
            .filter(|&next| f.predecessors(next).len() == 1)
            .and_then(|next| f.insertion_point(next)),
        _ => f.next_inst(call).filter(|&next| f.op(next) != Op::Ret),
    };
    let Some(point) = point else { return };
    for (offset, index) in passed_on(callee) {
        let (align, mut b) = (f.view().known_align(arguments[0]).at_offset(offset as u64), f.before(point));
        let address = b.offset(Flags::NONE, arguments[0], offset);
        b.store(arguments[index], address, align);
    }
}
