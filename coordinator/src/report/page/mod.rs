//! The report's page: one file, with no script and nothing to fetch.

mod comparisons;

use maud::{DOCTYPE, Html, html};

use super::analysis::{Analysis, Summary};
use super::figures::{Figure, Topic};
use super::scores::{RunScores, ScoreKind};
use super::{finding, provenance};
use crate::results::{Axis, MergedResults};
use crate::statistics::{Basis, Statistic};
use crate::text::{count, counted, number};

pub(super) fn render(
    results: &MergedResults,
    analysis: &Analysis,
    figures: &[Figure],
    data_files: &[&str],
) -> String {
    let about = |topic, otherwise| gallery(figures, topic, otherwise);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { "neatris report" }
                style { (Html::from_already_escaped_const(include_str!("page.css"))) }
            }
            body {
                h1 { "neatris report" }
                @if !results.cohorts.is_empty() { p #finding { (finding::describe(analysis)) } }
                (notices(results))
                @if !results.cohorts.is_empty() {
                    @if let Some(sweep) = &analysis.sweep {
                        h2 { "Factors" }
                        (about(Topic::Factors, ""))
                        (comparisons::factors(analysis, sweep))
                    }
                    h2 { "Scores" }
                    (scores(analysis))
                    (about(Topic::Scores, ""))
                    h2 { "Scores over time" }
                    (about(Topic::Curves, ""))
                    h2 { "Tests" }
                    (comparisons::pairs(analysis))
                    @if !analysis.by_factor_only {
                        h2 { "Pareto fronts" }
                        (about(Topic::Fronts, "There is none to draw. A front takes two objectives, and is saved when its run ends."))
                        h2 { "Network size" }
                        (about(Topic::Sizes, ""))
                    }
                    h2 { "Champions" }
                    (about(Topic::Champions, "There is none to draw: none was saved by this generation, or the results came from tidy files."))
                    h2 { "Repeating the study" }
                    (provenance::render(&results.cohorts))
                }
                h2 { "Data" }
                p { @for name in data_files { a href=(name) { (name) } " " } }
                p { small { "Drawn by neatris " (neatris_shared::VERSION) "." } }
            }
        }
    };
    page.into_string()
}

fn notices(MergedResults { cohorts, unstarted, repeats, .. }: &MergedResults) -> Html {
    let unfinished: Vec<_> = cohorts.iter().filter(|cohort| !cohort.is_finished()).collect();
    let cut_short = cohorts.iter().filter(|cohort| cohort.has_unspent_budget());
    let cut_short: Vec<_> = cut_short.map(|cohort| cohort.label.as_str()).collect();
    html! {
        @if !unfinished.is_empty() {
            p.notice {
                "Unfinished. Good runs are slower, so each condition is shown up to the last generation "
                "that all its started runs have reached."
                @for cohort in unfinished {
                    br; (cohort.label) ": " (cohort.runs.len()) " of " (cohort.planned_runs())
                    " runs, to generation " (cohort.reached())
                }
            }
        }
        @if !cut_short.is_empty() {
            p.notice {
                "Some runs ended at " code { "generations" } " before they had spent their budget. Raise it, and resume: "
                (cut_short.join(", ")) "."
            }
        }
        @if !unstarted.is_empty() {
            p.notice { "No results yet: " (Vec::from_iter(unstarted.iter().cloned()).join(", ")) "." }
        }
        @if *repeats > 0 {
            p.notice { "Identical runs count once: " (counted(*repeats, "repeat")) " left out." }
        }
    }
}

