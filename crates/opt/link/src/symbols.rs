//! Questions about a module's symbols, and edits of them, that several passes share.

use lanewright_ir::{Constant, ConstantKind, Context, GlobalId, Inst, Module};
use rustc_hash::{FxHashMap, FxHashSet};

/// The members of `llvm.used` and `llvm.compiler.used`, which something unseen may refer to by name.
pub(crate) fn pinned(module: &Module) -> FxHashSet<GlobalId> {
    let cx = &module.cx;
    let list = |name| module.globals[module.find(name)?].variable()?.initializer;
    let members = ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(list);
    let uncast = |member: Constant| *cx.constant_operands(member).first().unwrap_or(&member);
    members.flat_map(|list| cx.constant_operands(list)).filter_map(|&member| cx.as_global(uncast(member))).collect()
}

/// The calls of the function of that name, each with its caller.
pub(crate) fn calls_of(module: &Module, name: &str) -> Vec<(GlobalId, Inst)> {
    let Some(callee) = module.find(name) else { return Vec::new() };
    let in_bodies = module.bodies.iter().flat_map(|(id, body)| {
        body.all_insts().filter(move |&inst| body.called_global(inst) == Some(callee)).map(move |inst| (id, inst))
    });
    in_bodies.collect()
}

fn substituted(cx: &Context, constant: Constant, known: &mut FxHashMap<Constant, Constant>) -> Constant {
    let operands = cx.constant_operands(constant);
    if operands.is_empty() && !matches!(cx.constant_kind(constant), ConstantKind::Global(_)) {
        return constant;
    }
    if let Some(&new) = known.get(&constant) {
        return new;
    }
    let new: Vec<Constant> = operands.iter().map(|&operand| substituted(cx, operand, known)).collect();
    let new = if new == operands { constant } else { cx.with_constant_operands(constant, &new) };
    known.insert(constant, new);
    new
}

/// Replaces the addresses of globals in all code and data.
pub(crate) fn substitute(module: &mut Module, mut replacements: FxHashMap<Constant, Constant>) {
    if replacements.is_empty() {
        return;
    }
    for id in module.globals.ids().collect::<Vec<_>>() {
        module.globals[id].constants_mut().for_each(|slot| *slot = substituted(&module.cx, *slot, &mut replacements));
    }
    for (_, body) in module.bodies.iter_mut() {
        for old in body.symbolic_operands().iter() {
            body.set_operand(old.inst, old.index as usize, substituted(&module.cx, old.constant, &mut replacements));
        }
    }
}
