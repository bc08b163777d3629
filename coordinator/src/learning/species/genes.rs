//! A genome whose links can be switched off, and how two of them are compared and crossed.

use std::hint::select_unpredictable;
use std::sync::Arc;

use neatris_shared::Random;
use serde::{Deserialize, Serialize};

use crate::evolution::{Genome, Link, NodeId, matching};

/// The chance that a link which is off in either parent is off in their child.
const STAYS_DISABLED: f64 = 0.75;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Genes {
    /// With the disabled links too. Even they close no cycle, so any may come back.
    pub genome: Arc<Genome>,
    /// Their [keys](Link::key), in order.
    pub disabled: Vec<(NodeId, NodeId)>,
}

impl Genes {
    pub fn all_enabled(genome: Arc<Genome>) -> Self {
        Self { genome, disabled: Vec::new() }
    }

    pub fn is_disabled(&self, link: &Link) -> bool {
        self.disabled.binary_search(&link.key()).is_ok()
    }

    /// The genome that plays.
    pub fn expressed(&self) -> Arc<Genome> {
        let mut genome = self.genome.clone();
        if !self.disabled.is_empty() {
            Arc::make_mut(&mut genome).links.retain(|link| !self.is_disabled(link));
        }
        genome
    }

    /// How many links only one of the two has, and the mean difference of the others' weights.
    pub fn differences(&self, other: &Self) -> (usize, f64) {
        let own = &self.genome.links;
        let others = &other.genome.links;
        let mut common = 0;
        let mut difference = 0.0;
        for (a, b) in matching(own, others, Link::key) {
            common += 1;
            difference += f64::from((a.weight - b.weight).abs());
        }
        (own.len() + others.len() - 2 * common, difference / common.max(1) as f64)
    }

    /// Each gene that both have comes from either. The rest come from this one, which is the fitter.
    pub fn crossed(&self, other: &Self, random: &mut Random) -> Self {
        let mut child = Genome::clone(&self.genome);
        let Genome { neurons, links, input_functions, .. } = &*other.genome;
        inherit(child.input_functions.iter_mut().zip(input_functions), random);
        inherit(matching(&mut child.neurons, neurons, |neuron| neuron.id), random);
        inherit(matching(&mut child.links, links, Link::key), random);
        let mut disabled = Vec::new();
        for link in &child.links {
            if (self.is_disabled(link) || other.is_disabled(link)) && random.chance(STAYS_DISABLED)
            {
                disabled.push(link.key());
            }
        }
        Self { genome: Arc::new(child), disabled }
    }
}

fn inherit<'a, T: Copy + 'a>(pairs: impl Iterator<Item = (&'a mut T, &'a T)>, random: &mut Random) {
    for (own, other) in pairs {
        *own = select_unpredictable(random.chance(0.5), *other, *own);
    }
}
