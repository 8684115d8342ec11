// Finds overlapping moving boxes by sorting along one axis and sweeping.

const ROUNDS: usize = 230;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

struct Body {
    id: u32,
    min: [i32; 2],
    size: [i32; 2],
    velocity: [i32; 2],
}

impl Body {
    fn advance(&mut self, world: i32) {
        for (position, velocity) in self.min.iter_mut().zip(&mut self.velocity) {
            *position += *velocity;
            if !(0..world).contains(position) {
                *velocity = -*velocity;
            }
        }
    }

    fn overlaps(&self, other: &Body, axis: usize) -> bool {
        self.min[axis] < other.min[axis] + other.size[axis] && other.min[axis] < self.min[axis] + self.size[axis]
    }
}

fn main() {
    let mut seed = 18;
    let mut pair = |low: i32, span| [span; 2].map(|n| low + below(&mut seed, n) as i32);
    let mut bodies: Vec<Body> =
        (0..2500).map(|id| Body { id, min: pair(0, 50000), size: pair(100, 600), velocity: pair(-20, 41) }).collect();
    let (mut contacts, mut sum) = (Vec::new(), 0u64);
    for _ in 0..ROUNDS {
        bodies.iter_mut().for_each(|body| body.advance(50000));
        bodies.sort_by_key(|body| body.min[0]);
        for (i, a) in bodies.iter().enumerate() {
            let candidates = bodies[i + 1..].iter().take_while(|b| a.overlaps(b, 0));
            contacts.extend(candidates.filter(|b| a.overlaps(b, 1)).map(|b| (a.id, b.id)));
        }
        sum += contacts.drain(..).map(|(a, b)| u64::from(a ^ b)).sum::<u64>();
    }
    println!("{sum}");
}
