// Renders a random melody with plucked-string voices through an effects chain and measures its loudness.
const RATE: f32 = 48_000.0;
const BLOCK: usize = 256;

trait Effect {
    fn process(&mut self, block: &mut [f32]);
}

struct Voice {
    line: Vec<f32>,
    at: usize,
    remaining: u32,
}

impl Iterator for Voice {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        self.remaining = self.remaining.checked_sub(1)?;
        let following = (self.at + 1) % self.line.len();
        let sample = self.line[self.at];
        self.line[self.at] = 0.498 * (sample + self.line[following]);
        self.at = following;
        Some(sample)
    }
}

struct Biquad([f32; 5], [f32; 2]);

impl Effect for Biquad {
    fn process(&mut self, block: &mut [f32]) {
        let Biquad([b0, b1, b2, a1, a2], state) = self;
        for x in block {
            let y = *b0 * *x + state[0];
            *state = [*b1 * *x - *a1 * y + state[1], *b2 * *x - *a2 * y];
            *x = y;
        }
    }
}

struct Echo(std::collections::VecDeque<f32>);

impl Effect for Echo {
    fn process(&mut self, block: &mut [f32]) {
        for x in block {
            *x += 0.35 * self.0.pop_front().unwrap_or_default();
            self.0.push_back(*x);
        }
    }
}

struct Overdrive(f32);

impl Effect for Overdrive {
    fn process(&mut self, block: &mut [f32]) {
        for x in block {
            let driven = (*x * self.0).clamp(-1.0, 1.0);
            *x = 1.5 * driven - 0.5 * driven.powi(3);
        }
    }
}

fn main() {
    let mut rng = Rng(440);
    let mut chain: Vec<Box<dyn Effect>> = vec![
        Box::new(Biquad([0.0495, 0.099, 0.0495, -1.2796, 0.4776], [0.0; 2])),
        Box::new(Overdrive(1.4)),
        Box::new(Echo(vec![0.0; 9000].into())),
    ];
    let mut voices: Vec<Voice> = Vec::new();
    let (mut energy, mut peak, mut blocks) = (0i64, 0u16, 0);
    while blocks < 55_000 {
        if blocks % 24 == 0 {
            let pitch = [110.0, 130.8, 146.8, 164.8, 196.0, 220.0, 261.6, 329.6][(rng.unit() * 8.0) as usize];
            let line = (0..(RATE / pitch) as usize).map(|_| rng.unit() - 0.5).collect();
            voices.push(Voice { line, at: 0, remaining: 30_000 + (rng.unit() * 30_000.0) as u32 });
        }
        let mut block = [0.0f32; BLOCK];
        for voice in &mut voices {
            block.iter_mut().zip(voice).for_each(|(mix, sample)| *mix += sample);
        }
        voices.retain(|voice| voice.remaining > 0);
        chain.iter_mut().for_each(|effect| effect.process(&mut block));
        let pcm = block.map(|x| (x * 20_000.0) as i16);
        energy += pcm.iter().map(|&s| i64::from(s).pow(2)).sum::<i64>();
        peak = pcm.iter().map(|s| s.unsigned_abs()).fold(peak, u16::max);
        blocks += 1;
    }
    println!("peak {:.2}\nchecksum {:.4e}", f32::from(peak) / 32768.0, energy as f64);
}

struct Rng(u64);

impl Rng {
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(2862933555777941757).wrapping_add(3037000493);
        (self.0 >> 40) as f32 / 16777216.0
    }
}
