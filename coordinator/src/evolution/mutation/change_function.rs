//! Gives one neuron of a CPPN a random function, which may be the one it had.

use super::Mutator;
use crate::evolution::Genome;

pub fn mutate(genome: &mut Genome, mutator: &mut Mutator) {
    if mutator.random.chance(mutator.settings.function_rate) {
        let place = mutator.random.below(genome.neurons.len());
        genome.neurons[place].function = mutator.new_function();
    }
}
