//! `aa-eval`: asks alias analysis about every pair of accesses and calls, and prints the answers as LLVM does.

use lanewright_analysis::{Alias, Aliases, Place, View};
use lanewright_ir::{GlobalId, Inst, MemoryEffects, ModRef, Module, Op, Type, Value};
use lanewright_text::{print_instruction, print_operands, print_type};
use std::collections::HashMap;

/// How each answer is called in its own line, and in the summary. Four are on pointers, and four on calls.
const ANSWERS: [(&str, &str); 8] = [
    ("NoAlias", "no alias"),
    ("MayAlias", "may alias"),
    ("PartialAlias", "partial alias"),
    ("MustAlias", "must alias"),
    ("NoModRef", "no mod/ref"),
    ("Just Mod", "mod"),
    ("Just Ref", "ref"),
    ("Both ModRef", "mod & ref"),
];

/// The heading of the queries of one kind, the title of their summary, and what stands there if there are none.
const SUMMARIES: [[&str; 3]; 2] = [
    ["Alias", "Pointer Alias", "Alias Analysis Evaluator Summary: No pointers!"],
    ["ModRef", "Mod/Ref", "Alias Analysis Mod/Ref Evaluator Summary: no mod/ref!"],
];

#[derive(Default)]
pub struct AliasReport {
    lines: HashMap<GlobalId, String>,
    counts: [u64; 8],
}

struct Access {
    place: Place,
    pointer: Value,
    ty: String,
    address_space: String,
    name: String,
}

/// Each pointer that is loaded or stored through, once for each type.
fn accesses(f: View) -> Vec<Access> {
    let mut seen = std::collections::HashSet::new();
    let accessed = |inst: Inst| match (f.op(inst), f.operands(inst)) {
        (Op::Load(_), &[pointer]) => Some((pointer, f.type_of(inst))),
        (Op::Store(_), &[value, pointer]) => Some((pointer, f.type_of(value))),
        _ => None,
    };
    let (pointers, types): (Vec<Value>, Vec<Type>) =
        f.all_insts().filter_map(accessed).filter(|&pair| seen.insert(pair)).unzip();
    let describe = |((&pointer, ty), name)| Access {
        place: f.typed_place(pointer, ty),
        pointer,
        ty: print_type(f.cx, ty),
        address_space: print_type(f.cx, f.type_of(pointer)).replacen("ptr", "", 1),
        name,
    };
    pointers.iter().zip(types).zip(print_operands(f.globals, &f, &pointers)).map(describe).collect()
}

/// What `first` may do to the memory that `second` depends on.
fn effect_between(aliases: &mut Aliases, f: View, first: Inst, second: Inst) -> ModRef {
    let conflicting = |other: ModRef| match (other.writes(), other.reads()) {
        (true, _) => ModRef::BOTH,
        (false, reads) => [ModRef::NONE, ModRef::WRITE][usize::from(reads)],
    };
    let effects = f.call_effects(second);
    if effects.with(MemoryEffects::ARGUMENTS, ModRef::NONE) != MemoryEffects::NONE {
        return f.memory_effect(first) & conflicting(effects.overall());
    }
    let mut places: Vec<(Place, ModRef)> =
        [(f.read_place(second), ModRef::READ), (f.written_place(second), ModRef::WRITE)]
            .into_iter()
            .filter_map(|(place, effect)| Some((place?, effect)))
            .collect();
    if places.is_empty() {
        let pointers =
            f.call_arguments(second).iter().enumerate().filter(|item| f.cx.address_space(f.type_of(*item.1)).is_some());
        places.extend(
            pointers.map(|(index, &pointer)| {
                (f.place(pointer, None), effects.overall() & f.argument_effect(second, index))
            }),
        );
    }
    places
        .iter()
        .fold(ModRef::NONE, |sum, (place, effect)| sum | aliases.effect_on(f, first, place) & conflicting(*effect))
}

impl AliasReport {
    /// `printed` has a bit for each of the answers that get a line.
    pub fn add(&mut self, f: View, printed: u8) {
        let (accesses, mut aliases) = (accesses(f), Aliases::default());
        let calls: Vec<(Inst, String)> = f
            .all_insts()
            .filter(|&inst| f.op(inst).call().is_some())
            .map(|call| (call, if printed >> 4 == 0 { String::new() } else { print_instruction(f.globals, &f, call) }))
            .collect();
        let lines = self.lines.entry(f.id).or_default();
        if printed != 0 {
            let name = f.cx.name_text(f.globals[f.id].name);
            *lines += &format!("Function: {name}: {} pointers, {} call sites\n", accesses.len(), calls.len());
        }
        let mut record = |answer: usize, rest: &dyn Fn() -> String| {
            self.counts[answer] += 1;
            if printed >> answer & 1 != 0 {
                *lines += &format!("  {}{}\n", ANSWERS[answer].0, rest());
            }
        };
        for (index, later) in accesses.iter().enumerate() {
            for earlier in &accesses[..index] {
                let (a, b) = if earlier.name < later.name { (earlier, later) } else { (later, earlier) };
                let (answer, offset) = match aliases.alias(f, &b.place, &a.place) {
                    Alias::No => (0, String::new()),
                    _ if a.pointer == b.pointer => (3, String::new()),
                    Alias::At(0) => (3, String::new()),
                    Alias::At(offset) if a.place.is_exact && b.place.is_exact => (2, format!(" (off {offset})")),
                    _ => (1, String::new()),
                };
                let [a, b] = [a, b].map(|side| move || format!("{}{}* {}", side.ty, side.address_space, side.name));
                record(answer, &|| format!("{offset}:\t{}, {}", a(), b()));
            }
        }
        let row = |effect: ModRef| 4 + usize::from(effect.writes()) + 2 * usize::from(effect.reads());
        for (call, text) in &calls {
            for Access { place, ty, name, .. } in &accesses {
                record(row(aliases.effect_on(f, *call, place)), &|| {
                    format!(":  Ptr: {ty}* {name}\t<->  {}", text.trim())
                });
            }
        }
        for (first, first_text) in &calls {
            for (second, second_text) in calls.iter().filter(|other| other.0 != *first) {
                let effect = effect_between(&mut aliases, f, *first, *second);
                record(row(effect), &|| format!(":   {} <->   {}", first_text.trim(), second_text.trim()));
            }
        }
    }

    /// Empty if no function was looked at.
    pub fn text(&self, module: &Module) -> String {
        if self.lines.is_empty() {
            return String::new();
        }
        let mut text: String = module.globals.ids().filter_map(|id| self.lines.get(&id).map(String::as_str)).collect();
        text += "===== Alias Analysis Evaluator Report =====\n";
        for ((counts, answers), [kind, title, nothing]) in self.counts.chunks(4).zip(ANSWERS.chunks(4)).zip(SUMMARIES) {
            let total: u64 = counts.iter().sum();
            if total == 0 {
                text += &format!("  {nothing}\n");
                continue;
            }
            text += &format!("  {total} Total {kind} Queries Performed\n");
            for (count, (_, name)) in counts.iter().zip(answers) {
                text +=
                    &format!("  {count} {name} responses ({}.{}%)\n", 100 * count / total, 1000 * count / total % 10);
            }
            let shares: Vec<String> = counts.iter().map(|count| format!("{}%", 100 * count / total)).collect();
            text += &format!("  Alias Analysis Evaluator {title} Summary: {}\n", shares.join("/"));
        }
        text
    }
}
