//! The parents of one generation, and the steps that lead to the next.

use std::sync::Arc;

use neatris_shared::Random;
use serde::{Deserialize, Serialize};

use super::mutation::Mutator;
use super::nsga2::{self, Rank};
use super::{Encoding, Genome, Link, Neuron, NodeId, crossover};
use crate::study::Settings;

/// Mean score, then mean time steps.
pub type Objectives = [f64; 2];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Population {
    pub members: Vec<Arc<Genome>>,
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
                crossover(&mut first, &mut second, settings.swap_rate, &mut random);
                second
            });
            for mut child in [first].into_iter().chain(second) {
                let mut mutator = Mutator { settings, random: &mut random, next_id: &mut next_id };
                settings
                    .mutations
                    .iter()
                    .for_each(|mutation| (mutation.mutate)(&mut child, &mut mutator));
                children.push(Arc::new(child));
            }
        }
        children.truncate(self.members.len());
        Self { members: children, next_id }
    }

    /// A copy of the best of a few members, drawn with replacement.
    fn tournament(&self, ranks: &[Rank], settings: &Settings, random: &mut Random) -> Genome {
        let contestants = (0..settings.tournament).map(|_| random.below(ranks.len()));
        let winner = contestants.min_by(|&a, &b| ranks[a].compare(&ranks[b]));
        Genome::clone(&self.members[winner.expect("a tournament has a contestant")])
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
