//! The flags of `opt`. As in LLVM's tools, each takes one dash or two, and its value after `=` or as the next word.

use lanewright_pipeline::ForcedAttribute;
use regex_lite::Regex;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Default)]
pub struct Flags {
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    /// Pass lists and single passes, in the order given.
    pub passes: Vec<String>,
    pub as_text: bool,
    pub force: bool,
    pub disable_output: bool,
    pub disable_verify: bool,
    pub verify_each: bool,
    pub validate_each: bool,
    pub print_before: Vec<String>,
    pub print_before_all: bool,
    /// The functions that are printed; all if there is none.
    pub printed_functions: Vec<String>,
    pub print_pipeline: bool,
    /// The passes that say what they did, and those that say what they did not do.
    pub remarks: [Vec<Regex>; 2],
    pub print_after: Vec<String>,
    pub print_after_all: bool,
    pub print_changed: bool,
    /// A bit for each of `alias_report::ANSWERS` that `aa-eval` prints.
    pub printed_answers: u8,
    pub time_passes: bool,
    pub stats: bool,
    pub bisect_limit: Option<u64>,
    pub triple: Option<String>,
    pub layout: Option<String>,
    pub cpu: Option<String>,
    pub features: Vec<String>,
    pub inline_threshold: Option<i32>,
    pub strip_debug: bool,
    pub forced_attributes: Vec<ForcedAttribute>,
    pub threads: usize,
    pub whole_program_visibility: bool,
    pub merge_with_aliases: bool,
    pub default_is_flat: bool,
    pub print_dependences: bool,
    pub dump_dependences: bool,
    pub graph_prefix: Option<OsString>,
    /// Patterns of the names that `internalize` leaves.
    pub public_names: Vec<String>,
    pub question: Option<Question>,
}

impl Flags {
    /// Whether passes are numbered or printed, which must happen in one order.
    pub fn needs_one_thread(&self) -> bool {
        let prints_all = self.print_before_all || self.print_after_all || self.print_changed;
        let has_report = self.passes.iter().any(|list| list.contains("print") || list.contains("dot-cfg"));
        let prints_some = !self.print_before.is_empty() || !self.print_after.is_empty() || has_report;
        self.bisect_limit.is_some() || prints_all || prints_some || self.remarks.iter().any(|list| !list.is_empty())
    }
}

#[derive(Clone, Copy)]
pub enum Question {
    Help,
    Version,
    Passes,
}

