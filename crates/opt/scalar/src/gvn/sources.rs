//! What one earlier access means for a load: it gives the value, hides it, or has nothing to do with it.

use super::loads::Loads;
use lanewright_analysis::{Alias, Place};
use lanewright_combine::fold_constants;
use lanewright_ir::{Constant, Flags, Inst, Intrinsic, Op, Ordering, Type, Value};
use lanewright_transform::{Editor, can_reinterpret, reinterpret};

/// For two addresses whose indices differ, which are compared by their ranges.
const STEPS_PER_RANGE: i32 = 16;
/// The longest value that is read out of a `memset`.
const MAX_FILLED_BYTES: u64 = 256;

/// Where a value can be had.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// At some byte of what this load or store moves.
    Access(Inst, u64),
    Known(Value),
}

pub(super) enum Found {
    Source(Source),
    Clobbered,
}

impl Source {
    /// The value of `load`, made before `point`.
    pub fn materialize(self, f: &mut Editor, load: Inst, point: Inst) -> Value {
        let (access, offset) = match self {
            Source::Known(value) => return value,
            Source::Access(access, offset) => (access, offset),
        };
        let (ty, is_load) = (f.type_of(load), matches!(f.op(access), Op::Load(_)));
        if is_load && f.type_of(access) == ty {
            f.merge_promises(access, load);
        } else if is_load {
            f.body.set_attachments(access, lanewright_ir::Attachments::NONE);
        }
        let whole = if is_load { access.into() } else { f.operand(access, 0) };
        reinterpret(&mut f.before(point), whole, offset, ty)
    }
}

impl Loads {
    /// What `inst` means for a load of a `ty` from `place`: nothing, if the search goes on.
    pub(super) fn examine(&mut self, f: &Editor, inst: Inst, place: &Place, ty: Type) -> Option<Found> {
        let found = match f.op(inst) {
            Op::Load(access) | Op::Store(access) if !access.is_plain() || self.is_atomic => {
                let is_as_atomic =
                    !self.is_atomic || (access.ordering != Ordering::NotAtomic && Self::moved_type(f, inst) == ty);
                match self.examine_bytes(f, inst, place, ty) {
                    Some(Found::Source(_)) if !is_as_atomic => Some(Found::Clobbered),
                    None if access.ordering.synchronizes() => Some(Found::Clobbered),
                    found => found,
                }
            }
            // A later load may move above this.
            Op::Fence(access) if access.ordering == Ordering::Release => None,
            _ => self.examine_bytes(f, inst, place, ty),
        };
        // Only what the memory holds for all time counts, not what it held before it was first written.
        match found {
            Some(Found::Clobbered) if self.is_invariant => None,
            Some(Found::Source(Source::Known(_))) if self.is_invariant => Some(Found::Clobbered),
            found => found,
        }
    }

    fn moved_type(f: &Editor, access: Inst) -> Type {
        f.type_of(if matches!(f.op(access), Op::Load(_)) { access.into() } else { f.operand(access, 0) })
    }

    /// The load from `place` whose value `store` writes straight back, there or to other bytes altogether.
    fn stored_back(&self, f: &Editor, store: Inst, place: &Place, ty: Type) -> Option<Source> {
        let load = self
            .memory
            .earlier(f, store)
            .next()
            .filter(|&load| f.operand(store, 0) == load.into() && f.type_of(load) == ty)?;
        let (Op::Load(read), Op::Store(write)) = (f.op(load), f.op(store)) else { return None };
        let is_whole = read.align.min(write.align).bytes() >= f.cx.fixed_size(ty)? && read.is_plain();
        (is_whole && f.view().address(f.operand(load, 0)) == place.address).then_some(Source::Access(load, 0))
    }

