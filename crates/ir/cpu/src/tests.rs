use crate::{Arch, Cpu, Family, Feature, Os, Triple};
use lanewright_ir::{Attribute, BinOp, Context, DataLayout, Op, Type};

const LINUX: &str = "x86_64-unknown-linux-gnu";

#[test]
fn triples_of_every_era_are_read() {
    let read = |text| (Triple::parse(text).arch, Triple::parse(text).os);
    assert_eq!(read("i486-pc-mingw32"), (Arch::X86, Os::Windows));
    assert_eq!(read("amd64--freebsd9.0"), (Arch::X86_64, Os::FreeBsd));
    assert_eq!(read("arm64-apple-ios7.0"), (Arch::Aarch64, Os::Apple));
    assert_eq!(read("armv7-none-linux-androideabi21"), (Arch::Arm, Os::Android));
    assert_eq!(read("aarch64_be-linux"), (Arch::Other, Os::Linux));
    assert_eq!(read(""), (Arch::Other, Os::Other));
}

#[test]
fn features_come_from_the_triple_the_name_and_the_list() {
    assert!(Cpu::new(LINUX, "", "").has(Feature::Sse2));
    assert!(!Cpu::new("i686-linux", "", "").has_vectors());
    assert!(Cpu::new("i686-linux", "pentium4", "").has_vectors());
    assert_eq!(Cpu::new(LINUX, "x86-64-v3", "").register_bits(), 256);
    assert!(Cpu::new(LINUX, "x86-64", "+avx512vbmi").has(Feature::Ssse3));
    assert_eq!(Cpu::new(LINUX, "znver5", "").family, Family::Zen5);
}

#[test]
fn taking_a_feature_away_takes_what_rests_on_it() {
    let cpu = Cpu::new(LINUX, "skylake-avx512", "-avx");
    assert!(cpu.has(Feature::Sse42) && !cpu.has(Feature::Avx2) && !cpu.has_mask_registers());
    assert!(!Cpu::new(LINUX, "x86-64", "-sse,+soft-float").has_vectors());
    assert!(Cpu::new(LINUX, "", "-sse2,+avx").has(Feature::Sse2));
}

#[test]
fn code_moves_only_to_where_its_features_are() {
    let cx = Context::new(DataLayout::parse("").unwrap());
    let attrs = |(name, list)| {
        cx.attrs([Attribute::text(&cx, "target-cpu", name), Attribute::text(&cx, "target-features", list)])
    };
    let holds = |caller, callee| Cpu::can_hold_code_of(&cx, LINUX, attrs(caller), attrs(callee));
    assert!(holds(("x86-64", ""), ("x86-64", "+sse,+sse2")));
    assert!(holds(("haswell", ""), ("x86-64", "+avx")));
    assert!(!holds(("x86-64", "+avx"), ("haswell", "")));
    assert!(!holds(("x86-64", ""), ("x86-64", "+unheard-of")));
    assert!(!holds(("x86-64", ""), ("unheard-of", "")));
}

#[test]
fn a_vector_costs_by_its_registers() {
    let cx = Context::new(DataLayout::parse("").unwrap());
    let slots =
        |name| Cpu::new(LINUX, name, "").cost(&cx, Op::Binary(BinOp::FAdd), cx.vector_type(Type::FLOAT, 16)).slots;
    assert_eq!(["x86-64", "x86-64-v3", "x86-64-v4"].map(slots), [4, 2, 1]);
}
