//! Many workers, a distant worker, and the coordinator's memory.

use std::time::Duration;

use neatris_tests::{Ended, Lab, Proxy};

fn main() {
    many_workers();
    distant_worker();
    memory();
}

/// One worker thread plays the study, across a link with this round trip.
fn remote(study: &str, round_trip: Duration) -> Ended {
    let lab = Lab::default();
    let coordinator = lab.coordinator(&format!("run {study} --out study"));
    let _worker = lab.worker(&format!(
        "--coordinator {}",
        Proxy::start(&coordinator.address, round_trip / 2).address
    ));
    coordinator.process.wait().succeeded()
}

fn many_workers() {
    let (lab, study) = (Lab::default(), "run paper --set runs=10 --set generations=12");
    let alone = lab.run(&format!("{study} --out alone")).succeeded();
    let coordinator = lab.coordinator(&format!("{study} --out study"));
    // Each waits for the rest, so that all are connected while the study runs.
    let workers: Vec<_> = (1..=256)
        .map(|number| {
            let worker = lab.worker(&format!("--name node{number}"));
            coordinator.process.wait_for(&format!("node{number} (127.0.0.1) has joined"));
            worker.signal("STOP");
            worker
        })
        .collect();
    let (connected, started) = (coordinator.metric("neatris_workers"), std::time::Instant::now());
    workers.iter().for_each(|worker| worker.signal("CONT"));
    let ended = coordinator.process.wait().succeeded();
    let seconds = started.elapsed().as_secs_f64();
    lab.assert_results("study", &lab.results("alone"));
    println!(
        "{connected} workers at once, {} in all: same bytes in {seconds:.1} s (embedded: {:.1} s); coordinator {} MB",
        lab.launch("study").workers.len(),
        alone.seconds,
        ended.peak_bytes >> 20
    );
}

fn distant_worker() {
    let study = "paper --set runs=10 --set generations=12";
    let [near, far] =
        [0, 50].map(|milliseconds| remote(study, Duration::from_millis(milliseconds)).seconds);
    println!(
        "50 ms of round trip: {:.0}% of the throughput ({far:.1} s against {near:.1} s)",
        100.0 * near / far
    );
}

fn memory() {
    for change in ["runs=30", "population=500", "runs=300"] {
        let study =
            format!("paper --set generations=1 --set trials=1 --set test_games=1 --set {change}");
        println!(
            "coordinator's peak with {change}: {} MB",
            remote(&study, Duration::ZERO).peak_bytes >> 20
        );
    }
}
