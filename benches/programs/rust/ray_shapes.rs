// Casts rays against a list of trait objects and keeps the nearest hit.

const ROUNDS: usize = 310000;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

type Vec3 = [f64; 3];

fn dot(a: Vec3, b: Vec3) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

trait Shape {
    fn hit(&self, direction: Vec3) -> Option<f64>;
}

struct Sphere(Vec3, f64);
struct Aabb(Vec3, Vec3);

impl Shape for Sphere {
    fn hit(&self, direction: Vec3) -> Option<f64> {
        let (a, b) = (dot(direction, direction), dot(direction, self.0));
        let discriminant = b * b - a * (dot(self.0, self.0) - self.1 * self.1);
        (discriminant > 0.0).then(|| (b - discriminant.sqrt()) / a)
    }
}

impl Shape for Aabb {
    fn hit(&self, direction: Vec3) -> Option<f64> {
        let (near, far) = (0..3).fold((0.0f64, f64::MAX), |(near, far), k| {
            let (a, b) = (self.0[k] / direction[k], self.1[k] / direction[k]);
            (near.max(a.min(b)), far.min(a.max(b)))
        });
        (near < far).then_some(near)
    }
}

fn main() {
    let mut seed = 7;
    let mut signed = || (f64::from(below(&mut seed, 10000)) + 0.5) / 5000.0 - 1.0;
    let mut scene: Vec<Box<dyn Shape>> = Vec::new();
    for _ in 0..24 {
        let at = [8.0 * signed(), 8.0 * signed(), 10.0 + 3.0 * signed()];
        scene.push(if signed() > 0.0 { Box::new(Sphere(at, 1.5)) } else { Box::new(Aabb(at, at.map(|v| v + 2.0))) });
    }
    let rays = (0..ROUNDS).map(|_| [signed(), signed(), 1.0]);
    let total: f64 = rays.filter_map(|ray| scene.iter().filter_map(|s| s.hit(ray)).min_by(f64::total_cmp)).sum();
    println!("{total:.5e}");
}
