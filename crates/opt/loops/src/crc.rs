//! `loop-crc`: replaces a loop that takes eight bits through a shift register, as a CRC does, by one look into a table.
//!
//! The loop is run on bits that are exclusive ors of the bits that it starts with, so any spelling of it will do. The table
//! is a constant vector until `switch-to-lookup` makes a global of it.

use crate::final_values::final_uses;
use lanewright_analysis::{DominatorTree, LoopForest, LoopId, Ranges};
use lanewright_cpu::Arch;
use lanewright_ir::{BinOp, Block, CastOp, Inst, IntPred, Op, Type, Value};
use lanewright_transform::{CountedLoop, Editor};
use rustc_hash::FxHashMap;

const MAX_INSTRUCTIONS: usize = 24;
const ROUNDS: usize = 8;

/// The set of inputs whose exclusive or it is: the register's bits from 0, the data's from `DATA`, and `ONE`.
type Bit = u128;
const DATA: usize = 64;
const ONE: Bit = 1 << 127;
/// The lowest first.
type Word = Vec<Bit>;

fn width(f: &Editor, value: Value) -> Option<usize> {
    f.cx.int_bits(f.type_of(value))
        .filter(|&bits| bits <= 64 && !f.cx.is_vector(f.type_of(value)))
        .map(|bits| bits as usize)
}

fn and(a: Bit, b: Bit) -> Option<Bit> {
    match (a, b) {
        (0, _) | (_, 0) => Some(0),
        (ONE, other) | (other, ONE) => Some(other),
        _ => None,
    }
}

fn word(f: &Editor, known: &FxHashMap<Inst, Word>, value: Value) -> Option<Word> {
    match f.cx.as_int(value) {
        Some(number) => Some((0..width(f, value)?).map(|at| ONE * (number >> at & 1)).collect()),
        None => known.get(&value.as_inst()?).cloned(),
    }
}

fn evaluate(f: &Editor, known: &FxHashMap<Inst, Word>, inst: Inst) -> Option<Word> {
    let (bits, last) = (width(f, inst.into())?, *f.operands(inst).last()?);
    let words: Vec<Word> = f.operands(inst).iter().map(|&value| word(f, known, value)).collect::<Option<_>>()?;
    let amount = f.cx.as_int(last).filter(|&amount| amount < bits as u128).map(|amount| amount as usize);
    let is_zero = |word: &[Bit]| word.iter().all(|&bit| bit == 0);
    let bit = |at: usize| match (f.op(inst), &words[..]) {
        (Op::Binary(BinOp::Xor), [a, b]) => Some(a[at] ^ b[at]),
        (Op::Binary(BinOp::And), [a, b]) => and(a[at], b[at]),
        (Op::Binary(BinOp::Or), [a, b]) => Some(a[at] ^ b[at] ^ and(a[at], b[at])?),
        (Op::Binary(BinOp::Shl), [a, _]) => Some(at.checked_sub(amount?).map_or(0, |from| a[from])),
        (Op::Binary(BinOp::LShr), [a, _]) => Some(*a.get(at + amount?).unwrap_or(&0)),
        (Op::Binary(BinOp::AShr), [a, _]) => Some(a[(at + amount?).min(bits - 1)]),
        (Op::Binary(BinOp::Sub), [a, b]) if is_zero(a) && is_zero(&b[1..]) => Some(b[0]),
        (Op::Binary(BinOp::Mul), [a, b]) if is_zero(&a[1..]) => and(a[0], b[at]),
        (Op::Cast(CastOp::ZExt | CastOp::Trunc), [a]) => Some(*a.get(at).unwrap_or(&0)),
        (Op::Cast(CastOp::SExt), [a]) => Some(a[at.min(a.len() - 1)]),
        (Op::ICmp(IntPred::Slt), [a, b]) if is_zero(b) => a.last().copied(),
        (Op::ICmp(IntPred::Sgt), [a, _]) if f.cx.is_all_ones(last) => Some(a.last()? ^ ONE),
        (Op::ICmp(pred), [a, b]) if pred.is_equality() => {
            let mut differences = a.iter().zip(b).map(|(a, b)| a ^ b).filter(|&bit| bit != 0);
            let only = differences.next().filter(|_| differences.next().is_none())?;
            Some(if pred == IntPred::Eq { only ^ ONE } else { only })
        }
        (Op::Select, [condition, a, b]) => Some(b[at] ^ and(condition[0], a[at] ^ b[at])?),
        _ => None,
    };
    (0..bits).map(bit).collect()
}

/// What the register holds after the last round.
fn run(f: &Editor, block: Block, register: Inst, data: Option<Inst>) -> Option<Word> {
    let input =
        |(phi, first): (Inst, usize)| Some((phi, (0..width(f, phi.into())?).map(|at| 1 << (first + at)).collect()));
    let inputs = [(register, 0)].into_iter().chain(data.map(|data| (data, DATA)));
    let mut known: FxHashMap<Inst, Word> = inputs.clone().map(input).collect::<Option<_>>()?;
    for _ in 0..ROUNDS {
        for inst in f.insts(block).filter(|&inst| !f.is_phi(inst)) {
            known.extend(evaluate(f, &known, inst).map(|word| (inst, word)));
        }
        let next = |(phi, _)| Some((phi, word(f, &known, f.incoming_from(phi, block)?)?));
        known = inputs.clone().map(next).collect::<Option<_>>()?;
    }
    known.remove(&register)
}

