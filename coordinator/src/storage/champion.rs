//! `champion.json`: a player that stands alone.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use fearless_simd::Level;
use neatris_shared::{Arithmetic, Job, Phenotype, Player, Rules, Seed};
use serde::{Deserialize, Serialize};

use super::files;
use crate::evolution::Genome;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Champion {
    format: u32,
    /// Absent for a network that was not evolved here.
    pub origin: Option<Origin>,
    pub inputs: String,
    pub arithmetic: Arithmetic,
    pub rules: Rules,
    pub genome: Option<Arc<Genome>>,
    pub network: Phenotype,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    pub seed: u64,
    pub condition: String,
    pub run: u32,
    pub generation: u32,
    /// Its mean over the games that chose it, which flatters it.
    pub training_score: f64,
}

impl Champion {
    pub fn new(Player { inputs, arithmetic, phenotype }: Player, rules: Rules) -> Self {
        Self {
            format: FORMAT,
            origin: None,
            inputs,
            arithmetic,
            rules,
            genome: None,
            network: phenotype,
        }
    }

    pub fn evolved(self, genome: Arc<Genome>, origin: Origin) -> Self {
        Self { genome: Some(genome), origin: Some(origin), ..self }
    }

    /// With its weights listed, so that reading it takes no CPPN.
    pub fn listed(self, level: Level) -> Self {
        Self { network: Phenotype::Listed(self.network.network(level).into_owned()), ..self }
    }

    pub fn read(path: &Path) -> Result<Self> {
        files::read_json::<Self>(path, FORMAT)?
            .checked()
            .with_context(|| path.display().to_string())
    }

    pub fn parse(text: &str) -> Result<Self> {
        files::parse_versioned::<Self>(text, FORMAT)?.checked()
    }

    fn checked(mut self) -> Result<Self> {
        self.inputs.make_ascii_lowercase();
        self.network.check().context("network")?;
        self.genome.as_deref().map_or(Ok(()), Genome::check).context("genome")?;
        neatris_worker::check(&self.job(Vec::new()))?;
        Ok(self)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let mut json = serde_json::to_vec(self)?;
        json.push(b'\n');
        files::replace(path, &json)
    }

    pub fn job(&self, seeds: Vec<Seed>) -> Job {
        let player = Player {
            inputs: self.inputs.clone(),
            arithmetic: self.arithmetic,
            phenotype: self.network.clone(),
        };
        Job { player: Arc::new(player), rules: self.rules, seeds }
    }
}
