//! Remembers, from one run of the combiner on a function to the next, the instructions that it could not improve.
//!
//! Each has a fingerprint of what folds look at. One whose fingerprint still fits is visited again only if something
//! changed within the reach of a pattern above it.

use lanewright_ir::{Body, EntityMap, Inst, Op, Type};
use lanewright_transform::Editor;
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// How many levels of users are visited again after a change, the changed instruction included.
const REACH: u8 = 4;

#[derive(Default)]
pub(crate) struct Settled {
    /// Zero for an instruction that was never settled.
    fingerprints: EntityMap<Inst, u64>,
}

#[inline]
fn fingerprint(body: &Body, inst: Inst) -> u64 {
    let (mut hasher, op) = (FxHasher::default(), body.op(inst));
    (op, body.flags(inst), body.is_unused(inst), body.has_one_use(inst)).hash(&mut hasher);
    body.operands(inst).iter().for_each(|operand| operand.hash(&mut hasher));
    match op {
        Op::Load(_) | Op::Store(_) => body.previous_inst(inst).hash(&mut hasher),
        Op::Phi => body.targets(inst).iter().for_each(|block| block.hash(&mut hasher)),
        Op::ICmp(_) => body.block_of(inst).hash(&mut hasher),
        _ => {}
    }
    hasher.finish() | 1
}

/// Whether folds of the instruction look at all its users, which no fingerprint covers.
fn depends_on_users(f: &Editor, inst: Inst) -> bool {
    match f.op(inst) {
        Op::Alloca { .. } => true,
        Op::Call(_) => f.type_of(inst) == Type::PTR,
        _ => false,
    }
}

impl Settled {
    #[inline]
    pub fn record(&mut self, body: &Body, inst: Inst) {
        self.fingerprints[inst] = fingerprint(body, inst);
    }

    /// Erases dead instructions, and lists those that need a visit, in reverse postorder from the last to the first.
    pub fn sweep(&mut self, f: &mut Editor) -> Vec<Inst> {
        let mut list = Vec::with_capacity(f.inst_count());
        let mut reach: EntityMap<Inst, u8> = EntityMap::with_len(f.inst_bound());
        let mut is_all_new = true;
        for &block in f.dominators().order().iter().rev() {
            let mut cursor = f.last_inst(block);
            while let Some(inst) = cursor {
                cursor = f.previous_inst(inst);
                let known = self.fingerprints[inst];
                if known != 0 && known == fingerprint(f, inst) {
                    is_all_new = false;
                } else if f.is_dead(inst) {
                    f.body.erase(inst);
                    continue;
                } else {
                    reach[inst] = REACH;
                }
                list.push(inst);
            }
        }
        if is_all_new {
            self.fingerprints = EntityMap::with_len(f.inst_bound());
            return list;
        }
        for &inst in list.iter().rev() {
            if reach[inst] == 0 {
                let above = f.operands(inst).iter().filter_map(|operand| operand.as_inst()).map(|inst| reach[inst]);
                let inherited = above.max().unwrap_or(0).saturating_sub(1);
                // No pattern looks through a load or a call.
                let is_opaque = matches!(f.op(inst), Op::Load(_) | Op::Call(_) | Op::Invoke(_));
                reach[inst] = if is_opaque { inherited.min(1) } else { inherited };
            }
        }
        list.retain(|&inst| reach[inst] != 0 || depends_on_users(f, inst));
        list
    }
}
