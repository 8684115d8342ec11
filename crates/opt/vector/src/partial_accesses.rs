//! `lower-masked-accesses`: a masked load or store that the CPU lacks becomes a plain one if all lanes are on, and
//! otherwise a loop over the active lanes. The code generator would make a branch for each lane. On any CPU, one
//! whose first lanes are known to be the active ones becomes a shorter plain one.
//!
//! On x86 a load is also plain if it stays in one page and has a lane on, since it then cannot fault.

use crate::edges::{is_usually_full, try_plain_store};
use lanewright_ir::{Access, Align, BinOp, CastOp, Flags, Inst, IntPred, Intrinsic, List, Op, Type, Value};
use lanewright_transform::Editor;

const PAGE_BYTES: u64 = 4096;
/// How often a load is taken to be in one page, and how often not.
const WEIGHTS: [u64; 2] = [64, 1];

/// How many lanes are on, if they are the first ones and one instruction can move them.
fn active_prefix(f: &Editor, mask: Value) -> Option<u32> {
    let lanes = f.cx.members(mask.as_constant()?)?;
    let count = lanes.iter().take_while(|&&lane| f.cx.is_all_ones(lane)).count();
    (count.is_power_of_two() && lanes[count..].iter().all(|&lane| f.cx.is_zero(lane))).then_some(count as u32)
}

