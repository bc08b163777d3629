//! Evaluators for input sets that are a list of measurements.

use std::marker::PhantomData;

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use neatris_shared::{Arithmetic, Network, maths};

use super::Rater;
use super::graph::{Graph, TILE, Tile};
use super::wide::{self, CHUNK, Wide};
use crate::game::afterstates::{Afterstates, set_bits};
use crate::inputs::Measure;

pub(crate) fn rater<S: Simd, M: Measure>(
    simd: S,
    network: &Network,
    arithmetic: Arithmetic,
) -> Box<dyn Rater<S>> {
    let source = Source::<M> { arithmetic, set: PhantomData };
    match Wide::new(simd, network).filter(|_| network.inputs as usize <= MAX_WIDE_INPUTS) {
        Some(wide) if wide.chunks() == 1 => {
            Box::new(WideRater::<S, M, 1>::new(simd, source, &wide))
        }
        Some(wide) if wide.chunks() == 2 => {
            Box::new(WideRater::<S, M, 2>::new(simd, source, &wide))
        }
        _ => Box::new(GraphRater { source, graph: Graph::new(simd, network) }),
    }
}

/// Where an input set writes its values for one vector of afterstates.
pub struct Inputs<'a, S: Simd> {
    nodes: &'a mut [Tile<S>],
    vector: usize,
    squash: Squash,
}

#[derive(Clone, Copy)]
enum Squash {
    None,
    UnitTanh,
    Tanh,
}

impl<S: Simd> Inputs<'_, S> {
    #[inline(always)]
    pub fn set(&mut self, input: usize, values: S::f32s) {
        self.nodes[input][self.vector] = match self.squash {
            Squash::None => values,
            Squash::UnitTanh => maths::tanh_of_unit(values),
            Squash::Tanh => maths::tanh(values),
        };
    }

    #[inline(always)]
    pub fn set_scaled(&mut self, input: usize, counts: S::i32s, scale: f32) {
        self.set(input, counts.to_float::<S::f32s>() * scale);
    }
}

struct Source<M> {
    arithmetic: Arithmetic,
    set: PhantomData<M>,
}

impl<M: Measure> Source<M> {
    /// Measures up to a tile of vectors.
    #[simd]
    fn fill<S: Simd>(&self, simd: S, afterstates: &[Afterstates<S>], nodes: &mut [Tile<S>]) {
        let nodes = &mut nodes[..const { M::DESCRIPTION.count() }];
        let paper = if M::WITHIN_UNIT { Squash::UnitTanh } else { Squash::Tanh };
        for (vector, afterstates) in (0..TILE).zip(afterstates) {
            // Two calls, so that each is compiled with its own constant.
            match self.arithmetic {
                Arithmetic::Plain => M::measure(
                    simd,
                    afterstates,
                    &mut Inputs { nodes, vector, squash: Squash::None },
                ),
                Arithmetic::Paper => {
                    M::measure(simd, afterstates, &mut Inputs { nodes, vector, squash: paper })
                }
            }
        }
    }
}

struct GraphRater<S: Simd, M> {
    source: Source<M>,
    graph: Graph<S>,
}

impl<S: Simd, M: Measure> Rater<S> for GraphRater<S, M> {
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        for (afterstates, ratings) in afterstates.chunks(TILE).zip(ratings.chunks_mut(TILE)) {
            self.source.fill(simd, afterstates, &mut self.graph.nodes);
            self.graph.run(simd, ratings);
        }
    }
}

/// One word says which of this many inputs have changed.
const MAX_WIDE_INPUTS: usize = 32;
/// Most placements change no more inputs than this, and a fixed count needs no branch.
const USUAL_CHANGES: usize = 9;

/// Starts from the sums for the board before the move, and adds each changed input's share.
struct WideRater<S: Simd, M, const CHUNKS: usize> {
    source: Source<M>,
    /// By input. The extra one is all zeros, for when the changes have run out.
    weights: [[f32x16<S>; CHUNKS]; MAX_WIDE_INPUTS + 1],
    changes: [Tile<S>; MAX_WIDE_INPUTS + 1],
    biases: [f32x16<S>; CHUNKS],
    outputs: [f32x16<S>; CHUNKS],
    /// By lane, between the two passes.
    sums: [[f32x16<S>; CHUNKS]; 16],
}