enum Action {
    Switch(fn(&mut Flags)),
    /// With the name of the value.
    Value(&'static str, fn(&mut Flags, OsString) -> Result<(), String>),
}

use Action::{Switch, Value};

fn text(value: OsString) -> String {
    value.to_string_lossy().into_owned()
}

fn number<T: std::str::FromStr>(value: OsString) -> Result<T, String> {
    value.to_string_lossy().parse().map_err(|_| format!("`{}` is not a valid number", value.display()))
}

fn set<T>(slot: &mut T, value: T) -> Result<(), String> {
    *slot = value;
    Ok(())
}

fn add(list: &mut Vec<String>, value: OsString) -> Result<(), String> {
    list.push(text(value));
    Ok(())
}

fn add_each(list: &mut Vec<String>, value: OsString) -> Result<(), String> {
    list.extend(text(value).split(',').filter(|item| !item.is_empty()).map(str::to_owned));
    Ok(())
}

fn add_pattern(list: &mut Vec<Regex>, value: OsString) -> Result<(), String> {
    list.push(Regex::new(&text(value)).map_err(|error| format!("not a regular expression: {error}"))?);
    Ok(())
}

fn force(flags: &mut Flags, value: OsString, is_added: bool) -> Result<(), String> {
    flags.forced_attributes.push(ForcedAttribute::parse(&text(value), is_added)?);
    Ok(())
}

fn add_names(flags: &mut Flags, list: &str, separator: char) -> Result<(), String> {
    let names = list.trim_start_matches('\u{feff}').split(separator).map(str::trim);
    flags.public_names.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
    Ok(())
}

fn add_names_from(flags: &mut Flags, path: OsString) -> Result<(), String> {
    let list = std::fs::read_to_string(&path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    add_names(flags, &list, '\n')
}

/// The names of a flag with spaces between them, what it does, and its help.
#[rustfmt::skip]
const FLAGS: &[(&str, Action, &str)] = &[
    ("o", Value("FILE", |f, v| set(&mut f.output, Some(v.into()))), "Write to FILE, not to standard output"),
    ("S", Switch(|f| f.as_text = true), "Write text, not bitcode"),
    ("f", Switch(|f| f.force = true), "Write bitcode even to a terminal"),
    ("passes p", Value("LIST", |f, v| add(&mut f.passes, v)), "Run these passes, such as `default<O2>` or `sroa,gvn`"),
    ("disable-output", Switch(|f| f.disable_output = true), "Write no module"),
    ("disable-verify", Switch(|f| f.disable_verify = true), "Verify neither the input nor the output"),
    ("verify-each", Switch(|f| f.verify_each = true), "Verify after each pass"),
    ("validate-each", Switch(|f| f.validate_each = true), "Run each changed function before and after each pass"),
    ("pass-remarks", Value("REGEX", |f, v| add_pattern(&mut f.remarks[0], v)), "Say what these passes inlined, unrolled or vectorized"),
    ("pass-remarks-missed pass-remarks-analysis", Value("REGEX", |f, v| add_pattern(&mut f.remarks[1], v)),
        "Say what they did not, and why"),
    ("print-pipeline-passes", Switch(|f| f.print_pipeline = true), "Print the pipeline as a list for `-passes`, and do not run it"),
    ("filter-print-funcs", Value("NAMES", |f, v| add_each(&mut f.printed_functions, v)), "Print only these functions as passes run"),
    ("print-before", Value("PASSES", |f, v| add_each(&mut f.print_before, v)), "Print each function before these passes"),
    ("print-before-all", Switch(|f| f.print_before_all = true), "Print each function before each pass"),
    ("print-after", Value("PASSES", |f, v| add_each(&mut f.print_after, v)), "Print each function after these passes"),
    ("print-after-all", Switch(|f| f.print_after_all = true), "Print each function after each pass"),
    ("print-changed", Switch(|f| f.print_changed = true), "Print a function whenever a pass has changed it"),
    ("print-all-alias-modref-info", Switch(|f| f.printed_answers = u8::MAX), "With aa-eval, print every answer"),
    ("print-no-aliases", Switch(|f| f.printed_answers |= 1), "With aa-eval, print the pairs that do not alias"),
    ("print-may-aliases", Switch(|f| f.printed_answers |= 2), "With aa-eval, print those that may"),
    ("print-partial-aliases", Switch(|f| f.printed_answers |= 4), "With aa-eval, print those that overlap"),
    ("print-must-aliases", Switch(|f| f.printed_answers |= 8), "With aa-eval, print those that start together"),
    ("print-no-modref", Switch(|f| f.printed_answers |= 16), "With aa-eval, print the calls that leave a place alone"),
    ("print-mod", Switch(|f| f.printed_answers |= 32), "With aa-eval, print those that only write it"),
    ("print-ref", Switch(|f| f.printed_answers |= 64), "With aa-eval, print those that only read it"),
    ("print-modref", Switch(|f| f.printed_answers |= 128), "With aa-eval, print those that do both"),
    ("time-passes", Switch(|f| f.time_passes = true), "Print the time that each pass took"),
    ("stats", Switch(|f| f.stats = true), "Print how often each pass ran and changed something"),
    ("opt-bisect-limit", Value("N", |f, v| set(&mut f.bisect_limit, number::<i64>(v)?.try_into().ok())),
        "Stop optimizing after N runs of a pass"),
    ("mtriple", Value("TRIPLE", |f, v| set(&mut f.triple, Some(text(v)))), "Override the module's target triple"),
    ("mcpu", Value("CPU", |f, v| set(&mut f.cpu, Some(text(v)))), "Give this processor to the functions that name none"),
    ("mattr", Value("FEATURES", |f, v| add_each(&mut f.features, v)), "Give each function these features, such as `+avx2,-fma`"),
    ("inline-threshold", Value("N", |f, v| set(&mut f.inline_threshold, Some(number(v)?))),
        "Inline callees up to this cost, at 5 an instruction; -O2 has 225"),
    ("strip-debug", Switch(|f| f.strip_debug = true), "Remove debug info before any pass runs"),
    ("force-attribute", Value("[FUNCTION:]NAME", |f, v| force(f, v, true)), "Add an attribute before any pass runs"),
    ("force-remove-attribute", Value("[FUNCTION:]NAME", |f, v| force(f, v, false)), "Remove one"),
    ("data-layout default-data-layout", Value("LAYOUT", |f, v| set(&mut f.layout, Some(text(v)))),
        "Override the module's data layout"),
    ("attributor-print-dep", Switch(|f| f.print_dependences = true), "Print the attributor's attributes, and what each updates"),
    ("attributor-dump-dep-graph", Switch(|f| f.dump_dependences = true), "Write the same for Graphviz, to `dep_graph_0.dot` and on"),
    ("attributor-depgraph-dot-filename-prefix", Value("PREFIX", |f, v| set(&mut f.graph_prefix, Some(v))),
        "Write to `PREFIX_0.dot` instead"),
    ("whole-program-visibility", Switch(|f| f.whole_program_visibility = true), "Promise that no class is derived from outside the module"),
    ("internalize-public-api-list", Value("NAMES", |f, v| add_names(f, &text(v), ',')),
        "Keep these names public in `internalize`; `*` and `?` are wildcards"),
    ("internalize-public-api-file", Value("FILE", add_names_from), "The same, with a name on each line of FILE"),
    ("mergefunc-use-aliases", Switch(|f| f.merge_with_aliases = true), "Let `mergefunc` make aliases where it can, not thunks"),
    ("assume-default-is-flat-addrspace", Switch(|f| f.default_is_flat = true), "Run `infer-address-spaces` on a target that is no GPU"),
    ("j", Value("N", |f, v| set(&mut f.threads, number(v)?)), "Use N threads; the output is the same for any N"),
    ("print-passes", Switch(|f| f.question = Some(Question::Passes)), "List the passes"),
    ("version", Switch(|f| f.question = Some(Question::Version)), "Print the version"),
    ("help h", Switch(|f| f.question = Some(Question::Help)), "Print this text"),
];

/// Flags that choose among LLVM's own implementations, which mean nothing here.
const WITHOUT_EFFECT: &[&str] = &[
    "aa-pipeline",
    "attributor-annotate-decl-cs",
    "attributor-manifest-internal",
    "attributor-max-iterations",
    "enable-new-pm",
    "opaque-pointers",
    "preserve-bc-uselistorder",
    "preserve-ll-uselistorder",
];

pub fn help() -> String {
    let rows = FLAGS.iter().map(|(names, action, help)| {
        let name = names.split(' ').next().unwrap_or_default();
        let usage = if let Value(what, _) = action { format!("-{name}={what}") } else { format!("-{name}") };
        if usage.len() < 24 { format!("  {usage:<24}{help}\n") } else { format!("  {usage}\n{:26}{help}\n", "") }
    });
    format!(
        "Usage: lanewright opt [FLAGS] [FILE]\n\nOptimizes LLVM IR, text or bitcode, from FILE or standard input.\n\n  \
         {:<24}Run a standard pipeline\n  {:<24}Run one pass, such as `-gvn`\n{}",
        "-O0 ... -O3, -Os, -Oz",
        "-PASS",
        rows.collect::<String>()
    )
}

/// `check_pass` says what is wrong with a name that is not that of a pass.
pub fn parse(arguments: Vec<OsString>, check_pass: impl Fn(&str) -> Result<(), String>) -> Result<Flags, String> {
    let mut flags = Flags::default();
    let mut rest = arguments.into_iter();
    while let Some(argument) = rest.next() {
        let whole = argument.to_string_lossy();
        let Some(flag) = whole.strip_prefix("--").or(whole.strip_prefix('-')).filter(|flag| !flag.is_empty()) else {
            match flags.input.replace(argument.clone().into()) {
                Some(first) => return Err(format!("one file is read, not `{}` and `{whole}`", first.display())),
                None => continue,
            }
        };
        let (name, value) = match (flag.split_once('='), flag.strip_prefix('j')) {
            (Some((name, value)), _) => (name, Some(value)),
            (_, Some(count)) if count.parse::<usize>().is_ok() => ("j", Some(count)),
            _ => (flag, None),
        };
        match (FLAGS.iter().find(|row| row.0.split(' ').any(|known| known == name)).map(|row| &row.1), value) {
            (Some(Switch(_)), Some("false" | "0")) => {}
            (Some(Switch(apply)), None | Some("true" | "1" | "quiet")) => apply(&mut flags),
            (Some(Switch(_)), Some(_)) => return Err(format!("`-{name}` takes no value")),
            (Some(Value(what, apply)), value) => {
                let value = value.map(OsString::from).or_else(|| rest.next());
                let value = value.ok_or_else(|| format!("`-{name}` must be followed by {what}"))?;
                apply(&mut flags, value).map_err(|why| format!("`-{name}`: {why}"))?;
            }
            (None, None) if matches!(name, "O0" | "O1" | "O2" | "O3" | "Os" | "Oz") => {
                flags.passes.push(format!("default<{name}>"));
            }
            (None, _) if WITHOUT_EFFECT.contains(&name) => {}
            (None, _) => {
                let names = FLAGS.iter().flat_map(|row| row.0.split(' '));
                let near = names.filter(|known| strsim::damerau_levenshtein(known, name) <= name.len() / 4).min();
                match (check_pass(name), value, near) {
                    (Ok(()), None, _) => flags.passes.push(name.to_owned()),
                    (_, _, Some(known)) => return Err(format!("unknown flag `-{name}`; did you mean `-{known}`?")),
                    (Err(why), None, _) => return Err(why),
                    _ => return Err(format!("unknown flag `-{name}`; `-help` lists the flags")),
                }
            }
        }
    }
    Ok(flags)
}
