// Packs glyph rectangles into texture pages along a skyline, and reports how full the pages are.
const PAGE: u16 = 1024;
const GLYPHS: usize = 150_000;

fn random(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

#[derive(Clone, Copy)]
struct Ledge {
    x: u16,
    y: u16,
    width: u16,
}

struct Page {
    skyline: Vec<Ledge>,
}

impl Page {
    fn new() -> Self {
        Page { skyline: vec![Ledge { x: 0, y: 0, width: PAGE }] }
    }

    fn fit(&self, index: usize, width: u16, height: u16) -> Option<(u16, u32)> {
        let right = self.skyline[index].x + width;
        if right > PAGE {
            return None;
        }
        let under = self.skyline[index..].iter().take_while(|ledge| ledge.x < right);
        let y = under.clone().map(|ledge| ledge.y).max()?;
        let waste = under.map(|l| u32::from(y - l.y) * u32::from(l.width.min(right - l.x))).sum();
        (y + height <= PAGE).then_some((y, waste))
    }

    fn place(&mut self, width: u16, height: u16) -> Option<(u16, u16)> {
        let (index, (y, _)) = (0..self.skyline.len())
            .filter_map(|i| Some((i, self.fit(i, width, height)?)))
            .min_by_key(|&(_, (y, waste))| u32::from(y) * 8 + waste)?;
        let x = self.skyline[index].x;
        self.skyline.insert(index, Ledge { x, y: y + height, width });
        while let Some(next) = self.skyline.get_mut(index + 1) {
            let covered = (x + width).saturating_sub(next.x);
            if covered < next.width {
                next.x += covered;
                next.width -= covered;
                break;
            }
            self.skyline.remove(index + 1);
        }
        self.skyline.dedup_by(|next, kept| {
            let level = next.y == kept.y;
            if level {
                kept.width += next.width;
            }
            level
        });
        Some((x, y))
    }
}

fn main() {
    let mut seed = 1024;
    let mut page = Page::new();
    let (mut pages, mut area, mut checksum) = (1u64, 0u64, 0u64);
    for _ in 0..GLYPHS {
        let (width, height) = (4 + (random(&mut seed) % 24) as u16, 8 + (random(&mut seed) % 26) as u16);
        let (x, y) = page.place(width, height).unwrap_or_else(|| {
            pages += 1;
            page = Page::new();
            page.place(width, height).expect("a glyph fits an empty page")
        });
        area += u64::from(width * height);
        checksum = checksum.wrapping_mul(524_287).wrapping_add(u64::from(x) << 16 | u64::from(y));
    }
    println!("pages {pages} filled {}%", area * 100 / (pages * u64::from(PAGE).pow(2)));
    println!("checksum {checksum:016x}");
}
