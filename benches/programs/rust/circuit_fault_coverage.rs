// Measures how many stuck-at faults of a gate netlist random test patterns detect, 64 patterns at a time.
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const INPUTS: usize = 128;
const NETS: usize = 5000;
const BATCHES: usize = 8;

fn random(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

#[derive(Clone, Copy)]
enum Gate {
    Nand(usize, usize),
    Nor(usize, usize),
    Xor(usize, usize),
    Mux(usize, usize, usize),
    Not(usize),
}

impl Gate {
    fn output(self, nets: &[u64]) -> u64 {
        match self {
            Gate::Nand(a, b) => !(nets[a] & nets[b]),
            Gate::Nor(a, b) => !(nets[a] | nets[b]),
            Gate::Xor(a, b) => nets[a] ^ nets[b],
            Gate::Mux(select, a, b) => nets[select] & nets[a] | !nets[select] & nets[b],
            Gate::Not(a) => !nets[a],
        }
    }
}

struct Circuit {
    gates: Vec<Gate>,
    fanout: Vec<Vec<usize>>,
}

impl Circuit {
    fn generate(seed: &mut u32) -> Circuit {
        let mut circuit = Circuit { gates: Vec::new(), fanout: vec![Vec::new(); NETS] };
        for net in INPUTS..NETS {
            let kind = random(seed) % 8;
            let mut pin = || {
                let source = net - 1 - random(seed) as usize % net.min(500);
                circuit.fanout[source].push(net);
                source
            };
            let gate = match kind {
                0..=2 => Gate::Nand(pin(), pin()),
                3 | 4 => Gate::Nor(pin(), pin()),
                5 => Gate::Xor(pin(), pin()),
                6 => Gate::Mux(pin(), pin(), pin()),
                _ => Gate::Not(pin()),
            };
            circuit.gates.push(gate);
        }
        circuit
    }

    fn detecting_patterns(&self, nets: &mut [u64], site: usize, stuck: u64) -> u64 {
        let mut pending = BinaryHeap::from([Reverse(site)]);
        let (mut undo, mut detected) = (Vec::new(), 0);
        while let Some(Reverse(net)) = pending.pop() {
            let value = if net == site { stuck } else { self.gates[net - INPUTS].output(nets) };
            if value == nets[net] {
                continue;
            }
            // A net that drives no gate is a primary output.
            if self.fanout[net].is_empty() {
                detected |= value ^ nets[net];
            }
            undo.push((net, std::mem::replace(&mut nets[net], value)));
            pending.extend(self.fanout[net].iter().copied().map(Reverse));
        }
        for (net, value) in undo {
            nets[net] = value;
        }
        detected
    }
}

fn main() {
    let mut seed = 7400;
    let circuit = Circuit::generate(&mut seed);
    let mut faults: Vec<(usize, u64)> = (0..NETS).flat_map(|net| [(net, 0), (net, u64::MAX)]).collect();
    let mut checksum = 0u64;
    for _ in 0..BATCHES {
        let mut nets: Vec<u64> =
            (0..INPUTS).map(|_| u64::from(random(&mut seed)) << 32 | u64::from(random(&mut seed))).collect();
        for gate in &circuit.gates {
            nets.push(gate.output(&nets));
        }
        faults.retain(|&(site, stuck)| {
            let patterns = circuit.detecting_patterns(&mut nets, site, stuck);
            checksum = checksum.wrapping_mul(31).wrapping_add(patterns);
            patterns == 0
        });
    }
    println!("undetected {} of {}", faults.len(), 2 * NETS);
    println!("checksum {checksum:016x}");
}
