//! The wrapper round rustc. Its arguments are the command that Cargo would have run.

use super::linker::{REAL_LINKER, RECIPE};
use super::objects::Recipe;
use super::{INNER_WRAPPER, LINKER, LINKER_AS_GCC, LINKS, WARNED};
use crate::optimizer::{Optimizer, Vectorizers};
use crate::process;
use crate::{is_listed, warn};
use lanewright_bitcode::VERSIONS;
use lanewright_driver::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

/// With one unit, all that a crate has can be inlined, and nothing is compiled twice.
const BITCODE_ONLY: [&str; 3] = ["-Cno-prepopulate-passes", "-Clinker-plugin-lto", "-Ccodegen-units=1"];

/// The `-C` options that we follow, that end in the IR, or that only concern linking. Any other is left to rustc.
const KNOWN_OPTIONS: &str = "opt-level=* embed-bitcode=no lto=off lto=no lto=false metadata=* extra-filename=*
    codegen-units=* incremental=* debuginfo=* split-debuginfo=off dwarf-version=* collapse-macro-debuginfo* strip=*
    debug-assertions* overflow-checks* panic=* target-cpu=* target-feature=* relocation-model=static
    relocation-model=pic relocation-model=pie code-model=* force-frame-pointers* force-unwind-tables* no-redzone*
    jump-tables* no-vectorize-loops no-vectorize-slp symbol-mangling-version=* prefer-dynamic* rpath* relro-level=*
    linker=* link-arg=* link-args=* link-dead-code* link-self-contained* linker-features=* default-linker-libraries*";
const TARGETS: &str = "x86_64-unknown-linux-gnu x86_64-unknown-linux-musl aarch64-unknown-linux-gnu
    aarch64-unknown-linux-musl";

