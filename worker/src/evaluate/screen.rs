//! Evaluators for raw inputs, which keep running sums and add only the cells that change.
//!
//! The sums are integers, with weights rounded to multiples of 2⁻¹⁶. So they are exact, and an
//! afterstate's rating does not depend on the moves that led to it.

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;
use neatris_shared::rules::{MAX_HEIGHT, WIDTH};
use neatris_shared::{Arithmetic, Network, maths};

use super::Rater;
use super::graph::{Graph, TILE};
use super::wide::{self, CHUNK, Wide};
use crate::game::afterstates::{Afterstates, holes, set_bits};

const GRID: f32 = 65_536.0;
const PLANE: usize = WIDTH * MAX_HEIGHT as usize;
/// The ten columns of blocks, then the ten of holes.
const WORDS: usize = 2 * WIDTH;

pub(crate) fn rater<S: Simd>(
    simd: S,
    network: &Network,
    arithmetic: Arithmetic,
) -> Box<dyn Rater<S>> {
    let lit = match arithmetic {
        Arithmetic::Plain => 1.0,
        Arithmetic::Paper => maths::TANH_ONE,
    };
    match Wide::new(simd, network) {
        Some(wide) => Box::new(WideRater::new(simd, wide, lit)),
        None => Box::new(GraphRater::new(simd, network, lit)),
    }
}

#[derive(Clone, Copy)]
struct Cell {
    word: usize,
    y: usize,
}

impl Cell {
    #[inline(always)]
    fn of_input(input: usize) -> Self {
        let y = MAX_HEIGHT as usize - 1 - input % PLANE / WIDTH;
        Self { word: input / PLANE * WIDTH + input % WIDTH, y }
    }

    /// Its place in a table of weights.
    #[inline(always)]
    fn index(self) -> usize {
        self.word * MAX_HEIGHT as usize + self.y
    }

    #[inline(always)]
    fn sign(self) -> f32 {
        if self.word < WIDTH { 1.0 } else { -1.0 }
    }
}

#[inline(always)]
fn words<S: Simd>(afterstates: &Afterstates<S>) -> [S::u32s; WORDS] {
    let mut words = [afterstates.cleared; WORDS];
    for (x, &column) in afterstates.columns.iter().enumerate() {
        (words[x], words[WIDTH + x]) = (column, holes::<S>(column));
    }
    words
}

/// For NEAT's networks, whose output reads nearly every cell and whose other neurons read a few.
struct GraphRater<S: Simd> {
    /// The network without the output's links from cells.
    graph: Graph<S>,
    /// The cells that the graph still reads, and their nodes.
    read: Vec<(usize, Cell)>,
    /// The output's weight for each cell.
    weights: [i32; 2 * PLANE],
    lit: f32,
    /// The board that `sum` is for.
    known: [u32; WORDS],
    sum: i32,
}

impl<S: Simd> GraphRater<S> {
    fn new(simd: S, network: &Network, lit: f32) -> Self {
        let mut rest = network.clone();
        let mut weights = [0; 2 * PLANE];
        let output = rest.layers.last_mut().expect("a checked network has an output");
        for (&source, weight) in output.sources.iter().zip(&mut output.weights) {
            if source < network.inputs {
                let cell = Cell::of_input(source as usize);
                weights[cell.index()] =
                    (std::mem::take(weight) * cell.sign() * GRID).round_ties_even() as i32;
            }
        }
        let graph = Graph::new(simd, &rest);
        let mut read: Vec<_> = graph.sources().filter(|&node| node < 2 * PLANE).collect();
        read.sort_unstable();
        read.dedup();
        let read = read.into_iter().map(|node| (node, Cell::of_input(node))).collect();
        Self { graph, read, weights, lit, known: [0; WORDS], sum: 0 }
    }

    /// The output's sum over the cells, for each lane.
    #[inline(always)]
    fn sums(&self, simd: S, words: &[S::u32s; WORDS]) -> S::i32s {
        // First list the cells that differ in any lane, so that only one loop's length is a guess.
        let (mut cells, mut count) = ([(0u8, 0u8); 2 * PLANE + 8], 0);
        for (word, (&after, &known)) in words.iter().zip(&self.known).enumerate() {
            // An illegal afterstate may rise above the screen.
            let mut differing = (after ^ known).as_slice().iter().fold(0, |all, lane| all | lane)
                & ((1 << MAX_HEIGHT) - 1);
            let end = count + differing.count_ones() as usize;
            loop {
                for cell in &mut cells[count..count + 4] {
                    *cell = (word as u8, differing.trailing_zeros() as u8);
                    differing &= differing.wrapping_sub(1);
                }
                count += 4;
                if differing == 0 {
                    break;
                }
            }
            count = end;
        }
        let (mut sums, mut known_share) = (S::i32s::splat(simd, 0), 0i32);
        for &(word, y) in &cells[..count] {
            let cell = Cell { word: word.into(), y: y.into() };
            let weight = self.weights[cell.index()];
            sums += (words[cell.word] & (1 << y)).simd_eq(1 << y).to_vector() & weight;
            known_share += weight * (self.known[cell.word] >> y & 1) as i32;
        }
        sums + (self.sum - known_share)
    }
}

