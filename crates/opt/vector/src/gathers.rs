//! `lower-gathers`: gives the gathers and scatters that remain the form that is quickest on the CPU.
//!
//! Addresses become one base and 32-bit indices. A small table is loaded whole and permuted. Where the CPU has no such
//! instruction, the lanes go one by one without branches: an inactive lane is pointed at a scratch slot.
//!
//! `index-gathers` stops at the indices, for C++, whose helpers choose the instructions.

use crate::lane_address::{LaneAccess, LaneAddress, Term};
use lanewright_cpu::Feature;
use lanewright_ir::{Align, BinOp, Builder, CastOp, Flags, Inst, Intrinsic, Type, Value};
use lanewright_transform::Editor;

/// Lane `i` is at `base + scale * indices[i]`.
pub(crate) struct Indexed {
    pub base: Value,
    pub indices: Value,
    pub scale: i64,
}

pub(crate) fn indexed(f: &mut Editor, access: &LaneAccess, address: &LaneAddress) -> Option<Indexed> {
    let (cx, first) = (f.cx, address.constants[0]);
    let (ty, has_steps) =
        (cx.vector_type(Type::I32, access.lanes), address.constants.iter().any(|&constant| constant != first));
    if let (&[Term { value, is_signed, scale: scale @ (1 | 2 | 4 | 8) }], false) =
        (&address.varying[..], has_steps || address.wraps)
        && cx.int_bits(f.type_of(value)).is_some_and(|bits| bits + u32::from(!is_signed) <= 32)
    {
        let mut b = f.before(access.inst);
        return Some(Indexed {
            base: address.scalar_pointer(&mut b, first),
            indices: b.resize(value, ty, is_signed),
            scale,
        });
    }
    (f.gang().is_some_and(|gang| gang.has_32_bit_offsets) && !address.is_wide).then_some(())?;
    // A small constant, such as a member's offset, goes on the base, so that the members share their indices.
    let peeled = if first.unsigned_abs() < 4096 { first } else { 0 };
    let terms = || address.uniform.iter().chain(&address.varying);
    let bits = terms()
        .map(|term| term.scale)
        .chain(address.constants.iter().map(|constant| constant.wrapping_sub(peeled)))
        .fold(8, |bits, bytes| bits | bytes);
    let scale = 1i64 << bits.trailing_zeros();
    let mut b = f.before(access.inst);
    let mut indices = Value::from(
        cx.int_vector(Type::I32, address.constants.iter().map(|constant| constant.wrapping_sub(peeled) / scale)),
    );
    for term in terms() {
        let mut value = b.resize(term.value, cx.with_scalar(b.type_of(term.value), Type::I32), term.is_signed);
        if term.scale != scale {
            value = b.binary_int(BinOp::Mul, value, term.scale / scale);
        }
        let value = if cx.is_vector(b.type_of(value)) { value } else { b.splat(value, access.lanes) };
        indices = if cx.is_zero(indices) { value } else { b.binary(BinOp::Add, value, indices) };
    }
    Some(Indexed { base: b.offset(Flags::NONE, address.base, peeled), indices, scale })
}

impl Indexed {
    pub fn step(&self, b: &Builder) -> Type {
        b.cx.int_type(8 * self.scale as u32)
    }

    pub fn pointers(&self, b: &mut Builder) -> Value {
        b.gep(Flags::NONE, self.step(b), self.base, &[self.indices])
    }
}

fn set_pointers(f: &mut Editor, access: &LaneAccess, pointers: Value) {
    f.body.set_operand(access.inst, usize::from(access.is_store), pointers);
    f.erase_if_dead(access.pointers);
}

/// A gather from no more elements than a register holds, all of which can be read.
fn from_small_table(f: &mut Editor, access: &LaneAccess, table: &Indexed) -> Option<Value> {
    let (view, cx, LaneAccess { lanes, size, align, element, .. }) = (f.view(), f.cx, *access);
    (!access.is_store
        && size == 4
        && table.scale == 4
        && f.cpu().has(Feature::Avx2)
        && 32 * lanes <= f.cpu().register_bits())
    .then_some(())?;
    let by_range = view.range(table.indices).filter(|range| range.least >= 0).map(|range| range.most as u64 + 1);
    let count = by_range.into_iter().chain(view.object_size(table.base).map(|bytes| bytes / 4)).min()?;
    ((1..=u64::from(lanes)).contains(&count) && view.is_dereferenceable(table.base, 4 * count, align)).then_some(())?;
    let mut b = f.before(access.inst);
    let entries = b.load(cx.vector_type(element, count as u32), table.base, align);
    let padded = b.swizzle(entries, &Vec::from_iter((0..lanes).map(|lane| lane.min(count as u32 - 1))));
    Some(b.intrinsic(Intrinsic::Permute, b.type_of(padded), &[padded, table.indices]))
}

