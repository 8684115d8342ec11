//! Inlay hints: loops that diverge, and the gathers and scatters that the optimizer leaves.
//!
//! The optimizer is far slower than the front end, so it runs on a thread of its own, once for each analysis.

use crate::analysis::{Analysis, Input, MAIN};
use crate::lines::Lines;
use crate::{Answer, refusal};
use lanewright_driver::stages::{self, Access};
use lanewright_driver::{Messages, Options, Warnings};
use lanewright_sema::Fact;
use lsp_server::ErrorCode;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

/// An offset in the file, a label and an explanation.
type Hint = (usize, &'static str, &'static str);

const DIVERGENT: &str = "lanes may leave this loop at different times, and the gang runs until the last one has";

/// It is dropped with its analysis, which tells the thread that the text has changed.
pub struct Pending {
    input: Input,
    accesses: OnceLock<Vec<Hint>>,
}

pub struct Job {
    pending: Weak<Pending>,
    text: Arc<[u8]>,
    range: Range<usize>,
    loops: Vec<Hint>,
}

impl Pending {
    pub fn new(input: Input) -> Pending {
        Pending { input, accesses: OnceLock::new() }
    }

    /// Nothing if the source has errors. A build for debugging gets the hints of one for speed.
    fn find_accesses(&self) -> Option<Vec<Hint>> {
        let Input { source, options, target } = &self.input;
        let (opt_level, warnings) =
            (options.opt_level.filter(|&level| level > 0), Warnings { off: true, ..Warnings::default() });
        let options = Options { opt_level, warnings, debug_info: false, instrument: false, ..options.clone() };
        let unit = stages::translate(source, *target, &options, &mut Messages::default()).ok()?;
        let (mut module, sources) = (unit.module?, unit.reporter.sources);
        stages::optimize(&mut module, target, &options).ok()?;
        let accesses = stages::slow_accesses(&module, &sources).into_iter();
        let own = accesses.filter(|(span, _)| sources.file_at(span.start) == Some(MAIN)).map(|(span, access)| {
            let label = if access == Access::Gather { "gather" } else { "scatter" };
            ((span.start - sources.start(MAIN)) as usize, label, access.explanation())
        });
        Some(own.collect())
    }
}

impl Job {
    pub fn new(analysis: &Analysis, range: &Value) -> Job {
        let [start, end] = ["start", "end"].map(|key| analysis.lines(MAIN).offset(&range[key]));
        let loops = analysis.facts.from(0).iter().filter(|entry| entry.1 == Fact::DivergentLoop);
        let loops = loops
            .map(|entry| analysis.sources.origin(entry.0))
            .filter_map(|span| analysis.in_main(&(span.start..span.end)));
        Job {
            pending: Arc::downgrade(&analysis.hints),
            text: Arc::clone(analysis.sources.text(MAIN)),
            range: start.unwrap_or(0)..end.unwrap_or(usize::MAX),
            loops: loops.map(|keyword| (keyword.start, "divergent", DIVERGENT)).collect(),
        }
    }

    pub fn answer(self) -> Answer {
        let pending =
            self.pending.upgrade().ok_or_else(|| refusal(ErrorCode::ContentModified, "the text has changed"))?;
        let accesses = pending.accesses.get_or_init(|| pending.find_accesses().unwrap_or_default());
        let hints =
            accesses.iter().chain(&self.loops).filter(|hint| (self.range.start..=self.range.end).contains(&hint.0));
        let lines = Lines::new(&self.text);
        let convert = |&(offset, label, tooltip): &Hint| {
            let position = lines.position(offset);
            json!({ "position": position, "label": label, "tooltip": tooltip, "paddingRight": true })
        };
        Ok(BTreeSet::from_iter(hints).into_iter().map(convert).collect())
    }
}
