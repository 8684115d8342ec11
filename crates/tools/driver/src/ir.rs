//! LLVM IR as input: reading text or bitcode, and compiling it as `llc` does after our own optimizer.

use crate::compile::STACK_BYTES;
use crate::{Emit, Error, Job, Messages, Options, Outputs, Source, back, llvm_defects};
use lanewright_bitcode::{self as bitcode, is_bitcode};
use lanewright_cpu::{self as cpu, Triple};
use lanewright_ir::Module;
use lanewright_native::{Llvm, Machine};
use lanewright_target::{Arch, Os, Target};
use lanewright_text::{LLVM_VERSION, Parsed, Platform, parse_for, print};
use std::sync::atomic::{AtomicBool, Ordering};

/// The architectures that ISPC has targets for.
const ARCHITECTURES: [(cpu::Arch, Arch); 8] = [
    (cpu::Arch::X86_64, Arch::X86_64),
    (cpu::Arch::X86, Arch::X86),
    (cpu::Arch::Aarch64, Arch::Aarch64),
    (cpu::Arch::Arm, Arch::Arm),
    (cpu::Arch::Ppc64le, Arch::Ppc64le),
    (cpu::Arch::Riscv64, Arch::Riscv64),
    (cpu::Arch::Wasm32, Arch::Wasm32),
    (cpu::Arch::Wasm64, Arch::Wasm64),
];

fn architecture(triple: &str) -> Option<Arch> {
    let arch = Triple::parse(triple).arch;
    ARCHITECTURES.iter().find(|row| row.0 == arch).map(|row| row.1)
}

/// The data layout of a triple that we know.
pub fn layout_of(triple: &str) -> Option<&'static str> {
    let (arch, parsed) = (architecture(triple)?, Triple::parse(triple));
    let os = match parsed.os {
        cpu::Os::Windows => Some(Os::Windows),
        cpu::Os::Apple => Some(Os::MacOs),
        _ => (!matches!(arch, Arch::Wasm32 | Arch::Wasm64)).then_some(Os::Linux),
    };
    let target = Target::new(arch.baseline(), Some(arch), os).ok().filter(|_| !parsed.has_short_pointers)?;
    Some(target.data_layout())
}

/// By its name, or for bitcode by its first bytes.
pub fn is_ir(source: &Source) -> bool {
    let extension = source.path.as_ref().and_then(|path| path.extension());
    extension.is_some_and(|own| ["ll", "bc"].iter().any(|known| own.eq_ignore_ascii_case(known)))
        || is_bitcode(&source.text)
}

/// Reads text or bitcode. `retarget` may change the triple and the data layout; a layout left empty is the triple's.
pub fn read(
    source: &Source,
    retarget: &(dyn Fn(&mut Platform) + Sync),
    messages: &mut Messages,
) -> Result<Module, Error> {
    let name = source.name();
    let complete = |platform: &mut Platform| {
        retarget(platform);
        if platform.layout.is_empty() {
            platform.layout = layout_of(&platform.triple).unwrap_or_default().to_owned();
        }
    };
    let mut parse = |text: &[u8]| {
        parse_for(text, &complete).map_err(|error| {
            messages.push(format!("{name}:{error}\n{}", excerpt(text, error.line, error.column)));
            Error::InSource
        })
    };
    let Parsed { mut module, warnings } = match is_bitcode(&source.text).then(|| bitcode::read(&source.text, &complete))
    {
        None => parse(&source.text)?,
        Some(Ok(parsed)) => parsed,
        Some(Err(error @ bitcode::Error::Damaged(_))) => return Err(format!("`{name}`: {error}").into()),
        Some(Err(reason)) => {
            let text = Llvm::get().and_then(|llvm| llvm.bitcode_to_text(source.text.clone()));
            parse(&text.map_err(|error| format!("`{name}`: {reason}: {error}"))?)?
        }
    };
    warnings.iter().for_each(|warning| messages.push(format!("{name}: warning: {warning}\n")));
    if module.source_filename == lanewright_ir::Name::EMPTY {
        module.source_filename = module.cx.name(&name);
    }
    Ok(module)
}

/// The part of a line around a column, with a caret under it.
fn excerpt(text: &[u8], line: usize, column: usize) -> String {
    const REACH: usize = 60;
    let line = String::from_utf8_lossy(text.split(|&byte| byte == b'\n').nth(line - 1).unwrap_or_default());
    let skipped = column.saturating_sub(REACH);
    let shown: String =
        line.chars().skip(skipped).take(2 * REACH).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("{}\n{:>width$}\n", shown.trim_end(), '^', width = column - skipped)
}

pub fn verify(source: &Source, module: &Module, messages: &mut Messages) -> Result<(), Error> {
    lanewright_verify::verify_module(module).map_err(|error| {
        messages.push(format!("{}: error: {error}\n", source.name()));
        Error::InSource
    })
}

