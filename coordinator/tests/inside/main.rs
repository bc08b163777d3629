//! The coordinator's parts, one at a time. `tests/` at the top runs the programs themselves.

mod cmaes;
mod evaluators;
mod evolution;
mod fixed_networks;
mod habits;
mod layers;
mod pareto;
mod pauses;
mod replays;
mod scheduler;
mod species;
