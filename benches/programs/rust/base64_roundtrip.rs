// Encodes bytes as Base64 text and decodes them with validation.

const ROUNDS: usize = 500;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn encode(data: &[u8]) -> String {
    let mut text = String::with_capacity(data.len().div_ceil(3) * 4);
    for chunk in data.chunks(3) {
        let bits = chunk.iter().zip([16, 8, 0]).fold(0, |bits, (&b, shift)| bits | usize::from(b) << shift);
        text.extend((0..=chunk.len()).map(|k| ALPHABET[bits >> (18 - 6 * k) & 63] as char));
    }
    text
}

fn decode(text: &str) -> Result<Vec<u8>, usize> {
    let mut out = Vec::with_capacity(text.len() * 3 / 4);
    let (mut bits, mut count) = (0u32, 0);
    for (at, c) in text.bytes().enumerate() {
        let digit = match c {
            b'A'..=b'Z' => c - b'A',
            b'a'..=b'z' => c - b'a' + 26,
            b'0'..=b'9' => c - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => return Err(at),
        };
        bits = bits << 6 | u32::from(digit);
        count += 6;
        if count >= 8 {
            count -= 8;
            out.push((bits >> count) as u8);
        }
    }
    Ok(out)
}

fn main() {
    let mut seed = 11;
    let data: Vec<u8> = (0..12000).map(|_| below(&mut seed, 256) as u8).collect();
    let mut sum = 0u64;
    for round in 0..ROUNDS {
        let text = encode(&data[round % 1000..]);
        sum += text.len() as u64 + decode(&text).unwrap().iter().map(|&b| u64::from(b)).sum::<u64>();
    }
    println!("{sum}");
}
