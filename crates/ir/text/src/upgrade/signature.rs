//! Intrinsics that we do not model, whose old signatures LLVM 22 no longer upgrades by itself.

use lanewright_ir::{Builder, Call, Constant, GlobalId, Inst, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum Change {
    /// An argument has this integer type now.
    Resize(usize, Type),
    /// `llvm.coro.end` has lost its result, which is false outside the parts that a coroutine is split into.
    CoroutineEnd,
    /// `llvm.init.trampoline` gave what `llvm.adjust.trampoline` does now.
    Trampoline,
}

/// The change, and the new name and type.
fn change(module: &Module, id: GlobalId) -> Option<(Change, String, Type)> {
    let (cx, global) = (&module.cx, &module.globals[id]);
    global.function().filter(|_| cx.name_bytes(global.name).starts_with(b"llvm."))?;
    let name = cx.name_text(global.name);
    let (result, parameters, _) = cx.signature(global.ty);
    let resize = |index: usize, ty: Type, name: String| {
        let mut parameters = parameters.to_vec();
        let old = std::mem::replace(parameters.get_mut(index)?, ty);
        let differs = old != ty && cx.int_bits(old).is_some() && !cx.is_vector(old);
        differs.then(|| (Change::Resize(index, ty), name, cx.function_type(result, &parameters, false)))
    };
    let void =
        |change, parameters: &[Type]| Some((change, name.to_string(), cx.function_type(Type::VOID, parameters, false)));
    match super::intrinsic::base_name(&name) {
        "llvm.coro.end" if result == Type::I1 => void(Change::CoroutineEnd, &[Type::PTR, Type::I1, Type::TOKEN]),
        "llvm.coro.end.async" if result == Type::I1 => {
            Some((Change::CoroutineEnd, name.to_string(), cx.function_type(Type::VOID, parameters, true)))
        }
        "llvm.init.trampoline" if result == Type::PTR && !parameters.is_empty() => void(Change::Trampoline, parameters),
        "llvm.amdgcn.make.buffer.rsrc" => resize(2, Type::I64, name.to_string()),
        "llvm.ptrmask" if cx.is_pointer(result) => {
            let (space, mask) = (cx.address_space(result)?, cx.index_type(result));
            resize(1, mask, format!("llvm.ptrmask.p{space}.i{}", cx.int_bits(mask)?))
        }
        _ => None,
    }
}

pub fn signatures(module: &mut Module) {
    let cx = module.cx.clone();
    let changes: Vec<_> = module.globals.ids().filter_map(|id| Some((id, change(module, id)?))).collect();
    if changes.is_empty() {
        return;
    }
    let mut replacements = FxHashMap::default();
    for (id, (change, name, ty)) in changes {
        let old_type = module.globals[id].ty;
        module.remove(id);
        let new = module.declare_function(&name, ty);
        let adjust_type = cx.function_type(Type::PTR, &[Type::PTR], false);
        let adjust = matches!(change, Change::Trampoline)
            .then(|| module.declare_function("llvm.adjust.trampoline", adjust_type));
        replacements.insert(
            id,
            (change, old_type, ty, module.address(new), adjust.map(|id| (adjust_type, module.address(id)))),
        );
    }
    for (_, body) in module.bodies.iter_mut() {
        for inst in body.all_insts().collect::<Vec<Inst>>() {
            let Some(&(change, old_type, ty, callee, adjust)) =
                body.called_global(inst).and_then(|id| replacements.get(&id))
            else {
                continue;
            };
            if !matches!(body.op(inst), Op::Call(call) if cx.call_info(call).ty == old_type) {
                continue;
            }
            let (mut arguments, bundles) =
                (body.call_arguments(inst).to_vec(), body.call_info(inst).map(|info| info.bundles.clone()));
            let bundled =
                body.operands(inst)[arguments.len()..].split_last().map_or(Vec::new(), |split| split.1.to_vec());
            let mut builder = Builder::before(&cx, body, inst);
            match change {
                Change::Resize(index, ty) => arguments[index] = builder.resize(arguments[index], ty, false),
                Change::CoroutineEnd => {
                    arguments.resize(arguments.len().max(cx.signature(ty).1.len()), cx.zero(Type::TOKEN).into())
                }
                Change::Trampoline => {}
            }
            let call = cx.edit_call(Call::PLAIN, |info| (info.ty, info.bundles) = (ty, bundles.unwrap_or_default()));
            let operands: Vec<Value> = arguments.iter().copied().chain(bundled).chain([callee.into()]).collect();
            let new = builder.insert(Op::Call(call), cx.signature(ty).0, &operands);
            let result: Value = match (change, adjust) {
                (Change::CoroutineEnd, _) => Constant::FALSE.into(),
                (_, Some((ty, adjust))) => builder.call(ty, adjust.into(), &arguments[..1]).into(),
                _ => new.into(),
            };
            result.as_inst().inspect(|&result| body.set_name(result, body.name(inst)));
            body.replace(inst, result);
        }
    }
}
