// Routes two-pin nets on a two-layer circuit board with A*, charging extra for vias and off-grain tracks.
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Index, IndexMut};

const SIDE: i16 = 140;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    x: i16,
    y: i16,
    top: bool,
}

impl Site {
    fn moves(self) -> impl Iterator<Item = (Site, u32)> {
        [(1, 0), (-1, 0), (0, 1), (0, -1)]
            .into_iter()
            .map(move |(dx, dy)| {
                let cost = if (dy == 0) == self.top { 2 } else { 5 };
                (Site { x: self.x + dx, y: self.y + dy, ..self }, cost)
            })
            .filter(|(site, _)| (0..SIDE).contains(&site.x) && (0..SIDE).contains(&site.y))
            .chain(std::iter::once((Site { top: !self.top, ..self }, 12)))
    }
}

struct Grid<T>(Vec<[T; 2]>);

impl<T: Copy> Grid<T> {
    fn filled(value: T) -> Self {
        Grid(vec![[value; 2]; (SIDE * SIDE) as usize])
    }
}

impl<T> Index<Site> for Grid<T> {
    type Output = T;
    fn index(&self, site: Site) -> &T {
        &self.0[(site.y * SIDE + site.x) as usize][usize::from(site.top)]
    }
}

impl<T> IndexMut<Site> for Grid<T> {
    fn index_mut(&mut self, site: Site) -> &mut T {
        &mut self.0[(site.y * SIDE + site.x) as usize][usize::from(site.top)]
    }
}

fn route(copper: &Grid<bool>, from: Site, to: Site) -> Option<Vec<Site>> {
    let estimate = |site: Site| 2 * u32::from(site.x.abs_diff(to.x) + site.y.abs_diff(to.y));
    let mut cost = Grid::filled(u32::MAX);
    let mut parent = Grid::filled(None);
    let mut frontier = BinaryHeap::from([Reverse((estimate(from), from))]);
    cost[from] = 0;
    while let Some(Reverse((bound, site))) = frontier.pop() {
        if site == to {
            return Some(std::iter::successors(Some(to), |&site| parent[site]).collect());
        }
        if bound > cost[site] + estimate(site) {
            continue;
        }
        for (next, step) in site.moves().filter(|&(next, _)| !copper[next]) {
            let total = cost[site] + step;
            if total < cost[next] {
                (cost[next], parent[next]) = (total, Some(site));
                frontier.push(Reverse((total + estimate(next), next)));
            }
        }
    }
    None
}

fn main() {
    let mut rng = Rng(1961);
    let mut pin = || Site { x: rng.below(SIDE as usize) as i16, y: rng.below(SIDE as usize) as i16, top: true };
    let (mut routed, mut vias, mut checksum) = (0, 0, 0u64);
    for _ in 0..2 {
        let mut copper = Grid::filled(false);
        let mut nets: Vec<_> = (0..115).map(|_| (pin(), pin())).collect();
        nets.sort_by_key(|(a, b)| a.x.abs_diff(b.x) + a.y.abs_diff(b.y));
        for (from, to) in nets {
            let Some(path) = route(&copper, from, to) else { continue };
            routed += 1;
            vias += path.windows(2).filter(|pair| pair[0].top != pair[1].top).count();
            checksum = checksum.wrapping_mul(257).wrapping_add(path.len() as u64);
            path.into_iter().for_each(|site| copper[site] = true);
        }
    }
    println!("routed {routed}\nvias {vias}\nchecksum {checksum:016x}");
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
