// Counts a multi-seat election by Meek's transferable vote, in fixed-point arithmetic.
const ONE: u64 = 1_000_000_000;
const CANDIDATES: usize = 24;
const SEATS: usize = 7;
const VOTERS: usize = 60_000;

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone, Copy)]
enum Status {
    Hopeful,
    Elected { keep: u64 },
    Excluded,
}

fn distribute(ballots: &[Vec<u8>], status: &[Status]) -> Vec<u64> {
    let mut votes = vec![0; status.len()];
    for ballot in ballots {
        let mut weight = ONE;
        for candidate in ballot.iter().map(|&c| usize::from(c)) {
            let share = match status[candidate] {
                Status::Hopeful => weight,
                Status::Elected { keep } => weight * keep / ONE,
                Status::Excluded => continue,
            };
            votes[candidate] += share;
            weight -= share;
            if weight == 0 {
                break;
            }
        }
    }
    votes
}

fn settle(ballots: &[Vec<u8>], status: &mut [Status]) -> (Vec<u64>, u64) {
    loop {
        let votes = distribute(ballots, status);
        let quota = votes.iter().sum::<u64>() / (SEATS as u64 + 1) + 1;
        let mut surplus = 0;
        for (state, &held) in status.iter_mut().zip(&votes) {
            if let Status::Elected { keep } = state {
                surplus += held.saturating_sub(quota);
                *keep = ((u128::from(*keep) * u128::from(quota)).div_ceil(held.into()) as u64).min(ONE);
            }
        }
        if surplus < ONE / 100 {
            return (votes, quota);
        }
    }
}

fn main() {
    let mut rng = Rng(2024);
    let ballots: Vec<Vec<u8>> = (0..VOTERS)
        .map(|_| {
            let mut ranking = Vec::with_capacity(16);
            for _ in 0..3 + rng.below(14) {
                let reach = 1 + rng.below(CANDIDATES);
                let choice = rng.below(reach) as u8;
                if !ranking.contains(&choice) {
                    ranking.push(choice);
                }
            }
            ranking
        })
        .collect();
    let mut status = [Status::Hopeful; CANDIDATES];
    let mut winners = Vec::new();
    let mut checksum = 0u64;
    while winners.len() < SEATS {
        let (votes, quota) = settle(&ballots, &mut status);
        checksum = votes.iter().fold(checksum, |h, v| (h ^ v).wrapping_mul(0x100_0000_01b3));
        let mut hopeful: Vec<usize> = (0..CANDIDATES).filter(|&c| matches!(status[c], Status::Hopeful)).collect();
        hopeful.sort_by_key(|&c| votes[c]);
        let leader = hopeful[hopeful.len() - 1];
        if votes[leader] >= quota || hopeful.len() + winners.len() == SEATS {
            status[leader] = Status::Elected { keep: ONE };
            winners.push(leader);
        } else {
            status[hopeful[0]] = Status::Excluded;
        }
    }
    println!("elected {winners:?}");
    println!("checksum {checksum:016x}");
}
