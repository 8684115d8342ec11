//! Running the passes that the flags ask for.

use super::flags::Flags;
use lanewright_driver::Error;
use lanewright_ir::Module;

pub fn check(name: &str) -> Result<(), String> {
    if name == "verify" { Ok(()) } else { Err(format!("unknown pass `{name}`")) }
}

pub fn list() -> String {
    "verify\n".to_owned()
}

pub struct Plan;

impl Plan {
    pub fn new(flags: &Flags) -> Result<Plan, String> {
        flags.passes.iter().try_for_each(|name| check(name)).map(|()| Plan)
    }

    pub fn is_empty(&self) -> bool {
        true
    }

    pub fn run(&self, _module: &mut Module, _flags: &Flags) -> Result<(), Error> {
        Ok(())
    }
}
