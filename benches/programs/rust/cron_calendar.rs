// Parses cron schedules and counts when they fire over several years.
use std::{num::ParseIntError, str::FromStr};

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

struct Schedule { fields: Vec<Vec<u32>> }
#[derive(Clone, Copy)]
struct Date { year: u32, month: u32, day: u32, weekday: u32 }

fn parse_field(text: &str, (min, max): (u32, u32)) -> Result<Vec<u32>, ParseIntError> {
    let mut values = Vec::new();
    for part in text.split(',') {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let (low, high) = match range.split_once('-') {
            Some((low, high)) => (low.parse()?, high.parse()?),
            None if range == "*" => (min, max),
            None => (range.parse()?, range.parse()?),
        };
        values.extend((low..=high).step_by(step.parse()?));
    }
    values.sort();
    values.dedup();
    Ok(values)
}

impl FromStr for Schedule {
    type Err = ParseIntError;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let fields = text.split(' ').zip([(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)]);
        Ok(Schedule { fields: fields.map(|(f, limits)| parse_field(f, limits)).collect::<Result<_, _>>()? })
    }
}

fn tomorrow(d: &Date) -> Option<Date> {
    let length = match d.month { 2 => 28 + u32::from(d.year % 4 == 0), 4 | 6 | 9 | 11 => 30, _ => 31 };
    let next = Date { day: d.day + 1, weekday: (d.weekday + 1) % 7, ..*d };
    match (d.day < length, d.month) {
        (true, _) => Some(next),
        (_, 12) => (d.year < 2027).then_some(Date { year: d.year + 1, month: 1, day: 1, ..next }),
        _ => Some(Date { month: d.month + 1, day: 1, ..next }),
    }
}

fn main() {
    let (mut rng, mut load) = (Rng(13), vec![0u32; 1440]);
    for _ in 0..5000 {
        let days = ["* * *", "1,15 * *", "* 3-10 1-5", "*/2 */3 *", "* * 0,6", "L * *"][rng.below(6)];
        let text = format!("{}-59/{} */{} {days}", rng.below(20), 10 + rng.below(30), 1 + rng.below(12));
        let Ok(Schedule { fields }) = text.parse() else { continue };
        let dates = std::iter::successors(Some(Date { year: 2024, month: 1, day: 1, weekday: 1 }), tomorrow);
        for _ in dates.filter(|d| [d.day, d.month, d.weekday].iter().zip(&fields[2..]).all(|(v, f)| f.contains(v))) {
            for minute in fields[1].iter().flat_map(|h| fields[0].iter().map(move |m| h * 60 + m)) {
                load[minute as usize] += 1;
            }
        }
    }
    println!("{:?}", load.iter().zip(0..).max().unwrap());
}
