// Plans delivery rounds by nearest neighbour and improves them with 2-opt moves.
struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone, Copy)]
struct Stop { x: f64, y: f64 }

impl Stop {
    fn distance(&self, other: &Stop) -> f64 {
        ((self.x - other.x).powi(2) + (self.y - other.y).powi(2)).sqrt()
    }
}

fn nearest_neighbour(depot: Stop, mut open: Vec<Stop>) -> Vec<Stop> {
    let mut tour = vec![depot];
    loop {
        let here = tour[tour.len() - 1];
        let closest = open.iter().map(|s| here.distance(s)).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = closest else { break };
        tour.push(open.swap_remove(index));
    }
    tour.push(depot);
    tour
}

fn improve(tour: &mut [Stop]) -> bool {
    let mut improved = false;
    for i in 1..tour.len() - 2 {
        let (a, b) = (tour[i - 1], tour[i]);
        let gain = |e: &[Stop]| a.distance(&b) + e[0].distance(&e[1]) - a.distance(&e[0]) - b.distance(&e[1]);
        if let Some(offset) = tour[i + 1..].windows(2).position(|edge| gain(edge) > 1e-6) {
            tour[i..=i + 1 + offset].reverse();
            improved = true;
        }
    }
    improved
}

fn main() {
    let (mut rng, mut total) = (Rng(12), 0.0);
    for day in 0..70 {
        let stops = (0..250 + day).map(|_| Stop { x: rng.below(9000) as f64, y: rng.below(6000) as f64 }).collect();
        let mut tour = nearest_neighbour(Stop { x: 4500.0, y: 3000.0 }, stops);
        while improve(&mut tour) {}
        total += tour.iter().zip(&tour[1..]).map(|(a, b)| a.distance(b)).sum::<f64>();
    }
    println!("{:.1} km", total / 1000.0);
}
