//! Calls in the interpreter that finds memory errors.
//!
//! It lives on a thread of its own, which has the stack that it needs and keeps its globals and its heap from call to
//! call. Arrays are copied in and out, each as a block with its true bounds.

use crate::program::{Argument, Printer, Sources};
use crate::{Error, Finding, entries, unwind};
use lanewright_bindings::Function;
use lanewright_driver::stages::{STACK_BYTES, translate};
use lanewright_driver::{Emit, Messages, Options};
use lanewright_exec::{Host, Interruption, Limits, Loan, Session, Word};
use std::io::{self, Write};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

/// Of the arrays and the program's own memory together.
const MEMORY_BYTES: u64 = 16 << 30;
const MAX_ARRAY_BYTES: usize = i32::MAX as usize;

struct Job {
    entry: String,
    words: Vec<Word>,
    loans: Vec<Loan>,
    result: Vec<u8>,
}

enum Event {
    Printed(Vec<u8>),
    Done(Job, Result<(), Error>),
    Refused(Error),
}

struct Worker {
    process: u32,
    jobs: Sender<Job>,
    events: Receiver<Event>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
pub struct Checker(Mutex<Option<Worker>>);

/// Sends on all that one `print` has written.
struct Output(Vec<u8>, Sender<Event>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        self.1.send(Event::Printed(std::mem::take(&mut self.0))).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

fn serve(sources: &Sources, jobs: Receiver<Job>, events: &Sender<Event>) -> Result<(), Error> {
    let (options, mut messages) = (Options { emit: Emit::Checked, ..sources.options.clone() }, Messages::default());
    let unit = translate(&sources.main, sources.target, &options, &mut messages);
    let unit = unit.map_err(|error| Error::of_driver(error, &messages))?;
    let mut module = unit.module.expect("a module was asked for");
    entries::add(&mut module, &unit.interface);
    unwind::replace_aborts(&mut module);
    let (input, output, errors) = (&mut io::empty(), &mut Output(Vec::new(), events.clone()), &mut io::sink());
    let limits = Limits { memory_bytes: MEMORY_BYTES, ..Limits::default() };
    let host = Host { arguments: Vec::new(), input, output, errors, limits };
    let mut session = Session::new(&module, host).map_err(Error::Other)?;
    for mut job in jobs {
        let outcome = session.call(&job.entry, &job.words, &mut job.loans, &mut job.result);
        let outcome = outcome.map_err(|interruption| match interruption {
            Interruption::Assertion(message) => Error::Assertion(message.trim_end().to_owned()),
            Interruption::Failure(cause) => Error::Other(format!("the checker cannot go on: {cause}")),
            Interruption::Finding(finding) => {
                let (files, (file, line)) = (&unit.reporter.sources, finding.place().cloned().unzip());
                let text = files.files().find(|&id| Some(files.name(id)) == file.as_deref()).map(|id| files.text(id));
                let mut report = String::new();
                finding.write(&mut report, text.map_or(&[], |text| &text[..])).expect("a string takes all");
                Error::Check(Box::new(Finding { kind: finding.kind.name(), file, line, lane: finding.lane, report }))
            }
        });
        events.send(Event::Done(job, outcome)).ok();
    }
    Ok(())
}

impl Worker {
    fn start(sources: Arc<Sources>) -> Result<Worker, Error> {
        let ((jobs, inbox), (outbox, events)) = (mpsc::channel(), mpsc::channel());
        let work =
            move || serve(&sources, inbox, &outbox).unwrap_or_else(|error| drop(outbox.send(Event::Refused(error))));
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        let thread = thread.map_err(|error| Error::Other(format!("cannot start a thread: {error}")))?;
        Ok(Worker { process: std::process::id(), jobs, events, thread })
    }

    /// Gives what it panicked with, if it did.
    fn stop(self) -> Option<String> {
        if self.process != std::process::id() {
            // A child of `fork` has no such thread.
            std::mem::forget(self);
            return None;
        }
        drop(self.jobs);
        self.thread.join().err().map(|payload| lanewright_pipeline::panic_message(&*payload))
    }
}

/// Arrays that overlap are one block, so that a write through one pointer shows through the other.
fn blocks_of(arguments: &[Argument]) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = arguments.iter().filter_map(Argument::range).collect();
    ranges.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end && next.start < next.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps || next == kept
    });
    ranges
}

