//! The forms that loop passes need: a preheader, one latch, exits of the loop's own, and closed SSA.

use crate::{Definitions, Editor};
use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{Block, Inst, Name, Type, Use};
use smallvec::SmallVec;
use std::rc::Rc;

impl Editor<'_> {
    /// Gives each loop a preheader, one latch, and exit blocks that are reached only from inside it, where edges can
    /// be split. Returns the loops.
    pub fn simplify_loops(&mut self) -> Rc<LoopForest> {
        if self.simplified_at == Some(self.flow_edit_count()) {
            return self.loops();
        }
        self.remove_unreachable_blocks();
        let loops = self.loops();
        for id in loops.ids() {
            let header = loops[id].header;
            let (inside, outside): (Vec<Block>, Vec<Block>) =
                self.predecessors(header).iter().partition(|&&from| loops.contains(id, from));
            if loops.preheader(self, id).is_none() {
                self.try_split(header, &outside);
            }
            if inside.len() > 1
                && let Some(latch) = self.try_split(header, &inside)
            {
                // The hints of a branch that also repeats an inner loop are that loop's.
                let repeats_inner = |from: Block| {
                    let is_inner_header =
                        |&next: &Block| loops.loop_of(from).is_some_and(|own| loops[own].header == next);
                    self.successors(from).iter().filter(|&&next| next != latch).any(is_inner_header)
                };
                let own = Vec::from_iter(
                    inside.iter().filter(|&&from| !repeats_inner(from)).map(|&from| self.terminator(from)),
                );
                let hints = own.iter().find_map(|&branch| self.metadata(branch, Name::LOOP));
                own.iter().for_each(|&branch| self.body.set_metadata(branch, Name::LOOP, None));
                self.body.set_metadata(self.terminator(latch), Name::LOOP, hints);
            }
        }
        let loops = self.loops();
        // Outer loops first: the block made for an outer loop's exit is outside the inner loops too.
        for id in loops.ids().rev() {
            for (from, exit) in loops.exits(self, id) {
                if self.successors(from).contains(&exit)
                    && !self.predecessors(exit).iter().all(|&from| loops.contains(id, from))
                {
                    let inside: Vec<Block> =
                        self.predecessors(exit).iter().copied().filter(|&from| loops.contains(id, from)).collect();
                    self.try_split(exit, &inside);
                }
            }
        }
        self.simplified_at = Some(self.flow_edit_count());
        self.loops()
    }

    fn try_split(&mut self, block: Block, sources: &[Block]) -> Option<Block> {
        sources.iter().all(|&from| self.can_split_edge(from, block)).then(|| self.split_predecessors(block, sources))
    }

    /// The loop's exit blocks, each once, if only the loop leads to them.
    pub fn dedicated_exits(&self, loops: &LoopForest, id: LoopId) -> Option<Vec<Block>> {
        let mut exits: Vec<Block> = loops.exits(self, id).iter().map(|edge| edge.1).collect();
        exits.sort_unstable();
        exits.dedup();
        exits.iter().all(|&exit| self.predecessors(exit).iter().all(|&from| loops.contains(id, from))).then_some(exits)
    }

    /// Makes every use outside the loop of a value from inside it go through a phi in an exit block. False, with
    /// nothing changed, if that cannot be done.
    pub fn close_loop(&mut self, loops: &LoopForest, id: LoopId) -> bool {
        let Some(exits) = self.dedicated_exits(loops, id) else { return false };
        let is_outside = |f: &Self, at: Use| !loops.contains(id, f.block_of_use(at));
        let escaping: Vec<Inst> =
            loops.insts(self, id).filter(|&inst| self.uses(inst).any(|at| is_outside(self, at))).collect();
        if escaping.iter().any(|&inst| self.type_of(inst) == Type::TOKEN) {
            return false;
        }
        for inst in escaping {
            let ty = self.type_of(inst);
            let outside: SmallVec<[Use; 4]> = self.uses(inst).filter(|&at| is_outside(self, at)).collect();
            let mut exit_phi = |&exit: &Block| {
                let incoming: SmallVec<[_; 4]> =
                    self.predecessors(exit).iter().map(|&from| (from, inst.into())).collect();
                self.at_end(exit).phi(exit, ty, &incoming)
            };
            let phis: SmallVec<[Inst; 4]> = exits.iter().map(&mut exit_phi).collect();
            let mut definitions = Definitions::new(ty, exits.iter().zip(&phis).map(|(&exit, &phi)| (exit, phi.into())));
            outside.into_iter().for_each(|at| definitions.rewrite(self, at));
            definitions.finish(self);
            // No use is reached from an exit that the definition does not dominate, so such phis go here.
            phis.into_iter().for_each(|phi| {
                if self.is_unused(phi) {
                    self.body.erase(phi);
                }
            });
        }
        true
    }

    /// Whether a branch has hints for its loop. The locations that `-g` adds do not count, as they must change no code.
    /// Nor do the notes of our own passes.
    pub fn has_loop_hints(&self, branch: Inst) -> bool {
        use lanewright_ir::MdValue;
        let is_own_note = |node| match self.cx.node_items(node) {
            [MdValue::String(name), ..] => self.cx.name_bytes(*name).starts_with(b"lanewright."),
            _ => false,
        };
        let is_hint =
            |item: &_| matches!(item, &MdValue::Node(node) if self.cx.location(node).is_none() && !is_own_note(node));
        self.metadata(branch, Name::LOOP).is_some_and(|node| self.cx.node_items(node).iter().skip(1).any(is_hint))
    }

    /// Where the source has the loop, as well as that is known.
    pub fn loop_location(&self, loops: &LoopForest, id: LoopId) -> Option<lanewright_ir::Md> {
        let hints = loops.latch(self, id).and_then(|latch| self.metadata(self.terminator(latch), Name::LOOP));
        let stated = hints.into_iter().flat_map(|node| self.cx.node_items(node)).find_map(|item| match *item {
            lanewright_ir::MdValue::Node(node) => self.cx.location(node).map(|_| node),
            _ => None,
        });
        stated.or_else(|| self.insts_reversed(loops[id].header).find_map(|inst| self.location(inst)))
    }

    /// The value of a hint such as `llvm.loop.unroll.count`; 1 for a hint that has none.
    pub fn loop_hint(&self, latch: Block, hint: &str) -> Option<u64> {
        use lanewright_ir::MdValue;
        self.cx.node_items(self.metadata(self.terminator(latch), Name::LOOP)?).iter().find_map(|item| {
            let MdValue::Node(node) = *item else { return None };
            match *self.cx.node_items(node) {
                [MdValue::String(name), ..] if self.cx.name_bytes(name) != hint.as_bytes() => None,
                [MdValue::String(_), MdValue::Constant(value)] => self.cx.as_int(value).map(|value| value as u64),
                [MdValue::String(_)] => Some(1),
                _ => None,
            }
        })
    }

    pub fn add_loop_hint(&mut self, latch: Block, hint: &str) {
        self.add_loop_hint_with(latch, hint, None);
    }

    pub fn add_loop_hint_with(&mut self, latch: Block, hint: &str, number: Option<u32>) {
        use lanewright_ir::{MdNode, MdValue};
        let (cx, branch, node) = (self.cx, self.terminator(latch), self.cx.reserve_node());
        let old = self.metadata(branch, Name::LOOP).and_then(|old| cx.node_items(old).get(1..)).unwrap_or_default();
        let number = number.map(|number| MdValue::Constant(cx.int(lanewright_ir::Type::I32, number)));
        let new = MdValue::Node(cx.tuple(&Vec::from_iter([MdValue::String(cx.name(hint))].into_iter().chain(number))));
        let items = [&[MdValue::Node(node)], old, &[new]].concat().into();
        cx.define_node(node, MdNode::Tuple { distinct: true, items });
        self.body.set_metadata(branch, Name::LOOP, Some(node));
    }
}
