//! Workers and coordinators that fail, as real processes where they can be.

use std::time::Duration;

use neatris_proto::{outcome, to_worker};
use neatris_tests::{FakeWorker, Lab, altered, eventually, honest};

use crate::*;

fn fake(lab: &Lab, name: &str) -> FakeWorker {
    FakeWorker::admitted(lab.join_file().endpoint().unwrap(), name)
}

#[test]
fn a_killed_workers_jobs_go_to_another() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    let victim = freeze_part_way(&lab, &coordinator, || lab.worker("--name victim"));
    victim.signal("KILL");
    coordinator.process.wait_for("victim (127.0.0.1) has left");
    coordinator.process.wait_for("waiting for workers");
    let _heir = lab.worker("");
    finishes_undisturbed(&lab, coordinator);
}

#[test]
fn a_frozen_workers_jobs_go_to_another() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    let _frozen = freeze_part_way(&lab, &coordinator, || lab.worker(""));
    coordinator.wait_until("neatris_unresponsive_workers", 1.0);
    let _heir = lab.worker("");
    finishes_undisturbed(&lab, coordinator);
}

#[test]
fn a_cut_off_workers_jobs_go_to_another() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    let (_stranded, link) = play_part_way(&lab, &coordinator, 24.0, || lab.worker(""));
    link.cut();
    let _heir = lab.worker("");
    finishes_undisturbed(&lab, coordinator);
}

#[test]
fn a_worker_hands_back_its_jobs_on_sigterm() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    let leaver = freeze_part_way(&lab, &coordinator, || lab.worker("--name leaver"));
    leaver.signal("TERM");
    leaver.signal("CONT");
    leaver.wait().succeeded();
    coordinator.process.wait_for("leaver (127.0.0.1) has left");
    let _heir = lab.worker("");
    finishes_undisturbed(&lab, coordinator);
}

#[test]
fn a_worker_that_answers_pings_but_never_finishes_holds_nothing_up() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    let mut idler = fake(&lab, "idler");
    assert!(!idler.jobs().is_empty());
    let _heir = lab.worker("");
    std::assert_matches!(idler.serve(|_| vec![]), Some(to_worker::Kind::Finished(_)));
    finishes_undisturbed(&lab, coordinator);
}

#[test]
fn a_slow_worker_with_late_and_repeated_results_does_no_harm() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    let mut slow = fake(&lab, "slow");
    let first_jobs = slow.jobs();
    let fast = lab.worker("");
    // Every run has moved on, so these have all been played by the other worker.
    eventually("the leases to lapse", || {
        let status = lab.run("status study --json").succeeded().json();
        status["runs"]
            .as_array()
            .unwrap()
            .iter()
            .all(|run| !run["generation"].is_null())
            .then_some(())
    });
    slow.report(first_jobs.iter().chain(&first_jobs).map(honest).collect());
    std::thread::spawn(move || {
        slow.serve(|job| {
            std::thread::sleep(Duration::from_millis(300));
            vec![honest(job); 2]
        })
    });
    finishes_undisturbed(&lab, coordinator);
    fast.wait().succeeded();
}

#[test]
fn results_that_all_come_twice_count_once() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    fake(&lab, "echo").serve(|job| vec![honest(job); 2]);
    finishes_undisturbed(&lab, coordinator);
}

#[test]
fn a_job_that_panics_fails_its_own_run_only() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    let mut panicked = false;
    fake(&lab, "buggy").serve(|job| {
        let mut answer = honest(job);
        if !std::mem::replace(&mut panicked, true) {
            answer.kind = Some(outcome::Kind::Failure("the game panicked: a bug".into()));
        }
        vec![answer]
    });
    let log = coordinator.process.wait().failed_with(&["these failed", "run-0"]).stderr;
    assert!(log.contains("a job failed on buggy (127.0.0.1): the game panicked: a bug"), "{log}");
    assert_eq!(
        lab.results("study").keys().filter(|path| path.ends_with("champion.json")).count(),
        7
    );
    resumes_undisturbed(&lab);
}

#[test]
fn a_worker_that_computes_wrongly_stops_the_study_and_its_work_is_redone() {
    let lab = Lab::default();
    let coordinator = small_cluster(&lab);
    fake(&lab, "overclocked")
        .serve(|job| vec![altered(job, |game| game.steps = (game.steps + 1).min(3000))]);
    coordinator.process.wait().failed_with(&[
        "overclocked (127.0.0.1) computes wrongly",
        "It served",
        "/run-0",
    ]);
    resumes_undisturbed(&lab);
}

#[test]
fn runs_that_were_saved_with_a_wrong_workers_results_are_set_aside() {
    let lab = Lab::default();
    let long = "--set conditions.neat-features.generations=1000000";
    let coordinator = lab.coordinator(&format!("run {SMALL} {long} --out study"));
    // A host serves well until a run has finished. Then it comes back, and goes wrong.
    let worker = lab.worker("--name fickle");
    eventually("a finished run", || {
        lab.path("study/neat-raw/run-00/checkpoint.bin").exists().then_some(())
    });
    drop(worker);
    fake(&lab, "fickle").serve(|job| vec![altered(job, |game| game.trace ^= 1)]);
    coordinator
        .process
        .wait()
        .failed_with(&["neat-raw/run-00, generations 0 to 24: moved to set-aside/"]);
    assert!(!lab.path("study/neat-raw/run-00").exists());
    lab.run("resume study --set generations=24").succeeded();
    lab.assert_results("study", undisturbed());
}

#[test]
fn a_killed_coordinator_has_saved_its_finished_generations_and_workers_find_the_next() {
    let lab = Lab::default();
    let first = small_cluster(&lab);
    let worker = freeze_part_way(&lab, &first, || lab.worker(""));
    // No generation ends now, so only the clock can prompt these saves.
    let rows = || {
        let tables =
            lab.results("study").into_iter().filter(|(path, _)| path.ends_with("generations.csv"));
        tables
            .map(|(_, bytes)| bytes.iter().filter(|&&byte| byte == b'\n').count() as f64 - 1.0)
            .sum::<f64>()
    };
    eventually("checkpoints", || {
        std::thread::sleep(Duration::from_millis(500));
        (rows() == first.metric("neatris_generations_done")).then_some(())
    });
    first.process.signal("KILL");
    first.process.wait();
    let second = small_cluster(&lab);
    assert!(second.metric("neatris_generations_done") >= 16.0);
    worker.signal("CONT");
    finishes_undisturbed(&lab, second);
    worker.wait().succeeded();
}
