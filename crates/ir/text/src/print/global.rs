//! Variables, aliases, ifuncs and the headers of functions.

use super::attribute::{Convention, Group};
use super::constant::Typed;
use super::metadata::Kind;
use super::names::{Label, Quoted};
use super::{Printer, address_space, spaced, when};
use lanewright_ir::{Body, FunctionInfo, Global, GlobalId, GlobalKind, Linkage, Name, ThreadLocal, Visibility};

impl<'a> Printer<'a> {
    pub(super) fn global_order(&self) -> Vec<GlobalId> {
        let mut order: Vec<GlobalId> = self.globals.ids().collect();
        order.sort_by_key(|&id| match self.globals[id].kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Alias(_) => 1,
            GlobalKind::IFunc(_) => 2,
            GlobalKind::Function(_) => 3,
        });
        order
    }

    fn linkage(&mut self, global: &Global) {
        let is_external_variable = global.variable().is_some() && global.is_declaration();
        put!(self, when(global.linkage != Linkage::External || is_external_variable, (global.linkage.keyword(), " ")));
        let is_visible = global.visibility == Visibility::Default;
        let implies_local = global.linkage.is_local() || (!is_visible && global.linkage != Linkage::ExternWeak);
        put!(self, when(global.dso_local && !implies_local, "dso_local "));
        put!(self, when(!is_visible, (global.visibility.keyword(), " ")), spaced(global.dll_storage.keyword()));
    }

    fn named_string(&mut self, separator: &str, keyword: &str, text: Name) {
        put!(self, when(text != Name::EMPTY, ((separator, keyword, " "), Quoted(text))));
    }

    fn comdat_and_align(&mut self, separator: &str, global: &Global) {
        if let Some(comdat) = global.comdat {
            put!(self, separator, "comdat", when(comdat != global.name, ("($", Label::named(comdat), ")")));
        }
        put!(self, global.align.map(|align| (separator, "align ", align.bytes())));
    }

    fn global_metadata(&mut self, separator: &str, global: &Global) {
        global.metadata.iter().for_each(|&(kind, node)| put!(self, separator, Kind(kind), " ", node));
    }

    /// Any global but a function.
    pub(super) fn global(&mut self, id: GlobalId) {
        let global = &self.globals[id];
        put!(self, id, " = ");
        self.linkage(global);
        if let Some(model) = global.thread_local {
            put!(self, "thread_local", when(model != ThreadLocal::General, ("(", model.keyword(), ")")), " ");
        }
        put!(self, spaced(global.unnamed_address.keyword()));
        match &global.kind {
            GlobalKind::Variable(variable) => {
                put!(self, when(global.address_space != 0, ("addrspace(", global.address_space, ") ")));
                put!(self, when(variable.externally_initialized, "externally_initialized "));
                put!(self, if variable.is_constant { "constant " } else { "global " }, global.ty);
                put!(self, variable.initializer.map(|value| (" ", value)));
            }
            GlobalKind::Alias(target) => put!(self, "alias ", global.ty, ", ", Typed(*target)),
            GlobalKind::IFunc(resolver) => put!(self, "ifunc ", global.ty, ", ", Typed(*resolver)),
            GlobalKind::Function(_) => {}
        }
        self.named_string(", ", "section", global.section);
        self.named_string(", ", "partition", global.partition);
        if let Some(variable) = global.variable() {
            self.named_string(", ", "code_model", variable.code_model);
            variable.sanitizer_keywords.iter().for_each(|&keyword| put!(self, ", ", Label::named(keyword)));
        }
        self.comdat_and_align(", ", global);
        self.global_metadata(", ", global);
        put!(self, global.variable().map(|variable| Group(variable.attrs)), "\n");
    }

    pub(super) fn function(&mut self, id: GlobalId, body: Option<&'a Body>) {
        let global = &self.globals[id];
        let Some(function) = global.function() else { return };
        if let Some(body) = body {
            self.enter(body);
            put!(self, "define ");
        } else {
            put!(self, "declare");
            self.global_metadata(" ", global);
            put!(self, " ");
        }
        self.linkage(global);
        self.out.pop();
        self.prototype(id, function, body.is_some());
        let unnamed_address = global.unnamed_address.keyword();
        put!(self, when(!unnamed_address.is_empty(), (" ", unnamed_address)));
        self.code_address_space(global.address_space);
        put!(self, Group(function.attrs.function));
        self.named_string(" ", "section", global.section);
        self.named_string(" ", "partition", global.partition);
        self.comdat_and_align(" ", global);
        self.named_string(" ", "gc", function.garbage_collector);
        put!(self, function.prefix.map(|value| (" prefix ", Typed(value))));
        put!(self, function.prologue.map(|value| (" prologue ", Typed(value))));
        if let Some(body) = body {
            put!(self, function.personality.map(|value| (" personality ", Typed(value))));
            self.global_metadata(" ", global);
            self.blocks(body);
        }
        put!(self, "\n");
    }

    fn prototype(&mut self, id: GlobalId, function: &FunctionInfo, has_names: bool) {
        let (result, parameters, variadic) = self.cx.signature(self.globals[id].ty);
        put!(self, Convention(function.convention), function.attrs.result, " ", result, " ", id, "(");
        for (index, &ty) in parameters.iter().enumerate() {
            put!(self, when(index > 0, ", "), ty, function.attrs.parameter(index));
            put!(self, self.locals.arguments.get(index).filter(|_| has_names).map(|&label| (" %", label)));
        }
        put!(self, when(variadic, if parameters.is_empty() { "..." } else { ", ..." }), ")");
    }

    /// Of a function or a callee. Left out, it would be the data layout's.
    pub(super) fn code_address_space(&mut self, space: u32) {
        put!(self, address_space(space), when(space == 0 && self.cx.layout().program_space != 0, " addrspace(0)"));
    }
}
