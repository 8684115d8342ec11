//! A function's values: which are needed, what they are called, and where they are declared.
//!
//! A value with one use in its own block becomes part of its user's expression. A phi, or a value that outlives its
//! loop, is declared in the nearest block whose scope holds all its uses. Every other value is declared where it is
//! computed.

use crate::Unit;
use crate::constant::Operand;
use crate::flow::{self, Nesting};
use crate::names::{Names, bare, string_literal};
use lanewright_analysis::{DominatorTree, LoopForest};
use lanewright_ir::{AttrKind, Block, Body, GlobalId, Inst, Md, MdValue, Name, Value};
use rustc_hash::FxHashMap;

/// Compilers limit the depth of braces. A function that would go deeper uses `goto` throughout.
const DEEPEST_NESTING: usize = 100;

pub enum Line {
    /// With its place in the source.
    Code(String, Option<Md>),
    /// Written only if a `goto` names it.
    Label(Block),
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    by_phi_or_other_block: bool,
    /// Where to declare it, if its own block's scope does not hold every use.
    declared_in: Option<Block>,
}

pub struct Function<'a> {
    pub unit: &'a Unit<'a>,
    pub body: &'a Body,
    pub dominators: &'a DominatorTree,
    pub loops: &'a LoopForest,
    /// None where every jump is a `goto`.
    pub nesting: Option<&'a Nesting>,
    /// Of the whole function's variables.
    pub declarations: Vec<String>,
    /// What each block declares for later ones.
    declared_ahead: FxHashMap<Block, Vec<Inst>>,
    pub labels: FxHashMap<Block, String>,
    uses: FxHashMap<Value, Uses>,
    spellings: FxHashMap<Value, String>,
    names: Names,
    temporaries: u32,
}

pub fn define(unit: &Unit, id: GlobalId, body: &Body) -> String {
    let dominators = DominatorTree::new(body);
    let loops = LoopForest::new(body, &dominators);
    let attempt = |nesting| {
        let function = Function {
            unit,
            body,
            dominators: &dominators,
            loops: &loops,
            nesting,
            declarations: Vec::new(),
            declared_ahead: FxHashMap::default(),
            labels: FxHashMap::default(),
            uses: FxHashMap::default(),
            spellings: FxHashMap::default(),
            names: Names::default(),
            temporaries: 0,
        };
        function.write(id)
    };
    let nesting = Nesting::of(body, &dominators, &loops);
    attempt(nesting.as_ref()).or_else(|| attempt(None)).expect("code with `goto` does not nest")
}

