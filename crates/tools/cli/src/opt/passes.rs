//! Running the passes that the flags ask for, and watching them as the flags ask.

use super::alias_report::AliasReport;
use super::flags::Flags;
use crate::tell;
use lanewright_driver::{Error, Outputs};
use lanewright_exec::{Verdict, validate};
use lanewright_ir::{GlobalId, Globals, Module};
use lanewright_pipeline::{Event, Observer, Options, PASSES, Pipeline};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// Without these valid code may not compile, so `-opt-bisect-limit` neither counts nor skips them.
const REQUIRED: [&str; 3] = ["coro-split", "lower-intrinsics", "always-inline"];

pub fn check(name: &str) -> Result<(), String> {
    Pipeline::parse(name).map(drop)
}

pub fn list() -> String {
    PASSES.iter().map(|pass| format!("{:28}{}\n", pass.names[0], pass.summary)).collect()
}

#[derive(Default)]
struct Totals {
    time: Duration,
    runs: u64,
    changes: u64,
}

impl Totals {
    fn add(&mut self, time: Duration, has_changed: bool) {
        self.time += time;
        self.runs += 1;
        self.changes += u64::from(has_changed);
    }
}

struct Watcher<'a> {
    flags: &'a Flags,
    module_cx: &'a lanewright_ir::Context,
    passes_asked: AtomicU64,
    totals: Mutex<BTreeMap<&'static str, Totals>>,
    /// How many changes `-validate-each` could run, and how many it could not.
    validated: [AtomicU64; 2],
    aliases: Mutex<AliasReport>,
}

impl Observer for Watcher<'_> {
    fn permits(&self, pass: &'static str, function: Option<(&Globals, GlobalId)>) -> bool {
        let Some(limit) = self.flags.bisect_limit.filter(|_| !REQUIRED.contains(&pass)) else { return true };
        let number = self.passes_asked.fetch_add(1, Ordering::Relaxed) + 1;
        let unit = function.map_or("[module]".into(), |(globals, id)| self.module_cx.name_text(globals[id].name));
        tell(&format!(
            "BISECT: {}running pass ({number}) {pass} on {unit}\n",
            if number > limit { "NOT " } else { "" }
        ));
        number <= limit
    }

    fn wants_bodies_before(&self) -> bool {
        self.flags.validate_each
    }

    fn after_pass(
        &self,
        Event { pass, globals, id, body, before, has_changed, time, .. }: Event,
    ) -> Result<(), String> {
        let (flags, name) = (self.flags, || self.module_cx.name_text(globals[id].name));
        self.totals.lock().unwrap_or_else(PoisonError::into_inner).entry(pass).or_default().add(time, has_changed);
        if pass == "aa-eval" {
            let f = lanewright_analysis::View { cx: self.module_cx, globals, id, body };
            self.aliases.lock().unwrap_or_else(PoisonError::into_inner).add(f, flags.printed_answers);
        }
        let is_named = flags.print_after.iter().any(|list| list.split(',').any(|named| named == pass));
        if is_named || flags.print_after_all || (flags.print_changed && has_changed) {
            tell(&format!(
                "; *** IR Dump After {pass} on {} ***\n{}",
                name(),
                lanewright_text::print_function(globals, id, body)
            ));
        }
        if (flags.verify_each || flags.validate_each) && has_changed {
            lanewright_verify::verify_function(globals, id, body)
                .map_err(|error| format!("after `{pass}`: {error}"))?;
        }
        if flags.validate_each && has_changed {
            match before.map_or(Verdict::NotRun, |before| validate(globals, id, before, body)) {
                Verdict::Unsound(difference) => {
                    return Err(format!("`{pass}` is unsound in `@{}`: {difference}", name()));
                }
                verdict => {
                    self.validated[usize::from(matches!(verdict, Verdict::NotRun))].fetch_add(1, Ordering::Relaxed)
                }
            };
        }
        Ok(())
    }

    fn verify(&self, module: &Module) -> Result<(), String> {
        lanewright_verify::verify_module(module).map_err(|error| error.to_string())
    }
}

impl Watcher<'_> {
    fn report(self) {
        let mut totals = Vec::from_iter(self.totals.into_inner().unwrap_or_else(PoisonError::into_inner));
        totals.sort_by_key(|row| std::cmp::Reverse(if self.flags.time_passes { row.1.time } else { Duration::ZERO }));
        for (pass, Totals { time, runs, changes }) in totals {
            let seconds =
                if self.flags.time_passes { format!("{:9.4} s  ", time.as_secs_f64()) } else { String::new() };
            tell(&format!("{seconds}{pass:28}{runs:8} runs {changes:8} changed a function\n"));
        }
    }
}

pub struct Plan(Option<Pipeline>);

impl Plan {
    pub fn new(flags: &Flags) -> Result<Plan, String> {
        let only_verifies = flags.passes.iter().all(|pass| pass == "verify");
        let pipeline = (!only_verifies).then(|| Pipeline::parse(&flags.passes.join(","))).transpose()?;
        pipeline.iter().flat_map(Pipeline::warnings).for_each(|warning| tell(&format!("warning: {warning}\n")));
        Ok(Plan(pipeline))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn run(&self, module: &mut Module, flags: &Flags, outputs: &mut Outputs) -> Result<(), Error> {
        let (Some(pipeline), cx) = (&self.0, module.cx.clone()) else { return Ok(()) };
        let watcher = Watcher {
            flags,
            module_cx: &cx,
            passes_asked: AtomicU64::new(0),
            totals: Mutex::default(),
            validated: Default::default(),
            aliases: Mutex::default(),
        };
        let reports = flags.time_passes || flags.stats;
        let is_watched = reports
            || flags.needs_one_thread()
            || flags.verify_each
            || flags.validate_each
            || flags.passes.iter().any(|list| list.contains("verify") || list.contains("aa-eval"));
        let graphs = Mutex::new(Vec::new());
        let keep_graph = |graph| graphs.lock().unwrap_or_else(PoisonError::into_inner).push(graph);
        let options = Options {
            on_dependences: (flags.print_dependences || flags.dump_dependences).then_some(&keep_graph),
            observer: is_watched.then_some(&watcher),
            whole_program_visibility: flags.whole_program_visibility,
            public_names: &flags.public_names,
            merge_with_aliases: flags.merge_with_aliases,
            default_is_flat: flags.default_is_flat,
        };
        pipeline.run(module, &options)?;
        tell(&watcher.aliases.lock().unwrap_or_else(PoisonError::into_inner).text(module));
        for (number, graph) in graphs.into_inner().unwrap_or_else(PoisonError::into_inner).iter().enumerate() {
            if flags.print_dependences {
                crate::compile::print(graph.to_string())?;
            }
            if flags.dump_dependences {
                let mut path = flags.graph_prefix.clone().unwrap_or("dep_graph".into());
                path.push(format!("_{number}.dot"));
                outputs.add(std::path::PathBuf::from(path), graph.to_dot());
            }
        }
        if flags.validate_each {
            let [run, not_run] = watcher.validated.each_ref().map(|count| count.load(Ordering::Relaxed));
            tell(&format!("validated {run} changed functions; {not_run} could not be run\n"));
        }
        if reports {
            watcher.report();
        }
        Ok(())
    }
}
