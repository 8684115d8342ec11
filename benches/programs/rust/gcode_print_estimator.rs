// Parses G-code and estimates the print time with a look-ahead motion planner for several printer profiles.
enum Command {
    Move { target: [Option<f64>; 2], feed: Option<f64> },
    Home,
    Other,
}

#[derive(Debug)]
enum ParseError {
    BadNumber,
    UnknownAxis,
}

fn parse(line: &str) -> Result<Command, ParseError> {
    let mut words = line.split(';').next().unwrap_or_default().split_ascii_whitespace();
    match words.next() {
        Some("G0" | "G1") => {}
        Some("G28") => return Ok(Command::Home),
        _ => return Ok(Command::Other),
    }
    let (mut target, mut feed) = ([None; 2], None);
    for (letter, digits) in words.map(|word| word.split_at(1)) {
        let value = Some(digits.parse().map_err(|_| ParseError::BadNumber)?);
        match letter {
            "X" => target[0] = value,
            "Y" => target[1] = value,
            "F" => feed = value,
            _ => return Err(ParseError::UnknownAxis),
        }
    }
    Ok(Command::Move { target, feed })
}

struct Segment {
    direction: [f64; 2],
    length: f64,
    speed: f64,
}

fn segments(program: &str) -> Result<Vec<Segment>, ParseError> {
    let (mut at, mut speed, mut path) = ([0.0; 2], 50.0, Vec::new());
    for command in program.lines().map(parse) {
        let to = match command? {
            Command::Move { target, feed } => {
                speed = feed.map_or(speed, |per_minute| per_minute / 60.0);
                [0, 1].map(|axis| target[axis].unwrap_or(at[axis]))
            }
            Command::Home => [0.0; 2],
            Command::Other => continue,
        };
        let delta = [to[0] - at[0], to[1] - at[1]];
        let length = delta.iter().map(|d| d * d).sum::<f64>().sqrt();
        path.extend((length > 1e-6).then(|| Segment { direction: delta.map(|d| d / length), length, speed }));
        at = to;
    }
    Ok(path)
}

fn seconds(path: &[Segment], accel: f64, jerk: f64) -> f64 {
    let corners = path.windows(2).map(|pair| {
        let turn = pair[0].direction.iter().zip(pair[1].direction).map(|(a, b)| (a - b).abs()).fold(1e-9, f64::max);
        (jerk / turn).min(pair[0].speed).min(pair[1].speed)
    });
    let mut junction: Vec<f64> = [0.0].into_iter().chain(corners).chain([0.0]).collect();
    let reachable = |from: f64, segment: &Segment| (from * from + 2.0 * accel * segment.length).sqrt();
    for (i, segment) in path.iter().enumerate().rev() {
        junction[i] = junction[i].min(reachable(junction[i + 1], segment));
    }
    let times = path.iter().zip(&junction[1..]).scan(0.0, |speed, (segment, limit)| {
        let (entry, exit) = (*speed, limit.min(reachable(*speed, segment)));
        *speed = exit;
        let ends = (entry * entry + exit * exit) / 2.0;
        let peak = (accel * segment.length + ends).sqrt().min(segment.speed);
        Some((2.0 * peak - entry - exit) / accel + (segment.length - (peak * peak - ends) / accel) / peak)
    });
    times.sum()
}

fn main() -> Result<(), ParseError> {
    let mut rng = Rng(274);
    let (mut x, mut y) = (100_000, 100_000);
    let program: String = std::iter::repeat_with(|| {
        (x, y) = ((x + rng.below(4000)) % 200_000, (y + 199_000 + rng.below(2400)) % 200_000);
        match rng.below(200) {
            0 => "G28 ; home\n".to_string(),
            1..=9 => format!("G0 X{}.{:03} F{}\n", x / 1000, x % 1000, 1200 + 600 * rng.below(12)),
            10..=14 => "M106 S255\n".to_string(),
            _ => format!("G1 X{}.{:03} Y{}.{:03}\n", x / 1000, x % 1000, y / 1000, y % 1000),
        }
    })
    .take(50_000)
    .collect();
    let (mut fastest, mut checksum) = (f64::INFINITY, 0.0);
    for printer in 1..=12 {
        let path = segments(&program)?;
        for time in (4..14).map(|jerk| seconds(&path, 400.0 * f64::from(printer), f64::from(jerk))) {
            fastest = fastest.min(time);
            checksum += time;
        }
    }
    println!("fastest {fastest:.1} s\nchecksum {checksum:.1}");
    Ok(())
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
