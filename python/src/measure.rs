//! `evaluate` and `estimate`, on this process's threads or on a pool.

use neatris_shared::estimate::{Effort, EstimatedMean};
use neatris_shared::rules::MAX_STEP_CAP;
use neatris_shared::task::observed::{Style, StyleTally};
use neatris_shared::{Estimator, GameResult, Job, Seed, Task};
use neatris_worker::process::{MAX_THREADS, all_cores};
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::{self, Object, failure, wrong_type, wrong_value};
use crate::function::Function;
use crate::player::Player;
use crate::pool::Pool;
use crate::rules::Rules;
use crate::threads;
use crate::view::View;

/// Of all the players together.
const MAX_GAMES: u64 = 10_000_000;
const MAX_GAMES_IN_STEP: u64 = 4_096;

/// Where jobs are done.
enum Venue<'a> {
    Threads(usize),
    Pool(&'a Pool),
}

/// One game, when it is over.
#[derive(Clone, Copy, Default)]
pub struct Played {
    pub result: GameResult,
    pub is_capped: bool,
    pub tally: StyleTally,
}

impl<'a> Venue<'a> {
    fn read(threads: &'a Object) -> PyResult<Self> {
        Ok(match threads.cast::<Pool>() {
            Ok(pool) => Self::Pool(pool.get()),
            Err(_) if threads.is_none() => Self::Threads(all_cores()),
            Err(_) => {
                Self::Threads(arguments::whole("threads", threads, 1..=MAX_THREADS)? as usize)
            }
        })
    }

    fn finish(&self, py: Python, jobs: Vec<Job>) -> PyResult<Vec<Job>> {
        match self {
            Self::Threads(count) => threads::finish(py, jobs, *count),
            Self::Pool(pool) => pool.finish(py, jobs),
        }
    }

    /// All these jobs' games, in order.
    fn play(&self, py: Python, whole: Vec<Job>, wants_style: bool) -> PyResult<Vec<Played>> {
        let threads = match self {
            Self::Threads(count) => *count,
            Self::Pool(pool) => pool.threads()?,
        };
        let wanted = if threads == 1 { 1 } else { threads * Job::PER_THREAD };
        let parts = wanted.div_ceil(whole.len().max(1));
        let mut jobs: Vec<Job> = whole.into_iter().flat_map(|job| job.spread(parts)).collect();
        for job in jobs.iter_mut().filter(|_| wants_style) {
            if let Task::Games(games) = &job.task {
                job.task = Task::Observed(games.clone().into());
            }
        }
        let mut played = Vec::new();
        for job in self.finish(py, jobs)? {
            for (number, play) in job.plays().iter().enumerate() {
                let result = play.so_far();
                let tally = match &job.task {
                    Task::Observed(observed) => observed.tallies[number],
                    _ => StyleTally::default(),
                };
                played.push(Played { result, is_capped: result.is_capped(&job.rules), tally });
            }
        }
        Ok(played)
    }
}