/// The verified IR of a file of any kind, for one target.
pub fn unoptimized(source: &Source, options: &Options, messages: &mut Messages) -> Result<Module, Error> {
    if is_ir(source) {
        let module = read(source, &|_| {}, messages)?;
        return verify(source, &module, messages).map(|()| module);
    }
    let [target] = options.resolve_targets()?[..] else { return Err("only one target can be run".to_owned().into()) };
    let unit = crate::front::translate(source, target, &Options { emit: Emit::Checked, ..options.clone() }, messages)?;
    unit.module.ok_or(Error::InSource)
}

/// As text for LLVM 22, or as bitcode that the installed LLVM reads, if there is one.
pub fn serialize(module: &Module, as_text: bool) -> Result<Vec<u8>, Error> {
    if as_text {
        return Ok(print(module, LLVM_VERSION).into_bytes());
    }
    let llvm = Llvm::get();
    let version = llvm.as_ref().map_or(LLVM_VERSION, |llvm| llvm.version());
    with_large_stack(|| match bitcode::write(module, version) {
        Ok(bytes) => Ok(bytes),
        Err(reason) => {
            Ok(llvm.map_err(|error| format!("{reason}: {error}"))?.text_to_bitcode(print(module, version))?)
        }
    })
}

/// The module for the code generator of that version of LLVM, which reads bitcode faster than text.
pub fn for_llvm(module: &Module, version: u32) -> Vec<u8> {
    bitcode::write(module, version).unwrap_or_else(|_| print(module, version).into_bytes())
}

/// Shapes an optimized module for LLVM's code generator. Its functions must name their own processors.
pub fn prepare_for_llvm(module: &mut Module, opt_level: u8) -> Result<(), Error> {
    let machine = Machine { triple: module.triple.clone(), opt_level, ..Machine::default() };
    llvm_defects::avoid(module, &machine, Emit::Object);
    lanewright_pipeline::refuse_unlowered_intrinsics(module)?;
    back::shape_for_llvm(module, &machine)
}

/// The target that the flags name, if they name one.
fn chosen_target(options: &Options) -> Result<Option<Target>, String> {
    if options.targets.is_empty() && options.cpu.is_none() {
        let arch = options.arch.or(options.os.and(Arch::host()));
        return arch.map(|arch| Target::new(arch.baseline(), Some(arch), options.os)).transpose();
    }
    match options.resolve_targets()?[..] {
        [target] => Ok(Some(target)),
        _ => Err("IR is compiled for one target at a time".into()),
    }
}

pub(crate) fn compile(job: &Job, source: &Source, messages: &mut Messages) -> Result<Outputs, Error> {
    let options = &job.options;
    if job.header.is_some() || job.nanobind_wrapper.is_some() || options.emit == Emit::Preprocessed {
        return Err("IR has no header and is not preprocessed".to_owned().into());
    }
    if options.sanitize_address {
        return Err("`--sanitize` is for ISPC sources".to_owned().into());
    }
    let chosen = chosen_target(options)?;
    let host = Arch::host().and_then(|arch| Target::new(arch.baseline(), Some(arch), None).ok());
    let is_foreign = AtomicBool::new(false);
    let retarget = |platform: &mut Platform| {
        let differs = |target: &Target| architecture(&platform.triple) != Some(target.arch) || options.os.is_some();
        if let Some(target) = chosen.or(host.filter(|_| platform.triple.is_empty())).filter(differs) {
            if !platform.triple.is_empty() && architecture(&platform.triple) != Some(target.arch) {
                is_foreign.store(true, Ordering::Relaxed);
            }
            platform.triple = options.triple(&target);
        }
        // Code is generated for the target's own layout, so that is the one to optimize for.
        if let Some(layout) = layout_of(&platform.triple) {
            platform.layout = layout.to_owned();
        }
    };
    let mut module = read(source, &retarget, messages)?;
    verify(source, &module, messages)?;
    if is_foreign.into_inner() {
        crate::attributes::forget_processor(&mut module);
    }
    let mut outputs = Outputs::default();
    source.path.iter().for_each(|path| outputs.protect(path));
    let Some(output) = &job.output else { return Ok(outputs) };

    let own = architecture(&module.triple).and_then(|arch| Target::new(arch.baseline(), Some(arch), None).ok());
    // On 32-bit Arm the triple says more about the CPU than a baseline of ours does.
    let machine = match chosen.or(own.filter(|target| target.arch != Arch::Arm)) {
        Some(target) => back::machine(&target, options),
        None => Machine { cpu: String::new(), features: String::new(), ..back::machine(&Target::host(), options) },
    };
    let has_flag = |name: &str| {
        let mut flags = module.named_metadata.iter().flat_map(|list| &list.1);
        flags.any(|&flag| {
            module.cx.node_items(flag).get(1) == Some(&lanewright_ir::MdValue::String(module.cx.name(name)))
        })
    };
    let position_independent = machine.position_independent || has_flag("PIC Level");
    let machine = Machine { triple: module.triple.clone(), position_independent, ..machine };
    let code = with_large_stack(|| {
        back::optimize(&mut module, options)?;
        llvm_defects::avoid(&mut module, &machine, options.emit);
        options.timed("generate code", || back::emit(module, &machine, options))
    })?;
    outputs.add(output, code);
    Ok(outputs)
}

pub fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
