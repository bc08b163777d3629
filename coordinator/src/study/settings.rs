//! A condition's settings: a value for every key that any part of the program declares.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use neatris_shared::suggest;
use toml::{Table, Value};

use super::finale::{self, FinalTerms};
use crate::evolution::encoding;
use crate::learning::{self, Budget, Method, training};
use crate::options::allowed::Whole;
use crate::options::{Effect, Effects, Key, Options, keys};
use crate::text::brief;
use crate::{habits, rules, substrates};

/// Settings that every condition must state. Their defaults are never used.
pub(super) const REQUIRED: [&str; 2] = ["encoding", "inputs"];

keys! {
    /// Independent runs of each condition.
    runs: u32 = 30, Whole(1..=10_000);
    /// Generations between kept champions; 0 keeps only the last.
    save_every: u32 = 50, Whole(0..=1_000_000);
}

/// Every key that a condition may have.
pub fn all_keys() -> &'static [Key] {
    static ALL: LazyLock<Vec<Key>> = LazyLock::new(|| {
        let common = [KEYS, finale::KEYS, rules::KEYS, habits::KEYS].concat();
        [common, learning::all_keys(), substrates::all_keys()].concat()
    });
    &ALL
}

/// Each value has been checked and tidied, though they may not go together.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings(Table);

impl Default for Settings {
    fn default() -> Self {
        Self(all_keys().iter().map(|key| (key.name.into(), (key.default)())).collect())
    }
}

impl Settings {
    /// As a manifest records them. A key that is newer than the record has its default.
    pub fn recorded(table: &Table) -> Result<Self> {
        let mut settings = Self::default();
        table.iter().try_for_each(|(key, value)| settings.set(key, value)).map(|()| settings)
    }

    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        match all_keys().iter().find(|key| key.name == name) {
            Some(key) => self.0[name] = (key.tidy)(value)?,
            None if name == "seed" => bail!("`seed` belongs to the whole study"),
            None => {
                let names = all_keys().iter().map(|key| key.name);
                let hint = suggest::nearest(name, names.chain(["seed", "conditions", "sweep"]));
                bail!("unknown key `{}`; {hint}", brief(name));
            }
        }
        Ok(())
    }

    pub fn table(&self) -> &Table {
        &self.0
    }

    /// Reads keys with their own functions, as in `settings.get(training::population)`.
    pub fn get<T>(&self, read: impl FnOnce(&Options) -> T) -> T {
        read(&Options::of(&self.0))
    }

    pub fn runs(&self) -> u32 {
        self.get(runs)
    }

    /// The number of the last generation.
    pub fn generations(&self) -> u32 {
        self.get(training::generations)
    }

    pub fn budget(&self) -> Budget {
        self.get(Budget::new)
    }

    pub fn test_every(&self) -> u32 {
        self.get(finale::test_every)
    }

    pub fn save_every(&self) -> u32 {
        self.get(save_every)
    }

    pub fn inputs(&self) -> &'static str {
        self.get(encoding::inputs)
    }

    pub fn method(&self) -> Result<Method> {
        self.get(learning::method)
    }

    pub fn final_terms(&self) -> Result<FinalTerms> {
        self.get(FinalTerms::new)
    }

    /// Which keys make a difference. It refuses settings that are each allowed, but not together.
    pub fn effects(&self) -> Result<Effects> {
        let options = Options::of(&self.0);
        runs(&options);
        options.with_effect(Effect::Latent, save_every);
        let method = learning::method(&options)?;
        let final_rules = FinalTerms::new(&options)?.rules;
        let mut effects = options.effects();

        // These are read in any case, but whether they come to anything depends on other keys.
        let last = self.generations();
        let mut rules =
            method.training.stages_by(last).iter().map(|stage| stage.rules).chain([final_rules]);
        for (key, comes_to_nothing) in [
            ("ceiling", rules.all(|rules| rules.ceiling >= rules.height)),
            ("switch_generation", !method.encoding.is_direct_at(last)),
            ("playoff_games", method.members() == 1),
            ("playoff_size", method.members() == 1),
        ] {
            if comes_to_nothing {
                effects.entry(key).and_modify(|effect| *effect = Effect::Latent);
            }
        }
        Ok(effects)
    }

    /// The same with this many runs, up to this generation.
    pub fn resized(&self, runs: u32, generations: u32) -> Self {
        let mut table = self.0.clone();
        table["runs"] = runs.into();
        table["generations"] = generations.into();
        Self(table)
    }

    /// Cut down to a run that takes an instant.
    pub fn tiny(&self) -> Self {
        let mut table = self.0.clone();
        table.extend(all_keys().iter().filter_map(|key| Some((key.name.into(), (key.tiny)()?))));
        Self(table)
    }
}
