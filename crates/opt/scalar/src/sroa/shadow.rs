//! An `alloca` that calls only read has to stay, but its loads can be given variables that mirror its fields.

use super::slices::{Kind, Slice};
use lanewright_ir::Type;
use lanewright_transform::Editor;

/// The one type in which all of the slices move the same bytes, if some of them is a load.
fn common_type(slices: &[Slice]) -> Option<Type> {
    let ty = slices.iter().find_map(|slice| if let Kind::Load(ty) = slice.kind { Some(ty) } else { None })?;
    let agrees = |slice: &Slice| {
        [Kind::Load(ty), Kind::Store(ty)].contains(&slice.kind) && slice.start == slices[0].start && !slice.is_volatile
    };
    slices.iter().all(agrees).then_some(ty)
}

pub(super) fn mirror_fields(f: &mut Editor, mut slices: Vec<Slice>) {
    slices.retain(|slice| slice.kind != Kind::CopyFrom);
    slices.sort_by_key(|slice| slice.start);
    let mut rest = &slices[..];
    while let Some(first) = rest.first() {
        let mut end = first.end;
        let overlaps = |slice: &&Slice| {
            slice.start < end && {
                end = end.max(slice.end);
                true
            }
        };
        let (field, after) = rest.split_at(1 + rest[1..].iter().take_while(overlaps).count());
        rest = after;
        let Some(ty) = common_type(field) else { continue };
        let align = f.cx.abi_align(ty);
        let mirror = f.before(first.inst).entry_alloca(ty, align);
        for &Slice { inst, kind, .. } in field {
            if kind == Kind::Load(ty) {
                let value = f.before(inst).load(ty, mirror, align);
                f.body.replace(inst, value);
            } else {
                let value = f.operand(inst, 0);
                f.before(inst).store(value, mirror, align);
            }
        }
    }
}
