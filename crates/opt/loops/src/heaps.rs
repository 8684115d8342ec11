//! `prefetch-heaps`: fetches ahead in a loop that walks down a tree that is kept in an array, as a heap is.
//!
//! A child that is chosen without a branch leaves the CPU nothing to guess, so each level would wait for memory in turn.
//! But the descendants of a node lie side by side, whichever child is chosen.

use lanewright_analysis::{LoopForest, LoopId};
use lanewright_ir::{BinOp, CastOp, Flags, Inst, Intrinsic, Op, Type, Value};
use lanewright_transform::Editor;

const MAX_DEPTH: u32 = 8;
const MAX_BLOCKS: usize = 12;
const MAX_INCOMING: usize = 3;
const CHILDREN: std::ops::RangeInclusive<i64> = 2..=8;
const LEVELS_AHEAD: usize = 2;

/// `scale * index`, and from `least` to `most` more, by choices that are made without a branch. A prefetch need not be
/// exact, so wrapping is ignored.
#[derive(Clone, Copy)]
struct Line {
    scale: i64,
    least: i64,
    most: i64,
}

impl Line {
    fn new(scale: i64, first: i64, second: i64) -> Line {
        Line { scale, least: first.min(second), most: first.max(second) }
    }

    fn number(number: i64) -> Line {
        Line::new(0, number, number)
    }

    fn times(self, factor: i64) -> Line {
        Line::new(self.scale.wrapping_mul(factor), self.least.wrapping_mul(factor), self.most.wrapping_mul(factor))
    }

    fn plus(self, other: Line) -> Line {
        let scale = self.scale.wrapping_add(other.scale);
        Line::new(scale, self.least.wrapping_add(other.least), self.most.wrapping_add(other.most))
    }

    fn or(self, other: Line) -> Option<Line> {
        let both = Line::new(self.scale, self.least.min(other.least), self.most.max(other.most));
        (self.scale == other.scale).then_some(both)
    }

    fn after(self, step: Line) -> Line {
        step.times(self.scale).plus(Line { scale: 0, ..self })
    }

    fn spread(self) -> u64 {
        self.most.abs_diff(self.least)
    }
}

struct Walk<'a> {
    f: &'a Editor<'a>,
    loops: &'a LoopForest,
    id: LoopId,
    index: Inst,
}

impl Walk<'_> {
    fn line(&self, value: Value, depth: u32) -> Option<Line> {
        let f = self.f;
        if let Some(number) = f.cx.as_i64(value) {
            return Some(Line::number(number));
        }
        let inst = value.as_inst().filter(|_| depth < MAX_DEPTH && !self.loops.is_invariant(f, self.id, value))?;
        let of = |value: Value| self.line(value, depth + 1);
        match (f.op(inst), f.operands(inst)) {
            _ if inst == self.index => Some(Line::new(1, 0, 0)),
            (Op::Cast(cast), &[flag]) if f.type_of(flag) == Type::I1 => {
                Some(Line::new(0, 0, if cast == CastOp::SExt { -1 } else { 1 }))
            }
            (Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), &[from]) => of(from),
            (Op::Binary(BinOp::Add | BinOp::Or), &[left, right]) => Some(of(left)?.plus(of(right)?)),
            (Op::Binary(BinOp::Sub), &[left, right]) => Some(of(left)?.plus(of(right)?.times(-1))),
            (Op::Binary(BinOp::Mul), &[left, right]) => Some(of(left)?.times(f.cx.as_i64(right)?)),
            (Op::Binary(BinOp::Shl), &[left, right]) => Some(of(left)?.times(1 << (f.cx.as_i64(right)? & 7))),
            (Op::Select, &[_, first, second]) => of(first)?.or(of(second)?),
            (Op::Phi, ways) if f.block_of(inst) != self.loops[self.id].header && ways.len() <= MAX_INCOMING => {
                ways.iter().filter_map(|&way| of(way)).max_by_key(|line| line.spread())
            }
            _ => None,
        }
    }

    /// The array, and the bytes into it.
    fn address(&self, pointer: Value, depth: u32) -> Option<(Value, Line)> {
        if self.loops.is_invariant(self.f, self.id, pointer) {
            return Some((pointer, Line::number(0)));
        }
        let (Op::Gep(element), [base, indices @ ..]) = self.f.definition(pointer).filter(|_| depth < MAX_DEPTH)? else {
            return None;
        };
        let (array, bytes) = self.address(*base, depth + 1)?;
        let mut bytes = Some(bytes);
        let is_known = self.f.view().gep_steps(element, indices, |index, size| {
            let count = index.map_or(Some(Line::number(1)), |index| self.line(index, depth + 1));
            bytes = bytes.zip(count).map(|(bytes, count)| bytes.plus(count.times(size)));
        });
        Some((array, bytes.filter(|_| is_known)?))
    }

    fn ahead(&self) -> Option<(Value, Line)> {
        let f = self.f;
        f.cx.int_bits(f.type_of(self.index)).filter(|bits| (32..=64).contains(bits))?;
        let step = self.line(self.loops.entries(f, self.id, self.index)?.1, 0);
        let step = step.filter(|step| step.spread() > 0 && CHILDREN.contains(&step.scale))?;
        let loads = self.loops.insts(f, self.id).filter(|&inst| matches!(f.op(inst), Op::Load(how) if how.is_plain()));
        let places = Vec::from_iter(loads.filter_map(|load| self.address(f.operand(load, 0), 0)));
        let &(array, first) = places.iter().filter(|place| place.1.scale > 0).max_by_key(|place| place.1.scale)?;
        let alike = places.iter().filter(|place| place.0 == array);
        let bytes = alike.fold(first, |bytes, place| bytes.or(place.1).unwrap_or(bytes));
        Some((array, (0..LEVELS_AHEAD).fold(bytes, |bytes, _| bytes.after(step))))
    }
}

pub fn prefetch_heaps(f: &mut Editor) {
    if !f.goal.is_speed() || f.gang().is_some() || !f.cpu().triple.is_x86() {
        return;
    }
    let loops = f.loops();
    for id in loops.ids().filter(|&id| loops[id].blocks.len() <= MAX_BLOCKS) {
        let header = loops[id].header;
        let found = f.phis(header).find_map(|index| Some((index, Walk { f, loops: &loops, id, index }.ahead()?)));
        let Some(((index, (array, bytes)), point)) = found.zip(f.insertion_point(header)) else { continue };
        if f.type_of(array) != Type::PTR
            || loops.insts(f, id).any(|inst| matches!(f.op(inst), Op::Intrinsic(Intrinsic::Prefetch, _)))
        {
            continue;
        }
        let mut b = f.before(point);
        let index = b.resize(index.into(), Type::I64, false);
        let scaled = b.binary_int(BinOp::Mul, index, bytes.scale);
        let place = b.gep(Flags::NONE, Type::I8, array, &[scaled]);
        let [reads, is_kept, is_data] = [0, 3, 1].map(|number| b.int(Type::I32, number));
        for end in [bytes.least, bytes.most] {
            let end = b.offset(Flags::NONE, place, end);
            b.intrinsic(Intrinsic::Prefetch, Type::VOID, &[end, reads, is_kept, is_data]);
        }
    }
}
