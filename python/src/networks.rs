//! Players from a user's own weights.

use std::collections::HashMap;

use neatris::evolution::{Genome, Link, Neuron};
use neatris::players;
use neatris::text::brief;
use neatris_shared::inputs::{self, Description};
use neatris_shared::network::MAX_WEIGHT;
use neatris_shared::{Activation, Layer, Network};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::arguments::{self, Numbers, Object, wrong_type, wrong_value};
use crate::player::Player;

/// The screen's weights are rounded to 2⁻¹⁶, which would blur any smaller than this.
const SMALL_WEIGHT: f64 = 0.125;
const ACTIVATIONS: [(&str, Activation); 3] =
    [("tanh", Activation::Tanh), ("relu", Activation::Relu), ("sigmoid", Activation::Sigmoid)];

/// A player that takes the move whose inputs have the highest weighted sum.
///
/// `inputs` is "thiery" (9 weights), "features" (31) or "raw" (400). By default, the number of
/// weights says which. They may be of any size, since only their ratios matter.
#[pyfunction]
#[pyo3(signature = (weights, inputs = None))]
pub fn linear(weights: &Object, inputs: Option<&Object>) -> PyResult<Player> {
    let mut weights = Numbers::finite("weights", weights)?;
    let set = inputs.map(input_set).transpose()?;
    if weights.shape.len() != 1 || set.is_some_and(|set| set.count() != weights.values.len()) {
        let count = set.map_or("inputs".into(), |set| set.count().to_string());
        return Err(weights.misshapen("weights", format!("({count},)")));
    }
    // Halving or doubling them all changes no ratio, and no digit is lost.
    let mut largest = weights.values.iter().fold(0.0, |largest, weight| weight.abs().max(largest));
    while largest > MAX_WEIGHT.into() || (largest > 0.0 && largest < SMALL_WEIGHT) {
        let factor = if largest < SMALL_WEIGHT { 2.0 } else { 0.5 };
        largest *= factor;
        weights.values.iter_mut().for_each(|weight| *weight *= factor);
    }
    let champion = players::of_network(Network::linear(&weights.singles()));
    champion.map(Player::new).map_err(|error| wrong_value("weights", error))
}

/// A player made of dense layers, each a pair (weights, biases) that gives `x @ weights + biases`.
///
/// The last layer has one neuron, whose sum is the rating. `activation` is "tanh", "relu" or
/// "sigmoid", or a list with one for each hidden layer. `inputs` is as for `linear`.
#[pyfunction]
#[pyo3(signature = (layers, inputs = None, activation = None))]
pub fn dense(
    layers: &Object,
    inputs: Option<&Object>,
    activation: Option<&Object>,
) -> PyResult<Player> {
    let pairs = arguments::items("layers", "a list of (weights, biases)", layers)?;
    let hidden = pairs.len().checked_sub(1).ok_or_else(|| wrong_value("layers", "is empty"))?;
    let mut activations = hidden_activations(activation, hidden)?.into_iter();
    let mut width = inputs.map(input_set).transpose()?.map(Description::count);
    let mut first_source = 0;
    let mut layers = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        let (weights, biases): (Object, Object) = (pair.extract().ok())
            .or_else(|| pair.extract::<[Object; 2]>().ok().map(Into::into))
            .ok_or_else(|| {
                wrong_type(format!("layers[{index}]"), "a pair (weights, biases)", pair)
            })?;
        let names = [0, 1].map(|part| format!("layers[{index}][{part}]"));
        let weights = Numbers::finite(&names[0], &weights)?;
        let biases = Numbers::finite(&names[1], &biases)?;
        let (sources, neurons) = match weights.shape[..] {
            [sources] => (sources, 1),
            [sources, neurons] => (sources, neurons),
            _ => return Err(weights.misshapen(&names[0], "(inputs, neurons)")),
        };
        if width.is_some_and(|width| width != sources) || (index == hidden && neurons != 1) {
            let neurons = if index == hidden { "1" } else { "neurons" };
            return Err(
                weights.misshapen(&names[0], format!("({}, {neurons})", width.unwrap_or(sources)))
            );
        }
        if biases.shape.len() > 1 || biases.values.len() != neurons {
            return Err(biases.misshapen(&names[1], format!("({neurons},)")));
        }
        layers.push(Layer {
            sources: (first_source..first_source + sources as u32).collect(),
            weights: weights.singles(),
            biases: biases.singles(),
            activation: activations.next().unwrap_or_default(),
        });
        first_source += sources as u32;
        width = Some(neurons);
    }
    let champion = players::of_network(Network { inputs: layers[0].sources.len() as u32, layers });
    champion.map(Player::new).map_err(|error| wrong_value("layers", error))
}

