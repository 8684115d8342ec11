//! Bounds on the integers that go into a function and come out of it, as `range` attributes.

use crate::arguments::{argument_at, is_plain_argument};
use crate::references::{Reference, References};
use lanewright_analysis::{Range, View};
use lanewright_ir::{AttrKind, AttrValue, Attribute, Attrs, Context, Gang, GlobalId, Module, Type, Value};

/// The attributes, with the least range that holds all of these, if it leaves out half the values. One that is there already stays.
pub(crate) fn with_hull(
    cx: &Context,
    attrs: Attrs,
    ty: Type,
    mut ranges: impl Iterator<Item = Option<Range>>,
) -> Attrs {
    if cx.is_vector(ty) || cx.int_bits(ty).is_none_or(|bits| bits == 1) || cx.has_attr(attrs, AttrKind::Range) {
        return attrs;
    }
    let is_bounded = |range: &Range| (0..1 << (range.width - 1)).contains(&(range.most - range.least));
    let first = ranges.next().flatten().filter(is_bounded);
    let hull = first.and_then(|first| ranges.try_fold(first, |hull, own| Some(hull.hull(own?)).filter(is_bounded)));
    hull.map_or(attrs, |Range { least, most, .. }| {
        let value = AttrValue::Range(cx.int(ty, least), cx.int(ty, most + 1));
        cx.with_attr(attrs, Attribute { kind: AttrKind::Range, value })
    })
}

fn bound_argument(module: &Module, id: GlobalId, calls: &[Reference], index: usize) -> Option<Attrs> {
    let (cx, own) = (&*module.cx, Value::argument(index));
    let ty =
        module.bodies.get(id).filter(|body| !body.is_unused(own) && is_plain_argument(module, id, index))?.type_of(own);
    let passed = calls.iter().map(|call| (call.function, argument_at(module, call, index)));
    let range = |(caller, value): (GlobalId, Option<Value>)| {
        View { cx, globals: &module.globals, id: caller, body: module.bodies.get(caller)? }.range(value?)
    };
    let attrs = module.globals[id].function()?.attrs.parameter(index);
    Some(with_hull(cx, attrs, ty, passed.filter(|&call| call != (id, Some(own))).map(range)))
}

/// For the functions whose calls are all known.
pub(crate) fn bound_arguments(module: &mut Module, references: &References) {
    for (id, count) in Vec::from_iter(module.bodies.iter().map(|(id, body)| (id, body.argument_count()))) {
        let is_spmd =
            module.globals[id].function().is_some_and(|info| Gang::of(&module.cx, info.attrs.function).is_some());
        let Some(calls) = references.all_calls(module, id).filter(|_| !is_spmd) else { continue };
        for index in 0..count {
            if let Some(attrs) = bound_argument(module, id, calls, index) {
                module.globals[id].function_mut().expect("it has a body").attrs.set_parameter(index, attrs);
            }
        }
    }
}
