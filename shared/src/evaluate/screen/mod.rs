//! Evaluators for raw inputs, which keep running sums and add only the cells that change.
//!
//! The sums are integers, with weights rounded to multiples of 2⁻¹⁶. So they are exact, and an
//! afterstate's rating does not depend on the moves that led to it.

mod by_cell;
pub(super) mod deep;
mod direct;
mod envelope;
mod layout;
mod levels;
mod links;
mod local;
mod sparse;
pub(crate) mod summed;
mod sums;
mod totals;
mod wide;
mod windows;

use fearless_simd::prelude::*;

use crate::game::afterstates::height;
use crate::inputs::raw::{ScreenCell, WORDS};
pub(super) use {layout::Layout, local::Local, sparse::Sparse, wide::Wide, windows::Windows};

const GRID: f32 = 65_536.0;

/// What a lit cell adds through this weight, in units of the grid.
#[inline(always)]
fn weight_on_grid(cell: ScreenCell, weight: f32) -> i32 {
    (weight * cell.sign() * GRID).round_ties_even() as i32
}

/// A bit for each row in which an afterstate differs from the known board.
#[inline(always)]
fn differing_rows<S: Simd>(words: &[S::u32s; WORDS], known: &[u32; WORDS]) -> S::u32s {
    let mut rows = S::u32s::splat(words[0].token(), 0);
    for (&word, &known) in words.iter().zip(known) {
        rows |= word ^ known;
    }
    rows
}

/// The lowest of these rows, and the one above the highest. With no rows, they are −1 and 0.
#[inline(always)]
fn span<S: Simd>(rows: S::u32s) -> [S::i32s; 2] {
    [lowest::<S>(rows), height::<S>(rows)]
}

/// The position of the lowest bit that is set, or −1.
#[inline(always)]
fn lowest<S: Simd>(bits: S::u32s) -> S::i32s {
    height::<S>(bits & !(bits - 1)) - 1
}
