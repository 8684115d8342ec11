//! `llvm.objectsize`: the bytes from a pointer to the end of its object. `_FORTIFY_SOURCE` rests on it.
//!
//! The pointer is followed back through offsets and choices to objects of known size. Where that gives no one number,
//! the call says whether it wants the least or the greatest, or code that computes it.

use lanewright_analysis::View;
use lanewright_ir::{AttrKind, BinOp, Flags, GlobalKind, Inst, IntPred, Op, Type, Value, int};
use lanewright_transform::Editor;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

/// How many pointers are looked at for one call.
const MAX_STEPS: usize = 128;

struct Question {
    wants_least: bool,
    /// Null is an object of no bytes.
    knows_null: bool,
}

enum Source<'a> {
    /// The start of an object, whose size is the product of these.
    Object(SmallVec<[Value; 2]>),
    Offset(Value, i64),
    /// A `getelementptr` with an index that varies.
    Indexed(Type, &'a [Value]),
    Choice(&'a [Value]),
}

impl Question {
    fn source<'a>(&self, f: View<'a>, pointer: Value) -> Option<Source<'a>> {
        let (cx, (base, offset)) = (f.cx, f.strip_offsets(pointer));
        let bytes = |size: u64| Value::from(cx.int(Type::I64, size));
        if base != pointer {
            return Some(Source::Offset(base, offset));
        }
        let by_value = || cx.type_attr(f.argument_attrs(pointer.as_argument()?), AttrKind::ByVal);
        if let Some(size) = f.object_size(pointer).or_else(|| by_value().map(|ty| cx.alloc_size(ty))) {
            return Some(Source::Object(smallvec![bytes(size)]));
        }
        if let Some(id) = cx.as_global(pointer).filter(|&id| !f.globals.is_interposable(id)) {
            let GlobalKind::Alias(target) = f.globals[id].kind else { return None };
            return Some(Source::Offset(target.into(), 0));
        }
        let Some(inst) = pointer.as_inst() else {
            let is_null = self.knows_null && cx.is_zero(pointer) && f.type_of(pointer) == Type::PTR;
            return (is_null || cx.is_undef_or_poison(pointer)).then(|| Source::Object(smallvec![bytes(0)]));
        };
        match (f.op(inst), f.body.operands(inst)) {
            (Op::Alloca { ty, .. }, &[count]) => {
                cx.fixed_size(ty).map(|_| Source::Object(smallvec![bytes(cx.alloc_size(ty)), count]))
            }
            (Op::Gep(element), operands) => cx.fixed_size(element).map(|_| Source::Indexed(element, operands)),
            (Op::Phi, arms) | (Op::Select, [_, arms @ ..]) => Some(Source::Choice(arms)),
            (Op::Call(_) | Op::Invoke(_), _) => {
                let name = f.called_global(inst).map(|id| cx.name_bytes(f.globals[id].name)).unwrap_or_default();
                if name.starts_with(b"llvm.threadlocal.address") {
                    return Some(Source::Offset(f.operand(inst, 0), 0));
                }
                Some(f.allocation(inst)?.size).filter(|factors| !factors.is_empty()).map(Source::Object)
            }
            _ => None,
        }
    }

    /// Bounds on the bytes before the pointer and after it. They are exact if `is_exact`, and else as the call wants.
    fn bounds(&self, f: View, pointer: Value, is_exact: bool, steps: &mut usize) -> Option<(i128, i128)> {
        *steps = steps.checked_sub(1)?;
        match self.source(f, pointer)? {
            Source::Object(factors) => {
                let multiply = |size: u64, &factor: &Value| size.checked_mul(f.cx.as_int(factor)?.try_into().ok()?);
                Some((0, factors.iter().try_fold(1, multiply)?.into()))
            }
            Source::Offset(base, offset) => {
                let (before, after) = self.bounds(f, base, is_exact, steps)?;
                Some((before + i128::from(offset), after - i128::from(offset)))
            }
            Source::Indexed(..) => None,
            Source::Choice(arms) => {
                let pick = if self.wants_least { i128::min } else { i128::max };
                let first = self.bounds(f, *arms.first()?, is_exact, steps)?;
                arms[1..].iter().try_fold(first, |so_far, &arm| {
                    let own = self.bounds(f, arm, is_exact, steps).filter(|&own| !is_exact || own == so_far)?;
                    Some((pick(so_far.0, own.0), pick(so_far.1, own.1)))
                })
            }
        }
    }

    fn is_computable(&self, f: View, pointer: Value, phis: &mut FxHashSet<Inst>, steps: &mut usize) -> bool {
        if let Some(phi) = pointer.as_inst().filter(|&inst| f.is_phi(inst)) {
            if !phis.insert(phi) {
                return true;
            }
            // Nothing can be computed in a block that is only a `catchswitch`.
            if f.targets(phi).iter().any(|&from| f.op(f.terminator(from)).is_pad()) {
                return false;
            }
        }
        *steps = steps.saturating_sub(1);
        match self.source(f, pointer).filter(|_| *steps > 0) {
            None => false,
            Some(Source::Object(_)) => true,
            Some(Source::Offset(base, _) | Source::Indexed(_, &[base, ..])) => self.is_computable(f, base, phis, steps),
            Some(Source::Indexed(_, arms) | Source::Choice(arms)) => {
                arms.iter().all(|&arm| self.is_computable(f, arm, phis, steps))
            }
        }
    }

    /// Code before `point` for the size of the object, and for the pointer's offset in it.
    fn compute(
        &self,
        f: &mut Editor,
        pointer: Value,
        point: Inst,
        phis: &mut FxHashMap<Inst, [Value; 2]>,
    ) -> [Value; 2] {
        let (cx, ty) = (f.cx, f.cx.index_type(f.type_of(pointer)));
        let (base, steps) = match self.source(f.view(), pointer).expect("it is computable") {
            Source::Object(factors) => {
                let mut b = f.before(point);
                let size = factors.into_iter().fold(b.int(ty, 1), |size, factor| {
                    let factor = b.resize(factor, ty, false);
                    b.binary(BinOp::Mul, factor, size)
                });
                return [size, b.int(ty, 0)];
            }
            Source::Choice(_) => return self.compute_choice(f, pointer.as_inst().expect("a choice"), point, phis),
            Source::Offset(base, offset) => (base, vec![(None, offset)]),
            Source::Indexed(element, operands) => {
                let mut steps = Vec::new();
                f.view().gep_steps(element, &operands[1..], |index, scale| steps.push((index, scale)));
                (operands[0], steps)
            }
        };
        let [size, start] = self.compute(f, base, point, phis);
        let mut b = f.before(point);
        let offset = steps.into_iter().fold(start, |sum, (index, scale)| {
            let index = b.resize(index.unwrap_or(cx.int(ty, 1).into()), ty, true);
            let bytes = b.binary_int(BinOp::Mul, index, scale);
            b.binary(BinOp::Add, sum, bytes)
        });
        [size, offset]
    }

    fn compute_choice(
        &self,
        f: &mut Editor,
        choice: Inst,
        point: Inst,
        phis: &mut FxHashMap<Inst, [Value; 2]>,
    ) -> [Value; 2] {
        if let (Op::Select, &[condition, first, second]) = (f.op(choice), f.operands(choice)) {
            let [first, second] = [first, second].map(|arm| self.compute(f, arm, point, phis));
            return [0, 1].map(|part| f.before(point).select(condition, first[part], second[part]));
        }
        if let Some(&known) = phis.get(&choice) {
            return known;
        }
        let (block, ty) = (f.block_of(choice), f.cx.index_type(f.type_of(choice)));
        let own = [(); 2].map(|()| f.at_end(block).phi(block, ty, &[]));
        phis.insert(choice, own.map(Value::from));
        for (from, arm) in f.incoming(choice).collect::<Vec<_>>() {
            let parts = match own.map(|phi| f.incoming_from(phi, from)) {
                [Some(size), Some(offset)] => [size, offset],
                _ => self.compute(f, arm, f.terminator(from), phis),
            };
            own.into_iter().zip(parts).for_each(|(phi, part)| f.body.add_entry(phi, from, part));
        }
        own.map(Value::from)
    }
}

