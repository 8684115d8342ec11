//! The primitives that the standard library is written over.

use crate::Purpose;
use crate::emitter::Emitter;
use crate::shape::Val;
use lanewright_ir::{self as ir, Access, Align, BinOp, CastOp, Intrinsic, MdValue, Name, Op, Ordering, RmwOp, Value};
use lanewright_sema::primitives::Primitive;
use lanewright_sema::tree::{Expr, ExprKind};
use lanewright_sema::types::{Rate, Type};
use lanewright_sema::{BinaryOp, Scalar};
use lanewright_target::Arch;

/// FTZ and DAZ of MXCSR, and FZ of FPCR or FPSCR.
const X86_FLUSH_BITS: u32 = 0x8040;
const ARM_FLUSH_BIT: u32 = 1 << 24;

/// Chooses among what suits unsigned integers, signed integers and floats.
fn by_class<T: Copy>(scalar: Scalar, choices: [T; 3]) -> T {
    choices[if scalar.is_float() { 2 } else { usize::from(scalar.is_signed()) }]
}

/// The intrinsic that takes just the primitive's arguments.
fn direct_intrinsic(primitive: Primitive, scalar: Scalar) -> Option<Intrinsic> {
    use Intrinsic::*;
    let integers = |unsigned, signed| by_class(scalar, [Some(unsigned), Some(signed), None]);
    match primitive {
        Primitive::Sqrt => Some(Sqrt),
        Primitive::Abs if scalar.is_float() => Some(Fabs),
        Primitive::Floor => Some(Floor),
        Primitive::Ceil => Some(Ceil),
        Primitive::Trunc => Some(Trunc),
        Primitive::RoundEven => Some(RoundEven),
        Primitive::Fma => Some(Fma),
        Primitive::CopySign => Some(CopySign),
        Primitive::RcpEstimate => Some(RcpEstimate),
        Primitive::RsqrtEstimate => Some(RsqrtEstimate),
        Primitive::CountOnes => Some(Ctpop),
        Primitive::Min => integers(UMin, SMin),
        Primitive::Max => integers(UMax, SMax),
        Primitive::SaturatingAdd => integers(UAddSat, SAddSat),
        Primitive::SaturatingSub => integers(USubSat, SSubSat),
        Primitive::Permute => Some(Permute),
        Primitive::Compress => Some(Compress),
        Primitive::Any | Primitive::ReduceOr => Some(ReduceOr),
        Primitive::ReduceAdd => integers(ReduceAdd, ReduceAdd),
        Primitive::ReduceMin => integers(ReduceUMin, ReduceSMin),
        Primitive::ReduceMax => integers(ReduceUMax, ReduceSMax),
        Primitive::ReduceAnd => Some(ReduceAnd),
        Primitive::ReduceXor => Some(ReduceXor),
        Primitive::Clock => Some(ReadCycleCounter),
        Primitive::Assume => Some(Assume),
        Primitive::IsConstant => Some(IsConstant),
        _ => None,
    }
}

fn atomic_operation(primitive: Primitive, scalar: Scalar) -> Option<RmwOp> {
    use RmwOp::*;
    let choices = match primitive {
        Primitive::AtomicAdd => [Add, Add, FAdd],
        Primitive::AtomicSub => [Sub, Sub, FSub],
        Primitive::AtomicMin => [UMin, Min, FMin],
        Primitive::AtomicMax => [UMax, Max, FMax],
        Primitive::AtomicAnd => [And; 3],
        Primitive::AtomicOr => [Or; 3],
        Primitive::AtomicXor => [Xor; 3],
        Primitive::AtomicSwap => [Xchg; 3],
        _ => return None,
    };
    Some(by_class(scalar, choices))
}

fn sequential(align: Align) -> Access {
    Access { ordering: Ordering::SeqCst, ..Access::plain(align) }
}

/// What `__streaming_load` and `__streaming_store` ask of their address.
fn streaming_align(cx: &ir::Context, ty: ir::Type) -> Align {
    if cx.is_vector(ty) { Align::of(cx.store_size(ty).min(32)) } else { cx.abi_align(ty) }
}

