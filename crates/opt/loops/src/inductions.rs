//! `indvars`: removes the counters that only serve code after their loop, and makes a counter that is extended in its loop
//! as wide as its extensions, so that addresses step with it.

use crate::final_values::{ClosedForms, final_uses};
use lanewright_analysis::{DominatorTree, Extension, Factor, LoopForest, LoopId, Ranges, Recurrences};
use lanewright_ir::{BinOp, CastOp, Flags, Inst, IntPred, Op, Type, Value, int};
use lanewright_transform::{CountedLoop, Editor, Expander};
use rustc_hash::FxHashMap;

/// The operations between a counter and its extension.
const MAX_DEPTH: u32 = 5;
const MAX_USERS: usize = 64;

struct Widener<'a> {
    loops: &'a LoopForest,
    id: LoopId,
    extension: Extension,
    ty: Type,
    /// The extension of each narrow value, computed in the wide type.
    wide: FxHashMap<Value, Value>,
}

impl Widener<'_> {
    fn is_extension(&self, f: &Editor, inst: Inst) -> bool {
        match f.op(inst) {
            Op::Cast(CastOp::SExt) => self.extension == Extension::Signed,
            Op::Cast(CastOp::ZExt) => self.extension == Extension::Unsigned || f.flags(inst).has(Flags::NNEG),
            _ => false,
        }
    }

    /// Whether the operation gives the same when done on extended operands.
    fn commutes(&self, f: &Editor, inst: Inst) -> bool {
        match f.op(inst) {
            Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul) => f.flags(inst).has(self.extension.no_wrap()),
            Op::Binary(BinOp::Shl) => f.flags(inst).has(self.extension.no_wrap()) && f.operand(inst, 1).is_constant(),
            Op::Binary(BinOp::Or) => f.flags(inst).has(Flags::DISJOINT),
            _ => false,
        }
    }

    /// The type that the value is extended to in the loop, perhaps after some arithmetic.
    fn extended_type(&self, f: &Editor, value: Inst, depth: u32) -> Option<Type> {
        f.users(value).take(MAX_USERS).filter(|&user| self.loops.contains(self.id, f.block_of(user))).find_map(|user| {
            if self.is_extension(f, user) {
                return Some(f.type_of(user));
            }
            let has_invariant_side =
                f.operands(user).iter().any(|&operand| self.loops.is_invariant(f, self.id, operand));
            if depth > 0 && self.commutes(f, user) && has_invariant_side {
                self.extended_type(f, user, depth - 1)
            } else {
                None
            }
        })
    }

    fn operand(&mut self, f: &mut Editor, value: Value) -> Option<Value> {
        if !self.wide.contains_key(&value) && self.loops.is_invariant(f, self.id, value) {
            let mut b = f.before_end(self.loops.preheader(f, self.id)?);
            self.wide.insert(value, b.resize(value, self.ty, self.extension == Extension::Signed));
        }
        self.wide.get(&value).copied()
    }

    fn widen_users(&mut self, f: &mut Editor, narrow: Inst, depth: u32) {
        let wide = self.wide[&narrow.into()];
        for user in f.users(narrow).collect::<Vec<_>>() {
            if !f.is_placed(user) || self.wide.contains_key(&user.into()) {
                continue;
            }
            if self.is_extension(f, user) && f.type_of(user) == self.ty {
                f.body.replace(user, wide);
                continue;
            }
            let is_wanted = match f.op(user) {
                Op::ICmp(pred) => self.extension == Extension::Signed || !pred.is_signed(),
                _ => depth > 0 && self.commutes(f, user) && self.extended_type(f, user, depth - 1).is_some(),
            };
            if is_wanted
                && self.loops.contains(self.id, f.block_of(user))
                && let (Some(left), Some(right)) =
                    (self.operand(f, f.operand(user, 0)), self.operand(f, f.operand(user, 1)))
            {
                if let Op::Binary(op) = f.op(user) {
                    let op = if op == BinOp::Or { BinOp::Add } else { op };
                    let result = f.before(user).binary_with(op, self.extension.no_wrap(), left, right);
                    self.wide.insert(user.into(), result);
                    self.widen_users(f, user, depth - 1);
                } else {
                    f.body.set_operands(user, &[left, right]);
                }
            }
        }
    }
}

