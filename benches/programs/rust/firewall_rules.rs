// Filters packets through an ordered list of rules, with a table of established flows.
use std::collections::HashSet;
use std::ops::RangeInclusive;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Packet { source: u32, port: u16, udp: bool }
trait Condition { fn holds(&self, packet: &Packet) -> bool; }
struct Subnet { base: u32, prefix: u32 }
struct Ports(RangeInclusive<u16>);
struct Udp(bool);

impl Condition for Subnet {
    fn holds(&self, p: &Packet) -> bool { (p.source ^ self.base).leading_zeros() >= self.prefix }
}
impl Condition for Ports {
    fn holds(&self, p: &Packet) -> bool { self.0.contains(&p.port) }
}
impl Condition for Udp {
    fn holds(&self, p: &Packet) -> bool { p.udp == self.0 }
}
struct Rule { conditions: Vec<Box<dyn Condition>>, allow: bool, hits: u64 }

fn random_rule(rng: &mut Rng) -> Rule {
    let subnet = Subnet { base: (rng.below(1 << 16) as u32) << 16, prefix: 3 + rng.below(6) as u32 };
    let low = rng.below(1000) as u16;
    let mut conditions: Vec<Box<dyn Condition>> = vec![Box::new(subnet), Box::new(Ports(low..=low + 300))];
    if rng.below(2) == 0 {
        conditions.insert(0, Box::new(Udp(rng.below(3) == 0)));
    }
    Rule { conditions, allow: rng.below(3) > 0, hits: 0 }
}

fn main() {
    let mut rng = Rng(8);
    let mut rules: Vec<Rule> = (0..150).map(|_| random_rule(&mut rng)).collect();
    let flows: Vec<_> = (0..20_000)
        .map(|i| Packet { source: rng.below(1 << 31) as u32 * 2, port: rng.below(1300) as u16, udp: i % 4 == 0 })
        .collect();
    let (mut established, mut passed) = (HashSet::new(), 0);
    for step in 0..300_000 {
        let packet = flows[rng.below(flows.len())];
        if established.contains(&packet) {
            passed += 1;
        } else if let Some(rule) = rules.iter_mut().find(|r| r.conditions.iter().all(|c| c.holds(&packet))) {
            rule.hits += 1;
            if rule.allow {
                established.insert(packet);
            }
        }
        if step % 50_000 == 0 {
            established.retain(|p| !p.udp);
        }
    }
    println!("{passed} {}", rules.iter().zip(1..).map(|(r, i)| r.hits * i).sum::<u64>());
}
