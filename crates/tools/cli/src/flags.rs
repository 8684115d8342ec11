//! The flags of `ispc`, as one table that both the parser and `--help` read.

use crate::arguments::Invocation;
use crate::help;
use lanewright_driver::{Backend, Emit, FastMath, MathLibrary, Options, StackProtector};
use lanewright_target::{Arch, Cpu, Os};
use std::ffi::OsStr;
use std::str::FromStr;

/// How a flag takes its value, and what the help calls that value.
#[derive(Clone, Copy)]
pub enum Form {
    Switch,
    /// `--flag=value` or `--flag value`.
    Value(&'static str),
    /// `--flag` or `--flag=value`.
    Optional(&'static str),
    /// `-Fvalue` or `-F value`.
    Joined(&'static str),
}

pub struct Flag {
    spellings: &'static str,
    pub form: Form,
    pub help: &'static str,
    pub apply: fn(&mut Invocation, &OsStr) -> Result<(), String>,
}

impl Flag {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.spellings.split(' ')
    }
}

/// In each row's action, the three names stand for the invocation, its options and the flag's value.
macro_rules! flags {
    (|$all:ident, $options:ident, $value:ident|
     $($group:literal { $($names:literal $form:expr, $help:literal => $action:expr;)* })*) => {
        &[$(($group, &[$(Flag {
            spellings: $names,
            form: $form,
            help: $help,
            apply: |$all, $value| {
                let $options = &mut $all.job.options;
                let _ = (&$options, $value);
                let () = $action;
                Ok(())
            },
        }),*])),*]
    };
}

use Form::*;

pub static GROUPS: &[(&str, &[Flag])] = flags! { |all, options, value|
    "Output" {
        "-o --outfile" Value("FILE"), "Where the code goes; `-` is standard output"
            => all.job.output = Some(value.into());
        "-h --header-outfile" Value("FILE"), "Write a C and C++ header" => all.job.header = Some(value.into());
        "--nanobind-wrapper" Value("FILE"), "Write the C++ of a Python module that has the file's name"
            => all.job.nanobind_wrapper = Some(value.into());
        "--emit-obj" Switch, "Write an object file (the default)" => options.emit = Emit::Object;
        "--emit-asm" Switch, "Write assembly" => options.emit = Emit::Assembly;
        "--emit-llvm" Switch, "Write LLVM bitcode" => options.emit = Emit::Bitcode;
        "--emit-llvm-text" Switch, "Write LLVM IR as text" => options.emit = Emit::LlvmText;
        "--emit-c++" Switch, "Write portable C++17, for a generic target" => options.emit = Emit::Cpp;
        "--backend" Value("{own, llvm}"), "The code generator; by default ours at -O0 and where there is no LLVM"
            => options.backend = Some(one_of(value, &[("own", Backend::Own), ("llvm", Backend::Llvm)])?);
        "--x86-asm-syntax" Value("{att, intel}"), "The style of x86 assembly"
            => options.intel_syntax = one_of(value, &[("att", false), ("intel", true)])?;
        "--no-pragma-once" Switch, "Guard the header with a macro" => all.job.no_pragma_once = true;
        "-M" Switch, "Write a Make rule that names the files read" => all.job.dependencies.rule = true;
        "-MF" Value("FILE"), "Where that rule goes" => all.job.dependencies.rule_file = Some(value.into());
        "-MT" Value("TARGET"), "The target of that rule"
            => all.job.dependencies.rule_target = Some(text(value)?.into());
        "-MMM" Value("FILE"), "List the files read, one a line" => all.job.dependencies.list_file = Some(value.into());
    }
    "Target" {
        "--target" Value("NAME[,NAME...]"), "The instruction set and width; several get a dispatcher"
            => options.targets = text(value)?.split(',').map(str::to_owned).collect();
        "--arch" Value("{x86, x86-64, arm, aarch64, ppc64le, riscv64, wasm32, wasm64}"), "The architecture"
            => options.arch = Some(known(value, Arch::parse)?);
        "--target-os" Value("OS"), "The operating system" => options.os = Some(known(value, Os::parse)?);
        "--cpu --device" Value("NAME"), "The processor to tune for" => options.cpu = Some(known(value, Cpu::find)?);
        "--addressing" Value("{32, 64}"), "The size of varying offsets"
            => options.addressing_64 = one_of(value, &[("32", false), ("64", true)])?;
        "--pic --PIC" Switch, "Position-independent code" => options.position_independent = true;
        "--mcmodel" Value("{small, large}"), "The code model"
            => options.large_code_model = one_of(value, &[("small", false), ("large", true)])?;
        "-ffunction-sections" Switch, "Give each function a section" => options.function_sections = true;
        "-fno-function-sections" Switch, "Do not" => options.function_sections = false;
        "--darwin-version-min" Value("VERSION"), "The oldest macOS or iOS to run on"
            => options.darwin_version = Some(version(value)?);
        "--dllexport" Switch, "Export functions from a Windows DLL" => options.dll_export = true;
        "--vectorcall" Switch, "Use Windows' vectorcall convention" => options.vectorcall = true;
        "--no-vectorcall" Switch, "Do not" => options.vectorcall = false;
    }
    "Preprocessor" {
        "-D" Joined("NAME[=VALUE]"), "Define a macro" => options.macros.push(text(value)?.into());
        "-I" Joined("FOLDER"), "Search a folder, or a list as in PATH, for included files" => options.include_paths.extend(folders(value));
        "-E" Switch, "Only preprocess" => options.emit = Emit::Preprocessed;
        "-dD" Switch, "With -E, print the macros too" => options.print_definitions = true;
        "-dM" Switch, "With -E, print only the macros" => options.print_only_definitions = true;
        "--nocpp" Switch, "The source is preprocessed already" => options.no_cpp = true;
        "--ignore-preprocessor-errors" Switch, "Go on after them" => options.ignore_preprocessor_errors = true;
    }
    "Language" {
        "--std" Value("{lanewright, ispc}"), "With `ispc`, the extensions of the language are errors"
            => options.no_extensions = one_of(value, &[("lanewright", false), ("ispc", true)])?;
        "--math-lib" Value("{default, fast, system}"), "Within 4 ULP; faster and rougher; or the C library"
            => options.math_library = math_library(value)?;
        "--wrap-signed-int" Switch, "Signed overflow wraps" => options.wrap_signed_int = true;
        "--no-wrap-signed-int" Switch, "It is undefined (the default)" => options.wrap_signed_int = false;
        "--nostdlib" Switch, "Leave out the standard library" => options.no_stdlib = true;
        "--include-float16-conversions" Switch, "Do not leave them to libgcc" => options.include_float16_conversions = true;
        "--enable-llvm-intrinsics" Switch, "Allow calls to `@llvm.` functions" => options.llvm_intrinsics = true;
        "--force-alignment" Value("BYTES"), "The alignment that `new` gives"
            => options.force_alignment = Some(alignment(value)?);
        "--internal-export-functions" Switch, "ISPC code may call `export` functions (the default)"
            => options.no_internal_exports = false;
        "--no-internal-export-functions" Switch, "Only the host may" => options.no_internal_exports = true;
    }
    "Optimization" {
        "-O0" Switch, "None" => options.opt_level = Some(0);
        "-O1" Switch, "For size" => options.opt_level = Some(1);
        "-O2" Switch, "For speed (the default)" => options.opt_level = Some(2);
        "-O3" Switch, "For speed, at more cost in size" => options.opt_level = Some(3);
        "--opt" Value("CHOICE"), "One of the choices listed below" => choose_optimization(options, text(value)?)?;
    }
    "Debugging" {
        "-g" Switch, "Write debug information" => options.debug_info = true;
        "--dwarf-version" Value("{2, 3, 4, 5}"), "Its version; implies -g" => {
            options.dwarf_version = Some(one_of(value, &[("2", 2), ("3", 3), ("4", 4), ("5", 5)])?);
            options.debug_info = true;
        };
        "--no-omit-frame-pointer" Switch, "Keep the frame pointer" => options.keep_frame_pointer = true;
        "--instrument" Switch, "Call `ISPCInstrument` at points of interest" => options.instrument = true;
        "--sanitize" Value("address"), "Check each lane's accesses; build the host with `-fsanitize=address`"
            => options.sanitize_address = (value == "address").then_some(true).ok_or("it takes only `address`")?;
        "--stack-protector" Optional("{none, on, strong, all}"), "Detect overruns of the stack"
            => options.stack_protector = stack_protector(value)?;
    }
    "Messages" {
        "--woff" Switch, "No warnings" => options.warnings.off = true;
        "--wno-perf" Switch, "No warnings about speed" => options.warnings.no_performance = true;
        "--werror" Switch, "Warnings are errors" => options.warnings.as_errors = true;
        "--error-limit" Value("COUNT"), "Show at most this many errors"
            => options.warnings.error_limit = Some(number(value)?);
        "--quiet" Switch, "No messages about the source" => all.quiet = true;
        "--time-trace" Switch, "Write the time of each stage and pass to OUTPUT.json"
            => options.trace = Some(Default::default());
        "--colored-output" Switch, "Colours, even in a pipe" => options.warnings.colored = true;
        "--nowrap --discard-value-names --no-discard-value-names" Switch, "Accepted; they change nothing" => ();
    }
    "Information" {
        "--help --help-dev" Switch, "This text" => all.answer = Some(help::usage());
        "--version -v" Switch, "The version" => all.answer = Some(help::version());
        "--support-matrix" Switch, "The targets, and where each exists" => all.answer = Some(help::support_matrix());
    }
};

/// The values of `--opt`, but for `disable-apx=LIST`.
type Choice = (&'static str, &'static str, fn(&mut Options));
#[rustfmt::skip]
pub static OPTIMIZATIONS: &[Choice] = &[
    ("disable-assertions", "Leave out `assert`", |options| options.disable_assertions = true),
    ("disable-fma", "Never fuse a multiply and an add", |options| options.disable_fma = true),
    ("disable-loop-unroll", "Do not unroll loops", |options| options.disable_loop_unroll = true),
    ("disable-gathers", "No gather instructions", |options| options.x86_features.push("+prefer-no-gather".into())),
    ("disable-scatters", "No scatter instructions", |options| options.x86_features.push("+prefer-no-scatter".into())),
    ("disable-zmm", "No 512-bit registers", |options| options.disable_zmm = true),
    ("disable-apx", "No APX; `=LIST` names parts of it", |options| disable(options, &APX)),
    ("fast-math", "Divide by multiplying with the reciprocal", |options| options.fast_math = FastMath::Legacy),
    ("fast-math:legacy", "The same", |options| options.fast_math = FastMath::Legacy),
    ("fast-math:balanced", "Also reassociate", |options| options.fast_math = FastMath::Balanced),
    ("fast-math:aggressive", "Also assume no NaN or infinity", |options| options.fast_math = FastMath::Aggressive),
    ("reset-ftz-daz", "Flush subnormals to zero within exported functions", |options| options.reset_ftz_daz = true),
    ("fast-masked-vload", "A permission that is never used", |_| ()),
    ("force-aligned-memory", "A permission that is never used", |_| ()),
];
const APX: [&str; 9] = ["egpr", "ndd", "push2pop2", "ppx", "ccmp", "cf", "nf", "zu", "jmpabs"];

/// Flags of `ispc` that we do not have, and why.
pub static REFUSED: &[(&str, &str)] = &[
    ("--emit-spirv --emit-zebin --vc-options --xe-stack-mem-size", "there are no GPU targets"),
    ("--dev-stub --host-stub", "there are no offload stubs"),
    ("--profile-sample-use --sample-profiling-debug-info", "the optimizer does not read profiles"),
    (
        "--ast-dump --binary-type --check-bitcode-libs --debug --debug-llvm --debug-phase --debug-pm \
         --debug-pm-time-trace --dump-file --gen-stdlib --off-phase --print-target \
         --time-trace-granularity --time-trace-pm --yydebug",
        "it shows the insides of ispc",
    ),
];

fn choose_optimization(options: &mut Options, choice: &str) -> Result<(), String> {
    if let Some(parts) = choice.strip_prefix("disable-apx=") {
        for part in parts.split(',') {
            disable(options, &[one_of(part.as_ref(), &APX.map(|part| (part, part)))?]);
        }
        return Ok(());
    }
    let choices: Vec<_> = OPTIMIZATIONS.iter().map(|&(name, _, apply)| (name, apply)).collect();
    one_of(choice.as_ref(), &choices).map(|apply| apply(options))
}

fn disable(options: &mut Options, features: &[&str]) {
    options.x86_features.extend(features.iter().map(|feature| format!("-{feature}")));
}

fn math_library(value: &OsStr) -> Result<MathLibrary, String> {
    one_of(value, &[("default", MathLibrary::Default), ("fast", MathLibrary::Fast), ("system", MathLibrary::System)])
}

fn stack_protector(value: &OsStr) -> Result<StackProtector, String> {
    use StackProtector::*;
    if value.is_empty() {
        Ok(On)
    } else {
        one_of(value, &[("none", None), ("on", On), ("strong", Strong), ("all", All)])
    }
}

fn text(value: &OsStr) -> Result<&str, String> {
    value.to_str().ok_or_else(|| format!("`{}` is not UTF-8", value.display()))
}

fn number<Number: FromStr>(value: &OsStr) -> Result<Number, String> {
    text(value)?.parse().map_err(|_| format!("`{}` is not a whole number", value.display()))
}

fn alignment(value: &OsStr) -> Result<u32, String> {
    Some(number::<u32>(value)?)
        .filter(|bytes| bytes.is_power_of_two())
        .ok_or_else(|| "it must be a power of two".into())
}

fn version(value: &OsStr) -> Result<String, String> {
    let version = text(value)?;
    let valid = version.is_empty() || version.split('.').all(|part| part.parse::<u32>().is_ok());
    valid.then(|| version.to_owned()).ok_or_else(|| format!("`{version}` is not a version such as 11.0"))
}

fn known<Value>(value: &OsStr, parse: fn(&str) -> Option<Value>) -> Result<Value, String> {
    parse(text(value)?).ok_or_else(|| format!("`{}` is not supported; `--help` lists the choices", value.display()))
}

fn one_of<Value: Copy>(value: &OsStr, choices: &[(&str, Value)]) -> Result<Value, String> {
    choices.iter().find(|choice| value == choice.0).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        format!("`{}` is not supported; the choices are {}", value.display(), names.join(", "))
    })
}

/// A folder whose own name holds the separator is not a list.
fn folders(value: &OsStr) -> Vec<std::path::PathBuf> {
    if std::path::Path::new(value).is_dir() { vec![value.into()] } else { std::env::split_paths(value).collect() }
}
