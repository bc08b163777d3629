//! Any substrate, laid out with one neuron in each lane: level by level, and within a level in the
//! order of what they read. So a cell feeds a short run of chunks, and a placement touches few.

use std::ops::Range;

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;
use neatris_shared::{Layer, Network};

use super::sums::Sums;
use super::{Cell, GRID, PLANE, ROWS};
use crate::evaluate::dense::CHUNK;

/// NEAT's hidden neurons average about half as many sources, and a 3×3 window has this many.
const MIN_SOURCES: usize = 9;

pub(super) struct Levels<S: Simd> {
    pub sums: Sums<S>,
    /// By cell, numbered as in `sums`.
    reach: Vec<Reach>,
    /// For each chunk, the lanes of the neurons that it reads, in order, with their weights.
    pub links: Vec<Vec<(usize, f32x16<S>)>>,
    /// The output's weights, scaled so that the neurons' shares can be added up as integers.
    outputs: Vec<f32x16<S>>,
    share_unit: f32,
    bias: f32,
}

/// What some cells feed: a run of chunks, and the output itself.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    start: u32,
    end: u32,
    pub direct: i32,
}

impl Reach {
    const NOTHING: Self = Self { start: u32::MAX, end: 0, direct: 0 };

    #[inline(always)]
    pub fn chunks(self) -> Range<usize> {
        self.start.min(self.end) as usize..self.end as usize
    }

    #[inline(always)]
    fn add(&mut self, other: Self, sign: i32) {
        (self.start, self.end) = (self.start.min(other.start), self.end.max(other.end));
        self.direct = self.direct.wrapping_add(sign * other.direct);
    }
}

impl<S: Simd> Levels<S> {
    /// Whether the hidden neurons are many and well connected, as a substrate's are.
    pub fn suits(network: &Network) -> bool {
        let (neurons, hidden) =
            (network.neurons() - 1, &network.layers[..network.layers.len() - 1]);
        let weights: usize = hidden.iter().map(|layer| layer.weights.len()).sum();
        neurons >= CHUNK && weights >= MIN_SOURCES * neurons
    }

    #[simd]
    pub fn new(simd: S, network: &Network, lit: f32) -> Self {
        let (output, hidden) =
            network.layers.split_last().expect("a checked network has an output");
        let (lanes, count) = assign_lanes(hidden, output);
        let (chunks, zero) = (count.div_ceil(CHUNK), f32x16::splat(simd, 0.0));
        let mut biases = vec![0.0; chunks * CHUNK];
        let mut weights = vec![i32x16::splat(simd, 0); (2 * PLANE + 1) * chunks];
        let (mut reach, mut links) = (vec![Reach::NOTHING; 2 * PLANE], vec![Vec::new(); chunks]);
        let on_grid = |input: usize, weight: f32| {
            let cell = Cell::of_input(input);
            (cell.word() * ROWS + cell.y, (weight * cell.sign() * GRID).round_ties_even() as i32)
        };

        let mut remaining = &lanes[..];
        for layer in hidden {
            let own = remaining.split_off(..layer.neurons()).expect("every neuron is listed");
            for (lane, &bias) in own.iter().zip(&layer.biases) {
                lane.inspect(|&lane| biases[lane] = bias);
            }
            for (source, row) in layer.rows() {
                for (lane, &weight) in own.iter().zip(row).filter(|(_, weight)| **weight != 0.0) {
                    let Some((chunk, lane)) = lane.map(|lane| (lane / CHUNK, lane % CHUNK)) else {
                        continue;
                    };
                    if let Some(neuron) = source.checked_sub(2 * PLANE) {
                        let from = lanes[neuron].expect("what feeds a live neuron is live");
                        link_from(&mut links[chunk], from, zero)[lane] = weight;
                    } else {
                        let (cell, weight) = on_grid(source, weight);
                        weights[cell * chunks + chunk][lane] = weight;
                        reach[cell].add(
                            Reach { start: chunk as u32, end: chunk as u32 + 1, direct: 0 },
                            1,
                        );
                    }
                }
            }
        }

        let from_neurons = output.links_into(0).filter(|&(source, _)| source >= 2 * PLANE);
        let share_unit =
            from_neurons.map(|(_, weight)| weight.abs()).sum::<f32>().max(1.0) / (1 << 30) as f32;
        let mut outputs = vec![zero; chunks];
        for (source, weight) in output.links_into(0) {
            if let Some(lane) = source.checked_sub(2 * PLANE).and_then(|neuron| lanes[neuron]) {
                outputs[lane / CHUNK][lane % CHUNK] = weight / share_unit;
            } else {
                let (cell, weight) = on_grid(source, weight);
                reach[cell].direct = weight;
            }
        }
        let sums = Sums::new(simd, weights, &biases, lit);
        Self { sums, reach, links, outputs, share_unit, bias: output.biases[0] }
    }

