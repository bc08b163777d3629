//! Tries one random pair of nodes. If they are linked, or a link would close a cycle, nothing
//! happens: the paper's software did not try again either.

use super::{Mutator, Operator};
use crate::evolution::{Genome, Link};
use crate::options::{Options, keys};

keys! {
    /// The chance of one try at a new link.
    link_rate: f64 = 0.4, 0.0..=1.0;
}

pub fn new(options: &Options) -> Operator {
    let rate = link_rate(options);
    Box::new(move |genome, mutator| {
        if mutator.random.chance(rate) {
            try_one_pair(genome, mutator);
        }
    })
}

/// Whether it made a link.
pub fn try_one_pair(genome: &mut Genome, mutator: &mut Mutator) -> bool {
    let inputs = genome.inputs as usize;
    let source = mutator.random.below(inputs + genome.hidden().len());
    let from =
        source.checked_sub(inputs).map_or(source as u32, |hidden| genome.hidden()[hidden].id);
    let to = mutator.random.pick(&genome.neurons).id;
    let closes_cycle = from >= genome.inputs && genome.reaches(to, from);
    !closes_cycle && genome.add_link(Link { from, to, weight: mutator.new_weight() })
}
