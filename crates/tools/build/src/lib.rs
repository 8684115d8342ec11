//! Compiles ISPC code from a Cargo build script, for Cargo's target, and writes its Rust bindings.
//!
//! ```no_run
//! lanewright_build::Build::new().file("src/kernels.ispc").compile("kernels");
//! ```
//!
//! The crate then includes the bindings with `include!(concat!(env!("OUT_DIR"), "/kernels.rs"));`.

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use lanewright_bindings::{Interface, rust_bindings};
use lanewright_driver::{Compilation, Emit, Messages, Options, Outputs, Source, compile};
use lanewright_target::{Arch, Os};
use std::path::{Path, PathBuf};
use std::{env, io};

pub use lanewright_driver::{Error, MathLibrary};

/// What x86 programs are compiled for unless [`Build::target`] is called. The best that the processor runs is chosen
/// at run time.
const X86_TARGETS: [&str; 3] = ["sse2-i32x4", "sse4-i32x4", "avx2-i32x8"];
const DEFAULT_CPP_WIDTH: u32 = 8;

/// The files and settings of one static library.
#[derive(Clone, Debug, Default)]
pub struct Build {
    files: Vec<PathBuf>,
    options: Options,
    through_cpp: bool,
}

impl Build {
    pub fn new() -> Build {
        Build::default()
    }

    /// Adds a source file, named from the crate's folder.
    pub fn file(&mut self, path: impl Into<PathBuf>) -> &mut Build {
        self.files.push(path.into());
        self
    }

    /// Adds a folder to search for included files.
    pub fn include(&mut self, folder: impl Into<PathBuf>) -> &mut Build {
        self.options.include_paths.push(folder.into());
        self
    }

    pub fn define(&mut self, name: &str, value: &str) -> &mut Build {
        self.options.macros.push(format!("{name}={value}"));
        self
    }

    /// Adds a target such as `avx2-i32x8`. Several get a dispatcher.
    pub fn target(&mut self, name: &str) -> &mut Build {
        self.options.targets.push(name.to_owned());
        self
    }

    /// From 0 to 3. The default is 2 in every Cargo profile.
    pub fn opt_level(&mut self, level: u8) -> &mut Build {
        self.options.opt_level = Some(level.min(3));
        self
    }

    pub fn math_library(&mut self, library: MathLibrary) -> &mut Build {
        self.options.math_library = library;
        self
    }

    /// Lets varying offsets pass 2 GB.
    pub fn addressing_64(&mut self, wide: bool) -> &mut Build {
        self.options.addressing_64 = wide;
        self
    }

    /// Goes through C++ and the `cc` crate even where machine code could be made.
    pub fn through_cpp(&mut self, always: bool) -> &mut Build {
        self.through_cpp = always;
        self
    }

    /// As [`try_compile`](Self::try_compile), and panics with the error.
    pub fn compile(&self, name: &str) {
        self.try_compile(name).unwrap_or_else(|error| panic!("{error}"));
    }

    /// Writes the library `name` and the bindings `name.rs` to `OUT_DIR`, and tells Cargo what to link and what to
    /// watch.
    pub fn try_compile(&self, name: &str) -> Result<(), Error> {
        let options = self.options_for_cargo()?;
        println!("cargo::rerun-if-env-changed=LANEWRIGHT_LLVM");
        if self.through_cpp {
            return self.build(name, self.for_cpp(options)?);
        }
        let failure = self.build(name, options.clone());
        let Some(missing) = failure.is_err().then(lanewright_native::Llvm::get).and_then(Result::err) else {
            return failure;
        };
        // An error in the source comes again.
        self.build(name, self.for_cpp(options)?)?;
        println!("{}\n{missing}", failure.err().map(|error| error.to_string()).unwrap_or_default());
        println!("cargo::warning=no LLVM was found, so the ISPC code is compiled as C++ (`cargo build -vv` says why)");
        Ok(())
    }

