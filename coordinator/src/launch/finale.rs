//! The end of a run: the play-off, the champion, and its test, which may also be made on the way.
//! The champion is written as soon as
//! it is known, and the test's result last, since that is what marks the run as finished.

use std::time::Duration;

use anyhow::Result;
use neatris_shared::{Estimator, GameResult, Games, Job, Seed, Task, simd};

use super::plan::PlannedRun;
use super::threads::on_disk;
use super::workbench::Workbench;
use crate::evolution::pareto;
use crate::files;
use crate::learning::{Method, Scored, Standings};
use crate::monitor::Monitor;
use crate::monitor::status::{FinaleStatus, Trial};
use crate::pool::Cost;
use crate::storage::records::TestResult;
use crate::storage::tables::{self, EstimateRow, FinalistRow, MEASURES, MemberRow, TestRow};
use crate::storage::{Champion, interim};
use crate::study::{FinalTerms, Test};

/// One player's games are cut into this many jobs.
const JOBS: usize = 25;
const SHOW_TIME: Duration = Duration::from_millis(500);

pub(super) struct Finale<'a> {
    /// The run's place in the plan.
    pub index: usize,
    pub generation: u32,
    pub planned: &'a PlannedRun,
    pub method: &'a Method,
    pub workbench: &'a Workbench,
    pub monitor: &'a Monitor,
}

