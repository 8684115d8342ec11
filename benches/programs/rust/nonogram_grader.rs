// Generates nonogram puzzles and grades them by how many passes of line-by-line deduction they need.
const SIDE: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Unknown,
    Blank,
    Filled,
}

type Line = [Cell; SIDE];

fn clue(line: &Line) -> Vec<usize> {
    line.split(|&cell| cell == Cell::Blank).map(<[Cell]>::len).filter(|&len| len > 0).collect()
}

fn transpose(grid: &[Line; SIDE]) -> [Line; SIDE] {
    std::array::from_fn(|x| std::array::from_fn(|y| grid[y][x]))
}

struct LineSolver<'a> {
    line: &'a Line,
    memo: Vec<[Option<bool>; SIDE + 2]>,
    can_blank: [bool; SIDE + 1],
    can_fill: [bool; SIDE],
}

impl LineSolver<'_> {
    fn fits(&mut self, at: usize, runs: &[usize]) -> bool {
        if at >= SIDE {
            return runs.is_empty();
        }
        if let Some(known) = self.memo[runs.len()][at] {
            return known;
        }
        let mut possible = self.line[at] != Cell::Filled && self.fits(at + 1, runs);
        self.can_blank[at] |= possible;
        if let Some((&run, rest)) = runs.split_first() {
            let room = self.line.get(at..at + run).is_some_and(|cells| !cells.contains(&Cell::Blank));
            if room && self.line.get(at + run) != Some(&Cell::Filled) && self.fits(at + run + 1, rest) {
                self.can_fill[at..at + run].fill(true);
                self.can_blank[at + run] = true;
                possible = true;
            }
        }
        *self.memo[runs.len()][at].insert(possible)
    }
}

fn deduce(line: &Line, runs: &[usize]) -> Line {
    let memo = vec![[None; SIDE + 2]; runs.len() + 1];
    let mut solver = LineSolver { line, memo, can_blank: [false; SIDE + 1], can_fill: [false; SIDE] };
    assert!(solver.fits(0, runs), "clues come from a real picture");
    std::array::from_fn(|i| match (solver.can_blank[i], solver.can_fill[i]) {
        (true, false) => Cell::Blank,
        (false, true) => Cell::Filled,
        _ => Cell::Unknown,
    })
}

fn grade(picture: &[Line; SIDE]) -> Result<u32, usize> {
    let clues = [*picture, transpose(picture)].map(|lines| lines.iter().map(clue).collect::<Vec<_>>());
    let mut grid = [[Cell::Unknown; SIDE]; SIDE];
    let (mut passes, mut unknown) = (0, SIDE * SIDE);
    while unknown > 0 {
        for side in &clues {
            for (line, runs) in grid.iter_mut().zip(side).filter(|(line, _)| line.contains(&Cell::Unknown)) {
                *line = deduce(line, runs);
            }
            grid = transpose(&grid);
        }
        let left = grid.iter().flatten().filter(|&&cell| cell == Cell::Unknown).count();
        if left == unknown {
            return Err(left);
        }
        (passes, unknown) = (passes + 1, left);
    }
    Ok(passes)
}

fn main() {
    let mut rng = Rng(1987);
    let (mut solved, mut hardest, mut checksum) = (0, 0, 0u64);
    for puzzle in 0..2400 {
        let mut cell = |_| if rng.below(100) < 50 + puzzle % 15 { Cell::Filled } else { Cell::Blank };
        let outcome = grade(&std::array::from_fn(|_| std::array::from_fn(&mut cell)));
        if let Ok(passes) = outcome {
            solved += 1;
            hardest = passes.max(hardest);
        }
        checksum = checksum.wrapping_mul(401).wrapping_add(outcome.map_or_else(|left| left as u64, u64::from));
    }
    println!("solved {solved}\nhardest {hardest} passes\nchecksum {checksum:016x}");
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
