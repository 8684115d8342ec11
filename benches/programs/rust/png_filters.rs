// Chooses the cheapest PNG prediction filter for each scan line.

const ROUNDS: usize = 160;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

#[derive(Clone, Copy)]
enum Filter {
    Sub,
    Up,
    Average,
    Paeth,
}

fn paeth(a: u8, b: u8, c: u8) -> u8 {
    let guess = i16::from(a) + i16::from(b) - i16::from(c);
    [a, b, c].into_iter().min_by_key(|&v| (guess - i16::from(v)).abs()).unwrap()
}

fn apply(filter: Filter, bpp: usize, above: &[u8], line: &[u8], out: &mut [u8]) {
    out[..bpp].copy_from_slice(&line[..bpp]);
    for i in bpp..line.len() {
        out[i] = line[i].wrapping_sub(match filter {
            Filter::Sub => line[i - bpp],
            Filter::Up => above[i],
            Filter::Average => ((u16::from(line[i - bpp]) + u16::from(above[i])) / 2) as u8,
            Filter::Paeth => paeth(line[i - bpp], above[i], above[i - bpp]),
        });
    }
}

fn main() {
    const PITCH: usize = 1200;
    let mut seed = 6;
    let mut image: Vec<u8> =
        (0..PITCH * 100).map(|i| (i % PITCH / 5 + i / PITCH) as u8 ^ below(&mut seed, 8) as u8).collect();
    let (mut out, mut sum) = (vec![0; PITCH], 0u64);
    for round in 0..ROUNDS {
        image[below(&mut seed, 120_000) as usize] ^= 0x40;
        for (above, line) in image.chunks_exact(PITCH).zip(image.chunks_exact(PITCH).skip(1)) {
            let costs = [Filter::Sub, Filter::Up, Filter::Average, Filter::Paeth].map(|filter| {
                apply(filter, 3 + round % 2, above, line, &mut out);
                out.iter().map(|&b| u64::from((b as i8).unsigned_abs())).sum::<u64>()
            });
            sum += costs.into_iter().min().unwrap();
        }
    }
    println!("{sum}");
}
