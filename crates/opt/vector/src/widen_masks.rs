//! `widen-masks`: on a CPU without mask registers, carries masks as vectors of all-ones and all-zeros integers.
//!
//! The code generator packs a vector of `i1` whenever it crosses from one block to another. So phis and logic work on
//! wide masks, and each other use takes the sign bits just where it stands, which costs nothing. The result is for the
//! code generator alone: a wide `and` no longer hides an inactive lane's poison.

use lanewright_ir::{BinOp, Block, CastOp, EntityMap, Inst, IntPred, Intrinsic, Op, Type, Use, Value};
use lanewright_transform::Editor;

struct Widener {
    lane: Type,
    wide: EntityMap<Inst, Option<Value>>,
}

fn is_mask(f: &Editor, value: Value) -> bool {
    let ty = f.type_of(value);
    f.cx.int_bits(ty) == Some(1) && f.cx.lanes(ty).is_some_and(|lanes| lanes >= 2)
}

fn is_logic(f: &Editor, inst: Inst) -> bool {
    is_mask(f, inst.into())
        && matches!(f.op(inst), Op::Phi | Op::Select | Op::Freeze | Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor))
}

impl Widener {
    /// The wide form of a mask. One that logic does not make is extended just after it is made.
    fn get(&mut self, f: &mut Editor, mask: Value) -> Value {
        if let Some(wide) = mask.as_inst().and_then(|inst| self.wide[inst]) {
            return wide;
        }
        let (ty, point) = (
            f.cx.with_scalar(f.type_of(mask), self.lane),
            f.first_point_after(mask).expect("an ISPC function has no invoke"),
        );
        let wide = if f.cx.is_undef_or_poison(mask) {
            f.cx.zero(ty).into()
        } else {
            f.before(point).cast(CastOp::SExt, mask, ty)
        };
        mask.as_inst().inspect(|&inst| self.wide[inst] = Some(wide));
        wide
    }

    fn widen_logic(&mut self, f: &mut Editor, inst: Inst) -> Value {
        let (op, operands, block) = (f.op(inst), f.operands(inst).to_vec(), f.block_of(inst));
        let ty = f.cx.with_scalar(f.type_of(inst), self.lane);
        if op == Op::Phi {
            return f.at_end(block).phi(block, ty, &[]).into();
        }
        let wide: Vec<Value> =
            operands.iter().map(|&operand| if is_mask(f, operand) { self.get(f, operand) } else { operand }).collect();
        let (cx, mut b) = (f.cx, f.before(inst));
        match (op, &wide[..]) {
            (Op::Select, &[condition, if_true, if_false]) if b.type_of(condition) == ty => {
                if cx.is_zero(if_false) {
                    return b.binary(BinOp::And, condition, if_true);
                }
                if cx.is_all_ones(if_true) {
                    return b.binary(BinOp::Or, condition, if_false);
                }
                let otherwise = b.not(condition);
                let (taken, left) =
                    (b.binary(BinOp::And, condition, if_true), b.binary(BinOp::And, otherwise, if_false));
                b.binary(BinOp::Or, taken, left)
            }
            _ => b.emit(op, lanewright_ir::Flags::NONE, ty, &wide),
        }
    }

    fn rewrite_use(&mut self, f: &mut Editor, mask: Inst, at: Use) {
        let (user, cx) = (at.user, f.cx);
        let is_native = !is_logic(f, mask) && f.block_of(mask) == f.block_of(user);
        let narrow = if is_native {
            mask.into()
        } else {
            let wide = self.get(f, mask.into());
            let (ty, result) = (f.type_of(wide), f.type_of(user));
            let has_wide_lanes = cx.size_in_bits(result) == cx.size_in_bits(ty) && cx.address_space(result).is_none();
            let replacement = match (f.op(user), f.operands(user)) {
                (Op::Cast(CastOp::SExt), _) => Some(f.before(user).resize(wide, result, true)),
                (Op::Select, &[_, kept, zero]) if at.index == 0 && has_wide_lanes && cx.is_zero(zero) => {
                    let mut b = f.before(user);
                    let bits = b.cast(CastOp::BitCast, kept, ty);
                    let masked = b.binary(BinOp::And, wide, bits);
                    Some(b.cast(CastOp::BitCast, masked, result))
                }
                _ => None,
            };
            if let Some(replacement) = replacement {
                return f.body.replace(user, replacement);
            }
            f.before(user).icmp(IntPred::Slt, wide, cx.zero(ty).into())
        };
        f.body.set_operand(user, at.index, narrow);
        if f.op(user).intrinsic() == Some(Intrinsic::ReduceOr) {
            let bits = cx.int_type(cx.lanes(f.type_of(narrow)).unwrap_or(1));
            let mut b = f.before(user);
            let packed = b.cast(CastOp::BitCast, narrow, bits);
            let any = b.icmp(IntPred::Ne, packed, b.int(bits, 0));
            f.body.replace(user, any);
        }
    }
}

pub fn widen_masks(f: &mut Editor) {
    let Some(bits) = f.gang().map(|gang| gang.mask_bits).filter(|&bits| bits > 1) else { return };
    f.remove_unreachable_blocks();
    let order: Vec<Block> = f.dominators().order().to_vec();
    let masks: Vec<Inst> =
        order.iter().flat_map(|&block| f.insts(block)).filter(|&inst| is_mask(f, inst.into())).collect();
    let logic: Vec<Inst> = masks.iter().copied().filter(|&inst| is_logic(f, inst)).collect();
    let uses: Vec<(Inst, Use)> = masks
        .iter()
        .flat_map(|&mask| f.uses(mask).map(move |at| (mask, at)))
        .filter(|pair| !is_logic(f, pair.1.user))
        .collect();
    let mut widener = Widener { lane: f.cx.int_type(bits), wide: EntityMap::default() };
    for &inst in &logic {
        widener.wide[inst] = Some(widener.widen_logic(f, inst));
    }
    for &phi in logic.iter().filter(|&&inst| f.is_phi(inst)).collect::<Vec<_>>() {
        for (from, value) in f.incoming(phi).collect::<Vec<_>>() {
            let (wide_phi, wide) = (widener.get(f, phi.into()), widener.get(f, value));
            f.body.add_entry(wide_phi.as_inst().expect("a phi"), from, wide);
        }
    }
    for (mask, at) in uses {
        if f.is_placed(at.user) {
            widener.rewrite_use(f, mask, at);
        }
    }
    logic.iter().for_each(|&inst| f.body.set_operands(inst, &[]));
    logic.iter().for_each(|&inst| f.body.erase(inst));
}
