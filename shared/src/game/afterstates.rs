//! Afterstates, one per vector lane.

use crate::rules::WIDTH;
use fearless_simd::prelude::*;

pub use super::bits::set_bits;
use super::shape::{ENTRY_COLUMN, Entrances};
use super::{Board, Move, Placement};

/// One vector of afterstates. A piece has a few of these, and the first lane of the first is the
/// board before the move, which cannot be chosen.
#[derive(Clone, Copy)]
pub struct Afterstates<S: Simd> {
    /// As in [`Board`], after full rows have vanished.
    pub columns: [S::u32s; WIDTH],
    /// The rows that vanished.
    pub cleared: S::u32s,
    /// The board's height.
    pub height: u32,
    placements: S::u32s,
    /// In a search over two pieces: the first one's placement, and the rows that it cleared.
    earlier: Option<(Placement, u32)>,
}

/// Where a piece locked, in each lane.
#[derive(Clone, Copy)]
pub struct Placed<S: Simd> {
    /// As [`Afterstates::piece_cells`], [`Afterstates::piece_bottom`] and [`Afterstates::cleared`].
    pub cells: S::u32s,
    pub bottom: S::u32s,
    pub cleared: S::u32s,
}

impl<S: Simd> Afterstates<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, board: &Board, height: u32, placements: S::u32s) -> Self {
        let splat = |value| S::u32s::splat(simd, value);
        // The piece's nibbles, moved to their places among columns 0–4 and columns 5–9.
        let cells = placements & Placement::CELLS;
        let shift = placements >> (Placement::LEFT_SHIFT - 2) & 0b11_1100;
        let halves = [cells << shift.min(20), cells << 16 >> (splat(36) - shift).min(31)];
        let bottom = placements >> Placement::BOTTOM_SHIFT & 31;

