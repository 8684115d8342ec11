//! What `opt` prints about its work, and the flags that steer it.

use crate::support::{Outcome, Run, Scratch, contains, expect_status, named, scenarios};
use libtest_mimic::{Failed, Trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = scenarios(
        "opt tool",
        named![
            analyses_are_printed,
            flow_graphs_are_written,
            remarks_say_what_was_done,
            dumps_are_filtered,
            the_printed_pipeline_is_the_one_that_runs,
            flags_reach_functions,
            chains_of_only_calls_are_inlined_but_cut,
        ],
    );
    trials.extend(scenarios("peers/opt tool", named![llvms_pipeline_runs]));
    trials
}

const PROGRAM: &str = r#"
target triple = "x86_64-unknown-linux-gnu"
declare void @outside()
define i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}
define void @scale(ptr noalias %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %y = call i32 @twice(i32 %x)
  store i32 %y, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @"calls/out"(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @outside()
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
"#;

/// Standard output, and standard error.
fn run(scratch: &Scratch, flags: &str) -> Result<[String; 2], Failed> {
    scratch.write("a.ll", PROGRAM);
    expect_status(&mut scratch.command(&format!("lanewright opt -S a.ll {flags}")), 0)
}

fn analyses_are_printed(scratch: &Scratch) -> Outcome {
    let [_, text] = run(scratch, "-passes=print<domtree>,print<loops>,print<scalar-evolution>")?;
    contains(&text, "  [1] %entry\n    [2] %loop\n      [3] %done\n")?;
    contains(&text, "Loop at depth 1 containing: %loop<header><latch><exiting>")?;
    contains(&text, "-->  {%a,+,4}<%loop>")?;
    contains(&text, "Loop %loop: backedge-taken count is (-1 + %n)")?;
    contains(&scratch.command("lanewright opt a.ll -passes=print<loop>").fails()?, "did you mean `print<loops>`")
}

fn flow_graphs_are_written(scratch: &Scratch) -> Outcome {
    run(scratch, "-passes=dot-cfg")?;
    contains(&scratch.read(".scale.dot"), "Node1:s0 -> Node1;")?;
    contains(&scratch.read(".calls_out.dot"), "call void @outside()\\l")
}

fn remarks_say_what_was_done(scratch: &Scratch) -> Outcome {
    let [_, done] = run(scratch, "-O2 -pass-remarks=inline|vector")?;
    contains(&done, "remark: <unknown>:0:0: 'twice' inlined into 'scale'")?;
    contains(&done, "vectorized loop (vectorization width: ")?;
    assert!(!done.contains("not "), "{done}");
    let [_, missed] = run(scratch, "-O2 -pass-remarks-missed=.* -inline-threshold=-100")?;
    contains(&missed, "'twice' not inlined into 'scale' because too costly")?;
    contains(&missed, "'outside' not inlined into 'calls/out' because its definition is unavailable")?;
    contains(&missed, "loop not vectorized: ")?;
    contains(
        &run(scratch, "-passes=loop-vectorize,transform-warning")?[1],
        "warning: <unknown>:0:0: loop not vectorized",
    )
}

fn dumps_are_filtered(scratch: &Scratch) -> Outcome {
    let [_, text] = run(scratch, "-passes=instcombine -print-before=instcombine -filter-print-funcs=twice")?;
    contains(&text, "IR Dump Before instcombine on twice")?;
    contains(&text, "add i32 %x, %x")?;
    assert!(!text.contains("scale"), "{text}");
    Ok(())
}

fn the_printed_pipeline_is_the_one_that_runs(scratch: &Scratch) -> Outcome {
    for level in ["-O1", "-O2", "-O3", "-Oz"] {
        let again = format!("-passes={}", run(scratch, &format!("{level} -print-pipeline-passes"))?[0].trim());
        assert_eq!(
            run(scratch, &format!("{again} -print-after-all"))?,
            run(scratch, &format!("{level} -print-after-all"))?
        );
    }
    Ok(())
}

fn flags_reach_functions(scratch: &Scratch) -> Outcome {
    contains(&run(scratch, "-O2 -mcpu=haswell")?[0], "<8 x i32>")?;
    #[cfg(target_arch = "x86_64")]
    contains(&run(scratch, "-mcpu=native")?[0], "\"target-cpu\"=\"x86-64")?;
    contains(&run(scratch, "-mattr=avx2,-fma")?[0], "\"target-features\"=\"+avx2,-fma\"")?;
    contains(&run(scratch, "-O2 -force-attribute=twice:noinline")?[0], "call i32 @twice")
}

fn llvms_pipeline_runs(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", PROGRAM);
    for level in ["-O1", "-O2", "-O3"] {
        let pipeline =
            scratch.command(&format!("opt-22 {level} -print-pipeline-passes -disable-output a.ll")).succeeds()?;
        let [module, warnings] = run(scratch, &format!("-verify-each -passes={}", pipeline.trim()))?;
        assert!(!module.contains("call i32 @twice") && !warnings.contains("ignores"), "{module}{warnings}");
        contains(&module, " x i32>")?;
    }
    Ok(())
}

/// Rust's iterators wrap one long body many times, and each wrapper optimizes it again.
fn chains_of_only_calls_are_inlined_but_cut(scratch: &Scratch) -> Outcome {
    for (depth, is_cut) in [(20, false), (200, true)] {
        let work = "  store volatile i8 0, ptr %p\n".repeat(300);
        let mut text = format!("define internal void @f0(ptr %p) {{\n{work}  ret void\n}}\n");
        for level in 1..=depth {
            let (linkage, callee) = (if level < depth { "internal" } else { "" }, level - 1);
            text += &format!(
                "define {linkage} void @f{level}(ptr %p) {{\n  call void @f{callee}(ptr %p)\n  ret void\n}}\n"
            );
        }
        scratch.write("a.ll", text);
        let output = scratch.command("lanewright opt -S -passes=inline a.ll").succeeds()?;
        assert_eq!(output.contains("call void"), is_cut, "at a depth of {depth}");
    }
    Ok(())
}
