//! The settings of a game.

use std::collections::BTreeMap;

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

pub const WIDTH: usize = 10;
pub const MIN_HEIGHT: u32 = 4;
pub const MAX_HEIGHT: u32 = 20;
/// Decades of play, and small enough that any JSON reader holds it exactly.
pub const MAX_STEP_CAP: u64 = 1_000_000_000_000_000;
pub const MAX_PIECE_WEIGHT: u32 = 1_000;
pub const MAX_PREVIEW: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Movement {
    /// The piece falls a row each step, and is steered as it falls.
    Full,
    /// The piece falls straight from above, in any rotation and column.
    Drop,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Randomiser {
    /// Each piece is drawn by its weight, whatever came before.
    #[default]
    Independent,
    /// One of each piece, in a random order, again and again.
    Bag,
}

/// The last three are written only where they are in use. So a version that lacks them reads every
/// file that it can play rightly, and refuses the rest. A positional format such as postcard cannot
/// hold them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub movement: Movement,
    pub height: u32,
    pub step_cap: u64,
    /// A game ends when its stack is higher than this.
    #[serde(default = "no_ceiling")]
    pub ceiling: u32,
    #[serde(default)]
    pub piece_weights: PieceWeights,
    /// How many pieces after the one in hand are known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub preview: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub randomiser: Randomiser,
    /// Whether a move after which no piece could enter is offered like any other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub losing_moves: bool,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn no_ceiling() -> u32 {
    MAX_HEIGHT
}

/// How often each piece comes, against the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, u32>", into = "BTreeMap<String, u32>")]
pub struct PieceWeights(pub [u32; 7]);

impl PieceWeights {
    pub const NAMES: [&str; 7] = ["I", "O", "Z", "S", "J", "L", "T"];

    /// Whether each piece comes as often as its mirror image.
    pub fn are_symmetric(&self) -> bool {
        let [_, _, z, s, j, l, _] = self.0;
        z == s && j == l
    }

    fn check(&self) -> Result<()> {
        ensure!(
            self.0.iter().all(|&weight| weight <= MAX_PIECE_WEIGHT) && self.0 != [0; 7],
            "must be from 0 to {MAX_PIECE_WEIGHT}, and not all 0"
        );
        Ok(())
    }
}

impl Default for PieceWeights {
    fn default() -> Self {
        Self([1; 7])
    }
}

/// A piece that is left out could mean 0 or 1, so none may be.
impl TryFrom<BTreeMap<String, u32>> for PieceWeights {
    type Error = Error;

    fn try_from(named: BTreeMap<String, u32>) -> Result<Self> {
        let weight = |name| named.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        let weights = Self::NAMES.map(|name| weight(name).map(|(_, weight)| *weight));
        ensure!(
            named.len() == 7 && !weights.contains(&None),
            "must give a weight to each of {}",
            Self::NAMES.join(", ")
        );
        let weights = Self(weights.map(Option::unwrap_or_default));
        weights.check().map(|()| weights)
    }
}

impl From<PieceWeights> for BTreeMap<String, u32> {
    fn from(weights: PieceWeights) -> Self {
        PieceWeights::NAMES.map(String::from).into_iter().zip(weights.0).collect()
    }
}

impl Default for Rules {
    /// The paper's game.
    fn default() -> Self {
        Self {
            movement: Movement::Full,
            height: MAX_HEIGHT,
            step_cap: 500_000,
            ceiling: no_ceiling(),
            piece_weights: PieceWeights::default(),
            preview: 0,
            randomiser: Randomiser::default(),
            losing_moves: false,
        }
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
        ensure!(
            (1..=MAX_HEIGHT).contains(&self.ceiling),
            "`ceiling` must be from 1 to {MAX_HEIGHT}, not {}",
            self.ceiling
        );
        ensure!(
            self.preview <= MAX_PREVIEW,
            "`preview` must be from 0 to {MAX_PREVIEW}, not {}",
            self.preview
        );
        self.piece_weights.check().map_err(|error| anyhow!("`piece_weights` {error}"))?;
        // Weights of 2 could mean a bag of fourteen, or the same bag as weights of 1.
        let mut weights = PieceWeights::NAMES.into_iter().zip(self.piece_weights.0);
        if self.randomiser == Randomiser::Bag
            && let Some((piece, weight)) = weights.find(|&(_, weight)| weight > 1)
        {
            bail!(
                "with `randomiser = \"bag\"`, `piece_weights` must each be 1 (in the bag) or 0 \
                 (left out), but {piece} is {weight}"
            );
        }
        Ok(())
    }
}
