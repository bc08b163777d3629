//! Gives each hidden neuron of a substrate a lane: level by level, and within a level in the order
//! of what they read. So a cell feeds a short run of chunks, and a placement touches few.

use std::ops::Range;

use crate::evaluate::dense::CHUNK;
use crate::inputs::raw::CELLS;
use crate::{Layer, Network};

/// A placement seldom touches more chunks of a convolution than this. Empty chunks at the end let
/// such a span start at any.
pub(super) const SPAN: usize = 4;

/// A neuron is *live* if the output depends on it. Only those get lanes.
pub struct Layout<'a> {
    pub(super) output: &'a Layer,
    /// The hidden layers that have live neurons.
    pub(super) layers: Vec<LiveLayer<'a>>,
    /// By hidden neuron.
    lanes: Vec<Option<usize>>,
    /// By chunk: the lanes that its neurons read.
    pub(super) reads: Vec<Extent>,
}

pub(super) struct LiveLayer<'a> {
    pub layer: &'a Layer,
    /// As (place in the layer, lane).
    pub neurons: Vec<(usize, usize)>,
    /// The chunks that those are in.
    pub chunks: Extent,
}

/// A range that can grow.
#[derive(Clone, Copy)]
pub(super) struct Extent(u32, u32);

impl Extent {
    pub const EMPTY: Self = Self(u32::MAX, 0);

    fn over(items: impl Iterator<Item = usize>) -> Self {
        items.fold(Self::EMPTY, |extent, item| extent.with(Self(item as u32, item as u32 + 1)))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.0.min(self.1) as usize..self.1 as usize
    }
}

impl<'a> Layout<'a> {
    pub(crate) fn new(network: &'a Network) -> Self {
        let (output, hidden) =
            network.layers.split_last().expect("a checked network has an output");
        let ranks = rank_layers(hidden);
        let live = find_live(hidden, &ranks, output);
        let lanes = assign_lanes(&ranks, &live);
        let layers = live_layers(hidden, &ranks, &lanes);
        let mut layout = Self { output, layers, lanes, reads: Vec::new() };
        layout.reads = layout.find_reads();
        layout
    }

    pub(super) fn chunks(&self) -> usize {
        self.reads.len()
    }

    /// No later chunk reads a cell. With one level, that is all of them.
    pub(super) fn chunks_fed_by_cells(&self) -> usize {
        let is_cell = |&node: &u32| hidden_neuron(node as usize).is_none();
        let fed = self.layers.iter().filter(|live| live.layer.sources.iter().any(is_cell));
        let end = fed.map(|live| live.chunks.range().end).max().unwrap_or(1);
        if self.is_deep() { end } else { self.chunks() }
    }

    /// None for a cell, or for a neuron that is not live.
    #[inline(always)]
    pub(super) fn lane_of(&self, node: usize) -> Option<usize> {
        self.lanes[hidden_neuron(node)?]
    }

    /// The vectors of weights that it takes: each chunk has one for each cell and lane that it reads.
    pub(crate) fn vectors(&self) -> usize {
        self.reads.iter().map(|lanes| CELLS + lanes.range().len()).sum()
    }

    /// Whether any live neuron reads another.
    pub(crate) fn is_deep(&self) -> bool {
        self.reads.iter().any(|lanes| !lanes.range().is_empty())
    }

    fn find_reads(&self) -> Vec<Extent> {
        let lanes_used = self.lanes.iter().flatten().max().map_or(0, |last| last + 1);
        let mut reads = vec![Extent::EMPTY; lanes_used.div_ceil(CHUNK) + SPAN - 1];
        for LiveLayer { layer, chunks, .. } in &self.layers {
            let sources = layer.sources.iter().filter_map(|&node| self.lane_of(node as usize));
            let sources = Extent::over(sources);
            for read in &mut reads[chunks.range()] {
                *read = read.with(sources);
            }
        }
        reads
    }
}

/// A hidden layer's place among the lanes. The fields are in the order that they are sorted by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LayerRank {
    /// 0 if it reads only cells, or else one more than the highest level that it reads.
    level: usize,
    first_source: Option<u32>,
    first_neuron: usize,
    end_neuron: usize,
}

impl LayerRank {
    fn neurons(&self) -> Range<usize> {
        self.first_neuron..self.end_neuron
    }
}

/// A node's number among the hidden neurons, or none for a cell.
#[inline(always)]
fn hidden_neuron(node: usize) -> Option<usize> {
    node.checked_sub(CELLS)
}

fn rank_layers(hidden: &[Layer]) -> Vec<LayerRank> {
    let mut level_of_neuron = Vec::new();
    let mut ranks = Vec::new();
    for layer in hidden {
        let sources = layer.sources.iter().filter_map(|&node| hidden_neuron(node as usize));
        let level = sources.map(|source| level_of_neuron[source] + 1).max().unwrap_or(0);
        let first_neuron = level_of_neuron.len();
        let end_neuron = first_neuron + layer.neurons();
        let first_source = layer.sources.first().copied();
        ranks.push(LayerRank { level, first_source, first_neuron, end_neuron });
        level_of_neuron.resize(end_neuron, level);
    }
    ranks
}

/// Follows the links back from the output.
fn find_live(hidden: &[Layer], ranks: &[LayerRank], output: &Layer) -> Vec<bool> {
    let mut live = vec![false; ranks.last().map_or(0, |rank| rank.end_neuron)];
    for source in output.links_into(0).filter_map(|(node, _)| hidden_neuron(node)) {
        live[source] = true;
    }
    for (layer, rank) in hidden.iter().zip(ranks).rev() {
        for (node, weights) in layer.rows() {
            if let Some(source) = hidden_neuron(node)
                && !live[source]
            {
                let mut readers = weights.iter().zip(&live[rank.neurons()]);
                live[source] = readers.any(|(&weight, &is_live)| is_live && weight != 0.0);
            }
        }
    }
    live
}

/// Each level starts a new chunk, so a chunk reads only earlier ones.
fn assign_lanes(ranks: &[LayerRank], live: &[bool]) -> Vec<Option<usize>> {
    let mut in_order = ranks.to_vec();
    in_order.sort_unstable();
    let mut lanes = vec![None; live.len()];
    let mut next_lane = 0usize;
    for level in in_order.chunk_by(|a, b| a.level == b.level) {
        next_lane = next_lane.next_multiple_of(CHUNK);
        for neuron in level.iter().flat_map(LayerRank::neurons).filter(|&neuron| live[neuron]) {
            lanes[neuron] = Some(next_lane);
            next_lane += 1;
        }
    }
    lanes
}

fn live_layers<'a>(
    hidden: &'a [Layer],
    ranks: &[LayerRank],
    lanes: &[Option<usize>],
) -> Vec<LiveLayer<'a>> {
    let mut layers = Vec::new();
    for (layer, rank) in hidden.iter().zip(ranks) {
        let places = lanes[rank.neurons()].iter().enumerate();
        let neurons: Vec<_> = places.filter_map(|(place, &lane)| Some((place, lane?))).collect();
        if !neurons.is_empty() {
            let chunks = Extent::over(neurons.iter().map(|(_, lane)| lane / CHUNK));
            layers.push(LiveLayer { layer, neurons, chunks });
        }
    }
    layers
}
