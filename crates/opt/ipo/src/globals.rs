//! `globalopt`: what follows from seeing every use of a local global.

use crate::references::References;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, GlobalId, Inst, Intrinsic, Module, Op, UnnamedAddress};

const FAST_CONVENTION: u32 = 8;

#[derive(Default)]
struct Usage {
    is_read: bool,
    writes: Vec<(GlobalId, Inst)>,
    /// Whether some write may put in a value other than the initial one.
    is_changed: bool,
}

/// Nothing if the variable's address escapes.
fn usage(module: &Module, references: &References, id: GlobalId) -> Option<Usage> {
    use Intrinsic::*;
    let mut usage = Usage::default();
    for reference in &references.in_code[id] {
        let f = View {
            cx: &module.cx,
            globals: &module.globals,
            id: reference.function,
            body: module.bodies.get(reference.function)?,
        };
        if f.cx.as_global(f.underlying_object(f.operand(reference.inst, reference.index))) != Some(id) {
            return None;
        }
        let mut work = vec![(reference.inst, reference.index)];
        while let Some((inst, index)) = work.pop() {
            match (f.op(inst), index) {
                _ if f.is_volatile(inst) => return None,
                // A wide atomic load may be a compare-and-swap, which faults on read-only memory.
                (Op::Load(access), _) if !access.is_plain() => (usage.is_read, usage.is_changed) = (true, true),
                (Op::Gep(_), 0) => work.extend(f.uses(inst).map(|at| (at.user, at.index))),
                (Op::Load(_) | Op::Intrinsic(MaskedLoad | Gather, _), 0) | (Op::Intrinsic(Memcpy | Memmove, _), 1) => {
                    usage.is_read = true
                }
                (Op::Store(_) | Op::Intrinsic(MaskedStore | Scatter, _), 1)
                | (Op::Intrinsic(Memcpy | Memmove | Memset, _), 0) => {
                    let initial = module.globals[id].variable()?.initializer?;
                    let restores = matches!(f.op(inst), Op::Store(_))
                        && f.operands(inst) == [initial.into(), module.address(id).into()];
                    usage.is_changed |= !restores;
                    // A leak checker reads the pointers that a program keeps to its end.
                    let stored = f.operand(inst, 0);
                    usage.is_read |= index == 1 && !stored.is_constant() && f.cx.is_pointer(f.type_of(stored));
                    usage.writes.push((reference.function, inst));
                }
                _ => return None,
            }
        }
    }
    Some(usage)
}

fn optimize_variable(module: &mut Module, references: &References, id: GlobalId) -> Vec<(GlobalId, Inst)> {
    let global = &module.globals[id];
    let is_ours = global.variable().is_some_and(|variable| !variable.externally_initialized)
        && global.section == lanewright_ir::Name::EMPTY;
    let Some(usage) = usage(module, references, id).filter(|_| is_ours && !references.in_data[id]) else {
        return Vec::new();
    };
    module.globals[id].unnamed_address = UnnamedAddress::Global;
    if usage.is_read && usage.is_changed {
        return Vec::new();
    }
    module.globals[id].variable_mut().expect("a variable").is_constant = true;
    usage.writes
}

/// A function that only known calls reach may use the fastest convention.
fn optimize_function(module: &mut Module, references: &References, id: GlobalId) {
    let (Some(calls), cx) = (references.all_calls(module, id), module.cx.clone()) else { return };
    let global = &mut module.globals[id];
    global.unnamed_address = UnnamedAddress::Global;
    let is_variadic = cx.signature(global.ty).2;
    let info = global.function_mut().expect("a function");
    let is_pinned = |&attrs: &_| cx.has_attr(attrs, AttrKind::InAlloca) || cx.has_attr(attrs, AttrKind::Preallocated);
    if info.convention != 0 || is_variadic || info.attrs.parameters().iter().any(is_pinned) {
        return;
    }
    info.convention = FAST_CONVENTION;
    for call in calls {
        let body = module.bodies.get_mut(call.function).expect("a call is in a body");
        let op = body.op(call.inst);
        let details = cx.edit_call(op.call().expect("a call"), |info| info.convention = FAST_CONVENTION);
        body.set_op(call.inst, op.with_call(details));
    }
}

pub fn optimize_globals(module: &mut Module) {
    let references = References::new(module);
    let mut needless_writes = Vec::new();
    for id in module.globals.ids().filter(|&id| module.globals[id].linkage.is_local()).collect::<Vec<_>>() {
        if module.globals[id].variable().is_some() {
            needless_writes.extend(optimize_variable(module, &references, id));
        } else {
            optimize_function(module, &references, id);
        }
    }
    for (function, write) in needless_writes {
        module.bodies.get_mut(function).expect("a write is in a body").erase(write);
    }
}
