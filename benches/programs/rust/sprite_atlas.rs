// Packs sprites onto shelves in texture pages and copies their pixels in.
use std::cmp::Reverse;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

const PAGE: usize = 512;
struct Sprite { width: usize, height: usize, pixels: Vec<[u8; 4]> }
struct Shelf { top: usize, height: usize, used: usize }
struct Page { shelves: Vec<Shelf>, pixels: Vec<[u8; 4]> }

impl Page {
    fn place(&mut self, sprite: &Sprite) -> Option<(usize, usize)> {
        let fitting = self.shelves.iter_mut().filter(|s| s.height >= sprite.height && s.used + sprite.width <= PAGE);
        if let Some(shelf) = fitting.min_by_key(|s| s.height) {
            shelf.used += sprite.width;
            return Some((shelf.used - sprite.width, shelf.top));
        }
        let top = self.shelves.last().map_or(0, |s| s.top + s.height);
        (top + sprite.height <= PAGE).then(|| {
            self.shelves.push(Shelf { top, height: sprite.height, used: sprite.width });
            (0, top)
        })
    }
    fn add(&mut self, sprite: &Sprite) -> bool {
        let Some((x, y)) = self.place(sprite) else { return false };
        for (row, source) in self.pixels.chunks_exact_mut(PAGE).skip(y).zip(sprite.pixels.chunks(sprite.width)) {
            for (out, &[r, g, b, a]) in row[x..].iter_mut().zip(source) {
                let [r, g, b] = [r, g, b].map(|c| (u16::from(c) * u16::from(a) / 255) as u8);
                *out = [r, g, b, a];
            }
        }
        true
    }
}

fn main() {
    let (mut rng, mut hash) = (Rng(18), 0u32);
    let library: Vec<Sprite> = (0..1200)
        .map(|_| {
            let (width, height) = (4 + rng.below(60), 4 + rng.below(60));
            let pixels = (0..width * height).map(|_| (rng.below(1 << 31) as u32 * 2).to_le_bytes()).collect();
            Sprite { width, height, pixels }
        })
        .collect();
    for _ in 0..55 {
        let mut level: Vec<&Sprite> = library.iter().filter(|_| rng.below(2) == 0).collect();
        level.sort_by_key(|s| Reverse((s.height, s.width)));
        let mut pages: Vec<Page> = Vec::new();
        for sprite in level {
            while !pages.iter_mut().any(|page| page.add(sprite)) {
                pages.push(Page { shelves: Vec::new(), pixels: vec![[0; 4]; PAGE * PAGE] });
            }
        }
        let texels = pages.iter().flat_map(|page| &page.pixels);
        hash = texels.fold(hash, |h, &p| h.rotate_left(1).wrapping_add(u32::from_le_bytes(p)));
    }
    println!("{hash}");
}
