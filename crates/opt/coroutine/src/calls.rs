//! The `llvm.coro.*` intrinsics, and their calls.

use lanewright_ir::{Body, Context, GlobalId, Globals, Inst, Module, Op, Type};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coro {
    Id,
    Alloc,
    Size,
    Align,
    Begin,
    Frame,
    Free,
    Save,
    Suspend,
    End,
    IsInRamp,
    /// Calls a wrapper of `await_suspend`, and gives its result.
    Await,
    /// Calls such a wrapper, and resumes the coroutine that it returns.
    Transfer,
    Resume,
    Destroy,
    Done,
    Promise,
    Noop,
    /// Loads the address of the resume (0) or the destroy (1) function.
    PartAddress,
}

/// In a signature the result comes first: `v` is void, `t` a token, `p` a pointer, `b` an `i1`, `i` any integer, and
/// `c` a constant one. `llvm.coro.end` has changed twice.
const INTRINSICS: &[(&str, Coro, &[&str])] = &[
    ("llvm.coro.id", Coro::Id, &["tcppp"]),
    ("llvm.coro.alloc", Coro::Alloc, &["bt"]),
    ("llvm.coro.size", Coro::Size, &["i"]),
    ("llvm.coro.align", Coro::Align, &["i"]),
    ("llvm.coro.begin", Coro::Begin, &["ptp"]),
    ("llvm.coro.frame", Coro::Frame, &["p"]),
    ("llvm.coro.free", Coro::Free, &["ptp"]),
    ("llvm.coro.save", Coro::Save, &["tp"]),
    ("llvm.coro.suspend", Coro::Suspend, &["itc"]),
    ("llvm.coro.end", Coro::End, &["vpct", "bpct", "bpc"]),
    ("llvm.coro.is_in_ramp", Coro::IsInRamp, &["b"]),
    ("llvm.coro.await.suspend.void", Coro::Await, &["vppp"]),
    ("llvm.coro.await.suspend.bool", Coro::Await, &["bppp"]),
    ("llvm.coro.await.suspend.handle", Coro::Transfer, &["vppp"]),
    ("llvm.coro.resume", Coro::Resume, &["vp"]),
    ("llvm.coro.destroy", Coro::Destroy, &["vp"]),
    ("llvm.coro.done", Coro::Done, &["bp"]),
    ("llvm.coro.promise", Coro::Promise, &["ppcc"]),
    ("llvm.coro.noop", Coro::Noop, &["p"]),
    ("llvm.coro.subfn.addr", Coro::PartAddress, &["ppc"]),
];

impl Coro {
    pub fn name(self) -> &'static str {
        INTRINSICS.iter().find(|row| row.1 == self).expect("each has a row").0
    }

    fn may_be_invoked(self) -> bool {
        matches!(self, Coro::Await | Coro::Transfer | Coro::Resume | Coro::Destroy)
    }
}

fn has_signature(cx: &Context, body: &Body, call: Inst, signature: &str) -> bool {
    let values = || std::iter::once(call.into()).chain(body.call_arguments(call).iter().copied());
    let fits = |(value, letter): (lanewright_ir::Value, char)| match (body.type_of(value), letter) {
        (Type::VOID, 'v') | (Type::TOKEN, 't') | (Type::PTR, 'p') | (Type::I1, 'b') => true,
        (ty, 'i') => cx.int_bits(ty).is_some() && !cx.is_vector(ty),
        (ty, 'c') => cx.as_int(value).is_some() && !cx.is_vector(ty),
        _ => false,
    };
    values().count() == signature.len() && values().zip(signature.chars()).all(fits)
}

/// Each declaration with its row. One that has no row is of Swift's kinds of coroutine.
pub(crate) struct Intrinsics(FxHashMap<GlobalId, Option<usize>>);

impl Intrinsics {
    /// Nothing if the module declares none.
    pub fn find(module: &Module) -> Option<Intrinsics> {
        let row = |id: GlobalId| {
            let name = module.cx.name_bytes(module.globals[id].name);
            let stem = name.strip_suffix(b".i32").or(name.strip_suffix(b".i64")).unwrap_or(name);
            name.starts_with(b"llvm.coro.").then(|| (id, INTRINSICS.iter().position(|row| row.0.as_bytes() == stem)))
        };
        let rows: FxHashMap<_, _> = module.globals.ids().filter_map(row).collect();
        (!rows.is_empty()).then_some(Intrinsics(rows))
    }

    pub fn check(&self, globals: &Globals, body: &Body) -> Result<(), String> {
        for call in body.all_insts() {
            let Some((id, row)) = body.called_global(call).and_then(|id| self.0.get_key_value(&id)) else { continue };
            let name = body.cx().name_text(globals[*id].name);
            let Some((_, kind, signatures)) = row.map(|row| INTRINSICS[row]) else {
                return Err(format!("`{name}` is not supported: only switched-resume coroutines are"));
            };
            if !signatures.iter().any(|signature| has_signature(body.cx(), body, call, signature)) {
                return Err(format!("`{name}` is called with the wrong arguments"));
            }
            if !matches!(body.op(call), Op::Call(_)) && !kind.may_be_invoked() {
                return Err(format!("`{name}` cannot be invoked"));
            }
        }
        Ok(())
    }

    pub fn calls_in<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = (Inst, Coro)> + 'a {
        body.all_insts().filter_map(|inst| Some((inst, INTRINSICS[(*self.0.get(&body.called_global(inst)?)?)?].1)))
    }

    pub fn remove_declarations(self, module: &mut Module) {
        self.0.into_keys().for_each(|id| module.remove(id));
    }
}