/// Gives each measure as one flat array, player after player. `venue` is a pool, or a number of threads.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn evaluate<'py>(
    players: Vec<Object<'py>>,
    rules: &Object<'py>,
    games: &Object,
    seed: &Object,
    venue: &Object,
    wants_style: bool,
    inputs: &Object,
    in_step: &Object,
) -> PyResult<Bound<'py, PyDict>> {
    let py = rules.py();
    let rules = Rules::read(rules)?;
    let games = arguments::whole("games", games, 1..=MAX_GAMES / players.len().max(1) as u64)?;
    let seed = Seed(arguments::whole("seed", seed, 0..=u64::MAX)?);
    let seeds: Vec<Seed> = seed.test_games(games).collect();
    let venue = Venue::read(venue)?;
    let view = View::read(inputs)?;
    let in_step = arguments::whole("in_step", in_step, 1..=MAX_GAMES_IN_STEP)? as usize;

    let mut jobs = Vec::new();
    for (index, player) in players.iter().enumerate() {
        if let Ok(player) = player.cast::<Player>() {
            jobs.push(player.get().job(rules, seeds.iter().copied()));
        } else if !player.is_callable() {
            return Err(wrong_type(
                format!("players[{index}]"),
                "a neatris.Player or a function",
                player,
            ));
        } else if matches!(venue, Venue::Pool(_)) {
            return Err(wrong_value(
                "players",
                "a function cannot go to workers; use `neatris.evaluate`",
            ));
        }
    }
    let mut of_networks = venue.play(py, jobs, wants_style)?.into_iter();
    let mut played = Vec::with_capacity(players.len() * seeds.len());
    for player in &players {
        if player.is_instance_of::<Player>() {
            played.extend(of_networks.by_ref().take(seeds.len()));
        } else {
            let function = Function { rate: player, rules: rules.unwrap_or_default(), view };
            played.extend(function.play(&seeds, in_step)?);
        }
    }
    columns(py, &played, wants_style)
}

fn columns<'py>(
    py: Python<'py>,
    played: &[Played],
    wants_style: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let columns = PyDict::new(py);
    let count = |name, of: fn(&GameResult) -> u64| {
        let values: Vec<_> = played.iter().map(|game| of(&game.result) as i64).collect();
        columns.set_item(name, values.into_pyarray(py))
    };
    count("score", |game| game.score)?;
    count("lines", |game| game.lines)?;
    count("steps", |game| game.steps)?;
    count("pieces", |game| game.pieces)?;
    let capped: Vec<_> = played.iter().map(|game| game.is_capped).collect();
    columns.set_item("capped", capped.into_pyarray(py))?;
    if wants_style {
        let measure = |name, of: fn(Style) -> f64| {
            let values: Vec<_> =
                played.iter().map(|game| of(game.tally.style(&game.result))).collect();
            columns.set_item(name, values.into_pyarray(py))
        };
        measure("mean_height", |style| style.mean_height)?;
        measure("mean_holes", |style| style.mean_holes)?;
        measure("four_line_share", |style| style.four_line_share)?;
    }
    Ok(columns)
}

/// A mean, and the ends of its interval.
type Mean = [f64; 3];

/// Gives the means of score, lines and steps or else why there are none, and the pieces that it took.
#[pyfunction]
pub fn estimate(
    player: &Object,
    rules: &Object,
    precision: &Object,
    seed: &Object,
    patience: &Object,
    venue: &Object,
) -> PyResult<(Option<[Mean; 3]>, Option<String>, u64)> {
    let py = player.py();
    let player =
        player.cast::<Player>().map_err(|_| wrong_type("player", "a neatris.Player", player))?;
    let mut template = player.get().job(Rules::read(rules)?, []);
    template.rules.step_cap = MAX_STEP_CAP;
    let seed = Seed(arguments::whole("seed", seed, 0..=u64::MAX)?);
    let mut effort = Effort::default();
    if !patience.is_none() {
        effort.patience = arguments::whole("patience", patience, 0..=u64::MAX)?;
    }
    let venue = Venue::read(venue)?;
    let estimator =
        Estimator::new(template.rules, seed, arguments::number("precision", precision)?);
    let mut estimator =
        estimator.map_err(|error| PyValueError::new_err(error.to_string()))?.with_effort(effort);
    while estimator.outcome().is_none() {
        let round = estimator.tasks().into_iter().map(|task| template.with_task(task)).collect();
        let done = venue.finish(py, round)?;
        estimator.tell(done.into_iter().map(|job| job.task)).map_err(failure)?;
        py.check_signals()?;
    }
    let found = estimator.so_far();
    let parts = |EstimatedMean { mean, low, high }| [mean, low, high];
    let means =
        found.ok().map(|estimate| [estimate.score, estimate.lines, estimate.steps].map(parts));
    Ok((means, found.err().map(|reason| reason.to_string()), estimator.pieces()))
}
