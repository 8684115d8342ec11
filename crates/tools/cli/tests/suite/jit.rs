//! `lanewright::jit`, and the programs that `lanewright run` links in memory.

use crate::support::{Outcome, Run, Scratch, contains, expect_status, named, scenarios};
use lanewright::jit::{Compiler, Data, Error, Float16, Module, Signature};
use lanewright_jit::Image;
use libtest_mimic::{Failed, Trial};
use std::ffi::c_void;
use std::{fs, ptr, thread};

pub fn trials() -> Vec<Trial> {
    scenarios(
        "jit",
        named![
            every_scalar_goes_in_and_comes_out,
            structs_and_many_parameters_are_passed,
            signatures_are_compared_at_look_up,
            errors_name_their_cause,
            headers_and_symbols_come_from_memory,
            each_module_has_its_own_globals,
            tasks_nest_and_callers_share_a_module,
            a_failed_assertion_ends_only_the_call,
            the_checker_knows_the_bounds_of_slices,
            fastmath_ends_with_the_call,
            code_is_not_writable,
            objects_of_every_format_are_linked,
            run_needs_no_linker,
            run_says_how_the_program_ended,
        ],
    )
}

fn compile(text: &str) -> Result<Module, Failed> {
    Ok(Compiler::new().compile(text)?)
}

/// Calls a function with arguments that it is sound on.
macro_rules! call {
    ($module:expr, $name:literal as $signature:ty $(, $argument:expr)*) => {{
        let function = $module.function::<$signature>($name)?;
        // SAFETY: the kernels here stay within what they are given.
        unsafe { function.call($($argument),*) }
    }};
}

fn every_scalar_goes_in_and_comes_out(_: &Scratch) -> Outcome {
    let types = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float double".split(' ');
    let doublers = types.map(|ty| format!("export uniform {ty} of_{ty}(uniform {ty} x) {{ return x + x; }}"));
    let others = "enum Side { Left = -1, Right = 1 };
        export uniform Side other(uniform Side s) { return s == Left ? Right : Left; }
        export uniform bool negate(uniform bool b) { return !b; }";
    let module = compile(&(doublers.collect::<String>() + others))?;
    assert_eq!(call!(module, "of_int8" as fn(i8) -> i8, -60)?, -120);
    assert_eq!(call!(module, "of_uint8" as fn(u8) -> u8, 200)?, 144);
    assert_eq!(call!(module, "of_int16" as fn(i16) -> i16, -300)?, -600);
    assert_eq!(call!(module, "of_uint16" as fn(u16) -> u16, 30000)?, 60000);
    assert_eq!(call!(module, "of_int32" as fn(i32) -> i32, -7)?, -14);
    assert_eq!(call!(module, "of_uint32" as fn(u32) -> u32, 1 << 30)?, 1 << 31);
    assert_eq!(call!(module, "of_int64" as fn(i64) -> i64, -1 << 40)?, -1 << 41);
    assert_eq!(call!(module, "of_uint64" as fn(u64) -> u64, 1 << 62)?, 1 << 63);
    assert_eq!(call!(module, "of_float16" as fn(Float16) -> Float16, Float16::from_bits(0x3e00))?.to_bits(), 0x4200);
    assert_eq!(call!(module, "of_float" as fn(f32) -> f32, 1.5)?, 3.0);
    assert_eq!(call!(module, "of_double" as fn(f64) -> f64, 0.1)?, 0.2);
    assert_eq!(call!(module, "other" as fn(i32) -> i32, 1)?, -1);
    assert!(call!(module, "negate" as fn(bool) -> bool, false)? && !call!(module, "negate" as fn(bool) -> bool, true)?);
    Ok(())
}

#[repr(C)]
#[derive(Debug, PartialEq)]
struct Body {
    kind: i8,
    mass: f64,
    at: [f32; 3],
}

// SAFETY: it is laid out as the kernels' `Body`.
unsafe impl Data for Body {}

