//! The operations on a handle, which any function may have. They rest on the start of every frame:
//!
//! ```text
//! ptr resume    ; null once the coroutine is done
//! ptr destroy
//! promise       ; at the next multiple of its alignment
//! ```

use crate::calls::{Coro, Intrinsics};
use crate::{CONVENTION, declare_part, editor, part_type};
use lanewright_ir::{
    Align, AttrKind, Body, Builder, CallInfo, Context, Flags, FunctionInfo, GlobalId, Inst, IntPred, Module, Op, Tail,
    Type, Value,
};
use lanewright_transform::Editor;

pub(crate) const RESUME: u64 = 0;
pub(crate) const DESTROY: u64 = 1;
const NOOP_FRAME: &str = "coro.noop.frame";

pub(crate) fn promise_offset(cx: &Context, align: Align) -> u64 {
    align.round_up(2 * cx.alloc_size(Type::PTR))
}

/// Where the frame has the address of the function `RESUME` or `DESTROY`.
pub(crate) fn part_slot(b: &mut Builder, frame: Value, part: u64) -> Value {
    b.offset(Flags::INBOUNDS, frame, (part * b.cx.alloc_size(Type::PTR)) as i64)
}

fn load_part(b: &mut Builder, frame: Value, part: u64) -> Value {
    let slot = part_slot(b, frame, part);
    b.load(Type::PTR, slot, b.cx.abi_align(Type::PTR))
}

/// The frame of a coroutine that does nothing, made when it is first needed. Handles of it are compared by address.
fn noop_frame(module: &mut Module) -> Value {
    let is_ours = |&id: &GlobalId| module.globals[id].linkage == lanewright_ir::Linkage::Private;
    if let Some(id) = module.find(NOOP_FRAME).filter(is_ours) {
        return module.address(id).into();
    }
    let (cx, mut info) = (module.cx.clone(), FunctionInfo::default());
    info.attrs.function = cx.attrs([AttrKind::NoUnwind.into()]);
    let (function, mut body) = (declare_part(module, b"coro.noop", info), Body::new(&cx, &[Type::PTR]));
    let entry = body.add_block();
    Builder::at_end(&cx, &mut body, entry).ret(None);
    module.set_body(function, Some(body));
    let parts = cx.aggregate(cx.array_type(Type::PTR, 2), &[module.address(function); 2]);
    let id = module.add_constant(NOOP_FRAME, parts);
    module.address(id).into()
}

/// Makes a `call` or an `invoke` go to `callee`. It keeps its bundles, which may name its funclet.
fn retarget(f: &mut Editor, call: Inst, callee: Value, arguments: &[Value], ty: Type, convention: u32) {
    let (op, operands) = (f.op(call), f.operands(call));
    let bundled = &operands[f.call_arguments(call).len()..operands.len() - 1];
    let operands = [arguments, bundled, &[callee]].concat();
    let details = f.cx.edit_call(op.call().expect("a call"), |info| {
        let function = info.attrs.function;
        (info.ty, info.convention, info.attrs, info.tail) = (ty, convention, Default::default(), Tail::None);
        info.attrs.function = function;
    });
    f.body.set_operands(call, &operands);
    f.body.set_op(call, op.with_call(details));
    f.body.set_type(call, f.cx.signature(ty).0);
}

fn call_wrapper(f: &mut Editor, call: Inst, result: Type) {
    let &[awaiter, frame, wrapper] = f.call_arguments(call) else { unreachable!("the signature has been checked") };
    let convention = f.cx.as_global(wrapper).and_then(|id| f.globals[id].function()).map_or(0, |info| info.convention);
    retarget(f, call, wrapper, &[awaiter, frame], f.cx.function_type(result, &[Type::PTR; 2], false), convention);
}

/// An exception from the resumed coroutine goes to whoever resumed this one, and not to this one's handlers.
fn resume_result_of(f: &mut Editor, call: Inst) -> Inst {
    let (next, location) = (crate::shape::point_after(f, call).expect("a call is no phi"), f.location(call));
    let mut b = f.before(next);
    b.location = location;
    let (callee, ty) = (load_part(&mut b, call.into(), RESUME), part_type(b.cx));
    b.call_with(CallInfo { ty, convention: CONVENTION, ..CallInfo::default() }, callee, &[call.into()])
}

/// Returns the calls that resume a coroutine.
pub(crate) fn lower(module: &mut Module, id: GlobalId, body: &mut Body, intrinsics: &Intrinsics) -> Vec<Inst> {
    let calls: Vec<(Inst, Coro)> = intrinsics.calls_in(body).collect();
    for &(call, _) in calls.iter().filter(|call| call.1 == Coro::Noop) {
        body.replace(call, noop_frame(module));
    }
    let (f, mut resumptions) = (&mut editor(module, id, body), Vec::new());
    for (call, kind) in calls.into_iter().filter(|call| call.1 != Coro::Noop) {
        let (cx, handle) = (f.cx, f.operand(call, 0));
        let number = |f: &Editor, index: usize| cx.as_int(f.operand(call, index)).unwrap_or(0) as u64;
        match kind {
            Coro::Resume | Coro::Destroy => {
                let callee =
                    load_part(&mut f.before(call), handle, if kind == Coro::Resume { RESUME } else { DESTROY });
                retarget(f, call, callee, &[handle], part_type(cx), CONVENTION);
                resumptions.extend((kind == Coro::Resume && matches!(f.op(call), Op::Call(_))).then_some(call));
            }
            Coro::Await => call_wrapper(f, call, f.type_of(call)),
            Coro::Transfer => {
                call_wrapper(f, call, Type::PTR);
                resumptions.push(resume_result_of(f, call));
            }
            Coro::Done => {
                let mut b = f.before(call);
                let resume = load_part(&mut b, handle, RESUME);
                let is_done = b.icmp(IntPred::Eq, resume, cx.zero(Type::PTR).into());
                f.body.replace(call, is_done);
            }
            Coro::Promise => {
                let offset = promise_offset(cx, Align::of(number(f, 1).max(1))) as i64;
                let step = if number(f, 2) == 0 { offset } else { -offset };
                let other = f.before(call).offset(Flags::INBOUNDS, handle, step);
                f.body.replace(call, other);
            }
            Coro::PartAddress => {
                let part = number(f, 1).min(DESTROY);
                let address = load_part(&mut f.before(call), handle, part);
                f.body.replace(call, address);
            }
            _ => {}
        }
    }
    resumptions
}
