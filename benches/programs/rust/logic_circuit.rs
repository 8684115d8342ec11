// Simulates a random gate-level circuit with three-valued logic, driven by changes.
use std::collections::BTreeSet;
use std::ops::Not;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level { Low, Unknown, High }
#[derive(Clone, Copy)]
enum Kind { And, Or, Nand, Xor }
struct Gate { kind: Kind, inputs: Vec<usize> }

impl Not for Level {
    type Output = Level;
    fn not(self) -> Level {
        match self { Level::Low => Level::High, Level::High => Level::Low, Level::Unknown => Level::Unknown }
    }
}

impl Gate {
    fn evaluate(&self, nets: &[Level]) -> Level {
        let inputs = self.inputs.iter().map(|&net| nets[net]);
        match self.kind {
            Kind::And => inputs.min().unwrap(),
            Kind::Or => inputs.max().unwrap(),
            Kind::Nand => !inputs.min().unwrap(),
            Kind::Xor => inputs.fold(Level::Low, |a, b| a.min(!b).max(b.min(!a))),
        }
    }
}

fn main() {
    const PINS: usize = 64;
    let mut rng = Rng(15);
    let mut nets = vec![Level::Unknown; PINS + 2000];
    let mut fanout = vec![Vec::new(); nets.len()];
    let mut gates = Vec::new();
    for id in 0..nets.len() - PINS {
        let inputs: Vec<_> = (0..2 + rng.below(2)).map(|_| id + rng.below(PINS)).collect();
        inputs.iter().for_each(|&net| fanout[net].push(id));
        gates.push(Gate { kind: [Kind::And, Kind::Or, Kind::Nand, Kind::Xor][rng.below(4)], inputs });
    }
    let (mut toggles, mut dirty) = (0u64, BTreeSet::<usize>::new());
    for _ in 0..6000 {
        for _ in 0..4 {
            let pin = rng.below(PINS);
            nets[pin] = if rng.below(2) == 0 { Level::Low } else { Level::High };
            dirty.extend(&fanout[pin]);
        }
        while let Some(id) = dirty.pop_first() {
            let level = gates[id].evaluate(&nets);
            if std::mem::replace(&mut nets[PINS + id], level) != level {
                toggles += 1;
                dirty.extend(&fanout[PINS + id]);
            }
        }
    }
    println!("{toggles} {}", nets.iter().filter(|&&l| l == Level::High).count());
}
