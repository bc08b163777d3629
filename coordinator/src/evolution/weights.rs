//! A direct genome: the weights of a fixed network.

use std::hint::select_unpredictable;
use std::sync::Arc;

use neatris_shared::Random;
use serde::{Deserialize, Serialize};

use super::mutation::{Mutator, perturb_weights};
use super::{Heritable, Individual};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights(pub Vec<f32>);

impl Heritable for Weights {
    fn cross(&mut self, other: &mut Self, swap_rate: f64, random: &mut Random) {
        for (a, b) in self.0.iter_mut().zip(&mut other.0) {
            let (kept, swapped) = ([a.to_bits(), b.to_bits()], [b.to_bits(), a.to_bits()]);
            [*a, *b] =
                select_unpredictable(random.chance(swap_rate), swapped, kept).map(f32::from_bits);
        }
    }

    fn mutate(&mut self, mutator: &mut Mutator) {
        perturb_weights::perturb(self.0.iter_mut(), mutator);
    }

    fn individual(self: Arc<Self>) -> Individual {
        Individual::Weights(self)
    }
}
