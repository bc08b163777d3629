//! NSGA-II over NEAT genomes. It knows nothing of Tetris, sockets or files: it names the genomes
//! that need evaluating, and is told their objectives. See `docs/evolution.md`.

mod crossover;
mod encoding;
mod genome;
pub mod mutation;
pub mod nsga2;
mod population;

pub use crossover::crossover;
pub use encoding::Encoding;
pub use genome::{Genome, Link, Neuron, NodeId};
pub use population::{Objectives, Population};
