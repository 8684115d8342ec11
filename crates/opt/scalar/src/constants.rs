//! `sccp`: sparse conditional constant propagation. A value is taken to be a constant, and a block to be dead, until
//! shown otherwise, which finds the constants that go round loops.

use lanewright_combine::fold_constants;
use lanewright_ir::{Block, EntityMap, Inst, Op, Type, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// A phi with more entries is not tracked, as each change would look at all of them.
const MAX_PHI_ENTRIES: usize = 64;

#[derive(Clone, Copy, PartialEq, Default)]
enum State {
    #[default]
    Unvisited,
    Constant(Value),
    Varying,
}

impl State {
    fn meet(self, other: State) -> State {
        match (self, other) {
            (State::Unvisited, state) | (state, State::Unvisited) => state,
            _ if self == other => self,
            _ => State::Varying,
        }
    }
}

#[derive(Default)]
struct Solver {
    states: EntityMap<Inst, State>,
    is_reached: EntityMap<Block, bool>,
    edges: FxHashSet<(Block, Block)>,
    work: Vec<Inst>,
}

impl Solver {
    fn state(&self, value: Value) -> State {
        value
            .as_inst()
            .map_or(if value.is_constant() { State::Constant(value) } else { State::Varying }, |inst| self.states[inst])
    }

    fn reach(&mut self, f: &Editor, block: Block) {
        if std::mem::replace(&mut self.is_reached[block], true) {
            self.work.extend(f.phis(block));
        } else {
            self.work.extend(f.insts_reversed(block));
        }
    }

    /// The one way that a terminator goes, if its condition is a known number.
    fn decided_target(&self, f: &Editor, inst: Inst) -> Option<Block> {
        let State::Constant(subject) = self.state(*f.operands(inst).first()?) else { return None };
        let (value, targets) = (f.cx.as_int(subject)?, f.targets(inst));
        match f.op(inst) {
            Op::CondBr => Some(targets[1 - value as usize]),
            Op::Switch => {
                Some(f.incoming(inst).skip(1).find(|case| case.1 == subject).map_or(targets[0], |case| case.0))
            }
            _ => None,
        }
    }

    fn evaluate(&self, f: &Editor, inst: Inst) -> State {
        let operands = f.operands(inst);
        let constant =
            |operand: &Value| if let State::Constant(value) = self.state(*operand) { Some(value) } else { None };
        match f.op(inst) {
            Op::Phi if operands.len() <= MAX_PHI_ENTRIES => {
                let reached = f.incoming(inst).filter(|entry| self.edges.contains(&(entry.0, f.block_of(inst))));
                reached.fold(State::Unvisited, |state, entry| state.meet(self.state(entry.1)))
            }
            Op::Phi => State::Varying,
            _ if operands.iter().any(|&operand| self.state(operand) == State::Unvisited) => State::Unvisited,
            Op::Select => match constant(&operands[0]).and_then(|condition| f.cx.as_int(condition)) {
                Some(condition) => self.state(operands[2 - condition as usize]),
                None => self.state(operands[1]).meet(self.state(operands[2])),
            },
            op => {
                let constants: Option<SmallVec<[Value; 4]>> = operands.iter().map(constant).collect();
                let folded = constants
                    .and_then(|constants| fold_constants(f.view(), op, f.flags(inst), f.type_of(inst), &constants));
                folded.map_or(State::Varying, |constant| State::Constant(constant.into()))
            }
        }
    }

    fn visit(&mut self, f: &Editor, inst: Inst) {
        let block = f.block_of(inst);
        let is_waiting =
            matches!(f.op(inst), Op::CondBr | Op::Switch) && self.state(f.operand(inst, 0)) == State::Unvisited;
        if f.op(inst).is_terminator() && !is_waiting {
            let decided = self.decided_target(f, inst);
            for &target in f.targets(inst).iter().filter(|&&target| decided.is_none_or(|only| only == target)) {
                if self.edges.insert((block, target)) {
                    self.reach(f, target);
                }
            }
        }
        let old = self.states[inst];
        if f.type_of(inst) != Type::VOID && old != State::Varying {
            self.states[inst] = old.meet(self.evaluate(f, inst));
            if self.states[inst] != old {
                self.work.extend(f.users(inst).filter(|&user| self.is_reached[f.block_of(user)]));
            }
        }
    }
}

pub fn propagate_constants(f: &mut Editor) {
    let mut solver = Solver { states: EntityMap::with_len(f.inst_bound()), ..Solver::default() };
    solver.reach(f, f.entry());
    while let Some(inst) = solver.work.pop() {
        solver.visit(f, inst);
    }
    let mut decided = Vec::new();
    for inst in f.inst_list() {
        if let State::Constant(value) = solver.states[inst] {
            f.body.replace_uses(inst, value);
            if f.is_dead(inst) {
                f.body.erase(inst);
            }
        } else if f.op(inst).is_terminator() {
            decided.extend(solver.decided_target(f, inst).map(|target| (f.block_of(inst), target)));
        }
    }
    decided.iter().for_each(|&(block, target)| f.end_with_jump(block, Some(target)));
    f.remove_unreachable_blocks();
}
