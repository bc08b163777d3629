//! The unit of work, and its result.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use crate::generated::Generated;
use crate::kernels::Kernels;
use crate::{Network, Rules, Seed};

pub const MAX_GAMES_PER_JOB: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arithmetic {
    Plain,
    /// The habits of the paper's software: inputs pass through tanh, and ratings stop at ±19.
    Paper,
}

impl Arithmetic {
    /// What an input of 1 becomes.
    pub fn one(self) -> f32 {
        match self {
            Self::Plain => 1.0,
            Self::Paper => 0.761_594_2,
        }
    }

    /// Ratings beyond plus or minus this tie.
    pub fn rating_limit(self) -> f32 {
        match self {
            Self::Plain => f32::MAX,
            Self::Paper => 19.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phenotype {
    Listed(Network),
    Generated(Generated),
    Kernels(Box<Kernels>),
}

impl Phenotype {
    /// A network of up to 64 kB is cheaper to send than to generate again, unless it has windows,
    /// whose sources must be listed neuron by neuron.
    pub fn compact(generated: Generated, level: Level) -> Self {
        let substrate = &generated.substrate;
        if substrate.weights() * size_of::<f32>() > 64_000 || substrate.has_windows() {
            Self::Generated(generated)
        } else {
            Self::Listed(generated.expand(level))
        }
    }

    /// Its weights, with no CPPN left to run.
    pub fn expanded(&self, level: Level) -> Expanded<'_> {
        match self {
            Self::Listed(network) => Expanded::Network(Cow::Borrowed(network)),
            Self::Generated(generated) => Expanded::Network(Cow::Owned(generated.expand(level))),
            Self::Kernels(kernels) => Expanded::Kernels(kernels),
        }
    }

    /// As [`Self::expanded`], to keep.
    pub fn listed(&self, level: Level) -> Self {
        match self.expanded(level) {
            Expanded::Network(network) => Self::Listed(network.into_owned()),
            Expanded::Kernels(_) => self.clone(),
        }
    }

    pub fn inputs(&self) -> usize {
        match self {
            Self::Listed(network) => network.inputs as usize,
            Self::Generated(generated) => generated.substrate.inputs(),
            Self::Kernels(_) => Kernels::INPUTS,
        }
    }

    pub fn check(&self) -> Result<()> {
        match self {
            Self::Listed(network) => network.check(),
            Self::Generated(generated) => generated.check(),
            Self::Kernels(kernels) => kernels.check(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Expanded<'a> {
    Network(Cow<'a, Network>),
    Kernels(&'a Kernels),
}

/// A network, and how it sees the board.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// The name of an input set.
    pub inputs: String,
    pub arithmetic: Arithmetic,
    pub phenotype: Phenotype,
}

impl Player {
    /// The same player, with its weights listed.
    pub fn listed(&self, level: Level) -> Self {
        let phenotype = self.phenotype.listed(level);
        Self { inputs: self.inputs.clone(), arithmetic: self.arithmetic, phenotype }
    }
}

/// One game per seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub player: Arc<Player>,
    pub rules: Rules,
    pub seeds: Vec<Seed>,
}

impl Job {
    pub fn check(&self) -> Result<()> {
        let games = self.seeds.len();
        ensure!(
            games <= MAX_GAMES_PER_JOB,
            "a job has {games} games; the limit is {MAX_GAMES_PER_JOB}"
        );
        self.rules.check()?;
        self.player.phenotype.check()
    }

    /// Whether these results could have come from this job.
    pub fn admits(&self, results: &[GameResult]) -> bool {
        results.len() == self.seeds.len()
            && results.iter().all(|game| game.is_possible(&self.rules))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameResult {
    pub score: u64,
    pub steps: u64,
    pub lines: u64,
    pub pieces: u64,
    /// A hash of every choice and its rating, which shows a difference of one bit.
    pub trace: u64,
}

impl GameResult {
    pub fn is_capped(&self, rules: &Rules) -> bool {
        self.steps == rules.step_cap
    }

    fn is_possible(&self, rules: &Rules) -> bool {
        self.steps <= rules.step_cap
            && self.pieces <= self.steps
            && self.lines <= self.pieces * 4 / 10
            && (self.lines..=2 * self.lines).contains(&self.score)
    }
}
