//! Mutations of source text. Most put a word in the place of one like it, which tends to get past the parser.

const NUMBERS: [&str; 12] =
    ["0", "1", "2", "7", "8", "31", "64", "129", "255", "65536", "2147483647", "9223372036854775807"];
const ODD_PIECES: [&[u8]; 16] = [
    b"\n#if ",
    b"\n#define A(x, ...) x ## __VA_ARGS__ #x\n",
    b"\n#else\n",
    b"\n#endif\n",
    b"##",
    b"\\\n",
    b"/*",
    b"\"",
    b"(",
    b")",
    b"\xef\xbb\xbf",
    b"\xe9",
    b"\0",
    b"\r",
    b" undef",
    b" poison",
];

struct Mutator(u64);

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_%@.".contains(byte)
}

fn words(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|a, b| is_word(a) && is_word(b)).collect()
}

/// Words of one class can often stand for each other.
fn class(word: &[u8]) -> u8 {
    match word {
        [b'0'..=b'9', ..] => b'0',
        [b'i', b'0'..=b'9', ..] => b'i',
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => b'a',
        [b'+' | b'-' | b'*' | b'/' | b'&' | b'|' | b'^', ..] => b'+',
        _ => word[0],
    }
}

impl Mutator {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn mutate(&mut self, text: &[u8], other: &[u8]) -> Vec<u8> {
        let by_lines = self.below(4) == 0;
        let split =
            |text| if by_lines { <[u8]>::split_inclusive(text, |&byte| byte == b'\n').collect() } else { words(text) };
        let (mut pieces, foreign): (Vec<&[u8]>, Vec<&[u8]>) = (split(text), split(other));
        if pieces.is_empty() || foreign.is_empty() {
            return [text, other].concat();
        }
        let start = self.below(pieces.len());
        let at = (start..pieces.len()).find(|&at| !pieces[at].trim_ascii().is_empty()).unwrap_or(start);
        let (near, far) = (self.below(pieces.len().min(at + 60)).max(at.saturating_sub(60)), self.below(foreign.len()));
        let like = |from: &[&'_ [u8]], start: usize| {
            (start..from.len()).find(|&index| class(from[index]) == class(pieces[at]) && from[index] != pieces[at])
        };
        match self.below(12) {
            0 => drop(pieces.remove(at)),
            1 => pieces.insert(at, pieces[near]),
            2 => pieces.swap(at, near),
            3 => pieces.insert(at, ODD_PIECES[self.below(ODD_PIECES.len())]),
            4 | 5 => pieces[at] = foreign[like(&foreign, far).unwrap_or(far)],
            _ if class(pieces[at]) == b'0' && !by_lines => pieces[at] = NUMBERS[self.below(NUMBERS.len())].as_bytes(),
            _ => pieces[at] = pieces[like(&pieces, near).unwrap_or(near)],
        }
        pieces.concat()
    }
}

/// Changes `text` in one place, perhaps with a piece of `other`. Gives the count of bytes written to `buffer`.
pub fn write_mutant(text: &[u8], other: &[u8], seed: u32, buffer: &mut [u8]) -> usize {
    let mutant = Mutator(seed.into()).mutate(text, other);
    let size = mutant.len().min(buffer.len());
    buffer[..size].copy_from_slice(&mutant[..size]);
    size
}
