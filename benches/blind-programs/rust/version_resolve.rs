// Parses version requirements and picks the newest matching release for every dependency of many packages.
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::str::FromStr;

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Version(u32, u32, u32);

#[derive(Debug)]
enum Error {
    BadVersion,
    BadOperator,
    UnknownPackage,
    NoMatch,
}

impl FromStr for Version {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parts = text.split('.').map(|part| part.parse().map_err(|_| Error::BadVersion));
        let mut next = || parts.next().unwrap_or(Ok(0));
        Ok(Version(next()?, next()?, next()?))
    }
}

fn allowed_range(requirement: &str) -> Result<std::ops::Range<Version>, Error> {
    let mut range = Version(0, 0, 0)..Version(u32::MAX, 0, 0);
    for clause in requirement.split(',').map(str::trim) {
        let digits = clause.find(|c: char| c.is_ascii_digit()).ok_or(Error::BadVersion)?;
        let v: Version = clause[digits..].parse()?;
        let (low, high) = match &clause[..digits] {
            "^" | "" => (v, Version(v.0 + 1, 0, 0)),
            "~" => (v, Version(v.0, v.1 + 1, 0)),
            ">=" => (v, range.end),
            "<" => (range.start, v),
            _ => return Err(Error::BadOperator),
        };
        range = range.start.max(low)..range.end.min(high);
    }
    Ok(range)
}

struct Release {
    version: Version,
    yanked: bool,
    needs: Vec<(String, String)>,
}

type Registry = HashMap<String, Vec<Release>>;

fn resolve<'a>(registry: &'a Registry, root: &'a str) -> Result<BTreeSet<(&'a str, Version)>, Error> {
    let mut locked = BTreeSet::new();
    let mut queue = VecDeque::from([(root, ">=0")]);
    while let Some((name, requirement)) = queue.pop_front() {
        let range = allowed_range(requirement)?;
        let releases = registry.get(name).ok_or(Error::UnknownPackage)?;
        let chosen = releases.iter().rfind(|r| !r.yanked && range.contains(&r.version)).ok_or(Error::NoMatch)?;
        if locked.insert((name, chosen.version)) {
            queue.extend(chosen.needs.iter().map(|(n, r)| (n.as_str(), r.as_str())));
        }
    }
    Ok(locked)
}

fn dependency(rng: &mut Rng, dependent: usize) -> (String, String) {
    let (major, minor) = (1 + rng.below(2), rng.below(4));
    let requirement = match rng.below(4) {
        0 => format!("~{major}.{minor}"),
        1 => format!(">={major}.{minor}.0, <{}", major + 1),
        _ => format!("^{major}.{minor}.{}", rng.below(2)),
    };
    (format!("pkg-{}", rng.below(dependent)), requirement)
}

fn main() {
    let mut rng = Rng(101);
    let names: Vec<String> = (0..600).map(|i| format!("pkg-{i}")).collect();
    let mut registry = Registry::new();
    for (i, name) in names.iter().enumerate() {
        let releases = (0..24).map(|n| Release {
            version: Version(1 + n / 12, n / 3 % 4, n % 3),
            yanked: rng.below(14) == 0,
            needs: (0..(2 + rng.below(5)).min(i / 4)).map(|_| dependency(&mut rng, i)).collect(),
        });
        registry.insert(name.clone(), releases.collect());
    }
    let (mut failures, mut total, mut checksum) = (0, 0, 0u32);
    for _ in 0..1200 {
        let Ok(locked) = resolve(&registry, &names[rng.below(names.len())]) else {
            failures += 1;
            continue;
        };
        total += locked.len();
        checksum = locked.iter().fold(checksum, |h, (_, v)| h.wrapping_mul(31) ^ (v.0 << 8 | v.1 << 4 | v.2));
    }
    println!("{total} releases locked, {failures} failures");
    println!("checksum {checksum:08x}");
}
