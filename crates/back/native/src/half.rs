//! Conversions of `float16` for the architectures whose libgcc has none.
//!
//! LLVM's code generator calls them by name. A module that uses `half` gets its own local copies.

use crate::Machine;
use lanewright_cpu::{Arch, Os, Triple};
use lanewright_ir::{
    AttrKind, BinOp::*, Body, Builder, CastOp::*, FloatKind, FloatPred, IntPred, Linkage, Module, Type, Value,
};

type Conversion = fn(&mut Builder, Value) -> Value;

/// Each function with the float type that it takes or gives. LLVM 20 and earlier use the GNU names on some machines.
const EXTENSIONS: [&str; 2] = ["__extendhfsf2", "__gnu_h2f_ieee"];
const TRUNCATIONS: [(&str, Type); 3] =
    [("__truncsfhf2", Type::FLOAT), ("__gnu_f2h_ieee", Type::FLOAT), ("__truncdfhf2", Type::DOUBLE)];

const SIGN: i128 = 0x8000;
const INFINITY: i128 = 0x7c00;
const QUIET_NAN: i128 = 0x7e00;
const LEAST_NORMAL: i128 = 0x400;

fn power_of_two(b: &Builder, ty: Type, exponent: i32) -> Value {
    b.cx.float(ty, 2f64.powi(exponent)).into()
}

/// From the bits of a `half` to a `float`.
fn extend(b: &mut Builder, bits: Value) -> Value {
    let whole = b.cast(ZExt, bits, Type::I32);
    let rest = b.binary_int(And, whole, !SIGN);
    let count = b.cast(SIToFP, rest, Type::FLOAT);
    let scaled = b.binary(FMul, count, power_of_two(b, Type::FLOAT, -24));
    let tiny = b.cast(BitCast, scaled, Type::I32);
    let is_finite = b.icmp(IntPred::Ult, rest, b.int(Type::I32, INFINITY));
    let bias = b.select(is_finite, b.int(Type::I32, 0x3800_0000), b.int(Type::I32, 0x7000_0000));
    let shifted = b.binary_int(Shl, rest, 13);
    let normal = b.binary(Add, shifted, bias);
    let is_tiny = b.icmp(IntPred::Ult, rest, b.int(Type::I32, LEAST_NORMAL));
    let size = b.select(is_tiny, tiny, normal);
    let top = b.binary_int(And, whole, SIGN);
    let sign = b.binary_int(Shl, top, 16);
    let signed = b.binary(Or, size, sign);
    b.cast(BitCast, signed, Type::FLOAT)
}

/// From a `float` or a `double` to the bits of a `half`. Adding 2^28 rounds a subnormal result into the last bits. A
/// normal one is rounded to even in integers.
fn truncate(b: &mut Builder, value: Value) -> Value {
    let value = b.cast(FPExt, value, Type::DOUBLE);
    let whole = b.cast(BitCast, value, Type::I64);
    let rest = b.binary_int(And, whole, i64::MAX);
    let magnitude = b.cast(BitCast, rest, Type::DOUBLE);
    let sum = b.binary(FAdd, magnitude, power_of_two(b, Type::DOUBLE, 28));
    let sum_bits = b.cast(BitCast, sum, Type::I64);
    let tiny = b.binary_int(And, sum_bits, 2 * LEAST_NORMAL - 1);
    let kept = b.binary_int(LShr, rest, 42);
    let odd = b.binary_int(And, kept, 1);
    let halfway = b.binary_int(Add, rest, (1i64 << 41) - 1);
    let rounded = b.binary(Add, halfway, odd);
    let shifted = b.binary_int(LShr, rounded, 42);
    let normal = b.binary_int(Sub, shifted, (1023 - 15) << 10);
    let is_tiny = b.fcmp(FloatPred::Olt, magnitude, power_of_two(b, Type::DOUBLE, -14));
    let finite = b.select(is_tiny, tiny, normal);
    let overflows = b.fcmp(FloatPred::Oge, magnitude, b.cx.float(Type::DOUBLE, 65520.0).into());
    let number = b.select(overflows, b.int(Type::I64, INFINITY), finite);
    let payload = b.binary_int(And, kept, 0x1ff);
    let nan = b.binary_int(Or, payload, QUIET_NAN);
    let is_nan = b.fcmp(FloatPred::Uno, value, value);
    let size = b.select(is_nan, nan, number);
    let top = b.binary_int(LShr, whole, 48);
    let sign = b.binary_int(And, top, SIGN);
    let signed = b.binary(Or, size, sign);
    b.cast(Trunc, signed, Type::I16)
}

fn define(module: &mut Module, name: &str, [from, to]: [Type; 2], convert: Conversion) {
    let cx = module.cx.clone();
    let mut body = Body::new(&cx, &[from]);
    let block = body.add_block();
    let mut b = Builder::at_end(&cx, &mut body, block);
    let argument = b.cast(BitCast, Value::argument(0), if from == Type::HALF { Type::I16 } else { from });
    let converted = convert(&mut b, argument);
    let result = b.cast(BitCast, converted, to);
    b.ret(Some(result));
    let id = module.declare_function(name, cx.function_type(to, &[from], false));
    module.set_body(id, Some(body));
    let global = &mut module.globals[id];
    (global.linkage, global.dso_local) = (Linkage::Internal, true);
    global.function_mut().expect("it was just declared").attrs.function = cx.attrs([AttrKind::NoUnwind.into()]);
}

impl Machine {
    /// Gives an x86 module the conversions too, for a system whose libgcc is older than GCC 12.
    pub fn include_half_conversions(&self, module: &mut Module) {
        let triple = Triple::parse(&self.triple);
        if triple.is_x86() {
            define_all(module, if triple.os == Os::Apple { Type::I16 } else { Type::HALF });
        }
    }
}

pub(crate) fn add_conversions(module: &mut Module, triple: Triple) {
    let passed = match triple.arch {
        Arch::Ppc64le | Arch::Wasm32 | Arch::Wasm64 => Type::I16,
        Arch::Riscv64 => Type::HALF,
        _ => return,
    };
    define_all(module, passed);
}

/// A module that names any of the functions is left to itself.
fn define_all(module: &mut Module, passed: Type) {
    let has_half = |body: &Body| {
        let is_half = |value: Value| module.cx.float_kind(body.type_of(value)) == Some(FloatKind::Half);
        body.all_insts().any(|inst| is_half(inst.into()) || body.operands(inst).iter().copied().any(is_half))
    };
    let mut names = EXTENSIONS.into_iter().chain(TRUNCATIONS.map(|row| row.0));
    if names.any(|name| module.find(name).is_some()) || !module.bodies.iter().any(|(_, body)| has_half(body)) {
        return;
    }
    EXTENSIONS.into_iter().for_each(|name| define(module, name, [passed, Type::FLOAT], extend));
    TRUNCATIONS.into_iter().for_each(|(name, from)| define(module, name, [from, passed], truncate));
}
