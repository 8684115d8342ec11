//! Whether inlining a call pays: the size of the part of the callee that the call's constants leave, against a budget.

use lanewright_analysis::{DominatorTree, LoopForest, View};
use lanewright_combine::fold_constants;
use lanewright_ir::{AttrKind, Block, EntityMap, Inst, IntPred, Op, Value};
use lanewright_transform::{Editor, Goal, size_of_inst};
use smallvec::SmallVec;

/// The unit of `-inline-threshold`.
const UNITS_PER_INSTRUCTION: usize = 5;
const LEAST_SIZE_BUDGET: usize = 0;
const COLD_BUDGET: usize = 3;
/// For a cold call, such as a destructor's while unwinding, that alone keeps a variable out of registers.
const FREEING_BUDGET: usize = 20;
const MAX_USES_OF_VARIABLE: usize = 48;
const SIZE_BUDGET: usize = 10;
const SPEED_BUDGET: usize = 45;
const MOST_SPEED_BUDGET: usize = 50;
const HINTED_BUDGET: usize = 65;
/// For the only call of a local function, which then goes.
const LAST_CALL_BONUS: usize = 3000;
/// For a callback that can then be inlined in turn.
const DIRECT_CALL_BONUS: usize = 60;
/// A way is seldom taken if the other is this many times as likely. In a callee with a hint, its code counts for less.
const RARELY: u64 = 100;
const RARE_DISCOUNT: usize = 4;
const MAX_USERS: usize = 8;
/// Only a callee of so many blocks is searched for loops.
const SEARCHED_BLOCKS: std::ops::Range<usize> = 4..64;
/// Frequencies of a call. The hottest are in nested loops.
const COLD: f32 = 0.015;
const HOT: f32 = 6.0;
const HOTTEST: f32 = 60.0;
const HOTTEST_BUDGET: usize = 80;
const MOST_HOTTEST_BUDGET: usize = 105;
const MAX_RECURSIVE_FRAME_BYTES: u64 = 1024;
/// How many of a caller's instructions are searched for a call of itself.
const MAX_RECURSION_SCAN: usize = 2000;

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub call: Inst,
    /// How many inlinings brought the call here.
    pub depth: u32,
    /// How often it runs in one call of the caller.
    pub frequency: f32,
}

impl Site {
    pub fn is_hot(self) -> bool {
        self.frequency >= HOT
    }

    pub fn is_cold(self) -> bool {
        self.frequency < COLD
    }
}

/// Whether `pointer` is into an `alloca` that is only read and written, but for calls of the same function.
fn keeps_in_memory(f: View, call: Inst, pointer: Value) -> bool {
    let mut work = Vec::from_iter(Some(f.strip_offsets(pointer).0).filter(|&object| f.is_alloca(object)));
    let (is_variable, mut uses) = (!work.is_empty(), 0);
    while let Some(pointer) = work.pop() {
        for at in f.uses(pointer) {
            uses += 1;
            match (f.op(at.user), at.index) {
                _ if uses > MAX_USES_OF_VARIABLE => return false,
                (Op::Gep(_), 0) if f.operands(at.user)[1..].iter().all(|index| index.is_constant()) => {
                    work.push(at.user.into())
                }
                (Op::Load(_) | Op::Intrinsic(..), _) | (Op::Store(_), 1) => {}
                _ if f.callee(at.user) == f.callee(call) => {}
                _ => return false,
            }
        }
    }
    is_variable
}

/// Whether the callee has several loops, so that the call is a small part of its time, and the caller passes no variable
/// that inlining could put in registers.
fn outlasts_its_call(caller: View, call: Inst, callee: View) -> bool {
    let is_variable = |&value: &Value| caller.is_alloca(caller.strip_offsets(value).0);
    SEARCHED_BLOCKS.contains(&callee.blocks().take(SEARCHED_BLOCKS.end).count())
        && !caller.call_arguments(call).iter().any(is_variable)
        && LoopForest::new(&callee, &DominatorTree::new(&callee)).ids().len() > 1
}

