//! For several levels of hidden neurons. Afterstates go through in batches, so that each weight is
//! fetched once for all of them, and only the chunks that some change reaches are worked out again.

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;
use neatris_shared::maths::tanh;

use super::levels::Levels;
use crate::evaluate::Rater;
use crate::evaluate::dense::CHUNK;
use crate::game::afterstates::{Afterstates, set_bits};

/// As many sums as AVX2 has registers for. The board and a piece's 9, 17 or 34 drops nearly fill
/// whole batches.
const BATCH: usize = 6;

pub(super) struct Deep<S: Simd> {
    levels: Levels<S>,
    /// For the known board: each chunk's values, the total of their shares, and the output's own
    /// sum of the cells.
    known: Vec<f32x16<S>>,
    total: i32x16<S>,
    direct: i32,
    /// The batch: where each rating goes and its direct sum, or none for the known board itself.
    members: Vec<Option<((usize, usize), i32)>>,
    /// By chunk and member: the sums' changes from the known, and the neurons' values.
    changes: Vec<[i32x16<S>; BATCH]>,
    values: Vec<[f32x16<S>; BATCH]>,
    touched: Vec<bool>,
}

impl<S: Simd> Deep<S> {
    #[simd]
    pub fn new(simd: S, levels: Levels<S>) -> Self {
        let (zero, no_values) = (i32x16::splat(simd, 0), f32x16::splat(simd, 0.0));
        let chunks = levels.sums.known.len();
        Self {
            levels,
            known: vec![no_values; chunks],
            total: zero,
            direct: 0,
            members: Vec::new(),
            changes: vec![[zero; BATCH]; chunks],
            values: vec![[no_values; BATCH]; chunks],
            touched: vec![true; chunks],
        }
    }

    #[inline(always)]
    fn enlist(&mut self, place: (usize, usize)) {
        let (touched, sums) = (self.levels.touched(), &self.levels.sums);
        for chunk in touched.chunks() {
            self.changes[chunk][self.members.len()] =
                sums.after_changes(chunk, 0) - sums.known[chunk];
            self.touched[chunk] = true;
        }
        self.members.push(Some((place, self.direct.wrapping_add(touched.direct))));
    }

    #[simd]
    fn rate_batch(&mut self, simd: S, ratings: &mut [S::f32s]) {
        let (levels, mut totals) = (&self.levels, [self.total; BATCH]);
        for (chunk, links) in levels.links.iter().enumerate() {
            if let Some(((first, _), (last, _))) = links.first().zip(links.last()) {
                self.touched[chunk] |= self.touched[first / CHUNK..=last / CHUNK].contains(&true);
            }
            if !self.touched[chunk] {
                continue;
            }
            let mut sums = [f32x16::splat(simd, 0.0); BATCH];
            for (sum, change) in sums.iter_mut().zip(&mut self.changes[chunk]) {
                *sum = levels.real(levels.sums.known[chunk] + *change);
                *change = i32x16::splat(simd, 0);
            }
            for (from, weights) in links {
                for (sum, values) in sums.iter_mut().zip(&self.values[from / CHUNK]) {
                    *sum = weights.mul_add_precise(values[from % CHUNK], *sum);
                }
            }
            let before = levels.shares(chunk, self.known[chunk]);
            for ((value, total), sum) in self.values[chunk].iter_mut().zip(&mut totals).zip(sums) {
                *value = tanh(sum);
                *total += levels.shares(chunk, *value) - before;
            }
        }

        let has_the_board = self.members[0].is_none();
        for (member, total) in self.members.drain(..).zip(totals) {
            match member {
                Some(((vector, lane), direct)) => {
                    ratings[vector][lane] = levels.rating(total, direct)
                }
                None => self.total = total,
            }
        }
        for ((touched, known), values) in
            self.touched.iter_mut().zip(&mut self.known).zip(&mut self.values)
        {
            if std::mem::take(touched) {
                *known = if has_the_board { values[0] } else { *known };
                *values = [*known; BATCH];
            }
        }
    }
}

impl<S: Simd> Rater<S> for Deep<S> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        // The sums catch up now, and the neurons with the first batch.
        self.levels.sums.catch_up(&afterstates[0]);
        let touched = self.levels.touched();
        self.direct = self.direct.wrapping_add(touched.direct);
        for chunk in touched.chunks() {
            self.levels.sums.known[chunk] = self.levels.sums.after_changes(chunk, 0);
            self.touched[chunk] = true;
        }
        self.members.push(None);
        for (vector, afterstates) in afterstates.iter().enumerate() {
            let differing = self.levels.sums.differing(simd, afterstates);
            for lane in set_bits(afterstates.legal().to_bitmask()) {
                if self.members.len() == BATCH {
                    self.rate_batch(simd, ratings);
                }
                self.levels.sums.list_changes(lane, differing[lane]);
                self.enlist((vector, lane));
            }
        }
        self.rate_batch(simd, ratings);
    }
}
