//! Finds the bytes of an `alloca` that each instruction accesses.

use lanewright_ir::{Context, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use smallvec::SmallVec;

/// Aggregates with more scalars than this are not taken apart.
const MAX_LEAVES: u64 = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Load(Type),
    Store(Type),
    Fill,
    CopyTo,
    CopyFrom,
}

#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub start: u64,
    pub end: u64,
    pub kind: Kind,
    pub inst: Inst,
}

#[derive(Default)]
pub(super) struct Uses {
    pub slices: Vec<Slice>,
    pub lifetime_markers: Vec<Inst>,
    /// Each comes after the one that it is derived from.
    pub pointers: Vec<Inst>,
}

fn leaf_count(cx: &Context, ty: Type) -> u64 {
    match (cx.fields(ty), cx.member_count(ty).filter(|_| cx.is_aggregate(ty))) {
        (Some(fields), _) => fields
            .iter()
            .try_fold(1, |sum, &field| (sum <= MAX_LEAVES).then(|| sum + leaf_count(cx, field)))
            .unwrap_or(2 * MAX_LEAVES),
        (None, Some(count)) => {
            count.saturating_mul(cx.member_type(ty, 0).map_or(1, |element| leaf_count(cx, element))).min(2 * MAX_LEAVES)
        }
        (None, None) => 1,
    }
}

pub(super) fn can_unpack(cx: &Context, ty: Type) -> bool {
    cx.fixed_size(ty).is_some() && leaf_count(cx, ty) <= MAX_LEAVES
}

/// Makes a load or a store of an aggregate one for each member.
fn unpack(f: &mut Editor, inst: Inst) {
    let (cx, operands) = (f.cx, SmallVec::<[Value; 2]>::from(f.operands(inst)));
    let (Op::Load(access) | Op::Store(access)) = f.op(inst) else { return };
    let (pointer, stored) = (operands[operands.len() - 1], (operands.len() == 2).then(|| operands[0]));
    let ty = f.type_of(stored.unwrap_or(inst.into()));
    let mut result = cx.poison(ty).into();
    let mut b = f.before(inst);
    for index in 0..cx.member_count(ty).unwrap_or(0) {
        let (offset, member) = (cx.member_offset(ty, index), cx.member_type(ty, index).expect("a member"));
        let (address, align) = (b.offset(Flags::INBOUNDS, pointer, offset as i64), access.align.at_offset(offset));
        if let Some(stored) = stored {
            let value = b.extract_value(stored, &[index as u32]);
            b.store(value, address, align);
        } else {
            let value = b.load(member, address, align);
            result = b.insert_value(result, value, &[index as u32]);
        }
    }
    f.body.replace(inst, result);
}

/// Makes a masked access a plain one and a `select`, as nothing else can see this memory.
fn unmask(f: &mut Editor, inst: Inst) {
    let &[first, second, third] = f.operands(inst) else { return };
    let is_load = f.op(inst).intrinsic() == Some(Intrinsic::MaskedLoad);
    let (align, ty) = (f.argument_align(inst, usize::from(!is_load)), f.type_of(if is_load { third } else { first }));
    let mut b = f.before(inst);
    let old = b.load(ty, if is_load { first } else { second }, align);
    if is_load {
        let value = b.select(second, old, third);
        f.body.replace_uses(inst, value);
    } else {
        let value = b.select(third, first, old);
        b.store(value, second, align);
    }
    f.body.erase(inst);
}

/// Whether all that is done with a choice among pointers is to load through it, and each choice can be loaded early.
fn can_load_early(f: &Editor, choice: Inst) -> bool {
    let arms = &f.operands(choice)[usize::from(f.op(choice) == Op::Select)..];
    let is_undisturbed = |load: Inst| {
        let between = f.insts(f.block_of(choice)).take(32).take_while(|&inst| !f.view().memory_effect(inst).writes());
        let jumps = f.targets(choice).iter().all(|&from| matches!(f.op(f.terminator(from)), Op::Br | Op::CondBr));
        !f.is_phi(choice) || (jumps && { between }.any(|inst| inst == load))
    };
    f.users(choice).all(|user| {
        let (Op::Load(access), Some(size)) = (f.op(user), f.cx.fixed_size(f.type_of(user))) else { return false };
        access.is_plain()
            && is_undisturbed(user)
            && arms.iter().all(|&arm| f.view().is_dereferenceable(arm, size, access.align))
    })
}

