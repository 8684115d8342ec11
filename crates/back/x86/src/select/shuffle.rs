//! Lanes that move: by a constant pattern, by a vector of indices, or to the front.

use super::constants::lane_bytes;
use super::{Form, Parts, Selector};
use crate::isa::{CHUNK, Shape, VECTOR};
use crate::mir::{Instruction, Reg};
use crate::opcodes::*;
use lanewright_cpu::Feature;
use lanewright_ir::{BinOp, CastOp, Inst, List, Op, Value};
use regalloc2::Operand;
use smallvec::{SmallVec, smallvec};

/// Where each lane comes from, counting through the sources. `None` is for a lane that does not matter.
type Pattern = [Option<u32>];

/// The byte of `pshufb`'s indices that gives zero.
const ZERO_BYTE: i64 = 0x80;
const BLENDPS: Opcode = packed(0x0f3a0c);
const PBLENDW: Opcode = packed(0x0f3a0e);
const VPERM2F128: Opcode = packed(0x0f3a06);
const VSHUFF64X2: Opcode = packed(0x0f3a23).with(EVEX | W);
const EXCHANGE_MIDDLE: i64 = 0xd8;
const MAX_TRACE: usize = 6;

fn fits(pattern: &Pattern, rule: impl Fn(u32) -> u32) -> bool {
    pattern.iter().zip(0..).all(|(from, index)| from.is_none_or(|from| from == rule(index)))
}

/// The pattern for lanes twice as wide.
fn widened(pattern: &Pattern) -> Option<Vec<Option<u32>>> {
    let pair = |pair: &Pattern| match pair.iter().flatten().next() {
        Some(from) => fits(pair, |index| from / 2 * 2 + index).then_some(Some(from / 2)),
        None => Some(None),
    };
    pattern.chunks(2).map(pair).collect()
}

/// The pattern for lanes that are so many times narrower.
fn narrowed(pattern: &Pattern, factor: u32) -> Vec<Option<u32>> {
    pattern.iter().flat_map(|from| (0..factor).map(move |index| from.map(|from| from * factor + index))).collect()
}

/// The immediate that picks lanes of 32 bits in every chunk alike. `source` says which source each position draws on.
fn chunk_immediate(pattern: &Pattern, source: impl Fn(u32) -> u32) -> Option<i64> {
    let pick = |position: u32| {
        pattern.iter().skip(position as usize).step_by(4).flatten().next().map_or(position, |from| from % 4)
    };
    let fits = fits(pattern, |index| source(index % 4) * pattern.len() as u32 + index / 4 * 4 + pick(index % 4));
    fits.then(|| (0..4).map(|position| i64::from(pick(position)) << (2 * position)).sum())
}

/// A pattern of `count` lanes from pairs of a position and a lane, unless two differ for one position.
fn by_position(count: u32, mut pairs: impl Iterator<Item = (u32, u32)>) -> Option<Vec<Option<u32>>> {
    let mut pattern = vec![None; count as usize];
    pairs.all(|(position, from)| *pattern[position as usize].get_or_insert(from) == from).then_some(pattern)
}

/// `vperm` takes one source, and `vpermt2` two.
fn permutation(lane: u32, has_two_sources: bool) -> Opcode {
    by_lane(0x66, if has_two_sources { [0x0f387d, 0x0f387e] } else { [0x0f388d, 0x0f3836] }, lane)
}

