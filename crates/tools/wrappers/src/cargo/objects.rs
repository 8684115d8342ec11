//! Objects from rustc's bitcode, alone or in an archive.

use crate::optimizer::{Optimizer, Settings, Vectorizers};
use crate::{process, warn};
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use lanewright_driver::Error;
use lanewright_native::{Llc, Llvm};
use lanewright_pipeline::Level;
use object::read::archive::ArchiveFile;
use std::path::Path;
use std::{fmt, io};

/// How a crate is to be compiled. As text it goes from one wrapper to the other.
pub struct Recipe {
    /// As `-C opt-level` has it.
    pub level: String,
    pub vectorizers: Vectorizers,
    pub llc_flags: Vec<String>,
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Vectorizers { of_loops, of_straight_code } = self.vectorizers;
        write!(f, "{} {of_loops} {of_straight_code} {}", self.level, self.llc_flags.join(" "))
    }
}

/// Other bitcode is that of a C library which the user's linker is to optimize.
pub fn is_ours(name: &str, contents: &[u8]) -> bool {
    name.ends_with(".rcgu.o") && lanewright_bitcode::is_bitcode(contents)
}

impl Recipe {
    pub fn parse(text: &str) -> Option<Recipe> {
        let mut words = text.split(' ').map(String::from);
        let level = words.next()?;
        let [of_loops, of_straight_code] = [words.next()?, words.next()?].map(|word| word == "true");
        Some(Recipe { level, vectorizers: Vectorizers { of_loops, of_straight_code }, llc_flags: words.collect() })
    }

    pub fn compile(&self, name: &str, bitcode: Vec<u8>, optimizer: &Optimizer) -> Result<Vec<u8>, Error> {
        let level = Level::NAMES.iter().find(|row| row.0[1..] == self.level).map_or(Level::O3, |row| row.1);
        let settings = Settings { level, vectorizers: self.vectorizers };
        let llvm = Llvm::get()?;
        let written_by = lanewright_bitcode::version(&bitcode).map_err(|error| format!("`{name}`: {error}"))?;
        if llvm.version() < written_by {
            return Err(Error::Other(format!(
                "this rustc has LLVM {written_by}, and the one that was found is {}; set LANEWRIGHT_LLVM to the libLLVM in \
                 its toolchain, or install Lanewright again with that toolchain",
                llvm.version()
            )));
        }
        let optimized = optimizer.run(name, bitcode, settings, llvm.version())?;
        let llc = Llc { triple: optimized.triple, opt_level: settings.opt_level(), flags: self.llc_flags.clone() };
        let (object, warnings) = llvm.generate_as_llc(optimized.ir, &llc)?;
        warnings.iter().for_each(|warning| warn(warning));
        Ok(object)
    }

    /// Replaces the bitcode in an rlib or a static library.
    pub fn compile_members(&self, path: &Path, optimizer: &Optimizer) -> Result<(), Error> {
        let bytes = process::read(path)?;
        let damaged = |error| format!("cannot read `{}`: {error}", path.display());
        let mut members = Vec::new();
        for member in ArchiveFile::parse(&*bytes).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            let (name, contents) = (String::from_utf8_lossy(member.name()), member.data(&*bytes).map_err(damaged)?);
            members.push(if is_ours(&name, contents) {
                let object = self.compile(&name, contents.to_vec(), optimizer)?;
                NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, name.into_owned())
            } else {
                NewArchiveMember::new(contents, &DEFAULT_OBJECT_READER, name.into_owned())
            });
        }
        let mut archive = io::Cursor::new(Vec::new());
        write_archive_to_stream(&mut archive, &members, ArchiveKind::Gnu, false, false)
            .map_err(|error| format!("cannot write `{}`: {error}", path.display()))?;
        process::write(path, archive.into_inner())
    }
}
