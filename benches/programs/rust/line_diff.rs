// Counts the edits between two revisions of a file with a longest-common-subsequence table.

const ROUNDS: usize = 150;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

fn count_edits<T: PartialEq>(old: &[T], new: &[T], table: &mut Vec<u16>) -> (usize, usize) {
    let width = new.len() + 1;
    table.resize((old.len() + 1) * width, 0);
    table[..width].fill(0);
    for (i, a) in old.iter().enumerate() {
        let (above, row) = table[i * width..].split_at_mut(width);
        row[0] = 0;
        for (j, b) in new.iter().enumerate() {
            row[j + 1] = if a == b { above[j] + 1 } else { row[j].max(above[j + 1]) };
        }
    }
    let (mut i, mut j, mut removed, mut added) = (old.len(), new.len(), 0, 0);
    while i > 0 && j > 0 {
        if old[i - 1] == new[j - 1] {
            (i, j) = (i - 1, j - 1);
        } else if table[(i - 1) * width + j] >= table[i * width + j - 1] {
            (i, removed) = (i - 1, removed + 1);
        } else {
            (j, added) = (j - 1, added + 1);
        }
    }
    (removed + i, added + j)
}

fn main() {
    let mut seed = 14;
    let mut old: Vec<u64> = (0..500).map(|_| below(&mut seed, 200).into()).collect();
    let (mut table, mut sum) = (Vec::new(), 0);
    for _ in 0..ROUNDS {
        let mut new = old.clone();
        new.retain(|_| below(&mut seed, 12) != 0);
        while new.len() < 500 {
            new.insert(below(&mut seed, new.len() as u32) as usize, below(&mut seed, 200).into());
        }
        let (removed, added) = count_edits(&old, &new, &mut table);
        sum += 3 * removed + added;
        old = new;
    }
    println!("{sum}");
}
