//! The function that a pass works on, with analyses that are computed again only after the flow graph has changed.

use lanewright_analysis::{DominatorTree, LoopForest, MemorySsa, View};
use lanewright_cpu::Cpu;
use lanewright_ir::{Block, Body, Builder, Context, Gang, GlobalId, Globals, Inst, Md, Value};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::rc::Rc;

/// What to favour when speed and size pull apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    LeastSize,
    Size,
    Speed,
    MostSpeed,
}

impl Goal {
    pub fn is_speed(self) -> bool {
        matches!(self, Goal::Speed | Goal::MostSpeed)
    }
}

/// The expressions that the combiner's search could not shorten, in any function of one module. Knowing them saves
/// time and changes no result, so threads may share them.
pub type FruitlessSearches = std::sync::Mutex<rustc_hash::FxHashSet<u64>>;

/// What a pass says that it did, or why it did not.
pub struct Remark {
    pub pass: &'static str,
    pub is_missed: bool,
    pub location: Option<Md>,
    pub text: String,
}

pub type Listener<'a> = &'a (dyn Fn(Remark) + Sync);

pub struct Editor<'a> {
    pub cx: &'a Context,
    pub globals: &'a Globals,
    pub id: GlobalId,
    pub body: &'a mut Body,
    pub triple: &'a str,
    pub goal: Goal,
    /// What the combiner remembers from its last run on this function.
    pub combiner_memory: Option<Box<dyn std::any::Any>>,
    pub fruitless_searches: Option<&'a FruitlessSearches>,
    pub listener: Option<Listener<'a>>,
    cpu: OnceCell<Cpu>,
    gang: OnceCell<Option<Gang>>,
    dominators: Option<(u64, Rc<DominatorTree>)>,
    loops: Option<(u64, Rc<LoopForest>)>,
    /// The count of flow edits when no block was last known to be unreachable, and when the loops were last simple.
    pub(crate) pruned_at: Option<u64>,
    pub(crate) simplified_at: Option<u64>,
}

impl std::ops::Deref for Editor<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl<'a> Editor<'a> {
    pub fn new(
        cx: &'a Context,
        globals: &'a Globals,
        id: GlobalId,
        body: &'a mut Body,
        triple: &'a str,
        goal: Goal,
    ) -> Self {
        use lanewright_ir::AttrKind::{MinSize, OptSize};
        let view = View { cx, globals, id, body };
        let asked = [(MinSize, Goal::LeastSize), (OptSize, Goal::Size)].into_iter().find(|row| view.has_attr(row.0));
        Editor {
            cx,
            globals,
            id,
            body,
            triple,
            goal: asked.filter(|_| goal != Goal::LeastSize).map_or(goal, |row| row.1),
            cpu: OnceCell::new(),
            gang: OnceCell::new(),
            combiner_memory: None,
            fruitless_searches: None,
            listener: None,
            dominators: None,
            loops: None,
            pruned_at: None,
            simplified_at: None,
        }
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        View { cx: self.cx, globals: self.globals, id: self.id, body: self.body }
    }

    /// Tells whoever listens what was done at `location`, or with an error why not.
    pub fn remark(&self, pass: &'static str, location: Option<Md>, outcome: impl FnOnce() -> Result<String, String>) {
        if let Some(listener) = self.listener {
            let outcome = outcome();
            listener(Remark { pass, is_missed: outcome.is_err(), location, text: outcome.unwrap_or_else(|why| why) });
        }
    }

    /// What the function is compiled for. The triple and its attributes say so, and IR needs no flags.
    pub fn cpu(&self) -> &Cpu {
        self.cpu.get_or_init(|| Cpu::of_function(self.cx, self.triple, self.view().info().attrs.function))
    }

    /// Nothing unless the function came from ISPC source.
    pub fn gang(&self) -> Option<Gang> {
        *self.gang.get_or_init(|| Gang::of(self.cx, self.view().info().attrs.function))
    }

    pub fn dominators(&mut self) -> Rc<DominatorTree> {
        let version = self.flow_edit_count();
        self.dominators.take_if(|cached| cached.0 != version);
        Rc::clone(&self.dominators.get_or_insert_with(|| (version, Rc::new(DominatorTree::new(self.body)))).1)
    }

