//! `indvars`: makes a counter that is extended in its loop as wide as its extensions, so that addresses step with it.

use lanewright_analysis::{Induction, LoopForest, LoopId};
use lanewright_ir::{BinOp, CastOp, Flags, Inst, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

const MAX_DEPTH: u32 = 3;

struct Widener<'a> {
    loops: &'a LoopForest,
    id: LoopId,
    ty: Type,
    /// The sign extension of each narrow value, computed in the wide type.
    wide: FxHashMap<Value, Value>,
}

fn is_signed_extension(f: &Editor, inst: Inst) -> bool {
    f.op(inst) == Op::Cast(CastOp::SExt) || (f.op(inst) == Op::Cast(CastOp::ZExt) && f.flags(inst).has(Flags::NNEG))
}

/// Whether the operation gives the same when done on sign-extended operands.
fn commutes_with_extension(f: &Editor, inst: Inst) -> bool {
    match f.op(inst) {
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul) => f.flags(inst).has(Flags::NSW),
        Op::Binary(BinOp::Shl) => f.flags(inst).has(Flags::NSW) && f.operand(inst, 1).is_constant(),
        Op::Binary(BinOp::Or) => f.flags(inst).has(Flags::DISJOINT),
        _ => false,
    }
}

impl Widener<'_> {
    /// The type that the value is extended to in the loop, perhaps after some arithmetic.
    fn extended_type(&self, f: &Editor, value: Inst, depth: u32) -> Option<Type> {
        f.users(value).take(64).filter(|&user| self.loops.contains(self.id, f.block_of(user))).find_map(|user| {
            if is_signed_extension(f, user) {
                return Some(f.type_of(user));
            }
            let has_invariant_side =
                f.operands(user).iter().any(|&operand| self.loops.is_invariant(f, self.id, operand));
            (depth > 0 && commutes_with_extension(f, user) && has_invariant_side)
                .then(|| self.extended_type(f, user, depth - 1))?
        })
    }

    fn operand(&mut self, f: &mut Editor, value: Value) -> Option<Value> {
        if !self.wide.contains_key(&value) && self.loops.is_invariant(f, self.id, value) {
            let wide = f.before_end(self.loops.preheader(f, self.id)?).cast(CastOp::SExt, value, self.ty);
            self.wide.insert(value, wide);
        }
        self.wide.get(&value).copied()
    }

    fn widen_users(&mut self, f: &mut Editor, narrow: Inst, depth: u32) {
        let wide = self.wide[&narrow.into()];
        for user in f.users(narrow).collect::<Vec<_>>() {
            if !f.is_placed(user) || self.wide.contains_key(&user.into()) {
                continue;
            }
            let op = f.op(user);
            if is_signed_extension(f, user) && f.type_of(user) == self.ty {
                f.body.replace(user, wide);
                continue;
            }
            let is_wanted = matches!(op, Op::ICmp(_))
                || (depth > 0 && commutes_with_extension(f, user) && self.extended_type(f, user, depth - 1).is_some());
            if is_wanted
                && self.loops.contains(self.id, f.block_of(user))
                && let (Some(left), Some(right)) =
                    (self.operand(f, f.operand(user, 0)), self.operand(f, f.operand(user, 1)))
            {
                if let Op::Binary(op) = op {
                    let op = if op == BinOp::Or { BinOp::Add } else { op };
                    let result = f.before(user).binary_with(op, Flags::NSW, left, right);
                    self.wide.insert(user.into(), result);
                    self.widen_users(f, user, depth - 1);
                } else {
                    f.body.set_operands(user, &[left, right]);
                }
            }
        }
    }
}

fn widen(
    f: &mut Editor,
    loops: &LoopForest,
    id: LoopId,
    Induction { phi, start, next, step }: Induction,
) -> Option<()> {
    let mut widener = Widener { loops, id, ty: Type::VOID, wide: FxHashMap::default() };
    let (preheader, latch, narrow) = (loops.preheader(f, id)?, loops.latch(f, id)?, f.type_of(phi));
    widener.ty = widener.extended_type(f, phi, MAX_DEPTH).filter(|_| commutes_with_extension(f, next))?;
    let (ty, header) = (
        Some(widener.ty).filter(|&ty| f.cx.int_bits(ty).is_some_and(|bits| f.cx.layout().is_native_width(bits)))?,
        loops[id].header,
    );
    let start = widener.operand(f, start)?;
    let wide_phi = f.at_end(header).phi(header, ty, &[(preheader, start)]);
    let rises_from_zero = step > 0 && f.view().is_non_negative(start);
    let step = f.cx.int(ty, step).into();
    let wide_next =
        f.before(next).binary_with(BinOp::Add, Flags::NSW | Flags::NUW.when(rises_from_zero), wide_phi.into(), step);
    f.body.add_entry(wide_phi, latch, wide_next);
    widener.wide.extend([(phi.into(), wide_phi.into()), (next.into(), wide_next)]);
    for counter in [phi, next] {
        widener.widen_users(f, counter, MAX_DEPTH);
    }
    for (old, new, point) in [(next, wide_next, next), (phi, wide_phi.into(), f.insertion_point(header)?)] {
        let point = if f.is_placed(point) { point } else { f.insertion_point(header)? };
        let truncated = f.before(point).cast(CastOp::Trunc, new, narrow);
        f.body.replace(old, truncated);
    }
    Some(())
}

pub fn widen_inductions(f: &mut Editor) {
    if f.loops().loops.is_empty() {
        return;
    }
    let loops = f.simplify_loops();
    for id in loops.ids() {
        for phi in f.phi_list(loops[id].header) {
            if let Some(induction) = f.view().induction(&loops, id, phi) {
                widen(f, &loops, id, induction);
            }
        }
    }
}
