//! Blocks and instructions, and the declarations that modelled intrinsics need.

use super::attribute::{Convention, Group};
use super::constant::Typed;
use super::metadata::Kind;
use super::names::{Locals, Quoted};
use super::{Commas, Overload, Piece, Printer, address_space, when};
use crate::downgrade::{self, dropped_argument};
use lanewright_ir::{
    Access, AttrKind, Block, Body, CallInfo, GlobalId, Inst, Name, Op, Ordering, Tail, Type, TypeKind, Value,
};

fn labels(blocks: &[Block]) -> impl Piece {
    Commas(blocks.iter().map(|&block| ("label ", block)))
}

fn typed(values: &[Value]) -> impl Piece {
    Commas(values.iter().copied().map(Typed))
}

impl<'a> Printer<'a> {
    pub(super) fn enter(&mut self, body: &'a Body) {
        (self.body, self.locals) = (Some(body), Locals::of(body));
    }

    pub(super) fn blocks(&mut self, body: &Body) {
        put!(self, " {\n");
        for (index, block) in body.blocks().enumerate() {
            let label = self.locals.blocks[block];
            put!(self, when(index > 0, "\n"), when(index > 0 || label.name != Name::EMPTY, (label, ":\n")));
            for inst in body.insts(block) {
                body.debug_records(inst).iter().for_each(|record| self.debug_record(body, record));
                put!(self, "  ");
                self.instruction(body, inst);
                put!(self, "\n");
            }
        }
        put!(self, "}");
    }

    pub(super) fn instruction(&mut self, body: &Body, inst: Inst) {
        let (op, ty) = (body.op(inst), body.type_of(inst));
        if ty != Type::VOID {
            put!(self, Value::from(inst), " = ");
        }
        let info = body.call_info(inst);
        put!(self, info.map(|info| ["", "tail ", "musttail ", "notail "][info.tail as usize]));
        put!(self, self.opcode(op), downgrade::flags(op, body.flags(inst), self.version));
        match info {
            Some(info) => self.call(body, inst, info),
            None => self.operands(body, inst),
        }
        put!(self, body.location(inst).filter(|&node| self.has_scope(node)).map(|node| (", !dbg ", node)));
        for &(kind, node) in self.cx.attachment_items(body.attachments(inst)) {
            put!(self, ", ", Kind(kind), " ", node);
        }
    }

