//! Restores SSA form for a value that has come to have several definitions.
//!
//! A search back from each use puts a phi in every join that it meets; the phis that turn out trivial are then removed.

use crate::Editor;
use lanewright_ir::{Block, Inst, Type, Use, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub struct Definitions {
    ty: Type,
    at_end: FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Value>,
    phis: Vec<Inst>,
    /// How many of the phis have their operands.
    filled: usize,
}

impl Definitions {
    /// From the value that each of some blocks has at its end.
    pub fn new(ty: Type, at_end: impl IntoIterator<Item = (Block, Value)>) -> Definitions {
        Definitions {
            ty,
            at_end: at_end.into_iter().collect(),
            at_start: FxHashMap::default(),
            phis: Vec::new(),
            filled: 0,
        }
    }

    fn search(&mut self, f: &mut Editor, mut block: Block) -> Value {
        let mut path: SmallVec<[Block; 8]> = SmallVec::new();
        let value = loop {
            if let Some(&value) = self.at_start.get(&block) {
                break value;
            }
            path.push(block);
            match *f.predecessors(block) {
                // Only an unreachable cycle makes a path longer than the function.
                [from] if path.len() <= f.block_bound() => match self.at_end.get(&from) {
                    Some(&value) => break value,
                    None => block = from,
                },
                [] | [_] => break f.cx.poison(self.ty).into(),
                _ => {
                    let phi = f.at_end(block).phi(block, self.ty, &[]);
                    self.phis.push(phi);
                    break phi.into();
                }
            }
        };
        self.at_start.extend(path.into_iter().map(|block| (block, value)));
        value
    }

    /// Valid until [`finish`](Self::finish), so give it to an instruction before that.
    pub fn at_start(&mut self, f: &mut Editor, block: Block) -> Value {
        let value = self.search(f, block);
        while let Some(&phi) = self.phis.get(self.filled) {
            self.filled += 1;
            for from in SmallVec::<[Block; 8]>::from(f.predecessors(f.block_of(phi))) {
                let incoming = self.at_end.get(&from).copied().unwrap_or_else(|| self.search(f, from));
                f.body.add_entry(phi, from, incoming);
            }
        }
        value
    }

    pub fn at_end(&mut self, f: &mut Editor, block: Block) -> Value {
        self.at_end.get(&block).copied().unwrap_or_else(|| self.at_start(f, block))
    }

    /// Gives a use the value that reaches it. A definition in the use's block is taken to come before it.
    pub fn rewrite(&mut self, f: &mut Editor, at: Use) {
        let value = self.at_end(f, f.block_of_use(at));
        f.body.set_operand(at.user, at.index, value);
    }

    /// Removes the trivial phis, and returns the others.
    pub fn finish(mut self, f: &mut Editor) -> Vec<Inst> {
        let Some(&first_new) = self.phis.first() else { return self.phis };
        let mut work = self.phis.clone();
        while let Some(phi) = work.pop() {
            if f.is_placed(phi)
                && let Some(value) = f.only_incoming(phi)
            {
                work.extend(f.users(phi).filter(|&user| user >= first_new && f.is_phi(user)));
                f.body.replace(phi, value);
            }
        }
        self.phis.retain(|&phi| f.is_placed(phi));
        self.phis
    }
}

impl Editor<'_> {
    /// `inst` now has `copies`, each the value at the end of some block. Mends its uses outside its own block.
    pub fn reconcile_copies(&mut self, inst: Inst, copies: &[(Block, Value)]) {
        let home = self.block_of(inst);
        let outside: SmallVec<[Use; 8]> = self.uses(inst).filter(|&at| self.block_of_use(at) != home).collect();
        if !outside.is_empty() {
            let mut definitions =
                Definitions::new(self.type_of(inst), copies.iter().copied().chain([(home, inst.into())]));
            outside.into_iter().for_each(|at| definitions.rewrite(self, at));
            definitions.finish(self);
        }
    }
}
