//! `for`, `while` and `do`, and the loops that lowering makes for itself. All test before the loop and at its foot.

use crate::choice::Hazard;
use crate::emitter::Emitter;
use crate::flow::Join;
use crate::shape::Val;
use crate::statement::has_entry;
use lanewright_ir::{self as ir, BinOp, Block, CastOp, Flags, Inst, IntPred, Intrinsic, MdNode, MdValue, Name, Value};
use lanewright_sema::Unroll;
use lanewright_sema::tree::{Expr, ExprKind, Jumps, Loop, PlaceKind, Stmt, StmtKind};

impl Emitter<'_, '_> {
    pub fn loop_statement(&mut self, source: &Loop) {
        let (outer_scope, jumps) = (self.flow.scope, source.body.jumps);
        let declares = source.init.as_ref().is_some_and(|init| !matches!(init.kind, StmtKind::Expr(_)));
        source.init.iter().filter(|_| !declares).for_each(|init| self.statement(init));
        if source.is_varying {
            self.flow.open_scope();
        }
        source.init.iter().filter(|_| declares).for_each(|init| self.statement(init));

        let (before, end) = (self.flow.mask, self.new_join());
        if let Some(condition) = source.condition.as_ref().filter(|_| source.tests_first) {
            let goes_on = self.loop_test(condition);
            self.guard(goes_on, end, before);
        }
        if self.flow.is_reachable || has_entry(jumps) {
            let preheader = self.b.block();
            let header = self.next_block();
            let mask = self.flow.mask;
            let carried = source.is_varying.then(|| self.b.phi(header, self.b.type_of(mask), &[(preheader, mask)]));
            self.flow.mask = carried.map_or(mask, Value::from);
            self.loop_body(&source.body, Some(end), source.is_varying);
            self.loop_foot(source, header, carried, end);
        }
        self.flow.scope = outer_scope;
        if source.is_varying {
            self.enter_with(end, before);
            self.resume_without(before, if jumps.has(Jumps::RETURN) { Jumps::RETURN } else { Jumps::NONE });
        } else {
            self.enter(end);
        }
    }

    /// Narrows the mask by a varying condition. Gives whether the loop goes on.
    fn loop_test(&mut self, condition: &Expr) -> Value {
        let test = self.value(condition).one();
        if !condition.ty.is_varying() {
            return test;
        }
        self.flow.mask = self.lanes_where(test, true);
        self.flow.may_be_empty = false;
        self.b.any(self.flow.mask)
    }

    /// Leaves the mask with the lanes that go on to the next iteration.
    pub fn loop_body(&mut self, body: &Stmt, end: Option<Join>, is_varying: bool) {
        let (next, mask, scope) = (self.new_join(), self.flow.mask, self.flow.scope);
        let region = (is_varying || body.jumps.has_varying(Jumps::EXITS)).then(|| self.open_region(next));
        let waiting = body.jumps.has_varying(Jumps::CONTINUE).then(|| self.new_lane_set());
        if is_varying && waiting.is_none() {
            self.flow.scope = scope;
        }
        self.flow.breaks.push(self.flow.target(end.filter(|_| waiting.is_none()), None));
        self.flow.continues.push(self.flow.target(Some(next), waiting));
        self.instrument("loop body", body.span);
        self.statement(body);
        self.flow.continues.pop();
        self.flow.breaks.pop();
        let loses_lanes = body.jumps.has(Jumps::BREAK | Jumps::RETURN);
        let Some(region) = region else { return self.enter(next) };
        let arriving = self.close_region(region, (!loses_lanes).then_some(mask));
        if loses_lanes && self.flow.is_reachable {
            let resumed = waiting.map_or(self.flow.all_off, |waiting| self.lanes_in(waiting));
            self.flow.mask = self.either(arriving, resumed);
            self.flow.may_be_empty = self.flow.mask != mask;
        }
    }

