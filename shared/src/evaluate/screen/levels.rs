//! A substrate's weights, in the lanes of its [`Layout`]. What `local` and `deep` have in common.

use std::ops::Range;

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::by_cell::ByCell;
use super::direct::DirectSum;
use super::layout::{Extent, Layout, LiveLayer};
use super::sums::Sums;
use super::weight_on_grid;
use crate::evaluate::dense::CHUNK;
use crate::game::Afterstates;
use crate::inputs::raw::{CELLS, ScreenCell, WORDS};
use crate::kernels::ROWS;

pub(super) struct Levels<S: Simd> {
    pub sums: Sums<S>,
    reach: Reach,
    /// The output's weights, in units of `share_unit`, so that the neurons' shares of the output
    /// can be added up as integers.
    pub outputs: Vec<f32x16<S>>,
    share_unit: f32,
    pub direct: DirectSum<S>,
    bias: f32,
}

/// The chunks that are fed by the rows from the first index up to the second.
struct Reach(Box<[[Extent; 32]; 32]>);

impl<S: Simd> Levels<S> {
    #[simd]
    pub fn new(simd: S, layout: &Layout, lit: f32) -> Self {
        let share_unit = share_unit(layout);
        Self {
            sums: Sums::new(simd, weights_from_cells(simd, layout), &biases(layout), lit),
            reach: Reach::new(layout),
            outputs: weights_to_output(simd, layout, share_unit),
            share_unit,
            direct: DirectSum::new(simd, layout.output),
            bias: layout.output.biases[0],
        }
    }

    /// Moves to the board before this move, and returns the chunks whose sums may have changed.
    #[inline(always)]
    pub fn move_to(&mut self, first: &Afterstates<S>) -> Range<usize> {
        self.direct.move_to(first.cleared.token(), &first.board(0));
        self.sums.move_to(first, |rows| self.reach.of::<S>(rows, 0))
    }

    /// The chunks that one lane's [changed rows](Sums::changed_rows) feed.
    #[inline(always)]
    pub fn touched(&self, rows: &[S::i32s; 2], lane: usize) -> Range<usize> {
        self.reach.of::<S>(rows, lane)
    }

    #[inline(always)]
    pub fn real(&self, sums: i32x16<S>) -> f32x16<S> {
        sums.to_float::<f32x16<S>>() * self.sums.scale()
    }

    /// What a chunk's neurons give the output when they have these values.
    #[inline(always)]
    pub fn shares(&self, chunk: usize, values: f32x16<S>) -> i32x16<S> {
        shares_of(values, self.outputs[chunk])
    }

    /// From the totals of the afterstates' shares.
    #[inline(always)]
    pub fn ratings(&self, simd: S, afterstates: &Afterstates<S>, totals: S::i32s) -> S::f32s {
        let direct = self.direct.of_each(simd, afterstates) * self.sums.scale() + self.bias;
        totals.to_float::<S::f32s>().mul_add_precise(self.share_unit, direct)
    }
}

#[inline(always)]
pub(super) fn shares_of<S: Simd>(values: f32x16<S>, outputs: f32x16<S>) -> i32x16<S> {
    (values * outputs).to_int()
}

impl Reach {
    fn new(layout: &Layout) -> Self {
        let mut by_row = [Extent::EMPTY; ROWS];
        for LiveLayer { layer, chunks, .. } in &layout.layers {
            for &input in layer.sources.iter().filter(|&&node| (node as usize) < CELLS) {
                let y = ScreenCell::of_input(input as usize).y;
                by_row[y] = by_row[y].with(*chunks);
            }
        }
        let mut reach = Box::new([[Extent::EMPTY; 32]; 32]);
        for start in 0..ROWS {
            for y in start..ROWS {
                reach[start][y + 1] = reach[start][y].with(by_row[y]);
            }
        }
        Self(reach)
    }

    #[inline(always)]
    fn of<S: Simd>(&self, [starts, ends]: &[S::i32s; 2], lane: usize) -> Range<usize> {
        self.0[starts[lane] as usize % 32][ends[lane] as usize % 32].range()
    }
}

/// By lane.
fn biases(layout: &Layout) -> Vec<f32> {
    let mut biases = vec![0.0; layout.chunks() * CHUNK];
    for LiveLayer { layer, neurons, .. } in &layout.layers {
        for &(place, lane) in neurons {
            biases[lane] = layer.biases[place];
        }
    }
    biases
}

#[inline(always)]
fn weights_from_cells<S: Simd>(simd: S, layout: &Layout) -> ByCell<S> {
    let mut weights = ByCell::zeros(simd, WORDS, layout.chunks_fed_by_cells());
    for LiveLayer { layer, neurons, .. } in &layout.layers {
        for (input, row) in layer.rows().filter(|&(node, _)| node < CELLS) {
            let cell = ScreenCell::of_input(input);
            let chunks = weights.of_mut(cell);
            for &(place, lane) in neurons {
                chunks[lane / CHUNK][lane % CHUNK] = weight_on_grid(cell, row[place]);
            }
        }
    }
    weights
}

/// The output's links from hidden neurons, as (lane, weight).
fn links_to_output(layout: &Layout) -> impl Iterator<Item = (usize, f32)> {
    layout.output.links_into(0).filter_map(|(node, weight)| Some((layout.lane_of(node)?, weight)))
}

/// The finest unit in which the shares cannot add up to more than 2³⁰.
fn share_unit(layout: &Layout) -> f32 {
    let most: f32 = links_to_output(layout).map(|(_, weight)| weight.abs()).sum();
    most.max(1.0) / (1 << 30) as f32
}

#[inline(always)]
fn weights_to_output<S: Simd>(simd: S, layout: &Layout, unit: f32) -> Vec<f32x16<S>> {
    let mut outputs = vec![f32x16::splat(simd, 0.0); layout.chunks()];
    for (lane, weight) in links_to_output(layout) {
        outputs[lane / CHUNK][lane % CHUNK] = weight / unit;
    }
    outputs
}
