//! Reads a pipeline, as `-passes` spells it, into stages.

use crate::passes::Action;
use crate::standard::{self, Parts, Row};
use crate::{Level, PASSES, Pass, WITHOUT_JOB};
use lanewright_transform::Goal;

/// Words that only group passes. What kind of pass each is follows from its name.
const GROUPS: [&str; 6] = ["module", "function", "loop", "loop-mssa", "devirt", "repeat"];
/// Analyses are computed when they are needed, so asking for one does nothing.
const ANALYSIS_REQUESTS: &str = "require invalidate basic-aa basicaa tbaa scoped-noalias-aa scoped-noalias domtree loops \
    memdep memoryssa scalar-evolution globals-aa globalsmodref-aa no-op-module no-op-function no-op-cgscc no-op-loop \
    recompute-globalsaa";
/// Parameters that ask for what the pass does anyway, or that only tune how LLVM's does it. So does each with `no-`.
const TUNING: &str = "eager-inv rerun modify-cfg preserve-cfg memssa max-iterations verify-fixpoint header-duplication \
    prepare-for-lto allowspeculation trivial nontrivial split-footer-bb interleave-forced-only vectorize-forced-only O1 O2 O3 \
    bonus-inst-threshold forward-switch-cond switch-range-to-icmp switch-to-arithmetic switch-to-lookup keep-loops \
    hoist-common-insts hoist-loads-stores-with-cond-faulting sink-common-insts speculate-blocks simplify-cond-branch \
    speculate-unpredictables";
const MAX_NESTING: usize = 64;
/// A repetition counts as this many levels, so that two of them are the most that can nest.
const REPEAT_NESTING: usize = 30;

pub(crate) enum Step {
    Pass(usize),
    /// Runs if the step before it changed the function.
    Then(Vec<Step>),
    /// Clears up what the steps so far have left.
    Tidy,
}

pub(crate) enum Stage {
    Functions(Vec<Step>),
    /// Callees first: inlining, then the steps, then attributes. Each pass is given by its row.
    BottomUp {
        inline: Option<usize>,
        steps: Vec<Step>,
        attributes: Option<usize>,
    },
    Module(usize),
    Verify,
}

impl Step {
    fn runs(&self, name: &str) -> bool {
        match self {
            Step::Pass(row) => PASSES[*row].names[0] == name,
            Step::Then(steps) => steps.iter().any(|step| step.runs(name)),
            Step::Tidy => false,
        }
    }
}

impl Stage {
    /// Whether it has this function pass.
    pub(crate) fn runs(&self, name: &str) -> bool {
        matches!(self, Stage::Functions(steps) | Stage::BottomUp { steps, .. } if steps.iter().any(|step| step.runs(name)))
    }
}

pub struct Pipeline {
    pub(crate) stages: Vec<(Goal, Stage)>,
    warnings: Vec<String>,
}

struct Item<'a> {
    name: &'a str,
    parameters: &'a str,
    inner: Option<&'a str>,
}

/// Splits a list at the commas that no bracket encloses.
fn items(text: &str) -> Result<Vec<Item<'_>>, String> {
    let mut depth = 0isize;
    let pieces: Vec<&str> = text
        .split(|c| {
            depth += isize::from(matches!(c, '(' | '<')) - isize::from(matches!(c, ')' | '>'));
            c == ',' && depth == 0
        })
        .map(str::trim)
        .collect();
    if depth != 0 {
        return Err(format!("the brackets of `{text}` do not match"));
    }
    let item = |piece| {
        let (head, inner) = str::strip_suffix(piece, ')')
            .and_then(|rest| rest.split_once('('))
            .map_or((piece, None), |(head, inner)| (head, Some(inner)));
        let (name, parameters) = head.strip_suffix('>').and_then(|rest| rest.split_once('<')).unwrap_or((head, ""));
        Item { name, parameters, inner }
    };
    Ok(pieces.into_iter().filter(|piece| !piece.is_empty()).map(item).collect())
}

fn is_tuning(parameter: &str) -> bool {
    let key = parameter.trim_start_matches("no-").split('=').next().unwrap_or_default();
    key.is_empty() || TUNING.split_whitespace().any(|known| known == key)
}

pub(crate) fn find_pass(name: &str) -> Result<usize, String> {
    PASSES.iter().position(|pass| pass.names.contains(&name)).ok_or_else(|| {
        let distance = |pass: &&Pass| strsim::damerau_levenshtein(name, pass.names[0]);
        match PASSES.iter().min_by_key(distance).filter(|pass| distance(pass) <= 1 + name.len() / 4) {
            Some(near) => format!("unknown pass `{name}`; did you mean `{}`?", near.names[0]),
            None => format!("unknown pass `{name}`; -print-passes lists them"),
        }
    })
}

impl Pipeline {
    fn empty() -> Pipeline {
        Pipeline { stages: Vec::new(), warnings: Vec::new() }
    }

