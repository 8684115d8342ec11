// Parses semicolon-separated sensor readings and keeps statistics per station.
use std::collections::BTreeMap;

const ROUNDS: usize = 160;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

struct Stats {
    low: i32,
    high: i32,
    sum: i64,
    count: i64,
}

fn parse(line: &str) -> Option<(&str, u32, i32)> {
    let mut fields = line.split(';');
    let (station, hour) = (fields.next()?, fields.next()?.parse().ok()?);
    let (whole, tenths) = fields.next()?.trim().split_once('.')?;
    Some((station, hour, whole.parse::<i32>().ok()? * 10 + tenths.parse::<i32>().ok()?))
}

fn main() {
    let mut seed = 15;
    let mut text = String::new();
    for _ in 0..5000 {
        let [station, hour, value] = [40, 24, 3200].map(|n| below(&mut seed, n));
        text += &format!("st{station};{hour}; {}.{}\n", value / 10, value % 10);
    }
    let mut total = 0;
    for round in 0..ROUNDS {
        let mut stations = BTreeMap::new();
        for (station, _, value) in text.lines().filter_map(parse).filter(|row| row.1 as usize % 4 == round % 4) {
            let stats = stations.entry(station).or_insert(Stats { low: value, high: value, sum: 0, count: 0 });
            stats.low = stats.low.min(value);
            stats.high = stats.high.max(value);
            stats.sum += i64::from(value);
            stats.count += 1;
        }
        total += stations.values().map(|s| s.sum / s.count + i64::from(s.high - s.low)).sum::<i64>();
    }
    println!("{total}");
}
