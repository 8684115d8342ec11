//! Comparisons whose sides differ by the same amount in every lane, as where each lane walks a strip of its own.
//!
//! ```text
//! for (k = lane * n; k < (lane + 1) * n; ++k)        for (uniform t = 0; t < n; ++t) { k = lane * n + t; … }
//! ```

use lanewright_analysis::{DominatorTree, Extension, Factor, Recurrences, Sum};
use lanewright_ir::{BinOp, Block, CastOp, Flags, Inst, Op, Type, Value};
use lanewright_transform::{Editor, Expander};

/// Wide enough for the difference of two lanes.
const BITS: u32 = 64;

/// A vector phi whose lanes all gain one constant in each round, and do not wrap.
#[derive(Clone, Copy)]
struct Counter {
    phi: Inst,
    start: (Block, Value),
    next: (Block, Inst),
    step: i64,
}

impl Counter {
    fn of(f: &Editor, dominators: &DominatorTree, value: Value) -> Option<Counter> {
        let phi = value.as_inst().filter(|&phi| f.is_phi(phi) && f.operands(phi).len() == 2)?;
        let is_back = |entry: &(Block, Value)| dominators.dominates(f.block_of(phi), entry.0);
        let (start, (latch, next)) = (f.incoming(phi).find(|entry| !is_back(entry))?, f.incoming(phi).find(is_back)?);
        let step = f.view().as_binary(next, BinOp::Add).filter(|sides| sides.0 == value)?.1;
        let next = next.as_inst().filter(|&next| f.flags(next).has(Flags::NSW))?;
        Some(Counter { phi, start, next: (latch, next), step: f.cx.as_i64(step)? })
    }

    /// Makes the phi its start plus a scalar, and gives that scalar.
    fn split(self, f: &mut Editor) -> Value {
        let (header, ty, mut b) = (f.block_of(self.phi), f.type_of(self.phi), f.before(self.next.1));
        let gained = b.phi(header, Type::I64, &[(self.start.0, b.int(Type::I64, 0))]);
        let next = b.binary_with(BinOp::Add, Flags::NSW, gained.into(), b.int(Type::I64, self.step));
        b.body.add_entry(gained, self.next.0, next);
        let point = f.insertion_point(header).expect("an ISPC function has no pads");
        let mut b = f.before(point);
        let narrow = b.cast(CastOp::Trunc, gained.into(), b.cx.scalar_type(ty));
        let splat = b.splat(narrow, b.cx.lanes(ty).unwrap_or(1));
        let whole = b.binary(BinOp::Add, self.start.1, splat);
        f.body.replace(self.phi, whole);
        gained.into()
    }
}

fn varying_values(f: &Editor, sum: &Sum) -> Vec<Option<Value>> {
    let varying = sum.factors().filter_map(|factor| match factor {
        Factor::Value(value, _) => f.cx.is_vector(f.type_of(value)).then_some(Some(value)),
        _ => Some(None),
    });
    varying.collect()
}

/// The part of the sides' difference that all lanes share, and the counter whose gain, times a number, is the rest.
fn difference(f: &Editor, dominators: &DominatorTree, sides: &[Value]) -> Option<(Sum, Option<(Counter, i128)>)> {
    let mut recurrences = Recurrences::over_lanes(f.view());
    let mut exact = |value: Value| recurrences.extended(value, Extension::Signed, BITS);
    let difference = exact(sides[0])?.minus(&exact(sides[1])?);
    let varying = varying_values(f, &difference);
    if varying.is_empty() {
        return Some((difference, None));
    }
    let counter = varying.into_iter().find_map(|value| Counter::of(f, dominators, value?))?;
    let factor = Factor::Value(counter.phi.into(), Extension::Signed);
    let (times, at_start) = (difference.step(factor).as_number()?, exact(counter.start.1)?);
    let is_linear =
        difference.terms().iter().all(|term| !term.factors().contains(&factor) || term.factors().len() == 1);
    let shared = difference.substituted(factor, &at_start).filter(|_| is_linear)?;
    // Lanes that differ only by constants are left to their offsets.
    let has_strips = !varying_values(f, &at_start.filtered(|term| term.factors() != [Factor::Lane])).is_empty();
    (has_strips && varying_values(f, &shared).is_empty()).then_some((shared, Some((counter, times))))
}

fn is_candidate(f: &Editor, inst: Inst) -> bool {
    let is_computed = |&side: &Value| {
        side.as_inst().is_some_and(|side| {
            f.is_phi(side) || (matches!(f.op(side), Op::Binary(_)) && f.flags(side).has(Flags::NSW))
        })
    };
    matches!(f.op(inst), Op::ICmp(pred) if pred.is_signed() || pred.is_equality())
        && f.cx.lanes(f.type_of(inst)).is_some()
        && f.cx.int_bits(f.type_of(f.operand(inst, 0))) == Some(BITS / 2)
        && f.operands(inst).iter().all(is_computed)
}

pub(crate) fn compare_once(f: &mut Editor, dominators: &DominatorTree) {
    for inst in f.all_insts().filter(|&inst| is_candidate(f, inst)).collect::<Vec<_>>() {
        let found = f.is_placed(inst).then(|| difference(f, dominators, f.operands(inst))).flatten();
        let Some((mut sum, counter)) = found else { continue };
        if let Some((counter, times)) = counter {
            let gained = Sum::factor(Factor::Value(counter.split(f), Extension::Signed), BITS);
            sum = sum.plus(&gained.times_number(times).expect("it has one term"));
        }
        let (Op::ICmp(pred), lanes) = (f.op(inst), f.cx.lanes(f.type_of(inst)).unwrap_or(1)) else { continue };
        let mut b = f.before(inst);
        let difference = Expander::default().scalar(&mut b, &sum);
        let holds = b.icmp(pred, difference, b.int(Type::I64, 0));
        let splat = b.splat(holds, lanes);
        f.replace_with_operands(inst, splat);
    }
}
