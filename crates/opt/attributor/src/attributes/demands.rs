//! What a function demands of its arguments: on every path it does something that is undefined without it.
//!
//! A call of itself must not justify a demand, so demands start at none and are not taken from within a cycle.

use super::liveness::null_is_invalid;
use crate::position::Position;
use crate::program::PASSED_IN_MEMORY;
use crate::solver::{Attribute, Solver};
use lanewright_analysis::View;
use lanewright_ir::{Align, AttrKind, Block, Flags, Inst, Op, Value};
use std::rc::Rc;

const MAX_INSTRUCTIONS: usize = 400;
const MAX_BRANCHES: usize = 4;

/// Any demand includes `noundef`. For that and for `nonnull`, 1 is yes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Demand {
    pub noundef: u64,
    pub nonnull: u64,
    pub align: u64,
    pub bytes: u64,
}

impl Demand {
    const DEFINED: Demand = Demand { noundef: 1, nonnull: 0, align: 0, bytes: 0 };

    fn combine(self, other: Demand, pick: fn(u64, u64) -> u64) -> Demand {
        Demand {
            noundef: pick(self.noundef, other.noundef),
            nonnull: pick(self.nonnull, other.nonnull),
            align: pick(self.align, other.align),
            bytes: pick(self.bytes, other.bytes),
        }
    }
}

pub(super) struct Demands;

/// Carries a demand on a value back to the argument that it is at a constant offset from.
fn add(f: View, all: &mut [Demand], mut value: Value, demand: Demand) {
    let (mut offset, mut is_inbounds) = (0i64, true);
    while let Some((Op::Gep(element), [base, indices @ ..])) = f.definition(value) {
        let Some(sum) = f.cx.gep_offset(element, indices.iter().copied()).and_then(|step| step.checked_add(offset))
        else {
            return;
        };
        is_inbounds &= value.as_inst().is_some_and(|gep| f.flags(gep).has(Flags::INBOUNDS));
        (value, offset) = (*base, sum);
    }
    let Some(own) = value.as_argument().map(|index| &mut all[index]).filter(|_| demand.noundef != 0) else { return };
    let is_attached =
        u64::try_from(offset).ok().filter(|&offset| demand.bytes > 0 && (is_inbounds || offset <= own.bytes));
    let demand = Demand {
        noundef: 1,
        nonnull: demand.nonnull.min((offset == 0 || (is_inbounds && null_is_invalid(f, f.type_of(value)))).into()),
        align: demand.align.min(Align::of(offset as u64).bytes()),
        bytes: is_attached.map_or(0, |offset| offset.saturating_add(demand.bytes)),
    };
    *own = own.combine(demand, u64::max);
}

/// A broken `nonnull` or `align` makes poison, which is undefined only with `noundef`.
fn stated(f: View, at: Position) -> Demand {
    let number = |kind| at.stated(f).iter().filter_map(|&attrs| f.cx.int_attr(attrs, kind)).max().unwrap_or(0);
    let (bytes, is_copied) = (number(AttrKind::Dereferenceable), PASSED_IN_MEMORY.iter().any(|&kind| at.has(f, kind)));
    let noundef = ((at.has(f, AttrKind::NoUndef) || bytes > 0) && !is_copied).into();
    Demand { noundef, nonnull: at.has(f, AttrKind::NonNull).into(), align: number(AttrKind::Align), bytes }
}

fn add_inst(s: &mut Solver, f: View, inst: Inst, all: &mut [Demand]) {
    let operands = f.operands(inst);
    let mut touch = |pointer: Value, content: Option<Value>, align: Align| {
        let bytes =
            content.map(|content| f.type_of(content)).and_then(|ty| f.cx.fixed_size(ty).map(|_| f.cx.store_size(ty)));
        let nonnull = (bytes != Some(0) && null_is_invalid(f, f.type_of(pointer))).into();
        add(f, all, pointer, Demand { noundef: 1, nonnull, align: align.bytes(), bytes: bytes.unwrap_or(0) });
    };
    match f.op(inst) {
        _ if f.is_volatile(inst) => {}
        Op::Load(access) => touch(operands[0], Some(inst.into()), access.align),
        Op::Store(access) => touch(operands[1], Some(operands[0]), access.align),
        Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => touch(operands[0], Some(operands[1]), access.align),
        Op::CondBr | Op::Switch => add(f, all, operands[0], Demand::DEFINED),
        Op::Ret => {
            operands.iter().for_each(|&value| add(f, all, value, Demand { bytes: 0, ..stated(f, Position::Return) }))
        }
        Op::Call(_) | Op::Invoke(_) => {
            touch(operands[operands.len() - 1], None, Align::ONE);
            let callee = s
                .program
                .callee(f, inst)
                .filter(|callee| !s.program.is_in_cycle[callee.id] || !s.program.is_in_cycle[f.id]);
            let deduced = callee.map(|callee| s.get::<Demands>(callee, Position::Function)).unwrap_or_default();
            for (index, &argument) in f.call_arguments(inst).iter().enumerate() {
                add(f, all, argument, stated(f, Position::CallArgument(inst, index as u32)));
                add(f, all, argument, deduced.get(index).copied().unwrap_or_default());
            }
        }
        _ => {}
    }
}

/// Adds the demands of all paths from the start of `block`.
fn follow(s: &mut Solver, f: View, block: Block, branches: usize, budget: &mut usize, all: &mut [Demand]) {
    let mut next = f.first_inst(block);
    while let Some(inst) = next.filter(|_| *budget > 0) {
        *budget -= 1;
        add_inst(s, f, inst, all);
        next = match (f.op(inst), f.targets(inst)) {
            _ if !f.always_continues(inst) => None,
            (Op::Br | Op::Invoke(_), targets) => f.first_inst(targets[0]),
            (Op::CondBr, targets) if branches > 0 => {
                let [first, second] = [0, 1].map(|way| {
                    let (mut own, mut share) = (all.to_vec(), *budget / 2);
                    follow(s, f, targets[way], branches - 1, &mut share, &mut own);
                    own
                });
                (0..all.len()).for_each(|index| all[index] = first[index].combine(second[index], u64::min));
                None
            }
            _ => f.next_inst(inst),
        };
    }
}

impl Attribute for Demands {
    const NAME: &str = "Demands";
    type State = Rc<[Demand]>;

    fn best() -> Rc<[Demand]> {
        Rc::default()
    }

    fn update<'a>(s: &mut Solver<'a>, f: View<'a>, _: Position) -> Rc<[Demand]> {
        let mut all = vec![Demand::default(); f.argument_count()];
        follow(s, f, f.entry(), MAX_BRANCHES, &mut { MAX_INSTRUCTIONS }, &mut all);
        for (index, demand) in all.iter_mut().enumerate() {
            if PASSED_IN_MEMORY.iter().any(|&kind| Position::Argument(index as u32).has(f, kind)) {
                *demand = Demand::default();
            }
        }
        all.into()
    }

    fn meet(_: &Rc<[Demand]>, new: Rc<[Demand]>) -> Rc<[Demand]> {
        new
    }

    fn is_worst(_: &Rc<[Demand]>) -> bool {
        false
    }

    fn describe(_: View, all: &Rc<[Demand]>) -> String {
        let each = all
            .iter()
            .map(|d| format!("noundef={} nonnull={} align={} bytes={}", d.noundef, d.nonnull, d.align, d.bytes));
        format!("[{}]", each.collect::<Vec<_>>().join("; "))
    }
}
