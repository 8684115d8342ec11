//! Loops and ifs from the flow graph, after Ramsey's "Beyond Relooper".
//!
//! Scopes follow the dominator tree. A block that one edge reaches is written at that edge; a join follows the code of
//! its dominator; a block outside a loop follows the loop. A jump falls through, or is `continue` or `break`, where it
//! can; otherwise it is a `goto`, which never passes a declaration.

use crate::function::{Function, Line};
use crate::names::{bare, call};
use lanewright_analysis::{DominatorTree, LoopForest};
use lanewright_ir::{Block, Body, EntityMap, Inst, Name, Op, Value};

/// Bounds the recursion, and the copying of lines from arm to arm.
const DEEPEST_RECURSION: u32 = 400;

pub struct Nesting {
    is_at_edge: EntityMap<Block, bool>,
    joins: EntityMap<Block, Vec<Block>>,
    /// For the header of a loop.
    exits: EntityMap<Block, Vec<Block>>,
}

impl Nesting {
    /// Nothing if a loop has two entries.
    pub fn of(body: &Body, dominators: &DominatorTree, loops: &LoopForest) -> Option<Nesting> {
        let count = body.block_bound();
        let mut nesting = Nesting {
            is_at_edge: EntityMap::with_len(count),
            joins: EntityMap::with_len(count),
            exits: EntityMap::with_len(count),
        };
        for &block in &dominators.order()[1..] {
            let predecessors = body.predecessors(block).iter().copied();
            let entries: Vec<_> = predecessors
                .filter(|&from| dominators.is_reachable(from) && !dominators.dominates(block, from))
                .collect();
            entries.iter().all(|&from| dominators.position(from) < dominators.position(block)).then_some(())?;
            let parent = dominators.parent(block)?;
            let around = std::iter::successors(loops.loop_of(parent), |&id| loops[id].parent);
            match around.take_while(|&id| !loops.contains(id, block)).last() {
                Some(left) => nesting.exits[loops[left].header].push(block),
                None if entries.len() > 1 => nesting.joins[parent].push(block),
                None => nesting.is_at_edge[block] = true,
            }
        }
        Some(nesting)
    }
}

/// Where control goes without a `goto`.
#[derive(Clone, Copy, Default)]
struct Exits {
    by_falling: Option<Block>,
    by_continue: Option<Block>,
    by_break: Option<Block>,
    recursion: u32,
}

#[derive(Default)]
struct Code {
    lines: Vec<Line>,
    /// Whether control can reach its end.
    falls: bool,
}

impl Code {
    fn push(&mut self, text: impl Into<String>) {
        self.lines.push(Line::Code(text.into(), None));
    }
}

/// Nothing if the function nests too deeply.
pub fn lines(function: &mut Function) -> Option<Vec<Line>> {
    let mut code = Code::default();
    if function.nesting.is_some() {
        function.subtree(function.body.entry(), Exits::default(), &mut code)?;
        return Some(code.lines);
    }
    let order = function.dominators.order();
    for (index, &block) in order.iter().enumerate() {
        code.lines.push(Line::Label(block));
        function.statements(block, &mut code.lines);
        let exits = Exits { by_falling: order.get(index + 1).copied(), ..Exits::default() };
        function.terminator(block, exits, true, &mut code)?;
    }
    Some(code.lines)
}

