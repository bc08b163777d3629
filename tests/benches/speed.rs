//! Pieces per second through `neatris run` and `neatris eval`, start-up and files included.
//! Then afterstates per second, with and without a preview. Arguments, if any, pick conditions,
//! other learners, `bcts` or `preview`: `cargo bench --workspace --bench speed -- neat-raw`.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use neatris::players;
use neatris_shared::game::{self, Board};
use neatris_shared::{Job, Seed, simd};
use neatris_tests::Lab;

/// Runs differ much in their speed, so each has six or more.
const CONDITIONS: [(&str, u32); 4] =
    [("neat-features", 6), ("hyperneat-features", 6), ("neat-raw", 12), ("hyperneat-raw", 6)];
const OTHER_LEARNERS: [(&str, &str); 4] = [
    // Its pieces are the boards that it learns from.
    ("learn", "run learn --set generations=4 --set step_cap=100 --set test_games=1"),
    ("species", "run species --only species-features --set runs=6 --set generations=100"),
    ("cross-entropy", "run linear --only cross-entropy --set generations=3 --set test_games=1"),
    // One player's games are often most of a generation.
    (
        "small",
        "run paper --only hyperneat-features --set runs=1 --set population=3 --set trials=20 --set generations=150",
    ),
];

fn main() {
    let chosen: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name);
    println!(
        "| condition | pieces/s, 1 thread | 2 threads | TLS worker | coordinator's CPU | bytes per job | bytes/s per worker core |"
    );
    let of_the_paper = CONDITIONS.map(|(name, runs)| {
        (name, format!("run paper --only {name} --set generations=100 --set runs={runs}"))
    });
    let others = OTHER_LEARNERS.map(|(name, study)| (name, study.into()));
    let studies = of_the_paper.into_iter().chain(others);
    for (condition, study) in studies.filter(|(condition, _)| is_chosen(condition)) {
        let lab = Lab::default();
        let one = lab.run(&format!("{study} --out one --threads 1")).succeeded();
        let two = lab.run(&format!("{study} --out two --threads 2")).succeeded();
        let coordinator = lab.coordinator(&format!("{study} --out remote"));
        let worker = lab.worker("").wait().succeeded();
        let coordinator = coordinator.process.wait().succeeded();
        let launch = lab.launch("remote");
        println!(
            "| {condition} | {:.0} | {:.2}× | {:.0}% | {:.2}% | {} | {:.0} |",
            launch.pieces as f64 / one.seconds,
            one.seconds / two.seconds,
            100.0 * one.seconds / coordinator.seconds,
            100.0 * coordinator.cpu_seconds / (coordinator.cpu_seconds + worker.cpu_seconds),
            launch.bytes_sent / launch.jobs,
            launch.bytes_sent as f64 / worker.cpu_seconds,
        );
    }
    if is_chosen("bcts") {
        let eval = |threads| {
            let arguments = format!(
                "eval bcts --games 2000 --set movement=drop --set height=10 --json --threads {threads}"
            );
            Lab::default().run(&arguments).succeeded()
        };
        let one = eval(1);
        let two = eval(2);
        println!(
            "| bcts | {:.0} | {:.2}× |",
            one.json()["pieces"].as_f64().unwrap() / one.seconds,
            one.seconds / two.seconds
        );
    }
    if is_chosen("preview") {
        compare_preview();
    }
}

fn compare_preview() {
    println!("| player | afterstates/s | with a preview | share | pieces/s with a preview |");
    for name in players::EVOLVED.iter().map(|(name, _)| *name).chain(["bcts"]) {
        let blind =
            players::open(Path::new(name)).unwrap().job(Seed(1).test_games(2_000).collect());
        let mut shown = blind.clone();
        shown.rules.preview = 1;
        // Each is about a million afterstates.
        let cases = [(blind, 40_000), (shown, 2_000)];
        // The two take turns, and the fastest turn is the one that was disturbed least.
        let mut seconds = [f64::MAX; 2];
        for _ in 0..20 {
            for (fastest, (job, pieces)) in seconds.iter_mut().zip(&cases) {
                *fastest = fastest.min(time(job.clone(), *pieces));
            }
        }
        let pieces_per_second = cases[1].1 as f64 / seconds[1];
        let afterstates = cases.map(|(job, pieces)| count_afterstates(job, pieces) as f64);
        let [blind, shown] = [0, 1].map(|case| afterstates[case] / seconds[case]);
        let share = 100.0 * shown / blind;
        println!("| {name} | {blind:.0} | {shown:.0} | {share:.0}% | {pieces_per_second:.0} |");
    }
}

fn time(mut job: Job, pieces: u64) -> f64 {
    let started = Instant::now();
    job.advance_by(simd::chosen().unwrap().1, pieces).unwrap();
    let seconds = started.elapsed().as_secs_f64();
    assert_eq!(job.task.pieces(), pieces);
    seconds
}

/// Those that the player rates over this many pieces: with a preview, only the second piece's.
fn count_afterstates(mut job: Job, pieces: u64) -> usize {
    let (_, level) = simd::chosen().unwrap();
    let rules = job.rules;
    let moves = |board: &Board, piece| game::moves(level, rules, board, piece);
    let mut board = Board::default();
    let mut placed = 0;
    let mut count = 0;
    job.advance(level, &mut |turn| {
        if turn.so_far.pieces == 1 {
            board = Board::default();
        }
        let firsts = moves(&board, turn.piece);
        count += match turn.next {
            None => firsts.len(),
            Some(next) => firsts.iter().map(|first| moves(&first.board, next).len()).sum(),
        };
        board = turn.chosen.board;
        placed += 1;
        if placed < pieces { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })
    .unwrap();
    count
}
