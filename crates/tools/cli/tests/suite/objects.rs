//! What the system can tell of an object made from IR.

use crate::support::{LANEWRIGHT, Outcome, Run, Scratch, contains, named, scenarios};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    scenarios(
        "objects",
        named![constructors_run_by_priority, old_android_emulates_thread_locals, llvm_runs_out_of_memory],
    )
}

fn constructors_run_by_priority(scratch: &Scratch) -> Outcome {
    let function = |letter: char| {
        format!("define internal void @{letter}() {{\n  call i32 @putchar(i32 {})\n  ret void\n}}\n", letter as u8)
    };
    let list = |name: &str, entries: &[(u32, char)]| {
        let entry = |(priority, letter): &(u32, char)| format!("%entry {{ i32 {priority}, ptr @{letter}, ptr null }}");
        let items: Vec<String> = entries.iter().map(entry).collect();
        format!("@llvm.global_{name} = appending global [{} x %entry] [{}]\n", items.len(), items.join(", "))
    };
    let text = "%entry = type { i32, ptr, ptr }\ndeclare i32 @putchar(i32)\n".to_owned()
        + &list("ctors", &[(65535, 'd'), (300, 'c'), (65535, 'e'), (101, 'a')])
        + &list("dtors", &[(101, 'g'), (65535, 'f')])
        + &"acdefg".chars().map(function).collect::<String>();
    scratch.write("a.ll", text);
    let between = "__attribute__((constructor(200))) static void b(void) { putchar('b'); }";
    scratch.write("main.c", format!("#include <stdio.h>\n{between}\nint main(void) {{ return 0; }}\n"));
    scratch.command("lanewright --pic -O0 a.ll -o a.o").succeeds()?;
    scratch.command("cc main.c a.o -o main").succeeds()?;
    contains(&scratch.command("./main").succeeds()?, "abcdefg")?;
    scratch.command("lanewright --pic -O0 a.ll --emit-asm -o a.s").succeeds()?;
    contains(&scratch.read("a.s"), ".init_array.101")
}

fn old_android_emulates_thread_locals(scratch: &Scratch) -> Outcome {
    let assembly = |level: u32| {
        scratch.write(
            "a.ll",
            format!(
                "target triple = \"aarch64-unknown-linux-android{level}\"
                @pair = thread_local global [2 x i32] [i32 1, i32 2]
                define i32 @second() {{
                  %value = load i32, ptr getelementptr (i8, ptr @pair, i64 4)
                  ret i32 %value
                }}"
            ),
        );
        scratch.command("lanewright --pic -O0 a.ll --emit-asm -o a.s").succeeds().map(|_| scratch.read("a.s"))
    };
    let emulated = assembly(21)?;
    for part in ["__emutls_get_address", "__emutls_v.pair:", "__emutls_t.pair:"] {
        contains(&emulated, part)?;
    }
    contains(&assembly(29)?, ".tdata")
}

fn llvm_runs_out_of_memory(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", "module asm \".zero 3000000000\"\n");
    let script = ["-c", "ulimit -v 1000000; exec \"$0\" a.ll -o a.o", LANEWRIGHT];
    contains(&scratch.command("sh").args(script).fails()?, "out of memory")
}
