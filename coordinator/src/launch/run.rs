//! One run: its generations and its checkpoints.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::watch;
use tracing::warn;

use super::cut::Longest;
use super::finale::Finale;
use super::plan::{PlannedCondition, PlannedRun};
use super::threads::{Thinker, on_disk};
use super::workbench::{RunFailure, Workbench};
use crate::files;
use crate::learning::{Generation, Log, Method, Outcome, Scored, Search, Step};
use crate::monitor::Monitor;
use crate::pool::{Cost, Pool, Purpose};
use crate::storage::unfinished::Unfinished;
use crate::storage::{Champion, Checkpoint};

/// The most finished work that a kill can cost.
const SAVE_TIME: Duration = Duration::from_secs(20);

/// What the runs are to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Go,
    SaveAndStop,
    /// What is in memory may be wrong.
    Abandon,
}

pub(super) enum RunEnd {
    Finished,
    Stopped,
    /// Its learner or one of its jobs failed. The other runs go on.
    Failed(anyhow::Error),
}

struct Run {
    /// Its place in the plan.
    index: usize,
    planned: Arc<PlannedRun>,
    method: Arc<Method>,
    workbench: Workbench,
    monitor: Arc<Monitor>,
    held: Mutex<Held>,
}

/// What the next save will write, and what the last one did.
struct Held {
    /// The generation that the search is about to play.
    generation: u32,
    search: Arc<dyn Search>,
    log: Log,
    /// That of the last generation in the log.
    champion: Option<Scored>,
    saved_rows: usize,
    saved_work: Unfinished,
}

/// An error is one of storage, and should stop the whole study.
pub(super) async fn drive(
    index: usize,
    planned: Arc<PlannedRun>,
    pool: Arc<Pool>,
    monitor: Arc<Monitor>,
    mut orders: watch::Receiver<Order>,
) -> Result<RunEnd> {
    let run = on_disk(|| Run::load(index, planned, pool, monitor)).await?;
    let end = tokio::select! {
        biased;
        order = orders.wait_for(|order| *order != Order::Go) => {
            if order.is_ok_and(|order| *order == Order::Abandon) {
                return Ok(RunEnd::Stopped);
            }
            RunEnd::Stopped
        }
        ended = run.evolve() => match ended {
            Ok(()) => return Ok(RunEnd::Finished),
            Err(failure) if failure.is::<RunFailure>() => RunEnd::Failed(failure),
            Err(failure) => return Err(failure),
        },
        failure = run.save_regularly() => return Err(failure),
    };
    run.save().await?;
    Ok(end)
}

impl Run {
    fn load(
        index: usize,
        planned: Arc<PlannedRun>,
        pool: Arc<Pool>,
        monitor: Arc<Monitor>,
    ) -> Result<Self> {
        let PlannedRun { condition, folder, standing, seed, .. } = &*planned;
        let method = Arc::new(condition.settings.method()?);
        let generation = standing.from_generation;
        let saved = folder.load()?;
        for path in saved.damaged {
            warn!("{} is damaged; this run goes on from generation {generation}", path.display(),);
            // Otherwise the next save would keep it in place of a good one.
            files::mark_damaged(&path)?;
        }
        for path in &standing.under_other_rules {
            let mut champion = Champion::read(path)?;
            champion.rules = condition.final_terms.rules;
            champion.write(path)?;
        }

        let (search, mut log) = match saved.checkpoint.filter(|_| generation > 0) {
            Some(Checkpoint { search, log, .. }) => {
                let place = || format!("the checkpoint in {}", folder.0.display());
                (method.restore(&search).with_context(place)?, log)
            }
            None => (method.first(condition.start.as_ref(), *seed), Log::default()),
        };
        // A run that had ended plays its last generation again, since it may now have to breed.
        log.truncate(generation as usize);
        let saved_work = Unfinished::read(&folder.unfinished_file(), owner(&planned, generation));
        let workbench = Workbench::new(pool);
        workbench.begin(Purpose { run: index, generation }, saved_work.clone());
        let held = Mutex::new(Held {
            generation,
            search: search.into(),
            saved_rows: log.rows.len(),
            log,
            champion: None,
            saved_work,
        });
        Ok(Self { index, planned, method, workbench, monitor, held })
    }

