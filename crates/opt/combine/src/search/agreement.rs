//! The circuits, on which the proofs rest, agree with plain evaluation, poison included.

use super::bdd::{Bit, Diagrams};
use super::circuits::{Symbolic, constant};
use super::term::{Sort, Term};
use lanewright_ir::{BinOp, Call, CastOp, Context, DataLayout, Flags, FloatPred, IntPred, Intrinsic, Op, Type};

fn check(term: Term, values: &[u64]) {
    let mut diagrams = Diagrams::new(u32::MAX);
    let choices = |index: usize| match term.special_type(index) {
        _ if index >= term.arity() => vec![Some(0)],
        Some(Type::I32) => (0..10).map(|class| Some(1 << class)).collect(),
        Some(_) => vec![Some(0), Some(1)],
        None if term.op == Op::Select && index == 0 => vec![None, Some(0), Some(1)],
        None => values.iter().copied().map(Some).chain([None]).collect(),
    };
    let [first, second, third] = [0, 1, 2].map(choices);
    for operands in first
        .iter()
        .flat_map(|&a| second.iter().map(move |&b| [a, b]))
        .flat_map(|[a, b]| third.iter().map(move |&c| [a, b, c]))
    {
        let symbolic = |value: Option<u64>| Symbolic {
            bits: constant(value.unwrap_or(0), term.from.width as usize),
            poison: Bit::of(value.is_none()),
        };
        let result = diagrams.apply(&term, &operands.map(symbolic));
        let expected = term.evaluate(operands).map(|value| constant(value, term.sort.width as usize));
        assert_eq!((result.poison == Bit::FALSE).then_some(result.bits), expected, "{term:?} on {operands:x?}");
    }
}

#[test]
fn circuits_agree_with_evaluation() {
    use Intrinsic::*;
    let cx = Context::new(DataLayout::parse("").expect("a layout"));
    let sort = |ty: Type| Sort::of(&cx, ty).expect("a sort");
    let (boolean, call) = (sort(Type::I1), |intrinsic| Op::Intrinsic(intrinsic, Call::PLAIN));
    for width in [1, 3, 4] {
        let (word, wider, values) =
            (sort(cx.int_type(width)), sort(cx.int_type(width + 2)), Vec::from_iter(0..1 << width));
        let mut terms = vec![Term::new(Op::Select, word, word, &[])];
        let wrapping = [Flags::NUW, Flags::NSW];
        for &op in BinOp::ALL.iter().filter(|op| !op.is_float()) {
            let flags: &[Flags] = match op {
                BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl => &wrapping,
                BinOp::UDiv | BinOp::SDiv | BinOp::LShr | BinOp::AShr => &[Flags::EXACT],
                BinOp::Or => &[Flags::DISJOINT],
                _ => &[],
            };
            terms.extend(
                flags
                    .iter()
                    .chain([&Flags::NONE])
                    .map(|&flags| Term { flags, ..Term::new(Op::Binary(op), word, word, &[]) }),
            );
        }
        for flags in [Flags::NONE, Flags::SAMESIGN] {
            terms.extend(
                IntPred::ALL.iter().map(|&pred| Term { flags, ..Term::new(Op::ICmp(pred), boolean, word, &[]) }),
            );
        }
        let casts = [
            (CastOp::SExt, Flags::NONE, wider),
            (CastOp::ZExt, Flags::NNEG, wider),
            (CastOp::Trunc, Flags::NUW, boolean),
            (CastOp::Trunc, Flags::NSW, boolean),
        ];
        terms.extend(casts.map(|(cast, flags, to)| Term { flags, ..Term::new(Op::Cast(cast), to, word, &[]) }));
        for &intrinsic in
            Intrinsic::ALL.iter().filter(|&&id| Term::is_known(call(id)) && !id.takes_floats() && id != Bswap)
        {
            let checked = intrinsic.overflow_check().map(|_| sort(cx.struct_type(&[word.ty, Type::I1], false)));
            terms.push(Term::new(
                call(intrinsic),
                checked.unwrap_or(if matches!(intrinsic, SCmp | UCmp) { wider } else { word }),
                word,
                &[],
            ));
        }
        terms.into_iter().for_each(|term| check(term, &values));
    }
    check(Term::new(call(Bswap), sort(Type::I32), sort(Type::I32), &[]), &[0x0102_0384]);
    let float = sort(Type::FLOAT);
    let values: Vec<u64> = float
        .thresholds()
        .into_iter()
        .flat_map(|edge| [edge - 1, edge])
        .flat_map(|value| [value, value | float.sign()])
        .collect();
    let tests = FloatPred::ALL.iter().map(|&pred| Op::FCmp(pred)).chain([call(IsFpClass)]).map(|op| (op, boolean));
    for (op, result) in tests.chain([Op::FNeg, call(Fabs), call(CopySign)].map(|op| (op, float))) {
        for flags in [Flags::NONE, Flags::NNAN | Flags::NINF] {
            check(Term { flags, ..Term::new(op, result, float, &[]) }, &values);
        }
    }
}