fn budget(f: &Editor, callee: View, site: Site, threshold: Option<i32>) -> usize {
    let budget = match f.goal {
        _ if threshold.is_some() => threshold.map_or(0, |units| units.max(0) as usize / UNITS_PER_INSTRUCTION),
        Goal::LeastSize => LEAST_SIZE_BUDGET,
        Goal::Size => SIZE_BUDGET,
        _ if site.is_cold()
            || f.op(f.terminator(f.block_of(site.call))) == Op::Unreachable
            || callee.has_attr(AttrKind::Cold) =>
        {
            let arguments = f.call_arguments(site.call);
            let frees = arguments.iter().any(|&pointer| keeps_in_memory(f.view(), site.call, pointer));
            return if frees { FREEING_BUDGET } else { COLD_BUDGET };
        }
        Goal::MostSpeed if site.frequency >= HOTTEST => MOST_HOTTEST_BUDGET,
        Goal::Speed if site.frequency >= HOTTEST && f.gang().is_none() => HOTTEST_BUDGET,
        _ if callee.has_attr(AttrKind::InlineHint) => HINTED_BUDGET,
        Goal::Speed => SPEED_BUDGET,
        Goal::MostSpeed => MOST_SPEED_BUDGET,
    };
    let is_straight = callee.next_block(callee.entry()).is_none();
    // A call spills every vector register, and hides which lanes are on and which values are uniform.
    let is_spmd = f.gang().is_some();
    let is_hot = site.is_hot() && (is_spmd || !outlasts_its_call(f.view(), site.call, callee));
    budget * (2 + usize::from(is_straight) + usize::from(is_hot) + 3 * usize::from(is_spmd)) / 2
}

/// What a value of the callee would be in the caller.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    Constant(Value),
    /// A constant offset into one of the caller's `alloca`s, whose accesses will be promoted.
    Local,
}

/// Whether the call passes a function with a body to a parameter that the callee calls.
fn makes_call_direct(caller: View, call: Inst, callee: View) -> bool {
    caller.call_arguments(call).iter().enumerate().any(|(index, &argument)| {
        let function = argument.as_constant().and_then(|constant| caller.cx.as_global(constant));
        let parameter = Value::argument(index);
        function.is_some_and(|id| caller.globals[id].function().is_some() && !caller.globals[id].is_declaration())
            && index < callee.argument_count()
            && callee.users(parameter).take(MAX_USERS).any(|user| callee.callee(user) == Some(parameter))
    })
}

