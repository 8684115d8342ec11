// Parses cron schedules and forecasts how many jobs run at once in each minute of the coming years.
use std::{num::ParseIntError, str::FromStr};

struct Field(u64);

impl Field {
    fn parse(text: &str, min: u8, max: u8) -> Result<Self, ParseIntError> {
        let mask = text.split(',').try_fold(0, |mask, part| {
            let (range, step) = part.split_once('/').unwrap_or((part, "1"));
            let (low, high) = match range.split_once('-') {
                _ if range == "*" => (min, max),
                Some((low, high)) => (low.parse()?, high.parse()?),
                None => (range.parse()?, range.parse()?),
            };
            Ok((low..=high.min(max)).step_by(step.parse()?).fold(mask, |mask, bit| mask | 1u64 << bit))
        })?;
        Ok(Field(mask))
    }

    fn has(&self, value: u8) -> bool {
        self.0 >> value & 1 == 1
    }

    fn values(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.0), |&rest| Some(rest & rest.wrapping_sub(1)))
            .take_while(|&rest| rest != 0)
            .map(|rest| rest.trailing_zeros() as usize)
    }
}

struct Schedule([Field; 5]);

impl FromStr for Schedule {
    type Err = ParseIntError;

    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let mut words = line.split(' ');
        let mut field = |min, max| Field::parse(words.next().unwrap_or(""), min, max);
        Ok(Schedule([field(0, 59)?, field(0, 23)?, field(1, 31)?, field(1, 12)?, field(0, 6)?]))
    }
}

fn days_in(year: u32, month: u8) -> u8 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

fn main() -> Result<(), ParseIntError> {
    let mut rng = Rng(1975);
    let mut jobs = Vec::new();
    for _ in 0..1200 {
        let fields = [59, 23, 28, 12, 6].map(|max| match rng.below(6) {
            0 => format!("*/{}", 2 + rng.below(max / 2)),
            1 => format!("{},{}", 1 + rng.below(max), 1 + rng.below(max)),
            2 => format!("{}-{max}/2", 1 + rng.below(max)),
            _ if max == 59 => rng.below(60).to_string(),
            _ => "*".to_string(),
        });
        jobs.push((fields.join(" ").parse::<Schedule>()?, 1 + rng.below(25) as usize));
    }
    let dates = (2024..2032).flat_map(|y| (1..=12).flat_map(move |m| (1..=days_in(y, m)).map(move |d| (m, d))));
    let (mut peak, mut crowded, mut checksum) = (0, 0, 0u64);
    for ((month, day), weekday) in dates.zip((0..7).cycle().skip(1)) {
        let mut running = [0u16; 1440];
        for (Schedule([minutes, hours, days, months, weekdays]), length) in &jobs {
            if days.has(day) && months.has(month) && weekdays.has(weekday) {
                for start in hours.values().flat_map(|h| minutes.values().map(move |m| h * 60 + m)) {
                    running.iter_mut().skip(start).take(*length).for_each(|count| *count += 1);
                }
            }
        }
        peak = running.iter().copied().fold(peak, Ord::max);
        crowded += running.iter().filter(|&&count| count > 200).count();
        checksum = checksum.rotate_left(7) ^ running.iter().map(|&count| u64::from(count)).sum::<u64>();
    }
    println!("peak {peak}\ncrowded minutes {crowded}\nchecksum {checksum:016x}");
    Ok(())
}

struct Rng(u32);

impl Rng {
    fn below(&mut self, n: u32) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0 % n
    }
}
