// Pairs and plays Swiss-system chess tournaments, ranks them with tie-breaks and updates the players' ratings.
use std::cmp::{Ordering, Reverse};

#[derive(Clone, Copy, PartialEq)]
enum Colour {
    White,
    Black,
}

struct Game {
    opponent: usize,
    colour: Colour,
    half_points: u8,
}

struct Player {
    strength: i32,
    rating: i32,
    games: Vec<Game>,
}

impl Player {
    fn score(&self) -> u32 {
        self.games.iter().map(|game| u32::from(game.half_points)).sum()
    }

    fn colour_balance(&self) -> i32 {
        self.games.iter().map(|game| if game.colour == Colour::White { 1 } else { -1 }).sum()
    }
}

fn expected_per_mille(difference: i32) -> i32 {
    500 + 500 * difference / (difference.abs() + 250)
}

fn pair_round(players: &[Player]) -> Vec<(usize, usize)> {
    let mut waiting: Vec<usize> = (0..players.len()).collect();
    waiting.sort_by_cached_key(|&id| (players[id].score(), players[id].rating));
    let mut boards = Vec::new();
    while let Some(id) = waiting.pop() {
        let player = &players[id];
        let new_face = |&(_, &other): &(usize, &usize)| player.games.iter().all(|game| game.opponent != other);
        let choice = waiting.iter().enumerate().rev().filter(new_face).take(8).min_by_key(|&(_, &other)| {
            let rival = &players[other];
            (player.score().abs_diff(rival.score()), (player.colour_balance() + rival.colour_balance()).abs())
        });
        let Some((slot, _)) = choice else { continue };
        let other = waiting.remove(slot);
        boards.push(match player.colour_balance().cmp(&players[other].colour_balance()) {
            Ordering::Greater => (other, id),
            _ => (id, other),
        });
    }
    boards
}

fn main() {
    let mut rng = Rng(1895);
    let mut players: Vec<Player> =
        (0..200).map(|_| Player { strength: 1200 + rng.below(1200) as i32, rating: 1800, games: vec![] }).collect();
    let (mut draws, mut checksum) = (0, 0u64);
    for _ in 0..1000 {
        for _ in 0..9 {
            for (white, black) in pair_round(&players) {
                let edge = expected_per_mille(players[white].strength + 30 - players[black].strength);
                let half_points = match edge - rng.below(1000) as i32 {
                    101.. => 2,
                    -100..=100 => 1,
                    _ => 0,
                };
                draws += u32::from(half_points == 1);
                let expected = expected_per_mille(players[white].rating - players[black].rating);
                let change = (i32::from(half_points) * 500 - expected) / 50;
                players[white].rating += change;
                players[black].rating -= change;
                players[white].games.push(Game { opponent: black, colour: Colour::White, half_points });
                players[black].games.push(Game {
                    opponent: white,
                    colour: Colour::Black,
                    half_points: 2 - half_points,
                });
            }
        }
        let buchholz = |p: &Player| p.games.iter().map(|game| players[game.opponent].score()).sum::<u32>();
        let mut table: Vec<_> =
            players.iter().zip(0u64..).map(|(p, id)| Reverse((p.score(), buchholz(p), id))).collect();
        table.sort_unstable();
        checksum = table.iter().take(10).fold(checksum, |sum, Reverse((.., id))| sum.wrapping_mul(211) ^ id);
        players.iter_mut().for_each(|player| player.games.clear());
    }
    println!("draws {draws}\ntop rating {}", players.iter().map(|p| p.rating).max().unwrap_or(0));
    println!("checksum {checksum:016x}");
}

struct Rng(u32);

impl Rng {
    fn below(&mut self, n: u32) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0 % n
    }
}