    /// Like [`examine`](Self::examine), but for the order of atomic accesses.
    fn examine_bytes(&mut self, f: &Editor, inst: Inst, place: &Place, ty: Type) -> Option<Found> {
        let (view, op) = (f.view(), f.op(inst));
        let known = |constant: Constant| Found::Source(Source::Known(constant.into()));
        let (moved, is_load) = match op {
            Op::Load(_) => (Some(f.type_of(inst)), true),
            Op::Store(_) => (Some(f.type_of(f.operand(inst, 0))), false),
            // The load may be out of bounds, which a sanitizer is to report.
            Op::Alloca { .. } if view.is_sanitized() => return None,
            Op::Alloca { .. } => return (place.object == inst.into()).then(|| known(f.cx.undef(ty))),
            Op::Call(_) | Op::Invoke(_) if place.object == inst.into() => {
                return Some(view.initial_contents(inst, ty).map_or(Found::Clobbered, known));
            }
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::Memset | Intrinsic::Memcpy, _)
                if !view.is_volatile(inst) && !self.is_atomic =>
            {
                (None, false)
            }
            _ => return self.memory.aliases.effect_on(view, inst, place).writes().then_some(Found::Clobbered),
        };
        let computed;
        let (aliases, other) = match self.memory.aliases_and_remembered(inst) {
            (aliases, Some(other)) => (aliases, other),
            (aliases, None) => {
                computed = if is_load { view.read_place(inst) } else { view.written_place(inst) }?;
                (aliases, &computed)
            }
        };
        if is_load && other.address.base != place.address.base {
            return None;
        }
        if other.address.base == place.address.base && other.address.terms != place.address.terms {
            // A load with other indices can neither give the value nor change it.
            self.steps_left -= (!is_load).then_some(STEPS_PER_RANGE)?;
        }
        let offset = match aliases.alias(view, place, other) {
            Alias::No => return None,
            Alias::At(offset) => {
                u64::try_from(offset).ok().filter(|&offset| Some(offset + f.cx.store_size(ty)) <= other.size)
            }
            Alias::May if moved.is_some() && !is_load => {
                return Some(self.stored_back(f, inst, place, ty).map_or(Found::Clobbered, Found::Source));
            }
            Alias::May => None,
        };
        let source = offset.and_then(|offset| match (moved, op.intrinsic()) {
            (Some(moved), _) if !is_load && !can_reinterpret(f.cx, moved, offset, ty) => {
                let stored = f
                    .operand(inst, 0)
                    .as_constant()
                    .filter(|_| f.cx.is_aggregate(moved) || f.cx.is_zero(f.operand(inst, 0)))?;
                lanewright_transform::read_constant(f.cx, stored, offset, ty)
                    .map(|constant| Source::Known(constant.into()))
            }
            (Some(moved), _) => {
                let is_whole_bytes = moved == ty || f.cx.size_in_bits(moved).is_multiple_of(8);
                (can_reinterpret(f.cx, moved, offset, ty) && is_whole_bytes).then_some(Source::Access(inst, offset))
            }
            (_, Some(Intrinsic::LifetimeStart)) => Some(Source::Known(f.cx.undef(ty).into())),
            (_, Some(Intrinsic::Memset)) => {
                let bytes = vec![
                    f.cx.as_int(f.operand(inst, 1))? as u8;
                    f.cx.fixed_size(ty).filter(|&size| size <= MAX_FILLED_BYTES)? as usize
                ];
                lanewright_transform::read_constant(f.cx, f.cx.bytes(&bytes), 0, ty)
                    .map(|constant| Source::Known(constant.into()))
            }
            _ => {
                let from = f.operand(inst, 1);
                let step = [from, f.cx.int(f.cx.index_type(f.type_of(from)), offset).into()];
                let address = fold_constants(view, Op::Gep(Type::I8), Flags::NONE, f.type_of(from), &step)?;
                let load = Op::Load(lanewright_ir::Access::plain(lanewright_ir::Align::ONE));
                fold_constants(view, load, Flags::NONE, ty, &[address.into()])
                    .map(|constant| Source::Known(constant.into()))
            }
        });
        source.map(Found::Source).or((!is_load).then_some(Found::Clobbered))
    }
}