    /// Whether the step changes only what nobody sees once every lane has left the loop.
    fn is_harmless_step(&self, source: &Loop, step: &Expr) -> bool {
        let ExprKind::Assign(assignment) = &step.kind else { return false };
        let PlaceKind::Local(local) = assignment.target.kind else { return false };
        let declares = |statement: &Stmt| matches!(statement.kind, StmtKind::Declare(id, _) if id == local);
        let init = source.init.as_ref().map(|init| &init.kind);
        let is_own = matches!(init, Some(StmtKind::Block(declarations)) if declarations.iter().any(declares));
        (is_own || step.ty.is_varying() && step.ty.as_scalar().is_some())
            && assignment.op.is_none_or(|op| !crate::choice::divides(op))
            && self.hazard(&assignment.value) < Hazard::NeedsBranch
    }

    fn loop_foot(&mut self, source: &Loop, header: Block, carried: Option<Inst>, end: Join) {
        let has_one_test = source
            .condition
            .as_ref()
            .is_some_and(|test| test.ty.is_varying() && self.hazard(test) < Hazard::NeedsBranch)
            && source.step.as_ref().is_none_or(|step| self.is_harmless_step(source, step));
        if self.flow.is_reachable && !has_one_test && std::mem::take(&mut self.flow.may_be_empty) {
            self.guard_any(self.flow.mask, end, self.flow.mask);
        }
        if !self.flow.is_reachable {
            return;
        }
        if !source.is_varying {
            self.refresh_mask();
        }
        source.step.iter().for_each(|step| drop(self.value(step)));
        let goes_on = source.condition.as_ref().map_or(Value::TRUE, |condition| self.loop_test(condition));
        if goes_on == Value::FALSE {
            return;
        }
        if let Some(phi) = carried {
            self.b.body.add_entry(phi, self.b.block(), self.flow.mask);
        }
        let branch = if goes_on == Value::TRUE {
            self.b.br(header)
        } else {
            let exit = self.edge(end, self.flow.mask);
            self.b.cond_br(goes_on, header, exit)
        };
        self.hint_unrolling(branch, source.unroll);
        self.flow.is_reachable = false;
    }

    fn hint_unrolling(&mut self, back_edge: Inst, unroll: Unroll) {
        let cx = self.b.cx;
        let word = |text: &str| MdValue::String(cx.name(text));
        let hint = match unroll {
            Unroll::Unspecified => return,
            Unroll::Never | Unroll::Times(1) => cx.tuple(&[word("llvm.loop.unroll.disable")]),
            Unroll::Fully => cx.tuple(&[word("llvm.loop.unroll.enable")]),
            Unroll::Times(count) => {
                cx.tuple(&[word("llvm.loop.unroll.count"), MdValue::Constant(cx.int(ir::Type::I32, count))])
            }
        };
        let node = cx.reserve_node();
        cx.define_node(
            node,
            MdNode::Tuple { distinct: true, items: [MdValue::Node(node), MdValue::Node(hint)].into() },
        );
        self.b.body.set_metadata(back_edge, Name::LOOP, Some(node));
    }

    /// A loop that runs at least once. `body` gets the state, and gives the next state and whether to go on.
    fn repeat(&mut self, first: Value, unroll: Unroll, body: impl FnOnce(&mut Self, Value) -> Option<(Value, Value)>) {
        let preheader = self.b.block();
        let header = self.next_block();
        let state = self.b.phi(header, self.b.type_of(first), &[(preheader, first)]);
        let Some((next, goes_on)) = body(self, state.into()) else {
            self.next_block();
            return;
        };
        self.b.body.add_entry(state, self.b.block(), next);
        let end = self.b.body.add_block();
        let branch = self.b.cond_br(goes_on, header, end);
        self.hint_unrolling(branch, unroll);
        self.b.move_to_end(end);
    }

