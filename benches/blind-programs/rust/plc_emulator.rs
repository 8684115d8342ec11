// Emulates a programmable logic controller that runs the instruction list of a bottling line.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone, Copy)]
enum Op {
    Input(usize),
    Load(usize),
    Store(usize),
    Const(i32),
    Not,
    And,
    Or,
    Add,
    Less,
    OnDelay { timer: usize, scans: u32 },
    RisingEdge(usize),
    SkipUnless(usize),
}

#[derive(Debug)]
enum Fault {
    StackEmpty,
    BadAddress,
    Overflow,
}

struct Controller {
    memory: Vec<i32>,
    timers: Vec<u32>,
    edges: Vec<bool>,
    stack: Vec<i32>,
}

impl Controller {
    fn pop(&mut self) -> Result<i32, Fault> {
        self.stack.pop().ok_or(Fault::StackEmpty)
    }

    fn scan(&mut self, program: &[Op], inputs: &[i32]) -> Result<(), Fault> {
        let mut pc = 0;
        while let Some(&op) = program.get(pc) {
            pc += 1;
            let result = match op {
                Op::Input(port) => *inputs.get(port).ok_or(Fault::BadAddress)?,
                Op::Load(address) => *self.memory.get(address).ok_or(Fault::BadAddress)?,
                Op::Const(value) => value,
                Op::Not => i32::from(self.pop()? == 0),
                Op::And => self.pop()? & self.pop()?,
                Op::Or => self.pop()? | self.pop()?,
                Op::Add => self.pop()?.checked_add(self.pop()?).ok_or(Fault::Overflow)?,
                Op::Less => i32::from(self.pop()? > self.pop()?),
                Op::OnDelay { timer, scans } => {
                    self.timers[timer] = if self.pop()? != 0 { self.timers[timer].saturating_add(1) } else { 0 };
                    i32::from(self.timers[timer] >= scans)
                }
                Op::RisingEdge(slot) => {
                    let high = self.pop()? != 0;
                    i32::from(!std::mem::replace(&mut self.edges[slot], high) && high)
                }
                Op::Store(address) => {
                    *self.memory.get_mut(address).ok_or(Fault::BadAddress)? = self.pop()?;
                    continue;
                }
                Op::SkipUnless(count) => {
                    if self.pop()? == 0 {
                        pc += count;
                    }
                    continue;
                }
            };
            self.stack.push(result);
        }
        Ok(())
    }
}

fn rung(rng: &mut Rng, own: usize) -> Vec<Op> {
    use Op::*;
    let (switch, gauge, coil) = (rng.below(24), 24 + rng.below(8), rng.below(64));
    match rng.below(3) {
        _ if own >= 64 => vec![Load(coil), RisingEdge(own), SkipUnless(4), Load(own), Const(1), Add, Store(own)],
        0 => vec![Input(switch), Load(own), Or, Load(coil), Not, And, Store(own)],
        1 => vec![Input(switch), OnDelay { timer: own, scans: 5 + rng.below(60) as u32 }, Store(own)],
        _ => vec![Input(gauge), Const(rng.below(1000) as i32), Less, Input(switch), And, Store(own)],
    }
}

fn main() -> Result<(), Fault> {
    let mut rng = Rng(181);
    let program: Vec<Op> = (0..96).flat_map(|own| rung(&mut rng, own)).collect();
    let mut plc = Controller { memory: vec![0; 96], timers: vec![0; 96], edges: vec![false; 96], stack: Vec::new() };
    let (mut inputs, mut checksum) = ([0; 32], 0u64);
    for _ in 0..200_000 {
        let port = rng.below(inputs.len());
        inputs[port] = if port < 24 { 1 - inputs[port] } else { rng.below(1000) as i32 };
        plc.scan(&program, &inputs)?;
        let outputs = plc.memory[..16].iter().fold(0, |word, &coil| word << 1 | coil as u64);
        checksum = checksum.wrapping_mul(65_599).wrapping_add(outputs);
    }
    println!("{} instructions, {} events counted", program.len(), plc.memory[64..].iter().sum::<i32>());
    println!("checksum {checksum:x}");
    Ok(())
}
