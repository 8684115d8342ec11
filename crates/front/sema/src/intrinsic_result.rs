//! The type that `@llvm.name(...)` gives. It comes from rules on the name, since no LLVM is at hand.

use crate::Scalar::{self, *};
use crate::checker::Checker;
use crate::types::{Rate, Type};
use Outcome::*;

#[derive(Clone, Copy)]
enum Outcome {
    Nothing,
    /// The type of the argument at this position.
    Like(usize),
    /// One lane of the first argument.
    Lane,
    Uniform(Scalar),
    /// As many lanes as the argument at this position has.
    Each(Scalar, usize),
    /// As many bits as the first argument has.
    Regrouped(Scalar),
    Lanes(Scalar, u32),
    /// As many bits as the name ends with.
    Filling(Scalar),
    Pointer,
    /// One that the language has no type for.
    Foreign,
    /// The first type in the name, as in `llvm.fptosi.sat.v8i16.v8f32`.
    Named,
}

const LAST: usize = usize::MAX;

/// The first row with a word that is in the name decides. Without a row, the result is like the first argument.
const RESULTS: &[(&str, Outcome)] = &[
    ("addcarry subborrow rdrand rdseed rdtscp vp2intersect .with.overflow ps2bf16 ps2pi", Foreign),
    ("arithmetic.fence reduce.fadd reduce.fmul cvtsd2ss cvtss2sd 2sh cvtsh2ss cvtsh2sd", Like(0)),
    ("store scatter .mem prefetch fence .assume trap .pause .vzero maskmov mxcsr neon.st neon.vst", Nothing),
    ("clflush clwb cldemote clzero monitor .mwait xsave xrstor .serialize movdir64b", Nothing),
    ("x86.aadd x86.aand x86.aor x86.axor x86.wr uwrmsr ptwrite flags.write xsetbv xabort x86.int invpcid", Nothing),
    ("clrssbsy incssp rstorssp senduipi llwpcb lwpval", Nothing),
    ("slwpcb", Pointer),
    ("enqcmd lwpins umwait tpause testui movrsqi", Uniform(Int8)),
    ("movrshi", Uniform(Int16)),
    ("movrssi flags.read.u32 xbegin xtest", Uniform(Int32)),
    ("movrsdi flags.read.u64", Uniform(Int64)),
    ("vmovrsb", Filling(Int8)),
    ("vmovrsw", Filling(Int16)),
    ("vmovrsd broadcastmw", Filling(Int32)),
    ("vmovrsq broadcastmb", Filling(Int64)),
    ("itofp.round.v", Named),
    ("itofp.round", Each(Float, 0)),
    ("vphaddbw vphaddubw vphsubbw", Regrouped(Int16)),
    ("vphaddbd vphaddubd vphaddwd vphadduwd vphsubwd", Regrouped(Int32)),
    ("vphaddbq vphaddubq vphaddwq vphadduwq vphadddq vphaddudq vphsubdq", Regrouped(Int64)),
    ("xop.vpmac xop.vpmadc", Like(LAST)),
    ("masked.gather masked.load", Like(LAST)),
    ("mask.cmp.", Like(3)),
    ("masked.expandload mask.vcvtps2ph. mask.vcvt2ps mask.vcvtbias mask.fpclass", Like(2)),
    ("mask.cvt mask.vcvt mask.pmov avx2.maskload cmpccxadd", Like(1)),
    ("vector.reduce", Lane),
    ("cyclecounter .rdtsc .rdpmc .rdpru xgetbv 2si64 2usi64 2sis64 2usis64 base.64", Uniform(Int64)),
    ("movmsk testz testc testnzc comi pcmpestri pcmpistri 2si 2usi .rdpid .rdpkru base.32", Uniform(Int32)),
    ("ps2dq pd2dq", Each(Int32, 0)),
    ("pd2.ps", Each(Float, 0)),
    ("fpclass vpshufbitqmb", Each(Bool, 0)),
    ("maskload.ps", Each(Float, 1)),
    ("maskload.pd", Each(Double, 1)),
    ("packsswb vcvt2ph2", Regrouped(Int8)),
    ("packuswb", Regrouped(Uint8)),
    ("packssdw pmadd.ub pmaddubs", Regrouped(Int16)),
    ("packusdw psadbw", Regrouped(Uint16)),
    ("pmadd.wd pmaddw.d", Regrouped(Int32)),
    ("psad.bw", Regrouped(Int64)),
    ("x86.vcvtps2ph", Lanes(Int16, 8)),
    ("2ps128", Lanes(Float, 4)),
    ("2ps256", Lanes(Float, 8)),
    ("ldu.dq.256", Lanes(Int8, 32)),
    ("ldu.dq", Lanes(Int8, 16)),
    (".aarch64. .arm. .wasm. .fpto lround lrint .scmp .ucmp matrix.multiply", Named),
];

