//! The edits that the attributes allow: constants and arguments in the place of values, better alignments, and the
//! removal of what cannot run or has no effect.

use crate::attributes::{
    Alignment, Called, Exit, Exits, Measured, PotentialValues, SameAsArgument, Source, live_insts, may_replace,
};
use crate::position::Position;
use crate::solver::Solver;
use lanewright_analysis::View;
use lanewright_ir::{Access, Align, Block, GlobalId, Inst, Module, Op, Tail, Value};
use lanewright_transform::{Editor, Goal};

#[derive(Default, PartialEq)]
pub(crate) struct Plan {
    pub is_uncalled: bool,
    /// Whether an argument becomes the address of a global.
    pub binds_pointer: bool,
    replacements: Vec<(Value, Value)>,
    accesses: Vec<(Inst, Op)>,
    exits: Vec<(Block, Exit)>,
}

fn is_musttail(f: View, inst: Inst) -> bool {
    f.call_info(inst).is_some_and(|info| info.tail == Tail::MustTail)
}

fn replacement<'a>(s: &mut Solver<'a>, f: View<'a>, value: Value) -> Option<Value> {
    let at = Position::of(f, value);
    if f.is_unused(value) || !may_replace(s, f, at) {
        return None;
    }
    if let Some(constant) = s.get::<PotentialValues>(f, at).single(f.cx) {
        return Some(constant.into());
    }
    let is_merge = matches!(f.definition(value)?.0, Op::Phi | Op::Select | Op::Call(_) | Op::Invoke(_));
    let Source::Argument(index) = is_merge.then(|| s.get::<SameAsArgument>(f, at))? else { return None };
    Some(Value::argument(index as usize))
}

fn better_aligned<'a>(s: &mut Solver<'a>, f: View<'a>, inst: Inst) -> Option<Op> {
    let (access, pointer, make): (_, _, fn(Access) -> Op) = match f.op(inst) {
        Op::Load(access) => (access, f.operand(inst, 0), Op::Load),
        Op::Store(access) => (access, f.operand(inst, 1), Op::Store),
        _ => return None,
    };
    let object = f.underlying_object(pointer);
    let is_from_afar = !matches!(Position::of(f, object), Position::Floating(_));
    let align = Align::of(is_from_afar.then(|| s.of::<Measured<Alignment>>(f, pointer))?.max(1));
    (align > access.align && align < Align::MAX).then(|| make(Access { align, ..access }))
}

pub(crate) fn plan(s: &mut Solver, id: GlobalId) -> Plan {
    let (f, mut plan) = (s.program.view(id), Plan::default());
    if !s.get::<Called>(f, Position::Function) {
        return Plan { is_uncalled: true, ..plan };
    }
    for argument in (0..f.argument_count()).map(Value::argument) {
        plan.replacements.extend(replacement(s, f, argument).map(|new| (argument, new)));
    }
    plan.binds_pointer =
        plan.replacements.iter().any(|&(old, new)| f.cx.address_space(f.type_of(old)).is_some() && !f.cx.is_zero(new));
    for &inst in live_insts(s, f).iter() {
        plan.replacements.extend(replacement(s, f, inst.into()).map(|new| (inst.into(), new)));
        plan.accesses.extend(better_aligned(s, f, inst).map(|op| (inst, op)));
    }
    for &block in s.program.dominators(f).order() {
        if crate::attributes::is_reached(s, f, block) {
            let exit = s.get::<Exits>(f, Position::Floating(f.terminator(block).into()));
            plan.exits.extend((exit != Exit::Anywhere).then_some((block, exit)));
        }
    }
    plan
}

fn end_block(f: &mut Editor, block: Block, exit: Exit) {
    let end = f.terminator(block);
    match (exit, f.op(end)) {
        (Exit::Nowhere { before }, _) => {
            let follows_musttail = f.previous_inst(before).is_some_and(|call| is_musttail(f.view(), call));
            if f.op(before) != Op::Unreachable && !follows_musttail {
                f.make_unreachable_from(before);
            }
        }
        (Exit::Invoke { returns, unwinds }, _) => {
            let normal = f.targets(end)[0];
            if !returns && f.first_inst(normal).is_some_and(|first| f.op(first) != Op::Unreachable) {
                let nowhere = f.body.add_block_after(block);
                f.at_end(nowhere).unreachable();
                f.drop_incoming(block, normal);
                f.body.set_target(end, 0, nowhere);
            }
            if !unwinds {
                f.invoke_to_call(end);
            }
        }
        (Exit::To(targets), Op::Switch) if targets.len() > 1 => {
            for case in (1..f.targets(end).len()).rev() {
                if !targets.contains(&f.targets(end)[case]) {
                    f.drop_incoming(block, f.targets(end)[case]);
                    f.body.remove_entry(end, case);
                    f.body.set_metadata(end, lanewright_ir::Name::PROF, None);
                }
            }
        }
        (Exit::To(targets), _) if targets.len() == 1 => f.end_with_jump(block, Some(targets[0])),
        _ => {}
    }
}

impl Plan {
    pub fn apply(&self, module: &mut Module, id: GlobalId) {
        let body = module.bodies.get_mut(id).expect("a defined function");
        let f = &mut Editor::new(&module.cx, &module.globals, id, body, &module.triple, Goal::Speed);
        self.accesses.iter().for_each(|&(inst, op)| f.body.set_op(inst, op));
        // An instruction may become an argument, and that a constant.
        self.replacements.iter().rev().for_each(|&(old, new)| f.body.replace_uses(old, new));
        if self.is_uncalled {
            f.make_unreachable_from(f.first_inst(f.entry()).expect("a block is not empty"));
        }
        self.exits.iter().for_each(|(block, exit)| end_block(f, *block, exit.clone()));
        f.remove_unreachable_blocks();
        f.inst_list().into_iter().rev().for_each(|inst| f.erase_if_dead(inst.into()));
    }
}
