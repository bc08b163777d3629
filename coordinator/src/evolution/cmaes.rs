//! CMA-ES, with the default parameters of Hansen's tutorial (2016) and positive weights.
//!
//! It samples through the covariance's Cholesky factor (Krause, Arbonès and Igel 2016), which takes
//! only operations that give the same bits on every CPU. A diagonal covariance learns (n + 2) / 3
//! times as fast (Ros and Hansen 2008).

use std::ops::Range;

use neatris_shared::Random;
use serde::{Deserialize, Serialize};

/// Where ranks say nothing, the step size and the variances drift. These keep them finite.
const STEP_SIZES: [f64; 2] = [1e-50, 1e50];
const MIN_VARIANCE: f64 = 1e-100;
const MAX_VARIANCE: f64 = 1e100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cmaes {
    pub mean: Vec<f64>,
    pub step_size: f64,
    covariance: Band,
    step_path: Vec<f64>,
    covariance_path: Vec<f64>,
    updates: u32,
    /// The samples that await their ranks: standard normals, and the same shaped by the covariance.
    #[serde(skip)]
    drawn: Vec<[Vec<f64>; 2]>,
}

impl Cmaes {
    pub fn new(mean: Vec<f64>, step_size: f64, diagonal: bool) -> Self {
        let size = mean.len();
        Self {
            mean,
            step_size,
            covariance: Band::identity(size, if diagonal { 1 } else { size }),
            step_path: vec![0.0; size],
            covariance_path: vec![0.0; size],
            updates: 0,
            drawn: Vec::new(),
        }
    }

    /// Makes the search go along each of these directions, independently, in place of the axes.
    pub fn aim(&mut self, directions: &[Vec<f64>]) {
        self.covariance.blend(
            0.0,
            &directions.iter().map(|direction| (1.0, &direction[..])).collect::<Vec<_>>(),
        );
    }

    /// `count` must be at least 2.
    pub fn sample(&mut self, count: usize, random: &mut Random) -> Vec<Vec<f64>> {
        let factor = self.covariance.cholesky();
        let draw = |_| {
            let normals: Vec<_> = self.mean.iter().map(|_| random.normal()).collect();
            let step = factor.times(&normals);
            [normals, step]
        };
        self.drawn = (0..count).map(draw).collect();
        let point = |[_, step]: &[Vec<f64>; 2]| {
            let mut point = self.mean.clone();
            add(&mut point, self.step_size, step);
            point
        };
        self.drawn.iter().map(point).collect()
    }

    /// `ranking` lists the last samples, best first.
    pub fn update(&mut self, ranking: &[usize]) {
        let drawn = std::mem::take(&mut self.drawn);
        let size = self.mean.len();
        let rates = Rates::new(size as f64, drawn.len(), self.covariance.width < size);
        let elite = || ranking.iter().map(|&sample| &drawn[sample]).zip(&rates.weights);
        let [normals, step] = [0, 1].map(|part| {
            let mut mean = vec![0.0; size];
            elite().for_each(|(sample, &weight)| add(&mut mean, weight, &sample[part]));
            mean
        });
        add(&mut self.mean, self.step_size, &step);
        self.updates += 1;

        let follow = |path: &mut Vec<f64>, rate: f64, step: &[f64], share: f64| {
            path.iter_mut().for_each(|value| *value *= 1.0 - rate);
            add(path, share * (rate * (2.0 - rate) * rates.mass).sqrt(), step);
        };
        follow(&mut self.step_path, rates.step_path, &normals, 1.0);
        let n = size as f64;
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let length =
            self.step_path.iter().map(|value| value * value).sum::<f64>().sqrt() / expected_length;
        let growth = libm::exp((rates.step_path / rates.damping * (length - 1.0)).min(1.0));
        self.step_size = (self.step_size * growth).clamp(STEP_SIZES[0], STEP_SIZES[1]);

        // While the step size is catching up, the covariance must not grow in its place.
        let warmed = (1.0 - libm::pow(1.0 - rates.step_path, 2.0 * f64::from(self.updates))).sqrt();
        let is_steady = f64::from(length / warmed < 1.4 + 2.0 / (n + 1.0));
        follow(&mut self.covariance_path, rates.covariance_path, &step, is_steady);
        let withheld = (1.0 - is_steady) * rates.covariance_path * (2.0 - rates.covariance_path);
        let steps = elite().map(|([_, step], weight)| (rates.rank_mu * weight, &step[..]));
        let steps: Vec<_> = steps.chain([(rates.rank_one, &self.covariance_path[..])]).collect();
        self.covariance.blend(1.0 - rates.rank_one * (1.0 - withheld) - rates.rank_mu, &steps);
    }
}

