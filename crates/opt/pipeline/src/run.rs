//! Runs a pipeline. Functions are optimized in parallel between barriers, and only at a barrier does anything that
//! they share change, so the result does not depend on the number of threads.

use crate::parse::{Stage, Step, find_pass};
use crate::passes::{Action, CLEANERS, Mess};
use crate::standard::NEW_CONSTANTS;
use crate::{PASSES, Pipeline};
use lanewright_attributor::DependenceGraph;
use lanewright_ipo::{CallGraph, ForcedAttribute, Inliner, deduce_attributes};
use lanewright_ir::{AttrKind, Bodies, Body, Gang, GlobalId, Globals, Module};
use lanewright_transform::{Editor, FruitlessSearches, Goal, Listener};
use rayon::prelude::*;
use std::time::{Duration, Instant};

/// A pass has run on a function. After a module pass there is an event for each function.
pub struct Event<'a> {
    pub pass: &'static str,
    pub globals: &'a Globals,
    pub id: GlobalId,
    pub body: &'a Body,
    /// The function as it was before a function pass, if the observer wants that.
    pub before: Option<&'a Body>,
    pub has_changed: bool,
    pub time: Duration,
}

/// Watches, and may stop, a pipeline. For events in a fixed order, run it on a pool of one thread.
pub trait Observer: Sync {
    /// Whether a pass is to run: on a function, or with `None` on the module.
    fn permits(&self, _pass: &'static str, _function: Option<(&Globals, GlobalId)>) -> bool {
        true
    }

    fn wants_bodies_before(&self) -> bool {
        false
    }

    /// A pass is about to run on this function, or on its module.
    fn before_pass(&self, _pass: &'static str, _globals: &Globals, _id: GlobalId, _body: &Body) {}

    fn after_pass(&self, event: Event) -> Result<(), String>;

    /// The pipeline has come to `verify`.
    fn verify(&self, _module: &Module) -> Result<(), String> {
        Ok(())
    }
}

#[derive(Default, Clone, Copy)]
pub struct Options<'a> {
    pub observer: Option<&'a dyn Observer>,
    /// No class is derived from outside the module.
    pub whole_program_visibility: bool,
    /// Patterns of the names that `internalize` leaves public.
    pub public_names: &'a [String],
    pub merge_with_aliases: bool,
    /// Address space 0 holds all others, whatever the target.
    pub default_is_flat: bool,
    /// In LLVM's units, five to an instruction.
    pub inline_threshold: Option<i32>,
    pub forced_attributes: &'a [ForcedAttribute],
    /// Is told what passes did, and did not do.
    pub listener: Option<Listener<'a>>,
    /// Is given the dependences of each run of the attributor.
    pub on_dependences: Option<&'a (dyn Fn(DependenceGraph) + Sync)>,
}

/// Why a pipeline has stopped.
#[derive(Debug)]
pub enum Failure {
    /// The module is valid, but a pass cannot lower something in it.
    Unsupported(String),
    /// A pass has a bug, or the observer has stopped it.
    Fault(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Fault(message)
    }
}

impl From<Failure> for String {
    fn from((Failure::Unsupported(message) | Failure::Fault(message)): Failure) -> String {
        message
    }
}

#[derive(Clone, Copy)]
struct Runner<'a> {
    observer: Option<&'a dyn Observer>,
    options: &'a Options<'a>,
    goal: Goal,
    /// The pass for each of [`CLEANERS`].
    cleaners: [usize; CLEANERS.len()],
    fruitless_searches: &'a FruitlessSearches,
}

/// Less code than this, besides the largest function, is not worth waking a thread for.
const MIN_PARALLEL_SIZE: usize = 300;
/// A function in which calls have become direct is inlined into and optimized again, this often in all.
const MAX_INLINING_ROUNDS: usize = 3;

/// What a stage has done to one function.
struct Progress {
    /// For each pass, the function's edit count when that pass last finished with it.
    last_seen: Vec<Option<u64>>,
    mess: Mess,
    may_change: bool,
}

/// The text that a panic was raised with.
pub fn panic_message(payload: &(dyn std::any::Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref::<&str>().copied());
    text.unwrap_or("a panic").replace('\n', " ")
}