fn load_early(f: &mut Editor, choice: Inst) {
    for load in f.users(choice).collect::<Vec<_>>() {
        let (Op::Load(access), ty) = (f.op(load), f.type_of(load)) else { continue };
        let value = if let (Op::Select, &[condition, first, second]) = (f.op(choice), f.operands(choice)) {
            let mut b = f.before(load);
            let [first, second] = [first, second].map(|arm| b.load(ty, arm, access.align));
            b.select(condition, first, second)
        } else {
            let (block, incoming) = (f.block_of(choice), f.incoming(choice).collect::<Vec<_>>());
            let phi = f.at_end(block).phi(block, ty, &[]);
            for (from, pointer) in incoming {
                let value =
                    f.incoming_from(phi, from).unwrap_or_else(|| f.before_end(from).load(ty, pointer, access.align));
                f.body.add_entry(phi, from, value);
            }
            phi.into()
        };
        f.body.replace(load, value);
    }
    f.body.erase(choice);
}

type Preparation = fn(&mut Editor, Inst);

/// Nothing if the address escapes, or if some access is not at a known place inside the `alloca`.
fn scan(f: &Editor, alloca: Inst, to_prepare: &mut Vec<(Inst, Preparation)>) -> Option<Uses> {
    use Intrinsic::*;
    let size = f.view().object_size(alloca.into())?;
    let (mut uses, mut work) = (Uses::default(), vec![(alloca, 0i64)]);
    while let Some((pointer, offset)) = work.pop() {
        for at in f.uses(pointer) {
            let (inst, operands) = (at.user, f.operands(at.user));
            let length = || u64::try_from(f.cx.as_int(operands[2])?).ok();
            let (kind, length) = match (f.op(inst), at.index) {
                _ if f.view().is_volatile(inst) => return None,
                (Op::Gep(element), 0) if f.cx.is_pointer(f.type_of(inst)) => {
                    work.push((inst, offset.checked_add(f.cx.gep_offset(element, operands[1..].iter().copied())?)?));
                    uses.pointers.push(inst);
                    continue;
                }
                (Op::Intrinsic(LifetimeStart | LifetimeEnd, _), _) => {
                    uses.lifetime_markers.push(inst);
                    continue;
                }
                (Op::Select | Op::Phi, _) if can_load_early(f, inst) => {
                    to_prepare.push((inst, load_early));
                    continue;
                }
                (Op::Load(_) | Op::Intrinsic(MaskedLoad, _), 0) => {
                    (Kind::Load(f.type_of(inst)), f.cx.fixed_size(f.type_of(inst))?)
                }
                (Op::Store(_) | Op::Intrinsic(MaskedStore, _), 1) => {
                    (Kind::Store(f.type_of(operands[0])), f.cx.fixed_size(f.type_of(operands[0]))?)
                }
                (Op::Intrinsic(Memset, _), 0) => (Kind::Fill, length()?),
                (Op::Intrinsic(Memcpy | Memmove, _), 0) => (Kind::CopyTo, length()?),
                (Op::Intrinsic(Memcpy | Memmove, _), 1) => (Kind::CopyFrom, length()?),
                _ => return None,
            };
            let start = u64::try_from(offset).ok()?;
            uses.slices.push(Slice { start, end: start.checked_add(length).filter(|&end| end <= size)?, kind, inst });
            match kind {
                Kind::Load(ty) | Kind::Store(ty) if f.cx.is_aggregate(ty) => {
                    to_prepare.push(can_unpack(f.cx, ty).then_some((inst, unpack as Preparation))?)
                }
                Kind::Load(_) | Kind::Store(_) if f.op(inst).call().is_some() => to_prepare.push((inst, unmask)),
                Kind::CopyTo if f.view().strip_offsets(operands[1]).0 == alloca.into() => {
                    // A copy within the `alloca` is rewritten once for each side, which is right only if they are apart.
                    (f.view().strip_offsets(operands[1]).1.abs_diff(offset) >= length && length > 0).then_some(())?;
                    to_prepare.push((inst, copy_through_temporary));
                }
                _ => {}
            }
        }
    }
    Some(uses)
}

fn copy_through_temporary(f: &mut Editor, copy: Inst) {
    let &[to, from, length, _] = f.operands(copy) else { return };
    let (aligns, cx) = ([0, 1].map(|index| f.argument_align(copy, index)), f.cx);
    let mut b = f.before(copy);
    let temporary = b.entry_alloca(cx.array_type(Type::I8, cx.as_int(length).unwrap_or(0) as u64), aligns[1]);
    b.memcpy((temporary, aligns[1]), (from, aligns[1]), length);
    b.memcpy((to, aligns[0]), (temporary, aligns[1]), length);
    f.body.erase(copy);
}

/// The uses of an `alloca`, once those that are not plain loads, stores, fills and copies have been made so.
pub(super) fn collect(f: &mut Editor, alloca: Inst) -> Option<Uses> {
    if !matches!(f.op(alloca), Op::Alloca { inalloca: false, swifterror: false, .. }) {
        return None;
    }
    loop {
        let mut to_prepare = Vec::new();
        let uses = scan(f, alloca, &mut to_prepare)?;
        if to_prepare.is_empty() {
            return Some(uses);
        }
        for (inst, prepare) in to_prepare {
            if f.is_placed(inst) {
                prepare(f, inst);
            }
        }
    }
}
