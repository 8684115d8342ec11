//! Alias analysis: whether two accesses overlap, and what an instruction may do to a place.
//!
//! An answer holds where each SSA value in the two addresses means one and the same evaluation. A caller that looks
//! across a back edge must first see to that.

use crate::capture::Escapes;
use crate::choices::Choices;
use crate::offsets::{compare_offsets, starts_past};
use crate::type_alias::{is_immutable, metadata_separates};
use crate::{Address, View};
use lanewright_ir::{
    Attachments, AttrKind, GlobalKind, Inst, Intrinsic, MemoryEffects, ModRef, Name, Op, Ordering, Tail, Type, Value,
    ValueKind,
};
use rustc_hash::FxHashMap;

/// How many of a loop's instructions are searched for a declaration of a scope.
const MAX_SCOPE_SCAN: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    No,
    May,
    /// They overlap, and the first starts this many bytes after the second.
    At(i64),
}

/// Some bytes of memory.
#[derive(Clone, Debug)]
pub struct Place {
    pub address: Address,
    /// An upper bound. Without one, the bytes may also lie before the address.
    pub size: Option<u64>,
    /// Whether all `size` bytes are accessed.
    pub is_exact: bool,
    /// Whether the address is reached from its base in bounds of one object, so that its sum does not wrap.
    pub is_bounded: bool,
    pub object: Value,
    pub metadata: Attachments,
}

impl Place {
    fn has_scopes(&self, cx: &lanewright_ir::Context) -> bool {
        cx.attachment_items(self.metadata).iter().any(|item| item.0 == Name::ALIAS_SCOPE || item.0 == Name::NOALIAS)
    }

    /// The same as [`across_rounds`](Self::across_rounds), for one loop. Scopes hold for all its rounds unless it declares some.
    pub fn across_rounds_of(self, f: View, loops: &crate::LoopForest, id: crate::LoopId) -> Place {
        let declares = |inst| f.op(inst).intrinsic() == Some(lanewright_ir::Intrinsic::NoAliasScopeDecl);
        let may_declare = |(count, inst)| count == MAX_SCOPE_SCAN || declares(inst);
        if self.has_scopes(f.cx) && loops.insts(&f, id).enumerate().any(may_declare) {
            self.across_rounds(f.cx)
        } else {
            self
        }
    }

    /// Without the scopes, which may hold for one round of a loop only.
    pub fn across_rounds(self, cx: &lanewright_ir::Context) -> Place {
        if !self.has_scopes(cx) {
            return self;
        }
        let items = cx.attachment_items(self.metadata);
        Place { metadata: cx.attachments(items.iter().copied().filter(|item| item.0 == Name::TBAA)), ..self }
    }
}

impl View<'_> {
    pub fn place(self, pointer: Value, size: Option<u64>) -> Place {
        let (address, is_bounded) = self.bounded_address(pointer);
        let size = size.filter(|&size| size < 1 << 60 && self.cx.is_pointer(self.type_of(pointer)));
        Place {
            object: self.underlying_object(address.base),
            address,
            size,
            is_exact: true,
            is_bounded,
            metadata: Attachments::NONE,
        }
    }

    fn operand_place(self, inst: Inst, index: usize, size: Option<u64>, is_exact: bool) -> Option<Place> {
        Some(Place { metadata: self.attachments(inst), is_exact, ..self.place(self.operand(inst, index), size) })
    }

    /// The place of an access of a `ty`. That of a scalable vector has only a bound on its size.
    pub fn typed_place(self, pointer: Value, ty: Type) -> Place {
        let stated = || self.cx.int_attr(self.info().attrs.function, AttrKind::VScaleRange).map(|range| range as u32);
        let greatest_vscale = || stated().filter(|&greatest| greatest != 0).unwrap_or(u32::MAX).into();
        match self.cx.fixed_size(ty) {
            None if self.cx.is_vector(ty) => {
                Place { is_exact: false, ..self.place(pointer, self.cx.store_size(ty).checked_mul(greatest_vscale())) }
            }
            size => self.place(pointer, size),
        }
    }

    fn access_place(self, inst: Inst, pointer: Value, value: Value) -> Option<Place> {
        Some(Place { metadata: self.attachments(inst), ..self.typed_place(pointer, self.type_of(value)) })
    }

    /// Whether nothing changes what a load reads, in all the time that it could be read.
    pub fn is_invariant_load(self, load: Inst, place: &Place) -> bool {
        self.is_constant_object(place.object)
            || self.cx.attachment_items(self.attachments(load)).iter().any(|&(kind, node)| {
                kind == Name::INVARIANT_LOAD || (kind == Name::TBAA && is_immutable(self.cx, node))
            })
    }

    fn length(self, inst: Inst) -> Option<u64> {
        self.cx.as_int(self.operand(inst, 2))?.try_into().ok()
    }

    /// What a load of any kind, or a copy, reads.
    pub fn read_place(self, inst: Inst) -> Option<Place> {
        let size = || self.cx.fixed_size(self.type_of(inst));
        match self.op(inst) {
            Op::Load(_) => self.access_place(inst, self.operand(inst, 0), inst.into()),
            Op::Intrinsic(Intrinsic::MaskedLoad | Intrinsic::Gather, _) => self.operand_place(inst, 0, size(), false),
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) => {
                self.operand_place(inst, 1, self.length(inst), true)
            }
            _ => None,
        }
    }

    /// What a store of any kind, a copy, a fill or a lifetime marker writes.
    pub fn written_place(self, inst: Inst) -> Option<Place> {
        use Intrinsic::*;
        let size = || self.cx.fixed_size(self.type_of(self.operand(inst, 0)));
        match self.op(inst) {
            Op::Store(_) => self.access_place(inst, self.operand(inst, 1), self.operand(inst, 0)),
            Op::Intrinsic(MaskedStore | Scatter, _) => self.operand_place(inst, 1, size(), false),
            Op::Intrinsic(Memcpy | Memmove | Memset, _) => self.operand_place(inst, 0, self.length(inst), true),
            Op::Intrinsic(LifetimeStart | LifetimeEnd, _) => {
                self.operand_place(inst, 0, self.object_size(self.operand(inst, 0)), true)
            }
            _ => None,
        }
    }
}

