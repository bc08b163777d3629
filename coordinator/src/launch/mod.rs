//! One start of the coordinator: it drives a study's runs until they finish or it is stopped.

mod finale;
mod generation;
mod mismatch;
pub mod plan;
mod run;
pub mod signature;
pub mod start;

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use anyhow::{Result, anyhow};
use neatris_worker::process;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tracing::{error, info};

use plan::Plan;
use run::{Ending, Order, Run};

use crate::monitor::{Monitor, Phase};
use crate::pool::Pool;
use crate::storage::StudyFolder;
use crate::storage::manifest::Launch;
use crate::study::Study;

/// Runs start only while the live ones have fewer parents than this, which bounds memory.
const LIVE_PARENTS: usize = 10_000;
/// But a second run is always let in, to keep the workers busy while the first breeds.
const MIN_LIVE_RUNS: usize = 2;

pub enum Outcome {
    Finished,
    /// By this signal.
    Interrupted(u8),
}

/// The folder must be locked, and the pool must have its ways in. `threads` are the embedded worker's.
pub async fn drive(
    study: &Study,
    folder: &StudyFolder,
    mut plan: Plan,
    pool: &Arc<Pool>,
    monitor: &Arc<Monitor>,
    threads: usize,
) -> Result<Outcome> {
    let stop_signal = process::stop_signal()?;
    let started = Instant::now();
    plan.manifest.launches.push(Launch {
        version: neatris_shared::VERSION.into(),
        host: process::host_name(),
        started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        ..Launch::default()
    });
    plan.record(study, folder)?;

    let (orders, _) = watch::channel(Order::Go);
    let mut runs = Runs {
        study,
        plan: &plan,
        pool,
        monitor,
        orders,
        live: JoinSet::new(),
        failed: Vec::new(),
    };
    let embedded = async {
        if threads > 0 { pool.clone().embed(threads).await } else { std::future::pending().await }
    };
    let (mut outcome, mismatch) = tokio::select! {
        done = async { runs.drive_all().await?; Ok(pool.last_mismatch().await) } => match done {
            Ok(mismatch) => (Ok(Outcome::Finished), mismatch),
            Err(error) => (Err(error), None),
        },
        mismatch = pool.mismatch() => (Ok(Outcome::Finished), Some(mismatch)),
        error = embedded => (Err(error), None),
        signal = stop_signal => {
            info!("stopping; saving checkpoints");
            (Ok(Outcome::Interrupted(signal)), None)
        }
        never = monitor.publish() => never,
    };
    let saved =
        runs.stop(if mismatch.is_some() { Order::Abandon } else { Order::SaveAndStop }).await;
    if let Some(mismatch) = mismatch {
        outcome = Err(mismatch::quarantine(folder, &plan, pool, &mismatch));
    }
    outcome = outcome.and_then(|outcome| saved.map(|()| outcome));
    if matches!(outcome, Ok(Outcome::Finished)) {
        pool.finish().await;
        if !runs.failed.is_empty() {
            outcome = Err(anyhow!(
                "the other runs have finished, but these failed: {}",
                runs.failed.join(", ")
            ));
        }
    }

    monitor.close(match outcome {
        Ok(Outcome::Finished) if plan.left_for_later.is_empty() => Phase::Finished,
        Ok(_) => Phase::Stopped,
        Err(_) => Phase::Failed,
    });
    let (totals, launch) =
        (pool.totals(), plan.manifest.launches.last_mut().expect("it was just added"));
    launch.seconds = started.elapsed().as_secs_f64();
    (launch.workers, launch.jobs, launch.pieces) = (totals.names, totals.jobs, totals.pieces);
    (launch.bytes_sent, launch.worker_seconds) = (totals.bytes_sent, totals.worker_seconds);
    let recorded = plan.manifest.write(&folder.manifest_file());
    outcome.and_then(|outcome| recorded.map(|()| outcome))
}

struct Runs<'a> {
    study: &'a Study,
    plan: &'a Plan,
    pool: &'a Arc<Pool>,
    monitor: &'a Arc<Monitor>,
    orders: watch::Sender<Order>,
    live: JoinSet<(usize, Result<Ending>)>,
    failed: Vec<String>,
}

impl Runs<'_> {
    async fn drive_all(&mut self) -> Result<()> {
        let parents = |index: usize| self.plan.runs[index].bulk;
        let mut waiting =
            (0..self.plan.runs.len()).filter(|&index| !self.plan.runs[index].finished).peekable();
        let mut live_parents = 0;
        loop {
            while let Some(index) = waiting.next_if(|&index| {
                self.live.len() < MIN_LIVE_RUNS || live_parents + parents(index) <= LIVE_PARENTS
            }) {
                let run = Run::new(
                    index,
                    &self.plan.runs[index],
                    self.study.seed,
                    self.pool.clone(),
                    self.monitor.clone(),
                )?;
                let orders = self.orders.subscribe();
                self.monitor.set_phase(index, Phase::Running);
                self.live.spawn(async move { (index, run.drive(orders).await) });
                live_parents += parents(index);
            }
            let Some(joined) = self.live.join_next().await else { return Ok(()) };
            let (index, ending) = joined?;
            live_parents -= parents(index);
            self.note(index, ending?);
        }
    }

    /// Waits for every live run, even if some cannot save.
    async fn stop(&mut self, order: Order) -> Result<()> {
        self.orders.send_replace(order);
        let mut outcome = Ok(());
        while let Some(joined) = self.live.join_next().await {
            let noted = joined
                .map_err(Into::into)
                .and_then(|(index, ending)| ending.map(|ending| self.note(index, ending)));
            outcome = outcome.and(noted);
        }
        outcome
    }

    fn note(&mut self, index: usize, ending: Ending) {
        let phase = match ending {
            Ending::Finished => Phase::Finished,
            Ending::Stopped => Phase::Stopped,
            Ending::Failed(failure) => {
                let name = self.plan.runs[index].name();
                error!("{name} has failed: {failure:#}");
                self.failed.push(name);
                Phase::Failed
            }
        };
        self.monitor.set_phase(index, phase);
    }
}
