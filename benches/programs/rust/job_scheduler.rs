// Schedules a dependency graph of jobs onto workers with priority queues.
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const ROUNDS: usize = 130;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

struct Job {
    duration: u32,
    dependents: Vec<usize>,
}

fn makespan(jobs: &[Job], workers: usize) -> u32 {
    let mut waiting = vec![0u32; jobs.len()];
    jobs.iter().flat_map(|job| &job.dependents).for_each(|&d| waiting[d] += 1);
    let mut ready: BinaryHeap<_> =
        (0..jobs.len()).filter(|&j| waiting[j] == 0).map(|j| (jobs[j].duration, j)).collect();
    let (mut running, mut now) = (BinaryHeap::new(), 0);
    loop {
        while running.len() < workers {
            let Some((duration, job)) = ready.pop() else { break };
            running.push(Reverse((now + duration, job)));
        }
        let Some(Reverse((end, job))) = running.pop() else { return now };
        now = end;
        for &next in &jobs[job].dependents {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push((jobs[next].duration, next));
            }
        }
    }
}

fn main() {
    let mut seed = 10;
    let mut jobs = Vec::new();
    for j in 0..5000 {
        let dependents = (0..3).map(|_| j + 1 + below(&mut seed, 400) as usize).filter(|&d| d < 5000).collect();
        jobs.push(Job { duration: 1 + below(&mut seed, 100), dependents });
    }
    let total: u64 = (0..ROUNDS).map(|round| u64::from(makespan(&jobs, 4 + round % 60))).sum();
    println!("{total}");
}
