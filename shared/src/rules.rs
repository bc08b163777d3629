//! The settings of a game.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub const WIDTH: usize = 10;
pub const MIN_HEIGHT: u32 = 4;
pub const MAX_HEIGHT: u32 = 20;
/// Decades of play, and small enough that any JSON reader holds it exactly.
pub const MAX_STEP_CAP: u64 = 1_000_000_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Movement {
    /// The piece falls a row each step, and is steered as it falls.
    Full,
    /// The piece falls straight from above, in any rotation and column.
    Drop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub movement: Movement,
    pub height: u32,
    pub step_cap: u64,
}

impl Default for Rules {
    /// The paper's game.
    fn default() -> Self {
        Self { movement: Movement::Full, height: MAX_HEIGHT, step_cap: 500_000 }
    }
}

impl Rules {
    pub fn check(&self) -> Result<()> {
        ensure!(
            (MIN_HEIGHT..=MAX_HEIGHT).contains(&self.height),
            "`height` must be from {MIN_HEIGHT} to {MAX_HEIGHT}, not {}",
            self.height
        );
        ensure!(
            (1..=MAX_STEP_CAP).contains(&self.step_cap),
            "`step_cap` must be from 1 to {MAX_STEP_CAP}, not {}",
            self.step_cap
        );
        Ok(())
    }
}
