//! `transpose-gathers`: gathers or scatters of adjacent words, such as the members of `points[index]`, become one short
//! access for each lane and a transposition.
//!
//! A row runs from the first to the last word that the gathers read, so it cannot fault. Scatters write no gap.

use crate::access::{LaneAccess, uniform_pointer};
use crate::addresses::{LaneAddresses, Scratch};
use crate::records::{Member, Record, reinterpreted};
use lanewright_ir::{Builder, CastOp, Flags, Inst, IntPred, List, Type, Value};
use lanewright_transform::{Editor, concatenate};

pub(crate) const ROW: u32 = 4;
pub(crate) const WORD_BYTES: i64 = 4;
/// Memory this near to bytes on both sides that can be read, can be read.
const MAX_GAP: u64 = 1024;

pub(crate) fn fits_a_row(access: &LaneAccess) -> bool {
    [WORD_BYTES, 2 * WORD_BYTES].contains(&access.size) && access.lanes.is_power_of_two() && access.lanes >= ROW
}

/// Shuffles within each group of four lanes. An index of 4 or more picks from `second`.
fn shuffle_fours(b: &mut Builder, first: Value, second: Value, pattern: [u32; 4]) -> Value {
    let lanes = b.cx.lanes(b.type_of(first)).unwrap_or(ROW);
    let source = |lane: u32| {
        let index = pattern[(lane % ROW) as usize];
        lane - lane % ROW + index % ROW + index / ROW * lanes
    };
    b.shuffle(first, second, &Vec::from_iter((0..lanes).map(source)))
}

/// Transposes the squares of four by four words that the vectors make. The first `count` results are made.
pub(crate) fn transposed(b: &mut Builder, [first, second, third, fourth]: [Value; 4], count: u32) -> Vec<Value> {
    let mut results = Vec::new();
    for pattern in [[0, 4, 1, 5], [2, 6, 3, 7]].into_iter().take(count.div_ceil(2) as usize) {
        let [low, high] = [(first, second), (third, fourth)].map(|(x, y)| shuffle_fours(b, x, y, pattern));
        let wanted = [[0, 1, 4, 5], [2, 3, 6, 7]].into_iter().take(count as usize - results.len());
        results.extend(wanted.map(|pattern| shuffle_fours(b, low, high, pattern)).collect::<Vec<_>>());
    }
    results
}

/// The first `count` words of each lane's row, as a vector for each word.
pub(crate) fn columns_of(b: &mut Builder, rows: &[Value], count: u32) -> Vec<Value> {
    let squares =
        [0, 1, 2, 3].map(|start| concatenate(b, &Vec::from_iter(rows[start..].iter().copied().step_by(ROW as usize))));
    transposed(b, squares, count)
}

/// The first `count` words of a lane's row, from transposed columns.
pub(crate) fn row_of(b: &mut Builder, squares: &[Value], lane: u32, count: u32) -> Value {
    let start = lane - lane % ROW;
    b.swizzle(squares[(lane % ROW) as usize], &Vec::from_iter(start..start + count))
}

/// A member's values, from the vectors of each word of the record.
fn from_columns(b: &mut Builder, member: &Member, columns: &[Value]) -> Value {
    let (word, LaneAccess { lanes, element, size, .. }) = ((member.column / WORD_BYTES) as usize, member.access);
    let pairs = || Vec::from_iter((0..2 * lanes).map(|index| index / 2 + index % 2 * lanes));
    let words = if size == WORD_BYTES { columns[word] } else { b.shuffle(columns[word], columns[word + 1], &pairs()) };
    reinterpreted(b, words, b.cx.vector_type(element, lanes))
}

fn addresses(f: &mut Editor, record: &Record, scratch: &mut Scratch) -> LaneAddresses {
    let (site, lowest) = (record.site(), record.lowest());
    let access = LaneAccess { align: lowest.access.align.at_offset(WORD_BYTES as u64), ..site.access };
    LaneAddresses::new(f, &access, Some(&lowest.footprint), (-site.column, record.bytes as u64), scratch)
}

fn load_rows(f: &mut Editor, record: &Record, scratch: &mut Scratch) -> Vec<Value> {
    let (cx, LaneAccess { inst, lanes, mask, .. }) = (f.cx, record.site().access);
    let (Member { access, footprint, .. }, width) = (record.lowest(), (record.bytes / WORD_BYTES) as u32);
    let (is_fixed, align) =
        (cx.is_all_ones(mask) && footprint.has_uniform_origin(f.view()), access.align.at_offset(WORD_BYTES as u64));
    let mut addresses = addresses(f, record, scratch);
    let mut b = f.before(inst);
    let mut load_row = |lane: u32| {
        // Three words take two instructions, and four take one.
        let own = footprint.offsets[lane as usize];
        let is_ahead = |&other: &i64| other > own && (WORD_BYTES as u64..MAX_GAP).contains(&other.abs_diff(own));
        let count = if width == ROW - 1 && is_fixed && footprint.offsets.iter().any(is_ahead) { ROW } else { width };
        let pointer = addresses.get(&mut b, lane);
        let row = b.load(cx.vector_type(Type::FLOAT, count), pointer, align);
        b.swizzle(row, &Vec::from_iter((0..ROW).map(|word| if word < count { word } else { List::POISON_LANE })))
    };
    let rows: Vec<Value> = (0..lanes).map(&mut load_row).collect();
    let columns = columns_of(&mut b, &rows, width);
    record.members.iter().map(|member| from_columns(&mut b, member, &columns)).collect()
}

