//! Statements, in the interpreter. Each takes the lanes that enter it, and gives those that reach its end.

use super::machine::{Evaluated, Machine, Mask, Value, lanes_of};
use crate::tree::*;

impl Machine<'_, '_> {
    pub fn statement(&mut self, statement: &Stmt, mask: Mask) -> Evaluated<Mask> {
        if mask == 0 {
            return Ok(0);
        }
        self.nested(statement.span, |machine| machine.statement_by_kind(statement, mask))
    }

    fn statement_by_kind(&mut self, statement: &Stmt, mask: Mask) -> Evaluated<Mask> {
        match &statement.kind {
            StmtKind::Expr(value) => self.value(value, mask).map(|_| mask),
            StmtKind::Declare(id, source) => {
                let value = match (source, self.frame.body) {
                    (Some(source), _) => self.value(source, mask)?,
                    (None, body) => {
                        body.map_or(Ok(Value::Unset), |body| self.filled(body.locals[id.0].ty, &Value::Unset))?
                    }
                };
                self.declare(*id, value).map(|_| mask)
            }
            StmtKind::Block(statements) => {
                self.spend(statements.len() as u64 / 16)?;
                statements.iter().try_fold(mask, |mask, inner| self.statement(inner, mask))
            }
            StmtKind::If { arms, otherwise } => self.if_statement(arms, otherwise.as_deref(), mask),
            StmtKind::Loop(source) => self.loop_statement(source, mask),
            StmtKind::Foreach(source) => self.foreach(source, mask),
            StmtKind::Switch(switch) => self.switch(switch, mask),
            StmtKind::Break => {
                self.frame.broken |= mask;
                Ok(0)
            }
            StmtKind::Continue => {
                self.frame.continued |= mask;
                Ok(0)
            }
            StmtKind::Return(source) => {
                let value = source.as_ref().map_or(Ok(Value::Unset), |source| self.value(source, mask))?;
                if let Some((earlier, ty)) = self.frame.result.take() {
                    self.frame.result = Some((self.merged(earlier, value, ty, mask)?, ty));
                }
                Ok(0)
            }
            StmtKind::Unmasked(body) if !body.jumps.has(Jumps::EXITS) => {
                self.statement(body, self.all_lanes).map(|_| mask)
            }
            StmtKind::Label(_) => Ok(mask),
            StmtKind::Print(..) => self.stop("it prints"),
            StmtKind::Unmasked(_) | StmtKind::Goto(_) | StmtKind::Case(_) => {
                self.stop("it jumps in a way that is not evaluated")
            }
            StmtKind::ForeachActive(..) | StmtKind::ForeachUnique(..) => self.stop("it loops over lanes"),
        }
    }

    fn if_statement(&mut self, arms: &[(Expr, Stmt)], otherwise: Option<&Stmt>, mut rest: Mask) -> Evaluated<Mask> {
        let mut done = 0;
        for (condition, body) in arms {
            if rest == 0 {
                break;
            }
            let taken = self.lanes_where(condition, rest)?;
            rest &= !taken;
            done |= self.statement(body, taken)?;
        }
        Ok(done | otherwise.map_or(Ok(rest), |body| self.statement(body, rest))?)
    }

    /// Gives the lanes that go on to the next round.
    fn round(&mut self, body: &Stmt, mask: Mask) -> Evaluated<Mask> {
        let outer = std::mem::take(&mut self.frame.continued);
        Ok(self.statement(body, mask)? | std::mem::replace(&mut self.frame.continued, outer))
    }

    fn loop_statement(&mut self, source: &Loop, mask: Mask) -> Evaluated<Mask> {
        let mut running = source.init.as_ref().map_or(Ok(mask), |init| self.statement(init, mask))?;
        let outer = std::mem::take(&mut self.frame.broken);
        let mut tests = source.tests_first;
        while running != 0 {
            if let Some(condition) = source.condition.as_ref().filter(|_| tests) {
                let staying = self.lanes_where(condition, running)?;
                self.frame.broken |= running & !staying;
                running = staying;
            }
            (running, tests) = (self.round(&source.body, running)?, true);
            if let Some(step) = source.step.as_ref().filter(|_| running != 0) {
                self.value(step, running)?;
            }
        }
        Ok(std::mem::replace(&mut self.frame.broken, outer))
    }

    fn foreach(&mut self, source: &Foreach, mask: Mask) -> Evaluated<Mask> {
        let [Dimension { index, start, end }] = &source.dimensions[..] else {
            return self.stop("it has a `foreach` of several dimensions");
        };
        let lane = mask.trailing_zeros() as usize;
        let [start, end] = [self.number(start, mask)?, self.number(end, mask)?].map(|bound| bound.lane(lane) as i64);
        let width = self.all_lanes.count_ones();
        for first in (start..end).step_by(width as usize) {
            self.declare(*index, Value::Number(self.by_lane(|lane| (first + lane as i64) as u64)))?;
            self.round(&source.body, self.all_lanes >> (i64::from(width) - (end - first)).max(0))?;
        }
        Ok(mask)
    }

    fn switch(&mut self, switch: &Switch, mask: Mask) -> Evaluated<Mask> {
        if switch.body.iter().any(|inner| inner.jumps.has(Jumps::CASE) && !matches!(inner.kind, StmtKind::Case(_))) {
            return self.stop("it has a `case` label within another statement");
        }
        self.spend(switch.body.len() as u64)?;
        let selector = self.number(&switch.selector, mask)?;
        let matching = |value: u64| {
            lanes_of(mask).filter(|&lane| selector.lane(lane) == value).fold(0, |all, lane| all | 1 << lane)
        };
        let unmatched = switch.cases.iter().flatten().fold(mask, |rest, &value| rest & !matching(value));
        let outer = std::mem::take(&mut self.frame.broken);
        let mut running = 0;
        for inner in &switch.body {
            running = match inner.kind {
                StmtKind::Case(index) => running | switch.cases[index].map_or(unmatched, matching),
                _ => self.statement(inner, running)?,
            };
        }
        let passed_by = if switch.cases.contains(&None) { 0 } else { unmatched };
        Ok(running | passed_by | std::mem::replace(&mut self.frame.broken, outer))
    }
}