impl<S: Simd> Rater<S> for GraphRater<S> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        let zero = S::f32s::splat(simd, 0.0);
        for (tile, (afterstates, ratings)) in
            afterstates.chunks(TILE).zip(ratings.chunks_mut(TILE)).enumerate()
        {
            let mut direct = [zero; TILE];
            for (vector, afterstates) in (0..TILE).zip(afterstates) {
                let words = words(afterstates);
                let sums = self.sums(simd, &words);
                if (tile, vector) == (0, 0) {
                    (self.sum, self.known) = (sums[0], words.map(|word| word[0]));
                }
                direct[vector] = sums.to_float();
                for &(node, cell) in &self.read {
                    let lit = S::f32s::splat(simd, self.lit * cell.sign());
                    self.graph.nodes[node][vector] =
                        (words[cell.word] & (1 << cell.y)).simd_eq(0).select(zero, lit);
                }
            }
            self.graph.run(simd, ratings);
            for (rating, direct) in ratings.iter_mut().zip(direct) {
                *rating = direct.mul_add_precise(self.lit / GRID, *rating);
            }
        }
    }
}

/// For substrates, whose hidden neurons each read every cell.
struct WideRater<S: Simd> {
    /// For each cell, its chunks.
    weights: Vec<i32x16<S>>,
    biases: Vec<f32x16<S>>,
    outputs: Vec<f32x16<S>>,
    scale: f32,
    /// The board that `sums` is for.
    known: [u32; WORDS],
    sums: Vec<i32x16<S>>,
    /// Where the weights start for the cells that one afterstate lights, and that it puts out.
    lit: Vec<usize>,
    dimmed: Vec<usize>,
}

impl<S: Simd> WideRater<S> {
    #[simd]
    fn new(simd: S, wide: Wide<S>, lit: f32) -> Self {
        let chunks = wide.chunks();
        let zero = i32x16::splat(simd, 0);
        let (mut weights, mut lanes) = (vec![zero; 2 * PLANE * chunks], vec![0.0; chunks * CHUNK]);
        for input in 0..2 * PLANE {
            let cell = Cell::of_input(input);
            wide.weights_from(input, &mut lanes);
            for (chunk, lanes) in
                weights[cell.index() * chunks..].iter_mut().zip(lanes.chunks_exact(CHUNK))
            {
                *chunk = (f32x16::from_slice(simd, lanes) * (cell.sign() * GRID))
                    .round_ties_even()
                    .to_int();
            }
        }
        Self {
            weights,
            biases: wide.biases,
            outputs: wide.outputs,
            scale: lit / GRID,
            known: [0; WORDS],
            sums: vec![zero; chunks],
            lit: Vec::new(),
            dimmed: Vec::new(),
        }
    }

    /// Lists the cells in which one lane differs from the known board, given the words that do.
    #[inline(always)]
    fn compare(&mut self, words: &[S::u32s; WORDS], lane: usize, differing: u32) {
        self.lit.clear();
        self.dimmed.clear();
        for word in set_bits(differing.into()) {
            let after = words[word][lane];
            for y in set_bits((after ^ self.known[word]).into()) {
                let list = if after >> y & 1 == 1 { &mut self.lit } else { &mut self.dimmed };
                list.push(Cell { word, y }.index() * self.sums.len());
            }
        }
    }

    /// The compared afterstate's sums, for `N` chunks from `first` on.
    #[inline(always)]
    fn changed_sums<const N: usize>(&self, first: usize) -> [i32x16<S>; N] {
        let mut sums = *self.sums[first..].first_chunk::<N>().expect("the chunks exist");
        for &cell in &self.lit {
            for (sum, &weights) in sums.iter_mut().zip(&self.weights[cell + first..][..N]) {
                *sum += weights;
            }
        }
        for &cell in &self.dimmed {
            for (sum, &weights) in sums.iter_mut().zip(&self.weights[cell + first..][..N]) {
                *sum -= weights;
            }
        }
        sums
    }

    #[inline(always)]
    fn add_shares<const N: usize>(&self, first: usize, mut shares: f32x16<S>) -> f32x16<S> {
        let (biases, outputs) = (&self.biases[first..][..N], &self.outputs[first..][..N]);
        for (chunk, sums) in self.changed_sums::<N>(first).into_iter().enumerate() {
            let sums = sums.to_float::<f32x16<S>>().mul_add_precise(self.scale, biases[chunk]);
            if first + chunk == 0 {
                shares = wide::direct_share(sums);
            }
            shares = wide::add_share(shares, sums, outputs[chunk]);
        }
        shares
    }

    #[inline(always)]
    fn rate_compared(&self, simd: S) -> f32 {
        let (mut shares, mut first) = (f32x16::splat(simd, 0.0), 0);
        while first + 4 <= self.sums.len() {
            shares = self.add_shares::<4>(first, shares);
            first += 4;
        }
        for first in first..self.sums.len() {
            shares = self.add_shares::<1>(first, shares);
        }
        shares.reduce_sum()
    }
}

impl<S: Simd> Rater<S> for WideRater<S> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        for (vector, (afterstates, ratings)) in afterstates.iter().zip(ratings).enumerate() {
            let words = words(afterstates);
            if vector == 0 {
                self.compare(&words, 0, (1 << WORDS) - 1);
                for chunk in 0..self.sums.len() {
                    [self.sums[chunk]] = self.changed_sums(chunk);
                }
                self.known = words.map(|word| word[0]);
            }
            let mut differing = S::u32s::splat(simd, 0);
            for (after, &known) in words.iter().zip(&self.known).rev() {
                differing =
                    differing + differing + after.simd_eq(known).to_vector().cast_unsigned() + 1;
            }
            for lane in set_bits(afterstates.legal().to_bitmask()) {
                self.compare(&words, lane, differing[lane]);
                ratings[lane] = self.rate_compared(simd);
            }
        }
    }
}
