//! Several folders in one report.

use std::io::Write;

use flate2::write::GzEncoder;

use crate::scratch::Scratch;

#[test]
fn identical_runs_count_once_and_other_seeds_add_to_them() {
    let scratch = Scratch::with_study("--only direct");
    scratch.study("wider", "--only direct --set runs=4");
    scratch.study("reseeded", "--only direct --set seed=2");
    scratch.neatris("report study wider reseeded study --out out");
    assert_eq!(scratch.summary("out"), ["direct|training best|4|7", "direct|new games|4|7"]);
    assert!(scratch.read("out/index.html").contains("6 repeats left out"));
}

#[test]
fn a_longer_copy_of_a_run_keeps_the_shorter_ones_test() {
    let scratch = Scratch::with_study("--only direct");
    scratch.study("longer", "--only direct --set generations=6");
    for (at, generation) in [("", 6), ("--at 4", 4)] {
        scratch.neatris(&format!("report longer study --out out {at}"));
        assert_eq!(scratch.summary("out")[1], format!("direct|new games|{generation}|3"));
    }
}

#[test]
fn one_name_with_other_settings_or_another_signature_is_told_apart() {
    let scratch = Scratch::with_study("--only direct");
    scratch.study("other", "--only direct --set arithmetic=paper");
    scratch.neatris("report study other --out out");
    let pair = || scratch.columns("out/tests.csv", &["condition_a", "condition_b"]).remove(0);
    assert_eq!(pair(), "direct (arithmetic=plain)|direct (arithmetic=paper)");
    assert!(scratch.path("out/figures/champion-direct~2.pdf").exists());

    scratch.neatris("report study --out tidy");
    let record = scratch.read("tidy/conditions.json");
    scratch
        .write("tidy/conditions.json", record.replace("\"signature\": \"", "\"signature\": \"new"));
    scratch.neatris("report study tidy --out out");
    assert!(pair().contains("|direct (signature=new"), "{}", pair());
}

#[test]
fn tidy_parts_plain_or_gzipped_give_the_same_report_without_champions() {
    let scratch = Scratch::with_study("");
    scratch.neatris("report study --out whole");
    scratch.neatris("report study --only direct --out first");
    scratch.neatris("report study --only painted --out second");
    let tidy = ["conditions.json", "training.csv", "new_games.csv", "fronts.csv"];
    for name in tidy {
        let mut zipped = GzEncoder::new(Vec::new(), Default::default());
        zipped.write_all(scratch.read(&format!("second/{name}")).as_bytes()).unwrap();
        scratch.write(&format!("zipped/{name}.gz"), zipped.finish().unwrap());
    }
    scratch.neatris("report first zipped --out redrawn");
    let figures = ["curves", "scores", "fronts", "sizes"].map(|name| format!("figures/{name}.svg"));
    for name in figures.iter().map(String::as_str).chain(tidy).chain(["summary.csv", "tests.csv"]) {
        let [redrawn, whole] =
            ["redrawn", "whole"].map(|out| scratch.read(&format!("{out}/{name}")));
        assert_eq!(redrawn, whole, "{name}");
    }
    assert!(!scratch.path("redrawn/figures/champion-direct.svg").exists());
}
