//! Tests another player as a study tested its champions, so that a report can draw its level.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use neatris_shared::rules::MAX_STEP_CAP;
use neatris_shared::{Estimator, GameResult, Job, Rules, Seed};
use neatris_worker::process;

use super::sitting::{Sitting, pieces};
use crate::players;
use crate::report::Reference;
use crate::results::Cohort;
use crate::statistics::{Statistic, mean};
use crate::study::Test;
use crate::text::{count, shortened};

/// For games with no step cap, which a strong player might never end.
const ENDLESS: Test = Test::Estimate { precision: 0.1 };

/// The levels, or else the signal that stopped their games.
pub(super) fn measure(
    players: &[PathBuf],
    cohorts: &[Cohort],
) -> Result<Result<Vec<Reference>, u8>> {
    let Some(first) = cohorts.first().filter(|_| !players.is_empty()) else {
        return Ok(Ok(Vec::new()));
    };
    let terms = first.settings().final_terms()?;
    for cohort in cohorts {
        ensure!(
            cohort.settings().final_terms()?.rules == terms.rules,
            "`{}` and `{}` were tested under different rules, so no one level fits both; choose conditions with --only",
            first.label,
            cohort.label
        );
    }
    let seed = Seed(*first.plans.keys().next().expect("a cohort comes from a plan"));
    let test = match terms.test {
        Test::Games(_) if terms.rules.step_cap == MAX_STEP_CAP => ENDLESS,
        test => test,
    };
    let jobs =
        players.iter().map(|player| open(player, terms.rules)).collect::<Result<Vec<_>>>()?;
    super::block_on(async {
        let mut sitting = Sitting::start(process::all_cores())?;
        let mut references = Vec::new();
        for (player, job) in players.iter().zip(jobs) {
            let name = shortened(&player.to_string_lossy(), 60);
            let progress = |pieces| format!("testing {name}: {} pieces", count(pieces));
            let means = match test {
                Test::Games(games) => {
                    let whole = Job::games(job.player, job.rules, seed.test_games(games));
                    let jobs = whole.spread(process::all_cores() * Job::PER_THREAD);
                    played(&sitting.play(jobs, |jobs| progress(pieces(jobs))).await?)
                }
                Test::Estimate { precision } => {
                    let mut estimator = Estimator::new(job.rules, seed, precision)?;
                    sitting.estimate(&mut estimator, &job, |_, pieces| progress(pieces)).await?;
                    estimated(&estimator)
                }
            };
            if let Some(signal) = sitting.signal {
                return Ok(Err(signal));
            }
            references.push(Reference { name, means });
        }
        Ok(Ok(references))
    })
}

fn open(player: &Path, rules: Rules) -> Result<Job> {
    let job = Job { rules, ..players::open(player)?.job(Vec::new()) };
    job.check().with_context(|| format!("{} under the study's rules", player.display()))?;
    Ok(job)
}

fn played(jobs: &[Job]) -> [Statistic; 3] {
    let games: Vec<_> = jobs.iter().flat_map(Job::results).collect();
    let capped = jobs.iter().map(Job::capped_games).sum();
    let values: [fn(&GameResult) -> u64; 3] =
        [|game| game.score, |game| game.lines, |game| game.steps];
    values.map(|value| Statistic::played(mean(games.iter().map(|game| value(game) as f64)), capped))
}

fn estimated(estimator: &Estimator) -> [Statistic; 3] {
    match estimator.outcome() {
        Some(Ok(estimate)) => [estimate.score, estimate.lines, estimate.steps]
            .map(|one| Statistic::estimated(one.mean)),
        _ => [Statistic::NO_ESTIMATE; 3],
    }
}
