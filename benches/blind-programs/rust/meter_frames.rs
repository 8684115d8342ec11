// Decodes a noisy serial stream of byte-stuffed, CRC-checked frames from utility meters and totals the readings.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

const FLAG: u8 = 0x7e;
const ESCAPE: u8 = 0x7d;

enum Message {
    Reading { meter: u16, watt_hours: u32 },
    Voltages { meter: u16, lowest: u16 },
}

enum FrameError {
    Truncated,
    BadCrc,
    UnknownKind,
}

fn crc16(bytes: &[u8]) -> u16 {
    !bytes.iter().fold(0xffff, |crc, &byte| {
        (0..8).fold(crc ^ u16::from(byte), |crc, _| if crc & 1 == 1 { crc >> 1 ^ 0x8408 } else { crc >> 1 })
    })
}

fn parse(frame: &[u8]) -> Result<Message, FrameError> {
    use FrameError::*;
    let (body, crc) = frame.split_last_chunk().ok_or(Truncated)?;
    if crc16(body) != u16::from_le_bytes(*crc) {
        return Err(BadCrc);
    }
    let [kind, high, low, payload @ ..] = body else { return Err(Truncated) };
    let meter = u16::from_be_bytes([*high, *low]);
    match kind {
        1 => Ok(Message::Reading { meter, watt_hours: u32::from_be_bytes(*payload.first_chunk().ok_or(Truncated)?) }),
        2 => {
            let lowest = payload.chunks_exact(2).map(|v| u16::from_be_bytes([v[0], v[1]])).min();
            Ok(Message::Voltages { meter, lowest: lowest.ok_or(Truncated)? })
        }
        _ => Err(UnknownKind),
    }
}

#[derive(Default)]
struct Deframer {
    frame: Vec<u8>,
    escaped: bool,
}

impl Deframer {
    fn feed(&mut self, bytes: &[u8], mut deliver: impl FnMut(Result<Message, FrameError>)) {
        for &byte in bytes {
            match (byte, std::mem::take(&mut self.escaped)) {
                (FLAG, _) => {
                    deliver(parse(&self.frame));
                    self.frame.clear();
                }
                (ESCAPE, false) => self.escaped = true,
                (_, true) => self.frame.push(byte ^ 0x20),
                (_, false) => self.frame.push(byte),
            }
        }
    }
}

fn capture(rng: &mut Rng, frames: usize) -> Vec<u8> {
    let mut stream = Vec::new();
    for _ in 0..frames {
        let kind = 1 + rng.below(2) as u8;
        let mut frame = vec![kind, rng.below(4) as u8, rng.below(256) as u8];
        match kind {
            1 => frame.extend((rng.below(90_000) as u32).to_be_bytes()),
            _ => frame.extend((0..3 + rng.below(20)).flat_map(|_| (2150 + rng.below(300) as u16).to_be_bytes())),
        }
        frame.extend(crc16(&frame).to_le_bytes());
        for byte in frame {
            match byte {
                FLAG | ESCAPE => stream.extend([ESCAPE, byte ^ 0x20]),
                _ => stream.push(byte),
            }
        }
        stream.push(FLAG);
    }
    stream
}

fn main() {
    let mut rng = Rng(199);
    let mut stream = capture(&mut rng, 30_000);
    let (mut energy, mut sags, mut errors) = (vec![0u64; 1 << 16], vec![0u64; 1 << 16], [0; 3]);
    let mut deframer = Deframer::default();
    for _ in 0..50 {
        let at = rng.below(stream.len() - 8);
        stream[at..at + 8].fill_with(|| rng.below(256) as u8);
        for read in stream.chunks(512) {
            deframer.feed(read, |message| match message {
                Ok(Message::Reading { meter, watt_hours }) => energy[usize::from(meter)] += u64::from(watt_hours),
                Ok(Message::Voltages { meter, lowest }) => sags[usize::from(meter)] += u64::from(lowest < 2160),
                Err(error) => errors[error as usize] += 1,
            });
        }
    }
    println!("{} kWh, errors {errors:?}", energy.iter().sum::<u64>() / 1000);
    println!("checksum {:x}", energy.iter().zip(&sags).fold(0u64, |h, (e, s)| h.wrapping_mul(31) ^ (e + s)));
}
