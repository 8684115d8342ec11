//! Helpers for building vectors.

use lanewright_ir::{Builder, List, Value};

/// One vector with all lanes of `vectors`, which have one type, in order; then poison.
pub fn concatenate(b: &mut Builder, vectors: &[Value]) -> Value {
    if let [only] = *vectors {
        return only;
    }
    let ty = b.type_of(vectors[0]);
    let (lanes, poison) = (b.cx.lanes(ty).unwrap_or(0), b.cx.poison(ty).into());
    let join = |pair: &[Value]| {
        let lane = |lane: u32| if lane < pair.len() as u32 * lanes { lane } else { List::POISON_LANE };
        b.shuffle(pair[0], pair.get(1).copied().unwrap_or(poison), &Vec::from_iter((0..2 * lanes).map(lane)))
    };
    let pairs: Vec<Value> = vectors.chunks(2).map(join).collect();
    concatenate(b, &pairs)
}
