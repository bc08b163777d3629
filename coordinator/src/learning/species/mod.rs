//! NEAT as Stanley and Miikkulainen defined it ("Evolving Neural Networks through Augmenting
//! Topologies", 2002), for played networks and for CPPNs. Its defaults are those of their section 4.1,
//! or where that is silent, of their software. `docs/evolution.md` lists where it departs from both.

mod ecosystem;
mod genes;
mod variation;

use std::mem::take;

use anyhow::{Result, ensure};
use neatris_shared::{Job, Seed};
use serde::{Deserialize, Serialize};

pub use ecosystem::{Ecosystem, Selection};
pub use genes::Genes;
pub use variation::{Innovations, Variation};

use super::learner::Learner;
use super::lesson::{Lesson, Standings};
use super::training::{Objective, checked_population, objectives};
use crate::evolution::{Encoding, EncodingKind, Individual};
use crate::options::allowed::Whole;
use crate::options::{Options, keys};

keys! {
    /// Genomes nearer than this to a species' representative belong to it.
    species_distance: f64 = 3.0, 0.0..=1e9;
    /// The distance for each link that only one of two genomes has.
    mismatch_distance: f64 = 1.0, 0.0..=1_000.0;
    /// The distance for each unit by which their common links differ on average.
    weight_distance: f64 = 0.4, 0.0..=1_000.0;
    /// A species has no more children after this many generations without a new best.
    stagnation: u32 = 15, Whole(1..=1_000_000);
    /// The share of each species that may be parents.
    survival_share: f64 = 0.2, 0.0..=1.0;
    /// The chance that a child of a species has two parents.
    mating_rate: f64 = 0.75, 0.0..=1.0;
    /// The chance that such a child gains a neuron.
    new_neuron_rate: f64 = 0.03, 0.0..=1.0;
    /// The chance that it gains a link.
    new_link_rate: f64 = 0.05, 0.0..=1.0;
    /// The chance that all its weights are perturbed or drawn again.
    reweigh_rate: f64 = 0.8, 0.0..=1.0;
    /// Each such perturbation is uniform within plus or minus this.
    reweigh_step: f64 = 2.5, 0.0..=100.0;
}

pub struct Speciated {
    population: usize,
    selection: Selection,
    variation: Variation,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    ecosystem: Ecosystem,
    #[serde(skip)]
    asked: Vec<Individual>,
}

impl Learner for Speciated {
    type State = State;

    fn new(options: &Options, encoding: &Encoding) -> Result<Self> {
        ensure!(
            matches!(encoding.kind, EncodingKind::Neat | EncodingKind::Hyperneat),
            "`optimiser = \"species\"` needs `encoding = \"neat\"` or \"hyperneat\""
        );
        ensure!(
            objectives(options)[0] != Objective::FewerLinks,
            "species share out the first of the `objectives`, so that cannot be \"fewer_links\""
        );
        Ok(Self {
            population: checked_population(options, encoding)?,
            selection: Selection::new(options),
            variation: Variation::new(options, encoding),
        })
    }

    fn members(&self) -> usize {
        self.population
    }

    fn first(&self, encoding: &Encoding, start: Option<&Individual>, seed: Seed) -> State {
        let Self { population: size, variation, .. } = self;
        let random = seed.named("first parents").random();
        let ecosystem = match start {
            Some(Individual::Graph(start)) => Ecosystem::around(start, *size, variation, random),
            _ => Ecosystem::minimal(encoding.genome_shape(), *size, variation, random),
        };
        State { ecosystem, asked: Vec::new() }
    }

    fn ask(&self, state: &mut State, lesson: &Lesson) -> Vec<Job> {
        let members = state.ecosystem.members.iter();
        state.asked = members.map(|genes| Individual::Graph(genes.expressed())).collect();
        lesson.games("parents", &state.asked)
    }

    fn tell(&self, state: &mut State, lesson: &Lesson, done: Vec<Job>) -> Option<Standings> {
        let members = lesson.score(take(&mut state.asked), &done);
        let species = state.ecosystem.breed(
            &lesson.objectives(&members),
            &self.selection,
            &self.variation,
            lesson.seed.named("breeding").random(),
        );
        let mut standings = lesson.standings(members);
        standings.measurements = vec![("species", species as f64)];
        Some(standings)
    }
}
