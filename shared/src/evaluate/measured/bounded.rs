//! A small dense network on small inputs, run only on the afterstates that could be the best.
//!
//! One placement moves the inputs very little. So the network's tangent at the last best afterstate
//! estimates every rating, and Taylor's theorem bounds the error. The network itself then runs on
//! the best estimate, and on any other afterstate whose bound reaches that rating: usually none.
//! The choice is exactly that of rating them all.
//!
//! With inputs that differ by Δ, hidden sum j moves by dⱼ = Σᵢ wᵢⱼΔᵢ, and the rating leaves its
//! tangent by at most c Σⱼ |vⱼ| dⱼ², where c = max |tanh″| / 2. By Minkowski's inequality that is at
//! most (Σᵢ rᵢ|Δᵢ|)², with rᵢ² = c Σⱼ |vⱼ| wᵢⱼ². The paper's tanh on input i bends too: it is concave,
//! so where the rating's slope gᵢ is negative, that adds up to c|gᵢ|Δᵢ².

use std::marker::PhantomData;

use crate::{Arithmetic, maths};
use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::evaluate::contest::Contest;
use crate::evaluate::dense::{CHUNK, Dense};
use crate::evaluate::graph::with_tile_length;
use crate::evaluate::rater::Rater;
use crate::game::Afterstates;
use crate::inputs::{Measure, Squash, TILE, Tile, measure_tile};

/// The most inputs, and the most lanes.
pub(super) const SIZE: usize = 2 * CHUNK;
/// c above is 0.3849. The rest covers the error in tanh's slope.
const CURVATURE: f32 = 0.39;
/// Per unit of weight: more than twice the errors of `maths::tanh` and of `tanh_of_unit`, to cover
/// rounding the sums.
const NEURON_SLACK: f32 = 1e-4;
const INPUT_SLACK: f32 = 3e-5;

/// Vectors that are bounded side by side. With more, AVX2 runs out of registers.
const GROUP: usize = 3;

/// One value per input, or one per lane.
type TwoChunks<S> = [f32x16<S>; 2];

/// The network at one afterstate.
#[derive(Clone, Copy)]
struct RatedPoint<S: Simd> {
    /// As measured, and as the network takes them.
    measured: TwoChunks<S>,
    inputs: TwoChunks<S>,
    hidden: TwoChunks<S>,
    rating: f32,
}

pub(super) struct Bounded<S: Simd, M> {
    arithmetic: Arithmetic,
    by_input: [TwoChunks<S>; SIZE],
    by_lane: [TwoChunks<S>; SIZE],
    biases: TwoChunks<S>,
    outputs: TwoChunks<S>,
    /// 1 in lane 0, which passes to the output as it is.
    direct: f32x16<S>,
    /// rᵢ above.
    reaches: [f32; SIZE],
    slack: f32,
    anchor: RatedPoint<S>,
    /// For each tile of the piece's afterstates.
    measured: Vec<[Tile<S>; SIZE]>,
    contest: Contest,
    set: PhantomData<M>,
}

impl<S: Simd, M: Measure> Bounded<S, M> {
    const INPUTS: usize = M::DESCRIPTION.count();

    #[simd]
    pub fn new(simd: S, dense: &Dense, arithmetic: Arithmetic) -> Self {
        let mut weights = [[0.0; SIZE]; SIZE];
        let mut reaches = [0.0; SIZE];
        let biased =
            dense.outputs.iter().zip(&dense.biases).map(|(v, bias)| v.abs() * (1.0 + bias.abs()));
        let mut slack = NEURON_SLACK * (biased.sum::<f32>() + dense.biases[0].abs());
        for (input, weights) in weights.iter_mut().enumerate().take(Self::INPUTS) {
            dense.weights_from(input, weights);
            let paths = || weights.iter().zip(&dense.outputs);
            let steepest = weights[0].abs() + paths().map(|(w, v)| (w * v).abs()).sum::<f32>();
            let bend = paths().map(|(w, v)| w * w * v.abs()).sum::<f32>();
            reaches[input] = (CURVATURE * bend).sqrt();
            slack += INPUT_SLACK * steepest;
        }
        let lanes =
            |values: &[f32]| two_chunks(simd, |lane| values.get(lane).copied().unwrap_or(0.0));
        let zeros = lanes(&[]);
        let mut rater = Self {
            arithmetic,
            by_input: std::array::from_fn(|input| lanes(&weights[input])),
            by_lane: std::array::from_fn(|lane| two_chunks(simd, |input| weights[input][lane])),
            biases: lanes(&dense.biases),
            outputs: lanes(&dense.outputs),
            direct: lanes(&[1.0])[0],
            reaches,
            slack,
            anchor: RatedPoint { measured: zeros, inputs: zeros, hidden: zeros, rating: 0.0 },
            measured: Vec::new(),
            contest: Contest::new(arithmetic),
            set: PhantomData,
        };
        rater.anchor = rater.run(zeros);
        rater
    }

