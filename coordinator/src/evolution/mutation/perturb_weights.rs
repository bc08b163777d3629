//! Adds a normal step to some of the weights.

use neatris_shared::Random;
use neatris_shared::network::MAX_WEIGHT;

use super::Operator;
use crate::options::{Options, keys};

keys! {
    /// The chance that each link's weight is perturbed.
    weight_rate: f64 = 0.05, 0.0..=1.0;
    /// The standard deviation of a perturbation, and that of the first samples around a mean.
    weight_sigma: f64 = 1.0, 0.0..=100.0;
}

pub fn new(options: &Options) -> Operator {
    let perturbation = Perturbation::new(options);
    Box::new(move |genome, mutator| {
        perturbation.apply(genome.links.iter_mut().map(|link| &mut link.weight), mutator.random);
    })
}

/// The same for any weights. It is the only mutation of a direct genome.
#[derive(Clone, Copy, Debug, Default)]
pub struct Perturbation {
    rate: f64,
    sigma: f64,
}

impl Perturbation {
    pub fn new(options: &Options) -> Self {
        let rate = weight_rate(options);
        Self { rate, sigma: if rate > 0.0 { weight_sigma(options) } else { 0.0 } }
    }

    pub fn apply<'a>(&self, weights: impl Iterator<Item = &'a mut f32>, random: &mut Random) {
        for weight in weights {
            if random.chance(self.rate) {
                let step = (random.normal() * self.sigma) as f32;
                *weight = (*weight + step).clamp(-MAX_WEIGHT, MAX_WEIGHT);
            }
        }
    }
}
