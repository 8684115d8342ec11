//! Machine code from IR, through an LLVM that is found at run time.
//!
//! LLVM only generates code and converts bitcode. None of its optimization passes is run.

mod api;
mod clang;
mod constructors;
mod emulated_tls;
mod features;
mod half;
mod intrinsics;
mod library;
mod llc;
mod locate;
mod merge;
mod split;

pub use features::missing_instruction;
pub use intrinsics::expand_intrinsics;
pub use llc::Llc;
pub use split::Parts;

use lanewright_cpu::{Cpu, Triple};
use lanewright_ir::Module;
use std::fmt;
use std::path::PathBuf;
use std::sync::{OnceLock, mpsc};

/// What code is generated for, and how.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    pub triple: String,
    pub cpu: String,
    /// LLVM's feature string, such as `+avx2,+fma`.
    pub features: String,
    /// From 0 to 3.
    pub opt_level: u8,
    pub position_independent: bool,
    pub large_code_model: bool,
    /// LLVM keeps this choice for the rest of the process.
    pub intel_syntax: bool,
}

impl Machine {
    fn processor(&self) -> Cpu {
        Cpu::new(&self.triple, &self.cpu, &self.features)
    }
}

/// Does to a module what the system expects of its object, and what LLVM would not do through its C interface.
pub fn adapt_to_system(module: &mut Module, machine: &Machine) {
    let triple = Triple::parse(&machine.triple);
    constructors::lower(module, triple);
    emulated_tls::lower(module, &machine.triple);
    half::add_conversions(module, triple);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Object,
    Assembly,
}

#[derive(Clone, Debug)]
pub enum Error {
    /// No usable LLVM. Each line names a place that was tried, and what was wrong there.
    NotFound(Vec<String>),
    /// LLVM does not accept the IR or the bitcode.
    Rejected(String),
    /// LLVM cannot generate code for valid IR on this machine.
    Failed(String),
    OutOfMemory,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::NotFound(places) => write!(
                f,
                "no LLVM was found to generate code with; looked in:\n  {}\nInstall libLLVM or clang, version {} or \
                 later (on Debian, the package `libllvm19`), or set LANEWRIGHT_LLVM to the path of either",
                places.join("\n  "),
                locate::OLDEST_VERSION
            ),
            Error::Rejected(message) => write!(f, "LLVM rejects the module: {message}"),
            Error::Failed(message) => write!(f, "LLVM cannot generate code: {message}"),
            Error::OutOfMemory => write!(f, "out of memory inside LLVM; raise the limit, or divide the input"),
        }
    }
}

impl std::error::Error for Error {}

enum Task {
    Generate(Machine, Format),
    /// LLVM's warnings go to the channel.
    GenerateAsLlc(Llc, mpsc::Sender<String>),
    WriteBitcode,
    WriteText,
}

enum Engine {
    Library(Box<api::Api>),
    Clang(PathBuf),
}

/// The LLVM of this process.
pub struct Llvm {
    engine: Engine,
    version: u32,
}

impl Llvm {
    /// Finds and loads LLVM on the first call. A library is never unloaded, so there is one for the process.
    pub fn get() -> Result<&'static Llvm, Error> {
        static LOADED: OnceLock<Result<Llvm, Error>> = OnceLock::new();
        LOADED.get_or_init(locate::find).as_ref().map_err(Error::clone)
    }

    /// The major version, which the IR must be written for.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// `ir` is text or bitcode.
    pub fn generate(&'static self, ir: Vec<u8>, machine: &Machine, format: Format) -> Result<Vec<u8>, Error> {
        self.run(ir, Task::Generate(machine.clone(), format))
    }

    /// Whether [`generate_as_llc`](Self::generate_as_llc) is ready for these flags. LLVM keeps its flags for the whole
    /// process, so the first that are asked for are the only ones.
    pub fn adopt_flags(&self, llc: &Llc) -> bool {
        matches!(&self.engine, Engine::Library(api) if llc::adopt_flags(api, &llc.flags))
    }

    /// An object, and LLVM's warnings.
    pub fn generate_as_llc(&'static self, ir: Vec<u8>, llc: &Llc) -> Result<(Vec<u8>, Vec<String>), Error> {
        if !self.adopt_flags(llc) {
            return Err(Error::Failed("this needs a libLLVM that has its C++ interface".into()));
        }
        let (sender, warnings) = mpsc::channel();
        let object = self.run(ir, Task::GenerateAsLlc(llc.clone(), sender))?;
        Ok((object, warnings.try_iter().collect()))
    }

    pub fn text_to_bitcode(&'static self, ir: String) -> Result<Vec<u8>, Error> {
        self.run(ir.into_bytes(), Task::WriteBitcode)
    }

    pub fn bitcode_to_text(&'static self, bitcode: Vec<u8>) -> Result<Vec<u8>, Error> {
        self.run(bitcode, Task::WriteText)
    }

    fn run(&'static self, input: Vec<u8>, task: Task) -> Result<Vec<u8>, Error> {
        match &self.engine {
            Engine::Library(api) => library::run(api, input, task),
            Engine::Clang(program) => clang::run(program, &input, &task),
        }
    }
}
