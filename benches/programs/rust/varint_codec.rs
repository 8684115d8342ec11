// Delta-encodes time stamps as zigzag varints and decodes them again.

const ROUNDS: usize = 790;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

fn encode(values: &[i64], out: &mut Vec<u8>) {
    for delta in values.windows(2).map(|w| w[1] - w[0]) {
        let mut rest = ((delta << 1) ^ (delta >> 63)) as u64;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }
}

struct Deltas<'a>(&'a [u8]);

impl Iterator for Deltas<'_> {
    type Item = i64;
    fn next(&mut self) -> Option<i64> {
        let mut value = 0u64;
        for shift in (0..64).step_by(7) {
            let (&byte, rest) = self.0.split_first()?;
            self.0 = rest;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some((value >> 1) as i64 ^ -((value & 1) as i64));
            }
        }
        None
    }
}

fn main() {
    let (mut seed, mut stamps) = (3, vec![0i64]);
    for i in 0..20000 {
        let scale = [60, 60, 4000, 900000][below(&mut seed, 4) as usize];
        stamps.push(stamps[i] + i64::from(below(&mut seed, scale)) - 20);
    }
    let (mut bytes, mut sum) = (Vec::new(), 0i64);
    for round in 0..ROUNDS {
        bytes.clear();
        encode(&stamps[round % 64..], &mut bytes);
        sum = Deltas(&bytes).fold(sum, |s, d| s.rotate_left(1).wrapping_add(d));
    }
    println!("{sum}");
}