    fn build(&self, name: &str, options: Options) -> Result<(), Error> {
        let folder = PathBuf::from(variable("OUT_DIR")?);
        let (mut codes, mut interface) = (Vec::new(), Interface::default());
        for path in &self.files {
            let mut messages = Messages::default();
            let Compilation { variants, dispatcher, included } =
                compile(&Source::read(path)?, &options, &mut messages).map_err(|error| format!("{messages}{error}"))?;
            messages.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
            included.iter().chain([path]).for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
            interface.extend(Interface::common(&variants.iter().map(|variant| &variant.interface).collect::<Vec<_>>()));
            codes.extend(variants.into_iter().map(|variant| variant.code).chain(dispatcher));
        }
        let mut outputs = Outputs::default();
        outputs.add(folder.join(format!("{name}.rs")), rust_bindings(&interface));
        outputs.write(&mut io::sink())?;
        match options.emit {
            Emit::Cpp => link_cpp(name, codes, &options, &folder),
            _ => link_objects(name, codes, &options, &folder),
        }
    }

    fn options_for_cargo(&self) -> Result<Options, String> {
        let (arch, os) = (variable("CARGO_CFG_TARGET_ARCH")?, variable("CARGO_CFG_TARGET_OS")?);
        let arch = Arch::parse(&arch).ok_or_else(|| format!("the architecture `{arch}` is not supported"))?;
        let os = match arch {
            Arch::Wasm32 | Arch::Wasm64 => Os::Web,
            _ => Os::parse(&os).ok_or_else(|| format!("the operating system `{os}` is not supported"))?,
        };
        let mut options =
            Options { arch: Some(arch), os: Some(os), position_independent: true, ..self.options.clone() };
        options.warnings.no_performance = true;
        if options.targets.is_empty() {
            let defaults = if matches!(arch, Arch::X86 | Arch::X86_64) { &X86_TARGETS[..] } else { &[arch.baseline()] };
            options.targets = defaults.iter().map(|&name| name.to_owned()).collect();
        }
        Ok(options)
    }

    /// One file serves every instruction set. It keeps the width of the best target that was named.
    fn for_cpp(&self, options: Options) -> Result<Options, String> {
        let width = match options.resolve_targets()?.last() {
            Some(best) if !self.options.targets.is_empty() => best.width,
            _ => DEFAULT_CPP_WIDTH,
        };
        Ok(Options { emit: Emit::Cpp, targets: vec![format!("generic-i32x{width}")], ..options })
    }
}

fn link_objects(name: &str, objects: Vec<Vec<u8>>, options: &Options, folder: &Path) -> Result<(), Error> {
    let (kind, file_name) = match options.os {
        Some(Os::Windows) if variable("CARGO_CFG_TARGET_ENV")? == "msvc" => (ArchiveKind::Coff, format!("{name}.lib")),
        Some(Os::MacOs | Os::Ios) => (ArchiveKind::Darwin, format!("lib{name}.a")),
        _ => (ArchiveKind::Gnu, format!("lib{name}.a")),
    };
    let member = |(index, object)| NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, format!("{name}{index}.o"));
    let members: Vec<_> = objects.into_iter().enumerate().map(member).collect();
    let mut archive = io::Cursor::new(Vec::new());
    write_archive_to_stream(&mut archive, &members, kind, false, false)
        .map_err(|error| format!("cannot make the archive: {error}"))?;
    let mut outputs = Outputs::default();
    outputs.add(folder.join(file_name), archive.into_inner());
    outputs.write(&mut io::sink())?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=static={name}");
    Ok(())
}

fn link_cpp(name: &str, sources: Vec<Vec<u8>>, options: &Options, folder: &Path) -> Result<(), Error> {
    let (mut outputs, mut build) = (Outputs::default(), cc::Build::new());
    for (index, source) in sources.into_iter().enumerate() {
        let path = folder.join(format!("{name}{index}.cc"));
        build.file(&path);
        outputs.add(path, source);
    }
    outputs.write(&mut io::sink())?;
    build.cpp(true).std("c++17").cpp_link_stdlib(None).debug(false);
    build.opt_level_str(["0", "s", "2", "3"][usize::from(options.level())]);
    // Without exceptions the code needs nothing of the C++ library.
    build.flag_if_supported("-fno-exceptions");
    if options.arch == Some(Arch::X86) {
        build.flag_if_supported("-msse2").flag_if_supported("-mfpmath=sse");
    }
    Ok(build.try_compile(name).map_err(|error| format!("cannot compile the ISPC code as C++: {error}"))?)
}

fn variable(name: &str) -> Result<String, String> {
    env::var(name).map_err(|error| format!("{name}, which Cargo gives to a build script: {error}"))
}
