//! The threads that play jobs. They are apart from the network's, so a long game starves no ping.

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Instant;

use anyhow::{Result, ensure};
use neatris_proto::{self as proto, MAX_REPORT_BYTES, outcome::Kind};
use neatris_shared::policy::Watcher;
use neatris_shared::{Job, Turn};
use prost::Message;
use prost::bytes::Bytes;
use tokio::sync::Notify;

use crate::slice::{Due, Slice};

/// A report is closed at the first size, and the task that closes it may have the second. Together
/// they leave room for the rest within the coordinator's limit.
const FULL_REPORT_BYTES: usize = MAX_REPORT_BYTES / 8;
const MAX_TASK_BYTES: usize = MAX_REPORT_BYTES / 4 * 3;

type PlayJob = dyn Fn(&mut Job, Watcher) -> Result<()> + Send + Sync;

/// Dropping the crew abandons its jobs and ends its threads.
pub(crate) struct Crew(Arc<Shared>);

struct Shared {
    state: Mutex<Workload>,
    work_arrived: Condvar,
    /// There is an outcome to report.
    outcome_ready: Notify,
    /// And no job is waiting, so the report should not wait for company.
    running_dry: Notify,
    play: Box<PlayJob>,
}

#[derive(Default)]
struct Workload {
    waiting: VecDeque<(proto::Job, Instant)>,
    running: HashMap<u64, Arc<Running>>,
    done: VecDeque<(proto::Outcome, Instant)>,
    /// The running jobs that are pausing, each to make way for a waiting one.
    making_way: usize,
    dismissed: bool,
}

#[derive(Default)]
struct Running {
    pieces: AtomicU64,
    cancelled: AtomicBool,
    making_way: AtomicBool,
}

impl Crew {
    pub fn start(threads: usize, play: Box<PlayJob>) -> Result<Self> {
        let crew = Self(Arc::new(Shared {
            state: Mutex::default(),
            work_arrived: Condvar::new(),
            outcome_ready: Notify::new(),
            running_dry: Notify::new(),
            play,
        }));
        for _ in 0..threads {
            let shared = crew.0.clone();
            std::thread::Builder::new().name("games".into()).spawn(move || shared.work())?;
        }
        Ok(crew)
    }

    pub fn obey(&self, orders: proto::Orders) {
        let now = Instant::now();
        let mut state = self.0.lock();
        state.waiting.extend(orders.jobs.into_iter().map(|job| (job, now)));
        for id in orders.cancel {
            if let Some(running) = state.running.get(&id) {
                running.cancelled.store(true, Relaxed);
            } else if let Some(place) = state.waiting.iter().position(|(job, _)| job.id == id) {
                state.waiting.remove(place);
                let kind = Some(Kind::Cancelled(proto::Empty {}));
                self.0.finish(
                    &mut state,
                    proto::Outcome { job: id, kind, ..Default::default() },
                    now,
                );
            }
        }
        drop(state);
        self.0.work_arrived.notify_all();
    }

    pub async fn outcome_ready(&self) {
        self.0.outcome_ready.notified().await;
    }

    pub async fn running_dry(&self) {
        self.0.running_dry.notified().await;
    }

    /// The outcomes since the last report, and the progress of the jobs being played.
    pub fn report(&self) -> proto::Report {
        let mut state = self.0.lock();
        let mut outcomes = Vec::new();
        let mut bytes = 0;
        while bytes < FULL_REPORT_BYTES
            && let Some((mut outcome, arrived)) = state.done.pop_front()
        {
            outcome.held_nanos = arrived.elapsed().as_nanos() as u64;
            bytes += outcome.encoded_len();
            outcomes.push(outcome);
        }
        if !state.done.is_empty() {
            self.0.outcome_ready.notify_one();
        }
        let progress = |(&job, running): (&u64, &Arc<Running>)| proto::Progress {
            job,
            pieces: running.pieces.load(Relaxed),
        };
        proto::Report { outcomes, progress: state.running.iter().map(progress).collect() }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.dismissed = true;
        state.running.values().for_each(|running| running.cancelled.store(true, Relaxed));
        self.0.work_arrived.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Workload> {
        self.state.lock().expect("no thread panics while it holds the lock")
    }

    fn work(&self) {
        let mut state = self.lock();
        while !state.dismissed {
            let Some((job, arrived)) = state.waiting.pop_front() else {
                state = self
                    .work_arrived
                    .wait(state)
                    .expect("no thread panics while it holds the lock");
                continue;
            };
            let id = job.id;
            let running = Arc::<Running>::default();
            state.running.insert(id, running.clone());
            drop(state);
            let started = Instant::now();
            let kind = Some(self.attempt(job, &running));
            let busy_nanos = started.elapsed().as_nanos() as u64;
            state = self.lock();
            state.running.remove(&id);
            state.making_way -= usize::from(running.making_way.load(Relaxed));
            self.finish(
                &mut state,
                proto::Outcome { job: id, kind, busy_nanos, held_nanos: 0 },
                arrived,
            );
        }
    }

    fn attempt(&self, job: proto::Job, running: &Running) -> Kind {
        match catch_unwind(AssertUnwindSafe(|| self.play_a_slice(job, running))) {
            _ if running.cancelled.load(Relaxed) => Kind::Cancelled(proto::Empty {}),
            Ok(Ok(task)) => Kind::Advanced(task),
            Ok(Err(error)) => Kind::Failure(format!("{error:#}")),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
                Kind::Failure(format!("the game panicked: {text}"))
            }
        }
    }

