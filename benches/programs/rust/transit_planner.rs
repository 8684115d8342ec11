// Finds the earliest arrival between stops by scanning a timetable's connections.
use std::fmt;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

const STOPS: usize = 400;
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Time(u32);
struct Connection { from: usize, to: usize, departs: Time, arrives: Time, trip: usize }

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "{:02}:{:02}", self.0 / 60, self.0 % 60) }
}

fn journey(timetable: &[Connection], from: usize, to: usize, start: Time) -> Option<Vec<&Connection>> {
    let mut reached_by: Vec<Option<&Connection>> = vec![None; STOPS];
    for c in &timetable[timetable.partition_point(|c| c.departs < start)..] {
        if reached_by[to].is_some_and(|last| last.arrives <= c.departs) {
            break;
        }
        let can_board = match reached_by[c.from] {
            Some(previous) => previous.trip == c.trip || previous.arrives.0 + 3 <= c.departs.0,
            None => c.from == from,
        };
        if can_board && c.to != from && reached_by[c.to].map_or(true, |best| c.arrives < best.arrives) {
            reached_by[c.to] = Some(c);
        }
    }
    let mut legs: Vec<_> = std::iter::successors(Some(reached_by[to]?), |c| reached_by[c.from]).collect();
    legs.reverse();
    legs.dedup_by_key(|c| c.trip);
    Some(legs)
}

fn main() {
    let (mut rng, mut timetable) = (Rng(19), Vec::new());
    for line in 0..60 {
        let route: Vec<(usize, u32)> = (0..18).map(|_| (rng.below(STOPS), 2 + rng.below(7) as u32)).collect();
        for (run, mut clock) in (300..1320).step_by(12 + rng.below(20)).enumerate() {
            for hop in route.windows(2) {
                let (departs, trip) = (Time(clock), line * 100 + run);
                clock += hop[0].1;
                timetable.push(Connection { from: hop[0].0, to: hop[1].0, departs, arrives: Time(clock), trip });
            }
        }
    }
    timetable.sort_by_key(|c| c.departs);
    let mut hash = 0u32;
    for _ in 0..4000 {
        let (from, to, start) = (rng.below(STOPS), rng.below(STOPS), Time(360 + rng.below(800) as u32));
        for leg in journey(&timetable, from, to, start).into_iter().flatten() {
            let advice = format!("{} board trip {} at stop {}", leg.departs, leg.trip, leg.from);
            hash = advice.bytes().fold(hash, |h, b| h.wrapping_mul(33) ^ u32::from(b));
        }
    }
    println!("{hash}");
}
