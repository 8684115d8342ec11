//! `infer-address-spaces`: an access through a flat pointer is slower than one that names its address space.
//!
//! An optimistic fixpoint carries spaces from casts, kernel arguments and assumptions through address arithmetic, phis
//! and selects. That arithmetic is then done again in the space, and the accesses use the copies.

use crate::target::Gpu;
use lanewright_analysis::{DominatorTree, View};
use lanewright_ir::{
    AttrKind, CastOp, Constant, ConstantKind, Context, EntityMap, Flags, Inst, Intrinsic, Module, Op, Position, Type,
    Value, ValueKind,
};
use lanewright_transform::{Editor, Goal};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

const TO_SPACE: Op = Op::Cast(CastOp::AddrSpaceCast);

/// `None` fits any space: it is undefined, or not yet seen.
type Space = Option<u32>;

struct Inference {
    gpu: Gpu,
    dominators: Rc<DominatorTree>,
    /// The assumptions about each pointer.
    assumed: FxHashMap<Value, Vec<(Inst, u32)>>,
    spaces: EntityMap<Inst, Space>,
    /// A flat pointer's equal in a space.
    copies: FxHashMap<(Value, u32), Value>,
}

fn in_space(cx: &Context, ty: Type, space: u32) -> Type {
    cx.with_scalar(ty, cx.pointer_type(space))
}

/// The operands that an instruction computes its address from.
fn sources(f: View, inst: Inst) -> Option<Range<usize>> {
    match f.op(inst) {
        Op::Gep(_) | Op::Cast(CastOp::BitCast) => Some(0..1),
        Op::Select => Some(1..3),
        Op::Phi => Some(0..f.operands(inst).len()),
        _ => None,
    }
}

fn is_address_operand(op: Op, index: usize) -> bool {
    use Intrinsic::*;
    match op {
        Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => index == 0,
        Op::Store(_) | Op::Intrinsic(MaskedStore | Scatter, _) => index == 1,
        Op::Intrinsic(Memcpy | Memmove, _) => index < 2,
        Op::Intrinsic(Memset | MaskedLoad | Gather | Prefetch | ObjectSize | IsConstant, _) => index == 0,
        _ => false,
    }
}

impl Inference {
    fn is_flat(&self, f: View, value: Value) -> bool {
        f.cx.address_space(f.type_of(value)) == Some(self.gpu.flat())
    }

    /// The pointer that this one is a cast of, be it by way of an integer.
    fn uncast(&self, f: View, pointer: Value) -> Option<Value> {
        let step = |value: Value| match f.cx.lane_kind(value) {
            Some(ConstantKind::Expression { op, operands, .. }) if !f.cx.is_vector(f.type_of(value)) => {
                Some((*op, operands[0].into()))
            }
            _ => f.definition(value).and_then(|(op, operands)| Some((op, *operands.first()?))),
        };
        match step(pointer)? {
            (TO_SPACE, source) => Some(source),
            (Op::Cast(CastOp::IntToPtr), integer) => {
                let (Op::Cast(CastOp::PtrToInt), source) = step(integer)? else { return None };
                let space = f.cx.address_space(f.type_of(source)).filter(|&space| space != self.gpu.flat())?;
                let is_whole = f.cx.int_bits(f.type_of(integer)) == Some(f.cx.layout().pointer_bits(space));
                (is_whole && self.gpu.keeps_bits(space)).then_some(source)
            }
            _ => None,
        }
    }

    fn own_space(&self, f: View, pointer: Value) -> Space {
        if let Some(source) = self.uncast(f, pointer) {
            return f.cx.address_space(f.type_of(source));
        }
        match pointer.kind() {
            ValueKind::Inst(inst) => self.spaces[inst],
            ValueKind::Argument(_) => self.gpu.origin(f, pointer).or(Some(self.gpu.flat())),
            ValueKind::Constant(constant) => match f.cx.constant_kind(constant) {
                ConstantKind::Undef | ConstantKind::Poison => None,
                ConstantKind::Expression { op: Op::Gep(_), operands, .. } => self.own_space(f, operands[0].into()),
                _ => Some(self.gpu.flat()),
            },
        }
    }

