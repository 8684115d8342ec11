//! The `opt` command, and IR as input to the compiler.

use crate::support::{LANEWRIGHT, Outcome, Run, Scratch, contains, expect_status, named, scenarios};
use libtest_mimic::Trial;
use std::fs::File;

pub fn trials() -> Vec<Trial> {
    scenarios(
        "opt",
        named![
            bitcode_goes_out_and_in,
            errors_name_line_and_column,
            passes_are_watched,
            alias_answers_are_printed,
            a_bad_flag_leaves_the_output,
            the_output_may_replace_the_input,
            ignored_parameters_get_a_warning,
            files_as_people_save_them,
            old_ir_compiles_and_runs,
            intrinsics_that_cannot_be_lowered_are_named,
            every_architecture_compiles,
            many_branches_are_not_copied_to_free_an_array,
        ],
    )
}

/// In the syntax of LLVM 3.0.
const OLD_PROGRAM: &str = r#"
@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(i8*, ...)
define i32 @main() {
  %slot = alloca i32
  store i32 6, i32* %slot
  %six = load i32* %slot
  %product = mul i32 %six, 7
  call i32 (i8*, ...)* @printf(i8* getelementptr ([4 x i8]* @format, i32 0, i32 0), i32 %product)
  ret i32 0
}
"#;

fn bitcode_goes_out_and_in(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", OLD_PROGRAM);
    std::os::unix::fs::symlink(LANEWRIGHT, scratch.path("opt"))?;
    scratch.command("./opt -o a.bc").stdin(File::open(scratch.path("a.ll"))?).succeeds()?;
    assert!(scratch.read("a.bc").starts_with("BC"));
    contains(&scratch.command("./opt --S a.bc").succeeds()?, "%six = load i32, ptr %slot")
}

fn passes_are_watched(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", "define i32 @f(i32 %x) {\n %y = mul i32 %x, 8\n ret i32 %y\n}");
    let run =
        |flags: &str| expect_status(&mut scratch.command(&format!("lanewright opt -S a.ll -instcombine {flags}")), 0);
    contains(&run("-validate-each")?[1], "validated 1 changed functions; 0 could not be run")?;
    contains(&run("-print-changed")?[1], "shl i32 %x, 3")?;
    contains(&run("-stats")?[1], "instcombine")?;
    contains(&run("-opt-bisect-limit=0")?[0], "mul i32 %x, 8")
}

fn alias_answers_are_printed(scratch: &Scratch) -> Outcome {
    scratch.write(
        "a.ll",
        "declare void @g() memory(read)\n\
        define void @f(ptr %p, ptr noalias %q) {\n store i32 0, ptr %p\n %a = getelementptr i8, ptr %p, i64 2\n \
        store i16 0, ptr %a\n store i8 0, ptr %q\n call void @g()\n ret void\n}",
    );
    let run = |flag: &str| {
        expect_status(&mut scratch.command(&format!("lanewright opt -disable-output a.ll -passes=aa-eval {flag}")), 0)
    };
    let [_, all] = run("-print-all-alias-modref-info")?;
    contains(&all, "Function: f: 3 pointers, 1 call sites\n  PartialAlias (off -2):\ti16* %a, i32* %p\n")?;
    contains(&all, "  Just Ref:  Ptr: i32* %p\t<->  call void @g()\n")?;
    contains(&run("-print-no-aliases")?[1], "sites\n  NoAlias:\ti32* %p, i8* %q\n  NoAlias:\ti16* %a, i8* %q\n=====")
}

fn errors_name_line_and_column(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", "define i32 @f() {\n  ret i32 %x\n}\n");
    contains(&scratch.command("lanewright opt -S a.ll").fails()?, "a.ll:2:11: error: `%x` is not defined")
}

fn a_bad_flag_leaves_the_output(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", OLD_PROGRAM);
    scratch.write("out.ll", "precious");
    contains(&scratch.command("lanewright opt -S a.ll -o out.ll -passes=nonesuch").fails()?, "nonesuch")?;
    contains(&scratch.command("lanewright opt -S a.ll -o out.ll -verify-eahc").fails()?, "`-verify-each`?")?;
    assert_eq!(scratch.read("out.ll"), "precious");
    Ok(())
}

fn the_output_may_replace_the_input(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", OLD_PROGRAM);
    // A second name for the old file shows that it is replaced, and not written over.
    std::fs::hard_link(scratch.path("a.ll"), scratch.path("old.ll"))?;
    scratch.command("lanewright opt -S -O2 a.ll -o a.ll").succeeds()?;
    assert_eq!(scratch.read("old.ll"), OLD_PROGRAM);
    contains(&scratch.read("a.ll"), "i32 42")?;
    scratch.write("b.ll", "define broken");
    scratch.command("lanewright opt -S b.ll -o b.ll").fails()?;
    assert_eq!(scratch.read("b.ll"), "define broken");
    Ok(())
}

