//! From an optimized module to portable C++.

use crate::{Error, Options};
use lanewright_ir::Module;

pub fn emit(module: Module, options: &Options) -> Result<Vec<u8>, Error> {
    let options = lanewright_cpp::Options { line_directives: options.debug_info, contract: !options.disable_fma };
    Ok(lanewright_cpp::emit(&module, options)?.into_bytes())
}
