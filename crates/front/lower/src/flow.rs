//! Control flow with a mask.
//!
//! A *region* is code that runs under a mask of its own, and ends at a block where its lanes rejoin the others. A
//! `break`, `continue` or `return` that only some lanes take notes those lanes, and ends the innermost region with no
//! lane on. One that all lanes take is a plain branch.

use crate::emitter::Emitter;
use lanewright_ir::{self as ir, BinOp, Block, Context, Value};
use lanewright_sema::tree::{FunctionId, Jumps, Stmt};

/// A block that has not been reached in the source yet, with the masks that arrive at it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Join(usize);

struct Arrivals {
    block: Block,
    masks: Vec<(Block, Value)>,
    may_be_empty: bool,
}

/// Within a scope lanes only ever leave, so a variable that was declared in it needs no masking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scope(u32);

impl Scope {
    const FUNCTION: Scope = Scope(0);
    pub const NONE: Scope = Scope(u32::MAX);
}

pub(crate) struct Region {
    rejoin: Join,
    outer_scope: Scope,
}

/// Where a `break` or a `continue` leads.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// `None` if other lanes may still have work to do first.
    join: Option<Join>,
    regions: usize,
    unmasked: usize,
    /// Gathers the lanes that wait for the next iteration.
    waiting: Option<Value>,
}

pub(crate) struct Flow {
    pub mask: Value,
    pub all_on: Value,
    pub all_off: Value,
    pub is_reachable: bool,
    /// Whether every lane may have left.
    pub may_be_empty: bool,
    pub scope: Scope,
    /// Whether the mask derives from the one that the function was called with.
    pub is_inherited: bool,
    pub breaks: Vec<Target>,
    pub continues: Vec<Target>,
    pub switches: Vec<Vec<Join>>,
    scope_count: u32,
    joins: Vec<Arrivals>,
    regions: Vec<Join>,
    /// The mask around each `unmasked` block, and whether the block is a region.
    unmasked: Vec<(Value, bool)>,
    labels: Vec<Option<Block>>,
    entry_mask: Value,
    returned: Option<Value>,
}

const EXIT: Join = Join(0);

impl Flow {
    pub fn new(cx: &Context, width: u32, label_count: usize) -> Flow {
        let ty = cx.vector_type(ir::Type::I1, width);
        let all_on = cx.int(ty, 1).into();
        Flow {
            mask: all_on,
            all_on,
            all_off: cx.zero(ty).into(),
            is_reachable: true,
            may_be_empty: false,
            scope: Scope::FUNCTION,
            is_inherited: true,
            breaks: Vec::new(),
            continues: Vec::new(),
            switches: Vec::new(),
            scope_count: 1,
            joins: Vec::new(),
            regions: Vec::new(),
            unmasked: Vec::new(),
            labels: vec![None; label_count],
            entry_mask: all_on,
            returned: None,
        }
    }

    /// Gives the scope that it replaces.
    pub fn open_scope(&mut self) -> Scope {
        self.scope_count += 1;
        std::mem::replace(&mut self.scope, Scope(self.scope_count))
    }

    pub fn may_skip_declarations(&self) -> bool {
        !self.labels.is_empty() || !self.switches.is_empty() || self.unmasked.iter().any(|block| block.1)
    }

    pub fn target(&self, join: Option<Join>, waiting: Option<Value>) -> Target {
        Target { join, regions: self.regions.len(), unmasked: self.unmasked.len(), waiting }
    }
}

impl Emitter<'_, '_> {
    pub fn start_flow(&mut self, has_varying_return: bool) {
        self.flow.entry_mask = self.flow.mask;
        self.new_join();
        self.flow.returned = has_varying_return.then(|| self.new_lane_set());
    }

    /// The mask, for something that depends on it.
    pub fn mask(&mut self) -> Value {
        self.mask_use.is_read |= self.flow.is_inherited;
        self.flow.mask
    }

    /// The mask, to be handed to a known function.
    pub fn mask_for(&mut self, callee: FunctionId) -> Value {
        self.mask_use.passed_to.extend(self.flow.is_inherited.then_some(callee));
        self.flow.mask
    }

    /// The active lanes in which `condition` is as `wanted`.
    pub fn lanes_where(&mut self, condition: Value, wanted: bool) -> Value {
        let (mask, condition) = (self.mask(), if wanted { condition } else { self.b.not(condition) });
        self.b.logical_and(mask, condition)
    }

    pub fn either(&mut self, a: Value, b: Value) -> Value {
        match self.flow.all_off {
            none if a == none => b,
            none if b == none => a,
            _ => self.b.binary(BinOp::Or, a, b),
        }
    }

