// Clusters feature vectors with Lloyd's method.

const ROUNDS: usize = 24;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| (x - y) * (x - y)).sum()
}

fn refine(points: &[Vec<f32>], centers: &mut [Vec<f32>]) -> f64 {
    let mut sums = vec![(vec![0.0; centers[0].len()], 0u32); centers.len()];
    let mut inertia = 0.0;
    for point in points {
        let distances = centers.iter().map(|c| distance(point, c));
        let (nearest, d) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        sums[nearest].0.iter_mut().zip(point).for_each(|(s, x)| *s += x);
        sums[nearest].1 += 1;
        inertia += f64::from(d);
    }
    for (center, (sum, count)) in centers.iter_mut().zip(sums).filter(|(_, (_, count))| *count > 0) {
        *center = sum.into_iter().map(|s: f32| s / count as f32).collect();
    }
    inertia
}

fn main() {
    let mut seed = 8;
    let points: Vec<Vec<f32>> =
        (0..3000).map(|_| (0..12).map(|_| below(&mut seed, 1000) as f32 * 0.01).collect()).collect();
    let mut total = 0.0;
    for round in 0..ROUNDS {
        let mut centers = points[round % 2000..][..16].to_vec();
        total += (0..4).map(|_| refine(&points, &mut centers)).sum::<f64>();
    }
    println!("{total:.5e}");
}
