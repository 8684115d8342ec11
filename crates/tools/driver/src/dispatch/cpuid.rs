//! Code that finds out at run time which targets the processor and the operating system support.

use lanewright_ir::{
    Access, Align, AttrKind, BinOp, Body, Builder, ConstantKind, Global, GlobalId, GlobalKind, InlineAsm, IntPred,
    Linkage, Module, Op, Ordering, Type, Value, Variable,
};
use lanewright_target::Target;
use std::collections::BTreeMap;

/// A `cpuid` leaf and subleaf, and which of EAX, EBX, ECX and EDX holds the answer.
type Word = (u32, u32, u32);
const BASIC: Word = (1, 0, 2);
const BASIC_EDX: Word = (1, 0, 3);
const EXTENDED_EBX: Word = (7, 0, 1);
const EXTENDED_ECX: Word = (7, 0, 2);
const EXTENDED_EDX: Word = (7, 0, 3);
const NEWER_EAX: Word = (7, 1, 0);
const NEWER_EDX: Word = (7, 1, 3);
const AMD: Word = (0x8000_0001, 0, 2);
const AVX10: Word = (0x24, 0, 1);
const OSXSAVE: u32 = 1 << 27;

/// The register files that the operating system must save, as bits of XCR0.
const YMM: u32 = 0x6;
const ZMM: u32 = 0xe6;
const TILES: u32 = 0x6_0000;
const APX: u32 = 0x8_0000;

/// Each LLVM feature, the bit that announces it, and the state that it needs.
#[rustfmt::skip]
const FEATURES: &[(&str, Word, u32, u32)] = &[
    ("+sse2", BASIC_EDX, 26, 0), ("+sse4.1", BASIC, 19, 0), ("+sse4.2", BASIC, 20, 0), ("+popcnt", BASIC, 23, 0),
    ("+avx", BASIC, 28, YMM), ("+fma", BASIC, 12, YMM), ("+f16c", BASIC, 29, YMM), ("+avx2", EXTENDED_EBX, 5, YMM),
    ("+bmi", EXTENDED_EBX, 3, 0), ("+bmi2", EXTENDED_EBX, 8, 0), ("+lzcnt", AMD, 5, 0), ("+avxvnni", NEWER_EAX, 4, YMM),
    ("+rdrnd", BASIC, 30, 0),
    ("+avx512f", EXTENDED_EBX, 16, ZMM), ("+avx512dq", EXTENDED_EBX, 17, ZMM), ("+avx512ifma", EXTENDED_EBX, 21, ZMM),
    ("+avx512cd", EXTENDED_EBX, 28, ZMM), ("+avx512bw", EXTENDED_EBX, 30, ZMM), ("+avx512vl", EXTENDED_EBX, 31, ZMM),
    ("+avx512vbmi", EXTENDED_ECX, 1, ZMM), ("+avx512vbmi2", EXTENDED_ECX, 6, ZMM), ("+gfni", EXTENDED_ECX, 8, 0),
    ("+avx512vnni", EXTENDED_ECX, 11, ZMM), ("+avx512bitalg", EXTENDED_ECX, 12, ZMM),
    ("+avx512vpopcntdq", EXTENDED_ECX, 14, ZMM), ("+avx512fp16", EXTENDED_EDX, 23, ZMM),
    ("+avx512bf16", NEWER_EAX, 5, ZMM), ("+amx-bf16", EXTENDED_EDX, 22, TILES), ("+amx-tile", EXTENDED_EDX, 24, TILES),
    ("+amx-int8", EXTENDED_EDX, 25, TILES), ("+amx-fp16", NEWER_EAX, 21, TILES),
    // The AVX10 targets use APX too. Bit 1 of the version stands for versions 2 and 3.
    ("+avx10.2", NEWER_EDX, 19, ZMM), ("+avx10.2", AVX10, 1, ZMM), ("+avx10.2", NEWER_EDX, 21, APX),
];

/// Set in every answer, so that 0 can mean that the question has not been asked.
const KNOWN: u32 = 1 << 31;

/// A word whose bit `i` says that target `i` runs, and the function that fills it.
#[derive(Clone, Copy)]
pub struct Support {
    cache: GlobalId,
    detect: GlobalId,
}

/// Threads may race to store the same answer.
fn relaxed() -> Access {
    Access { ordering: Ordering::Monotonic, ..Access::plain(Align::of(4)) }
}

impl Support {
    pub fn read(self, builder: &mut Builder, module: &Module) -> Value {
        let (before, first_time, known) = (builder.block(), builder.body.add_block(), builder.body.add_block());
        let cache = module.address(self.cache).into();
        let cached = builder.insert(Op::Load(relaxed()), Type::I32, &[cache]).into();
        let unknown = builder.icmp(IntPred::Eq, cached, builder.int(Type::I32, 0));
        builder.cond_br(unknown, first_time, known);
        builder.move_to_end(first_time);
        let detected = builder.call(module.globals[self.detect].ty, module.address(self.detect).into(), &[]).into();
        builder.insert(Op::Store(relaxed()), Type::VOID, &[detected, cache]);
        builder.br(known);
        builder.move_to_end(known);
        builder.phi(known, Type::I32, &[(before, cached), (first_time, detected)]).into()
    }
}

