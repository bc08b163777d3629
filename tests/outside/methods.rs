//! Every substrate, encoding and optimiser keeps the promises that the paper's four do.

use std::sync::LazyLock;

use neatris_tests::{Lab, Results};

fn lab() -> Lab {
    let lab = Lab::default();
    lab.write("all.toml", include_str!("../every-method.toml"));
    lab
}

fn straight() -> &'static Results {
    static RESULTS: LazyLock<Results> = LazyLock::new(|| {
        let lab = lab();
        lab.run("run all.toml --out study --threads 1").succeeded();
        lab.results("study")
    });
    &RESULTS
}

#[test]
fn the_same_bytes_on_every_vector_path() {
    let lab = lab();
    for (path, _) in neatris_shared::simd::available() {
        lab.spawn(lab.neatris(&format!("run all.toml --out {path}")).env("NEATRIS_SIMD", path))
            .wait()
            .succeeded();
        lab.assert_results(path, straight());
    }
}

#[test]
fn the_same_bytes_from_a_remote_worker_that_is_sent_every_weight() {
    let lab = lab();
    let (coordinator, _worker) =
        (lab.coordinator("run all.toml --out study --send-weights"), lab.worker(""));
    coordinator.process.wait().succeeded();
    lab.assert_results("study", straight());
}

#[test]
fn the_same_bytes_when_resumed_at_every_generation() {
    let lab = lab();
    for last in 0..=6 {
        let log = lab
            .run(&format!("run all.toml --out study --resume --set generations={last}"))
            .succeeded()
            .stderr;
        assert!(!log.contains("WARN"), "{log}");
    }
    lab.assert_results("study", straight());
}

#[test]
fn their_champions_can_be_scored_watched_exported_drawn_and_started_from() {
    let lab = lab();
    lab.run("run all.toml --out study").succeeded();
    lab.run("report study").succeeded();
    let study = neatris::storage::StudyFolder(lab.path("study"));
    for condition in study.read_study(&[]).unwrap().conditions {
        let (name, run) = (&condition.name, format!("study/{}/run-00", condition.name));
        let tested: u64 = study.run(name, 0).test().unwrap().iter().map(|game| game.pieces).sum();
        assert_eq!(
            lab.run(&format!("eval {run} --games 2 --json")).succeeded().json()["pieces"],
            tested,
            "{name}"
        );
        lab.run(&format!("watch {run} --out {name}.html")).succeeded();
        lab.run(&format!("export {run} --onnx {name}.onnx")).succeeded();
        let kind = if name == "species" { "champion" } else { "substrate" };
        let is_drawn = lab.path(&format!("study/report/figures/{kind}-{name}.svg")).exists();
        assert!(is_drawn || name == "learned", "{name}");

        let again = format!(
            "run all.toml --out {name} --only {name} --set generations=0 --set population=1 \
             --set conditions.{name}.start_from={run} --set optimiser=nsga2 --set conditions.hybrid.encoding=direct"
        );
        lab.run(&again).succeeded();
        assert_eq!(
            lab.read(&format!("{name}/{name}/run-00/test.csv")).replace("\n0,", "\n6,"),
            lab.read(&format!("{run}/test.csv"))
        );
    }
}

#[test]
fn hybrid_is_hyperneat_up_to_and_including_the_generation_of_its_switch() {
    let lab = lab();
    let only = "run all.toml --only hybrid --set population=10 --set generations=8";
    lab.run(&format!("{only} --out hybrid")).succeeded();
    lab.run(&format!("{only} --out hyperneat --set conditions.hybrid.encoding=hyperneat"))
        .succeeded();
    let [hybrid, hyperneat] = ["hybrid", "hyperneat"].map(|study| {
        neatris::storage::StudyFolder(lab.path(study)).run("hybrid", 0).generations().unwrap()
    });
    assert_eq!(hybrid[..5], hyperneat[..5]);
    assert_eq!(
        (hybrid[5].mean_score, hybrid[5].mean_steps),
        (hyperneat[5].mean_score, hyperneat[5].mean_steps)
    );
    assert_eq!(hybrid[5].champion_links, 31 * 31 + 31 + 62 + 1);
    assert_ne!(hybrid[8].mean_steps, hyperneat[8].mean_steps);
}
