//! What the flags of `clang -cc1` ask of the optimizer and of the code generator.
//!
//! A flag in none of these tables leaves code generation to clang, with its passes off, so no flag is dropped. When all
//! are known, the libLLVM in this process does it, which is faster.

use super::job::Job;
use crate::is_listed;
use crate::optimizer::Settings;
use lanewright_cpu::{Arch, Os, Triple};
use lanewright_pipeline::Level;
use std::borrow::Cow;
use std::ffi::OsString;
use std::iter;

/// The flags that say what a job makes, where that is code.
pub const ACTIONS: &str = "-emit-obj -S -emit-llvm -emit-llvm-bc";
/// With one of these, which `-Xclang` may add after an action, a job runs no passes after all.
const NO_PASSES: &str =
    "-disable-llvm-passes -disable-llvm-optzns -E -Eonly -fsyntax-only -analyze -ast-dump* -ast-print
    -ast-list -dump-tokens -dump-raw-tokens -emit-pch -emit-module* -emit-header-unit -emit-html -plugin -rewrite-*";

/// Flags that add or steer passes of LLVM's. The driver's names for them mostly start alike.
pub const NEED_PASSES: &str = "-fsanitize=* -fsanitize-coverage* -fexperimental-sanitize-metadata* -fprofile-instr*
    -fprofile-sample-use* -fprofile-arcs -ftest-coverage -fcoverage-mapping -coverage-notes-file* -coverage-data-file*
    -fmemory-profile* -fpseudo-probe-for-profiling -fdebug-info-for-profiling -forder-file-instrumentation -flto*
    -fthinlto-index* -fembed-bitcode* -fembed-offload-object* -fopenmp-targets* --offload-targets* -fsycl* -fpass-plugin*
    -load -fveclib* -fmerge-functions -fsplit-cold-code -floop-interchange -fexperimental-loop-fusion
    -finline-max-stacksize* -opt-record-file -Rpass* -fobjc-arc";
/// Clang before 21 forgets these when its input is IR.
const LOST_ON_IR: &str = "-exception-model=sjlj -exception-model=wasm -mthread-model";
/// The values of `-mllvm` that only the code generator reads. The driver itself passes on most of them.
const LLVM_OPTIONS_FOR_CODE: &str = "-x86-* --x86-* -aarch64-* -arm-* -riscv-* -ppc-* -mips* -enable-machine-outliner*
    -global-isel* -generate-arange-section -generate-type-units -treat-scalable-fixed-error-as-warning
    -dwarf-* -align-all-*";
const LANGUAGES: &str = "c c++ cpp-output c++-cpp-output c++-module* objective-c* objc* pcm ast ir";
/// The targets that bring passes of their own.
const TRIPLES_WITH_PASSES: &str = "amdgcn* r600* nvptx* spir* dxil* bpf*";

/// The front end alone acts on these, or leaves all that they mean in the IR.
const IN_THE_IR: &str = "-cc1 -emit-obj -D* -U* -I* -W* -R* -w -v -std=* -pedantic* -pthread -undef -nostd* -nobuiltininc
    -disable-free -clear-ast-before-backend -disable-llvm-verifier -discard-value-names -sys-header-deps -MP -MV
    -module-file-deps -fcolor-diagnostics -fansi-escape-codes -fdiagnostics-* -fno-diagnostics-* -fmessage-length=*
    -fno-caret-diagnostics -fno-show-column -fno-spell-checking -fmacro-backtrace-limit=* -ftemplate-* -fconstexpr-*
    -fbracket-depth=* -fdebug-compilation-dir=* -fcoverage-compilation-dir=* -fdebug-prefix-map=* -fmacro-prefix-map=*
    -fcoverage-prefix-map=* -ffile-reproducible -fgnuc-version=* -fskip-odr-check-in-gmf -fdeprecated-macro
    -fno-implicit-modules -fmodule-* -fmodules* -fprebuilt-module-path=* -fpch-* -fno-pch-timestamp -fuse-line-directives
    -pic-is-pie -fhalf-no-semantic-interposition -fsemantic-interposition -fno-plt -ftls-model=* -fvisibility=*
    -fvisibility-inlines-hidden -fcommon -mconstructor-aliases -mframe-pointer=* -disable-red-zone -funwind-tables=*
    -fdwarf2-cfi-asm -fexceptions -fcxx-exceptions -fno-rtti -fno-threadsafe-statics -fsized-deallocation
    -fno-sized-deallocation -faligned-allocation -fno-use-cxa-atexit -fno-access-control -fno-elide-constructors
    -fchar8_t -fno-char8_t -fno-signed-char -fshort-enums -fwchar-type=* -fno-signed-wchar -fconst-strings -fgnu89-inline
    -fgnu-keywords -fno-gnu-keywords -fms-extensions -fdeclspec -ftrigraphs -fno-operator-names -fopenmp -fopenmp-simd
    -fopenmp-version=* -fno-builtin* -ffreestanding -relaxed-aliasing -no-struct-path-tbaa -no-pointer-tbaa
    -fstrict-enums -fstrict-flex-arrays=* -fwrapv -fwrapv-pointer -ftrapv -fno-delete-null-pointer-checks
    -ftrivial-auto-var-init=* -fzero-call-used-regs=* -fstack-clash-protection -fcf-protection=* -fno-jump-tables
    -fno-optimize-sibling-calls -fno-inline -fno-inline-functions -finline-functions -finline-hint-functions
    -funroll-loops -fno-unroll-loops -mprefer-vector-width=* -fmerge-all-constants -fmath-errno
    -ffp-contract=* -fno-rounding-math -frounding-math -ffp-exception-behavior=* -ffast-math -ffinite-math-only
    -menable-no-infs -menable-no-nans -fapprox-func -funsafe-math-optimizations -fno-signed-zeros -mreassociate
    -freciprocal-math -complex-range=* -fdenormal-fp-math* -debug-info-kind=* -dwarf-version=* -gkey-instructions
    -gno-column-info -debug-info-macro -fno-standalone-debug -mbranch-target-enforce -msign-return-address*
    -mguarded-control-stack -Qn";
