//! From source text to a module, for one target.

use crate::{Emit, Error, Messages, Options, Source};
use lanewright_bindings::Interface;
use lanewright_ir::Module;
use lanewright_preprocess::{preprocess, print_tokens};
use lanewright_source::{SourceMap, Symbols};
use lanewright_target::Target;
use std::path::PathBuf;

pub struct Unit {
    pub target: Target,
    pub sources: SourceMap,
    pub included: Vec<PathBuf>,
    /// Empty unless it is what the options ask for.
    pub preprocessed: String,
    pub interface: Interface,
    /// None if the options ask for no code.
    pub module: Option<Module>,
}

pub fn translate(source: &Source, target: Target, options: &Options, messages: &mut Messages) -> Result<Unit, Error> {
    let (mut sources, mut symbols) = (SourceMap::default(), Symbols::default());
    let settings = lanewright_preprocess::Options {
        macros: [target.predefined_macros(), options.macros.clone()].concat(),
        include_paths: options.include_paths.clone(),
        builtin_files: lanewright_stdlib::headers().to_vec(),
        list_definitions: options.print_definitions || options.print_only_definitions,
    };
    let expanded = preprocess(&source.name(), &source.text, &settings, &mut sources, &mut symbols);
    if !options.ignore_preprocessor_errors {
        messages.report(expanded.diagnostics, &sources, &options.warnings)?;
    }
    let (mut preprocessed, interface, module) = (String::new(), Interface::default(), None);
    if options.emit == Emit::Preprocessed {
        preprocessed.extend(expanded.definitions.iter().map(|line| format!("{line}\n")));
        if !options.print_only_definitions {
            preprocessed += &print_tokens(&expanded.tokens, &sources, &symbols);
        }
    } else {
        return Err(Error::Other("this build has only the preprocessor".into()));
    }
    Ok(Unit { target, sources, included: expanded.included, preprocessed, interface, module })
}
