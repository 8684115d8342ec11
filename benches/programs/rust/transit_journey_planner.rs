// Finds earliest arrivals and counts the legs of journeys by scanning a day's bus timetable.
const STOPS: usize = 1500;
const QUERIES: usize = 2600;
const CHANGE_SECONDS: u32 = 120;

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

struct Connection {
    from: u16,
    to: u16,
    departs: u32,
    arrives: u32,
    trip: usize,
}

struct Timetable {
    connections: Vec<Connection>,
    footpaths: Vec<Vec<(u16, u32)>>,
    trips: usize,
}

#[derive(Clone, Copy)]
struct Arrival {
    time: u32,
    legs: u8,
}

impl Timetable {
    fn generate(rng: &mut Rng) -> Self {
        let (mut connections, mut trips) = (Vec::new(), 0);
        for _ in 0..140 {
            let route: Vec<(u16, u32)> =
                (0..20).map(|_| (rng.below(STOPS) as u16, 90 + rng.below(300) as u32)).collect();
            for mut clock in (18_000..82_000).step_by(600 + rng.below(1200)) {
                for hop in route.windows(2) {
                    let arrives = clock + hop[0].1;
                    connections.push(Connection { from: hop[0].0, to: hop[1].0, departs: clock, arrives, trip: trips });
                    clock = arrives + 20;
                }
                trips += 1;
            }
        }
        connections.sort_by_key(|c| c.departs);
        let footpaths = (0..STOPS)
            .map(|s| (0..rng.below(4)).map(|k| (((s + k + 1) % STOPS) as u16, 200 * (k as u32 + 1))).collect())
            .collect();
        Timetable { connections, footpaths, trips }
    }

    fn plan(&self, origin: usize, target: usize, start: u32) -> Option<Arrival> {
        let mut best: Vec<Option<Arrival>> = vec![None; STOPS];
        let mut boarded: Vec<Option<u8>> = vec![None; self.trips];
        best[origin] = Some(Arrival { time: start, legs: 0 });
        let first = self.connections.partition_point(|c| c.departs < start);
        for c in &self.connections[first..] {
            if best[target].is_some_and(|a| a.time <= c.departs) {
                break;
            }
            let board = || best[c.from as usize].filter(|a| a.time + CHANGE_SECONDS <= c.departs).map(|a| a.legs + 1);
            let Some(legs) = boarded[c.trip].or_else(board) else { continue };
            boarded[c.trip] = Some(legs);
            for &(stop, walk) in [(c.to, 0)].iter().chain(&self.footpaths[c.to as usize]) {
                let slot = &mut best[stop as usize];
                if slot.map_or(true, |a| c.arrives + walk < a.time) {
                    *slot = Some(Arrival { time: c.arrives + walk, legs });
                }
            }
        }
        best[target]
    }
}

fn main() {
    let mut rng = Rng(8);
    let timetable = Timetable::generate(&mut rng);
    let (mut found, mut legs, mut checksum) = (0, 0, 0u64);
    for _ in 0..QUERIES {
        if let Some(arrival) = timetable.plan(rng.below(STOPS), rng.below(STOPS), 20_000 + rng.below(50_000) as u32) {
            found += 1;
            legs += u32::from(arrival.legs);
            checksum = checksum.wrapping_mul(8191).wrapping_add(arrival.time.into());
        }
    }
    println!("journeys {found} legs {legs}");
    println!("checksum {checksum:016x}");
}
