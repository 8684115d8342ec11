//! Rewrites the forms that LLVM 22's code generator gets wrong. On x86:
//!
//! - For bits from 17 up of a 64-bit product of 16-bit numbers, it takes the upper half of a 16-bit product, and then
//!   shifts in zeros or gives `undef`. The product goes behind a fence.
//! - On AVX-512 it merges a truncation into a masked store. If it then finds that one lane of a register is on, it
//!   stores that lane untruncated. The values go behind a fence.
//! - It joins the halves of a compress that is wider than a register with an aligned store to an unaligned address.
//!   Each register gets a compress of its own.
//! - It does the same, or traps, with a compress of 8 or 16 bits that no instruction does. That becomes one of 32 bits.
//! - Without SSE4.1 it rounds with `roundeven`, which few C libraries have. ISPC code gets `rint`.
//!
//! LLVM finds truncations, narrow values and constant masks of its own, so all that could be affected is fenced. A
//! fence costs no instruction. The trials `masked/` and `generated/` look for more.

use crate::Emit;
use lanewright_cpu::{Cpu, Feature};
use lanewright_ir::{
    Align, BinOp, Body, Builder, CastOp, Context, Flags, Gang, Inst, Intrinsic, Module, Op, Type, Value,
};
use lanewright_native::Machine;

pub fn avoid(module: &mut Module, machine: &Machine, emit: Emit) {
    if emit == Emit::Cpp {
        return;
    }
    let cx = module.cx.clone();
    let machine_cpu = Cpu::new(&machine.triple, &machine.cpu, &machine.features);
    for id in module.globals.ids().collect::<Vec<_>>() {
        let Some(attrs) = module.globals[id].function().map(|function| function.attrs.function) else { continue };
        let has_own = cx.text_attr(attrs, "target-features").is_some();
        let cpu = if has_own { Cpu::of_function(&cx, &machine.triple, attrs) } else { machine_cpu };
        if !cpu.has(Feature::Sse2) {
            continue;
        }
        let Some(mut body) = module.bodies.take(id) else { continue };
        let register_bits = if cx.text_attr(attrs, "min-legal-vector-width").is_some() { 256 } else { 512 };
        for inst in body.all_insts().collect::<Vec<_>>() {
            let op = body.op(inst);
            // A scatter may yet become a masked store.
            let is_store =
                matches!(op.intrinsic(), Some(Intrinsic::MaskedStore | Intrinsic::Scatter)) && cpu.has_mask_registers();
            if is_store && is_narrow(&cx, &body, body.operand(inst, 0)) || shifts_narrow_product(&cx, &body, inst) {
                let value = body.operand(inst, 0);
                let fenced = fence(&mut Builder::before(&cx, &mut body, inst), module, value);
                body.set_operand(inst, 0, fenced);
            } else if op.intrinsic() == Some(Intrinsic::Compress) && cpu.has_mask_registers() {
                let [values, mask] = [0, 1].map(|index| body.operand(inst, index));
                let b = &mut Builder::before(&cx, &mut body, inst);
                let packed = legal_compress(b, values, mask, cpu.has(Feature::Avx512vbmi2), register_bits);
                body.replace(inst, packed);
            } else if op.intrinsic() == Some(Intrinsic::RoundEven)
                && !cpu.has(Feature::Sse41)
                && Gang::of(&cx, attrs).is_some()
            {
                let (ty, value) = (body.type_of(inst), body.operand(inst, 0));
                let rounded = Builder::before(&cx, &mut body, inst).intrinsic(Intrinsic::Rint, ty, &[value]);
                body.replace(inst, rounded);
            }
        }
        module.bodies.put(id, body);
    }
}

/// On RISC-V a vector on the stack has a word for each lane, yet LLVM takes that place as the variable that the argument
/// is stored to. Only x86 is known to guard against it, so elsewhere a frozen copy is stored.
pub fn copy_stored_arguments(module: &mut Module, machine: &Machine) {
    if Cpu::new(&machine.triple, &machine.cpu, &machine.features).has(Feature::Sse2) {
        return;
    }
    let cx = module.cx.clone();
    for id in module.globals.ids().collect::<Vec<_>>() {
        let Some(mut body) = module.bodies.take(id) else { continue };
        for store in body.all_insts().filter(|&inst| matches!(body.op(inst), Op::Store(..))).collect::<Vec<_>>() {
            let value = body.operand(store, 0);
            let is_argument = value.as_inst().is_none() && !value.is_constant();
            if is_argument && cx.is_vector(body.type_of(value)) {
                let copy = Builder::before(&cx, &mut body, store).freeze(value);
                body.set_operand(store, 0, copy);
            }
        }
        module.bodies.put(id, body);
    }
}