    fn operands(&mut self, body: &Body, inst: Inst) {
        let (op, ty, operands, targets) = (body.op(inst), body.type_of(inst), body.operands(inst), body.targets(inst));
        let (first, rest) = operands.split_at(operands.len().min(1));
        let (first, second) = (first.first().copied(), rest.first().copied());
        let (first_target, other_targets) = targets.split_at(targets.len().min(1));
        let volatile = |access: Access| when(access.volatile, " volatile");
        let atomic = |access: Access| when(access.ordering != Ordering::NotAtomic, " atomic");
        match op {
            Op::Ret if operands.is_empty() => put!(self, " void"),
            Op::Br => put!(self, " ", labels(targets)),
            Op::CondBr => put!(self, " ", typed(operands), ", ", labels(targets)),
            Op::Switch => {
                put!(self, " ", first.map(Typed), ", ", labels(first_target), " [");
                for (&case, &block) in rest.iter().zip(other_targets) {
                    put!(self, "\n    ", Typed(case), ", label ", block);
                }
                put!(self, "\n  ]");
            }
            Op::IndirectBr => put!(self, " ", typed(operands), ", [", labels(targets), "]"),
            Op::CatchSwitch { has_unwind } => {
                let (unwind, handlers) = if has_unwind { (first_target, other_targets) } else { (&[][..], targets) };
                put!(self, " within ", first, " [", labels(handlers), "] unwind ");
                put!(self, labels(unwind), when(!has_unwind, "to caller"));
            }
            Op::CatchRet => put!(self, " from ", first, " to ", labels(targets)),
            Op::CleanupRet => {
                put!(self, " from ", first, " unwind ", labels(targets), when(targets.is_empty(), "to caller"));
            }
            Op::CatchPad | Op::CleanupPad => put!(self, " within ", first, " [", typed(rest), "]"),
            Op::Unreachable => {}
            Op::Binary(_) => put!(self, " ", first.map(Typed), ", ", second),
            Op::ICmp(pred) => put!(self, " ", pred.keyword(), " ", first.map(Typed), ", ", second),
            Op::FCmp(pred) => put!(self, " ", pred.keyword(), " ", first.map(Typed), ", ", second),
            Op::Cast(_) => put!(self, " ", typed(operands), " to ", ty),
            Op::Phi => {
                let entries = body.incoming(inst).map(|(block, value)| ("[ ", (value, ", ", block), " ]"));
                put!(self, " ", ty, " ", Commas(entries));
            }
            Op::Shuffle(lanes) => {
                put!(self, " ", typed(operands));
                self.shuffle_mask(ty, lanes);
            }
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                put!(self, " ", typed(operands), ", ", Commas(self.cx.list_items(path).iter().copied()));
            }
            Op::Gep(element) => put!(self, " ", element, ", ", typed(operands)),
            Op::Alloca { ty: allocated, align, inalloca, swifterror } => {
                put!(self, when(inalloca, " inalloca"), when(swifterror, " swifterror"), " ", allocated);
                let is_implied = |&count: &Value| self.cx.as_int(count) == Some(1) && body.type_of(count) == Type::I32;
                put!(self, first.filter(|count| !is_implied(count)).map(|count| (", ", Typed(count))));
                let space = self.cx.address_space(ty).and_then(address_space);
                put!(self, ", align ", align.bytes(), space.map(|space| (",", space)));
            }
            Op::Load(access) => {
                put!(self, atomic(access), volatile(access), " ", ty, ", ", typed(operands));
                self.access(access, None);
            }
            Op::Store(access) => {
                put!(self, atomic(access), volatile(access), " ", typed(operands));
                self.access(access, None);
            }
            Op::Fence(access) => self.ordering(access),
            Op::CmpXchg { access, failure, weak } => {
                put!(self, when(weak, " weak"), volatile(access), " ", typed(operands));
                self.access(access, Some(failure));
            }
            Op::AtomicRmw(operation, access) => {
                put!(self, volatile(access), " ", operation.keyword(), " ", typed(operands));
                self.access(access, None);
            }
            Op::VaArg => put!(self, " ", typed(operands), ", ", ty),
            Op::LandingPad { cleanup } => {
                put!(self, " ", ty, when(cleanup, "\n          cleanup"));
                for &clause in operands {
                    let is_filter = matches!(self.cx.type_kind(body.type_of(clause)), TypeKind::Array { .. });
                    put!(self, "\n          ", if is_filter { "filter " } else { "catch " }, Typed(clause));
                }
            }
            _ => put!(self, " ", typed(operands)),
        }
    }

    fn ordering(&mut self, access: Access) {
        if access.ordering != Ordering::NotAtomic {
            put!(self, when(access.scope != Name::EMPTY, (" syncscope(", Quoted(access.scope), ")")));
            put!(self, " ", access.ordering.keyword());
        }
    }

    fn access(&mut self, access: Access, failure: Option<Ordering>) {
        self.ordering(access);
        put!(self, failure.map(|failure| (" ", failure.keyword())), ", align ", access.align.bytes());
    }

    fn call(&mut self, body: &Body, inst: Inst, info: &CallInfo) {
        let (op, ty, arguments) = (body.op(inst), body.type_of(inst), body.call_arguments(inst));
        let (parameters, variadic) = match self.cx.type_kind(info.ty) {
            TypeKind::Function { parameters, variadic, .. } => (&parameters[..], *variadic),
            _ => (&[][..], false),
        };
        put!(self, Convention(info.convention), info.attrs.result);
        if let Some(callee) = body.callee(inst) {
            if !matches!(op, Op::CallBr(_)) {
                self.code_address_space(self.cx.address_space(body.type_of(callee)).unwrap_or(0));
            }
            put!(self, " ", if variadic { info.ty } else { ty }, " ", callee);
        } else if let Some(intrinsic) = op.intrinsic() {
            put!(self, " ", ty, " ");
            self.intrinsic_name((intrinsic, ty, arguments.iter().map(|&argument| body.type_of(argument)).collect()));
        }
        put!(self, "(");
        let dropped = op.intrinsic().and_then(|intrinsic| dropped_argument(intrinsic, self.version));
        for (index, &argument) in arguments.iter().enumerate() {
            put!(self, when(index > 0, ", "));
            let mut attrs = info.attrs.parameter(index);
            match dropped {
                Some((0, _)) => put!(self, "i64 -1, "),
                Some((at, _)) if at == index => put!(self, "i32 ", body.argument_align(inst, at - 1).bytes(), ", "),
                Some(_) => attrs = self.cx.without_attrs(attrs, &[AttrKind::Align]),
                None => {}
            }
            // An ordinary value passed for a `metadata` parameter stands for metadata that wraps it.
            let argument_type = body.type_of(argument);
            let is_wrapped = parameters.get(index) == Some(&Type::METADATA) && argument_type != Type::METADATA;
            put!(self, when(is_wrapped, "metadata "), argument_type, attrs, " ", argument);
        }
        let forwards = variadic && info.tail == Tail::MustTail;
        put!(self, when(forwards, if arguments.is_empty() { "..." } else { ", ..." }), ")", Group(info.attrs.function));
        let mut bundled = &body.operands(inst)[arguments.len()..];
        for (index, &(tag, count)) in info.bundles.iter().enumerate() {
            let (operands, rest) = bundled.split_at(count as usize);
            put!(self, if index == 0 { " [ " } else { ", " }, Quoted(tag), "(", typed(operands), ")");
            bundled = rest;
        }
        put!(self, when(!info.bundles.is_empty(), " ]"));
        if let Some((&normal, others)) = body.targets(inst).split_first() {
            let (open, close) = if let Op::Invoke(_) = op { (" unwind ", "") } else { (" [", "]") };
            put!(self, "\n          to label ", normal, open, labels(others), close);
        }
    }

    fn intrinsic_name(&mut self, overload: Overload) {
        if let Some(text) = self.overload_names.get(&overload) {
            return self.out.push_str(text);
        }
        let start = self.out.len();
        put!(self, "@");
        self.identifier(overload.0.mangled_name(self.cx, overload.1, &overload.2).as_bytes(), 0);
        self.overloads.push(overload.clone());
        self.overload_names.insert(overload, self.out[start..].into());
    }

    pub(super) fn is_declared_anew(&self, id: GlobalId) -> bool {
        downgrade::is_declared_anew(self.cx.name_bytes(self.globals[id].name), self.version)
    }

    pub(super) fn intrinsic_declarations(&mut self) {
        let mut declared = rustc_hash::FxHashSet::default();
        for overload in std::mem::take(&mut self.overloads) {
            let (intrinsic, result, mut parameters) = overload.clone();
            let name = self.cx.name(intrinsic.mangled_name(self.cx, result, &parameters));
            if !declared.insert(name) || self.globals.find(name).is_some_and(|id| !self.is_declared_anew(id)) {
                continue;
            }
            if let Some((index, ty)) = dropped_argument(intrinsic, self.version) {
                parameters.insert(index.min(parameters.len()), ty);
            }
            self.end_section();
            put!(self, "declare ", result, " ");
            self.intrinsic_name(overload);
            put!(self, "(", Commas(parameters.into_iter()), ")\n");
        }
    }
}