/// Remembers which objects are captured. It stays right while no edit adds a capture.
#[derive(Default)]
pub struct Aliases {
    captured: FxHashMap<Value, bool>,
    /// Only where control follows the flow graph, which `setjmp` does not.
    escapes: Option<FxHashMap<Value, Option<Escapes>>>,
}

impl Aliases {
    /// For a function without calls that return twice. It also tells the code before an object escapes from that after.
    pub(crate) fn following_control() -> Aliases {
        Aliases { escapes: Some(FxHashMap::default()), ..Aliases::default() }
    }

    /// After an edit that may capture the object.
    pub fn forget(&mut self, object: Value) {
        self.captured.remove(&object);
        self.escapes.as_mut().and_then(|known| known.remove(&object));
    }

    /// Whether the object is local, and cannot have escaped when `inst` has run.
    fn is_private_at(&mut self, f: View, object: Value, inst: Inst) -> bool {
        self.is_private(f, object)
            || self.escapes.as_mut().filter(|_| f.is_local_object(object) && f.is_placed(inst)).is_some_and(|known| {
                let escapes = known.entry(object).or_insert_with(|| Escapes::of(f, object));
                escapes.as_ref().is_some_and(|escapes| !escapes.may_precede(f.block_of(inst)))
            })
    }

    /// Whether the object is local, and reached only through pointers derived from it here.
    pub fn is_private(&mut self, f: View, object: Value) -> bool {
        f.is_local_object(object)
            && !*self.captured.entry(object).or_insert_with(|| f.find_escape(object, |by| f.op(by) != Op::Ret))
    }

    pub fn alias(&mut self, f: View, first: &Place, second: &Place) -> Alias {
        if first.size == Some(0) || second.size == Some(0) {
            return Alias::No;
        }
        let by_address = if first.address.base == second.address.base {
            compare_offsets(f, first, second)
        } else if self.in_different_objects(f, first, second)
            || starts_past(f, first, second)
            || starts_past(f, second, first)
        {
            Alias::No
        } else {
            Alias::May
        };
        if by_address == Alias::May && metadata_separates(f.cx, first.metadata, second.metadata) {
            Alias::No
        } else {
            by_address
        }
    }

    fn in_different_objects(&mut self, f: View, first: &Place, second: &Place) -> bool {
        let too_small = |object: Value, access: &Place| {
            access.is_exact && f.object_size(object).zip(access.size).is_some_and(|(room, size)| room < size)
        };
        let mut differ = |a: Value, b: Value| {
            a != b && (self.excludes(f, a, b) || self.excludes(f, b, a) || too_small(a, second) || too_small(b, first))
        };
        if differ(first.object, second.object) {
            return true;
        }
        let merges = |object| matches!(f.definition(object), Some((Op::Phi | Op::Select, _)));
        if !merges(first.object) && !merges(second.object) {
            return false;
        }
        let Some((left, right)) = f.underlying_objects(first.object).zip(f.underlying_objects(second.object)) else {
            return false;
        };
        left.iter().all(|&a| right.iter().all(|&b| a == b || differ(a, b)))
            && (!left.iter().any(|object| right.contains(object)) || Choices::are_apart(self, f, first, second))
    }