    /// Of a flat pointer, where `user` is.
    fn space_at(&self, f: View, pointer: Value, user: Inst) -> Space {
        let holds = |&&(assume, _): &&(Inst, u32)| match (f.block_of(assume), f.block_of(user)) {
            (above, below) if above != below => self.dominators.dominates(above, below),
            _ => std::iter::successors(Some(assume), |&inst| f.next_inst(inst)).any(|inst| inst == user),
        };
        let own = self.own_space(f, pointer);
        let assumed = self.assumed.get(&pointer).filter(|_| own == Some(self.gpu.flat()) && !f.is_phi(user));
        assumed.and_then(|list| list.iter().find(holds)).map_or(own, |found| Some(found.1))
    }

    /// A mask leaves a pointer in its space, if the space is one with the flat addresses or the mask keeps the window.
    fn masked(&self, f: View, call: Inst) -> Option<Space> {
        let name = f.cx.name_bytes(f.globals[f.called_function(call)?].name);
        let (true, &[pointer, mask]) = (name.starts_with(b"llvm.ptrmask."), f.call_arguments(call)) else {
            return None;
        };
        let space = self.space_at(f, pointer, call);
        let keeps_window = self.gpu == Gpu::Amd && f.known_bits(mask).ones >> 32 == u64::from(u32::MAX);
        (keeps_window || space.is_none_or(|space| self.gpu.keeps_bits(space))).then_some(space)
    }

    fn join(&self, first: Space, second: Space) -> Space {
        if first.zip(second).is_some_and(|(a, b)| a != b) { Some(self.gpu.flat()) } else { first.or(second) }
    }

    fn computed(&self, f: View, inst: Inst) -> Space {
        let flat = Some(self.gpu.flat());
        match sources(f, inst) {
            _ if self.uncast(f, inst.into()).is_some() => self.own_space(f, inst.into()),
            Some(range) => {
                // Casts keep null null, so it fits the space of the other choices.
                let is_choice = range.len() > 1;
                let operands = || f.operands(inst)[range.clone()].iter().filter(|&&v| !(is_choice && f.cx.is_zero(v)));
                let reachable =
                    operands().filter(|v| v.as_inst().is_none_or(|i| self.dominators.is_reachable(f.block_of(i))));
                reachable.fold(None, |space, &operand| self.join(space, self.space_at(f, operand, inst)))
            }
            None if f.op(inst).is_terminator() => flat,
            None => self.masked(f, inst).unwrap_or_else(|| self.gpu.origin(f, inst.into()).or(flat)),
        }
    }

    fn solve(&mut self, f: View, pointers: &[Inst]) {
        let mut work: Vec<Inst> = pointers.iter().rev().copied().collect();
        // What still fits any space once all is settled is made of nulls alone, and stays flat.
        for settles in [false, true] {
            for &inst in pointers.iter().filter(|_| settles) {
                if self.spaces[inst].is_none() {
                    self.spaces[inst] = Some(self.gpu.flat());
                    work.extend(f.users(inst));
                }
            }
            while let Some(inst) = work.pop() {
                if self.is_flat(f, inst.into()) && self.dominators.is_reachable(f.block_of(inst)) {
                    let space = self.join(self.spaces[inst], self.computed(f, inst));
                    if std::mem::replace(&mut self.spaces[inst], space) != space {
                        work.extend(f.users(inst));
                    }
                }
            }
        }
    }

