//! The attributes and who updates whom, as text and for Graphviz.

use crate::position::Position;
use lanewright_analysis::View;
use lanewright_ir::{Inst, Value, ValueKind};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt;

pub(crate) struct Entry<'a> {
    pub name: &'static str,
    pub f: View<'a>,
    pub at: Position,
    pub state: String,
}

pub struct DependenceGraph {
    /// Each attribute's description, and those that it updates.
    nodes: Vec<(String, Vec<u32>)>,
}

fn name_of(f: View, value: Value) -> String {
    match value.kind() {
        ValueKind::Inst(inst) => f.cx.name_text(f.name(inst)).into_owned(),
        ValueKind::Argument(index) => f.cx.name_text(f.argument_name(index)).into_owned(),
        ValueKind::Constant(constant) => lanewright_text::print_constant(f.cx, f.globals, constant),
    }
}

/// As LLVM spells it: the kind, the value, and the anchor with the number of the argument.
fn position(f: View, at: Position) -> String {
    let function = f.cx.name_text(f.globals[f.id].name).into_owned();
    let own = at.value(f).map(|value| name_of(f, value));
    let call = |call: Inst| Some(name_of(f, call.into()));
    let (kind, anchor, index) = match at {
        Position::Function => ("fn", None, None),
        Position::Return => ("fn_ret", None, None),
        Position::Argument(index) => ("arg", own.clone(), Some(index)),
        Position::CallSite(inst) => ("cs", call(inst), None),
        Position::CallArgument(inst, index) => ("cs_arg", call(inst), Some(index)),
        Position::CallReturn(inst) => ("cs_ret", call(inst), None),
        Position::Floating(_) => ("flt", own.clone(), None),
    };
    let anchor = anchor.unwrap_or(function);
    format!("{{{kind}:{} [{anchor}@{}]}}", own.as_ref().unwrap_or(&anchor), index.map_or(-1, i64::from))
}

impl DependenceGraph {
    pub(crate) fn new<'a>(entries: impl Iterator<Item = Entry<'a>>, edges: &BTreeSet<(u32, u32)>) -> Self {
        let mut printed = FxHashMap::default();
        let describe = |Entry { name, f, at, state }: Entry| {
            let lines: &FxHashMap<Inst, String> =
                printed.entry(f.id).or_insert_with(|| lanewright_text::print_instructions(f.globals, f.body).collect());
            let context = at
                .context(f)
                .map_or("<<null inst>>".to_owned(), |inst| format!("'  {}'", lines[&inst].replace('\n', " ")));
            (format!("[AA{name}] for CtxI {context} at position {} with state {state}", position(f, at)), Vec::new())
        };
        let mut nodes: Vec<(String, Vec<u32>)> = entries.map(describe).collect();
        edges.iter().for_each(|&(from, to)| nodes[from as usize].1.push(to));
        DependenceGraph { nodes }
    }

    pub fn to_dot(&self) -> String {
        let mut text = "digraph \"Dependences\" {\n".to_owned();
        for (index, (label, dependants)) in self.nodes.iter().enumerate() {
            let escape = |c: char| "\\\"{}<>|".contains(c).then_some('\\').into_iter().chain([c]);
            let label: String = label.chars().flat_map(escape).collect();
            text += &format!("\tNode{index:#x} [shape=record,label=\"{{{label}}}\"];\n");
            text.extend(dependants.iter().map(|dependant| format!("\tNode{index:#x} -> Node{dependant:#x};\n")));
        }
        text + "}\n"
    }
}

impl fmt::Display for DependenceGraph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.nodes.iter().try_for_each(|(label, dependants)| {
            writeln!(out, "{label}")?;
            dependants.iter().try_for_each(|&index| writeln!(out, "  updates {}", self.nodes[index as usize].0))?;
            writeln!(out)
        })
    }
}