    /// Whether what is known of `object` shows that `other`, a different value, does not point into it.
    pub(crate) fn excludes(&mut self, f: View, object: Value, other: Value) -> bool {
        let is_global = |value| {
            f.cx.as_global(value)
                .is_some_and(|id| matches!(f.globals[id].kind, GlobalKind::Variable(_) | GlobalKind::Function(_)))
        };
        if object.is_constant() {
            let is_null =
                || f.cx.is_zero(object) && f.type_of(object) == Type::PTR && !f.has_attr(AttrKind::NullPointerIsValid);
            let is_handed_over = || {
                other.as_argument().is_some()
                    || matches!(f.definition(other), Some((Op::Load(_) | Op::Call(_) | Op::Invoke(_), _)))
            };
            return f.cx.is_undef_or_poison(object)
                || (is_global(other) && (is_global(object) || is_null()))
                || (f.cx.as_global(object).is_some_and(|id| f.globals.is_unescaped(id)) && is_handed_over());
        }
        if !f.is_local_object(object) {
            return false;
        }
        match other.kind() {
            ValueKind::Argument(_) => true,
            // An address made from a number may be that of any object that has escaped.
            ValueKind::Constant(_) => is_global(other) || f.cx.is_zero(other) || self.is_private(f, object),
            ValueKind::Inst(_) if f.is_local_object(other) => true,
            ValueKind::Inst(inst) => {
                use lanewright_ir::CastOp::IntToPtr;
                matches!(
                    f.op(inst),
                    Op::Load(_) | Op::Call(_) | Op::Invoke(_) | Op::Cast(IntToPtr) | Op::ExtractValue(_)
                ) && self.is_private_at(f, object, inst)
            }
        }
    }

    /// What `inst` may do to `place`.
    pub fn effect_on(&mut self, f: View, inst: Inst, place: &Place) -> ModRef {
        let effect = f.memory_effect(inst);
        if effect == ModRef::NONE {
            return effect;
        }
        let limit = if f.is_constant_object(place.object) { ModRef::READ } else { ModRef::BOTH };
        let mut touching = |accessed: Option<Place>, effect: ModRef| match accessed {
            Some(accessed) if self.alias(f, &accessed, place) != Alias::No => effect,
            _ => ModRef::NONE,
        };
        let found = match f.op(inst) {
            Op::Load(access) if matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered) => {
                touching(f.read_place(inst), effect)
            }
            Op::Store(access) if matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered) => {
                touching(f.written_place(inst), effect)
            }
            Op::Intrinsic(Intrinsic::StackRestore, _) => effect,
            Op::Intrinsic(intrinsic, _) if intrinsic.effect() != lanewright_ir::Effect::Anything => {
                touching(f.read_place(inst), ModRef::READ) | touching(f.written_place(inst), ModRef::WRITE)
            }
            op if op.call().is_some() => self.call_effect_on(f, inst, place),
            _ => effect,
        };
        found & limit
    }

    fn call_effect_on(&mut self, f: View, call: Inst, place: &Place) -> ModRef {
        if f.metadata(call, Name::TBAA).is_none() && metadata_separates(f.cx, f.attachments(call), place.metadata) {
            return ModRef::NONE;
        }
        let effects = f.call_effects(call);
        let mut result = effects.at(MemoryEffects::OTHER);
        if !f.is_alloca(place.object) {
            result = result | effects.at(MemoryEffects::ERRNO);
        }
        if place.object == call.into() {
            return ModRef::BOTH;
        }
        let is_tail = f.call_info(call).is_some_and(|info| info.tail == Tail::Tail);
        let is_out_of_reach = (is_tail && f.is_alloca(place.object)) || self.is_private_at(f, place.object, call);
        if is_out_of_reach && !f.call_has(call, AttrKind::ReturnsTwice) {
            result = ModRef::NONE;
        }
        let on_arguments = effects.at(MemoryEffects::ARGUMENTS);
        for (index, &argument) in f.operands(call).iter().enumerate() {
            if result | on_arguments == result {
                break;
            }
            let is_pointer = f.cx.address_space(f.type_of(argument)).is_some();
            if is_pointer
                && f.callee(call) != Some(argument)
                && self.alias(f, &f.place(argument, None), place) != Alias::No
            {
                result = result | on_arguments & f.argument_effect(call, index);
            }
        }
        result
    }
}

impl View<'_> {
    /// What the attributes of a call's argument allow to be done through it.
    pub fn argument_effect(self, call: Inst, index: usize) -> ModRef {
        const LIMITS: [(AttrKind, ModRef); 4] = [
            (AttrKind::ByVal, ModRef::READ),
            (AttrKind::ReadNone, ModRef::NONE),
            (AttrKind::ReadOnly, ModRef::READ),
            (AttrKind::WriteOnly, ModRef::WRITE),
        ];
        let sets = self.call_attrs(call, |list| list.parameter(index));
        let found = LIMITS.iter().find(|limit| sets.iter().any(|&attrs| self.cx.has_attr(attrs, limit.0)));
        found.map_or(ModRef::BOTH, |limit| limit.1)
    }
}
