//! Genomes: how they make players, and how they are crossed, mutated and selected. See
//! `docs/evolution.md`.

mod crossover;
pub mod encoding;
mod genome;
pub mod mutation;
pub mod pareto;
pub(crate) mod phenotype;
pub mod population;
pub mod relatives;
mod weights;

pub use crossover::{crossover, matching};
pub use encoding::{Encoding, EncodingKind, Individual};
pub use genome::{BareGenome, Genome, Link, Neuron, NodeId};
pub use pareto::best_first;
pub use population::{Breeding, Heritable, Objectives, Population};
pub use weights::Weights;
