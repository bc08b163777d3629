//! For one level of hidden neurons, such as a convolutional one: only the chunks that a placement
//! touches are worked out again.

use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;
use neatris_shared::maths::tanh;

use super::levels::Levels;
use crate::evaluate::Rater;
use crate::game::afterstates::{Afterstates, set_bits};

pub(super) struct Local<S: Simd> {
    levels: Levels<S>,
    /// For the known board: each chunk's shares, their total, and the output's own sum of the cells.
    shares: Vec<i32x16<S>>,
    total: i32x16<S>,
    direct: i32,
}

impl<S: Simd> Local<S> {
    #[simd]
    pub fn new(simd: S, levels: Levels<S>) -> Self {
        let zero = i32x16::splat(simd, 0);
        let chunks = levels.sums.known.len();
        let mut local = Self { levels, shares: vec![zero; chunks], total: zero, direct: 0 };
        for chunk in 0..chunks {
            local.adopt_changes(chunk);
        }
        local
    }

    #[inline(always)]
    fn shares_at(&self, chunk: usize, sums: i32x16<S>) -> i32x16<S> {
        self.levels.shares(chunk, tanh(self.levels.real(sums)))
    }

    #[inline(always)]
    fn adopt_changes(&mut self, chunk: usize) {
        let sums = self.levels.sums.after_changes(chunk, 0);
        let shares = self.shares_at(chunk, sums);
        self.total += shares - self.shares[chunk];
        (self.levels.sums.known[chunk], self.shares[chunk]) = (sums, shares);
    }

    #[inline(always)]
    fn rate_changes(&self) -> f32 {
        let (touched, mut total) = (self.levels.touched(), self.total);
        for chunk in touched.chunks() {
            total += self.shares_at(chunk, self.levels.sums.after_changes(chunk, 0))
                - self.shares[chunk];
        }
        self.levels.rating(total, self.direct.wrapping_add(touched.direct))
    }
}

impl<S: Simd> Rater<S> for Local<S> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        self.levels.sums.catch_up(&afterstates[0]);
        let touched = self.levels.touched();
        self.direct = self.direct.wrapping_add(touched.direct);
        for chunk in touched.chunks() {
            self.adopt_changes(chunk);
        }
        for (afterstates, ratings) in afterstates.iter().zip(ratings) {
            let differing = self.levels.sums.differing(simd, afterstates);
            for lane in set_bits(afterstates.legal().to_bitmask()) {
                self.levels.sums.list_changes(lane, differing[lane]);
                ratings[lane] = self.rate_changes();
            }
        }
    }
}
