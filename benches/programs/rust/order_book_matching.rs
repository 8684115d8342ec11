// Matches a stream of limit and market orders by price and time, and totals the trades.
use std::collections::{BTreeMap, VecDeque};

fn random(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

#[derive(Clone, Copy)]
enum Side {
    Buy,
    Sell,
}

struct Order {
    id: u32,
    quantity: u32,
}

#[derive(Default)]
struct Book {
    bids: BTreeMap<u32, VecDeque<Order>>,
    asks: BTreeMap<u32, VecDeque<Order>>,
    trades: u64,
    turnover: u64,
    checksum: u64,
}

impl Book {
    fn submit(&mut self, side: Side, limit: Option<u32>, mut order: Order) {
        while order.quantity > 0 {
            let best = match side {
                Side::Buy => self.asks.first_entry().filter(|e| limit.map_or(true, |l| *e.key() <= l)),
                Side::Sell => self.bids.last_entry().filter(|e| limit.map_or(true, |l| *e.key() >= l)),
            };
            let Some(mut level) = best else { break };
            let price = *level.key();
            let queue = level.get_mut();
            let resting = queue.front_mut().expect("empty levels are removed");
            let filled = resting.quantity.min(order.quantity);
            resting.quantity -= filled;
            order.quantity -= filled;
            self.trades += 1;
            self.turnover += u64::from(filled) * u64::from(price);
            self.checksum = self.checksum.wrapping_mul(31).wrapping_add(u64::from(resting.id) ^ self.turnover);
            if resting.quantity == 0 {
                queue.pop_front();
            }
            if queue.is_empty() {
                level.remove();
            }
        }
        if let Some(price) = limit.filter(|_| order.quantity > 0) {
            let levels = match side {
                Side::Buy => &mut self.bids,
                Side::Sell => &mut self.asks,
            };
            levels.entry(price).or_default().push_back(order);
        }
    }
}

const ORDERS: u32 = 5_000_000;

fn main() {
    let mut seed = 0x5eed_1234;
    let mut book = Book::default();
    let mut mid = 50_000;
    for id in 0..ORDERS {
        let r = random(&mut seed);
        if id % 4096 == 0 {
            mid = mid + r % 7 - 3;
        }
        let offset = (r >> 8) % 16;
        let (side, price) = if r & 1 == 0 { (Side::Buy, mid + 4 - offset) } else { (Side::Sell, mid - 4 + offset) };
        let limit = ((r >> 4) % 16 > 3).then_some(price);
        book.submit(side, limit, Order { id, quantity: 1 + (r >> 16) % 200 });
    }
    println!("trades {} turnover {}", book.trades, book.turnover);
    println!("levels {} bid, {} ask", book.bids.len(), book.asks.len());
    println!("checksum {:016x}", book.checksum);
}
