//! Shared kernels, as tables of what each 3×3 window of the screen is worth.
//!
//! An afterstate's rating is the sum over the 200 windows that are centred on its cells, and over
//! its blocks and holes by row. The walls and floor are blocks, and above the top all is empty.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::rules::{MAX_HEIGHT, WIDTH};

pub const ROWS: usize = MAX_HEIGHT as usize;
/// Many weights add up to one entry, so this is far more than a weight may be.
pub const MAX_ENTRY: f32 = 1e6;

/// A cell, as the sum of its two raw inputs.
pub type Cell = i8;
pub const BLOCK: Cell = 1;
pub const EMPTY: Cell = 0;
pub const HOLE: Cell = -1;

/// Three cells of one column, from the bottom up. Of the 27, only these occur: the first eight with
/// a block in or above their top cell, and the rest without.
pub const STRIPS: [[Cell; 3]; 12] = [
    [HOLE, HOLE, HOLE],
    [BLOCK, HOLE, HOLE],
    [HOLE, BLOCK, HOLE],
    [BLOCK, BLOCK, HOLE],
    [HOLE, HOLE, BLOCK],
    [BLOCK, HOLE, BLOCK],
    [HOLE, BLOCK, BLOCK],
    [BLOCK, BLOCK, BLOCK],
    [EMPTY, EMPTY, EMPTY],
    [BLOCK, EMPTY, EMPTY],
    [HOLE, BLOCK, EMPTY],
    [BLOCK, BLOCK, EMPTY],
];
/// The strip of a wall.
pub const WALL: usize = 7;
pub const WINDOWS: usize = STRIPS.len().pow(3);

/// A window's left, middle and right strips, which are the digits of its number in base 12.
pub const fn strips(window: usize) -> [usize; 3] {
    [window / 144, window / 12 % 12, window % 12]
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernels {
    /// Each has an entry for every window.
    pub tables: Vec<Vec<f32>>,
    /// The table for the windows centred on each column.
    pub columns: [u32; WIDTH],
    /// What one block, and one hole, is worth in each row from the floor up.
    pub blocks: [f32; ROWS],
    pub holes: [f32; ROWS],
}

impl Kernels {
    pub const INPUTS: usize = 2 * WIDTH * ROWS;

    /// The tables, then the weights by row.
    pub fn arrays(&self) -> impl Iterator<Item = &[f32]> {
        self.tables.iter().map(Vec::as_slice).chain([&self.blocks[..], &self.holes])
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            self.tables.len() <= WIDTH && self.tables.iter().all(|table| table.len() == WINDOWS),
            "`tables` must be at most {WIDTH} lists of {WINDOWS} numbers"
        );
        ensure!(
            self.columns.iter().all(|&table| (table as usize) < self.tables.len()),
            "`columns` names a table that does not exist"
        );
        ensure!(
            self.arrays().all(|values| crate::network::within(values, MAX_ENTRY)),
            "`tables`, `blocks` and `holes` must lie within ±{MAX_ENTRY}"
        );
        Ok(())
    }
}
