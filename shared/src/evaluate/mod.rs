//! Networks, prepared to rate afterstates quickly.
//!
//! Any network can run as a graph, with one afterstate in each lane. Substrates have faster ways,
//! with one neuron in each lane. [`Evaluator::choose`] says which network gets which.

mod choice;
mod contest;
mod dense;
mod graph;
mod measured;
mod rater;
mod screen;

use anyhow::Result;
use fearless_simd::prelude::*;

pub use crate::inputs::Inputs;
use crate::{Expanded, Player, inputs};
pub use choice::Evaluator;
use measured::Prepare;
pub use rater::Rater;
pub(crate) use screen::summed::rater as rater_of_windows;

/// `network` is the checked player's own.
pub fn rater<S: Simd>(simd: S, player: &Player, network: &Expanded) -> Result<Box<dyn Rater<S>>> {
    let set = &player.inputs;
    let arithmetic = player.arithmetic;
    let lit = arithmetic.one();
    Ok(match Evaluator::choose(inputs::form(set)?, network) {
        Evaluator::Graph(network) => Prepare::Graph(network).on(simd, set, arithmetic)?,
        Evaluator::Bounded(dense) => Prepare::Bounded(&dense).on(simd, set, arithmetic)?,
        Evaluator::Sparse(network) => Box::new(screen::Sparse::new(simd, network, lit)),
        Evaluator::Wide(dense) => Box::new(screen::Wide::new(simd, &dense, arithmetic)),
        Evaluator::Local(layout) => Box::new(screen::Local::new(simd, &layout, lit)),
        Evaluator::Deep(layout) => screen::deep::rater(simd, &layout, lit),
        Evaluator::Summed(network) => rater_of_windows(simd, network),
        Evaluator::Windows(kernels) => Box::new(screen::Windows::new(simd, kernels)),
    })
}
