// Flattens curved glyph outlines, fills them with antialiasing at many sizes and blends them onto a page.
use std::ops::{Add, Mul};

#[derive(Clone, Copy)]
struct Point(f32, f32);

impl Add for Point {
    type Output = Point;
    fn add(self, other: Point) -> Point {
        Point(self.0 + other.0, self.1 + other.1)
    }
}

impl Mul<f32> for Point {
    type Output = Point;
    fn mul(self, scale: f32) -> Point {
        Point(self.0 * scale, self.1 * scale)
    }
}

enum Segment {
    Line(Point),
    Curve(Point, Point),
}

fn flatten(outline: &[Segment], scale: f32) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for segment in outline {
        match (segment, points.last().copied()) {
            (&Segment::Curve(control, end), Some(start)) => points.extend((1..=6).map(|i| {
                let (t, u) = (i as f32 / 6.0, 1.0 - i as f32 / 6.0);
                start * (u * u) + (control * (2.0 * t * u) + end * (t * t)) * scale
            })),
            (&Segment::Line(end) | &Segment::Curve(_, end), _) => points.push(end * scale),
        }
    }
    points
}

fn rasterize(polygon: &[Point], size: usize) -> Vec<u8> {
    let mut deltas = vec![0.0f32; size * size];
    for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)).filter(|(a, b)| (a.1 - b.1).abs() > 1e-4) {
        let (sign, top, bottom) = if a.1 < b.1 { (1.0, a, b) } else { (-1.0, b, a) };
        let slope = (bottom.0 - top.0) / (bottom.1 - top.1);
        for (y, row) in deltas.chunks_exact_mut(size).enumerate().take(bottom.1 as usize + 1).skip(top.1 as usize) {
            let (from, to) = (top.1.max(y as f32), bottom.1.min(y as f32 + 1.0));
            let x = top.0 + slope * ((from + to) / 2.0 - top.1);
            let (cell, cover) = (x as usize, sign * (to - from));
            row[cell] += cover * (cell as f32 + 1.0 - x);
            row[cell + 1] += cover * (x - cell as f32);
        }
    }
    let coverage = deltas.iter().scan(0.0f32, |winding, delta| {
        *winding += delta;
        Some((winding.abs().min(1.0) * 255.0 + 0.5) as u8)
    });
    coverage.collect()
}

fn main() {
    const PAGE: usize = 512;
    let mut rng = Rng(1450);
    let mut point = || Point(rng.unit(), rng.unit());
    let mut segment = |i| if i % 3 == 0 { Segment::Line(point()) } else { Segment::Curve(point(), point()) };
    let font: Vec<Vec<Segment>> = (0..96).map(|g| (0..6 + g % 9).map(&mut segment).collect()).collect();
    let mut page = vec![[255u8; 3]; PAGE * PAGE];
    let (mut ink, mut glyphs) = (0u64, 0);
    for (outline, size) in font.iter().cycle().zip((12..65).cycle()).take(20_000) {
        let mask = rasterize(&flatten(outline, size as f32 - 2.0), size);
        let [x, y] = [(); 2].map(|()| (rng.unit() * (PAGE - size) as f32) as usize);
        let colour = [(); 3].map(|()| (rng.unit() * 200.0) as u16);
        for (line, alphas) in page.chunks_mut(PAGE).skip(y).zip(mask.chunks(size)) {
            for (pixel, alpha) in line[x..].iter_mut().zip(alphas.iter().map(|&a| u16::from(a))) {
                for (channel, paint) in pixel.iter_mut().zip(colour) {
                    *channel = ((u16::from(*channel) * (255 - alpha) + paint * alpha + 127) / 255) as u8;
                }
            }
        }
        ink += mask.iter().map(|&a| u64::from(a)).sum::<u64>();
        glyphs += 1;
    }
    let checksum: u64 = page.iter().flatten().map(|&channel| u64::from(channel)).sum();
    println!("glyphs {glyphs}\nink {:.4e}\nchecksum {:.3e}", ink as f64, checksum as f64);
}

struct Rng(u64);

impl Rng {
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(2862933555777941757).wrapping_add(3037000493);
        (self.0 >> 40) as f32 / 16777216.0
    }
}
