// Trains a small random forest to predict which subscribers will cancel, and scores it on held-out data.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

const FEATURES: usize = 10;

struct Subscriber {
    features: [f32; FEATURES],
    cancelled: bool,
}

enum Tree {
    Leaf(f32),
    Split { feature: usize, threshold: f32, low: Box<Tree>, high: Box<Tree> },
}

fn impurity(positive: usize, total: usize) -> f32 {
    let p = positive as f32 / total as f32;
    2.0 * p * (1.0 - p) * total as f32
}

impl Tree {
    fn grow(rows: &mut [&Subscriber], depth: u32, rng: &mut Rng) -> Tree {
        let positive = rows.iter().filter(|r| r.cancelled).count();
        let leaf = Tree::Leaf(positive as f32 / rows.len() as f32);
        if depth == 0 || rows.len() < 20 || positive == 0 || positive == rows.len() {
            return leaf;
        }
        let mut best: Option<(f32, usize, f32)> = None;
        for _ in 0..3 {
            let feature = rng.below(FEATURES);
            rows.sort_unstable_by(|a, b| a.features[feature].total_cmp(&b.features[feature]));
            let mut seen = 0;
            for (i, pair) in rows.windows(2).enumerate() {
                seen += usize::from(pair[0].cancelled);
                if pair[0].features[feature] == pair[1].features[feature] {
                    continue;
                }
                let score = impurity(seen, i + 1) + impurity(positive - seen, rows.len() - i - 1);
                if best.is_none_or(|(lowest, ..)| score < lowest) {
                    best = Some((score, feature, pair[0].features[feature]));
                }
            }
        }
        let Some((_, feature, threshold)) = best else { return leaf };
        let (mut low, mut high): (Vec<_>, Vec<_>) = rows.iter().partition(|r| r.features[feature] <= threshold);
        let low = Box::new(Tree::grow(&mut low, depth - 1, rng));
        let high = Box::new(Tree::grow(&mut high, depth - 1, rng));
        Tree::Split { feature, threshold, low, high }
    }

    fn predict(&self, features: &[f32]) -> f32 {
        match self {
            Tree::Leaf(p) => *p,
            Tree::Split { feature, threshold, low, high } => {
                if features[*feature] <= *threshold {
                    low.predict(features)
                } else {
                    high.predict(features)
                }
            }
        }
    }
}

fn main() {
    let mut rng = Rng(71);
    let data: Vec<Subscriber> = (0..40_000)
        .map(|_| {
            let f: [f32; FEATURES] = std::array::from_fn(|_| rng.below(1000) as f32 / 1000.0);
            let risk = f[0] * f[3] + 0.5 * (f[5] - 0.5).abs() + if f[7] > 0.8 { 0.3 } else { 0.0 };
            Subscriber { features: f, cancelled: risk + rng.below(300) as f32 / 1000.0 > 0.65 }
        })
        .collect();
    let (training, held_out) = data.split_at(10_000);
    let forest: Vec<Tree> = (0..30)
        .map(|_| {
            let mut sample: Vec<_> = (0..6000).map(|_| &training[rng.below(training.len())]).collect();
            Tree::grow(&mut sample, 9, &mut rng)
        })
        .collect();
    let mut confusion = [[0u32; 2]; 2];
    let mut checksum = 0u64;
    for row in held_out {
        let p = forest.iter().map(|tree| tree.predict(&row.features)).sum::<f32>() / forest.len() as f32;
        confusion[usize::from(row.cancelled)][usize::from(p > 0.5)] += 1;
        checksum += (p * 10_000.0) as u64;
    }
    println!("confusion {confusion:?}");
    println!("checksum {checksum}");
}
