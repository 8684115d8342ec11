//! Raises the alignment of loads and stores to what is known of their addresses.

use lanewright_ir::{Access, Align, Inst, Intrinsic, Op, Value};
use lanewright_transform::Editor;

fn raise(f: &mut Editor, inst: Inst, of_address: impl FnOnce(&Editor, Value) -> Option<Align>) {
    let (Op::Load(access) | Op::Store(access), Some(&address)) = (f.op(inst), f.operands(inst).last()) else { return };
    if let Some(align) = of_address(f, address).filter(|&align| align > access.align) {
        let access = Access { align, ..access };
        f.body.set_op(inst, if matches!(f.op(inst), Op::Load(_)) { Op::Load(access) } else { Op::Store(access) });
    }
}

/// `infer-alignment`: from the object that an address is in, and from its low bits.
pub fn infer_alignment(f: &mut Editor) {
    f.inst_list().into_iter().for_each(|inst| raise(f, inst, |f, address| Some(f.view().known_align_by_bits(address))));
}

/// The pointers of an assumption's `align` bundles, each with its alignment and how far past such an address it lies.
fn aligned_pointers(f: &Editor, assumption: Inst) -> Vec<(Value, Align, i64)> {
    let mut rest = &f.operands(assumption)[1..];
    let read = |&(tag, count): &(lanewright_ir::Name, u32)| {
        let inputs = rest.split_off(..count as usize).filter(|_| f.cx.name_bytes(tag) == b"align")?;
        let bytes = u32::try_from(f.cx.as_int(*inputs.get(1)?)?).ok().filter(|bytes| bytes.is_power_of_two())?;
        Some((inputs[0], Align::of(bytes.into()), inputs.get(2).map_or(Some(0), |&offset| f.cx.as_i64(offset))?))
    };
    f.call_info(assumption).into_iter().flat_map(|info| &info.bundles).filter_map(read).collect()
}

/// `alignment-from-assumptions`: from `__builtin_assume_aligned` and its like, in the code that they dominate.
pub fn align_by_assumptions(f: &mut Editor) {
    let dominators = f.dominators();
    let mut known = rustc_hash::FxHashMap::<Value, Vec<_>>::default();
    for &block in dominators.order() {
        for inst in f.insts(block).collect::<Vec<Inst>>() {
            if f.op(inst).intrinsic() == Some(Intrinsic::Assume) {
                for (pointer, align, excess) in aligned_pointers(f, inst) {
                    known.entry(pointer).or_default().push((block, align, excess));
                }
            }
            raise(f, inst, |f, address| {
                let address = f.view().address(address);
                let &(_, align, excess) =
                    known.get(&address.base)?.iter().rfind(|row| dominators.dominates(row.0, block))?;
                let steps = address.terms.iter().map(|term| term.scale).chain([address.offset.wrapping_add(excess)]);
                Some(steps.fold(align, |align, step| align.at_offset(step as u64)))
            });
        }
    }
}
