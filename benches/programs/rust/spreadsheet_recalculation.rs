// Recalculates a sheet of formulas, with error values, after each edit to its input cells.
use std::ops::Range;

const INPUTS: usize = 200;
const FORMULAS: usize = 3000;
const EDITS: usize = 1300;

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

#[derive(Clone, Copy)]
enum CellError {
    DivideByZero,
    Overflow,
}

type Value = Result<f64, CellError>;

enum Formula {
    Number(f64),
    Cell(usize),
    Average(Range<usize>),
    CountAbove(Range<usize>, Box<Formula>),
    Binary(char, Box<Formula>, Box<Formula>),
    IfError(Box<Formula>, f64),
}

impl Formula {
    fn generate(rng: &mut Rng, cell: usize, depth: u32) -> Formula {
        let start = rng.below(cell - 24);
        let range = start..start + 2 + rng.below(22);
        let child = |rng: &mut Rng| Box::new(Formula::generate(rng, cell, depth - 1));
        match if depth == 0 { rng.below(4) } else { rng.below(12) } {
            0 => Formula::Number(rng.below(50) as f64),
            1 | 2 => Formula::Cell(start),
            3 => Formula::Average(range),
            4 => Formula::CountAbove(range, child(rng)),
            5 => Formula::IfError(child(rng), 1.0),
            _ => Formula::Binary(['+', '-', '*', '/'][rng.below(4)], child(rng), child(rng)),
        }
    }

    fn evaluate(&self, sheet: &[Value]) -> Value {
        match self {
            Formula::Number(n) => Ok(*n),
            Formula::Cell(at) => sheet[*at],
            Formula::Average(range) => Ok(sheet[range.clone()].iter().copied().sum::<Value>()? / range.len() as f64),
            Formula::CountAbove(range, limit) => {
                let limit = limit.evaluate(sheet)?;
                Ok(sheet[range.clone()].iter().flatten().filter(|&&v| v > limit).count() as f64)
            }
            Formula::IfError(inner, fallback) => inner.evaluate(sheet).or(Ok(*fallback)),
            Formula::Binary(operator, left, right) => {
                let (a, b) = (left.evaluate(sheet)?, right.evaluate(sheet)?);
                let result = match operator {
                    '+' => a + b,
                    '-' => a - b,
                    '*' => a * b,
                    _ if b == 0.0 => return Err(CellError::DivideByZero),
                    _ => a / b,
                };
                if result.abs() < 1e15 {
                    Ok(result)
                } else {
                    Err(CellError::Overflow)
                }
            }
        }
    }
}

fn main() {
    let mut rng = Rng(123);
    let formulas: Vec<Formula> = (0..FORMULAS).map(|i| Formula::generate(&mut rng, INPUTS + i, 3)).collect();
    let mut sheet: Vec<Value> = (0..INPUTS + FORMULAS).map(|_| Ok(rng.below(1000) as f64 / 8.0)).collect();
    let (mut errors, mut checksum) = (0, 0u64);
    for _ in 0..EDITS {
        sheet[rng.below(INPUTS)] = Ok(rng.below(1000) as f64 / 8.0);
        for (i, formula) in formulas.iter().enumerate() {
            sheet[INPUTS + i] = formula.evaluate(&sheet);
        }
        errors += sheet.iter().filter(|v| v.is_err()).count();
        checksum = sheet
            .iter()
            .map(|v| v.map_or_else(|e| e as u64, f64::to_bits))
            .fold(checksum, |h, v| h.rotate_left(7).wrapping_add(v));
    }
    println!("error cells {errors}");
    println!("checksum {checksum:016x}");
}
