//! `globalopt`: what follows from seeing every use of a local global.

use crate::Simplify;
use crate::references::References;
use lanewright_analysis::View;
use lanewright_ir::{AttrKind, Gang, Global, GlobalId, Inst, Intrinsic, Module, Op, UnnamedAddress};
use rustc_hash::FxHashSet;

const FAST_CONVENTION: u32 = 8;

#[derive(Default)]
struct Usage {
    is_read: bool,
    writes: Vec<(GlobalId, Inst)>,
    /// Whether some write may put in a value other than the initial one.
    is_changed: bool,
    is_compared: bool,
}

/// Whether a call borrows an argument to read it. A wide atomic load would write, so it must be the library's.
fn only_reads(f: View, call: Inst, index: usize) -> bool {
    f.library_call(call).is_some_and(|function| function.borrowed_parameters().any(|row| row == (index, true)))
}

/// Nothing if the variable's address escapes.
fn usage(module: &Module, references: &References, id: GlobalId) -> Option<Usage> {
    use Intrinsic::*;
    if !is_ours(&module.globals[id]) || references.in_data[id] {
        return None;
    }
    let (mut usage, mut merges) = (Usage::default(), FxHashSet::default());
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
        // With each use, whether the pointer may be another's by now.
        let mut work = vec![(reference.inst, reference.index, false)];
        while let Some((inst, index, is_merged)) = work.pop() {
            let onward = |is_merged| f.uses(inst).map(move |at| (at.user, at.index, is_merged));
            match (f.op(inst), index) {
                _ if f.is_volatile(inst) => return None,
                // A wide atomic load may be a compare-and-swap, which faults on read-only memory.
                (Op::Load(access), _) if !access.is_plain() => (usage.is_read, usage.is_changed) = (true, true),
                (Op::Gep(_), 0) => work.extend(onward(is_merged)),
                (Op::Phi | Op::Select, _) if merges.insert((f.id, inst)) => work.extend(onward(true)),
                (Op::Phi | Op::Select, _) => {}
                (Op::ICmp(_), _) => usage.is_compared = true,
                (Op::Call(_) | Op::Invoke(_), _) if only_reads(f, inst, index) => usage.is_read = true,
                (Op::Load(_) | Op::Intrinsic(MaskedLoad | Gather, _), 0) | (Op::Intrinsic(Memcpy | Memmove, _), 1) => {
                    usage.is_read = true
                }
                (Op::Store(_) | Op::Intrinsic(MaskedStore | Scatter, _), 1)
                | (Op::Intrinsic(Memcpy | Memmove | Memset, _), 0)
                    if !is_merged =>
                {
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

/// Whether only this module's code can reach a variable.
fn is_ours(global: &Global) -> bool {
    global.linkage.is_local()
        && global.variable().is_some_and(|variable| !variable.externally_initialized)
        && global.section == lanewright_ir::Name::EMPTY
}

/// The variables that are only ever reached by name. Passes for SPMD code put addresses in memory, so none is of that.
pub fn unescaped_variables(module: &Module) -> Vec<GlobalId> {
    let globals = &module.globals;
    let is_written = |&id: &GlobalId| globals[id].variable().is_some_and(|variable| !variable.is_constant);
    let is_spmd =
        |id: GlobalId| globals[id].function().is_some_and(|info| Gang::of(&module.cx, info.attrs.function).is_some());
    let mut ids: Vec<GlobalId> = globals.ids().filter(|id| is_written(id) && is_ours(&globals[*id])).collect();
    if ids.is_empty() || globals.ids().any(is_spmd) {
        return Vec::new();
    }
    let references = References::new(module);
    ids.retain(|&id| usage(module, &references, id).is_some());
    ids
}

fn optimize_variable(module: &mut Module, references: &References, id: GlobalId) -> Vec<(GlobalId, Inst)> {
    let Some(usage) = usage(module, references, id) else { return Vec::new() };
    if !usage.is_compared {
        module.globals[id].unnamed_address = UnnamedAddress::Global;
    }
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

pub fn optimize_globals(module: &mut Module, simplify: Simplify) -> Result<(), String> {
    let references = References::new(module);
    let (mut needless_writes, mut readers) = (Vec::new(), Vec::new());
    let is_constant = |module: &Module, id: GlobalId| module.globals[id].variable().is_some_and(|own| own.is_constant);
    for id in module.globals.ids().filter(|&id| module.globals[id].linkage.is_local()).collect::<Vec<_>>() {
        if module.globals[id].variable().is_some() {
            let was_constant = is_constant(module, id);
            needless_writes.extend(optimize_variable(module, &references, id));
            if !was_constant && is_constant(module, id) {
                readers.extend(references.in_code[id].iter().map(|reference| reference.function));
            }
        } else {
            optimize_function(module, &references, id);
        }
    }
    for (function, write) in needless_writes {
        module.bodies.get_mut(function).expect("a write is in a body").erase(write);
    }
    readers.sort_unstable();
    readers.dedup();
    simplify(module, &readers)
}
