//! A NEAT genome, as a played network or as a compiled CPPN.

use neatris_shared::cppn::{self, Cppn};
use neatris_shared::{Arithmetic, Layer, Network};

use super::{Genome, Link, Neuron};

/// Links from the constant input become biases.
pub(crate) fn network(genome: &Genome, arithmetic: Arithmetic) -> Network {
    let constant_id = genome.inputs - 1;
    let numbering = Numbering::new(genome, constant_id);
    let layer = |(_, links): (&Neuron, &[Link])| {
        let (from_inputs, others) =
            links.split_at(links.partition_point(|link| link.from < constant_id));
        let (bias, from_neurons) = match others {
            [first, rest @ ..] if first.from == constant_id => {
                (first.weight * arithmetic.one(), rest)
            }
            _ => (0.0, others),
        };
        let inputs = from_inputs.iter().map(|link| link.from);
        let sources = inputs.chain(from_neurons.iter().map(|link| numbering.source(link)));
        let weights = from_inputs.iter().chain(from_neurons).map(|link| link.weight);
        Layer::new(sources.collect(), weights.collect(), vec![bias])
    };
    Network { inputs: constant_id, layers: numbering.neurons().map(layer).collect() }
}

pub(super) fn cppn(genome: &Genome) -> Cppn {
    // An input's function is a neuron of its own, which stands in for that input.
    let stand_ins = genome.input_functions.iter().zip(0..).map(|(&function, input)| {
        cppn::CppnNeuron { function, sources: vec![input], weights: vec![1.0] }
    });
    let shift = genome.input_functions.len() as u32;
    let numbering = Numbering::new(genome, genome.inputs);
    let neuron = |(neuron, links): (&Neuron, &[Link])| cppn::CppnNeuron {
        function: neuron.function.expect("every neuron of a CPPN has a function"),
        sources: links.iter().map(|link| numbering.source(link) + shift).collect(),
        weights: links.iter().map(|link| link.weight).collect(),
    };
    Cppn {
        neurons: stand_ins.chain(numbering.neurons().map(neuron)).collect(),
        outputs: numbering.nodes[..genome.outputs as usize]
            .iter()
            .map(|node| node + shift)
            .collect(),
    }
}

/// A genome's neurons in running order, numbered as a phenotype's nodes.
struct Numbering<'a> {
    genome: &'a Genome,
    order: Vec<usize>,
    /// By place in the genome.
    nodes: Vec<u32>,
}

impl<'a> Numbering<'a> {
    fn new(genome: &'a Genome, first_node: u32) -> Self {
        let order = genome.running_order();
        let mut nodes = vec![0; order.len()];
        (first_node..).zip(&order).for_each(|(node, &place)| nodes[place] = node);
        Self { genome, order, nodes }
    }

    fn neurons(&self) -> impl Iterator<Item = (&'a Neuron, &'a [Link])> {
        let neurons = self.order.iter().map(|&place| &self.genome.neurons[place]);
        neurons.map(|neuron| (neuron, self.genome.links_into(neuron.id)))
    }

    fn source(&self, link: &Link) -> u32 {
        self.genome.place(link.from).map_or(link.from, |place| self.nodes[place])
    }
}
