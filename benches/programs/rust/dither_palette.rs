// Maps an image to a palette with Floyd-Steinberg error diffusion.

const ROUNDS: usize = 57;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

const WIDTH: usize = 200;
type Rgb = [i32; 3];

fn nearest(palette: &[Rgb], color: Rgb) -> usize {
    let distance = |p: &Rgb| p.iter().zip(color).map(|(a, b)| (a - b).pow(2)).sum::<i32>();
    palette.iter().enumerate().min_by_key(|(_, p)| distance(p)).map_or(0, |(i, _)| i)
}

fn dither(image: &[u8], palette: &[Rgb], indices: &mut Vec<u8>) {
    let mut carried = vec![[0; 3]; WIDTH + 2];
    for row in image.chunks_exact(3 * WIDTH) {
        let mut lower = vec![[0; 3]; WIDTH + 2];
        for (x, pixel) in row.chunks_exact(3).enumerate() {
            let color: Rgb = std::array::from_fn(|c| (i32::from(pixel[c]) + carried[x + 1][c] / 16).clamp(0, 255));
            let index = nearest(palette, color);
            for c in 0..3 {
                let error = color[c] - palette[index][c];
                carried[x + 2][c] += 7 * error;
                for (cell, weight) in lower[x..].iter_mut().zip([3, 5, 1]) {
                    cell[c] += weight * error;
                }
            }
            indices.push(index as u8);
        }
        carried = lower;
    }
}

fn main() {
    let mut seed = 16;
    let image: Vec<u8> = (0..3 * WIDTH * 150).map(|i| (i / 3 % WIDTH) as u8 + below(&mut seed, 56) as u8).collect();
    let (mut indices, mut sum) = (Vec::new(), 0u32);
    for round in 0..ROUNDS {
        let palette: Vec<Rgb> = (0..12 + round % 8).map(|_| [256; 3].map(|n| below(&mut seed, n) as i32)).collect();
        dither(&image, &palette, &mut indices);
        sum = indices.drain(..).fold(sum, |s, i| s.wrapping_mul(31).wrapping_add(i.into()));
    }
    println!("{sum}");
}
