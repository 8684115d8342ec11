//! Findings, and the stacks that they show.

use crate::code::{Cell, Span};
use crate::machine::Machine;
use lanewright_ir::{Context, Inst, Md, MdValue};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::fmt;

const MAX_FRAMES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    OutOfBoundsRead,
    OutOfBoundsWrite,
    UseAfterFree,
    DoubleFree,
    InvalidFree,
    UninitialisedBranch,
    UninitialisedAddress,
    UninitialisedOutput,
    DivisionByZero,
    DataRace,
    Leak,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::OutOfBoundsRead => "out-of-bounds-read",
            Kind::OutOfBoundsWrite => "out-of-bounds-write",
            Kind::UseAfterFree => "use-after-free",
            Kind::DoubleFree => "double-free",
            Kind::InvalidFree => "invalid-free",
            Kind::UninitialisedBranch => "uninitialised-branch",
            Kind::UninitialisedAddress => "uninitialised-address",
            Kind::UninitialisedOutput => "uninitialised-output",
            Kind::DivisionByZero => "division-by-zero",
            Kind::DataRace => "data-race",
            Kind::Leak => "leak",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: String,
    /// The file and the line. The standard library has none, nor has IR without debug info.
    pub place: Option<(String, u32)>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: Kind,
    pub message: String,
    /// The lowest at fault.
    pub lane: Option<u32>,
    /// `1` for each active lane and `.` for each other, lane 0 first.
    pub mask: Option<String>,
    /// The innermost first.
    pub stack: Vec<Frame>,
    /// Other places that bear on it, each with what happened there.
    pub notes: Vec<(String, Vec<Frame>)>,
    pub count: u64,
}

/// The innermost frame in the user's source, or failing that the innermost.
fn culprit(stack: &[Frame]) -> Option<&Frame> {
    stack.iter().find(|frame| frame.place.is_some()).or(stack.first())
}

pub fn show_stack(stack: &[Frame]) -> String {
    let show = |frame: &Frame| match &frame.place {
        Some((file, line)) => format!("\n    in {} at {}:{line}", frame.function.escape_debug(), file),
        None => format!("\n    in {}", frame.function.escape_debug()),
    };
    stack.iter().map(show).collect()
}

impl Finding {
    pub fn place(&self) -> Option<&(String, u32)> {
        culprit(&self.stack)?.place.as_ref()
    }

    /// A line of the report, in format version 1.
    pub fn to_json(&self) -> String {
        let frame = |frame: &Frame| {
            let (file, line) = frame.place.clone().unzip();
            serde_json::json!({ "function": frame.function, "file": file, "line": line })
        };
        let (file, line) = self.place().cloned().unzip();
        let stack: Vec<_> = self.stack.iter().map(frame).collect();
        serde_json::json!({
            "kind": self.kind.name(), "file": file, "line": line, "lane": self.lane, "mask": self.mask,
            "message": self.message, "count": self.count, "stack": stack,
        })
        .to_string()
    }
}

/// Shows the source line if the file can be read.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let file = self.place().map(|place| &place.0).filter(|file| std::path::Path::new(file).is_file());
        self.write(f, &file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default())
    }
}

impl Finding {
    /// `text` is that of the file where it is.
    pub fn write(&self, f: &mut dyn fmt::Write, text: &[u8]) -> fmt::Result {
        self.place().iter().try_for_each(|(file, line)| write!(f, "{file}:{line}: "))?;
        write!(f, "{}: {}", self.kind.name(), self.message)?;
        if let Some((_, line)) = self.place()
            && let Some(source) = String::from_utf8_lossy(text).lines().nth(line.saturating_sub(1) as usize)
        {
            write!(f, "\n{line:>5} | {}", source.trim_end())?;
        }
        self.lane.iter().try_for_each(|lane| write!(f, "\n  lane {lane}"))?;
        self.mask.iter().try_for_each(|mask| write!(f, " of mask {mask}"))?;
        f.write_str(&show_stack(&self.stack))?;
        self.notes.iter().try_for_each(|(note, stack)| write!(f, "\n  {note}{}", show_stack(stack)))
    }
}

/// Functions, each with the instruction that it has reached, the innermost first.
pub type Trace = SmallVec<[(usize, Inst); MAX_FRAMES]>;

/// Which lane is at fault, and the registers of the mask. Without those all `width` lanes are on.
#[derive(Clone, Copy, Default)]
pub struct Blame {
    pub lane: Option<u32>,
    pub mask: Option<Span>,
    pub width: u32,
}

impl Blame {
    pub fn lane(lane: usize, width: u32, mask: Option<Span>) -> Blame {
        Blame { lane: Some(lane as u32), mask, width }
    }
}