    /// Returns the task as it then stands, encoded.
    fn play_a_slice(&self, job: proto::Job, running: &Running) -> Result<Bytes> {
        let mut slice = Slice::start(job.encoded_len());
        let mut job = Job::try_from(job)?;
        let mut pieces = 0;
        let mut watcher = |_: Turn| {
            pieces += 1;
            running.pieces.store(pieces, Relaxed);
            let pauses = match slice.pause_is_due(pieces) {
                Due::NotYet => false,
                Due::IfAnotherWaits => self.makes_way(running),
                Due::Now => true,
            };
            if pauses || running.cancelled.load(Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        (self.play)(&mut job, &mut watcher)?;
        let task = proto::encode_task(&job.task);
        let bytes = task.len();
        ensure!(
            bytes <= MAX_TASK_BYTES,
            "its task has {bytes} bytes; the limit is {MAX_TASK_BYTES}"
        );
        Ok(task)
    }

    /// Only as many jobs pause as there are others waiting, so that no thread is left idle.
    fn makes_way(&self, running: &Running) -> bool {
        let mut state = self.lock();
        let is_needed = state.waiting.len() > state.making_way;
        state.making_way += usize::from(is_needed);
        running.making_way.store(is_needed, Relaxed);
        is_needed
    }

    fn finish(&self, state: &mut Workload, outcome: proto::Outcome, arrived: Instant) {
        if state.done.is_empty() {
            self.outcome_ready.notify_one();
        }
        if state.waiting.is_empty() {
            self.running_dry.notify_one();
        }
        state.done.push_back((outcome, arrived));
    }
}

#[cfg(test)]
mod tests {
    use neatris_shared::{Arithmetic, Network, Phenotype, Player, Rules, Seed};

    use super::*;

    fn job(id: u64, step_cap: u64) -> proto::Job {
        let weights = [-1.0, 1.0, -1.0, -1.0, -4.0, -1.0, 0.0, 0.0, 0.0];
        let phenotype = Phenotype::Listed(Network::linear(&weights));
        let player =
            Arc::new(Player { inputs: "thiery".into(), arithmetic: Arithmetic::Plain, phenotype });
        let rules = Rules { step_cap, ..Rules::default() };
        proto::Job::new(id, &Job::games(player, rules, [Seed(id); 1000]))
    }

    async fn outcomes(crew: &Crew, count: usize) -> Vec<(u64, Kind)> {
        let mut outcomes = Vec::new();
        while outcomes.len() < count {
            crew.outcome_ready().await;
            outcomes.extend(
                crew.report().outcomes.into_iter().map(|done| (done.job, done.kind.unwrap())),
            );
        }
        outcomes
    }

    fn crew_that_panics_at_cap(fatal_cap: u64) -> Crew {
        let play = move |job: &mut Job, watcher: Watcher| {
            assert!(job.rules.step_cap != fatal_cap, "a bug");
            job.advance(neatris_shared::simd::chosen()?.1, watcher)
        };
        Crew::start(1, Box::new(play)).unwrap()
    }

    #[tokio::test]
    async fn a_panic_is_reported_and_the_thread_plays_on() {
        let crew = crew_that_panics_at_cap(13);
        crew.obey(proto::Orders { jobs: vec![job(1, 13), job(2, 10)], cancel: vec![] });
        let outcomes = outcomes(&crew, 2).await;
        assert_eq!(outcomes[0], (1, Kind::Failure("the game panicked: a bug".into())));
        std::assert_matches!(&outcomes[1], (2, Kind::Advanced(_)));
    }

    #[tokio::test]
    async fn an_endless_job_is_handed_back_further_on_whether_or_not_another_waits() {
        let crew = crew_that_panics_at_cap(0);
        crew.obey(proto::Orders { jobs: vec![job(1, 1 << 40), job(2, 1 << 40)], cancel: vec![] });
        for (id, kind) in outcomes(&crew, 2).await {
            let Kind::Advanced(task) = kind else { panic!("{kind:?}") };
            let task = proto::decode_task(&task).unwrap();
            assert!(Job::try_from(job(id, 1 << 40)).unwrap().admits(&task) && !task.is_done());
        }
    }

    #[tokio::test]
    async fn a_long_game_shows_progress_and_can_be_cancelled() {
        // It stops at its first piece until the test has acted, so no slice can run out first.
        let meeting = Arc::new(std::sync::Barrier::new(2));
        let in_game = meeting.clone();
        let play = move |job: &mut Job, watcher: Watcher| {
            job.advance(neatris_shared::simd::chosen()?.1, &mut |turn| {
                let flow = watcher(turn);
                if turn.so_far.pieces == 1 {
                    in_game.wait();
                    in_game.wait();
                }
                flow
            })
        };
        let crew = Crew::start(1, Box::new(play)).unwrap();
        crew.obey(proto::Orders { jobs: vec![job(1, 1 << 40), job(2, 1 << 40)], cancel: vec![] });
        meeting.wait();
        std::assert_matches!(crew.report().progress[..], [proto::Progress { job: 1, pieces: 1 }]);
        crew.obey(proto::Orders { jobs: vec![], cancel: vec![2, 1] });
        meeting.wait();
        let cancelled = Kind::Cancelled(proto::Empty {});
        assert_eq!(outcomes(&crew, 2).await, [(2, cancelled.clone()), (1, cancelled)]);
    }
}
