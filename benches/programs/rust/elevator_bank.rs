// Simulates a bank of lifts that serve random calls and sums the passengers' journey times.
use std::collections::VecDeque;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

const FLOORS: usize = 30;
struct Passenger { target: usize, called: usize }
#[derive(Clone, Copy)]
enum State { Idle, Moving(usize), DoorsOpen(u8) }
struct Lift { floor: usize, state: State, riders: Vec<Passenger> }

impl Lift {
    fn tick(&mut self, now: usize, halls: &mut [VecDeque<Passenger>], times: &mut Vec<usize>) {
        self.state = match self.state {
            State::Idle => {
                let calls = halls.iter().enumerate().filter_map(|(f, q)| q.front().map(|p| (p.called, f)));
                let nearest = self.riders.iter().map(|p| p.target).min_by_key(|t| t.abs_diff(self.floor));
                nearest.or_else(|| calls.min().map(|(_, f)| f)).map_or(State::Idle, State::Moving)
            }
            State::Moving(goal) if goal == self.floor => State::DoorsOpen(2),
            State::Moving(goal) => {
                self.floor = if goal > self.floor { self.floor + 1 } else { self.floor - 1 };
                let pick_up = self.riders.len() < 8 && !halls[self.floor].is_empty();
                if pick_up { State::DoorsOpen(2) } else { State::Moving(goal) }
            }
            State::DoorsOpen(0) => {
                let (leaving, staying): (Vec<_>, _) = self.riders.drain(..).partition(|p| p.target == self.floor);
                times.extend(leaving.iter().map(|p| now - p.called));
                self.riders = staying;
                let boarding = halls[self.floor].len().min(8 - self.riders.len());
                self.riders.extend(halls[self.floor].drain(..boarding));
                State::Idle
            }
            State::DoorsOpen(left) => State::DoorsOpen(left - 1),
        };
    }
}

fn main() {
    let mut rng = Rng(6);
    let mut halls: Vec<VecDeque<Passenger>> = (0..FLOORS).map(|_| VecDeque::new()).collect();
    let mut lifts: Vec<_> = (0..6).map(|i| Lift { floor: i * 5, state: State::Idle, riders: vec![] }).collect();
    let mut times = Vec::new();
    for now in 0..1_200_000 {
        if rng.below(10) < 3 {
            let from = rng.below(2) * rng.below(FLOORS);
            halls[from].push_back(Passenger { target: (from + 1 + rng.below(FLOORS - 1)) % FLOORS, called: now });
        }
        lifts.iter_mut().for_each(|lift| lift.tick(now, &mut halls, &mut times));
    }
    times.sort_unstable();
    println!("{} {}", times.iter().sum::<usize>(), times[times.len() * 99 / 100]);
}