/// What stands for a call of `llvm.objectsize`.
pub(crate) fn answer(f: &mut Editor, call: Inst) -> Value {
    let (cx, ty, pointer) = (f.cx, f.type_of(call), f.operand(call, 0));
    let [wants_least, null_is_unknown, is_dynamic] = [1, 2, 3].map(|index| f.operand(call, index) == Value::TRUE);
    let knows_null = !null_is_unknown && !f.view().has_attr(AttrKind::NullPointerIsValid);
    let question = Question { wants_least, knows_null };
    let constant = |f: &Editor, is_exact: bool| {
        let (before, after) = question.bounds(f.view(), pointer, is_exact, &mut { MAX_STEPS })?;
        let left = if before < 0 { 0 } else { after.max(0) };
        (left as u128 <= int::mask(cx.int_bits(ty)?)).then(|| cx.int(ty, left).into())
    };
    if let Some(size) = constant(f, is_dynamic) {
        return size;
    }
    let is_wide_enough = cx.int_bits(ty) >= cx.int_bits(cx.index_type(f.type_of(pointer)));
    if !is_dynamic
        || !is_wide_enough
        || !question.is_computable(f.view(), pointer, &mut FxHashSet::default(), &mut { MAX_STEPS })
    {
        return constant(f, false).unwrap_or_else(|| cx.int(ty, if wants_least { 0 } else { -1 }).into());
    }
    let [size, offset] = question.compute(f, pointer, call, &mut FxHashMap::default());
    let mut b = f.before(call);
    let (is_inside, left) = (b.icmp(IntPred::Ule, offset, size), b.binary_with(BinOp::Sub, Flags::NUW, size, offset));
    let left = b.select(is_inside, left, b.int(b.type_of(left), 0));
    b.resize(left, ty, false)
}
