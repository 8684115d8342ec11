//! Keeps a place that a loop both reads and writes in a register: one load before the loop, a store at each exit.

use crate::hoist::LoopState;
use lanewright_ir::{Block, Inst, ModRef, Op, Value};
use lanewright_transform::{Definitions, Editor};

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

fn promote(f: &mut Editor, state: &mut LoopState, exits: &[Block], model: Inst) -> Option<()> {
    let (view, pointer, ty) = (f.view(), address_of(f, model)?, f.type_of(f.operand(model, 0)));
    let moved = |inst: Inst| f.type_of(if is_store(f, inst) { f.operand(inst, 0) } else { inst.into() });
    let (own, others): (Vec<Inst>, Vec<Inst>) =
        state.accesses.iter().partition(|&&inst| address_of(f, inst) == Some(pointer) && moved(inst) == ty);
    let mut place = LoopState::across_rounds(f, view.written_place(model)?);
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
        && state.aliases.is_private(view, place.object)
        && view.is_dereferenceable(pointer, place.size?, align);
    let may_store = is_private
        || (state.always_continues && own.iter().any(|&inst| is_store(f, inst) && state.is_certain(f, inst)));
    (may_store && others.iter().all(|&inst| state.aliases.effect_on(view, inst, &place) == ModRef::NONE))
        .then_some(())?;

    let initial = f.before_end(state.preheader).load(ty, pointer, align);
    f.body.set_attachments(initial.as_inst()?, place.metadata);
    // Each store's value goes through a holder, as that value may be one of the loads that are about to go.
    let mut at_end = vec![(state.preheader, initial)];
    let (mut holders, mut open_loads) = (Vec::new(), Vec::new());
    for &inst in &own {
        let block = f.block_of(inst);
        let latest = at_end.last().filter(|last| last.0 == block).map(|last| last.1);
        if is_store(f, inst) {
            let value = f.operand(inst, 0);
            let holder = f.before(inst).insert(Op::Freeze, ty, &[value]);
            holders.push(holder);
            at_end.push((block, holder.into()));
            f.body.erase(inst);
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
    for &exit in exits {
        let (value, point) = (definitions.at_start(f, exit), f.insertion_point(exit)?);
        let store = f.before(point).store(value, pointer, align);
        f.body.set_attachments(store, place.metadata);
    }
    holders.into_iter().for_each(|holder| f.body.replace(holder, f.operand(holder, 0)));
    definitions.finish(f);
    state.accesses = others;
    Some(())
}

pub(crate) fn promote_places(f: &mut Editor, state: &mut LoopState) {
    let is_candidate = |&inst: &Inst| {
        is_store(f, inst) && address_of(f, inst).is_some_and(|pointer| state.loops.is_invariant(f, state.id, pointer))
    };
    let stores: Vec<Inst> = state.accesses.iter().copied().filter(is_candidate).collect();
    let has_room =
        |exits: &Vec<Block>| !exits.is_empty() && exits.iter().all(|&exit| f.insertion_point(exit).is_some());
    let Some(exits) = (!stores.is_empty()).then(|| f.dedicated_exits(state.loops, state.id)).flatten().filter(has_room)
    else {
        return;
    };
    for store in stores {
        if f.is_placed(store) {
            promote(f, state, &exits, store);
        }
    }
}