/// A player made of any neurons, joined by `links` of (source, target, weight) with no cycle.
///
/// An int is an input, by its place in the set that `inputs` names. Any str is a neuron, and the
/// sum of the one called "output" is the rating. `biases` is a dict by neuron. `activation` is
/// "tanh", "relu" or "sigmoid", or a dict of those by neuron.
#[pyfunction]
#[pyo3(signature = (links, inputs, biases = None, activation = None))]
pub fn graph(
    links: &Object,
    inputs: &Object,
    biases: Option<&Object>,
    activation: Option<&Object>,
) -> PyResult<Player> {
    let mut nodes = Nodes::new(input_set(inputs)?);
    let mut all = Vec::new();
    for link in arguments::items("links", "a list of (source, target, weight)", links)? {
        let [from, to, weight]: [Object; 3] = link
            .extract()
            .map_err(|_| wrong_type("links", "made of (source, target, weight)", &link))?;
        let from = nodes.source(&from)?;
        all.push(Link {
            from,
            to: nodes.neuron("links", &to)?,
            weight: read_weight("links", &weight)?,
        });
    }
    if !all.iter().any(|link| link.to == nodes.output()) {
        return Err(wrong_value("links", "none leads to \"output\""));
    }
    if let Some(biases) = biases {
        for (neuron, bias) in
            biases.cast::<PyDict>().map_err(|_| wrong_type("biases", "a dict", biases))?
        {
            let to = nodes.neuron("biases", &neuron)?;
            all.push(Link { from: nodes.constant, to, weight: read_weight("biases", &bias)? });
        }
    }
    let activations = nodes.activations(activation)?;
    let champion = players::of_genome(nodes.genome(all)?, &activations);
    champion.map(Player::new).map_err(|error| wrong_value("links", error))
}

/// Numbers a graph's nodes as a genome does: the inputs, a constant, the output, and then the rest.
struct Nodes {
    constant: u32,
    neurons: HashMap<String, u32>,
}

impl Nodes {
    fn new(set: &Description) -> Self {
        let constant = set.count() as u32;
        Self { constant, neurons: [("output".into(), constant + 1)].into() }
    }

    fn output(&self) -> u32 {
        self.constant + 1
    }

    fn neuron(&mut self, argument: &str, name: &Object) -> PyResult<u32> {
        let name = name
            .extract()
            .map_err(|_| wrong_type(argument, "into neurons, each named by a str", name))?;
        let next = self.output() + self.neurons.len() as u32;
        Ok(*self.neurons.entry(name).or_insert(next))
    }

    fn source(&mut self, node: &Object) -> PyResult<u32> {
        if node.is_instance_of::<PyString>() {
            return self.neuron("links", node);
        }
        let last = self.constant - 1;
        node.extract().ok().filter(|&input| input <= last).ok_or_else(|| {
            wrong_value(
                "links",
                format!("a source is a str or an input from 0 to {last}, not {}", brief(node)),
            )
        })
    }

    /// One for each neuron, in order.
    fn activations(&self, activation: Option<&Object>) -> PyResult<Vec<Activation>> {
        let Some(by_neuron) = activation.and_then(|value| value.cast::<PyDict>().ok()) else {
            let all = activation.map(read_activation).transpose()?.unwrap_or_default();
            return Ok(vec![all; self.neurons.len()]);
        };
        let mut activations = vec![Activation::Tanh; self.neurons.len()];
        for (name, activation) in by_neuron {
            let name = arguments::text("activation", &name)?;
            let id = self.neurons.get(&name).ok_or_else(|| {
                wrong_value("activation", format!("there is no neuron `{}`", brief(&name)))
            })?;
            activations[(id - self.output()) as usize] = read_activation(&activation)?;
        }
        Ok(activations)
    }

    fn genome(&self, mut links: Vec<Link>) -> PyResult<Genome> {
        links.sort_unstable_by_key(Link::key);
        if !links.is_sorted_by(|one, next| one.key() < next.key()) {
            return Err(wrong_value("links", "two join the same source and target"));
        }
        let output = self.output();
        let ids = output..output + self.neurons.len() as u32;
        let neurons = ids.map(|id| Neuron { id, function: None }).collect();
        let mut genome =
            Genome { inputs: output, outputs: 1, neurons, links, input_functions: Vec::new() };
        // What the output feeds cannot matter, unless it comes back round.
        let comes_back =
            genome.links.iter().any(|link| link.from == output && genome.reaches(link.to, output));
        genome.links.retain(|link| link.from != output);
        if comes_back || genome.running_order().len() < genome.neurons.len() {
            return Err(wrong_value("links", "they form a cycle"));
        }
        Ok(genome)
    }
}

fn input_set(name: &Object) -> PyResult<&'static Description> {
    let all: Vec<_> = inputs::ALL.iter().map(|set| (set.name, set)).collect();
    arguments::choice("inputs", name, &all)
}

fn read_weight(name: &str, value: &Object) -> PyResult<f32> {
    let weight = arguments::number(name, value)? as f32;
    if weight.abs() > MAX_WEIGHT {
        return Err(wrong_value(name, format!("{weight} does not lie within ±{MAX_WEIGHT}")));
    }
    Ok(weight)
}

fn read_activation(name: &Object) -> PyResult<Activation> {
    arguments::choice("activation", name, &ACTIVATIONS)
}

fn hidden_activations(activation: Option<&Object>, layers: usize) -> PyResult<Vec<Activation>> {
    let Some(list) = activation.filter(|value| !value.is_instance_of::<PyString>()) else {
        return Ok(vec![activation.map(read_activation).transpose()?.unwrap_or_default(); layers]);
    };
    let names = arguments::items("activation", "a str or a list", list)?;
    if names.len() != layers {
        return Err(wrong_value(
            "activation",
            format!("has {}, for {layers} hidden layers", names.len()),
        ));
    }
    names.iter().map(read_activation).collect()
}