fn lane_by_lane(
    b: &mut Builder,
    access: &LaneAccess,
    mut pointer: impl FnMut(&mut Builder, u32) -> Value,
) -> Option<Value> {
    let mut loaded = Value::from(b.cx.poison(b.type_of(access.values)));
    for lane in 0..access.lanes {
        let pointer = pointer(b, lane);
        if access.is_store {
            let value = b.extract_lane(access.values, lane);
            b.store(value, pointer, access.align);
        } else {
            let value = b.load(access.element, pointer, access.align);
            loaded = b.insert_lane(loaded, value, lane);
        }
    }
    (!access.is_store).then_some(loaded)
}

fn has_instruction(f: &Editor, access: &LaneAccess) -> bool {
    if access.is_store { f.cpu().has_scatter(access.size as u64) } else { f.cpu().has_gather(access.size as u64) }
}

fn lower(f: &mut Editor, inst: Inst, scratch: &mut Option<Value>) -> Option<()> {
    let (cx, access) = (f.cx, LaneAccess::of(f, inst)?);
    let (address, is_all_on) = (LaneAddress::of(f, &access), cx.is_all_ones(access.mask));
    if let Some(address) = address.as_ref().filter(|address| is_all_on && address.varying.is_empty()) {
        let mut b = f.before(inst);
        let origin = address.scalar_pointer(&mut b, address.constants[0]);
        let loaded = lane_by_lane(&mut b, &access, |b, lane| {
            b.offset(Flags::NONE, origin, address.constants[lane as usize].wrapping_sub(address.constants[0]))
        });
        access.finish(f, loaded);
        return Some(());
    }
    let indexed = address.and_then(|address| indexed(f, &access, &address));
    if let Some(loaded) = indexed.as_ref().and_then(|table| from_small_table(f, &access, table)) {
        access.finish(f, Some(loaded));
        return Some(());
    }
    let is_native = has_instruction(f, &access);
    let can_read_first =
        |table: &Indexed| !access.is_store && f.view().is_dereferenceable(table.base, access.size as u64, access.align);
    let has_safe_index = is_all_on || indexed.as_ref().is_some_and(can_read_first);
    let mut b = f.before(inst);
    let loaded = match &indexed {
        Some(table) if has_safe_index && !is_native => {
            let indices = b.select(access.mask, table.indices, b.int(b.type_of(table.indices), 0));
            lane_by_lane(&mut b, &access, |b, lane| {
                let index = b.extract_lane(indices, lane);
                b.gep(Flags::NONE, table.step(b), table.base, &[index])
            })
        }
        _ => {
            let mut pointers = indexed.map_or(access.pointers, |table| table.pointers(&mut b));
            if is_native {
                set_pointers(f, &access, pointers);
                return Some(());
            }
            if !is_all_on {
                let slot = *scratch.get_or_insert_with(|| b.entry_alloca(Type::I128, Align::of(16)));
                let slot = b.cast(CastOp::AddrSpaceCast, slot, cx.scalar_type(b.type_of(pointers)));
                let slots = b.splat(slot, access.lanes);
                pointers = b.select(access.mask, pointers, slots);
            }
            lane_by_lane(&mut b, &access, |b, lane| b.extract_lane(pointers, lane))
        }
    };
    access.finish(f, loaded);
    Some(())
}

pub fn lower_gathers(f: &mut Editor) {
    let mut scratch = None;
    for inst in LaneAccess::all(f) {
        if f.is_placed(inst) {
            lower(f, inst, &mut scratch);
        }
    }
}

pub fn index_gathers(f: &mut Editor) {
    for inst in LaneAccess::all(f) {
        if f.is_placed(inst)
            && let Some(access) = LaneAccess::of(f, inst)
            && let Some(address) = LaneAddress::of(f, &access)
            && let Some(table) = indexed(f, &access, &address)
        {
            let pointers = table.pointers(&mut f.before(inst));
            set_pointers(f, &access, pointers);
        }
    }
}
