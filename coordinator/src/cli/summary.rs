//! The table that a study ends with.

use anyhow::Result;

use crate::results::{NewGames, read_runs};
use crate::statistics::median;
use crate::storage::StudyFolder;
use crate::study::Study;
use crate::text::{self, shell_word};

pub(super) fn print(study: &Study, folder: &StudyFolder) -> Result<()> {
    let (mut rows, mut best, mut all_finished) = (Vec::new(), None, true);
    for condition in &study.conditions {
        let last = condition.settings.generations;
        let runs: Vec<_> = read_runs(folder, study.seed, condition)?
            .into_iter()
            .filter_map(|((_, number), run)| Some((number, *run.new_games.get(&last)?)))
            .collect();
        let middle = |value: fn(&NewGames) -> f64| {
            median(&runs.iter().map(|(_, run)| value(run)).collect::<Vec<_>>())
                .map_or("-".into(), text::number)
        };
        let games = runs.len() as u64 * condition.settings.test_games;
        all_finished &= runs.len() == condition.settings.runs as usize;
        rows.push([
            condition.name.clone(),
            format!("{}/{}", runs.len(), condition.settings.runs),
            condition.settings.generations.to_string(),
            middle(|run| run.training_best),
            middle(|run| run.new_games),
            format!("{}/{games}", runs.iter().map(|(_, run)| run.capped_games).sum::<u64>()),
        ]);
        for (number, run) in runs {
            if best.as_ref().is_none_or(|(score, _)| run.new_games > *score) {
                best = Some((run.new_games, folder.run(&condition.name, number).champion_file()));
            }
        }
    }
    let mut text = text::table(
        ["condition", "runs", "generation", "training best", "new games", "capped"],
        rows,
    );
    text += "\nScores are medians over runs. \"training best\" is the champion's mean on the games that chose it,\n\
             which flatters it; \"new games\" is its mean on games that it never saw, of which \"capped\" hit the step cap.\n";
    text += "\nNext:\n";
    if !all_finished {
        text += &format!("  neatris resume {}\n", shell_word(&folder.0));
    }
    text += &format!("  neatris report {}\n", shell_word(&folder.0));
    if let Some((_, champion)) = best {
        let (champion, other_games) = (shell_word(champion), study.seed + 1);
        text += &format!("  neatris watch {champion}\n");
        text += &format!("  neatris eval {champion} --seed {other_games}\n");
    }
    super::print(text)
}
