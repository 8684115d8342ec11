//! From a front end's bitcode to what LLVM's code generator is given, within the build's limit on jobs.

use jobserver::{Acquired, Client};
use lanewright_driver::{Error, Messages, Source, ir};
use lanewright_ir::{GlobalId, Globals};
use lanewright_pipeline::{Event, Level, Observer, Options};
use std::{iter, thread};

/// Types and constants are walked recursively, as deep as the reader's limit on nesting allows.
const STACK_BYTES: usize = 64 << 20;
/// Less bitcode than this does not keep one more thread busy.
const BYTES_PER_THREAD: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub level: Level,
    pub vectorizers: Vectorizers,
}

/// Which of them may run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vectorizers {
    pub of_loops: bool,
    pub of_straight_code: bool,
}

impl Settings {
    /// That of LLVM's code generator.
    pub fn opt_level(self) -> u8 {
        match self.level {
            Level::O0 => 0,
            Level::O1 => 1,
            Level::O2 | Level::Os | Level::Oz => 2,
            Level::O3 => 3,
        }
    }
}

impl Observer for Vectorizers {
    fn permits(&self, pass: &'static str, _: Option<(&Globals, GlobalId)>) -> bool {
        (self.of_loops || pass != "loop-vectorize") && (self.of_straight_code || pass != "slp-vectorizer")
    }

    fn after_pass(&self, _: Event) -> Result<(), String> {
        Ok(())
    }
}

pub struct Optimized {
    /// Bitcode, or else text.
    pub ir: Vec<u8>,
    pub triple: String,
}

pub struct Optimizer {
    jobserver: Option<Client>,
}

impl Optimizer {
    /// Call this before any file is opened, as the jobserver may be known only by the numbers of its descriptors.
    pub fn new() -> Optimizer {
        // SAFETY: nothing of ours has those numbers yet, and the descriptors are checked to be pipes.
        Optimizer { jobserver: unsafe { Client::from_env_ext(true) }.client.ok() }
    }

    /// One for each thread beyond the first, of those that are free now. A build with no jobserver counts us as one job.
    fn tokens(&self, bytes: usize) -> Vec<Acquired> {
        let Some(jobserver) = self.jobserver.as_ref().filter(|_| bytes >= BYTES_PER_THREAD) else { return Vec::new() };
        let other_cores = thread::available_parallelism().map_or(0, |count| count.get() - 1);
        iter::from_fn(|| jobserver.try_acquire().ok()?).take(other_cores.min(bytes / BYTES_PER_THREAD)).collect()
    }

    /// The result is for LLVM of the given version. `name` is what messages call the module.
    pub fn run(&self, name: &str, bitcode: Vec<u8>, settings: Settings, version: u32) -> Result<Optimized, Error> {
        let tokens = self.tokens(bitcode.len());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1 + tokens.len()).stack_size(STACK_BYTES).build();
        pool.map_err(|error| format!("cannot start threads: {error}"))?.install(|| {
            let mut messages = Messages::default();
            let module = ir::read(&Source { path: Some(name.into()), text: bitcode }, &|_| {}, &mut messages);
            let mut module = module.map_err(|error| match error {
                Error::InSource => Error::Other(messages.to_string()),
                other => other,
            })?;
            crate::tell(messages.to_string());
            let Vectorizers { of_loops, of_straight_code } = settings.vectorizers;
            let runs_all = of_loops && of_straight_code || settings.level == Level::O0;
            let observer = (!runs_all).then_some(&settings.vectorizers as _);
            lanewright_pipeline::optimize(&mut module, settings.level, &Options { observer, ..Options::default() })?;
            ir::prepare_for_llvm(&mut module, settings.opt_level())?;
            Ok(Optimized { ir: ir::for_llvm(&module, version), triple: module.triple.clone() })
        })
    }
}