impl<S: Simd, M: Measure, const CHUNKS: usize> WideRater<S, M, CHUNKS> {
    fn new(simd: S, source: Source<M>, wide: &Wide<S>) -> Self {
        let zeros = [f32x16::splat(simd, 0.0); CHUNKS];
        let mut weights = [zeros; MAX_WIDE_INPUTS + 1];
        for (input, weights) in weights.iter_mut().enumerate().take(M::DESCRIPTION.count()) {
            let mut lanes = [[0.0; CHUNK]; CHUNKS];
            wide.weights_from(input, lanes.as_flattened_mut());
            *weights = lanes.map(|chunk| f32x16::simd_from(simd, chunk));
        }
        Self {
            source,
            weights,
            changes: [[S::f32s::splat(simd, 0.0); TILE]; MAX_WIDE_INPUTS + 1],
            biases: std::array::from_fn(|chunk| wide.biases[chunk]),
            outputs: std::array::from_fn(|chunk| wide.outputs[chunk]),
            sums: [zeros; 16],
        }
    }

    #[inline(always)]
    fn add(&self, sums: &mut [f32x16<S>; CHUNKS], input: usize, amount: f32) {
        for (sum, weights) in sums.iter_mut().zip(&self.weights[input]) {
            *sum = weights.mul_add_precise(amount, *sum);
        }
    }

    /// Rates one vector whose inputs are in `changes`, given the inputs and sums before the move.
    #[inline(always)]
    fn rate_vector(
        &mut self,
        vector: usize,
        legal: u64,
        before: &[f32],
        base: [f32x16<S>; CHUNKS],
        ratings: &mut S::f32s,
    ) {
        let mut changed = S::u32s::splat(ratings.token(), 0);
        for (values, &before) in self.changes.iter_mut().zip(before).rev() {
            let same = values[vector].simd_eq(before).to_vector().cast_unsigned();
            changed = changed + changed + same + 1;
            values[vector] -= before;
        }
        // Two short passes overlap better than one long one.
        for lane in set_bits(legal) {
            let (mut sums, mut inputs, lane) = (base, changed[lane], lane % S::f32s::LEN);
            let mut done = 0;
            while done < USUAL_CHANGES || inputs != 0 {
                let input = inputs.trailing_zeros() as usize;
                self.add(&mut sums, input, self.changes[input][vector][lane]);
                inputs &= inputs.wrapping_sub(1);
                done += 1;
            }
            self.sums[lane] = sums;
        }
        for lane in set_bits(legal) {
            let sums = &self.sums[lane % 16];
            let mut shares = wide::direct_share(sums[0]);
            for (&sums, &outputs) in sums.iter().zip(&self.outputs) {
                shares = wide::add_share(shares, sums, outputs);
            }
            ratings[lane % S::f32s::LEN] = shares.reduce_sum();
        }
    }
}

impl<S: Simd, M: Measure, const CHUNKS: usize> Rater<S> for WideRater<S, M, CHUNKS> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        let mut before = [0.0; MAX_WIDE_INPUTS];
        let before = &mut before[..const { M::DESCRIPTION.count() }];
        let mut base = self.biases;
        for (tile, (afterstates, ratings)) in
            afterstates.chunks(TILE).zip(ratings.chunks_mut(TILE)).enumerate()
        {
            self.source.fill(simd, afterstates, &mut self.changes);
            if tile == 0 {
                for (input, before) in before.iter_mut().enumerate() {
                    *before = self.changes[input][0][0];
                    self.add(&mut base, input, *before);
                }
            }
            for ((vector, afterstates), ratings) in (0..TILE).zip(afterstates).zip(ratings) {
                self.rate_vector(vector, afterstates.legal().to_bitmask(), before, base, ratings);
            }
        }
    }
}
