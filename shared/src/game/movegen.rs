//! Finds every placement of a piece, and what the chosen one costs in steps.
//!
//! Until it locks, a piece falls one row a step. So the poses that it can have in one row follow
//! from those in the row above, and no search queue is needed.

use crate::{Movement, Rules};
use fearless_simd::prelude::*;

use super::shape::{ENTRY_COLUMN, ENTRY_POSE, ENTRY_ROWS, Poses, SHAPES, Shape, steer};
use super::stack::Stack;
use super::{Board, Piece, Placement};

/// 34 poses can each lock in every other row at most, and a whole vector is stored at a time.
const MAX_PLACEMENTS: usize = 512;

#[repr(align(64))]
pub(super) struct Movegen {
    /// An empty placement, then the straight drops, then the tucks under overhangs.
    placements: [u32; MAX_PLACEMENTS],
    count: usize,
    rules: Rules,
    shapes: &'static [Shape; 7],
    shape: &'static Shape,
    /// The lowest row of the centre at which the whole piece is above the stack, and the poses that
    /// it can have by then.
    sky_row: u32,
    reached_in_sky: Poses,
    /// For each row of the centre: the poses that fit, and those that a step can start from.
    fits: [Poses; 32],
    reach: [Poses; 32],
    /// The poses that lock under an overhang, with the row of their centre. Rows with none are left out.
    tucks: [(Poses, u32); 32],
}

impl Movegen {
    pub fn new(rules: Rules) -> Self {
        Self {
            placements: [0; MAX_PLACEMENTS],
            count: 0,
            rules,
            shapes: &SHAPES,
            shape: &SHAPES[0],
            sky_row: 0,
            reached_in_sky: 0,
            fits: [0; 32],
            reach: [0; 32],
            tucks: [(0, 0); 32],
        }
    }

    /// The placements in whole vectors. Only those marked legal can be chosen.
    #[inline(always)]
    pub fn placements<S: Simd>(&self) -> &[u32] {
        &self.placements[..self.count.next_multiple_of(S::u32s::LEN)]
    }

    #[inline(always)]
    pub fn generate<S: Simd>(&mut self, simd: S, board: &Board, piece: Piece) {
        let shape = &self.shapes[piece as usize];
        self.shape = shape;
        self.count = shape.drops.lanes;
        let stack = Stack::new(simd, board);
        if self.rules.movement == Movement::Drop {
            return self.add_drops(simd, &stack, shape.distinct);
        }
        self.sky_row = stack.top() + 2;
        if self.is_near_the_top(0) && !self.can_enter(board) {
            self.count = 0;
            return;
        }
        let steps_in_sky = self.entry_row().checked_sub(self.sky_row);
        self.reached_in_sky = steps_in_sky.map_or(0, |steps| shape.sky[steps as usize]);
        let only_drops = shape.distinct & !self.reached_in_sky == 0 && !stack.has_overhang();
        let dropped = if only_drops { shape.distinct } else { self.descend(&stack) };
        self.add_drops(simd, &stack, dropped);
        self.placements[self.count..][..S::u32s::LEN].fill(0);
    }

    /// Whether the stack, were it this much higher, could be in the way of an entering piece.
    #[inline(always)]
    pub fn is_near_the_top(&self, more_rows: u32) -> bool {
        self.rules.movement == Movement::Full
            && self.sky_row - 2 + more_rows + ENTRY_ROWS > self.rules.height
    }

    fn can_enter(&self, board: &Board) -> bool {
        let mut columns = board.columns[ENTRY_COLUMN - 2..].iter().zip(self.shape.entry_cells);
        columns.all(|(column, cells)| column >> (self.rules.height - ENTRY_ROWS) & cells == 0)
    }

    /// The row of the entering piece's centre.
    #[inline(always)]
    fn entry_row(&self) -> u32 {
        self.rules.height - 1 - self.shape.entry_rise
    }

