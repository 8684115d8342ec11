//! Makes a function pass its calls on to an equal one.

use lanewright_ir::{AttrKind, Body, Builder, CallInfo, CastOp, GlobalId, GlobalKind, Module, Name, Tail, Type, Value};

const SWIFT_TAIL_CONVENTION: u32 = 20;

/// Between types of one layout, which differ in pointers against integers and in the names of structs.
fn convert(b: &mut Builder, value: Value, to: Type) -> Value {
    let cx = b.cx;
    if b.type_of(value) == to || !cx.is_aggregate(to) {
        return b.cast(if cx.address_space(to).is_some() { CastOp::IntToPtr } else { CastOp::PtrToInt }, value, to);
    }
    (0..cx.member_count(to).unwrap_or(0)).fold(cx.poison(to).into(), |whole, index| {
        let member = b.extract_value(value, &[index as u32]);
        let member = convert(b, member, cx.member_type(to, index).expect("a member"));
        b.insert_value(whole, member, &[index as u32])
    })
}

/// Whether a call can stand for the function, and is no larger.
pub(super) fn is_possible(module: &Module, id: GlobalId) -> bool {
    let (cx, global) = (&module.cx, &module.globals[id]);
    let is_in_place = |&attrs: &_| cx.has_attr(attrs, AttrKind::InAlloca) || cx.has_attr(attrs, AttrKind::Preallocated);
    !cx.signature(global.ty).2
        && global.function().is_some_and(|info| !info.attrs.parameters().iter().any(is_in_place))
        && module.bodies.get(id).is_some_and(|body| body.inst_count() > 1)
}

pub(super) fn make_thunk(module: &mut Module, id: GlobalId, target: GlobalId) {
    let (cx, callee) = (module.cx.clone(), &module.globals[target]);
    let ((result, parameters, _), info) = (cx.signature(module.globals[id].ty), callee.function().expect("a function"));
    let mut body = Body::new(&cx, parameters);
    let entry = body.add_block();
    let mut b = Builder::at_end(&cx, &mut body, entry);
    let wanted = cx.signature(callee.ty).1.iter().enumerate();
    let arguments: Vec<Value> = wanted.map(|(index, &ty)| convert(&mut b, Value::argument(index), ty)).collect();
    let tail = match () {
        _ if info.convention == SWIFT_TAIL_CONVENTION && callee.ty == module.globals[id].ty => Tail::MustTail,
        _ if info.attrs.parameters().iter().any(|&attrs| cx.has_attr(attrs, AttrKind::ByVal)) => Tail::None,
        _ => Tail::Tail,
    };
    let mut attrs = info.attrs.clone();
    attrs.function = Default::default();
    let details = CallInfo { ty: callee.ty, attrs, convention: info.convention, tail, bundles: Vec::new() };
    let call = b.call_with(details, module.address(target).into(), &arguments);
    let value = (result != Type::VOID).then(|| convert(&mut b, call.into(), result));
    b.ret(value);
    module.set_body(id, Some(body));
    module.globals[id].metadata.retain(|item| item.0 != Name::DBG);
}

pub(super) fn make_alias(module: &mut Module, id: GlobalId, target: GlobalId) {
    module.set_body(id, None);
    let (address, global) = (module.address(target), &mut module.globals[id]);
    (global.kind, global.comdat, global.align) = (GlobalKind::Alias(address), None, None);
    (global.section, global.metadata) = (Name::EMPTY, Vec::new());
}