pub fn define_support(module: &mut Module, targets: &[Target]) -> Support {
    let cx = module.cx.clone();
    let mut body = Body::new(&cx, &[]);
    let entry = body.add_block();
    let mut builder = Builder::at_end(&cx, &mut body, entry);
    let saved_state = read_saved_state(&mut builder);
    let mut words = BTreeMap::new();
    let mut answer = builder.int(Type::I32, KNOWN);
    for (index, target) in targets.iter().enumerate() {
        let features = target.features();
        let (mut bits, mut state) = (BTreeMap::<Word, u32>::new(), 0);
        for &(_, word, bit, needed) in FEATURES.iter().filter(|row| features.split(',').any(|name| name == row.0)) {
            *bits.entry(word).or_default() |= 1 << bit;
            state |= needed;
        }
        let mut runs = has_all(&mut builder, saved_state, state);
        for (word, bits) in bits {
            let value = *words.entry(word).or_insert_with(|| read_word(&mut builder, word));
            let present = has_all(&mut builder, value, bits);
            runs = builder.binary(BinOp::And, runs, present);
        }
        let with_target = builder.binary_int(BinOp::Or, answer, 1 << index);
        answer = builder.select(runs, with_target, answer);
    }
    builder.ret(Some(answer));

    let detect = module.declare_function("lanewright.detect", cx.function_type(Type::I32, &[], false));
    module.set_body(detect, Some(body));
    module.globals[detect].linkage = Linkage::Internal;
    let attrs = cx.attrs([AttrKind::NoInline.into(), AttrKind::Cold.into()]);
    module.globals[detect].function_mut().expect("it is a function").attrs.function = attrs;
    let variable = Variable { initializer: Some(cx.zero(Type::I32)), ..Variable::default() };
    let cache = Global::new(cx.name("lanewright.supported"), Type::I32, GlobalKind::Variable(variable));
    Support { cache: module.globals.add(Global { linkage: Linkage::Internal, ..cache }), detect }
}

fn has_all(builder: &mut Builder, value: Value, bits: u32) -> Value {
    let present = builder.binary_int(BinOp::And, value, bits);
    builder.icmp(IntPred::Eq, present, builder.int(Type::I32, bits))
}

/// XCR0, or 0 where reading it would fault.
fn read_saved_state(builder: &mut Builder) -> Value {
    let basic = read_word(builder, BASIC);
    let readable = has_all(builder, basic, OSXSAVE);
    let (before, read, after) = (builder.block(), builder.body.add_block(), builder.body.add_block());
    builder.cond_br(readable, read, after);
    builder.move_to_end(read);
    let registers = assembly(builder, "xgetbv", "={ax},={dx},{cx}", &[0]);
    let state = builder.extract_value(registers, &[0]);
    builder.br(after);
    builder.move_to_end(after);
    builder.phi(after, Type::I32, &[(before, builder.int(Type::I32, 0)), (read, state)]).into()
}

/// A leaf past the processor's last counts as 0.
fn read_word(builder: &mut Builder, (leaf, subleaf, register): Word) -> Value {
    let mut cpuid = |leaf, subleaf, register| {
        let registers = assembly(builder, "cpuid", "={ax},={bx},={cx},={dx},0,2", &[leaf, subleaf]);
        builder.extract_value(registers, &[register])
    };
    let (last, word) = (cpuid(leaf & 0x8000_0000, 0, 0), cpuid(leaf, subleaf, register));
    let exists = builder.icmp(IntPred::Uge, last, builder.int(Type::I32, leaf));
    builder.select(exists, word, builder.int(Type::I32, 0))
}

/// An instruction with 32-bit inputs and outputs.
fn assembly(builder: &mut Builder, code: &str, constraints: &str, inputs: &[u32]) -> Value {
    let cx = builder.cx;
    let outputs = cx.struct_type(&vec![Type::I32; constraints.matches('=').count()], false);
    let (code, constraints) = (cx.name(code), cx.name(constraints));
    let asm =
        InlineAsm { code, constraints, side_effect: true, align_stack: false, intel_dialect: false, can_unwind: false };
    let arguments: Vec<Value> = inputs.iter().map(|&input| builder.int(Type::I32, input)).collect();
    let ty = cx.function_type(outputs, &vec![Type::I32; inputs.len()], false);
    builder.call(ty, cx.constant(Type::PTR, ConstantKind::Asm(asm)).into(), &arguments).into()
}
