//! A job plays its games one after another. Where that would leave threads idle, it is cut into
//! parts that play side by side, and joined again afterwards. No result can tell.

use neatris_shared::{Games, Job, Task};

use crate::pool::Done;

/// A shorter job is not worth sending and preparing more than once.
const SHORTEST_SECONDS: f64 = 1e-3;
/// Every job of the round is cut, so each needs only a few.
const PARTS_PER_THREAD: usize = 4;
/// A long job comes only in some rounds, so it is forgotten slowly.
const MEMORY: f64 = 0.9;

/// The longest job of a run's recent rounds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Longest {
    /// Of its round's pieces.
    share: f64,
    seconds: f64,
}

impl Longest {
    pub const UNKNOWN: Self = Self { share: 0.0, seconds: SHORTEST_SECONDS };

    pub fn note(&mut self, done: &Done) {
        let pieces = done.jobs.iter().map(|job| job.task.pieces()).max().unwrap_or(0);
        let share = pieces as f64 / done.pieces().max(1) as f64;
        self.share = share.max(MEMORY * self.share);
        self.seconds = (share * done.worker_seconds).max(MEMORY * self.seconds);
    }

    /// How many parts to cut each of these jobs into, when this many threads have nothing else to do.
    pub fn parts(self, jobs: usize, threads: usize) -> usize {
        let share = self.share.max(1.0 / jobs as f64);
        // If it starts late, even half of a thread's fair share keeps the others waiting.
        let keeps_others_waiting = threads > 1 && share * threads as f64 > 0.5;
        if keeps_others_waiting && self.seconds >= SHORTEST_SECONDS {
            PARTS_PER_THREAD * threads
        } else {
            1
        }
    }
}

/// How many parts each job became.
#[derive(Clone, Debug)]
pub(super) struct Cut(Vec<usize>);

impl Cut {
    /// Only games can be cut, and into no more parts than there are games.
    pub fn apart(jobs: Vec<Job>, parts: usize) -> (Self, Vec<Job>) {
        let mut counts = Vec::with_capacity(jobs.len());
        let mut all = Vec::with_capacity(jobs.len());
        for job in jobs {
            let before = all.len();
            match &job.task {
                Task::Games(games) if parts.min(games.0.len()) > 1 => all.extend(job.spread(parts)),
                _ => all.push(job),
            }
            counts.push(all.len() - before);
        }
        (Self(counts), all)
    }

    /// `parts` may be further on than when they were cut.
    pub fn together(&self, parts: Vec<Job>) -> Vec<Job> {
        let mut parts = parts.into_iter();
        let whole = |&count: &usize| {
            let mut job = parts.next().expect("each job has a part");
            if let Task::Games(Games(plays)) = &mut job.task {
                parts
                    .by_ref()
                    .take(count - 1)
                    .for_each(|part| plays.extend_from_slice(part.plays()));
            }
            job
        };
        self.0.iter().map(whole).collect()
    }
}

#[cfg(test)]
mod tests {
    use neatris_shared::{GameResult, Play, Seed};

    use super::*;

    fn job(games: u64) -> Job {
        crate::players::open("bcts".as_ref()).unwrap().job(Seed(games).test_games(games).collect())
    }

    #[test]
    fn jobs_come_back_together_as_they_were() {
        let jobs = [3, 0, 1, 10].map(job).to_vec();
        for (parts, count) in [(1, 4), (2, 6), (100, 15)] {
            let (cut, apart) = Cut::apart(jobs.clone(), parts);
            assert_eq!(apart.len(), count);
            assert_eq!(cut.together(apart), jobs);
        }
    }

    #[test]
    fn jobs_are_cut_only_where_one_would_keep_idle_threads_waiting() {
        let after = |pieces: [u64; 10], worker_seconds| {
            let over = |pieces| vec![Play::Over(GameResult { pieces, ..GameResult::default() })];
            let jobs = pieces.map(|pieces| job(0).with_task(Task::Games(Games(over(pieces)))));
            let mut longest = Longest::UNKNOWN;
            longest.note(&Done { jobs: jobs.into(), worker_seconds });
            [0, 1, 2, 8].map(|threads| longest.parts(10, threads))
        };
        let one_long = [1, 1, 1, 1, 1, 1, 1, 1, 1, 50];
        assert_eq!(after(one_long, 1.0), [1, 1, 8, 32]);
        assert_eq!(after([7; 10], 1.0), [1, 1, 1, 32]);
        assert_eq!(after(one_long, 1e-4), [1; 4]);
    }
}
