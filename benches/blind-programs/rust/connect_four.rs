// Plays Connect Four against itself with alpha-beta search, to see how much a deeper search is worth.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }
}

const COLUMNS: usize = 7;
const ROWS: usize = 6;
const WIN: i32 = 100_000;

#[derive(Clone, Copy, PartialEq)]
enum Player {
    Red,
    Yellow,
}

impl Player {
    fn other(self) -> Player {
        match self {
            Player::Red => Player::Yellow,
            Player::Yellow => Player::Red,
        }
    }
}

#[derive(Default)]
struct Board {
    cells: [[Option<Player>; ROWS]; COLUMNS],
    heights: [usize; COLUMNS],
    nodes: u64,
}

impl Board {
    fn at(&self, column: isize, row: isize) -> Option<Player> {
        *self.cells.get(usize::try_from(column).ok()?)?.get(usize::try_from(row).ok()?)?
    }

    /// Drops a disc and returns the length of the line that it makes in each direction.
    fn play(&mut self, column: usize, player: Player) -> [usize; 4] {
        let row = self.heights[column];
        self.cells[column][row] = Some(player);
        self.heights[column] += 1;
        let run = |dx: isize, dy: isize| {
            (1..4).take_while(|i| self.at(column as isize + dx * i, row as isize + dy * i) == Some(player)).count()
        };
        [(1, 0), (0, 1), (1, 1), (1, -1)].map(|(dx, dy)| 1 + run(dx, dy) + run(-dx, -dy))
    }

    fn undo(&mut self, column: usize) {
        self.heights[column] -= 1;
        self.cells[column][self.heights[column]] = None;
    }

    fn search(&mut self, player: Player, depth: u32, mut alpha: i32, beta: i32) -> (i32, Option<usize>) {
        self.nodes += 1;
        let mut best = None;
        for column in [3, 2, 4, 1, 5, 0, 6] {
            if self.heights[column] == ROWS {
                continue;
            }
            let lines = self.play(column, player);
            let gain = lines.iter().map(|&n| (n * n) as i32).sum::<i32>() - 2 * column.abs_diff(3) as i32;
            let score = match depth {
                _ if lines.iter().any(|&n| n >= 4) => WIN + 100 * depth as i32,
                0 => gain,
                _ => gain - self.search(player.other(), depth - 1, gain - beta, gain - alpha).0,
            };
            self.undo(column);
            if best.is_none_or(|(top, _)| score > top) {
                best = Some((score, column));
            }
            alpha = alpha.max(score);
            if alpha >= beta {
                break;
            }
        }
        best.map_or((0, None), |(score, column)| (score, Some(column)))
    }
}

fn main() {
    let mut rng = Rng(163);
    let (mut wins, mut nodes, mut checksum) = ([0; 2], 0, 0u64);
    for _ in 0..24 {
        let mut board = Board::default();
        let mut player = Player::Red;
        for turn in 0.. {
            let depth = if player == Player::Red { 4 } else { 6 };
            let choice =
                if turn < 4 { Some(rng.below(COLUMNS)) } else { board.search(player, depth, -2 * WIN, 2 * WIN).1 };
            let Some(column) = choice else { break };
            checksum = checksum.wrapping_mul(11).wrapping_add(column as u64);
            if board.play(column, player).iter().any(|&n| n >= 4) {
                wins[player as usize] += 1;
                break;
            }
            player = player.other();
        }
        nodes += board.nodes;
    }
    println!("shallow won {}, deep won {}, {nodes} positions", wins[0], wins[1]);
    println!("checksum {checksum:x}");
}
