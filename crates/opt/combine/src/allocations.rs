//! Removes memory, on the stack or on the heap, that is only written, or that is only a copy of a constant.

use crate::combiner::Change;
use crate::simplify::constant_contents;
use lanewright_ir::{Align, Inst, IntPred, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;

/// What is done with a block of memory.
#[derive(Default)]
struct Uses {
    writers: Vec<Inst>,
    /// Lifetime markers, and the calls that free it.
    markers: Vec<Inst>,
    /// Comparisons of its address with null, each with its answer.
    tests: Vec<(Inst, Option<Value>)>,
    is_read: bool,
    /// The greatest alignment that a reader relies on, unless one may rely on all that there is.
    needed_align: Option<Align>,
}

impl Uses {
    fn add_reader(&mut self, align: Option<Align>) {
        self.needed_align = if self.is_read { self.needed_align.zip(align).map(|(a, b)| a.max(b)) } else { align };
        self.is_read = true;
    }
}

fn only_reads(f: &Editor, call: Inst, index: usize) -> bool {
    let view = f.view();
    index < f.call_arguments(call).len()
        && !view.call_captures(call, index)
        && !view.call_may_write_through(call, index)
}

/// Nothing if the address is used in any other way, or the memory is read and also written twice.
fn find_uses(f: &Editor, start: Inst, frees: impl Fn(Inst) -> bool) -> Option<Uses> {
    use Intrinsic::*;
    let is_on_heap = matches!(f.op(start), Op::Call(_));
    let (mut pointers, mut uses) = (smallvec::SmallVec::<[Inst; 8]>::from_slice(&[start]), Uses::default());
    while let Some(pointer) = pointers.pop() {
        for at in f.uses(pointer) {
            match (f.op(at.user), at.index) {
                _ if f.view().is_volatile(at.user) => return None,
                (Op::Gep(_), 0) => pointers.push(at.user),
                (Op::Intrinsic(LifetimeStart | LifetimeEnd, _), _) => uses.markers.push(at.user),
                (Op::Store(access), 1) if !access.ordering.is_ordered() => uses.writers.push(at.user),
                (Op::Intrinsic(MaskedStore | Scatter, _), 1) | (Op::Intrinsic(Memcpy | Memmove | Memset, _), 0) => {
                    uses.writers.push(at.user);
                }
                (Op::Load(access), 0) => uses.add_reader(Some(access.align)),
                (Op::Intrinsic(MaskedLoad | Gather, _), 0) | (Op::Intrinsic(Memcpy, _), 1) => uses.add_reader(None),
                (Op::ICmp(pred), 0)
                    if pointer == start && pred.is_equality() && f.cx.is_zero(f.operand(at.user, 1)) =>
                {
                    uses.tests.push((at.user, Some(f.cx.bool(pred == IntPred::Ne).into())));
                }
                (Op::Call(_), _) if pointer == start && f.is_unused(at.user) && frees(at.user) => {
                    uses.markers.push(at.user);
                }
                (Op::Call(_) | Op::Invoke(_), index) if !is_on_heap && only_reads(f, at.user, index) => {
                    uses.add_reader(f.view().library_call(at.user).map(|_| f.argument_align(at.user, index)));
                }
                _ => return None,
            }
            if uses.is_read && (is_on_heap || uses.writers.len() > 1) {
                return None;
            }
        }
    }
    Some(uses)
}

pub(crate) fn unread(f: &mut Editor, inst: Inst) -> Option<Change> {
    let view = f.view();
    let uses = match f.op(inst) {
        Op::Alloca { .. } => find_uses(f, inst, |_| false).filter(|uses| uses.tests.is_empty())?,
        _ if f.type_of(inst) != Type::PTR => return None,
        _ => {
            // Most pointers soon meet another use, so the slower questions come last.
            let family = std::cell::LazyCell::new(|| view.allocation(inst)?.family);
            let frees = |call| family.is_some_and(|family| view.freed_pointer(call) == Some((inst.into(), family)));
            // An allocation that may fail for its alignment is not one that always succeeds.
            let may_be_refused = || view.library_call(inst).is_some_and(|row| row.name.contains("align"));
            find_uses(f, inst, frees).filter(|uses| family.is_some() && (uses.tests.is_empty() || !may_be_refused()))?
        }
    };
    let replacement = if uses.is_read { copied_constant(f, inst, &uses)? } else { f.poison_like(inst) };
    let mut removed = uses.tests;
    removed.extend(uses.writers.into_iter().chain(uses.markers).map(|user| (user, None)));
    removed.push((inst, Some(replacement)));
    Some(Change::Remove(removed))
}

/// The constant global that the one writer fills the whole of `alloca` from, if it can take its place.
fn copied_constant(f: &Editor, alloca: Inst, uses: &Uses) -> Option<Value> {
    let (view, Op::Alloca { align, .. }) = (f.view(), f.op(alloca)) else { return None };
    let (copy, align) = (*uses.writers.first()?, uses.needed_align.map_or(align, |needed| needed.min(align)));
    let &[destination, source, ..] = view.as_intrinsic(copy.into(), Intrinsic::Memcpy)? else { return None };
    constant_contents(view, source)?;
    let fits = view.is_dereferenceable(source, view.object_size(alloca.into())?, align);
    (destination == alloca.into() && fits && f.type_of(source) == f.type_of(alloca)).then_some(source)
}
