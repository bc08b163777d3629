//! A NEAT genome: a played network under the direct encoding, or a CPPN under the indirect one.

use anyhow::{Result, ensure};
use neatris_shared::cppn::Function;
use neatris_shared::network::MAX_WEIGHT;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

/// A historical marking. Inputs are numbered first, then outputs, then each new neuron of a run.
pub type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neuron {
    pub id: NodeId,
    /// None is tanh. Only CPPNs have the others.
    pub function: Option<Function>,
}

/// Two links between the same two neurons match, so a link needs no marking of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: NodeId,
    pub to: NodeId,
    pub weight: f32,
}

impl Link {
    pub fn key(&self) -> (NodeId, NodeId) {
        (self.to, self.from)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Genome {
    /// The last input is the constant 1.
    pub inputs: u32,
    pub outputs: u32,
    /// In order of id, so the outputs come first.
    pub neurons: Vec<Neuron>,
    /// In order of [`Link::key`]. There is no cycle, and no link leaves an output.
    pub links: Vec<Link>,
    /// Under the habit `input_functions`, what each of a CPPN's inputs passes through.
    #[serde(default)]
    pub input_functions: Vec<Function>,
}

/// A champion's file names `input_functions` only if there are any. A checkpoint can skip no field.
impl Serialize for Genome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_bare = self.input_functions.is_empty() && serializer.is_human_readable();
        let mut fields = serializer.serialize_struct("Genome", 5 - usize::from(is_bare))?;
        fields.serialize_field("inputs", &self.inputs)?;
        fields.serialize_field("outputs", &self.outputs)?;
        fields.serialize_field("neurons", &self.neurons)?;
        fields.serialize_field("links", &self.links)?;
        if !is_bare {
            fields.serialize_field("input_functions", &self.input_functions)?;
        }
        fields.end()
    }
}

/// A genome as checkpoints held it before inputs had functions.
#[derive(Clone, Serialize, Deserialize)]
pub struct BareGenome {
    inputs: u32,
    outputs: u32,
    neurons: Vec<Neuron>,
    links: Vec<Link>,
}

impl From<BareGenome> for Genome {
    fn from(BareGenome { inputs, outputs, neurons, links }: BareGenome) -> Self {
        Self { inputs, outputs, neurons, links, input_functions: Vec::new() }
    }
}

impl Genome {
    pub fn hidden(&self) -> &[Neuron] {
        &self.neurons[self.outputs as usize..]
    }

    pub fn links_into(&self, neuron: NodeId) -> &[Link] {
        let start = self.links.partition_point(|link| link.to < neuron);
        let links = &self.links[start..];
        &links[..links.partition_point(|link| link.to == neuron)]
    }

    /// Where a node is in `neurons`. An input is nowhere.
    pub fn place(&self, node: NodeId) -> Option<usize> {
        if node < self.inputs {
            None
        } else {
            self.neurons.binary_search_by_key(&node, |neuron| neuron.id).ok()
        }
    }

    /// The first historical marking after its own.
    pub fn next_id(&self) -> NodeId {
        self.neurons.last().map_or(0, |neuron| neuron.id + 1)
    }

    /// Does nothing, and returns false, if the two nodes are already linked.
    pub fn add_link(&mut self, link: Link) -> bool {
        let found = self.links.binary_search_by_key(&link.key(), Link::key);
        found.inspect_err(|&place| self.links.insert(place, link)).is_err()
    }

    /// Whether a signal can get from one node to the other. A node reaches itself.
    pub fn reaches(&self, from: NodeId, to: NodeId) -> bool {
        let mut seen = vec![false; self.neurons.len()];
        let mut open = vec![to];
        while let Some(node) = open.pop() {
            if node == from {
                return true;
            }
            if self.place(node).is_some_and(|place| !std::mem::replace(&mut seen[place], true)) {
                open.extend(self.links_into(node).iter().map(|link| link.from));
            }
        }
        false
    }

    /// Places in `neurons`, each after all that feed it, and with the outputs last. Neurons of one
    /// depth are together, which lets a CPU overlap them. Any on a cycle are left out.
    pub fn running_order(&self) -> Vec<usize> {
        let mut waiting_for = vec![0u32; self.neurons.len()];
        let mut feeds: Vec<(usize, usize)> = self
            .links
            .iter()
            .filter_map(|link| Some((self.place(link.from)?, self.place(link.to)?)))
            .collect();
        feeds.sort_unstable();
        feeds.iter().for_each(|&(_, to)| waiting_for[to] += 1);
        let outputs = self.outputs as usize;
        let mut order: Vec<_> =
            (outputs..self.neurons.len()).filter(|&place| waiting_for[place] == 0).collect();
        let mut next = 0;
        while let Some(&place) = order.get(next) {
            let start = feeds.partition_point(|&(from, _)| from < place);
            for &(_, to) in feeds[start..].iter().take_while(|&&(from, _)| from == place) {
                waiting_for[to] -= 1;
                if waiting_for[to] == 0 && to >= outputs {
                    order.push(to);
                }
            }
            next += 1;
        }
        order.extend(0..outputs);
        order
    }

    /// Checks what the operators promise, for a genome read from a file.
    pub fn check(&self) -> Result<()> {
        let first_hidden = self.inputs.saturating_add(self.outputs);
        let outputs = self.neurons.iter().take(self.outputs as usize).map(|neuron| neuron.id);
        ensure!(
            outputs.eq(self.inputs..first_hidden) && self.neurons.is_sorted_by(|a, b| a.id < b.id),
            "`neurons` must be the outputs, then the hidden neurons, in order of id"
        );
        ensure!(
            self.neurons.iter().all(|neuron| neuron.id <= NodeId::MAX / 2),
            "`neurons` has an id too high to leave room for more"
        );
        ensure!(
            [0, self.inputs as usize].contains(&self.input_functions.len()),
            "`input_functions` must be empty, or have one for each input"
        );
        ensure!(
            self.links.is_sorted_by(|a, b| a.key() < b.key()),
            "`links` must be in order, with no repeats"
        );
        for link in &self.links {
            let from_is_source = link.from < self.inputs
                || link.from >= first_hidden && self.place(link.from).is_some();
            ensure!(
                from_is_source && self.place(link.to).is_some() && link.weight.abs() <= MAX_WEIGHT,
                "`links` has a bad link from {} to {}",
                link.from,
                link.to
            );
        }
        ensure!(self.running_order().len() == self.neurons.len(), "`links` has a cycle");
        Ok(())
    }
}
