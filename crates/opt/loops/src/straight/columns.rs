//! Bundles of loads that lie apart, but together fill a row for each lane, as in several short sums side by side.

use super::places::Places;
use lanewright_ir::{Inst, Op, Value};
use lanewright_transform::Editor;
use rustc_hash::FxHashMap;

/// Shuffles are quick within this many.
const ROW_BITS: u64 = 128;
/// How far a load may come before its place.
const MAX_DISTANCE: usize = 64;

/// The scalars as loads of the block, if rows of as many elements are worth transposing.
pub(super) fn loads_of(f: &Editor, places: &Places, scalars: &[Value]) -> Option<Vec<Inst>> {
    let bits = f.cx.size_in_bits(f.type_of(scalars[0]));
    let is_load = |&inst: &Inst| matches!(f.op(inst), Op::Load(how) if how.is_plain()) && places.of(inst) > 0;
    let is_distinct = (1..scalars.len()).all(|lane| !scalars[..lane].contains(&scalars[lane]));
    let fits =
        bits >= 32 && bits * scalars.len() as u64 == ROW_BITS && super::tree::is_element(f, f.type_of(scalars[0]));
    (fits && is_distinct).then(|| scalars.iter().map(|scalar| scalar.as_inst().filter(is_load)).collect())?
}

/// Whether `load` reads the element `column` of the row that `first` starts, and may be made with it.
fn is_in_row(f: &Editor, places: &Places, first: Inst, load: Inst, column: u64) -> bool {
    let [start, own] = [first, load].map(|load| f.view().address(f.operand(load, 0)));
    let is_passed = |&inst: &Inst| !f.view().memory_effect(inst).writes() && f.view().always_continues(inst);
    let later = std::iter::successors(Some(first), |&inst| f.next_inst(inst)).take(MAX_DISTANCE);
    f.type_of(first) == f.type_of(load)
        && places.of(first) < places.of(load)
        && own.distance_from(&start) == Some((column * f.cx.store_size(f.type_of(load))) as i64)
        && later.take_while(is_passed).any(|inst| inst == load)
}

/// The numbers of the bundles that are the columns of a square, from that of `bundles[first]`.
pub(super) fn square(f: &Editor, places: &Places, bundles: &[(usize, Vec<Inst>)], first: usize) -> Option<Vec<usize>> {
    let (number, rows) = &bundles[first];
    let find = |column: u64| {
        let is_column = |loads: &[Inst]| {
            loads.len() == rows.len()
                && rows.iter().zip(loads).all(|(&row, &load)| is_in_row(f, places, row, load, column))
        };
        bundles.iter().find(|bundle| is_column(&bundle.1)).map(|bundle| bundle.0)
    };
    [Some(*number)].into_iter().chain((1..rows.len() as u64).map(find)).collect()
}

/// Makes a column before `point`. `loaded` has the rows that other columns have loaded.
pub(super) fn emit(
    f: &mut Editor,
    loaded: &mut FxHashMap<Inst, Value>,
    firsts: &[Inst],
    column: u32,
    point: Inst,
) -> Value {
    let ty = f.cx.vector_type(f.type_of(firsts[0]), firsts.len() as u32);
    let row = |&first: &Inst| {
        let (Op::Load(how), pointer) = (f.op(first), f.operand(first, 0)) else { unreachable!("it is a load") };
        *loaded.entry(first).or_insert_with(|| f.before(first).load(ty, pointer, how.align))
    };
    let (rows, mut b) = (Vec::from_iter(firsts.iter().map(row)), f.before(point));
    if let [upper, lower] = rows[..] {
        return b.shuffle(upper, lower, &[column, 2 + column]);
    }
    let (pair, own) = (column & 2, 2 * (column & 1));
    let [upper, lower] = [0, 2].map(|row| b.shuffle(rows[row], rows[row + 1], &[pair, 4 + pair, pair + 1, 5 + pair]));
    b.shuffle(upper, lower, &[own, own + 1, 4 + own, 5 + own])
}
