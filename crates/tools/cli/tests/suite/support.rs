//! What the topics share: finding data files, running commands, and scratch folders.

use lanewright_target::Target;
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub type Outcome = Result<(), Failed>;

pub const LANEWRIGHT: &str = env!("CARGO_BIN_EXE_lanewright");

/// The folder `tests` at the root of the repository.
pub fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("the crate is three folders deep").join("tests")
}

/// The files with that extension anywhere under `tests/topic`, sorted, each with its path from `tests`.
pub fn files(topic: &str, extension: &str) -> Vec<(String, PathBuf)> {
    let (mut found, mut folders) = (Vec::new(), vec![data().join(topic)]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(&folder).expect("the topic has a folder").map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|own| own == extension) {
                found.push((path.strip_prefix(data()).unwrap().display().to_string(), path));
            }
        }
    }
    found.sort();
    found
}

pub fn lanewright() -> Command {
    let mut command = Command::new(LANEWRIGHT);
    command.env_remove("ISPC_ARGS").env_remove("RUST_BACKTRACE");
    command
}

/// Every target that this machine runs, but for the generic ones.
pub fn runnable_targets() -> Vec<String> {
    let best = Target::host().isa;
    // The one set that CPUs of higher rank may lack.
    let has_vnni = fs::read_to_string("/proc/cpuinfo").is_ok_and(|text| text.contains("avx_vnni"));
    let runs = |Target { isa, .. }| {
        isa.archs == best.archs && isa.rank <= best.rank && !isa.is_generic() && (isa.name != "avx2vnni" || has_vnni)
    };
    Target::names().into_iter().filter(|name| Target::new(name, None, None).is_ok_and(runs)).collect()
}

pub trait Run {
    /// Standard output, if the exit status is 0.
    fn succeeds(&mut self) -> Result<String, Failed>;
    /// Standard error, if the exit status is 1.
    fn fails(&mut self) -> Result<String, Failed>;
}

impl Run for Command {
    fn succeeds(&mut self) -> Result<String, Failed> {
        expect_status(self, 0).map(|[output, _]| output)
    }

    fn fails(&mut self) -> Result<String, Failed> {
        expect_status(self, 1).map(|[_, errors]| errors)
    }
}

/// Standard output and standard error.
pub fn expect_status(command: &mut Command, status: i32) -> Result<[String; 2], Failed> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    let texts = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    match output.status.code() == Some(status) {
        true => Ok(texts),
        false => Err(format!("{command:?}\nended with {}, not {status}\n{}", output.status, texts.concat()).into()),
    }
}

pub fn contains(text: &str, part: &str) -> Outcome {
    if text.contains(part) { Ok(()) } else { Err(format!("`{part}` is missing from:\n{text}").into()) }
}

/// What `LANEWRIGHT_SEEDS` asks for: `N`, or `FIRST..END`.
pub fn requested_seeds() -> Option<std::ops::Range<u64>> {
    let text = std::env::var("LANEWRIGHT_SEEDS").ok()?;
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    Some(first.parse().ok()?..end.parse().ok()?)
}

/// Seeded numbers that are the same on every machine.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

/// A folder that lasts for one trial.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().expect("there is a temporary folder"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}")))
            .into_owned()
    }

    /// A command that runs in the folder. `line` is split at spaces, and `lanewright` is the one under test.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = match words.next().unwrap() {
            "lanewright" => lanewright(),
            program if program.starts_with("./") => Command::new(self.path(program)),
            program => Command::new(program),
        };
        command.args(words).current_dir(self.0.path());
        command
    }
}

pub type Scenario = (&'static str, fn(&Scratch) -> Outcome);

/// A trial for each function, run in a scratch folder of its own.
pub fn scenarios(topic: &str, list: &[Scenario]) -> Vec<Trial> {
    list.iter().map(|&(name, body)| Trial::test(format!("{topic}/{name}"), move || body(&Scratch::new()))).collect()
}

/// Pairs functions with their names, for [`scenarios`].
macro_rules! named {
    ($($function:ident),* $(,)?) => { &[$((stringify!($function), $function)),*] };
}
pub(crate) use named;
