//! The percentile bootstrap.

use neatris_shared::Seed;

use super::quantile;

pub const RESAMPLES: usize = 10_000;

/// A 95% interval for the median, which depends on the values alone. One value gives none.
pub fn median_interval(values: &[f64]) -> Option<[f64; 2]> {
    if values.len() < 2 {
        return None;
    }
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let mut random = Seed(0).named("bootstrap").random();
    let mut resample = sorted.clone();
    let medians: Vec<_> = (0..RESAMPLES)
        .map(|_| {
            resample.fill_with(|| random.pick(&sorted));
            quantile(&resample, 0.5)
        })
        .collect();
    Some([0.025, 0.975].map(|fraction| quantile(&medians, fraction)))
}