const BODY: &str = "struct Body { int8 kind; double mass; float at[3]; };";

fn structs_and_many_parameters_are_passed(_: &Scratch) -> Outcome {
    let module = compile(&format!(
        "{BODY} export uniform Body heavier(const uniform Body &b) {{ uniform Body c = b; c.mass *= 2; return c; }}
        export uniform double digits(uniform int8 a, uniform float b, uniform int c, uniform int16 d, uniform int e,
            uniform int64 f, uniform int g, uniform int h, uniform double i, uniform uint8 j) {{
            return (((((((((uniform double)a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h) * 10 + i) * 10 + j;
        }}"
    ))?;
    let body = Body { kind: -3, mass: 1.25, at: [1.0, 2.0, 3.0] };
    assert_eq!(call!(module, "heavier" as fn(*const Body) -> Body, &body)?, Body { mass: 2.5, ..body });
    type Digits = fn(i8, f32, i32, i16, i32, i64, i32, i32, f64, u8) -> f64;
    assert_eq!(call!(module, "digits" as Digits, 1, 2.0, 3, 4, 5, 6, 7, 8, 9.0, 0)?, 1234567890.0);
    Ok(())
}

fn signatures_are_compared_at_look_up(_: &Scratch) -> Outcome {
    let text = "export uniform int f(uniform float out[], const uniform Body bodies[], uniform int n) { return n; }";
    let module = compile(&format!("{BODY} {text} void hidden() {{}}"))?;
    fn refusal<S: Signature>(module: &Module, name: &str) -> String {
        match module.function::<S>(name) {
            Err(Error::Signature(message)) => message,
            other => format!("{other:?}"),
        }
    }
    module.function::<fn(*mut [f32], *mut Body, i32) -> i32>("f")?;
    module.function::<fn(*mut c_void, *const c_void, i32) -> i32>("f")?;
    contains(&refusal::<fn(*const f32, *const Body, i32) -> i32>(&module, "f"), "in the parameter `out`")?;
    contains(&refusal::<fn(*mut f64, *const Body, i32) -> i32>(&module, "f"), "in the parameter `out`")?;
    contains(&refusal::<fn(*mut f32, *const f32, i32) -> i32>(&module, "f"), "in the parameter `bodies`")?;
    contains(&refusal::<fn(*mut f32, *const Body, u32) -> i32>(&module, "f"), "in the parameter `n`")?;
    contains(&refusal::<fn(*mut f32, *const Body, i32)>(&module, "f"), "in the result")?;
    contains(&refusal::<fn()>(&module, "f"), "`int32(float *, const Body *, int32)`")?;
    contains(&refusal::<fn()>(&module, "hidden"), "exports no function `hidden`")
}

fn errors_name_their_cause(scratch: &Scratch) -> Outcome {
    let error = |text: &str| compile(text).unwrap_err().message().unwrap_or_default().to_owned();
    contains(&error("export void f() {\n  g();\n}"), "<source>:2:3: error: undeclared name `g`")?;
    contains(&error("void g(); export void f() { g(); }"), "the function `g` is used, but it is never defined")?;
    contains(
        &error("extern \"C\" void no_such_thing(); export void f() { no_such_thing(); }"),
        "`no_such_thing` is used",
    )?;
    contains(
        &error("extern uniform int no_such_count; export uniform int f() { return no_such_count; }"),
        "`no_such_count`",
    )?;
    contains(&error("uniform double big[1 << 29]; export void f() { big[0] = 1; }"), "limit of 2 GiB")?;
    contains(&Compiler::new().target("neon").compile("").unwrap_err().to_string(), "does not run the target `neon`")?;
    contains(&Compiler::new().compile_file(scratch.path("absent.ispc")).unwrap_err().to_string(), "cannot read")?;
    contains(compile("#warning mind this\n")?.warnings(), "mind this")
}

fn headers_and_symbols_come_from_memory(scratch: &Scratch) -> Outcome {
    extern "C" fn triple(x: i32) -> i32 {
        3 * x
    }
    scratch.write("on_disk.isph", "#include \"sub/../in_memory.isph\"\n#define DISK 10");
    scratch.write("hidden.isph", "#error the text in memory hides this");
    let text = "\u{feff}#include <on_disk.isph>\r\n#include \"hidden.isph\" // été\r\n
        extern \"C\" uniform int triple(uniform int x);
        extern \"C\" uniform double hypot(uniform double x, uniform double y);
        export uniform int f() { return triple(DISK + MEMORY + HIDDEN + FLAG) + (uniform int)hypot(3, 4); }";
    scratch.write("été.ispc", text);
    let compiler = Compiler::new().include(scratch.path("")).define("FLAG", "1\n+ 1");
    let compiler = compiler.header(scratch.path("in_memory.isph"), "#define MEMORY 100");
    let compiler = compiler.header(scratch.path("hidden.isph"), "#define HIDDEN 1000").symbol("triple", triple as _);
    let module = compiler.compile_file(scratch.path("été.ispc"))?;
    assert_eq!(call!(module, "f" as fn() -> i32)?, 3 * 1112 + 5);
    Ok(())
}

fn each_module_has_its_own_globals(_: &Scratch) -> Outcome {
    let text = "uniform int count = 5; static uniform int *uniform at = &count;
        export uniform int *uniform make() { uniform int *uniform p = uniform new uniform int[4]; p[3] = ++*at; return p; }
        export uniform int take(uniform int *uniform p) { uniform int last = p[3]; delete[] p; return last; }";
    let modules = [compile(text)?, compile(text)?];
    for (index, expected) in [(0, 6), (0, 7), (1, 6)] {
        let block = call!(modules[index], "make" as fn() -> *mut i32)?;
        assert_eq!(call!(modules[index], "take" as fn(*mut i32) -> i32, block)?, expected);
    }
    Ok(())
}

fn tasks_nest_and_callers_share_a_module(_: &Scratch) -> Outcome {
    let module = compile(
        "task void cell(uniform int out[]) {
            assert(threadIndex < threadCount && taskIndex == taskIndex0 + 2 * (taskIndex1 + 3 * taskIndex2));
            out[taskIndex] += taskIndex + taskCount;
        }
        task void row(uniform int out[]) { launch[2, 3, 2] cell(out + 12 * taskIndex); }
        export void f(uniform int out[], uniform int n) { launch[n] row(out); sync; launch[n] row(out); }",
    )?;
    let work = || -> Outcome {
        for rows in 0..40 {
            let mut out = vec![0; 12 * rows];
            call!(module, "f" as fn(*mut [i32], i32), &mut out[..], rows as i32)?;
            assert!((0..).zip(out).all(|(index, value)| value == 2 * (index % 12 + 12)));
        }
        Ok(())
    };
    thread::scope(|scope| [(); 3].map(|()| scope.spawn(work)).into_iter().try_for_each(|thread| thread.join().unwrap()))
}

fn a_failed_assertion_ends_only_the_call(_: &Scratch) -> Outcome {
    let module = compile(
        "noinline uniform int depth(uniform int n, uniform int limit) {
            assert(n < limit);
            return n == 5 ? n : depth(n + 1, limit) + 1;
        }
        noinline void never() { assert(false); }
        task void slow(uniform int *uniform sum) { for (uniform int i = 0; i < 20000; i++) atomic_add_global(sum, 1); }
        task void in_task(uniform int limit) { depth(0, limit); }
        extern \"C\" void qsort(void *uniform, uniform int64, uniform int64, void *uniform);
        unmasked uniform int order(uniform int a[], uniform int b[]) { return depth(0, a[0]); }
        export void f(uniform int way, uniform int limit, uniform int done[]) {
            uniform int (*uniform pointer)(uniform int, uniform int) = way == 1 ? depth : NULL;
            uniform int sum = 0;
            if (way == 2 || way == 6) launch[8] slow(&sum);
            if (way == 0 || way == 2) depth(0, limit);
            if (way == 1) pointer(0, limit);
            if (way == 3) launch[50] in_task(limit);
            if (way == 4 && limit < 6) never();
            if (way == 5) foreach (i = 0 ... 6) assert(i < limit);
            uniform int pair[] = {limit, limit};
            if (way == 6) qsort(pair, 2, 4, (void *uniform)&order);
            sync;
            done[0] = 1;
        }",
    )?;
    for (way, line) in [2, 2, 2, 2, 5, 18, 2].into_iter().enumerate() {
        let mut done = 0;
        let failure = call!(module, "f" as fn(i32, i32, *mut i32), way as i32, 3, &mut done);
        assert!(
            matches!(&failure, Err(Error::Assertion(text)) if text.starts_with(&format!("<source>:{line}:"))),
            "{failure:?}"
        );
        assert_eq!(done, 0);
        call!(module, "f" as fn(i32, i32, *mut i32), way as i32, 6, &mut done)?;
        assert_eq!(done, 1);
    }
    Ok(())
}

fn the_checker_knows_the_bounds_of_slices(_: &Scratch) -> Outcome {
    let text = "export uniform float add(uniform float a[], const uniform float b[], uniform int n) {
        assert(n >= 0);
        foreach (i = 0 ... n) a[i] += b[i];
        return a[0];
    }";
    let module = Compiler::new().target("generic-i32x4").compile(text)?;
    let add = module.function::<fn(*mut [f32], *const [f32], i32) -> f32>("add")?;
    let (mut a, b) = ([1.0; 8], [2.0; 6]);
    // SAFETY: the slices are valid.
    let outcomes = [6, 7, -1, 1].map(|count| unsafe { add.check(&mut a[..], &b[..], count) });
    let [Ok(3.0), Err(Error::Check(finding)), Err(Error::Assertion(_)), Ok(7.0)] = &outcomes else {
        return Err(format!("{outcomes:?}").into());
    };
    assert_eq!((finding.kind, finding.line, finding.lane, a[7]), ("out-of-bounds-read", Some(3), Some(2), 1.0));
    contains(&finding.report, "a[i] += b[i];")?;
    contains(&finding.report, "the array that was passed as `b`")
}

fn fastmath_ends_with_the_call(_: &Scratch) -> Outcome {
    let module = compile(
        "export void flush() { fastmath(); }
        export uniform float halve(uniform float x) { return x * 0.5f; }",
    )?;
    call!(module, "flush" as fn())?;
    assert_eq!(call!(module, "halve" as fn(f32) -> f32, f32::MIN_POSITIVE)?.to_bits(), 1 << 22);
    Ok(())
}

fn code_is_not_writable(_: &Scratch) -> Outcome {
    let module = compile(
        "static const uniform int table[] = {1, 2}; uniform int count; void g() {}
        export void addresses(uniform uint64 out[]) {
            void (*uniform code)() = g;
            out[0] = (uniform uint64)code; out[1] = (uniform uint64)table; out[2] = (uniform uint64)&count;
        }",
    )?;
    let mut addresses = [0; 3];
    call!(module, "addresses" as fn(*mut [u64]), &mut addresses[..])?;
    let maps = fs::read_to_string("/proc/self/maps")?;
    let protection = |address: u64| {
        let holds = |line: &&str| {
            let mut ends = line.split(['-', ' ']).map(|end| u64::from_str_radix(end, 16).unwrap());
            (ends.next().unwrap()..ends.next().unwrap()).contains(&address)
        };
        maps.lines().find(holds).and_then(|line| line.split(' ').nth(1))
    };
    assert_eq!(addresses.map(protection), [Some("r-xp"), Some("r--p"), Some("rw-p")]);
    Ok(())
}

/// Code for Windows and macOS runs here too, as long as it calls nothing of its system.
fn objects_of_every_format_are_linked(scratch: &Scratch) -> Outcome {
    extern "sysv64" fn for_unix(x: i32) -> i32 {
        x + 1000
    }
    extern "win64" fn for_windows(x: i32) -> i32 {
        x + 1000
    }
    scratch.write(
        "a.ispc",
        "extern \"C\" uniform int host(uniform int x); extern uniform int table[4]; uniform int other(uniform int i);
        static uniform int *uniform third = &table[2]; static uniform int calls;
        export uniform int f(uniform int i) { third += i; return host(*third + other(i) + ++calls + (uniform int)(i * 2.5f)); }",
    );
    scratch.write(
        "b.ispc",
        "uniform int table[4] = {10, 20, 30, 40}; uniform int other(uniform int i) { return table[i] * 10; }",
    );
    for os in ["linux", "macos", "windows"] {
        for backend in ["own", "llvm"] {
            let object = |name: &str| -> Result<Vec<u8>, Failed> {
                let flags = format!("--pic --target=sse2 --target-os={os} --backend={backend}");
                scratch.command(&format!("lanewright {flags} {name}.ispc -o out.o")).succeeds()?;
                Ok(fs::read(scratch.path("out.o"))?)
            };
            let host = if os == "windows" { for_windows as *const () } else { for_unix as *const () };
            let image =
                Image::load(&[&object("a")?, &object("b")?], &|name| (name == "host").then_some(host as usize))?;
            let f = ptr::with_exposed_provenance::<()>(image.address("f").ok_or("no `f`")?);
            // SAFETY: `f` has this signature, in the convention of its system.
            let result = unsafe {
                match os {
                    "windows" => std::mem::transmute::<*const (), extern "win64" fn(i32) -> i32>(f)(1),
                    _ => std::mem::transmute::<*const (), extern "sysv64" fn(i32) -> i32>(f)(1),
                }
            };
            assert_eq!(result, 1000 + 40 + 200 + 1 + 2, "{os} {backend}");
        }
    }
    Ok(())
}

fn run_needs_no_linker(scratch: &Scratch) -> Outcome {
    scratch.write(
        "a.ispc",
        "task void fill(uniform int out[]);
        export uniform int main(uniform int count, uniform int8 *uniform arguments[]) {
            uniform int *uniform out = uniform new uniform int[3];
            launch[3] fill(out); sync;
            print(\"% % %\\n\", out[2], count, arguments[1][0]);
            return 7;
        }",
    );
    scratch.write("b.ispc", "task void fill(uniform int out[]) { out[taskIndex] = 10 * taskIndex; }");
    for flags in ["-O2", "--target=sse2,sse4"] {
        let mut command = scratch.command(&format!("lanewright run {flags} a.ispc b.ispc -- A"));
        assert_eq!(expect_status(command.env("CC", "absent").env("LANEWRIGHT_LLVM", "none"), 7)?[0], "20 2 65\n");
    }
    contains(
        &scratch.command("lanewright run a.ispc").env("CC", "absent").fails()?,
        "`fill` is used, but it is never defined",
    )?;
    contains(&scratch.command("lanewright run b.ispc").fails()?, "a program starts at")
}

fn run_says_how_the_program_ended(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "export uniform int main(uniform int count) { assert(count == 5); return 0; }");
    let [output, errors] = expect_status(&mut scratch.command("lanewright run a.ispc"), 134)?;
    contains(&output, "Assertion failed: count == 5")?;
    contains(&errors, "the program ended with signal")?;
    let illegal = r#"extern "C" uniform int raise(uniform int); export uniform int main() { return raise(4); }"#;
    scratch.write("b.ispc", illegal);
    contains(&expect_status(&mut scratch.command("lanewright run b.ispc"), 132)?[1], "this CPU lacks")
}
