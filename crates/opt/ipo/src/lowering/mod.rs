//! `lower-intrinsics`: spells out what LLVM's optimizer would, and its code generator cannot.

mod instrumentation;
mod matrix;

use lanewright_ir::{AttrKind, Body, Builder, GlobalId, Inst, Intrinsic, Module, Op, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum Lowering {
    /// Any answer is allowed, and this one keeps the code as it was written.
    True,
    FirstArgument,
    /// Whether the function has this attribute.
    Has(AttrKind),
    Matrix(matrix::Operation),
    /// Only a pass that we lack could lower it. The text says what to do instead.
    Refused(&'static str),
    /// As `Refused`, unless the result is only assumed.
    TypeTest,
}

const NEEDS_WHOLE_PROGRAM: &str = "it needs the whole program: link it, and run `lto<O2>` or `lowertypetests`";
const NO_PROFILES: &str = "instrumentation for profiles and coverage is not supported";

/// By the name after `llvm.`, without its types.
const INTRINSICS: &[(&str, Lowering)] = &[
    ("experimental.widenable.condition", Lowering::True),
    ("ssa.copy", Lowering::FirstArgument),
    ("allow.sanitize.address", Lowering::Has(AttrKind::SanitizeAddress)),
    ("allow.sanitize.hwaddress", Lowering::Has(AttrKind::SanitizeHwAddress)),
    ("allow.sanitize.memory", Lowering::Has(AttrKind::SanitizeMemory)),
    ("allow.sanitize.thread", Lowering::Has(AttrKind::SanitizeThread)),
    ("matrix.transpose", Lowering::Matrix(matrix::Operation::Transpose)),
    ("matrix.multiply", Lowering::Matrix(matrix::Operation::Multiply)),
    ("matrix.column.major.load", Lowering::Matrix(matrix::Operation::Load)),
    ("matrix.column.major.store", Lowering::Matrix(matrix::Operation::Store)),
    ("type.test", Lowering::TypeTest),
    ("public.type.test", Lowering::TypeTest),
    ("type.checked.load", Lowering::Refused(NEEDS_WHOLE_PROGRAM)),
    ("coro", Lowering::Refused("`coro-split` has not run")),
    ("instrprof", Lowering::Refused(NO_PROFILES)),
    ("alloc.token.id", Lowering::Refused("allocation tokens are not supported")),
    ("experimental.guard", Lowering::Refused("guards are not supported")),
    ("experimental.gc.get.pointer", Lowering::Refused("rewriting statepoints is not supported")),
    ("preserve", Lowering::Refused("BPF's relocatable accesses are not supported")),
];

/// The declarations that have a row.
fn find(module: &Module) -> FxHashMap<GlobalId, Lowering> {
    let row = |id: GlobalId| {
        let name = module.cx.name_bytes(module.globals[id].name).strip_prefix(b"llvm.")?;
        let is_stem = |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
        INTRINSICS.iter().find(|row| is_stem(row.0)).map(|row| (id, row.1))
    };
    module.globals.ids().filter_map(row).collect()
}

fn calls(body: &Body, lowerings: &FxHashMap<GlobalId, Lowering>) -> Vec<(Inst, GlobalId, Lowering)> {
    let call = |inst: Inst| {
        let id = body.called_global(inst).filter(|_| matches!(body.op(inst), Op::Call(_)))?;
        Some((inst, id, *lowerings.get(&id)?))
    };
    if lowerings.is_empty() { Vec::new() } else { body.all_insts().filter_map(call).collect() }
}

/// A call with the wrong arguments stays, and is refused before code generation.
pub fn lower_intrinsics(module: &mut Module) {
    instrumentation::instrument_functions(module);
    let (cx, lowerings) = (module.cx.clone(), find(module));
    for (id, body) in module.bodies.iter_mut() {
        let attrs = module.globals[id].function().expect("a function").attrs.function;
        for (call, _, lowering) in calls(body, &lowerings) {
            let value = match lowering {
                Lowering::True => Some(Value::TRUE),
                Lowering::FirstArgument => body.call_arguments(call).first().copied(),
                Lowering::Has(kind) => Some(cx.bool(cx.has_attr(attrs, kind)).into()),
                Lowering::Matrix(operation) => matrix::lower(&mut Builder::before(&cx, body, call), call, operation),
                Lowering::Refused(_) | Lowering::TypeTest => None,
            };
            if let Some(value) = value.filter(|&value| body.type_of(value) == body.type_of(call)) {
                body.replace(call, value);
            }
        }
    }
}

/// The last word before code generation, which would abort on these or drop a check in silence.
pub fn refuse_unlowered_intrinsics(module: &mut Module) -> Result<(), String> {
    let (cx, lowerings) = (module.cx.clone(), find(module));
    for (id, body) in module.bodies.iter_mut() {
        for (call, callee, lowering) in calls(body, &lowerings) {
            let is_assume = |user: Inst| body.op(user).intrinsic() == Some(Intrinsic::Assume);
            let is_assumed = |user: Inst| is_assume(user) || (body.is_phi(user) && body.users(user).all(is_assume));
            let cause = match lowering {
                Lowering::TypeTest if body.users(call).all(is_assumed) => {
                    body.replace(call, Value::TRUE);
                    continue;
                }
                Lowering::TypeTest => NEEDS_WHOLE_PROGRAM,
                Lowering::Refused(cause) => cause,
                _ => "its arguments are wrong or too large, or `lower-intrinsics` has not run",
            };
            let [name, function] = [callee, id].map(|id| cx.name_text(module.globals[id].name));
            return Err(format!("in `@{function}`: `{name}` cannot be compiled: {cause}"));
        }
    }
    Ok(())
}
