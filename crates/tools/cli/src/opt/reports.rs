//! The passes that print an analysis of each function, in layouts close to LLVM's.

use lanewright_analysis::{Count, DominatorTree, Factor, LoopForest, LoopId, Ranges, Recurrences, Sum, View};
use lanewright_ir::{Block, EntityMap, Op, Value};
use lanewright_text::{print_instructions, print_labels, print_operands};
use std::collections::HashMap;

/// Characters of a function's name in that of its file.
const MAX_STEM: usize = 200;

pub struct Reporter<'a> {
    f: View<'a>,
    name: String,
    labels: EntityMap<Block, String>,
    dominators: DominatorTree,
    loops: LoopForest,
}

/// Text for a record of Graphviz, with each line flush left.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' => "\\l".to_owned(),
        '\\' | '"' | '{' | '}' | '<' | '>' | '|' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

impl<'a> Reporter<'a> {
    pub fn new(f: View<'a>) -> Self {
        let (name, dominators) = (f.cx.name_text(f.globals[f.id].name).into_owned(), DominatorTree::new(&f));
        Reporter { f, name, labels: print_labels(f.globals, &f), loops: LoopForest::new(&f, &dominators), dominators }
    }

    pub fn dominators(&self) -> String {
        let (mut text, mut work) =
            (format!("DominatorTree for function: {}\nInorder Dominator Tree:\n", self.name), vec![self.f.entry()]);
        while let Some(block) = work.pop() {
            let depth = (self.dominators.depth(block) - self.dominators.depth(self.f.entry())) as usize + 1;
            text += &format!("{}[{depth}] {}\n", "  ".repeat(depth), self.labels[block]);
            work.extend(self.dominators.children(block).iter().rev());
        }
        text + &format!("Roots: {}\n", self.labels[self.f.entry()])
    }

    /// Outer loops before their inner ones.
    fn nested_order(&self) -> Vec<LoopId> {
        let mut work: Vec<LoopId> = self.loops.ids().filter(|&id| self.loops[id].parent.is_none()).collect();
        let mut order = Vec::new();
        while let Some(id) = work.pop() {
            order.push(id);
            work.extend(&self.loops[id].children);
        }
        order
    }

    pub fn loops(&self) -> String {
        let line = |id: LoopId| {
            let (header, depth) = (self.loops[id].header, self.loops[id].depth as usize);
            let spell = |&block: &Block| {
                let next = self.f.successors(block);
                let leaves = next.iter().any(|&next| !self.loops.contains(id, next));
                let roles = [(block == header, "<header>"), (next.contains(&header), "<latch>"), (leaves, "<exiting>")];
                roles.iter().filter(|role| role.0).fold(self.labels[block].clone(), |text, role| text + role.1)
            };
            let blocks = Vec::from_iter(self.loops[id].blocks.iter().map(spell)).join(",");
            format!("{}Loop at depth {depth} containing: {blocks}\n", "    ".repeat(depth - 1))
        };
        format!(
            "Loop info for function '{}':\n{}",
            self.name,
            String::from_iter(self.nested_order().into_iter().map(line))
        )
    }