/// Says whether the phi was a counter that has this extension.
fn widen(f: &mut Editor, loops: &LoopForest, id: LoopId, phi: Inst, extension: Extension) -> bool {
    let mut widener = Widener { loops, id, extension, ty: Type::VOID, wide: FxHashMap::default() };
    let is_native =
        |ty: &Type| f.cx.int_bits(*ty).is_some_and(|bits| f.cx.layout().is_native_width(bits)) && !f.cx.is_vector(*ty);
    let Some(ty) = widener.extended_type(f, phi, MAX_DEPTH).filter(is_native) else { return false };
    let (mut recurrences, round, bits) =
        (Recurrences::in_loop(f.view(), loops, id), Factor::round(id), f.cx.size_in_bits(ty) as u32);
    let sum =
        recurrences.extended(phi.into(), extension, bits).filter(|sum| sum.has(round) && recurrences.is_regular(sum));
    let (Some(sum), Some((start, next)), Some(preheader), Some(latch), Some(point)) = (
        sum,
        loops.entries(f, id, phi),
        loops.preheader(f, id),
        loops.latch(f, id),
        f.insertion_point(loops[id].header),
    ) else {
        return false;
    };
    let Some(next) = next.as_inst().filter(|&next| !f.is_phi(next)) else { return false };
    widener.ty = ty;
    let (narrow, header, step) = (f.type_of(phi), loops[id].header, sum.step(round));
    let wide_start = widener.operand(f, start).expect("the start is invariant");
    // The wide counter stays within the narrow type until the narrow one would have been poison.
    let rises_from_zero = step.as_number() > Some(0) && f.view().is_non_negative(wide_start);
    let step = Expander::default().scalar(&mut f.before_end(preheader), &step);
    let wide_phi = f.at_end(header).phi(header, ty, &[(preheader, wide_start)]);
    let truncated = f.before(point).emit(Op::Cast(CastOp::Trunc), extension.no_wrap(), narrow, &[wide_phi.into()]);
    let wide_next =
        f.before(next).binary_with(BinOp::Add, Flags::NSW | Flags::NUW.when(rises_from_zero), wide_phi.into(), step);
    f.body.add_entry(wide_phi, latch, wide_next);
    widener.wide.extend([(phi.into(), wide_phi.into()), (next.into(), wide_next)]);
    for counter in [phi, next] {
        widener.widen_users(f, counter, MAX_DEPTH);
    }
    let truncated_next = f.before(next).cast(CastOp::Trunc, wide_next, narrow);
    f.body.replace(next, truncated_next);
    f.body.replace(phi, truncated);
    true
}

fn remove_idle_counters(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) {
    let is_inside = |user: &Inst| loops.contains(id, f.block_of(*user));
    let idle_pair = |phi: Inst| {
        let next = loops.entries(f, id, phi)?.1.as_inst().filter(is_inside)?;
        let is_idle = f.users(phi).filter(is_inside).eq([next]) && f.users(next).filter(is_inside).eq([phi]);
        Some([phi, next])
            .filter(|pair| is_idle && pair.iter().any(|&inst| final_uses(f, loops, id, inst).next().is_some()))
    };
    let mut forms = ClosedForms::new(loops, id);
    let idle: Vec<[Inst; 2]> = f
        .phis(loops[id].header)
        .filter_map(idle_pair)
        .filter(|pair| pair.iter().all(|&inst| forms.add(f, inst.into())))
        .collect();
    if idle.is_empty() {
        return;
    }
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id);
    let Some(counted) = counted.filter(|counted| counted.trips.is_exact()) else { return };
    forms.replace_final_uses(f, &counted);
    for [phi, next] in idle {
        f.body.replace(phi, f.poison_like(phi));
        f.erase_if_dead(next.into());
    }
}

