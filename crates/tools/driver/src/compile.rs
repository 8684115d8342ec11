//! The stages of a compilation in order, with each target on a thread of its own.

use crate::{Emit, Error, Messages, Options, attributes, back, dispatch, front, llvm_defects, own, performance};
use lanewright_bindings::Interface;
use lanewright_ir::Module;
use lanewright_native::Llvm;
use lanewright_target::Target;
use std::any::Any;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io, iter, thread};

/// The front end recurses as deep as its nesting limits allow. Each target's thread takes this much address space.
pub const STACK_BYTES: usize = 96 << 20;

#[derive(Clone, Debug)]
pub struct Source {
    /// None for text that came from no file.
    pub path: Option<PathBuf>,
    pub text: Vec<u8>,
}

impl Source {
    /// The path `-` stands for standard input.
    pub fn read(path: &Path) -> Result<Source, Error> {
        let failure = |error| Error::Other(format!("cannot read `{}`: {error}", path.display()));
        if path != Path::new("-") {
            return Ok(Source { path: Some(path.to_owned()), text: fs::read(path).map_err(failure)? });
        }
        let mut text = Vec::new();
        io::stdin().read_to_end(&mut text).map_err(failure)?;
        Ok(Source { path: None, text })
    }

    pub fn name(&self) -> String {
        self.path.as_ref().map_or("<stdin>".into(), |path| path.to_string_lossy().into_owned())
    }
}

pub struct Variant {
    pub target: Target,
    /// In the form that [`Options::emit`] asks for.
    pub code: Vec<u8>,
    pub interface: Interface,
}

pub struct Compilation {
    /// The least target first.
    pub variants: Vec<Variant>,
    /// The code that chooses among several variants at run time.
    pub dispatcher: Option<Vec<u8>>,
    pub included: Vec<PathBuf>,
}

pub fn compile(source: &Source, options: &Options, messages: &mut Messages) -> Result<Compilation, Error> {
    let targets = options.resolve_targets()?;
    // Loading LLVM takes longer than a small program's front end, so the two overlap. The scope waits for the load even
    // after an error, since a process must not exit while a library initializes.
    thread::scope(|scope| {
        let needs_llvm = !targets.iter().all(|target| own::is_first_choice(target, options));
        if needs_llvm && matches!(options.emit, Emit::Object | Emit::Assembly | Emit::Bitcode) {
            thread::Builder::new().spawn_scoped(scope, Llvm::get).ok();
        }
        compile_for(targets, source, options, messages)
    })
}

fn compile_for(
    targets: Vec<Target>,
    source: &Source,
    options: &Options,
    messages: &mut Messages,
) -> Result<Compilation, Error> {
    let mut units =
        in_parallel(targets, messages, |target, messages| front::translate(source, target, options, messages))?;

    let mut included: Vec<PathBuf> = Vec::new();
    for unit in &units {
        let fresh: Vec<_> = unit.included.iter().filter(|path| !included.contains(path)).cloned().collect();
        included.extend(fresh);
    }
    let mut dispatcher = None;
    if units.len() > 1 && !matches!(options.emit, Emit::Preprocessed | Emit::Nothing) {
        let (module, baseline) = dispatch::link(&mut units)?;
        dispatcher = Some(finish(
            module,
            &baseline,
            &Options { reset_ftz_daz: false, sanitize_address: false, ..options.clone() },
            |_| Ok(()),
        )?);
    }
    let variants = in_parallel(units, messages, |unit, messages| {
        let front::Unit { target, module, preprocessed, interface, reporter, .. } = unit;
        let warn =
            |module: &Module| reporter.report(performance::warnings(module, &reporter.sources, options), messages);
        let code = module.map_or(Ok(preprocessed.into_bytes()), |module| finish(module, &target, options, warn))?;
        Ok(Variant { target, code, interface })
    })?;
    Ok(Compilation { variants, dispatcher, included })
}

fn finish(
    mut module: Module,
    target: &Target,
    options: &Options,
    inspect: impl FnOnce(&Module) -> Result<(), Error>,
) -> Result<Vec<u8>, Error> {
    optimize(&mut module, target, options)?;
    inspect(&module)?;
    generate(module, target, options)
}

pub fn optimize(module: &mut Module, target: &Target, options: &Options) -> Result<(), Error> {
    attributes::apply(module, target, options);
    back::optimize(module, options)
}

/// What [`Options::emit`] asks for, from an optimized module.
pub fn generate(mut module: Module, target: &Target, options: &Options) -> Result<Vec<u8>, Error> {
    if options.sanitize_address {
        lanewright_pipeline::sanitize(&mut module, &Default::default())?;
    }
    let machine = back::machine(target, options);
    if options.include_float16_conversions && options.emit != crate::Emit::Cpp {
        machine.include_half_conversions(&mut module);
    }
    own::or_else(module, target, options, |mut module| {
        if matches!(options.emit, Emit::Object | Emit::Assembly) {
            crate::windows::complete(&mut module, &machine);
        }
        llvm_defects::avoid(&mut module, &machine, options.emit);
        options.timed("generate code", || back::emit(module, &machine, options))
    })
}

/// Messages and the first error come in the order of `items`, whatever the scheduling.
fn in_parallel<Item: Send, Output: Send>(
    items: Vec<Item>,
    messages: &mut Messages,
    work: impl Fn(Item, &mut Messages) -> Result<Output, Error> + Sync,
) -> Result<Vec<Output>, Error> {
    let work = &|item| {
        let mut messages = Messages::default();
        (work(item, &mut messages), messages)
    };
    thread::scope(|scope| {
        let spawn = |item| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || work(item));
        let mut waiting = items.into_iter().map(spawn);
        let threads = iter::from_fn(|| {
            let batch: Vec<_> = waiting.by_ref().take(crate::address_space::targets_at_once()).collect();
            (!batch.is_empty()).then_some(batch)
        });
        let outcomes = threads.flatten().map(|thread| {
            let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
            let (outcome, own) = thread.join().map_err(describe_panic)?;
            own.iter().for_each(|message| messages.add(message.clone()));
            outcome
        });
        outcomes.collect::<Vec<_>>().into_iter().collect()
    })
}

fn describe_panic(payload: Box<dyn Any + Send>) -> Error {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    Error::Internal(text.unwrap_or("a panic").to_owned())
}
