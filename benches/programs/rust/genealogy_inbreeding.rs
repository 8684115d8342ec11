// Plans matings in a rare-breed herd, choosing for each dam the sire to which she is least related.
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct AnimalId(u32);

#[derive(Clone, Copy, PartialEq)]
enum Sex {
    Female,
    Male,
}

struct Animal {
    sex: Sex,
    parents: Option<[AnimalId; 2]>,
    inbreeding: f64,
}

struct HerdBook(Vec<Animal>);

impl HerdBook {
    fn get(&self, id: AnimalId) -> &Animal {
        &self.0[id.0 as usize]
    }

    /// Walks both pedigrees from the youngest ancestor back, tracking the share of genes from each.
    fn kinship(&self, a: AnimalId, b: AnimalId) -> f64 {
        let mut shares = BTreeMap::from([(a, (1.0, 0.0)), (b, (0.0, 1.0))]);
        let mut total = 0.0;
        while let Some((id, (left, right))) = shares.pop_last() {
            let parents = self.get(id).parents;
            let sampling = parents.map_or(1.0, |p| p.iter().map(|&p| 0.25 * (1.0 - self.get(p).inbreeding)).sum());
            total += left * right * sampling;
            for parent in parents.into_iter().flatten() {
                let share = shares.entry(parent).or_insert((0.0, 0.0));
                *share = (share.0 + left / 2.0, share.1 + right / 2.0);
            }
        }
        total / 2.0
    }

    fn register(&mut self, animal: Animal) -> AnimalId {
        self.0.push(animal);
        AnimalId(self.0.len() as u32 - 1)
    }
}

fn main() {
    let mut rng = Rng(1922);
    let mut book = HerdBook(Vec::new());
    let sexes = [Sex::Female, Sex::Male];
    let mut living: Vec<AnimalId> =
        (0..80).map(|i| book.register(Animal { sex: sexes[i % 2], parents: None, inbreeding: 0.0 })).collect();
    let mut checksum = 0u64;
    for generation in 1..=20 {
        let (dams, sires): (Vec<AnimalId>, Vec<AnimalId>) =
            living.drain(..).partition(|&id| book.get(id).sex == Sex::Female);
        for dam in dams {
            let offered = std::iter::repeat_with(|| sires[rng.below(sires.len())]).take(8);
            let (inbreeding, sire) = offered
                .map(|sire| (book.kinship(dam, sire), sire))
                .min_by_key(|&(kinship, _)| (kinship * 1000.0) as u32)
                .expect("sires were offered");
            checksum = checksum.wrapping_mul(31).wrapping_add(sire.0.into());
            living.extend(sexes.map(|sex| book.register(Animal { sex, parents: Some([dam, sire]), inbreeding })));
        }
        if generation % 5 == 0 {
            let mean = living.iter().map(|&id| book.get(id).inbreeding).sum::<f64>() / living.len() as f64;
            println!("generation {generation}: mean inbreeding {mean:.4}");
        }
    }
    println!("checksum {checksum:016x}");
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
