//! Keeps a place that a loop both reads and writes in a register: one load before the loop, a store at each exit.
//! Where the stores cannot wait, they stay, and only the loads go.

use crate::hoist::LoopState;
use lanewright_analysis::{Aliases, Place};
use lanewright_ir::{Align, Block, Inst, ModRef, Op, Value};
use lanewright_transform::{Definitions, Editor};

/// Each candidate is compared with every access, so a loop with more has none.
const MAX_ACCESSES: usize = 250;

/// The accesses that move one value at one address, where nothing else in the loop writes those bytes.
struct Variable {
    accesses: Vec<Inst>,
    place: Place,
    align: Align,
    keeps_stores: bool,
}

/// The address of a plain load or store.
fn address_of(f: &Editor, inst: Inst) -> Option<Value> {
    match f.op(inst) {
        Op::Load(access) | Op::Store(access) if access.is_plain() => f.operands(inst).last().copied(),
        _ => None,
    }
}

fn is_store(f: &Editor, inst: Inst) -> bool {
    matches!(f.op(inst), Op::Store(_))
}

fn variable(f: &Editor, state: &LoopState, aliases: &mut Aliases, model: Inst) -> Option<Variable> {
    let (view, pointer, ty) = (f.view(), address_of(f, model)?, f.type_of(f.operand(model, 0)));
    let moved = |inst: Inst| f.type_of(if is_store(f, inst) { f.operand(inst, 0) } else { inst.into() });
    let (own, others): (Vec<Inst>, Vec<Inst>) =
        state.accesses.iter().partition(|&&inst| address_of(f, inst) == Some(pointer) && moved(inst) == ty);
    let mut place = view.written_place(model)?.across_rounds_of(view, state.loops, state.id);
    if own.iter().any(|&inst| f.attachments(inst) != f.attachments(model)) {
        place.metadata = lanewright_ir::Attachments::NONE;
    }
    let align = own
        .iter()
        .filter_map(
            |&inst| if let Op::Load(access) | Op::Store(access) = f.op(inst) { Some(access.align) } else { None },
        )
        .min()?;
    // A store that the program would not make could race with another thread, or fault.
    let is_private = view.is_alloca(place.object)
        && aliases.is_private(view, place.object)
        && view.is_dereferenceable(pointer, place.size?, align);
    let may_store = is_private
        || (state.always_continues && own.iter().any(|&inst| is_store(f, inst) && state.is_certain(f, inst)));
    let mut is_read = false;
    for &inst in &others {
        let effect = aliases.effect_on(view, inst, &place);
        // A second return from `setjmp` would find the register, not the memory.
        if effect.writes() || view.returns_twice(inst) {
            return None;
        }
        is_read |= effect != ModRef::NONE;
    }
    let keeps_stores = is_read || !may_store;
    let may_load = || {
        own.iter().any(|&inst| state.is_certain(f, inst))
            || !view.is_sanitized() && place.size.is_some_and(|size| view.is_dereferenceable(pointer, size, align))
    };
    let pays = !keeps_stores || own.iter().any(|&inst| !is_store(f, inst)) && may_load();
    pays.then_some(Variable { accesses: own, place, align, keeps_stores })
}

fn promote(f: &mut Editor, state: &LoopState, exits: &[Block], model: Inst, variable: &Variable) {
    let (&Variable { accesses: ref own, ref place, align, keeps_stores }, pointer, ty) =
        (variable, f.operand(model, 1), f.type_of(f.operand(model, 0)));
    let initial = f.before_end(state.preheader).load(ty, pointer, align);
    f.body.set_attachments(initial.as_inst().expect("a load"), place.metadata);
    // Each store's value goes through a holder, as that value may be one of the loads that are about to go.
    let mut at_end = vec![(state.preheader, initial)];
    let (mut holders, mut open_loads) = (Vec::new(), Vec::new());
    for &inst in own {
        let block = f.block_of(inst);
        let latest = at_end.last().filter(|last| last.0 == block).map(|last| last.1);
        if is_store(f, inst) {
            let value = f.operand(inst, 0);
            let holder = f.before(inst).insert(Op::Freeze, ty, &[value]);
            holders.push(holder);
            at_end.push((block, holder.into()));
            if !keeps_stores {
                f.body.erase(inst);
            }
        } else if let Some(latest) = latest {
            f.body.replace(inst, latest);
        } else {
            open_loads.push(inst);
        }
    }
    let mut definitions = Definitions::new(ty, at_end);
    for load in open_loads {
        let value = definitions.at_start(f, f.block_of(load));
        f.body.replace(load, value);
    }
    for &exit in exits.iter().filter(|_| !keeps_stores) {
        let (value, point) = (definitions.at_start(f, exit), f.insertion_point(exit).expect("the exits have room"));
        let store = f.before(point).store(value, pointer, align);
        f.body.set_attachments(store, place.metadata);
    }
    holders.into_iter().for_each(|holder| f.body.replace(holder, f.operand(holder, 0)));
    definitions.finish(f);
}

/// Says whether it promoted any.
pub(crate) fn promote_places(f: &mut Editor, state: &mut LoopState) -> bool {
    let is_candidate = |&inst: &Inst| {
        is_store(f, inst) && address_of(f, inst).is_some_and(|pointer| state.loops.is_invariant(f, state.id, pointer))
    };
    let stores: Vec<Inst> = state.accesses.iter().copied().filter(is_candidate).collect();
    if stores.is_empty() || state.accesses.len() > MAX_ACCESSES {
        return false;
    }
    let has_room =
        |exits: &Vec<Block>| !exits.is_empty() && exits.iter().all(|&exit| f.insertion_point(exit).is_some());
    let Some(exits) = f.dedicated_exits(state.loops, state.id).filter(has_room) else { return false };
    let mut aliases = state.memory.as_mut().map(|memory| std::mem::take(&mut memory.aliases)).unwrap_or_default();
    let count = state.accesses.len();
    for store in stores {
        if f.is_placed(store)
            && let Some(variable) = variable(f, state, &mut aliases, store)
        {
            promote(f, state, &exits, store, &variable);
            state.accesses.retain(|&inst| f.is_placed(inst));
        }
    }
    if let Some(memory) = state.memory {
        memory.aliases = aliases;
    }
    state.accesses.len() < count
}
