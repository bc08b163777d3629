//! The coordinator's parts, one at a time. `tests/` at the top runs the programs themselves.

mod evolution;
mod nsga2;
mod scheduler;
