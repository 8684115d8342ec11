// Parses text into literals and back-references with hash chains.

const ROUNDS: usize = 190;

fn below(seed: &mut u32, n: u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    (*seed >> 8) % n
}

enum Item {
    Literal(u8),
    Copy { distance: u16, length: u8 },
}

fn parse(data: &[u8], items: &mut Vec<Item>) {
    let (mut head, mut chain) = (vec![0u16; 4096], vec![0u16; data.len()]);
    let mut at = 0;
    while let Some(key) = data.get(at..at + 4) {
        let hash = (u32::from_le_bytes(key.try_into().unwrap()).wrapping_mul(2654435761) >> 20) as usize;
        chain[at] = std::mem::replace(&mut head[hash], at as u16);
        let best = std::iter::successors(Some(chain[at] as usize), |&p| Some(chain[p] as usize))
            .take_while(|&p| p > 0)
            .take(8)
            .map(|p| (data[p..].iter().zip(&data[at..]).take(255).take_while(|(a, b)| a == b).count(), p))
            .max();
        if let Some((length @ 4.., from)) = best {
            items.push(Item::Copy { distance: (at - from) as u16, length: length as u8 });
            at += length;
        } else {
            items.push(Item::Literal(data[at]));
            at += 1;
        }
    }
    items.extend(data[at..].iter().copied().map(Item::Literal));
}

fn main() {
    let mut seed = 9;
    let words: Vec<Vec<u8>> = (0..300).map(|i| (0..3 + i % 11).map(|_| below(&mut seed, 26) as u8).collect()).collect();
    let data: Vec<u8> = (0..6000).flat_map(|_| &words[below(&mut seed, 300) as usize]).copied().collect();
    let (mut items, mut sum) = (Vec::new(), 0u64);
    for round in 0..ROUNDS {
        parse(&data[round % 256..], &mut items);
        for item in items.drain(..) {
            sum += match item {
                Item::Literal(byte) => u64::from(byte),
                Item::Copy { distance, length } => u64::from(distance) + u64::from(length),
            };
        }
    }
    println!("{sum}");
}
