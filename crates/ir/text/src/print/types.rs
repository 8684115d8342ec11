//! Types. The text of each is made once.

use super::names::Quoted;
use super::{Commas, Piece, Printer, address_space, when};
use lanewright_ir::{Type, TypeKind};

impl Piece for Type {
    #[inline]
    fn put(self, printer: &mut Printer) {
        match printer.type_texts.get(self.index()) {
            Some(text) if !text.is_empty() => printer.out.push_str(text),
            _ => printer.first_mention(self),
        }
    }
}

impl Printer<'_> {
    fn first_mention(&mut self, ty: Type) {
        let start = self.out.len();
        self.type_kind(ty, self.cx.type_kind(ty));
        if self.type_texts.len() <= ty.index() {
            self.type_texts.resize(ty.index() + 1, Box::default());
        }
        self.type_texts[ty.index()] = self.out[start..].into();
    }

    fn type_kind(&mut self, ty: Type, kind: &TypeKind) {
        match *kind {
            TypeKind::Void => put!(self, "void"),
            TypeKind::Int(bits) => put!(self, "i", bits),
            TypeKind::Float(kind) => put!(self, kind.keyword()),
            TypeKind::Pointer(space) => put!(self, "ptr", address_space(space)),
            TypeKind::Vector { element, count, scalable } => {
                put!(self, "<", when(scalable, "vscale x "), count, " x ", element, ">");
            }
            TypeKind::Array { element, count } => put!(self, "[", count, " x ", element, "]"),
            TypeKind::Struct { ref fields, packed } => {
                let members = when(!fields.is_empty(), (" ", Commas(fields.iter().copied()), " "));
                put!(self, when(packed, "<"), "{", members, "}", when(packed, ">"));
            }
            TypeKind::Named { name, .. } => {
                self.named_types.push(ty);
                self.struct_name(self.cx.name_bytes(name));
            }
            TypeKind::Function { result, ref parameters, variadic } => {
                let more = if parameters.is_empty() { "..." } else { ", ..." };
                put!(self, result, " (", Commas(parameters.iter().copied()), when(variadic, more), ")");
            }
            TypeKind::Label => put!(self, "label"),
            TypeKind::Metadata => put!(self, "metadata"),
            TypeKind::Token => put!(self, "token"),
            TypeKind::X86Amx => put!(self, "x86_amx"),
            TypeKind::Target { name, ref types, ref integers } => {
                put!(self, "target(", Quoted(name));
                types.iter().for_each(|&parameter| put!(self, ", ", parameter));
                integers.iter().for_each(|&parameter| put!(self, ", ", parameter));
                put!(self, ")");
            }
        }
    }

    fn struct_name(&mut self, stem: &[u8]) {
        put!(self, "%");
        if stem.is_empty() {
            put!(self, self.unnamed_types);
            self.unnamed_types += 1;
            return;
        }
        let mut name = stem.to_vec();
        while self.type_names.contains(&name) {
            name.extend(format!(".{}", self.type_names.len()).bytes());
        }
        self.identifier(&name, 0);
        self.type_names.insert(name);
    }

    /// Of every named struct that was mentioned, and of those that these mention.
    pub(super) fn type_definitions(&mut self) {
        let mut next = 0;
        while let Some(&ty) = self.named_types.get(next) {
            put!(self, ty, " = type ");
            match self.cx.shape(ty) {
                TypeKind::Named { .. } => put!(self, "opaque"),
                body => self.type_kind(ty, body),
            }
            put!(self, "\n");
            next += 1;
        }
    }
}
