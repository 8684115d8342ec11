//! The macros that are defined before a program's first line.

use crate::{Arch, Target};

const EVERY_TARGET: &[&str] = &[
    "ISPC",
    "LANEWRIGHT",
    "ISPC_MAJOR_VERSION=1",
    "ISPC_MINOR_VERSION=31",
    "LLVM_VERSION_MAJOR=22",
    "LLVM_VERSION_MINOR=1",
    "ISPC_UINT_IS_DEFINED",
    "ISPC_ATTRIBUTE_SUPPORTED",
    "ISPC_TARGET_HAS_FP64_SUPPORT",
    "ISPC_FP64_SUPPORTED",
    "ISPC_MATH_LIB_ISPC_VAL=0",
    "ISPC_MATH_LIB_ISPC_FAST_VAL=1",
    "ISPC_MATH_LIB_SVML_VAL=2",
    "ISPC_MATH_LIB_SYSTEM_VAL=3",
    "PI=3.1415926535",
    "INT8_MAX=(127)",
    "INT8_MIN=(-INT8_MAX - 1)",
    "INT16_MAX=(32767)",
    "INT16_MIN=(-INT16_MAX - 1)",
    "INT32_MAX=(2147483647L)",
    "INT32_MIN=(-INT32_MAX - 1)",
    "INT64_MAX=(9223372036854775807LL)",
    "INT64_MIN=(-INT64_MAX - 1)",
    "UINT8_MAX=(255U)",
    "UINT16_MAX=(65535U)",
    "UINT32_MAX=(4294967295UL)",
    "UINT64_MAX=(18446744073709551615ULL)",
    "F16_MIN=(6.103515625e-05F16)",
    "F16_MAX=(65504.0F16)",
    "FLT_MIN=(1.17549435082228750796873653722224568e-38F)",
    "FLT_MAX=(3.40282346638528859811704183484516925e+38F)",
    "DBL_MIN=(2.22507385850720138309023271733240406e-308D)",
    "DBL_MAX=(1.79769313486231570814527423731704357e+308D)",
    "assert(x)=__assert(#x, x)",
];

/// What follows `ISPC_TARGET_HAS_`, the features of which one defines it, and the widest gang for which ispc does so.
const BY_FEATURE: &[(&str, &[&str], u32)] = &[
    ("RAND", &["+rdrnd"], 64),
    ("INTEL_VNNI", &["+avxvnni", "+avx512vnni"], 64),
    ("INTEL_VNNI_INT8", &["+avx10.2"], 64),
    ("INTEL_VNNI_INT16", &["+avx10.2"], 64),
    ("CONFLICT_DETECTION", &["+avx512cd"], 64),
    ("RCPD", &["+avx512f"], 16),
    ("RSQRTD", &["+avx512f"], 16),
];

impl Target {
    /// Each as it would follow `-D`.
    pub fn predefined_macros(&self) -> Vec<String> {
        let isa = self.effective_isa();
        let mut macros: Vec<String> = EVERY_TARGET.iter().map(|&text| text.to_owned()).collect();
        macros.extend([
            format!("ISPC_TARGET_{}", isa.macro_name),
            format!("ISPC_POINTER_SIZE={}", self.pointer_bits()),
            format!("ISPC_MASK_BITS={}", self.mask_bits),
            format!("TARGET_WIDTH={}", self.width),
            format!("TARGET_ELEMENT_WIDTH={}", self.element_bits() / 8),
        ]);
        let features = self.features();
        for &(name, any_of, widest) in BY_FEATURE {
            if self.width <= widest && features.split(',').any(|feature| any_of.contains(&feature)) {
                macros.push(format!("ISPC_TARGET_HAS_{name}"));
            }
        }
        if isa.has_half {
            macros.push("ISPC_TARGET_HAS_HALF".to_owned());
        }
        if isa.has_half_arithmetic || self.arch == Arch::Aarch64 {
            macros.extend(["ISPC_TARGET_HAS_FP16_SUPPORT", "ISPC_FP16_SUPPORTED"].map(str::to_owned));
        }
        macros
    }

    /// The size of element that the target is meant for. With mask registers, a gang of those fits 512 bits.
    fn element_bits(&self) -> u32 {
        if self.mask_bits == 1 { (512 / self.width).min(32) } else { self.mask_bits }
    }
}
