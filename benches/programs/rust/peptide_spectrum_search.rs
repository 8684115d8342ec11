// Identifies mass spectra by scoring them against the fragments of peptides cut from a protein database.
use std::cmp::Ordering;

const SPECTRA: usize = 3000;
const TOLERANCE: f32 = 0.05;
const RESIDUES: &[u8] = b"GASPVTLNDKEMHFRYW";

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

fn residue_mass(residue: u8) -> f32 {
    const MASSES: [f32; 26] = [
        71.037, 0.0, 103.009, 115.027, 129.043, 147.068, 57.021, 137.059, 113.084, 0.0, 128.095, 113.084, 131.04,
        114.043, 0.0, 97.053, 128.059, 156.101, 87.032, 101.048, 0.0, 99.068, 186.079, 0.0, 163.063, 0.0,
    ];
    MASSES[usize::from(residue - b'A')]
}

struct Peptide<'a> {
    sequence: &'a [u8],
    mass: f32,
}

struct Peak {
    mass: f32,
    intensity: f32,
}

fn ladder<'a>(residues: impl Iterator<Item = &'a u8> + 'a, start: f32) -> impl Iterator<Item = f32> + 'a {
    residues.scan(start, |mass, &residue| {
        *mass += residue_mass(residue);
        Some(*mass)
    })
}

fn matched_intensity(fragments: impl Iterator<Item = f32>, peaks: &[Peak]) -> (u32, f32) {
    let mut peaks = peaks.iter().peekable();
    let (mut count, mut intensity) = (0, 0.0);
    for fragment in fragments {
        while peaks.next_if(|peak| peak.mass < fragment - TOLERANCE).is_some() {}
        if let Some(peak) = peaks.peek().filter(|peak| peak.mass <= fragment + TOLERANCE) {
            count += 1;
            intensity += peak.intensity.sqrt();
        }
    }
    (count, intensity)
}

fn score(peptide: &Peptide, peaks: &[Peak]) -> f32 {
    let (b_count, b_sum) = matched_intensity(ladder(peptide.sequence.iter(), 1.007), peaks);
    let (y_count, y_sum) = matched_intensity(ladder(peptide.sequence.iter().rev(), 19.018), peaks);
    (b_sum + y_sum) * ((b_count + 1) * (y_count + 1)) as f32
}

fn main() {
    let mut rng = Rng(57);
    let proteins: Vec<u8> = (0..600_000).map(|_| RESIDUES[rng.below(RESIDUES.len())]).collect();
    let mut peptides: Vec<Peptide> = proteins
        .split_inclusive(|r| matches!(r, b'K' | b'R'))
        .filter(|sequence| (7..=30).contains(&sequence.len()))
        .map(|sequence| Peptide { sequence, mass: sequence.iter().map(|&r| residue_mass(r)).sum() })
        .collect();
    peptides.sort_by(|a, b| a.mass.total_cmp(&b.mass));
    let (mut correct, mut checksum) = (0, 0u64);
    for _ in 0..SPECTRA {
        let truth = &peptides[rng.below(peptides.len())];
        let mut masses: Vec<f32> = ladder(truth.sequence.iter(), 1.007)
            .chain(ladder(truth.sequence.iter().rev(), 19.018))
            .filter(|_| rng.below(5) < 2)
            .collect();
        masses.extend((0..40).map(|_| rng.below(200_000) as f32 / 100.0));
        masses.sort_by(f32::total_cmp);
        let peaks: Vec<Peak> =
            masses.into_iter().map(|mass| Peak { mass, intensity: 10.0 + rng.below(990) as f32 }).collect();
        let first = peptides.partition_point(|p| p.mass < truth.mass - 5.0);
        let best = peptides[first..]
            .iter()
            .take_while(|p| p.mass <= truth.mass + 5.0)
            .map(|p| (score(p, &peaks), p))
            .max_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        if let Some((score, peptide)) = best {
            correct += usize::from(peptide.sequence == truth.sequence);
            checksum = checksum.wrapping_mul(8191).wrapping_add(score.to_bits().into());
        }
    }
    println!("peptides {} identified {correct} of {SPECTRA}", peptides.len());
    println!("checksum {checksum:016x}");
}
