//! A failed `assert` ends the call, and not the process.
//!
//! Its `abort` becomes a call that records the failure. Then, after optimization, each call that may have failed is
//! followed by a test and a return. So an assertion that is inlined costs no more than it does in an object.
//!
//! ```text
//! call f()      =>    call f()
//! ...                 if (failed()) return 0
//!                     ...
//! ```

use lanewright_ir::{AttrKind, Body, Builder, Context, GlobalId, Inst, IntPred, Module, Op, Type, Value};
use std::collections::{HashMap, HashSet};

/// Takes the message, or null.
pub const FAIL: &str = lanewright_exec::ASSERTION_FAILURE;
/// Gives 1 if the current call has failed, on any of its threads.
pub const FAILED: &str = "__lanewright_failed";

/// Lowering makes `printf("%s", message); fflush(NULL); abort()` of a failed assertion.
pub fn replace_aborts(module: &mut Module) {
    let (Some(abort), printf, cx) = (module.find("abort"), module.find("printf"), module.cx.clone()) else { return };
    if !module.globals[abort].is_declaration() {
        return;
    }
    let ty = cx.function_type(Type::VOID, &[Type::PTR], false);
    let fail = module.declare_function(FAIL, ty);
    module.globals[fail].function_mut().expect("it is a function").attrs.function =
        cx.attrs([AttrKind::Cold.into(), AttrKind::NoUnwind.into()]);
    let fail = module.address(fail).into();
    for (_, body) in module.bodies.iter_mut() {
        let calls = body.all_insts().filter(|&inst| body.called_global(inst) == Some(abort) && body.is_unused(inst));
        for call in calls.collect::<Vec<_>>() {
            let is_last = body.next_inst(call).is_some_and(|next| body.op(next) == Op::Unreachable);
            let flush = body.previous_inst(call).filter(|_| is_last);
            let print = flush.and_then(|flush| body.previous_inst(flush));
            let print = print.filter(|&print| printf.is_some() && body.called_global(print) == printf);
            let message = print.and_then(|print| body.call_arguments(print).get(1).copied());
            Builder::before(&cx, body, call).call(ty, fail, &[message.unwrap_or(cx.zero(Type::PTR).into())]);
            let output = print.zip(flush).filter(|_| message.is_some()).into_iter().flat_map(<[Inst; 2]>::from);
            output.chain([call]).for_each(|inst| body.erase(inst));
        }
    }
}

fn is_call(body: &Body, inst: Inst) -> bool {
    matches!(body.op(inst), Op::Call(_))
}

/// The functions that may have failed when they return. None stands for those that are called through pointers.
fn fallible(module: &Module) -> HashSet<Option<GlobalId>> {
    let mut callers: HashMap<Option<GlobalId>, Vec<GlobalId>> = HashMap::new();
    for (id, body) in module.bodies.iter() {
        for call in body.all_insts().filter(|&inst| is_call(body, inst)) {
            callers.entry(body.called_global(call)).or_default().push(id);
        }
    }
    // What is defined elsewhere may call back, as the task system and `qsort` do.
    let is_outside = |id: GlobalId| {
        module.globals[id].is_declaration() && !module.cx.name_text(module.globals[id].name).contains('.')
    };
    let (mut found, mut pending) =
        (HashSet::new(), Vec::from_iter(callers.keys().copied().filter(|callee| callee.is_none_or(is_outside))));
    while let Some(callee) = pending.pop() {
        if found.insert(callee) {
            pending.extend(callers.remove(&callee).into_iter().flatten().map(Some));
        }
    }
    found
}

pub fn add_returns(module: &mut Module) {
    if module.find(FAIL).is_none() {
        return;
    }
    let (fallible, cx) = (fallible(module), module.cx.clone());
    for &id in fallible.iter().flatten() {
        let Some(function) = module.globals[id].function_mut() else { continue };
        function.attrs.function = cx.without_attrs(function.attrs.function, &[AttrKind::NoReturn]);
    }
    let failed = module.declare_function(FAILED, cx.function_type(Type::I32, &[], false));
    let failed = module.address(failed).into();
    for (id, body) in module.bodies.iter_mut() {
        let calls =
            body.all_insts().filter(|&inst| is_call(body, inst) && fallible.contains(&body.called_global(inst)));
        let result = cx.signature(module.globals[id].ty).0;
        for call in calls.collect::<Vec<_>>() {
            return_if_failed(&cx, body, call, failed, result);
        }
    }
}

fn return_if_failed(cx: &Context, body: &mut Body, call: Inst, failed: Value, result: Type) {
    let mut info = body.call_info(call).expect("it is a call").clone();
    info.attrs.function = cx.without_attrs(info.attrs.function, &[AttrKind::NoReturn]);
    body.set_op(call, Op::Call(cx.call(info)));
    let (block, next) = (body.block_of(call), body.next_inst(call).expect("a call ends no block"));
    let (rest, exit) = (body.add_block_after(block), body.add_block());
    body.move_tail(next, rest);
    let mut b = Builder::at_end(cx, body, block);
    let flag = b.call(cx.function_type(Type::I32, &[], false), failed, &[]).into();
    let has_failed = b.icmp(IntPred::Ne, flag, b.int(Type::I32, 0));
    b.cond_br(has_failed, exit, rest);
    b.move_to_end(exit);
    b.ret((result != Type::VOID).then(|| cx.zero(result).into()));
}