#[derive(Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    by_place: FxHashMap<(Kind, Option<Frame>), usize>,
    by_trace: FxHashMap<(Kind, Trace), usize>,
    /// What each origin is and where it arose. Origins count from 1.
    origins: Vec<(String, Trace)>,
    origin_numbers: FxHashMap<(&'static str, Trace), u32>,
}

impl Findings {
    pub fn take(&mut self) -> Vec<Finding> {
        self.by_place.clear();
        self.by_trace.clear();
        std::mem::take(&mut self.list)
    }

    pub fn add_origin(&mut self, what: String, trace: Trace) -> u32 {
        self.origins.push((what, trace));
        self.origins.len() as u32
    }

    pub fn origin(&self, number: u32) -> Option<&(String, Trace)> {
        self.origins.get((number as usize).checked_sub(1)?)
    }
}

fn place(cx: &Context, node: Md) -> Option<(String, u32)> {
    let location = cx.location(node).filter(|location| location.line != 0)?;
    let Some(scope) = location.scope else { return Some((cx.name_text(location.file).into(), location.line)) };
    let MdValue::Node(file) = cx.node_field(scope, "file")? else { return None };
    let MdValue::String(name) = cx.node_field(file, "filename")? else { return None };
    Some((cx.name_text(name).into(), location.line))
}

impl Machine<'_, '_> {
    fn trace(&self) -> Trace {
        let frames = self.frames.iter().rev().take(MAX_FRAMES);
        frames
            .filter_map(|frame| Some((frame.code.function, *frame.code.sources.get(frame.next.checked_sub(1)?)?)))
            .collect()
    }

    pub fn stack(&self) -> Vec<Frame> {
        self.describe(&self.trace())
    }

    pub fn describe(&self, trace: &Trace) -> Vec<Frame> {
        let frame = |&(function, inst): &(usize, Inst)| {
            let function = &self.functions[function];
            let place = function.body.and_then(|body| place(body.cx(), body.location(inst)?));
            // ISPC's mangled names have the parameters after three underscores.
            let name = function.name.split_once("___").map_or(&*function.name, |parts| parts.0);
            Frame { function: if name.is_empty() { &function.name } else { name }.to_owned(), place }
        };
        trace.iter().map(frame).collect()
    }

    /// The origin for something that the current instruction makes.
    pub fn origin_here(&mut self, what: &'static str) -> u32 {
        let key = (what, self.trace());
        if let Some(&number) = self.findings.origin_numbers.get(&key) {
            return number;
        }
        let number = self.findings.add_origin(what.to_owned(), key.1.clone());
        self.findings.origin_numbers.insert(key, number);
        number
    }

    pub fn note(&self, verb: &str, origin: u32) -> Option<(String, Vec<Frame>)> {
        self.findings.origin(origin).map(|(what, trace)| (format!("{verb} {what}"), self.describe(trace)))
    }

    #[cold]
    pub fn report_undefined(&mut self, kind: Kind, message: &str, cell: Cell, blame: Blame) {
        self.report(kind, blame, |_| message.to_owned(), &[("the value comes from", cell.origin)]);
    }

    /// Reports something at the current instruction. Each note is the start of a sentence, and an origin to end it.
    #[cold]
    pub fn report(&mut self, kind: Kind, blame: Blame, message: impl FnOnce(&Self) -> String, notes: &[(&str, u32)]) {
        let key = (kind, self.trace());
        if let Some(&index) = self.findings.by_trace.get(&key) {
            self.findings.list[index].count += 1;
            return;
        }
        let base = self.frames.last().map_or(0, |frame| frame.base);
        let mask = match blame.mask {
            Some(mask) => {
                self.registers[base..][mask.range()].iter().map(|on| if on.bits != 0 { '1' } else { '.' }).collect()
            }
            None => "1".repeat(blame.width as usize),
        };
        let index = self.add_finding(Finding {
            kind,
            message: message(self),
            lane: blame.lane,
            mask: Some(mask).filter(|mask| !mask.is_empty() && blame.lane.is_some()),
            stack: self.describe(&key.1),
            notes: notes.iter().filter_map(|&(verb, origin)| self.note(verb, origin)).collect(),
            count: 1,
        });
        self.findings.by_trace.insert(key, index);
    }

    /// One of the same kind on the same line is a repeat.
    pub fn add_finding(&mut self, finding: Finding) -> usize {
        if self.stops_at_finding {
            self.steps_left = 0;
        }
        let list = &mut self.findings.list;
        let index =
            *self.findings.by_place.entry((finding.kind, culprit(&finding.stack).cloned())).or_insert(list.len());
        match list.get_mut(index) {
            Some(earlier) => earlier.count += finding.count,
            None => {
                // The finding is also in the outcome, so a failure to show it loses nothing.
                self.host.output.flush().and_then(|()| writeln!(self.host.errors, "{finding}\n")).ok();
                list.push(finding);
            }
        }
        index
    }
}
