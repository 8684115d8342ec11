//! Conversions of `float16` for the architectures whose libgcc has none.
//!
//! LLVM's code generator calls them by name. A module that uses `half` gets its own local copies.

use crate::Machine;

/// The start of a triple, and the type as which a `half` is passed to these functions there.
const WITHOUT_CONVERSIONS: [(&str, &str); 3] = [("powerpc64le", "i16"), ("riscv64", "half"), ("wasm", "i16")];

/// Each function's name, and the one that LLVM 20 and earlier use on some architectures.
const EXTEND: [&str; 2] = ["__extendhfsf2", "__gnu_h2f_ieee"];
const TRUNCATE_FLOAT: [&str; 2] = ["__truncsfhf2", "__gnu_f2h_ieee"];
const TRUNCATE_DOUBLE: &str = "__truncdfhf2";

const EXTEND_BODY: &str = "
  %bits = bitcast HALF %value to i16
  %whole = zext i16 %bits to i32
  %rest = and i32 %whole, 32767
  %count = sitofp i32 %rest to float
  %scaled = fmul float %count, 0x3E70000000000000
  %tiny = bitcast float %scaled to i32
  %is_finite = icmp ult i32 %rest, 31744
  %bias = select i1 %is_finite, i32 u0x38000000, i32 u0x70000000
  %shifted = shl i32 %rest, 13
  %normal = add i32 %shifted, %bias
  %is_tiny = icmp ult i32 %rest, 1024
  %size = select i1 %is_tiny, i32 %tiny, i32 %normal
  %top = and i32 %whole, 32768
  %sign = shl i32 %top, 16
  %signed = or i32 %size, %sign
  %result = bitcast i32 %signed to float
  ret float %result
";

/// Adding 2^28 rounds a subnormal result into the last bits. A normal one is rounded to even in integers.
const TRUNCATE_BODY: &str = "
  %whole = bitcast double %value to i64
  %rest = and i64 %whole, u0x7FFFFFFFFFFFFFFF
  %magnitude = bitcast i64 %rest to double
  %sum = fadd double %magnitude, 0x41B0000000000000
  %sum_bits = bitcast double %sum to i64
  %tiny = and i64 %sum_bits, 2047
  %kept = lshr i64 %rest, 42
  %odd = and i64 %kept, 1
  %halfway = add i64 %rest, u0x1FFFFFFFFFF
  %rounded = add i64 %halfway, %odd
  %shifted = lshr i64 %rounded, 42
  %normal = sub i64 %shifted, 1032192
  %is_tiny = fcmp olt double %magnitude, 0x3F10000000000000
  %finite = select i1 %is_tiny, i64 %tiny, i64 %normal
  %overflows = fcmp oge double %magnitude, 65520.0
  %number = select i1 %overflows, i64 31744, i64 %finite
  %payload = and i64 %kept, 511
  %nan = or i64 %payload, 32256
  %is_nan = fcmp uno double %value, 0.0
  %size = select i1 %is_nan, i64 %nan, i64 %number
  %top = lshr i64 %whole, 48
  %sign = and i64 %top, 32768
  %signed = or i64 %size, %sign
  %bits = trunc i64 %signed to i16
  %result = bitcast i16 %bits to HALF
  ret HALF %result
";

/// `ir` is the text of a module. One that names any of the functions is left to itself.
pub fn with_half_conversions(ir: String, machine: &Machine) -> String {
    let Some((_, passed)) = WITHOUT_CONVERSIONS.iter().find(|row| machine.triple.starts_with(row.0)) else { return ir };
    let uses_half = || ir.split([' ', '(', ')', ',', '>', '\n']).any(|word| word == "half");
    if !uses_half() || EXTEND.iter().chain(&TRUNCATE_FLOAT).chain([&TRUNCATE_DOUBLE]).any(|name| ir.contains(name)) {
        return ir;
    }
    let truncate_float = format!(
        "%wide = fpext float %value to double\n%result = call HALF @{TRUNCATE_DOUBLE}(double %wide)\nret HALF %result\n"
    );
    let define = |result, name, parameter, body: &str| {
        format!("\ndefine internal {result} @{name}({parameter} %value) nounwind {{{body}}}\n").replace("HALF", passed)
    };
    ir + &EXTEND.map(|name| define("float", name, "HALF", EXTEND_BODY)).concat()
        + &TRUNCATE_FLOAT.map(|name| define("HALF", name, "float", &truncate_float)).concat()
        + &define("HALF", TRUNCATE_DOUBLE, "double", TRUNCATE_BODY)
}
