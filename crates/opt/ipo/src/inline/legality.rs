//! Whether a call can be inlined at all.

use super::funclets;
use crate::attribute_table::{self, Inlinable};
use lanewright_analysis::View;
use lanewright_cpu::{Cpu, Feature};
use lanewright_ir::{AttrKind, Attrs, Constant, Context, Inst, Intrinsic, Op, Tail, Type};

/// The starts of the names of intrinsics that belong to the frame or the function that they are in.
const TIED_INTRINSICS: [&[u8]; 6] = [
    b"llvm.localescape",
    b"llvm.icall.",
    b"llvm.experimental.deopt",
    b"llvm.experimental.conv",
    b"llvm.coro.",
    b"llvm.seh.",
];
/// Every CPU with vector registers passes a vector of up to this many bits in the same way.
const COMMON_VECTOR_BITS: u64 = 128;

fn allowed_by(f: View, inst: Inst) -> Inlinable {
    match f.op(inst) {
        Op::IndirectBr | Op::Intrinsic(Intrinsic::VaStart, _) | Op::Alloca { inalloca: true, .. } => Inlinable::Never,
        // Assembly with labels of its own may not expect to be copied.
        Op::CallBr(_) => Inlinable::IfForced,
        Op::Call(call) | Op::Invoke(call) => {
            let name = f.called_global(inst).map(|id| f.cx.name_bytes(f.globals[id].name)).unwrap_or_default();
            let is_musttail = f.cx.call_info(call).tail == Tail::MustTail;
            let forwards_arguments = is_musttail && f.cx.signature(f.globals[f.id].ty).2;
            if forwards_arguments
                || f.called_global(inst) == Some(f.id)
                || f.returns_twice(inst)
                || TIED_INTRINSICS.iter().any(|prefix| name.starts_with(prefix))
            {
                Inlinable::Never
            } else if is_musttail || f.call_has(inst, AttrKind::NoDuplicate) {
                Inlinable::IfForced
            } else {
                Inlinable::IfItPays
            }
        }
        _ => Inlinable::IfItPays,
    }
}

/// Which calls of a finished function may be inlined, wherever they are.
pub(super) fn inlinable(f: View) -> Inlinable {
    let is_in_memory = |&attrs: &Attrs| {
        [AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError]
            .iter()
            .any(|&kind| f.cx.has_attr(attrs, kind))
    };
    let mut allowed = attribute_table::inlinable(f.cx, f.info().attrs.function);
    if allowed == Inlinable::Never
        || f.info().attrs.parameters().iter().any(is_in_memory)
        || f.blocks().any(|block| f.is_address_taken(block))
    {
        return Inlinable::Never;
    }
    for inst in f.all_insts() {
        match allowed_by(f, inst) {
            Inlinable::Never => return Inlinable::Never,
            Inlinable::IfForced => allowed = Inlinable::IfForced,
            Inlinable::IfItPays => {}
        }
    }
    if f.globals.is_interposable(f.id) { Inlinable::IfForced } else { allowed }
}

/// What a call says comes before what its callee says.
pub(super) fn is_forced(f: View, call: Inst) -> bool {
    let [site, callee] = f.call_attrs(call, |list| list.function);
    let insists = |attrs| f.cx.has_attr(attrs, AttrKind::AlwaysInline);
    insists(site) || (insists(callee) && !f.cx.has_attr(callee, AttrKind::NoInline))
}

/// The features that decide in which registers vectors and floats are passed.
#[derive(Clone, Copy, PartialEq)]
struct Convention {
    has_registers: [bool; 2],
    has_wide_registers: [bool; 4],
}

impl Convention {
    fn of(cx: &Context, triple: &str, attrs: Attrs) -> Convention {
        let cpu = Cpu::of_function(cx, triple, attrs);
        let wide = [Feature::Avx, Feature::Avx2, Feature::Avx512f, Feature::Avx512bw];
        Convention {
            has_registers: [cpu.has(Feature::Sse), cpu.has_vectors()],
            has_wide_registers: wide.map(|feature| cpu.has(feature)),
        }
    }

    fn passes_alike(self, other: Convention, cx: &Context, ty: Type) -> bool {
        if cx.is_aggregate(ty) {
            let members = cx.fields(ty).map_or_else(|| Vec::from_iter(cx.member_type(ty, 0)), <[Type]>::to_vec);
            return members.into_iter().all(|member| self.passes_alike(other, cx, member));
        }
        let is_wide = cx.is_vector(ty) && (cx.size_in_bits(ty) > COMMON_VECTOR_BITS || cx.int_bits(ty) == Some(1));
        let needs_registers = cx.is_vector(ty) || cx.float_kind(ty).is_some();
        if is_wide { self == other } else { !needs_registers || self.has_registers == other.has_registers }
    }
}

/// A call passes vectors as the CPU of the function that holds it does, so moving it may change what its callee gets.
fn keeps_conventions(caller: View, callee: View, triple: &str) -> bool {
    let convention = |attrs: Attrs| Convention::of(caller.cx, triple, attrs);
    let [new, old] = [caller, callee].map(|f| convention(f.info().attrs.function));
    let is_kept = |call: Inst| {
        let target = callee.called_function(call).map(|id| &callee.globals[id]);
        let mut values = callee.call_arguments(call).iter().copied().chain([call.into()]);
        values.all(|value| new.passes_alike(old, callee.cx, callee.type_of(value)))
            || callee.is_inline_asm(call)
            || target.is_some_and(|global| {
                let expects_new = global.function().is_some_and(|info| convention(info.attrs.function) == new);
                expects_new || callee.cx.name_bytes(global.name).starts_with(b"llvm.")
            })
    };
    new == old || callee.all_insts().filter(|&inst| callee.callee(inst).is_some()).all(is_kept)
}

pub(super) fn has_same_cpu(caller: View, callee: View) -> bool {
    let [own, other] = [caller, callee].map(|f| f.info().attrs.function);
    let agrees = |key: &&str| caller.cx.text_attr(own, key) == caller.cx.text_attr(other, key);
    own == other || ["target-cpu", "target-features"].iter().all(agrees)
}

/// What even a call that insists cannot get past. `personality` is the one that the caller has by now.
pub(super) fn is_possible(caller: View, call: Inst, callee: View, personality: Option<Constant>, triple: &str) -> bool {
    let (cx, Some(info)) = (caller.cx, caller.call_info(call)) else { return false };
    let [own, other] = [caller, callee].map(|f| f.info().attrs.function);
    info.tail != Tail::MustTail
        && info.convention == callee.info().convention
        && !cx.has_attr(info.attrs.function, AttrKind::NoInline)
        && info.bundles.iter().all(|bundle| cx.name_bytes(bundle.0) == b"funclet")
        && personality.zip(callee.info().personality).is_none_or(|(own, other)| own == other)
        && caller.info().garbage_collector == callee.info().garbage_collector
        && funclets::can_nest(caller, call, callee)
        && (has_same_cpu(caller, callee)
            || (Cpu::can_hold_code_of(cx, triple, own, other) && keeps_conventions(caller, callee, triple)))
}
