//! The unit of work.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use fearless_simd::Level;

use crate::policy::{self, Watcher};
use crate::task::{Games, MAX_GAMES_PER_JOB, Observed, Play, Task};
use crate::{GameResult, Player, Rules, Seed};

/// A task, and the player and rules to do it with. It goes the same way at every [`Level`].
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub player: Arc<Player>,
    pub rules: Rules,
    pub task: Task,
}

impl Job {
    /// One game per seed.
    pub fn games(player: Arc<Player>, rules: Rules, seeds: impl IntoIterator<Item = Seed>) -> Self {
        let games = Games(seeds.into_iter().map(Play::Waiting).collect());
        Self { player, rules, task: Task::Games(games) }
    }

    /// Another task for the same player and rules.
    pub fn with_task(&self, task: Task) -> Self {
        Self { player: self.player.clone(), rules: self.rules, task }
    }

    /// Refuses a job that cannot be done.
    pub fn check(&self) -> Result<()> {
        self.rules.check()?;
        self.task.check(&self.rules)?;
        policy::check(&self.player)
    }

    /// Goes on until the task is done. Each piece is shown to `watcher`, which may break to pause.
    pub fn advance(&mut self, level: Level, watcher: Watcher) -> Result<()> {
        self.rules.check()?;
        self.task.check(&self.rules)?;
        self.task.advance(level, &self.player, &self.rules, watcher)
    }

    /// Pauses after this many more pieces, or after one if that is none.
    pub fn advance_by(&mut self, level: Level, pieces: u64) -> Result<()> {
        let mut placed = 0;
        self.advance(level, &mut |_| {
            placed += 1;
            if placed < pieces { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    }

    /// Does all of it on this thread.
    pub fn finished(&self, level: Level) -> Result<Self> {
        let mut job = self.clone();
        job.advance(level, &mut |_| ControlFlow::Continue(()))?;
        Ok(job)
    }

    /// Whether a worker that was sent this job could hand back that state. It must have moved on.
    pub fn admits(&self, returned: &Task) -> bool {
        returned.check(&self.rules).is_ok()
            && returned.could_follow(&self.task)
            && (returned.is_done() || returned.pieces() > self.task.pieces())
    }

    pub fn capped_games(&self) -> u64 {
        self.task.capped_games(&self.rules)
    }

    /// Its games, if its task is [`Games`] or [`Observed`]. Other tasks have none.
    pub fn plays(&self) -> &[Play] {
        match &self.task {
            Task::Games(games) | Task::Observed(Observed { games, .. }) => &games.0,
            _ => &[],
        }
    }

    /// Each of [`Self::plays`] as it stands.
    pub fn results(&self) -> Vec<GameResult> {
        self.plays().iter().map(Play::so_far).collect()
    }

    /// Games vary so much in length that each thread needs many jobs to finish with the others.
    pub const PER_THREAD: usize = 64;

    /// Its games in order, cut into about this many jobs, or more if they would be too large.
    pub fn spread(&self, parts: usize) -> Vec<Self> {
        let games = self.plays().len().div_ceil(parts).clamp(1, MAX_GAMES_PER_JOB);
        let part = |plays: &[Play]| self.with_task(Task::Games(Games(plays.to_vec())));
        self.plays().chunks(games).map(part).collect()
    }
}

/// The results of a job's games, played on this thread.
pub fn play(level: Level, job: &Job) -> Result<Vec<GameResult>> {
    Ok(job.finished(level)?.results())
}
