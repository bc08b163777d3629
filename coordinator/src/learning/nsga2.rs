//! The paper's learner: NSGA-II over any encoding, with no species. Each generation:
//!
//! 1. The parents play new games, so that no survivor keeps a lucky score.
//! 2. Those scores are the generation's standings. The last generation ends here.
//! 3. Tournaments pick parents, by Pareto front and then by crowding.
//! 4. They are crossed and mutated, which gives as many children.
//! 5. The children play, and the better half of everyone survives.

use anyhow::Result;
use neatris_shared::{Job, Random, Seed};
use serde::{Deserialize, Serialize};

use super::learner::Learner;
use super::lesson::{Lesson, Scored, Standings};
use super::training::{checked_population, start_from};
use crate::evolution::{
    BareGenome, Breeding, Encoding, EncodingKind, Genome, Individual, Objectives, Population,
    Weights, relatives,
};
use crate::options::{Options, keys};

keys! {}

pub struct Nsga2 {
    population: usize,
    breeding: Breeding,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    parents: Genomes,
    /// Between the two rounds: the parents' scores, and their children.
    #[serde(skip)]
    brood: Option<(Vec<Scored>, Genomes)>,
}

impl Learner for Nsga2 {
    type State = State;
    const VERSION: u32 = 2;

    fn new(options: &Options, encoding: &Encoding) -> Result<Self> {
        let breeding = Breeding::new(options, encoding, !start_from(options).is_empty());
        Ok(Self { population: checked_population(options, encoding)?, breeding })
    }

    fn members(&self) -> usize {
        self.population
    }

    fn first(&self, encoding: &Encoding, start: Option<&Individual>, seed: Seed) -> State {
        let Self { population: size, breeding } = self;
        let random = seed.named("first parents").random();
        let parents = match start {
            Some(Individual::Weights(start)) => {
                Genomes::Weights(Population::around(&**start, 0, *size, breeding, random))
            }
            Some(Individual::Graph(start)) => {
                let next_id = start.next_id();
                Genomes::Graphs(Population::around(&**start, next_id, *size, breeding, random))
            }
            None if encoding.kind == EncodingKind::Direct => {
                Genomes::Weights(Population::random(*size, breeding, encoding, random))
            }
            None => Genomes::Graphs(Population::first(*size, breeding, encoding, random)),
        };
        State { parents, brood: None }
    }

    fn ask(&self, state: &mut State, lesson: &Lesson) -> Vec<Job> {
        if let Some((_, children)) = &state.brood {
            return lesson.games("children", &children.individuals());
        }
        if lesson.encoding.is_direct_at(lesson.generation) {
            state.parents.make_direct(lesson.encoding);
        }
        lesson.games("parents", &state.parents.individuals())
    }

    fn tell(&self, state: &mut State, lesson: &Lesson, done: Vec<Job>) -> Option<Standings> {
        if let Some((parents, children)) = state.brood.take() {
            let of_children = lesson.score(children.individuals(), &done);
            let objectives = [&parents, &of_children].map(|scored| lesson.objectives(scored));
            state.parents =
                state.parents.survivors(&children, &objectives.concat(), &self.breeding);
            return Some(lesson.standings(parents));
        }
        let parents = lesson.score(state.parents.individuals(), &done);
        if lesson.is_last() {
            return Some(lesson.standings(parents));
        }
        let random = lesson.seed.named("breeding").random();
        let children = state.parents.breed(&lesson.objectives(&parents), &self.breeding, random);
        state.brood = Some((parents, children));
        None
    }

    /// In version 1, no input had a function.
    fn upgrade(&self, _: u32, state: &[u8]) -> Result<State> {
        let parents = match postcard::from_bytes::<Genomes<BareGenome>>(state)? {
            Genomes::Graphs(bare) => Genomes::Graphs(bare.into()),
            Genomes::Weights(weights) => Genomes::Weights(weights),
        };
        Ok(State { parents, brood: None })
    }
}

#[derive(Clone, Serialize, Deserialize)]
enum Genomes<G = Genome> {
    Graphs(Population<G>),
    Weights(#[serde(with = "relatives")] Population<Weights>),
}

impl Genomes {
    fn individuals(&self) -> Vec<Individual> {
        match self {
            Self::Graphs(graphs) => graphs.individuals(),
            Self::Weights(weights) => weights.individuals(),
        }
    }

    /// HybrID's switch: each CPPN gives way to the weights that it paints.
    fn make_direct(&mut self, encoding: &Encoding) {
        if let Self::Graphs(cppns) = self {
            let members = cppns.individuals().into_iter().map(|cppn| encoding.weights(&cppn));
            *self = Self::Weights(Population::of(members));
        }
    }

    fn breed(&self, objectives: &[Objectives], breeding: &Breeding, random: Random) -> Self {
        match self {
            Self::Graphs(parents) => Self::Graphs(parents.breed(objectives, breeding, random)),
            Self::Weights(parents) => Self::Weights(parents.breed(objectives, breeding, random)),
        }
    }

    fn survivors(&self, children: &Self, objectives: &[Objectives], breeding: &Breeding) -> Self {
        match (self, children) {
            (Self::Graphs(parents), Self::Graphs(children)) => {
                Self::Graphs(parents.survivors(children, objectives, breeding))
            }
            (Self::Weights(parents), Self::Weights(children)) => {
                Self::Weights(parents.survivors(children, objectives, breeding))
            }
            _ => unreachable!("children are of their parents' kind"),
        }
    }
}
