// Sends packets over a noisy serial link with byte stuffing and a Fletcher check, and counts what survives.
const ROUNDS: usize = 120;

fn random(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

enum FrameError {
    Truncated,
    TooShort,
    BadCheck,
}

fn fletcher(bytes: &[u8]) -> [u8; 2] {
    let (low, high) = bytes.iter().fold((1u16, 0u16), |(low, high), &b| {
        let low = (low + u16::from(b)) % 255;
        (low, (high + low) % 255)
    });
    [low as u8, high as u8]
}

fn encode(payload: &[u8], wire: &mut Vec<u8>) {
    let mut code_at = wire.len();
    wire.push(1);
    for &byte in payload.iter().chain(&fletcher(payload)) {
        if byte != 0 {
            wire.push(byte);
            wire[code_at] += 1;
        }
        if byte == 0 || wire[code_at] == 0xff {
            code_at = wire.len();
            wire.push(1);
        }
    }
    wire.push(0);
}

fn decode<'a>(mut frame: &[u8], buffer: &'a mut Vec<u8>) -> Result<&'a [u8], FrameError> {
    buffer.clear();
    while let Some((&code, rest)) = frame.split_first() {
        let run = rest.get(..usize::from(code) - 1).ok_or(FrameError::Truncated)?;
        buffer.extend_from_slice(run);
        frame = &rest[run.len()..];
        if code != 0xff && !frame.is_empty() {
            buffer.push(0);
        }
    }
    let (payload, check) = buffer.split_at(buffer.len().checked_sub(2).ok_or(FrameError::TooShort)?);
    if fletcher(payload) == check {
        Ok(payload)
    } else {
        Err(FrameError::BadCheck)
    }
}

fn main() {
    let mut seed = 0xc0b5;
    let packets: Vec<Vec<u8>> = (0..2000)
        .map(|_| {
            let length = 8 + random(&mut seed) % 300;
            (0..length).map(|_| random(&mut seed)).map(|r| if r >> 27 == 0 { 0 } else { r as u8 }).collect()
        })
        .collect();
    let (mut wire, mut buffer) = (Vec::new(), Vec::new());
    let (mut delivered, mut errors, mut checksum) = (0, [0; 3], 0u64);
    for _ in 0..ROUNDS {
        wire.clear();
        packets.iter().for_each(|packet| encode(packet, &mut wire));
        for _ in 0..200 {
            let bit = random(&mut seed) as usize % (wire.len() * 8);
            wire[bit / 8] ^= 1 << (bit % 8);
        }
        for frame in wire.split(|&b| b == 0) {
            match decode(frame, &mut buffer) {
                Ok(payload) => {
                    delivered += 1;
                    checksum = payload.iter().fold(checksum, |h, &b| h.wrapping_mul(33) ^ u64::from(b));
                }
                Err(error) => errors[error as usize] += 1,
            }
        }
    }
    println!("delivered {delivered} errors {errors:?}");
    println!("checksum {checksum:016x}");
}
