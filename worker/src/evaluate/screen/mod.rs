//! Evaluators for raw inputs, which keep running sums and add only the cells that change.
//!
//! The sums are integers, with weights rounded to multiples of 2⁻¹⁶. So they are exact, and an
//! afterstate's rating does not depend on the moves that led to it.

mod deep;
mod levels;
mod local;
mod sparse;
mod sums;
mod wide;
mod windows;

use fearless_simd::prelude::*;
use neatris_shared::rules::{MAX_HEIGHT, WIDTH};
use neatris_shared::{Arithmetic, Network};

use super::Rater;
use super::dense::Dense;
use crate::game::afterstates::{Afterstates, holes};
use levels::Levels;
pub(super) use windows::Windows;

const GRID: f32 = 65_536.0;
const ROWS: usize = MAX_HEIGHT as usize;
const PLANE: usize = WIDTH * ROWS;
/// The ten columns of blocks, then the ten of holes.
const WORDS: usize = 2 * WIDTH;

pub(crate) fn rater<S: Simd>(
    simd: S,
    network: &Network,
    arithmetic: Arithmetic,
) -> Box<dyn Rater<S>> {
    let lit = arithmetic.one();
    if let Some(dense) = Dense::new(network) {
        return Box::new(wide::Wide::new(simd, &dense, lit));
    }
    if Dense::layers(network).is_some() || !Levels::<S>::suits(network) {
        return Box::new(sparse::Sparse::new(simd, network, lit));
    }
    let levels = Levels::new(simd, network, lit);
    if levels.links.iter().all(Vec::is_empty) {
        Box::new(local::Local::new(simd, levels))
    } else {
        Box::new(deep::Deep::new(simd, levels))
    }
}

#[inline(always)]
fn words<S: Simd>(afterstates: &Afterstates<S>, words: &mut [S::u32s; WORDS]) {
    for (x, &column) in afterstates.columns.iter().enumerate() {
        (words[x], words[WIDTH + x]) = (column, holes::<S>(column));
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

    #[inline(always)]
    fn word(self) -> usize {
        usize::from(self.is_hole) * WIDTH + self.x
    }

    /// Its value when it is lit.
    #[inline(always)]
    fn sign(self) -> f32 {
        if self.is_hole { -1.0 } else { 1.0 }
    }
}