/// The register moves by a byte, and the byte that leaves it, with one of the data, chooses what is added.
#[derive(Clone, Copy)]
struct Form {
    shift: BinOp,
    /// The lowest bit of each of those bytes.
    leaving: usize,
    of_data: Option<usize>,
}

impl Form {
    fn gives(self, result: &Word) -> bool {
        result.iter().enumerate().all(|(at, &bit)| {
            let from = if self.shift == BinOp::Shl { at.checked_sub(ROUNDS) } else { Some(at + ROUNDS) };
            let moved = from.filter(|&from| from < result.len()).map_or(0, |from| 1 << from);
            let byte = bit >> self.leaving & 0xff;
            bit == moved | byte << self.leaving | self.of_data.map_or(0, |lowest| byte << (DATA + lowest))
        })
    }

    fn entry(self, result: &Word, byte: u128) -> i64 {
        let parity = |bit: &Bit| i64::from((bit >> self.leaving & byte).count_ones() % 2);
        result.iter().rev().fold(0, |entry, bit| entry << 1 | parity(bit))
    }
}

/// The one block of a short loop that only computes, with an exclusive or.
fn candidate(f: &Editor, loops: &LoopForest, id: LoopId) -> Option<Block> {
    let &[block] = &loops[id].blocks[..] else { return None };
    let is_plain =
        |inst| matches!(f.op(inst), Op::Phi | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Select | Op::CondBr);
    let is_short = f.insts(block).enumerate().all(|(index, inst)| index < MAX_INSTRUCTIONS && is_plain(inst));
    (is_short && f.insts(block).any(|inst| f.op(inst) == Op::Binary(BinOp::Xor))).then_some(block)
}

fn tabulate(f: &mut Editor, dominators: &DominatorTree, loops: &LoopForest, id: LoopId) -> Option<()> {
    let block = candidate(f, loops, id)?;
    let counted = CountedLoop::new(f, &Ranges::new(f.view(), dominators, loops), loops, id)?;
    (counted.trips.is_exact() && counted.constant_back_edges()? == ROUNDS as u64 - 1).then_some(())?;
    let results = Vec::from_iter(f.insts(block).filter(|&inst| final_uses(f, loops, id, inst).next().is_some()));
    let &[last] = &results[..] else { return None };
    let register = f.phis(block).find(|&phi| f.incoming_from(phi, block) == Some(last.into()))?;
    let is_data = |&phi: &Inst| {
        let step = f.incoming_from(phi, block).and_then(|next| f.definition(next));
        phi != register
            && matches!(step, Some((Op::Binary(BinOp::Shl | BinOp::LShr), _)))
            && matches!(width(f, phi.into()), Some(8..=32))
    };
    let data = f.phis(block).find(is_data);
    let result = run(f, block, register, data).filter(|word| matches!(word.len(), 8 | 16 | 32 | 64))?;
    let top_of_data = data.and_then(|data| width(f, data.into())).map(|bits| bits - ROUNDS);
    let ends = [(BinOp::LShr, 0), (BinOp::Shl, result.len() - ROUNDS)].into_iter();
    let mut forms =
        ends.flat_map(|(shift, leaving)| [None, Some(0), top_of_data].map(|of_data| Form { shift, leaving, of_data }));
    let form = forms.find(|form| form.gives(&result))?;

    let start_of = |phi: Inst| f.incoming_from(phi, counted.preheader);
    let (start, data) = (start_of(register)?, data.and_then(start_of).zip(form.of_data));
    let (ty, mut b) = (f.type_of(start), f.before_end(counted.preheader));
    let start = b.freeze(start);
    let mut bytes = Vec::new();
    for (source, lowest) in [(start, form.leaving)].into_iter().chain(data) {
        let lowered = b.binary_int(BinOp::LShr, source, lowest as u32);
        bytes.push(b.resize(lowered, Type::I8, false));
    }
    let index = bytes.into_iter().reduce(|first, second| b.binary(BinOp::Xor, first, second))?;
    let entries = Vec::from_iter((0..256).map(|byte| b.cx.int(ty, form.entry(&result, byte))));
    let table = b.cx.aggregate(b.cx.vector_type(ty, 256), &entries);
    let mut whole = b.extract_element(table.into(), index);
    if result.len() > ROUNDS {
        let moved = b.binary_int(form.shift, start, ROUNDS as u32);
        whole = b.binary(BinOp::Xor, whole, moved);
    }
    for at in Vec::from_iter(final_uses(f, loops, id, last)) {
        f.body.set_operand(at.user, at.index as _, whole);
    }
    Some(())
}

pub fn tabulate_crcs(f: &mut Editor) {
    let has_caches = f.cpu().triple.is_x86() || f.cpu().triple.arch == Arch::Aarch64;
    let loops = f.loops();
    if f.goal.is_speed() && f.gang().is_none() && has_caches && loops.ids().any(|id| candidate(f, &loops, id).is_some())
    {
        crate::rewrite_loops(f, |f, dominators, loops, id| tabulate(f, dominators, loops, id).is_some());
    }
}
