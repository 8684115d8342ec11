//! The extensions of the language in headers, the module for Python, and the headers that come with the compiler.

use crate::support::{Outcome, Run, Scratch, contains, data, lanewright, named, scenarios};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    let mut trials = scenarios(
        "interfaces",
        named![
            headers_hold_instances_and_unnamed_members,
            unnamed_types_of_two_headers_stay_apart,
            extensions_run_in_the_checker_and_with_debug_information,
            tiles_become_instructions,
            intrinsics_of_other_machines_become_instructions,
            what_python_cannot_have_is_named,
            names_of_c_are_answered_with_ours,
            preprocessed_source_compiles_without_the_preprocessor,
        ],
    );
    for rate in ["uniform", "varying"].into_iter().filter(|_| cfg!(target_arch = "x86_64")) {
        trials.push(Trial::test(format!("interfaces/sse intrinsics {rate}"), move || {
            let flags = ["run", "--woff", "-O0", "--target=sse4-i32x4", &format!("-DV={rate}"), "ours.ispc", "host.c"];
            lanewright().args(flags).current_dir(data().join("intrinsics")).succeeds().map(drop)
        }));
    }
    if cfg!(target_arch = "x86_64") {
        trials.extend(scenarios("interfaces", named![float16_conversions_can_be_included]));
        trials.push(Trial::test("interfaces/results of llvm intrinsics", || {
            let flags = ["run", "--woff", "--enable-llvm-intrinsics", "--target=sse4-i32x4", "results.ispc"];
            lanewright().args(flags).current_dir(data().join("intrinsics")).succeeds().map(drop)
        }));
    }
    trials.extend(scenarios("peers/interfaces", named![python_calls_a_nanobind_module]));
    trials
}

fn runs_as_c_and_cpp(scratch: &Scratch, files: &str) -> Outcome {
    for compiler in ["cc -std=c11", "c++ -x c++ -std=c++11"] {
        scratch.command(&format!("{compiler} -Wall -Wextra -Werror host.c -x none {files} -o host")).succeeds()?;
        scratch.command("./host").succeeds()?;
    }
    Ok(())
}

const USING: &str = "#ifdef __cplusplus\nusing namespace ispc;\n#endif\n";

fn headers_hold_instances_and_unnamed_members(scratch: &Scratch) -> Outcome {
    scratch.write(
        "a.ispc",
        "template <typename T, int N> struct Vec { T at[N]; };
         struct Body { int8 tag; struct { double mass; int8 kind; }; int8 last; Vec<float, 3> place; };
         export void weigh(uniform Body *uniform body, uniform Vec<int16 *, 2> *uniform only_pointed_to) {
             body->last = body->mass + body->place.at[2] + body->kind;
         }",
    );
    let main = "int main(void) { static struct Body body; struct Vec_uniform_int16_ptr_2 other;
        body.mass = 1; body.kind = 2; body.place.at[2] = 4; weigh(&body, &other); return body.last != 7; }";
    scratch.write("host.c", format!("#include \"a.h\"\n{USING}{main}"));
    scratch.command("lanewright a.ispc --pic -o a.o -h a.h").succeeds()?;
    runs_as_c_and_cpp(scratch, "a.o")
}

fn unnamed_types_of_two_headers_stay_apart(scratch: &Scratch) -> Outcome {
    for (name, ty) in [("a", "int8"), ("b", "double")] {
        let types = format!("struct Of_{name} {{ struct {{ {ty} x; }} inner; enum {{ IN_{name} }} which; }};");
        scratch.write(
            &format!("{name}.ispc"),
            format!("{types} export void {name}(uniform Of_{name} &s) {{ s.inner.x = 3; }}"),
        );
        scratch.command(&format!("lanewright {name}.ispc --pic -o {name}.o -h {name}.h")).succeeds()?;
    }
    // The numbered name is the first header's.
    let main = "int main(void) { struct Of_b s; struct anonymous_struct_1 first; \
        return sizeof s.inner != 8 || IN_a != 0 || IN_b != 0 || sizeof first != 1; }";
    scratch.write("host.c", format!("#include \"a.h\"\n#include \"b.h\"\n{USING}{main}"));
    runs_as_c_and_cpp(scratch, "a.o b.o")
}

