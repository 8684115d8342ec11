// Protects backup stripes with Reed-Solomon parity and rebuilds them after disks are lost.
struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

struct Field {
    exp: [u8; 510],
    log: [u8; 256],
}

impl Field {
    fn new() -> Self {
        let mut field = Field { exp: [0; 510], log: [0; 256] };
        let mut value = 1u8;
        for power in 0..255 {
            field.exp[power] = value;
            field.exp[power + 255] = value;
            field.log[value as usize] = power as u8;
            value = (value << 1) ^ if value & 0x80 != 0 { 0x1d } else { 0 };
        }
        field
    }

    fn mul(&self, a: u8, b: u8) -> u8 {
        if a == 0 || b == 0 {
            return 0;
        }
        self.exp[self.log[a as usize] as usize + self.log[b as usize] as usize]
    }

    fn inverse(&self, a: u8) -> u8 {
        self.exp[255 - self.log[a as usize] as usize]
    }

    fn add_scaled(&self, target: &mut [u8], source: &[u8], factor: u8) {
        for (t, &s) in target.iter_mut().zip(source) {
            *t ^= self.mul(s, factor);
        }
    }

    fn combine(&self, factors: &[u8], shards: &[&[u8]]) -> Vec<u8> {
        let mut out = vec![0; shards[0].len()];
        for (&factor, shard) in factors.iter().zip(shards).filter(|(&f, _)| f != 0) {
            self.add_scaled(&mut out, shard, factor);
        }
        out
    }

    fn invert(&self, rows: &[&[u8]]) -> Result<Vec<Vec<u8>>, &'static str> {
        let n = rows.len();
        let mut work: Vec<Vec<u8>> = (0..n).map(|i| [rows[i], &unit_row(i, n)].concat()).collect();
        for column in 0..n {
            let pivot = (column..n).find(|&r| work[r][column] != 0).ok_or("singular matrix")?;
            work.swap(column, pivot);
            let scaled = self.combine(&[self.inverse(work[column][column])], &[&work[column]]);
            for row in &mut work {
                let factor = row[column];
                self.add_scaled(row, &scaled, factor);
            }
            work[column] = scaled;
        }
        Ok(work.into_iter().map(|row| row[n..].to_vec()).collect())
    }
}

fn unit_row(one: usize, length: usize) -> Vec<u8> {
    (0..length).map(|i| u8::from(i == one)).collect()
}

fn main() -> Result<(), &'static str> {
    let (data_disks, parity_disks, shard_size) = (10, 4, 4096);
    let field = Field::new();
    let mut rng = Rng(97);
    let mut matrix: Vec<Vec<u8>> = (0..data_disks).map(|i| unit_row(i, data_disks)).collect();
    for disk in data_disks..data_disks + parity_disks {
        matrix.push((0..data_disks).map(|j| field.inverse((disk ^ j) as u8)).collect());
    }
    let backup: Vec<u8> = (0..1 << 20).map(|_| rng.below(256) as u8).collect();
    let (mut intact, mut checksum) = (0, 0u64);
    for stripe in backup.chunks_exact(data_disks * shard_size).cycle().take(650) {
        let data: Vec<&[u8]> = stripe.chunks(shard_size).collect();
        let mut disks: Vec<_> = matrix.iter().map(|row| (row, field.combine(row, &data))).collect();
        for _ in 0..parity_disks {
            let (_, lost) = disks.remove(rng.below(disks.len()));
            checksum = checksum.rotate_left(7) ^ lost.iter().map(|&b| u64::from(b)).sum::<u64>();
        }
        let (rows, shards): (Vec<&[u8]>, Vec<&[u8]>) = disks.iter().map(|(r, s)| (&r[..], &s[..])).unzip();
        let decoder = field.invert(&rows)?;
        intact += usize::from(decoder.iter().zip(&data).all(|(row, want)| field.combine(row, &shards) == *want));
    }
    println!("{intact} stripes rebuilt intact");
    println!("checksum {checksum:x}");
    Ok(())
}
