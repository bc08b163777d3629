//! What is kept of a run. The field names are the tidy files' columns.

use serde::{Deserialize, Serialize};

/// One generation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub generation: u32,
    pub training_best: f64,
    /// Of all the generation's training games.
    pub capped_games: u64,
    /// Hidden neurons and links in the parents' genomes.
    pub mean_neurons: f64,
    pub mean_links: f64,
}

/// One champion's two mean scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewGames {
    pub generation: u32,
    pub training_best: f64,
    pub new_games: f64,
    pub games: u64,
    pub capped_games: u64,
}

/// A parent that no other beats on both objectives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrontMember {
    pub generation: u32,
    pub score: f64,
    pub steps: f64,
}
