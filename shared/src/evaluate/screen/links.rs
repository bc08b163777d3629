//! A chunk's weights from the neurons of earlier levels.

use fearless_simd::{f32x16, prelude::*};

use super::layout::{Layout, LiveLayer};
use crate::evaluate::dense::CHUNK;
use crate::game::afterstates::set_bits;

pub(super) struct Links<S: Simd> {
    /// From each of a run of lanes.
    first: usize,
    weights: Vec<f32x16<S>>,
    /// A bit for each of those lanes that has a weight, in words of 64 that count from lane 0.
    read: Vec<(usize, u64)>,
}

impl<S: Simd> Links<S> {
    /// By chunk.
    #[inline(always)]
    pub fn of_each(simd: S, layout: &Layout) -> Vec<Self> {
        let mut links = Vec::with_capacity(layout.chunks());
        for lanes in layout.reads.iter().map(|extent| extent.range()) {
            let weights = vec![f32x16::splat(simd, 0.0); lanes.len()];
            links.push(Self { first: lanes.start, weights, read: Vec::new() });
        }
        for LiveLayer { layer, neurons, .. } in &layout.layers {
            for (node, row) in layer.rows() {
                let Some(from) = layout.lane_of(node) else { continue };
                for &(place, lane) in neurons {
                    let Self { first, weights, .. } = &mut links[lane / CHUNK];
                    weights[from - *first][lane % CHUNK] = row[place];
                }
            }
        }
        for Self { first, weights, read } in &mut links {
            for (from, weights) in (*first..).zip(weights) {
                let bit = u64::from(weights.simd_eq(0.0).any_false()) << (from % 64);
                match read.last_mut() {
                    Some((word, bits)) if *word == from / 64 => *bits |= bit,
                    _ => read.push((from / 64, bit)),
                }
            }
        }
        links
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// The size of each neuron's heaviest weight.
    #[inline(always)]
    pub fn heaviest(&self, simd: S) -> f32x16<S> {
        let mut heaviest = f32x16::splat(simd, 0.0);
        for weights in &self.weights {
            heaviest = heaviest.max(weights.abs());
        }
        heaviest
    }

    /// `lanes` has a bit for each.
    #[inline(always)]
    pub fn read_any(&self, lanes: &[u64]) -> bool {
        self.read.iter().fold(0, |any, &(word, bits)| any | lanes[word] & bits) != 0
    }

    /// `values` are by lane.
    #[inline(always)]
    pub fn sums(&self, simd: S, values: &[f32]) -> f32x16<S> {
        // Four sums at once hide each one's latency.
        let mut sums = [f32x16::splat(simd, 0.0); 4];
        let (weights, last_weights) = self.weights.as_chunks::<4>();
        let (values, last_values) = values[self.first..][..self.weights.len()].as_chunks::<4>();
        for (weights, values) in weights.iter().zip(values) {
            for index in 0..4 {
                sums[index] = weights[index].mul_add_precise(values[index], sums[index]);
            }
        }
        for (sum, (weights, &value)) in sums.iter_mut().zip(last_weights.iter().zip(last_values)) {
            *sum = weights.mul_add_precise(value, *sum);
        }
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }

    /// Adds the effects of the `changed` lanes to each sum. `changes` are by chunk, then by sum.
    #[inline(always)]
    pub fn add_changes<const BATCH: usize>(
        &self,
        changed: &[u64],
        changes: &[[[f32; CHUNK]; BATCH]],
        sums: &mut [f32x16<S>; BATCH],
    ) {
        for &(word, bits) in &self.read {
            for bit in set_bits(changed[word] & bits) {
                let from = 64 * word + bit;
                let weights = self.weights[from - self.first];
                for (sum, changes) in sums.iter_mut().zip(&changes[from / CHUNK]) {
                    *sum = weights.mul_add_precise(changes[from % CHUNK], *sum);
                }
            }
        }
    }
}
