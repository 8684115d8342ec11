//! Statements, with `if` and `switch`.

use crate::emitter::Emitter;
use crate::flow::{Join, Region};
use lanewright_ir::{IntPred, Intrinsic, Type, Value};
use lanewright_sema::tree::{Expr, ExprKind, Jumps, Stmt, StmtKind, Switch};

/// What is left to do for an arm of an `if` once all the later arms are lowered.
enum Pending {
    Uniform(Join),
    Varying { before: Value, from_arm: Value, rest: Region, exits: bool },
}

const ENTRIES: [Jumps; 2] = [Jumps::LABEL, Jumps::CASE];

pub(crate) fn has_entry(jumps: Jumps) -> bool {
    ENTRIES.iter().any(|&entry| jumps.has(entry))
}

/// Whether the statement's locals belong to the block around it. Each declaration is a block of its declarators.
fn keeps_locals(statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Block(parts) => parts.iter().all(|part| matches!(part.kind, StmtKind::Declare(..))),
        kind => matches!(kind, StmtKind::Declare(..) | StmtKind::Unmasked(_)),
    }
}

impl Emitter<'_, '_> {
    pub fn statement(&mut self, statement: &Stmt) {
        let older = self.living.len();
        self.statement_keeping_locals(statement);
        if keeps_locals(statement) {
            return;
        }
        for index in (older..self.living.len()).filter(|_| self.flow.is_reachable) {
            self.b.intrinsic(Intrinsic::LifetimeEnd, Type::VOID, &[self.living[index]]);
        }
        // A `break` or a `continue` passes this by, so the statement that it leads to ends the same locals again.
        if !statement.jumps.has(Jumps::BREAK | Jumps::CONTINUE) {
            self.living.truncate(older);
        }
    }

    /// For braces that make no scope, and for a function's own, whose locals outlive its last `sync`.
    pub fn statement_keeping_locals(&mut self, statement: &Stmt) {
        let outer = self.open_scope(statement);
        self.statement_in_scope(statement);
        self.scope = outer;
    }

