//! Each training aid does what the manual says.

use neatris::storage::tables::{self, FinalistRow};
use neatris::storage::{Champion, RunFolder};
use neatris_tests::Lab;

/// Twenty copies of a good player, unless `weight_rate` is raised.
const CLONES: &str = "runs = 1\ngenerations = 4\npopulation = 20\ntrials = 1\ntest_games = 2\nmovement = 'drop'\n\
                      weight_rate = 0\n[conditions.one]\nencoding = 'direct'\ninputs = 'thiery'\nhidden_depth = 0\n\
                      start_from = 'bcts'\n";

fn run(lab: &Lab, more: &str) -> RunFolder {
    lab.write("mine.toml", format!("{CLONES}{more}"));
    std::fs::remove_dir_all(lab.path("study")).ok();
    lab.run("run mine.toml --out study").succeeded();
    RunFolder(lab.path("study/one/run-00"))
}

#[test]
fn stages_change_training_from_their_generations_and_the_test_has_its_own_rules() {
    let lab = Lab::default();
    let stages = "{ generation = 1, trials = 3 }, { generation = 3, step_cap = 20 }";
    let run =
        run(&lab, &format!("step_cap = 10\nstages = [{stages}]\ntest_rules = {{ step_cap = 77 }}"));
    let pieces = || run.generations().unwrap().iter().map(|row| row.pieces).collect::<Vec<_>>();
    assert_eq!(pieces(), [400, 1_200, 1_200, 2_400, 1_200]);
    assert!(run.test().unwrap().iter().all(|game| (game.steps, game.capped) == (77, 1)));

    let extend = |generation: u32| {
        let stages = format!(
            "conditions.one.stages=[{stages}, {{ generation = {generation}, trials = 1 }}]"
        );
        lab.spawn(lab.neatris("resume study --set generations=5 --set").arg(stages)).wait()
    };
    extend(4).failed_with(&["would alter the results", "conditions.one.stages"]);
    extend(5).succeeded();
    assert_eq!(pieces()[4..], [2_400, 400]);
}

#[test]
fn clones_score_alike_only_on_the_same_games() {
    let lab = Lab::default();
    for same in [true, false] {
        let log = run(&lab, &format!("ceiling = 6\nsame_games = {same}")).generations().unwrap();
        assert_eq!(log.iter().all(|row| row.best_steps == row.mean_steps), same);
        assert!(log.iter().any(|row| row.best_steps != log[0].best_steps));
    }
}

#[test]
fn the_play_off_picks_the_champion_on_games_of_its_own() {
    let lab = Lab::default();
    let run = run(
        &lab,
        "height = 6\nplayoff_games = 2\nplayoff_size = 20\nweight_sigma = 9\nweight_rate = 1",
    );
    let finalists: Vec<FinalistRow> = tables::read(&run.playoff_file()).unwrap();
    assert!(
        finalists.len() == 20
            && finalists.is_sorted_by(|a, b| a.training_score >= b.training_score)
    );
    let winner =
        finalists.iter().rev().max_by(|a, b| a.playoff_score.total_cmp(&b.playoff_score)).unwrap();
    assert_ne!(winner.training_score, finalists[0].training_score);
    assert_eq!(
        Champion::read(&run.champion_file()).unwrap().origin.unwrap().training_score,
        winner.training_score
    );
    assert_ne!(
        run.test().unwrap().iter().map(|game| game.score as f64 / 2.0).sum::<f64>(),
        winner.playoff_score
    );
}

#[test]
fn fewer_links_is_an_objective_that_keeps_genomes_small() {
    let lab = Lab::default();
    let links = |name: &str, objectives: &str| {
        let study = "quickstart --only neat-raw --set runs=1 --set generations=40 --set split_rate=0.5 --set trials=1";
        lab.run(&format!("run {study} --out {name} --set objectives={objectives}")).succeeded();
        RunFolder(lab.path(&format!("{name}/neat-raw/run-00"))).generations().unwrap()[40]
            .mean_links
            - 401.0
    };
    assert!(3.0 * links("small", "['steps','fewer_links']") < links("free", "['steps']"));
}

#[test]
fn a_study_keeps_its_own_copy_of_the_champion_that_it_starts_from() {
    let lab = Lab::default();
    lab.run("export neat-features --json first.json").succeeded();
    let study = "runs = 1\npopulation = 4\nstep_cap = 2000\ntest_games = 1\n\
                 [conditions.one]\nencoding = 'neat'\ninputs = 'features'\narithmetic = 'paper'\nstart_from = 'first.json'";
    lab.write("mine.toml", study);
    lab.run("run mine.toml --out straight --set generations=3").succeeded();
    lab.run("run mine.toml --out study --set generations=1").succeeded();
    std::fs::remove_file(lab.path("first.json")).unwrap();
    lab.run("resume study --set generations=3").succeeded();
    lab.assert_results("study", &lab.results("straight"));
    assert!(RunFolder(lab.path("study/one/run-00")).generations().unwrap()[0].best_score > 30.0);
}
