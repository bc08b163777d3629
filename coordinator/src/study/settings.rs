//! Every setting of a condition: its meaning, default and limits, in one place.

use anyhow::{Result, anyhow, bail};
use neatris_shared::cppn::Function;
use neatris_shared::job::MAX_GAMES_PER_JOB;
use neatris_shared::rules::{MAX_HEIGHT, MAX_STEP_CAP, MIN_HEIGHT};
use neatris_shared::{Arithmetic, Movement, Rules, suggest};
use serde::Serialize;
use toml::{Table, Value};

use super::value::{self, Allowed, Whole, to_value};
use crate::evolution::mutation::Mutation;

/// Settings that every condition must state. Their defaults are never used.
pub(super) const REQUIRED: [&str; 2] = ["encoding", "inputs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EncodingKind {
    Neat,
    Hyperneat,
}

macro_rules! settings {
    ($(#[doc = $doc:literal] $key:ident: $type:ty = $default:expr, $allowed:expr;)+) => {
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $(#[doc = $doc] pub $key: $type,)+
        }

        /// Each setting's name and meaning.
        pub const KEYS: &[(&str, &str)] = &[$((stringify!($key), $doc.trim_ascii())),+];

        impl Default for Settings {
            fn default() -> Self {
                Self { $($key: $default),+ }
            }
        }

        impl Settings {
            pub fn set(&mut self, key: &str, value: &Value) -> Result<()> {
                match key {
                    $(stringify!($key) => {
                        self.$key = $allowed.read(value).map_err(|error| anyhow!("`{key}` {error}"))?;
                    })+
                    "seed" => bail!("`seed` belongs to the whole study"),
                    _ => {
                        let keys = KEYS.iter().map(|(key, _)| *key).chain(["seed", "conditions", "sweep"]);
                        bail!("unknown key `{key}`; {}", suggest::nearest(key, keys));
                    }
                }
                Ok(())
            }

            pub fn to_table(&self) -> Table {
                Table::from_iter([$((stringify!($key).into(), to_value(&self.$key))),+])
            }
        }
    };
}

settings! {
    /// How a genome makes a network: "neat" or "hyperneat".
    encoding: EncodingKind = EncodingKind::Neat, value::encodings();
    /// What the network sees: "features", "raw" or "thiery".
    inputs: String = "features".into(), value::input_sets();
    /// Independent runs of each condition.
    runs: u32 = 30, Whole(1..=10_000);
    /// The number of the last generation; the first is 0.
    generations: u32 = 500, Whole(0..=1_000_000);
    /// Parents in each generation. They have as many children.
    population: usize = 50, Whole(1..=100_000);
    /// Games in each evaluation.
    trials: usize = 3, Whole(1..=MAX_GAMES_PER_JOB);
    /// New games that each run's last champion plays.
    test_games: u64 = 100, Whole(1..=1_000_000);
    /// Generations between kept champions; 0 keeps only the last.
    save_every: u32 = 50, Whole(0..=1_000_000);
    /// "full" (steered as it falls) or "drop" (straight down).
    movement: Movement = Rules::default().movement, value::movements();
    /// The board's rows.
    height: u32 = Rules::default().height, Whole(MIN_HEIGHT..=MAX_HEIGHT);
    /// Time steps after which a game stops.
    step_cap: u64 = Rules::default().step_cap, Whole(1..=MAX_STEP_CAP);
    /// "plain", or "paper" for the habits of the paper's software.
    arithmetic: Arithmetic = Arithmetic::Plain, value::arithmetics();
    /// Contestants in each tournament that picks a parent.
    tournament: usize = 2, Whole(1..=1_000);
    /// The chance that a picked parent is crossed with a second.
    crossover_rate: f64 = 0.5, 0.0..=1.0;
    /// The chance that crossover swaps each matching gene.
    swap_rate: f64 = 0.5, 0.0..=1.0;
    /// The mutations that every child meets, in order.
    mutations: Vec<Mutation> = Mutation::defaults(), value::mutations();
    /// The chance that one neuron of a CPPN gets a random function.
    function_rate: f64 = 0.3, 0.0..=1.0;
    /// The chance that a new neuron splits a link.
    split_rate: f64 = 0.2, 0.0..=1.0;
    /// The chance of one try at a new link.
    link_rate: f64 = 0.4, 0.0..=1.0;
    /// The chance that each link's weight is perturbed.
    weight_rate: f64 = 0.05, 0.0..=1.0;
    /// The standard deviation of a perturbation.
    weight_sigma: f64 = 1.0, 0.0..=100.0;
    /// New weights are uniform within plus or minus this.
    new_weight: f64 = 1.0, 0.0..=100.0;
    /// A CPPN output no larger than this gives no link.
    link_threshold: f64 = 0.2, 0.0..=1.0;
    /// The functions that a CPPN's neurons may have.
    functions: Vec<Function> = Function::ALL.into(), value::functions();
}

impl Settings {
    pub fn rules(&self) -> Rules {
        Rules { movement: self.movement, height: self.height, step_cap: self.step_cap }
    }

    pub fn set_rules(&mut self, rules: Rules) {
        Rules { movement: self.movement, height: self.height, step_cap: self.step_cap } = rules;
    }
}
