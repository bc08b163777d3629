//! The optimisers, behind one ask-and-tell interface.

use std::sync::Arc;

use neatris_shared::Seed;
use neatris_shared::network::MAX_WEIGHT;
use serde::{Deserialize, Serialize};

use super::cmaes::Cmaes;
use super::nsga2::best_first;
use super::{
    Encoding, Genome, Heritable, Individual, Objectives, Population, Template, Weights, standardise,
};
use crate::study::{EncodingKind, OptimiserKind, Settings};

/// A generation is one round or more of asking and telling. The first round's individuals are the
/// ones that it logs. `seed` is the generation's.
pub trait Optimiser: Send {
    fn ask(&mut self, settings: &Settings, seed: Seed) -> Vec<Individual>;

    /// Takes the objectives of those last asked for, in their order.
    fn tell(&mut self, objectives: Vec<Objectives>, settings: &Settings, seed: Seed) -> Round;

    /// Which of the first round is its best guess, if it has one apart from their scores.
    fn favourite(&self) -> Option<usize> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    Another,
    Last,
}

/// An optimiser between generations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Search {
    Graphs(Nsga2<Genome>),
    Weights(#[serde(with = "crate::storage::relatives")] Nsga2<Weights>),
    Cmaes(Cmaes),
}

impl Search {
    /// `start` must be of this encoding.
    pub fn first(
        settings: &Settings,
        encoding: &Encoding,
        start: Option<&Individual>,
        seed: Seed,
    ) -> Self {
        let random = seed.named("first parents").random();
        let weights =
            encoding.direct_weights().filter(|_| settings.encoding == EncodingKind::Direct);
        match (weights, start) {
            (Some(count), _) if settings.optimiser == OptimiserKind::Cmaes => {
                let known =
                    |start| encoding.weights(start).0.iter().map(|&weight| weight.into()).collect();
                let mean = start.map_or(vec![0.0; count], known);
                let diagonal = settings.covariance.is_diagonal(count);
                let mut cmaes = Cmaes::new(mean, settings.weight_sigma, diagonal);
                if let Some(named) = encoding.template().and_then(Template::substrate)
                    && !diagonal
                    && !encoding.typical_inputs().is_empty()
                {
                    standardise::prepare(
                        &mut cmaes,
                        &named.substrate.blank(),
                        encoding.typical_inputs(),
                    );
                }
                Self::Cmaes(cmaes)
            }
            (_, Some(Individual::Weights(start))) => {
                Self::Weights(Population::around(&**start, 0, settings, random).into())
            }
            (_, Some(Individual::Graph(start))) => {
                let next_id = start.neurons.last().map_or(0, |neuron| neuron.id + 1);
                Self::Graphs(Population::around(&**start, next_id, settings, random).into())
            }
            (Some(count), None) => {
                Self::Weights(Population::random(settings, count, random).into())
            }
            (None, None) => Self::Graphs(Population::first(settings, encoding, random).into()),
        }
    }

    /// HybrID's switch: each CPPN gives way to the weights that it paints.
    pub fn make_direct(&mut self, encoding: &Encoding) {
        if let Self::Graphs(Nsga2 { parents, .. }) = self {
            let members = parents.individuals().into_iter().map(|cppn| encoding.weights(&cppn));
            *self = Self::Weights(Population::of(members).into());
        }
    }

    pub fn optimiser(&mut self) -> &mut dyn Optimiser {
        match self {
            Self::Graphs(nsga2) => nsga2,
            Self::Weights(nsga2) => nsga2,
            Self::Cmaes(cmaes) => cmaes,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nsga2<G> {
    pub parents: Population<G>,
    /// Within a generation: the parents' objectives, and their children.
    #[serde(skip, default = "Option::default")]
    brood: Option<(Vec<Objectives>, Population<G>)>,
}

impl<G> From<Population<G>> for Nsga2<G> {
    fn from(parents: Population<G>) -> Self {
        Self { parents, brood: None }
    }
}

/// The parents play again in every generation, so that no survivor keeps a lucky score.
impl<G: Heritable + Send + Sync> Optimiser for Nsga2<G> {
    fn ask(&mut self, _: &Settings, _: Seed) -> Vec<Individual> {
        self.brood.as_ref().map_or(&self.parents, |(_, children)| children).individuals()
    }

    fn tell(&mut self, objectives: Vec<Objectives>, settings: &Settings, seed: Seed) -> Round {
        if let Some((of_parents, children)) = self.brood.take() {
            self.parents = self.parents.survivors(&children, &[of_parents, objectives].concat());
            return Round::Last;
        }
        let children = self.parents.breed(&objectives, settings, seed.named("breeding").random());
        self.brood = Some((objectives, children));
        Round::Another
    }
}

/// The mean plays first, as the favourite, and its games steer nothing. The samples are ranked by
/// the first objective, and ties by the next.
impl Optimiser for Cmaes {
    fn ask(&mut self, settings: &Settings, seed: Seed) -> Vec<Individual> {
        let samples = self.sample(settings.population, &mut seed.named("breeding").random());
        [&self.mean].into_iter().chain(&samples).map(|point| within_limit(point)).collect()
    }

    fn tell(&mut self, objectives: Vec<Objectives>, _: &Settings, _: Seed) -> Round {
        self.update(&best_first(&objectives[1..]));
        Round::Last
    }

    fn favourite(&self) -> Option<usize> {
        Some(0)
    }
}

/// Shrinks the whole, since that leaves a linear player's choices as they were.
fn within_limit(point: &[f64]) -> Individual {
    let limit = f64::from(MAX_WEIGHT);
    let excess = point.iter().fold(limit, |largest, value| largest.max(value.abs())) / limit;
    Individual::Weights(Arc::new(Weights(
        point.iter().map(|value| (value / excess) as f32).collect(),
    )))
}
