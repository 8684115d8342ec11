// Runs filter, group and top-three queries over a table of sales that is stored by column.
use std::cmp::Reverse;

enum Column {
    Category(Vec<u8>),
    Integer(Vec<i32>),
    Nullable(Vec<Option<f64>>),
}

enum Filter {
    OneOf(usize, Vec<u8>),
    Between(usize, i32, i32),
    Present(usize),
    And(Box<Filter>, Box<Filter>),
    Or(Box<Filter>, Box<Filter>),
}

#[derive(Debug)]
struct WrongType;

fn select(table: &[Column], filter: &Filter) -> Result<Vec<bool>, WrongType> {
    let both = |a, b, op: fn(bool, bool) -> bool| {
        Ok(select(table, a)?.into_iter().zip(select(table, b)?).map(|(x, y)| op(x, y)).collect())
    };
    match filter {
        Filter::And(a, b) => both(a, b, |x, y| x && y),
        Filter::Or(a, b) => both(a, b, |x, y| x || y),
        Filter::OneOf(c, _) | Filter::Between(c, ..) | Filter::Present(c) => Ok(match (filter, &table[*c]) {
            (Filter::OneOf(_, set), Column::Category(v)) => v.iter().map(|x| set.contains(x)).collect(),
            (Filter::Between(_, lo, hi), Column::Integer(v)) => v.iter().map(|x| (lo..hi).contains(&x)).collect(),
            (Filter::Present(_), Column::Nullable(v)) => v.iter().map(Option::is_some).collect(),
            _ => return Err(WrongType),
        }),
    }
}

#[derive(Clone, Default)]
struct Totals {
    rows: u32,
    cents: i64,
    discount: f64,
}

fn group_by_store(table: &[Column], mask: &[bool]) -> Result<Vec<Totals>, WrongType> {
    let [Column::Category(store), _, _, Column::Integer(price), Column::Nullable(discount)] = table else {
        return Err(WrongType);
    };
    let mut groups = vec![Totals::default(); 64];
    for row in mask.iter().enumerate().filter_map(|(row, &keep)| keep.then_some(row)) {
        let totals = &mut groups[usize::from(store[row])];
        totals.rows += 1;
        totals.cents += i64::from(price[row]);
        totals.discount += discount[row].map_or(0.0, |share| share * f64::from(price[row]));
    }
    Ok(groups)
}

fn main() -> Result<(), WrongType> {
    const ROWS: usize = 60_000;
    let mut rng = Rng(1970);
    let table = [
        Column::Category((0..ROWS).map(|_| rng.below(64) as u8).collect()),
        Column::Category((0..ROWS).map(|_| rng.below(12) as u8).collect()),
        Column::Integer((0..ROWS).map(|row| (row * 365 / ROWS) as i32).collect()),
        Column::Integer((0..ROWS).map(|_| 99 + rng.below(20_000) as i32).collect()),
        Column::Nullable((0..ROWS).map(|_| (rng.below(3) == 0).then(|| rng.below(16) as f64 / 32.0)).collect()),
    ];
    let (mut rows, mut discount, mut checksum) = (0, 0.0, 0i64);
    for _ in 0..400 {
        let (day, floor) = (rng.below(300) as i32, rng.below(20_000) as i32);
        let product = Filter::OneOf(1, (0..3).map(|_| rng.below(12) as u8).collect());
        let other = if rng.below(2) == 0 { Filter::Present(4) } else { Filter::Between(3, floor, i32::MAX) };
        let either = Filter::Or(product.into(), other.into());
        let filter = Filter::And(Filter::Between(2, day, day + 180).into(), either.into());
        let mut groups = group_by_store(&table, &select(&table, &filter)?)?;
        groups.sort_by_key(|totals| Reverse(totals.cents));
        for totals in &groups[..3] {
            rows += totals.rows;
            discount += totals.discount;
            checksum = checksum.wrapping_mul(17) ^ totals.cents;
        }
    }
    println!("rows {rows}\ndiscount {discount:.0}\nchecksum {checksum:016x}");
    Ok(())
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}
