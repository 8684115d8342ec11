// Matches bank payments to open invoices: by reference, then by amount, then as a sum of several invoices.
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
struct Invoice {
    number: u32,
    cents: i64,
}

struct Payment {
    customer: u16,
    cents: i64,
    memo: String,
}

enum Match {
    Single(usize),
    Combined(Vec<usize>),
}

fn subset(open: &[Invoice], target: i64, depth: u8) -> Option<Vec<usize>> {
    if target == 0 {
        return Some(Vec::new());
    }
    let depth = depth.checked_sub(1)?;
    open.iter().enumerate().rev().filter(|(_, inv)| inv.cents <= target).find_map(|(i, inv)| {
        let mut rest = subset(&open[..i], target - inv.cents, depth)?;
        rest.push(i);
        Some(rest)
    })
}

fn find_match(open: &[Invoice], payment: &Payment) -> Option<Match> {
    let quoted = payment.memo.split_whitespace().find_map(|word| word.strip_prefix("INV")?.parse::<u32>().ok());
    quoted
        .and_then(|number| open.binary_search_by_key(&number, |inv| inv.number).ok())
        .or_else(|| open.iter().position(|inv| inv.cents == payment.cents))
        .map(Match::Single)
        .or_else(|| subset(open, payment.cents, 4).map(Match::Combined))
}

fn main() {
    let mut rng = Rng(1494);
    let mut ledger: BTreeMap<u16, Vec<Invoice>> = BTreeMap::new();
    let (mut single, mut combined, mut unmatched, mut checksum) = (0, 0, 0, 0u64);
    for number in 0..36_000 {
        let customer = rng.below(200) as u16;
        let open = ledger.entry(customer).or_default();
        open.push(Invoice { number, cents: 1000 + rng.below(900_000) as i64 });
        if open.len() < 28 {
            continue;
        }
        let first = rng.below(open.len() - 3);
        let (count, memo) = match rng.below(4) {
            0 => (1, format!("payment for INV{} thanks", open[first].number)),
            n => (n, "monthly account".to_string()),
        };
        let fee = if rng.below(10) == 0 { 250 } else { 0 };
        let cents = open[first..first + count].iter().map(|inv| inv.cents).sum::<i64>() - fee;
        let payment = Payment { customer, cents, memo };
        match find_match(open, &payment) {
            Some(Match::Single(i)) => {
                single += 1;
                checksum = checksum.rotate_left(5) ^ u64::from(open.remove(i).number);
            }
            Some(Match::Combined(indices)) => {
                combined += 1;
                for &i in indices.iter().rev() {
                    checksum = checksum.wrapping_add(open.remove(i).cents as u64 * u64::from(payment.customer));
                }
            }
            None => unmatched += 1,
        }
    }
    println!("single {single}, combined {combined}, unmatched {unmatched}\nchecksum {checksum:016x}");
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
