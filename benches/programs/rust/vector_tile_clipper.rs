// Clips land parcels to map tiles at several zoom levels and totals their area and encoded size per tile.
use std::collections::BTreeMap;

type Vertex = [i32; 2];

#[derive(Clone, Copy)]
enum Edge {
    AtLeast(usize, i32),
    AtMost(usize, i32),
}

impl Edge {
    fn keeps(self, v: Vertex) -> bool {
        match self {
            Edge::AtLeast(axis, limit) => v[axis] >= limit,
            Edge::AtMost(axis, limit) => v[axis] <= limit,
        }
    }

    fn crossing(self, a: Vertex, b: Vertex) -> Vertex {
        let (Edge::AtLeast(axis, limit) | Edge::AtMost(axis, limit)) = self;
        let (part, whole) = (i64::from(limit - a[axis]), i64::from(b[axis] - a[axis]));
        [0, 1].map(|k| a[k] + (i64::from(b[k] - a[k]) * part / whole) as i32)
    }
}

fn sides(ring: &[Vertex]) -> impl Iterator<Item = (Vertex, Vertex)> + '_ {
    ring.last().into_iter().chain(ring).copied().zip(ring.iter().copied())
}

fn clip(ring: &[Vertex], edge: Edge) -> Vec<Vertex> {
    let mut out = Vec::with_capacity(ring.len() + 4);
    for (a, b) in sides(ring) {
        match (edge.keeps(a), edge.keeps(b)) {
            (true, true) => out.push(b),
            (true, false) => out.push(edge.crossing(a, b)),
            (false, true) => out.extend([edge.crossing(a, b), b]),
            (false, false) => {}
        }
    }
    out
}

fn band(ring: &[Vertex], axis: usize, index: i32, size: i32) -> Vec<Vertex> {
    clip(&clip(ring, Edge::AtLeast(axis, index * size)), Edge::AtMost(axis, (index + 1) * size))
}

fn span(ring: &[Vertex], axis: usize, size: i32) -> std::ops::RangeInclusive<i32> {
    let (low, high) = ring.iter().fold((i32::MAX, i32::MIN), |(lo, hi), v| (lo.min(v[axis]), hi.max(v[axis])));
    low.div_euclid(size)..=high.div_euclid(size)
}

fn varint_len(delta: i32) -> u32 {
    (32 - ((delta << 1) ^ (delta >> 31)).leading_zeros()).div_ceil(7).max(1)
}

fn main() {
    let mut rng = Rng(3857);
    let parcels: Vec<Vec<Vertex>> = (0..5000)
        .map(|_| {
            let (x, y, corners) = (rng.below(60_000) as i32, rng.below(60_000) as i32, 12 + rng.below(100));
            let radius = 200 + rng.below(2500);
            let corner = |i| {
                let (sin, cos) = (i as f64 * std::f64::consts::TAU / corners as f64).sin_cos();
                let reach = (radius + rng.below(radius / 3)) as f64;
                [x + (reach * cos).round() as i32, y + (reach * sin).round() as i32]
            };
            (0..corners).map(corner).collect()
        })
        .collect();
    let mut checksum = 0i64;
    for size in [8192, 4096, 2048, 1024, 512] {
        let mut tiles: BTreeMap<(i32, i32), (i64, u32)> = BTreeMap::new();
        for parcel in &parcels {
            for column in span(parcel, 0, size) {
                let strip = band(parcel, 0, column, size);
                for (row, piece) in span(&strip, 1, size).map(|row| (row, band(&strip, 1, row, size))) {
                    let (area, bytes) = tiles.entry((column, row)).or_default();
                    for ([ax, ay], [bx, by]) in sides(&piece) {
                        *area += i64::from(ax) * i64::from(by) - i64::from(bx) * i64::from(ay);
                        *bytes += varint_len(bx - ax) + varint_len(by - ay);
                    }
                }
            }
        }
        println!("size {size}: {} tiles, {} bytes", tiles.len(), tiles.values().map(|tile| tile.1).sum::<u32>());
        checksum = tiles.values().fold(checksum, |sum, tile| sum.wrapping_mul(13).wrapping_add(tile.0));
    }
    println!("checksum {checksum:016x}");
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
