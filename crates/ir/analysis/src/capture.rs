//! Capture tracking: whether a pointer can be reached other than through the values derived from it.

use crate::View;
use lanewright_ir::{AttrKind, Block, Captures, CastOp, Effect, Entity, Flags, Inst, Op, Use, Value};
use rustc_hash::FxHashSet;

const MAX_USES: usize = 4000;
const MAX_OFFSETS: usize = 8;
const MAX_BLOCKS_AFTER_ESCAPE: usize = 128;

/// The bit of `provenance` that `read_provenance` lacks.
const WRITE_PROVENANCE: Captures = Captures(0x88);

fn all_if(captures: bool) -> Captures {
    if captures { Captures::ALL } else { Captures::NONE }
}

/// The blocks in which an object may have escaped.
pub(crate) struct Escapes {
    blocks: FxHashSet<Block>,
    /// Nothing is known of the blocks that were made later.
    block_bound: usize,
}

impl Escapes {
    /// Nothing if that is in many.
    pub(crate) fn of(f: View, object: Value) -> Option<Escapes> {
        let (mut work, mut blocks) = (Vec::new(), FxHashSet::default());
        blocks.reserve(f.block_bound().min(MAX_BLOCKS_AFTER_ESCAPE));
        let has_too_many = f.find_escape(object, |by| {
            work.extend((f.op(by) != Op::Ret).then(|| f.block_of(by)));
            work.len() > MAX_BLOCKS_AFTER_ESCAPE
        });
        while let Some(block) = work.pop() {
            if blocks.len() + f.successors(block).len() > MAX_BLOCKS_AFTER_ESCAPE {
                return None;
            }
            if blocks.insert(block) {
                work.extend(f.successors(block));
            }
        }
        (!has_too_many).then_some(Escapes { blocks, block_bound: f.block_bound() })
    }

    pub(crate) fn may_precede(&self, block: Block) -> bool {
        block.index() >= self.block_bound || self.blocks.contains(&block)
    }
}

