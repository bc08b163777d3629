//! Mutations. Each is one file here, and one line in [`MUTATIONS`].

pub mod add_link;
pub mod change_function;
pub mod perturb_weights;
pub mod split_link;

use neatris_shared::Random;
use neatris_shared::cppn::Function;

use super::{Genome, NodeId};
use crate::study::{EncodingKind, Settings};

/// Every child meets these in order. Each decides for itself whether to act.
pub const MUTATIONS: &[fn(&mut Genome, &mut Mutator)] =
    &[change_function::mutate, split_link::mutate, add_link::mutate, perturb_weights::mutate];

/// What a mutation may draw on.
pub struct Mutator<'a> {
    pub settings: &'a Settings,
    pub random: &'a mut Random,
    /// The run's next historical marking.
    pub next_id: &'a mut NodeId,
}

impl Mutator<'_> {
    pub fn new_id(&mut self) -> NodeId {
        *self.next_id += 1;
        *self.next_id - 1
    }

    pub fn new_weight(&mut self) -> f32 {
        (self.random.signed_unit() * self.settings.new_weight) as f32
    }

    /// A random function for a CPPN's neuron, or none for a played network's.
    pub fn new_function(&mut self) -> Option<Function> {
        (self.settings.encoding == EncodingKind::Hyperneat)
            .then(|| self.random.pick(&self.settings.functions))
    }
}
