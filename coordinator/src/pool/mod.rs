//! The workers, as one thing that plays jobs.
//!
//! The [`scheduler`] makes the decisions. This module holds the jobs and results that it speaks of
//! by number, and `service` is the gRPC shell around both.

mod audit;
pub mod credentials;
mod roster;
pub mod scheduler;
mod serve;
mod service;

use std::collections::{BTreeMap, HashMap};

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use fearless_simd::Level;
use neatris_proto::{self as proto, outcome::Kind};
use neatris_shared::job::MAX_GAMES_PER_JOB;
use neatris_shared::{GameResult, Job, simd};
use tokio::sync::{mpsc, oneshot};

use audit::Auditor;
pub use audit::Mismatch;
use roster::Roster;
pub use roster::{Identity, Served, Totals, WorkerState};
pub use scheduler::Estimate;
use scheduler::{Answer, JobId, Scheduler, WorkerId};

use crate::text::printable;

/// A job whose results are known, which a worker must match before it may serve.
#[derive(Clone)]
pub struct Probe {
    pub condition: String,
    pub job: Job,
    pub expected: Vec<GameResult>,
}

/// Whom a batch of jobs is for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purpose {
    pub run: usize,
    pub generation: u32,
}

/// The results of a batch, in its order.
#[derive(Default)]
pub struct Played {
    pub games: Vec<Vec<GameResult>>,
    pub worker_seconds: f64,
}

impl Played {
    pub fn pieces(&self) -> u64 {
        self.games.iter().flatten().map(|game| game.pieces).sum()
    }

    /// For a job like these.
    pub fn estimate(&self) -> Estimate {
        let seconds = self.worker_seconds.max(1e-6);
        Estimate {
            seconds: seconds / self.games.len() as f64,
            seconds_per_piece: seconds / self.pieces() as f64,
        }
    }
}

pub struct Pool {
    state: Mutex<State>,
    started: Instant,
    level: Level,
    probes: Vec<Probe>,
    send_weights: bool,
    auditor: Auditor,
}

#[derive(Default)]
struct State {
    scheduler: Scheduler,
    /// By the id of their first job.
    batches: BTreeMap<JobId, Batch>,
    next_job: JobId,
    links: HashMap<WorkerId, mpsc::UnboundedSender<Message>>,
    roster: Roster,
    finished: bool,
}

struct Batch {
    jobs: Vec<Job>,
    purpose: Purpose,
    played: Played,
    unanswered: usize,
    reply: oneshot::Sender<Result<Played>>,
}

/// What a worker is to be told. Jobs are encoded later, outside the lock.
enum Message {
    Orders { jobs: Vec<(JobId, Job)>, cancel: Vec<JobId> },
    Refusal(String),
    Finished,
}