/// After a known number of rounds a counter has gained a constant, and so may be a counter of the outer loop too.
fn replace_known_gains(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Option<()> {
    let outer = loops[loops[id].parent?].header;
    let counter = |phi: Inst| {
        let (start, next) = loops.entries(f, id, phi)?;
        let step = f.view().as_binary(next, BinOp::Add).filter(|sides| sides.0 == phi.into())?.1;
        let is_carried = start.as_inst().is_some_and(|start| f.is_phi(start) && f.block_of(start) == outer);
        Some((start, next.as_inst()?, f.cx.as_i64(step)?)).filter(|_| is_carried)
    };
    let counters = Some(Vec::from_iter(f.phis(loops[id].header).filter_map(counter))).filter(|all| !all.is_empty())?;
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id)?;
    let rounds = i128::from(counted.constant_back_edges().filter(|_| counted.trips.is_exact())?) + 1;
    for (start, next, step) in counters {
        let (ty, uses) = (f.type_of(next), Vec::from_iter(final_uses(f, loops, id, next)));
        let gain =
            rounds.checked_mul(step.into()).filter(|&gain| int::fits_signed(gain, f.cx.int_bits(ty).unwrap_or(1)));
        if let Some(gain) = gain.filter(|_| !uses.is_empty()) {
            let (flags, mut b) = (f.flags(next) & Flags::NSW, f.before_end(counted.preheader));
            let last = b.binary_with(BinOp::Add, flags, start, b.int(ty, gain));
            uses.into_iter().for_each(|at| f.body.set_operand(at.user, at.index, last));
        }
    }
    Some(())
}

/// A latch that compares a counter with a constant compares its next value instead, so that one register serves both.
fn test_next_value(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Option<()> {
    let branch = Some(f.terminator(loops.latch(f, id)?)).filter(|&branch| f.op(branch) == Op::CondBr)?;
    let (condition, header) = (f.operand(branch, 0), loops[id].header);
    let (Op::ICmp(_), &[counter, bound]) = f.definition(condition)? else { return None };
    let phi = counter.as_inst().filter(|&phi| f.is_phi(phi) && f.block_of(phi) == header && bound.is_constant())?;
    let (start, next) = loops.entries(f, id, phi)?;
    let step = f.view().as_binary(next, BinOp::Add).filter(|sides| sides.0 == counter)?.1;
    let (start, step, ty) = (f.cx.as_i64(start)?, f.cx.as_i64(step)?, f.type_of(phi));
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id)?;
    let is_alone = counted.trips.tests.len() == 1 && counted.trips.counts_exit_of(counted.latch);
    let rounds = i64::try_from(counted.most_back_edges().filter(|_| is_alone)?).ok()?.checked_add(1)?;
    // Where nothing wraps, the last value comes once, and is no poison.
    let last = start.checked_add(step.checked_mul(rounds)?)?;
    let fits = start >= 0 && last >= 0 && step != 0 && int::fits_signed(last.into(), f.cx.int_bits(ty)?);
    if !fits || (step < 0 && f.flags(next.as_inst()?).has(Flags::NUW)) {
        return None;
    }
    let (pred, last) = (if f.targets(branch)[0] == header { IntPred::Ne } else { IntPred::Eq }, f.cx.int(ty, last));
    let test = f.before(branch).icmp(pred, next, last.into());
    f.body.set_operand(branch, 0, test);
    f.erase_if_dead(condition);
    Some(())
}

pub fn simplify_inductions(f: &mut Editor) {
    if f.loops().loops.is_empty() {
        return;
    }
    let (loops, dominators) = (f.simplify_loops(), f.dominators());
    for id in loops.ids() {
        remove_idle_counters(f, &dominators, &loops, id);
        replace_known_gains(f, &dominators, &loops, id);
        for phi in f.phi_list(loops[id].header) {
            if !widen(f, &loops, id, phi, Extension::Signed) {
                widen(f, &loops, id, phi, Extension::Unsigned);
            }
        }
        test_next_value(f, &dominators, &loops, id);
    }
}
