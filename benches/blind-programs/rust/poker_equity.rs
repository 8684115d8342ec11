// Estimates each player's share of the pot in Texas hold'em by dealing out random boards.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone, Copy)]
struct Card {
    rank: u8,
    suit: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hand {
    HighCard(u16),
    Pair(u8, u16),
    TwoPair(u8, u8, u16),
    Trips(u8, u16),
    Straight(u8),
    Flush(u16),
    FullHouse(u8, u8),
    Quads(u8, u16),
    StraightFlush(u8),
}

fn highest(mut ranks: u16, keep: u32) -> u16 {
    while ranks.count_ones() > keep {
        ranks &= ranks - 1;
    }
    ranks
}

fn straight(ranks: u16) -> Option<u8> {
    let with_low_ace = ranks << 1 | ranks >> 12;
    (0..10).rev().find(|low| with_low_ace >> low & 0b11111 == 0b11111)
}

fn evaluate<'a>(cards: impl Iterator<Item = &'a Card>) -> Hand {
    let mut counts = [0u8; 13];
    let mut suits = [0u16; 4];
    for card in cards {
        counts[usize::from(card.rank)] += 1;
        suits[usize::from(card.suit)] |= 1 << card.rank;
    }
    if let Some(&flush) = suits.iter().find(|s| s.count_ones() >= 5) {
        return straight(flush).map_or(Hand::Flush(highest(flush, 5)), Hand::StraightFlush);
    }
    let all = suits.iter().fold(0, |a, s| a | s);
    let mut groups = (0..13u8).rev().map(|rank| (counts[usize::from(rank)], rank)).filter(|&(n, _)| n > 1);
    let mut top = [groups.next(), groups.next(), groups.next()];
    top.sort_by(|a, b| b.cmp(a));
    match (top[0], top[1], straight(all)) {
        (Some((4, r)), ..) => Hand::Quads(r, highest(all & !(1 << r), 1)),
        (Some((3, r)), Some((_, s)), _) => Hand::FullHouse(r, s),
        (.., Some(low)) => Hand::Straight(low),
        (Some((3, r)), ..) => Hand::Trips(r, highest(all & !(1 << r), 2)),
        (Some((_, r)), Some((_, s)), _) => Hand::TwoPair(r, s, highest(all & !(1 << r | 1 << s), 1)),
        (Some((_, r)), ..) => Hand::Pair(r, highest(all & !(1 << r), 3)),
        _ => Hand::HighCard(highest(all, 5)),
    }
}

fn deal(deck: &mut [Card], count: usize, rng: &mut Rng) {
    for i in 0..count {
        deck.swap(i, i + rng.below(deck.len() - i));
    }
}

fn main() {
    let mut rng = Rng(83);
    let mut deck: Vec<Card> = (0..4).flat_map(|suit| (0..13).map(move |rank| Card { rank, suit })).collect();
    let mut checksum = 0u64;
    for players in 2..=6 {
        deal(&mut deck, players * 2, &mut rng);
        let (holes, rest) = deck.split_at_mut(players * 2);
        let mut shares = vec![0u64; players];
        let mut hands = Vec::new();
        for _ in 0..170_000 {
            deal(rest, 5, &mut rng);
            hands.clear();
            hands.extend(holes.chunks(2).map(|hole| evaluate(hole.iter().chain(&rest[..5]))));
            let best = hands.iter().max().unwrap();
            let winners = hands.iter().filter(|&h| h == best).count() as u64;
            for (share, hand) in shares.iter_mut().zip(&hands) {
                if hand == best {
                    *share += 60 / winners;
                }
            }
        }
        println!("{players} players: {shares:?}");
        checksum = shares.iter().fold(checksum, |h, s| h.wrapping_mul(1_000_003) ^ s);
    }
    println!("checksum {checksum:x}");
}
