//! What becomes of flags, attributes and metadata when two instructions become one, or one runs speculatively.

use crate::Editor;
use lanewright_ir::{Access, AttrKind, Flags, Inst, Name, Op, Position};

/// Attributes that make the program undefined when their promise is broken.
const UNDEFINED_IF_BROKEN: [AttrKind; 3] =
    [AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull];

impl Editor<'_> {
    /// `kept` is to stand for `other` too, so it may promise only what both do.
    pub fn merge_promises(&mut self, kept: Inst, other: Inst) {
        self.body.set_flags(kept, self.flags(kept) & self.flags(other));
        if self.attachments(kept) != self.attachments(other) {
            let shared = self.cx.attachment_items(self.attachments(other));
            self.body.retain_metadata(kept, |kind, node| shared.contains(&(kind, node)));
        }
    }

    /// Like [`merge_promises`](Self::merge_promises) for accesses, where `kept` also moves to where `other` may have run.
    pub fn merge_accesses(&mut self, kept: Inst, other: Inst) {
        self.merge_promises(kept, other);
        let weaker = |a: Access, b: Access| Access { align: a.align.min(b.align), ..a };
        match (self.op(kept), self.op(other)) {
            (Op::Load(a), Op::Load(b)) => self.body.set_op(kept, Op::Load(weaker(a, b))),
            (Op::Store(a), Op::Store(b)) => self.body.set_op(kept, Op::Store(weaker(a, b))),
            _ => {}
        }
    }

    /// Moves an instruction to where it may run although it did not before.
    pub fn speculate(&mut self, inst: Inst, before: Inst) {
        self.body
            .retain_metadata(inst, |kind, _| matches!(kind, Name::RANGE | Name::NONNULL | Name::ALIGN | Name::PROF));
        if let Some(call) = self.op(inst).call().filter(|&call| call != lanewright_ir::Call::PLAIN) {
            let cx = self.cx;
            let call = cx.edit_call(call, |info| {
                info.attrs.result = cx.without_attrs(info.attrs.result, &UNDEFINED_IF_BROKEN);
                for index in 0..info.attrs.parameters().len() {
                    info.attrs
                        .set_parameter(index, cx.without_attrs(info.attrs.parameter(index), &UNDEFINED_IF_BROKEN));
                }
            });
            self.body.set_op(inst, self.op(inst).with_call(call));
        }
        self.hoist(inst, before);
    }

    /// Moves an instruction to another block, where a debugger is not to stop for its line. A call must keep its own.
    pub fn hoist(&mut self, inst: Inst, before: Inst) {
        let is_for_debugger = self.location(inst).and_then(|node| self.cx.location(node)?.scope).is_some();
        if is_for_debugger && self.callee(inst).is_none() && self.block_of(inst) != self.block_of(before) {
            self.body.set_location(inst, None);
        }
        self.body.place(inst, Position::Before(before));
    }

    /// Clears the flags that could make the result poison.
    pub fn drop_poison_flags(&mut self, inst: Inst) {
        self.body.set_flags(inst, self.flags(inst).without(Flags::POISONING));
    }
}
