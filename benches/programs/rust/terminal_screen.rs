// Feeds text with escape sequences to a terminal emulator that scrolls and keeps colours.
use std::collections::VecDeque;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

const COLUMNS: usize = 80;
const ROWS: usize = 24;
#[derive(Clone, Copy, Default)]
struct Cell { glyph: char, colour: u8 }
enum Mode { Text, Escape, Arguments(Vec<usize>) }
struct Screen { rows: VecDeque<Vec<Cell>>, x: usize, y: usize, colour: u8, mode: Mode }

impl Screen {
    fn new_line(&mut self) {
        (self.x, self.y) = (0, self.y + 1);
        if self.y == ROWS {
            self.rows.pop_front();
            self.rows.push_back(vec![Cell::default(); COLUMNS]);
            self.y -= 1;
        }
    }
    fn feed(&mut self, c: char) {
        match (&mut self.mode, c) {
            (Mode::Text, '\x1b') => self.mode = Mode::Escape,
            (Mode::Text, '\n') => self.new_line(),
            (Mode::Text, glyph) => {
                self.rows[self.y][self.x] = Cell { glyph, colour: self.colour };
                self.x += 1;
                if self.x == COLUMNS {
                    self.new_line();
                }
            }
            (Mode::Escape, _) => self.mode = if c == '[' { Mode::Arguments(vec![0]) } else { Mode::Text },
            (Mode::Arguments(list), ';') => list.push(0),
            (Mode::Arguments(list), '0'..='9') => {
                let last = list.last_mut().unwrap();
                *last = *last * 10 + c.to_digit(10).unwrap() as usize;
            }
            (Mode::Arguments(list), command) => {
                match (command, list.as_slice()) {
                    ('m', &[.., colour]) => self.colour = colour as u8,
                    ('H', &[y, x]) => (self.x, self.y) = (x.clamp(1, COLUMNS) - 1, y.clamp(1, ROWS) - 1),
                    ('K', _) => self.rows[self.y][self.x..].fill(Cell::default()),
                    _ => {}
                }
                self.mode = Mode::Text;
            }
        }
    }
}

fn main() {
    let pieces = ["Downloading ", "━━━━━━", " 42%", "\n", "\x1b[1;32m", "\x1b[0m", "\x1b[K", "\x1b[20;5H", "done.\n"];
    let rows = vec![vec![Cell::default(); COLUMNS]; ROWS].into();
    let mut screen = Screen { rows, x: 0, y: 0, colour: 0, mode: Mode::Text };
    let (mut rng, mut sum) = (Rng(11), 0u64);
    for _ in 0..8000 {
        let output: String = (0..400).map(|_| pieces[rng.below(pieces.len())]).collect();
        output.chars().for_each(|c| screen.feed(c));
        sum += screen.rows.iter().flatten().map(|c| c.glyph as u64 + u64::from(c.colour)).sum::<u64>();
    }
    println!("{sum}");
}
