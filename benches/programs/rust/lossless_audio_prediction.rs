// Chooses a linear predictor and a Rice parameter for each block of 16-bit audio, and totals the coded size.
const BLOCK: usize = 2048;
const MAX_ORDER: usize = 16;
const SHIFT: u32 = 11;
const BLOCKS: usize = 1000;

fn random(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

fn autocorrelation(samples: &[i16]) -> [f64; MAX_ORDER + 1] {
    let half = samples.len() as f64 / 2.0;
    let windowed: Vec<f64> =
        samples.iter().enumerate().map(|(i, &s)| f64::from(s) * (1.0 - (i as f64 / half - 1.0).powi(2))).collect();
    std::array::from_fn(|lag| windowed.iter().zip(&windowed[lag..]).map(|(a, b)| a * b).sum())
}

fn predictors(correlation: &[f64]) -> Vec<Vec<i32>> {
    let mut taps: Vec<f64> = Vec::new();
    let mut error = correlation[0];
    let mut quantized = Vec::new();
    for order in 1..correlation.len() {
        let explained: f64 = taps.iter().zip(correlation[1..order].iter().rev()).map(|(t, c)| t * c).sum();
        let reflection = (correlation[order] - explained) / error;
        taps = taps.iter().zip(taps.iter().rev()).map(|(a, b)| a - reflection * b).collect();
        taps.push(reflection);
        error *= 1.0 - reflection * reflection;
        quantized.push(taps.iter().rev().map(|t| (t * f64::from(1 << SHIFT)).round() as i32).collect());
    }
    quantized
}

fn coded_bits(samples: &[i16], taps: &[i32]) -> u32 {
    let residuals: Vec<u32> = samples
        .windows(taps.len() + 1)
        .map(|window| {
            let prediction: i32 = window.iter().zip(taps).map(|(&s, t)| i32::from(s) * t).sum();
            let residual = i32::from(window[taps.len()]) - (prediction >> SHIFT);
            ((residual << 1) ^ (residual >> 31)) as u32
        })
        .collect();
    let rice_bits = |k: u32| residuals.iter().map(|r| (r >> k) + 1 + k).sum::<u32>();
    (0..12).map(rice_bits).min().unwrap() + 32 * taps.len() as u32
}

fn main() {
    let mut seed = 77;
    let (mut level, mut slope) = (0i32, 0i32);
    let (mut total, mut checksum) = (0u64, 0u64);
    let mut orders = [0u32; MAX_ORDER];
    for _ in 0..BLOCKS {
        let pitch = 8 + (random(&mut seed) % 100) as i32;
        let samples: Vec<i16> = (0..BLOCK)
            .map(|_| {
                slope += (random(&mut seed) % 257) as i32 - 128 - level * pitch / 256 - slope / 16;
                level += slope;
                (level + (random(&mut seed) % 64) as i32).clamp(-32768, 32767) as i16
            })
            .collect();
        let candidates = predictors(&autocorrelation(&samples));
        let (bits, order) = candidates.iter().map(|taps| (coded_bits(&samples, taps), taps.len())).min().unwrap();
        orders[order - 1] += 1;
        total += u64::from(bits);
        checksum = checksum.wrapping_mul(1_000_003).wrapping_add(u64::from(bits));
    }
    println!("bits {total} orders {orders:?}");
    println!("checksum {checksum:016x}");
}
