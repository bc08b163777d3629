//! Tables about each piece, worked out once from its pictures.
//!
//! A *pose* is a rotation and a column for the centre. A set of poses is one word: four lanes of
//! 16 bits, one per rotation.

use std::sync::LazyLock;

use crate::rules::{PieceWeights, WIDTH};

use super::{Piece, Placement};

pub(super) type Poses = u64;

pub(super) const ENTRY_COLUMN: usize = 5;
pub(super) const ENTRY_ROWS: u32 = 3;
pub(super) const ENTRY_POSE: Poses = 1 << ENTRY_COLUMN;
/// Spare lanes on the left of a row of columns, which let a pose reach two columns leftward.
pub(crate) const MARGIN: usize = 2;
/// Room for the board itself and 34 drops, in whole vectors of any width.
pub(super) const DROP_SLOTS: usize = 48;

pub(super) static SHAPES: LazyLock<[Shape; 7]> = LazyLock::new(|| Piece::ALL.map(Shape::new));

pub(super) struct Shape {
    /// The poses that lie between the walls.
    pub inside: Poses,
    /// Those of `inside` whose rotation does not repeat an earlier one.
    pub distinct: Poses,
    /// The poses with a cell at each offset, indexed by `[dy + 2][dx + 2]`.
    pub covering: [[Poses; 4]; 4],
    /// The poses with no cell above the centre.
    pub flat_topped: Poses,
    /// Each pose's placement on the floor.
    pub placements: [Placement; 64],
    /// Each rotation's rows below the centre.
    pub depths: [u32; 4],
    /// The entering piece's rows above the centre.
    pub entry_rise: u32,
    /// The cells of the top [`ENTRY_ROWS`] that must be empty for the piece to enter, in columns 3 to 6.
    pub entry_cells: [u32; 4],
    /// The poses that can be reached in an empty sky, after each number of steps.
    pub sky: [Poses; 20],
    /// The steps that each pose takes to reach in an empty sky.
    pub sky_steps: [u8; 64],
    pub drops: Drops,
}

/// The distinct poses, a lane each, after a first lane with no piece in it.
#[repr(align(64))]
pub(super) struct Drops {
    pub placements: [u32; DROP_SLOTS],
    /// A byte for each of the piece's columns: its lane in a `Stack`.
    pub columns: [u32; DROP_SLOTS],
    /// A byte for each of the piece's columns: the gap beneath it, or 255 if it has no cells.
    pub gaps: [u32; DROP_SLOTS],
    /// The piece's height.
    pub heights: [u32; DROP_SLOTS],
    pub lanes: usize,
}

/// For each piece, the cells of columns 3 to 6 that must be empty for it to enter.
pub(super) type Entrances = [[u32; 4]; 7];

/// A piece that never comes has the entrance of one that does.
pub(super) fn entrances(PieceWeights(weights): &PieceWeights, height: u32) -> Entrances {
    let stand_in = weights.iter().position(|&weight| weight > 0).expect("some piece comes");
    std::array::from_fn(|piece| {
        let shape = &SHAPES[if weights[piece] > 0 { piece } else { stand_in }];
        shape.entry_cells.map(|cells| cells << (height - ENTRY_ROWS))
    })
}

/// The poses one action away, before asking whether they fit.
#[inline(always)]
pub(super) fn steer(poses: Poses) -> Poses {
    poses | poses << 1 | poses >> 1 | poses.rotate_left(16) | poses.rotate_right(16)
}

impl Shape {
    fn new(piece: Piece) -> Self {
        let mut shape = Self {
            inside: 0,
            distinct: 0,
            covering: [[0; 4]; 4],
            flat_topped: 0,
            placements: [Placement::default(); 64],
            depths: [0; 4],
            entry_rise: 0,
            entry_cells: [0; 4],
            sky: [0; 20],
            sky_steps: [u8::MAX; 64],
            drops: Drops {
                placements: [0; DROP_SLOTS],
                columns: [0; DROP_SLOTS],
                gaps: [u32::MAX; DROP_SLOTS],
                heights: [0; DROP_SLOTS],
                lanes: 1,
            },
        };
        for rotation in 0..4 {
            let cells = piece.cells(rotation);
            let repeats = (0..rotation).any(|earlier| piece.cells(earlier) == cells);
            shape.add_rotation(rotation, &cells, repeats);
        }
        shape.add_entry(&piece.cells(0));
        shape
    }

    fn add_rotation(&mut self, rotation: usize, cells: &[(i32, i32)], repeats: bool) {
        let (left, right) = span(cells.iter().map(|cell| cell.0));
        let (bottom, top) = span(cells.iter().map(|cell| cell.1));
        let nibbles: u32 = cells.iter().map(|(dx, dy)| 1 << (4 * (dx - left) + dy - bottom)).sum();
        self.depths[rotation] = bottom.unsigned_abs();
        for x in -left..WIDTH as i32 - right {
            let pose = 16 * rotation + x as usize;
            let leftmost = (x + left) as u32;
            self.inside |= 1 << pose;
            self.flat_topped |= u64::from(top == 0) << pose;
            for (dx, dy) in cells {
                self.covering[(dy + 2) as usize][(dx + 2) as usize] |= 1 << pose;
            }
            self.placements[pose] = Placement(
                nibbles
                    | leftmost << Placement::LEFT_SHIFT
                    | (pose as u32) << Placement::POSE_SHIFT,
            );
            if !repeats {
                self.distinct |= 1 << pose;
                self.drops.push(self.placements[pose], leftmost, (top - bottom + 1) as u32);
            }
        }
    }

    fn add_entry(&mut self, cells: &[(i32, i32)]) {
        let (_, rise) = span(cells.iter().map(|cell| cell.1));
        self.entry_rise = rise as u32;
        for (dx, dy) in cells {
            // The cell itself, and the one above it if that is on the board.
            self.entry_cells[(dx + 2) as usize] |= 0b11 << (dy - rise + 2) & 0b111;
        }
        let mut reach = ENTRY_POSE;
        for step in 0..self.sky.len() {
            self.sky[step] = reach;
            for pose in (0..64).filter(|pose| reach >> pose & 1 == 1) {
                self.sky_steps[pose] = self.sky_steps[pose].min(step as u8);
            }
            reach = steer(reach) & if step == 0 { self.under_the_lid() } else { self.inside };
        }
    }

    /// The poses that stay on the board in the row where the piece enters.
    #[inline(always)]
    pub fn under_the_lid(&self) -> Poses {
        if self.entry_rise == 0 { self.flat_topped } else { self.inside }
    }
}

impl Drops {
    fn push(&mut self, placement: Placement, leftmost: u32, height: u32) {
        let gap = |column: u32| match placement.0 >> (4 * column) & 15 {
            0 => u8::MAX,
            nibble => nibble.trailing_zeros() as u8,
        };
        self.placements[self.lanes] = placement.0;
        self.columns[self.lanes] =
            u32::from_le_bytes([0, 1, 2, 3].map(|i| (MARGIN as u32 + leftmost + i) as u8));
        self.gaps[self.lanes] = u32::from_le_bytes([0, 1, 2, 3].map(gap));
        self.heights[self.lanes] = height;
        self.lanes += 1;
    }
}

fn span(values: impl Iterator<Item = i32>) -> (i32, i32) {
    values.fold((0, 0), |(low, high), value| (low.min(value), high.max(value)))
}