/// Likewise, with a value in the next word.
const IN_THE_IR_WITH_VALUE: &str = "-o -x -triple -main-file-name -dumpdir -resource-dir -dependency-file -MT -D -U -I
    -include -include-pch -imacros -isystem -iquote -idirafter -isysroot -c-isystem -cxx-isystem -objc-isystem
    -objcxx-isystem -internal-isystem -internal-externc-isystem -ferror-limit -source-date-epoch
    -serialize-diagnostic-file -pic-level -tune-cpu -stack-protector -stack-protector-buffer-size
    -function-alignment -record-command-line -dwarf-debug-flags";
const OTHERS_WITH_VALUE: &str =
    "-target-cpu -target-feature -target-abi -mrelocation-model -mllvm -diagnostic-log-file -header-include-file";

/// Each flag with that of `llc`. After a `=` comes the value, which is in the next word if clang's has none.
const FOR_LLC: &[(&str, &str)] = &[
    ("-target-cpu", "-mcpu="),
    ("-target-feature", "-mattr="),
    ("-target-abi", "-target-abi="),
    ("-mrelocation-model", "-relocation-model="),
    ("-mcmodel=", "-code-model="),
    ("-debugger-tuning=", "-debugger-tune="),
    ("-ffunction-sections", "-function-sections"),
    ("-fdata-sections", "-data-sections"),
    ("-faddrsig", "-addrsig"),
    ("-enable-tlsdesc", "-enable-tlsdesc"),
];

#[derive(Debug, PartialEq)]
pub enum Kind {
    Compile(Plan),
    /// With what it is that needs them.
    NeedsPasses(String),
    /// It runs no passes: it preprocesses, assembles or links, say.
    Other,
}

impl Kind {
    pub fn cause_of_handing_over(&self) -> Option<&str> {
        if let Kind::NeedsPasses(cause) = self { Some(cause) } else { None }
    }
}

#[derive(Debug, PartialEq)]
pub struct Plan {
    pub settings: Settings,
    /// Nothing if only clang can generate the code that is asked for.
    pub llc_flags: Option<Vec<String>>,
}

fn level(flag: &str) -> Option<Level> {
    Some(match flag.strip_prefix("-O")? {
        "0" => Level::O0,
        "" | "1" | "g" => Level::O1,
        "2" => Level::O2,
        "s" => Level::Os,
        "z" => Level::Oz,
        rest if rest == "fast" || rest.parse::<u32>().is_ok() => Level::O3,
        _ => return None,
    })
}

/// The arguments before the input, each flag with its value. A value may look like a flag, as RISC-V's feature `-v` does.
pub fn split(job: &Job) -> impl Iterator<Item = (Cow<'_, str>, &[OsString])> {
    let mut rest = &job.arguments[..job.arguments.len().saturating_sub(1)];
    iter::from_fn(move || {
        let flag = rest.first()?.to_string_lossy();
        let has_value = is_listed(IN_THE_IR_WITH_VALUE, &flag) || is_listed(OTHERS_WITH_VALUE, &flag);
        let words;
        (words, rest) = rest.split_at(rest.len().min(1 + usize::from(has_value)));
        Some((flag, words))
    })
}

