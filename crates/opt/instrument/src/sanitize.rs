//! `sanitize-accesses`: checks each access of the optimized code against AddressSanitizer's shadow memory.
//!
//! A quick test in line asks whether any shadow byte near the access is marked. Only then does a helper look at each
//! active lane exactly, name the lane and the line, and hand over to AddressSanitizer's own report.

use lanewright_cpu::{Arch, Os, Triple};
use lanewright_ir::{
    Align, BinOp, Body, Builder, CastOp, Constant, Context, Flags, GlobalId, Inst, IntPred, Intrinsic, Linkage,
    MdValue, Module, Op, Type, Value,
};
use std::collections::HashMap;

/// One shadow byte stands for this many bytes.
const GRANULE: u64 = 8;
const MAX_LANES: u32 = 64;
/// A longer access goes straight to the helper.
const MAX_QUICK_BYTES: u64 = 512;

struct Access {
    /// One, or one for each lane.
    address: Value,
    mask: Option<Value>,
    /// None for an access that has no lanes.
    lanes: Option<u32>,
    /// Of one lane.
    size: Value,
    is_write: bool,
}

fn accesses(cx: &Context, body: &Body, inst: Inst) -> Vec<Access> {
    let operand = |index| body.operand(inst, index);
    let of_value = |ty: Type, address, mask, is_write| {
        let is_whole = |count: &u32| *count <= MAX_LANES && cx.size_in_bits(cx.scalar_type(ty)).is_multiple_of(8);
        let lanes = cx.lanes(ty).filter(is_whole);
        let size = cx.int(Type::I64, cx.store_size(if lanes.is_some() { cx.scalar_type(ty) } else { ty })).into();
        let is_checkable = lanes.is_some() || Option::is_none(&mask);
        Vec::from_iter(is_checkable.then_some(Access { address, mask, lanes, size, is_write }))
    };
    let range =
        |index, is_write| Access { address: operand(index), mask: None, lanes: None, size: operand(2), is_write };
    match body.op(inst) {
        Op::Load(_) => of_value(body.type_of(inst), operand(0), None, false),
        Op::Store(_) => of_value(body.type_of(operand(0)), operand(1), None, true),
        Op::AtomicRmw(..) | Op::CmpXchg { .. } => of_value(body.type_of(operand(1)), operand(0), None, true),
        Op::Intrinsic(Intrinsic::MaskedLoad | Intrinsic::Gather, _) => {
            of_value(body.type_of(inst), operand(0), Some(operand(1)), false)
        }
        Op::Intrinsic(Intrinsic::MaskedStore | Intrinsic::Scatter, _) => {
            of_value(body.type_of(operand(0)), operand(1), Some(operand(2)), true)
        }
        Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) => vec![range(1, false), range(0, true)],
        Op::Intrinsic(Intrinsic::Memset, _) => vec![range(0, true)],
        _ => Vec::new(),
    }
}

/// Our own locals have no red zones, so there is nothing to find in them.
fn is_local(body: &Body, mut address: Value) -> bool {
    while let Some((Op::Gep(_), operands)) = body.definition(address) {
        address = operands[0];
    }
    matches!(body.definition(address), Some((Op::Alloca { .. }, _)))
}

/// A format for `dprintf` that takes the lane.
fn message(cx: &Context, body: &Body, inst: Inst, access: &Access) -> String {
    let place = body.location(inst).and_then(|node| cx.location(node)).map(|location| {
        let field = |node, label| cx.node_field(node, label);
        let file = match location.scope.and_then(|scope| field(scope, "file")) {
            Some(MdValue::Node(file)) => field(file, "filename"),
            _ => None,
        };
        let file = if let Some(MdValue::String(name)) = file { name } else { location.file };
        format!("{}:{}: ", cx.name_text(file).replace('%', "%%"), location.line)
    });
    let (verb, lane) = (if access.is_write { "write" } else { "read" }, access.lanes.map_or("", |_| " in lane %d"));
    format!("{}bad {verb}{lane}\n\0", place.unwrap_or_default())
}

