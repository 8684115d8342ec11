// Smooths a noisy scanned triangle mesh along its normals and reports its area and volume.
use std::ops::{Add, Mul, Sub};

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone, Copy, Default)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl Add for Vec3 {
    type Output = Self;
    fn add(self, o: Self) -> Self {
        Vec3 { x: self.x + o.x, y: self.y + o.y, z: self.z + o.z }
    }
}

impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, o: Self) -> Self {
        Vec3 { x: self.x - o.x, y: self.y - o.y, z: self.z - o.z }
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, s: f32) -> Self {
        Vec3 { x: self.x * s, y: self.y * s, z: self.z * s }
    }
}

impl Vec3 {
    fn dot(self, o: Self) -> f32 {
        self.x * o.x + self.y * o.y + self.z * o.z
    }

    fn cross(self, o: Self) -> Self {
        Vec3 { x: self.y * o.z - self.z * o.y, y: self.z * o.x - self.x * o.z, z: self.x * o.y - self.y * o.x }
    }

    fn normalized(self) -> Option<Self> {
        let length = self.dot(self).sqrt();
        (length > 1e-12).then(|| self * length.recip())
    }
}

fn smooth(points: &mut [Vec3], faces: &[[usize; 3]], strength: f32) {
    let mut normals = vec![Vec3::default(); points.len()];
    let mut pulls = vec![(Vec3::default(), 0u32); points.len()];
    for face in faces {
        let [a, b, c] = face.map(|i| points[i]);
        let normal = (b - a).cross(c - a);
        for (corner, &i) in face.iter().enumerate() {
            normals[i] = normals[i] + normal;
            let (sum, count) = &mut pulls[i];
            *sum = *sum + points[face[(corner + 1) % 3]];
            *count += 1;
        }
    }
    for ((point, normal), (sum, count)) in points.iter_mut().zip(normals).zip(pulls) {
        if let Some(unit) = normal.normalized() {
            *point = *point + unit * ((sum * (1.0 / count as f32) - *point).dot(unit) * strength);
        }
    }
}

fn main() {
    let (rings, sides) = (120, 64);
    let mut rng = Rng(53);
    let (mut points, mut faces) = (Vec::new(), Vec::new());
    let index = |ring: usize, side: usize| ring % rings * sides + side % sides;
    for ring in 0..rings {
        for side in 0..sides {
            let (u, v) = (
                ring as f32 / rings as f32 * std::f32::consts::TAU,
                side as f32 / sides as f32 * std::f32::consts::TAU,
            );
            let tube = 10.0 + rng.below(1000) as f32 / 2000.0;
            let reach = 30.0 + tube * v.cos();
            points.push(Vec3 { x: reach * u.cos(), y: reach * u.sin(), z: tube * v.sin() });
            faces.push([index(ring, side), index(ring + 1, side), index(ring + 1, side + 1)]);
            faces.push([index(ring, side), index(ring + 1, side + 1), index(ring, side + 1)]);
        }
    }
    for pass in 0..1000 {
        smooth(&mut points, &faces, if pass % 2 == 0 { 0.5 } else { -0.51 });
    }
    let corners = || faces.iter().map(|face| face.map(|i| points[i]));
    let area: f32 = corners().map(|[a, b, c]| (b - a).cross(c - a)).map(|n| n.dot(n).sqrt() / 2.0).sum();
    let volume: f32 = corners().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    println!("area {area:.1} volume {volume:.1}");
    println!("checksum {}", points.iter().map(|p| (p.dot(*p) * 10.0) as u64).sum::<u64>());
}
