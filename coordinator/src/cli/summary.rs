//! The table that a study ends with.

use anyhow::Result;

use crate::statistics::{mean, median};
use crate::storage::StudyFolder;
use crate::study::{Condition, Study};
use crate::text::{self, shell_word};

struct FinishedRun {
    number: u32,
    training: f64,
    test: f64,
    capped: u64,
}

fn finished_runs(folder: &StudyFolder, condition: &Condition) -> Result<Vec<FinishedRun>> {
    let mut runs = Vec::new();
    for number in 0..condition.settings.runs {
        let run = folder.run(&condition.name, number);
        let test = run.test()?;
        if test.first().is_some_and(|game| game.generation == condition.settings.generations)
            && let Some(last) = run.generations()?.last()
        {
            runs.push(FinishedRun {
                number,
                training: last.best_score,
                test: mean(test.iter().map(|game| game.score as f64)),
                capped: test.iter().map(|game| u64::from(game.capped)).sum(),
            });
        }
    }
    Ok(runs)
}

pub(super) fn print(study: &Study, folder: &StudyFolder) -> Result<()> {
    let (mut rows, mut best) = (Vec::new(), None);
    for condition in &study.conditions {
        let runs = finished_runs(folder, condition)?;
        let middle = |value: fn(&FinishedRun) -> f64| {
            median(&runs.iter().map(value).collect::<Vec<_>>()).map_or("-".into(), text::number)
        };
        let games = runs.len() as u64 * condition.settings.test_games;
        rows.push([
            condition.name.clone(),
            format!("{}/{}", runs.len(), condition.settings.runs),
            condition.settings.generations.to_string(),
            middle(|run| run.training),
            middle(|run| run.test),
            format!("{}/{games}", runs.iter().map(|run| run.capped).sum::<u64>()),
        ]);
        for run in runs {
            if best.as_ref().is_none_or(|(score, _)| run.test > *score) {
                best = Some((run.test, folder.run(&condition.name, run.number).champion_file()));
            }
        }
    }
    let mut text = text::table(
        ["condition", "runs", "generation", "training best", "new games", "capped"],
        rows,
    );
    text += "\nScores are medians over runs. \"training best\" is the champion's mean on the games that chose it,\n\
             which flatters it; \"new games\" is its mean on games that it never saw, of which \"capped\" hit the step cap.\n";
    if let Some((_, champion)) = best {
        text += &format!(
            "\nNext:\n  neatris eval {} --games 1000 --seed {}\n",
            shell_word(champion),
            study.seed + 1
        );
    }
    super::print(text)
}
