//! For substrates, whose hidden neurons each read every cell.

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;
use neatris_shared::maths::{self, TANH_REACH};
use neatris_shared::rules::WIDTH;

use super::{Cell, GRID, PLANE, ROWS};
use crate::evaluate::Rater;
use crate::evaluate::dense::{CHUNK, Dense};
use crate::game::afterstates::{Afterstates, holes, set_bits};

/// The ten columns of blocks, then the ten of holes.
const WORDS: usize = 2 * WIDTH;

pub(super) struct Wide<S: Simd> {
    /// For each cell of each word, its chunks. Then one more cell's, all zero.
    weights: Vec<i32x16<S>>,
    outputs: Vec<f32x16<S>>,
    /// From integer sums to real ones, and the integer sum beyond which tanh is flat.
    scale: f32,
    reach: i32,
    /// The board that `sums` is for. The sums include the biases.
    known: [u32; WORDS],
    sums: Vec<i32x16<S>>,
    /// The vector of afterstates being rated.
    words: [S::u32s; WORDS],
    /// Where the weights start for the cells that one of them lights, and for those it puts out.
    lit: Vec<usize>,
    dimmed: Vec<usize>,
    scratch: Vec<i32x16<S>>,
}

impl<S: Simd> Wide<S> {
    #[simd]
    pub fn new(simd: S, dense: &Dense, lit: f32) -> Self {
        let (chunks, scale) = (dense.lanes() / CHUNK, lit / GRID);
        let on_grid = |lanes: &[f32], factor: f32| {
            (f32x16::from_slice(simd, lanes) * factor).round_ties_even().to_int()
        };
        let (mut weights, mut lanes) =
            (Vec::with_capacity((2 * PLANE + 1) * chunks), vec![0.0; dense.lanes()]);
        for word in 0..WORDS {
            for y in 0..ROWS {
                let input = word / WIDTH * PLANE + (ROWS - 1 - y) * WIDTH + word % WIDTH;
                dense.weights_from(input, &mut lanes);
                for lanes in lanes.chunks_exact(CHUNK) {
                    weights.push(on_grid(lanes, Cell::of_input(input).sign() * GRID));
                }
            }
        }
        weights.resize(weights.len() + chunks, i32x16::splat(simd, 0));
        let sums: Vec<_> =
            dense.biases.chunks(CHUNK).map(|lanes| on_grid(lanes, 1.0 / scale)).collect();
        Self {
            weights,
            outputs: dense
                .outputs
                .chunks(CHUNK)
                .map(|lanes| f32x16::from_slice(simd, lanes))
                .collect(),
            scale,
            reach: (TANH_REACH / scale) as i32,
            known: [0; WORDS],
            scratch: sums.clone(),
            sums,
            words: [S::u32s::splat(simd, 0); WORDS],
            lit: Vec::new(),
            dimmed: Vec::new(),
        }
    }

    /// Lists the cells in which one lane differs from the known board, given the words that do.
    #[inline(always)]
    fn list_changes(&mut self, lane: usize, differing: u32) {
        self.lit.clear();
        self.dimmed.clear();
        for word in set_bits(differing.into()) {
            let after = self.words[word][lane];
            for y in set_bits((after ^ self.known[word]).into()) {
                let list = if after >> y & 1 == 1 { &mut self.lit } else { &mut self.dimmed };
                list.push((word * ROWS + y) * self.sums.len());
            }
        }
    }

    /// Fills `scratch` with the sums after the listed changes, but for the first few lit cells.
    #[inline(always)]
    fn add_up(&mut self, but_for: usize) {
        self.scratch.copy_from_slice(&self.sums);
        for &cell in self.lit.iter().skip(but_for) {
            for (sum, &weights) in self.scratch.iter_mut().zip(&self.weights[cell..]) {
                *sum += weights;
            }
        }
        for &cell in &self.dimmed {
            for (sum, &weights) in self.scratch.iter_mut().zip(&self.weights[cell..]) {
                *sum -= weights;
            }
        }
    }

    #[inline(always)]
    fn rate_changes(&mut self, simd: S) -> f32 {
        match (self.lit.len(), self.dimmed.len()) {
            (..=4, 0) => self.finish::<4>(simd, &self.sums),
            (..=6, 0) => self.finish::<6>(simd, &self.sums),
            (..=8, 0) => self.finish::<8>(simd, &self.sums),
            _ => {
                self.add_up(8);
                self.finish::<8>(simd, &self.scratch)
            }
        }
    }

    /// Adds the first `CELLS` lit cells to `start`, and rates the sums. In one loop, the weights
    /// arrive from the cache while the chunk before is being squashed.
    #[simd]
    fn finish<const CELLS: usize>(&self, simd: S, start: &[i32x16<S>]) -> f32 {
        let chunks = start.len();
        let none = self.weights.len() - chunks;
        let cells: [_; CELLS] = std::array::from_fn(|cell| {
            &self.weights[*self.lit.get(cell).unwrap_or(&none)..][..chunks]
        });
        let (outputs, mut shares) = (&self.outputs[..chunks], f32x16::splat(simd, 0.0));
        for chunk in 0..chunks {
            let mut sums = start[chunk];
            for weights in cells {
                sums += weights[chunk];
            }
            let sums = sums.max(-self.reach).min(self.reach).to_float::<f32x16<S>>() * self.scale;
            shares = maths::tanh_within_reach(sums).mul_add_precise(outputs[chunk], shares);
        }
        let direct = cells.iter().fold(start[0][0], |sum, weights| sum.wrapping_add(weights[0][0]));
        shares.reduce_sum() + direct as f32 * self.scale
    }
}

impl<S: Simd> Rater<S> for Wide<S> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        for (vector, (afterstates, ratings)) in afterstates.iter().zip(ratings).enumerate() {
            for (x, &column) in afterstates.columns.iter().enumerate() {
                (self.words[x], self.words[WIDTH + x]) = (column, holes::<S>(column));
            }
            if vector == 0 {
                self.list_changes(0, (1 << WORDS) - 1);
                self.add_up(0);
                std::mem::swap(&mut self.sums, &mut self.scratch);
                self.known = self.words.map(|word| word[0]);
            }
            let mut differing = S::u32s::splat(simd, 0);
            for (after, &known) in self.words.iter().zip(&self.known).rev() {
                differing =
                    differing + differing + after.simd_eq(known).to_vector().cast_unsigned() + 1;
            }
            for lane in set_bits(afterstates.legal().to_bitmask()) {
                self.list_changes(lane, differing[lane]);
                ratings[lane] = self.rate_changes(simd);
            }
        }
    }
}