fn ignored_parameters_get_a_warning(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", OLD_PROGRAM);
    let warnings = |passes: &str| {
        expect_status(&mut scratch.command(&format!("lanewright opt -S a.ll -passes={passes}")), 0)
            .map(|[_, text]| text)
    };
    assert_eq!(warnings("function(gvn<no-pre>,gvn<no-pre>)")?, "warning: `gvn` ignores its parameters `<no-pre>`\n");
    assert_eq!(warnings("require<aa>,repeat<2>(gvn),default<O2>")?, "");
    Ok(())
}

fn files_as_people_save_them(scratch: &Scratch) -> Outcome {
    let read = |bytes: &[u8], status| {
        scratch.write("a.ll", bytes);
        expect_status(&mut scratch.command("lanewright opt -S a.ll"), status)
    };
    let saved = [b"\xef\xbb\xbf; caf\xe9\r\n", OLD_PROGRAM.trim_end().replace('\n', "\r\n").as_bytes()].concat();
    assert_eq!(read(&saved, 0)?, read(OLD_PROGRAM.as_bytes(), 0)?);
    contains(&read(b"\xff\xfe@\0", 1)?[1], "UTF-16")?;
    contains(&read("@a =\u{a0}global i8 0".as_bytes(), 1)?[1], "non-breaking space")?;
    contains(&read("target triple = \u{201c}x\u{201d}".as_bytes(), 1)?[1], "curly quote")
}

fn old_ir_compiles_and_runs(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", OLD_PROGRAM);
    assert_eq!(scratch.command("lanewright run a.ll").succeeds()?, "42\n");
    Ok(())
}

fn intrinsics_that_cannot_be_lowered_are_named(scratch: &Scratch) -> Outcome {
    let compile = |result: &str, body: &str| {
        let declarations = "declare i1 @llvm.type.test(ptr, metadata)\ndeclare void @llvm.assume(i1)\n\
            declare void @llvm.instrprof.increment(ptr, i64, i32, i32)";
        scratch.write("a.ll", format!("{declarations}\ndefine {result} @f(ptr %p) {{ {body} }}"));
        scratch.command("lanewright -O0 a.ll -o a.o")
    };
    let (count, test) =
        ("@llvm.instrprof.increment(ptr %p, i64 0, i32 1, i32 0)", r#"@llvm.type.test(ptr %p, metadata !"T")"#);
    contains(
        &compile("void", &format!("call void {count} ret void")).fails()?,
        "in `@f`: `llvm.instrprof.increment` cannot",
    )?;
    contains(&compile("i1", &format!("%is = call i1 {test} ret i1 %is")).fails()?, "needs the whole program")?;
    compile("void", &format!("%is = call i1 {test} call void @llvm.assume(i1 %is) ret void")).succeeds().map(drop)
}

fn every_architecture_compiles(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", OLD_PROGRAM);
    let calls = [
        ("x86", "calll"),
        ("x86-64", "callq"),
        ("arm", "bl\tprintf"),
        ("aarch64", "bl\tprintf"),
        ("ppc64le", "@toc"),
        ("riscv64", "call\tprintf"),
        ("wasm32", "i32.const"),
    ];
    for (arch, call) in calls {
        contains(&scratch.command(&format!("lanewright a.ll --arch={arch} --emit-asm -o -")).succeeds()?, call)?;
    }
    // A processor that has no 64-bit mode, and that the other architectures do not know.
    let function = r#"define i32 @f(i32 %a) "target-cpu"="pentium4" "target-features"="+sse2" { ret i32 %a }"#;
    scratch.write("x86.ll", format!("target triple = \"i686-unknown-linux-gnu\"\n{function}"));
    for (arch, _) in calls {
        let text = scratch.command(&format!("lanewright x86.ll --arch={arch} --emit-llvm-text -o -")).succeeds()?;
        if text.contains("pentium4") != (arch == "x86") {
            return Err(format!("the processor is wrong for {arch}:\n{text}").into());
        }
        scratch.command(&format!("lanewright x86.ll --arch={arch} -o x86.o")).succeeds()?;
    }
    scratch.write("b.ll", format!("target triple = \"aarch64-unknown-linux-gnu\"\n{OLD_PROGRAM}"));
    contains(&scratch.command("lanewright b.ll --emit-asm -o -").succeeds()?, "adrp")
}

fn many_branches_are_not_copied_to_free_an_array(scratch: &Scratch) -> Outcome {
    for (ways, copies) in [(14, 6), (15, 1)] {
        let cases = String::from_iter((0..ways).map(|way| format!("i32 {way}, label %way{way} ")));
        let arm = |way| format!("way{way}:\n  store volatile i32 {way}, ptr %p\n  br label %foot\n");
        let arms = String::from_iter((0..ways).map(arm));
        let function = format!(
            "define void @f([6 x i32] %all, ptr %p) {{
entry:
  %array = alloca [6 x i32]
  store [6 x i32] %all, ptr %array
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %foot ]
  %at = getelementptr inbounds i32, ptr %array, i64 %i
  %x = load i32, ptr %at
  switch i32 %x, label %foot [ {cases}]
{arms}foot:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}}"
        );
        scratch.write("a.ll", function);
        let text = scratch.command("lanewright opt -S -passes=loop-unroll-full a.ll").succeeds()?;
        assert_eq!(text.matches("switch").count(), copies, "{text}");
    }
    Ok(())
}