pub fn sanitize_accesses(module: &mut Module) -> Result<(), String> {
    let target = Triple::parse(&module.triple);
    let shadow_offset: u64 = match (target.arch, target.os) {
        (Arch::X86_64, Os::Linux) => 0x7fff_8000,
        (Arch::Aarch64, Os::Linux) => 1 << 36,
        _ => return Err("`--sanitize=address` is for Linux on x86-64 and AArch64".into()),
    };
    let cx = module.cx.clone();
    let ids: Vec<GlobalId> = module.bodies.iter().map(|(id, _)| id).collect();
    let (helper, mut messages) = (define_helper(module), HashMap::<String, Constant>::new());
    for id in ids {
        let Some(mut body) = module.bodies.take(id) else { continue };
        let mut spill = None;
        // From the end, so that each split moves few instructions.
        for inst in body.all_insts().collect::<Vec<_>>().into_iter().rev() {
            for access in accesses(&cx, &body, inst) {
                if is_local(&body, access.address) {
                    continue;
                }
                let text = *messages.entry(message(&cx, &body, inst, &access)).or_insert_with_key(|text| {
                    let id = module.add_constant("lanewright.place", cx.bytes(text.as_bytes()));
                    module.address(id)
                });
                let mut b = Builder::before(&cx, &mut body, inst);
                let spill = *spill
                    .get_or_insert_with(|| b.entry_alloca(cx.array_type(Type::PTR, MAX_LANES.into()), Align::of(8)));
                let is_suspect = quick_test(&mut b, &access, shadow_offset);
                let block = b.body.block_of(inst);
                let (rest, slow) = (b.body.add_block_after(block), b.body.add_block());
                b.body.move_tail(inst, rest);
                b.move_to_end(block);
                b.cond_br(is_suspect, slow, rest);
                b.move_to_end(slow);
                call_helper(&mut b, &access, helper, spill, text);
                b.br(rest);
            }
        }
        module.bodies.put(id, body);
    }
    Ok(())
}

fn quick_test(b: &mut Builder, access: &Access, shadow_offset: u64) -> Value {
    let (cx, ty) = (b.cx, b.type_of(access.address));
    let count = if cx.is_vector(ty) { 1 } else { access.lanes.unwrap_or(1) };
    let bytes = cx.as_int(access.size).map(|size| size * u128::from(count));
    let Some(bytes) = bytes.filter(|&bytes| bytes <= MAX_QUICK_BYTES.into() && (bytes <= 8 || !cx.is_vector(ty)))
    else {
        return Value::TRUE;
    };
    let mut address = b.cast(CastOp::PtrToInt, access.address, cx.with_scalar(ty, Type::I64));
    if let Some(mask) = access.mask.filter(|_| !cx.is_vector(ty)) {
        // With no lane on the address may be anything, and not every address has a shadow.
        let is_used = b.any(mask);
        address = b.select(is_used, address, b.int(Type::I64, 0));
    }
    let granule = b.binary_int(BinOp::LShr, address, GRANULE.ilog2());
    let shadow = b.binary_int(BinOp::Add, granule, shadow_offset);
    let shadow = b.cast(CastOp::IntToPtr, shadow, ty);
    let marks = match access.mask.filter(|_| cx.is_vector(ty)) {
        Some(mask) => {
            let words = b.masked_load(shadow, Align::ONE, mask, cx.zero(cx.with_scalar(ty, Type::I32)).into());
            let all = b.intrinsic(Intrinsic::ReduceOr, Type::I32, &[words]);
            b.binary_int(BinOp::And, all, 0xffff)
        }
        None => b.load(cx.int_type(8 * ((bytes as u64).div_ceil(GRANULE) as u32 + 1)), shadow, Align::ONE),
    };
    b.icmp(IntPred::Ne, marks, b.int(b.type_of(marks), 0))
}

