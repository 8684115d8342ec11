// Decodes packet headers, runs them through an ordered firewall rule list and reports rules that never match.
use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Tcp,
    Udp,
    Icmp,
}

struct Header {
    protocol: Protocol,
    source: Ipv4Addr,
    port: Option<u16>,
}

impl TryFrom<&[u8]> for Header {
    type Error = &'static str;

    fn try_from(bytes: &[u8]) -> Result<Self, Self::Error> {
        let &[protocol, ttl, a, b, c, d, hi, lo] = bytes else { return Err("truncated") };
        let protocol = match protocol {
            _ if ttl == 0 => return Err("expired"),
            1 => Protocol::Icmp,
            6 => Protocol::Tcp,
            17 => Protocol::Udp,
            _ => return Err("unknown protocol"),
        };
        let port = (protocol != Protocol::Icmp).then(|| u16::from_be_bytes([hi, lo]));
        Ok(Header { protocol, source: Ipv4Addr::new(a, b, c, d), port })
    }
}

enum Condition {
    Is(Protocol),
    From(Ipv4Addr, u8),
    Ports(RangeInclusive<u16>),
    Not(Box<Condition>),
}

impl Condition {
    fn holds(&self, header: &Header) -> bool {
        match self {
            Self::Is(protocol) => header.protocol == *protocol,
            Self::From(net, bits) => (u32::from(*net) ^ u32::from(header.source)) >> (32 - bits) == 0,
            Self::Ports(range) => header.port.is_some_and(|port| range.contains(&port)),
            Self::Not(inner) => !inner.holds(header),
        }
    }
}

fn random_rule(rng: &mut Rng) -> Vec<Condition> {
    let low = rng.below(4000) as u16;
    let mut rule = vec![
        Condition::From(Ipv4Addr::new(10, rng.below(256) as u8, 0, 0), 10 + rng.below(7) as u8),
        Condition::Ports(low..=low + rng.below(1500) as u16),
    ];
    match rng.below(4) {
        0 => rule.insert(0, Condition::Is(Protocol::Udp)),
        1 => rule.push(Condition::Not(Box::new(Condition::Is(Protocol::Tcp)))),
        _ => rule.reverse(),
    }
    rule
}

fn main() {
    let mut rng = Rng(443);
    let rules: Vec<_> = (0..300).map(|_| random_rule(&mut rng)).collect();
    let mut capture = Vec::new();
    for _ in 0..600_000 {
        capture.extend([[6, 6, 6, 17, 17, 1, 47][rng.below(7) as usize], rng.below(64) as u8]);
        capture.extend((10 << 24 | rng.below(1 << 24)).to_be_bytes());
        capture.extend((rng.below(5000) as u16).to_be_bytes());
    }
    let mut hits = vec![0u32; rules.len()];
    let (mut malformed, mut dropped) = (0, 0);
    for header in capture.chunks(8).map(Header::try_from) {
        match header.map(|h| rules.iter().position(|rule| rule.iter().all(|c| c.holds(&h)))) {
            Ok(Some(rule)) => hits[rule] += 1,
            Ok(None) => dropped += 1,
            Err(_) => malformed += 1,
        }
    }
    let checksum = hits.iter().fold(0u32, |sum, &n| sum.wrapping_mul(31).wrapping_add(n));
    println!("malformed {malformed}, dropped {dropped}, unused rules {}", hits.iter().filter(|&&n| n == 0).count());
    println!("checksum {checksum:08x}");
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