    fn statement_in_scope(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Block(statements) => return statements.iter().for_each(|statement| self.statement(statement)),
            _ => self.ensure_active(),
        }
        if !self.flow.is_reachable && !has_entry(statement.jumps) {
            return;
        }
        if !self.flow.is_reachable && !matches!(statement.kind, StmtKind::Label(_) | StmtKind::Case(_)) {
            self.next_block();
        }
        self.locate(statement.span);
        self.refresh_mask();
        if self.flow.is_reachable {
            self.show_mask();
        }
        match &statement.kind {
            StmtKind::Block(_) => {}
            StmtKind::Expr(value) => drop(self.value(value)),
            StmtKind::Declare(local, None) => self.declare_unset(*local),
            StmtKind::Declare(local, Some(value))
                if matches!(value.kind, ExprKind::Aggregate(_)) && self.unit.is_large(value.ty) =>
            {
                let address = self.declare(*local);
                self.initialize(address, value);
            }
            StmtKind::Declare(local, Some(value)) => {
                let value = self.value(value);
                self.bind(*local, value);
            }
            StmtKind::If { arms, otherwise } => self.if_statement(arms, otherwise.as_deref()),
            StmtKind::Loop(source) => self.loop_statement(source),
            StmtKind::Foreach(source) => self.foreach(source),
            StmtKind::ForeachActive(lane, body) => self.foreach_active(*lane, body),
            StmtKind::ForeachUnique(local, values, body) => self.foreach_unique(*local, values, body),
            StmtKind::Switch(switch) if switch.selector.ty.is_varying() => self.varying_switch(switch, statement.jumps),
            StmtKind::Switch(switch) => self.uniform_switch(switch, statement.jumps),
            StmtKind::Case(index) => self.enter(self.flow.switches.last().expect("a case is in a switch")[*index]),
            StmtKind::Label(label) => self.label(*label),
            StmtKind::Goto(label) => self.goto(*label),
            StmtKind::Break => self.leave_to(*self.flow.breaks.last().expect("a break has a target")),
            StmtKind::Continue => self.leave_to(*self.flow.continues.last().expect("a continue has a target")),
            StmtKind::Return(value) => self.return_statement(value.as_ref()),
            StmtKind::Unmasked(body) => self.unmasked(body),
            StmtKind::Print(format, values) => self.print(format, values),
        }
    }

    /// Lowers a chain of any length without recursion.
    fn if_statement(&mut self, arms: &[(Expr, Stmt)], otherwise: Option<&Stmt>) {
        let mut later = vec![otherwise.map_or(Jumps::NONE, |body| body.jumps); arms.len() + 1];
        for (index, (_, body)) in arms.iter().enumerate().rev() {
            later[index] = later[index + 1] | body.jumps;
        }
        let mut pending = Vec::new();
        for (index, (condition, body)) in arms.iter().enumerate() {
            if !self.flow.is_reachable {
                if !has_entry(later[index]) {
                    break;
                }
                self.next_block();
            }
            let (test, before) = (self.value(condition).one(), self.flow.mask);
            if condition.ty.is_varying() {
                let (exits, is_last) = (later[index].has(Jumps::EXITS), index + 1 == arms.len() && otherwise.is_none());
                let lanes = self.lanes_where(test, true);
                let region = self.open_guarded_region(lanes);
                self.instrument("if: true lanes", body.span);
                self.statement(body);
                let from_arm = self.close_region(region, (!body.jumps.has(Jumps::EXITS)).then_some(lanes));
                self.flow.mask = before;
                self.flow.may_be_empty = false;
                if is_last && !exits {
                    break;
                }
                let others = self.lanes_where(test, false);
                if is_last {
                    self.merge_arms(from_arm, others);
                } else {
                    pending.push(Pending::Varying { before, from_arm, rest: self.open_guarded_region(others), exits });
                }
                continue;
            }
            let rest = self.new_join();
            self.guard(test, rest, before);
            self.statement(body);
            if index + 1 < arms.len() || otherwise.is_some() {
                if !matches!(pending.last(), Some(Pending::Uniform(_))) {
                    pending.push(Pending::Uniform(self.new_join()));
                }
                if let Some(&Pending::Uniform(end)) = pending.last() {
                    self.jump(end);
                }
                self.flow.mask = before;
            }
            self.enter(rest);
        }
        if let Some(body) = otherwise {
            self.instrument("if: false lanes", body.span);
            self.statement(body);
        }
        for step in pending.into_iter().rev() {
            match step {
                Pending::Uniform(end) => self.enter(end),
                Pending::Varying { before, from_arm, rest, exits } => {
                    let from_rest = self.close_region(rest, (!exits).then_some(before));
                    if exits && self.flow.is_reachable {
                        self.merge_arms(from_arm, from_rest);
                    }
                }
            }
        }
    }

    fn merge_arms(&mut self, first: Value, second: Value) {
        self.flow.mask = self.either(first, second);
        self.flow.may_be_empty = true;
    }

    fn uniform_switch(&mut self, switch: &Switch, jumps: Jumps) {
        let selector = self.value(&switch.selector).one();
        let (before, end) = (self.flow.mask, self.new_join());
        let labels: Vec<Join> = switch.cases.iter().map(|_| self.new_join()).collect();
        let mut default = None;
        let mut cases = Vec::new();
        for (value, &label) in switch.cases.iter().zip(&labels) {
            let block = self.edge(label, before);
            match value {
                Some(value) => cases.push((self.b.cx.int(self.b.type_of(selector), *value), block)),
                None => default = Some(block),
            }
        }
        let default = default.unwrap_or_else(|| self.edge(end, before));
        self.b.switch(selector, default, &cases);
        self.flow.is_reachable = false;
        let has_varying_exit = switch.body.iter().any(|statement| statement.jumps.has_varying(Jumps::EXITS));
        let region = has_varying_exit.then(|| self.open_region(end));
        self.flow.breaks.push(self.flow.target(Some(end), None));
        self.flow.switches.push(labels);
        switch.body.iter().for_each(|statement| self.statement(statement));
        self.flow.switches.pop();
        self.flow.breaks.pop();
        match region {
            Some(region) => {
                self.close_region(region, Some(before));
                self.resume_without(before, jumps);
            }
            None => self.enter(end),
        }
    }

    /// Runs the code after each label with the lanes that match it and those that fall through to it.
    fn varying_switch(&mut self, switch: &Switch, jumps: Jumps) {
        let selector = self.value(&switch.selector).one();
        let (before, ty) = (self.mask(), self.b.type_of(selector));
        let matches: Vec<Option<Value>> = switch
            .cases
            .iter()
            .map(|value| value.map(|value| self.b.icmp(IntPred::Eq, selector, self.b.int(ty, value))))
            .collect();
        self.flow.breaks.push(self.flow.target(None, None));
        self.flow.switches.push(Vec::new());
        let mut lanes = self.flow.all_off;
        let is_label = |statement: &Stmt| matches!(statement.kind, StmtKind::Case(_));
        for run in switch.body.chunk_by(|a, b| !is_label(a) && !is_label(b)) {
            self.flow.mask = before;
            if let StmtKind::Case(index) = run[0].kind {
                let entering = match matches[index] {
                    Some(matching) => self.lanes_where(matching, true),
                    None => {
                        let any = matches.iter().flatten().fold(self.flow.all_off, |any, &one| self.either(any, one));
                        self.lanes_where(any, false)
                    }
                };
                lanes = self.either(lanes, entering);
            } else if lanes != self.flow.all_off && self.flow.is_reachable {
                let region = self.open_guarded_region(lanes);
                run.iter().for_each(|statement| self.statement(statement));
                let exits = run.iter().any(|statement| statement.jumps.has(Jumps::EXITS));
                lanes = self.close_region(region, (!exits).then_some(lanes));
            }
            if !self.flow.is_reachable {
                self.next_block();
            }
        }
        self.flow.switches.pop();
        self.flow.breaks.pop();
        self.flow.may_be_empty = false;
        self.resume_without(before, jumps);
    }
}
