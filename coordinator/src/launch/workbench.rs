//! Has one run's jobs done, and keeps what they have come to since its generation began, so that a
//! stop or a kill need not lose it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use neatris_shared::{Job, Task};

use super::cut::{Cut, Longest};
use crate::pool::{Batch, Cost, Done, Pool, Purpose};
use crate::storage::unfinished::Unfinished;

/// An error that ends only its own run.
#[derive(Debug)]
pub(super) struct RunFailure(pub anyhow::Error);

impl fmt::Display for RunFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
}

impl std::error::Error for RunFailure {}

pub(super) struct Workbench {
    pool: Arc<Pool>,
    work: Mutex<Work>,
}

#[derive(Default)]
struct Work {
    purpose: Purpose,
    unfinished: Unfinished,
    live: Option<Live>,
}

/// The part that is in the pool.
struct Live {
    name: String,
    cut: Cut,
    batch: Arc<Batch>,
}

impl Workbench {
    pub fn new(pool: Arc<Pool>) -> Self {
        Self { pool, work: Mutex::default() }
    }

    /// Clears the bench for a generation, of which this much is done.
    pub fn begin(&self, purpose: Purpose, unfinished: Unfinished) {
        *self.lock() = Work { purpose, unfinished, live: None };
    }

    /// Reads or changes what is kept.
    pub fn with_kept<T>(&self, use_it: impl FnOnce(&mut Unfinished) -> T) -> T {
        use_it(&mut self.lock().unfinished)
    }

    /// The tasks of the part of this name, as far as they have come. A new part has none.
    pub fn kept_tasks(&self, name: &str) -> Vec<Task> {
        self.with_kept(|kept| kept.get(name)).unwrap_or_default()
    }

    /// Moves the jobs on to where the part of this name had come. Returns whether it had begun.
    pub fn catch_up(&self, name: &str, jobs: &mut [Job]) -> bool {
        let tasks = self.kept_tasks(name);
        let had_begun = !tasks.is_empty();
        jobs.iter_mut().zip(tasks).for_each(|(job, task)| job.task = task);
        had_begun
    }

    /// Has the jobs done, as the part of this name.
    pub async fn play(&self, name: &str, jobs: Vec<Job>, cost: Cost) -> Result<Done> {
        self.play_cut(name, jobs, cost, 1).await
    }

    /// As [`Self::play`], for a learner's round, whose jobs may be too few or too unequal for the pool.
    pub async fn play_round(
        &self,
        name: &str,
        jobs: Vec<Job>,
        cost: Cost,
        longest: Longest,
    ) -> Result<Done> {
        let parts = longest.parts(jobs.len(), self.pool.threads_to_spare());
        self.play_cut(name, jobs, cost, parts).await
    }

    async fn play_cut(&self, name: &str, jobs: Vec<Job>, cost: Cost, parts: usize) -> Result<Done> {
        let seconds_in_all = cost.seconds * jobs.len() as f64;
        let (cut, jobs) = Cut::apart(jobs, parts);
        let cost = Cost { seconds: seconds_in_all / jobs.len() as f64, ..cost };
        let purpose = self.lock().purpose;
        let batch = Arc::new(self.pool.submit(jobs, cost, purpose));
        self.lock().live = Some(Live { name: name.into(), cut: cut.clone(), batch: batch.clone() });
        let done = batch.done().await.map(|done| Done { jobs: cut.together(done.jobs), ..done });
        let mut work = self.lock();
        match &done {
            Ok(done) => work.keep(name, &done.jobs),
            Err(_) => work.keep_live(),
        }
        work.live = None;
        Ok(done.map_err(RunFailure)?)
    }

    /// Reads the jobs that are in the pool, if any are.
    pub fn look<T>(&self, look: impl FnOnce(&[Job]) -> T) -> Option<T> {
        self.lock().live.as_ref().map(|live| live.batch.look(look))
    }

    /// All that is kept, with the jobs in the pool as they were last handed back.
    pub fn snapshot(&self) -> Unfinished {
        let mut work = self.lock();
        work.keep_live();
        work.unfinished.clone()
    }

    fn lock(&self) -> MutexGuard<'_, Work> {
        self.work.lock().expect("nothing panics while it holds the lock")
    }
}

impl Work {
    fn keep_live(&mut self) {
        if let Some(Live { name, cut, batch }) = &self.live {
            let jobs = cut.together(batch.snapshot());
            self.keep(&name.clone(), &jobs);
        }
    }

    fn keep(&mut self, name: &str, jobs: &[Job]) {
        let tasks: Vec<_> = jobs.iter().map(|job| &job.task).collect();
        if tasks.iter().any(|task| task.pieces() > 0) {
            self.unfinished.set(name, &tasks);
        }
    }
}
