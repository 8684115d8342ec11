// Simulates a flash translation layer under two garbage-collection policies and reports write amplification.
use std::collections::VecDeque;

const PAGES: usize = 64;
const BLOCKS: usize = 512;
const SECTORS: u32 = 27_000;

#[derive(Clone, Default)]
struct Block {
    pages: Vec<Option<u32>>,
    live: u16,
    erases: u32,
    sealed_at: u64,
}

trait Policy {
    const NAME: &'static str;
    fn benefit(block: &Block, now: u64) -> u64;
}

struct Greedy;
struct CostBenefit;

impl Policy for Greedy {
    const NAME: &'static str = "greedy";
    fn benefit(block: &Block, _: u64) -> u64 {
        PAGES as u64 - u64::from(block.live)
    }
}

impl Policy for CostBenefit {
    const NAME: &'static str = "cost-benefit";
    fn benefit(block: &Block, now: u64) -> u64 {
        (now - block.sealed_at) * Greedy::benefit(block, now) / (1 + 2 * u64::from(block.live))
    }
}

struct Drive {
    blocks: Vec<Block>,
    free: VecDeque<usize>,
    map: Vec<Option<(u16, u8)>>,
    programmed: u64,
}

impl Drive {
    fn program(&mut self, sector: u32) {
        let active = self.free[0];
        let place = (active as u16, self.blocks[active].pages.len() as u8);
        if let Some((block, page)) = self.map[sector as usize].replace(place) {
            let stale = &mut self.blocks[usize::from(block)];
            stale.pages[usize::from(page)] = None;
            stale.live -= 1;
        }
        self.programmed += 1;
        let block = &mut self.blocks[active];
        block.pages.push(Some(sector));
        block.live += 1;
        if block.pages.len() == PAGES {
            block.sealed_at = self.programmed;
            self.free.pop_front();
        }
    }

    fn collect<P: Policy>(&mut self) {
        let sealed = self.blocks.iter().enumerate().filter(|(_, block)| block.pages.len() == PAGES);
        let (victim, _) = sealed.max_by_key(|(_, block)| P::benefit(block, self.programmed)).expect("drive has data");
        let survivors: Vec<u32> = self.blocks[victim].pages.iter().flatten().copied().collect();
        survivors.into_iter().for_each(|sector| self.program(sector));
        self.blocks[victim].pages.clear();
        self.blocks[victim].erases += 1;
        self.free.push_back(victim);
    }
}

fn simulate<P: Policy>(writes: u32) -> u64 {
    let mut rng = Rng(1987);
    let (blocks, map) = (vec![Block::default(); BLOCKS], vec![None; SECTORS as usize]);
    let mut drive = Drive { blocks, free: (0..BLOCKS).collect(), map, programmed: 0 };
    for _ in 0..writes {
        let span = if rng.below(10) < 8 { SECTORS / 5 } else { SECTORS };
        drive.program(rng.below(span));
        while drive.free.len() < 4 {
            drive.collect::<P>();
        }
    }
    let wear = drive.blocks.iter().map(|block| block.erases).max().unwrap_or(0);
    println!("{}: amplification {:.3}, worst wear {wear}", P::NAME, drive.programmed as f64 / f64::from(writes));
    drive.map.iter().flatten().fold(0, |sum: u64, &(b, p)| sum.rotate_left(9) ^ (u64::from(b) << 6 | u64::from(p)))
}

fn main() {
    println!("checksum {:016x}", simulate::<Greedy>(1_200_000) ^ simulate::<CostBenefit>(1_200_000));
}

struct Rng(u32);

impl Rng {
    fn below(&mut self, n: u32) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0 % n
    }
}
