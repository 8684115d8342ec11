// Measures how many stuck-at faults in a random logic circuit are exposed by random test patterns.
use std::ops::{BitAnd, BitOr, BitXor, Not};

const INPUTS: usize = 48;
const NETS: usize = 1300;

#[derive(Clone, Copy)]
enum Gate {
    Nand(u16, u16),
    Nor(u16, u16),
    Xor(u16, u16),
    Invert(u16),
    Mux { select: u16, low: u16, high: u16 },
}

impl Gate {
    fn eval<W>(self, nets: &[W]) -> W
    where
        W: Copy + BitAnd<Output = W> + BitOr<Output = W> + BitXor<Output = W> + Not<Output = W>,
    {
        let net = |id: u16| nets[usize::from(id)];
        match self {
            Gate::Nand(a, b) => !(net(a) & net(b)),
            Gate::Nor(a, b) => !(net(a) | net(b)),
            Gate::Xor(a, b) => net(a) ^ net(b),
            Gate::Invert(a) => !net(a),
            Gate::Mux { select, low, high } => net(select) & net(high) | !net(select) & net(low),
        }
    }
}

struct Fault {
    net: usize,
    stuck_high: bool,
}

fn propagate(gates: &[Gate], nets: &mut Vec<u32>) {
    for gate in &gates[nets.len() - INPUTS..] {
        nets.push(gate.eval(nets));
    }
}

fn detecting_patterns(gates: &[Gate], good: &[u32], fault: &Fault, scratch: &mut Vec<u32>) -> u32 {
    scratch.clear();
    scratch.extend_from_slice(&good[..fault.net]);
    scratch.push(if fault.stuck_high { u32::MAX } else { 0 });
    propagate(gates, scratch);
    good.iter().zip(scratch.iter()).rev().take(64).fold(0, |seen, (a, b)| seen | (a ^ b))
}

fn main() {
    let mut rng = Rng(1966);
    let gates: Vec<Gate> = (INPUTS..NETS)
        .map(|net| {
            let [a, b, c] = [(); 3].map(|()| (net - 1 - rng.below(net.min(120))) as u16);
            match rng.below(10) {
                0..=3 => Gate::Nand(a, b),
                4 | 5 => Gate::Nor(a, b),
                6 | 7 => Gate::Xor(a, b),
                8 => Gate::Invert(a),
                _ => Gate::Mux { select: a, low: b, high: c },
            }
        })
        .collect();
    let mut faults: Vec<Fault> =
        (INPUTS..NETS).flat_map(|net| [false, true].map(|stuck_high| Fault { net, stuck_high })).collect();
    let total = faults.len();
    let (mut scratch, mut checksum) = (Vec::new(), 0u64);
    for _ in 0..280 {
        let mut good: Vec<u32> = (0..INPUTS).map(|_| (rng.below(65536) << 16 | rng.below(65536)) as u32).collect();
        propagate(&gates, &mut good);
        faults.retain(|fault| {
            let patterns = detecting_patterns(&gates, &good, fault, &mut scratch);
            checksum += u64::from(patterns.count_ones()) * fault.net as u64;
            patterns == 0
        });
    }
    println!("detected {} of {total}\nchecksum {checksum}", total - faults.len());
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
