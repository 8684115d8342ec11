// Labels the connected regions of a tile map by breadth-first search and prices their borders.
use std::collections::VecDeque;

const ROUNDS: usize = 100;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

const SIDE: usize = 120;

#[derive(Clone, Copy, PartialEq)]
enum Tile {
    Grass,
    Water,
    Rock,
}

fn neighbours(x: usize, y: usize) -> impl Iterator<Item = (usize, usize)> {
    [(x, y + 1), (x + 1, y), (x, y.wrapping_sub(1)), (x.wrapping_sub(1), y)]
        .into_iter()
        .filter(|&(x, y)| x < SIDE && y < SIDE)
}

fn fence_price(map: &[Vec<Tile>]) -> usize {
    let mut seen = [[false; SIDE]; SIDE];
    let (mut queue, mut price) = (VecDeque::new(), 0);
    for (x, y) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))) {
        if std::mem::replace(&mut seen[y][x], true) {
            continue;
        }
        queue.push_back((x, y));
        let (mut area, mut shared) = (0, 0);
        while let Some((x, y)) = queue.pop_front() {
            area += 1;
            for (nx, ny) in neighbours(x, y).filter(|&(nx, ny)| map[ny][nx] == map[y][x]) {
                shared += 1;
                if !std::mem::replace(&mut seen[ny][nx], true) {
                    queue.push_back((nx, ny));
                }
            }
        }
        price += area * (4 * area - shared);
    }
    price
}

fn main() {
    let (mut seed, mut total) = (13, 0);
    let mut map = vec![vec![Tile::Grass; SIDE]; SIDE];
    for _ in 0..ROUNDS {
        for tile in map.iter_mut().flatten() {
            *tile = [Tile::Grass, Tile::Grass, Tile::Grass, Tile::Water, Tile::Rock][below(&mut seed, 5) as usize];
        }
        total += fence_price(&map);
    }
    println!("{total}");
}
