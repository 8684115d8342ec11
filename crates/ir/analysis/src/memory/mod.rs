//! Memory SSA: all of memory is one variable, which each write defines anew, and which has a phi where paths bring
//! different [`State`]s. `clobber` walks it back to what last wrote some bytes.
//!
//! Each block also has a list of its accesses, which are the instructions that touch memory, make stack memory or may
//! not return. A pass builds this when it starts. It may then erase any instruction, and must [`insert`] new accesses.
//!
//! [`insert`]: MemorySsa::insert

mod clobber;
mod forward;
mod groups;
mod order;

pub use forward::{Event, Verdict};
pub use groups::Footprint;
pub use order::InstOrder;

use crate::{Aliases, DominatorTree, Place, View};
use lanewright_ir::{Block, Body, EntityMap, Inst, ModRef, Op};
use std::rc::Rc;

/// What memory holds at some point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum State {
    #[default]
    Entry,
    After(Inst),
    /// The phi at the start of this block.
    Join(Block),
}

#[derive(Clone, Copy, Default)]
struct Link {
    /// Nothing for an instruction that is no access.
    block: Option<Block>,
    is_write: bool,
    before: State,
    previous: Option<Inst>,
    next: Option<Inst>,
}

#[derive(Clone, Copy, Default)]
struct List {
    first: Option<Inst>,
    last: Option<Inst>,
    at_end: Option<State>,
}

pub struct MemorySsa {
    pub aliases: Aliases,
    pub order: InstOrder,
    dominators: Rc<DominatorTree>,
    links: EntityMap<Inst, Link>,
    lists: EntityMap<Block, List>,
    places: EntityMap<Inst, Option<Box<Place>>>,
    walks: clobber::Cache,
}

impl MemorySsa {
    /// Of the reachable blocks. The flow graph may not change afterwards.
    pub fn new(f: View, dominators: Rc<DominatorTree>) -> MemorySsa {
        let mut links: EntityMap<Inst, Link> = EntityMap::with_len(f.inst_bound());
        let mut lists: EntityMap<Block, List> = EntityMap::with_len(f.block_bound());
        let (mut order, mut returns_twice) = (InstOrder::empty(&f), false);
        for &block in dominators.order() {
            // A back edge has no state yet, so every header gets a phi. A walk passes a needless one at once.
            let mut incoming = f.predecessors(block).iter().filter(|&&from| dominators.is_reachable(from));
            let first = incoming.next().map_or(Some(State::Entry), |&from| lists[from].at_end);
            let mut state =
                first.filter(|_| incoming.all(|&from| lists[from].at_end == first)).unwrap_or(State::Join(block));
            let mut list = List::default();
            for (index, inst) in f.insts(block).enumerate() {
                order.append(inst, index);
                if f.is_plainly_inert(inst) {
                    continue;
                }
                returns_twice |= f.returns_twice(inst);
                let (effect, is_alloca) = (f.memory_effect(inst), matches!(f.op(inst), Op::Alloca { .. }));
                if effect == ModRef::NONE && !is_alloca && f.always_continues(inst) {
                    continue;
                }
                let (is_write, previous) = (effect.writes() || is_alloca, list.last.replace(inst));
                links[inst] = Link { block: Some(block), is_write, before: state, previous, next: None };
                *previous.map_or(&mut list.first, |previous| &mut links[previous].next) = Some(inst);
                if is_write {
                    state = State::After(inst);
                }
            }
            lists[block] = List { at_end: Some(state), ..list };
        }
        let aliases = if returns_twice { Aliases::default() } else { Aliases::following_control() };
        MemorySsa { aliases, order, dominators, links, lists, places: EntityMap::default(), walks: Default::default() }
    }

    pub fn is_access(&self, inst: Inst) -> bool {
        self.links[inst].block.is_some()
    }

    /// What an access finds.
    pub fn before(&self, access: Inst) -> State {
        self.links[access].before
    }

    /// Of a reachable block.
    pub fn at_end(&self, block: Block) -> State {
        self.lists[block].at_end.unwrap_or_default()
    }

    /// The block of the write that made a state, be that erased.
    pub fn block_written(&self, state: State) -> Option<Block> {
        if let State::After(write) = state { self.links[write].block } else { None }
    }

    /// The accesses that come before one in its block, the latest first.
    pub fn earlier<'a>(&'a self, body: &'a Body, access: Inst) -> impl Iterator<Item = Inst> + 'a {
        let all = std::iter::successors(self.links[access].previous, |&inst| self.links[inst].previous);
        all.filter(|&inst| body.is_placed(inst))
    }

    /// The accesses that follow one in its block.
    pub fn later<'a>(&'a self, body: &'a Body, access: Inst) -> impl Iterator<Item = Inst> + 'a {
        std::iter::successors(self.links[access].next, |&inst| self.links[inst].next)
            .filter(|&inst| body.is_placed(inst))
    }

    pub fn last_access(&self, body: &Body, block: Block) -> Option<Inst> {
        let last = self.lists[block].last?;
        if body.is_placed(last) { Some(last) } else { self.earlier(body, last).next() }
    }

    /// Keeps the place of an access, for later questions. Its address may then change no more.
    pub fn remember(&mut self, access: Inst, place: Place) {
        self.places[access] = Some(Box::new(place));
    }

    pub fn remembered(&self, access: Inst) -> Option<&Place> {
        self.places[access].as_deref()
    }

    pub fn aliases_and_remembered(&mut self, access: Inst) -> (&mut Aliases, Option<&Place>) {
        (&mut self.aliases, self.places[access].as_deref())
    }

    /// After accesses have come to touch other bytes than they did.
    pub fn forget_answers(&mut self) {
        (self.aliases, self.places, self.walks) = Default::default();
    }

    /// Takes in a new access or a moved read, which stands before the access `next` or else last in its block. A write
    /// must be followed in its block by one that was there before, be that erased.
    pub fn insert(&mut self, f: View, access: Inst, next: Option<Inst>) {
        if let Link { block: Some(block), previous, next, .. } = self.links[access] {
            *previous.map_or(&mut self.lists[block].first, |previous| &mut self.links[previous].next) = next;
            *next.map_or(&mut self.lists[block].last, |next| &mut self.links[next].previous) = previous;
            self.order.forget(access);
        }
        let (block, is_write) = (f.block_of(access), f.memory_effect(access).writes());
        let (previous, before) = next.map_or((self.lists[block].last, self.at_end(block)), |next| {
            (self.links[next].previous, self.before(next))
        });
        self.links[access] = Link { block: Some(block), is_write, before, previous, next };
        *previous.map_or(&mut self.lists[block].first, |previous| &mut self.links[previous].next) = Some(access);
        *next.map_or(&mut self.lists[block].last, |next| &mut self.links[next].previous) = Some(access);
        let mut cursor = next.filter(|_| is_write);
        while let Some(later) = cursor {
            self.links[later].before = State::After(access);
            cursor = (!self.links[later].is_write).then(|| self.links[later].next.expect("a write follows"));
        }
        if is_write {
            self.walks = Default::default();
        }
    }
}
