//! What the learners share that sample a direct genome's weights around a mean.

use std::sync::Arc;

use anyhow::{Result, ensure};
use neatris_shared::Job;
use neatris_shared::network::MAX_WEIGHT;

use super::lesson::{Lesson, Standings};
use super::optimiser;
use super::training::checked_population;
use crate::evolution::mutation::perturb_weights::weight_sigma;
use crate::evolution::{Encoding, EncodingKind, Individual, Weights, best_first};
use crate::options::Options;
use crate::substrates::Role;

pub(super) struct Space {
    pub samples: usize,
    pub first_sigma: f64,
    /// Of all the genome's weights.
    roles: Vec<Role>,
    /// How many of them are searched. An offset that can change no move is not: with nothing to
    /// hold it, it would drift until it crowded out the rest.
    pub searched: usize,
}

impl Space {
    /// `method` is what an error calls the learner.
    pub fn new(method: &str, options: &Options, encoding: &Encoding) -> Result<Self> {
        ensure!(
            encoding.kind == EncodingKind::Direct,
            "`optimiser = \"{}\"` needs `encoding = \"direct\"`",
            optimiser(options)
        );
        let samples = checked_population(options, encoding)?;
        ensure!(samples >= 4, "{method} needs a `population` of 4 or more");
        let first_sigma = weight_sigma(options);
        ensure!(first_sigma > 0.0, "{method} needs a `weight_sigma` above 0");
        let roles = encoding.fixed().roles();
        let searched = roles.len() - usize::from(encoding.has_idle_offset());
        Ok(Self { samples, first_sigma, roles, searched })
    }

    /// With every weight, searched or not.
    pub fn first_mean(&self, encoding: &Encoding, start: Option<&Individual>) -> Vec<f64> {
        match start {
            Some(start) => encoding.weights(start).0.iter().map(|&weight| weight.into()).collect(),
            None => vec![0.0; self.roles.len()],
        }
    }

    /// The mean, and then the samples.
    pub fn individuals(&self, mean: &[f64], samples: &[Vec<f64>]) -> Vec<Individual> {
        let points = [mean].into_iter().chain(samples.iter().map(Vec::as_slice));
        points.map(|point| self.individual(point)).collect()
    }

    /// The point, within the limit on weights. Those that feed the rating shrink together, which
    /// changes no choice. A hidden neuron's cannot, so only the ones beyond the limit are cut.
    fn individual(&self, point: &[f64]) -> Individual {
        let limit = f64::from(MAX_WEIGHT);
        let with_roles = || point.iter().zip(&self.roles);
        let outer = with_roles().filter(|(_, role)| **role != Role::Inner);
        let excess = outer.fold(limit, |largest, (value, _)| largest.max(value.abs())) / limit;
        let within_limit = |(value, role): (&f64, &Role)| match role {
            Role::Inner => value.clamp(-limit, limit) as f32,
            Role::Outer | Role::Offset => (value / excess) as f32,
        };
        let mut weights: Vec<_> = with_roles().map(within_limit).collect();
        weights.resize(self.roles.len(), 0.0);
        Individual::Weights(Arc::new(Weights(weights)))
    }
}

/// The standings of [`Space::individuals`], with the mean as the champion. Then the samples' places,
/// best first by the first objective, and in a tie by the next.
pub(super) fn judge(
    lesson: &Lesson,
    individuals: Vec<Individual>,
    done: &[Job],
) -> (Standings, Vec<usize>) {
    let members = lesson.score(individuals, done);
    let ranking = best_first(&lesson.objectives(&members[1..]));
    let mut standings = lesson.standings(members);
    standings.ranking.sort_by_key(|&member| member != 0);
    (standings, ranking)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_weights_leaves_hidden_neurons_as_they_are() {
        let roles = vec![Role::Inner, Role::Inner, Role::Outer, Role::Outer, Role::Offset];
        let space = Space { samples: 4, first_sigma: 1.0, roles, searched: 4 };
        let weights = |weights: [f32; 5]| Individual::Weights(Arc::new(Weights(weights.into())));
        assert_eq!(
            space.individual(&[0.5, 2.0, -512.0, 8.0]),
            weights([0.5, 2.0, -128.0, 2.0, 0.0])
        );
        assert_eq!(space.individual(&[0.5, 900.0, 3.0, 8.0]), weights([0.5, 128.0, 3.0, 8.0, 0.0]));
    }
}
