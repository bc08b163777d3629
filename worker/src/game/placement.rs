//! Where a piece locks, in one word so that a vector lane can hold it.

/// | bits | hold |
/// |---|---|
/// | 0–15 | the cells: a nibble per column, from the leftmost, with the lowest row in bit 0 |
/// | 16–19 | the leftmost column |
/// | 20–25 | the pose: 16 × rotation + the centre's column |
/// | 26–30 | the lowest row |
/// | 31 | set if the player may choose it |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement(pub(crate) u32);

impl Placement {
    pub(crate) const CELLS: u32 = 0xffff;
    pub(crate) const LEFT_SHIFT: u32 = 16;
    pub(crate) const POSE_SHIFT: u32 = 20;
    pub(crate) const BOTTOM_SHIFT: u32 = 26;
    pub(crate) const LEGAL: u32 = 1 << 31;

    #[inline(always)]
    pub(crate) fn pose(self) -> usize {
        (self.0 >> Self::POSE_SHIFT & 63) as usize
    }

    #[inline(always)]
    pub(crate) fn bottom(self) -> u32 {
        self.0 >> Self::BOTTOM_SHIFT & 31
    }

    /// The same for any two placements that fill the same cells.
    #[inline(always)]
    pub(crate) fn footprint(self) -> u32 {
        self.0 & !(63 << Self::POSE_SHIFT | Self::LEGAL)
    }

    /// The filled cells as (x, y), before any row vanishes.
    pub fn cells(self) -> impl Iterator<Item = (usize, u32)> {
        let left = self.0 >> Self::LEFT_SHIFT & 15;
        let filled = (0..16).filter(move |bit| self.0 >> bit & 1 == 1);
        filled.map(move |bit| ((left + bit / 4) as usize, self.bottom() + bit % 4))
    }
}
