//! Tries one random pair of nodes. If they are linked, or a link would close a cycle, nothing
//! happens: the paper's software did not try again either.

use super::Mutator;
use crate::evolution::{Genome, Link};

pub fn mutate(genome: &mut Genome, mutator: &mut Mutator) {
    if !mutator.random.chance(mutator.settings.link_rate) {
        return;
    }
    let inputs = genome.inputs as usize;
    let source = mutator.random.below(inputs + genome.hidden().len());
    let from =
        source.checked_sub(inputs).map_or(source as u32, |hidden| genome.hidden()[hidden].id);
    let to = mutator.random.pick(&genome.neurons).id;
    if from < genome.inputs || !genome.reaches(to, from) {
        genome.add_link(Link { from, to, weight: mutator.new_weight() });
    }
}
