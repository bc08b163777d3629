//! Gives one neuron of a CPPN a random function, which may be the one it had. If its inputs have
//! functions, they count as neurons.

use super::Operator;
use crate::evolution::encoding::encoding;
use crate::options::{Effect, Options, keys};

keys! {
    /// The chance that one neuron of a CPPN gets a random function.
    function_rate: f64 = 0.3, 0.0..=1.0;
}

pub fn new(options: &Options) -> Operator {
    // A played network's neurons are all tanh, but picking one still takes a random number.
    let effect = if encoding(options).has_cppns() { Effect::Real } else { Effect::Reseeds };
    let rate = options.with_effect(effect, function_rate);
    Box::new(move |genome, mutator| {
        if mutator.random.chance(rate) {
            let place = mutator.random.below(genome.neurons.len() + genome.input_functions.len());
            match (place.checked_sub(genome.neurons.len()), mutator.new_function()) {
                (Some(input), Some(function)) => genome.input_functions[input] = function,
                (Some(_), None) => unreachable!("only a CPPN's inputs have functions"),
                (None, function) => genome.neurons[place].function = function,
            }
        }
    })
}