const ELEMENTS: [(&str, Scalar); 7] =
    [("i8", Int8), ("i16", Int16), ("i32", Int32), ("i64", Int64), ("f16", Float16), ("f32", Float), ("f64", Double)];

/// Reads `f32` or `v8f32`.
fn named_type(word: &str) -> Option<(Scalar, u32)> {
    ELEMENTS.iter().find_map(|&(suffix, scalar)| match word.strip_suffix(suffix)? {
        "" => Some((scalar, 1)),
        count => Some((scalar, count.strip_prefix('v')?.parse::<u8>().ok().filter(|&lanes| lanes > 1)?.into())),
    })
}

impl Checker<'_> {
    fn lane_count(&self, ty: Type) -> u32 {
        self.types.vector_length(ty).unwrap_or(if ty.is_varying() { self.options.target.width } else { 1 })
    }

    /// A vector is varying if it is as wide as the gang, unless an argument is a short vector. There is no type for a
    /// vector that is padded in its register.
    fn with_lanes(&mut self, scalar: Scalar, lanes: u32, arguments: &[Type]) -> Option<Type> {
        let has_short_vector = arguments.iter().any(|&ty| self.types.vector_length(ty).is_some());
        match lanes {
            1 => Some(Type::uniform(scalar)),
            _ if lanes == self.options.target.width && !has_short_vector => Some(Type::scalar(scalar, Rate::Varying)),
            _ => (lanes >= 4 && lanes.is_power_of_two()).then(|| self.types.vector(Type::uniform(scalar), lanes)),
        }
    }

    pub fn intrinsic_result(&mut self, name: &str, arguments: &[Type]) -> Option<Type> {
        let like = |index: usize| arguments.get(index).or(arguments.last()).copied().unwrap_or(Type::VOID);
        let (first, first_lanes) = (self.types.representation(like(0)), self.lane_count(like(0)));
        let row = RESULTS.iter().find(|row| row.0.split(' ').any(|word| name.contains(word)));
        let (scalar, lanes) = match row.map_or(Like(0), |row| row.1) {
            Nothing => return Some(Type::VOID),
            Like(index) => return Some(like(index)),
            Foreign => return None,
            Pointer => return Some(self.types.pointer(Type::VOID, Rate::Uniform)),
            Lane => return Some(self.types.element(like(0)).with_rate(Rate::Uniform)),
            Uniform(scalar) => (scalar, 1),
            Each(scalar, index) => (scalar, self.lane_count(like(index))),
            Regrouped(scalar) => (scalar, first?.bits() * first_lanes / scalar.bits()),
            Lanes(scalar, lanes) => (scalar, lanes),
            Filling(scalar) => {
                let digits = name.rsplit(|letter: char| !letter.is_ascii_digit()).next()?;
                (scalar, u32::from(digits.parse::<u16>().ok()?) / scalar.bits())
            }
            Named => match (name.split('.').find_map(named_type), first) {
                (None, _) => return Some(like(0)),
                // LLVM's integers have no sign, so the argument's is kept.
                (Some((named, lanes)), Some(own))
                    if (own.bits(), own.is_float()) == (named.bits(), named.is_float()) =>
                {
                    (own, lanes)
                }
                (Some(named), _) => named,
            },
        };
        self.with_lanes(scalar, lanes, arguments)
    }
}
