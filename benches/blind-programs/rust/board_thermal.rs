// Finds the temperature of the parts on a circuit board as it warms up, with a thermostatic fan.
use std::ops::{Index, IndexMut};

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone)]
struct Grid<T> {
    width: usize,
    height: usize,
    cells: Vec<T>,
}

impl<T: Clone> Grid<T> {
    fn filled(width: usize, height: usize, value: T) -> Self {
        Grid { width, height, cells: vec![value; width * height] }
    }
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.cells[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.cells[y * self.width + x]
    }
}

struct Part {
    x: usize,
    y: usize,
    size: usize,
    power: f64,
}

impl Part {
    fn footprint(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (self.y..self.y + self.size).flat_map(|y| (self.x..self.x + self.size).map(move |x| (x, y)))
    }
}

const AMBIENT: f64 = 25.0;

fn conduct(now: &Grid<f64>, next: &mut Grid<f64>, conductance: &Grid<f64>, cooling: f64) {
    for y in 1..now.height - 1 {
        for x in 1..now.width - 1 {
            let here = now[(x, y)];
            let mut flow = cooling * (AMBIENT - here);
            for neighbour in [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)] {
                flow += 0.5 * (conductance[(x, y)] + conductance[neighbour]) * (now[neighbour] - here);
            }
            next[(x, y)] = here + flow;
        }
    }
}

fn main() {
    let mut rng = Rng(67);
    let (width, height) = (150 + rng.below(20), 100 + rng.below(20));
    let mut conductance = Grid::filled(width, height, 0.03);
    for _ in 0..60 {
        let (start, y) = (rng.below(width / 2), rng.below(height));
        for x in start..start + rng.below(width / 2) {
            conductance[(x, y)] = 0.22;
        }
    }
    let parts: Vec<Part> = (0..24)
        .map(|_| Part {
            x: 2 + rng.below(width - 16),
            y: 2 + rng.below(height - 16),
            size: 3 + rng.below(9),
            power: 0.02 + rng.below(100) as f64 * 0.002,
        })
        .collect();
    let mut now = Grid::filled(width, height, AMBIENT);
    let mut next = now.clone();
    let (mut fan_on, mut fan_steps) = (false, 0);
    for _ in 0..7000 {
        conduct(&now, &mut next, &conductance, if fan_on { 0.004 } else { 0.0005 });
        for part in &parts {
            for cell in part.footprint() {
                next[cell] += part.power;
            }
        }
        std::mem::swap(&mut now, &mut next);
        let hottest = parts.iter().flat_map(Part::footprint).map(|cell| now[cell]).fold(f64::MIN, f64::max);
        fan_on = hottest > if fan_on { 75.0 } else { 85.0 };
        fan_steps += u32::from(fan_on);
    }
    println!("fan ran for {fan_steps} steps; {} cells above 60 C", now.cells.iter().filter(|&&t| t > 60.0).count());
    println!("checksum {:.3}", now.cells.iter().sum::<f64>());
}
