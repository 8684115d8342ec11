//! The verifier. It takes whatever the reader or a pass made, however wrong, and names the first rule that is broken.
//! Every pass may rely on these rules.

/// Returns the message as an error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

mod attribute;
mod call;
mod flow;
mod global;
mod instruction;
mod intrinsic;
mod metadata;

use lanewright_cpu::{Arch, Triple};
use lanewright_ir::{Attachments, Attrs, Body, Constant, Context, GlobalId, Globals, Inst, Module, Type};
use rustc_hash::FxHashSet;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The name of the function or variable, without `@`.
    pub global: String,
    /// The instruction at fault, as text.
    pub instruction: Option<String>,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "in `@{}`: {}", self.global.escape_debug(), self.message)?;
        self.instruction.iter().try_for_each(|text| write!(f, "\n  {text}"))
    }
}

impl std::error::Error for Error {}

/// The error is the broken rule.
type Checked = Result<(), String>;

pub fn verify_module(module: &Module) -> Result<(), Error> {
    let mut verifier = Verifier::new(&module.cx, &module.globals);
    verifier.stack_space = (Triple::parse(&module.triple).arch == Arch::AmdGpu).then_some(5);
    for id in module.globals.ids() {
        verifier.global(id).map_err(|message| verifier.error(id, None, message))?;
        module.bodies.get(id).map_or(Ok(()), |body| verifier.body(id, body))?;
    }
    Ok(())
}

/// Verifies one body, which may be lent out of its module.
pub fn verify_function(globals: &Globals, id: GlobalId, body: &Body) -> Result<(), Error> {
    Verifier::new(body.cx(), globals).body(id, body)
}

/// It remembers the interned things that have passed, as most of them recur.
struct Verifier<'a> {
    cx: &'a Context,
    globals: &'a Globals,
    /// A bit for each constant's index.
    constants: Vec<u64>,
    attributes: FxHashSet<(Attrs, Type, attribute::Place)>,
    calls: FxHashSet<lanewright_ir::Call>,
    attachments: FxHashSet<(Attachments, Type, std::mem::Discriminant<lanewright_ir::Op>)>,
    /// Aliases that are known to end in a definition.
    aliases: FxHashSet<GlobalId>,
    /// The address space of every `alloca`, on a target that has only one.
    stack_space: Option<u32>,
}

impl<'a> Verifier<'a> {
    fn new(cx: &'a Context, globals: &'a Globals) -> Self {
        let (attributes, calls, attachments, aliases) = Default::default();
        Verifier { cx, globals, constants: Vec::new(), attributes, calls, attachments, aliases, stack_space: None }
    }

    fn error(&self, id: GlobalId, at: Option<(&Body, Inst)>, message: String) -> Error {
        let instruction = at.map(|(body, inst)| lanewright_text::print_instruction(self.globals, body, inst));
        Error { global: self.cx.name_text(self.globals[id].name).into_owned(), instruction, message }
    }

    fn body(&mut self, id: GlobalId, body: &Body) -> Result<(), Error> {
        flow::shape(self.globals, id, body).map_err(|message| self.error(id, None, message))?;
        let mut flow = flow::Flow::new(body);
        for inst in body.all_insts() {
            let checked = self.instruction(id, body, inst).and_then(|()| flow.instruction(inst));
            checked.map_err(|message| self.error(id, Some((body, inst)), message))?;
        }
        Ok(())
    }

    /// True only the first time.
    #[inline]
    fn is_new(&mut self, constant: Constant) -> bool {
        let (word, bit) = (constant.index() / 64, 1 << (constant.index() % 64));
        if word >= self.constants.len() {
            self.constants.resize(word + 1, 0);
        }
        let is_new = self.constants[word] & bit == 0;
        self.constants[word] |= bit;
        is_new
    }

    fn show(&self, ty: Type) -> String {
        lanewright_text::print_type(self.cx, ty)
    }
}
