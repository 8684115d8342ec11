// Splits shared expenses in whole cents and settles each group's debts with few transfers.
use std::collections::{BTreeMap, BinaryHeap};

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

enum Split { Even, Shares(Vec<i64>) }
struct Expense<'a> { payer: &'a str, cents: i64, among: Vec<&'a str>, split: Split }

impl Expense<'_> {
    fn portions(&self) -> Vec<i64> {
        let weights = match &self.split {
            Split::Even => vec![1; self.among.len()],
            Split::Shares(shares) => shares.clone(),
        };
        let total: i64 = weights.iter().sum();
        let mut portions: Vec<i64> = weights.iter().map(|w| self.cents * w / total).collect();
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by_key(|&i| -(self.cents * weights[i] % total));
        let left_over = self.cents - portions.iter().sum::<i64>();
        order.iter().take(left_over as usize).for_each(|&i| portions[i] += 1);
        portions
    }
}

fn settle<'a>(balances: &BTreeMap<&'a str, i64>) -> Vec<(&'a str, &'a str, i64)> {
    let side = |sign: i64| balances.iter().map(move |(&name, b)| (b * sign, name)).filter(|e| e.0 > 0);
    let (mut creditors, mut debtors): (BinaryHeap<_>, BinaryHeap<_>) = (side(1).collect(), side(-1).collect());
    let mut transfers = Vec::new();
    while let Some(((due, to), (owed, from))) = creditors.pop().zip(debtors.pop()) {
        transfers.push((from, to, due.min(owed)));
        creditors.extend((due > owed).then_some((due - owed, to)));
        debtors.extend((owed > due).then_some((owed - due, from)));
    }
    transfers
}

fn main() {
    let (mut rng, mut moved) = (Rng(14), 0);
    for _ in 0..3000 {
        let names: Vec<String> = (0..4 + rng.below(14)).map(|i| format!("member{i}")).collect();
        let mut balances = BTreeMap::new();
        for _ in 0..70 {
            let payer = names[rng.below(names.len())].as_str();
            let among: Vec<_> = names.iter().map(String::as_str).filter(|&n| n == payer || rng.below(3) > 0).collect();
            let split = match rng.below(3) {
                0 => Split::Shares(among.iter().map(|_| 1 + rng.below(4) as i64).collect()),
                _ => Split::Even,
            };
            let expense = Expense { payer, cents: 100 + rng.below(30_000) as i64, among, split };
            *balances.entry(expense.payer).or_insert(0) += expense.cents;
            for (name, portion) in expense.among.iter().zip(expense.portions()) {
                *balances.entry(*name).or_insert(0) -= portion;
            }
        }
        moved += settle(&balances).iter().map(|(from, _, cents)| cents + from.len() as i64).sum::<i64>();
    }
    println!("{moved}");
}
