//! Draws ratios as an SVG bar chart, on a logarithmic scale around 1.

const LABELS: f64 = 130.0;
const ROW: f64 = 18.0;
/// Pixels for a factor of 2.
const OCTAVE: f64 = 110.0;
const TICKS: [f64; 6] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

pub fn draw(title: &str, mut bars: Vec<(String, f64)>) -> String {
    bars.sort_by(|left, right| right.1.total_cmp(&left.1));
    let x = |ratio: f64| LABELS + OCTAVE * (ratio / TICKS[0]).log2().clamp(0.0, 5.0);
    let (width, foot) = (x(f64::INFINITY) + 50.0, ROW * (bars.len() + 2) as f64);
    let tick = |ratio: f64| {
        let (x, y) = (x(ratio), foot + ROW);
        format!("<path d='M{x} 30V{foot}' stroke='#ccc'/><text x='{x}' y='{y}' text-anchor='middle'>{ratio}x</text>\n")
    };
    let bar = |(row, (name, ratio)): (usize, &(String, f64))| {
        let (y, left, right) = (ROW * (row + 2) as f64, x(ratio.min(1.0)), x(ratio.max(1.0)));
        let (colour, line, length) = (if *ratio < 1.0 { "#c0504d" } else { "#3f7cac" }, y + 12.0, right - left);
        format!(
            "<text x='8' y='{line}'>{name}</text><rect x='{left:.0}' y='{y}' width='{length:.0}' height='14' fill='{colour}'/>\
             <text x='{:.0}' y='{line}'>{:.2}</text>\n",
            right + 4.0,
            (100.0 * ratio).floor() / 100.0
        )
    };
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/><text x='8' y='18' font-weight='bold'>{title}</text>\n{}{}</svg>\n",
        foot + 2.0 * ROW,
        TICKS.map(tick).concat(),
        bars.iter().enumerate().map(bar).collect::<String>()
    )
}