struct Rates {
    /// For the better half of the samples.
    weights: Vec<f64>,
    /// How many samples the weights are worth.
    mass: f64,
    step_path: f64,
    damping: f64,
    covariance_path: f64,
    rank_one: f64,
    rank_mu: f64,
}

impl Rates {
    fn new(n: f64, samples: usize, diagonal: bool) -> Self {
        let middle = (samples as f64 + 1.0) / 2.0;
        let mut weights: Vec<_> =
            (1..=samples / 2).map(|rank| libm::log(middle / rank as f64)).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let mass = 1.0 / weights.iter().map(|weight| weight * weight).sum::<f64>();
        let step_path = (mass + 2.0) / (n + mass + 5.0);
        let haste = if diagonal { (n + 2.0) / 3.0 } else { 1.0 };
        let rank_one = haste * 2.0 / ((n + 1.3) * (n + 1.3) + mass);
        let rank_mu = haste * 2.0 * (mass - 2.0 + 1.0 / mass) / ((n + 2.0) * (n + 2.0) + mass);
        Self {
            weights,
            mass,
            step_path,
            damping: 1.0 + 2.0 * (((mass - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + step_path,
            covariance_path: (4.0 + mass / n) / (n + 4.0 + 2.0 * mass / n),
            rank_one,
            rank_mu: rank_mu.min(1.0 - rank_one),
        }
    }
}

/// A matrix's columns from the diagonal down, cut to `width`: 1 for a diagonal matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Band {
    size: usize,
    width: usize,
    values: Vec<f64>,
}

impl Band {
    fn identity(size: usize, width: usize) -> Self {
        let mut values = vec![0.0; size * width];
        values.iter_mut().step_by(width).for_each(|value| *value = 1.0);
        Self { size, width, values }
    }

    fn column(&self, column: usize) -> Range<usize> {
        column * self.width..column * self.width + self.width.min(self.size - column)
    }

    /// The lower triangle whose product with its transpose is this symmetric matrix.
    fn cholesky(&self) -> Self {
        let mut factor = self.clone();
        for column in 0..self.size {
            let (done, rest) = factor.values.split_at_mut(column * self.width);
            let values = &mut rest[..self.column(column).len()];
            let variance = values[0];
            for earlier in (column + 1).saturating_sub(self.width)..column {
                let below = &done[self.column(earlier)][column - earlier..];
                add(values, -below[0], below);
            }
            // Where rounding has eaten the pivot, the rest of the column is noise.
            if values[0] <= variance * f64::EPSILON {
                values.fill(0.0);
                values[0] = (variance * f64::EPSILON).max(MIN_VARIANCE);
            }
            let root = values[0].sqrt();
            values.iter_mut().for_each(|value| *value /= root);
        }
        factor
    }

    /// As a lower triangle.
    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size];
        for (column, &factor) in vector.iter().enumerate() {
            add(&mut product[column..], factor, &self.values[self.column(column)]);
        }
        product
    }

    /// Keeps a share of this symmetric matrix, and adds the weighted outer square of each vector.
    fn blend(&mut self, kept: f64, vectors: &[(f64, &[f64])]) {
        for column in 0..self.size {
            let range = self.column(column);
            let values = &mut self.values[range];
            values
                .iter_mut()
                .for_each(|value| *value = (*value * kept).clamp(-MAX_VARIANCE, MAX_VARIANCE));
            vectors.iter().for_each(|&(weight, vector)| {
                add(values, weight * vector[column], &vector[column..])
            });
        }
    }
}

fn add(sums: &mut [f64], factor: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