impl Emitter<'_, '_> {
    pub fn primitive(&mut self, primitive: Primitive, sources: &[Expr], ty: Type) -> Val {
        if let [Expr { kind: ExprKind::String(name), .. }, operands @ ..] = sources {
            let operands: Vec<Value> = operands.iter().map(|operand| self.value(operand).one()).collect();
            return Val::One(self.call_libm(&String::from_utf8_lossy(name), &operands, ty));
        }
        let arguments: Vec<Value> = sources.iter().map(|source| self.value(source).one()).collect();
        let result = if ty.is_void() { ir::Type::VOID } else { self.unit.register_type(ty) };
        let scalar = self.unit.types.representation(ty).unwrap_or(Scalar::Uint64);
        let value = if let Some(intrinsic) = direct_intrinsic(primitive, scalar) {
            self.b.intrinsic(intrinsic, result, &arguments)
        } else if let Some(op) = atomic_operation(primitive, scalar) {
            self.b.insert(Op::AtomicRmw(op, sequential(self.unit.alignment(ty, None))), result, &arguments).into()
        } else {
            self.composite(primitive, &arguments, scalar, result, sources.last().map_or(ty, |last| last.ty))
        };
        if ty.is_void() { Val::VOID } else { Val::One(value) }
    }

    /// `scalar` and `result` describe the result; `last` is the type of the last argument.
    fn composite(
        &mut self,
        primitive: Primitive,
        arguments: &[Value],
        scalar: Scalar,
        result: ir::Type,
        last: Type,
    ) -> Value {
        let cx = self.b.cx;
        match (primitive, arguments) {
            (Primitive::Abs, &[x]) if scalar.is_signed() => {
                self.b.intrinsic(Intrinsic::Abs, result, &[x, Value::FALSE])
            }
            (Primitive::Abs, &[x]) => x,
            (Primitive::LeadingZeros, &[x]) => self.b.intrinsic(Intrinsic::Ctlz, result, &[x, Value::FALSE]),
            (Primitive::TrailingZeros, &[x]) => self.b.intrinsic(Intrinsic::Cttz, result, &[x, Value::FALSE]),
            (Primitive::Min | Primitive::Max, &[a, b]) => self.combine_floats(primitive, a, b, scalar),
            (Primitive::ReduceAdd | Primitive::ReduceMin | Primitive::ReduceMax, &[x]) => {
                self.reduce_floats(primitive, x, scalar)
            }
            (Primitive::ToBits | Primitive::FromBits, &[x]) => self.b.cast(CastOp::BitCast, x, result),
            (Primitive::Select, &[test, a, b]) => self.b.select(test, a, b),
            (Primitive::Rarely, &[x]) => self.b.intrinsic(Intrinsic::Expect, result, &[x, Value::FALSE]),
            (Primitive::Freeze, &[x]) => self.b.freeze(x),
            (Primitive::Extract, &[x, lane]) => {
                let lane = self.b.binary_int(BinOp::And, lane, self.unit.width - 1);
                self.b.extract_element(x, lane)
            }
            (Primitive::Insert, &[x, lane, element]) => {
                let lane = self.b.binary_int(BinOp::And, lane, self.unit.width - 1);
                self.b.insert_element(x, element, lane)
            }
            (Primitive::MaskBits, &[mask]) => {
                let bits = self.mask_bits(mask);
                self.b.resize(bits, result, false)
            }
            (Primitive::AtomicCompareExchange, &[pointer, expected, new]) => {
                let [expected, new] = [expected, new].map(|value| self.float_bits(value));
                let op = Op::CmpXchg {
                    access: sequential(self.unit.alignment(last, None)),
                    failure: Ordering::SeqCst,
                    weak: false,
                };
                let pair = self.b.insert(
                    op,
                    cx.struct_type(&[self.b.type_of(new), ir::Type::I1], false),
                    &[pointer, expected, new],
                );
                let old = self.b.extract_value(pair.into(), &[0]);
                self.b.cast(CastOp::BitCast, old, result)
            }
            (Primitive::Fence, _) => self.b.insert(Op::Fence(sequential(Align::ONE)), result, &[]).into(),
            (Primitive::Prefetch, &[pointer, writes, locality]) => {
                let [writes, locality] =
                    [(writes, 1), (locality, 3)].map(|(value, most)| self.i32(cx.as_i64(value).unwrap_or(0) & most));
                self.b.intrinsic(Intrinsic::Prefetch, result, &[pointer, writes, locality, self.i32(1)])
            }
            (Primitive::Memcpy, &[to, from, size]) => self.b.memcpy((to, Align::ONE), (from, Align::ONE), size).into(),
            (Primitive::Memmove, &[to, from, size]) => {
                self.b.intrinsic(Intrinsic::Memmove, result, &[to, from, size, Value::FALSE])
            }
            (Primitive::Memset, &[to, byte, size]) => {
                let byte = self.b.resize(byte, ir::Type::I8, false);
                self.b.memset((to, Align::ONE), byte, size).into()
            }
            (Primitive::StreamingLoad, &[pointer]) => {
                let load = self.b.load(result, pointer, streaming_align(cx, result));
                self.streaming(load)
            }
            (Primitive::StreamingStore, &[pointer, value]) => {
                let store = self.b.store(value, pointer, streaming_align(cx, self.b.type_of(value)));
                self.streaming(store.into())
            }
            (Primitive::FlushSubnormals, _) => {
                self.flush_subnormals();
                Value::TRUE
            }
            (Primitive::Rdrand, _) => {
                let pair = self.call_external("llvm.x86.rdrand.32", cx.struct_type(&[ir::Type::I32; 2], false), &[]);
                let [number, succeeded] = [0, 1].map(|index| self.b.extract_value(pair, &[index]));
                let succeeded = self.convert_scalar(succeeded, Scalar::Uint32, Scalar::Bool);
                let number = self.b.resize(number, result, false);
                self.b.select(succeeded, number, self.b.int(result, -1))
            }
            _ => cx.poison(result).into(),
        }
    }

