//! For NEAT's networks, whose output reads nearly every cell and whose other neurons read a few.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use neatris_shared::Network;
use neatris_shared::rules::WIDTH;

use super::{Cell, GRID, PLANE, ROWS};
use crate::evaluate::Rater;
use crate::evaluate::graph::{Graph, TILE, with_tile_length};
use crate::game::afterstates::{Afterstates, holes, set_bits};
use crate::game::{Board, Placement};

pub(super) struct Sparse<S: Simd> {
    /// The network without the output's links from cells.
    graph: Graph<S>,
    /// The cells that the graph still reads.
    read: Vec<Reading>,
    /// The columns of blocks, then those of holes, for the tile being rated.
    words: [[S::u32s; TILE]; 2 * WIDTH],
    lit: f32,
    direct: DirectSum,
}

struct Reading {
    node: usize,
    word: usize,
    bit: u32,
    value: f32,
}

/// The output's sum over the cells. A column's share is that of holes all the way up to its height,
/// and a correction for each block. Both are kept as running totals from the floor up.
struct DirectSum {
    /// Spare columns and rows let any placement be looked up with no check.
    holes_below: [[i32; 32]; 16],
    blocks_below: [[i32; 32]; 16],
    /// The board that `sum` is for.
    board: Board,
    heights: [u32; 16],
    sum: i32,
}

impl DirectSum {
    /// `weights` are by input.
    fn new(weights: &[i32; 2 * PLANE]) -> Self {
        let (mut holes_below, mut blocks_below) = ([[0; 32]; 16], [[0; 32]; 16]);
        for input in (0..PLANE).rev() {
            let Cell { x, y, .. } = Cell::of_input(input);
            holes_below[x][y + 1] = holes_below[x][y] + weights[PLANE + input];
            blocks_below[x][y + 1] = blocks_below[x][y] + weights[input] - weights[PLANE + input];
        }
        Self { holes_below, blocks_below, board: Board::default(), heights: [0; 16], sum: 0 }
    }

    #[inline(always)]
    fn of(&self, board: &Board) -> i32 {
        let mut sum = i64::from(self.sum);
        for (x, (&column, known)) in board.columns.iter().zip(self.board.columns).enumerate() {
            let (holes, blocks) = (&self.holes_below[x], &self.blocks_below[x]);
            sum += i64::from(
                holes[board.height(x) as usize % 32] - holes[self.heights[x] as usize % 32],
            );
            for y in set_bits((column ^ known).into()).map(|y| y.min(ROWS)) {
                let weight = i64::from(blocks[y + 1] - blocks[y]);
                sum += if column >> y & 1 == 1 { weight } else { -weight };
            }
        }
        sum as i32
    }

    /// For a placement that clears no row. A piece's cells in one column always touch.
    #[inline(always)]
    fn after(&self, placement: Placement) -> i32 {
        let mut sum = self.sum;
        for (x, cells) in placement.columns() {
            let (holes, blocks, height) =
                (&self.holes_below[x % 16], &self.blocks_below[x % 16], self.heights[x % 16]);
            let top = u32::BITS - cells.leading_zeros();
            let at = |totals: &[i32; 32], y: u32| totals[y as usize % 32];
            // With no cells, both ends are 32, or 0 modulo 32.
            let blocks = at(blocks, top) - at(blocks, cells.trailing_zeros());
            sum = sum.wrapping_add(blocks + at(holes, height.max(top)) - at(holes, height));
        }
        sum
    }

    #[inline(always)]
    fn move_to(&mut self, board: Board) {
        (self.sum, self.board) = (self.of(&board), board);
        (0..WIDTH).for_each(|x| self.heights[x] = board.height(x));
    }
}

impl<S: Simd> Sparse<S> {
    #[simd]
    pub fn new(simd: S, network: &Network, lit: f32) -> Self {
        let mut rest = network.clone();
        let mut weights = [0; 2 * PLANE];
        let output = rest.layers.last_mut().expect("a checked network has an output");
        for (&source, weight) in output.sources.iter().zip(&mut output.weights) {
            if let Some(slot) = weights.get_mut(source as usize) {
                let sign = Cell::of_input(source as usize).sign();
                *slot = (std::mem::take(weight) * sign * GRID).round_ties_even() as i32;
            }
        }
        let graph = Graph::new(simd, &rest);
        let mut read: Vec<_> = graph.sources().filter(|&node| node < 2 * PLANE).collect();
        read.sort_unstable();
        read.dedup();
        let reading = |node| {
            let cell = Cell::of_input(node);
            Reading { node, word: cell.word(), bit: 1 << cell.y, value: lit * cell.sign() }
        };
        let (read, words) =
            (read.into_iter().map(reading).collect(), [[S::u32s::splat(simd, 0); TILE]; 2 * WIDTH]);
        Self { graph, read, words, lit, direct: DirectSum::new(&weights) }
    }

    #[inline(always)]
    fn read_cells<const N: usize>(&mut self, simd: S, afterstates: &[Afterstates<S>]) {
        for (vector, afterstates) in (0..N).zip(afterstates) {
            for (x, &column) in afterstates.columns.iter().enumerate() {
                (self.words[x][vector], self.words[WIDTH + x][vector]) =
                    (column, holes::<S>(column));
            }
        }
        for &Reading { node, word, bit, value } in &self.read {
            let (value, dark) = (S::f32s::splat(simd, value), S::f32s::splat(simd, 0.0));
            for (input, &word) in self.graph.nodes[node][..N].iter_mut().zip(&self.words[word]) {
                *input = (word & bit).simd_eq(0).select(dark, value);
            }
        }
    }

    #[inline(always)]
    fn direct_sums(&self, simd: S, afterstates: &Afterstates<S>) -> S::f32s {
        let mut sums = S::i32s::splat(simd, 0);
        let (legal, plain) =
            (afterstates.legal().to_bitmask(), afterstates.cleared.simd_eq(0).to_bitmask());
        for lane in set_bits(legal & plain) {
            sums[lane] = self.direct.after(afterstates.placement(lane));
        }
        for lane in set_bits(legal & !plain) {
            sums[lane] = self.direct.of(&afterstates.board(lane));
        }
        sums.to_float()
    }
}

impl<S: Simd> Rater<S> for Sparse<S> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        self.direct.move_to(afterstates[0].board(0));
        for (afterstates, ratings) in afterstates.chunks(TILE).zip(ratings.chunks_mut(TILE)) {
            with_tile_length!(afterstates.len(), N => self.read_cells::<N>(simd, afterstates));
            self.graph.run(simd, ratings);
            for (ratings, afterstates) in ratings.iter_mut().zip(afterstates) {
                *ratings =
                    self.direct_sums(simd, afterstates).mul_add_precise(self.lit / GRID, *ratings);
            }
        }
    }
}
