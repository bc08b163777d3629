//! The paper's 31 hand-designed features, scaled to [0, 1].

use crate::substrate::Sheet;
use fearless_simd::prelude::*;

use super::{Description, Inputs, Measure};
use crate::game::afterstates::{Afterstates, height};

const HEIGHTS: usize = 0;
const DIFFERENCES: usize = 10;
const MAX_HEIGHT: usize = 19;
const TOTAL_HOLES: usize = 20;
const COLUMN_HOLES: usize = 21;

pub struct Features;

impl Measure for Features {
    const DESCRIPTION: Description = Description {
        name: "features",
        sheets: &[
            ("heights", Sheet::line(10)),
            ("differences", Sheet::line(9)),
            ("maximum height", Sheet::POINT),
            ("total holes", Sheet::POINT),
            ("column holes", Sheet::line(10)),
        ],
        hidden: Sheet::line(31),
        rates_moves: false,
        typical: &[],
    };
    const WITHIN_UNIT: bool = true;

    #[inline(always)]
    fn measure<S: Simd>(simd: S, afterstates: &Afterstates<S>, inputs: &mut Inputs<S>) {
        const PER_CELL: f32 = 1.0 / 200.0;
        let zero = S::i32s::splat(simd, 0);
        let mut left = zero;
        let mut max_height = zero;
        let mut total_holes = zero;
        for (x, &column) in afterstates.columns.iter().enumerate() {
            let height = height::<S>(column);
            let holes = height - column.count_ones().cast_signed();
            inputs.set_rows(HEIGHTS + x, height);
            inputs.set_rows(COLUMN_HOLES + x, holes);
            if x > 0 {
                inputs.set_rows(DIFFERENCES + x - 1, (height - left).abs());
            }
            left = height;
            max_height = max_height.max(height);
            total_holes += holes;
        }
        inputs.set_rows(MAX_HEIGHT, max_height);
        inputs.set_scaled(TOTAL_HOLES, total_holes, PER_CELL);
    }
}