pub fn kind(job: &Job) -> Kind {
    let flags: Vec<_> = split(job).collect();
    let has = |patterns| flags.iter().any(|flag| is_listed(patterns, &flag.0));
    if !job.is_clang() && has("-plugin-opt=*") {
        return Kind::NeedsPasses("`-flto`".to_owned());
    }
    if job.arguments.first().is_none_or(|first| first != "-cc1") || !has(ACTIONS) || has(NO_PASSES) {
        return Kind::Other;
    }
    let language = match flags.last() {
        Some((_, [dash_x, language])) if dash_x == "-x" => language.to_string_lossy(),
        _ => "".into(),
    };
    let triple = job.value("-triple").unwrap_or_default().to_string_lossy();
    if !is_listed(LANGUAGES, &language) {
        return Kind::NeedsPasses(format!("the language `{language}`"));
    }
    if is_listed(TRIPLES_WITH_PASSES, &triple) {
        return Kind::NeedsPasses(format!("the target `{triple}`"));
    }

    let Triple { arch, os, .. } = Triple::parse(&triple);
    // For these it has been checked that `llc` and clang have the same defaults.
    let mut suits_llc = matches!(arch, Arch::X86_64 | Arch::Aarch64) && os == Os::Linux;
    let (mut settings, mut llc_flags) = (Settings { level: Level::O0, vectorizers: Default::default() }, Vec::new());
    for (flag, words) in &flags {
        let (flag, value) = (&**flag, words.get(1).map(|value| value.to_string_lossy()).unwrap_or_default());
        let starts = |name: &str| if name.ends_with('=') { flag.starts_with(name) } else { flag == name };
        if let Some(level) = level(flag) {
            settings.level = level;
        } else if flag == "-vectorize-loops" {
            settings.vectorizers.of_loops = true;
        } else if flag == "-vectorize-slp" {
            settings.vectorizers.of_straight_code = true;
        } else if let Some((name, own)) = FOR_LLC.iter().find(|row| starts(row.0)) {
            llc_flags.push(format!("{own}{}{value}", &flag[name.len()..]));
        } else if flag == "-mllvm" && !is_listed(LLVM_OPTIONS_FOR_CODE, &value) {
            return Kind::NeedsPasses(format!("`-mllvm {value}`"));
        } else if is_listed(NEED_PASSES, flag) || is_listed(LOST_ON_IR, flag) {
            return Kind::NeedsPasses(format!("`{flag}`"));
        } else {
            suits_llc &= is_listed(IN_THE_IR, flag) || is_listed(IN_THE_IR_WITH_VALUE, flag);
        }
    }
    // Clang then says what the arguments of calls are, so that a debugger finds values that a callee has lost.
    let describes_variables = has("-debug-info-kind=constructor -debug-info-kind=limited -debug-info-kind=standalone \
        -debug-info-kind=unused-types");
    if describes_variables && settings.level != Level::O0 {
        llc_flags.push("-emit-call-site-info".to_owned());
    }
    Kind::Compile(Plan { settings, llc_flags: suits_llc.then_some(llc_flags) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of(flags: &str) -> Kind {
        let line = format!("-cc1 -triple x86_64-pc-linux-gnu {flags} -o a.o -x c a.c");
        kind(&Job { program: "clang".into(), arguments: line.split(' ').map(Into::into).collect() })
    }

    fn llc_flags(flags: &str) -> Option<String> {
        let Kind::Compile(plan) = kind_of(flags) else { panic!("`{flags}` compiles") };
        plan.llc_flags.map(|flags| flags.join(" "))
    }

    #[test]
    fn known_flags_go_to_llc() {
        let flags =
            llc_flags("-emit-obj -O2 -target-feature -sse4.2 -mcmodel=large -D -flto -MT -E -Wall -fdata-sections");
        assert_eq!(flags.unwrap(), "-mattr=-sse4.2 -code-model=large -data-sections");
    }

    #[test]
    fn other_flags_leave_code_generation_to_clang() {
        for flags in ["-emit-obj -fnever-heard-of", "-S", "-emit-obj -mllvm -x86-asm-syntax=intel"] {
            assert_eq!(llc_flags(flags), None, "{flags}");
        }
    }

    #[test]
    fn flags_for_passes_are_named() {
        assert_eq!(kind_of("-emit-obj -Rpass=inline").cause_of_handing_over(), Some("`-Rpass=inline`"));
        assert_eq!(kind_of("-S -mllvm -polly").cause_of_handing_over(), Some("`-mllvm -polly`"));
        assert_eq!(kind_of("-E -fsanitize=address"), Kind::Other);
    }
}
