//! For several levels of hidden neurons. An afterstate's sums are the board's, plus the effects of
//! only those neurons that it changes. The board's own are summed afresh, so no error builds up.
//!
//! Afterstates go through in batches, so that each weight is fetched once for all of them. Painted
//! neurons are often far out on one of tanh's flat ends. A chunk of such neurons is passed over until
//! its inputs have changed by more than its *tolerance*.

use std::iter::repeat;
use std::ops::Range;

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::layout::Layout;
use super::levels::Levels;
use super::links::Links;
use crate::evaluate::dense::CHUNK;
use crate::evaluate::rater::Rater;
use crate::game::afterstates::{Afterstates, set_bits};
use crate::maths::{TANH_REACH, tanh};

/// The rest of a sum covers its rounding, over as many links as a neuron can have.
const SURE_PART: f32 = 0.98;

/// A batch is as many sums as there are registers for. A piece's 9, 17 or 34 drops nearly fill
/// whole batches.
pub(in crate::evaluate) fn rater<S: Simd>(simd: S, layout: &Layout, lit: f32) -> Box<dyn Rater<S>> {
    if const { S::f32s::LEN == 16 } {
        Box::new(Deep::<S, 9>::new(simd, layout, lit))
    } else {
        Box::new(Deep::<S, 6>::new(simd, layout, lit))
    }
}

struct Deep<S: Simd, const BATCH: usize> {
    levels: Levels<S>,
    chunks: Vec<Chunk<S>>,
    /// For the known board: each lane's value, and the total of all their shares.
    values: Vec<[f32; CHUNK]>,
    total: i32x16<S>,
    /// The batch, as (vector, lane).
    members: Vec<(usize, usize)>,
    /// By chunk: how each member's sums over cells differ from the known, and how its values do.
    cell_changes: Vec<[i32x16<S>; BATCH]>,
    value_changes: Vec<[[f32; CHUNK]; BATCH]>,
    /// A bit for each lane whose value differs.
    changed: Vec<u64>,
    /// By vector of afterstates.
    totals: Vec<S::i32s>,
}

struct Chunk<S: Simd> {
    links: Links<S>,
    /// The size of each neuron's heaviest weight.
    heaviest: f32x16<S>,
    /// Its sums over other neurons, for the known board unless it `is_stale`.
    from_neurons: f32x16<S>,
    is_stale: bool,
    /// While the changes in its inputs add up to less than this, its values stay as they are.
    tolerance: f32,
    /// Whether the cells of a member of the batch may move it.
    is_touched: bool,
}

impl<S: Simd, const BATCH: usize> Deep<S, BATCH> {
    #[simd]
    fn new(simd: S, layout: &Layout, lit: f32) -> Self {
        let levels = Levels::new(simd, layout, lit);
        let count = layout.chunks();
        let zero = i32x16::splat(simd, 0);
        let mut chunks = Vec::with_capacity(count);
        let from_cells = levels.sums.weights().heaviest().into_iter().chain(repeat(zero));
        for (links, from_cells) in Links::of_each(simd, layout).into_iter().zip(from_cells) {
            chunks.push(Chunk {
                heaviest: links.heaviest(simd).max(levels.real(from_cells)),
                links,
                from_neurons: f32x16::splat(simd, 0.0),
                is_stale: true,
                tolerance: 0.0,
                is_touched: false,
            });
        }
        let mut deep = Self {
            levels,
            chunks,
            values: vec![[0.0; CHUNK]; count],
            total: zero,
            members: Vec::new(),
            cell_changes: vec![[zero; BATCH]; count],
            value_changes: vec![[[0.0; CHUNK]; BATCH]; count],
            changed: vec![0; (count * CHUNK).div_ceil(64)],
            totals: Vec::new(),
        };
        deep.catch_up(simd, 0..count);
        deep
    }

    /// Notes the sizes of the changes in a chunk's values, and gives their sum.
    #[inline(always)]
    fn note_changed(&mut self, chunk: usize, sizes: f32x16<S>) -> f32 {
        let first = chunk * CHUNK;
        self.changed[first / 64] |= sizes.simd_gt(0.0).to_bitmask() << (first % 64);
        sizes.reduce_sum()
    }

    /// Brings the values up to the known board, whose cells have changed the sums of these chunks.
    #[simd]
    fn catch_up(&mut self, simd: S, touched: Range<usize>) {
        self.changed.fill(0);
        let mut disturbance = 0.0;
        for index in 0..self.chunks.len() {
            let chunk = &mut self.chunks[index];
            let is_fed = chunk.links.read_any(&self.changed);
            if is_fed {
                chunk.is_stale = true;
                chunk.tolerance -= disturbance;
            }
            if touched.contains(&index) || is_fed && chunk.tolerance <= 0.0 {
                let before = f32x16::load_array(simd, self.values[index]);
                let after = tanh(self.renew_sums(simd, index));
                self.values[index] = after.to_array();
                self.total += self.levels.shares(index, after) - self.levels.shares(index, before);
                disturbance += self.note_changed(index, (after - before).abs());
            }
        }
    }

