//! The noisy cross-entropy method (Szita and Lőrincz 2006). Each weight has a normal distribution
//! of its own. Each generation plays their means and some samples, fits the distributions to the best
//! samples, and adds noise to the variances, without which they would shrink to nothing too soon.

use std::mem::take;

use anyhow::Result;
use neatris_shared::{Job, Random, Seed};
use serde::{Deserialize, Serialize};

use super::learner::Learner;
use super::lesson::{Lesson, Standings};
use super::space::{self, Space};
use crate::evolution::{Encoding, Individual};
use crate::options::allowed::Whole;
use crate::options::{Options, keys};
use crate::statistics::mean;

keys! {
    /// The share of the samples that the cross-entropy method learns from.
    elite_share: f64 = 0.1, 0.0..=1.0;
    /// What it adds to each variance in each generation, as a share of the first variance.
    noise: f64 = 0.04, 0.0..=100.0;
    /// The generation by which that noise has fallen evenly to nothing; 0 keeps it constant.
    noise_falls_until: u32 = 0, Whole(0..=1_000_000);
}

pub struct CrossEntropy {
    space: Space,
    elite: usize,
    /// As a variance.
    noise: f64,
    noise_falls_until: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    normals: Normals,
    #[serde(skip)]
    samples: Vec<Vec<f64>>,
    #[serde(skip)]
    asked: Vec<Individual>,
}

impl Learner for CrossEntropy {
    type State = State;

    fn new(options: &Options, encoding: &Encoding) -> Result<Self> {
        let space = Space::new("the cross-entropy method", options, encoding)?;
        let noise = noise(options) * space.first_sigma * space.first_sigma;
        Ok(Self {
            elite: ((elite_share(options) * space.samples as f64).round() as usize).max(1),
            noise,
            noise_falls_until: if noise > 0.0 { noise_falls_until(options) } else { 0 },
            space,
        })
    }

    fn members(&self) -> usize {
        1 + self.space.samples
    }

    fn extra_numbers(&self) -> usize {
        2 * self.space.samples * self.space.searched
    }

    fn first(&self, encoding: &Encoding, start: Option<&Individual>, _: Seed) -> State {
        let mut means = self.space.first_mean(encoding, start);
        means.truncate(self.space.searched);
        let normals = Normals { sigmas: vec![self.space.first_sigma; means.len()], means };
        State { normals, samples: Vec::new(), asked: Vec::new() }
    }

    fn ask(&self, state: &mut State, lesson: &Lesson) -> Vec<Job> {
        let random = &mut lesson.seed.named("samples").random();
        state.samples = (0..self.space.samples).map(|_| state.normals.sample(random)).collect();
        state.asked = self.space.individuals(&state.normals.means, &state.samples);
        lesson.games("samples", &state.asked)
    }

    fn tell(&self, state: &mut State, lesson: &Lesson, done: Vec<Job>) -> Option<Standings> {
        let (mut standings, ranking) = space::judge(lesson, take(&mut state.asked), &done);
        standings.measurements = vec![("step_size", mean(state.normals.sigmas.iter().copied()))];
        let samples = take(&mut state.samples);
        let elite: Vec<_> = ranking[..self.elite].iter().map(|&best| &samples[best][..]).collect();
        state.normals = Normals::fitted(&elite, self.noise_after(lesson.generation));
        Some(standings)
    }
}

impl CrossEntropy {
    fn noise_after(&self, generation: u32) -> f64 {
        match self.noise_falls_until {
            0 => self.noise,
            end => self.noise * f64::from(end.saturating_sub(generation)) / f64::from(end),
        }
    }
}

/// One for each weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Normals {
    means: Vec<f64>,
    sigmas: Vec<f64>,
}

impl Normals {
    fn sample(&self, random: &mut Random) -> Vec<f64> {
        let normals = self.means.iter().zip(&self.sigmas);
        normals.map(|(mean, sigma)| mean + sigma * random.normal()).collect()
    }

    /// With the points' means, and their variances plus `noise`.
    fn fitted(points: &[&[f64]], noise: f64) -> Self {
        let fit = |weight: usize| {
            let values = points.iter().map(|point| point[weight]);
            let middle = mean(values.clone());
            let variance = mean(values.map(|value| (value - middle) * (value - middle)));
            (middle, (variance + noise).sqrt())
        };
        let (means, sigmas) = (0..points[0].len()).map(fit).unzip();
        Self { means, sigmas }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_has_the_elites_mean_and_its_variance_plus_the_noise() {
        let fitted = Normals::fitted(&[&[1.0, 5.0], &[7.0, 5.0]], 16.0);
        assert_eq!(fitted, Normals { means: vec![4.0, 5.0], sigmas: vec![5.0, 4.0] });
    }
}