impl Checker {
    /// # Safety
    /// Each array among the arguments is valid, and writable if it says so.
    pub unsafe fn call(
        &self,
        sources: &Arc<Sources>,
        function: &Function,
        arguments: &[Argument],
        result: &mut [u8],
        print: Printer,
    ) -> Result<(), Error> {
        let blocks = blocks_of(arguments);
        if blocks.iter().any(|block| block.len() > MAX_ARRAY_BYTES) {
            return Err(Error::Other("the checker takes arrays of less than 2 GiB".into()));
        }
        let holds = |block: &Range<usize>, array: &Range<usize>| {
            block.start <= array.start && array.end <= block.end && block.is_empty() == array.is_empty()
        };
        let word = |argument: &Argument| {
            let Some(array) = argument.range() else { return Word::Bits(argument.bits()) };
            let index = blocks.iter().position(|block| holds(block, &array)).expect("each array is in a block");
            Word::Lent(index, (array.start - blocks[index].start) as u64)
        };
        let words: Vec<Word> = arguments.iter().map(word).collect();
        let loan = |(index, block): (usize, &Range<usize>)| {
            let users = || (0..words.len()).filter(|&at| matches!(words[at], Word::Lent(own, _) if own == index));
            let names: Vec<_> = users().map(|at| format!("`{}`", function.parameters[at].0)).collect();
            Loan {
                description: format!("the array that was passed as {}", names.join(" and ")),
                // SAFETY: the caller's promise.
                bytes: unsafe { bytes_at(block) }.to_vec(),
                is_constant: !users().any(|at| arguments[at].is_writable()),
            }
        };
        let loans = blocks.iter().enumerate().map(loan).collect();
        let job = Job { entry: entries::name_of(&function.name), words, loans, result: result.to_vec() };
        let (job, outcome) = self.run(sources, job, print)?;
        for (argument, word) in arguments.iter().zip(&job.words).filter(|pair| pair.0.is_writable()) {
            let (Word::Lent(loan, offset), Some(array)) = (*word, argument.range()) else { continue };
            let bytes = &job.loans[loan].bytes[offset as usize..][..array.len()];
            // SAFETY: the caller's promise.
            unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), array.start as *mut u8, bytes.len()) };
        }
        result.copy_from_slice(&job.result);
        outcome
    }

    fn run(&self, sources: &Arc<Sources>, job: Job, print: Printer) -> Result<(Job, Result<(), Error>), Error> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|worker| worker.process != std::process::id()).map(Worker::stop);
        let worker = slot.take().map_or_else(|| Worker::start(Arc::clone(sources)), Ok)?;
        worker.jobs.send(job).ok();
        let refusal = loop {
            match worker.events.recv() {
                Ok(Event::Printed(text)) => print(&text),
                Ok(Event::Done(job, outcome)) => {
                    *slot = Some(worker);
                    return Ok((job, outcome));
                }
                Ok(Event::Refused(error)) => break Some(error),
                Err(_) => break None,
            }
        };
        let panic = worker.stop();
        Err(refusal.unwrap_or_else(|| Error::Internal(panic.unwrap_or_default())))
    }
}

/// # Safety
/// The addresses are those of an array, which may be an empty one at any address.
unsafe fn bytes_at<'a>(range: &Range<usize>) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if range.is_empty() { &[] } else { unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) } }
}

impl Drop for Checker {
    fn drop(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).take().map(Worker::stop);
    }
}
