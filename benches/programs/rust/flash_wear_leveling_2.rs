// Simulates a flash translation layer under two garbage collection policies, and reports wear and extra writes.
const BLOCKS: usize = 256;
const PAGES: usize = 64;
const LOGICAL: usize = BLOCKS * PAGES * 85 / 100;
const WRITES: usize = 1_500_000;

fn random(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

#[derive(Clone, Default)]
struct Block {
    owners: Vec<Option<u16>>,
    valid: u32,
    erases: u32,
    written_at: u64,
}

trait Policy {
    fn benefit(&self, block: &Block, now: u64) -> u64;
}

struct Greedy;
struct CostBenefit {
    wear_weight: u64,
}

impl Policy for Greedy {
    fn benefit(&self, block: &Block, _now: u64) -> u64 {
        PAGES as u64 - u64::from(block.valid)
    }
}

impl Policy for CostBenefit {
    fn benefit(&self, block: &Block, now: u64) -> u64 {
        let valid = u64::from(block.valid);
        (PAGES as u64 - valid) * (now - block.written_at + 1) * 64
            / (2 * valid + 1 + self.wear_weight * u64::from(block.erases))
    }
}

struct Drive {
    blocks: Vec<Block>,
    map: Vec<Option<(usize, usize)>>,
    free: Vec<usize>,
    open: usize,
    programs: u64,
}

impl Drive {
    fn program(&mut self, page: u16) {
        if self.blocks[self.open].owners.len() == PAGES {
            self.open = self.free.pop().expect("a spare block");
        }
        let block = &mut self.blocks[self.open];
        let old = self.map[usize::from(page)].replace((self.open, block.owners.len()));
        block.owners.push(Some(page));
        block.valid += 1;
        block.written_at = self.programs;
        self.programs += 1;
        if let Some((index, slot)) = old {
            self.blocks[index].owners[slot] = None;
            self.blocks[index].valid -= 1;
        }
    }

    fn collect(&mut self, policy: &dyn Policy) {
        let full = self.blocks.iter().enumerate().filter(|&(i, b)| i != self.open && b.owners.len() == PAGES);
        let (victim, _) = full.max_by_key(|(_, b)| policy.benefit(b, self.programs)).expect("a full block");
        for slot in 0..PAGES {
            if let Some(page) = self.blocks[victim].owners[slot] {
                self.program(page);
            }
        }
        self.blocks[victim].owners.clear();
        self.blocks[victim].erases += 1;
        self.free.push(victim);
    }
}

fn main() {
    let policies: [(&str, Box<dyn Policy>); 2] =
        [("greedy", Box::new(Greedy)), ("cost-benefit", Box::new(CostBenefit { wear_weight: 1 }))];
    for (name, policy) in policies {
        let mut seed = 4096;
        let mut drive = Drive {
            blocks: vec![Block::default(); BLOCKS],
            map: vec![None; LOGICAL],
            free: (1..BLOCKS).collect(),
            open: 0,
            programs: 0,
        };
        for _ in 0..WRITES {
            let r = random(&mut seed) as usize;
            drive.program(((r >> 8) % if r % 5 == 0 { LOGICAL } else { LOGICAL / 8 }) as u16);
            while drive.free.len() < 3 {
                drive.collect(policy.as_ref());
            }
        }
        let worst = drive.blocks.iter().map(|b| b.erases).max().unwrap();
        let checksum = drive
            .map
            .iter()
            .flatten()
            .fold(0u64, |h, (b, s)| h.wrapping_mul(65599).wrapping_add((b * PAGES + s) as u64));
        println!("{name}: programs {} worst wear {worst} checksum {checksum:016x}", drive.programs);
    }
}