    /// A sentence for each part of the text that has no effect.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(crate) fn standard(part: Parts, goal: Goal) -> Pipeline {
        let mut pipeline = Pipeline::empty();
        pipeline.add_standard(part, goal);
        pipeline
    }

    pub fn parse(text: &str) -> Result<Pipeline, String> {
        let mut pipeline = Pipeline::empty();
        pipeline.add(text, Goal::Speed, false, 0)?;
        Ok(pipeline)
    }

    fn add_standard(&mut self, part: Parts, goal: Goal) {
        let find = |name| find_pass(name).expect("the table names passes");
        let mut is_bottom_up = false;
        for row in standard::rows(part) {
            match row {
                Row::Run(name) => {
                    let row = find(name);
                    is_bottom_up |= matches!(PASSES[row].action, Action::Inline(_));
                    self.add_pass(row, goal, is_bottom_up);
                    is_bottom_up &= matches!(PASSES[row].action, Action::Inline(_) | Action::Function(_));
                }
                Row::Again(name) => {
                    let (steps, step) = (self.open_steps(goal, is_bottom_up), Step::Pass(find(name)));
                    match steps.last_mut() {
                        Some(Step::Then(group)) => group.push(step),
                        _ => steps.push(Step::Then(vec![step])),
                    }
                }
                Row::Tidy => self.open_steps(goal, is_bottom_up).push(Step::Tidy),
            }
        }
    }

    /// Where the next function pass goes. It joins a bottom-up stage only from inside `cgscc`.
    fn open_steps(&mut self, goal: Goal, in_cgscc: bool) -> &mut Vec<Step> {
        let is_open = match self.stages.last() {
            Some((last, Stage::Functions(_))) => *last == goal,
            Some((_, Stage::BottomUp { attributes: None, .. })) => in_cgscc,
            _ => false,
        };
        if !is_open {
            self.stages.push((goal, Stage::Functions(Vec::new())));
        }
        match self.stages.last_mut() {
            Some((_, Stage::Functions(steps) | Stage::BottomUp { steps, .. })) => steps,
            _ => unreachable!("the last stage takes steps"),
        }
    }

    fn add_pass(&mut self, row: usize, goal: Goal, in_cgscc: bool) {
        let stage = match (PASSES[row].action, self.stages.last_mut()) {
            (Action::Function(_), _) => return self.open_steps(goal, in_cgscc).push(Step::Pass(row)),
            (Action::DeduceAttributes, Some((_, Stage::BottomUp { attributes: slot @ None, .. }))) if in_cgscc => {
                return *slot = Some(row);
            }
            (Action::DeduceAttributes, _) => Stage::BottomUp { inline: None, steps: Vec::new(), attributes: Some(row) },
            (Action::Inline(_), _) => Stage::BottomUp { inline: Some(row), steps: Vec::new(), attributes: None },
            (Action::Module(_) | Action::Configured(_) | Action::Lowering(_) | Action::Rounds(_), _) => {
                Stage::Module(row)
            }
        };
        self.stages.push((goal, stage));
    }

    fn add(&mut self, text: &str, goal: Goal, in_cgscc: bool, depth: usize) -> Result<(), String> {
        if depth > MAX_NESTING {
            return Err(format!("the pipeline nests deeper than {MAX_NESTING} levels"));
        }
        for Item { name, parameters, inner } in items(text)? {
            let is_request = ANALYSIS_REQUESTS.split_whitespace().any(|request| request == name);
            let whole_name = find_pass(&format!("{name}<{parameters}>"));
            let level = || {
                let level = Level::NAMES.iter().find(|row| row.0 == parameters).map(|row| row.1);
                level.ok_or_else(|| format!("unknown level `{parameters}`; use O0 to O3, Os or Oz"))
            };
            // LLVM runs this before the function passes of a cycle, whose functions we finish one by one.
            let is_early = (name, parameters) == ("function-attrs", "skip-non-recursive-function-attrs");
            let is_idle = is_request || is_early || WITHOUT_JOB.iter().any(|row| row.0 == name);
            let reads_them =
                whole_name.is_ok() || matches!(name, "default" | "lto" | "level" | "repeat" | "devirt" | "print");
            if !is_idle && !reads_them && !parameters.split(';').all(is_tuning) {
                self.warn(format!("`{name}` ignores its parameters `<{parameters}>`"));
            }
            match (name, inner) {
                ("default" | "lto", None) => self.add_standard(level()?.part(name == "lto"), level()?.goal()),
                ("level", Some(inner)) => self.add(inner, level()?.goal(), in_cgscc, depth + 1)?,
                ("tidy", None) => self.open_steps(goal, in_cgscc).push(Step::Tidy),
                ("verify", None) => self.stages.push((goal, Stage::Verify)),
                ("cgscc", Some(inner)) => self.add(inner, goal, true, depth + 1)?,
                ("then", Some(inner)) => {
                    let mut group = Pipeline::empty();
                    group.add(inner, goal, false, depth + 1)?;
                    std::mem::take(&mut group.warnings).into_iter().for_each(|warning| self.warn(warning));
                    let (Some((_, Stage::Functions(steps))), true) = (group.stages.pop(), group.stages.is_empty())
                    else {
                        return Err("`then` takes only function passes".to_owned());
                    };
                    self.open_steps(goal, in_cgscc).push(Step::Then(steps));
                }
                (_, Some(inner)) if GROUPS.contains(&name) => {
                    let times = if name == "repeat" {
                        parameters.parse::<u8>().map_err(|_| "`repeat` takes a count up to 255")?
                    } else {
                        1
                    };
                    (0..times).try_for_each(|_| {
                        self.add(inner, goal, in_cgscc, depth + 1 + REPEAT_NESTING * usize::from(times > 1))
                    })?;
                }
                (_, Some(_)) => return Err(format!("`{name}` takes no passes")),
                _ if is_idle => {}
                ("print", None) if !parameters.is_empty() => self.add_pass(whole_name?, goal, in_cgscc),
                ("simplifycfg", None) if parameters.split(';').any(|parameter| parameter == "switch-to-lookup") => {
                    self.add("simplifycfg,switch-to-lookup", goal, in_cgscc, depth)?;
                }
                _ => self.add_pass(whole_name.or_else(|_| find_pass(name))?, goal, in_cgscc),
            }
        }
        Ok(())
    }
}
