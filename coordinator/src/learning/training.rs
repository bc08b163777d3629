//! The terms on which every learner is trained: for how long, on which games, and for what.

use anyhow::{Context, Result, ensure};
use neatris_shared::Rules;
use neatris_shared::task::MAX_GAMES_PER_JOB;
use toml::{Table, Value};

use super::Budget;
use crate::evolution::{Encoding, EncodingKind};
use crate::options::allowed::{Allowed, Flag, ListOf, TableOf, Text, Whole};
use crate::options::{Effect, Key, Options, choices, keys};
use crate::rules;

const MAX_GAMES_PER_GENERATION: usize = 10_000_000;
const MAX_WEIGHTS_PER_GENERATION: usize = 100_000_000;

keys! {
    /// The number of the last generation; the first is 0.
    generations: u32 = 500, Whole(0..=1_000_000), tiny 3;
    /// Parents in each generation, who have as many children; or the samples around a mean.
    population: usize = 50, Whole(1..=100_000), tiny 8;
    /// Games in each evaluation.
    trials: usize = 3, Whole(1..=MAX_GAMES_PER_JOB), tiny 1;
    /// Changes to the rules or trials from given generations: [{ generation = 50, trials = 10 }].
    stages: Vec<Table> = Vec::new(), Stages, tiny Vec::new();
    /// Whether all of a generation's individuals play the same games.
    same_games: bool = false, Flag;
    /// What to maximise: some of "score", "lines", "steps" and "fewer_links".
    objectives: Vec<Objective> = vec![Objective::Score, Objective::Steps], ListOf(1, Objective::all());
    /// A champion file or built-in player for every run to start from.
    start_from: String = String::new(), Text(4_096);
}

choices! {
    Objective {
        Score,
        Lines,
        Steps,
        FewerLinks,
    }
}

#[derive(Clone, Debug)]
pub struct Training {
    pub last_generation: u32,
    pub budget: Budget,
    pub same_games: bool,
    pub objectives: Vec<Objective>,
    /// Empty if runs start from nothing.
    pub start_from: String,
    /// The condition's own terms from generation 0, and then its stages'.
    stages: Vec<Stage>,
}

/// The games of the generations from `first` on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stage {
    pub first: u32,
    pub rules: Rules,
    pub trials: usize,
}

impl Training {
    pub(super) fn new(options: &Options, encoding: &Encoding) -> Result<Self> {
        let mut stage = Stage { first: 0, rules: rules::read(options)?, trials: trials(options) };
        let mut all = vec![stage];
        for (number, changes) in (1..).zip(stages(options)) {
            stage =
                stage.changed(&changes).with_context(|| format!("`stages`, number {number}"))?;
            all.push(stage);
        }
        let training = Self {
            last_generation: generations(options),
            budget: Budget::new(options),
            // These matter only where there is a population to compare.
            same_games: options.with_effect(Effect::Reseeds, same_games),
            objectives: options.with_effect(Effect::None, objectives),
            start_from: start_from(options),
            stages: all,
        };
        ensure!(
            encoding.kind != EncodingKind::Direct
                || !training.objectives.contains(&Objective::FewerLinks),
            "`objectives` has \"fewer_links\", but a direct genome's links never change"
        );
        Ok(training)
    }

    pub fn stage(&self, generation: u32) -> &Stage {
        self.stages_by(generation).last().expect("the first begins at generation 0")
    }

    /// Those that have begun by then.
    pub fn stages_by(&self, generation: u32) -> &[Stage] {
        &self.stages[..self.stages.partition_point(|stage| stage.first <= generation)]
    }
}

/// `population`, unless that many would be too much for one generation. It also counts the keys
/// that compare a population's members as used.
pub fn checked_population(options: &Options, encoding: &Encoding) -> Result<usize> {
    let population = population(options);
    same_games(options);
    objectives(options);
    let stages = Training::new(options, encoding)?.stages;
    ensure!(
        stages.iter().all(|stage| population * stage.trials <= MAX_GAMES_PER_GENERATION),
        "`population` times `trials` is over the limit of {MAX_GAMES_PER_GENERATION}"
    );
    let weights = encoding.direct_weights().unwrap_or(0);
    ensure!(
        population * weights <= MAX_WEIGHTS_PER_GENERATION,
        "`population` times the substrate's {weights} weights is over the limit of {MAX_WEIGHTS_PER_GENERATION}"
    );
    Ok(population)
}

impl Stage {
    fn changed(self, changes: &Table) -> Result<Self> {
        let options = Options::of(changes);
        Ok(Self {
            first: start::generation(&options),
            rules: rules::changed(self.rules, changes)?,
            trials: if changes.contains_key("trials") { trials(&options) } else { self.trials },
        })
    }
}

/// The key that only a stage has.
mod start {
    crate::options::keys! {
        /// The first generation of a stage.
        generation: u32 = 0, crate::options::allowed::Whole(0..=1_000_000);
    }
}

struct Stages;

impl Allowed<Vec<Table>> for Stages {
    fn read(&self, value: &Value) -> Result<Vec<Table>> {
        let trials = KEYS.iter().filter(|key| key.name == "trials");
        let keys: Vec<Key> = start::KEYS.iter().chain(trials).chain(rules::KEYS).copied().collect();
        let stages = ListOf(0, TableOf(&keys)).read(value)?;
        let start = |stage: &Table| stage.get("generation").and_then(Value::as_integer);
        ensure!(
            stages.iter().all(|stage| start(stage).is_some())
                && stages.is_sorted_by(|a, b| start(a) < start(b)),
            "must each have a `generation`, later than the one before"
        );
        Ok(stages)
    }
}
