//! An oracle for passes: a function is run before and after on seeded inputs, and must have been refined. That is,
//! wherever it was defined before it is defined after, and gives the same result and memory but in place of poison.

mod calls;
mod compute;
mod evaluate;

use crate::code::Cell;
use evaluate::{Evaluator, Halt};
use lanewright_ir::{AttrKind, Body, Constant, Context, GlobalId, Globals, Type, TypeKind, Value, int};

const INPUTS: u64 = 48;
/// How many of the function's constants the inputs are drawn near.
const MAX_HINTS: usize = 64;
/// A function that takes a longer vector or aggregate is not run.
const MAX_MEMBERS: u64 = 256;

pub enum Verdict {
    /// On at least one input, and on none was it not.
    Refined,
    /// No input could be run to its end: the function calls through a pointer, say, or is too inexact to compare.
    NotRun,
    /// Names the input and the difference.
    Unsound(String),
}

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 1
    }

    /// Mostly small numbers, the edges of the type, and the neighbours of the function's own constants.
    fn value(&mut self, cx: &Context, ty: Type, hints: &[i64], may_be_poison: bool) -> Option<Constant> {
        let (choice, number) = (self.next() % 16, self.next());
        let small = (number % 17) as i128 - 7;
        Some(match *cx.type_kind(ty) {
            TypeKind::Int(_) | TypeKind::Float(_) if choice == 0 && may_be_poison => cx.poison(ty),
            TypeKind::Int(bits @ ..=128) => match choice {
                ..7 => cx.int(ty, small),
                7..10 => cx.int(ty, (int::sign_bit(bits) - u128::from(number % 2)) as i128),
                10..14 if !hints.is_empty() => cx.int(ty, i128::from(hints[number as usize % hints.len()]) + small % 2),
                _ => cx.int(ty, i128::from(number) * i128::from(self.next())),
            },
            TypeKind::Float(_) if choice < 4 => cx.float(ty, [0.0, -0.0, f64::INFINITY, f64::NAN][number as usize % 4]),
            TypeKind::Float(_) => cx.float(ty, small as f64 * 0.7),
            _ => {
                let types = (0..cx.member_count(ty).filter(|&count| count <= MAX_MEMBERS)?)
                    .map(|index| cx.member_type(ty, index));
                let members = types.map(|member| self.value(cx, member?, hints, may_be_poison));
                cx.aggregate(ty, &members.collect::<Option<Vec<_>>>()?)
            }
        })
    }
}

fn refines(before: &[Cell], after: &[Cell]) -> bool {
    before.iter().zip(after).all(|(old, new)| ((old.bits ^ new.bits) | new.undefined) & !old.undefined == 0)
}

pub fn validate(globals: &Globals, id: GlobalId, before: &Body, after: &Body) -> Verdict {
    let cx = before.cx();
    let attrs = globals[id].function().map(|info| info.attrs.clone()).unwrap_or_default();
    // These make some inputs or results wrong in ways that the evaluator does not model.
    let is_restricted = |&attrs| {
        [AttrKind::Range, AttrKind::NoFpClass, AttrKind::ByVal].iter().any(|&kind| cx.has_attr(attrs, kind))
            || cx.int_attr(attrs, AttrKind::Dereferenceable) > Some(evaluate::ARGUMENT_BYTES / 2)
    };
    if cx.layout().pointer_bits(0) != 64
        || cx.layout().is_big_endian()
        || attrs.parameters().iter().chain([&attrs.result]).any(is_restricted)
    {
        return Verdict::NotRun;
    }
    let operands = before.all_insts().flat_map(|inst| before.operands(inst));
    let hints: Vec<i64> = operands.filter_map(|&operand| cx.as_i64(operand)).take(MAX_HINTS).collect();
    let mut verdict = Verdict::NotRun;
    for seed in 0..INPUTS {
        let mut random = Random(seed);
        let argument = |index: usize| match before.type_of(Value::argument(index)) {
            Type::PTR => Some(cx.int(Type::I64, evaluate::argument_address(index))),
            ty => random.value(cx, ty, &hints, !cx.has_attr(attrs.parameter(index), AttrKind::NoUndef)),
        };
        let Some(arguments) = (0..before.argument_count()).map(argument).collect::<Option<Vec<_>>>() else { break };
        let [mut old, mut new] = [(before, true), (after, false)]
            .map(|(body, is_source)| Evaluator::new(globals, id, body, &arguments, seed, is_source));
        let expected = match old.run() {
            Ok(result)
                if !cx.has_attr(attrs.result, AttrKind::NoUndef)
                    || old.cells(result).iter().all(|cell| cell.undefined == 0) =>
            {
                result
            }
            _ => continue,
        };
        let show = |result: Option<Constant>| {
            result.map_or("void".into(), |value| lanewright_text::print_constant(cx, globals, value))
        };
        let difference = match new.run() {
            Err(Halt::Unknown) => continue,
            Err(Halt::Undefined(cause)) => format!("it now {cause}"),
            Ok(result) if !refines(&old.cells(expected), &new.cells(result)) => {
                format!("it gave `{}` and now gives `{}`", show(expected), show(result))
            }
            Ok(_)
                if !(old.calls.len() == new.calls.len()
                    && old.calls.iter().zip(&new.calls).all(|(a, b)| a.0 == b.0 && refines(&a.1, &b.1))) =>
            {
                "it makes other calls".into()
            }
            Ok(_) if !old.visible_memory(&mut new).iter().all(|(old, new)| refines(old, new)) => {
                "it leaves other bytes in memory".into()
            }
            Ok(_) => {
                verdict = Verdict::Refined;
                continue;
            }
        };
        let shown = arguments.iter().enumerate().map(|(index, &value)| match before.type_of(Value::argument(index)) {
            Type::PTR => format!("ptr to seeded memory {seed}"),
            _ => show(Some(value)),
        });
        return Verdict::Unsound(format!("on the input ({}) {difference}", shown.collect::<Vec<_>>().join(", ")));
    }
    verdict
}
