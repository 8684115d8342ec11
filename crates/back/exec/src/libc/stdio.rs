//! The three standard streams. A stream's `FILE *` is its descriptor plus one.

use super::{Arguments, Table};
use crate::code::Cell;
use crate::finding::Kind::UninitialisedOutput;
use crate::machine::{Machine, Run, fail};

const STANDARD_OUTPUT: u64 = 2;
const STANDARD_ERROR: u64 = 3;
const END_OF_FILE: u64 = u64::MAX;

/// The value of one of the library's variables.
pub fn variable(name: &str) -> Option<u64> {
    ["__dso_handle", "stdin", "stdout", "stderr"].iter().position(|&known| known == name).map(|index| index as u64)
}

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("printf", |m, a| m.format(a, 0).and_then(|text| m.put(STANDARD_OUTPUT, &text))),
    ("fprintf", |m, a| m.format(a, 1).and_then(|text| m.put(a.word(0), &text))),
    ("sprintf", |m, a| m.format(a, 1).and_then(|text| m.put_string(a.cell(0), u64::MAX, text))),
    ("snprintf", |m, a| m.format(a, 2).and_then(|text| m.put_string(a.cell(0), a.word(1), text))),
    ("vprintf", |m, a| m.format_list(a, 0).and_then(|text| m.put(STANDARD_OUTPUT, &text))),
    ("vfprintf", |m, a| m.format_list(a, 1).and_then(|text| m.put(a.word(0), &text))),
    ("vsprintf", |m, a| m.format_list(a, 1).and_then(|text| m.put_string(a.cell(0), u64::MAX, text))),
    ("vsnprintf", |m, a| m.format_list(a, 2).and_then(|text| m.put_string(a.cell(0), a.word(1), text))),
    ("puts", |m, a| {
        m.shown_string(a.cell(0), u64::MAX).and_then(|text| m.put(STANDARD_OUTPUT, &[text, vec![b'\n']].concat()))
    }),
    ("fputs", |m, a| m.shown_string(a.cell(0), u64::MAX).and_then(|text| m.put(a.word(1), &text))),
    ("putchar", |m, a| put_character(m, a, STANDARD_OUTPUT)),
    ("putc fputc", |m, a| put_character(m, a, a.word(1))),
    ("fwrite", |m, a| {
        let bytes = m.read_bytes(a.cell(0), a.word(1).saturating_mul(a.word(2)), UninitialisedOutput)?;
        m.put(a.word(3), &bytes).map(|_| a.word(2))
    }),
    ("write", |m, a| {
        m.read_bytes(a.cell(1), a.word(2), UninitialisedOutput).and_then(|bytes| m.put(a.word(0) + 1, &bytes))
    }),
    ("fflush", |m, _| m.host.output.flush().map_or_else(unwritable, |()| Ok(0))),
    ("setvbuf setbuf ferror clearerr flockfile funlockfile", |_, _| Ok(0)),
    ("getchar getc fgetc", |m, _| Ok(m.take_input(1, None)?.first().map_or(END_OF_FILE, |&byte| byte.into()))),
    ("feof", |m, _| Ok(m.libc.is_at_end_of_input.into())),
    ("fgets", |m, a| match m.take_input(a.int(1).max(1) as u64 - 1, Some(b'\n'))? {
        line if line.is_empty() => Ok(0),
        line => m.put_string(a.cell(0), u64::MAX, line).map(|_| a.word(0)),
    }),
    ("fread", |m, a| {
        let bytes = m.take_input(a.word(1).saturating_mul(a.word(2)), None)?;
        m.write_bytes(a.cell(0), &bytes).map(|()| bytes.len() as u64 / a.word(1).max(1))
    }),
];

fn unwritable<T>(error: std::io::Error) -> Run<T> {
    fail(format!("cannot write the program's output: {error}"))
}

fn put_character(machine: &mut Machine, arguments: Arguments, stream: u64) -> Run<u64> {
    machine.check_shown(arguments.cell(0), arguments.blame(0));
    machine.put(stream, &[arguments.word(0) as u8]).map(|_| arguments.word(0) & 0xff)
}

impl Machine<'_, '_> {
    fn put(&mut self, stream: u64, bytes: &[u8]) -> Run<u64> {
        let written = match stream {
            STANDARD_OUTPUT => self.host.output.write_all(bytes),
            STANDARD_ERROR => self.host.output.flush().and_then(|()| self.host.errors.write_all(bytes)),
            _ => return fail("the program writes to a stream that is neither standard output nor standard error"),
        };
        written.map_or_else(unwritable, |()| Ok(bytes.len() as u64))
    }

    fn put_string(&mut self, address: Cell, room: u64, mut text: Vec<u8>) -> Run<u64> {
        let length = text.len() as u64;
        text.truncate(length.min(room.saturating_sub(1)) as usize);
        text.extend((room > 0).then_some(0));
        self.write_bytes(address, &text).map(|()| length)
    }

    fn take_input(&mut self, limit: u64, end: Option<u8>) -> Run<Vec<u8>> {
        use std::io::{BufRead, Read};
        let (mut input, mut bytes) = (Read::take(&mut *self.host.input, limit), Vec::new());
        let read = match end {
            Some(end) => input.read_until(end, &mut bytes),
            None => input.read_to_end(&mut bytes),
        };
        self.libc.is_at_end_of_input = (bytes.len() as u64) < limit && (end.is_none() || bytes.last().copied() != end);
        read.map_or_else(|error| fail(format!("cannot read the program's input: {error}")), |_| Ok(bytes))
    }
}
