// Clips land parcels against zoning districts to find how much of each parcel lies in each zone.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }
}

#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
}

struct Polygon {
    ring: Vec<Point>,
    min: Point,
    max: Point,
}

fn edges(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> + '_ {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn area(ring: &[Point]) -> f64 {
    edges(ring).map(|(a, b)| a.x * b.y - b.x * a.y).sum::<f64>().abs() / 2.0
}

impl Polygon {
    fn new(ring: Vec<Point>) -> Self {
        let corner = |pick: fn(f64, f64) -> f64| {
            ring.iter().copied().reduce(|a, b| Point { x: pick(a.x, b.x), y: pick(a.y, b.y) }).expect("empty ring")
        };
        Polygon { min: corner(f64::min), max: corner(f64::max), ring }
    }

    fn may_overlap(&self, other: &Polygon) -> bool {
        self.min.x < other.max.x && other.min.x < self.max.x && self.min.y < other.max.y && other.min.y < self.max.y
    }
}

#[derive(Default)]
struct Clipper {
    current: Vec<Point>,
    next: Vec<Point>,
}

impl Clipper {
    fn clip(&mut self, subject: &Polygon, convex: &Polygon) -> Option<&[Point]> {
        self.current.clone_from(&subject.ring);
        for (a, b) in edges(&convex.ring) {
            let side = |p: Point| (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
            self.next.clear();
            for (p, q) in edges(&self.current) {
                let (from, to) = (side(p), side(q));
                if from >= 0.0 {
                    self.next.push(p);
                }
                if (from >= 0.0) != (to >= 0.0) {
                    let t = from / (from - to);
                    self.next.push(Point { x: p.x + t * (q.x - p.x), y: p.y + t * (q.y - p.y) });
                }
            }
            std::mem::swap(&mut self.current, &mut self.next);
            if self.current.len() < 3 {
                return None;
            }
        }
        Some(&self.current)
    }
}

fn outline(rng: &mut Rng, radius: f64, roughness: f64) -> Polygon {
    let (x, y, corners) = (rng.below(10_000) as f64, rng.below(10_000) as f64, 5 + rng.below(10));
    let ring = (0..corners).map(|i| {
        let (sin, cos) = (i as f64 / corners as f64 * std::f64::consts::TAU).sin_cos();
        let reach = radius * (1.0 - roughness * rng.below(100) as f64 / 100.0);
        Point { x: x + reach * cos, y: y + reach * sin }
    });
    Polygon::new(ring.collect())
}

fn main() {
    let mut rng = Rng(151);
    let districts: Vec<(usize, Polygon)> = (0..500).map(|_| (rng.below(4), outline(&mut rng, 750.0, 0.0))).collect();
    let parcels: Vec<Polygon> = (0..30_000).map(|_| outline(&mut rng, 90.0, 0.5)).collect();
    let mut clipper = Clipper::default();
    let mut hectares = [0.0; 4];
    let (mut split, mut checksum) = (0, 0u64);
    for parcel in &parcels {
        let whole = area(&parcel.ring);
        for (zone, district) in districts.iter().filter(|(_, d)| d.may_overlap(parcel)) {
            let Some(inside) = clipper.clip(parcel, district).map(area) else { continue };
            hectares[*zone] += inside / 10_000.0;
            split += u32::from(inside < whole * 0.99);
            checksum += inside.round() as u64;
        }
    }
    println!("hectares by zone {hectares:.1?}");
    println!("{split} partial overlaps, checksum {checksum}");
}
