//! Writes a module as one C++17 file that needs nothing but the standard headers.
//!
//! Scalars become C++'s own, and vectors become `lw::vec`. The helpers under `library/` give each operation its exact
//! meaning with no undefined behaviour, and only those that the file uses are copied into it.

mod arithmetic;
mod constant;
mod flow;
mod function;
mod instruction;
mod intrinsic;
mod library;
mod memory;
mod names;
mod symbols;
mod types;
mod variable;

use lanewright_ir::{Context, GlobalId, Module};
use names::Names;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether statements get `#line` directives.
    pub line_directives: bool,
    /// Whether the C++ compiler may fuse a multiplication with an addition.
    pub contract: bool,
}

const CONTRACT: &str = "#ifdef __clang__\n#pragma clang fp contract(fast)\n#endif\n";
const DO_NOT_CONTRACT: &str = "#if defined(__clang__)\n#pragma clang fp contract(off)\n#elif defined(__GNUC__)\n\
    #pragma GCC optimize(\"fp-contract=off\")\n#elif defined(_MSC_VER)\n#pragma fp_contract(off)\n#endif\n";

/// What the functions of one file share.
struct Unit<'a> {
    cx: &'a Context,
    module: &'a Module,
    options: Options,
    names: Names,
    globals: FxHashMap<GlobalId, String>,
    types: RefCell<types::Definitions>,
    /// The first construct met that C++ cannot express.
    refusal: RefCell<Option<String>>,
}

impl Unit<'_> {
    /// Records the error. The text returned stands in for the construct, and is never written out.
    fn refuse(&self, construct: impl std::fmt::Display) -> String {
        self.refusal.borrow_mut().get_or_insert_with(|| construct.to_string());
        String::new()
    }

    fn check(&self, id: GlobalId) -> Result<(), String> {
        let name = self.cx.name_text(self.module.globals[id].name);
        self.refusal.take().map_or(Ok(()), |construct| Err(format!("C++ cannot express {construct}, in `{name}`")))
    }
}

/// The error names the first construct that C++ cannot express.
pub fn emit(module: &Module, options: Options) -> Result<String, String> {
    let cx = &*module.cx;
    let mut names = Names::default();
    let globals = module.globals.ids().map(|id| (id, names.fresh(cx.name_bytes(module.globals[id].name)))).collect();
    let unit = Unit { cx, module, options, names, globals, types: RefCell::default(), refusal: RefCell::default() };

    let (mut declarations, mut variables, mut functions) = (String::new(), String::new(), String::new());
    for id in module.globals.ids() {
        let (declaration, definition) = unit.declare(id);
        declarations += &declaration;
        variables += &definition;
        if let Some(body) = module.bodies.get(id) {
            functions += &function::define(&unit, id, body);
        }
        unit.check(id)?;
    }
    let code = [unit.types.take().text, unit.plain_symbols(), declarations, variables].join("\n") + &functions;
    let bytes = cx.store_size(lanewright_ir::Type::PTR);
    Ok(format!(
        "// Written by Lanewright. Changes will be lost.\n\n{}\n{}\
         static_assert(sizeof(ptr) == {bytes}, \"this file was made for pointers of {bytes} bytes: see --arch\");\n\n\
         namespace lw {{\n{}\n}} // namespace lw\n\n{code}",
        library::PRELUDE,
        if options.contract { CONTRACT } else { DO_NOT_CONTRACT },
        library::helpers_for(&code),
    ))
}
