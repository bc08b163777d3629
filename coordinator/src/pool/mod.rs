//! The workers, as one thing that does jobs. It knows nothing of what their tasks are.
//!
//! The [`scheduler`] makes the decisions, `books` holds the jobs, and `service` is the gRPC shell
//! around both.

mod audit;
mod batch;
mod books;
pub mod credentials;
mod leases;
mod queue;
mod roster;
pub mod scheduler;
mod serve;
mod service;

use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use anyhow::Result;
use fearless_simd::Level;
use neatris_proto as proto;
use neatris_shared::{Job, Task, simd};
use tokio::sync::mpsc;

use audit::Auditor;
pub use audit::Mismatch;
use batch::Ledger;
pub use batch::{Batch, Done};
use books::{Books, Message};
pub use roster::{Identity, Purpose, Served, Totals, WorkerState};
pub use scheduler::Cost;
use scheduler::WorkerId;

/// A job whose results are known, which a worker must match before it may serve.
#[derive(Clone)]
pub struct Probe {
    pub condition: String,
    pub job: Job,
    pub expected: Task,
}

pub struct Pool {
    itself: Weak<Self>,
    books: Mutex<Books>,
    started: Instant,
    level: Level,
    probes: Vec<Probe>,
    send_weights: bool,
    auditor: Auditor,
}

impl Pool {
    /// Must be called inside a tokio runtime. With `send_weights`, no network travels as a CPPN.
    pub fn start(probes: Vec<Probe>, send_weights: bool) -> Result<Arc<Self>> {
        let (_, level) = simd::chosen()?;
        let auditor = Auditor::start(level)?;
        let pool = Arc::new_cyclic(|itself| Self {
            itself: itself.clone(),
            books: Mutex::default(),
            started: Instant::now(),
            level,
            probes,
            send_weights,
            auditor,
        });
        let weak = Arc::downgrade(&pool);
        tokio::spawn(async move {
            while let Some(pool) = weak.upgrade() {
                pool.update(|books, now| books.scheduler.expire(now));
                drop(pool);
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        });
        Ok(pool)
    }

    /// Starts on the jobs that are not done already. `cost` is what one is expected to take.
    pub fn submit(&self, jobs: Vec<Job>, cost: Cost, purpose: Purpose) -> Batch {
        let unfinished: Vec<_> = (0..jobs.len()).filter(|&at| !jobs[at].task.is_done()).collect();
        let ledger = Arc::new(Ledger::new(jobs));
        let batch = self.update(|books, _| books.submit(&ledger, unfinished, cost, purpose));
        let pool = self.itself.clone();
        let withdraw = move || {
            if let Some(pool) = pool.upgrade() {
                pool.update(|books, _| books.withdraw(batch));
            }
        };
        Batch { ledger, withdraw: Box::new(withdraw) }
    }

    /// Tells the workers that the study is over, and gives them a moment to hear it.
    pub async fn finish(&self) {
        self.update(|books, _| {
            books.finished = true;
            books.links.values().for_each(|link| drop(link.send(Message::Finished)));
        });
        let all_gone = async {
            while !self.lock().links.is_empty() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(2), all_gone).await.ok();
    }

    /// Completes if a replayed job ever differs from a worker's result.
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
        let books = self.lock();
        Totals { unanswered_jobs: books.scheduler.unanswered(), ..books.roster.totals.clone() }
    }

    /// All the workers' threads, unless there is already a job for each.
    pub fn threads_to_spare(&self) -> usize {
        let scheduler = &self.lock().scheduler;
        let threads = scheduler.threads();
        if scheduler.unanswered() < threads { threads } else { 0 }
    }

    pub fn workers(&self) -> Vec<WorkerState> {
        let books = self.lock();
        books.roster.workers(&books.scheduler)
    }

    fn lock(&self) -> MutexGuard<'_, Books> {
        self.books.lock().expect("nothing panics while it holds the lock")
    }

    /// Applies an event, and sends out the orders that follow from it.
    fn update<T>(&self, event: impl FnOnce(&mut Books, f64) -> T) -> T {
        let mut books = self.lock();
        let now = self.started.elapsed().as_secs_f64();
        let outcome = event(&mut books, now);
        books.dispatch(now);
        outcome
    }

    fn join(
        &self,
        identity: Identity,
        threads: usize,
        round_trip: f64,
        link: mpsc::UnboundedSender<Message>,
    ) -> WorkerId {
        self.update(|books, now| {
            let worker = books.roster.join(identity, threads);
            if books.finished {
                link.send(Message::Finished).ok();
            }
            books.links.insert(worker, link);
            books.scheduler.join(worker, threads, round_trip, now);
            worker
        })
    }

    fn leave(&self, worker: WorkerId) {
        self.update(|books, _| {
            books.scheduler.leave(worker);
            books.links.remove(&worker);
            books.roster.leave(worker);
        });
    }

    /// An error means that the worker is not to be believed.
    fn receive(&self, worker: WorkerId, report: proto::Report) -> Result<()> {
        self.update(|books, now| {
            for proto::Progress { job, pieces } in report.progress {
                books.scheduler.progress(worker, job, pieces, now);
            }
            report
                .outcomes
                .into_iter()
                .try_for_each(|outcome| books.settle(worker, outcome, now, &self.auditor))
        })
    }
}