    #[inline(always)]
    fn run(&self, measured: TwoChunks<S>) -> RatedPoint<S> {
        let inputs = match self.arithmetic {
            Arithmetic::Plain => measured,
            Arithmetic::Paper => {
                [maths::tanh_of_unit(measured[0]), maths::tanh_of_unit(measured[1])]
            }
        };
        let sums = add_product(self.biases, &inputs, &self.by_input);
        let hidden = [maths::tanh(sums[0]), maths::tanh(sums[1])];
        let shares = hidden[0].mul_add_precise(self.outputs[0], sums[0] * self.direct);
        RatedPoint {
            measured,
            inputs,
            hidden,
            rating: hidden[1].mul_add_precise(self.outputs[1], shares).reduce_sum(),
        }
    }

    #[inline(always)]
    fn run_on(&self, simd: S, (vector, lane): (usize, usize)) -> RatedPoint<S> {
        let tile = &self.measured[vector / TILE];
        let [low, high] = two_chunks(simd, |input| tile[input][vector % TILE][lane % S::f32s::LEN]);
        // None is negative. But with no vector operation here, the compiler may keep all 32 apart.
        self.run([low.abs(), high.abs()])
    }

    /// The rating's slope in each measurement at the anchor, and the most that it can bend upward.
    #[inline(always)]
    fn tangent(&self, simd: S) -> [TwoChunks<S>; 2] {
        let tanh_slope = |tanh: f32x16<S>| (-tanh).mul_add_precise(tanh, 1.0);
        let RatedPoint { inputs, hidden, .. } = self.anchor;
        let by_lane = [
            tanh_slope(hidden[0]) * self.outputs[0] + self.direct,
            tanh_slope(hidden[1]) * self.outputs[1],
        ];
        let slopes = add_product([f32x16::splat(simd, 0.0); 2], &by_lane, &self.by_lane);
        match self.arithmetic {
            Arithmetic::Plain => [slopes, [f32x16::splat(simd, 0.0); 2]],
            Arithmetic::Paper => [
                [slopes[0] * tanh_slope(inputs[0]), slopes[1] * tanh_slope(inputs[1])],
                [(slopes[0] * -CURVATURE).max(0.0), (slopes[1] * -CURVATURE).max(0.0)],
            ],
        }
    }

    #[simd]
    fn measure(&mut self, simd: S, afterstates: &[Afterstates<S>]) {
        for (tile, afterstates) in afterstates.chunks(TILE).enumerate() {
            if tile == self.measured.len() {
                self.measured.push([[S::f32s::splat(simd, 0.0); TILE]; SIZE]);
            }
            measure_tile::<S, M>(simd, afterstates, &mut self.measured[tile], Squash::Nothing);
        }
    }

    #[inline(always)]
    fn bound_all(&self, simd: S, tangent: &[TwoChunks<S>; 2], bounds: &mut [S::f32s]) {
        for (tile, bounds) in self.measured.iter().zip(bounds.chunks_mut(TILE)) {
            for (group, bounds) in bounds.chunks_mut(GROUP).enumerate() {
                let first = group * GROUP;
                with_tile_length!(
                    bounds.len(), N => self.bound::<N>(simd, tile, first, tangent, bounds); 1, 2, 3
                );
            }
        }
    }