pub(super) fn pays(f: &Editor, callee: View, site: Site, is_last_call: bool, threshold: Option<i32>) -> bool {
    let (view, arguments) = (f.view(), f.call_arguments(site.call));
    let saved = size_of_inst(view, site.call) + if is_last_call { LAST_CALL_BONUS } else { 0 };
    let saved =
        saved + if f.goal.is_speed() && makes_call_direct(view, site.call, callee) { DIRECT_CALL_BONUS } else { 0 };
    let debt = threshold.map_or(0, |units| (units.min(0).unsigned_abs() as usize).div_ceil(UNITS_PER_INSTRUCTION));
    let Some(limit) = (budget(f, callee, site, threshold) + saved).checked_sub(debt) else { return false };
    let mut known = EntityMap::<Inst, Known>::filled(0, Known::Nothing);
    let of_argument = |&value: &Value| match value.is_constant() {
        true => Known::Constant(value),
        false if view.is_alloca(view.strip_offsets(value).0) => Known::Local,
        false => Known::Nothing,
    };
    let of_arguments: SmallVec<[Known; 8]> = arguments.iter().map(of_argument).collect();
    let (mut blocks, mut is_seen, mut size) = (vec![callee.entry()], EntityMap::<Block, bool>::default(), 0);
    let is_eager = f.goal.is_speed() && !site.is_cold() && callee.has_attr(AttrKind::InlineHint);
    let (mut rare_blocks, mut rare_size, mut operands) = (Vec::new(), 0, Vec::new());
    while let Some((block, is_rare)) =
        blocks.pop().map(|block| (block, false)).or_else(|| Some((rare_blocks.pop()?, true)))
    {
        if std::mem::replace(&mut is_seen[block], true) {
            continue;
        }
        for inst in callee.insts(block) {
            let of = |value: &Value| match value.kind() {
                lanewright_ir::ValueKind::Inst(inst) => known[inst],
                lanewright_ir::ValueKind::Argument(index) => of_arguments[index],
                lanewright_ir::ValueKind::Constant(_) => Known::Constant(*value),
            };
            operands.clear();
            operands.extend(callee.operands(inst).iter().map(of));
            let constant = |known: &Known| if let Known::Constant(value) = *known { Some(value) } else { None };
            let (op, is_constant) = (callee.op(inst), operands.iter().all(|known| constant(known).is_some()));
            let fold = || {
                let constants: SmallVec<[Value; 4]> = operands.iter().filter_map(constant).collect();
                fold_constants(view, op, callee.flags(inst), callee.type_of(inst), &constants)
            };
            let folded = is_constant.then(fold).flatten();
            let mut targets = callee.targets(inst);
            match (op, &operands[..]) {
                (Op::Phi, _) => continue,
                _ if folded.is_some() => {
                    known[inst] = folded.map_or(Known::Nothing, |constant| Known::Constant(constant.into()))
                }
                (Op::Alloca { .. }, &[count]) if block != callee.entry() || !matches!(count, Known::Constant(_)) => {
                    return false;
                }
                (Op::Gep(_), [Known::Local, indices @ ..])
                    if indices.iter().all(|index| matches!(index, Known::Constant(_))) =>
                {
                    known[inst] = Known::Local
                }
                (Op::ICmp(pred), &[Known::Local, Known::Constant(null)])
                    if pred.is_equality() && f.cx.is_zero(null) =>
                {
                    known[inst] = Known::Constant(f.cx.bool(pred == IntPred::Ne).into());
                }
                (Op::Load(_) | Op::Store(_), [.., Known::Local]) | (Op::Select, [Known::Constant(_), ..]) => {}
                (Op::CondBr | Op::Switch, &[Known::Constant(subject), ..]) if f.cx.as_int(subject).is_some() => {
                    let case = callee
                        .operands(inst)
                        .iter()
                        .skip(1)
                        .position(|&case| case == subject)
                        .map_or(0, |index| index + 1);
                    targets =
                        &targets[if op == Op::Switch { case } else { usize::from(subject == Value::FALSE) }..][..1];
                }
                _ => *(if is_rare { &mut rare_size } else { &mut size }) += size_of_inst(callee, inst),
            }
            if size + rare_size / RARE_DISCOUNT > limit {
                return false;
            }
            let weights =
                (is_eager && targets.len() == 2 && op == Op::CondBr).then(|| callee.branch_weights(inst)).flatten();
            for (side, &target) in targets.iter().enumerate() {
                let is_seldom = weights.is_some_and(|weights| weights[side] < weights[1 - side] / RARELY);
                (if is_rare || is_seldom { &mut rare_blocks } else { &mut blocks }).push(target);
            }
        }
    }
    // A large frame in a function that recurses would use up the stack.
    let frame: u64 =
        callee.insts(callee.entry()).filter_map(|inst| callee.object_size(inst.into())).fold(0, u64::saturating_add);
    frame <= MAX_RECURSIVE_FRAME_BYTES
        || view.has_attr(AttrKind::NoRecurse)
        || !f.all_insts().take(MAX_RECURSION_SCAN).any(|inst| f.called_global(inst) == Some(f.id))
}
