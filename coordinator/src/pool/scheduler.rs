//! Decides which worker plays which job. It is handed events and the time, and touches no socket
//! or clock, so a seed can replay any schedule of faults. Times are in seconds.
//!
//! A job may be played twice, since every answer to it is the same. So nothing here needs to know
//! whether a silent worker is dead: a lapsed lease only offers the job to the others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

use neatris_worker::slice::{LONG_SLICE, SHORT_SLICE};

pub use super::leases::Cost;
use super::leases::{Lease, PREFETCH, Worker};
pub use super::queue::{JobId, Lane};
use super::queue::{Queue, Ticket};

pub type WorkerId = u64;

/// How long a job may go without progress. It doubles each time that the job lapses.
pub const LEASE: f64 = 2.0;
/// Progress this many times slower than its run's usual pace only just keeps a lease.
const SLOWEST_PACE: f64 = 10.0;
/// A worker that is left idle for being slow is tried again as this much time dulls the memory.
const SLOWNESS_MEMORY: f64 = 20.0;
const MAX_DOUBLINGS: u32 = 4;

/// How a worker disposed of a job.
#[derive(Clone, Copy, Debug)]
pub enum Answer {
    /// With a result or a failure, after `busy` seconds of play and `held` in all.
    Done {
        busy: f64,
        held: f64,
    },
    /// Handed back unfinished, this many pieces further on. The rest is a new job.
    Paused {
        busy: f64,
        held: f64,
        pieces: u64,
    },
    Cancelled,
}

#[derive(Debug, Default, PartialEq)]
pub struct Orders {
    pub jobs: Vec<JobId>,
    pub cancel: Vec<JobId>,
}

#[derive(Default)]
pub struct Scheduler {
    /// The jobs that still need an answer. Nothing depends on this map's order.
    open: HashMap<JobId, OpenJob>,
    queue: Queue,
    queued_seconds: f64,
    last_expiry: f64,
    workers: BTreeMap<WorkerId, Worker>,
    orders: BTreeMap<WorkerId, Orders>,
}

struct OpenJob {
    cost: Cost,
    ticket: Ticket,
    lane: Lane,
    holders: Vec<WorkerId>,
    lapses: u32,
}

fn doubled(times: u32) -> f64 {
    LEASE * f64::from(1 << times.min(MAX_DOUBLINGS))
}

impl Scheduler {
    pub fn submit(&mut self, job: JobId, cost: Cost, lane: Lane) {
        // A job keeps a thread for one slice at most, and a short one while others wait.
        let short_slice = SHORT_SLICE.as_secs_f64();
        let seconds = match lane {
            Lane::Fresh => cost.seconds.min(LONG_SLICE.as_secs_f64()),
            Lane::Paused(_) => short_slice,
        };
        let ticket = self.queue.ticket(job, lane, seconds.min(short_slice));
        let cost = Cost { seconds, ..cost };
        self.open.insert(job, OpenJob { cost, ticket, lane, holders: Vec::new(), lapses: 0 });
        self.requeue(job);
    }

    /// The job needs no answer any more. Returns whether it did until now.
    pub fn withdraw(&mut self, job: JobId) -> bool {
        let Some(open) = self.open.remove(&job) else { return false };
        if self.queue.withdraw(open.ticket) {
            self.queued_seconds -= open.cost.seconds;
        }
        for holder in open.holders {
            self.orders.entry(holder).or_default().cancel.push(job);
        }
        true
    }

    pub fn join(&mut self, worker: WorkerId, threads: usize, round_trip: f64, now: f64) {
        self.workers.insert(worker, Worker::new(threads, round_trip, now));
    }

    /// Its jobs go back to their places in the queue, with no mark against them.
    pub fn leave(&mut self, worker: WorkerId) {
        self.orders.remove(&worker);
        for (job, lease) in self.workers.remove(&worker).into_iter().flat_map(|gone| gone.leases) {
            self.release(job, worker, !lease.lapsed);
        }
    }

    pub fn progress(&mut self, worker: WorkerId, job: JobId, pieces: u64, now: f64) {
        let Some(worker) = self.workers.get_mut(&worker) else { return };
        let Some(lease) = worker.leases.get_mut(&job) else { return };
        let before = lease.pieces.unwrap_or(0);
        lease.pieces = Some(before.max(pieces));
        if pieces > before {
            let earned = (pieces - before) as f64 * lease.cost.seconds_per_piece * SLOWEST_PACE;
            lease.deadline = (lease.deadline + earned).min(now + lease.term);
            worker.showed_progress(now);
        }
    }

    /// Returns whether this is the answer that settles the job. Late, repeated and unasked ones do not.
    pub fn answer(&mut self, id: WorkerId, job: JobId, answer: Answer, now: f64) -> bool {
        let Some(worker) = self.workers.get_mut(&id) else { return false };
        let Some(lease) = worker.leases.remove(&job) else { return false };
        worker.backlog =
            if worker.leases.is_empty() { 0.0 } else { worker.backlog - lease.cost.seconds };
        let (busy, held, expected) = match answer {
            Answer::Cancelled => {
                self.release(job, id, !lease.lapsed);
                return false;
            }
            // Nobody knows how long the last part of a paused job should take.
            Answer::Done { busy, held } => {
                (busy, held, (lease.lane == Lane::Fresh).then_some(lease.cost.seconds))
            }
            Answer::Paused { busy, held, pieces } => {
                let expected = pieces as f64 * lease.cost.seconds_per_piece;
                (busy, held, expected.is_finite().then_some(expected))
            }
        };
        let elapsed = now - lease.granted;
        worker.round_trip += 0.02 * ((elapsed - held).clamp(0.0, LEASE) - worker.round_trip);
        if let Some(expected) = expected {
            worker.note_pace(busy.min(elapsed), expected);
        }
        worker.showed_progress(now);
        if let Some(open) = self.open.get_mut(&job) {
            open.holders.retain(|&holder| holder != id);
        }
        self.withdraw(job)
    }