fn call_helper(b: &mut Builder, access: &Access, (helper, ty): (Constant, Type), spill: Value, text: Constant) {
    let cx = b.cx;
    let (size, count) = (b.resize(access.size, Type::I64, false), access.lanes.unwrap_or(1));
    let mut addresses = access.address;
    if count > 1 && !cx.is_vector(b.type_of(addresses)) {
        let stride = cx.as_i64(size).unwrap_or(0);
        let offsets = cx.int_vector(Type::I64, (0..count.into()).map(|lane: i64| lane * stride));
        addresses = b.gep(Flags::NONE, Type::I8, addresses, &[offsets.into()]);
    }
    b.store(addresses, spill, Align::of(8));
    let lanes = match access.mask {
        Some(mask) => b.cast(CastOp::BitCast, mask, cx.int_type(count)),
        None => b.int(cx.int_type(count), -1),
    };
    let lanes = b.resize(lanes, Type::I64, false);
    b.call(ty, helper.into(), &[spill, lanes, size, cx.bool(access.is_write).into(), text.into()]);
}

/// Takes the addresses, a bit for each active lane, a lane's size, whether it writes, and the message's format.
fn define_helper(module: &mut Module) -> (Constant, Type) {
    let cx = module.cx.clone();
    let mut declare = |name, result, parameters: &[Type], variadic| {
        let ty = cx.function_type(result, parameters, variadic);
        let id = module.declare_function(name, ty);
        (ty, Value::from(module.address(id)))
    };
    let region = [Type::PTR, Type::I64];
    let find_poison = declare("__asan_region_is_poisoned", Type::PTR, &region, false);
    let reports =
        ["__asan_report_store_n", "__asan_report_load_n"].map(|name| declare(name, Type::VOID, &region, false));
    let print = declare("dprintf", Type::I32, &[Type::I32, Type::PTR], true);

    let parameters = [Type::PTR, Type::I64, Type::I64, Type::I1, Type::PTR];
    let [addresses, lanes, size, is_write, format] = [0, 1, 2, 3, 4].map(Value::argument);
    let mut body = Body::new(&cx, &parameters);
    let [entry, head, test, report, done] = [(); 5].map(|()| body.add_block());
    let mut b = Builder::at_end(&cx, &mut body, entry);
    b.br(head);
    b.move_to_end(head);
    let left = b.phi(head, Type::I64, &[(entry, lanes)]);
    let is_finished = b.icmp(IntPred::Eq, left.into(), b.int(Type::I64, 0));
    b.cond_br(is_finished, done, test);

    b.move_to_end(test);
    let lane = b.intrinsic(Intrinsic::Cttz, Type::I64, &[left.into(), Value::TRUE]);
    let below = b.binary_int(BinOp::Add, left.into(), -1);
    let later = b.binary(BinOp::And, left.into(), below);
    b.body.add_entry(left, test, later);
    let slot = b.gep(Flags::NONE, Type::PTR, addresses, &[lane]);
    let address = b.load(Type::PTR, slot, Align::of(8));
    let poisoned = b.call(find_poison.0, find_poison.1, &[address, size]).into();
    let is_clean = b.icmp(IntPred::Eq, poisoned, cx.zero(Type::PTR).into());
    b.cond_br(is_clean, head, report);

    b.move_to_end(report);
    let (standard_error, lane) = (b.int(Type::I32, 2), b.resize(lane, Type::I32, false));
    b.call(print.0, print.1, &[standard_error, format, lane]);
    let reporter = b.select(is_write, reports[0].1, reports[1].1);
    b.call(reports[0].0, reporter, &[poisoned, size]);
    b.br(done);
    b.move_to_end(done);
    b.ret(None);

    let ty = cx.function_type(Type::VOID, &parameters, false);
    let id = module.declare_function("lanewright.sanitize", ty);
    module.globals[id].linkage = Linkage::Internal;
    module.set_body(id, Some(body));
    (module.address(id), ty)
}
