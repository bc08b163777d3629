//! The parents of one generation, and the steps that lead to the next.

use std::sync::Arc;

use neatris_shared::Random;
use serde::{Deserialize, Serialize};

use super::mutation::Mutator;
use super::nsga2::{self, Rank};
use super::{Encoding, Genome, Individual, Link, Neuron, NodeId, Weights, crossover};
use crate::study::Settings;

/// One value for each of the study's objectives, all to be maximised.
pub type Objectives = Vec<f64>;

/// A genome that can be bred.
pub trait Heritable: Clone {
    fn cross(&mut self, other: &mut Self, swap_rate: f64, random: &mut Random);
    fn mutate(&mut self, mutator: &mut Mutator);
    fn individual(self: Arc<Self>) -> Individual;
}

impl Heritable for Genome {
    fn cross(&mut self, other: &mut Self, swap_rate: f64, random: &mut Random) {
        crossover(self, other, swap_rate, random);
    }

    fn mutate(&mut self, mutator: &mut Mutator) {
        let settings = mutator.settings;
        settings.mutations.iter().for_each(|mutation| (mutation.mutate)(self, mutator));
    }

    fn individual(self: Arc<Self>) -> Individual {
        Individual::Graph(self)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Population<G = Genome> {
    pub members: Vec<Arc<G>>,
    next_id: NodeId,
}

impl Population {
    /// No hidden neurons, and every input linked to every output.
    pub fn first(settings: &Settings, encoding: &Encoding, mut random: Random) -> Self {
        let (inputs, outputs) = encoding.genome_shape();
        let mut next_id = inputs + outputs;
        let mut mutator = Mutator { settings, random: &mut random, next_id: &mut next_id };
        let mut genome = || {
            let ids = inputs..inputs + outputs;
            let neurons =
                ids.clone().map(|id| Neuron { id, function: mutator.new_function() }).collect();
            let pairs = ids.flat_map(|to| (0..inputs).map(move |from| (from, to)));
            let links =
                pairs.map(|(from, to)| Link { from, to, weight: mutator.new_weight() }).collect();
            Arc::new(Genome { inputs, outputs, neurons, links })
        };
        let members = (0..settings.population).map(|_| genome()).collect();
        Self { members, next_id }
    }
}

impl Population<Weights> {
    pub fn of(members: impl Iterator<Item = Arc<Weights>>) -> Self {
        Self { members: members.collect(), next_id: 0 }
    }

    pub fn random(settings: &Settings, weights: usize, mut random: Random) -> Self {
        let mut mutator = Mutator { settings, random: &mut random, next_id: &mut 0 };
        let mut genome = || Arc::new(Weights((0..weights).map(|_| mutator.new_weight()).collect()));
        Self::of((0..settings.population).map(|_| genome()))
    }
}

impl<G: Heritable> Population<G> {
    /// One genome as it is, and mutants of it.
    pub fn around(
        founder: &G,
        mut next_id: NodeId,
        settings: &Settings,
        mut random: Random,
    ) -> Self {
        let mut mutator = Mutator { settings, random: &mut random, next_id: &mut next_id };
        let mut members = vec![founder.clone(); settings.population];
        members[1..].iter_mut().for_each(|member| member.mutate(&mut mutator));
        Self { members: members.into_iter().map(Arc::new).collect(), next_id }
    }

    pub fn individuals(&self) -> Vec<Individual> {
        self.members.iter().cloned().map(G::individual).collect()
    }

    /// As many children as there are members.
    pub fn breed(
        &self,
        objectives: &[Objectives],
        settings: &Settings,
        mut random: Random,
    ) -> Self {
        let ranks = nsga2::rank(objectives);
        let (mut children, mut next_id) = (Vec::with_capacity(self.members.len()), self.next_id);
        while children.len() < self.members.len() {
            let mut first = self.tournament(&ranks, settings, &mut random);
            let second = random.chance(settings.crossover_rate).then(|| {
                let mut second = self.tournament(&ranks, settings, &mut random);
                first.cross(&mut second, settings.swap_rate, &mut random);
                second
            });
            for mut child in [first].into_iter().chain(second) {
                child.mutate(&mut Mutator { settings, random: &mut random, next_id: &mut next_id });
                children.push(Arc::new(child));
            }
        }
        children.truncate(self.members.len());
        Self { members: children, next_id }
    }

    /// A copy of the best of a few members, drawn with replacement.
    fn tournament(&self, ranks: &[Rank], settings: &Settings, random: &mut Random) -> G {
        let contestants = (0..settings.tournament).map(|_| random.below(ranks.len()));
        let winner = contestants.min_by(|&a, &b| ranks[a].compare(&ranks[b]));
        G::clone(&self.members[winner.expect("a tournament has a contestant")])
    }

    /// The better half of these parents and their children. `objectives` lists the parents first.
    pub fn survivors(&self, children: &Self, objectives: &[Objectives]) -> Self {
        let ranks = nsga2::rank(objectives);
        let mut everyone: Vec<_> =
            self.members.iter().chain(&children.members).zip(ranks).collect();
        everyone.sort_by(|(_, a), (_, b)| a.compare(b));
        let members =
            everyone[..self.members.len()].iter().map(|(genome, _)| Arc::clone(genome)).collect();
        Self { members, next_id: children.next_id }
    }
}
