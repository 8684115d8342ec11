// Simplifies a GPS trace for each map zoom level and encodes the result as polyline text.
const POINTS: usize = 20_000;
const TRACES: usize = 20;

struct Uniform(u64);

impl Uniform {
    fn sample(&mut self) -> f64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[derive(Clone, Copy, Default)]
struct Point {
    lat: f64,
    lon: f64,
}

fn squared_distance(p: Point, a: Point, b: Point) -> f64 {
    let (dx, dy) = (b.lon - a.lon, b.lat - a.lat);
    let length = dx * dx + dy * dy;
    let t = if length > 0.0 { (((p.lon - a.lon) * dx + (p.lat - a.lat) * dy) / length).clamp(0.0, 1.0) } else { 0.0 };
    (a.lon + t * dx - p.lon).powi(2) + (a.lat + t * dy - p.lat).powi(2)
}

fn simplify(points: &[Point], tolerance: f64, kept: &mut Vec<Point>) {
    let [first, inner @ .., last] = points else { return };
    let farthest = inner
        .iter()
        .map(|&p| squared_distance(p, *first, *last))
        .enumerate()
        .max_by(|a, b| a.1.partial_cmp(&b.1).unwrap());
    match farthest {
        Some((i, distance)) if distance > tolerance * tolerance => {
            simplify(&points[..=i + 1], tolerance, kept);
            simplify(&points[i + 1..], tolerance, kept);
        }
        _ => kept.push(*last),
    }
}

fn encode(points: &[Point]) -> String {
    let mut text = String::new();
    let mut previous = [0i32; 2];
    for point in points {
        for (degrees, before) in [point.lat, point.lon].into_iter().zip(&mut previous) {
            let fixed = (degrees * 1e5) as i32;
            let delta = fixed - std::mem::replace(before, fixed);
            let mut bits = if delta < 0 { !(delta << 1) } else { delta << 1 };
            while bits >= 0x20 {
                text.push(char::from((0x20 | (bits & 0x1f)) as u8 + 63));
                bits >>= 5;
            }
            text.push(char::from(bits as u8 + 63));
        }
    }
    text
}

fn main() {
    let mut rng = Uniform(0xfeed_f00d_1234_5677);
    let (mut vertices, mut bytes, mut checksum) = (0, 0, 0xcbf2_9ce4_8422_2325u64);
    for _ in 0..TRACES {
        let (mut at, mut velocity) = (Point { lat: 47.0, lon: 8.0 }, Point::default());
        let mut trace = Vec::with_capacity(POINTS);
        for _ in 0..POINTS {
            velocity.lat = velocity.lat * 0.98 + (rng.sample() - 0.5) * 4e-5;
            velocity.lon = velocity.lon * 0.98 + (rng.sample() - 0.5) * 4e-5;
            at = Point { lat: at.lat + velocity.lat, lon: at.lon + velocity.lon };
            trace.push(at);
        }
        for zoom in 6..18 {
            let mut kept = vec![trace[0]];
            simplify(&trace, 1.4 / f64::from(1 << zoom), &mut kept);
            let text = encode(&kept);
            vertices += kept.len();
            bytes += text.len();
            checksum = text.bytes().fold(checksum, |h, b| (h ^ u64::from(b)).wrapping_mul(0x100_0000_01b3));
        }
    }
    println!("vertices {vertices} bytes {bytes}");
    println!("checksum {checksum:016x}");
}