/// The flags of one run of rustc, each as its long name and its value.
struct Flags(Vec<(&'static str, String)>);

impl Flags {
    fn parse(words: &[String]) -> Flags {
        const NAMES: [(&str, &str); 9] = [
            ("-C", "codegen"),
            ("--codegen", "codegen"),
            ("-Z", "unstable"),
            ("--emit", "emit"),
            ("--print", "print"),
            ("--target", "target"),
            ("--out-dir", "out-dir"),
            ("--crate-name", "crate-name"),
            ("--crate-type", "crate-type"),
        ];
        let (mut flags, mut rest) = (Vec::new(), words.iter());
        while let Some(word) = rest.next() {
            let Some((name, tail)) = NAMES.iter().find_map(|row| Some((row.1, word.strip_prefix(row.0)?))) else {
                flags.extend((word == "-O").then(|| ("codegen", "opt-level=3".to_owned())));
                continue;
            };
            let value = if tail.is_empty() { rest.next().map_or("", String::as_str) } else { tail };
            flags.push((name, value.strip_prefix('=').unwrap_or(value).to_owned()));
        }
        Flags(flags)
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |flag| flag.0 == name).map(|flag| &*flag.1)
    }

    /// Of a flag that takes several, with commas between them.
    fn items(&self, name: &str) -> impl Iterator<Item = &str> {
        self.all(name).flat_map(|list| list.split(','))
    }

    /// The value of a `-C` option.
    fn option(&self, key: &str) -> Option<&str> {
        self.all("codegen").filter_map(|option| option.strip_prefix(key)?.strip_prefix('=')).last()
    }

    fn makes_optimized_code(&self) -> bool {
        let makes_code = self.items("emit").any(|kind| !is_listed("dep-info* metadata* mir*", kind));
        makes_code && self.option("opt-level").is_some_and(|level| level != "0") && self.all("print").next().is_none()
    }

    /// What it is that only rustc can do.
    fn obstacle(&self) -> Option<String> {
        let is_host_known = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        let is_compiler = |linker: &str| ["cc", "clang", "++"].iter().any(|part| file_name(linker).contains(part));
        // Cargo leaves out `embed-bitcode=no` when a later step is to optimize across crates.
        if self.option("embed-bitcode") != Some("no") {
            Some("`lto`".to_owned())
        } else if let Some(option) = self.all("codegen").find(|option| !is_listed(KNOWN_OPTIONS, option)) {
            Some(format!("`-C {option}`"))
        } else if let Some(option) = self.all("unstable").find(|&option| option != "unstable-options") {
            Some(format!("`-Z {option}`"))
        } else if let Some(kind) = self.items("emit").find(|kind| !is_listed("dep-info* metadata* mir* link", kind)) {
            Some(format!("`--emit {kind}`"))
        } else if !self.all("target").last().map_or(is_host_known, |target| is_listed(TARGETS, target)) {
            Some("this target".to_owned())
        } else {
            self.option("linker").filter(|linker| !is_compiler(linker)).map(|linker| format!("the linker `{linker}`"))
        }
    }

    fn recipe(&self) -> Recipe {
        let is_static = self.option("relocation-model") == Some("static");
        // What rustc asks of LLVM on these targets.
        let mut llc_flags: Vec<String> =
            ["-function-sections", "-data-sections", "-trap-unreachable", "-generate-arange-section"]
                .map(Into::into)
                .into();
        llc_flags.push(format!("-relocation-model={}", if is_static { "static" } else { "pic" }));
        llc_flags.extend(self.option("code-model").map(|model| format!("-code-model={model}")));
        llc_flags.extend(self.option("target-cpu").map(|cpu| format!("-mcpu={cpu}")));
        let level = self.option("opt-level").unwrap_or("0").to_owned();
        let allows = |refusal: &str| is_listed("2 3 s", &level) && !self.all("codegen").any(|own| own == refusal);
        let vectorizers =
            Vectorizers { of_loops: allows("no-vectorize-loops"), of_straight_code: allows("no-vectorize-slp") };
        Recipe { level, vectorizers, llc_flags }
    }

    /// Those that rustc is about to write.
    fn archives(&self) -> Vec<PathBuf> {
        let folder = Path::new(self.all("out-dir").last().unwrap_or(""));
        let (name, suffix) = (self.all("crate-name").last().unwrap_or(""), self.option("extra-filename").unwrap_or(""));
        let kinds = [("lib rlib", "rlib"), ("staticlib", "a")].into_iter();
        let made = kinds.filter(|kind| self.items("crate-type").any(|own| is_listed(kind.0, own)));
        made.map(|kind| folder.join(format!("lib{name}{suffix}.{}", kind.1))).collect()
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Cargo puts a long command line in a file, a word to a line.
fn expand(arguments: &[OsString]) -> Result<Vec<String>, Error> {
    let mut words = Vec::new();
    for word in arguments.iter().map(|argument| argument.to_string_lossy()) {
        match word.strip_prefix('@') {
            Some(path) => words.extend(String::from_utf8_lossy(&process::read(path.as_ref())?).lines().map(Into::into)),
            None => words.push(word.into_owned()),
        }
    }
    Ok(words)
}

pub fn rustc(arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let optimizer = Optimizer::new();
    let Some(links) = env::var_os(LINKS).map(PathBuf::from).filter(|_| !arguments.is_empty()) else {
        return Err("only `lanewright cargo` runs this link".to_owned().into());
    };
    let mut words = env::var_os(INNER_WRAPPER).filter(|inner| !inner.is_empty()).into_iter().chain(arguments.clone());
    let mut command = Command::new(words.next().expect("there is a rustc"));
    command.args(words);
    if arguments.last().is_some_and(|last| last == "-vV") {
        return report_version(&mut command);
    }
    let flags = Flags::parse(&expand(&arguments[1..])?);
    if !flags.makes_optimized_code() {
        return process::hand_over(&mut command);
    }
    if let Some(obstacle) = flags.obstacle() {
        if fs::File::create_new(links.join(WARNED)).is_ok() {
            warn(&format!("{obstacle} is beyond Lanewright, so rustc does all the work on the crates that have it"));
        }
        return process::hand_over(&mut command);
    }

    let (recipe, linker) = (flags.recipe(), flags.option("linker").unwrap_or("cc"));
    let mut option = OsString::from("-Clinker=");
    option.push(links.join(if file_name(linker) == "cc" { LINKER } else { LINKER_AS_GCC }));
    command.args(BITCODE_ONLY).arg(option).env(REAL_LINKER, linker).env(RECIPE, recipe.to_string());
    let (status, archives) = (process::run(&mut command)?, flags.archives());
    if status.success() {
        let outcome = archives.iter().try_for_each(|archive| recipe.compile_members(archive, &optimizer));
        outcome.inspect_err(|_| archives.iter().for_each(|archive| process::discard(archive)))?;
    }
    Ok(process::exit_code(status))
}

/// Cargo hashes this answer into every artefact's name. With our line in it, it never takes a plain one for ours, or one
/// of another Lanewright.
fn report_version(command: &mut Command) -> Result<ExitCode, Error> {
    let output = process::capture(command)?;
    crate::tell(&output.stderr);
    let text = String::from_utf8_lossy(&output.stdout);
    let llvm = text.lines().find_map(|line| line.strip_prefix("LLVM version: ")?.split('.').next()?.parse().ok());
    if output.status.success() && llvm.is_none_or(|version| !VERSIONS.contains(&version)) {
        let (oldest, newest) = VERSIONS.into_inner();
        return Err(format!(
            "cannot read the IR of this rustc; install a Rust whose LLVM is version {oldest} to {newest}, such as 1.95, \
             and run `lanewright cargo +1.95`"
        )
        .into());
    }
    writeln!(io::stdout(), "{text}lanewright: {}", env!("CARGO_PKG_VERSION")).map_err(|error| error.to_string())?;
    Ok(process::exit_code(output.status))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(line: &str) -> Flags {
        let line =
            format!("--crate-name a --emit=dep-info,link -C opt-level=3 --target=x86_64-unknown-linux-gnu {line}");
        Flags::parse(&line.split(' ').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn what_we_cannot_follow_is_an_obstacle() {
        let obstacle = |line| flags(&format!("-C embed-bitcode=no {line}")).obstacle();
        assert_eq!(obstacle("-Ctarget-cpu=native --codegen linker=/opt/aarch64-gcc -C lto=off"), None);
        assert_eq!(obstacle("-Cinstrument-coverage").unwrap(), "`-C instrument-coverage`");
        assert_eq!(obstacle("-Zsanitizer=address").unwrap(), "`-Z sanitizer=address`");
        assert_eq!(obstacle("--emit asm").unwrap(), "`--emit asm`");
        assert_eq!(obstacle("--target wasm32-wasip1").unwrap(), "this target");
        assert_eq!(obstacle("-C linker=rust-lld").unwrap(), "the linker `rust-lld`");
        assert_eq!(flags("-C linker-plugin-lto").obstacle().unwrap(), "`lto`");
    }

    #[test]
    fn archives_are_named_as_by_rustc() {
        let archives =
            flags("--crate-type lib --crate-type cdylib,staticlib --out-dir d -C extra-filename=-1").archives();
        assert_eq!(archives, ["d/liba-1.rlib", "d/liba-1.a"].map(PathBuf::from));
    }
}
