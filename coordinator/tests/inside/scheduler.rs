//! The scheduler against simulated workers, on a simulated clock.

use std::collections::{BTreeMap, HashSet, VecDeque};

use neatris::pool::scheduler::{Answer, Estimate, JobId, Orders, Scheduler, WorkerId};
use neatris_shared::{Random, Seed};

const TICK: f64 = 0.05;
const PIECES_PER_SECOND: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Health {
    /// At this share of the usual speed.
    Playing(f64),
    /// Or cut off: it hears nothing and says nothing, until it recovers.
    Frozen,
    /// It talks, but its games never move.
    Stuck,
    /// It says everything twice.
    Echoing,
}

enum Message {
    Answer(JobId, Answer),
    Progress(JobId, u64),
}

struct Worker {
    health: Health,
    threads: usize,
    latency: f64,
    inbox: VecDeque<(f64, Orders)>,
    outbox: VecDeque<(f64, Message)>,
    /// With each job's arrival, and the seconds of play done. The first few are running.
    jobs: Vec<(JobId, f64, f64)>,
    /// Sent, and not yet heard back about.
    owed: HashSet<JobId>,
}

#[derive(Default)]
struct World {
    now: f64,
    scheduler: Scheduler,
    workers: BTreeMap<WorkerId, Worker>,
    joined: u64,
    /// Each job's true length in seconds, the times it was sent out, and who settled it.
    lengths: Vec<f64>,
    sent: Vec<u32>,
    settled: BTreeMap<JobId, WorkerId>,
}

impl World {
    fn join(&mut self, health: Health, threads: usize, latency: f64) -> WorkerId {
        self.joined += 1;
        let (inbox, outbox, jobs, owed) = Default::default();
        self.workers
            .insert(self.joined, Worker { health, threads, latency, inbox, outbox, jobs, owed });
        self.scheduler.join(self.joined, threads, 2.0 * latency, self.now);
        self.joined
    }

    fn kill(&mut self, worker: WorkerId) {
        self.workers.remove(&worker);
        self.scheduler.leave(worker);
    }

    fn submit(&mut self, length: f64, expected: f64) {
        self.scheduler.submit(
            self.lengths.len() as JobId,
            Estimate { seconds: expected, seconds_per_piece: 1.0 / PIECES_PER_SECOND },
        );
        self.lengths.push(length);
        self.sent.push(0);
    }

    fn tick(&mut self) {
        self.scheduler.expire(self.now);
        for (id, orders) in self.scheduler.dispatch(self.now) {
            let worker =
                self.workers.get_mut(&id).expect("orders go only to workers that are there");
            for &job in &orders.jobs {
                assert!(
                    !self.settled.contains_key(&job),
                    "job {job} was sent after it was settled"
                );
                assert!(worker.owed.insert(job), "job {job} was sent to a worker that has it");
                self.sent[job as usize] += 1;
            }
            worker.inbox.push_back((self.now + worker.latency, orders));
        }
        self.now += TICK;
        for (&id, worker) in
            self.workers.iter_mut().filter(|(_, worker)| worker.health != Health::Frozen)
        {
            worker.work(self.now, &self.lengths);
            while let Some((_, message)) = worker.outbox.pop_front_if(|(due, _)| *due <= self.now) {
                match message {
                    Message::Progress(job, pieces) => {
                        self.scheduler.progress(id, job, pieces, self.now)
                    }
                    Message::Answer(job, answer) => {
                        worker.owed.remove(&job);
                        if self.scheduler.answer(id, job, answer, self.now) {
                            assert!(matches!(answer, Answer::Done { .. }));
                            assert!(
                                self.settled.insert(job, id).is_none(),
                                "job {job} was settled twice"
                            );
                        }
                    }
                }
            }
        }
    }

    fn run_for(&mut self, seconds: f64) {
        (0..(seconds / TICK) as usize).for_each(|_| self.tick());
    }

    /// Returns the seconds that it took.
    fn finish_within(&mut self, seconds: f64) -> f64 {
        let started = self.now;
        while self.settled.len() < self.lengths.len() {
            assert!(
                self.now - started < seconds,
                "{} jobs are still unanswered",
                self.scheduler.unanswered()
            );
            self.tick();
        }
        assert_eq!(self.scheduler.unanswered(), 0);
        self.now - started
    }
}

impl Worker {
    fn work(&mut self, now: f64, lengths: &[f64]) {
        let mut answers = Vec::new();
        while let Some((_, orders)) = self.inbox.pop_front_if(|(due, _)| *due <= now) {
            self.jobs.extend(orders.jobs.iter().map(|&job| (job, now, 0.0)));
            answers.extend(
                self.jobs
                    .extract_if(.., |(job, ..)| orders.cancel.contains(job))
                    .map(|(job, ..)| (job, Answer::Cancelled)),
            );
        }
        let speed = match self.health {
            Health::Playing(speed) => speed,
            Health::Echoing => 1.0,
            Health::Frozen | Health::Stuck => 0.0,
        };
        for thread in 0..self.threads {
            let mut time = TICK * speed;
            while time > 0.0
                && let Some((job, arrived, done)) = self.jobs.get_mut(thread)
            {
                let length = lengths[*job as usize];
                (*done, time) = (*done + time, time - (length - *done));
                if *done >= length {
                    answers
                        .push((*job, Answer::Done { busy: length / speed, held: now - *arrived }));
                    self.jobs.remove(thread);
                }
            }
        }
        let copies = if self.health == Health::Echoing { 2 } else { 1 };
        let answers = answers
            .into_iter()
            .flat_map(|answer| vec![answer; copies])
            .map(|(job, answer)| Message::Answer(job, answer));
        let running = self.jobs.iter().take(self.threads);
        let progress = running
            .map(|&(job, _, done)| Message::Progress(job, (done * PIECES_PER_SECOND) as u64));
        self.outbox.extend(answers.chain(progress).map(|message| (now + self.latency, message)));
    }
}