    /// Offers the jobs whose leases have run out to other workers. Call it a few times a second.
    pub fn expire(&mut self, now: f64) {
        let mut lapsed = Vec::new();
        let forgiveness =
            ((now - std::mem::replace(&mut self.last_expiry, now)) / SLOWNESS_MEMORY).min(1.0);
        for (&id, worker) in &mut self.workers {
            let earlier = lapsed.len();
            for (&job, lease) in
                worker.leases.iter_mut().filter(|(_, lease)| !lease.lapsed && now > lease.deadline)
            {
                lease.lapsed = true;
                lapsed.push(job);
                match lease.pieces {
                    None => self.orders.entry(id).or_default().cancel.push(job),
                    // A started game plays on, and may yet finish first.
                    Some(_) => worker.time_taken += lease.term,
                }
            }
            if worker.leases.is_empty() {
                worker.time_taken += forgiveness * (worker.time_expected - worker.time_taken);
            }
            if lapsed.len() > earlier
                && now - worker.last_progress > LEASE
                && now >= worker.benched_until
            {
                worker.benched_until = now + doubled(worker.strikes);
                worker.strikes += 1;
            }
        }
        self.queue.forget_empty_lanes();
        for job in lapsed {
            if let Some(open) = self.open.get_mut(&job) {
                open.lapses += 1;
                self.requeue(job);
            }
        }
    }

    /// Hands out what can be handed out, and returns everything that the workers must be told.
    pub fn dispatch(&mut self, now: f64) -> BTreeMap<WorkerId, Orders> {
        if !self.queue.is_empty() {
            self.assign(now);
        }
        std::mem::take(&mut self.orders)
    }

    pub fn threads(&self) -> usize {
        self.workers.values().map(|worker| worker.threads).sum()
    }

    pub fn unanswered(&self) -> usize {
        self.open.len()
    }

    /// A worker's unanswered jobs, and whether it is doing anything about them.
    pub fn standing(&self, worker: WorkerId) -> Option<(usize, bool)> {
        self.workers.get(&worker).map(|worker| (worker.leases.len(), worker.strikes == 0))
    }

    fn assign(&mut self, now: f64) {
        let trusted = || self.workers.iter().filter(|(_, worker)| worker.is_trusted(now));
        let threads = trusted().map(|(_, worker)| worker.threads).sum::<usize>() as f64;
        let fastest = trusted().map(|(_, worker)| worker.slowness()).fold(f64::INFINITY, f64::min);
        let alone = self.workers.len() == 1;
        // The bits of floats that are not negative sort as the floats do.
        let turn = |id, worker: &Worker| Reverse((worker.load().max(0.0).to_bits(), id));
        let with_room = trusted().filter(|(_, worker)| worker.has_room(PREFETCH));
        let mut turns: BinaryHeap<_> = with_room.map(|(&id, worker)| turn(id, worker)).collect();

        while let Some(Reverse((_, id))) = turns.pop() {
            let worker = self.workers.get_mut(&id).expect("it was just listed");
            let is_new = |job: &JobId| !worker.leases.contains_key(job);
            let Some(job) = self.queue.jobs().find(is_new) else { continue };
            let open = self.open.get_mut(&job).expect("a waiting job is open");

            // As the queue runs short, workers hold less, so that they all finish together.
            let work_left = self.queued_seconds.max(0.0) / threads;
            let prefetch = if alone { PREFETCH } else { PREFETCH.min(work_left) };
            let would_finish_last = worker.slowness() > 4.0 * fastest
                && open.cost.seconds * worker.slowness() > work_left * fastest + PREFETCH;
            if !worker.has_room(prefetch) || would_finish_last && open.lapses < 2 {
                continue;
            }
            // The game itself may be the slow one, so each lapse also halves the pace that is asked.
            let patience = doubled(open.lapses) / LEASE;
            let seconds_per_piece = open.cost.seconds_per_piece * patience;
            let cost = Cost { seconds_per_piece, ..open.cost };
            let term = doubled(open.lapses) + 4.0 * worker.round_trip;
            let lease = Lease {
                granted: now,
                deadline: now + term,
                term,
                cost,
                lane: open.lane,
                pieces: None,
                lapsed: false,
            };
            worker.leases.insert(job, lease);
            worker.backlog += cost.seconds;
            open.holders.push(id);
            self.queued_seconds -= cost.seconds;
            self.queue.send_out(open.ticket);
            self.orders.entry(id).or_default().jobs.push(job);
            turns.push(turn(id, worker));
        }
    }

    /// A lease that had lapsed has put its job back in the queue already.
    fn release(&mut self, job: JobId, worker: WorkerId, requeue: bool) {
        if let Some(open) = self.open.get_mut(&job) {
            open.holders.retain(|&holder| holder != worker);
            if requeue {
                self.requeue(job);
            }
        }
    }

    fn requeue(&mut self, job: JobId) {
        if let Some(open) = self.open.get(&job)
            && self.queue.enter(open.ticket)
        {
            self.queued_seconds += open.cost.seconds;
        }
    }
}
