//! The formats of `printf`.

use super::Arguments;
use crate::code::{Cell, mask, signed};
use crate::finding::{Blame, Kind};
use crate::machine::{Machine, Run, fail};

/// Of a field's width or precision.
const MAX_WIDTH: usize = 1 << 15;

fn exponential(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// A float without its sign, in lower case.
fn float(value: f64, conversion: u8, precision: Option<usize>, keeps_zeros: bool) -> String {
    let trim = |digits: String| match digits.contains('.') && !keeps_zeros {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits,
    };
    let places = precision.unwrap_or(6);
    match conversion {
        _ if !value.is_finite() => if value.is_nan() { "nan" } else { "inf" }.to_owned(),
        b'f' => format!("{value:.places$}"),
        b'e' => {
            let (digits, exponent) = exponential(value, places);
            format!("{digits}e{exponent:+03}")
        }
        b'g' => match exponential(value, places.max(1) - 1) {
            (digits, exponent) if exponent < -4 || exponent >= places.max(1) as i32 => {
                format!("{}e{exponent:+03}", trim(digits))
            }
            (_, exponent) => trim(format!("{value:.*}", (places.max(1) as i32 - 1 - exponent) as usize)),
        },
        _ => {
            let (biased, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & mask(52));
            let exponent = if value == 0.0 { 0 } else { biased.max(1) - 1023 };
            format!("0x{}p{exponent:+}", trim(format!("{}.{fraction:013x}", biased.min(1))))
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn check_shown(&mut self, cell: Cell, blame: Blame) {
        if cell.undefined != 0 {
            self.report_undefined(Kind::UninitialisedOutput, "an undefined value is printed", cell, blame);
        }
    }

    pub(super) fn shown_string(&mut self, address: Cell, limit: u64) -> Run<Vec<u8>> {
        Ok(self.read_until(address, limit, Kind::UninitialisedOutput, |byte| byte == 0)?.0)
    }

    /// The format at `position`, and then a `va_list`.
    pub(super) fn format_list(&mut self, arguments: Arguments, position: usize) -> Run<Vec<u8>> {
        let next = match self.list_layout() {
            (list, _) if list.len() == 8 => arguments.word(position + 1),
            (_, offset) => self.read_word(Cell::of(arguments.word(position + 1).wrapping_add(offset as u64)))?,
        };
        let mut cells = vec![arguments.cell(position)];
        if let Some((index, offset)) = self.memory.find(next, 0) {
            let block = &self.memory.blocks[index];
            let slots = block.bytes[offset..].as_chunks().0.iter().zip(block.shadow[offset..].as_chunks().0);
            cells.extend(slots.map(|(&bits, &shadow)| Cell {
                undefined: u64::from_le_bytes(shadow),
                ..Cell::of(u64::from_le_bytes(bits))
            }));
        }
        self.format(Arguments { cells: &cells, lanes: &[] }, 0)
    }

    /// The format at `position`, and then its arguments.
    pub(super) fn format(&mut self, arguments: Arguments, mut position: usize) -> Run<Vec<u8>> {
        let format = self.read_string(arguments.cell(position))?;
        let (mut output, mut rest) = (Vec::new(), &format[..]);
        let mut next = |machine: &mut Self| {
            position += 1;
            machine.check_shown(arguments.cell(position), arguments.blame(position));
            if position < arguments.cells.len() {
                Ok(arguments.word(position))
            } else {
                fail("a format has too few arguments")
            }
        };
        loop {
            let mut take = |holds: &dyn Fn(&u8) -> bool| {
                rest.split_off(..rest.iter().take_while(|byte| holds(byte)).count()).unwrap_or_default()
            };
            output.extend(take(&|&byte| byte != b'%'));
            if rest.split_off_first().is_none() {
                return Ok(output);
            }
            let mut take = |set: &[u8]| {
                rest.split_off(..rest.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default()
            };
            let (flags, width, point, precision) =
                (take(b"-+ #0'"), take(b"0123456789*"), take(b"."), take(b"0123456789*"));
            let bits = match take(b"hlzjt") {
                b"hh" => 8,
                b"h" => 16,
                b"" => 32,
                _ => 64,
            };
            let mut number = |digits: &[u8]| match digits {
                b"*" => next(self).map(|word| word as i32),
                _ => Ok(String::from_utf8_lossy(digits).parse().unwrap_or(0)),
            };
            let width = number(width)?;
            let precision = usize::try_from(number(precision)?).ok().filter(|_| !point.is_empty());
            let conversion = rest.split_off_first().copied().unwrap_or(b' ');
            if conversion == b'%' {
                output.push(b'%');
                continue;
            }
            let (word, has) = (next(self)?, |flag: u8| flags.contains(&flag));
            let sign = |is_negative| {
                if is_negative {
                    "-"
                } else if has(b'+') {
                    "+"
                } else if has(b' ') {
                    " "
                } else {
                    ""
                }
            };
            let (value, least) = (word & mask(bits), precision.unwrap_or(1).min(MAX_WIDTH));
            let (prefix, mut text, takes_zeros): (&str, Vec<u8>, bool) = match conversion.to_ascii_lowercase() {
                b'd' | b'i' => (
                    sign(signed(word, bits) < 0),
                    format!("{:0least$}", signed(word, bits).unsigned_abs()).into(),
                    precision.is_none(),
                ),
                b'u' => ("", format!("{value:0least$}").into(), precision.is_none()),
                b'o' => (if has(b'#') { "0" } else { "" }, format!("{value:0least$o}").into(), precision.is_none()),
                b'x' => (
                    if !has(b'#') || value == 0 {
                        ""
                    } else if conversion == b'x' {
                        "0x"
                    } else {
                        "0X"
                    },
                    format!("{value:0least$x}").into(),
                    precision.is_none(),
                ),
                b'p' => ("", if word == 0 { "(nil)".into() } else { format!("{word:#x}").into() }, false),
                b'c' => ("", vec![word as u8], false),
                b's' if word == 0 => ("", "(null)".into(), false),
                b's' => {
                    ("", self.shown_string(Cell::of(word), precision.map_or(u64::MAX, |limit| limit as u64))?, false)
                }
                letter @ (b'f' | b'e' | b'g' | b'a') => {
                    let (value, precision) = (f64::from_bits(word), precision.map(|places| places.min(MAX_WIDTH)));
                    (
                        sign(value.is_sign_negative()),
                        float(value.abs(), letter, precision, has(b'#')).into(),
                        value.is_finite(),
                    )
                }
                _ => return fail(format!("the conversion `%{}` of a format is not known", conversion.escape_ascii())),
            };
            if conversion.is_ascii_uppercase() {
                text.make_ascii_uppercase();
            }
            let padding = (width.unsigned_abs() as usize).min(MAX_WIDTH).saturating_sub(prefix.len() + text.len());
            output.extend(match (has(b'-') || width < 0, has(b'0') && takes_zeros) {
                (true, _) => [prefix.into(), text, vec![b' '; padding]].concat(),
                (false, true) => [prefix.into(), vec![b'0'; padding], text].concat(),
                (false, false) => [vec![b' '; padding], prefix.into(), text].concat(),
            });
        }
    }
}
