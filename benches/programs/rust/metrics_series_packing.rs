// Packs time series into a bit stream by timestamp deltas and value XORs, then reads them back.
const SERIES: usize = 2600;
const SAMPLES: usize = 4000;

fn random(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

#[derive(Default)]
struct Bits {
    words: Vec<u64>,
    length: usize,
}

impl Bits {
    fn put(&mut self, value: u64, width: u32) {
        let offset = (self.length % 64) as u32;
        if offset == 0 {
            self.words.push(0);
        }
        *self.words.last_mut().unwrap() |= value << offset;
        if offset + width > 64 {
            self.words.push(value >> (64 - offset));
        }
        self.length += width as usize;
    }

    fn get(&self, cursor: &mut usize, width: u32) -> Option<u64> {
        let (word, offset) = (*cursor / 64, (*cursor % 64) as u32);
        let mut value = self.words.get(word)? >> offset;
        if offset + width > 64 {
            value |= self.words.get(word + 1)? << (64 - offset);
        }
        *cursor += width as usize;
        (*cursor <= self.length).then_some(value & (u64::MAX >> (64 - width)))
    }

    fn put_sparse(&mut self, value: u64) {
        self.put(u64::from(value != 0), 1);
        if value != 0 {
            let trailing = value.trailing_zeros();
            let width = 64 - value.leading_zeros() - trailing;
            self.put(u64::from(trailing << 6 | (width - 1)), 12);
            self.put(value >> trailing, width);
        }
    }

    fn get_sparse(&self, cursor: &mut usize) -> Option<u64> {
        if self.get(cursor, 1)? == 0 {
            return Some(0);
        }
        let header = self.get(cursor, 12)? as u32;
        Some(self.get(cursor, (header & 63) + 1)? << (header >> 6))
    }
}

fn pack(samples: &[(i64, f64)]) -> Bits {
    let mut bits = Bits::default();
    let (mut time, mut step, mut previous) = (0, 0, 0);
    for &(t, value) in samples {
        let change = t - time - step;
        bits.put_sparse(((change << 1) ^ (change >> 63)) as u64);
        bits.put_sparse(value.to_bits() ^ previous);
        (time, step, previous) = (t, t - time, value.to_bits());
    }
    bits
}

fn unpack(bits: &Bits) -> impl Iterator<Item = (i64, f64)> + '_ {
    let (mut cursor, mut time, mut step, mut value) = (0, 0, 0, 0);
    std::iter::from_fn(move || {
        let folded = bits.get_sparse(&mut cursor)?;
        step += (folded >> 1) as i64 ^ -((folded & 1) as i64);
        time += step;
        value ^= bits.get_sparse(&mut cursor)?;
        Some((time, f64::from_bits(value)))
    })
}

fn main() {
    let mut seed = 9090;
    let recording: Vec<(i64, f64)> = (0..(SAMPLES + SERIES * 50) as i64)
        .scan(500.0, |level, i| {
            let r = random(&mut seed);
            if r % 3 == 0 {
                *level += f64::from(r >> 24) / 8.0 - 15.9375;
            }
            Some((1_700_000_000 + i * 15 + i64::from(r % 23 == 0), *level))
        })
        .collect();
    let (mut size, mut checksum) = (0, 0u64);
    for series in recording.windows(SAMPLES).step_by(50).take(SERIES) {
        let bits = pack(series);
        assert!(unpack(&bits).eq(series.iter().copied()));
        size += bits.length;
        checksum = bits.words.iter().fold(checksum, |h, w| h.rotate_left(11).wrapping_add(*w));
    }
    println!("bits {size}");
    println!("checksum {checksum:016x}");
}