    fn constant_in(&self, f: View, constant: Constant, space: u32) -> Constant {
        let (cx, ty) = (f.cx, in_space(f.cx, f.cx.constant_type(constant), space));
        match cx.constant_kind(constant) {
            ConstantKind::Undef | ConstantKind::Poison => cx.constant(ty, cx.constant_kind(constant).clone()),
            ConstantKind::Expression { op: op @ Op::Gep(_), flags, operands, .. } => {
                let operands = [&[self.constant_in(f, operands[0], space)], &operands[1..]].concat();
                cx.expression(*op, *flags, ty, &operands)
            }
            _ => cx.expression(TO_SPACE, Flags::NONE, ty, &[constant]),
        }
    }

    /// The pointer in the space that it is known to be in at `user`.
    fn copy(&mut self, f: &mut Editor, pointer: Value, space: u32, user: Inst) -> Value {
        let ty = in_space(f.cx, f.type_of(pointer), space);
        if let Some(source) = self.uncast(f.view(), pointer).filter(|&source| f.type_of(source) == ty) {
            return source;
        }
        match pointer.kind() {
            ValueKind::Constant(constant) => return self.constant_in(f.view(), constant, space).into(),
            ValueKind::Inst(inst) if !self.dominators.is_reachable(f.block_of(inst)) => return f.cx.poison(ty).into(),
            _ => {}
        }
        if self.own_space(f.view(), pointer) != Some(space) {
            return f.before(user).insert(TO_SPACE, ty, &[pointer]).into();
        }
        *self.copies.entry((pointer, space)).or_insert_with(|| {
            let place = f.first_point_after(pointer).expect("an argument, or no terminator");
            f.before(place).insert(TO_SPACE, ty, &[pointer]).into()
        })
    }

    fn specific(&self, f: View, pointer: Value, user: Inst) -> Space {
        self.is_flat(f, pointer).then(|| self.space_at(f, pointer, user))?.filter(|&space| space != self.gpu.flat())
    }

    /// Gives each instruction with its copy.
    fn copy_arithmetic(&mut self, f: &mut Editor, pointers: &[Inst]) -> Vec<(Inst, Inst)> {
        let mut pairs = Vec::new();
        for &inst in pointers {
            if let Some(space) =
                self.spaces[inst].filter(|&space| space != self.gpu.flat() && sources(f.view(), inst).is_some())
            {
                let (operands, targets) = (f.operands(inst).to_vec(), f.targets(inst).to_vec());
                let copy = f.body.create_like(None, inst, &operands);
                f.body.set_type(copy, in_space(f.cx, f.type_of(inst), space));
                f.body.place(copy, Position::Before(inst));
                if !targets.is_empty() {
                    f.body.set_targets(copy, &targets);
                }
                self.copies.insert((inst.into(), space), copy.into());
                pairs.push((inst, copy));
            }
        }
        for &(inst, copy) in &pairs {
            for (index, space) in
                sources(f.view(), inst).into_iter().flatten().zip(self.spaces[inst].into_iter().cycle())
            {
                let operand = self.copy(f, f.operand(inst, index), space, copy);
                f.body.set_operand(copy, index, operand);
            }
        }
        pairs
    }

    fn rewrite_user(&mut self, f: &mut Editor, user: Inst) {
        let (op, operands) = (f.op(user), f.operands(user).to_vec());
        for (index, &pointer) in operands.iter().enumerate() {
            let Some(space) = self.specific(f.view(), pointer, user) else { continue };
            if is_address_operand(op, index) && (!f.view().is_volatile(user) || self.gpu.has_volatile_access(space)) {
                let copy = self.copy(f, pointer, space, user);
                f.body.set_operand(user, index, copy);
                if let Some(call) = op.call() {
                    // In a space of its own, address 0 may be a real one.
                    let call = f.cx.edit_call(f.op(user).call().unwrap_or(call), |info| {
                        info.attrs
                            .set_parameter(index, f.cx.without_attrs(info.attrs.parameter(index), &[AttrKind::NonNull]))
                    });
                    f.body.set_op(user, op.with_call(call));
                }
            } else if op == TO_SPACE && f.cx.address_space(f.type_of(user)) == Some(space) {
                let copy = self.copy(f, pointer, space, user);
                if copy != user.into() {
                    f.body.replace_uses(user, copy);
                }
            } else if let Op::ICmp(pred) = op {
                let other = operands[1 - index];
                let fits = self.space_at(f.view(), other, user).is_none_or(|own| own == space) || f.cx.is_zero(other);
                if fits && (pred.is_equality() || self.gpu.keeps_bits(space) || !f.cx.is_zero(other)) {
                    let copies = [0, 1].map(|side| self.copy(f, operands[side], space, user));
                    return f.body.set_operands(user, &copies);
                }
            }
        }
    }
}

