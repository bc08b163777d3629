//! A population in species, and the steps that lead to the next.

use std::cmp::Ordering;
use std::sync::Arc;

use neatris_shared::Random;
use serde::{Deserialize, Serialize};

use super::genes::Genes;
use super::variation::{Innovations, Variation};
use super::{
    mating_rate, mismatch_distance, species_distance, stagnation, survival_share, weight_distance,
};
use crate::evolution::{Genome, NodeId, Objectives, best_first};
use crate::options::Options;
use crate::statistics::mean;

/// A species with more members than this keeps its champion unchanged.
const KEEPS_CHAMPION_ABOVE: usize = 5;
/// The chance that a second parent is from any species.
const INTERSPECIES_RATE: f64 = 0.001;
/// The best few species breed even when they stagnate, or all could die out.
const LEADERS: usize = 2;

/// Who belongs together, and who breeds.
pub struct Selection {
    species_distance: f64,
    mismatch_distance: f64,
    weight_distance: f64,
    stagnation: u32,
    survival_share: f64,
    mating_rate: f64,
}

impl Selection {
    pub fn new(options: &Options) -> Self {
        Self {
            species_distance: species_distance(options),
            mismatch_distance: mismatch_distance(options),
            weight_distance: weight_distance(options),
            stagnation: stagnation(options),
            survival_share: survival_share(options),
            mating_rate: mating_rate(options),
        }
    }

