//! The estimator against games that are played out, and its tasks under pauses and saves.

use std::sync::Arc;

use fearless_simd::Level;
use neatris_shared::estimate::{Effort, Sampling};
use neatris_shared::{
    Arithmetic, Estimate, Estimator, Job, Movement, Network, NoEstimate, Phenotype, PieceWeights,
    Player, Rules, Seed, Task, simd,
};

const DELLACHERIE: [f32; 9] = [-1.0, 1.0, -1.0, -1.0, -4.0, -1.0, 0.0, 0.0, 0.0];

fn level() -> Level {
    simd::chosen().unwrap().1
}

fn job(weights: [f32; 9], rules: Rules) -> Job {
    let phenotype = Phenotype::Listed(Network::linear(&weights));
    let player = Player { inputs: "thiery".into(), arithmetic: Arithmetic::Plain, phenotype };
    Job::games(Arc::new(player), rules, [])
}

fn dropping(height: u32) -> Rules {
    Rules { movement: Movement::Drop, height, step_cap: 1 << 40, ..Rules::default() }
}

fn finish(job: &Job, mut estimator: Estimator) -> Estimator {
    while estimator.outcome().is_none() {
        let done = |task| job.with_task(task).finished(level()).unwrap().task;
        estimator.tell(estimator.tasks().into_iter().map(done)).unwrap();
    }
    estimator
}

fn estimate(job: &Job, seed: u64, precision: f64) -> Estimate {
    let estimator = Estimator::new(job.rules, Seed(seed), precision).unwrap();
    finish(job, estimator).outcome().unwrap().unwrap()
}

/// The mean score, lines and steps.
fn played_means(job: &Job, games: u64) -> [f64; 3] {
    let all = Job::games(job.player.clone(), job.rules, Seed(0).test_games(games));
    let results = neatris_shared::play(level(), &all).unwrap();
    let sums = results.iter().fold([0; 3], |[score, lines, steps], game| {
        [score + game.score, lines + game.lines, steps + game.steps]
    });
    sums.map(|sum| sum as f64 / games as f64)
}

/// A quick twin of `cargo bench --bench estimates`.
#[test]
fn intervals_hold_the_played_means() {
    const SEEDS: u64 = 10;
    let under_a_ceiling = Rules { movement: Movement::Full, ceiling: 11, ..dropping(20) };
    let mut misses = [0; 3];
    for (rules, games, is_played_out) in
        [(dropping(6), 8_000, true), (dropping(10), 3_000, false), (under_a_ceiling, 2_000, false)]
    {
        let job = job(DELLACHERIE, rules);
        let played = played_means(&job, games);
        let mut sum_of_lines = 0.0;
        for seed in 0..SEEDS {
            let found = estimate(&job, seed, 0.2);
            assert!(found.precision() <= 0.2);
            assert_eq!(matches!(found.sampling, Sampling::PlayedOut { .. }), is_played_out);
            for (at, mean) in [found.score, found.lines, found.steps].iter().enumerate() {
                misses[at] += u64::from(!(mean.low..=mean.high).contains(&played[at]));
            }
            sum_of_lines += found.lines.mean;
        }
        let ratio = sum_of_lines / SEEDS as f64 / played[1];
        assert!((0.93..1.07).contains(&ratio), "{rules:?}: {ratio}");
    }
    // Of 30 true 95% intervals, more than four miss once in 60 times.
    assert!(misses.iter().all(|&count| count <= 4), "{misses:?}");
}

#[test]
fn a_finer_precision_is_reached_and_the_step_cap_is_ignored() {
    let capped = job(DELLACHERIE, Rules { step_cap: 5, ..dropping(6) });
    let found = estimate(&capped, 1, 0.02);
    assert!((0.01..=0.02).contains(&found.precision()), "{found:?}");
    assert_eq!(found, estimate(&job(DELLACHERIE, dropping(6)), 1, 0.02));
}

#[test]
fn pauses_and_saves_change_nothing() {
    for height in [6, 10] {
        let job = job(DELLACHERIE, dropping(height));
        let mut estimator = Estimator::new(job.rules, Seed(1), 0.2).unwrap();
        let undisturbed = finish(&job, estimator.clone());
        let mut random = Seed(2).random();
        while estimator.outcome().is_none() {
            let mut a_little_further = |task: Task| {
                let sent = job.with_task(task);
                let mut returned = sent.clone();
                returned.advance_by(level(), random.below(3_000) as u64).unwrap();
                assert!(sent.admits(&returned.task));
                // As an audit replays it.
                let pieces = returned.task.pieces() - sent.task.pieces();
                let mut replayed = sent;
                replayed.advance_by(level(), pieces + u64::from(returned.task.is_done())).unwrap();
                assert!(replayed == returned);
                returned.task
            };
            estimator.tell(estimator.tasks().into_iter().map(&mut a_little_further)).unwrap();
            estimator = postcard::from_bytes(&postcard::to_vec(&estimator).unwrap()).unwrap();
        }
        assert_eq!(estimator, undisturbed);
    }
}

#[test]
fn a_player_that_cannot_lose_gets_a_statement_in_bounded_work() {
    let only_squares = Rules { piece_weights: PieceWeights([0, 1, 0, 0, 0, 0, 0]), ..dropping(20) };
    let effort = Effort { patience: 5_000_000, ..Effort::default() };
    let estimator = Estimator::new(only_squares, Seed(1), 0.1).unwrap().with_effort(effort);
    let estimator = finish(&job(DELLACHERIE, only_squares), estimator);
    assert_eq!(estimator.outcome(), Some(Err(NoEstimate::NeverLost)));
    assert!((500_000..1_200_000).contains(&estimator.pieces()), "{}", estimator.pieces());
}

#[test]
fn a_strong_player_gets_no_number_from_too_little_work() {
    let job = job(DELLACHERIE, dropping(20));
    let effort = Effort { patience: 1_500_000, ..Effort::default() };
    let estimator = Estimator::new(job.rules, Seed(1), 1.0).unwrap().with_effort(effort);
    std::assert_matches!(finish(&job, estimator).outcome(), Some(Err(_)));
}

#[test]
fn a_player_that_never_clears_a_line_scores_nothing() {
    let builds_a_tower = [1.0, -10.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let found = estimate(&job(builds_a_tower, Rules::default()), 1, 0.1);
    assert_eq!((found.lines.low, found.lines.mean), (0.0, 0.0));
    assert!(found.lines.high > 0.0 && found.steps.low > 1.0);
}

#[test]
fn a_precision_out_of_range_and_tasks_that_were_not_asked_for_are_refused() {
    for precision in [0.0009, 1.01, -0.1, f64::NAN] {
        let error = Estimator::new(dropping(6), Seed(1), precision).unwrap_err();
        assert!(error.to_string().contains("`precision` must be from 0.001 to 1"));
    }
    let mut estimator = Estimator::new(dropping(6), Seed(1), 0.001).unwrap();
    let another = Estimator::new(dropping(6), Seed(2), 1.0).unwrap();
    assert!(estimator.tell(another.tasks()).is_err());
    assert!(estimator.tell(estimator.tasks().into_iter().skip(1)).is_err());
}
