//! One start of the coordinator: it drives a study's runs until they finish or it is stopped.
//!
//! [`Launcher::prepare`] takes the folder and makes a plan, and [`Launcher::drive`] carries it out.
//! Between the two, the caller may let workers and browsers in. Signals are the caller's business.

mod changes;
mod cut;
mod finale;
mod mismatch;
mod plan;
mod run;
mod runs;
pub mod signature;
mod standing;
mod start;
mod threads;
mod workbench;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow};
use neatris_worker::process;
use tracing::{info, warn};

use plan::Plan;
use run::Order;
use runs::Runs;
use start::Start;

use crate::monitor::{Monitor, Phase};
use crate::pool::Pool;
use crate::storage::manifest::Launch;
use crate::storage::{Lock, Manifest, StudyFolder};
use crate::study::Study;

/// Preparing is usually instant. If it takes longer than this, the user is told what is going on.
const SILENT_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct LaunchTerms {
    /// Whether the folder may hold the study already.
    pub may_resume: bool,
    /// The conditions to run now. With none, all are run.
    pub only: Vec<String>,
    /// Those that play games in this process.
    pub threads: usize,
    /// Whether no network may travel as a CPPN.
    pub send_weights: bool,
    /// How long another coordinator in the folder is given to end.
    pub wait_for_lock: Duration,
}

pub enum LaunchEnd<Reason> {
    Finished,
    Interrupted(Reason),
}

pub struct Launcher {
    pub pool: Arc<Pool>,
    pub monitor: Arc<Monitor>,
    study: Study,
    folder: StudyFolder,
    plan: Plan,
    threads: usize,
    _lock: Lock,
}

impl Launcher {
    /// Refuses whatever would alter the folder's results. It writes nothing but the lock.
    pub async fn prepare(study: &Study, folder: &StudyFolder, terms: &LaunchTerms) -> Result<Self> {
        study.warnings.iter().for_each(|warning| warn!("{warning}"));
        terms.only.iter().try_for_each(|name| study.condition(name).map(drop)).context("--only")?;
        let starts = Start::of_each(study, folder)?;
        // Once before the lock, so that a refusal leaves no file, and once under it.
        expect_room(study, folder, terms.may_resume)?;
        let lock = folder.lock(terms.wait_for_lock)?;
        expect_room(study, folder, terms.may_resume)?;

        let notice = tokio::spawn(async {
            tokio::time::sleep(SILENT_TIME).await;
            info!("preparing: trying out each condition, and checking what the folder holds");
        });
        let plan = tokio::task::block_in_place(|| Plan::new(study, folder, starts, &terms.only));
        notice.abort();
        let plan = plan?;

        let pool = Pool::start(plan.probes.clone(), terms.send_weights)?;
        let runs = plan.runs.iter().map(|run| run.at_launch()).collect();
        let monitor =
            Monitor::new(runs, plan.left_for_later.clone(), pool.clone(), folder.status_file());
        Ok(Self {
            pool,
            monitor,
            study: study.clone(),
            folder: folder.clone(),
            plan,
            threads: terms.threads,
            _lock: lock,
        })
    }

    pub fn unfinished_runs(&self) -> usize {
        self.plan.runs.iter().filter(|run| !run.standing.is_finished).count()
    }

    /// In place of [`Self::drive`], if there are no unfinished runs: records a changed study.
    pub fn record(&self) -> Result<()> {
        self.plan.tidy()?;
        let is_stored = |stored: Study| stored.to_toml() == self.study.to_toml();
        let manifest = Manifest::read(&self.folder.manifest_file())?;
        if self.folder.read_study(&[]).is_ok_and(is_stored) && manifest == self.plan.manifest {
            return Ok(());
        }
        self.plan.record(&self.study, &self.folder)
    }

    /// Plays until every run has finished or `stop` completes, and saves them all.
    pub async fn drive<Reason>(
        mut self,
        stop: impl Future<Output = Reason>,
    ) -> Result<LaunchEnd<Reason>> {
        let started = Instant::now();
        self.plan.manifest.launches.push(Launch {
            version: neatris_shared::VERSION.into(),
            host: process::host_name(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            ..Launch::default()
        });
        self.plan.record(&self.study, &self.folder)?;
        self.plan.tidy()?;

        let end = self.play(stop).await;
        self.monitor.close(match end {
            Ok(LaunchEnd::Finished) if self.plan.left_for_later.is_empty() => Phase::Finished,
            Ok(_) => Phase::Stopped,
            Err(_) => Phase::Failed,
        });

        let totals = self.pool.totals();
        let launch = self.plan.manifest.launches.last_mut().expect("it was just added");
        launch.seconds = started.elapsed().as_secs_f64();
        launch.workers = totals.names;
        launch.jobs = totals.jobs;
        launch.pieces = totals.pieces;
        launch.bytes_sent = totals.bytes_sent;
        launch.worker_seconds = totals.worker_seconds;
        let recorded = self.plan.manifest.write(&self.folder.manifest_file());
        end.and_then(|end| recorded.map(|()| end))
    }

    async fn play<Reason>(&self, stop: impl Future<Output = Reason>) -> Result<LaunchEnd<Reason>> {
        let Self { pool, monitor, plan, .. } = self;
        let mut runs = Runs::new(plan, pool, monitor);
        let embedded = async {
            match self.threads {
                0 => std::future::pending().await,
                threads => pool.clone().embed(threads).await,
            }
        };
        let (end, mismatch) = tokio::select! {
            done = async { runs.drive_all().await?; Ok(pool.last_mismatch().await) } => match done {
                Ok(mismatch) => (Ok(LaunchEnd::Finished), mismatch),
                Err(error) => (Err(error), None),
            },
            mismatch = pool.mismatch() => (Ok(LaunchEnd::Finished), Some(mismatch)),
            error = embedded => (Err(error), None),
            reason = stop => {
                info!("stopping; saving checkpoints");
                (Ok(LaunchEnd::Interrupted(reason)), None)
            }
            never = monitor.publish() => never,
        };
        let order = if mismatch.is_some() { Order::Abandon } else { Order::SaveAndStop };
        let saved = runs.stop(order).await;
        if let Some(mismatch) = mismatch {
            return Err(mismatch::quarantine(&self.folder, plan, pool, &mismatch));
        }
        let end = end?;
        saved?;
        if matches!(end, LaunchEnd::Finished) {
            pool.finish().await;
            if !runs.failed.is_empty() {
                let failed = runs.failed.join(", ");
                return Err(anyhow!("the other runs have finished, but these failed: {failed}"));
            }
        }
        Ok(end)
    }
}

fn expect_room(study: &Study, folder: &StudyFolder, may_resume: bool) -> Result<()> {
    folder.expect_manifest_or_no_results(study)?;
    if may_resume && folder.manifest_file().exists() { Ok(()) } else { folder.expect_no_study() }
}