    /// Equation 1, with c₁ = c₂ and N = 1. Divided by the length of our genomes, no change of shape
    /// would ever found a species.
    fn are_compatible(&self, one: &Genes, other: &Genes) -> bool {
        let is_near = |(mismatches, weights): (usize, f64)| {
            self.mismatch_distance * mismatches as f64 + self.weight_distance * weights
                < self.species_distance
        };
        // Their lengths alone tell most strangers apart.
        let surplus = one.genome.links.len().abs_diff(other.genome.links.len());
        is_near((surplus, 0.0)) && is_near(one.differences(other))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ecosystem {
    pub members: Vec<Genes>,
    /// Those of the generation before that had children, oldest first.
    species: Vec<Species>,
    next_id: NodeId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Species {
    representative: Genes,
    record: Record,
    /// Places in the population, best first.
    #[serde(skip)]
    members: Vec<usize>,
}

/// The best objectives so far, and the generations since then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Record {
    best: Objectives,
    age: u32,
}

impl Record {
    fn challenge(&mut self, objectives: &Objectives) {
        if *objectives > self.best {
            *self = Self { best: objectives.clone(), age: 0 };
        } else {
            self.age += 1;
        }
    }
}

impl Ecosystem {
    /// Random genomes of these inputs and outputs, with no hidden neurons.
    pub fn minimal(
        shape: (u32, u32),
        size: usize,
        variation: &Variation,
        mut random: Random,
    ) -> Self {
        let members = (0..size).map(|_| variation.founder(shape, &mut random)).collect();
        Self::of(members, shape.0 + shape.1)
    }

    /// One genome as it is, and mutants of it.
    pub fn around(
        founder: &Arc<Genome>,
        size: usize,
        variation: &Variation,
        mut random: Random,
    ) -> Self {
        let mut innovations = Innovations::from(founder.next_id());
        let mut members = vec![Genes::all_enabled(founder.clone()); size];
        for member in &mut members[1..] {
            variation.mutate(member, &mut innovations, &mut random);
        }
        Self::of(members, innovations.next_id)
    }

    fn of(members: Vec<Genes>, next_id: NodeId) -> Self {
        Self { members, species: Vec::new(), next_id }
    }

    /// Replaces the members with their children, and says how many species they formed. A member's
    /// fitness is its first objective, which must not be negative. The others break ties.
    pub fn breed(
        &mut self,
        objectives: &[Objectives],
        selection: &Selection,
        variation: &Variation,
        mut random: Random,
    ) -> usize {
        // 1. Sort the members into species.
        self.speciate(objectives, selection);
        let species_formed = self.species.len();

        // 2. Those that have stagnated die out.
        self.cull(objectives, selection);

        // 3. The rest share the places in the next generation.
        let quotas = self.quotas(objectives);

        // 4. Each fills its places from its own best members.
        let mut innovations = Innovations::from(self.next_id);
        let mut children = Vec::with_capacity(self.members.len());
        for (species, &quota) in self.species.iter().zip(&quotas) {
            let keeps_champion = quota > 0 && species.members.len() > KEEPS_CHAMPION_ABOVE;
            children.extend(keeps_champion.then(|| self.members[species.members[0]].clone()));
            for _ in usize::from(keeps_champion)..quota {
                let mut child = self.child(species, objectives, selection, &mut random);
                variation.mutate(&mut child, &mut innovations, &mut random);
                children.push(child);
            }
        }

        // 5. A random member stands for each species in the next generation.
        for species in &mut self.species {
            species.representative = self.members[random.pick(&species.members)].clone();
        }
        let mut quotas = quotas.into_iter();
        self.species.retain(|_| quotas.next() > Some(0));
        self.members = children;
        self.next_id = innovations.next_id;
        species_formed
    }

    /// Each member joins the first species that it is compatible with, or founds one.
    fn speciate(&mut self, objectives: &[Objectives], selection: &Selection) {
        let mut homes = Vec::with_capacity(self.members.len());
        for genes in &self.members {
            let fits = |species: &Species| selection.are_compatible(genes, &species.representative);
            homes.push(self.species.iter().position(fits).unwrap_or_else(|| {
                let representative = genes.clone();
                let record = Record::default();
                self.species.push(Species { representative, record, members: Vec::new() });
                self.species.len() - 1
            }));
        }
        self.species.iter_mut().for_each(|species| species.members.clear());
        for member in best_first(objectives) {
            self.species[homes[member]].members.push(member);
        }
        self.species.retain(|species| !species.members.is_empty());
    }

    fn cull(&mut self, objectives: &[Objectives], selection: &Selection) {
        let champion = |species: &Species| &objectives[species.members[0]];
        for species in &mut self.species {
            species.record.challenge(champion(species));
        }
        let ranking = best_first(&self.species.iter().map(champion).collect::<Vec<_>>());
        let mut leads = (0..).map(|place| ranking.iter().take(LEADERS).any(|&best| best == place));
        self.species.retain(|species| {
            leads.next() == Some(true) || species.record.age < selection.stagnation
        });
    }

    /// Each species' children. Its members share their fitness (equation 2), so it earns places by
    /// their mean, and cannot take over by being large.
    fn quotas(&self, objectives: &[Objectives]) -> Vec<usize> {
        let fitness =
            |species: &Species| mean(species.members.iter().map(|&member| objectives[member][0]));
        let mut claims: Vec<_> = self.species.iter().map(fitness).collect();
        if claims.iter().all(|&claim| claim == 0.0) {
            claims.fill(1.0);
        }
        let total: f64 = claims.iter().sum();
        // Rounding the running total, and not each claim, gives out exactly all the places.
        let mut claimed = 0.0;
        let mut given = 0;
        let quota = |claim: &f64| {
            claimed += claim;
            let due = (claimed / total * self.members.len() as f64).round() as usize;
            due - std::mem::replace(&mut given, due)
        };
        claims.iter().map(quota).collect()
    }

    /// Not yet mutated.
    fn child(
        &self,
        species: &Species,
        objectives: &[Objectives],
        selection: &Selection,
        random: &mut Random,
    ) -> Genes {
        let parent = |species: &Species, random: &mut Random| {
            let survivors = (selection.survival_share * species.members.len() as f64).ceil();
            random.pick(&species.members[..(survivors as usize).max(1)])
        };
        let first = parent(species, random);
        if !random.chance(selection.mating_rate) {
            return self.members[first].clone();
        }
        let is_stranger = random.chance(INTERSPECIES_RATE);
        let home =
            if is_stranger { &self.species[random.below(self.species.len())] } else { species };
        let second = parent(home, random);
        // The text takes links from both of two equals, which could close a cycle. The shorter leads.
        let links = |member: usize| self.members[member].genome.links.len();
        let second_leads = match objectives[second].partial_cmp(&objectives[first]) {
            Some(Ordering::Equal) => links(second) < links(first),
            order => order == Some(Ordering::Greater),
        };
        let [fitter, other] = if second_leads { [second, first] } else { [first, second] };
        self.members[fitter].crossed(&self.members[other], random)
    }
}
