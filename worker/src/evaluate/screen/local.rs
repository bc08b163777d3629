//! For one level of hidden neurons, such as a convolutional one: only the chunks that a placement
//! touches are worked out again.

use std::ops::Range;

use fearless_simd::{i32x16, prelude::*, u8x16};
use fearless_simd_macros::simd;
use neatris_shared::maths::tanh;
use neatris_shared::rules::WIDTH;

use super::levels::Levels;
use super::{PLANE, ROWS, lowest};
use crate::evaluate::Rater;
use crate::game::afterstates::{Afterstates, set_bits};

pub(super) struct Local<S: Simd> {
    levels: Levels<S>,
    /// For each cell, the chunks of the weights of all the holes that could lie below it.
    holes_below: Vec<i32x16<S>>,
    /// For the known board: each chunk's shares, and their total.
    shares: Vec<i32x16<S>>,
    total: i32x16<S>,
}

/// What pieces change when they land on top of the stack and clear no row: four blocks, and in each
/// of four columns the holes between two cells. No branch has to guess how many holes those are.
/// Each is where a cell's chunks start.
struct Landings<S: Simd> {
    /// The lanes that are such landings.
    lanes: u64,
    blocks: [S::u32s; 4],
    gaps: [[S::u32s; 2]; 4],
}

impl<S: Simd> Landings<S> {
    #[inline(always)]
    fn of(simd: S, afterstates: &Afterstates<S>, heights: &[u32; 16], chunks: u32) -> Self {
        let zero = S::u32s::splat(simd, 0);
        let heights = S::u8s::block_splat(u8x16::from_fn(simd, |x| heights[x] as u8));
        let (cells, left, bottom) =
            (afterstates.piece_cells(), afterstates.piece_left(), afterstates.piece_bottom());
        let (mut blocks, mut gaps) = ([zero; 4], [[zero; 2]; 4]);
        let (mut unlisted, mut is_landing) = (cells, afterstates.cleared.simd_eq(0));
        for index in 0..4 {
            let bit = lowest::<S>(unlisted).cast_unsigned();
            blocks[index] = ((left + (bit >> 2)) * ROWS as u32 + bottom + (bit & 3)) * chunks;
            unlisted &= unlisted - 1;

            let (x, nibble) = (left + index as u32, cells >> (4 * index as u32) & 15);
            let height =
                heights.swizzle_dyn_within_blocks((x & 15).to_bytes()).bitcast::<S::u32s>() & 0xff;
            let (rest, is_empty) =
                (bottom + lowest::<S>(nibble).cast_unsigned(), nibble.simd_eq(0));
            is_landing &= is_empty | rest.simd_ge(height);
            let start = x * ROWS as u32;
            gaps[index] = [
                is_empty.select(zero, (start + height) * chunks),
                is_empty.select(zero, (start + rest) * chunks),
            ];
        }
        Self { lanes: is_landing.to_bitmask(), blocks, gaps }
    }
}

impl<S: Simd> Local<S> {
    #[simd]
    pub fn new(simd: S, levels: Levels<S>) -> Self {
        let (zero, chunks) = (i32x16::splat(simd, 0), levels.sums.known.len());
        let mut holes_below = Vec::with_capacity(PLANE * chunks);
        for x in 0..WIDTH {
            holes_below.resize(holes_below.len() + chunks, zero);
            for &hole in &levels.sums.weights[(PLANE + x * ROWS) * chunks..][..(ROWS - 1) * chunks]
            {
                holes_below.push(holes_below[holes_below.len() - chunks] + hole);
            }
        }
        let mut local = Self { levels, holes_below, shares: vec![zero; chunks], total: zero };
        local.renew_shares(0..chunks);
        local
    }

    /// How a chunk's shares differ from the known board's, when it has these sums.
    #[inline(always)]
    fn gains(&self, chunk: usize, sums: i32x16<S>) -> i32x16<S> {
        self.levels.shares(chunk, tanh(self.levels.real(sums))) - self.shares[chunk]
    }

    #[inline(always)]
    fn renew_shares(&mut self, touched: Range<usize>) {
        for chunk in touched {
            let gains = self.gains(chunk, self.levels.sums.known[chunk]);
            self.total += gains;
            self.shares[chunk] += gains;
        }
    }

    #[inline(always)]
    fn after_landing(
        &self,
        landings: &Landings<S>,
        lane: usize,
        touched: Range<usize>,
    ) -> i32x16<S> {
        let (sums, mut total) = (&self.levels.sums, self.total);
        for chunk in touched {
            let (mut after, at) =
                (sums.known[chunk], |cells: &S::u32s| cells[lane] as usize + chunk);
            for (block, [bottom, top]) in landings.blocks.iter().zip(&landings.gaps) {
                after += sums.weights[at(block)]
                    + (self.holes_below[at(top)] - self.holes_below[at(bottom)]);
            }
            total += self.gains(chunk, after);
        }
        total
    }

    #[inline(always)]
    fn after_listed_changes(&self, touched: Range<usize>) -> i32x16<S> {
        let mut total = self.total;
        for chunk in touched {
            total += self.gains(chunk, self.levels.sums.after_changes(chunk, 0));
        }
        total
    }
}

impl<S: Simd> Rater<S> for Local<S> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        let touched = self.levels.catch_up(&afterstates[0]);
        self.renew_shares(touched);
        for (afterstates, ratings) in afterstates.iter().zip(ratings) {
            let differing = self.levels.sums.differing(simd, afterstates);
            let (rows, mut totals) = (self.levels.changed_rows(), S::i32s::splat(simd, 0));
            let landings = Landings::of(
                simd,
                afterstates,
                &self.levels.direct.heights,
                self.shares.len() as u32,
            );
            for lane in set_bits(afterstates.legal().to_bitmask()) {
                let touched = self.levels.touched(&rows, lane);
                let total = if landings.lanes >> lane & 1 == 1 {
                    self.after_landing(&landings, lane, touched)
                } else {
                    self.levels.sums.list_changes(lane, differing[lane]);
                    self.after_listed_changes(touched)
                };
                totals[lane] = total.reduce_sum();
            }
            *ratings = self.levels.ratings(simd, afterstates, totals);
        }
    }
}
