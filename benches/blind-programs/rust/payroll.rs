// Turns clock punches into weekly pay, with night premiums, overtime and progressive withholding.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone, Copy)]
enum Contract {
    Hourly { cents: i64 },
    Salaried { weekly_cents: i64 },
    Agency { cents: i64, fee_percent: i64 },
}

struct Shift {
    start: u32,
    end: u32,
}

struct Employee {
    department: usize,
    contract: Contract,
    shifts: Vec<Shift>,
}

const DAY: u32 = 24 * 60;
const BRACKETS: [(i64, i64); 4] = [(25_000, 0), (80_000, 12), (160_000, 24), (i64::MAX, 37)];

impl Shift {
    fn rounded(&self, step: u32) -> Shift {
        let round = |minute: u32| (minute + step / 2) / step * step;
        Shift { start: round(self.start), end: round(self.end) }
    }

    fn night_minutes(&self) -> u32 {
        (self.start / DAY..=self.end / DAY)
            .flat_map(|day| [(day * DAY, day * DAY + 360), (day * DAY + 1320, (day + 1) * DAY)])
            .map(|(from, to)| self.end.min(to).saturating_sub(self.start.max(from)))
            .sum()
    }
}

fn gross_pay(employee: &Employee, step: u32, night_percent: i64) -> i64 {
    let (mut worked, mut night) = (0, 0);
    for shift in employee.shifts.iter().map(|s| s.rounded(step)) {
        let length = i64::from(shift.end - shift.start);
        worked += if length > 360 { length - 30 } else { length };
        night += i64::from(shift.night_minutes());
    }
    let overtime = (worked - 40 * 60).max(0);
    match employee.contract {
        Contract::Hourly { cents } => cents * (worked * 100 + overtime * 50 + night * night_percent) / 6000,
        Contract::Salaried { weekly_cents } => weekly_cents,
        Contract::Agency { cents, fee_percent } => cents * worked * (100 + fee_percent) / 6000,
    }
}

fn withholding(gross: i64) -> i64 {
    let (mut tax, mut floor) = (0, 0);
    for &(ceiling, percent) in &BRACKETS {
        if gross <= floor {
            break;
        }
        tax += (gross.min(ceiling) - floor) * percent / 100;
        floor = ceiling;
    }
    tax
}

fn main() {
    let mut rng = Rng(11);
    let staff: Vec<Employee> = (0..20_000)
        .map(|_| {
            let cents = 1500 + rng.below(3000) as i64;
            let contract = match rng.below(10) {
                0 | 1 => Contract::Salaried { weekly_cents: cents * 45 },
                2 => Contract::Agency { cents, fee_percent: 10 + rng.below(20) as i64 },
                _ => Contract::Hourly { cents },
            };
            let shifts = (0..3 + rng.below(4) as u32)
                .map(|day| {
                    let start = day * DAY + rng.below(1400) as u32;
                    Shift { start, end: start + 240 + rng.below(420) as u32 }
                })
                .collect();
            Employee { department: rng.below(12), contract, shifts }
        })
        .collect();
    for step in [1, 5, 6, 15] {
        let mut net = [0i64; 12];
        for night_percent in 5..40 {
            for employee in &staff {
                let gross = gross_pay(employee, step, night_percent);
                net[employee.department] += gross - withholding(gross);
            }
        }
        let checksum = net.iter().fold(0i64, |h, &n| h.wrapping_mul(31).wrapping_add(n));
        println!("rounding {step}: net {} checksum {checksum:x}", net.iter().sum::<i64>());
    }
}