    /// The best of them becomes the anchor.
    #[inline(always)]
    fn run_on_the_best(
        &mut self,
        simd: S,
        afterstates: &[Afterstates<S>],
        ratings: &mut [S::f32s],
        to_beat: f32,
    ) {
        let mut best = f32::MIN;
        let mut contest = std::mem::take(&mut self.contest);
        contest.settle(
            simd,
            afterstates,
            ratings,
            to_beat,
            #[inline(always)]
            |slot, _| {
                let point = self.run_on(simd, slot);
                if point.rating > best {
                    best = point.rating;
                    self.anchor = point;
                }
                point.rating
            },
        );
        self.contest = contest;
    }

    /// Upper bounds for the ratings of `N` of a tile's vectors, from `first` on.
    #[inline(always)]
    fn bound<const N: usize>(
        &self,
        simd: S,
        tile: &[Tile<S>; SIZE],
        first: usize,
        [slopes, bends]: &[TwoChunks<S>; 2],
        bounds: &mut [S::f32s],
    ) {
        let mut estimates = [S::f32s::splat(simd, self.anchor.rating + self.slack); N];
        let mut distances = [S::f32s::splat(simd, 0.0); N];
        let (anchor, slopes, bends) =
            (elements(&self.anchor.measured), elements(slopes), elements(bends));
        for (input, values) in tile.iter().enumerate().take(Self::INPUTS) {
            let values = &values[first..first + N];
            let before = anchor.as_flattened()[input];
            let slope = S::f32s::splat(simd, slopes.as_flattened()[input]);
            let bend = bends.as_flattened()[input];
            for vector in 0..N {
                let change = values[vector] - before;
                let slope = change.mul_add_precise(bend, slope);
                estimates[vector] = change.mul_add_precise(slope, estimates[vector]);
                distances[vector] =
                    change.abs().mul_add_precise(self.reaches[input], distances[vector]);
            }
        }
        for ((bound, estimate), distance) in bounds.iter_mut().zip(estimates).zip(distances) {
            *bound = distance.mul_add_precise(distance, estimate);
        }
    }
}

impl<S: Simd, M: Measure> Rater<S> for Bounded<S, M> {
    #[simd]
    fn rate(&mut self, simd: S, afterstates: &[Afterstates<S>], ratings: &mut [S::f32s]) {
        let tangent = self.tangent(simd);
        self.measure(simd, afterstates);
        self.bound_all(simd, &tangent, ratings);
        self.run_on_the_best(simd, afterstates, ratings, f32::MIN);
    }

    /// The last best afterstate may be four placements away, which would make the bounds loose. So
    /// the tangent is taken at the board itself.
    #[simd]
    fn rate_against(
        &mut self,
        simd: S,
        afterstates: &[Afterstates<S>],
        ratings: &mut [S::f32s],
        to_beat: f32,
    ) {
        self.measure(simd, afterstates);
        self.anchor = self.run_on(simd, (0, 0));
        let tangent = self.tangent(simd);
        self.bound_all(simd, &tangent, ratings);
        self.run_on_the_best(simd, afterstates, ratings, to_beat);
    }
}

#[inline(always)]
fn two_chunks<S: Simd>(simd: S, value: impl Fn(usize) -> f32) -> TwoChunks<S> {
    [f32x16::from_fn(simd, &value), f32x16::from_fn(simd, |index| value(CHUNK + index))]
}

#[inline(always)]
fn elements<S: Simd>([low, high]: &TwoChunks<S>) -> [[f32; CHUNK]; 2] {
    [low.to_array(), high.to_array()]
}

/// `start` + `vector` × `matrix`, in two halves that a CPU can work on at once.
#[inline(always)]
fn add_product<S: Simd>(
    start: TwoChunks<S>,
    vector: &TwoChunks<S>,
    matrix: &[TwoChunks<S>; SIZE],
) -> TwoChunks<S> {
    // Read from memory, each element is broadcast for nothing; from registers it would be shuffled.
    let vector = std::hint::black_box(vector);
    let mut halves = [start, [f32x16::splat(start[0].token(), 0.0); 2]];
    for index in 0..CHUNK {
        for (half, sums) in halves.iter_mut().enumerate() {
            for (sum, weights) in sums.iter_mut().zip(&matrix[half * CHUNK + index]) {
                *sum = weights.mul_add_precise(vector[half][index], *sum);
            }
        }
    }
    [halves[0][0] + halves[1][0], halves[0][1] + halves[1][1]]
}