impl Function<'_> {
    fn write(mut self, id: GlobalId) -> Option<String> {
        let (unit, body, global) = (self.unit, self.body, &self.unit.module.globals[id]);
        self.count_uses();
        let parameters: Vec<_> = (0..body.argument_count()).map(|index| self.name_parameter(index)).collect();
        for inst in self.dominators.order().iter().flat_map(|&block| body.insts(block)) {
            if let Some(block) = self.uses.get(&inst.into()).and_then(|uses| uses.declared_in) {
                // A `goto` out of the entry passes none of its declarations.
                let block = if self.nesting.is_some() { block } else { body.entry() };
                self.declared_ahead.entry(block).or_default().push(inst);
            }
        }
        let lines = flow::lines(&mut self)?;

        let attrs = &global.function().expect("only a function has a body").attrs;
        let storage = if global.linkage.is_local() { "static " } else { "" };
        let inlining = if unit.cx.has_attr(attrs.function, AttrKind::NoInline) { "LW_NOINLINE " } else { "" };
        let head = unit.signature(global.ty, attrs, &unit.globals[&id], &parameters);
        let mut text = format!("\n{inlining}{storage}{head} {{\n");
        text.extend(self.declarations.iter().map(|line| format!("    {line}\n")));
        self.print(&lines, &mut text)?;
        Some(text + "}\n")
    }

    fn print(&self, lines: &[Line], out: &mut String) -> Option<()> {
        let (mut depth, mut directive) = (1, None);
        for line in lines {
            let text = match line {
                Line::Label(block) => match self.labels.get(block) {
                    Some(label) => &format!("{label}:;"),
                    None => continue,
                },
                Line::Code(text, location) => {
                    directive = location.and_then(|location| self.line_directive(location)).or(directive);
                    text
                }
            };
            depth -= usize::from(text.starts_with('}'));
            out.extend([directive.as_deref().unwrap_or_default(), &"    ".repeat(depth), text, "\n"]);
            depth += usize::from(text.ends_with('{'));
            (depth <= DEEPEST_NESTING).then_some(())?;
        }
        Some(())
    }

    fn line_directive(&self, location: Md) -> Option<String> {
        let cx = self.unit.cx;
        let location = cx.location(location).filter(|at| self.unit.options.line_directives && at.line > 0)?;
        let file = match location.scope.and_then(|scope| cx.node_field(scope, "file")) {
            Some(MdValue::Node(file)) => cx.node_field(file, "filename")?,
            _ => MdValue::String(location.file),
        };
        let MdValue::String(file) = file else { return None };
        Some(format!("#line {} {}\n", location.line, string_literal(cx.name_bytes(file))))
    }

    fn count_uses(&mut self) {
        let body = self.body;
        let insts = self.dominators.order().iter().flat_map(|&block| body.insts(block));
        let mut work: Vec<Inst> = insts.filter(|&inst| self.has_effect(inst)).collect();
        while let Some(user) = work.pop() {
            let inputs: Vec<(Block, Value)> = match body.is_phi(user) {
                true => body.incoming(user).filter(|&(from, _)| self.dominators.is_reachable(from)).collect(),
                false => self.inputs(user).into_iter().map(|value| (body.block_of(user), value)).collect(),
            };
            for (block, value) in inputs.into_iter().filter(|&(_, value)| !value.is_constant()) {
                work.extend(value.as_inst().filter(|&inst| !self.is_live(inst)));
                let mut uses = self.uses.get(&value).copied().unwrap_or_default();
                uses.count += 1;
                if let Some(inst) = value.as_inst() {
                    let home = body.block_of(inst);
                    uses.by_phi_or_other_block |= body.is_phi(user) || home != block;
                    let assigner = self.dominators.parent(home).filter(|_| body.is_phi(inst));
                    let scope = self.scope_over(uses.declared_in.or(assigner).unwrap_or(home), [home, block]);
                    uses.declared_in = Some(scope).filter(|&scope| scope != home);
                }
                self.uses.insert(value, uses);
            }
        }
    }

    /// The nearest dominator of `block` that is in no loop which `reached` lie outside.
    fn scope_over(&self, mut block: Block, reached: [Block; 2]) -> Block {
        while let Some(id) = self.loops.loop_of(block)
            && !reached.iter().all(|&other| self.loops.contains(id, other))
        {
            block = self.dominators.parent(self.loops[id].header).expect("the entry is in no loop");
        }
        block
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.uses.contains_key(&value)
    }

    pub fn is_live(&self, inst: Inst) -> bool {
        self.is_used(inst.into()) || self.has_effect(inst)
    }

    pub fn can_fold(&self, inst: Inst) -> bool {
        let uses = self.uses[&inst.into()];
        uses.count == 1 && !uses.by_phi_or_other_block && self.body.name(inst) == Name::EMPTY
    }

    pub fn operand(&self, value: Value) -> Operand {
        match value.as_constant() {
            Some(constant) => self.unit.constant_operand(constant),
            // Only the value of a refused instruction has no spelling.
            None => Operand {
                value,
                ty: self.body.type_of(value),
                text: self.spellings.get(&value).cloned().unwrap_or_default(),
            },
        }
    }

    pub fn spell(&mut self, value: Value, text: String) {
        self.spellings.insert(value, text);
    }

    pub fn fresh_name(&mut self, source: Name) -> String {
        if source != Name::EMPTY {
            return self.names.fresh_within(self.unit.cx.name_bytes(source), &self.unit.names);
        }
        self.temporaries += 1;
        format!("t{}", self.temporaries)
    }

    /// An unused parameter has no name.
    fn name_parameter(&mut self, index: usize) -> String {
        let value = Value::argument(index);
        if !self.is_used(value) {
            return String::new();
        }
        let name = self.fresh_name(self.body.argument_name(index));
        self.spell(value, self.unit.receive(self.body.type_of(value), name.clone()));
        name
    }

    /// A phi with no name of its own borrows that of a value which it receives.
    fn declare(&mut self, inst: Inst) -> String {
        let body = self.body;
        let received = body.operands(inst).iter().filter(|_| body.is_phi(inst)).filter_map(|value| value.as_inst());
        let source = [inst].into_iter().chain(received).map(|inst| body.name(inst)).find(|&name| name != Name::EMPTY);
        let name = self.fresh_name(source.unwrap_or(Name::EMPTY));
        self.spell(inst.into(), name.clone());
        format!("{} {name}{{}};", self.unit.type_name(body.type_of(inst)))
    }

    pub fn declare_ahead(&mut self, block: Block) -> Vec<String> {
        self.declared_ahead.remove(&block).unwrap_or_default().into_iter().map(|inst| self.declare(inst)).collect()
    }

    /// The statement that evaluates `text` as the instruction's value.
    pub fn bind(&mut self, inst: Inst, text: String) -> String {
        let Some(uses) = self.uses.get(&inst.into()) else { return text + ";" };
        let is_declared = uses.declared_in.is_some();
        if is_declared || self.nesting.is_none() {
            let declaration = (!is_declared).then(|| self.declare(inst));
            self.declarations.extend(declaration);
            return format!("{} = {};", self.operand(inst.into()), bare(&text));
        }
        let name = self.fresh_name(self.body.name(inst));
        self.spell(inst.into(), name.clone());
        format!("{} {name} = {};", self.unit.type_name(self.body.type_of(inst)), bare(&text))
    }
}
