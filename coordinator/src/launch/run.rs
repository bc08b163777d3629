//! One run: its generations, its checkpoints, and the files that it ends with.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use neatris_shared::{GameResult, Job, Seed, simd};
use tokio::sync::{Semaphore, watch};
use tokio::task::block_in_place;
use tracing::warn;

use super::generation::{Arena, Generation, Recipe};
use super::plan::PlannedRun;
use crate::evolution::{Genome, Population, nsga2};
use crate::monitor::Monitor;
use crate::pool::{Estimate, Pool, Purpose};
use crate::storage::champion::Origin;
use crate::storage::tables::{self, MemberRow, TestRow};
use crate::storage::{Champion, Checkpoint, RunFolder};

/// The most finished work that a kill can cost.
const SAVE_TIME: Duration = Duration::from_secs(20);
/// The final test is cut into this many jobs.
const TEST_JOBS: usize = 25;

/// What the runs are to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Go,
    SaveAndStop,
    /// What is in memory may be wrong.
    Abandon,
}

pub(super) enum Ending {
    Finished,
    Stopped,
    /// One of its jobs failed. The other runs go on.
    Failed(anyhow::Error),
}

pub(super) struct Run {
    /// Its place in the plan.
    index: usize,
    origin: Origin,
    recipe: Recipe,
    folder: RunFolder,
    pool: Arc<Pool>,
    monitor: Arc<Monitor>,
}

struct State {
    checkpoint: Checkpoint,
    /// The length of its log when it was last saved.
    saved: usize,
}

/// Only a few runs use the disk at once, since each takes a thread and its buffers while it does.
async fn on_disk<T>(work: impl FnOnce() -> T) -> T {
    static TURNS: Semaphore = Semaphore::const_new(4);
    let _turn = TURNS.acquire().await;
    block_in_place(work)
}

struct InThePool<'a> {
    pool: &'a Pool,
    purpose: Purpose,
    estimate: Estimate,
    worker_seconds: f64,
}

impl Arena for InThePool<'_> {
    async fn play(&mut self, jobs: Vec<Job>) -> Result<Vec<Vec<GameResult>>> {
        let played = self.pool.play(jobs, self.estimate, self.purpose).await?;
        self.estimate = played.estimate();
        self.worker_seconds += played.worker_seconds;
        Ok(played.games)
    }
}

impl Run {
    pub fn new(
        index: usize,
        planned: &PlannedRun,
        study_seed: u64,
        pool: Arc<Pool>,
        monitor: Arc<Monitor>,
    ) -> Result<Self> {
        let condition = planned.condition.name.clone();
        Ok(Self {
            index,
            origin: Origin {
                seed: study_seed,
                condition,
                run: planned.number,
                generation: 0,
                training_score: 0.0,
            },
            recipe: Recipe::new(planned.condition.settings.clone(), planned.seed)?,
            folder: planned.folder.clone(),
            pool,
            monitor,
        })
    }

    /// An error is one of storage, and should stop the whole study.
    pub async fn drive(self, mut orders: watch::Receiver<Order>) -> Result<Ending> {
        let checkpoint = on_disk(|| self.load()).await?;
        let state = Mutex::new(State { saved: checkpoint.log.len(), checkpoint });
        let ending = tokio::select! {
            biased;
            order = orders.wait_for(|order| *order != Order::Go) => {
                if order.is_ok_and(|order| *order == Order::Abandon) {
                    return Ok(Ending::Stopped);
                }
                Ending::Stopped
            }
            ending = self.evolve(&state) => ending?,
            failure = self.save_regularly(&state) => return Err(failure),
        };
        self.save(&state).await?;
        Ok(ending)
    }

    /// Goes by the clock, so that a long generation does not hold back the saving of those before it.
    async fn save_regularly(&self, state: &Mutex<State>) -> anyhow::Error {
        loop {
            tokio::time::sleep(SAVE_TIME).await;
            if let Err(failure) = self.save(state).await {
                return failure;
            }
        }
    }

    /// Writes nothing if the run has not advanced.
    async fn save(&self, state: &Mutex<State>) -> Result<()> {
        on_disk(|| {
            let State { checkpoint, saved } = &mut *state.lock().expect("only this task locks it");
            if checkpoint.log.len() > *saved {
                self.folder.save(checkpoint)?;
                *saved = checkpoint.log.len();
            }
            Ok(())
        })
        .await
    }

