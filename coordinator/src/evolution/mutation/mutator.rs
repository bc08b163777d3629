//! What a mutation may draw on.

use neatris_shared::Random;
use neatris_shared::cppn::Function;

use crate::evolution::{Encoding, EncodingKind, Genome, Link, Neuron, NodeId};
use crate::habits::Habit;
use crate::options::allowed::{ListOf, OneOf};
use crate::options::{Options, keys};

keys! {
    /// New weights are uniform within plus or minus this.
    new_weight: f64 = 1.0, 0.0..=100.0;
    /// The functions that a CPPN's neurons may have.
    functions: Vec<Function> = Function::PAPER.into(), ListOf(1, OneOf(Function::ALL.into()));
}

/// A mutation, with its keys read. It decides for itself whether to act.
pub type Operator = Box<dyn Fn(&mut Genome, &mut Mutator) + Send + Sync>;

/// What a condition's new genes are drawn from.
#[derive(Clone, Debug)]
pub struct NewGenes {
    weight_range: f64,
    /// Empty unless the genomes are CPPNs.
    functions: Vec<Function>,
    has_input_functions: bool,
    has_tanh_outputs: bool,
}

impl NewGenes {
    pub fn new(options: &Options, encoding: &Encoding, has_start: bool) -> Self {
        // A direct genome gains no links, so only its first generation can need new weights.
        let needs_weights = encoding.kind != EncodingKind::Direct || !has_start;
        let has_cppns = encoding.kind.has_cppns();
        let mut functions = if has_cppns { functions(options) } else { Vec::new() };
        for function in &mut functions {
            if *function == Function::Triangle && Habit::SAWTOOTH_TRIANGLE.is_on(options) {
                *function = Function::DoubleSawtooth;
            }
        }
        let founds_cppns = has_cppns && !has_start;
        Self {
            weight_range: if needs_weights { new_weight(options) } else { 0.0 },
            functions,
            has_input_functions: founds_cppns && Habit::INPUT_FUNCTIONS.is_on(options),
            has_tanh_outputs: founds_cppns && Habit::TANH_OUTPUTS.is_on(options),
        }
    }

    pub fn weight(&self, random: &mut Random) -> f32 {
        (random.signed_unit() * self.weight_range) as f32
    }
}

pub struct Mutator<'a> {
    pub genes: &'a NewGenes,
    pub random: &'a mut Random,
    /// The run's next historical marking.
    pub next_id: &'a mut NodeId,
}

impl Mutator<'_> {
    /// No hidden neurons, and every input linked to every output.
    pub fn new_genome(&mut self, inputs: u32, outputs: u32) -> Genome {
        let ids = inputs..inputs + outputs;
        let tanh = self.genes.has_tanh_outputs.then_some(Function::Tanh);
        let neuron = |id| Neuron { id, function: tanh.or_else(|| self.new_function()) };
        let neurons = ids.clone().map(neuron).collect();
        let pairs = ids.flat_map(|to| (0..inputs).map(move |from| (from, to)));
        let links = pairs.map(|(from, to)| Link { from, to, weight: self.new_weight() }).collect();
        let with_functions = if self.genes.has_input_functions { inputs } else { 0 };
        let input_functions = (0..with_functions).filter_map(|_| self.new_function()).collect();
        Genome { inputs, outputs, neurons, links, input_functions }
    }

    pub fn new_id(&mut self) -> NodeId {
        *self.next_id += 1;
        *self.next_id - 1
    }

    pub fn new_weight(&mut self) -> f32 {
        self.genes.weight(self.random)
    }

    /// A random function for a CPPN's neuron, or none for a played network's.
    pub fn new_function(&mut self) -> Option<Function> {
        let functions = &self.genes.functions;
        (!functions.is_empty()).then(|| self.random.pick(functions))
    }
}