    /// As a chain of recurrences, such as `{%start,+,4}<%loop>`, where that form exists.
    fn sum(&self, sum: &Sum, names: &HashMap<Value, String>) -> String {
        let round_of = |factor| if let Factor::Round(id) = factor { Some(id as LoopId) } else { None };
        let is_linear = |id| {
            sum.terms()
                .iter()
                .all(|term| term.factors().iter().filter(|&&factor| factor == Factor::round(id)).count() < 2)
        };
        if let Some(id) =
            sum.factors().filter_map(round_of).max_by_key(|&id| self.loops[id].depth).filter(|&id| is_linear(id))
        {
            let [start, step] =
                [sum.without(Factor::round(id)), sum.step(Factor::round(id))].map(|part| self.sum(&part, names));
            return format!("{{{start},+,{step}}}<{}>", self.labels[self.loops[id].header]);
        }
        let factor = |factor: &Factor| match *factor {
            Factor::Value(value, _) => {
                names.get(&value).cloned().unwrap_or_else(|| print_operands(self.f.globals, &self.f, &[value]).concat())
            }
            Factor::Round(id) => format!("round<{}>", self.labels[self.loops[id as LoopId].header]),
            Factor::Lane => "lane".to_owned(),
        };
        let joined = |parts: Vec<String>, sign| {
            if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(sign)) }
        };
        let terms = sum.terms().iter().map(|term| {
            let coefficient = (term.coefficient != 1).then(|| term.coefficient.to_string());
            joined(coefficient.into_iter().chain(term.factors().iter().map(factor)).collect(), " * ")
        });
        let constant = (sum.constant != 0 || sum.terms().is_empty()).then(|| sum.constant.to_string());
        joined(constant.into_iter().chain(terms).collect(), " + ")
    }

    fn count(&self, count: &Count, names: &HashMap<Value, String>) -> String {
        let sum = |sum| self.sum(sum, names);
        let mut text = sum(&count.distance);
        if count.stride.as_number() != Some(1) {
            text = format!("({text} /u {})", sum(&count.stride));
        }
        if count.extra != 0 {
            text = format!("({} + {text})", count.extra);
        }
        if let Some((pred, left, right)) = &count.guard {
            text = format!("({} {} {} ? {text} : 0)", sum(left), pred.keyword(), sum(right));
        }
        count.as_number().map_or(text, |number| number.to_string())
    }

    pub fn recurrences(&self) -> String {
        let (f, loops) = (self.f, &self.loops);
        let values: Vec<Value> =
            (0..f.argument_count()).map(Value::argument).chain(f.all_insts().map(Value::from)).collect();
        let values: Vec<Value> =
            values.into_iter().filter(|&value| f.type_of(value) != lanewright_ir::Type::VOID).collect();
        let names: HashMap<Value, String> =
            values.iter().copied().zip(print_operands(f.globals, &f, &values)).collect();
        let mut text = format!(
            "Printing analysis 'Scalar Evolution Analysis' for function '{0}':\nClassifying expressions for: @{0}\n",
            self.name
        );
        for (inst, line) in
            print_instructions(f.globals, &f).filter(|pair| !matches!(f.op(pair.0), Op::ICmp(_) | Op::FCmp(_)))
        {
            let outermost = std::iter::successors(loops.loop_of(f.block_of(inst)), |&id| loops[id].parent).last();
            let mut recurrences = outermost.map_or(Recurrences::over_lanes(f), |id| Recurrences::in_loop(f, loops, id));
            let sum = match f.cx.is_pointer(f.type_of(inst)) {
                _ if f.cx.is_vector(f.type_of(inst)) || !self.dominators.is_reachable(f.block_of(inst)) => None,
                true => recurrences.pointer(inst.into()).map(|pointer| pointer.address()),
                false => recurrences.of(inst.into()),
            };
            text.extend(sum.map(|sum| format!("  {}\n  -->  {}\n", line.trim(), self.sum(&sum, &names))));
        }
        text += &format!("Determining loop execution counts for: @{}\n", self.name);
        let ranges = Ranges::new(f, &self.dominators, loops);
        for id in loops.ids() {
            let trips = ranges.trips(id);
            let counts =
                Vec::from_iter(trips.tests.iter().map(|test| self.count(&ranges.simplest_count(id, test), &names)));
            let answer = match trips.is_exact() {
                true => format!("backedge-taken count is {}", counts.join(" umin ")),
                false => "Unpredictable backedge-taken count.".to_owned(),
            };
            text += &format!("Loop {}: {answer}\n", self.labels[loops[id].header]);
        }
        text
    }

    /// The file's name, and the graph.
    pub fn flow_graph(&self, has_instructions: bool) -> (String, String) {
        let f = self.f;
        let mut contents = EntityMap::<Block, String>::default();
        for (inst, line) in print_instructions(f.globals, &f).filter(|_| has_instructions) {
            contents[f.block_of(inst)] += &format!("  {}\n", line.trim());
        }
        let numbers: HashMap<Block, usize> = f.blocks().zip(0..).collect();
        let title = format!("\"CFG for '{}' function\"", escaped(&self.name));
        let mut text = format!("digraph {title} {{\n\tlabel={title};\n\n");
        for block in f.blocks() {
            let (number, end) = (numbers[&block], f.terminator(block));
            let port = |index: usize| match f.op(end) {
                Op::CondBr => Some(["T", "F"][index].to_owned()),
                Op::Switch => Some(
                    f.cx.as_i64(f.operand(end, index))
                        .filter(|_| index > 0)
                        .map_or("def".to_owned(), |case| case.to_string()),
                ),
                _ => None,
            };
            let ports = Vec::from_iter(
                (0..f.targets(end).len()).filter_map(|index| Some(format!("<s{index}>{}", port(index)?))),
            );
            let foot = if ports.is_empty() { String::new() } else { format!("|{{{}}}", ports.join("|")) };
            let label = escaped(&format!("{}:\n{}", &self.labels[block][1..], contents[block]));
            text += &format!("\tNode{number} [shape=record,fontname=\"Courier\",label=\"{{{label}{foot}}}\"];\n");
            for (index, target) in f.targets(end).iter().enumerate() {
                let port = if ports.is_empty() { String::new() } else { format!(":s{index}") };
                text += &format!("\tNode{number}{port} -> Node{};\n", numbers[target]);
            }
        }
        // A function's name must not choose the folder.
        let stem: String = self
            .name
            .chars()
            .map(|c| if c.is_alphanumeric() || "_.$-".contains(c) { c } else { '_' })
            .take(MAX_STEM)
            .collect();
        (format!(".{stem}.dot"), text + "}\n")
    }
}
