// Develops 12-bit Bayer sensor frames into 8-bit colour: white balance, demosaic, colour matrix and tone curve.
const WIDTH: usize = 640;
const HEIGHT: usize = 480;
const FRAMES: u32 = 90;
const BLACK: u16 = 64;
const COLOUR_MATRIX: [[i32; 3]; 3] = [[420, -130, -34], [-56, 380, -68], [8, -140, 388]];

fn random(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

fn channel(x: usize, y: usize) -> usize {
    (x & 1) + (y & 1)
}

fn balance(raw: &[u16], gains: [u32; 3]) -> Vec<u16> {
    let mut out = vec![0; raw.len()];
    for y in 0..HEIGHT {
        for x in 0..WIDTH {
            let level = raw[y * WIDTH + x].saturating_sub(BLACK) as u32;
            out[y * WIDTH + x] = ((level * gains[channel(x, y)]) >> 8).min(4095) as u16;
        }
    }
    out
}

fn demosaic(mosaic: &[u16], out: &mut [[u16; 3]]) {
    for y in 1..HEIGHT - 1 {
        for x in 1..WIDTH - 1 {
            let i = y * WIDTH + x;
            let (left, right, up, down) = (mosaic[i - 1], mosaic[i + 1], mosaic[i - WIDTH], mosaic[i + WIDTH]);
            let (across, along) = ((left + right) / 2, (up + down) / 2);
            let corners =
                (mosaic[i - WIDTH - 1] + mosaic[i - WIDTH + 1] + mosaic[i + WIDTH - 1] + mosaic[i + WIDTH + 1]) / 4;
            // Interpolating along an edge avoids colour fringes.
            let green = if left.abs_diff(right) < up.abs_diff(down) { across } else { along };
            out[i] = match (x & 1, y & 1) {
                (0, 0) => [mosaic[i], green, corners],
                (1, 0) => [across, mosaic[i], along],
                (0, _) => [along, mosaic[i], across],
                _ => [corners, green, mosaic[i]],
            };
        }
    }
}

fn render(linear: &[[u16; 3]], curve: &[u8], out: &mut [u8]) {
    for (pixel, target) in linear.iter().zip(out.chunks_exact_mut(3)) {
        for c in 0..3 {
            let mut sum = 128;
            for k in 0..3 {
                sum += COLOUR_MATRIX[c][k] * pixel[k] as i32;
            }
            target[c] = curve[(sum >> 8).clamp(0, 4095) as usize];
        }
    }
}

fn main() {
    let mut seed = 640;
    let raw: Vec<u16> = (0..WIDTH * HEIGHT)
        .map(|i| ((i % WIDTH / 40 * 310 + i / WIDTH * 3) % 2400) as u16 + (random(&mut seed) % 90) as u16)
        .collect();
    let curve: Vec<u8> = (0..4096).map(|v| ((v as f32 / 4095.0).sqrt() * 255.0) as u8).collect();
    let mut linear = vec![[0; 3]; raw.len()];
    let mut image = vec![0; raw.len() * 3];
    let (mut clipped, mut checksum) = (0, 0u64);
    for frame in 0..FRAMES {
        demosaic(&balance(&raw, [380 + 2 * frame, 256, 470 - frame]), &mut linear);
        render(&linear, &curve, &mut image);
        clipped += image.iter().filter(|&&v| v == 255).count();
        for word in image.chunks_exact(8) {
            checksum = (checksum.rotate_left(5) ^ u64::from_le_bytes(word.try_into().unwrap()))
                .wrapping_mul(0x517c_c1b7_2722_0a95);
        }
    }
    println!("clipped samples {clipped}");
    println!("checksum {checksum:016x}");
}
