// Checks the 512-bit modular-exponentiation signatures on a batch of product licences.
use std::cmp::Ordering;

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Uint<const N: usize>([u32; N]);

impl<const N: usize> Uint<N> {
    fn small(value: u32) -> Self {
        Uint(std::array::from_fn(|i| if i == 0 { value } else { 0 }))
    }

    fn compare(&self, other: &Self) -> Ordering {
        self.0.iter().rev().cmp(other.0.iter().rev())
    }

    fn reduce_once(mut self, overflowed: bool, modulus: &Self) -> Self {
        if overflowed || self.compare(modulus).is_ge() {
            let mut borrow = false;
            for (limb, &m) in self.0.iter_mut().zip(&modulus.0) {
                let (partial, first) = limb.overflowing_sub(m);
                let (result, second) = partial.overflowing_sub(borrow.into());
                (*limb, borrow) = (result, first || second);
            }
        }
        self
    }
}

struct Montgomery<const N: usize> {
    modulus: Uint<N>,
    factor: u32,
    r_squared: Uint<N>,
}

impl<const N: usize> Montgomery<N> {
    fn new(modulus: Uint<N>) -> Self {
        let inverse = (0..5).fold(1u32, |x, _| x.wrapping_mul(2u32.wrapping_sub(modulus.0[0].wrapping_mul(x))));
        let mut r_squared = Uint::small(1);
        for _ in 0..64 * N {
            let mut carry = 0;
            for limb in &mut r_squared.0 {
                (*limb, carry) = (*limb << 1 | carry, *limb >> 31);
            }
            r_squared = r_squared.reduce_once(carry != 0, &modulus);
        }
        Montgomery { modulus, factor: inverse.wrapping_neg(), r_squared }
    }

    fn multiply(&self, a: &Uint<N>, b: &Uint<N>) -> Uint<N> {
        let add_product = |sum: &mut [u32; N], x: &Uint<N>, digit: u32| {
            sum.iter_mut().zip(x.0).fold(0u64, |carry, (limb, x)| {
                let wide = u64::from(*limb) + u64::from(x) * u64::from(digit) + carry;
                *limb = wide as u32;
                wide >> 32
            })
        };
        let (mut sum, mut top) = ([0u32; N], 0u64);
        for &digit in &b.0 {
            top += add_product(&mut sum, a, digit);
            let multiple = sum[0].wrapping_mul(self.factor);
            top += add_product(&mut sum, &self.modulus, multiple);
            sum.copy_within(1.., 0);
            sum[N - 1] = top as u32;
            top >>= 32;
        }
        Uint(sum).reduce_once(top != 0, &self.modulus)
    }

    fn power(&self, base: &Uint<N>, exponent: u32) -> Uint<N> {
        let base = self.multiply(base, &self.r_squared);
        let mut result = base;
        for bit in (0..exponent.ilog2()).rev() {
            result = self.multiply(&result, &result);
            if exponent >> bit & 1 == 1 {
                result = self.multiply(&result, &base);
            }
        }
        self.multiply(&result, &Uint::small(1))
    }
}

fn main() {
    let mut rng = Rng(191);
    let mut random = || Uint::<16>(std::array::from_fn(|_| (rng.below(1 << 16) << 16 | rng.below(1 << 16)) as u32));
    let mut modulus = random();
    modulus.0[0] |= 1;
    modulus.0[15] |= 1 << 31;
    let key = Montgomery::new(modulus);
    let mut licences: Vec<_> =
        (0..500).map(|_| random().reduce_once(false, &modulus)).map(|s| (s, key.power(&s, 65_537))).collect();
    licences.iter_mut().step_by(7).for_each(|(signature, _)| signature.0[3] ^= 4);
    let (mut valid, mut checksum) = (0, 0u32);
    for (signature, digest) in licences.iter().cycle().take(30_000) {
        let recovered = key.power(signature, 65_537);
        valid += u32::from(recovered == *digest);
        checksum = recovered.0.iter().fold(checksum, |h, &limb| h.rotate_left(3).wrapping_add(limb));
    }
    println!("{valid} activations accepted");
    println!("checksum {checksum:08x}");
}