    /// Counts from `start` by `step` while below `end`. With `is_exact`, the count lands on `end` and cannot overflow.
    pub fn count(
        &mut self,
        [start, end]: [Value; 2],
        step: u32,
        is_exact: bool,
        unroll: Unroll,
        body: impl FnOnce(&mut Self, Value),
    ) {
        let (done, mask) = (self.new_join(), self.flow.mask);
        let starts = self.b.icmp(IntPred::Slt, start, end);
        self.guard(starts, done, mask);
        if self.flow.is_reachable {
            self.repeat(start, unroll, |emitter, counter| {
                body(emitter, counter);
                let step = emitter.i32(step);
                emitter.flow.is_reachable.then(|| {
                    let next = emitter.b.binary_with(BinOp::Add, Flags::NSW.when(is_exact), counter, step);
                    if is_exact {
                        return (next, emitter.b.icmp(IntPred::Slt, next, end));
                    }
                    let left = emitter.b.binary(BinOp::Sub, end, counter);
                    (next, emitter.b.icmp(IntPred::Ugt, left, step))
                })
            });
        }
        self.enter_with(done, mask);
    }

    pub fn mask_bits(&mut self, mask: Value) -> Value {
        self.b.cast(CastOp::BitCast, mask, self.b.cx.int_type(self.unit.width))
    }

    /// The active lanes as the bits of a whole register.
    fn active_bits(&mut self, mask: Value) -> Value {
        let bits = self.mask_bits(mask);
        self.b.resize(bits, self.b.cx.int_type(self.unit.width.max(32)), false)
    }

    fn lowest_lane(&mut self, bits: Value) -> Value {
        let lane = self.b.intrinsic(Intrinsic::Cttz, self.b.type_of(bits), &[bits, Value::TRUE]);
        self.b.resize(lane, ir::Type::I32, false)
    }

    pub fn first_active_lane(&mut self) -> Value {
        let mask = self.mask();
        let bits = self.active_bits(mask);
        self.lowest_lane(bits)
    }

    /// Runs `body` with the number of each active lane. It leaves the mask as it is.
    pub fn each_lane(&mut self, body: impl FnOnce(&mut Self, Value)) {
        let mask = self.mask();
        let bits = self.active_bits(mask);
        self.repeat(bits, Unroll::Unspecified, |emitter, bits| {
            let lane = emitter.lowest_lane(bits);
            body(emitter, lane);
            emitter.flow.is_reachable.then(|| {
                let below = emitter.b.binary_int(BinOp::Add, bits, -1);
                let rest = emitter.b.binary(BinOp::And, bits, below);
                (rest, emitter.b.icmp(IntPred::Ne, rest, emitter.b.int(emitter.b.type_of(rest), 0)))
            })
        });
    }

    /// Runs `body` with each distinct value among the active lanes, under the mask of the lanes that have it.
    pub fn each_distinct(&mut self, values: &Val, body: impl FnOnce(&mut Self, Val)) {
        let mask = self.mask();
        let bits = self.active_bits(mask);
        self.repeat(bits, Unroll::Unspecified, |emitter, remaining| {
            let lane = emitter.lowest_lane(remaining);
            let mut same = mask;
            let value = values.map(&mut |leaf| {
                let one = emitter.b.extract_element(leaf, lane);
                // Floats compare by their bits, so that a NaN equals itself.
                let [all, one_bits] = [leaf, one].map(|value| emitter.float_bits(value));
                let one_bits = emitter.spread(one_bits);
                let equal = emitter.b.icmp(IntPred::Eq, all, one_bits);
                same = emitter.b.logical_and(same, equal);
                one
            });
            emitter.under_mask(same, |emitter| body(emitter, value));
            emitter.flow.is_reachable.then(|| {
                let done = emitter.active_bits(same);
                let rest = emitter.b.binary(BinOp::Xor, remaining, done);
                (rest, emitter.b.icmp(IntPred::Ne, rest, emitter.b.int(emitter.b.type_of(rest), 0)))
            })
        });
    }
}
