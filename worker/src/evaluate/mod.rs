//! Networks, prepared to rate afterstates quickly.
//!
//! A sparse network runs as a `graph`, with one afterstate in each lane. One with a single dense
//! hidden layer runs as `wide`, with one neuron in each lane, and adds up only the inputs that a
//! placement changes. Which way is taken depends on the network alone, never on the CPU.

mod graph;
pub mod measured;
pub mod screen;
mod wide;

use fearless_simd::prelude::*;

use crate::game::Afterstates;
pub use measured::Inputs;

pub trait Rater<S: Simd> {
    /// Rates the legal afterstates of one piece. The other lanes' ratings mean nothing.
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]);
}