impl Pool {
    /// Must be called inside a tokio runtime. With `send_weights`, no network travels as a CPPN.
    pub fn start(probes: Vec<Probe>, send_weights: bool) -> Result<Arc<Self>> {
        let (_, level) = simd::chosen()?;
        let auditor = Auditor::start(level)?;
        let pool = Arc::new(Self {
            state: Mutex::default(),
            started: Instant::now(),
            level,
            probes,
            send_weights,
            auditor,
        });
        let weak = Arc::downgrade(&pool);
        tokio::spawn(async move {
            while weak
                .upgrade()
                .map(|pool| pool.update(|state, now| state.scheduler.expire(now)))
                .is_some()
            {
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        });
        Ok(pool)
    }

    /// Waits for as long as it takes, through any loss of workers. Fails only if a job itself does.
    pub async fn play(
        &self,
        jobs: Vec<Job>,
        estimate: Estimate,
        purpose: Purpose,
    ) -> Result<Played> {
        ensure!(!jobs.is_empty(), "there are no games to play");
        let (reply, played) = oneshot::channel();
        let first = self.update(|state, _| {
            let ids = state.next_job..state.next_job + jobs.len() as u64;
            state.next_job = ids.end;
            ids.clone().for_each(|id| state.scheduler.submit(id, estimate));
            let played = Played { games: vec![Vec::new(); jobs.len()], worker_seconds: 0.0 };
            state
                .batches
                .insert(ids.start, Batch { unanswered: jobs.len(), jobs, purpose, played, reply });
            ids.start
        });
        let _withdrawal = Withdrawal { pool: self, first };
        played.await?
    }

    /// Spreads one player's games over about `parts` jobs.
    pub async fn play_spread(
        &self,
        job: &Job,
        parts: usize,
        purpose: Purpose,
    ) -> Result<Vec<GameResult>> {
        let games = job.seeds.len().div_ceil(parts).clamp(1, MAX_GAMES_PER_JOB);
        let part = |seeds: &[_]| Job {
            player: job.player.clone(),
            rules: job.rules,
            seeds: seeds.to_vec(),
        };
        let estimate = Estimate { seconds: 0.01, ..Estimate::default() };
        Ok(self
            .play(job.seeds.chunks(games).map(part).collect(), estimate, purpose)
            .await?
            .games
            .concat())
    }

    /// Tells the workers that the study is over, and gives them a moment to hear it.
    pub async fn finish(&self) {
        self.update(|state, _| {
            state.finished = true;
            state.links.values().for_each(|link| drop(link.send(Message::Finished)));
        });
        let all_gone = async {
            while !self.lock().links.is_empty() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(2), all_gone).await.ok();
    }

    /// Completes if a replayed game ever differs from a worker's result.
    pub async fn mismatch(&self) -> Mismatch {
        self.auditor.mismatch().await
    }

    /// Waits for the replays under way.
    pub async fn last_mismatch(&self) -> Option<Mismatch> {
        self.auditor.drain().await
    }

    pub fn served_by(&self, worker: &Identity) -> Served {
        self.lock().roster.served_by(worker)
    }

    pub fn totals(&self) -> Totals {
        let state = self.lock();
        Totals { unanswered_jobs: state.scheduler.unanswered(), ..state.roster.totals.clone() }
    }

    pub fn workers(&self) -> Vec<WorkerState> {
        let state = self.lock();
        state.roster.workers(&state.scheduler)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the lock")
    }

    /// Applies an event, and sends out the orders that follow from it.
    fn update<T>(&self, event: impl FnOnce(&mut State, f64) -> T) -> T {
        let mut state = self.lock();
        let now = self.started.elapsed().as_secs_f64();
        let outcome = event(&mut state, now);
        for (worker, orders) in state.scheduler.dispatch(now) {
            let with_job = |id| {
                state.find(id).map(|(first, batch)| (id, batch.jobs[(id - first) as usize].clone()))
            };
            let jobs = orders.jobs.into_iter().filter_map(with_job).collect();
            // A link that has closed is about to leave, and its jobs go back then.
            state.links[&worker].send(Message::Orders { jobs, cancel: orders.cancel }).ok();
        }
        outcome
    }

    fn join(
        &self,
        identity: Identity,
        threads: usize,
        round_trip: f64,
        link: mpsc::UnboundedSender<Message>,
    ) -> WorkerId {
        self.update(|state, now| {
            let worker = state.roster.join(identity, threads);
            if state.finished {
                link.send(Message::Finished).ok();
            }
            state.links.insert(worker, link);
            state.scheduler.join(worker, threads, round_trip, now);
            worker
        })
    }

    fn leave(&self, worker: WorkerId) {
        self.update(|state, _| {
            state.scheduler.leave(worker);
            state.links.remove(&worker);
            state.roster.leave(worker);
        });
    }

    /// An error means that the worker is not to be believed.
    fn receive(&self, worker: WorkerId, report: proto::Report) -> Result<()> {
        self.update(|state, now| {
            for proto::Progress { job, pieces } in report.progress {
                state.scheduler.progress(worker, job, pieces, now);
            }
            report
                .outcomes
                .into_iter()
                .try_for_each(|outcome| state.settle(worker, outcome, now, &self.auditor))
        })
    }
}

impl State {
    fn find(&self, job: JobId) -> Option<(JobId, &Batch)> {
        let (&first, batch) = self.batches.range(..=job).next_back()?;
        (job - first < batch.jobs.len() as u64).then_some((first, batch))
    }

    fn settle(
        &mut self,
        worker: WorkerId,
        outcome: proto::Outcome,
        now: f64,
        auditor: &Auditor,
    ) -> Result<()> {
        let (id, busy) = (outcome.job, outcome.busy_nanos as f64 / 1e9);
        let result = match outcome.kind.ok_or_else(|| anyhow!("it sent an empty outcome"))? {
            Kind::Played(played) => {
                Ok(played.games.into_iter().map(GameResult::from).collect::<Vec<_>>())
            }
            Kind::Failure(reason) => Err(reason),
            Kind::Cancelled(_) => {
                self.scheduler.answer(worker, id, Answer::Cancelled, now);
                return Ok(());
            }
        };
        let found = self.find(id).map(|(first, batch)| (first, &batch.jobs[(id - first) as usize]));
        if let (Some((_, job)), Ok(games)) = (found, &result) {
            ensure!(job.admits(games), "it sent a result that no game can have");
        }
        let first = found.map(|(first, _)| first);
        let settles = self.scheduler.answer(
            worker,
            id,
            Answer::Done { busy, held: outcome.held_nanos as f64 / 1e9 },
            now,
        );
        let Some(first) = first.filter(|_| settles) else { return Ok(()) };

        let batch = self.batches.get_mut(&first).expect("it was just found");
        let index = (id - first) as usize;
        match result {
            Ok(games) => {
                if let Some(identity) = self.roster.credit(worker, batch.purpose, &games, busy) {
                    auditor.submit(identity, &batch.jobs[index], &games);
                }
                batch.played.games[index] = games;
                batch.played.worker_seconds += busy;
                batch.unanswered -= 1;
                if batch.unanswered == 0 {
                    let batch = self.batches.remove(&first).expect("it was just found");
                    batch.reply.send(Ok(batch.played)).ok();
                }
            }
            Err(reason) => {
                let failure = anyhow!(
                    "a job failed on {}: {}",
                    self.roster.identity(worker),
                    printable(&reason, 500)
                );
                if let Some(batch) = self.withdraw(first) {
                    batch.reply.send(Err(failure)).ok();
                }
            }
        }
        Ok(())
    }

    fn withdraw(&mut self, first: JobId) -> Option<Batch> {
        let batch = self.batches.remove(&first)?;
        for job in first..first + batch.jobs.len() as u64 {
            self.scheduler.withdraw(job);
        }
        Some(batch)
    }
}

/// Takes a batch back if its caller stops waiting for it.
struct Withdrawal<'a> {
    pool: &'a Pool,
    first: JobId,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.pool.lock().withdraw(self.first);
    }
}
