// Compresses sensor readings with delta-of-delta timestamps and XORed values, then decodes and verifies them.
#[derive(Clone, Copy, Default, PartialEq)]
struct Sample {
    time: i64,
    value: f64,
}

#[derive(Default)]
struct BitWriter {
    bytes: Vec<u8>,
    pending: u128,
    count: u32,
}

impl BitWriter {
    fn put(&mut self, value: u64, bits: u32) {
        self.pending |= u128::from(value) << self.count;
        self.count += bits;
        while self.count >= 8 {
            self.bytes.push(self.pending as u8);
            self.pending >>= 8;
            self.count -= 8;
        }
    }
}

const WIDTHS: [u32; 4] = [0, 5, 12, 64];

fn encode(samples: &[Sample]) -> Vec<u8> {
    let mut out = BitWriter::default();
    let (mut last, mut interval) = (Sample::default(), 0);
    for &sample in samples {
        let change = sample.time - last.time - interval;
        let zigzag = ((change << 1) ^ (change >> 63)) as u64;
        let class = WIDTHS.iter().position(|&width| 64 - zigzag.leading_zeros() <= width).unwrap_or(3);
        out.put(class as u64, 2);
        out.put(zigzag, WIDTHS[class]);
        let flipped = sample.value.to_bits() ^ last.value.to_bits();
        out.put(u64::from(flipped != 0), 1);
        if flipped != 0 {
            let shift = flipped.trailing_zeros();
            let length = 64 - flipped.leading_zeros() - shift;
            out.put(u64::from(shift | (length - 1) << 6), 12);
            out.put(flipped >> shift, length);
        }
        (last, interval) = (sample, interval + change);
    }
    out.put(0, 7);
    out.bytes
}

fn decode(bytes: &[u8]) -> impl Iterator<Item = Sample> + '_ {
    let (mut bytes, mut pending, mut count) = (bytes.iter(), 0u128, 0);
    let mut take = move |bits: u32| {
        while count < bits {
            pending |= u128::from(*bytes.next()?) << count;
            count += 8;
        }
        let value = pending & ((1 << bits) - 1);
        (pending, count) = (pending >> bits, count - bits);
        Some(value as u64)
    };
    let (mut last, mut interval) = (Sample::default(), 0);
    std::iter::from_fn(move || {
        let class = take(2)?;
        let zigzag = take(WIDTHS[class as usize])?;
        interval += (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
        last.time += interval;
        if take(1)? == 1 {
            let (shift, length) = (take(6)?, take(6)? as u32 + 1);
            last.value = f64::from_bits(last.value.to_bits() ^ take(length)? << shift);
        }
        Some(last)
    })
}

fn main() {
    let mut rng = Rng(2015);
    let mut now = Sample { time: 1_700_000_000_000, value: 20.0 };
    let series: Vec<Sample> = std::iter::repeat_with(|| {
        now.time += 1000 + if rng.below(8) == 0 { i64::from(rng.below(40)) } else { 0 };
        now.value += (f64::from(rng.below(5)) - 2.0) / 16.0;
        now
    })
    .take(200_000)
    .collect();
    let mut checksum = 0u32;
    for chunk_size in (1..=30).map(|n| n * 60) {
        let mut size = 0;
        for chunk in series.chunks(chunk_size) {
            let packed = encode(chunk);
            assert!(decode(&packed).take(chunk.len()).eq(chunk.iter().copied()));
            size += packed.len();
            checksum = packed.iter().fold(checksum, |sum, &byte| sum.rotate_left(5) ^ u32::from(byte));
        }
        if chunk_size % 600 == 0 {
            println!("chunks of {chunk_size}: {size} bytes");
        }
    }
    println!("checksum {checksum:08x}");
}

struct Rng(u32);

impl Rng {
    fn below(&mut self, n: u32) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0 % n
    }
}