    /// What the listed changes feed.
    #[inline(always)]
    pub fn touched(&self) -> Reach {
        let mut touched = Reach::NOTHING;
        for &cell in &self.sums.lit {
            touched.add(self.reach[cell], 1);
        }
        for &cell in &self.sums.dimmed {
            touched.add(self.reach[cell], -1);
        }
        touched
    }

    #[inline(always)]
    pub fn real(&self, sums: i32x16<S>) -> f32x16<S> {
        sums.to_float::<f32x16<S>>() * self.sums.scale
    }

    /// What a chunk's neurons give the output when they have these values.
    #[inline(always)]
    pub fn shares(&self, chunk: usize, values: f32x16<S>) -> i32x16<S> {
        (values * self.outputs[chunk]).to_int()
    }

    #[inline(always)]
    pub fn rating(&self, shares: i32x16<S>, direct: i32) -> f32 {
        shares.reduce_sum() as f32 * self.share_unit + direct as f32 * self.sums.scale + self.bias
    }
}

/// A chunk's weights from one lane, which are added if it has none yet.
#[inline(always)]
fn link_from<V>(links: &mut Vec<(usize, V)>, from: usize, zero: V) -> &mut V {
    let place = match links.last() {
        Some(&(last, _)) if last == from => Ok(links.len() - 1),
        _ => links.binary_search_by_key(&from, |link| link.0),
    };
    let place = place.unwrap_or_else(|place| {
        links.insert(place, (from, zero));
        place
    });
    &mut links[place].1
}

/// A lane for each hidden neuron that the output depends on, and the number of lanes. Each level
/// starts a new chunk, so a chunk reads only earlier ones.
fn assign_lanes(hidden: &[Layer], output: &Layer) -> (Vec<Option<usize>>, usize) {
    let neuron = |node: usize| node.checked_sub(2 * PLANE);
    let (mut levels, mut order) = (Vec::new(), Vec::new());
    for layer in hidden {
        let sources = layer.sources.iter().filter_map(|&source| neuron(source as usize));
        let level = sources.map(|source| levels[source] + 1).max().unwrap_or(0usize);
        order.push((level, layer.sources.first(), levels.len(), levels.len() + layer.neurons()));
        levels.resize(levels.len() + layer.neurons(), level);
    }
    let mut live = vec![false; levels.len()];
    output
        .links_into(0)
        .filter_map(|(source, _)| neuron(source))
        .for_each(|source| live[source] = true);
    for (layer, &(.., start, end)) in hidden.iter().zip(&order).rev() {
        for (source, weights) in
            layer.rows().filter_map(|(source, row)| Some((neuron(source)?, row)))
        {
            live[source] = live[source]
                || weights
                    .iter()
                    .zip(&live[start..end])
                    .any(|(&weight, &live)| live && weight != 0.0);
        }
    }
    order.sort_unstable();
    let (mut lanes, mut count) = (vec![None; live.len()], 0usize);
    for level in order.chunk_by(|a, b| a.0 == b.0) {
        count = count.next_multiple_of(CHUNK);
        for neuron in
            level.iter().flat_map(|&(.., start, end)| start..end).filter(|&neuron| live[neuron])
        {
            lanes[neuron] = Some(count);
            count += 1;
        }
    }
    (lanes, count)
}
