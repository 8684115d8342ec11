//! The metadata attachments that passes rely on.

use crate::{Checked, Verifier};
use lanewright_ir::{Body, Inst, MdValue, Name, Op, Type};

impl Verifier<'_> {
    pub(crate) fn attachments(&mut self, body: &Body, inst: Inst) -> Checked {
        let (cx, op, ty) = (self.cx, body.op(inst), body.type_of(inst));
        if !self.attachments.insert((body.attachments(inst), ty, std::mem::discriminant(&op))) {
            return Ok(());
        }
        let is_load = matches!(op, Op::Load(_));
        let type_of = |item: &MdValue| match *item {
            MdValue::Constant(constant) => Some(cx.constant_type(constant)),
            _ => None,
        };
        let is_node = |item: &MdValue| matches!(item, MdValue::Node(_));
        for &(kind, node) in cx.attachment_items(body.attachments(inst)) {
            let items = cx.node_items(node);
            let number = || match *items {
                [MdValue::Constant(number)] if cx.constant_type(number) == Type::I64 => cx.as_int(number),
                _ => None,
            };
            let (is_placed, is_well_formed) = match kind {
                Name::RANGE => (
                    (is_load || op.call().is_some()) && cx.int_bits(ty).is_some(),
                    !items.is_empty()
                        && items.iter().all(|item| type_of(item) == Some(cx.scalar_type(ty)))
                        && items.chunks(2).all(|pair| pair.len() == 2 && pair[0] != pair[1]),
                ),
                Name::NONNULL => (is_load && cx.is_pointer(ty), items.is_empty()),
                Name::ALIGN => (
                    is_load && cx.is_pointer(ty),
                    number().is_some_and(|bytes| bytes.is_power_of_two() && bytes <= 1 << 32),
                ),
                Name::DEREFERENCEABLE | Name::DEREFERENCEABLE_OR_NULL => {
                    ((is_load || matches!(op, Op::Cast(_))) && cx.is_pointer(ty), number().is_some())
                }
                Name::FPMATH => {
                    (cx.holds_only_floats(ty), matches!(items, [item] if type_of(item) == Some(Type::FLOAT)))
                }
                Name::ALIAS_SCOPE | Name::NOALIAS => (true, items.iter().all(is_node)),
                Name::TBAA => (
                    is_load
                        || op.call().is_some()
                        || matches!(op, Op::Store(_) | Op::VaArg | Op::AtomicRmw(..) | Op::CmpXchg { .. }),
                    matches!(items, [MdValue::Node(_), MdValue::Node(_), MdValue::Constant(_), ..]),
                ),
                _ => continue,
            };
            require!(is_placed, "`!{}` does not belong on this instruction", cx.name_text(kind));
            require!(is_well_formed, "its `!{}` is malformed", cx.name_text(kind));
        }
        Ok(())
    }
}
