//! A compiled source, and calls into it with untyped words.

use crate::checker::Checker;
use crate::entries::{self, Entry};
use crate::linked::{self, Linked};
use crate::runtime::Call;
use crate::tasks::Pool;
use crate::{Error, Image, print, unwind};
use lanewright_bindings::Interface;
use lanewright_driver::stages::{self, STACK_BYTES, Unit};
use lanewright_driver::{self as driver, Backend, Messages, Options, Overlay, Source};
use lanewright_target::{Arch, Target};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

/// A module with fewer instructions is compiled before more threads would have started.
const MIN_PARALLEL_SIZE: usize = 4000;

/// Gets the text of each `print`, on the thread that runs it.
pub type Printer<'a> = &'a (dyn Fn(&[u8]) + Sync);

/// What to compile with.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// None stands for the host's best.
    pub target: Option<String>,
    /// Each as it would follow `-D`.
    pub macros: Vec<String>,
    pub include_paths: Vec<PathBuf>,
    pub overlay: Overlay,
    /// Addresses for `extern` names, which come before those of the process.
    pub symbols: Vec<(String, usize)>,
}

#[derive(Clone, Copy)]
pub enum Argument {
    /// The bytes of a scalar or of an address, in the low end of the word.
    Bits(u64),
    Array {
        address: usize,
        bytes: usize,
        is_writable: bool,
    },
}

impl Argument {
    pub fn bits(&self) -> u64 {
        match *self {
            Argument::Bits(bits) => bits,
            Argument::Array { address, .. } => address as u64,
        }
    }

    pub(crate) fn range(&self) -> Option<Range<usize>> {
        if let Argument::Array { address, bytes, .. } = *self { Some(address..address + bytes) } else { None }
    }

    pub(crate) fn is_writable(&self) -> bool {
        matches!(self, Argument::Array { is_writable: true, .. })
    }
}

/// All that was compiled, kept for the checker: by then the files may have changed.
pub(crate) struct Sources {
    pub main: Source,
    pub target: Target,
    pub options: Options,
}

enum Code {
    Image(Image),
    Linked(Linked),
}

pub struct Program {
    pub interface: Interface,
    pool: Pool,
    checker: Checker,
    sources: Arc<Sources>,
    /// One for each function of the interface.
    entries: Vec<Entry>,
    _code: Code,
}

/// Runs `work` on a pool whose threads have all ended on return. Rayon's global pool would outlive the module, and has
/// no threads in a child of `fork`.
fn on_own_threads<T: Send>(
    count: usize,
    work: impl FnOnce() -> Result<T, driver::Error> + Send,
) -> Result<T, driver::Error> {
    let mut threads = Vec::new();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn(|| worker.run()).map(|thread| threads.push(thread))
    });
    let outcome = pool.build().map(|pool| panic::catch_unwind(AssertUnwindSafe(|| pool.install(work))));
    threads.into_iter().for_each(|thread| drop(thread.join()));
    let outcome = outcome.map_err(|error| format!("cannot start a thread: {error}"))?;
    outcome.unwrap_or_else(|payload| Err(driver::Error::Internal(lanewright_pipeline::panic_message(&*payload))))
}

/// Code for a better processor would end the process at its first instruction.
fn runs_here(target: &Target) -> bool {
    let host = Target::host();
    #[cfg(target_arch = "x86_64")]
    if target.isa.name == "avx2vnni" {
        #[allow(unused_unsafe)]
        // SAFETY: every processor with AVX2 has this leaf.
        return host.isa.has_fma && unsafe { std::arch::x86_64::__cpuid_count(7, 1) }.eax & 1 << 4 != 0;
    }
    // Our code generator uses nothing from past the best set that can be detected.
    Some(target.arch) == Arch::host() && (target.isa.rank <= host.isa.rank || host.isa.has_half_arithmetic)
}

impl Program {
    /// The name that messages give to a text that is no file.
    pub fn source_of(text: impl Into<Vec<u8>>) -> Source {
        Source { path: Some("<source>".into()), text: text.into() }
    }

    pub fn read(path: &Path) -> Result<Source, Error> {
        let text =
            std::fs::read(path).map_err(|error| Error::Other(format!("cannot read `{}`: {error}", path.display())));
        Ok(Source { path: Some(path.to_owned()), text: text? })
    }

    /// `messages` gets the warnings and the errors.
    pub fn compile(source: Source, request: &Request, messages: &mut Messages) -> Result<Program, Error> {
        Program::compile_with(source, request, cfg!(target_arch = "x86_64"), messages)
    }

    fn compile_with(
        source: Source,
        request: &Request,
        is_own: bool,
        messages: &mut Messages,
    ) -> Result<Program, Error> {
        let name = request.target.as_deref().unwrap_or("host");
        let target = Target::new(name, None, None).map_err(Error::Other)?;
        if !runs_here(&target) {
            let best = Target::host().name();
            return Err(Error::Other(format!("this processor does not run the target `{name}`; its best is `{best}`")));
        }
        let options = Options {
            backend: Some(if is_own { Backend::Own } else { Backend::Llvm }),
            macros: request.macros.iter().map(|text| text.replace(['\n', '\r'], " ")).collect(),
            include_paths: request.include_paths.clone(),
            overlay: Arc::new(request.overlay.clone()),
            position_independent: true,
            ..Options::default()
        };
        let sources = Sources { main: source, target, options };
        let imports = |name: &str| request.symbols.iter().rfind(|symbol| symbol.0 == name).map(|symbol| symbol.1);
        on_own_threads(1, || Program::build(sources, &imports, messages))
            .map_err(|error| Error::of_driver(error, messages))
    }