fn extensions_run_in_the_checker_and_with_debug_information(_: &Scratch) -> Outcome {
    for name in ["struct_templates", "constexpr", "conveniences"] {
        for command in [&["check"][..], &["run", "-g", "-O0"]] {
            let source = format!("language/{name}.ispc");
            lanewright()
                .args(command)
                .args(["--target=generic-i32x4", "-I.", &source])
                .current_dir(data())
                .succeeds()?;
        }
    }
    Ok(())
}

fn tiles_become_instructions(scratch: &Scratch) -> Outcome {
    scratch.write(
        "a.ispc",
        "#include <amx.isph>
         static inline void load(uniform uint8 tile, const uniform int8 data[]) { amx_tile_load(tile, data, 64); }
         export void multiply(const uniform int8 config[], uniform int8 data[], uniform bool is_signed) {
             amx_tile_loadconfig(config);
             #pragma unroll
             for (uniform int tile = 0; tile < 3; ++tile) load(tile, data + 1024 * tile);
             if (is_signed) amx_dpbssd(0, 1, 2); else amx_dpbssd(2, 1, LAST);
             amx_dpfp16ps(3, 4, 5);
             amx_tile_store(0, data, 64);
             amx_tile_release();
         }",
    );
    let compile = |flags: &str| scratch.command(&format!("lanewright a.ispc --arch=x86-64 --emit-asm -o - {flags}"));
    let code = compile("--target=avx512gnr-x16 -DLAST=0").succeeds()?;
    let expected = [
        "ldtilecfg",
        "tdpbssd\t%tmm2, %tmm1, %tmm0",
        "tdpbssd\t%tmm0, %tmm1, %tmm2",
        "tdpfp16ps",
        "tilestored",
        "tilerelease",
    ];
    expected.iter().try_for_each(|instruction| contains(&code, instruction))?;
    assert_eq!(code.matches("tileloadd").count(), 3, "{code}");
    contains(&compile("--target=avx512gnr-x16 -DLAST=0 -O0").succeeds()?, "%tmm7")?;
    contains(&compile("--target=avx512gnr-x16 -DLAST=8").fails()?, "from 0 to 7")?;
    contains(&compile("--target=avx512spr-x16 -DLAST=0").fails()?, "`amx-fp16`")
}

fn what_python_cannot_have_is_named(scratch: &Scratch) -> Outcome {
    scratch.write("a.ispc", "struct S { int x; }; export uniform S make() { uniform S s = {1}; return s; }");
    contains(&scratch.command("lanewright a.ispc --nanobind-wrapper=a.cpp").fails()?, "`make` returns a struct")?;
    contains(&scratch.command("lanewright a.ispc --nanobind-wrapper=a-b.cpp").fails()?, "name of a Python module")
}

fn names_of_c_are_answered_with_ours(scratch: &Scratch) -> Outcome {
    for (theirs, ours) in [("sqrtf", "sqrt"), ("fminf", "min"), ("printf", "print")] {
        scratch.write("a.ispc", format!("void sqrt_(float fmin_) {{ {theirs}(1); }}"));
        contains(&scratch.command("lanewright a.ispc").fails()?, &format!("did you mean `{ours}`?"))?;
    }
    Ok(())
}