    /// Gives a chunk's sums for the known board, and renews its tolerance.
    #[inline(always)]
    fn renew_sums(&mut self, simd: S, index: usize) -> f32x16<S> {
        let chunk = &mut self.chunks[index];
        if std::mem::take(&mut chunk.is_stale) {
            chunk.from_neurons = chunk.links.sums(simd, self.values.as_flattened());
        }
        let sums = self.levels.real(self.levels.sums.known()[index]) + chunk.from_neurons;
        let margins = (sums.abs() * SURE_PART - TANH_REACH) / chunk.heaviest;
        let unlimited = f32x16::splat(simd, f32::MAX);
        chunk.tolerance = chunk.heaviest.simd_gt(0.0).select(margins, unlimited).reduce_min();
        sums
    }

    /// Those of the selected afterstate, for the member that is about to join the batch.
    #[inline(always)]
    fn note_cell_changes(&mut self, mut touched: Range<usize>) {
        let (lit, dimmed) = self.levels.sums.count_changes();
        let withstands =
            |chunk: &Chunk<S>| chunk.links.is_empty() && chunk.tolerance > (lit + dimmed) as f32;
        while !touched.is_empty() && withstands(&self.chunks[touched.start]) {
            touched.start += 1;
        }
        while !touched.is_empty() && withstands(&self.chunks[touched.end - 1]) {
            touched.end -= 1;
        }
        for chunk in &mut self.chunks[touched.clone()] {
            chunk.is_touched = true;
        }
        let member = self.members.len() % BATCH;
        let batches = &mut self.cell_changes[touched.clone()];
        self.levels.sums.add_changes(0, touched.start, batches, |batch| &mut batch[member]);
    }

    /// Whether the batch could change a chunk's values. If so, its sums are not stale.
    #[inline(always)]
    fn could_move(&mut self, simd: S, index: usize, disturbance: f32) -> bool {
        let chunk = &self.chunks[index];
        let is_moved = |chunk: &Chunk<S>| chunk.is_touched || chunk.tolerance <= disturbance;
        if !chunk.is_touched && !chunk.links.read_any(&self.changed) {
            return false;
        }
        if chunk.is_stale && is_moved(chunk) {
            self.renew_sums(simd, index);
        }
        is_moved(&self.chunks[index])
    }

    #[simd]
    fn rate_batch(&mut self, simd: S) {
        let mut totals = [i32x16::splat(simd, 0); BATCH];
        let mut known_total = self.total;
        self.changed.fill(0);
        let mut disturbance = 0.0;
        for index in 0..self.chunks.len() {
            if !self.could_move(simd, index, disturbance) {
                continue;
            }
            let levels = &self.levels;
            let chunk = &mut self.chunks[index];
            let from_cells = levels.sums.known()[index];
            let mut sums = [chunk.from_neurons + levels.real(from_cells); BATCH];
            if std::mem::take(&mut chunk.is_touched) {
                for (sum, change) in sums.iter_mut().zip(&mut self.cell_changes[index]) {
                    *sum = chunk.from_neurons + levels.real(from_cells + *change);
                    *change = i32x16::splat(simd, 0);
                }
            }
            chunk.links.add_changes(&self.changed, &self.value_changes, &mut sums);

            let known = f32x16::load_array(simd, self.values[index]);
            known_total -= levels.shares(index, known);
            let mut sizes = f32x16::splat(simd, 0.0);
            let changes = &mut self.value_changes[index];
            for member in 0..BATCH {
                let value = tanh(sums[member]);
                totals[member] += levels.shares(index, value);
                changes[member] = (value - known).to_array();
                sizes = sizes.max((value - known).abs());
            }
            disturbance += self.note_changed(index, sizes);
        }
        for ((vector, lane), total) in self.members.drain(..).zip(totals) {
            self.totals[vector][lane] = (known_total + total).reduce_sum();
        }
    }
}

impl<S: Simd, const BATCH: usize> Rater<S> for Deep<S, BATCH> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        let touched = self.levels.move_to(&afterstates[0]);
        self.catch_up(simd, touched);
        self.totals.resize(afterstates.len(), S::i32s::splat(simd, 0));
        for (vector, afterstates) in afterstates.iter().enumerate() {
            let compared = self.levels.sums.compare(simd, afterstates);
            let rows = self.levels.sums.changed_rows(&compared);
            for lane in set_bits(afterstates.legal().to_bitmask()) {
                if self.members.len() == BATCH {
                    self.rate_batch(simd);
                }
                self.levels.sums.select(&compared, lane);
                self.note_cell_changes(self.levels.touched(&rows, lane));
                self.members.push((vector, lane));
            }
        }
        self.rate_batch(simd);
        for ((ratings, afterstates), &totals) in
            ratings.iter_mut().zip(afterstates).zip(&self.totals)
        {
            *ratings = self.levels.ratings(simd, afterstates, totals);
        }
    }
}
