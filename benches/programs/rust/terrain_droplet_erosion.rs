// Erodes a height map by rolling raindrops over it that pick up and drop sediment.
const SIZE: usize = 256;
const DROPS: usize = 120_000;
const INERTIA: f32 = 0.1;

struct Uniform(u64);

impl Uniform {
    fn sample(&mut self) -> f64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

struct Terrain {
    heights: Vec<f32>,
}

impl Terrain {
    fn height_and_gradient(&self, x: f32, y: f32) -> (f32, f32, f32) {
        let (column, row) = (x as usize, y as usize);
        let (u, v) = (x - column as f32, y - row as f32);
        let i = row * SIZE + column;
        let (nw, ne) = (self.heights[i], self.heights[i + 1]);
        let (sw, se) = (self.heights[i + SIZE], self.heights[i + SIZE + 1]);
        let height = (nw * (1.0 - u) + ne * u) * (1.0 - v) + (sw * (1.0 - u) + se * u) * v;
        (height, (ne - nw) * (1.0 - v) + (se - sw) * v, (sw - nw) * (1.0 - u) + (se - ne) * u)
    }

    fn deposit(&mut self, x: f32, y: f32, amount: f32) {
        let (column, row) = (x as usize, y as usize);
        let (u, v) = (x - column as f32, y - row as f32);
        for (offset, weight) in
            [(0, (1.0 - u) * (1.0 - v)), (1, u * (1.0 - v)), (SIZE, (1.0 - u) * v), (SIZE + 1, u * v)]
        {
            self.heights[row * SIZE + column + offset] += amount * weight;
        }
    }

    fn rain(&mut self, mut x: f32, mut y: f32) -> u32 {
        let inside = 0.0..(SIZE - 1) as f32;
        let (mut dx, mut dy, mut speed, mut water, mut sediment) = (0.0f32, 0.0f32, 1.0f32, 1.0f32, 0.0f32);
        let mut steps = 0;
        while water > 0.4 {
            let (height, gx, gy) = self.height_and_gradient(x, y);
            dx = dx * INERTIA - gx * (1.0 - INERTIA);
            dy = dy * INERTIA - gy * (1.0 - INERTIA);
            let length = (dx * dx + dy * dy).sqrt().max(1e-6);
            (dx, dy) = (dx / length, dy / length);
            if !inside.contains(&(x + dx)) || !inside.contains(&(y + dy)) {
                break;
            }
            let rise = self.height_and_gradient(x + dx, y + dy).0 - height;
            let capacity = (-rise * speed * water).max(0.01);
            let dropped = if rise > 0.0 { rise.min(sediment) } else { ((sediment - capacity) * 0.1).max(rise) };
            self.deposit(x, y, dropped);
            sediment -= dropped;
            speed = (speed * speed - rise).max(0.0).sqrt();
            water *= 0.97;
            (x, y, steps) = (x + dx, y + dy, steps + 1);
        }
        self.deposit(x, y, sediment);
        steps
    }
}

fn main() {
    let mut rng = Uniform(0x9e37_79b9_7f4a_7c15);
    let ridge = |i: usize, period: usize| (i % period).abs_diff(period / 2) as f32;
    let heights = (0..SIZE * SIZE)
        .map(|i| ridge(i % SIZE, 90) * 0.4 + ridge(i / SIZE, 140) * 0.3 + rng.sample() as f32)
        .collect();
    let mut terrain = Terrain { heights };
    let steps: u32 = (0..DROPS).map(|_| terrain.rain(rng.sample() as f32 * 254.0, rng.sample() as f32 * 254.0)).sum();
    let peak = terrain.heights.iter().copied().fold(f32::MIN, f32::max);
    let checksum = terrain.heights.iter().fold(0u64, |h, v| h.wrapping_mul(131).wrapping_add(v.to_bits().into()));
    println!("steps {steps} peak {peak:.4}");
    println!("checksum {checksum:016x}");
}
