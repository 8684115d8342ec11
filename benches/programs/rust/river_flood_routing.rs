// Routes hourly rain and snowmelt through the soils and channels of a river basin, and finds its flood peaks.
const REACHES: usize = 1200;
const HOURS: usize = 24 * 365 * 5;

struct Uniform(u64);

impl Uniform {
    fn sample(&mut self) -> f64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

struct Basin {
    downstream: Vec<usize>,
    elevation: Vec<f32>,
    capacity: Vec<f32>,
    lag: Vec<f32>,
    snow: Vec<f32>,
    soil: Vec<f32>,
    channel: Vec<f32>,
}

impl Basin {
    fn generate(rng: &mut Uniform) -> Basin {
        // Each reach drains into one with a lower index; reach 0 is the mouth.
        let downstream = (0..REACHES).map(|i| i.saturating_sub(1 + (rng.sample() * 40.0) as usize)).collect();
        let mut field =
            |low: f32, high: f32| (0..REACHES).map(|_| low + (high - low) * rng.sample() as f32).collect::<Vec<_>>();
        Basin {
            downstream,
            elevation: field(100.0, 2400.0),
            capacity: field(80.0, 300.0),
            lag: field(1.5, 6.0),
            snow: vec![0.0; REACHES],
            soil: field(20.0, 80.0),
            channel: vec![1.0; REACHES],
        }
    }

    fn runoff(&mut self, rain: f32, sea_level_temperature: f32, inflow: &mut [f32]) {
        for i in 0..REACHES {
            let temperature = sea_level_temperature - 0.0065 * self.elevation[i];
            let mut water = 0.0;
            if temperature < 0.5 {
                self.snow[i] += rain;
            } else {
                let melt = self.snow[i].min(0.15 * temperature);
                self.snow[i] -= melt;
                water = rain + melt;
            }
            let wetness = (self.soil[i] / self.capacity[i]).min(1.0);
            let quick = water * wetness * wetness;
            let evaporation = 0.008 * temperature.max(0.0) * wetness;
            let seepage = 0.0004 * self.soil[i];
            self.soil[i] += water - quick - evaporation - seepage;
            inflow[i] = quick + seepage;
        }
    }

    fn route(&mut self, inflow: &mut [f32]) -> f32 {
        let mut outflow = 0.0;
        for i in (0..REACHES).rev() {
            let stored = self.channel[i] + inflow[i];
            outflow = stored * ((0.3 + 0.05 * stored.sqrt()) / self.lag[i]).min(0.9);
            self.channel[i] = stored - outflow;
            if i > 0 {
                inflow[self.downstream[i]] += outflow;
            }
        }
        outflow
    }
}

fn main() {
    let mut rng = Uniform(0x0dd5_eed5_1357_9bdf);
    let mut basin = Basin::generate(&mut rng);
    let mut inflow = vec![0.0; REACHES];
    let mut raining = false;
    let mut discharge = Vec::with_capacity(HOURS);
    for hour in 0..HOURS {
        raining = rng.sample() < if raining { 0.88 } else { 0.015 };
        let rain = if raining { 2.5 * rng.sample() as f32 } else { 0.0 };
        let temperature = 25.0 - (hour % 8760).abs_diff(4380) as f32 / 190.0 - (hour % 24).abs_diff(13) as f32 * 0.5;
        basin.runoff(rain, temperature, &mut inflow);
        discharge.push(basin.route(&mut inflow));
    }
    let peaks: Vec<f32> = discharge.chunks(2190).map(|quarter| quarter.iter().copied().fold(0.0, f32::max)).collect();
    let checksum = discharge.iter().fold(0u64, |h, q| h.wrapping_mul(65_599).wrapping_add(q.to_bits().into()));
    println!("quarterly peaks {peaks:.1?}");
    println!("checksum {checksum:016x}");
}
