//! Which afterstate the player takes.

use fearless_simd::prelude::*;
use neatris_shared::random::mix;

use super::afterstates::set_bits;
use super::{Afterstates, Board};

/// Passes over the afterstates that no piece could enter, unless all are such.
#[inline(always)]
pub(super) fn pass_over_losses<S: Simd>(afterstates: &mut [Afterstates<S>]) {
    let mut survivable = false;
    for vector in afterstates.iter() {
        survivable = survivable || vector.enterable().any_true();
    }
    if survivable {
        for vector in afterstates {
            vector.make_illegal(!vector.enterable());
        }
    }
}

/// Lists the legal afterstates with the highest rating, as (vector, lane), and returns that rating.
#[inline(always)]
pub(super) fn best<S: Simd>(
    simd: S,
    afterstates: &[Afterstates<S>],
    ratings: &mut [S::f32s],
    limit: f32,
    tied: &mut Vec<(usize, usize)>,
) -> f32 {
    let worst = S::f32s::splat(simd, f32::NEG_INFINITY);
    let mut highest = worst;
    for (vector, ratings) in afterstates.iter().zip(ratings.iter_mut()) {
        *ratings =
            vector.legal().select(neatris_shared::maths::clamp(*ratings, -limit, limit), worst);
        highest = highest.max(*ratings);
    }
    // Adding 0 turns −0, which CPUs order differently, into 0.
    let highest = highest.reduce_max() + 0.0;
    tied.clear();
    if highest == f32::NEG_INFINITY {
        return highest;
    }
    // One word for many vectors spares a guess at which of them holds the best.
    let lanes = S::f32s::LEN;
    for (word, ratings) in ratings.chunks(64 / lanes).enumerate() {
        let mut bits = 0;
        for (vector, ratings) in ratings.iter().enumerate() {
            bits |= ratings.simd_eq(highest).to_bitmask() << (vector * lanes);
        }
        for bit in set_bits(bits) {
            tied.push(((64 * word + bit) / lanes, bit % lanes));
        }
    }
    highest
}

/// A tie goes to the lowest ticket. A ticket depends on the afterstate and not on its place in any
/// list, and an afterstate reached in two ways has only one.
#[inline(always)]
pub(super) fn ticket(draw: u64, board: &Board) -> u64 {
    let mut ticket = draw;
    for columns in board.columns.chunks(3) {
        ticket =
            mix(ticket ^ columns.iter().fold(0, |word, &column| word << 20 | u64::from(column)));
    }
    ticket
}
