//! The mutations of 2002.

use std::collections::BTreeMap;
use std::sync::Arc;

use neatris_shared::Random;
use neatris_shared::network::MAX_WEIGHT;

use super::genes::Genes;
use super::{new_link_rate, new_neuron_rate, reweigh_rate, reweigh_step};
use crate::evolution::mutation::{Mutator, NewGenes, Operator, add_link, change_function};
use crate::evolution::{Encoding, Genome, Link, Neuron, NodeId};
use crate::learning::training::start_from;
use crate::options::Options;

/// When a genome's weights mutate, this share of them is drawn again, and the rest are perturbed.
const REDRAWN: f64 = 0.1;
/// Random pairs of nodes to try for a new link. The text has no limit, but there may be no free pair.
const LINK_TRIES: usize = 20;

pub struct Variation {
    genes: NewGenes,
    new_neuron_rate: f64,
    new_link_rate: f64,
    reweigh_rate: f64,
    reweigh_step: f64,
    /// Only CPPNs have functions to change.
    change_function: Option<Operator>,
}

/// The historical markings of one generation. All who split the same link in it get the same one.
/// A link needs none, since the neurons that it joins mark it.
pub struct Innovations {
    pub next_id: NodeId,
    splits: BTreeMap<(NodeId, NodeId), NodeId>,
}

impl Innovations {
    pub fn from(next_id: NodeId) -> Self {
        Self { next_id, splits: BTreeMap::new() }
    }
}

impl Variation {
    pub fn new(options: &Options, encoding: &Encoding) -> Self {
        let reweigh_rate = reweigh_rate(options);
        Self {
            genes: NewGenes::new(options, encoding, !start_from(options).is_empty()),
            new_neuron_rate: new_neuron_rate(options),
            new_link_rate: new_link_rate(options),
            reweigh_rate,
            reweigh_step: if reweigh_rate > 0.0 { reweigh_step(options) } else { 0.0 },
            change_function: encoding.kind.has_cppns().then(|| change_function::new(options)),
        }
    }

    pub(super) fn founder(&self, (inputs, outputs): (u32, u32), random: &mut Random) -> Genes {
        let mut mutator = Mutator { genes: &self.genes, random, next_id: &mut 0 };
        Genes::all_enabled(Arc::new(mutator.new_genome(inputs, outputs)))
    }

    pub fn mutate(&self, genes: &mut Genes, innovations: &mut Innovations, random: &mut Random) {
        let Innovations { next_id, splits } = innovations;
        let mutator = &mut Mutator { genes: &self.genes, random, next_id };
        if mutator.random.chance(self.reweigh_rate) {
            self.reweigh(Arc::make_mut(&mut genes.genome), mutator);
        }
        if mutator.random.chance(self.new_neuron_rate) {
            split_link(genes, splits, mutator);
        }
        if mutator.random.chance(self.new_link_rate) {
            let genome = Arc::make_mut(&mut genes.genome);
            (0..LINK_TRIES).find(|_| add_link::try_one_pair(genome, mutator));
        }
        if let Some(change_function) = &self.change_function {
            change_function(Arc::make_mut(&mut genes.genome), mutator);
        }
    }

    fn reweigh(&self, genome: &mut Genome, mutator: &mut Mutator) {
        for Link { weight, .. } in &mut genome.links {
            *weight = if mutator.random.chance(REDRAWN) {
                mutator.new_weight()
            } else {
                let step = (mutator.random.signed_unit() * self.reweigh_step) as f32;
                (*weight + step).clamp(-MAX_WEIGHT, MAX_WEIGHT)
            };
        }
    }
}

/// Disables a link, and puts a neuron in its place. The weight into it is 1 and the weight out of it
/// is the old link's, so the network changes little.
fn split_link(
    genes: &mut Genes,
    splits: &mut BTreeMap<(NodeId, NodeId), NodeId>,
    mutator: &mut Mutator,
) {
    // A neuron that only the constant feeds would be another constant.
    let constant = genes.genome.inputs - 1;
    let is_fit = |link: &&Link| link.from != constant && !genes.is_disabled(link);
    let candidates: Vec<_> = genes.genome.links.iter().filter(is_fit).copied().collect();
    if candidates.is_empty() {
        return;
    }
    let old = mutator.random.pick(&candidates);
    genes.disabled.push(old.key());
    genes.disabled.sort_unstable();
    let id = *splits.entry(old.key()).or_insert_with(|| mutator.new_id());
    let genome = Arc::make_mut(&mut genes.genome);
    // Its other neurons are from earlier generations, so they stay in order.
    genome.neurons.push(Neuron { id, function: mutator.new_function() });
    genome.add_link(Link { from: old.from, to: id, weight: 1.0 });
    genome.add_link(Link { from: id, ..old });
}
