//! Constant expressions that LLVM has removed. One that does not fold is held as an expression while its function is
//! read, and then becomes instructions before each use.

use lanewright_ir::{
    BinOp, Block, Body, Builder, CastOp, Constant, ConstantKind, Context, Flags, Inst, Op, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(Default)]
pub struct Expressions {
    /// The removed expressions, and every constant that holds one.
    removed: FxHashSet<Constant>,
    has_new: bool,
}

fn is_supported(op: Op) -> bool {
    use CastOp::*;
    matches!(op, Op::Gep(_) | Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Xor))
        || matches!(op, Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast))
        || matches!(op, Op::ExtractElement | Op::InsertElement | Op::Shuffle(_))
}

/// Folds what the data layout decides, such as the idiom for a type's size.
fn evaluate(cx: &Context, constant: Constant) -> Constant {
    let ConstantKind::Expression { op, flags, ref operands, in_range: None } = *cx.constant_kind(constant) else {
        return constant;
    };
    let ty = cx.constant_type(constant);
    if let (Op::Cast(CastOp::PtrToInt), false) = (op, cx.is_vector(ty))
        && let (base, offset, _) = cx.constant_base(operands[0])
        && cx.is_zero(base)
        && offset >= 0
    {
        return cx.int(ty, offset);
    }
    if !is_supported(op) || matches!(op, Op::Gep(_)) {
        return constant;
    }
    let operands: SmallVec<[Constant; 4]> = operands.iter().map(|&operand| evaluate(cx, operand)).collect();
    cx.fold(op, flags, ty, &operands).unwrap_or(constant)
}

impl Expressions {
    #[inline]
    pub fn needs_instructions(&self, constant: Constant) -> bool {
        !self.removed.is_empty() && self.removed.contains(&constant)
    }

    /// Takes note of a constant that is made of others.
    pub fn composite(&mut self, cx: &Context, constant: Constant) -> Constant {
        if !self.removed.is_empty() && cx.constant_operands(constant).iter().any(|part| self.removed.contains(part)) {
            self.removed.insert(constant);
        }
        constant
    }

    /// What is still an expression in LLVM stays as written, unless it is trivial or its operands are plain numbers.
    pub fn build(
        &mut self,
        cx: &Context,
        op: Op,
        flags: Flags,
        ty: Type,
        operands: &[Constant],
        in_range: Option<(i64, i64)>,
    ) -> Constant {
        let keeps_type = cx.constant_type(operands[0]) == ty;
        let is_symbolic = |&operand: &Constant| {
            (cx.is_pointer(cx.constant_type(operand)) && !cx.is_zero(operand))
                || matches!(cx.constant_kind(operand), ConstantKind::Expression { .. })
        };
        let folded = match op {
            Op::Cast(CastOp::BitCast) if keeps_type => Some(operands[0]),
            Op::Gep(_) => {
                let stays = keeps_type && in_range.is_none() && operands[1..].iter().all(|&index| cx.is_zero(index));
                stays.then_some(operands[0])
            }
            _ if is_supported(op) && operands.iter().any(is_symbolic) => None,
            _ => {
                let operands: SmallVec<[Constant; 4]> = operands.iter().map(|&operand| evaluate(cx, operand)).collect();
                cx.fold(op, flags, ty, &operands)
            }
        };
        let as_written =
            || cx.constant(ty, ConstantKind::Expression { op, flags, operands: operands.into(), in_range });
        let constant = folded.unwrap_or_else(as_written);
        if matches!(*cx.constant_kind(constant), ConstantKind::Expression { op, .. } if !is_supported(op)) {
            self.removed.insert(constant);
            self.has_new = true;
        }
        self.composite(cx, constant)
    }

    /// Turns those in a body into instructions.
    pub fn expand(&mut self, body: &mut Body) {
        if !std::mem::take(&mut self.has_new) {
            return;
        }
        let cx = body.cx().clone();
        // A phi must have one value for all its edges from one block.
        let mut on_edges: FxHashMap<(Block, Constant), Value> = FxHashMap::default();
        for inst in body.all_insts().collect::<Vec<Inst>>() {
            for index in 0..body.operands(inst).len() {
                let Some(constant) = body.operand(inst, index).as_constant().filter(|c| self.removed.contains(c))
                else {
                    continue;
                };
                let value = if body.is_phi(inst) {
                    let from = body.targets(inst)[index];
                    let end = body.terminator(from);
                    let emit = || self.emit(&mut Builder::before(&cx, body, end), constant);
                    *on_edges.entry((from, constant)).or_insert_with(emit)
                } else {
                    self.emit(&mut Builder::before(&cx, body, inst), constant)
                };
                body.set_operand(inst, index, value);
            }
        }
    }

    fn emit(&self, builder: &mut Builder, constant: Constant) -> Value {
        if !self.removed.contains(&constant) {
            return constant.into();
        }
        let (cx, ty) = (builder.cx, builder.cx.constant_type(constant));
        let parts: Vec<Value> = cx.constant_operands(constant).iter().map(|&part| self.emit(builder, part)).collect();
        let mut add = |op, operands: &[Value]| builder.insert(op, ty, operands);
        let (poison, lane) = (Value::from(cx.poison(ty)), |index: u32| Value::from(cx.int(Type::I32, index)));
        match *cx.constant_kind(constant) {
            ConstantKind::Expression { op, flags, .. } => {
                let inst = add(op, &parts);
                builder.body.set_flags(inst, flags);
                inst.into()
            }
            ConstantKind::Splat(_) => {
                let first = add(Op::InsertElement, &[poison, parts[0], lane(0)]).into();
                let count = cx.vector_shape(ty).map_or(1, |shape| shape.0);
                add(Op::Shuffle(cx.list(&vec![0; count as usize])), &[first, poison]).into()
            }
            _ => (0..).zip(parts).fold(poison, |whole, (index, part)| match cx.is_vector(ty) {
                true => add(Op::InsertElement, &[whole, part, lane(index)]).into(),
                false => add(Op::InsertValue(cx.list(&[index])), &[whole, part]).into(),
            }),
        }
    }
}
