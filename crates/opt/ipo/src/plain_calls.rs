//! `plain-library-calls`: calls the plainest function of the C library that does the job, as `putchar` for `printf("%c")`.
//!
//! It is a module pass because it declares that function.

use lanewright_analysis::View;
use lanewright_combine::constant_string;
use lanewright_cpu::{Arch, Os, Triple};
use lanewright_ir::{Block, Builder, Gang, GlobalId, Inst, IntPred, Intrinsic, Module, Op, Tail, Type, Value};

const REPLACED: [&str; 4] = ["printf", "fprintf", "sprintf", "malloc"];
/// How many instructions may lie between a `malloc` and the `memset` that clears it.
const MAX_DISTANCE: usize = 16;

enum Argument {
    Value(Value),
    /// A new constant, without its terminator.
    Text(Vec<u8>),
}

struct Replacement {
    call: Inst,
    name: &'static str,
    result: Type,
    arguments: Vec<Argument>,
    /// What the new call does as well.
    needless: Option<Inst>,
}

/// For a call whose count of characters nobody wants.
fn unformatted(f: View, call: Inst, name: &str) -> Option<Replacement> {
    let (target, rest) = f.call_arguments(call).split_at(usize::from(name != "printf"));
    let (&format, values) = rest.split_first().filter(|_| f.is_unused(call))?;
    let text = constant_string(f, format, usize::MAX)?;
    let (text, is_of) = (&text[..text.len() - 1], |value: Value, ty: Type| f.type_of(value) == ty);
    let (is_character, first) = match (name, text, values) {
        (_, b"%c", &[character]) if is_of(character, Type::I32) => (true, Argument::Value(character)),
        ("printf", b"%s\n", &[string]) | ("fprintf" | "sprintf", b"%s", &[string]) if is_of(string, Type::PTR) => {
            (false, Argument::Value(string))
        }
        _ if text.is_empty() || text.contains(&b'%') => return None,
        ("printf" | "fprintf", &[byte], _) => (true, Argument::Value(f.cx.int(Type::I32, byte).into())),
        ("printf", [line @ .., b'\n'], _) => (false, Argument::Text(line.to_vec())),
        ("fprintf" | "sprintf", ..) => (false, Argument::Value(format)),
        _ => return None,
    };
    let target = || Argument::Value(target[0]);
    let (name, result, arguments) = match (name, is_character) {
        ("printf", true) => ("putchar", Type::I32, vec![first]),
        ("printf", false) => ("puts", Type::I32, vec![first]),
        ("fprintf", true) => ("fputc", Type::I32, vec![first, target()]),
        ("fprintf", false) => ("fputs", Type::I32, vec![first, target()]),
        ("sprintf", false) => ("strcpy", Type::PTR, vec![target(), first]),
        _ => return None,
    };
    Some(Replacement { call, name, result, arguments, needless: None })
}

/// The block that only the end of `block` leads to, and only if `pointer` is not null.
fn if_allocated(f: View, block: Block, pointer: Value) -> Option<Block> {
    let is_taken = |&next: &Block| {
        f.branch_outcome(block, next).is_some_and(|(condition, holds)| {
            let is_not_null = Op::ICmp(if holds { IntPred::Ne } else { IntPred::Eq });
            matches!(f.definition(condition), Some((op, &[tested, null]))
                if op == is_not_null && tested == pointer && f.cx.is_zero(null))
        })
    };
    f.successors(block).iter().copied().find(is_taken).filter(|&next| f.predecessors(next).len() == 1)
}

/// New pages come cleared from the system, so `calloc` need not touch them.
fn cleared(f: View, call: Inst) -> Option<Replacement> {
    let (size, next) = (f.operand(call, 0), if_allocated(f, f.block_of(call), call.into()));
    let rest = std::iter::successors(f.next_inst(call), |&inst| f.next_inst(inst));
    let mut later = rest.chain(next.into_iter().flat_map(|block| f.body.insts(block))).take(MAX_DISTANCE);
    let fill = later.find(|&inst| f.memory_effect(inst).writes())?;
    let &[start, byte, length, Value::FALSE] = f.as_intrinsic(fill.into(), Intrinsic::Memset)? else { return None };
    let arguments = [f.cx.int(f.type_of(size), 1).into(), size].map(Argument::Value).into();
    let replacement = Replacement { call, name: "calloc", result: Type::PTR, arguments, needless: Some(fill) };
    (start == call.into() && f.cx.is_zero(byte) && length == size).then_some(replacement)
}

fn plan(f: View, call: Inst) -> Option<Replacement> {
    let name = f.library_call(call).filter(|_| matches!(f.op(call), Op::Call(_)))?.name;
    let is_plain = f.call_info(call).is_some_and(|info| info.bundles.is_empty() && info.tail != Tail::MustTail);
    let replacement = if name == "malloc" { cleared(f, call) } else { unformatted(f, call, name) };
    replacement.filter(|new| is_plain && f.may_add_library_call(new.name))
}

fn apply(module: &mut Module, id: GlobalId, Replacement { call, name, result, arguments, needless }: Replacement) {
    let cx = module.cx.clone();
    let body = module.bodies.get(id).expect("a defined function");
    let type_of =
        |argument: &Argument| if let Argument::Value(value) = *argument { body.type_of(value) } else { Type::PTR };
    let ty = cx.function_type(result, &Vec::from_iter(arguments.iter().map(type_of)), false);
    let value = |argument| match argument {
        Argument::Value(value) => value,
        Argument::Text(text) => {
            let constant = module.add_constant("line", cx.bytes(&[&text[..], &[0]].concat()));
            module.address(constant).into()
        }
    };
    let arguments: Vec<Value> = arguments.into_iter().map(value).collect();
    let (is_new, callee) = (module.find(name).is_none(), module.declare_function(name, ty));
    if is_new {
        crate::library::annotate_declaration(module, callee);
    }
    let (callee, body) = (module.address(callee).into(), module.bodies.get_mut(id).expect("a defined function"));
    let new = Builder::before(&cx, body, call).call(ty, callee, &arguments);
    needless.into_iter().for_each(|inst| body.erase(inst));
    if body.is_unused(call) { body.erase(call) } else { body.replace(call, new) }
}

pub fn call_plainly(module: &mut Module) {
    // Elsewhere these functions may be missing, have other symbols, or want their integers extended.
    let triple = Triple::parse(&module.triple);
    let is_usual = matches!(triple.arch, Arch::X86_64 | Arch::Aarch64) && matches!(triple.os, Os::Linux | Os::Apple);
    let replaced: Vec<GlobalId> = REPLACED.iter().filter_map(|name| module.find(name)).collect();
    if !is_usual || replaced.is_empty() {
        return;
    }
    let mut found = Vec::new();
    for (id, body) in module.bodies.iter() {
        let f = View { cx: &module.cx, globals: &module.globals, id, body };
        let is_fixed = f.has_attr(lanewright_ir::AttrKind::OptNone) || f.is_sanitized();
        if !is_fixed && Gang::of(f.cx, f.info().attrs.function).is_none() {
            let is_replaced = |&inst: &Inst| f.called_global(inst).is_some_and(|callee| replaced.contains(&callee));
            found.extend(body.all_insts().filter(is_replaced).filter_map(|call| Some((id, plan(f, call)?))));
        }
    }
    found.into_iter().for_each(|(id, replacement)| apply(module, id, replacement));
}
