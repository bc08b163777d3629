//! For the paper's substrate, whose one layer of hidden neurons each read every cell.
//!
//! Only the afterstates that an [`Envelope`] cannot rule out are rated.

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::GRID;
use super::by_cell::ByCell;
use super::envelope::Envelope;
use super::sums::{Sums, on_grid};
use crate::evaluate::contest::Contest;
use crate::evaluate::dense::{CHUNK, Dense};
use crate::evaluate::rater::Rater;
use crate::game::afterstates::{Afterstates, set_bits};
use crate::inputs::raw::{CELLS, ScreenCell, WORDS};
use crate::maths::{self, TANH_REACH};
use crate::{Activation, Arithmetic};

pub(in crate::evaluate) struct Wide<S: Simd> {
    sums: Sums<S>,
    outputs: Vec<f32x16<S>>,
    activation: Activation,
    /// The integer sum beyond which tanh is flat.
    reach: i32,
    scratch: Vec<i32x16<S>>,
    /// Without one, every afterstate is rated.
    envelope: Option<Envelope<S>>,
    contest: Contest,
}

impl<S: Simd> Wide<S> {
    #[simd]
    pub fn new(simd: S, dense: &Dense, arithmetic: Arithmetic) -> Self {
        let mut weights = ByCell::zeros(simd, WORDS, dense.lanes() / CHUNK);
        let mut lanes = vec![0.0; dense.lanes()];
        for input in 0..CELLS {
            let cell = ScreenCell::of_input(input);
            dense.weights_from(input, &mut lanes);
            for (chunk, lanes) in weights.of_mut(cell).iter_mut().zip(lanes.as_chunks::<CHUNK>().0)
            {
                *chunk = on_grid(simd, lanes, cell.sign() * GRID);
            }
        }
        let sums = Sums::new(simd, weights, &dense.biases, arithmetic.one());
        let outputs: Vec<_> =
            dense.outputs.chunks(CHUNK).map(|lanes| f32x16::from_slice(simd, lanes)).collect();
        Self {
            envelope: dense
                .activation()
                .is_tanh()
                .then(|| Envelope::new(simd, &sums, &outputs))
                .flatten(),
            contest: Contest::new(arithmetic),
            outputs,
            activation: dense.activation(),
            reach: (TANH_REACH / sums.scale()) as i32,
            scratch: sums.known().to_vec(),
            sums,
        }
    }

    /// Rates the afterstate that `sums` has selected.
    #[inline(always)]
    fn rate_selected(&mut self, simd: S) -> f32 {
        match self.sums.count_changes() {
            (..=4, 0) => self.finish::<4>(simd, self.sums.known()),
            (..=6, 0) => self.finish::<6>(simd, self.sums.known()),
            (..=8, 0) => self.finish::<8>(simd, self.sums.known()),
            _ => {
                self.scratch.copy_from_slice(self.sums.known());
                self.sums.add_changes(8, 0, &mut self.scratch, |sum| sum);
                self.finish::<8>(simd, &self.scratch)
            }
        }
    }

    /// Adds the first `LIT` lit cells to `start`, and rates the sums. In one loop, the weights
    /// arrive from the cache while the chunk before is being squashed.
    #[simd]
    fn finish<const LIT: usize>(&self, simd: S, start: &[i32x16<S>]) -> f32 {
        let scale = self.sums.scale();
        let cells = self.sums.first_lit::<LIT>();
        // With one length for all, the loop has no bounds to check.
        let chunks = self.sums.known().len();
        let start = &start[..chunks];
        let outputs = &self.outputs[..chunks];
        let mut shares = f32x16::splat(simd, 0.0);
        for chunk in 0..chunks {
            let mut sums = start[chunk];
            for weights in cells {
                sums += weights[chunk];
            }
            let values = if self.activation.is_tanh() {
                let sums = sums.max(-self.reach).min(self.reach);
                maths::tanh_within_reach(sums.to_float::<f32x16<S>>() * scale)
            } else {
                self.activation.of(sums.to_float::<f32x16<S>>() * scale)
            };
            shares = values.mul_add_precise(outputs[chunk], shares);
        }
        let direct = cells.iter().fold(start[0][0], |sum, weights| sum.wrapping_add(weights[0][0]));
        shares.reduce_sum() + direct as f32 * scale
    }
}

impl<S: Simd> Rater<S> for Wide<S> {
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        self.rate_against(simd, afterstates, ratings, f32::MIN);
    }

    #[simd]
    fn rate_against(
        &mut self,
        simd: S,
        afterstates: &[Afterstates<S>],
        ratings: &mut [S::f32s],
        to_beat: f32,
    ) {
        self.sums.move_to(&afterstates[0], |_| 0..self.outputs.len());
        match &mut self.envelope {
            Some(envelope) => envelope.bound(simd, &self.sums, afterstates, ratings),
            None => ratings.fill(S::f32s::splat(simd, f32::MAX)),
        }
        for (afterstates, ratings) in afterstates.iter().zip(&mut *ratings) {
            let unbounded = (afterstates.legal() & ratings.simd_eq(f32::MAX)).to_bitmask();
            if unbounded != 0 {
                let compared = self.sums.compare(simd, afterstates);
                for lane in set_bits(unbounded) {
                    self.sums.select(&compared, lane);
                    ratings[lane] = self.rate_selected(simd);
                }
            }
        }
        if self.envelope.is_none() {
            return;
        }
        let mut contest = std::mem::take(&mut self.contest);
        contest.settle(
            simd,
            afterstates,
            ratings,
            to_beat,
            #[inline(always)]
            |(vector, lane), bound| {
                if afterstates[vector].cleared[lane] != 0 {
                    return bound;
                }
                let compared = self.sums.compare(simd, &afterstates[vector]);
                self.sums.select(&compared, lane);
                self.rate_selected(simd)
            },
        );
        self.contest = contest;
    }
}