/// Under a mask, records that follow each other closely are loaded as they lie, each word under its lane's bit.
fn load_masked_span(f: &mut Editor, record: &Record) -> Option<Vec<Value>> {
    let (cx, LaneAccess { inst, lanes, mask, .. }, lowest) = (f.cx, record.site().access, record.lowest());
    let stride = crate::contiguous::lane_stride(f, &lowest.footprint)?;
    let is_close = (record.bytes..=i64::from(ROW) * WORD_BYTES).contains(&stride) && stride % WORD_BYTES == 0;
    if !is_close || cx.is_all_ones(mask) || !f.cpu().has_masked_access(WORD_BYTES as u64) {
        return None;
    }
    let (period, width) = ((stride / WORD_BYTES) as u32, (record.bytes / WORD_BYTES) as u32);
    let (integers, floats) = (cx.vector_type(Type::I32, lanes), cx.vector_type(Type::FLOAT, lanes));
    let mut b = f.before(inst);
    let first = uniform_pointer(&mut b, &lowest.footprint, lowest.footprint.offsets[0]);
    let (wide, zero) = (b.cast(CastOp::SExt, mask, integers), b.int(integers, 0));
    let mut load_part = |part: u32| {
        let owner = |word: u32| if word % period < width { word / period } else { lanes };
        let bits = b.shuffle(wide, zero, &Vec::from_iter((part * lanes..(part + 1) * lanes).map(owner)));
        let is_on = b.icmp(IntPred::Slt, bits, zero);
        let pointer = b.offset(Flags::NONE, first, i64::from(part * lanes) * WORD_BYTES);
        b.masked_load(pointer, lowest.access.align.at_offset(WORD_BYTES as u64), is_on, cx.zero(floats).into())
    };
    let parts: Vec<Value> = (0..period).map(&mut load_part).collect();
    let all = concatenate(&mut b, &parts);
    let mut column = |word: u32| b.swizzle(all, &Vec::from_iter((0..lanes).map(|lane| lane * period + word)));
    let columns: Vec<Value> = (0..width).map(&mut column).collect();
    Some(record.members.iter().map(|member| from_columns(&mut b, member, &columns)).collect())
}

/// Returns the stores.
fn store_rows(f: &mut Editor, record: &Record, scratch: &mut Scratch) -> Vec<Inst> {
    let (cx, LaneAccess { inst, lanes, .. }) = (f.cx, record.site().access);
    let (align, width) = (record.lowest().access.align.at_offset(WORD_BYTES as u64), record.bytes / WORD_BYTES);
    let mut addresses = addresses(f, record, scratch);
    let (mut b, mut columns) = (f.before(inst), [Value::from(cx.poison(cx.vector_type(Type::FLOAT, lanes))); 4]);
    for Member { access, column, .. } in &record.members {
        let count = (access.size / WORD_BYTES) as u32;
        let words = reinterpreted(&mut b, access.values, cx.vector_type(Type::FLOAT, count * lanes));
        for word in 0..count {
            columns[(column / WORD_BYTES) as usize + word as usize] =
                b.swizzle(words, &Vec::from_iter((0..lanes).map(|lane| lane * count + word)));
        }
    }
    let squares = transposed(&mut b, columns, ROW);
    let mut store_row = |lane: u32| {
        let row = row_of(&mut b, &squares, lane, width as u32);
        let pointer = addresses.get(&mut b, lane);
        b.store(row, pointer, align)
    };
    (0..lanes).map(&mut store_row).collect()
}

pub fn transpose_gathers(f: &mut Editor) {
    let accesses = LaneAccess::all(f);
    if accesses.len() < 2 || !f.cpu().has_vectors() || f.cx.layout().is_big_endian() {
        return;
    }
    // New loads need no place in memory SSA, as all scatters go first, and the groups of reads do not depend on reads.
    let (mut memory, mut scratch) = (f.memory_ssa(), Scratch::default());
    let (stores, loads): (Vec<Inst>, _) =
        accesses.into_iter().partition(|&inst| LaneAccess::of(f, inst).is_some_and(|access| access.is_store));
    for inst in stores.into_iter().chain(loads) {
        let limits = (WORD_BYTES, i64::from(ROW) * WORD_BYTES);
        let Some(record) = Record::starting_at(f, &mut memory, inst, limits, fits_a_row) else { continue };
        let site = record.site().access;
        if f.cx.address_space(f.type_of(site.pointers)) != Some(0) || record.bytes == site.size {
            continue;
        }
        if !site.is_store {
            let loaded = load_masked_span(f, &record).unwrap_or_else(|| load_rows(f, &record, &mut scratch));
            record.finish(f, &loaded);
        } else if record.members.iter().map(|member| member.access.size).sum::<i64>() == record.bytes
            && record.may_store_by_lanes(f)
        {
            for store in store_rows(f, &record, &mut scratch) {
                memory.insert(f.view(), store, Some(site.inst));
            }
            record.finish(f, &[]);
        }
    }
    scratch.finish(f);
}
