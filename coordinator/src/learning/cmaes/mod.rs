//! CMA-ES over a direct genome. Each generation plays the mean, which is the champion, and samples
//! around it. Only the samples steer.

mod band;
mod standardise;
mod strategy;

use std::mem::take;

use anyhow::{Result, ensure};
use neatris_shared::{Job, Seed};
use serde::{Deserialize, Serialize};

pub use strategy::Strategy;

use super::learner::Learner;
use super::lesson::{Lesson, Standings};
use super::space::{self, Space};
use crate::evolution::{Encoding, Individual};
use crate::options::{Options, choices, keys};

/// A full covariance costs the cube of the weights in each generation.
const FULL_COVARIANCE_UP_TO: usize = 500;
const MAX_FULL_COVARIANCE: usize = 3_000;

keys! {
    /// CMA-ES's: "full", "diagonal", or "auto" for full up to 500 weights.
    covariance: Covariance = Covariance::Auto, Covariance::all();
}

choices! {
    Covariance {
        Auto,
        Full,
        Diagonal,
    }
}

pub struct Cmaes {
    space: Space,
    is_diagonal: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    strategy: Strategy,
    /// The mean, and then the samples.
    #[serde(skip)]
    asked: Vec<Individual>,
}

impl Learner for Cmaes {
    type State = State;
    const VERSION: u32 = 2;

    fn new(options: &Options, encoding: &Encoding) -> Result<Self> {
        let space = Space::new("CMA-ES", options, encoding)?;
        let weights = encoding.fixed().weights();
        let is_diagonal = match covariance(options) {
            Covariance::Auto => weights > FULL_COVARIANCE_UP_TO,
            chosen => chosen == Covariance::Diagonal,
        };
        ensure!(
            is_diagonal || weights <= MAX_FULL_COVARIANCE,
            "a full `covariance` may have {MAX_FULL_COVARIANCE} weights, and this substrate has {weights}"
        );
        Ok(Self { space, is_diagonal })
    }

    fn members(&self) -> usize {
        1 + self.space.samples
    }

    fn extra_numbers(&self) -> usize {
        if self.is_diagonal { 0 } else { 2 * self.space.searched * self.space.searched }
    }

    fn first(&self, encoding: &Encoding, start: Option<&Individual>, _: Seed) -> State {
        let mean = self.space.first_mean(encoding, start);
        let mut strategy = Strategy::new(mean, self.space.first_sigma, self.is_diagonal);
        let typical = encoding.inputs.typical;
        if let Some(named) = encoding.fixed().substrate()
            && !self.is_diagonal
            && !typical.is_empty()
        {
            standardise::prepare(&mut strategy, &named.substrate.blank(), typical);
        }
        strategy.truncate(self.space.searched);
        State { strategy, asked: Vec::new() }
    }

    fn ask(&self, state: &mut State, lesson: &Lesson) -> Vec<Job> {
        let random = &mut lesson.seed.named("breeding").random();
        let samples = state.strategy.sample(self.space.samples, random);
        state.asked = self.space.individuals(&state.strategy.mean, &samples);
        lesson.games("parents", &state.asked)
    }

    fn tell(&self, state: &mut State, lesson: &Lesson, done: Vec<Job>) -> Option<Standings> {
        let (mut standings, of_samples) = space::judge(lesson, take(&mut state.asked), &done);
        standings.measurements = vec![
            ("step_size", state.strategy.step_size),
            ("condition_number", state.strategy.condition_number()),
        ];
        if !lesson.is_last() {
            state.strategy.update(&of_samples);
        }
        Some(standings)
    }

    /// Version 1 searched every weight.
    fn upgrade(&self, _: u32, state: &[u8]) -> Result<State> {
        let mut state: State = postcard::from_bytes(state)?;
        state.strategy.truncate(self.space.searched);
        Ok(state)
    }
}