    /// Follows the piece down the stack. Adds the tucks, and returns the poses that can lock where
    /// a straight drop would.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, stack: &Stack<S>) -> Poses {
        let shape = self.shape;
        let entry = self.entry_row();
        let mut y = self.sky_row;
        let mut reach = self.reached_in_sky;
        let mut rows = stack.fits_below(y);
        let mut fits = shape.inside;
        // The poses that have fitted in every row so far, and so have a clear shaft above them.
        let mut unroofed = shape.inside;
        let mut dropped = 0;
        let mut tuck_rows = 0;
        loop {
            if y == entry {
                reach = ENTRY_POSE;
                fits &= shape.under_the_lid();
            }
            self.fits[y as usize % 32] = fits;
            self.reach[y as usize % 32] = reach;
            let steered = steer(reach) & fits;
            fits = rows.next(shape);
            let locked = steered & !fits & shape.distinct;
            dropped |= locked & unroofed;
            let tucked = locked & !unroofed;
            self.tucks[tuck_rows % 32] = (tucked, y);
            tuck_rows += usize::from(tucked != 0);
            unroofed &= fits;
            reach = steered & fits;
            if reach == 0 && y <= entry {
                self.add_tucks(tuck_rows);
                return dropped;
            }
            y -= 1;
        }
    }

    /// In one loop for all the rows, so that there is only one end for the CPU to guess.
    #[inline(always)]
    fn add_tucks(&mut self, rows: usize) {
        let mut row = 0;
        while row < rows {
            let (poses, y) = &mut self.tucks[row % 32];
            let pose = poses.trailing_zeros() as usize % 64;
            let bottom = *y - self.shape.depths[pose / 16];
            self.placements[self.count] =
                self.shape.placements[pose].raised(bottom).0 | Placement::LEGAL;
            self.count += 1;
            *poses &= *poses - 1;
            row += usize::from(*poses == 0);
        }
    }

    /// Lets every distinct pose fall from above. Those in `allowed` that stay on the board are legal.
    #[inline(always)]
    fn add_drops<S: Simd>(&mut self, simd: S, stack: &Stack<S>, allowed: Poses) {
        let drops = &self.shape.drops;
        let heights = S::u8s::block_splat(stack.heights());
        let splat = |value| S::u32s::splat(simd, value);
        let lanes = S::u32s::LEN;
        for start in (0..drops.lanes).step_by(lanes) {
            let load = |table: &[u32]| S::u32s::from_slice(simd, &table[start..start + lanes]);
            let placements = load(&drops.placements);
            let beneath = heights.swizzle_dyn_within_blocks(load(&drops.columns).to_bytes());
            let rests: S::u32s = beneath.saturating_sub(load(&drops.gaps).to_bytes()).bitcast();
            let rests: S::u32s = rests.to_bytes().max((rests >> 16).to_bytes()).bitcast();
            let bottom = rests.to_bytes().max((rests >> 8).to_bytes()).bitcast::<S::u32s>() & 0xff;

            let pose = placements >> Placement::POSE_SHIFT;
            let half =
                (pose & 32).simd_eq(0).select(splat(allowed as u32), splat((allowed >> 32) as u32));
            let legal = half >> (pose & 31) << 31;
            let height = load(&drops.heights);
            let on_board = (bottom + height).cast_signed().simd_le(self.rules.height as i32);
            let placed =
                placements | bottom << Placement::BOTTOM_SHIFT | on_board.select(legal, splat(0));
            // Lanes with no piece: the first stays empty, and the rest may hold tucks by now.
            let slot = &mut self.placements[start..start + lanes];
            let lane = S::i32s::from_fn(simd, |lane| lane as i32) + start as i32;
            let kept =
                lane.simd_lt(self.count as i32).select(S::u32s::from_slice(simd, slot), splat(0));
            height.simd_eq(0).select(kept, placed).store_slice(slot);
        }
    }

    /// The length of the shortest way to a placement of the last piece, and one step to bring in
    /// the next.
    #[inline(always)]
    pub fn steps<S: Simd>(&self, vector: usize, lane: usize) -> u64 {
        self.steps_to(vector * S::u32s::LEN + lane)
    }

    #[inline(always)]
    fn steps_to(&self, slot: usize) -> u64 {
        if self.rules.movement == Movement::Drop {
            return 1;
        }
        let placement = Placement(self.placements[slot]);
        let pose = placement.pose();
        let has_pose = |poses: Poses| poses >> pose & 1 == 1;
        if slot < self.shape.drops.lanes && has_pose(self.reached_in_sky) {
            return u64::from(self.shape.sky_steps[pose]) + 2;
        }
        // The last action is a drop from the highest row in the clear shaft above the placement
        // at which the piece can have this pose. Failing that, it steers into place.
        let mut last_action = placement.bottom() + self.shape.depths[pose / 16];
        let shaft = last_action..=self.entry_row().min(self.sky_row);
        for y in shaft.take_while(|&y| has_pose(self.fits[y as usize % 32])) {
            last_action = if has_pose(self.reach[y as usize % 32]) { y } else { last_action };
        }
        u64::from(self.entry_row() - last_action) + 2
    }

    /// Traces a legal placement of the last piece back to its entry.
    pub fn route(&self, placement: Placement) -> Vec<Placement> {
        let shape = self.shape;
        let at = |pose: usize, y: u32| shape.placements[pose].raised(y - shape.depths[pose / 16]);
        let mut pose = placement.pose();
        let landing = placement.bottom() + shape.depths[pose / 16];
        if self.rules.movement == Movement::Drop {
            let on_board = |place: &Placement| place.cells().all(|(_, y)| y < self.rules.height);
            return (landing..self.rules.height)
                .rev()
                .map(|y| at(pose, y))
                .filter(on_board)
                .collect();
        }
        let slot =
            self.placements.iter().position(|&word| word == placement.0).expect("it is legal");
        let last_action = self.entry_row() + 2 - self.steps_to(slot) as u32;
        let mut route: Vec<_> = (landing..=last_action).map(|y| at(pose, y)).collect();
        for y in last_action..=self.entry_row() {
            let reach = if y >= self.sky_row {
                shape.sky[(self.entry_row() - y) as usize]
            } else {
                self.reach[y as usize]
            };
            if reach >> pose & 1 == 0 {
                pose = (reach & steer(1 << pose)).trailing_zeros() as usize;
            }
            route.push(at(pose, y));
        }
        route.dedup();
        route.reverse();
        route
    }
}