    pub fn under_mask<T>(&mut self, mask: Value, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.flow.mask, mask), self.flow.open_scope());
        let result = emit(self);
        (self.flow.mask, self.flow.scope) = outer;
        result
    }

    /// A variable that holds a set of lanes, emptied here.
    pub fn new_lane_set(&mut self) -> Value {
        let set = self.b.entry_alloca(self.b.type_of(self.flow.all_off), ir::Align::ONE);
        self.b.store(self.flow.all_off, set, ir::Align::ONE);
        set
    }

    pub fn lanes_in(&mut self, set: Value) -> Value {
        self.b.load(self.b.type_of(self.flow.all_off), set, ir::Align::ONE)
    }

    fn add_lanes(&mut self, set: Value, lanes: Value) {
        let before = self.lanes_in(set);
        let after = self.b.binary(BinOp::Or, before, lanes);
        self.b.store(after, set, ir::Align::ONE);
    }

    pub fn new_join(&mut self) -> Join {
        let block = self.b.body.create_block();
        self.flow.joins.push(Arrivals { block, masks: Vec::new(), may_be_empty: false });
        Join(self.flow.joins.len() - 1)
    }

    /// Notes an edge from the current block, and gives the block that it leads to.
    pub fn edge(&mut self, join: Join, mask: Value) -> Block {
        let arrivals = &mut self.flow.joins[join.0];
        arrivals.masks.push((self.b.block(), mask));
        arrivals.may_be_empty |= self.flow.may_be_empty;
        arrivals.block
    }

    pub fn jump_with(&mut self, join: Join, mask: Value) {
        if std::mem::take(&mut self.flow.is_reachable) {
            let block = self.edge(join, mask);
            self.b.br(block);
        }
    }

    pub fn jump(&mut self, join: Join) {
        self.jump_with(join, self.flow.mask);
    }

    /// Goes on in a new block if `condition` holds, and otherwise to `join` with `mask`.
    pub fn guard(&mut self, condition: Value, join: Join, mask: Value) {
        if condition == Value::FALSE {
            self.jump_with(join, mask);
        } else if condition != Value::TRUE {
            let (next, otherwise) = (self.b.body.add_block(), self.edge(join, mask));
            self.b.cond_br(condition, next, otherwise);
            self.b.move_to_end(next);
        }
    }

    pub fn guard_any(&mut self, lanes: Value, join: Join, mask: Value) {
        let is_known = lanes == self.flow.all_on || lanes == self.flow.all_off;
        let any = if is_known { self.b.cx.bool(lanes == self.flow.all_on).into() } else { self.b.any(lanes) };
        self.guard(any, join, mask);
    }

    pub fn start_block(&mut self, block: Block) {
        self.b.body.place_block(block, None);
        self.b.move_to_end(block);
        self.flow.is_reachable = true;
    }

    /// A new block that the current one, if it is reachable, falls into.
    pub fn next_block(&mut self) -> Block {
        let block = self.b.body.create_block();
        if self.flow.is_reachable {
            self.b.br(block);
        }
        self.start_block(block);
        block
    }

    /// Falls into `join`, and takes the mask that arrives there.
    pub fn enter(&mut self, join: Join) {
        if self.flow.joins[join.0].masks.is_empty() {
            return;
        }
        self.jump(join);
        let Arrivals { block, masks, may_be_empty } = &mut self.flow.joins[join.0];
        let (block, masks) = (*block, std::mem::take(masks));
        self.flow.may_be_empty = *may_be_empty;
        self.start_block(block);
        let first = masks[0].1;
        let is_same = masks.iter().all(|arrival| arrival.1 == first);
        self.flow.mask = if is_same { first } else { self.b.phi(block, self.b.type_of(first), &masks).into() };
    }

    /// Falls into `join`, where the mask is known to be `mask` however it is reached.
    pub fn enter_with(&mut self, join: Join, mask: Value) {
        self.flow.joins[join.0].masks.iter_mut().for_each(|arrival| arrival.1 = mask);
        self.flow.mask = mask;
        self.enter(join);
        self.flow.may_be_empty = false;
    }

    /// False if nothing reaches the function's end.
    pub fn enter_exit(&mut self) -> bool {
        self.enter_with(EXIT, self.flow.entry_mask);
        self.flow.is_reachable
    }

    fn rejoin(&self) -> Join {
        self.flow.regions.last().copied().unwrap_or(EXIT)
    }

    /// Ends the region here if no lane is left in it.
    pub fn ensure_active(&mut self) {
        if std::mem::take(&mut self.flow.may_be_empty) && self.flow.is_reachable {
            let mask = self.flow.mask;
            self.guard_any(mask, self.rejoin(), self.flow.all_off);
        }
    }

    /// Starts a region under the current mask.
    pub fn open_region(&mut self, rejoin: Join) -> Region {
        self.flow.regions.push(rejoin);
        Region { rejoin, outer_scope: self.flow.open_scope() }
    }

    /// Starts a region that is skipped if none of `lanes` is on.
    pub fn open_guarded_region(&mut self, lanes: Value) -> Region {
        let rejoin = self.new_join();
        self.flow.may_be_empty = false;
        self.guard_any(lanes, rejoin, self.flow.all_off);
        self.flow.mask = lanes;
        self.open_region(rejoin)
    }

    /// Gives the lanes that reach the region's end. If the caller knows them, no phi is made.
    pub fn close_region(&mut self, region: Region, known: Option<Value>) -> Value {
        self.flow.regions.pop();
        self.flow.scope = region.outer_scope;
        match known {
            Some(mask) => self.enter_with(region.rejoin, mask),
            None => self.enter(region.rejoin),
        }
        self.flow.mask
    }

    /// Takes from `mask` the lanes that left a loop or a switch by `jumps` and are not back yet.
    pub fn resume_without(&mut self, mask: Value, jumps: Jumps) {
        let returned = self.flow.returned.filter(|_| jumps.has(Jumps::RETURN));
        let continued =
            self.flow.continues.last().and_then(|target| target.waiting).filter(|_| jumps.has(Jumps::CONTINUE));
        self.flow.mask = mask;
        if !self.flow.is_reachable {
            return;
        }
        for set in returned.into_iter().chain(continued) {
            let gone = self.lanes_in(set);
            self.flow.mask = self.lanes_where(gone, false);
            self.flow.may_be_empty = true;
        }
    }

    /// The lanes that leave by a jump past all but the outermost `depth` `unmasked` blocks.
    fn leaving_lanes(&mut self, depth: usize) -> Value {
        let mut lanes = self.flow.mask;
        for index in (depth..self.flow.unmasked.len()).rev() {
            let (outer, is_region) = self.flow.unmasked[index];
            lanes = if is_region || lanes != self.flow.all_on { self.b.logical_and(outer, lanes) } else { outer };
        }
        lanes
    }

    pub fn returning_lanes(&mut self) -> Value {
        self.mask_use.is_read = true;
        self.leaving_lanes(0)
    }

    pub fn leave_by_return(&mut self) {
        let is_asked_for = !self.flow.breaks.is_empty() || !self.flow.labels.is_empty();
        if let Some(returned) = self.flow.returned.filter(|_| is_asked_for) {
            let lanes = self.returning_lanes();
            self.add_lanes(returned, lanes);
        }
        self.jump_with(self.rejoin(), self.flow.all_off);
    }

    /// A `break` or a `continue`.
    pub fn leave_to(&mut self, target: Target) {
        let lanes = self.leaving_lanes(target.unmasked);
        match target.join.filter(|_| target.regions == self.flow.regions.len()) {
            Some(join) => self.jump_with(join, lanes),
            None => {
                if let Some(waiting) = target.waiting {
                    self.add_lanes(waiting, lanes);
                }
                self.jump_with(self.rejoin(), self.flow.all_off);
            }
        }
    }

    pub fn unmasked(&mut self, body: &Stmt) {
        let (outer, is_region) = (self.flow.mask, body.jumps.has_varying(Jumps::EXITS));
        let was_inherited = std::mem::replace(&mut self.flow.is_inherited, false);
        self.mask_use.is_read |= was_inherited && is_region;
        self.flow.unmasked.push((outer, is_region));
        self.flow.mask = self.flow.all_on;
        if is_region {
            let rejoin = self.new_join();
            let region = self.open_region(rejoin);
            self.statement_keeping_locals(body);
            let left = self.close_region(region, None);
            self.flow.mask = if self.flow.is_reachable { self.b.logical_and(outer, left) } else { outer };
            self.flow.may_be_empty = true;
        } else {
            self.under_mask(self.flow.all_on, |emitter| emitter.statement_keeping_locals(body));
            self.flow.mask = outer;
        }
        self.flow.unmasked.pop();
        self.flow.is_inherited = was_inherited;
    }

    fn label_block(&mut self, label: usize) -> Block {
        *self.flow.labels[label].get_or_insert_with(|| self.b.body.create_block())
    }

    pub fn goto(&mut self, label: usize) {
        let block = self.label_block(label);
        self.b.br(block);
        self.flow.is_reachable = false;
    }

    pub fn label(&mut self, label: usize) {
        // A label that no `goto` names may be in the body of a `foreach`, which is lowered twice.
        let block = self.label_block(label);
        if self.b.body.has_block(block) {
            return;
        }
        if self.flow.is_reachable {
            self.b.br(block);
        }
        self.start_block(block);
        self.flow.may_be_empty = false;
        self.refresh_mask();
    }

    /// Where `goto` and a varying `return` meet, no mask from earlier code is sure to be at hand.
    pub fn refresh_mask(&mut self) {
        if !self.flow.labels.is_empty() && self.flow.scope == Scope::FUNCTION && self.flow.is_reachable {
            self.resume_without(self.flow.entry_mask, Jumps::RETURN);
            self.flow.may_be_empty = false;
        }
    }
}
