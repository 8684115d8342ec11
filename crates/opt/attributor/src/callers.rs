//! The calls of a local function: direct ones, and those that a broker such as `pthread_create` makes by `!callback`.

use lanewright_ipo::{Reference, References};
use lanewright_ir::{GlobalId, Inst, MdValue, Module, Value};

#[derive(Clone)]
pub(crate) struct Caller {
    pub function: GlobalId,
    pub inst: Inst,
    /// For a callback: the operand that each parameter gets, if any. It may run later, often, and on other threads.
    pub forwarded: Option<Vec<Option<u32>>>,
}

impl Caller {
    pub fn operand_for(&self, parameter: u32) -> Option<u32> {
        self.forwarded.as_ref().map_or(Some(parameter), |operands| *operands.get(parameter as usize)?)
    }
}

/// An encoding lists the operand that is the callback, those that it is given, and whether the variadic ones follow.
fn forwarded(module: &Module, id: GlobalId, at: &Reference) -> Option<Vec<Option<u32>>> {
    let (cx, body) = (&module.cx, module.bodies.get(at.function)?);
    let broker = &module.globals[body.called_global(at.inst)?];
    let is_plain = broker.function().is_some() && body.call_info(at.inst)?.ty == broker.ty;
    if !is_plain || cx.as_global(body.operand(at.inst, at.index)) != Some(id) {
        return None;
    }
    let number = |item: &MdValue| if let MdValue::Constant(constant) = *item { cx.as_i64(constant) } else { None };
    let encodings = cx.node_items(broker.metadata.iter().find(|item| cx.name_bytes(item.0) == b"callback")?.1);
    let mut all = encodings.iter().map(|item| if let MdValue::Node(node) = *item { cx.node_items(node) } else { &[] });
    let [_, named @ .., is_variadic] = all.find(|items| items.first().and_then(number) == Some(at.index as i64))?
    else {
        return None;
    };
    let arguments = body.call_arguments(at.inst);
    let rest = (cx.signature(broker.ty).1.len()..arguments.len()).filter(|_| number(is_variadic) == Some(-1));
    let operands = named.iter().map(|item| usize::try_from(number(item)?).ok()).chain(rest.map(Some));
    let fits = |operand: usize, ty| arguments.get(operand).is_some_and(|&value: &Value| body.type_of(value) == ty);
    let parameters = cx.signature(module.globals[id].ty).1;
    Some(
        operands
            .zip(parameters)
            .map(|(operand, &ty)| operand.filter(|&operand| fits(operand, ty)).map(|operand| operand as u32))
            .collect(),
    )
}

/// Nothing if the function can be reached in any other way.
pub(crate) fn callers(module: &Module, references: &References, id: GlobalId) -> Option<Vec<Caller>> {
    if !module.globals[id].linkage.is_local() || references.in_data[id] {
        return None;
    }
    let caller = |at: &Reference| {
        let forwarded =
            if References::is_direct_call(module, id, at) { None } else { Some(forwarded(module, id, at)?) };
        Some(Caller { function: at.function, inst: at.inst, forwarded })
    };
    references.in_code[id].iter().map(caller).collect()
}
