// Tracks aircraft from noisy radar plots with Kalman filters and nearest-neighbour gating.
use std::array::from_fn;
use std::ops::Mul;

const TARGETS: usize = 40;
const SCANS: usize = 28_000;

struct Uniform(u64);

impl Uniform {
    fn sample(&mut self) -> f64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[derive(Clone, Copy)]
struct Matrix<const R: usize, const C: usize>([[f64; C]; R]);

impl<const R: usize, const C: usize> Matrix<R, C> {
    fn diagonal(value: f64) -> Self {
        Matrix(from_fn(|r| from_fn(|c| if r == c { value } else { 0.0 })))
    }

    fn transpose(self) -> Matrix<C, R> {
        Matrix(from_fn(|c| from_fn(|r| self.0[r][c])))
    }

    fn add_scaled(self, scale: f64, other: Self) -> Self {
        Matrix(from_fn(|r| from_fn(|c| self.0[r][c] + scale * other.0[r][c])))
    }
}

impl<const R: usize, const K: usize, const C: usize> Mul<Matrix<K, C>> for Matrix<R, K> {
    type Output = Matrix<R, C>;

    fn mul(self, other: Matrix<K, C>) -> Matrix<R, C> {
        Matrix(from_fn(|r| from_fn(|c| (0..K).map(|k| self.0[r][k] * other.0[k][c]).sum())))
    }
}

fn invert(Matrix([[a, b], [c, d]]): Matrix<2, 2>) -> Matrix<2, 2> {
    let determinant = a * d - b * c;
    Matrix([[d, -b], [-c, a]].map(|row| row.map(|v| v / determinant)))
}

struct Track {
    state: Matrix<4, 1>,
    covariance: Matrix<4, 4>,
}

impl Track {
    fn advance(&mut self, motion: Matrix<4, 4>, plots: &[Matrix<2, 1>]) -> bool {
        let sensor = Matrix::<2, 4>::diagonal(1.0);
        self.state = motion * self.state;
        self.covariance = (motion * self.covariance * motion.transpose()).add_scaled(0.05, Matrix::diagonal(1.0));
        let precision = invert((sensor * self.covariance * sensor.transpose()).add_scaled(1.0, Matrix::diagonal(2.0)));
        let expected = sensor * self.state;
        let nearest = plots
            .iter()
            .map(|plot| plot.add_scaled(-1.0, expected))
            .map(|miss| ((miss.transpose() * precision * miss).0[0][0], miss))
            .filter(|(distance, _)| *distance < 16.0)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, miss)) = nearest else { return false };
        let gain = self.covariance * sensor.transpose() * precision;
        self.state = self.state.add_scaled(1.0, gain * miss);
        self.covariance = self.covariance.add_scaled(-1.0, gain * (sensor * self.covariance));
        self.covariance =
            Matrix::diagonal(0.0).add_scaled(0.5, self.covariance.add_scaled(1.0, self.covariance.transpose()));
        true
    }
}

fn main() {
    let mut rng = Uniform(0x1234_5678_9abc_def1);
    let mut motion = Matrix::<4, 4>::diagonal(1.0);
    (motion.0[0][2], motion.0[1][3]) = (0.5, 0.5);
    let mut aircraft: Vec<Matrix<4, 1>> =
        (0..TARGETS).map(|_| Matrix([4000.0, 4000.0, 6.0, 6.0].map(|span| [(rng.sample() - 0.5) * span]))).collect();
    let mut tracks: Vec<Track> =
        aircraft.iter().map(|&state| Track { state, covariance: Matrix::diagonal(10.0) }).collect();
    let (mut hits, mut checksum, mut plots) = (0, 0u64, Vec::new());
    for _ in 0..SCANS {
        plots.clear();
        for plane in &mut aircraft {
            *plane = motion * *plane;
            if rng.sample() < 0.9 {
                plots.push(Matrix(from_fn(|axis| [plane.0[axis][0] + 4.0 * rng.sample() - 2.0])));
            }
        }
        for track in &mut tracks {
            hits += u32::from(track.advance(motion, &plots));
            checksum = track.state.0.iter().fold(checksum, |h, [v]| h.rotate_left(9).wrapping_add(v.to_bits()));
        }
    }
    println!("associations {hits}");
    println!("checksum {checksum:016x}");
}
