//! A gather or a scatter, and the edits that all passes make to one.

use lanewright_analysis::{Factor, Footprint};
use lanewright_ir::{Align, Builder, Inst, Intrinsic, Type, Value};
use lanewright_transform::{Editor, Expander};

const MAX_ELEMENT_BYTES: u64 = 16;

#[derive(Clone, Copy)]
pub(crate) struct LaneAccess {
    pub inst: Inst,
    pub pointers: Value,
    pub mask: Value,
    /// What a scatter writes, or what a gather gives in inactive lanes.
    pub values: Value,
    pub is_store: bool,
    pub align: Align,
    pub element: Type,
    pub size: i64,
    pub lanes: u32,
}

impl LaneAccess {
    /// Nothing unless the elements lie in a vector as they do in an array.
    pub fn of(f: &Editor, inst: Inst) -> Option<LaneAccess> {
        let (is_store, pointers, mask, values) = match (f.op(inst).intrinsic()?, f.operands(inst)) {
            (Intrinsic::Gather, &[pointers, mask, values]) => (false, pointers, mask, values),
            (Intrinsic::Scatter, &[values, pointers, mask]) => (true, pointers, mask, values),
            _ => return None,
        };
        let (element, align) = (f.cx.scalar_type(f.type_of(values)), f.argument_align(inst, usize::from(is_store)));
        let is_dense = |&size: &u64| 8 * size == f.cx.size_in_bits(element) && size <= MAX_ELEMENT_BYTES;
        let size = Some(f.cx.alloc_size(element)).filter(is_dense)? as i64;
        Some(LaneAccess {
            inst,
            pointers,
            mask,
            values,
            is_store,
            align,
            element,
            size,
            lanes: f.cx.lanes(f.type_of(values))?,
        })
    }

    pub fn with_footprint(f: &Editor, inst: Inst) -> Option<(LaneAccess, Footprint)> {
        Some((LaneAccess::of(f, inst)?, Footprint::of(f.view(), inst, f.gang()?)?))
    }

    pub fn set_pointers(&self, f: &mut Editor, pointers: Value) {
        let old = f.operand(self.inst, usize::from(self.is_store));
        f.body.set_operand(self.inst, usize::from(self.is_store), pointers);
        f.erase_if_dead(old);
    }

    pub fn all(f: &Editor) -> Vec<Inst> {
        let is_access = |&inst: &Inst| matches!(f.op(inst).intrinsic(), Some(Intrinsic::Gather | Intrinsic::Scatter));
        f.all_insts().filter(is_access).collect()
    }

    /// Erases the access. For a gather, `loaded` has the active lanes' values.
    pub fn finish(&self, f: &mut Editor, loaded: Option<Value>) {
        if let Some(loaded) = loaded {
            let needs_blend = !f.cx.is_undef_or_poison(self.values);
            let result = if needs_blend { f.before(self.inst).select(self.mask, loaded, self.values) } else { loaded };
            f.body.replace_uses(self.inst, result);
        }
        f.erase_with_operands(self.inst);
    }
}

/// The base, plus the terms of the origin that all lanes share, plus `offset`.
pub(crate) fn uniform_pointer(b: &mut Builder, footprint: &Footprint, offset: i64) -> Value {
    let is_scalar = |factor: &Factor| matches!(*factor, Factor::Value(value, _) if !b.cx.is_vector(b.type_of(value)));
    let shared = footprint.origin.filtered(|term| term.factors().iter().all(is_scalar));
    Expander::default().pointer(b, footprint.base, &shared.plus_number(offset.into()))
}
