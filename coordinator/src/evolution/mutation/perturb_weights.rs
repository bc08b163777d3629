//! Adds a normal step to some of the weights.

use neatris_shared::network::MAX_WEIGHT;

use super::Mutator;
use crate::evolution::Genome;

pub fn mutate(genome: &mut Genome, Mutator { settings, random, .. }: &mut Mutator) {
    for link in &mut genome.links {
        if random.chance(settings.weight_rate) {
            let step = (random.normal() * settings.weight_sigma) as f32;
            link.weight = (link.weight + step).clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
    }
}
