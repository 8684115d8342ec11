// Diffs successive revisions of a source file with Myers' algorithm and counts the hunks.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Keep,
    Insert(usize),
    Delete(usize),
}

fn diff<T: PartialEq>(old: &[T], new: &[T]) -> Vec<Edit> {
    let mut trace: Vec<Vec<usize>> = Vec::new();
    let goes_down = |prev: &[usize], i: usize| i == 0 || (i < prev.len() && prev[i - 1] < prev[i]);
    let mut diagonal = 'search: loop {
        let d = trace.len();
        let mut row = Vec::with_capacity(d + 1);
        for i in 0..=d {
            let mut x = match trace.last() {
                None => 0,
                Some(prev) if goes_down(prev, i) => prev[i],
                Some(prev) => prev[i - 1] + 1,
            };
            let mut y = x + d - 2 * i;
            while x < old.len() && y < new.len() && old[x] == new[y] {
                x += 1;
                y += 1;
            }
            if x >= old.len() && y >= new.len() {
                break 'search i;
            }
            row.push(x);
        }
        trace.push(row);
    };
    let mut edits = Vec::new();
    let mut x = old.len();
    for (d, prev) in trace.iter().enumerate().rev() {
        let (edit, resume) = if goes_down(prev, diagonal) {
            (Edit::Insert(prev[diagonal] + d - 2 * diagonal), prev[diagonal])
        } else {
            diagonal -= 1;
            (Edit::Delete(prev[diagonal]), prev[diagonal] + 1)
        };
        edits.extend((resume..x).map(|_| Edit::Keep));
        edits.push(edit);
        x = prev[diagonal];
    }
    edits.extend((0..x).map(|_| Edit::Keep));
    edits.reverse();
    edits
}

fn source_line(rng: &mut Rng) -> String {
    match rng.below(6) {
        0 => "}".to_string(),
        1 => String::new(),
        2 => format!("if count > {} {{", rng.below(500)),
        _ => format!("    let item{} = load({});", rng.below(90), rng.below(5000)),
    }
}

fn main() {
    let mut rng = Rng(23);
    let pool: Vec<String> = (0..20_000).map(|_| source_line(&mut rng)).collect();
    let mut current: Vec<&str> = pool[..1500].iter().map(String::as_str).collect();
    let (mut added, mut removed, mut hunks, mut checksum) = (0, 0, 0, 0usize);
    for _ in 0..1000 {
        let mut next = current.clone();
        for _ in 0..20 {
            let at = rng.below(next.len() - 10);
            let (cut, fresh) = (rng.below(10), rng.below(10));
            next.splice(at..at + cut, (0..fresh).map(|_| pool[rng.below(pool.len())].as_str()));
        }
        let edits = diff(&current, &next);
        hunks += edits.split(|e| *e == Edit::Keep).filter(|run| !run.is_empty()).count();
        for edit in edits {
            match edit {
                Edit::Keep => checksum = checksum.rotate_left(1),
                Edit::Insert(line) => {
                    added += 1;
                    checksum ^= line * 131 + next[line].len();
                }
                Edit::Delete(line) => {
                    removed += 1;
                    checksum ^= line * 137 + current[line].len();
                }
            }
        }
        current = next;
    }
    println!("+{added} -{removed} in {hunks} hunks");
    println!("checksum {checksum:x}");
}