    /// The latest edits of the flow graph have left this tree right.
    pub(crate) fn keep_dominators(&mut self, dominators: Rc<DominatorTree>) {
        self.dominators = Some((self.flow_edit_count(), dominators));
    }

    pub fn loops(&mut self) -> Rc<LoopForest> {
        let (version, dominators) = (self.flow_edit_count(), self.dominators());
        self.loops.take_if(|cached| cached.0 != version);
        Rc::clone(&self.loops.get_or_insert_with(|| (version, Rc::new(LoopForest::new(self.body, &dominators)))).1)
    }

    pub fn memory_ssa(&mut self) -> MemorySsa {
        let dominators = self.dominators();
        MemorySsa::new(self.view(), dominators)
    }

    /// The value itself if it cannot be poison, and else a `freeze` of it.
    pub fn frozen_before(&mut self, value: Value, point: Inst) -> Value {
        if self.view().is_well_defined(value) { value } else { self.before(point).freeze(value) }
    }

    #[inline]
    pub fn before(&mut self, inst: Inst) -> Builder<'_> {
        Builder::before(self.cx, self.body, inst)
    }

    pub fn before_end(&mut self, block: Block) -> Builder<'_> {
        self.before(self.terminator(block))
    }

    pub fn at_end(&mut self, block: Block) -> Builder<'_> {
        Builder::at_end(self.cx, self.body, block)
    }

    /// The first instruction of a block before which ordinary ones may go. A `catchswitch` leaves no room.
    pub fn insertion_point(&self, block: Block) -> Option<Inst> {
        self.insts(block).find(|&inst| !self.is_phi(inst) && !self.op(inst).is_pad())
    }

    /// The first instruction before which a value can be used, if there is a single such place.
    pub fn first_point_after(&self, value: Value) -> Option<Inst> {
        match value.as_inst() {
            None => self.insts(self.entry()).find(|&inst| !self.view().is_alloca(inst.into())),
            Some(inst) if self.is_phi(inst) => self.insertion_point(self.block_of(inst)),
            Some(inst) => self.next_inst(inst),
        }
    }

    pub fn poison_like(&self, value: impl Into<Value>) -> Value {
        self.cx.poison(self.type_of(value)).into()
    }

    /// A list that stays valid while the function is edited.
    pub fn inst_list(&self) -> Vec<Inst> {
        let mut list = Vec::with_capacity(self.inst_count());
        self.blocks().for_each(|block| list.extend(self.insts(block)));
        list
    }

    pub fn phi_list(&self, block: Block) -> SmallVec<[Inst; 8]> {
        self.phis(block).collect()
    }

    #[inline]
    pub fn is_dead(&self, inst: Inst) -> bool {
        self.is_unused(inst) && !self.view().has_side_effects(inst)
    }

    /// Erases an unused instruction, and then each operand that this leaves dead.
    pub fn erase_with_operands(&mut self, inst: Inst) {
        let mut work: SmallVec<[Inst; 8]> = self.operands(inst).iter().filter_map(|value| value.as_inst()).collect();
        self.body.erase(inst);
        while let Some(inst) = work.pop() {
            if self.is_placed(inst) && self.is_dead(inst) {
                work.extend(self.operands(inst).iter().filter_map(|value| value.as_inst()));
                self.body.erase(inst);
            }
        }
    }

    pub fn erase_if_dead(&mut self, value: Value) {
        if let Some(inst) = value.as_inst().filter(|&inst| self.is_placed(inst) && self.is_dead(inst)) {
            self.erase_with_operands(inst);
        }
    }

    /// Replaces an instruction, and erases it with the operands that only it used.
    pub fn replace_with_operands(&mut self, inst: Inst, new: impl Into<Value>) {
        self.body.replace_uses(inst, new);
        self.erase_with_operands(inst);
    }

    /// The one value, besides itself, that a phi takes.
    pub fn only_incoming(&self, phi: Inst) -> Option<Value> {
        let mut others = self.operands(phi).iter().copied().filter(|&value| value != phi.into());
        let Some(first) = others.next() else { return Some(self.poison_like(phi)) };
        others.all(|value| value == first).then_some(first)
    }
}
