//! Finds the virtual calls: those through a slot of a vtable whose type is assumed or checked.

use crate::symbols::calls_of;
use crate::type_tests::{CheckedLoad, LOAD_RELATIVE, PUBLIC_TEST, TEST, tested};
use lanewright_analysis::DominatorTree;
use lanewright_ir::{Body, GlobalId, Inst, Intrinsic, MdValue, Module, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub type_id: MdValue,
    pub offset: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub function: GlobalId,
    pub call: Inst,
    pub vtable: Value,
}

/// The calls through each slot, in the order in which they were found.
#[derive(Default)]
pub(super) struct Sites {
    pub slots: Vec<(Slot, Vec<Site>)>,
    indices: FxHashMap<Slot, usize>,
    seen: FxHashSet<(GlobalId, Inst)>,
}

fn calls_through(body: &Body, pointer: Inst) -> impl Iterator<Item = Inst> {
    let is_callee = |user: Inst, index: usize| {
        matches!(body.op(user), Op::Call(_) | Op::Invoke(_)) && index + 1 == body.operands(user).len()
    };
    body.uses(pointer).filter(move |at| is_callee(at.user, at.index)).map(|at| at.user)
}

/// The loads of function pointers from a vtable, each with its offset.
fn loads_from(module: &Module, body: &Body, vtable: Value) -> Vec<(Inst, i64)> {
    let (cx, relative, mut work, mut loads) =
        (&module.cx, module.find(LOAD_RELATIVE), vec![(vtable, 0i64)], Vec::new());
    while let Some((pointer, offset)) = work.pop() {
        for user in
            body.uses(pointer).filter(|at| at.index == 0 && body.type_of(at.user) == Type::PTR).map(|at| at.user)
        {
            let rest = body.operands(user)[1..].iter().copied();
            match body.op(user) {
                Op::Gep(ty) => {
                    work.extend(cx.gep_offset(ty, rest).map(|step| (user.into(), offset.wrapping_add(step))))
                }
                Op::Load(access) if !access.volatile => loads.push((user, offset)),
                Op::Call(_) if offset == 0 && relative.is_some() && body.called_global(user) == relative => {
                    loads.extend(cx.as_i64(body.operand(user, 1)).map(|offset| (user, offset)))
                }
                _ => {}
            }
        }
    }
    loads
}

fn precedes(body: &Body, dominators: &DominatorTree, first: Inst, second: Inst) -> bool {
    if body.block_of(first) != body.block_of(second) {
        return dominators.dominates(body.block_of(first), body.block_of(second));
    }
    std::iter::successors(Some(first), |&inst| body.next_inst(inst)).any(|inst| inst == second)
}

impl Sites {
    fn add(&mut self, slot: Slot, site: Site) {
        if self.seen.insert((site.function, site.call)) {
            let index = *self.indices.entry(slot).or_insert(self.slots.len());
            self.slots.resize(self.slots.len().max(index + 1), (slot, Vec::new()));
            self.slots[index].1.push(site);
        }
    }

    pub fn find(module: &Module, checked: &[CheckedLoad], sees_all: bool) -> Sites {
        let (mut sites, mut trees) = (Sites::default(), FxHashMap::default());
        for &CheckedLoad { function, offset, loaded, test } in checked {
            let body = module.bodies.get(function).expect("a call is in a body");
            if let (Some((vtable, type_id)), Some(offset)) = (tested(body, test), module.cx.as_i64(offset)) {
                calls_through(body, loaded)
                    .for_each(|call| sites.add(Slot { type_id, offset }, Site { function, call, vtable }));
            }
        }
        let public = if sees_all { calls_of(module, PUBLIC_TEST) } else { Vec::new() };
        for (function, test) in calls_of(module, TEST).into_iter().chain(public) {
            let body = module.bodies.get(function).expect("a call is in a body");
            let dominators = &*trees.entry(function).or_insert_with(|| DominatorTree::new(body));
            let Some((vtable, type_id)) = tested(body, test).filter(|_| dominators.is_reachable(body.block_of(test)))
            else {
                continue;
            };
            let assumes = || body.users(test).filter(|&user| body.op(user).intrinsic() == Some(Intrinsic::Assume));
            for (load, offset) in loads_from(module, body, vtable) {
                for call in
                    calls_through(body, load).filter(|&call| assumes().any(|at| precedes(body, dominators, at, call)))
                {
                    sites.add(Slot { type_id, offset }, Site { function, call, vtable });
                }
            }
        }
        sites
    }
}
