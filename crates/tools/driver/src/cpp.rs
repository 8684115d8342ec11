//! From an optimized module to portable C++.

use crate::{Error, Options};
use lanewright_ir::Module;

pub fn emit(mut module: Module, options: &Options) -> Result<Vec<u8>, Error> {
    if options.level() > 0 {
        lanewright_pipeline::prepare_for_cpp(&mut module, &Default::default()).map_err(Error::Internal)?;
    }
    let options = lanewright_cpp::Options { line_directives: options.debug_info, contract: !options.disable_fma };
    Ok(lanewright_cpp::emit(&module, options)?.into_bytes())
}