impl View<'_> {
    /// Whether a call may keep or return anything of its operand `index`, but for whether an object's address is null.
    pub fn call_captures(self, call: Inst, index: usize) -> bool {
        let (captured, pointer) = (self.captured_by_call(call, index), self.operand(call, index));
        let is_harmless = || captured | Captures::NULLNESS == Captures::NULLNESS && self.is_within_local(pointer);
        captured != Captures::NONE && !is_harmless()
    }

    /// Whether the pointer is an `alloca`, or reached from one in bounds.
    fn is_within_local(self, pointer: Value) -> bool {
        let base =
            |pointer: &Value| Some(self.operand(pointer.as_inst().filter(|&inst| self.steps_in_bounds(inst))?, 0));
        std::iter::successors(Some(pointer), base).take(MAX_OFFSETS).any(|object| self.is_never_null_local(object))
    }

    fn is_never_null_local(self, pointer: Value) -> bool {
        self.is_alloca(pointer) && self.null_is_invalid(pointer)
    }

    fn null_is_invalid(self, pointer: Value) -> bool {
        self.cx.address_space(self.type_of(pointer)) == Some(0) && !self.has_attr(AttrKind::NullPointerIsValid)
    }

    /// Whether this is an offset that is null exactly when its base is.
    fn steps_in_bounds(self, inst: Inst) -> bool {
        matches!(self.op(inst), Op::Gep(_))
            && self.flags(inst).has(Flags::INBOUNDS)
            && self.null_is_invalid(inst.into())
    }

    /// Whether the pointer that a call is given as operand `index` is written through, by it or by anything later.
    pub fn call_may_write_through(self, call: Inst, index: usize) -> bool {
        self.captured_by_call(call, index) & WRITE_PROVENANCE != Captures::NONE
            || (self.memory_effect(call) & self.argument_effect(call, index)).writes()
    }

    fn captured_by_call(self, call: Inst, index: usize) -> Captures {
        if let Some(intrinsic) = self.op(call).intrinsic() {
            use lanewright_ir::Intrinsic::*;
            return all_if(match intrinsic {
                MaskedStore | Scatter => index == 0,
                MaskedLoad | Gather => index == 2,
                _ => intrinsic.effect() == Effect::Pure || self.is_volatile(call),
            });
        }
        if index >= self.call_arguments(call).len() {
            return all_if(index + 1 != self.operands(call).len());
        }
        let allowed = |attrs| match self.cx.int_attr(attrs, AttrKind::Captures) {
            Some(components) => Captures(components),
            None => all_if(!self.cx.has_attr(attrs, AttrKind::ByVal)),
        };
        let [site, callee] = self.call_attrs(call, |list| list.parameter(index)).map(allowed);
        site & callee
    }

    /// Calls `visit` with each instruction that captures anything of `pointer`, until it returns true, and says whether
    /// it did. True also if there are too many uses to look at.
    pub fn find_capture(self, pointer: Value, mut visit: impl FnMut(Inst) -> bool) -> bool {
        self.walk_captures(pointer, |at, _| visit(at.user))
    }

    /// Like [`find_capture`](Self::find_capture), but calls and tests for null that learn only the address do not count.
    pub fn find_escape(self, pointer: Value, mut visit: impl FnMut(Inst) -> bool) -> bool {
        self.walk_captures(pointer, |at, captured| captured & Captures::PROVENANCE != Captures::NONE && visit(at.user))
    }

    /// The value of `captures` for an argument: nothing, its address, only whether that is null, or everything.
    /// `hands_back` picks the uses that pass it to the same parameter again.
    pub fn captured_components(self, pointer: Value, hands_back: impl Fn(Use) -> bool) -> Captures {
        let (mut found, mut has_moved) = (Captures::NONE, false);
        let escapes = self.walk_captures(pointer, |at, captured| {
            if hands_back(at) {
                has_moved |= self.operand(at.user, at.index) != pointer;
                return false;
            }
            found = found | captured;
            captured & Captures::PROVENANCE != Captures::NONE
        });
        // A test of the moved pointer for null tells the address.
        if has_moved && found != Captures::NONE {
            found = found | Captures::ADDRESS;
        }
        let covers = |set: &Captures| *set | found == *set && !escapes;
        [Captures::NONE, Captures::NULLNESS, Captures::ADDRESS].into_iter().find(covers).unwrap_or(Captures::ALL)
    }

    fn walk_captures(self, pointer: Value, mut visit: impl FnMut(Use, Captures) -> bool) -> bool {
        // With each value, whether it may have left the object. Comparing such a one with null can reveal any address.
        let (mut work, mut merges, mut budget) = (vec![(pointer, false)], FxHashSet::default(), MAX_USES);
        while let Some((value, may_stray)) = work.pop() {
            for at in self.uses(value) {
                budget -= 1;
                let mut captured = match self.op(at.user) {
                    _ if budget == 0 => return true,
                    Op::Load(access) => all_if(access.volatile),
                    Op::Store(access) => all_if(at.index == 0 || access.volatile),
                    Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => all_if(at.index != 0 || access.volatile),
                    Op::VaArg => continue,
                    Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                        work.push((at.user.into(), may_stray || !self.steps_in_bounds(at.user)));
                        continue;
                    }
                    Op::Phi | Op::Select => {
                        let merged = (Value::from(at.user), may_stray);
                        work.extend(merges.insert(merged).then_some(merged));
                        continue;
                    }
                    Op::ICmp(pred) if self.cx.is_zero(self.operand(at.user, 1 - at.index)) => {
                        if pred.is_signed() {
                            Captures::ADDRESS
                        } else {
                            Captures::NULLNESS
                        }
                    }
                    op if op.call().is_some() => self.captured_by_call(at.user, at.index),
                    _ => Captures::ALL,
                };
                if captured == Captures::NONE {
                    continue;
                }
                if may_stray && captured & Captures::NULLNESS != Captures::NONE {
                    captured = captured | Captures::ADDRESS;
                }
                let is_known = captured | Captures::NULLNESS == Captures::NULLNESS && self.is_never_null_local(pointer);
                if !is_known && visit(at, captured) {
                    return true;
                }
            }
        }
        false
    }
}
