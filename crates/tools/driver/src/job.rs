//! One run of the compiler: which files it makes, and what they are called.

use crate::outputs::is_stream;
use crate::{Compilation, Emit, Error, Messages, Options, Outputs, Source, compile, depfile};
use lanewright_bindings::{HeaderOptions, Interface, header, nanobind_wrapper};
use lanewright_target::Target;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    /// Whether to write a rule for Make.
    pub rule: bool,
    /// Where the rule goes, if not to standard output.
    pub rule_file: Option<PathBuf>,
    pub rule_target: Option<String>,
    /// Where a plain list goes.
    pub list_file: Option<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub struct Job {
    pub options: Options,
    pub output: Option<PathBuf>,
    pub header: Option<PathBuf>,
    pub no_pragma_once: bool,
    /// Its name is also that of the Python module.
    pub nanobind_wrapper: Option<PathBuf>,
    pub dependencies: Dependencies,
}

impl Job {
    pub fn run(&self, source: &Source, messages: &mut Messages) -> Result<Outputs, Error> {
        let compile = if crate::ir::is_ir(source) { crate::ir::compile } else { Job::compile_ispc };
        let mut outputs = compile(self, source, messages)?;
        if let Some(trace) = &self.options.trace {
            let mut path =
                self.output.clone().filter(|path| !is_stream(path)).unwrap_or("lanewright".into()).into_os_string();
            path.push(".json");
            outputs.add(PathBuf::from(path), trace.to_json());
        }
        Ok(outputs)
    }

    fn compile_ispc(&self, source: &Source, messages: &mut Messages) -> Result<Outputs, Error> {
        let preprocesses = self.options.emit == Emit::Preprocessed;
        let output = self.output.as_deref().or(preprocesses.then_some(Path::new("-")));
        let emit = if output.is_some() { self.options.emit } else { Emit::Nothing };
        let Compilation { variants, dispatcher, included } =
            compile(source, &Options { emit, ..self.options.clone() }, messages)?;

        let mut outputs = Outputs::default();
        let name = |path: &Path, target| if variants.len() > 1 { variant_path(path, target) } else { path.to_owned() };
        if let Some(path) = output {
            for variant in &variants {
                outputs.add(name(path, &variant.target), &variant.code[..]);
            }
            dispatcher.into_iter().for_each(|code| outputs.add(path, code));
        }
        let common = || Interface::common(&variants.iter().map(|variant| &variant.interface).collect::<Vec<_>>());
        if let Some(path) = self.nanobind_wrapper.as_deref().filter(|_| !preprocesses) {
            outputs.add(path, nanobind_wrapper(&common(), &path.file_stem().unwrap_or_default().to_string_lossy())?);
        }
        if let Some(path) = self.header.as_deref().filter(|_| !preprocesses) {
            for variant in &variants {
                self.add_header(&name(path, &variant.target), &variant.interface, &mut outputs);
            }
            if variants.len() > 1 {
                self.add_header(path, &common(), &mut outputs);
            }
        }

        let read: Vec<PathBuf> = source.path.iter().cloned().chain(included).collect();
        read.iter().for_each(|input| outputs.protect(input));
        let Dependencies { rule, rule_file, rule_target, list_file } = &self.dependencies;
        if *rule {
            let object = self.output.clone().unwrap_or_else(|| Path::new(&source.name()).with_extension("o"));
            let target = rule_target.clone().map_or_else(|| depfile::escape(&object), String::into_bytes);
            outputs.add(rule_file.as_deref().unwrap_or(Path::new("-")), depfile::make_rule(&target, &read));
        }
        list_file.iter().for_each(|path| outputs.add(path, depfile::plain_list(&read)));
        Ok(outputs)
    }

    fn add_header(&self, path: &Path, interface: &Interface, outputs: &mut Outputs) {
        let options = HeaderOptions {
            file_name: &path.file_name().unwrap_or_default().to_string_lossy(),
            pragma_once: !self.no_pragma_once,
            instrumented: self.options.instrument,
        };
        outputs.add(path, header(interface, &options));
    }
}

/// `k.o` becomes `k_avx2.o`.
fn variant_path(path: &Path, target: &Target) -> PathBuf {
    if is_stream(path) {
        return path.to_owned();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{}", target.isa.suffix));
    if let Some(extension) = path.extension() {
        name.push(".");
        name.push(extension);
    }
    path.with_file_name(name)
}
