//! The screen itself: a plane of blocks (1) and a plane of holes (−1).

use anyhow::{Result, bail};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Description, Form, InputSet, WithMeasure};
use crate::game::Game;
use crate::game::afterstates::{Afterstates, holes, set_bits};
use crate::kernels::ROWS;
use crate::rules::{MAX_HEIGHT, WIDTH};
use crate::substrate::Sheet;

const SCREEN: Sheet = Sheet { width: WIDTH as u32, height: MAX_HEIGHT };
pub(crate) const PLANE: usize = WIDTH * ROWS;
pub(crate) const CELLS: usize = 2 * PLANE;
/// As bits, the screen is the ten columns of blocks and then the ten of holes.
pub(crate) const WORDS: usize = 2 * WIDTH;

pub struct Raw;

impl InputSet for Raw {
    const DESCRIPTION: Description = Description {
        name: "raw",
        sheets: &[("blocks", SCREEN), ("holes", SCREEN)],
        hidden: SCREEN,
        rates_moves: false,
        typical: &[],
    };
    const FORM: Form = Form::Screen;

    fn observe<S: Simd>(simd: S, game: &Game, rows: &mut [f32]) {
        observe(simd, game, rows);
    }

    fn with_measure<W: WithMeasure>(_: W) -> Result<W::Output> {
        bail!("`raw` is not a list of measurements")
    }
}

#[simd]
fn observe<S: Simd>(simd: S, game: &Game, rows: &mut [f32]) {
    let mut screen = [S::u32s::splat(simd, 0); WORDS];
    let mut rows = rows.as_chunks_mut::<CELLS>().0.iter_mut();
    for (afterstates, lanes) in game.vectors(simd) {
        words(afterstates, &mut screen);
        for (lane, row) in set_bits(lanes).zip(&mut rows) {
            for (word, cells) in screen.iter().enumerate() {
                for y in set_bits(cells[lane].into()) {
                    let cell = ScreenCell { is_hole: word >= WIDTH, x: word % WIDTH, y };
                    row[cell.input()] = cell.sign();
                }
            }
        }
    }
}

/// Writes each afterstate's screen as bits. A cell is bit `y` of its [word](ScreenCell::word).
#[inline(always)]
pub(crate) fn words<S: Simd>(afterstates: &Afterstates<S>, words: &mut [S::u32s; WORDS]) {
    for (x, &column) in afterstates.columns.iter().enumerate() {
        words[x] = column;
        words[WIDTH + x] = holes::<S>(column);
    }
}

/// One input.
#[derive(Clone, Copy)]
pub(crate) struct ScreenCell {
    pub is_hole: bool,
    pub x: usize,
    pub y: usize,
}

impl ScreenCell {
    /// Each plane is numbered as a page is read: row by row from the top left.
    #[inline(always)]
    pub fn of_input(input: usize) -> Self {
        Self { is_hole: input >= PLANE, x: input % WIDTH, y: ROWS - 1 - input % PLANE / WIDTH }
    }

    #[inline(always)]
    fn input(self) -> usize {
        usize::from(self.is_hole) * PLANE + (ROWS - 1 - self.y) * WIDTH + self.x
    }

    #[inline(always)]
    pub fn word(self) -> usize {
        usize::from(self.is_hole) * WIDTH + self.x
    }

    /// Its value when it is lit.
    #[inline(always)]
    pub fn sign(self) -> f32 {
        if self.is_hole { -1.0 } else { 1.0 }
    }
}