/// Turns a bug in a pass into an error that names the pass, and the function if there is one.
fn guarded<T>(row: usize, function: impl FnOnce() -> String, pass: impl FnOnce() -> T) -> Result<T, String> {
    let describe =
        |payload: Box<_>| format!("`{}` failed on {}: {}", PASSES[row].names[0], function(), panic_message(&*payload));
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(pass)).map_err(describe)
}

fn guarded_on<T>(row: usize, f: &mut Editor, pass: impl FnOnce(&mut Editor) -> T) -> Result<T, String> {
    let (cx, name) = (f.cx, f.globals[f.id].name);
    guarded(row, || format!("`@{}`", cx.name_text(name)), || pass(f))
}

impl Runner<'_> {
    fn observed(self, row: usize, f: &mut Editor, pass: impl FnOnce(&mut Editor)) -> Result<(), String> {
        let Some(observer) = self.observer else { return guarded_on(row, f, pass) };
        let name = PASSES[row].names[0];
        if !observer.permits(name, Some((f.globals, f.id))) {
            return Ok(());
        }
        observer.before_pass(name, f.globals, f.id, f.body);
        let (before, edits, start) =
            (observer.wants_bodies_before().then(|| f.body.clone()), f.edit_count(), Instant::now());
        guarded_on(row, f, pass)?;
        let (has_changed, time) = (f.edit_count() != edits, start.elapsed());
        observer.after_pass(Event {
            pass: name,
            globals: f.globals,
            id: f.id,
            body: f.body,
            before: before.as_ref(),
            has_changed,
            time,
        })
    }

    fn function_pass(self, f: &mut Editor, row: usize, progress: &mut Progress) -> Result<(), String> {
        let (pass, edits) = (&PASSES[row], f.edit_count());
        let has_work =
            progress.may_change && progress.last_seen[row] != Some(edits) && (!pass.is_spmd || f.gang().is_some());
        if has_work || pass.is_report {
            let Action::Function(run) = pass.action else { unreachable!("steps are function passes") };
            self.observed(row, f, run)?;
            progress.last_seen[row] = Some(f.edit_count());
        }
        progress.mess &= !self.cleaners.iter().position(|&cleaner| cleaner == row).map_or(0, |index| CLEANERS[index].0);
        progress.mess |= if f.edit_count() == edits { 0 } else { pass.leaves };
        Ok(())
    }

    fn steps(self, f: &mut Editor, steps: &[Step], progress: &mut Progress) -> Result<(), String> {
        let mut has_changed = false;
        for step in steps {
            let edits = f.edit_count();
            match *step {
                Step::Pass(row) => self.function_pass(f, row, progress)?,
                Step::Then(ref steps) if has_changed => self.steps(f, steps, progress)?,
                Step::Then(_) => {}
                Step::Tidy => {
                    for ((mess, _), row) in CLEANERS.into_iter().zip(self.cleaners) {
                        if progress.mess & mess != 0 {
                            self.function_pass(f, row, progress)?;
                        }
                    }
                    continue;
                }
            }
            has_changed = f.edit_count() != edits;
        }
        Ok(())
    }

    fn optimize(self, f: &mut Editor, steps: &[Step]) -> Result<(), String> {
        let (may_change, flow_edits) = (!f.view().has_attr(AttrKind::OptNone), f.flow_edit_count());
        self.steps(f, steps, &mut Progress { last_seen: vec![None; PASSES.len()], mess: 0, may_change })?;
        if may_change {
            let has_new_joins = f.flow_edit_count() != flow_edits;
            f.body.compact();
            if f.has_debug_records() && has_new_joins {
                f.drop_overridden_records();
                f.drop_valueless_variables();
                f.describe_phis();
            }
        }
        Ok(())
    }

    /// Does `work` on each of the functions, in parallel. It may read the bodies of all other functions.
    fn each<T: Send>(
        self,
        module: &mut Module,
        ids: &[GlobalId],
        work: impl Fn(&mut Editor, &Bodies) -> Result<T, String> + Sync,
    ) -> Result<Vec<(GlobalId, T)>, String> {
        let mut taken: Vec<(GlobalId, Box<Body>)> =
            ids.iter().filter_map(|&id| Some((id, module.bodies.take(id)?))).collect();
        // The largest go first, so that no thread is left with one at the end.
        let is_parallel = rayon::current_num_threads() > 1;
        taken.sort_by_key(|(_, body)| std::cmp::Reverse(if is_parallel { body.inst_count() } else { 0 }));
        let Module { cx, globals, bodies, triple, .. } = &*module;
        let run = |(id, body): &mut (GlobalId, Box<Body>)| {
            let mut f = Editor::new(cx, globals, *id, body, triple, self.goal);
            (f.fruitless_searches, f.listener) = (Some(self.fruitless_searches), self.options.listener);
            Ok((*id, work(&mut f, bodies)?))
        };
        let is_worth_threads =
            taken.iter().skip(1).map(|(_, body)| body.inst_count()).sum::<usize>() > MIN_PARALLEL_SIZE;
        let results = if is_parallel && is_worth_threads {
            taken.iter_mut().par_bridge().map(run).collect()
        } else {
            taken.iter_mut().map(run).collect()
        };
        taken.into_iter().for_each(|(id, body)| module.bodies.put(id, body));
        results
    }

    fn bottom_up(
        self,
        module: &mut Module,
        inline: Option<usize>,
        steps: &[Step],
        attributes: Option<usize>,
    ) -> Result<(), String> {
        let graph = CallGraph::new(module);
        let mut inliner = inline.and_then(|row| {
            if let Action::Inline(policy) = PASSES[row].action {
                Some((row, Inliner::new(&graph, policy, self.options.inline_threshold)))
            } else {
                None
            }
        });
        for level in &graph.levels {
            let (mut open, mut finished) = (level.clone(), Vec::new());
            for round in 0..MAX_INLINING_ROUNDS {
                if let Some((row, inliner)) = &mut inliner {
                    self.inline(module, &open, *row, inliner, round == 0)?;
                }
                let optimize = |f: &mut Editor, _: &Bodies| {
                    let inliner = inliner.as_ref().filter(|_| round + 1 < MAX_INLINING_ROUNDS);
                    let known = inliner.and_then(|_| Inliner::callees_beside_unknown(f));
                    self.optimize(f, steps)?;
                    if inliner.zip(known).is_some_and(|((_, inliner), known)| inliner.has_more_to_do(f, &known)) {
                        return Ok(None);
                    }
                    let mut deduced = None;
                    attributes
                        .map_or(Ok(()), |row| self.observed(row, f, |f| deduced = deduce_attributes(f, &graph)))?;
                    Ok(Some(deduced))
                };
                let results = self.each(module, &open, optimize)?;
                open = results.iter().filter(|result| result.1.is_none()).map(|result| result.0).collect();
                open.sort_unstable();
                finished.extend(results.into_iter().filter_map(|(id, deduced)| Some((id, deduced?))));
                if open.is_empty() {
                    break;
                }
            }
            for (id, deduced) in finished {
                deduced.into_iter().for_each(|deduced| deduced.commit(&mut module.globals[id]));
                inliner.iter_mut().for_each(|(_, inliner)| inliner.finish(module, id));
            }
        }
        Ok(())
    }

    fn inline(
        self,
        module: &mut Module,
        ids: &[GlobalId],
        row: usize,
        inliner: &mut Inliner,
        is_first: bool,
    ) -> Result<(), String> {
        let inline = |f: &mut Editor, bodies: &Bodies| {
            let (start, edits) = (Instant::now(), f.edit_count());
            let is_permitted =
                self.observer.is_none_or(|observer| observer.permits(PASSES[row].names[0], Some((f.globals, f.id))));
            self.observer.inspect(|observer| observer.before_pass(PASSES[row].names[0], f.globals, f.id, f.body));
            let inlined = is_permitted.then(|| guarded_on(row, f, |f| inliner.inline_into(f, bodies, is_first)));
            Ok((inlined.transpose()?, f.edit_count() != edits, start.elapsed()))
        };
        for (id, (inlined, has_changed, time)) in self.each(module, ids, inline)? {
            inlined.into_iter().for_each(|inlined| inliner.commit(module, id, inlined));
            self.report(module, row, id, has_changed, time)?;
        }
        Ok(())
    }

    fn report(
        self,
        module: &Module,
        row: usize,
        id: GlobalId,
        has_changed: bool,
        time: Duration,
    ) -> Result<(), String> {
        let Some((observer, body)) = self.observer.zip(module.bodies.get(id)) else { return Ok(()) };
        observer.after_pass(Event {
            pass: PASSES[row].names[0],
            globals: &module.globals,
            id,
            body,
            before: None,
            has_changed,
            time,
        })
    }

    fn stage(self, module: &mut Module, stage: &Stage) -> Result<(), Failure> {
        match *stage {
            Stage::Functions(ref steps) => {
                let ids: Vec<GlobalId> = module.bodies.iter().map(|(id, _)| id).collect();
                self.each(module, &ids, |f, _| self.optimize(f, steps))?;
            }
            Stage::BottomUp { inline, ref steps, attributes } => self.bottom_up(module, inline, steps, attributes)?,
            Stage::Module(row) => self.module_pass(module, row)?,
            Stage::Verify => self.observer.map_or(Ok(()), |observer| observer.verify(module))?,
        }
        Ok(())
    }

    fn module_pass(self, module: &mut Module, row: usize) -> Result<(), Failure> {
        let is_spmd =
            |id| module.globals[id].function().is_some_and(|info| Gang::of(&module.cx, info.attrs.function).is_some());
        let applies = !PASSES[row].is_spmd || module.bodies.iter().any(|(id, _)| is_spmd(id));
        if !applies || self.observer.is_some_and(|observer| !observer.permits(PASSES[row].names[0], None)) {
            return Ok(());
        }
        if let Some(observer) = self.observer {
            module
                .bodies
                .iter()
                .for_each(|(id, body)| observer.before_pass(PASSES[row].names[0], &module.globals, id, body));
        }
        let edits: std::collections::HashMap<GlobalId, u64> = module
            .bodies
            .iter()
            .filter(|_| self.observer.is_some())
            .map(|(id, body)| (id, body.edit_count()))
            .collect();
        let start = Instant::now();
        if let Action::Module(pass) = PASSES[row].action {
            guarded(row, || "the module".to_owned(), || pass(module))?;
        } else if let Action::Configured(pass) = PASSES[row].action {
            guarded(row, || "the module".to_owned(), || pass(module, self.options))?;
        } else if let Action::Lowering(pass) = PASSES[row].action {
            guarded(row, || "the module".to_owned(), || pass(module))?.map_err(Failure::Unsupported)?;
        } else if let Action::Rounds(pass) = PASSES[row].action {
            let cleanup = Pipeline::standard(NEW_CONSTANTS, self.goal);
            let [(_, Stage::Functions(steps))] = &cleanup.stages[..] else { unreachable!("these are function passes") };
            let unobserved = Runner { observer: None, ..self };
            let simplify = |module: &mut Module, ids: &[GlobalId]| {
                unobserved.each(module, ids, |f, _| unobserved.optimize(f, steps)).map(drop)
            };
            guarded(row, || "the module".to_owned(), || pass(module, &simplify))??;
        }
        let mut time = start.elapsed();
        module.bodies.iter().try_for_each(|(id, body)| {
            self.report(module, row, id, edits.get(&id) != Some(&body.edit_count()), std::mem::take(&mut time))
        })?;
        Ok(())
    }
}

impl Pipeline {
    /// Runs on rayon's current pool.
    pub fn run(&self, module: &mut Module, options: &Options) -> Result<(), Failure> {
        module.apply_flags();
        let cleaners = CLEANERS.map(|row| find_pass(row.1).expect("the table names passes"));
        let fruitless_searches = &FruitlessSearches::default();
        for (goal, stage) in &self.stages {
            let runner = Runner { observer: options.observer, options, goal: *goal, cleaners, fruitless_searches };
            // The search for these pays in the stages that move accesses. Only `reg2mem` would make it wrong.
            if stage.runs("licm") && !stage.runs("reg2mem") {
                let unescaped = lanewright_ipo::unescaped_variables(module);
                module.globals.set_unescaped(&unescaped);
            }
            let outcome = runner.stage(module, stage);
            module.globals.set_unescaped(&[]);
            outcome?;
        }
        Ok(())
    }
}