    async fn evolve(&self) -> Result<()> {
        let PlannedRun { condition, folder, .. } = &*self.planned;
        let save_every = condition.settings.save_every();
        let mut cost = Cost::default();
        let mut longest = Longest::UNKNOWN;
        let mut thinker = Thinker::default();
        let budget = self.method.training.budget;
        let mut spent = {
            let log = &self.held().log;
            log.spent(log.rows.len())
        };
        loop {
            let (outcome, worker_seconds) =
                self.play_generation(&mut cost, &mut longest, &mut thinker).await?;
            thinker.end_generation();
            let Outcome { standings, row, mut measurements, next } = outcome;
            let number = row.generation;
            let champion =
                || self.planned.crown(&self.method.encoding, number, standings.champion());
            if number > 0 && number.is_multiple_of(save_every) {
                on_disk(|| champion().write(&folder.kept_champion_file(number))).await?;
            }
            let Self { index, planned, method, workbench, monitor, .. } = self;
            let finale =
                Finale { index: *index, generation: number, planned, method, workbench, monitor };
            if condition.final_terms.tests_on_the_way(number) {
                measurements.extend(finale.test_on_the_way(&standings).await?);
            }
            self.held().log.push(row, &measurements);
            spent = spent.plus(self.held().log.spent_in(number as usize));
            self.monitor.record(self.index, &row, budget.share(spent), worker_seconds, champion);
            let next = next.filter(|_| !budget.is_reached(spent));
            // Without a play-off, the last generation's is about to be written as the final one.
            let is_final = next.is_none() && condition.final_terms.finalists == 0;
            self.held().champion = (!is_final).then(|| standings.champion().clone());

            let Some(next) = next else {
                self.save().await?;
                return finale.play(&standings).await;
            };
            let generation = number + 1;
            self.held().generation = generation;
            self.held().search = next.into();
            let nothing_yet = Unfinished::new(owner(&self.planned, generation));
            self.workbench.begin(Purpose { run: self.index, generation }, nothing_yet);
        }
    }

    /// Also gives the workers' time that it took. `cost` is that of a job of the last round.
    async fn play_generation(
        &self,
        cost: &mut Cost,
        longest: &mut Longest,
        thinker: &mut Thinker,
    ) -> Result<(Outcome, f64)> {
        let number = self.held().generation;
        let search = self.held().search.clone();
        let method = self.method.clone();
        let seed = self.planned.seed;
        let stage = *self.method.training.stage(number);

        let mut step =
            thinker.think(move || Generation::begin(method, &*search, number, seed)).await?;
        let mut worker_seconds = 0.0;
        let mut round = 0;
        loop {
            let (generation, mut jobs) = match step {
                Step::Play(generation, jobs) => (generation, jobs),
                Step::Over(outcome) => return Ok((outcome, worker_seconds)),
            };
            round += 1;
            let name = format!("round {round} of {stage:?}");
            let had_begun = self.workbench.catch_up(&name, &mut jobs);
            let playing = self.workbench.play_round(&name, jobs, *cost, *longest);
            let (done, generation) = tokio::try_join!(biased; playing, async {
                Ok(thinker.think(move || generation.meanwhile()).await?.map_err(RunFailure)?)
            })?;
            if !had_begun {
                *cost = done.cost();
                longest.note(&done);
            }
            worker_seconds += done.worker_seconds;
            step = thinker.think(move || generation.go_on(done.jobs)).await?;
        }
    }

    /// Goes by the clock, so that a long generation does not hold back the saving of those before it.
    async fn save_regularly(&self) -> anyhow::Error {
        loop {
            tokio::time::sleep(SAVE_TIME).await;
            if let Err(failure) = self.save().await {
                return failure;
            }
        }
    }

    /// Writes only what has advanced.
    async fn save(&self) -> Result<()> {
        on_disk(|| {
            let folder = &self.planned.folder;
            let held = &mut *self.held();
            if let Some(last) = held.log.rows[held.saved_rows..].last() {
                folder.save(&Checkpoint {
                    seed: self.planned.seed.0,
                    generation: held.generation,
                    search: held.search.save()?,
                    log: held.log.clone(),
                })?;
                if let Some(member) = &held.champion {
                    let champion =
                        self.planned.crown(&self.method.encoding, last.generation, member);
                    champion.write(&folder.latest_champion_file())?;
                }
                held.saved_rows = held.log.rows.len();
            }
            let work = self.workbench.snapshot();
            if work != held.saved_work {
                work.write(&folder.unfinished_file())?;
                held.saved_work = work;
            }
            Ok(())
        })
        .await
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().expect("only this task locks it")
    }
}

/// Tells one generation's unfinished work from any other's.
fn owner(run: &PlannedRun, generation: u32) -> String {
    let PlannedCondition { signature, settings, .. } = &*run.condition;
    // Until a generation is over, a resume may change any setting.
    let settings = if generation == 0 { settings.table().to_string() } else { String::new() };
    format!("{} {signature} {generation} {settings}", run.seed.0)
}