impl Selector<'_> {
    fn indices(&mut self, pattern: &Pattern, lane: u32) -> Reg {
        self.constant_register(&lane_bytes(lane, pattern.iter().map(|from| from.unwrap_or(0).into())))
    }

    /// Of the four in a `ymm` register. Several shuffles often start with the same.
    fn move_words(&mut self, source: Reg, order: Option<i64>) -> Reg {
        self.cached(Form::Reordered(source, order), |s| smallvec![s.unary_with(VPERMQ, 32, source, order)])[0]
    }

    fn has_cheap_blends(&self, size: u32, lane: u32) -> bool {
        self.isa.has(Feature::Sse41) && !self.isa.has_masks() && (lane >= 4 || lane == 2 && size == CHUNK)
    }

    /// If each source's lanes go to different positions in the results, as when three vectors are interleaved, each source
    /// is permuted once and each result is a blend.
    fn permute_then_blend(&mut self, sources: &[Reg], from: Shape, pattern: &Pattern) -> Option<Parts> {
        let count = from.size / from.lane;
        let moves = || (0..).zip(pattern).filter_map(move |(index, own)| Some((index % count, (*own)?)));
        let own = |source: u32| {
            by_position(count, moves().filter(|pair| pair.1 / count == source).map(|pair| (pair.0, pair.1 % count)))
        };
        let orders: Vec<_> = (0..sources.len() as u32).map(own).collect::<Option<_>>()?;
        let moved: Parts = sources
            .iter()
            .zip(orders)
            .map(|(&source, order)| self.shuffle(&[source], from.size, from.lane, &order))
            .collect();
        let blend = |part: &Pattern| {
            let picks = Vec::from_iter((0..).zip(part).map(|(index, own)| own.map(|own| own / count * count + index)));
            self.shuffle(&moved, from.size, from.lane, &picks)
        };
        Some(pattern.chunks(count as usize).map(blend).collect())
    }

    fn has_permutations(&self, lane: u32) -> bool {
        self.isa.has_masks() && (lane > 1 || self.isa.has(Feature::Avx512vbmi))
    }

    /// `pshufb` stays within chunks, so each rotation of them gives the bytes that it can. The others are zero.
    pub(super) fn shuffle_bytes(&mut self, source: Reg, size: u32, bytes: &Pattern) -> Reg {
        let rotation = |index: u32, from: u32| (from / CHUNK + size / CHUNK - index / CHUNK) % (size / CHUNK);
        let is_used = |&turn: &u32| {
            bytes.iter().zip(0..).any(|(from, index)| from.is_some_and(|from| rotation(index, from) == turn))
        };
        let shares: Parts = (0..size / CHUNK)
            .filter(is_used)
            .map(|turn| {
                let words: Vec<_> = (0..size / 8).map(|index| Some((index + 2 * turn) % (size / 8))).collect();
                let turned = self.shuffle(&[source], size, 8, &words);
                let pick = |(from, index): (&Option<u32>, u32)| {
                    from.filter(|&from| rotation(index, from) == turn).map_or(ZERO_BYTE, |from| (from % CHUNK).into())
                };
                let picks = self.pooled(&lane_bytes(1, bytes.iter().zip(0..).map(pick)));
                self.binary(PSHUFB, size, turned, picks)
            })
            .collect();
        shares.into_iter().reduce(|all, share| self.binary(POR, size, all, share)).expect("some lane matters")
    }

    fn shuffle_one(&mut self, source: Reg, size: u32, lane: u32, pattern: &Pattern) -> Reg {
        let (words, per_chunk) = (narrowed(pattern, lane / 4), CHUNK / lane);
        let stays_in_chunks =
            pattern.iter().zip(0..).all(|(from, index)| from.is_none_or(|from| from / per_chunk == index / per_chunk));
        if fits(pattern, |index| index) {
            source
        } else if let Some(immediate) = chunk_immediate(&words, |_| 0).filter(|_| lane >= 4) {
            self.unary_with(PSHUFD, size, source, immediate)
        } else if fits(pattern, |_| 0) {
            self.broadcast(source.into(), lane, size)
        } else if lane == 8 && size == 32 {
            self.move_words(source, chunk_immediate(pattern, |_| 0))
        } else if lane >= 4 {
            let indices = self.indices(&words, 4);
            self.binary(VPERMD, size, indices, source)
        } else if !stays_in_chunks && self.has_permutations(lane) {
            let indices = self.indices(pattern, lane);
            self.binary(permutation(lane, false), size, indices, source)
        } else if self.isa.has(Feature::Ssse3) {
            self.shuffle_bytes(source, size, &narrowed(pattern, lane))
        } else {
            let firsts = pattern.iter().map(|from| self.piece(source, size, from.unwrap_or(0) * lane, lane)).collect();
            self.concatenate(firsts, lane, 1)[0]
        }
    }

    fn blend_by(&mut self, takes_second: &[bool], size: u32, lane: u32, [first, second]: [Reg; 2]) -> Reg {
        if lane >= 4 && self.isa.has(Feature::Sse41) && !self.isa.has_masks() {
            let bits =
                (0..size / 4).map(|word| i64::from(takes_second[(4 * word / lane) as usize]) << word).sum::<i64>();
            return self.binary_with(BLENDPS, size, first, second, bits);
        }
        if lane == 2
            && self.isa.has(Feature::Sse41)
            && !self.isa.has_masks()
            && takes_second.chunks(8).all(|chunk| *chunk == takes_second[..8])
        {
            let bits = (0..8).map(|index| i64::from(takes_second[index]) << index).sum::<i64>();
            return self.binary_with(PBLENDW, size, first, second, bits);
        }
        let mask = self.constant_mask(takes_second, self.isa.shape(lane, size / lane))[0];
        self.blend(mask, lane, size, second.into(), first)
    }

    /// One instruction that stays within chunks, if there is one.
    fn shuffle_in_chunks(&mut self, sources: [Reg; 2], size: u32, lane: u32, pattern: &Pattern) -> Option<Reg> {
        let (count, per_chunk) = (size / lane, CHUNK / lane);
        for first in 0..2 {
            let (left, right) = (sources[first as usize], sources[1 - first as usize]);
            let interleaved = |half: u32| {
                fits(pattern, |index| {
                    ((index % 2) ^ first) * count
                        + index / per_chunk * per_chunk
                        + (half * per_chunk + index % per_chunk) / 2
                })
            };
            if let Some(half) = (0..2).find(|&half| interleaved(half)) {
                return Some(self.binary(unpack(lane, half == 1), size, left, right));
            }
            if let Some(immediate) =
                chunk_immediate(&narrowed(pattern, lane / 4), |position| (position / 2) ^ first).filter(|_| lane >= 4)
            {
                return Some(self.binary_with(SHUFPS, size, left, right, immediate));
            }
        }
        None
    }

    fn shuffle_two(&mut self, sources: [Reg; 2], size: u32, lane: u32, pattern: &Pattern) -> Option<Reg> {
        if let Some(result) = self.shuffle_in_chunks(sources, size, lane, pattern) {
            return Some(result);
        }
        if self.has_permutations(lane) {
            let indices = self.indices(pattern, lane);
            return Some(self.overwrite(
                sources[0],
                Instruction::new(permutation(lane, true), size).second(Operand::reg_use(indices)).source(sources[1]),
            ));
        }
        if size != 2 * CHUNK {
            return None;
        }
        if let Some(halves) = widened(pattern).filter(|_| lane == 8) {
            return Some(self.binary_with(
                VPERM2F128,
                size,
                sources[0],
                sources[1],
                i64::from(halves[0].unwrap_or(0) | halves[1].unwrap_or(0) << 4),
            ));
        }
        // Exchanging the middle words, afterwards or before, makes a deinterleaving or an interleaving stay in chunks.
        let per_word = 8 / lane;
        let exchanged = |index: u32| index ^ if matches!(index / per_word % 4, 1 | 2) { 3 * per_word } else { 0 };
        let unexchanged: Vec<_> = (0..size / lane).map(|index| pattern[exchanged(index) as usize]).collect();
        if let Some(result) = self.shuffle_in_chunks(sources, size, lane, &unexchanged) {
            return Some(self.move_words(result, Some(EXCHANGE_MIDDLE)));
        }
        let sources = sources.map(|source| self.move_words(source, Some(EXCHANGE_MIDDLE)));
        self.shuffle_in_chunks(sources, size, lane, &pattern.iter().map(|from| from.map(exchanged)).collect::<Vec<_>>())
    }

    /// Consecutive lanes that run from the end of one register into the start of another, or of the same.
    fn window(&mut self, sources: &[Reg], size: u32, lane: u32, pattern: &Pattern) -> Option<Reg> {
        let (count, total) = (size / lane, sources.len() as u32 * size / lane);
        let has_better = (sources.len() == 1 && lane >= 4) || self.has_permutations(lane) || sources.len() > 2;
        if has_better || !self.isa.has(if size == CHUNK { Feature::Ssse3 } else { Feature::Avx2 }) || size > 2 * CHUNK {
            return None;
        }
        let start = pattern.first().copied().flatten()?;
        let bytes = start % count * lane;
        let is_whole = pattern.len() as u32 == count && pattern[count as usize - 1].is_some();
        if !is_whole || bytes.is_multiple_of(CHUNK) || !fits(pattern, |index| (start + index) % total) {
            return None;
        }
        let (mut low, mut high) =
            (sources[(start / count) as usize], sources[(start / count + 1) as usize % sources.len()]);
        if size > CHUNK {
            *(if bytes < CHUNK { &mut high } else { &mut low }) = self.binary_with(VPERM2F128, size, low, high, 0x21);
        }
        Some(self.binary_with(packed(0x0f3a0f), size, high, low, i64::from(bytes % CHUNK)))
    }

    /// The sources and the result are registers of one size.
    pub(super) fn shuffle(&mut self, sources: &[Reg], size: u32, lane: u32, pattern: &Pattern) -> Reg {
        if let Some(wider) = widened(pattern).filter(|_| lane < 8) {
            return self.shuffle(sources, size, 2 * lane, &wider);
        }
        let (count, mut used) = (size / lane, SmallVec::<[Reg; 4]>::new());
        let mut renumber = |from: u32| {
            let source = sources[(from / count) as usize];
            let position = used.iter().position(|&known| known == source).unwrap_or_else(|| {
                used.push(source);
                used.len() - 1
            });
            position as u32 * count + from % count
        };
        let pattern: Vec<_> = pattern.iter().map(|from| from.map(&mut renumber)).collect();
        let is_blend = pattern.iter().zip(0..).all(|(from, index)| from.is_none_or(|from| from % count == index));
        let chunks = (lane == 8 && size == 4 * CHUNK).then(|| widened(&pattern)).flatten();
        let of_halves = |first: u32| {
            chunk_immediate(chunks.as_ref()?, |position| (position / 2) ^ first)
                .filter(|_| used.len() == 2)
                .map(|order| (first as usize, order))
        };
        if let Some((first, order)) = (0..2).find_map(of_halves) {
            return self.binary_with(VSHUFF64X2, size, used[first], used[1 - first], order);
        }
        if let Some(window) = self.window(&used, size, lane, &pattern) {
            return window;
        }
        let special = match used[..] {
            [] => return self.zeros(),
            [only] => return self.shuffle_one(only, size, lane, &pattern),
            [first, second] if !is_blend => self.shuffle_two([first, second], size, lane, &pattern),
            _ => None,
        };
        // If no two sources give the same lane, they can be blended first, and then only one register is permuted.
        let has_blends = self.has_cheap_blends(size, lane) && !is_blend;
        if let Some(picks) = has_blends
            .then(|| by_position(count, pattern.iter().flatten().map(|&from| (from % count, from))))
            .flatten()
            .filter(|_| special.is_none())
        {
            let blended = self.shuffle(&used, size, lane, &picks);
            return self.shuffle(
                &[blended],
                size,
                lane,
                &Vec::from_iter(pattern.iter().map(|from| from.map(|from| from % count))),
            );
        }
        special.unwrap_or_else(|| {
            if lane < 4 && !is_blend && self.isa.has(Feature::Ssse3) && !self.has_permutations(lane) {
                let shares: Parts = used
                    .iter()
                    .zip(0..)
                    .map(|(&source, position)| {
                        let own: Vec<_> = pattern
                            .iter()
                            .map(|from| from.filter(|from| from / count == position).map(|from| from % count))
                            .collect();
                        self.shuffle_bytes(source, size, &narrowed(&own, lane))
                    })
                    .collect();
                return shares.into_iter().reduce(|all, share| self.binary(POR, size, all, share)).expect("a source");
            }
            let border = used.len().div_ceil(2) as u32 * count;
            let sides = [false, true].map(|is_second| {
                let own: Vec<_> =
                    pattern.iter().map(|from| from.filter(|&from| (from >= border) == is_second)).collect();
                self.shuffle(&used, size, lane, &own)
            });
            self.blend_by(
                &pattern.iter().map(|from| from.is_some_and(|from| from >= border)).collect::<Vec<_>>(),
                size,
                lane,
                sides,
            )
        })
    }

    /// A register that starts with the lanes of the pattern, whose length is a power of two.
    fn gather_lanes(&mut self, sources: &[Reg], from: Shape, pattern: &Pattern) -> Reg {
        let (Shape { lane, size, .. }, length) = (from, pattern.len() as u32);
        let start = pattern.iter().flatten().next().map_or(0, |first| first / length * length);
        if length * lane <= size && fits(pattern, |index| start + index) {
            return self.piece_of(sources, size, start * lane, length * lane);
        }
        if let Some(&first) = pattern.iter().flatten().next()
            && length * lane > size
            && fits(pattern, |_| first)
        {
            let own = self.piece_of(sources, size, first * lane, lane);
            return self.broadcast(own.into(), lane, length * lane);
        }
        if length * lane > size {
            let (low, high) = pattern.split_at(pattern.len() / 2);
            let [low, high] = [low, high].map(|half| self.gather_lanes(sources, from, half));
            return self.join(low, high, length * lane / 2);
        }
        if size > CHUNK && length * lane <= CHUNK && lane < 4 && !self.has_permutations(lane) {
            let chunks: Parts = (0..sources.len() as u32 * size / CHUNK)
                .map(|chunk| self.piece_of(sources, size, chunk * CHUNK, CHUNK))
                .collect();
            return self.gather_lanes(&chunks, Shape { size: CHUNK, ..from }, pattern);
        }
        let mut padded = pattern.to_vec();
        padded.resize((size / lane) as usize, None);
        self.shuffle(sources, size, lane, &padded)
    }

    pub(super) fn shuffle_instruction(&mut self, inst: Inst, lanes: &[u32]) -> Parts {
        let (to, operands) = (self.shape(inst.into()), self.f.body.operands(inst));
        if let Some(scalar) = self.f.as_splat(inst.into()) {
            let source = self.source(scalar, to.lane);
            return smallvec![self.broadcast(source, to.lane, to.size); to.parts];
        }
        let (from, mut sources) = (self.shape(operands[0]), self.parts(operands[0]));
        sources.extend(self.parts(operands[1]));
        let second = from.parts as u32 * from.size / from.lane;
        let matters =
            |&&lane: &&u32| lane != List::POISON_LANE && !self.cx.is_poison(operands[usize::from(lane >= from.lanes)]);
        let place = |index: u32| {
            lanes
                .get(index as usize)
                .filter(matters)
                .map(|&lane| if lane < from.lanes { lane } else { lane - from.lanes + second })
        };
        let pattern: Vec<_> = (0..to.lanes.next_power_of_two()).map(place).collect();
        if self.cx.is_zero(operands[1])
            && (from.size, from.parts, to.size, to.parts) == (CHUNK, 1, CHUNK, 1)
            && self.isa.has(Feature::Ssse3)
        {
            let mut own = Vec::from_iter(pattern.iter().map(|lane| lane.filter(|&lane| lane < second)));
            own.resize((CHUNK / to.lane) as usize, None);
            if own.iter().any(Option::is_some) {
                return smallvec![self.shuffle_bytes(sources[0], CHUNK, &narrowed(&own, to.lane))];
            }
        }
        // Halves cross chunks only at great cost, so they are permuted chunk by chunk.
        let is_rotation = pattern[0].is_some_and(|start| fits(&pattern, |index| (start + index) % second));
        let is_long = from.size > CHUNK && to.lanes * to.lane > 2 * CHUNK;
        if to.lane == 2 && is_long && !is_rotation && self.has_cheap_blends(CHUNK, 2) {
            let chunks: Parts = (0..sources.len() as u32 * from.size / CHUNK)
                .map(|chunk| self.piece_of(&sources, from.size, chunk * CHUNK, CHUNK))
                .collect();
            if let Some(pieces) = self.permute_then_blend(&chunks, Shape { size: CHUNK, ..from }, &pattern) {
                return self.concatenate(pieces, CHUNK, to.parts);
            }
        }
        let is_spread = to.parts > 2 && to.size == from.size && self.has_cheap_blends(to.size, to.lane);
        if let Some(parts) = is_spread.then(|| self.permute_then_blend(&sources, from, &pattern)).flatten() {
            return parts;
        }
        pattern.chunks(to.lanes_per_part() as usize).map(|part| self.gather_lanes(&sources, from, part)).collect()
    }

    /// Follows a lane of the current instruction through choices by constants, and through shuffles that only they use.
    fn origin(&self, mut value: Value, mut lane: u32) -> Option<(Value, u32)> {
        for _ in 0..MAX_TRACE {
            let made = if value == self.current.into() { self.local(value) } else { self.owned(value) };
            match made {
                Some((Op::Select, &[mask, if_true, if_false]))
                    if mask.is_constant() && self.cx.is_vector(self.f.type_of(mask)) =>
                {
                    let is_on = self.cx.is_all_ones(self.cx.member(mask.as_constant()?, lane.into())?);
                    value = if is_on { if_true } else { if_false };
                }
                Some((Op::Shuffle(list), sources))
                    if self.f.type_of(sources[0]) == self.f.type_of(value) && self.f.as_splat(value).is_none() =>
                {
                    let (from, count) = (self.cx.list_items(list)[lane as usize], self.shape(value).lanes);
                    (value, lane) = (*sources.get((from / count) as usize)?, from % count);
                }
                _ => break,
            }
        }
        (value != self.current.into()).then_some((value, lane))
    }

    /// The current instruction is a `select` of vectors.
    pub(super) fn select_as_shuffle(&mut self, shape: Shape) -> Option<Parts> {
        if !self.f.operand(self.current, 0).is_constant()
            || !shape.is_full()
            || !self.has_cheap_blends(shape.size, shape.lane)
        {
            return None;
        }
        let origins: Vec<(Value, u32)> =
            (0..shape.lanes).map(|lane| self.origin(self.current.into(), lane)).collect::<Option<_>>()?;
        let (mut vectors, mut sources) = (SmallVec::<[Value; 4]>::new(), Parts::new());
        let mut place = |(vector, lane): (Value, u32)| {
            if !vectors.contains(&vector) {
                vectors.push(vector);
                sources.extend(self.parts(vector));
            }
            vectors.iter().position(|&known| known == vector).map(|index| index as u32 * shape.lanes + lane)
        };
        let pattern = Vec::from_iter(origins.into_iter().map(&mut place));
        Some(
            pattern
                .chunks(shape.lanes_per_part() as usize)
                .map(|part| self.gather_lanes(&sources, shape, part))
                .collect(),
        )
    }

    /// Indices of 64 bits that are a scalar plus constants are quicker to make at that width than to extend.
    fn wide_rotation(&mut self, indices: Value, shape: Shape) -> Option<Parts> {
        let (scalar, steps) = self.f.as_splat_plus_constants(indices).filter(|_| shape.lane == 8 && shape.is_full())?;
        let steps: Vec<i64> =
            self.cx.members(steps)?.into_iter().map(|step| self.cx.as_i64(step)).collect::<Option<_>>()?;
        let first = self.extended(scalar, false, 8);
        let all = self.broadcast(first.into(), 8, shape.size);
        let part = |steps: &[i64]| {
            let steps = self.pooled(&lane_bytes(8, steps.iter().copied()));
            self.binary(PADDQ, shape.size, all, steps)
        };
        Some(steps.chunks(shape.size as usize / 8).map(part).collect())
    }

    pub(super) fn permute(&mut self, values: Value, indices: Value) -> Parts {
        // Only their lowest bits count.
        let indices = match self.f.definition(indices) {
            Some((Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), &[own]))
                if matches!(self.cx.int_bits(self.f.type_of(own)), Some(8 | 16 | 64)) =>
            {
                own
            }
            _ => indices,
        };
        let (shape, sources) = (self.shape(values), self.parts(values));
        let Shape { mut lane, size, .. } = shape;
        let mut indices = self.wide_rotation(indices, shape).unwrap_or_else(|| {
            let own = self.parts(indices);
            self.resize_lanes(own, self.shape(indices), lane, CastOp::ZExt)
        });
        if lane == 8 && shape.parts == 1 && !(self.isa.has_masks() && size > CHUNK) {
            // Each lane moves as its two halves.
            let (doubled, odd) = (self.binary(PADDD, size, indices[0], indices[0]), self.repeated(1 << 32, 8, size));
            let copies = self.unary_with(PSHUFD, size, doubled, 0xa0);
            (lane, indices[0]) = (4, self.binary(PADDD, size, copies, odd));
        }
        let part = |indices: Reg| match sources[..] {
            [first, second] => {
                let vpermi2 = Instruction::new(by_lane(0x66, [0x0f3875, 0x0f3876], lane), size);
                self.overwrite(indices, vpermi2.second(Operand::reg_use(first)).source(second))
            }
            _ if size > CHUNK || lane == 2 => {
                self.binary(if lane == 4 { VPERMD } else { permutation(lane, false) }, size, indices, sources[0])
            }
            _ if lane == 1 => {
                let low_bits = self.repeated(15, 1, size);
                let bytes = self.binary(PAND, size, indices, low_bits);
                self.binary(PSHUFB, size, sources[0], bytes)
            }
            _ if self.isa.has(Feature::Avx) => self.binary(packed(0x0f380c), size, sources[0], indices),
            _ => {
                let steps = [(PAND, 3), (PMULLD, 0x0404_0404), (PADDD, 0x0302_0100)];
                let bytes = steps.into_iter().fold(indices, |indices, (opcode, number)| {
                    let operand = self.repeated(number, 4, size);
                    self.binary(opcode, size, indices, operand)
                });
                self.binary(PSHUFB, size, sources[0], bytes)
            }
        };
        indices.into_iter().map(part).collect()
    }

    /// Without mask registers, the mask's bits pick a pattern from a table.
    pub(super) fn compress(&mut self, values: Value, mask: Value) -> Parts {
        let (shape, source) = (self.shape(values), self.reg(values));
        let (Shape { lane, lanes, size, .. }, mask) = (shape, self.mask(mask, shape.lane));
        if self.isa.has_masks() {
            let vpcompress = opcode(0x66, 0x0f388b).with(EVEX | STORES).with_if(lane == 8, W);
            return smallvec![
                self.define(
                    VECTOR,
                    Instruction::new(vpcompress, size)
                        .first(Operand::reg_use(source))
                        .masked(Operand::reg_use(mask[0]), true)
                )
            ];
        }
        let bytes_per_lane = if size == CHUNK { lane } else { 1 };
        let row = |bits: u32| {
            (0..lanes).filter(move |index| bits >> index & 1 != 0).chain(0..lanes).take(lanes as usize).map(Some)
        };
        let table: Vec<_> = (0..1 << lanes).flat_map(row).collect();
        let table = self.pooled(&lane_bytes(1, narrowed(&table, bytes_per_lane).into_iter().flatten().map(i64::from)));
        let bits = self.bits_of_mask(&mask, shape);
        let words = self.shift_by(BinOp::Shl, 4, bits, u32::from(size == CHUNK));
        let row = self.indexed(table, words, 8);
        if size == CHUNK {
            return smallvec![self.binary(PSHUFB, size, source, row)];
        }
        let indices = self.unary(
            super::rules::conversion(self.isa, CastOp::ZExt, [1, 4]).expect("AVX2 extends lanes"),
            size,
            row,
        );
        smallvec![self.binary(VPERMD, size, indices, source)]
    }
}
