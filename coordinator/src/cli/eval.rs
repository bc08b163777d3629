//! `neatris eval`.

use std::process::ExitCode;

use anyhow::Result;
use neatris_shared::estimate::Effort;
use neatris_shared::rules::MAX_STEP_CAP;
use neatris_shared::{Estimator, GameResult, Job, Movement, Play, Rules, Seed};
use neatris_worker::process::{self, MAX_THREADS};
use tracing::info;

use super::estimated::{self, EstimatedScores};
use super::player::PlayerOptions;
use super::scores::Scores;
use super::sitting::{Sitting, pieces};
use crate::storage::Champion;
use crate::{files, text};

/// Games that would take more pieces than this, each or in all, are hours of work.
const LONGEST_GAME: f64 = 1e9;
const MOST_PIECES: f64 = 1e10;
const PIECES_PER_LINE: f64 = 2.5;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  neatris eval runs/first/neat-features/run-00/champion.json --games 1000
  neatris eval bcts --games 2000 --set movement=drop --set height=10
  neatris eval bcts --estimate --set movement=drop")]
pub(super) struct Eval {
    #[command(flatten)]
    player: PlayerOptions,
    /// Games to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    games: u64,
    /// Estimate the means of a game with no step cap, even one too long to play out
    #[arg(long, conflicts_with = "games")]
    estimate: bool,
    /// Play the games however long they are. Otherwise those that would take hours are estimated
    #[arg(long, conflicts_with = "estimate")]
    play_out: bool,
    /// How near to the estimate its 95% interval must come, from 0.001 to 1
    #[arg(long, value_name = "FRACTION", default_value_t = 0.1)]
    #[arg(requires = "estimate", conflicts_with = "games", allow_negative_numbers = true)]
    precision: f64,
    /// Give up once past this many pieces with no interval, or a tenth as many with no loss
    #[arg(long, value_name = "PIECES", default_value_t = Effort::default().patience)]
    #[arg(requires = "estimate", conflicts_with = "games")]
    patience: u64,
    /// Picks the games. A study's seed gives the games that tested its champions
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Games to play at once [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_THREADS))]
    threads: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Eval {
    pub fn run(self) -> Result<ExitCode> {
        let champion = self.player.open()?;
        let (output, signal) = super::block_on(async {
            let mut sitting = Sitting::start(self.threads())?;
            let output = self.measure(&champion, &mut sitting).await?;
            Ok((output, sitting.signal))
        })?;
        super::print(output)?;
        Ok(signal.map_or(ExitCode::SUCCESS, |signal| ExitCode::from(128 + signal)))
    }

    fn threads(&self) -> usize {
        self.threads.map_or_else(process::all_cores, |threads| threads as usize)
    }

    async fn measure(&self, champion: &Champion, sitting: &mut Sitting) -> Result<Vec<u8>> {
        if self.estimate {
            let estimator = self.estimate(champion, sitting).await?;
            return Ok(self.show_estimate(&estimator, champion, sitting));
        }
        if champion.rules.step_cap == MAX_STEP_CAP
            && !self.play_out
            && let Some(output) = self.in_place_of_endless_games(champion, sitting).await?
        {
            return Ok(output);
        }
        let whole = champion.job(Seed(self.seed).test_games(self.games).collect());
        let jobs = self.play(whole.spread(self.threads() * Job::PER_THREAD), sitting).await?;
        Ok(self.show_games(&jobs, champion, sitting))
    }

    /// None if the games can be played out. That goes by pieces and not by time, so that every
    /// machine gives the same output.
    async fn in_place_of_endless_games(
        &self,
        champion: &Champion,
        sitting: &mut Sitting,
    ) -> Result<Option<Vec<u8>>> {
        let mut first = champion.job(vec![Seed(self.seed).test_game(0)]);
        // About two million pieces.
        first.rules.step_cap = match first.rules.movement {
            Movement::Drop => 2_000_000,
            Movement::Full => 10_000_000,
        };
        let first = self.play(vec![first], sitting).await?;
        if sitting.signal.is_some() {
            return Ok(Some(self.show_games(&first, champion, sitting)));
        }
        if first[0].capped_games() == 0 {
            return Ok(None);
        }
        let estimator = self.estimate(champion, sitting).await?;
        let can_be_played = estimator.so_far().is_ok_and(|estimate| {
            let pieces = PIECES_PER_LINE * estimate.lines.mean;
            pieces <= LONGEST_GAME.min(MOST_PIECES / self.games as f64)
        });
        if can_be_played && sitting.signal.is_none() {
            return Ok(None);
        }
        info!(
            "these games are too long to play out, so their means are estimated; --play-out plays them"
        );
        Ok(Some(self.show_estimate(&estimator, champion, sitting)))
    }

    async fn play(&self, jobs: Vec<Job>, sitting: &mut Sitting) -> Result<Vec<Job>> {
        let progress = |jobs: &[Job]| {
            let over = jobs.iter().flat_map(Job::plays).filter(|play| play.is_over()).count();
            let [over, games, pieces] = [over as u64, self.games, pieces(jobs)].map(text::count);
            format!("{over} of {games} games over; {pieces} pieces")
        };
        sitting.play(jobs, progress).await
    }

    fn show_games(&self, jobs: &[Job], champion: &Champion, sitting: &Sitting) -> Vec<u8> {
        let begun = begun_games(jobs, self.threads());
        let games: Vec<GameResult> = begun.iter().map(|play| play.so_far()).collect();
        let unfinished = begun.iter().filter(|play| !play.is_over()).count();
        let scores = Scores::new(&games, unfinished, self.seed, champion.rules, sitting.seconds());
        if self.json { files::to_json(&scores) } else { scores.describe().into() }
    }

    fn show_estimate(
        &self,
        estimator: &Estimator,
        champion: &Champion,
        sitting: &Sitting,
    ) -> Vec<u8> {
        let rules = Rules { step_cap: MAX_STEP_CAP, ..champion.rules };
        let scores = EstimatedScores::new(estimator, self.seed, rules, sitting.seconds());
        if self.json { files::to_json(&scores) } else { scores.describe().into() }
    }

    async fn estimate(&self, champion: &Champion, sitting: &mut Sitting) -> Result<Estimator> {
        let rules = Rules { step_cap: MAX_STEP_CAP, ..champion.rules };
        let template = Job { rules, ..champion.job(Vec::new()) };
        let effort = Effort { patience: self.patience, ..Effort::default() };
        let mut estimator =
            Estimator::new(rules, Seed(self.seed), self.precision)?.with_effort(effort);
        sitting.estimate(&mut estimator, &template, estimated::progress).await?;
        Ok(estimator)
    }
}

