//! `lanewright link`, the flags of the whole-program passes, and the program in `tests/whole-program`, run after them.

use crate::support::{Outcome, Run, Scratch, contains, data, named, scenarios};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    scenarios(
        "whole-program",
        named![
            the_program_prints_the_same,
            virtual_calls_need_visibility,
            symbols_are_resolved,
            bad_links_are_refused,
            public_names_come_from_flags,
            aliases_replace_thunks,
            dependences_are_printed,
        ],
    )
}

fn link_program(scratch: &Scratch) -> Outcome {
    let files = ["shapes.ll", "main.ll"].map(|name| data().join("whole-program").join(name));
    scratch.command("lanewright link -S -o all.ll").args(files).succeeds().map(drop)
}

fn the_program_prints_the_same(scratch: &Scratch) -> Outcome {
    link_program(scratch)?;
    for passes in [
        "lowertypetests",
        "wholeprogramdevirt,lowertypetests",
        "internalize,wholeprogramdevirt,lowertypetests,attributor,mergefunc",
        "lowertypetests,attributor-cgscc,mergefunc,argpromotion",
        "lto<O2>",
        "internalize,lto<O2>",
    ] {
        let flags = "-whole-program-visibility -internalize-public-api-list=main";
        scratch.command(&format!("lanewright opt -S all.ll -o out.ll {flags} -passes={passes}")).succeeds()?;
        for command in ["lanewright run -O0 out.ll", "lanewright check out.ll"] {
            let printed = scratch.command(command).succeeds()?;
            assert_eq!(printed, "7 3 0 -5 9 1\n7 4 1 -5 16 1\n7 0 0 -5 48 0\n", "{passes}");
        }
    }
    Ok(())
}

fn virtual_calls_need_visibility(scratch: &Scratch) -> Outcome {
    link_program(scratch)?;
    let indirect_calls = |flags: &str| {
        let text = scratch.command(&format!("lanewright opt -S all.ll -wholeprogramdevirt{flags}")).succeeds();
        text.map(|text| text.lines().filter(|line| line.contains("call i") && !line.contains('@')).count())
    };
    assert_eq!((indirect_calls("")?, indirect_calls(" -whole-program-visibility")?), (5, 1));
    Ok(())
}

fn symbols_are_resolved(scratch: &Scratch) -> Outcome {
    let shared = "$c = comdat any\n@own = internal global i8 1\n\
        @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @init, ptr @c}]\n\
        define internal void @init() comdat($c) { ret void }\n!llvm.module.flags = !{!0}\n";
    let first = "%T = type { i8 }\n@t = global %T zeroinitializer\n@w = weak global i8 1\n@m = common global i8 0\n\
        @c = linkonce_odr global i8 1, comdat\n@h = external hidden global i8\n!0 = !{i32 7, !\"level\", i32 1}";
    let second = "%T = type { i16 }\n@u = global %T zeroinitializer\n@w = global i8 2\n@m = common global i64 0\n\
        @c = linkonce_odr global i8 2, comdat\n@h = global i8 2\n!0 = !{i32 7, !\"level\", i32 2}";
    scratch.write("a.ll", format!("{shared}{first}"));
    scratch.write("b.ll", format!("{shared}{second}"));
    let linked = scratch.command("lanewright link -S a.ll b.ll").succeeds()?;
    let expected = "@w = global i8 2|@m = common global i64|@c = linkonce_odr global i8 1|@h = hidden global i8 2|@own.|\
        @llvm.global_ctors = appending global [1 x|%T.1 = type { i16 }|@u = global %T.1|!\"level\", i32 2";
    expected.split('|').try_for_each(|part| contains(&linked, part))
}

fn bad_links_are_refused(scratch: &Scratch) -> Outcome {
    let flag = |value: u8| format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"abi\", i32 {value}}}");
    scratch.write("out.ll", "precious");
    for (first, second, message) in [
        ("@g = global i8 1", "@g = global i8 2", "`g` is defined both in `a.ll` and in `b.ll`"),
        ("target datalayout = \"e\"", "target datalayout = \"E\"", "different data layouts"),
        ("@g = thread_local global i8 1", "@g = external global i8", "thread-local"),
        (&flag(1), &flag(2), "`abi`"),
        ("", "\n@g = global", "b.ll:2:"),
    ] {
        scratch.write("a.ll", first);
        scratch.write("b.ll", second);
        contains(&scratch.command("lanewright link -S a.ll b.ll -o out.ll").fails()?, message)?;
    }
    contains(&scratch.command("lanewright link -S a.ll -o a.ll").fails()?, "also an input")?;
    contains(&scratch.command("lanewright link -S").fails()?, "nothing to link")?;
    assert_eq!(scratch.read("out.ll"), "precious");
    Ok(())
}

fn public_names_come_from_flags(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", "@api_a = global i8 0\n@listed = global i8 0\n@other = hidden global i8 0\n");
    scratch.write("names", "\u{feff}listed\r\n\r\n");
    let flags = "-internalize-public-api-list=x,api_* -internalize-public-api-file=names";
    let text = scratch.command(&format!("lanewright opt -S a.ll -internalize {flags}")).succeeds()?;
    contains(&text, "@api_a = global i8 0\n@listed = global i8 0\n@other = internal global i8 0")
}

fn aliases_replace_thunks(scratch: &Scratch) -> Outcome {
    let define = |name: &str| format!("define i8 @{name}(i8 %x) unnamed_addr {{\n %y = add i8 %x, 1\n ret i8 %y\n}}\n");
    scratch.write("a.ll", define("a") + &define("b"));
    let text = scratch.command("lanewright opt -S a.ll -mergefunc -mergefunc-use-aliases").succeeds()?;
    contains(&text, "@b = unnamed_addr alias i8 (i8), ptr @a")
}

fn dependences_are_printed(scratch: &Scratch) -> Outcome {
    scratch.write("a.ll", "define {i8} @\"a|b\"(ptr %p) {\n %r = call {i8} @\"a|b\"(ptr %p)\n ret {i8} %r\n}");
    let flags = "-attributor-print-dep -attributor-dump-dep-graph -attributor-depgraph-dot-filename-prefix=g";
    let text = scratch.command(&format!("lanewright opt -disable-output a.ll -attributor {flags}")).succeeds()?;
    let call = "for CtxI '  %r = call { i8 } @\"a|b\"(ptr %p)' at position";
    contains(&text, &format!("[AANoUnwind] {call} {{fn:a|b [a|b@-1]}} with state nounwind\n"))?;
    contains(&text, &format!("  updates [AANoUnwind] {call} {{cs:r [r@-1]}} with state nounwind\n"))?;
    contains(&scratch.read("g_0.dot"), r#"call \{ i8 \} @\"a\|b\""#)?;
    contains(&scratch.read("g_0.dot"), " -> Node0x")
}
