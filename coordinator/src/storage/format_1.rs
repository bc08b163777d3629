//! All that is known of format 1: how its checkpoints are read, and what has changed since.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::evolution::{BareGenome, Population, Weights, relatives};
use crate::learning::cmaes::Strategy;
use crate::learning::{self, Log, SavedSearch};
use crate::study::Settings;

/// It had no tag or length. The first two are NSGA-II's states of version 1, variant and all.
#[derive(Serialize, Deserialize)]
enum UntaggedSearch {
    Graphs(Population<BareGenome>),
    Weights(#[serde(with = "relatives")] Population<Weights>),
    Cmaes(Strategy),
}

/// A checkpoint's seed, generation, search and log.
pub(super) fn checkpoint(contents: &[u8]) -> Result<(u64, u32, SavedSearch, Log)> {
    let (seed, generation, search, rows) = postcard::from_bytes(contents)?;
    let (learner, state) = match &search {
        UntaggedSearch::Cmaes(strategy) => ("cmaes", postcard::to_vec(strategy)?),
        _ => ("nsga2", postcard::to_vec(&search)?),
    };
    let search = SavedSearch { learner: learner.into(), version: 1, state };
    Ok((seed, generation, search, Log { rows, columns: Vec::new() }))
}

/// Its signatures were bare hashes that covered the log's layout, so none can be compared with
/// today's. [`changed_method`] says whether the results differ.
pub fn is_its_signature(signature: &str) -> bool {
    signature.len() == 16 && signature.chars().all(|digit| digit.is_ascii_hexdigit())
}

/// Why these settings give other results than they did, if they do.
pub fn changed_method(settings: &Settings) -> Result<Option<&'static str>> {
    if settings.get(learning::optimiser) != "cmaes" {
        return Ok(None);
    }
    let encoding = settings.method()?.encoding;
    Ok((encoding.has_idle_offset() || encoding.fixed().hidden_neurons() > 0).then_some(
        "CMA-ES no longer searches an output bias that changes no move, or shrinks hidden neurons \
         to keep within the limit on weights",
    ))
}
