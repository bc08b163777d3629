//! The nine features of Dellacherie, Thiery and Scherrer, unscaled.

use fearless_simd::prelude::*;
use neatris_shared::rules::WIDTH;
use neatris_shared::substrate::Sheet;

use super::{Description, Measure};
use crate::evaluate::Inputs;
use crate::game::afterstates::{Afterstates, height};

pub struct Thiery;

impl Measure for Thiery {
    const DESCRIPTION: Description = Description {
        name: "thiery",
        sheets: &[("features", Sheet::line(9))],
        hidden: Sheet::line(9),
        rates_moves: true,
    };

    #[inline(always)]
    fn measure<S: Simd>(simd: S, afterstates: &Afterstates<S>, inputs: &mut Inputs<S>) {
        let splat = |value| S::u32s::splat(simd, value);
        let wall = splat((1 << afterstates.height) - 1);
        let columns = &afterstates.columns;
        let (mut row_changes, mut overhangs) = (Tally::new(simd), Tally::new(simd));
        let (mut holes, mut hole_depth) = (Tally::new(simd), Tally::new(simd));
        let (mut rows_with_holes, mut steps_seen) = (splat(0), splat(0));
        let (mut left, mut left_height) = (wall, splat(0));
        let mut wells = [splat(0); WIDTH];
        for x in 0..WIDTH {
            let column = columns[x];
            let height = height::<S>(column).cast_unsigned();
            let hole_cells = ((splat(1) << height) - 1) ^ column;
            row_changes.add(left ^ column);
            holes.add(hole_cells);
            rows_with_holes |= hole_cells;
            overhangs.add(column & hole_cells << 1);
            // Every run of blocks lies on a hole, but for one that stands on the floor.
            hole_depth.add(column & (column + 1));
            wells[x] = !column & left & if x + 1 < WIDTH { columns[x + 1] } else { wall };
            if x > 0 {
                steps_seen |= splat(1) << (height - left_height + 2).min(5);
            }
            (left, left_height) = (column, height);
        }
        row_changes.add(left ^ wall);

        let (cells, bottom) = (afterstates.piece_cells(), afterstates.piece_bottom());
        let piece_rows = (cells | cells >> 4 | cells >> 8 | cells >> 12) & 15;
        let cleared = afterstates.cleared >> bottom;
        let eroded = cleared.count_ones() * (cells & (cleared * 0x1111)).count_ones();
        inputs.set_scaled(0, (bottom + bottom + piece_rows.count_ones() - 1).cast_signed(), 0.5);
        let counts = [
            eroded,
            row_changes.total(),
            // A column changes once at its top, and twice more for each overhang.
            (overhangs.total() << 1) + WIDTH as u32,
            holes.total(),
            well_depths(simd, wells, columns),
            hole_depth.total(),
            rows_with_holes.count_ones(),
            (steps_seen & 31).count_ones(),
        ];
        for (index, count) in counts.into_iter().enumerate() {
            inputs.set_scaled(1 + index, count.cast_signed(), 1.0);
        }
    }
}

/// Counts each well cell, and the run of empty cells below it.
#[inline(always)]
fn well_depths<S: Simd>(
    simd: S,
    mut wells: [S::u32s; WIDTH],
    columns: &[S::u32s; WIDTH],
) -> S::u32s {
    let mut total = S::u32s::splat(simd, 0);
    loop {
        let (mut tally, mut remaining) = (Tally::new(simd), S::u32s::splat(simd, 0));
        // Neighbouring columns never have a well in the same row, so one count serves two.
        for x in (0..WIDTH).step_by(2) {
            tally.add(wells[x] | wells[x + 1]);
        }
        total += tally.total();
        for (well, &column) in wells.iter_mut().zip(columns) {
            *well = *well >> 1 & !column;
            remaining |= *well;
        }
        if remaining.simd_eq(0).all_true() {
            return total;
        }
    }
}

/// The set bits in up to 31 words. Counting by bytes is cheaper than counting by lanes.
struct Tally<S: Simd>(S::u8s);

impl<S: Simd> Tally<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self(S::u8s::splat(simd, 0))
    }

    #[inline(always)]
    fn add(&mut self, bits: S::u32s) {
        self.0 += bits.to_bytes().count_ones();
    }

    #[inline(always)]
    fn total(&self) -> S::u32s {
        let bytes: S::u32s = self.0.bitcast();
        let pairs = (bytes & 0x00ff_00ff) + (bytes >> 8 & 0x00ff_00ff);
        (pairs + (pairs >> 16)) & 0xffff
    }
}
