//! Plays Tetris with neural networks, for a coordinator or for anyone with a `Job`.
//!
//! For each piece, [`game`] finds the placements and lays their afterstates out one per vector
//! lane, an [`inputs`] set describes them, and [`evaluate`] rates them. [`play`] is the way in;
//! [`client`] feeds it from a gRPC stream.

pub mod client;
pub mod command;
mod crew;
pub mod evaluate;
pub mod game;
pub mod inputs;
pub mod join;
pub mod process;

pub use game::play::{Turn, check, play, play_watched};
