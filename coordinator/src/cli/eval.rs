//! `neatris eval`.

use std::time::Instant;

use anyhow::Result;
use neatris_shared::rules::MAX_STEP_CAP;
use neatris_shared::{GameResult, Rules, Seed};
use neatris_worker::process::{self, MAX_THREADS};
use serde::Serialize;

use super::player::PlayerOptions;
use crate::pool::{Pool, Purpose};
use crate::statistics::{mean, mean_interval};
use crate::storage::files;
use crate::study::unusual_rules;
use crate::text;

/// Games vary so much in length that each thread needs many jobs to finish with the others.
const JOBS_PER_THREAD: usize = 64;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  neatris eval runs/first/neat-features/run-00/champion.json --games 1000
  neatris eval bcts --games 2000 --set movement=drop --set height=10")]
pub(super) struct Eval {
    #[command(flatten)]
    player: PlayerOptions,
    /// Games to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=10_000_000))]
    games: u64,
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

#[derive(Serialize)]
struct Scores {
    games: usize,
    seed: u64,
    rules: Rules,
    mean_score: f64,
    /// Student's 95% intervals for the means.
    score_interval: Option<[f64; 2]>,
    mean_lines: f64,
    lines_interval: Option<[f64; 2]>,
    mean_steps: f64,
    pieces: u64,
    capped: usize,
    seconds: f64,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let job = self.player.open()?.job(Seed(self.seed).test_games(self.games).collect());
        let threads = self.threads.map_or_else(process::all_cores, |threads| threads as usize);
        let started = Instant::now();
        let games = super::block_on(async {
            let pool = Pool::start(Vec::new(), false)?;
            tokio::select! {
                games = pool.play_spread(&job, threads * JOBS_PER_THREAD, Purpose::default()) => games,
                error = pool.clone().embed(threads) => Err(error),
            }
        })?;
        let values = |value: fn(&GameResult) -> u64| {
            games.iter().map(|game| value(game) as f64).collect::<Vec<_>>()
        };
        let (scores, lines) = (values(|game| game.score), values(|game| game.lines));
        let scores = Scores {
            games: games.len(),
            seed: self.seed,
            rules: job.rules,
            score_interval: mean_interval(&scores),
            mean_score: mean(scores),
            lines_interval: mean_interval(&lines),
            mean_lines: mean(lines),
            mean_steps: mean(values(|game| game.steps)),
            pieces: games.iter().map(|game| game.pieces).sum(),
            capped: games.iter().filter(|game| game.is_capped(&job.rules)).count(),
            seconds: started.elapsed().as_secs_f64(),
        };
        super::print(if self.json { files::to_json(&scores) } else { scores.describe().into() })
    }
}

impl Scores {
    fn describe(&self) -> String {
        let with_interval = |mean, interval: Option<[f64; 2]>| match interval {
            Some([low, high]) => {
                format!(
                    "{} (95% interval {} to {})",
                    text::number(mean),
                    text::number(low),
                    text::number(high)
                )
            }
            None => text::number(mean),
        };
        let cap = match self.rules.step_cap {
            MAX_STEP_CAP => "no step cap".into(),
            steps => format!("at {} steps", text::count(steps)),
        };
        let rules = unusual_rules(self.rules).join(" ");
        let rules = if rules.is_empty() { rules } else { format!(" ({rules})") };
        format!(
            "games       {}{rules}\nmean score  {}\nmean lines  {}\ncapped      {} ({cap})\npieces      {} ({} a second)\n",
            text::count(self.games as u64),
            with_interval(self.mean_score, self.score_interval),
            with_interval(self.mean_lines, self.lines_interval),
            text::count(self.capped as u64),
            text::count(self.pieces),
            text::count((self.pieces as f64 / self.seconds) as u64),
        )
    }
}
