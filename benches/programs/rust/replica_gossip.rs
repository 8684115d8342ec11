// Replicates a key-value map between nodes by gossip, keeping concurrent writes by vector clock.
use std::cmp::Ordering;
use std::collections::BTreeMap;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

const NODES: usize = 12;
#[derive(Clone, Default, PartialEq)]
struct Clock([u32; NODES]);
#[derive(Clone)]
struct Version { clock: Clock, value: usize }
#[derive(Default)]
struct Replica { entries: BTreeMap<usize, Vec<Version>> }

impl PartialOrd for Clock {
    fn partial_cmp(&self, other: &Clock) -> Option<Ordering> {
        self.0.iter().zip(&other.0).try_fold(Ordering::Equal, |so_far, (a, b)| match (so_far, a.cmp(b)) {
            (Ordering::Equal, order) | (order, Ordering::Equal) => Some(order),
            (x, y) => (x == y).then_some(x),
        })
    }
}

impl Replica {
    fn write(&mut self, node: usize, key: usize, value: usize) {
        let versions = self.entries.entry(key).or_default();
        let mut clock = versions.drain(..).fold(Clock::default(), |merged, v| {
            Clock(std::array::from_fn(|i| merged.0[i].max(v.clock.0[i])))
        });
        clock.0[node] += 1;
        versions.push(Version { clock, value });
    }
    fn receive(&mut self, key: usize, incoming: Version) -> bool {
        let versions = self.entries.entry(key).or_default();
        if versions.iter().any(|v| v.clock >= incoming.clock) {
            return false;
        }
        versions.retain(|v| v.clock.partial_cmp(&incoming.clock).is_none());
        versions.push(incoming);
        true
    }
}

fn main() {
    let (mut rng, mut accepted) = (Rng(17), 0);
    let mut replicas: [Replica; NODES] = Default::default();
    for step in 0..27_000 {
        let (node, key) = (rng.below(NODES), rng.below(400));
        replicas[node].write(node, key, step);
        let page = replicas[node].entries.range(key.saturating_sub(20)..key + 20);
        let message: Vec<_> = page.flat_map(|(&k, versions)| versions.iter().map(move |v| (k, v.clone()))).collect();
        let peer = &mut replicas[rng.below(NODES)];
        accepted += message.into_iter().map(|(k, v)| usize::from(peer.receive(k, v))).sum::<usize>();
    }
    let values: usize = replicas.iter().flat_map(|r| r.entries.values().flatten()).map(|v| v.value).sum();
    println!("{accepted} {values}");
}
