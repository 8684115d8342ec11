// Projects a mortgage pool's monthly cash, in cents, through a tranche waterfall under random rate paths.
const LOANS: usize = 1000;
const SCENARIOS: usize = 120;
const MONTHS: i64 = 360;

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone, Copy)]
enum Rate {
    Fixed(i64),
    Floating { margin: i64, cap: i64 },
}

#[derive(Clone)]
struct Loan {
    balance: i64,
    rate: Rate,
    months_left: i64,
    risk: i64,
}

#[derive(Default)]
struct Cash {
    interest: i64,
    principal: i64,
    loss: i64,
}

fn monthly(amount: i64, basis_points: i64) -> i64 {
    (amount * basis_points + 60_000) / 120_000
}

impl Loan {
    fn collect(&mut self, market: i64, cash: &mut Cash) {
        let rate = match self.rate {
            Rate::Fixed(rate) => rate,
            Rate::Floating { margin, cap } => (market + margin).min(cap),
        };
        let defaulted = monthly(self.balance, self.risk + (rate - 700).max(0));
        self.balance -= defaulted;
        let scheduled = self.balance / self.months_left;
        let prepaid = monthly(self.balance - scheduled, (400 + 6 * (rate - market)).clamp(200, 4000));
        let recovered = defaulted * 3 / 5;
        cash.interest += monthly(self.balance, rate);
        cash.principal += scheduled + prepaid + recovered;
        cash.loss += defaulted - recovered;
        self.balance -= scheduled + prepaid;
        self.months_left -= 1;
    }
}

struct Tranche {
    balance: i64,
    coupon: i64,
    received: i64,
}

fn waterfall(tranches: &mut [Tranche], mut cash: Cash) {
    for tranche in tranches.iter_mut() {
        let interest = monthly(tranche.balance, tranche.coupon).min(cash.interest);
        let principal = tranche.balance.min(cash.principal);
        cash.interest -= interest;
        cash.principal -= principal;
        tranche.balance -= principal;
        tranche.received += interest + principal;
    }
    for tranche in tranches.iter_mut().rev() {
        let written_off = tranche.balance.min(cash.loss);
        tranche.balance -= written_off;
        cash.loss -= written_off;
    }
}

fn main() {
    let mut rng = Rng(2008);
    let mut draw = |n: usize| rng.below(n) as i64;
    let pool: Vec<Loan> = (0..LOANS)
        .map(|_| {
            let rate = if draw(3) == 0 {
                Rate::Floating { margin: 150 + draw(200), cap: 1100 }
            } else {
                Rate::Fixed(350 + draw(400))
            };
            Loan { balance: 5_000_000 + draw(60_000_000), rate, months_left: MONTHS - draw(240), risk: 20 + draw(150) }
        })
        .collect();
    let face: i64 = pool.iter().map(|loan| loan.balance).sum();
    let (mut totals, mut checksum) = ([0; 4], 0u64);
    for _ in 0..SCENARIOS {
        let mut loans = pool.clone();
        let mut tranches = [(70, 380), (15, 470), (10, 600), (5, 950)].map(|(share, coupon)| Tranche {
            balance: face * share / 100,
            coupon,
            received: 0,
        });
        let mut market = 450;
        for _ in 0..MONTHS {
            market = (market + draw(51) - 25 + (450 - market) / 40).max(0);
            let mut cash = Cash::default();
            loans.retain_mut(|loan| {
                loan.collect(market, &mut cash);
                loan.months_left > 0
            });
            waterfall(&mut tranches, cash);
        }
        for (total, tranche) in totals.iter_mut().zip(&tranches) {
            *total += tranche.received;
            checksum = checksum.wrapping_mul(10_007).wrapping_add(tranche.received as u64);
        }
    }
    println!("mean receipts {:?}", totals.map(|total| total / SCENARIOS as i64));
    println!("checksum {checksum:016x}");
}
