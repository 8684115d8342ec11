// Measures a nested tree of widgets, wrapping its text to the available width.

const ROUNDS: usize = 1000;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

enum Widget {
    Image(u32, u32),
    Text(Vec<u32>),
    Row(Vec<Widget>),
    Column(Vec<Widget>),
    Padded(u32, Box<Widget>),
}

fn generate(seed: &mut u32, depth: u32) -> Widget {
    let kind = if depth == 0 { below(seed, 2) } else { 2 + below(seed, 3) };
    match kind {
        0 => Widget::Image(16 + below(seed, 200), 16 + below(seed, 200)),
        1 => Widget::Text((0..below(seed, 30)).map(|_| 8 + below(seed, 60)).collect()),
        2 => Widget::Row((0..2 + below(seed, 2)).map(|_| generate(seed, depth - 1)).collect()),
        3 => Widget::Column((0..2 + below(seed, 5)).map(|_| generate(seed, depth - 1)).collect()),
        _ => Widget::Padded(below(seed, 12), Box::new(generate(seed, depth - 1))),
    }
}

fn height(widget: &Widget, width: u32) -> u32 {
    match widget {
        Widget::Image(w, h) => h * width.min(*w) / w,
        Widget::Text(words) => {
            let wrap =
                |(lines, used), &word| if used + word > width { (lines + 1, word) } else { (lines, used + word) };
            14 * words.iter().fold((1u32, 0u32), wrap).0
        }
        Widget::Row(cells) => cells.iter().map(|c| height(c, width / cells.len() as u32)).max().unwrap_or(0),
        Widget::Column(cells) => cells.iter().map(|c| height(c, width)).sum(),
        Widget::Padded(margin, inner) => 2 * margin + height(inner, width.saturating_sub(2 * margin)),
    }
}

fn main() {
    let mut seed = 19;
    let page = Widget::Column((0..30).map(|_| generate(&mut seed, 5)).collect());
    let total: u64 = (0..ROUNDS).map(|_| u64::from(height(&page, 600 + below(&mut seed, 2000)))).sum();
    println!("{total}");
}
