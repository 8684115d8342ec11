//! `--time-trace`: where the time goes, in the JSON that Perfetto and `chrome://tracing` show.

use lanewright_pipeline::{Event, Observer};
use serde_json::{Value, json};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

#[derive(Debug)]
pub struct Trace {
    start: Instant,
    spans: Mutex<Vec<(ThreadId, Value)>>,
}

impl Default for Trace {
    fn default() -> Trace {
        Trace { start: Instant::now(), spans: Mutex::default() }
    }
}

impl Trace {
    /// Records some work that this thread has just finished.
    fn add(&self, name: &str, detail: &str, length: Duration) {
        let begin = self.start.elapsed().saturating_sub(length);
        let span = json!({
            "ph": "X", "pid": 1, "name": name, "ts": begin.as_micros(), "dur": length.as_micros(), "args": {"detail": detail},
        });
        self.spans.lock().unwrap_or_else(PoisonError::into_inner).push((thread::current().id(), span));
    }

    pub(crate) fn to_json(&self) -> String {
        let (spans, mut threads) = (self.spans.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
        let numbered = spans.iter().map(|(thread, span)| {
            threads.extend((!threads.contains(thread)).then_some(*thread));
            let mut span = span.clone();
            span["tid"] = json!(threads.iter().position(|known| known == thread));
            span
        });
        json!({"traceEvents": numbered.collect::<Vec<Value>>()}).to_string()
    }
}

impl Observer for Trace {
    fn after_pass(&self, event: Event) -> Result<(), String> {
        if !event.time.is_zero() {
            self.add(event.pass, &event.body.cx().name_text(event.globals[event.id].name), event.time);
        }
        Ok(())
    }
}

impl crate::Options {
    /// Runs one stage of a compilation, and records it if there is a trace.
    pub(crate) fn timed<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.trace.iter().for_each(|trace| trace.add(stage, "", start.elapsed()));
        result
    }
}