        let mut columns = [splat(0); WIDTH];
        let mut cleared = splat(u32::MAX);
        for (x, column) in columns.iter_mut().enumerate() {
            *column = (halves[x / 5] >> (4 * (x as u32 % 5)) & 15) << bottom | board.columns[x];
            cleared &= *column;
        }
        let mut full = cleared;
        while full.simd_eq(0).any_false() {
            // Where no row is full, `below` is everything.
            let below = !full & (full - 1);
            for column in &mut columns {
                *column = *column & below | *column >> 1 & !below;
            }
            full = full >> 1 & !below;
        }
        Self { columns, cleared, height, placements, earlier: None }
    }

    /// The board itself, in every lane.
    #[inline(always)]
    pub fn of_board(simd: S, board: &Board, height: u32) -> Self {
        Self::new(simd, board, height, S::u32s::splat(simd, 0))
    }

    /// These moves on that board, one after another from the lane `first`. All must fit.
    #[inline(always)]
    pub(crate) fn of_moves(
        simd: S,
        board: &Board,
        height: u32,
        first: usize,
        moves: &[Move],
    ) -> Self {
        let mut placements = S::u32s::splat(simd, 0);
        for (lane, found) in (first..).zip(moves) {
            placements[lane] = found.placement.0;
        }
        Self::new(simd, board, height, placements)
    }

    #[inline(always)]
    pub fn legal(&self) -> S::mask32s {
        self.placements.cast_signed().simd_lt(0)
    }

    /// The placed piece's cells: a nibble per column, with its lowest row in each nibble's bit 0.
    #[inline(always)]
    pub fn piece_cells(&self) -> S::u32s {
        self.placements & Placement::CELLS
    }

    /// The placed piece's leftmost column.
    #[inline(always)]
    pub fn piece_left(&self) -> S::u32s {
        self.placements >> Placement::LEFT_SHIFT & 15
    }

    /// The placed piece's lowest row, before any row vanished.
    #[inline(always)]
    pub fn piece_bottom(&self) -> S::u32s {
        self.placements >> Placement::BOTTOM_SHIFT & 31
    }

    /// The moves that made these afterstates.
    #[inline(always)]
    pub fn placed(&self) -> Placed<S> {
        Placed { cells: self.piece_cells(), bottom: self.piece_bottom(), cleared: self.cleared }
    }

    /// In a search over two pieces, the first one's move. It is the same in every lane.
    #[inline(always)]
    pub fn placed_earlier(&self) -> Option<Placed<S>> {
        let (placement, cleared) = self.earlier?;
        let simd = self.cleared.token();
        Some(Placed {
            cells: S::u32s::splat(simd, placement.0 & Placement::CELLS),
            bottom: S::u32s::splat(simd, placement.bottom()),
            cleared: S::u32s::splat(simd, cleared),
        })
    }

    /// Notes that these moves come after the one in that lane.
    #[inline(always)]
    pub(super) fn follow(&mut self, earlier: &Self, lane: usize) {
        self.earlier = Some((earlier.placement(lane), earlier.cleared[lane]));
    }

    #[inline(always)]
    pub(crate) fn highest_legal(simd: S, afterstates: &[Self], ratings: &[S::f32s]) -> f32 {
        let mut highest = S::f32s::splat(simd, f32::MIN);
        for (vector, &ratings) in afterstates.iter().zip(ratings) {
            highest = vector.legal().select(highest.max(ratings), highest);
        }
        // Adding 0 turns −0, which CPUs order differently, into 0.
        highest.reduce_max() + 0.0
    }

    /// The legal afterstates that leave one of these entrances empty.
    #[inline(always)]
    pub(super) fn enterable(&self, entrances: &Entrances) -> S::mask32s {
        let none = S::u32s::splat(self.cleared.token(), 0);
        let mut enterable = none.simd_eq(1);
        for entrance in entrances {
            let mut overlap = none;
            for (&column, &cells) in self.columns[ENTRY_COLUMN - 2..].iter().zip(entrance) {
                overlap |= column & cells;
            }
            enterable |= overlap.simd_eq(0);
        }
        enterable & self.legal()
    }

    #[inline(always)]
    pub(super) fn make_illegal(&mut self, lanes: S::mask32s) {
        self.placements = lanes.select(self.placements & !Placement::LEGAL, self.placements);
    }

    #[inline(always)]
    pub(super) fn make_one_illegal(&mut self, lane: usize) {
        self.placements[lane] &= !Placement::LEGAL;
    }

    #[inline(always)]
    pub(crate) fn board(&self, lane: usize) -> Board {
        Board { columns: std::array::from_fn(|x| self.columns[x][lane]) }
    }

    #[inline(always)]
    pub(super) fn lines(&self, lane: usize) -> u32 {
        self.cleared[lane].count_ones()
    }

    #[inline(always)]
    pub(crate) fn placement(&self, lane: usize) -> Placement {
        Placement(self.placements[lane])
    }
}

/// Some of a piece's afterstates, as (vector, lane).
#[derive(Default)]
pub(crate) struct Lanes(Vec<(usize, usize)>);

impl Lanes {
    /// Becomes the legal afterstates rated at least `mark`.
    #[inline(always)]
    pub fn reaching<S: Simd>(
        &mut self,
        afterstates: &[Afterstates<S>],
        ratings: &[S::f32s],
        mark: f32,
    ) {
        let lanes = S::f32s::LEN;
        self.0.clear();
        // One word for many vectors spares a guess at which of them has such a lane.
        let mut bits = 0;
        for (index, (vector, ratings)) in afterstates.iter().zip(ratings).enumerate() {
            bits |= (ratings.simd_ge(mark) & vector.legal()).to_bitmask() << (index * lanes % 64);
            if (index + 1) * lanes % 64 == 0 || index + 1 == afterstates.len() {
                for bit in set_bits(std::mem::take(&mut bits)) {
                    self.0.push(((index * lanes / 64 * 64 + bit) / lanes, bit % lanes));
                }
            }
        }
    }
}

impl std::ops::Deref for Lanes {
    type Target = [(usize, usize)];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The height of a column, read from the exponent of a float. Columns have at most 24 bits.
#[inline(always)]
pub fn height<S: Simd>(column: S::u32s) -> S::i32s {
    let exponent = column.cast_signed().to_float::<S::f32s>().to_bits() >> 23;
    (exponent.cast_signed() - 126).max(0)
}

/// The empty cells below the top of a column.
#[inline(always)]
pub fn holes<S: Simd>(column: S::u32s) -> S::u32s {
    let one = S::u32s::splat(column.token(), 1);
    ((one << height::<S>(column).cast_unsigned()) - one) ^ column
}
