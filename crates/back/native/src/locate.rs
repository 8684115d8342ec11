//! The search for an LLVM, from the cheapest place to the dearest.

use crate::api::Api;
use crate::{Engine, Error, Llvm, clang};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub const OLDEST_VERSION: u32 = 19;
const NEWEST_VERSION: u32 = 24;
const PACKAGE_MANAGERS: [&str; 2] = ["/opt/homebrew/opt/llvm/lib", "/usr/local/opt/llvm/lib"];

pub fn find() -> Result<Llvm, Error> {
    if let Some(path) = env::var_os("LANEWRIGHT_LLVM").filter(|path| !path.is_empty()).map(PathBuf::from) {
        if path == Path::new("none") {
            return Err(Error::NotFound(vec!["LANEWRIGHT_LLVM: none".to_owned()]));
        }
        let is_clang =
            path.file_name().is_some_and(|name| name.to_string_lossy().to_ascii_lowercase().starts_with("clang"));
        let found = if is_clang { from_clang(&path) } else { from_library(&path) };
        return found.map_err(|why| Error::NotFound(vec![format!("LANEWRIGHT_LLVM, {}: {why}", path.display())]));
    }
    type Place = (&'static str, fn() -> Result<Llvm, String>);
    let places: [Place; 4] = [
        ("the Rust toolchain that built Lanewright", || {
            from_folder(&Path::new(env!("LANEWRIGHT_SYSROOT")).join("lib"))
        }),
        ("the current Rust toolchain", from_current_toolchain),
        ("the system's libraries", from_system),
        ("`clang` on the path", || from_clang(Path::new("clang"))),
    ];
    let mut tried = vec!["LANEWRIGHT_LLVM: not set".to_owned()];
    for (place, search) in places {
        match search() {
            Ok(llvm) => return Ok(llvm),
            Err(why) => tried.push(format!("{place}: {why}")),
        }
    }
    Err(Error::NotFound(tried))
}

fn from_current_toolchain() -> Result<Llvm, String> {
    let output = Command::new("rustc").args(["--print", "sysroot"]).output().map_err(|error| error.to_string())?;
    from_folder(&Path::new(String::from_utf8_lossy(&output.stdout).trim()).join("lib"))
}

/// A toolchain's `libLLVM-*.so` is only a linker script.
fn from_folder(folder: &Path) -> Result<Llvm, String> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let is_library = |name: &str| name.starts_with("libLLVM.so.") || name == "libLLVM.dylib";
    let entry = entries.flatten().find(|entry| is_library(&entry.file_name().to_string_lossy()));
    from_library(&entry.ok_or_else(|| format!("{} holds no libLLVM", folder.display()))?.path())
}

fn from_system() -> Result<Llvm, String> {
    let versioned = (OLDEST_VERSION..=NEWEST_VERSION).rev().map(|version| format!("libLLVM.so.{version}.1"));
    let mut names = versioned.chain(["libLLVM.so", "libLLVM.dylib", "LLVM-C.dll"].map(String::from));
    // LLVM's installer for Windows leaves the path alone.
    let installed =
        env::var_os("ProgramFiles").map(|folder| Path::new(&folder).join("LLVM").join("bin").join("LLVM-C.dll"));
    names
        .find_map(|name| from_library(Path::new(&name)).ok())
        .or_else(|| from_library(&installed?).ok())
        .or_else(|| PACKAGE_MANAGERS.iter().find_map(|folder| from_folder(Path::new(folder)).ok()))
        .ok_or_else(|| "no libLLVM that is recent enough".to_owned())
}

fn from_library(path: &Path) -> Result<Llvm, String> {
    let api = Api::load(path).map_err(|error| error.to_string())?;
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: the function only writes the three numbers.
    unsafe { (api.version)(&mut major, &mut minor, &mut patch) };
    if_recent(Engine::Library(Box::new(api)), major)
}

fn from_clang(program: &Path) -> Result<Llvm, String> {
    if_recent(Engine::Clang(program.to_owned()), clang::version(program)?)
}

fn if_recent(engine: Engine, version: u32) -> Result<Llvm, String> {
    if version < OLDEST_VERSION { Err(format!("version {version} is too old")) } else { Ok(Llvm { engine, version }) }
}