    fn build(
        mut sources: Sources,
        imports: &(dyn Fn(&str) -> Option<usize> + Sync),
        messages: &mut Messages,
    ) -> Result<Program, driver::Error> {
        let Sources { main, target, options } = &sources;
        let Unit { module, interface, reporter, included, .. } = stages::translate(main, *target, options, messages)?;
        let (mut module, is_own) = (module.expect("a module was asked for"), options.backend == Some(Backend::Own));
        entries::add(&mut module, &interface);
        unwind::replace_aborts(&mut module);
        print::redirect(&mut module);
        let is_large = module.bodies.iter().map(|(_, body)| body.inst_count()).sum::<usize>() >= MIN_PARALLEL_SIZE;
        let generate = || {
            stages::optimize(&mut module, target, options)?;
            unwind::add_returns(&mut module);
            if !is_own {
                linked::define_imports(&mut module, imports);
            }
            stages::generate(module, target, options)
        };
        let object = if is_large { on_own_threads(0, generate) } else { generate() }?;
        let code =
            if is_own { Code::Image(Image::load(&[&object], imports)?) } else { Code::Linked(Linked::load(&object)?) };
        let entry = |function: &lanewright_bindings::Function| {
            let name = entries::name_of(&function.name);
            let address = match &code {
                Code::Image(image) => image.address(&name),
                Code::Linked(library) => library.address(&name),
            };
            // SAFETY: `entries::add` made a function of this type under that name.
            unsafe { std::mem::transmute::<usize, Entry>(address.expect("each function has an entry")) }
        };
        let entries = interface.functions.iter().map(entry).collect();

        let files = &reporter.sources;
        for path in included {
            let file = files.files().find(|&file| files.name(file) == path.to_string_lossy());
            let overlay = Arc::make_mut(&mut sources.options.overlay);
            file.into_iter().for_each(|file| overlay.insert(&path, Arc::clone(files.text(file))));
        }
        let (pool, checker, sources) = (Pool::default(), Checker::default(), Arc::new(sources));
        Ok(Program { interface, pool, checker, sources, entries, _code: code })
    }

    pub fn target(&self) -> String {
        self.sources.target.name()
    }

    /// Calls the function at `index` of the interface.
    ///
    /// # Safety
    /// There is a word for each parameter, `result` has the size of the result, and the function is sound on them.
    #[inline]
    pub unsafe fn call(&self, index: usize, words: &[u64], result: &mut [u8], print: Printer) -> Result<(), Error> {
        let entry = self.entries[index];
        // SAFETY: the caller's promise.
        Call::run(&self.pool, print, || unsafe { entry(words.as_ptr(), result.as_mut_ptr()) })
    }

    /// The same in the checker, which has globals and a heap of its own. An address that is no array must be from there.
    ///
    /// # Safety
    /// Each array is valid, and writable if it says so.
    pub unsafe fn check(
        &self,
        index: usize,
        arguments: &[Argument],
        result: &mut [u8],
        print: Printer,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.checker.call(&self.sources, &self.interface.functions[index], arguments, result, print) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error() {
        let outcome = on_own_threads::<()>(2, || rayon::join(|| Ok(()), || panic!("a bug")).0);
        assert!(matches!(outcome, Err(driver::Error::Internal(cause)) if cause == "a bug"));
    }

    /// The way of other processors, which works on this one too.
    #[test]
    #[cfg(unix)]
    fn the_system_links_and_loads() {
        extern "C" fn twice(x: i32) -> i32 {
            2 * x
        }
        let text = r#"
            extern "C" uniform int twice(uniform int x);
            task void fill(uniform int out[]) { assert(taskIndex < 4); out[taskIndex] = twice(taskIndex); }
            export void f(uniform int out[], uniform int n) { launch[n] fill(out); sync; print("%", out[3]); }"#;
        let request = Request { symbols: vec![("twice".into(), twice as *const () as usize)], ..Request::default() };
        let program =
            Program::compile_with(Program::source_of(text), &request, false, &mut Messages::default()).unwrap();
        let (mut out, printed) = ([0i32; 4], std::sync::Mutex::new(Vec::new()));
        let print = |text: &[u8]| printed.lock().unwrap().extend(text);
        // SAFETY: the assertion keeps the tasks within the array.
        let outcomes = [4, 5].map(|n| unsafe { program.call(0, &[out.as_mut_ptr() as u64, n], &mut [], &print) });
        assert!(matches!(outcomes, [Ok(()), Err(Error::Assertion(_))]));
        assert_eq!((out, &printed.into_inner().unwrap()[..]), ([0, 2, 4, 6], &b"6"[..]));
    }
}