    fn flush_subnormals(&mut self) {
        match (self.unit.options.purpose, self.unit.program.options.target.arch) {
            (Purpose::Cpp, _) => drop(self.call_external("lanewright.flush.subnormals", ir::Type::VOID, &[])),
            (Purpose::Machine, Arch::X86 | Arch::X86_64) => {
                let align = Align::of(4);
                let slot = self.b.entry_alloca(ir::Type::I32, align);
                self.call_external("llvm.x86.sse.stmxcsr", ir::Type::VOID, &[slot]);
                let control = self.b.load(ir::Type::I32, slot, align);
                let control = self.b.binary_int(BinOp::Or, control, X86_FLUSH_BITS);
                self.b.store(control, slot, align);
                self.call_external("llvm.x86.sse.ldmxcsr", ir::Type::VOID, &[slot]);
            }
            (Purpose::Machine, arch @ (Arch::Aarch64 | Arch::Arm)) => {
                let (get, set, ty) = match arch {
                    Arch::Arm => ("llvm.arm.get.fpscr", "llvm.arm.set.fpscr", ir::Type::I32),
                    _ => ("llvm.aarch64.get.fpcr", "llvm.aarch64.set.fpcr", ir::Type::I64),
                };
                let control = self.call_external(get, ty, &[]);
                let control = self.b.binary_int(BinOp::Or, control, ARM_FLUSH_BIT);
                self.call_external(set, ir::Type::VOID, &[control]);
            }
            _ => {}
        }
    }

    fn streaming(&mut self, access: Value) -> Value {
        let hint = self.b.cx.tuple(&[MdValue::Constant(self.b.cx.int(ir::Type::I32, 1))]);
        access.as_inst().into_iter().for_each(|inst| self.b.body.set_metadata(inst, Name::NONTEMPORAL, Some(hint)));
        access
    }

    fn combine_floats(&mut self, primitive: Primitive, a: Value, b: Value, scalar: Scalar) -> Value {
        let op = match primitive {
            Primitive::Min | Primitive::ReduceMin => BinaryOp::Less,
            Primitive::Max | Primitive::ReduceMax => BinaryOp::Greater,
            _ => return self.b.binary(BinOp::FAdd, a, b),
        };
        let takes_first = self.scalar_binary(op, a, b, scalar, false);
        self.b.select(takes_first, a, b)
    }

    fn reduce_floats(&mut self, primitive: Primitive, mut lanes: Value, scalar: Scalar) -> Value {
        let mut half = self.unit.width / 2;
        while half > 1 {
            let [low, high] = [0, half].map(|start| self.b.swizzle(lanes, &(start..start + half).collect::<Vec<_>>()));
            lanes = self.combine_floats(primitive, low, high, scalar);
            half /= 2;
        }
        let first = self.b.extract_lane(lanes, 0);
        if half == 0 {
            return first;
        }
        let second = self.b.extract_lane(lanes, 1);
        self.combine_floats(primitive, first, second, scalar)
    }

    fn call_libm(&mut self, name: &str, operands: &[Value], ty: Type) -> Value {
        let one = self.unit.register_type(ty.with_rate(Rate::Uniform));
        if !ty.is_varying() {
            return self.call_external(name, one, operands);
        }
        let operands: Vec<Value> = operands.iter().map(|&operand| self.b.freeze(operand)).collect();
        (0..self.unit.width).fold(self.b.cx.poison(self.unit.register_type(ty)).into(), |results, lane| {
            let arguments: Vec<Value> = operands.iter().map(|&operand| self.b.extract_lane(operand, lane)).collect();
            let result = self.call_external(name, one, &arguments);
            self.b.insert_lane(results, result, lane)
        })
    }
}
