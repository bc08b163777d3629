//! Adds a normal step to some of the weights.

use neatris_shared::network::MAX_WEIGHT;

use super::Mutator;
use crate::evolution::Genome;

pub fn mutate(genome: &mut Genome, mutator: &mut Mutator) {
    perturb(genome.links.iter_mut().map(|link| &mut link.weight), mutator);
}

pub fn perturb<'a>(
    weights: impl Iterator<Item = &'a mut f32>,
    Mutator { settings, random, .. }: &mut Mutator,
) {
    for weight in weights {
        if random.chance(settings.weight_rate) {
            let step = (random.normal() * settings.weight_sigma) as f32;
            *weight = (*weight + step).clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
    }
}
