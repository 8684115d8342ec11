// Filters an electrocardiogram, detects the heartbeats and reports the variability of the rhythm.
use std::collections::VecDeque;

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

const RATE: usize = 250;

trait Stage {
    fn process(&mut self, sample: f64) -> f64;

    fn then<S: Stage>(self, next: S) -> (Self, S)
    where
        Self: Sized,
    {
        (self, next)
    }
}

impl<A: Stage, B: Stage> Stage for (A, B) {
    fn process(&mut self, sample: f64) -> f64 {
        self.1.process(self.0.process(sample))
    }
}

struct Biquad {
    b: [f64; 3],
    a: [f64; 2],
    state: [f64; 2],
}

impl Biquad {
    fn band_pass(hertz: f64, q: f64) -> Self {
        let (sin, cos) = (std::f64::consts::TAU * hertz / RATE as f64).sin_cos();
        let alpha = sin / (2.0 * q);
        let scale = |c: f64| c / (1.0 + alpha);
        Biquad { b: [alpha, 0.0, -alpha].map(scale), a: [-2.0 * cos, 1.0 - alpha].map(scale), state: [0.0; 2] }
    }
}

impl Stage for Biquad {
    fn process(&mut self, x: f64) -> f64 {
        let y = self.b[0] * x + self.state[0];
        self.state = [self.b[1] * x - self.a[0] * y + self.state[1], self.b[2] * x - self.a[1] * y];
        y
    }
}

struct Energy {
    window: VecDeque<f64>,
    sum: f64,
    previous: f64,
}

impl Stage for Energy {
    fn process(&mut self, x: f64) -> f64 {
        let power = (x - std::mem::replace(&mut self.previous, x)).powi(2);
        self.sum += power - self.window.pop_front().unwrap_or(0.0);
        self.window.push_back(power);
        self.sum / self.window.len() as f64
    }
}

fn detect(samples: &[i16], mut filter: impl Stage) -> Vec<usize> {
    let mut beats: Vec<usize> = Vec::new();
    let (mut signal, mut noise, mut before, mut last) = (200.0, 0.0, 0.0, 0.0);
    for (time, level) in samples.iter().map(|&s| filter.process(f64::from(s))).enumerate() {
        if last > before && last >= level && beats.last().is_none_or(|&beat| time - beat > RATE / 4) {
            if last > noise + 0.3 * (signal - noise) {
                signal += (last - signal) / 8.0;
                beats.push(time);
            } else {
                noise += (last - noise) / 8.0;
            }
        }
        (before, last) = (last, level);
    }
    beats
}

fn main() {
    let mut rng = Rng(131);
    let mut samples = Vec::new();
    while samples.len() < RATE * 3600 {
        let period = if rng.below(40) == 0 { 130 } else { 190 + rng.below(30) as i16 };
        let bump = |t: i16, centre: i16, width: i16, height: i16| (width - (t - centre).abs()).max(0) * height / width;
        samples.extend((0..period).map(|t| bump(t, 40, 7, 900) + bump(t, 100, 25, 180) + rng.below(80) as i16));
    }
    let mut checksum = 0usize;
    for setting in 0..18 {
        let centre = 8.0 + setting as f64 * 0.5;
        let energy = Energy { window: vec![0.0; 24 + setting].into(), sum: 0.0, previous: 0.0 };
        let beats = detect(&samples, Biquad::band_pass(centre, 0.8).then(Biquad::band_pass(centre, 1.1)).then(energy));
        let gaps: Vec<f64> = beats.windows(2).map(|b| ((b[1] - b[0]) * 1000 / RATE) as f64).collect();
        let rmssd = (gaps.windows(2).map(|g| (g[1] - g[0]).powi(2)).sum::<f64>() / gaps.len() as f64).sqrt();
        if setting % 8 == 0 {
            println!("{centre} Hz: {} beats, RMSSD {rmssd:.1} ms", beats.len());
        }
        checksum = checksum.rotate_left(5) ^ beats.iter().sum::<usize>();
    }
    println!("checksum {checksum:x}");
}
