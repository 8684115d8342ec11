// Makes Sudoku puzzles by removing clues for as long as the solution stays unique.
struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone)]
struct Grid { cells: [Option<u8>; 81], used: [[u16; 9]; 3] }

impl Grid {
    fn units(cell: usize) -> [usize; 3] {
        [cell / 9, cell % 9, cell / 27 * 3 + cell % 9 / 3]
    }
    fn toggle(&mut self, cell: usize, digit: u8) {
        self.cells[cell] = self.cells[cell].xor(Some(digit));
        for (masks, unit) in self.used.iter_mut().zip(Self::units(cell)) {
            masks[unit] ^= 1 << digit;
        }
    }
    fn options(&self, cell: usize) -> u16 {
        self.used.iter().zip(Self::units(cell)).fold(0x1ff, |free, (masks, unit)| free & !masks[unit])
    }
    fn solutions(&mut self, limit: usize) -> usize {
        let open = (0..81).filter(|&c| self.cells[c].is_none()).map(|c| (c, self.options(c)));
        let Some((cell, options)) = open.min_by_key(|(_, o)| o.count_ones()) else { return 1 };
        let mut found = 0;
        for digit in (0..9).filter(|d| options >> d & 1 == 1) {
            self.toggle(cell, digit);
            found += self.solutions(limit - found);
            self.toggle(cell, digit);
            if found >= limit {
                break;
            }
        }
        found
    }
}

fn main() {
    let (mut rng, mut clues) = (Rng(2), 0);
    let mut full = Grid { cells: [None; 81], used: [[0; 9]; 3] };
    (0..81).for_each(|c| full.toggle(c, ((c / 9 * 3 + c / 27 + c) % 9) as u8));
    for _ in 0..50 {
        let mut puzzle = full.clone();
        let mut order: Vec<usize> = (0..81).collect();
        while !order.is_empty() {
            let cell = order.swap_remove(rng.below(order.len()));
            let digit = puzzle.cells[cell].unwrap();
            puzzle.toggle(cell, digit);
            if puzzle.solutions(2) > 1 {
                puzzle.toggle(cell, digit);
            }
        }
        clues += puzzle.cells.iter().flatten().map(|&d| d as usize + 100).sum::<usize>();
    }
    println!("{clues}");
}
