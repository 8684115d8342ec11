// Interprets text with ANSI escape sequences on a character grid and counts the cells that each frame repaints.
use std::fmt::Write;

const COLS: usize = 100;
const ROWS: usize = 36;

#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    glyph: char,
    colour: u8,
    bold: bool,
}

#[derive(Default)]
enum State {
    #[default]
    Text,
    Escape,
    Control(Vec<u16>),
}

#[derive(Default)]
struct Terminal {
    rows: Vec<Vec<Cell>>,
    cursor: (usize, usize),
    pen: Cell,
    state: State,
}

impl Terminal {
    fn newline(&mut self) {
        if self.cursor.0 + 1 == ROWS {
            self.rows.rotate_left(1);
            self.rows[ROWS - 1].fill(Cell::default());
        }
        self.cursor = ((self.cursor.0 + 1).min(ROWS - 1), 0);
    }

    fn control(&mut self, command: char, args: &[u16]) {
        match (command, args) {
            ('H', &[r, c]) => self.cursor = (usize::from(r).clamp(1, ROWS) - 1, usize::from(c).clamp(1, COLS) - 1),
            ('K', _) => self.rows[self.cursor.0][self.cursor.1..].fill(Cell::default()),
            ('m', &[weight, colour @ 30..=37]) => (self.pen.bold, self.pen.colour) = (weight == 1, colour as u8 - 30),
            ('m', _) => self.pen = Cell::default(),
            _ => {}
        }
    }

    fn feed(&mut self, c: char) {
        match (std::mem::take(&mut self.state), c) {
            (State::Text, '\x1b') => self.state = State::Escape,
            (State::Text, '\n') => self.newline(),
            (State::Text, glyph) => {
                self.rows[self.cursor.0][self.cursor.1] = Cell { glyph, ..self.pen };
                self.cursor.1 += 1;
                if self.cursor.1 == COLS {
                    self.newline();
                }
            }
            (State::Escape, '[') => self.state = State::Control(vec![0]),
            (State::Escape, _) => {}
            (State::Control(mut args), '0'..='9' | ';') => {
                match (c.to_digit(10), args.last_mut()) {
                    (Some(digit), Some(last)) => *last = last.saturating_mul(10).saturating_add(digit as u16),
                    _ => args.push(0),
                }
                self.state = State::Control(args);
            }
            (State::Control(args), command) => self.control(command, &args),
        }
    }
}

fn main() {
    let mut rng = Rng(100);
    let words = ["compiling ", "warning: ", "──────", "naïve ", "src/main ", "ok\n", "42% ", "\x1b[K", "\x1b[0m"];
    let mut frames = vec![String::new(); 100];
    for frame in (0..30_000).map(|n| n / 300) {
        match rng.below(60) {
            0 => write!(frames[frame], "\x1b[{};{}H", rng.below(40), rng.below(110)).unwrap(),
            1..=4 => write!(frames[frame], "\x1b[{};{}m", rng.below(2), 30 + rng.below(8)).unwrap(),
            n => frames[frame].push_str(words[n % words.len()]),
        }
    }
    let mut terminal = Terminal { rows: vec![vec![Cell::default(); COLS]; ROWS], ..Default::default() };
    let mut shown = terminal.rows.clone();
    let (mut repainted, mut checksum) = (0, 0u32);
    for _ in 0..12_000 {
        frames[rng.below(100)].chars().for_each(|c| terminal.feed(c));
        for (old, new) in shown.iter_mut().flatten().zip(terminal.rows.iter().flatten()).filter(|(a, b)| **a != **b) {
            *old = *new;
            repainted += 1;
            checksum = checksum.rotate_left(3).wrapping_add(new.glyph as u32 + u32::from(new.colour));
        }
    }
    println!("repainted {repainted}\nchecksum {checksum:08x}");
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