/// Erases those of the instructions that only others of them use.
fn erase_unneeded(f: &mut Editor, candidates: &[Inst]) {
    let mut is_unneeded: EntityMap<Inst, bool> = EntityMap::default();
    candidates.iter().for_each(|&inst| is_unneeded[inst] = true);
    let mut work: Vec<Inst> =
        candidates.iter().copied().filter(|&inst| f.users(inst).any(|user| !is_unneeded[user])).collect();
    while let Some(inst) = work.pop() {
        if std::mem::take(&mut is_unneeded[inst]) {
            work.extend(f.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
    for &inst in candidates.iter().filter(|&&inst| is_unneeded[inst]) {
        f.body.replace(inst, f.poison_like(inst));
    }
}

fn infer(f: &mut Editor, gpu: Gpu) {
    let (assumed, spaces, copies) = Default::default();
    let mut inference = Inference { gpu, dominators: f.dominators(), assumed, spaces, copies };
    let insts: Vec<Inst> = inference.dominators.order().iter().flat_map(|&block| f.insts(block)).collect();
    for &assume in insts.iter().filter(|&&inst| f.op(inst).intrinsic() == Some(Intrinsic::Assume)) {
        if let Some((pointer, space)) = gpu.implied_by(f.view(), f.operand(assume, 0)) {
            inference.assumed.entry(pointer).or_default().push((assume, space));
        }
    }
    let pointers: Vec<Inst> = insts.iter().copied().filter(|&inst| inference.is_flat(f.view(), inst.into())).collect();
    inference.solve(f.view(), &pointers);
    let pairs = inference.copy_arithmetic(f, &pointers);
    insts.iter().for_each(|&user| inference.rewrite_user(f, user));
    let mut candidates: Vec<Inst> = f.all_insts().filter(|&inst| f.op(inst) == TO_SPACE).collect();
    candidates.extend(pairs.iter().flat_map(|pair| [pair.0, pair.1]));
    erase_unneeded(f, &candidates);
    // Where both are left, a cast of the copy is cheaper than the flat arithmetic.
    for &(inst, copy) in &pairs {
        if let Some(place) =
            (f.is_placed(inst) && f.is_placed(copy)).then(|| f.first_point_after(copy.into())).flatten()
        {
            let ty = f.type_of(inst);
            let cast = f.before(place).insert(TO_SPACE, ty, &[copy.into()]);
            f.body.replace(inst, cast);
            candidates.push(cast);
        }
    }
    candidates.retain(|&inst| f.is_placed(inst));
    erase_unneeded(f, &candidates);
}

/// With `default_is_flat`, space 0 holds all others on a target that is no GPU too.
pub fn infer_address_spaces(module: &mut Module, default_is_flat: bool) {
    let Some(gpu) = Gpu::of(&module.triple).or(default_is_flat.then_some(Gpu::Unknown)) else { return };
    for (id, body) in module.bodies.iter_mut() {
        let mut f = Editor::new(&module.cx, &module.globals, id, body, &module.triple, Goal::Speed);
        if !f.view().has_attr(AttrKind::OptNone) {
            infer(&mut f, gpu);
        }
    }
}
