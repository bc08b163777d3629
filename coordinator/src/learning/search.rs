//! Any learner and its state, with their types hidden from the code that drives and saves them.

use std::sync::Arc;

use anyhow::{Result, ensure};
use neatris_shared::{Job, Seed};
use serde::{Deserialize, Serialize};

use super::learner::Learner;
use super::lesson::{Lesson, Standings};
use crate::evolution::{Encoding, Individual};

/// A learner's state, as a checkpoint holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedSearch {
    pub learner: String,
    pub version: u32,
    pub state: Vec<u8>,
}

/// One run of a learner.
pub trait Search: Send + Sync {
    fn ask(&mut self, lesson: &Lesson) -> Vec<Job>;
    fn meanwhile(&mut self, lesson: &Lesson) -> Result<()>;
    fn tell(&mut self, lesson: &Lesson, done: Vec<Job>) -> Option<Standings>;
    fn copy(&self) -> Box<dyn Search>;
    fn save(&self) -> Result<SavedSearch>;
}

pub(super) trait AnyLearner: Send + Sync {
    fn members(&self) -> usize;
    fn extra_numbers(&self) -> usize;
    fn first(
        self: Arc<Self>,
        encoding: &Encoding,
        start: Option<&Individual>,
        seed: Seed,
    ) -> Box<dyn Search>;
    fn restore(self: Arc<Self>, saved: &SavedSearch) -> Result<Box<dyn Search>>;
}

pub(super) struct Registered<L> {
    pub name: &'static str,
    pub learner: L,
}

impl<L: Learner> AnyLearner for Registered<L> {
    fn members(&self) -> usize {
        self.learner.members()
    }

    fn extra_numbers(&self) -> usize {
        self.learner.extra_numbers()
    }

    fn first(
        self: Arc<Self>,
        encoding: &Encoding,
        start: Option<&Individual>,
        seed: Seed,
    ) -> Box<dyn Search> {
        Box::new(Searching { state: self.learner.first(encoding, start, seed), by: self })
    }

    fn restore(self: Arc<Self>, saved: &SavedSearch) -> Result<Box<dyn Search>> {
        let SavedSearch { learner, version, state } = saved;
        ensure!(learner == self.name, "it was saved by `{learner}`, not `{}`", self.name);
        ensure!(*version <= L::VERSION, "it was saved by a newer `{learner}`; upgrade neatris");
        let state = if *version == L::VERSION {
            postcard::from_bytes(state)?
        } else {
            self.learner.upgrade(*version, state)?
        };
        Ok(Box::new(Searching { state, by: self }))
    }
}

struct Searching<L: Learner> {
    by: Arc<Registered<L>>,
    state: L::State,
}

impl<L: Learner> Search for Searching<L> {
    fn ask(&mut self, lesson: &Lesson) -> Vec<Job> {
        self.by.learner.ask(&mut self.state, lesson)
    }

    fn meanwhile(&mut self, lesson: &Lesson) -> Result<()> {
        self.by.learner.meanwhile(&mut self.state, lesson)
    }

    fn tell(&mut self, lesson: &Lesson, done: Vec<Job>) -> Option<Standings> {
        self.by.learner.tell(&mut self.state, lesson, done)
    }

    fn copy(&self) -> Box<dyn Search> {
        Box::new(Self { by: self.by.clone(), state: self.state.clone() })
    }

    fn save(&self) -> Result<SavedSearch> {
        let state = postcard::to_vec(&self.state)?;
        Ok(SavedSearch { learner: self.by.name.into(), version: L::VERSION, state })
    }
}
