//! `coro-split`: lowers the `llvm.coro.*` intrinsics of switched-resume coroutines, which are those of C++.
//!
//! A coroutine `f` becomes three functions over one frame on the heap. `f` itself, the ramp, runs up to the first
//! suspension. `f.resume` and `f.destroy` are copies of it that start by jumping to where it was suspended.
//!
//! | Step | File |
//! |---|---|
//! | Operations on a handle become loads and indirect calls | `handles` |
//! | Each suspension gets a block to come back to | `shape` |
//! | A trial copy shows which variables and values outlive a suspension | `parts`, `liveness` |
//! | Those get places in the frame | `frame` |
//! | The real copies are made, and load the values where they enter | `parts`, `scopes` |
//!
//! This runs before all other passes, so that none of them has to know that control can leave and come back.

mod calls;
mod frame;
mod handles;
mod liveness;
mod parts;
mod scopes;
mod shape;

use calls::{Coro, Intrinsics};
use frame::Frame;
use lanewright_ir::{
    AttrKind, AttrList, Body, FunctionInfo, Global, GlobalId, GlobalKind, Inst, Linkage, Module, Name, Op, Type, Value,
};
use lanewright_transform::{Editor, Goal};
use parts::Entry;
use shape::Shape;

/// `fastcc`, in which LLVM's own coroutines are resumed. Handles pass between its objects and ours.
const CONVENTION: u32 = 8;

/// What the coroutine says of its own calls, and is not true of its parts.
const OF_THE_RAMP: [AttrKind; 8] = [
    AttrKind::AllocKind,
    AttrKind::AllocSize,
    AttrKind::AlwaysInline,
    AttrKind::Memory,
    AttrKind::NoRecurse,
    AttrKind::NoReturn,
    AttrKind::Speculatable,
    AttrKind::WillReturn,
];

fn editor<'a>(module: &'a Module, id: GlobalId, body: &'a mut Body) -> Editor<'a> {
    Editor::new(&module.cx, &module.globals, id, body, &module.triple, Goal::Speed)
}

fn part_type(cx: &lanewright_ir::Context) -> Type {
    cx.function_type(Type::VOID, &[Type::PTR], false)
}

/// A local function that takes a frame.
fn declare_part(module: &mut Module, name: &[u8], info: FunctionInfo) -> GlobalId {
    let kind = GlobalKind::Function(FunctionInfo { convention: CONVENTION, ..info });
    let global = Global::new(module.globals.free_name(&module.cx, name), part_type(&module.cx), kind);
    module.globals.add(Global { linkage: Linkage::Internal, dso_local: true, ..global })
}

fn declare_continuation(module: &mut Module, ramp: GlobalId, entry: Entry) -> GlobalId {
    let (cx, model) = (module.cx.clone(), module.globals[ramp].clone());
    let info = model.function().expect("a function");
    let mut attrs = AttrList::default();
    attrs.function = cx.without_attrs(info.attrs.function, &OF_THE_RAMP);
    attrs.set_parameter(0, cx.attrs([AttrKind::NoUndef.into(), AttrKind::NonNull.into()]));
    let (personality, garbage_collector) = (info.personality, info.garbage_collector);
    let info = FunctionInfo { attrs, personality, garbage_collector, ..FunctionInfo::default() };
    let id = declare_part(module, &[cx.name_bytes(model.name), entry.suffix().as_bytes()].concat(), info);
    let global = &mut module.globals[id];
    (global.section, global.align, global.address_space) = (model.section, model.align, model.address_space);
    id
}

fn split(module: &mut Module, id: GlobalId, body: &mut Body, intrinsics: &Intrinsics) -> Result<(), String> {
    let resumptions = handles::lower(module, id, body, intrinsics);
    let Some(shape) = Shape::find(&mut editor(module, id, body), intrinsics, resumptions)? else {
        return lower_leftovers(&mut editor(module, id, body), intrinsics);
    };
    let entries = [Entry::Resume, Entry::Destroy].map(|entry| (entry, declare_continuation(module, id, entry)));
    let addresses = entries.map(|(_, part)| module.address(part).into());
    let frame = Frame::build(&mut editor(module, id, body), &shape, addresses)?;
    for (entry, part) in entries {
        let mut copy = body.clone();
        parts::make_continuation(&mut editor(module, id, &mut copy), &shape, &frame, entry)?;
        let subprogram = module.globals[id].metadata.iter().find(|item| item.0 == Name::DBG).map(|item| item.1);
        if let Some(subprogram) = subprogram {
            let own = scopes::move_to_copy_of(subprogram, module.globals[part].name, &mut copy);
            module.globals[part].metadata.push((Name::DBG, own));
        }
        module.set_body(part, Some(copy));
    }
    parts::make_ramp(&mut editor(module, id, body), &shape);
    Ok(())
}

/// What remains in a function that LLVM has split already, or whose `llvm.coro.begin` is never reached.
fn lower_leftovers(f: &mut Editor, intrinsics: &Intrinsics) -> Result<(), String> {
    let calls: Vec<(Inst, Coro)> = intrinsics.calls_in(f).collect();
    for &(call, kind) in calls.iter().rev() {
        let ty = f.type_of(call);
        let value = match kind {
            Coro::Begin | Coro::Free => f.operand(call, 1),
            Coro::Alloc | Coro::IsInRamp => Value::TRUE,
            Coro::Size | Coro::Align => f.cx.int(ty, 1).into(),
            Coro::Id | Coro::End | Coro::Save => f.cx.zero(ty).into(),
            _ => return Err(format!("`{}` is not after a call of `llvm.coro.begin`", kind.name())),
        };
        f.body.replace(call, value);
    }
    Ok(())
}

/// The error names the function, and what cannot be lowered in it.
pub fn lower_coroutines(module: &mut Module) -> Result<(), String> {
    let Some(intrinsics) = Intrinsics::find(module) else { return Ok(()) };
    for id in module.bodies.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        let (cx, name) = (module.cx.clone(), module.globals[id].name);
        let in_function = |fault: String| format!("in `@{}`: {fault}", cx.name_text(name));
        let body = module.bodies.get(id).expect("a defined function");
        intrinsics.check(&module.globals, body).map_err(in_function)?;
        if intrinsics.calls_in(body).next().is_none() {
            continue;
        }
        let mut body = module.bodies.take(id).expect("a defined function");
        let f = &mut editor(module, id, &mut body);
        f.remove_unreachable_blocks();
        // Values take less room in the frame than variables, and most need none. A phi has no place for its store
        // before a `catchswitch`, so a function with one keeps its variables.
        let has_catchswitch = f.all_insts().any(|inst| matches!(f.op(inst), Op::CatchSwitch { .. }));
        if f.view().has_attr(AttrKind::PresplitCoroutine) && !f.view().has_attr(AttrKind::OptNone) && !has_catchswitch {
            lanewright_scalar::split_allocas(f);
        }
        let info = module.globals[id].function_mut().expect("a function");
        info.attrs.function = cx.without_attrs(info.attrs.function, &[AttrKind::PresplitCoroutine]);
        let outcome = split(module, id, &mut body, &intrinsics);
        module.bodies.put(id, body);
        outcome.map_err(in_function)?;
    }
    intrinsics.remove_declarations(module);
    Ok(())
}
