//! The learners. Each is one file or folder here, and one name in the list below. They know nothing
//! of files, sockets or boards: a [`Learner`] asks for jobs, and is told how they went.
//!
//! `generation.rs` has the loop that drives one.

pub mod budget;
pub mod cmaes;
pub mod cross_entropy;
mod generation;
mod learner;
mod lesson;
mod log;
pub mod nsga2;
pub mod risk;
mod search;
mod space;
pub mod species;
pub mod training;

use std::sync::Arc;

use anyhow::Result;

pub use budget::{Budget, Spent};
pub use generation::{Generation, Method, Outcome, Step};
pub use learner::Learner;
pub use lesson::{Lesson, Scored, Standings};
pub use log::{BEST_LINES, GenerationRow, Log};
use search::{AnyLearner, Registered};
pub use search::{SavedSearch, Search};

use crate::evolution::{Encoding, encoding, mutation, population};
use crate::options::allowed::OneOf;
use crate::options::{Key, Options, keys};

/// A learner's name in a study file is that of its file, which declares its `KEYS`.
macro_rules! register {
    ($($file:ident::$learner:ident),+ $(,)?) => {
        const NAMES: &[&str] = &[$(stringify!($file)),+];
        const OWN_KEYS: &[&[Key]] = &[$($file::KEYS),+];

        fn chosen(options: &Options, encoding: &Encoding) -> Result<Arc<dyn AnyLearner>> {
            match optimiser(options) {
                $(name @ stringify!($file) => {
                    Ok(Arc::new(Registered { name, learner: $file::$learner::new(options, encoding)? }))
                })+
                _ => unreachable!("the key allows only these"),
            }
        }
    };
}

register! {
    nsga2::Nsga2,
    species::Speciated,
    cmaes::Cmaes,
    cross_entropy::CrossEntropy,
    risk::Risk,
}

keys! {
    /// "nsga2", "species", "cmaes" or "cross_entropy" for a direct encoding, or "risk" for a window network.
    optimiser: &'static str = "nsga2", OneOf(NAMES.into());
}

/// All that [`method`] may read, but for the rules' and the substrates'.
pub fn all_keys() -> Vec<Key> {
    let common = [encoding::KEYS, training::KEYS, budget::KEYS, KEYS].concat();
    [common, OWN_KEYS.concat(), population::KEYS.into(), mutation::all_keys()].concat()
}

/// Refuses options that are each allowed, but not together.
pub fn method(options: &Options) -> Result<Method> {
    let encoding = Encoding::new(options)?;
    let training = training::Training::new(options, &encoding)?;
    let learner = chosen(options, &encoding)?;
    Ok(Method { encoding, training, learner })
}
