// Plays Connect Four games between two alpha-beta searchers from random openings.
struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Disc { Red, Yellow }
#[derive(Default)]
struct Board { columns: [Vec<Disc>; 7] }

impl Disc {
    fn other(self) -> Disc { if self == Disc::Red { Disc::Yellow } else { Disc::Red } }
}

impl Board {
    fn at(&self, x: isize, y: isize) -> Option<Disc> {
        self.columns.get(usize::try_from(x).ok()?)?.get(usize::try_from(y).ok()?).copied()
    }
    fn longest_line(&self, column: usize, disc: Disc) -> i32 {
        let (x, y) = (column as isize, self.columns[column].len() as isize);
        let ray = |dx: isize, dy: isize| (1..4).take_while(|k| self.at(x + k * dx, y + k * dy) == Some(disc)).count();
        let lines = [(1, 0), (0, 1), (1, 1), (1, -1)].map(|(dx, dy)| 1 + ray(dx, dy) + ray(-dx, -dy));
        lines.into_iter().max().unwrap() as i32
    }
    fn search(&mut self, disc: Disc, depth: u32, mut alpha: i32, beta: i32) -> (i32, Option<usize>) {
        let mut best = None;
        for column in [3, 2, 4, 1, 5, 0, 6] {
            if self.columns[column].len() == 6 {
                continue;
            }
            let line = self.longest_line(column, disc);
            let mut score = if line >= 4 { 1000 } else { line * line };
            if line < 4 && depth > 0 {
                self.columns[column].push(disc);
                score -= self.search(disc.other(), depth - 1, score - beta, score - alpha).0;
                self.columns[column].pop();
            }
            if best.is_none() || score > alpha {
                (alpha, best) = (alpha.max(score), Some(column));
            }
            if alpha >= beta {
                break;
            }
        }
        (if best.is_some() { alpha } else { 0 }, best)
    }
}

fn main() {
    let (mut rng, mut hash) = (Rng(9), 0u32);
    for _ in 0..40 {
        let (mut board, mut disc) = (Board::default(), Disc::Red);
        for turn in 0.. {
            let choice = if turn < 4 { Some(rng.below(7)) } else { board.search(disc, 5, -9999, 9999).1 };
            let Some(column) = choice.filter(|&c| board.longest_line(c, disc) < 4) else { break };
            board.columns[column].push(disc);
            hash = hash.wrapping_mul(11).wrapping_add(column as u32);
            disc = disc.other();
        }
    }
    println!("{hash}");
}
