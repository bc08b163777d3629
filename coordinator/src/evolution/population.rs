//! The parents of one generation, and the steps that lead to the next.

use std::sync::Arc;

use neatris_shared::Random;
use serde::{Deserialize, Serialize};

use super::mutation::perturb_weights::Perturbation;
use super::mutation::{self, Mutator, NewGenes, Operator};
use super::pareto::{self, Crowding, Rank};
use super::{BareGenome, Encoding, EncodingKind, Genome, Individual, NodeId, Weights, crossover};
use crate::habits::Habit;
use crate::options::allowed::Whole;
use crate::options::{Options, keys};

keys! {
    /// Contestants in each tournament that picks a parent.
    tournament: usize = 2, Whole(1..=1_000);
    /// The chance that a picked parent is crossed with a second.
    crossover_rate: f64 = 0.5, 0.0..=1.0;
    /// The chance that crossover swaps each matching gene.
    swap_rate: f64 = 0.5, 0.0..=1.0;
}

/// How a condition's children are made.
pub struct Breeding {
    tournament: usize,
    crowding: Crowding,
    crossover_rate: f64,
    swap_rate: f64,
    pub genes: NewGenes,
    /// The mutations of graphs, and of direct genomes.
    operators: Vec<Operator>,
    perturbation: Perturbation,
}

impl Breeding {
    pub fn new(options: &Options, encoding: &Encoding, has_start: bool) -> Self {
        let crossover_rate = crossover_rate(options);
        let has_graphs = encoding.kind != EncodingKind::Direct;
        let perturbation = encoding.direct_weights().map(|_| Perturbation::new(options));
        let is_global = Habit::GLOBAL_CROWDING.is_on(options);
        Self {
            tournament: tournament(options),
            crowding: if is_global { Crowding::Overall } else { Crowding::WithinFronts },
            crossover_rate,
            swap_rate: if crossover_rate > 0.0 { swap_rate(options) } else { 0.0 },
            genes: NewGenes::new(options, encoding, has_start),
            operators: if has_graphs { mutation::chosen(options) } else { Vec::new() },
            perturbation: perturbation.unwrap_or_default(),
        }
    }
}

/// One value for each of the study's objectives, all to be maximised.
pub type Objectives = Vec<f64>;

/// A genome that can be bred.
pub trait Heritable: Clone {
    fn cross(&mut self, other: &mut Self, swap_rate: f64, random: &mut Random);
    fn mutate(&mut self, breeding: &Breeding, random: &mut Random, next_id: &mut NodeId);
    fn individual(self: Arc<Self>) -> Individual;
}

impl Heritable for Genome {
    fn cross(&mut self, other: &mut Self, swap_rate: f64, random: &mut Random) {
        crossover(self, other, swap_rate, random);
    }

    fn mutate(&mut self, breeding: &Breeding, random: &mut Random, next_id: &mut NodeId) {
        let mutator = &mut Mutator { genes: &breeding.genes, random, next_id };
        breeding.operators.iter().for_each(|operator| operator(self, mutator));
    }

    fn individual(self: Arc<Self>) -> Individual {
        Individual::Graph(self)
    }
}

impl Heritable for Weights {
    fn cross(&mut self, other: &mut Self, swap_rate: f64, random: &mut Random) {
        self.swap_with(other, swap_rate, random);
    }

    fn mutate(&mut self, breeding: &Breeding, random: &mut Random, _: &mut NodeId) {
        breeding.perturbation.apply(self.0.iter_mut(), random);
    }

    fn individual(self: Arc<Self>) -> Individual {
        Individual::Weights(self)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Population<G = Genome> {
    pub members: Vec<Arc<G>>,
    next_id: NodeId,
}

impl Population {
    pub fn first(
        size: usize,
        breeding: &Breeding,
        encoding: &Encoding,
        mut random: Random,
    ) -> Self {
        let (inputs, outputs) = encoding.genome_shape();
        let mut next_id = inputs + outputs;
        let mut mutator =
            Mutator { genes: &breeding.genes, random: &mut random, next_id: &mut next_id };
        let members = (0..size).map(|_| Arc::new(mutator.new_genome(inputs, outputs))).collect();
        Self { members, next_id }
    }
}

impl From<Population<BareGenome>> for Population {
    fn from(Population { members, next_id }: Population<BareGenome>) -> Self {
        let member = |bare| Arc::new(Arc::<BareGenome>::unwrap_or_clone(bare).into());
        Self { members: members.into_iter().map(member).collect(), next_id }
    }
}

impl Population<Weights> {
    pub fn of(members: impl Iterator<Item = Arc<Weights>>) -> Self {
        Self { members: members.collect(), next_id: 0 }
    }

    pub fn random(
        size: usize,
        breeding: &Breeding,
        encoding: &Encoding,
        mut random: Random,
    ) -> Self {
        let weights = encoding.fixed().weights();
        let mut genome = || (0..weights).map(|_| breeding.genes.weight(&mut random)).collect();
        Self::of((0..size).map(|_| Arc::new(Weights(genome()))))
    }
}

impl<G: Heritable> Population<G> {
    /// One genome as it is, and mutants of it.
    pub fn around(
        founder: &G,
        mut next_id: NodeId,
        size: usize,
        breeding: &Breeding,
        mut random: Random,
    ) -> Self {
        let mut members = vec![founder.clone(); size];
        for member in &mut members[1..] {
            member.mutate(breeding, &mut random, &mut next_id);
        }
        Self { members: members.into_iter().map(Arc::new).collect(), next_id }
    }

    pub fn individuals(&self) -> Vec<Individual> {
        self.members.iter().cloned().map(G::individual).collect()
    }

    /// As many children as there are members.
    pub fn breed(
        &self,
        objectives: &[Objectives],
        breeding: &Breeding,
        mut random: Random,
    ) -> Self {
        let ranks = pareto::rank(objectives, breeding.crowding);
        let mut children = Vec::with_capacity(self.members.len());
        let mut next_id = self.next_id;
        while children.len() < self.members.len() {
            let mut first = self.tournament(&ranks, breeding, &mut random);
            let second = random.chance(breeding.crossover_rate).then(|| {
                let mut second = self.tournament(&ranks, breeding, &mut random);
                first.cross(&mut second, breeding.swap_rate, &mut random);
                second
            });
            for mut child in [first].into_iter().chain(second) {
                child.mutate(breeding, &mut random, &mut next_id);
                children.push(Arc::new(child));
            }
        }
        children.truncate(self.members.len());
        Self { members: children, next_id }
    }

    /// A copy of the best of a few members, drawn with replacement.
    fn tournament(&self, ranks: &[Rank], breeding: &Breeding, random: &mut Random) -> G {
        let contestants = (0..breeding.tournament).map(|_| random.below(ranks.len()));
        let winner = contestants.min_by(|&a, &b| ranks[a].compare(&ranks[b]));
        G::clone(&self.members[winner.expect("a tournament has a contestant")])
    }

    /// The better half of these parents and their children. `objectives` lists the parents first.
    pub fn survivors(
        &self,
        children: &Self,
        objectives: &[Objectives],
        breeding: &Breeding,
    ) -> Self {
        let ranks = pareto::rank(objectives, breeding.crowding);
        let mut everyone: Vec<_> =
            self.members.iter().chain(&children.members).zip(ranks).collect();
        everyone.sort_by(|(_, a), (_, b)| a.compare(b));
        let members =
            everyone[..self.members.len()].iter().map(|(genome, _)| Arc::clone(genome)).collect();
        Self { members, next_id: children.next_id }
    }
}
