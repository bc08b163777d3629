//! Evaluators for raw inputs, which keep running sums and add only the cells that change.
//!
//! The sums are integers, with weights rounded to multiples of 2⁻¹⁶. So they are exact, and an
//! afterstate's rating does not depend on the moves that led to it.

mod sparse;
mod wide;

use fearless_simd::prelude::*;
use neatris_shared::rules::{MAX_HEIGHT, WIDTH};
use neatris_shared::{Arithmetic, Network};

use super::Rater;
use super::dense::Dense;

const GRID: f32 = 65_536.0;
const ROWS: usize = MAX_HEIGHT as usize;
const PLANE: usize = WIDTH * ROWS;

pub(crate) fn rater<S: Simd>(
    simd: S,
    network: &Network,
    arithmetic: Arithmetic,
) -> Box<dyn Rater<S>> {
    match Dense::new(network) {
        Some(dense) => Box::new(wide::Wide::new(simd, &dense, arithmetic.one())),
        None => Box::new(sparse::Sparse::new(simd, network, arithmetic.one())),
    }
}

#[derive(Clone, Copy)]
struct Cell {
    is_hole: bool,
    x: usize,
    y: usize,
}

impl Cell {
    #[inline(always)]
    fn of_input(input: usize) -> Self {
        Self { is_hole: input >= PLANE, x: input % WIDTH, y: ROWS - 1 - input % PLANE / WIDTH }
    }

    /// Its value when it is lit.
    #[inline(always)]
    fn sign(self) -> f32 {
        if self.is_hole { -1.0 } else { 1.0 }
    }
}
