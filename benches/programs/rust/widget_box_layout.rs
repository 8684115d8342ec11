// Lays out a tree of rows, columns and wrapped labels at many window widths and hit-tests the result.
enum Widget {
    Icon(u16),
    Label(Vec<u8>),
    Padded(i32, Box<Widget>),
    Row(Vec<(i32, Widget)>),
    Column(Vec<Widget>),
}

#[derive(Clone, Copy)]
struct Frame {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

impl Widget {
    fn min_width(&self) -> i32 {
        match self {
            Widget::Icon(size) => i32::from(*size),
            Widget::Label(words) => words.iter().copied().max().map_or(0, i32::from),
            Widget::Padded(margin, child) => child.min_width() + 2 * margin,
            Widget::Row(children) => children.iter().map(|(_, child)| child.min_width()).sum(),
            Widget::Column(children) => children.iter().map(Widget::min_width).max().unwrap_or(0),
        }
    }

    /// Appends the frames of the leaves and returns the height used.
    fn layout(&self, x: i32, y: i32, width: i32, out: &mut Vec<Frame>) -> i32 {
        let height = match self {
            Widget::Icon(size) => i32::from(*size),
            Widget::Label(words) => {
                let wrap = |(lines, used), w| if used + w > width { (lines + 1, w + 4) } else { (lines, used + w + 4) };
                14 * words.iter().map(|&w| i32::from(w)).fold((1, 0), wrap).0
            }
            Widget::Padded(m, child) => return child.layout(x + m, y + m, width - 2 * m, out) + 2 * m,
            Widget::Column(children) => return children.iter().fold(0, |h, c| h + c.layout(x, y + h, width, out)),
            Widget::Row(children) => {
                let mut spare = (width - self.min_width()).max(0);
                let mut weights: i32 = children.iter().map(|(grow, _)| grow).sum();
                let (mut left, mut tallest) = (x, 0);
                for (grow, child) in children {
                    let extra = (spare * grow).checked_div(weights).unwrap_or(0);
                    let share = child.min_width() + extra;
                    tallest = tallest.max(child.layout(left, y, share, out));
                    (left, spare, weights) = (left + share, spare - extra, weights - grow);
                }
                return tallest;
            }
        };
        out.push(Frame { x, y, width, height });
        height
    }
}

fn build(rng: &mut Rng, depth: u32) -> Widget {
    match (depth, rng.below(6)) {
        (0, 0 | 1) => Widget::Icon(16 << rng.below(3)),
        (0, _) => Widget::Label((0..1 + rng.below(30)).map(|_| 8 + rng.below(60) as u8).collect()),
        (_, 0) => Widget::Padded(rng.below(8) as i32, Box::new(build(rng, depth - 1))),
        (_, 1 | 2) => {
            Widget::Row((0..2 + rng.below(2)).map(|_| (rng.below(4) as i32, build(rng, depth - 1))).collect())
        }
        _ => Widget::Column((0..2 + rng.below(4)).map(|_| build(rng, depth - 1)).collect()),
    }
}

fn main() {
    let mut rng = Rng(1984);
    let page = Widget::Column((0..10).map(|_| build(&mut rng, 5)).collect());
    let mut frames = Vec::new();
    let (mut hits, mut checksum) = (0, 0i64);
    for width in 800..3840 {
        frames.clear();
        let height = page.layout(0, 0, width, &mut frames);
        for _ in 0..4 {
            let (x, y) = (rng.below(width as u32) as i32, rng.below(height as u32) as i32);
            let under = |f: &Frame| (f.x..f.x + f.width).contains(&x) && (f.y..f.y + f.height).contains(&y);
            if let Some(index) = frames.iter().rposition(under) {
                hits += 1;
                checksum += index as i64;
            }
        }
        checksum += frames.iter().map(|f| i64::from(f.x ^ f.y)).sum::<i64>();
    }
    println!("leaves {}\nhits {hits}\nchecksum {checksum}", frames.len());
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
