//! Genomes, and the optimisers that search among them. It knows nothing of Tetris, sockets or
//! files: it names the individuals that need evaluating, and is told their objectives. See
//! `docs/evolution.md`.

pub mod cmaes;
mod crossover;
mod encoding;
mod genome;
mod kernels;
pub mod mutation;
pub mod nsga2;
mod phenotype;
mod population;
mod search;
mod standardise;
mod template;
mod weights;

pub use crossover::crossover;
pub use encoding::{Encoding, Individual};
pub use genome::{Genome, Link, Neuron, NodeId};
pub use nsga2::best_first;
pub use population::{Heritable, Objectives, Population};
pub use search::{Nsga2, Optimiser, Round, Search};
pub use template::{NamedSubstrate, Template};
pub use weights::Weights;