    fn load(&self) -> Result<Checkpoint> {
        let saved = self.folder.load()?;
        let first = || Checkpoint {
            seed: self.recipe.seed.0,
            generation: 0,
            parents: self.recipe.first_parents(),
            log: Vec::new(),
        };
        let mut state = saved.checkpoint.unwrap_or_else(first);
        for path in saved.damaged {
            warn!(
                "{} is damaged; this run goes on from generation {}, to the same results",
                path.display(),
                state.generation
            );
            // Otherwise the next save would keep it in place of a good one.
            std::fs::rename(&path, path.with_extension("damaged"))?;
        }
        // A run that had ended plays its last generation again, and this time breeds.
        state.log.truncate(state.generation as usize);
        Ok(state)
    }

    async fn evolve(&self, state: &Mutex<State>) -> Result<Ending> {
        let state = || state.lock().expect("only this task locks it");
        let mut estimate = Estimate::default();
        loop {
            let number = state().checkpoint.generation;
            let parents = state().checkpoint.parents.clone();
            let purpose = Purpose { run: self.index, generation: number };
            let mut arena = InThePool { pool: &self.pool, purpose, estimate, worker_seconds: 0.0 };
            let mut generation = match self.recipe.generation(number, &parents, &mut arena).await {
                Ok(generation) => generation,
                Err(failure) => return Ok(Ending::Failed(failure)),
            };
            estimate = arena.estimate;
            let champion = || self.champion(&parents, &generation);
            if number > 0 && number.is_multiple_of(self.recipe.settings.save_every) {
                on_disk(|| champion().write(&self.folder.kept_champion_file(number))).await?;
            }
            if generation.next_parents.is_none() {
                let seeds =
                    Seed(self.origin.seed).test_games(self.recipe.settings.test_games).collect();
                let games =
                    match self.pool.play_spread(&champion().job(seeds), TEST_JOBS, purpose).await {
                        Ok(games) => games,
                        Err(failure) => return Ok(Ending::Failed(failure)),
                    };
                on_disk(|| self.write_final_files(&parents, &generation, &games)).await?;
            }
            self.monitor.record(self.index, &generation.row, arena.worker_seconds, champion);
            let state = &mut state().checkpoint;
            state.log.push(generation.row);
            let Some(next_parents) = generation.next_parents.take() else {
                return Ok(Ending::Finished);
            };
            (state.generation, state.parents) = (number + 1, next_parents);
        }
    }

    fn champion(&self, parents: &Population, generation: &Generation) -> Champion {
        let (genome, row) = (&parents.members[generation.champion], &generation.row);
        let origin = Origin {
            generation: row.generation,
            training_score: row.best_score,
            ..self.origin.clone()
        };
        Champion::new(self.recipe.encoding.player(genome), self.recipe.settings.rules())
            .evolved(genome.clone(), origin)
    }

    fn write_final_files(
        &self,
        parents: &Population,
        last: &Generation,
        test: &[GameResult],
    ) -> Result<()> {
        let generation = last.row.generation;
        let champion = self.champion(parents, last).listed(simd::chosen()?.1);
        champion.write(&self.folder.champion_file())?;

        let ranks = nsga2::rank(&last.objectives);
        let member = |(member, genome): (usize, &Arc<Genome>)| {
            let [score, steps] = last.objectives[member];
            let (neurons, links) = (genome.hidden().len(), genome.links.len());
            MemberRow {
                generation,
                member,
                score,
                steps,
                front: ranks[member].front,
                neurons,
                links,
            }
        };
        tables::write(
            &self.folder.population_file(),
            &parents.members.iter().enumerate().map(member).collect::<Vec<_>>(),
        )?;

        let row = |(game, result): (usize, &GameResult)| {
            let GameResult { score, steps, lines, pieces, .. } = *result;
            TestRow {
                generation,
                game,
                score,
                lines,
                steps,
                pieces,
                capped: result.is_capped(&champion.rules).into(),
            }
        };
        tables::write(
            &self.folder.test_file(),
            &test.iter().enumerate().map(row).collect::<Vec<_>>(),
        )
    }
}
