// Pairs Swiss-system chess tournaments, ranks them with tie-breaks and updates Elo ratings.
use std::cmp::Reverse;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone, Copy)]
enum Outcome { Loss, Draw, Win }
struct Player { rating: i32, games: Vec<(usize, Outcome)> }

impl Player {
    fn half_points(&self) -> u32 { self.games.iter().map(|&(_, outcome)| outcome as u32).sum() }
    fn has_met(&self, other: usize) -> bool { self.games.iter().any(|&(id, _)| id == other) }
    fn expected(&self, other: &Player) -> f64 { 1.0 / (1.0 + 10f64.powf((other.rating - self.rating) as f64 / 400.0)) }
}

fn standings(players: &[Player]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..players.len()).collect();
    order.sort_by_cached_key(|&id| {
        let opposition: u32 = players[id].games.iter().map(|&(other, _)| players[other].half_points()).sum();
        Reverse((players[id].half_points(), opposition, players[id].rating))
    });
    order
}

fn play_round(players: &mut [Player], rng: &mut Rng) {
    let mut waiting = standings(players);
    while let Some(a) = waiting.pop() {
        let Some(at) = waiting.iter().rposition(|&b| !players[a].has_met(b)) else { continue };
        let b = waiting.remove(at);
        let (for_a, for_b) = match players[a].expected(&players[b]) - rng.below(1000) as f64 / 1000.0 {
            margin if margin.abs() < 0.12 => (Outcome::Draw, Outcome::Draw),
            margin if margin > 0.0 => (Outcome::Win, Outcome::Loss),
            _ => (Outcome::Loss, Outcome::Win),
        };
        players[a].games.push((b, for_a));
        players[b].games.push((a, for_b));
    }
}

fn main() {
    let (mut rng, mut hash) = (Rng(20), 0usize);
    let mut players: Vec<_> =
        (0..240).map(|_| Player { rating: 1200 + rng.below(999) as i32, games: vec![] }).collect();
    for _ in 0..400 {
        (0..9).for_each(|_| play_round(&mut players, &mut rng));
        hash = standings(&players).iter().take(10).fold(hash, |h, id| (h * 241 + id) % 1_000_000_007);
        let surprise = |p: &Player| {
            p.half_points() as f64 / 2.0 - p.games.iter().map(|&(id, _)| p.expected(&players[id])).sum::<f64>()
        };
        let changes: Vec<f64> = players.iter().map(surprise).collect();
        for (player, change) in players.iter_mut().zip(changes) {
            player.rating += (16.0 * change).round() as i32;
            player.games.clear();
        }
    }
    println!("{hash}");
}