impl Function<'_> {
    /// Writes a block and all that it dominates. Nothing but a closing brace may follow.
    fn subtree(&mut self, mut block: Block, exits: Exits, code: &mut Code) -> Option<()> {
        let nesting = self.nesting?;
        let exits = Exits { recursion: exits.recursion + 1, ..exits };
        (exits.recursion < DEEPEST_RECURSION).then_some(())?;
        loop {
            code.lines.push(Line::Label(block));
            let last = if self.loops.is_header(block) {
                let after = &nesting.exits[block];
                let by_break = after.first().copied().or(exits.by_falling);
                let inside = Exits { by_falling: Some(block), by_continue: Some(block), by_break, ..exits };
                code.push("for (;;) {");
                if let Some(last) = self.block_and_joins(block, inside, code)? {
                    self.subtree(last, inside, code)?;
                }
                code.push("}");
                code.falls = true;
                self.all_but_last(after, exits, code)?
            } else {
                self.block_and_joins(block, exits, code)?
            };
            let Some(last) = last else { return Some(()) };
            block = last;
        }
    }

    /// Returns the last join, which is left to the caller, so that a long sequence does not nest.
    fn block_and_joins(&mut self, block: Block, exits: Exits, code: &mut Code) -> Option<Option<Block>> {
        let joins = &self.nesting?.joins[block];
        self.statements(block, &mut code.lines);
        let by_falling = joins.first().copied().or(exits.by_falling);
        self.terminator(block, Exits { by_falling, ..exits }, joins.is_empty(), code)?;
        self.all_but_last(joins, exits, code)
    }

    fn all_but_last(&mut self, blocks: &[Block], exits: Exits, code: &mut Code) -> Option<Option<Block>> {
        for pair in blocks.windows(2) {
            code.push("{");
            self.subtree(pair[0], Exits { by_falling: Some(pair[1]), ..exits }, code)?;
            code.push("}");
        }
        Some(blocks.last().copied())
    }

    /// `may_declare` says that no label follows in this scope.
    fn terminator(&mut self, block: Block, exits: Exits, may_declare: bool, code: &mut Code) -> Option<()> {
        let (unit, inst) = (self.unit, self.body.terminator(block));
        let (targets, location) = (self.body.targets(inst), self.body.location(inst));
        let operand = self.body.operands(inst).first().map(|&value| self.operand(value));
        let last = match (self.body.op(inst), operand) {
            (Op::Br, _) => return self.edge(block, targets[0], exits, code),
            (Op::CondBr, Some(test)) => {
                let [yes, no] = [self.arm(block, targets[0], exits)?, self.arm(block, targets[1], exits)?];
                let weight = |arm: &Code| (arm.lines.is_empty(), arm.falls, arm.lines.len());
                let (test, first, second) = match weight(&no) < weight(&yes) && (!no.falls || yes.lines.is_empty()) {
                    true => (format!("!{test}"), no, yes),
                    false => (bare(&test.text).to_owned(), yes, no),
                };
                code.lines.push(Line::Code(format!("if ({test}) {{"), location));
                code.falls = first.falls || second.falls;
                code.lines.extend(first.lines);
                let needs_else = !second.lines.is_empty() && (first.falls || !may_declare);
                code.push(if needs_else { "} else {" } else { "}" });
                code.lines.extend(second.lines);
                code.lines.extend(needs_else.then(|| Line::Code("}".into(), None)));
                return Some(());
            }
            (Op::Switch, Some(test)) => {
                code.lines.push(Line::Code(format!("switch ({}) {{", call("u64", [test])), location));
                return self.cases(inst, Exits { by_break: None, ..exits }, code);
            }
            (Op::Ret, Some(value)) => format!("return {};", bare(&unit.pass(value.ty, value.text))),
            (Op::Ret, None) => "return;".into(),
            (Op::Unreachable, _) => "lw::trap();".into(),
            (Op::IndirectBr | Op::CallBr(_), _) => unit.refuse("a jump to a computed address"),
            _ => unit.refuse("exception handling"),
        };
        code.lines.push(Line::Code(last, location));
        code.falls = false;
        Some(())
    }

    fn cases(&mut self, switch: Inst, exits: Exits, code: &mut Code) -> Option<()> {
        let (body, unit) = (self.body, self.unit);
        let targets = body.targets(switch);
        // The default is the first target, and is written last.
        for index in (1..targets.len()).chain([0]) {
            let label = match unit.cx.as_int(body.operand(switch, index)).map(u64::try_from) {
                _ if index == 0 => "default:".to_owned(),
                Some(Ok(value)) if unit.cx.int_bits(body.type_of(body.operand(switch, 0))) <= Some(64) => {
                    format!("case {value}u:")
                }
                _ => unit.refuse("a switch on more than 64 bits"),
            };
            if index > 0 && targets[index] == targets[(index + 1) % targets.len()] {
                code.push(label);
                continue;
            }
            code.push(label + " {");
            self.edge(body.block_of(switch), targets[index], exits, code)?;
            if code.falls {
                code.push("break;");
            }
            code.push("}");
        }
        code.push("}");
        code.falls = true;
        Some(())
    }

    fn arm(&mut self, from: Block, to: Block, exits: Exits) -> Option<Code> {
        let mut code = Code::default();
        self.edge(from, to, exits, &mut code).map(|()| code)
    }

    fn edge(&mut self, from: Block, to: Block, exits: Exits, code: &mut Code) -> Option<()> {
        self.assign_phis(from, to, code);
        if self.nesting.is_some_and(|nesting| nesting.is_at_edge[to]) && !self.dominators.dominates(to, from) {
            return self.subtree(to, exits, code);
        }
        code.falls = exits.by_falling == Some(to);
        if code.falls {
            return Some(());
        }
        if exits.by_continue == Some(to) {
            code.push("continue;");
        } else if exits.by_break == Some(to) {
            code.push("break;");
        } else {
            let label = format!("block{}", self.dominators.position(to));
            code.push(format!("goto {label};"));
            self.labels.insert(to, label);
        }
        Some(())
    }

    /// The phis of a block change at once, so one that another reads is copied first.
    fn assign_phis(&mut self, from: Block, to: Block, code: &mut Code) {
        let body = self.body;
        let incoming = |phi| Some((phi, body.incoming_from(phi, from).filter(|&value| value != Value::from(phi))?));
        let moves: Vec<_> = body.phis(to).filter(|&phi| self.is_live(phi)).filter_map(incoming).collect();
        let (mut copies, mut assignments) = (Vec::new(), Vec::new());
        for (phi, value) in moves {
            let mut source = self.operand(value).text;
            if value.as_inst().is_some_and(|inst| body.is_phi(inst) && body.block_of(inst) == to) {
                let copy = self.fresh_name(Name::EMPTY);
                copies.push(format!("auto {copy} = {source};"));
                source = copy;
            }
            assignments.push(format!("{} = {};", self.operand(phi.into()), bare(&source)));
        }
        let braces = if copies.is_empty() { [None, None] } else { [Some("{".to_owned()), Some("}".to_owned())] };
        let [open, close] = braces;
        open.into_iter().chain(copies).chain(assignments).chain(close).for_each(|line| code.push(line));
    }
}
