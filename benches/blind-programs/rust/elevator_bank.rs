// Simulates a bank of elevators second by second and compares two dispatch policies.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

const FLOORS: usize = 32;

struct Rider {
    from: i32,
    to: i32,
    called_at: u64,
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Moving(i32),
    DoorsOpen(u8),
}

#[derive(Default)]
struct Car {
    floor: i32,
    state: State,
    waiting: Vec<Rider>,
    aboard: Vec<Rider>,
}

trait Dispatcher {
    fn cost(&self, car: &Car, rider: &Rider) -> i32;
}

struct LeastBusy;
struct Estimate {
    stop_penalty: i32,
}

impl Dispatcher for LeastBusy {
    fn cost(&self, car: &Car, _: &Rider) -> i32 {
        car.stops().count() as i32
    }
}

impl Dispatcher for Estimate {
    fn cost(&self, car: &Car, rider: &Rider) -> i32 {
        let gap = rider.from - car.floor;
        let detour = if matches!(car.state, State::Moving(step) if step * gap < 0) { 20 } else { 0 };
        gap.abs() + detour + car.stops().filter(|&f| f != rider.from).count() as i32 * self.stop_penalty
    }
}

impl Car {
    fn stops(&self) -> impl Iterator<Item = i32> + '_ {
        self.waiting.iter().map(|r| r.from).chain(self.aboard.iter().map(|r| r.to))
    }

    fn tick(&mut self, now: u64, journeys: &mut [u64]) {
        let floor = self.floor;
        self.state = match self.state {
            State::DoorsOpen(left) if left > 0 => State::DoorsOpen(left - 1),
            _ if self.stops().any(|f| f == floor) => {
                for rider in self.aboard.iter().filter(|r| r.to == floor) {
                    journeys[((now - rider.called_at) as usize).min(journeys.len() - 1)] += 1;
                }
                self.aboard.retain(|r| r.to != floor);
                while let Some(i) = self.waiting.iter().position(|r| r.from == floor) {
                    self.aboard.push(self.waiting.swap_remove(i));
                }
                State::DoorsOpen(4)
            }
            State::Moving(step) if self.stops().any(|f| (f - floor) * step > 0) => {
                self.floor += step;
                State::Moving(step)
            }
            _ => self
                .stops()
                .min_by_key(|f| (f - floor).abs())
                .map_or(State::Idle, |f| State::Moving((f - floor).signum())),
        };
    }
}

fn main() {
    let policies: [Box<dyn Dispatcher>; 2] = [Box::new(LeastBusy), Box::new(Estimate { stop_penalty: 5 })];
    for (number, policy) in policies.iter().enumerate() {
        let mut rng = Rng(41);
        let mut cars: Vec<Car> = (0..6).map(|_| Car::default()).collect();
        let mut journeys = vec![0; 600];
        for now in 0..900_000 {
            if rng.below(100) < 40 {
                let upper = 1 + rng.below(FLOORS - 1) as i32;
                let (from, to) = if rng.below(2) == 0 { (0, upper) } else { (upper, 0) };
                let rider = Rider { from, to, called_at: now };
                cars.iter_mut().min_by_key(|car| policy.cost(car, &rider)).unwrap().waiting.push(rider);
            }
            cars.iter_mut().for_each(|car| car.tick(now, &mut journeys));
        }
        let checksum: u64 = journeys.iter().zip(0..).map(|(count, seconds)| count * seconds).sum();
        println!("policy {number}: {} riders, checksum {checksum}", journeys.iter().sum::<u64>());
    }
}
