//! What becomes of each instruction of a loop, and on which conditions.

use lanewright_analysis::{Access, Aliases, Condition, Factor, LoopForest, LoopId, Pointer, Recurrences, Sum};
use lanewright_ir::{BinOp, Block, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_INSTRUCTIONS: usize = 100;
const MAX_CONDITIONS: usize = 8;
/// Wider registers slow some CPUs down.
const MAX_REGISTER_BITS: u32 = 256;
/// Two registers at a time hide the latency of a sum, and halve the loop's own cost.
const REGISTERS: u32 = 2;

/// A phi that sums, in some sense, one value a round.
pub(super) struct Reduction {
    pub phi: Inst,
    pub next: Inst,
    pub reduce: Intrinsic,
}

/// A phi that gains the same in every round.
pub(super) enum Counter {
    Integer(Sum),
    Pointer(Pointer),
}

/// How the lanes of an access lie.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Same,
    Forward,
    Backward,
}

pub(super) struct Plan {
    pub counters: Vec<(Inst, Counter)>,
    pub reductions: Vec<Reduction>,
    /// The instructions that become vector ones, in order.
    pub widened: Vec<Inst>,
    pub accesses: FxHashMap<Inst, (Access, Layout)>,
    pub conditions: Vec<Condition>,
    pub lanes: u32,
}

fn reduction(f: &Editor, loops: &LoopForest, id: LoopId, phi: Inst) -> Option<Reduction> {
    let users_inside = |inst: Inst| f.users(inst).filter(|&user| loops.contains(id, f.block_of(user)));
    let next = loops
        .entries(f, id, phi)?
        .1
        .as_inst()
        .filter(|&next| users_inside(phi).eq([next]) && users_inside(next).eq([phi]))?;
    let is_step =
        |step: Op| step == f.op(next) || step.intrinsic().is_some_and(|bound| Some(bound) == f.op(next).intrinsic());
    let reduce = match f.op(next) {
        Op::Binary(BinOp::FAdd) if f.flags(next).has(Flags::REASSOC) => Intrinsic::ReduceFAdd,
        _ => *Intrinsic::ALL.iter().find(|reduce| reduce.reduction_step().is_some_and(is_step))?,
    };
    Some(Reduction { phi, next, reduce })
}

fn counter(f: &Editor, recurrences: &mut Recurrences, phi: Inst) -> Option<Counter> {
    if f.cx.is_pointer(f.type_of(phi)) {
        return recurrences
            .pointer(phi.into())
            .filter(|pointer| recurrences.stride(pointer).is_some())
            .map(Counter::Pointer);
    }
    recurrences
        .of(phi.into())
        .filter(|sum| recurrences.is_regular(sum) && is_lane_type(f.type_of(phi)))
        .map(Counter::Integer)
}

fn is_lane_type(ty: Type) -> bool {
    matches!(ty, Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::FLOAT | Type::DOUBLE)
}

/// The type that a plain load or store moves.
fn moved_type(f: &Editor, inst: Inst) -> Option<Type> {
    match f.op(inst) {
        Op::Load(access) if access.is_plain() => Some(f.type_of(inst)),
        Op::Store(access) if access.is_plain() => Some(f.type_of(f.operand(inst, 0))),
        _ => None,
    }
}

fn has_vector_form(f: &Editor, inst: Inst) -> bool {
    let types = f.operands(inst).iter().map(|&operand| f.type_of(operand)).chain([f.type_of(inst)]);
    let element = types.max_by_key(|&ty| f.cx.size_in_bits(ty)).unwrap_or(Type::VOID);
    let has_constant_operand = f.operands(inst).last().is_some_and(|last| last.is_constant());
    f.view().is_speculatable(inst) && f.cpu().has_vector_form(f.cx, f.op(inst), element, has_constant_operand)
}