impl Finale<'_> {
    /// `standings` are those of the last generation.
    pub async fn play(&self, standings: &Standings) -> Result<()> {
        let folder = &self.planned.folder;
        let (winner, finalists) = self.play_off(standings).await?;
        let champion =
            self.planned.crown(&self.method.encoding, self.generation, &standings.members[winner]);
        let is_tested = on_disk(|| self.enthrone(&champion, standings, &finalists)).await?;
        if !is_tested {
            let result = self.result(&champion, winner).await?;
            on_disk(|| match &result {
                TestResult::Games(rows) => tables::write(&folder.test_file(), rows),
                TestResult::Estimate(rows) => tables::write(&folder.estimate_file(), rows),
            })
            .await?;
        }
        on_disk(|| folder.drop_work_after(Some(self.generation))).await
    }

    /// Tests the generation's best trainer, and gives the result as columns of the log.
    pub async fn test_on_the_way(&self, standings: &Standings) -> Result<Vec<(&'static str, f64)>> {
        let champion =
            self.planned.crown(&self.method.encoding, self.generation, standings.champion());
        let result = self.result(&champion, standings.ranking[0]).await?;
        self.monitor.set_finale(self.index, None);
        Ok(interim::to_columns(&result))
    }

    async fn result(&self, champion: &Champion, member: usize) -> Result<TestResult> {
        Ok(match self.terms().test {
            Test::Games(count) => TestResult::Games(self.test(champion, member, count).await?),
            Test::Estimate { precision } => {
                TestResult::Estimate(self.estimate(champion, member, precision).await?)
            }
        })
    }

    fn terms(&self) -> &FinalTerms {
        &self.planned.condition.final_terms
    }

    /// Gives the winner's place among the members, and a row for each finalist.
    async fn play_off(&self, standings: &Standings) -> Result<(usize, Vec<FinalistRow>)> {
        let FinalTerms { rules, finalists, playoff_games, .. } = *self.terms();
        let Method { encoding, training, .. } = self.method;
        let finalists = &standings.ranking[..finalists.min(standings.ranking.len())];
        let seed = self.planned.seed.named("play-off");
        let mut so_far = FinaleStatus::new(Trial::Playoff, finalists.len() as u64 * playoff_games);
        let mut played = Vec::new();
        let mut rows = Vec::new();
        for &member in finalists {
            let Scored { individual, score, .. } = &standings.members[member];
            let seeds = (0..playoff_games).map(|game| seed.numbered(game));
            let job = Job::games(encoding.player(individual).into(), rules, seeds);
            let games = self.play_games(job, member, &mut so_far).await?;
            let scored = Scored::new(individual.clone(), &games, encoding);
            rows.push(FinalistRow {
                generation: self.generation,
                member,
                training_score: *score,
                playoff_score: scored.score,
            });
            played.push(scored);
        }
        let best = Scored::rank(&played, &training.objectives).first().copied();
        Ok((standings.ranking[best.unwrap_or(0)], rows))
    }

    /// Writes all the final files but the test's. Returns whether this very champion has been
    /// tested, as it has when only another file needed making again.
    fn enthrone(
        &self,
        champion: &Champion,
        standings: &Standings,
        finalists: &[FinalistRow],
    ) -> Result<bool> {
        let PlannedRun { folder, condition, .. } = self.planned;
        let champion = champion.clone().listed(simd::chosen()?.1);
        let is_tested = Champion::read(&folder.champion_file()).is_ok_and(|old| old == champion)
            && folder.whole_test(condition.expected).is_ok_and(|test| {
                test.is_some_and(|(generation, _)| generation == self.generation)
            });
        if !is_tested {
            folder.remove_test()?;
        }
        tables::write(&folder.population_file(), &self.members(standings))?;
        match finalists {
            [] => files::remove(&folder.playoff_file())?,
            rows => tables::write(&folder.playoff_file(), rows)?,
        }
        champion.write(&folder.champion_file())?;
        files::remove(&folder.latest_champion_file())?;
        Ok(is_tested)
    }

    fn members(&self, standings: &Standings) -> Vec<MemberRow> {
        let objectives = |member: &Scored| member.objectives(&self.method.training.objectives);
        let points: Vec<_> = standings.members.iter().map(objectives).collect();
        let ranks = pareto::rank(&points, pareto::Crowding::WithinFronts);
        let row = |(member, scored): (usize, &Scored)| MemberRow {
            generation: self.generation,
            member,
            score: scored.score,
            steps: scored.steps,
            front: ranks[member].front,
            neurons: scored.neurons,
            links: scored.links,
            lines: Some(scored.lines),
        };
        standings.members.iter().enumerate().map(row).collect()
    }

    async fn test(&self, champion: &Champion, member: usize, count: u64) -> Result<Vec<TestRow>> {
        let job = champion.job(Seed(self.planned.condition.study_seed).test_games(count).collect());
        let games =
            self.play_games(job, member, &mut FinaleStatus::new(Trial::Test, count)).await?;
        let row = |(game, result): (usize, &GameResult)| TestRow {
            generation: self.generation,
            game,
            score: result.score,
            lines: result.lines,
            steps: result.steps,
            pieces: result.pieces,
            capped: result.is_capped(&champion.rules).into(),
        };
        Ok(games.iter().enumerate().map(row).collect())
    }

    /// The same as `neatris eval --estimate` gives with the study's seed.
    async fn estimate(
        &self,
        champion: &Champion,
        member: usize,
        precision: f64,
    ) -> Result<Vec<EstimateRow>> {
        let job = champion.job(Vec::new());
        let name = format!("estimate of member {member} to {precision} under {:?}", job.rules);
        let round_name = format!("round of the {name}");
        let mut estimator = match self.workbench.with_kept(|kept| kept.get(&name)) {
            Some(estimator) => estimator,
            None => Estimator::new(job.rules, Seed(self.planned.condition.study_seed), precision)?,
        };
        let outcome = loop {
            if let Some(outcome) = estimator.outcome() {
                break outcome;
            }
            let mut jobs: Vec<_> =
                estimator.tasks().into_iter().map(|task| job.with_task(task)).collect();
            let in_earlier_rounds = estimator.pieces() - pieces(&jobs);
            self.workbench.catch_up(&round_name, &mut jobs);
            let so_far = FinaleStatus {
                precision: estimator.so_far().ok().map(|estimate| estimate.precision()),
                ..FinaleStatus::new(Trial::Estimate, 0)
            };
            let status =
                |jobs: &[Job]| FinaleStatus { pieces: in_earlier_rounds + pieces(jobs), ..so_far };
            let done =
                self.showing(self.workbench.play(&round_name, jobs, job_cost()), status).await?;
            estimator.tell(done.jobs.into_iter().map(|job| job.task))?;
            self.workbench.with_kept(|kept| {
                kept.set(&name, &estimator);
                kept.remove(&round_name);
            });
        };
        let means = outcome.ok().map(|estimate| [estimate.score, estimate.lines, estimate.steps]);
        let row = |(place, measure): (usize, &str)| EstimateRow {
            generation: self.generation,
            measure: measure.into(),
            mean: means.map(|means| means[place].mean),
            low: means.map(|means| means[place].low),
            high: means.map(|means| means[place].high),
            pieces: estimator.pieces(),
            no_estimate: outcome.err(),
        };
        Ok(MEASURES.into_iter().enumerate().map(row).collect())
    }

    /// Plays a member's games on from where they were left, and adds them to `so_far`.
    async fn play_games(
        &self,
        job: Job,
        member: usize,
        so_far: &mut FinaleStatus,
    ) -> Result<Vec<GameResult>> {
        // A game is known by its number, so what is kept still holds if there are now more or fewer.
        let name = format!("{:?} of member {member} under {:?}", so_far.trial, job.rules);
        let kept = self.workbench.kept_tasks(&name).into_iter().map(|task| job.with_task(task));
        let mut plays = job.plays().to_vec();
        let kept = kept.flat_map(|job| job.plays().to_vec());
        plays.iter_mut().zip(kept).for_each(|(play, kept)| *play = kept);
        let jobs = job.with_task(Task::Games(Games(plays))).spread(JOBS);

        let playing = self.workbench.play(&name, jobs, job_cost());
        let done = self.showing(playing, |jobs| with_games(so_far, jobs)).await?;
        *so_far = with_games(so_far, &done.jobs);
        Ok(done.results())
    }

    /// Tells the monitor how the jobs in the pool stand, for as long as `work` takes.
    async fn showing<T>(
        &self,
        work: impl Future<Output = T>,
        status: impl Fn(&[Job]) -> FinaleStatus,
    ) -> T {
        let show = async {
            loop {
                self.monitor.set_finale(self.index, self.workbench.look(&status));
                tokio::time::sleep(SHOW_TIME).await;
            }
        };
        tokio::select! {
            biased;
            outcome = work => outcome,
            never = show => never,
        }
    }
}

/// A guess, since nothing like these jobs has been timed.
fn job_cost() -> Cost {
    Cost { seconds: 0.01, ..Cost::default() }
}

fn pieces(jobs: &[Job]) -> u64 {
    jobs.iter().map(|job| job.task.pieces()).sum()
}

fn with_games(status: &FinaleStatus, jobs: &[Job]) -> FinaleStatus {
    let over = jobs.iter().flat_map(Job::plays).filter(|play| play.is_over());
    FinaleStatus {
        games_over: status.games_over + over.count() as u64,
        pieces: status.pieces + pieces(jobs),
        ..*status
    }
}
