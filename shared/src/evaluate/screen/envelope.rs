//! Upper bounds for the ratings of a dense tanh layer on the screen, in 16 bits.
//!
//! Each neuron is mirrored so that its weight into the output is positive. A staircase that lies
//! above tanh then bounds the rating. Most neurons are far out on one of tanh's flat ends, where the
//! staircase is tight, so the bounds rule out all but one or two afterstates.

use fearless_simd::{f32x16, i16x32, i32x16, prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::sums::Sums;
use super::totals::{self, Places, Totals};
use crate::game::afterstates::{Afterstates, set_bits};
use crate::inputs::raw::ScreenCell;
use crate::kernels::ROWS;
use crate::rules::WIDTH;

/// The staircase's steps. They are an eighth wide or more, and the first ends where tanh is within
/// half of `SLACK` of −1. Their heights go from 0, for −1, to 255.
const STEPS: i16 = 64;
const FIRST_STEP_ENDS: f32 = -5.0;
const STEP_WIDTH: f32 = 0.125;
/// Per unit of weight into the output. It also covers the error of `maths::tanh`, and of rounding.
const SLACK: f32 = 2e-4;
const SLACK_OF_A_FLOAT: f32 = 1e-6;
/// A placement that clears no row changes no more cells than this.
const MOST_CHANGES: i32 = 62;
/// The known sums are clamped to this, which leaves them beyond the staircase after any placement,
/// and within 16 bits.
const REACH: i32 = 18_000;
const LARGEST_CHANGE: i32 = i16::MAX as i32 - REACH - 16;
/// The most that is lost by rounding down a known sum and the eight totals that are added.
const ROUNDING: i32 = 9;
/// With more lanes, the weighted steps could overflow. With coarser sums, the bounds are too loose.
const MAX_LANES: usize = 4_096;
const MAX_SHIFT: u32 = 11;
const LARGEST_OUTPUT: f32 = 16_000.0;

/// 32 neurons.
#[derive(Clone)]
struct Chunk<S: Simd> {
    /// They wrap around.
    totals: Totals<i16x32<S>>,
    /// The known board's sums, measured from the foot of the staircase.
    known: i16x32<S>,
    outputs: i16x32<S>,
}

pub(super) struct Envelope<S: Simd> {
    chunks: Vec<Chunk<S>>,
    /// The output's own, exactly.
    direct: Totals<i32>,
    /// 1 or −1, for each 16 neurons.
    signs: Vec<i32x16<S>>,
    /// From the evaluator's sums to these, and from these to steps.
    shift: u32,
    step_shift: u32,
    foot: i32,
    staircase: u8x64<S>,
    /// From the weighted steps to a rating.
    unit: f32,
    offset: f32,
}

impl<S: Simd> Envelope<S> {
    /// None if the network is too large, or its weights are.
    #[simd]
    pub fn new(simd: S, sums: &Sums<S>, outputs: &[f32x16<S>]) -> Option<Self> {
        let zero = i32x16::splat(simd, 0);
        let mut largest = zero;
        for heaviest in sums.weights().heaviest() {
            largest = largest.max(heaviest);
        }
        let shift = (8..=MAX_SHIFT)
            .find(|shift| ((largest.reduce_max() >> shift) + 1) * MOST_CHANGES < LARGEST_CHANGE)?;
        if 16 * outputs.len() > MAX_LANES {
            return None;
        }

        let mut signs = Vec::new();
        let mut sizes = Vec::new();
        for outputs in outputs {
            signs.push(outputs.simd_lt(0.0).select(zero - 1, zero + 1));
            sizes.extend(outputs.abs().to_array());
        }
        let scale = LARGEST_OUTPUT / sizes.iter().fold(1e-9, |largest, &size| size.max(largest));
        let mut whole: Vec<_> = sizes.iter().map(|size| (size * scale).ceil() as i16).collect();
        whole.resize(whole.len().next_multiple_of(32), 0);

        let unit = sums.scale() * (1 << shift) as f32;
        let step_shift = (STEP_WIDTH / unit).log2().ceil() as u32;
        let foot = (FIRST_STEP_ENDS / unit) as i32 - (1 << step_shift);
        let staircase = u8x64::from_fn(simd, |step| {
            let end = (foot + ((step as i32 + 1) << step_shift)) as f32 * unit;
            let is_last = step + 1 == STEPS as usize;
            if is_last {
                u8::MAX
            } else {
                ((libm::tanhf(end) + 1.0 - SLACK / 2.0) * 127.5).ceil() as u8
            }
        });

        let blank = i16x32::splat(simd, 0);
        let mut chunks =
            vec![Chunk { totals: [[blank; _]; _], known: blank, outputs: blank }; whole.len() / 32];
        for (chunk, lanes) in chunks.iter_mut().zip(whole.chunks(32)) {
            chunk.outputs = i16x32::from_slice(simd, lanes);
        }
        let mut envelope = Self {
            chunks,
            direct: [[0; _]; _],
            signs,
            shift,
            step_shift,
            foot,
            staircase,
            unit: 1.0 / (127.5 * scale),
            offset: (SLACK - 1.0) * sizes.iter().sum::<f32>(),
        };
        envelope.add_up_columns(simd, sums);
        Some(envelope)
    }

    #[inline(always)]
    fn add_up_columns(&mut self, simd: S, sums: &Sums<S>) {
        let zero = i32x16::splat(simd, 0);
        for (index, (chunk, signs)) in self.chunks.iter_mut().zip(self.signs.chunks(2)).enumerate()
        {
            for x in 0..WIDTH {
                let mut blocks = [zero; 2];
                let mut holes = [zero; 2];
                for y in 0..ROWS {
                    let weights =
                        |is_hole| &sums.weights().of(ScreenCell { is_hole, x, y })[2 * index..];
                    for half in 0..2 {
                        let Some(&sign) = signs.get(half) else { break };
                        blocks[half] += weights(false)[half] * sign;
                        holes[half] += weights(true)[half] * sign;
                    }
                    let place = totals::place(x, y + 1);
                    let between = [holes[0] - blocks[0], holes[1] - blocks[1]];
                    for (table, [low, high]) in [blocks, between, holes].into_iter().enumerate() {
                        chunk.totals[table][place] = (low >> self.shift).narrow(high >> self.shift);
                        if index == 0 {
                            self.direct[table][place] = low[0];
                        }
                    }
                }
            }
        }
    }

    /// For the afterstates of the board that `sums` knows. A move that clears a row gets `f32::MAX`.
    #[simd]
    pub fn bound(
        &mut self,
        simd: S,
        sums: &Sums<S>,
        afterstates: &[Afterstates<S>],
        bounds: &mut [S::f32s],
    ) {
        let known = sums.known().chunks(2).zip(self.signs.chunks(2));
        for (chunk, (sums, signs)) in self.chunks.iter_mut().zip(known) {
            let mut halves = [i32x16::splat(simd, 0); 2];
            for (half, (&sums, &sign)) in halves.iter_mut().zip(sums.iter().zip(signs)) {
                *half =
                    (((sums * sign) >> self.shift) + (ROUNDING - self.foot)).max(-REACH).min(REACH);
            }
            chunk.known = halves[0].narrow(halves[1]);
        }
        let heights = totals::heights(simd, &afterstates[0].board(0));

        for (afterstates, bounds) in afterstates.iter().zip(bounds) {
            let places = Places::new(simd, afterstates, heights);
            let is_plain = afterstates.cleared.simd_eq(0);
            let mut weighted = S::f32s::splat(simd, 0.0);
            let mut direct = S::i32s::splat(simd, 0);
            for lane in set_bits((afterstates.legal() & is_plain).to_bitmask()) {
                let lane = lane % S::u32s::LEN;
                let places = places.of(lane);
                (weighted[lane], direct[lane]) = match afterstates.piece_cells()[lane] {
                    ..0x10 => self.add_up::<1>(simd, places),
                    0x10..0x100 => self.add_up::<2>(simd, places),
                    0x100..0x1000 => self.add_up::<3>(simd, places),
                    _ => self.add_up::<4>(simd, places),
                };
            }
            let direct = (direct + sums.known()[0][0]).to_float::<S::f32s>() * sums.scale();
            let bound =
                weighted * self.unit + self.offset + direct + direct.abs() * SLACK_OF_A_FLOAT;
            *bounds = is_plain.select(bound, S::f32s::splat(simd, f32::MAX));
        }
    }

    /// One afterstate's steps, times their weights, and what it adds to the output's own sum.
    #[inline(always)]
    fn add_up<const COLUMNS: usize>(&self, simd: S, columns: [[u8; 3]; 4]) -> (f32, i32) {
        let mut direct = 0i32;
        for places in &columns[..COLUMNS] {
            let total = |table: usize| self.direct[table][usize::from(places[table])];
            direct = direct.wrapping_add(total(0) + total(1) - total(2));
        }
        let mut weighted = i32x16::splat(simd, 0);
        for chunk in &self.chunks {
            let mut sums = chunk.known;
            for places in &columns[..COLUMNS] {
                let total = |table: usize| &chunk.totals[table][usize::from(places[table])];
                sums += *total(0) + *total(1) - *total(2);
            }
            // The high bytes pick the first step, whose height is 0.
            let steps = (sums >> self.step_shift).max(0).min(STEPS - 1);
            let heights: i16x32<S> = self.staircase.swizzle_dyn(steps.to_bytes()).bitcast();
            weighted += heights.pairwise_dot_product(chunk.outputs);
        }
        (weighted.to_float::<f32x16<S>>().reduce_sum(), direct)
    }
}
