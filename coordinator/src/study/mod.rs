//! A study: conditions × runs × generations. See `docs/studies.md`.

mod choices;
mod conflicts;
mod file;
pub mod presets;
mod rules;
mod settings;
pub(crate) mod sheets;
mod sweep;
mod value;

use std::fmt::Write;

use anyhow::{Result, anyhow};
use neatris_shared::{Seed, suggest};

pub use choices::{Covariance, EncodingKind, Expression, Objective, OptimiserKind, SubstrateKind};
pub use file::{Override, check_name};
pub use rules::{RULE_KEYS, unusual_rules};
pub use settings::{KEYS, Settings};
pub use sheets::Size;

#[derive(Clone, Debug, PartialEq)]
pub struct Study {
    pub seed: u64,
    /// What a condition has unless it says otherwise.
    pub common: Settings,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub name: String,
    pub settings: Settings,
}

impl Study {
    pub fn condition(&self, name: &str) -> Result<&Condition> {
        self.conditions.iter().find(|condition| condition.name == name).ok_or_else(|| {
            let hint = suggest::nearest(name, self.conditions.iter().map(|c| c.name.as_str()));
            anyhow!("the study has no condition `{name}`; {hint}")
        })
    }

    /// The root of all of one run's random streams. No other run has a part in it.
    pub fn run_seed(&self, condition: &str, run: u32) -> Seed {
        Seed(self.seed).named("runs").named(condition).numbered(run.into())
    }

    /// A study file that states every setting, and reads back as this study.
    pub fn to_toml(&self) -> String {
        let common = self.common.to_table();
        let mut text = format!("format = {}\nseed = {}\n", file::FORMAT, self.seed);
        for (key, value) in
            common.iter().filter(|(key, _)| !settings::REQUIRED.contains(&key.as_str()))
        {
            writeln!(text, "{key} = {value}").expect("a string takes any write");
        }
        for Condition { name, settings } in &self.conditions {
            let quote = if name.contains('.') { "\"" } else { "" };
            writeln!(text, "\n[conditions.{quote}{name}{quote}]")
                .expect("a string takes any write");
            for (key, value) in settings.to_table() {
                if settings::REQUIRED.contains(&key.as_str()) || common[&key] != value {
                    writeln!(text, "{key} = {value}").expect("a string takes any write");
                }
            }
        }
        text
    }
}
