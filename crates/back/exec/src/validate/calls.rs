//! The calls that the oracle can stand in for: those of which a function pass knows only the attributes.

use crate::code::Cell;
use lanewright_ir::{AttrKind, AttrList, Body, Context, Flags, GlobalId, Globals, Inst, MemoryEffects, Name, Op};

/// Passes know what the C functions do whose names start so.
const KNOWN_PREFIXES: &str = "llvm. str mem bcmp free malloc calloc aligned_alloc _Zn _Zd __mem realloc valloc abs labs \
    llabs fabs floor ceil sqrt cbrt sin cos tan asin acos atan exp log pow \
    trunc round rint nearbyint copysign fmin fmax";

pub struct Callee<'a> {
    cx: &'a Context,
    /// Of the call, and of the function.
    attrs: [&'a AttrList; 2],
    pub id: GlobalId,
    /// If not, a pass may add, drop and move such calls.
    pub may_write: bool,
    /// Whether any value of its type is a result that it may give.
    pub has_free_result: bool,
}

impl<'a> Callee<'a> {
    pub fn of(globals: &'a Globals, body: &'a Body, call: Inst) -> Option<Callee<'a>> {
        let (cx, id, info): (&Context, _, _) = (body.cx(), body.called_global(call)?, body.call_info(call)?);
        let (function, name) = (globals[id].function()?, cx.name_bytes(globals[id].name));
        let attrs = [&info.attrs, &function.attrs];
        let stated =
            |list: &AttrList| cx.int_attr(list.function, AttrKind::Memory).map_or(MemoryEffects::ANY, MemoryEffects);
        let is_opaque = !KNOWN_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix.as_bytes()))
            && !matches!(body.op(call), Op::CallBr(_))
            && (globals[id].ty, function.convention) == (info.ty, info.convention)
            && info.bundles.is_empty()
            && !attrs.iter().any(|list| {
                [AttrKind::NoReturn, AttrKind::AllocKind].iter().any(|&kind| cx.has_attr(list.function, kind))
            });
        let is_free = |list: &&AttrList| {
            ![AttrKind::Range, AttrKind::NoFpClass].iter().any(|&kind| cx.has_attr(list.result, kind))
                && !list.parameters().iter().any(|&attrs| cx.has_attr(attrs, AttrKind::Returned))
        };
        is_opaque.then(|| Callee {
            cx,
            attrs,
            id,
            may_write: (stated(attrs[0]) & stated(attrs[1])).overall().writes(),
            has_free_result: attrs.iter().all(is_free)
                && body.metadata(call, Name::RANGE).is_none()
                && !body.flags(call).has_any(Flags::NNAN | Flags::NINF),
        })
    }

    /// Whether an argument is sure to keep the promises of its attributes.
    pub fn accepts(&self, index: usize, cells: &[Cell]) -> bool {
        use AttrKind::*;
        let has = |kinds: &[AttrKind]| {
            self.attrs.iter().any(|list| kinds.iter().any(|&kind| self.cx.has_attr(list.parameter(index), kind)))
        };
        let is_poison = cells.iter().any(|cell| cell.undefined != 0);
        let is_null = cells.iter().all(|cell| cell.bits == 0);
        !(has(&[Range, NoFpClass])
            || (is_poison && has(&[NoUndef]))
            || ((is_poison || is_null) && has(&[NonNull, Dereferenceable, ByVal])))
    }
}
