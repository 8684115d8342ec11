//! An access under a mask of one lane, as in `foreach_active`, is an access of a scalar.

use crate::access::LaneAccess;
use crate::addresses::Scratch;
use crate::indexed::Indexed;
use lanewright_analysis::View;
use lanewright_ir::{Flags, Inst, IntPred, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;

/// The number that the mask compares with each lane's.
fn only_lane(f: View, mask: Value) -> Option<Value> {
    let (Op::ICmp(IntPred::Eq), &[lane, numbers]) = f.definition(mask)? else { return None };
    let mut numbers = (0..).zip(f.cx.members(numbers.as_constant()?)?);
    f.as_splat(lane).filter(|_| numbers.all(|(own, number)| f.cx.as_int(number) == Some(own)))
}

fn lower(f: &mut Editor, inst: Inst, scratch: &mut Scratch) -> Option<()> {
    let (is_store, address, mask, values) = match (f.op(inst).intrinsic()?, f.operands(inst)) {
        (Intrinsic::MaskedLoad | Intrinsic::Gather, &[address, mask, values]) => (false, address, mask, values),
        (Intrinsic::MaskedStore | Intrinsic::Scatter, &[values, address, mask]) => (true, address, mask, values),
        _ => return None,
    };
    let (cx, lane, lanes) = (f.cx, only_lane(f.view(), mask)?, f.cx.lanes(f.type_of(values))?);
    let element = cx.scalar_type(f.type_of(values));
    let size = Some(cx.alloc_size(element)).filter(|&size| size <= 8 && 8 * size == cx.size_in_bits(element))?;
    (cx.scalar_type(f.type_of(address)) == Type::PTR).then_some(())?;
    let table = LaneAccess::with_footprint(f, inst)
        .and_then(|(access, footprint)| Some(Indexed::of(f, &access, &footprint)?.wrapping(f, &access)));
    let align = f.argument_align(inst, usize::from(is_store)).at_offset(size);
    let mut b = f.before(inst);
    let lane = b.resize(lane, Type::I64, false);
    let own = match table {
        Some(table) => {
            let index = b.extract_element(table.indices, lane);
            b.gep(Flags::NONE, table.step(&b), table.base, &[index])
        }
        None if cx.is_vector(b.type_of(address)) => b.extract_element(address, lane),
        None => b.gep(Flags::NONE, element, address, &[lane]),
    };
    let (is_on, harmless) = (b.icmp(IntPred::Ult, lane, b.int(Type::I64, lanes)), scratch.slot(&mut b, is_store, size));
    let pointer = b.select(is_on, own, harmless);
    if is_store {
        let value = b.extract_element(values, lane);
        b.store(value, pointer, align);
    } else {
        let value = b.load(element, pointer, align);
        let loaded = b.splat(value, lanes);
        let result = if cx.is_undef_or_poison(values) { loaded } else { b.select(mask, loaded, values) };
        f.body.replace_uses(inst, result);
    }
    f.erase_with_operands(inst);
    Some(())
}

pub(crate) fn access_single_lanes(f: &mut Editor, scratch: &mut Scratch) {
    for inst in f.inst_list() {
        if f.is_placed(inst) {
            lower(f, inst, scratch);
        }
    }
}
