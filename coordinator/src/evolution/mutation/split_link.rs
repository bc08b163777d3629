//! Replaces a link with a new neuron and two links. Unlike the original NEAT, and like the paper's
//! software, both weights are random.

use super::Mutator;
use crate::evolution::{Genome, Link, Neuron};

pub fn mutate(genome: &mut Genome, mutator: &mut Mutator) {
    if !mutator.random.chance(mutator.settings.split_rate) || genome.links.is_empty() {
        return;
    }
    let Link { from, to, .. } = genome.links.remove(mutator.random.below(genome.links.len()));
    // The newest marking is the highest, so the neurons stay in order.
    let id = mutator.new_id();
    genome.neurons.push(Neuron { id, function: mutator.new_function() });
    genome.add_link(Link { from, to: id, weight: mutator.new_weight() });
    genome.add_link(Link { from: id, to, weight: mutator.new_weight() });
}
