// Learns viewer and film factors from star ratings by gradient descent and scores each viewer's best suggestion.
const FACTORS: usize = 24;
const VIEWERS: usize = 2000;
const FILMS: usize = 700;

struct Rating {
    viewer: u32,
    film: u16,
    stars: f32,
}

struct Embedding {
    bias: f32,
    factors: Vec<f32>,
}

impl Embedding {
    fn table(count: usize, spread: f32, rng: &mut Rng) -> Vec<Self> {
        let mut draw = || spread * (rng.unit() - 0.5);
        (0..count).map(|_| Embedding { bias: draw(), factors: (0..FACTORS).map(|_| draw()).collect() }).collect()
    }

    fn predict(&self, other: &Self) -> f32 {
        3.0 + self.bias + other.bias + self.factors.iter().zip(&other.factors).map(|(a, b)| a * b).sum::<f32>()
    }
}

struct Model {
    viewers: Vec<Embedding>,
    films: Vec<Embedding>,
}

impl Model {
    fn random(spread: f32, rng: &mut Rng) -> Self {
        Model { viewers: Embedding::table(VIEWERS, spread, rng), films: Embedding::table(FILMS, spread, rng) }
    }

    fn train(&mut self, ratings: &[Rating], rate: f32, decay: f32) {
        for rating in ratings {
            let viewer = &mut self.viewers[rating.viewer as usize];
            let film = &mut self.films[usize::from(rating.film)];
            let error = rating.stars - viewer.predict(film);
            viewer.bias += rate * (error - decay * viewer.bias);
            film.bias += rate * (error - decay * film.bias);
            for (v, f) in viewer.factors.iter_mut().zip(&mut film.factors) {
                (*v, *f) = (*v + rate * (error * *f - decay * *v), *f + rate * (error * *v - decay * *f));
            }
        }
    }

    fn error(&self, ratings: &[Rating]) -> f64 {
        let guess = |r: &Rating| self.viewers[r.viewer as usize].predict(&self.films[usize::from(r.film)]);
        let squares: f64 = ratings.iter().map(|r| f64::from(guess(r).clamp(1.0, 5.0) - r.stars).powi(2)).sum();
        (squares / ratings.len() as f64).sqrt()
    }
}

fn main() {
    let mut rng = Rng(2009);
    let taste = Model::random(1.2, &mut rng);
    let ratings: Vec<Rating> = (0..200_000)
        .map(|_| {
            let viewer = (rng.unit() * VIEWERS as f32) as usize;
            let film = (rng.unit().powi(2) * FILMS as f32) as usize;
            let stars = (taste.viewers[viewer].predict(&taste.films[film]) + rng.unit() - 0.5).clamp(1.0, 5.0);
            Rating { viewer: viewer as u32, film: film as u16, stars }
        })
        .collect();
    let (held_out, training) = ratings.split_at(20_000);
    let mut model = Model::random(0.2, &mut rng);
    for epoch in 1..=50 {
        model.train(training, 0.03 / (1.0 + epoch as f32 / 20.0), 0.03);
        if epoch % 10 == 0 {
            println!("epoch {epoch}: error {:.3}", model.error(held_out));
        }
    }
    let best = |viewer: &Embedding| model.films.iter().map(|film| viewer.predict(film)).max_by(f32::total_cmp);
    println!("checksum {:.1}", model.viewers.iter().filter_map(best).map(f64::from).sum::<f64>());
}

struct Rng(u64);

impl Rng {
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(2862933555777941757).wrapping_add(3037000493);
        (self.0 >> 40) as f32 / 16777216.0
    }
}
