// Plans how to saw ordered lengths out of stock beams, comparing best-fit with knapsack patterns.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }
}

const KERF: usize = 3;

#[derive(Clone)]
struct Demand {
    length: usize,
    quantity: usize,
}

#[derive(Default, Debug)]
struct Plan {
    beams: usize,
    offcut: usize,
}

fn best_fit(order: &[Demand], stock: usize) -> Plan {
    let mut pieces: Vec<usize> = order.iter().flat_map(|d| std::iter::repeat_n(d.length + KERF, d.quantity)).collect();
    pieces.sort_by(|a, b| b.cmp(a));
    let mut remainders: Vec<usize> = Vec::new();
    for piece in pieces {
        match remainders.iter_mut().filter(|left| **left >= piece).min() {
            Some(left) => *left -= piece,
            None => remainders.push(stock - piece),
        }
    }
    Plan { beams: remainders.len(), offcut: remainders.iter().sum() }
}

/// The counts of each length that fill one beam best, favouring long pieces, which are harder to place later.
fn best_pattern(order: &[Demand], stock: usize) -> Vec<usize> {
    let mut value = vec![0u32; stock + 1];
    let mut taken = vec![vec![0u8; stock + 1]; order.len()];
    for (demand, taken) in order.iter().zip(&mut taken) {
        let size = demand.length + KERF;
        let worth = (size + size * size / (8 * stock)) as u32;
        for room in (size..=stock).rev() {
            for count in 1..=demand.quantity.min(room / size) {
                let candidate = value[room - count * size] + worth * count as u32;
                if candidate > value[room] {
                    value[room] = candidate;
                    taken[room] = count as u8;
                }
            }
        }
    }
    let mut pattern = vec![0; order.len()];
    let mut room = stock;
    for i in (0..order.len()).rev() {
        pattern[i] = usize::from(taken[i][room]);
        room -= pattern[i] * (order[i].length + KERF);
    }
    pattern
}

fn by_patterns(mut order: Vec<Demand>, stock: usize) -> Plan {
    let mut plan = Plan::default();
    while !order.is_empty() {
        let pattern = best_pattern(&order, stock);
        let repeats = order.iter().zip(&pattern).filter_map(|(d, &n)| d.quantity.checked_div(n)).min().unwrap();
        let mut used = 0;
        for (demand, count) in order.iter_mut().zip(pattern) {
            demand.quantity -= count * repeats;
            used += count * (demand.length + KERF);
        }
        plan.beams += repeats;
        plan.offcut += (stock - used) * repeats;
        order.retain(|d| d.quantity > 0);
    }
    plan
}

fn main() {
    let mut rng = Rng(127);
    let (mut saved, mut checksum) = (0, 0usize);
    for _ in 0..16 {
        let stock = [4800, 5400, 6000][rng.below(3)];
        let order: Vec<Demand> =
            (0..30).map(|_| Demand { length: 300 + rng.below(2400), quantity: 5 + rng.below(90) }).collect();
        let quick = best_fit(&order, stock);
        let careful = by_patterns(order, stock);
        saved += quick.beams as i64 - careful.beams as i64;
        checksum = checksum.wrapping_mul(8191).wrapping_add(quick.offcut * 3 + careful.offcut);
    }
    println!("patterns saved {saved} beams");
    println!("checksum {checksum:x}");
}
