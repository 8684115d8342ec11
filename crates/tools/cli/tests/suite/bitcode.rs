//! Bitcode, read and written without LLVM. The modules are those of the IR files that test the printer.

use crate::support::{LANEWRIGHT, Outcome, Random, Run, Scenario, Scratch, contains, data, named, scenarios};
use lanewright_bitcode::{Error, read, write};
use lanewright_ir::Module;
use lanewright_text::{LLVM_VERSION, parse, print};
use libtest_mimic::{Failed, Trial};
use std::fs;

pub fn trials() -> Vec<Trial> {
    let own: &[Scenario] = named![
        modules_go_out_and_in,
        old_versions_lose_only_what_their_text_does,
        opt_needs_no_llvm,
        the_wrapper_is_for_apple,
        cut_files_are_errors,
        flipped_bits_never_panic,
    ];
    let peers: &[Scenario] = named![
        we_read_what_llvm_wrote,
        llvm_reads_what_we_wrote,
        llvm_19_reads_what_we_wrote,
        compilers_with_debug_info
    ];
    scenarios("bitcode", own).into_iter().chain(scenarios("peers/bitcode", peers)).collect()
}

fn modules() -> Vec<String> {
    let text = |name| fs::read_to_string(data().join(name)).expect("the file is UTF-8");
    let texts = ["ir/round-trip.ll", "ir/debug-info.ll"].map(text);
    texts.iter().flat_map(|text| text.split("; -----\n")).map(str::to_owned).collect()
}

fn reprinted(text: impl AsRef<[u8]>) -> Result<String, Failed> {
    Ok(print(&parse(text.as_ref())?.module, LLVM_VERSION))
}

fn written(text: &str) -> Result<Vec<u8>, Failed> {
    Ok(write(&parse(text.as_bytes())?.module, LLVM_VERSION)?)
}

fn printed(bytes: &[u8]) -> Result<String, Failed> {
    Ok(print(&read(bytes, &|_| {})?.module, LLVM_VERSION))
}

fn modules_go_out_and_in(_: &Scratch) -> Outcome {
    for module in modules() {
        assert_eq!(printed(&written(&module)?)?, reprinted(&module)?);
    }
    Ok(())
}

fn old_versions_lose_only_what_their_text_does(_: &Scratch) -> Outcome {
    for (text, version) in modules().iter().flat_map(|text| (19..LLVM_VERSION).map(move |version| (text, version))) {
        let module = parse(text.as_bytes())?.module;
        let through_bitcode = read(&write(&module, version)?, &|_| {})?.module;
        let through_text = parse(print(&module, version).as_bytes())?.module;
        assert_eq!(print(&through_bitcode, version), print(&through_text, version));
    }
    Ok(())
}

fn opt_needs_no_llvm(scratch: &Scratch) -> Outcome {
    let opt = |flags| scratch.command(&format!("env LANEWRIGHT_LLVM=/missing/libLLVM.so {LANEWRIGHT} opt {flags}"));
    scratch.write("a.ll", "define i32 @f(i32 %x) {\n %y = mul i32 %x, 8\n ret i32 %y\n}");
    opt("a.ll -o a.bc").succeeds()?;
    contains(&opt("-S -passes=instcombine a.bc").succeeds()?, "shl i32 %x, 3")?;
    scratch.write("cut.bc", &fs::read(scratch.path("a.bc"))?[..100]);
    contains(&opt("-S cut.bc").fails()?, "`cut.bc`: the bitcode is damaged")?;
    scratch.write("b.ll", "!a = !{!0}\n!0 = !DIStringType(name: \"s\")");
    contains(&opt("b.ll -o b.bc").fails()?, "`!DIStringType` needs LLVM")
}

fn the_wrapper_is_for_apple(_: &Scratch) -> Outcome {
    let bytes = written("target triple = \"arm64-apple-macosx14.0.0\"\n@g = global i8 7")?;
    assert!(bytes.starts_with(b"\xde\xc0\x17\x0b"));
    assert!(matches!(read(&bytes[..40], &|_| {}), Err(Error::Damaged(_))));
    contains(&printed(&bytes)?, "@g = global i8 7")
}

fn cut_files_are_errors(_: &Scratch) -> Outcome {
    let mut random = Random(1);
    for module in modules() {
        let bytes = written(&module)?;
        for length in (0..50).map(|_| random.below(bytes.len())) {
            assert!(matches!(read(&bytes[..length], &|_| {}), Err(Error::Damaged(_))), "cut at {length}");
        }
    }
    Ok(())
}

