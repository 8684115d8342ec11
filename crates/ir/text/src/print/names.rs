//! Names and strings: quoting, and giving each local value a name or number of its own.

use super::{Piece, Printer, when};
use crate::spelling::NAME_BYTES;
use lanewright_ir::{Block, Body, EntityMap, GlobalId, Inst, Name, Type};
use rustc_hash::FxHashSet;

/// A number if the name is empty. Else the name, and after it the number unless that is 0.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub name: Name,
    number: u32,
}

impl Label {
    /// For what is not in the function.
    const MISSING: Label = Label { name: Name::EMPTY, number: u32::MAX };

    pub fn named(name: Name) -> Label {
        Label { name, number: 0 }
    }
}

impl Piece for Label {
    fn put(self, printer: &mut Printer) {
        match self {
            Label { name: Name::EMPTY, number: u32::MAX } => put!(printer, "<badref>"),
            Label { name: Name::EMPTY, number } => put!(printer, number),
            Label { name, number } => printer.identifier(printer.cx.name_bytes(name), number),
        }
    }
}

pub struct Quoted(pub Name);

impl Piece for Quoted {
    fn put(self, printer: &mut Printer) {
        printer.string(printer.cx.name_bytes(self.0));
    }
}

impl Piece for GlobalId {
    fn put(self, printer: &mut Printer) {
        put!(printer, "@", Label { name: printer.globals[self].name, number: printer.global_numbers[self] });
    }
}

impl Piece for Block {
    fn put(self, printer: &mut Printer) {
        put!(printer, "%", printer.locals.blocks[self]);
    }
}

impl Printer<'_> {
    /// Writes the bytes for which `is_plain` holds as they are, and the others in hexadecimal.
    pub(super) fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) {
        const BATCH: usize = 64;
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        // Binary data has no pattern that a branch could learn, so each byte is written as if it needed three.
        for batch in bytes.chunks(BATCH) {
            let (mut text, mut length) = ([0; 3 * BATCH], 0);
            for &byte in batch {
                let (first, count) = std::hint::select_unpredictable(is_plain(byte), (byte, 1), (b'\\', 3));
                text[length..][..3].copy_from_slice(&[first, digit(byte >> 4), digit(byte & 15)]);
                length += count;
            }
            self.out.push_str(str::from_utf8(&text[..length]).expect("plain bytes are ASCII"));
        }
    }

    fn string_content(&mut self, bytes: &[u8]) {
        self.escaped(bytes, |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\');
    }

    pub(super) fn string(&mut self, bytes: &[u8]) {
        self.out.push('"');
        self.string_content(bytes);
        self.out.push('"');
    }

    pub(super) fn identifier(&mut self, name: &[u8], suffix: u32) {
        let is_bare = name.iter().all(|&byte| NAME_BYTES[usize::from(byte)] && byte != b'$')
            && name.first().is_some_and(|first| !first.is_ascii_digit());
        put!(self, when(!is_bare, "\""));
        match str::from_utf8(name) {
            Ok(text) if is_bare => self.out.push_str(text),
            _ => self.string_content(name),
        }
        put!(self, when(suffix != 0, (".", suffix)), when(!is_bare, "\""));
    }
}

#[derive(Default)]
pub struct Locals {
    pub arguments: Vec<Label>,
    pub blocks: EntityMap<Block, Label>,
    pub insts: EntityMap<Inst, Label>,
}

impl Locals {
    pub fn of(body: &Body) -> Locals {
        let cx = body.cx();
        let results = |block| body.insts(block).filter(|&inst| body.type_of(inst) != Type::VOID);
        let mut given = FxHashSet::default();
        // Every name in the function. Only a clash needs it.
        let mut spelled: Option<FxHashSet<&[u8]>> = None;
        let (mut numbers, mut suffixes) = (0..u32::MAX, 1..u32::MAX);
        let mut label = |name: Name| {
            if name == Name::EMPTY {
                return Label { name, number: numbers.next().unwrap_or_default() };
            }
            if given.insert(name) {
                return Label::named(name);
            }
            let spelled = spelled.get_or_insert_with(|| {
                let arguments = (0..body.argument_count()).map(|index| body.argument_name(index));
                let blocks = body.blocks().map(|block| body.block_name(block));
                let names = arguments.chain(blocks).chain(body.all_insts().map(|inst| body.name(inst)));
                let bytes = names.filter(|&name| name != Name::EMPTY).map(|name| cx.name_bytes(name));
                bytes.filter(|bytes| bytes.last().is_some_and(u8::is_ascii_digit)).collect()
            });
            let is_free = |suffix: &u32| {
                spelled.is_empty()
                    || !spelled.contains(&[cx.name_bytes(name), format!(".{suffix}").as_bytes()].concat()[..])
            };
            Label { name, number: suffixes.find(is_free).unwrap_or_default() }
        };
        let mut locals = Locals {
            arguments: (0..body.argument_count()).map(|index| label(body.argument_name(index))).collect(),
            blocks: EntityMap::filled(body.block_bound(), Label::MISSING),
            insts: EntityMap::filled(body.inst_bound(), Label::MISSING),
        };
        for block in body.blocks() {
            locals.blocks[block] = label(body.block_name(block));
            results(block).for_each(|inst| locals.insts[inst] = label(body.name(inst)));
        }
        locals
    }
}