/// Every game that may have begun, over or not. Short games end first, so those that are over would
/// be a biased sample, but whether a game begins owes nothing to its own length.
///
/// Jobs start in their order, and each thread may be playing one that it has yet to report on.
fn begun_games(jobs: &[Job], threads: usize) -> Vec<&Play> {
    let reported = jobs.iter().rposition(|job| job.task.pieces() > 0).map_or(0, |last| last + 1);
    let mut begun = Vec::new();
    for job in jobs.iter().take(reported + threads) {
        let over = job.plays().iter().take_while(|play| play.is_over()).count();
        begun.extend(job.plays().iter().take(over + 1));
    }
    begun
}

#[cfg(test)]
mod tests {
    use neatris_shared::{Games, Task};

    use super::*;

    #[test]
    fn games_that_may_be_under_way_count_as_begun() {
        let template = crate::players::open("bcts".as_ref()).unwrap().job(Vec::new());
        let over = || Play::Over(GameResult { pieces: 9, ..GameResult::default() });
        let waiting = |number| Play::Waiting(Seed(number));
        let jobs = [
            vec![waiting(0), waiting(1)],
            vec![over(), waiting(2), waiting(3)],
            vec![over()],
            vec![waiting(4), waiting(5)],
            vec![waiting(6)],
        ];
        let jobs = jobs.map(|plays| template.with_task(Task::Games(Games(plays))));
        assert_eq!(
            begun_games(&jobs, 1),
            [&waiting(0), &over(), &waiting(2), &over(), &waiting(4)]
        );
    }
}