fn lower(f: &mut Editor, inst: Inst) -> Option<()> {
    let (is_store, pointer, mask, values) = match (f.op(inst).intrinsic()?, f.operands(inst)) {
        (Intrinsic::MaskedLoad, &[pointer, mask, values]) => (false, pointer, mask, values),
        (Intrinsic::MaskedStore, &[values, pointer, mask]) => (true, pointer, mask, values),
        _ => return None,
    };
    let (cx, cpu, ty, align) = (f.cx, *f.cpu(), f.type_of(values), f.argument_align(inst, usize::from(is_store)));
    let (element, lanes) = (cx.scalar_type(ty), cx.lanes(ty).filter(|lanes| (4..=64).contains(lanes))?);
    let size = Some(cx.alloc_size(element)).filter(|&size| 8 * size == cx.size_in_bits(element))?;
    if let Some(count) = active_prefix(f, mask) {
        let mut b = f.before(inst);
        if is_store {
            let short = b.swizzle(values, &Vec::from_iter(0..count));
            b.store(short, pointer, align);
        } else {
            let short = b.load(cx.vector_type(element, count), pointer, align);
            let padded = b.swizzle(
                short,
                &Vec::from_iter((0..lanes).map(|lane| if lane < count { lane } else { List::POISON_LANE })),
            );
            let result = if cx.is_poison(values) { padded } else { b.select(mask, padded, values) };
            b.body.replace_uses(inst, result);
        }
        f.body.erase(inst);
        return Some(());
    }
    let is_native = cpu.has_masked_access(size);
    if is_native && is_store && !cpu.has_mask_registers() && f.goal.is_speed() && is_usually_full(f.view(), mask) {
        try_plain_store(f, inst);
    }
    (!is_native && !mask.is_constant() && !cx.layout().is_big_endian()).then_some(())?;

    let (head, location) = (f.block_of(inst), f.location(inst));
    let join = f.split_block(inst);
    f.body.erase(f.terminator(head));
    let [end, each, some, all] = [(); 4].map(|()| f.body.add_block_after(head));
    let within_page = (!is_store && cpu.triple.is_x86()).then(|| [(); 2].map(|()| f.body.add_block_after(all)));
    let within_page = within_page.map(|[read, test]| [test, read]);
    let (lane_align, slot_align) = (align.at_offset(size), Align::of(size));
    let mut b = f.at_end(head);
    b.location = location;
    let packed = b.cast(CastOp::BitCast, mask, cx.int_type(lanes));
    let is_all = b.icmp(IntPred::Eq, packed, b.int(b.type_of(packed), -1));
    b.cond_br(is_all, all, within_page.map_or(some, |[test, _]| test));

    b.move_to_end(all);
    let whole = if is_store { b.store(values, pointer, align).into() } else { b.load(ty, pointer, align) };
    b.br(join);

    // What inactive lanes hold goes into arithmetic, where a stale subnormal is slow.
    let inactive = if cx.is_undef_or_poison(values) { cx.zero(ty).into() } else { values };
    let mut results = vec![(all, whole)];
    let mut page_branch = None;
    if let Some([test, read]) = within_page {
        b.move_to_end(test);
        let address = b.cast(CastOp::PtrToInt, pointer, Type::I32);
        let in_page = b.binary_int(BinOp::And, address, PAGE_BYTES as i64 - 1);
        let fits = b.icmp(IntPred::Ule, in_page, b.int(Type::I32, PAGE_BYTES - cx.store_size(ty)));
        let is_any = b.icmp(IntPred::Ne, packed, b.int(b.type_of(packed), 0));
        // The address of no lane may be poison.
        let is_safe = b.logical_and(is_any, fits);
        page_branch = Some(b.cond_br(is_safe, read, some));
        b.move_to_end(read);
        // It may pass the end of its object, from which no pass may conclude anything.
        let wide = b.insert(Op::Load(Access { volatile: true, ..Access::plain(lane_align) }), ty, &[pointer]);
        results.push((read, b.select(mask, wide.into(), inactive)));
        b.br(join);
    }

    b.move_to_end(some);
    let (slot, bits) = (b.entry_alloca(ty, slot_align), b.resize(packed, Type::I64, false));
    b.store(inactive, slot, slot_align);
    let is_any = b.icmp(IntPred::Ne, bits, b.int(Type::I64, 0));
    b.cond_br(is_any, each, end);

    b.move_to_end(each);
    let left = b.phi(each, Type::I64, &[(some, bits)]);
    let lane = b.intrinsic(Intrinsic::Cttz, Type::I64, &[left.into(), Value::TRUE]);
    let sides = [(pointer, lane_align), (slot, slot_align)]
        .map(|(base, align)| (b.gep(Flags::NONE, element, base, &[lane]), align));
    let (from, to) = (sides[usize::from(is_store)], sides[usize::from(!is_store)]);
    let value = b.load(element, from.0, from.1);
    b.store(value, to.0, to.1);
    let below = b.binary_int(BinOp::Add, left.into(), -1);
    let rest = b.binary(BinOp::And, left.into(), below);
    b.body.add_entry(left, each, rest);
    let is_more = b.icmp(IntPred::Ne, rest, b.int(Type::I64, 0));
    b.cond_br(is_more, each, end);

    b.move_to_end(end);
    if !is_store {
        results.push((end, b.load(ty, slot, slot_align)));
        let result = b.phi(join, ty, &results);
        b.body.replace_uses(inst, result);
    }
    b.br(join);
    page_branch.into_iter().for_each(|branch| f.set_branch_weights(branch, &WEIGHTS));
    f.body.erase(inst);
    Some(())
}

/// Only those whose first lanes are the active ones. A short vector on the stack is then accessed whole.
pub(crate) fn shorten_masked_accesses(f: &mut Editor) {
    let has_constant_mask = |&inst: &Inst| match f.op(inst).intrinsic() {
        Some(Intrinsic::MaskedLoad) => f.operand(inst, 1).is_constant(),
        Some(Intrinsic::MaskedStore) => f.operand(inst, 2).is_constant(),
        _ => false,
    };
    f.all_insts().filter(has_constant_mask).collect::<Vec<_>>().into_iter().for_each(|inst| _ = lower(f, inst));
}

pub fn lower_masked_accesses(f: &mut Editor) {
    if f.gang().is_some() {
        // Splitting a block moves what follows, so the last go first.
        f.inst_list().into_iter().rev().for_each(|inst| _ = lower(f, inst));
    }
}