fn gallery(figures: &[Figure], topic: Topic, otherwise: &str) -> Html {
    let figures: Vec<_> = figures.iter().filter(|figure| figure.topic == topic).collect();
    html! {
        @if figures.is_empty() { p { (otherwise) } }
        @for figure in figures {
            figure id=(figure.name) {
                div.wide[figure.narrow.is_some()] { (Html::from_already_escaped(figure.drawing.to_svg())) }
                @if let Some(narrow) = &figure.narrow { div.narrow { (Html::from_already_escaped(narrow.to_svg())) } }
                figcaption {
                    (figure.caption)
                    @for ((stem, _), width) in figure.files().zip(["", "one-column "]) {
                        " " a href={ (stem) ".svg" } { (width) "SVG" } " " a href={ (stem) ".pdf" } { (width) "PDF" }
                    }
                }
            }
        }
    }
}

fn scores(analysis: &Analysis) -> Html {
    let Analysis { view, summaries, .. } = analysis;
    let has_cost = view.axis != Axis::Generations;
    let all_scores = summaries
        .iter()
        .flat_map(|summary| summary.scores.iter().flatten())
        .map(|scores| &**scores);
    html! {
        p {
            "The measure is " b { (view.measure.name()) } ". "
            b { "Training best" } " is the champion's mean in its own generation: noisy, and too high if those games chose it. "
            b { "New games" } " is its mean on games that it never saw. "
            b { "Capped" } " games hit the step cap; in training, all that generation's games are counted. "
            "An interval holds the median of all possible runs at least 95 times in 100."
        }
        @if let Some(cost) = view.cost() {
            p {
                "Each run is taken at the generation in which it reaches " (cost) ", and its new games are the latest by then. "
                "The column of " (view.axis.name()) " gives the median that was really spent."
            }
        }
        div.table { table {
            thead {
                tr {
                    th.name rowspan="2" { "condition" } th rowspan="2" { "generation" } th rowspan="2" { "n" }
                    @for measure in ScoreKind::BOTH { th colspan=(3 + usize::from(has_cost)) { (measure.name()) } }
                }
                tr { @for _ in ScoreKind::BOTH {
                    th { "median (interval)" br; "quartiles" } th { "range" } th { "capped" }
                    @if has_cost { th { (view.axis.name()) } }
                } }
            }
            @for Summary { cohort, generation, scores } in summaries {
                tr {
                    td.name { (analysis.label(cohort)) } td { (generation) } td { (cohort.runs.len()) }
                    @for (scores, missing) in scores.iter().zip(["not reached", "not played"]) {
                        @match scores {
                            Some(scores) => { (score_cells(scores)) @if has_cost { td { (count(scores.spent as u64)) } } },
                            None => td colspan=(3 + usize::from(has_cost)) { (missing) },
                        }
                    }
                }
            }
        } }
        (explanations(all_scores))
        @for reference in &view.references {
            @let mean = reference.means[view.measure as usize];
            p.reference { "For reference, " (reference.name) " under the same rules: " (mean.in_words()) "." }
        }
    }
}

fn explanations<'a>(shown: impl Iterator<Item = &'a RunScores>) -> Html {
    let runs: Vec<_> = shown.flat_map(|scores| &scores.runs).copied().collect();
    html! { p { @for explanation in Basis::explanations(&runs) { small { (explanation) } br; } } }
}

fn score_cells(scores: &RunScores) -> Html {
    let [least, lower, median, upper, most] = Statistic::five_numbers(&scores.runs);
    let interval = match scores.interval() {
        Ok([low, high]) if high.is_finite() => format!("{}–{}", number(low), number(high)),
        Ok([low, _]) => format!("{} or more", number(low)),
        Err(reason) => format!("no interval: {reason}"),
    };
    let unmeasured = scores.runs_with(Basis::NoEstimate);
    html! {
        td { b { (median) } " " span.interval { "(" (interval) ")" } br; (span(lower, upper)) }
        td {
            (span(least, most))
            @if unmeasured > 0 { br; (counted(unmeasured, "run")) " with no estimate" }
        }
        td { (count(scores.capped_games)) }
    }
}

fn span(from: Statistic, to: Statistic) -> String {
    let are_plain = from.basis() == Basis::Played && to.basis() == Basis::Played;
    format!("{from}{}{to}", if are_plain { "–" } else { " to " })
}
