// Suggests corrections for misspelled words from a dictionary held in a BK-tree.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }
}

#[derive(Default)]
struct Metric {
    row: Vec<usize>,
    calls: u64,
}

impl Metric {
    fn distance(&mut self, a: &str, b: &str) -> usize {
        self.calls += 1;
        self.row.clear();
        self.row.extend(0..=b.chars().count());
        for (i, ca) in a.chars().enumerate() {
            let mut corner = std::mem::replace(&mut self.row[0], i + 1);
            for (j, cb) in b.chars().enumerate() {
                let best = (corner + usize::from(ca != cb)).min(self.row[j] + 1).min(self.row[j + 1] + 1);
                corner = std::mem::replace(&mut self.row[j + 1], best);
            }
        }
        self.row[self.row.len() - 1]
    }
}

struct Node {
    word: String,
    frequency: usize,
    children: Vec<(usize, Node)>,
}

impl Node {
    fn new(word: &str) -> Self {
        Node { word: word.to_owned(), frequency: 1, children: Vec::new() }
    }

    fn insert(&mut self, word: &str, metric: &mut Metric) {
        let distance = metric.distance(&self.word, word);
        if distance == 0 {
            self.frequency += 1;
        } else if let Some((_, child)) = self.children.iter_mut().find(|(edge, _)| *edge == distance) {
            child.insert(word, metric);
        } else {
            self.children.push((distance, Node::new(word)));
        }
    }

    fn suggest(&self, word: &str, limit: usize, metric: &mut Metric) -> Option<&str> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            let distance = metric.distance(&node.word, word);
            if distance <= limit {
                found.push((distance, node));
            }
            pending.extend(node.children.iter().filter(|(edge, _)| edge.abs_diff(distance) <= limit).map(|(_, n)| n));
        }
        found.into_iter().min_by_key(|(d, n)| (*d, std::cmp::Reverse(n.frequency))).map(|(_, n)| n.word.as_str())
    }
}

fn main() {
    let syllables =
        ["ta", "ren", "mo", "li", "qué", "son", "de", "ar", "vi", "pol", "un", "sch", "ö", "ke", "ing", "bu"];
    let mut rng = Rng(37);
    let words: Vec<String> =
        (0..15_000).map(|_| (0..2 + rng.below(3)).map(|_| syllables[rng.below(syllables.len())]).collect()).collect();
    let mut metric = Metric::default();
    let mut tree = Node::new(&words[0]);
    for word in &words[1..] {
        tree.insert(word, &mut metric);
    }
    let (mut restored, mut checksum) = (0, 0u32);
    for _ in 0..700 {
        let intended = &words[rng.below(words.len())];
        let mut letters: Vec<char> = intended.chars().collect();
        let at = rng.below(letters.len() - 1);
        match rng.below(3) {
            0 => letters.swap(at, at + 1),
            1 => letters.insert(at, letters[at]),
            _ => letters[at] = char::from(b'a' + rng.below(26) as u8),
        }
        if let Some(best) = tree.suggest(&String::from_iter(letters), 2, &mut metric) {
            restored += usize::from(best == intended);
            checksum = best.bytes().fold(checksum, |h, b| h.wrapping_mul(33) ^ u32::from(b));
        }
    }
    println!("restored {restored} words with {} comparisons", metric.calls);
    println!("checksum {checksum:08x}");
}