/// A stride that is only known at run time is taken to be one element.
fn lay_out(recurrences: &mut Recurrences, id: LoopId, inst: Inst, size: i128) -> Option<(Access, Layout)> {
    let mut access = recurrences.access(inst)?;
    let stride = recurrences.stride(&access.pointer)?;
    if stride.as_number().is_none() && recurrences.assume_step(&stride, size) {
        access.pointer.offset = access
            .pointer
            .offset
            .without(Factor::round(id))
            .plus(&Sum::factor(Factor::round(id), stride.bits).times_number(size)?);
    }
    let layout = match recurrences.stride(&access.pointer)?.as_number()? {
        0 if !access.is_write => Layout::Same,
        stride if stride == size => Layout::Forward,
        stride if stride == -size => Layout::Backward,
        _ => return None,
    };
    Some((access, layout))
}

impl Plan {
    pub fn new(f: &Editor, loops: &LoopForest, id: LoopId) -> Option<Plan> {
        let blocks = &loops[id].blocks;
        let has_one_way_on =
            |&block: &Block| f.successors(block).iter().filter(|&&next| loops.contains(id, next)).count() == 1;
        if !blocks.iter().all(has_one_way_on) || loops.insts(f, id).nth(MAX_INSTRUCTIONS).is_some() {
            return None;
        }
        let mut recurrences = Recurrences::in_loop(f.view(), loops, id).with_conditions();
        let (mut counters, mut reductions) = (Vec::new(), Vec::new());
        for phi in f.phis(loops[id].header) {
            match recurrences.attempt(|recurrences| counter(f, recurrences, phi)) {
                Some(counter) => counters.push((phi, counter)),
                None => reductions.push(reduction(f, loops, id, phi)?),
            }
        }
        let mut needed = FxHashSet::from_iter(reductions.iter().map(|reduction| Value::from(reduction.next)));
        let (mut widened, mut accesses, mut widest) = (Vec::new(), FxHashMap::default(), 0);
        for inst in blocks.iter().rev().flat_map(|&block| f.insts_reversed(block).skip(1)) {
            let is_store = matches!(f.op(inst), Op::Store(_));
            if f.is_phi(inst) && f.block_of(inst) == loops[id].header {
                continue;
            }
            if !is_store && !needed.contains(&inst.into()) {
                if f.view().is_pure(inst) || moved_type(f, inst).is_some() {
                    continue;
                }
                return None;
            }
            let (ty, sources) = match moved_type(f, inst) {
                Some(ty) if ty != Type::I1 && is_lane_type(ty) => {
                    accesses.insert(inst, lay_out(&mut recurrences, id, inst, f.cx.store_size(ty).into())?);
                    (ty, &f.operands(inst)[..usize::from(is_store)])
                }
                _ if has_vector_form(f, inst) => (f.type_of(inst), f.operands(inst)),
                _ => return None,
            };
            if !is_lane_type(ty) || !sources.iter().all(|&source| is_lane_type(f.type_of(source))) {
                return None;
            }
            needed.extend(sources);
            widest = widest.max(f.cx.size_in_bits(ty) as u32).max(8);
            widened.push(inst);
        }
        widened.reverse();
        let lanes = (REGISTERS * f.cpu().register_bits().min(MAX_REGISTER_BITS)).checked_div(widest)?;

        // All lanes of an access now come before any lane of a later one.
        let in_order: Vec<&Access> = widened.iter().filter_map(|inst| accesses.get(inst)).map(|pair| &pair.0).collect();
        let mut aliases = Aliases::default();
        for (index, later) in in_order.iter().enumerate() {
            let mut are_apart = |earlier: &&Access| recurrences.stay_apart(&mut aliases, earlier, later, lanes - 1);
            if !in_order[..index].iter().all(&mut are_apart) || recurrences.conditions().len() > MAX_CONDITIONS {
                return None;
            }
        }
        Some(Plan { counters, reductions, widened, accesses, conditions: recurrences.conditions().to_vec(), lanes })
    }
}
