//! The functions through which a host calls the exported ones.
//!
//! ```text
//! export uniform float f(uniform int n, uniform float a[]);
//! void f.entry(ptr words, ptr result) { *result = f((int)words[0], (ptr)words[1]); }
//! ```

use lanewright_bindings::Interface;
use lanewright_ir::{Align, AttrKind, Body, Builder, CallInfo, CastOp, Flags, GlobalId, Linkage, Module, Type, Value};

pub type Entry = unsafe extern "C" fn(words: *const u64, result: *mut u8);

pub fn name_of(function: &str) -> String {
    format!("{function}.entry")
}

/// Also makes private every function that is not exported, so that those which nothing calls are not compiled.
pub fn add(module: &mut Module, interface: &Interface) {
    let exported = interface.functions.iter().map(|function| (&function.name, module.find(&function.name)));
    let exported: Vec<_> = exported.map(|(name, id)| (name, id.expect("an exported function is defined"))).collect();
    for id in module.bodies.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        if module.cx.name_text(module.globals[id].name).contains("___") {
            module.globals[id].linkage = Linkage::Internal;
        }
    }
    for (name, function) in exported {
        module.globals[function].linkage = Linkage::External;
        let ty = module.cx.function_type(Type::VOID, &[Type::PTR; 2], false);
        let entry = module.declare_function(&name_of(name), ty);
        module.set_body(entry, Some(body_of_entry(module, function)));
    }
}

fn body_of_entry(module: &Module, function: GlobalId) -> Body {
    let (cx, ty) = (&module.cx, module.globals[function].ty);
    let (result, parameters, _) = cx.signature(ty);
    let mut body = Body::new(cx, &[Type::PTR; 2]);
    let block = body.add_block();
    let mut b = Builder::at_end(cx, &mut body, block);
    let in_memory = |ty| if cx.int_bits(ty) == Some(1) { cx.with_scalar(ty, Type::I8) } else { ty };
    let mut arguments = Vec::new();
    for (index, &parameter) in (0..).zip(parameters) {
        let word = b.offset(Flags::INBOUNDS, Value::argument(0), 8 * index);
        let value = b.load(in_memory(parameter), word, Align::ONE);
        arguments.push(if parameter == Type::I1 { b.cast(CastOp::Trunc, value, parameter) } else { value });
    }
    // The function is optimized as it would be in an object, with all that its parameters promise.
    let mut call = CallInfo { ty, ..CallInfo::default() };
    call.attrs.function = cx.attrs([AttrKind::NoInline.into()]);
    let mut value = Value::from(b.call_with(call, module.address(function).into(), &arguments));
    if result != Type::VOID {
        if in_memory(result) != result {
            value = b.cast(CastOp::ZExt, value, in_memory(result));
        }
        b.store(value, Value::argument(1), Align::ONE);
    }
    b.ret(None);
    body
}