/// Whether the value could turn out to be a truncation.
fn is_narrow(cx: &Context, body: &Body, value: Value) -> bool {
    !value.is_constant() && matches!(cx.int_bits(body.type_of(value)), Some(8 | 16 | 32))
}

/// Whether it shifts 64-bit lanes down by more than 16, and they are products whose factors may fit in 16 bits.
fn shifts_narrow_product(cx: &Context, body: &Body, inst: Inst) -> bool {
    let (Op::Binary(BinOp::LShr | BinOp::AShr), &[product, count]) = (body.op(inst), body.operands(inst)) else {
        return false;
    };
    let Some((Op::Binary(BinOp::Mul), factors)) = body.definition(product) else { return false };
    let may_fit = |&factor: &Value| cx.as_i64(factor).is_none_or(|known| (-0x8000..0x10000).contains(&known));
    let ty = body.type_of(inst);
    cx.is_vector(ty)
        && cx.int_bits(ty) == Some(64)
        && cx.as_int(count).is_some_and(|count| count > 16)
        && factors.iter().all(may_fit)
}

/// The same integers, of which LLVM knows nothing. The fence is for floats only, so they pass as those, padded to 128
/// bits.
fn fence(b: &mut Builder, module: &mut Module, values: Value) -> Value {
    let (cx, ty) = (b.cx, b.type_of(values));
    let (Some(bits), Some(lanes)) = (cx.int_bits(ty), cx.lanes(ty)) else { return values };
    let padded_lanes = lanes.next_multiple_of(128 / bits);
    let padded = b.swizzle(values, &Vec::from_iter((0..padded_lanes).map(|lane| lane % lanes)));
    let count = padded_lanes * bits / 32;
    let float_type = cx.vector_type(Type::FLOAT, count);
    let fence_type = cx.function_type(float_type, &[float_type], false);
    let fence = module.declare_function(&format!("llvm.arithmetic.fence.v{count}f32"), fence_type);
    let floats = b.cast(CastOp::BitCast, padded, float_type);
    let fenced = b.call(fence_type, module.address(fence).into(), &[floats]);
    let fenced = b.cast(CastOp::BitCast, fenced.into(), b.type_of(padded));
    b.swizzle(fenced, &Vec::from_iter(0..lanes))
}

/// Only the forms that are one instruction are left to LLVM. `has_narrow` says whether 8 and 16 bits have one.
fn legal_compress(b: &mut Builder, values: Value, mask: Value, has_narrow: bool, register_bits: u64) -> Value {
    let (cx, ty) = (b.cx, b.type_of(values));
    let (element, lanes) = (cx.scalar_type(ty), cx.lanes(ty).unwrap_or(1));
    let bits = cx.size_in_bits(element);
    if bits < 32 && (!has_narrow || cx.size_in_bits(ty) < 128) {
        let integers = b.cast(CastOp::BitCast, values, cx.with_scalar(ty, cx.int_type(bits as u32)));
        let wide = b.resize(integers, cx.with_scalar(ty, Type::I32), false);
        let packed = legal_compress(b, wide, mask, has_narrow, register_bits);
        let narrow = b.resize(packed, b.type_of(integers), false);
        return b.cast(CastOp::BitCast, narrow, ty);
    }
    let per_register = (register_bits / bits) as u32;
    if lanes <= per_register || !lanes.is_power_of_two() || !per_register.is_power_of_two() {
        return b.intrinsic(Intrinsic::Compress, ty, &[values, mask]);
    }
    // Each register's active lanes are stored where those of the one before end.
    let align = Align::of(cx.alloc_size(element));
    let slot = b.entry_alloca(ty, align);
    let mut filled: Value = b.int(Type::I32, 0);
    for first in (0..lanes).step_by(per_register as usize) {
        let part = Vec::from_iter(first..first + per_register);
        let [values, mask] = [values, mask].map(|whole| b.swizzle(whole, &part));
        let packed = b.intrinsic(Intrinsic::Compress, b.type_of(values), &[values, mask]);
        let end = b.gep(Flags::NONE, element, slot, &[filled]);
        b.store(packed, end, align);
        let bits = b.cast(CastOp::BitCast, mask, cx.int_type(per_register));
        let count = b.intrinsic(Intrinsic::Ctpop, b.type_of(bits), &[bits]);
        let count = b.resize(count, Type::I32, false);
        filled = b.binary(BinOp::Add, filled, count);
    }
    b.load(ty, slot, align)
}
