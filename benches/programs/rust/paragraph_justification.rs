// Breaks paragraphs of proportional text into lines with the least total badness, at many column widths.
const PARAGRAPHS: usize = 1400;
const SPACE: i32 = 250;

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

fn advance(c: char) -> i32 {
    match c {
        'i' | 'l' | 'j' | '.' | ',' => 278,
        'f' | 'r' | 't' => 333,
        'm' | 'w' => 778,
        'a' | 'c' | 'e' | 'é' => 444,
        c if c.is_ascii_uppercase() => 690,
        _ => 500,
    }
}

fn word_width(word: &str) -> i32 {
    let kerning = word
        .chars()
        .zip(word.chars().skip(1))
        .filter(|pair| matches!(pair, ('T', 'a' | 'o') | ('f', 'i') | ('r', '.')));
    word.chars().map(advance).sum::<i32>() - 40 * kerning.count() as i32
}

fn badness(natural: i32, gaps: i32, measure: i32, last: bool) -> Option<f64> {
    let slack = f64::from(measure - natural);
    let ratio = match slack < 0.0 {
        true => slack / f64::from(gaps.max(1) * SPACE / 3),
        false if last => 0.0,
        false => slack / f64::from(gaps.max(1) * SPACE / 2),
    };
    (ratio >= -1.0).then(|| (10.0 + 100.0 * ratio.abs().powi(3)).powi(2))
}

fn break_lines(text: &str, measure: i32) -> Vec<usize> {
    let widths: Vec<i32> = text.split_whitespace().map(word_width).collect();
    let mut best = vec![(f64::INFINITY, 0); widths.len() + 1];
    best[0].0 = 0.0;
    for end in 1..=widths.len() {
        let mut natural = -SPACE;
        for start in (0..end).rev() {
            natural += widths[start] + SPACE;
            let Some(cost) = badness(natural, (end - start - 1) as i32, measure, end == widths.len()) else { break };
            if best[start].0 + cost < best[end].0 {
                best[end] = (best[start].0 + cost, start);
            }
        }
    }
    let mut breaks: Vec<usize> =
        std::iter::successors(Some(widths.len()), |&end| Some(best[end].1).filter(|&start| start > 0)).collect();
    breaks.reverse();
    breaks
}

fn main() {
    let mut rng = Rng(1450);
    let letters: Vec<char> = "eeetttaaooiinnsshrrdlcumwfgypbéT,.".chars().collect();
    let (mut lines, mut checksum) = (0, 0u64);
    for _ in 0..PARAGRAPHS {
        let mut text = String::new();
        for _ in 0..40 + rng.below(160) {
            text.extend((0..1 + rng.below(9)).map(|_| letters[rng.below(letters.len())]));
            text.push(' ');
        }
        for measure in (16_000..40_000).step_by(2000) {
            let breaks = break_lines(&text, measure);
            lines += breaks.len();
            checksum = breaks.iter().fold(checksum, |h, &b| h.wrapping_mul(257).wrapping_add(b as u64));
        }
    }
    println!("lines {lines}");
    println!("checksum {checksum:016x}");
}