/// Gives how many of the mutants were refused.
fn flip_bits(bytes: &[u8], count: usize, random: &mut Random) -> usize {
    let is_refused = |_: &usize| {
        let mut mutant = bytes.to_vec();
        (0..=random.below(2)).for_each(|_| mutant[random.below(bytes.len())] ^= 1 << random.below(8));
        let module = read(&mutant, &|_| {}).ok().map(|parsed| parsed.module);
        let valid = module.filter(|module| lanewright_verify::verify_module(module).is_ok());
        valid.is_none_or(|module| print(&module, LLVM_VERSION).is_empty())
    };
    (0..count).filter(is_refused).count()
}

fn flipped_bits_never_panic(_: &Scratch) -> Outcome {
    let mut random = Random(2);
    for module in modules() {
        assert!(flip_bits(&written(&module)?, 400, &mut random) > 100);
    }
    Ok(())
}

/// LLVM resets them as it reads, and we keep those of the file.
fn without_intrinsic_attributes(mut module: Module) -> String {
    for id in module.globals.ids().collect::<Vec<_>>() {
        let is_intrinsic = module.cx.name_bytes(module.globals[id].name).starts_with(b"llvm.");
        if let Some(function) = module.globals[id].function_mut().filter(|_| is_intrinsic) {
            function.attrs = Default::default();
        }
    }
    print(&module, LLVM_VERSION)
}

/// Compares our reading of `a.bc` with our reading of LLVM's text for it.
fn reads_as_its_text(scratch: &Scratch) -> Outcome {
    let bytes = fs::read(scratch.path("a.bc"))?;
    let theirs = parse(scratch.command("llvm-dis-22 a.bc -o -").succeeds()?.as_bytes())?.module;
    assert_eq!(without_intrinsic_attributes(read(&bytes, &|_| {})?.module), without_intrinsic_attributes(theirs));
    assert!(flip_bits(&bytes, 100, &mut Random(3)) > 10);
    Ok(())
}

fn we_read_what_llvm_wrote(scratch: &Scratch) -> Outcome {
    modules().iter().try_for_each(|module| {
        scratch.write("a.ll", module);
        scratch.command("llvm-as-22 a.ll -o a.bc").succeeds()?;
        reads_as_its_text(scratch)
    })
}

fn llvm_reads_what_we_wrote(scratch: &Scratch) -> Outcome {
    for module in modules() {
        let module = format!("source_filename = \"a\"\n{module}");
        scratch.write("a.ll", reprinted(&module)?);
        scratch.write("ours.bc", written(&module)?);
        scratch.command("llvm-as-22 a.ll -o theirs.bc").succeeds()?;
        let text = |name| reprinted(scratch.command(&format!("llvm-dis-22 {name}.bc -o -")).succeeds()?);
        assert_eq!(text("ours")?, text("theirs")?);
    }
    Ok(())
}

/// Of the modules whose text it takes, which are those that use no later instruction or type.
fn llvm_19_reads_what_we_wrote(scratch: &Scratch) -> Outcome {
    let mut compared = 0;
    for text in modules() {
        let module = parse(format!("source_filename = \"a\"\n{text}").as_bytes())?.module;
        scratch.write("a.ll", print(&module, 19));
        scratch.write("ours.bc", write(&module, 19)?);
        if scratch.command("llvm-as-19 a.ll -o theirs.bc").output()?.status.success() {
            let text = |name| reprinted(scratch.command(&format!("llvm-dis-19 {name}.bc -o -")).succeeds()?);
            assert_eq!(text("ours")?, text("theirs")?);
            compared += 1;
        }
    }
    assert!(2 * compared > modules().len(), "only {compared} were compared");
    Ok(())
}

fn compilers_with_debug_info(scratch: &Scratch) -> Outcome {
    scratch.write("a.c", "struct s { int a : 3; char b[4]; };\nint f(struct s *p) { out: return p->a + p->b[1]; }");
    scratch.write(
        "a.cc",
        "struct B { virtual int f(); };\ntemplate <int N> int g(B &b) { try { return b.f(); } catch (int) { return N; } }\n\
        enum class E : long { A = -1 };\nint h(B &b, E) { return g<3>(b); }",
    );
    scratch.write("a.rs", "pub fn f(v: &[u32]) -> Option<u32> { v.iter().copied().max() }");
    let lines = [
        "clang-22 -g -O1 -c -emit-llvm --target=arm64-apple-macosx a.c -o a.bc",
        "clang++-22 -g -O1 -c -emit-llvm a.cc -o a.bc",
        "clang++-22 -g -c -emit-llvm --target=x86_64-pc-windows-msvc a.cc -o a.bc",
        "rustc -g -O --crate-type lib --emit llvm-bc a.rs -o a.bc",
    ];
    lines.iter().try_for_each(|line| scratch.command(line).succeeds().and_then(|_| reads_as_its_text(scratch)))
}
