//! Mutations. Each is one file here, and one line in [`MUTATIONS`].

pub mod add_link;
pub mod change_function;
pub mod perturb_weights;
pub mod split_link;

use neatris_shared::Random;
use neatris_shared::cppn::Function;

use super::{Genome, NodeId};
use crate::study::{EncodingKind, Settings};

pub const MUTATIONS: &[Mutation] = &[
    Mutation { name: "change_function", mutate: change_function::mutate },
    Mutation { name: "split_link", mutate: split_link::mutate },
    Mutation { name: "add_link", mutate: add_link::mutate },
    Mutation { name: "perturb_weights", mutate: perturb_weights::mutate },
];

/// Every child meets those that its study names, in order. Each decides for itself whether to act.
#[derive(Clone, Copy, Debug)]
pub struct Mutation {
    pub name: &'static str,
    pub mutate: fn(&mut Genome, &mut Mutator),
}

impl Mutation {
    /// The paper's four.
    pub fn defaults() -> Vec<Self> {
        let named =
            |name| *MUTATIONS.iter().find(|mutation| mutation.name == name).expect("it is listed");
        ["change_function", "split_link", "add_link", "perturb_weights"].map(named).into()
    }
}

impl PartialEq for Mutation {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl serde::Serialize for Mutation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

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
        (self.settings.encoding != EncodingKind::Neat)
            .then(|| self.random.pick(&self.settings.functions))
    }
}
