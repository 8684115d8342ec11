// Interprets straight-line stack bytecode over a file of variables.

const ROUNDS: usize = 4500;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

#[derive(Clone, Copy)]
enum Op {
    Push(i64),
    Load(usize),
    Store(usize),
    Add,
    Mul,
    Xor,
}

fn run(code: &[Op], vars: &mut [i64], stack: &mut Vec<i64>) -> Option<()> {
    for &op in code {
        match op {
            Op::Push(v) => stack.push(v),
            Op::Load(slot) => stack.push(*vars.get(slot)?),
            Op::Store(slot) => *vars.get_mut(slot)? = stack.pop()?,
            Op::Add => *stack.last_mut()? = stack.pop()?.wrapping_add(*stack.last()?),
            Op::Mul => *stack.last_mut()? = stack.pop()?.wrapping_mul(*stack.last()?),
            Op::Xor => *stack.last_mut()? ^= stack.pop()?,
        }
    }
    Some(())
}

fn main() {
    let mut seed = 1;
    let mut pick = |n| below(&mut seed, n) as usize;
    let mut code = Vec::new();
    for _ in 0..400 {
        code.push(Op::Load(pick(16)));
        for _ in 0..1 + pick(3) {
            code.push(if pick(2) == 0 { Op::Load(pick(16)) } else { Op::Push(pick(999) as i64) });
            code.push([Op::Add, Op::Mul, Op::Xor][pick(3)]);
        }
        code.push(Op::Store(pick(16)));
    }
    let (mut vars, mut stack, mut sum) = (vec![1; 16], Vec::new(), 0i64);
    for round in 0..ROUNDS {
        vars[round % 16] = round as i64;
        run(&code, &mut vars, &mut stack).expect("balanced code");
        sum = vars.iter().fold(sum, |s, &v| s.wrapping_mul(31).wrapping_add(v));
    }
    println!("{sum}");
}
