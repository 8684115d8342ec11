// Assigns exams to time slots by simulated annealing, so that few students sit two close together.
use std::collections::BTreeMap;

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

const SLOTS_PER_DAY: usize = 3;
const SLOTS: usize = 10 * SLOTS_PER_DAY;
const SEATS: i64 = 700;

#[derive(Default, Clone)]
struct Exam {
    candidates: i64,
    shared_with: Vec<(usize, i64)>,
}

struct Timetable<'a> {
    exams: &'a [Exam],
    slot_of: Vec<usize>,
    seated: [i64; SLOTS],
}

fn strain(a: usize, b: usize) -> i64 {
    match (a.abs_diff(b), a / SLOTS_PER_DAY == b / SLOTS_PER_DAY) {
        (0, _) => 500,
        (1, true) => 20,
        (_, true) => 8,
        (1..=3, false) => 2,
        _ => 0,
    }
}

impl Timetable<'_> {
    fn student_cost(&self, exam: usize, slot: usize) -> i64 {
        self.exams[exam].shared_with.iter().map(|&(other, students)| students * strain(slot, self.slot_of[other])).sum()
    }

    fn change_in_cost(&self, exam: usize, to: usize) -> i64 {
        let (from, size) = (self.slot_of[exam], self.exams[exam].candidates);
        let overflow = |slot: usize, extra: i64| (self.seated[slot] + extra - SEATS).max(0);
        let seating = overflow(to, size) - overflow(to, 0) + overflow(from, -size) - overflow(from, 0);
        self.student_cost(exam, to) - self.student_cost(exam, from) + 50 * seating
    }

    fn reschedule(&mut self, exam: usize, to: usize) {
        let from = std::mem::replace(&mut self.slot_of[exam], to);
        self.seated[from] -= self.exams[exam].candidates;
        self.seated[to] += self.exams[exam].candidates;
    }
}

fn enrol(rng: &mut Rng, count: usize, students: usize) -> Vec<Exam> {
    let mut exams = vec![Exam::default(); count];
    let mut pairs = BTreeMap::new();
    for _ in 0..students {
        let faculty = rng.below(count);
        let mut taken: Vec<usize> = (0..5).map(|_| (faculty + rng.below(24)) % count).collect();
        taken.sort();
        taken.dedup();
        for (i, &a) in taken.iter().enumerate() {
            exams[a].candidates += 1;
            for &b in &taken[..i] {
                *pairs.entry((a, b)).or_insert(0) += 1;
            }
        }
    }
    for ((a, b), students) in pairs {
        exams[a].shared_with.push((b, students));
        exams[b].shared_with.push((a, students));
    }
    exams
}

fn main() {
    let mut rng = Rng(173);
    let exams = enrol(&mut rng, 300, 4000);
    let mut table = Timetable { exams: &exams, slot_of: vec![0; exams.len()], seated: [0; SLOTS] };
    table.seated[0] = exams.iter().map(|e| e.candidates).sum();
    let (mut temperature, mut accepted) = (2000.0, 0);
    while temperature > 2.0 {
        for _ in 0..5000 {
            let (exam, slot) = (rng.below(exams.len()), rng.below(SLOTS));
            if slot == table.slot_of[exam] {
                continue;
            }
            let change = table.change_in_cost(exam, slot);
            if change <= 0 || (rng.below(1 << 20) as f64) < (-change as f64 / temperature).exp() * 1_048_576.0 {
                table.reschedule(exam, slot);
                accepted += 1;
            }
        }
        temperature *= 0.95;
    }
    let cost: i64 = table.slot_of.iter().enumerate().map(|(exam, &slot)| table.student_cost(exam, slot)).sum();
    println!("cost {} after {accepted} moves", cost / 2);
    println!("checksum {:x}", table.slot_of.iter().fold(0usize, |h, &s| h.wrapping_mul(37).wrapping_add(s)));
}
