// Parses a web access log and groups its requests into visits, for a range of idle timeouts.
use std::collections::HashMap;
use std::fmt::Write;

const LINES: u32 = 20_000;
const REPORTS: u32 = 64;

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

struct Request<'a> {
    client: u32,
    second: u32,
    section: &'a str,
    status: u16,
    bytes: u64,
}

fn parse_fields(text: &str, separator: char, radix: u32) -> Option<u32> {
    text.split(separator)
        .try_fold(0u32, |value, field| value.checked_mul(radix)?.checked_add(field.parse::<u8>().ok()?.into()))
}

fn parse(line: &str) -> Option<Request<'_>> {
    let mut fields = line.split_ascii_whitespace();
    let client = parse_fields(fields.next()?, '.', 256)?;
    let second = parse_fields(fields.next()?.strip_prefix('[')?.strip_suffix(']')?, ':', 60)?;
    let path = fields.nth(1)?.trim_end_matches('"');
    let section = path.split(['/', '?']).nth(1)?;
    Some(Request { client, second, section, status: fields.next()?.parse().ok()?, bytes: fields.next()?.parse().ok()? })
}

fn generate() -> String {
    let mut rng = Rng(80);
    let mut log = String::new();
    for t in (0..LINES).map(|line| line * 4) {
        let section = ["news", "shop", "search", "static", "account", "help"][rng.below(6)];
        let status = ["200", "200", "200", "200", "304", "404", "500", "-"][rng.below(8)];
        write!(log, "10.0.{}.{} [{:02}:{:02}:{:02}] ", rng.below(4), rng.below(120), t / 3600, t / 60 % 60, t % 60)
            .unwrap();
        writeln!(log, "\"GET /{section}/{}?page={}\" {status} {}", rng.below(9000), rng.below(9), rng.below(90_000))
            .unwrap();
    }
    log
}

fn main() {
    let log = generate();
    let (mut visits, mut rejected, mut checksum) = (0, 0, 0u64);
    for timeout in (1..=REPORTS).map(|n| n * 120) {
        let mut last_seen: HashMap<u32, u32> = HashMap::new();
        let mut landings: HashMap<&str, (u64, u64)> = HashMap::new();
        for line in log.lines() {
            let Some(request) = parse(line) else {
                rejected += 1;
                continue;
            };
            let previous = last_seen.insert(request.client, request.second);
            if request.status < 400 && previous.map_or(true, |t| request.second - t > timeout) {
                let (count, bytes) = landings.entry(request.section).or_default();
                *count += 1;
                *bytes += request.bytes;
                visits += 1;
            }
        }
        let mut rows: Vec<_> = landings.into_iter().collect();
        rows.sort_unstable();
        for (_, (count, bytes)) in rows {
            checksum = checksum.wrapping_mul(1_000_003).wrapping_add(count << 40 | bytes);
        }
    }
    println!("visits {visits} rejected {rejected}");
    println!("checksum {checksum:016x}");
}
