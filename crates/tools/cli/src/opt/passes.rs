//! Running the passes that the flags ask for, and watching them as the flags ask.

use super::alias_report::AliasReport;
use super::flags::Flags;
use super::reports::Reporter;
use crate::tell;
use lanewright_driver::{Error, Outputs};
use lanewright_exec::{Verdict, validate};
use lanewright_ir::{Body, Context, GlobalId, Globals, MdValue, Module};
use lanewright_pipeline::{Event, Observer, Options, PASSES, Pipeline, Remark, WITHOUT_JOB};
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
    let line = |name: &str, text: &str| format!("{name:27} {text}\n");
    let others = PASSES
        .iter()
        .flat_map(|pass| pass.names[1..].iter().map(|name| line(name, &format!("runs `{}`", pass.names[0]))));
    let idle = WITHOUT_JOB.iter().map(|(name, why)| line(name, &format!("does nothing: {why}")));
    PASSES.iter().map(|pass| line(pass.names[0], pass.summary)).chain(others).chain(idle).collect()
}

/// Whether one of the names is that of the pass, or another for it.
fn names_pass(names: &[String], pass: &str) -> bool {
    PASSES.iter().any(|row| row.names[0] == pass && names.iter().any(|name| row.names.contains(&name.as_str())))
}

fn tell_remark(cx: &Context, flags: &Flags, Remark { pass, is_missed, location, text }: Remark) {
    let is_warning = pass == "transform-warning";
    if is_warning || flags.remarks[usize::from(is_missed)].iter().any(|pattern| pattern.is_match(pass)) {
        let location = location.and_then(|node| cx.location(node)).copied().unwrap_or_default();
        let file = location.scope.and_then(|scope| match cx.node_field(scope, "file")? {
            MdValue::Node(file) => cx.node_field(file, "filename"),
            _ => None,
        });
        let file = if let Some(MdValue::String(name)) = file { cx.name_text(name) } else { "<unknown>".into() };
        tell(&format!(
            "{}: {file}:{}:{}: {text}\n",
            if is_warning { "warning" } else { "remark" },
            location.line,
            location.column
        ));
    }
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
    /// The files that `dot-cfg` has made, by name.
    graphs: Mutex<BTreeMap<String, String>>,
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

    fn before_pass(&self, pass: &'static str, globals: &Globals, id: GlobalId, body: &Body) {
        if self.flags.print_before_all || names_pass(&self.flags.print_before, pass) {
            self.dump("Before", pass, globals, id, body);
        }
    }

    fn after_pass(
        &self,
        Event { pass, globals, id, body, before, has_changed, time, .. }: Event,
    ) -> Result<(), String> {
        let (flags, name) = (self.flags, || self.module_cx.name_text(globals[id].name));
        self.totals.lock().unwrap_or_else(PoisonError::into_inner).entry(pass).or_default().add(time, has_changed);
        self.print_analysis(pass, lanewright_analysis::View { cx: self.module_cx, globals, id, body });
        if names_pass(&flags.print_after, pass) || flags.print_after_all || (flags.print_changed && has_changed) {
            self.dump("After", pass, globals, id, body);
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
    fn dump(&self, when: &str, pass: &str, globals: &Globals, id: GlobalId, body: &Body) {
        let (name, wanted) = (self.module_cx.name_text(globals[id].name), &self.flags.printed_functions);
        if wanted.is_empty() || wanted.iter().any(|wanted| *wanted == name) {
            tell(&format!(
                "; *** IR Dump {when} {pass} on {name} ***\n{}",
                lanewright_text::print_function(globals, id, body)
            ));
        }
    }

    fn print_analysis(&self, pass: &str, f: lanewright_analysis::View) {
        match pass {
            "aa-eval" => self.aliases.lock().unwrap_or_else(PoisonError::into_inner).add(f, self.flags.printed_answers),
            "print" => tell(&lanewright_text::print_function(f.globals, f.id, &f)),
            "print<domtree>" => tell(&Reporter::new(f).dominators()),
            "print<loops>" => tell(&Reporter::new(f).loops()),
            "print<scalar-evolution>" => tell(&Reporter::new(f).recurrences()),
            "dot-cfg" | "dot-cfg-only" => {
                let (path, graph) = Reporter::new(f).flow_graph(pass == "dot-cfg");
                tell(&format!("Writing '{path}'...\n"));
                self.graphs.lock().unwrap_or_else(PoisonError::into_inner).insert(path, graph);
            }
            _ => {}
        }
    }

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
        flags.print_before.iter().try_for_each(|name| check(name))?;
        let forcing = (!flags.forced_attributes.is_empty()).then_some("forceattrs");
        let passes: Vec<&str> = forcing.into_iter().chain(flags.passes.iter().map(String::as_str)).collect();
        let only_verifies = passes.iter().all(|&pass| pass == "verify");
        let pipeline = (!only_verifies).then(|| Pipeline::parse(&passes.join(","))).transpose()?;
        pipeline.iter().flat_map(Pipeline::warnings).for_each(|warning| tell(&format!("warning: {warning}\n")));
        Ok(Plan(pipeline))
    }

    pub fn text(&self) -> String {
        self.0.as_ref().map_or("verify".to_owned(), Pipeline::to_string)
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
            graphs: Mutex::default(),
        };
        let reports = flags.time_passes || flags.stats;
        let is_watched = reports
            || flags.needs_one_thread()
            || flags.verify_each
            || flags.validate_each
            || flags.passes.iter().any(|list| list.contains("verify") || list.contains("aa-eval"));
        let graphs = Mutex::new(Vec::new());
        let keep_graph = |graph| graphs.lock().unwrap_or_else(PoisonError::into_inner).push(graph);
        let listener = |remark| tell_remark(&cx, flags, remark);
        let has_remarks = flags.remarks.iter().any(|list| !list.is_empty());
        let options = Options {
            listener: (has_remarks || flags.passes.iter().any(|list| list.contains("transform-warning")))
                .then_some(&listener),
            inline_threshold: flags.inline_threshold,
            forced_attributes: &flags.forced_attributes,
            on_dependences: (flags.print_dependences || flags.dump_dependences).then_some(&keep_graph),
            observer: is_watched.then_some(&watcher),
            whole_program_visibility: flags.whole_program_visibility,
            public_names: &flags.public_names,
            merge_with_aliases: flags.merge_with_aliases,
            default_is_flat: flags.default_is_flat,
        };
        pipeline.run(module, &options)?;
        tell(&watcher.aliases.lock().unwrap_or_else(PoisonError::into_inner).text(module));
        for (path, graph) in std::mem::take(&mut *watcher.graphs.lock().unwrap_or_else(PoisonError::into_inner)) {
            outputs.add(std::path::PathBuf::from(path), graph);
        }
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
