//! A table with some chunks of weights for each cell.

use std::ops::{Add, Mul};

use fearless_simd::{i32x16, prelude::*};

use crate::inputs::raw::ScreenCell;
use crate::kernels::ROWS;

/// The cells come word by word, each from the floor up. After them is a spare one, all zero.
pub(super) struct ByCell<S: Simd> {
    chunks: u32,
    spare: u32,
    values: Vec<i32x16<S>>,
}

impl<S: Simd> ByCell<S> {
    /// For the cells of the first `words` words.
    #[inline(always)]
    pub fn zeros(simd: S, words: usize, chunks: usize) -> Self {
        let spare = words * ROWS * chunks;
        let values = vec![i32x16::splat(simd, 0); spare + chunks];
        Self { chunks: chunks as u32, spare: spare as u32, values }
    }

    /// Where a cell's chunks start, for one cell or for a vector of them.
    #[inline(always)]
    pub fn start<T: Add<Output = T> + Mul<u32, Output = T>>(&self, word: T, y: T) -> T {
        (word * ROWS as u32 + y) * self.chunks
    }

    /// By chunk, the size of each lane's heaviest weight.
    #[inline(always)]
    pub fn heaviest(&self) -> Vec<i32x16<S>> {
        let mut heaviest = self.values[self.spare as usize..].to_vec();
        for cell in self.values.chunks_exact(heaviest.len()) {
            for (heaviest, weights) in heaviest.iter_mut().zip(cell) {
                *heaviest = heaviest.max(weights.abs());
            }
        }
        heaviest
    }

    /// Where the spare cell's start.
    #[inline(always)]
    pub fn spare(&self) -> u32 {
        self.spare
    }

    /// `count` chunks from `first_chunk` on, of the cell that starts here.
    #[inline(always)]
    pub fn at(&self, start: u32, first_chunk: usize, count: usize) -> &[i32x16<S>] {
        let start = start as usize;
        // These are the same chunks. Each form is 5% faster in `Local` with its own vectors, for the
        // way that its bounds checks are compiled.
        if S::u32s::LEN == 16 {
            &self.values[first_chunk..][start..start + count]
        } else {
            &self.values[start + first_chunk..start + first_chunk + count]
        }
    }

    #[inline(always)]
    pub fn of(&self, cell: ScreenCell) -> &[i32x16<S>] {
        self.at(self.start(cell.word() as u32, cell.y as u32), 0, self.chunks as usize)
    }

    #[inline(always)]
    pub fn of_mut(&mut self, cell: ScreenCell) -> &mut [i32x16<S>] {
        let start = self.start(cell.word() as u32, cell.y as u32) as usize;
        &mut self.values[start..][..self.chunks as usize]
    }
}