fn any_health(random: &mut Random) -> Health {
    random.pick(&[
        Health::Playing(1.0),
        Health::Playing(0.3),
        Health::Playing(0.001),
        Health::Frozen,
        Health::Stuck,
        Health::Echoing,
    ])
}

fn fault_schedule(seed: u64) {
    let (mut world, mut random) = (World::default(), Seed(seed).random());
    for _ in 0..40 {
        let someone = world.workers.keys().copied().nth(random.below(world.workers.len().max(1)));
        match (random.below(6), someone) {
            (0, _) => {
                _ = world.join(
                    any_health(&mut random),
                    1 + random.below(4),
                    random.pick(&[0.0, 0.0, 0.1, 1.5]),
                )
            }
            (1, Some(worker)) if random.chance(0.5) => world.kill(worker),
            (2, Some(worker)) => {
                world.workers.get_mut(&worker).unwrap().health = any_health(&mut random)
            }
            (3, _) => {
                let typical = random.pick(&[0.001, 0.02, 0.3]);
                let expected = typical * random.pick(&[0.1, 1.0, 10.0]);
                (0..random.below(30)).for_each(|_| {
                    world.submit(typical * random.pick(&[0.1, 0.5, 1.0, 4.0]), expected)
                });
            }
            _ => (),
        }
        world.run_for(random.pick(&[0.0, 0.1, 0.5, 3.0]));
    }
    // One sound worker is enough, however ill the others stay.
    world.join(Health::Playing(1.0), 1, 0.0);
    let work: f64 = (0..)
        .zip(&world.lengths)
        .filter(|(job, _)| !world.settled.contains_key(job))
        .map(|(_, length)| length)
        .sum();
    world.finish_within(4.0 * work + 300.0);
}

#[test]
fn every_job_is_settled_exactly_once_under_2000_fault_schedules() {
    for seed in 0..2_000 {
        assert!(std::panic::catch_unwind(|| fault_schedule(seed)).is_ok(), "seed {seed}");
    }
}

#[test]
fn an_honest_game_of_ten_minutes_keeps_its_lease() {
    let mut world = World::default();
    (0..3).for_each(|_| _ = world.join(Health::Playing(1.0), 1, 0.1));
    world.submit(600.0, 0.01);
    (0..20).for_each(|_| world.submit(0.01, 0.01));
    world.run_for(10.0);
    assert_eq!(world.settled.len(), 20, "the jobs that waited behind it should have moved");
    world.finish_within(600.0);
    assert_eq!(world.sent[0], 1);
}

#[test]
fn an_ill_workers_jobs_move_within_seconds() {
    for health in [Health::Frozen, Health::Stuck, Health::Playing(0.001)] {
        let mut world = World::default();
        world.join(health, 2, 0.0);
        (0..10).for_each(|_| world.submit(0.1, 0.1));
        world.run_for(0.5);
        let heir = world.join(Health::Playing(1.0), 1, 0.0);
        world.finish_within(5.0);
        assert!(world.settled.values().all(|&worker| worker == heir), "{health:?}");
    }
}

#[test]
fn an_ill_worker_does_not_slow_every_generation() {
    let generations_beside = |health: Option<Health>| {
        let mut world = World::default();
        world.join(Health::Playing(1.0), 2, 0.0);
        health.map(|health| world.join(health, 2, 0.0));
        for _ in 0..200 {
            (0..50).for_each(|_| world.submit(0.02, 0.02));
            world.finish_within(20.0);
        }
        world.now
    };
    let alone = generations_beside(None);
    for health in [Health::Frozen, Health::Stuck, Health::Playing(0.02), Health::Playing(0.001)] {
        let beside = generations_beside(Some(health));
        assert!(beside < 1.2 * alone, "{beside} s beside {health:?}, but {alone} s alone");
    }
}

#[test]
fn a_slow_worker_on_its_own_still_finishes() {
    let mut world = World::default();
    world.join(Health::Playing(0.01), 1, 3.0);
    (0..5).for_each(|_| world.submit(0.2, 0.2));
    world.finish_within(300.0);
}

#[test]
fn a_lost_connection_never_counts_against_a_job() {
    let mut world = World::default();
    world.submit(1.0, 1.0);
    for _ in 0..100 {
        let doomed = world.join(Health::Playing(1.0), 1, 0.0);
        world.run_for(0.5);
        world.kill(doomed);
    }
    world.join(Health::Playing(1.0), 1, 0.0);
    world.finish_within(1.2);
    assert_eq!(world.sent[0], 101);
}
