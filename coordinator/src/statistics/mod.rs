//! Summaries of samples, and tests between them.

mod bootstrap;
mod rank_test;

use statrs::distribution::{ContinuousCDF, StudentsT};

pub use bootstrap::{RESAMPLES, median_interval};
pub use rank_test::{RankTest, holm, mann_whitney};

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Interpolated between ranks, as NumPy and R do by default. `values` must not be empty.
pub fn quantile(values: &[f64], fraction: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = fraction * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}

pub fn median(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| quantile(values, 0.5))
}

/// The minimum, the three quartiles and the maximum. `values` must not be empty.
pub fn five_numbers(values: &[f64]) -> [f64; 5] {
    [0.0, 0.25, 0.5, 0.75, 1.0].map(|fraction| quantile(values, fraction))
}

/// Student's 95% interval for the mean. One value gives none.
pub fn mean_interval(values: &[f64]) -> Option<[f64; 2]> {
    let count = values.len() as f64;
    let t = StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(0.975);
    let centre = mean(values.iter().copied());
    let variance = values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0);
    let margin = t * (variance / count).sqrt();
    Some([centre - margin, centre + margin])
}
