//! The Mann-Whitney U test, and Holm's adjustment for making many of them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankTest {
    /// The pairs in which the first sample's value is the larger. A tie counts half.
    pub u: f64,
    pub p: f64,
    /// Vargha and Delaney's A: `u` as a share of all pairs.
    pub effect: f64,
}

/// Two-sided, by the normal approximation with tie and continuity corrections. Neither sample may
/// be empty.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> RankTest {
    let first_values = first.iter().map(|&value| (value, true));
    let mut pooled: Vec<_> = first_values.chain(second.iter().map(|&v| (v, false))).collect();
    pooled.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut u, mut ties, mut seconds_below) = (0.0, 0.0, 0.0);
    for tied in pooled.chunk_by(|a, b| a.0 == b.0) {
        let size = tied.len() as f64;
        let firsts = tied.iter().filter(|(_, is_first)| *is_first).count() as f64;
        u += firsts * (seconds_below + (size - firsts) / 2.0);
        seconds_below += size - firsts;
        ties += size * size * size - size;
    }
    let (pairs, total) = (first.len() as f64 * second.len() as f64, pooled.len() as f64);
    let variance = pairs / 12.0 * (total + 1.0 - ties / (total * (total - 1.0)));
    let excess = (u - pairs / 2.0).abs() - 0.5;
    // All-tied data has no variance, but no excess either.
    let p = if excess > 0.0 { libm::erfc(excess / (2.0 * variance).sqrt()) } else { 1.0 };
    RankTest { u, p, effect: u / pairs }
}

/// The adjusted p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (p_values.to_vec(), 0.0);
    for (rank, index) in order.into_iter().enumerate() {
        floor = (p_values[index] * (p_values.len() - rank) as f64).clamp(floor, 1.0);
        adjusted[index] = floor;
    }
    adjusted
}