fn preprocessed_source_compiles_without_the_preprocessor(scratch: &Scratch) -> Outcome {
    scratch.write(
        "a.ispc",
        "#undef PI\n#define SIX 6\nexport uniform int main() { uniform int PI = SIX; return PI - 6; }",
    );
    scratch.command("lanewright -E a.ispc -o b.ispc").succeeds()?;
    scratch.command("lanewright run --nocpp b.ispc").succeeds()?;
    contains(&scratch.command("lanewright --nocpp a.ispc").fails()?, "`#undef` needs the preprocessor")
}

fn intrinsics_of_other_machines_become_instructions(scratch: &Scratch) -> Outcome {
    for (target, function, instruction) in [
        ("neon-i32x4 --arch=aarch64", "int16 f(int a) { return @llvm.aarch64.neon.sqxtn.v4i16(a); }", "sqxtn"),
        (
            "neon-i32x4 --arch=aarch64",
            "uniform int f(int a) { return @llvm.aarch64.neon.smaxv.i32.v4i32(a); }",
            "smaxv",
        ),
        (
            "avx512skx-x16 --arch=x86-64",
            "int8 f(int a, int8 b, uniform int16 k) { return @llvm.x86.avx512.mask.pmovs.db.512(a, b, k); }",
            "vpmovsdb",
        ),
    ] {
        scratch.write("a.ispc", function);
        let line = format!("lanewright a.ispc --enable-llvm-intrinsics --emit-asm -o - --target={target}");
        contains(&scratch.command(&line).succeeds()?, instruction)?;
    }
    Ok(())
}

fn float16_conversions_can_be_included(scratch: &Scratch) -> Outcome {
    scratch.write(
        "a.ispc",
        "export uniform int wrong(uniform double tie) {
            uniform int count = 0;
            foreach (bits = 0 ... 0x7c00) {
                float wide = float16bits((uint16)bits);
                count += reduce_add(wide != half_to_float((uint16)bits) ? 1 : 0);
                count += reduce_add(intbits((float16)(wide * 1.0001)) != bits ? 1 : 0);
            }
            return count + (intbits((uniform float16)tie) != 0x3c01 ? 1 : 0);
        }",
    );
    scratch.write("host.c", "int wrong(double); int main(void) { return wrong(1 + 0x1p-11 + 0x1p-40) != 0; }");
    for level in ["-O0", "-O2"] {
        let compile = format!("lanewright a.ispc --woff --pic --backend=llvm --target=sse2,sse4 {level} -o a.o");
        let link = "cc host.c a.o a_sse2.o a_sse4.o -nodefaultlibs -lc -o host";
        scratch.command(&compile).succeeds()?;
        contains(&scratch.command(link).fails()?, "__extendhfsf2")?;
        scratch.command(&compile).arg("--include-float16-conversions").succeeds()?;
        scratch.command(link).succeeds()?;
        scratch.command("./host").succeeds()?;
    }
    Ok(())
}

/// Needs a `python3` that has nanobind and NumPy.
fn python_calls_a_nanobind_module(scratch: &Scratch) -> Outcome {
    for name in ["kernels.ispc", "use.py"] {
        scratch.write(name, std::fs::read(data().join("python").join(name))?);
    }
    scratch
        .command("lanewright kernels.ispc --woff --pic --target=sse4,avx2 -o k.o --nanobind-wrapper=kernels.cpp")
        .succeeds()?;
    let script = "import nanobind, sysconfig; print(nanobind.__path__[0]); print(sysconfig.get_path('include'))";
    let folders = scratch.command("python3 -c").arg(script).succeeds()?;
    let (nanobind, python) = folders.trim().split_once('\n').ok_or("Python names two folders")?;
    scratch
        .command("c++ -std=c++17 -shared -fPIC kernels.cpp k.o k_sse4.o k_avx2.o -o kernels.so")
        .args([format!("{nanobind}/src/nb_combined.cpp"), format!("-I{nanobind}/include")])
        .args([format!("-I{nanobind}/ext/robin_map/include"), format!("-I{python}")])
        .succeeds()?;
    scratch.command("python3 use.py").succeeds().map(drop)
}
