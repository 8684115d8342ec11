// Chooses the best two cards to discard from cribbage deals by scoring every keep against every starter card.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Card {
    rank: u8,
    suit: Suit,
}

const JACK: u8 = 11;

fn fifteens(cards: &[Card]) -> u32 {
    let mut ways = [0u32; 16];
    ways[0] = 1;
    for pips in cards.iter().map(|card| usize::from(card.rank.min(10))) {
        for total in (pips..=15).rev() {
            ways[total] += ways[total - pips];
        }
    }
    2 * ways[15]
}

fn score(hand: [Card; 4], starter: Card) -> u32 {
    let [a, b, c, d] = hand;
    let all = [a, b, c, d, starter];
    let mut counts = [0u32; 14];
    for card in all {
        counts[usize::from(card.rank)] += 1;
    }
    let pairs: u32 = counts.iter().map(|&n| n * n.saturating_sub(1)).sum();
    let runs: u32 = counts
        .split(|&n| n == 0)
        .filter(|run| run.len() >= 3)
        .map(|run| run.len() as u32 * run.iter().product::<u32>())
        .sum();
    let flush = match (hand.iter().all(|card| card.suit == a.suit), starter.suit == a.suit) {
        (true, true) => 5,
        (true, false) => 4,
        (false, _) => 0,
    };
    let nobs = hand.contains(&Card { rank: JACK, suit: starter.suit });
    fifteens(&all) + pairs + runs + flush + u32::from(nobs)
}

fn best_keep(deal: &[Card], starters: &[Card]) -> Option<(u32, [Card; 4])> {
    (0..deal.len())
        .flat_map(|i| (0..i).map(move |j| (i, j)))
        .map(|(i, j)| {
            let mut kept = deal.iter().enumerate().filter(|&(k, _)| k != i && k != j).map(|(_, &card)| card);
            let hand = std::array::from_fn(|_| kept.next().expect("a deal has six cards"));
            (starters.iter().map(|&starter| score(hand, starter)).sum(), hand)
        })
        .max_by_key(|&(total, _)| total)
}

fn main() {
    const DEALS: u32 = 3000;
    let mut rng = Rng(121);
    let suits = [Suit::Clubs, Suit::Diamonds, Suit::Hearts, Suit::Spades];
    let mut deck: Vec<Card> =
        suits.into_iter().flat_map(|suit| (1..=13).map(move |rank| Card { rank, suit })).collect();
    let (mut points, mut checksum) = (0, 0u64);
    for _ in 0..DEALS {
        for i in 0..6 {
            deck.swap(i, i + rng.below(52 - i));
        }
        let (deal, starters) = deck.split_at(6);
        if let Some((total, hand)) = best_keep(deal, starters) {
            points += total;
            checksum = hand.iter().fold(checksum, |sum, c| sum.wrapping_mul(53) ^ (c.rank * 4 + c.suit as u8) as u64);
        }
    }
    println!("mean hand {:.3}\nchecksum {checksum:016x}", f64::from(points) / f64::from(46 * DEALS));
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
