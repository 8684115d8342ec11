// Sorts file names so that digit runs compare as numbers, then groups them by extension.
use std::cmp::Ordering;
use std::collections::BTreeMap;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Chunk<'a> { Number(u64), Text(&'a str) }
struct Chunks<'a>(&'a str);

impl<'a> Iterator for Chunks<'a> {
    type Item = Chunk<'a>;
    fn next(&mut self) -> Option<Chunk<'a>> {
        let digits = self.0.chars().next()?.is_ascii_digit();
        let end = self.0.find(|c: char| c.is_ascii_digit() != digits).unwrap_or(self.0.len());
        let (head, tail) = self.0.split_at(end);
        self.0 = tail;
        Some(if digits { Chunk::Number(head.parse().unwrap_or(u64::MAX)) } else { Chunk::Text(head) })
    }
}

fn natural(a: &str, b: &str) -> Ordering {
    Chunks(a).cmp(Chunks(b)).then_with(|| a.cmp(b))
}

fn main() {
    let stems = ["IMG_", "Scan ", "résumé-v", "chapter", "Track ", "backup-2024-"];
    let extensions = ["JPG", "jpg", "pdf", "txt", "flac", "tar"];
    let (mut rng, mut hash) = (Rng(16), 0u64);
    for _ in 0..45 {
        let mut names: Vec<String> = (0..2500)
            .map(|_| {
                let (stem, extension) = (stems[rng.below(6)], extensions[rng.below(6)]);
                format!("{stem}{:02} ({}).{extension}", rng.below(300), rng.below(12)).to_lowercase()
            })
            .collect();
        names.sort_by(|a, b| natural(a, b));
        names.dedup();
        let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (stem, extension) in names.iter().filter_map(|name| name.rsplit_once('.')) {
            groups.entry(extension).or_default().push(stem);
        }
        for stem in groups.values().flatten() {
            hash = hash.wrapping_mul(31).wrapping_add(stem.bytes().map(u64::from).sum());
        }
    }
    println!("{hash}");
}
