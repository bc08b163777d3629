//! The page's tables of tests: between conditions, and between a factor's levels.

use maud::{Html, html};

use super::explanations;
use crate::report::analysis::{Analysis, Comparison, SIGNIFICANCE};
use crate::report::factors::Sweep;
use crate::report::scores::ScoreKind;
use crate::statistics::{RankTest, SMALLEST_P};
use crate::text::{count, probability};

/// The CSV files have them all.
const MAX_TESTS_SHOWN: usize = 1_000;
const CAP_NOTE: &str =
    "† ranks scores under the step cap. Without the cap, the runs' order might differ.";

pub(super) fn pairs(analysis: &Analysis) -> Html {
    let comparisons = &analysis.comparisons;
    if analysis.by_factor_only && analysis.view.baseline.is_none() {
        return html! { p {
            "A large sweep is tested by factor. " code { "--baseline NAME" } " tests its conditions against one, and "
            code { "--in-full" } " tests every pair and draws every condition."
        } };
    }
    html! {
        p {
            "Two-sided Mann-Whitney U tests, with tie and continuity corrections. Holm's adjustment is over "
            "all the tests on one score, and is bold below " (SIGNIFICANCE) ". The effect is the chance that "
            "a run of A beats a run of B, with ties counted half."
            @if analysis.view.cost().is_none() { " A finished condition is taken at its end." }
        }
        @if !comparisons.is_empty() {
            div.table { table {
                thead { tr {
                    th.name { "A" } th.name { "B" } th { "score" } th { "generation" } th { "n" }
                    th { "medians" } th { "capped" } th { "U" } th { "p" } th { "Holm p" } th { "effect" }
                } }
                @for pair in comparisons.iter().take(MAX_TESTS_SHOWN) { (test_row(analysis, pair)) }
            } }
            (explanations(comparisons.iter().flat_map(|pair| &pair.scores).map(|scores| &**scores)))
        }
        @if comparisons.iter().any(Comparison::depends_on_cap) {
            p { small { (CAP_NOTE) } }
        }
        @if comparisons.len() > MAX_TESTS_SHOWN {
            p { "These are the first " (MAX_TESTS_SHOWN) " of " (comparisons.len()) " tests; tests.csv has all." }
        }
        @for measure in ScoreKind::BOTH {
            @if comparisons.iter().all(|pair| pair.kind != measure) {
                p {
                    "There is no test on " (measure.name())
                    ": no two conditions have that score for all their runs at the point tested."
                }
            }
        }
    }
}

fn test_row<'a>(analysis: &Analysis<'a>, pair: &Comparison<'a>) -> Html {
    let [a, b] = &pair.scores;
    html! {
        tr {
            @for cohort in pair.cohorts { td.name { (analysis.label(cohort)) } }
            td { (pair.kind.name()) @if pair.depends_on_cap() { " †" } }
            td { (a.generation_span()) " / " (b.generation_span()) }
            td { (a.runs.len()) " / " (b.runs.len()) }
            td { (a.median) " / " (b.median) }
            td { (count(a.capped_games)) " / " (count(b.capped_games)) }
            (test_cells(pair.test, pair.holm_p))
        }
    }
}

pub(super) fn factors(analysis: &Analysis, sweep: &Sweep) -> Html {
    html! {
        p {
            "Van Elteren tests: runs of levels A and B are ranked against each other only where all the other "
            "factors are alike. The effect is the chance that A wins such a pair. Holm's adjustment is over "
            "all these tests on one score."
        }
        div.table { table {
            thead { tr {
                th.name { "factor" } th { "A" } th { "B" } th { "score" } th { "n" } th { "medians" }
                th { "U" } th { "p" } th { "Holm p" } th { "effect" }
            } }
            @for one in analysis.contrasts.iter().take(MAX_TESTS_SHOWN) {
                @let factor = &sweep.factors[one.factor];
                tr {
                    td.name { (analysis.view.label(factor.name)) }
                    @for level in one.levels { td { (factor.levels[level]) } }
                    td { (one.kind.name()) @if one.depends_on_cap { " †" } }
                    td { (one.runs[0]) " / " (one.runs[1]) }
                    td { (one.medians[0]) " / " (one.medians[1]) }
                    (test_cells(one.test, one.holm_p))
                }
            }
        } }
        @if analysis.contrasts.iter().any(|one| one.depends_on_cap) { p { small { (CAP_NOTE) } } }
        @if analysis.contrasts.len() > MAX_TESTS_SHOWN { p { "There are more in factors.csv." } }
    }
}

fn test_cells(test: RankTest, holm_p: f64) -> Html {
    let at_most = if test.p == SMALLEST_P { "≤" } else { "" };
    html! {
        td { (test.u) }
        td { (at_most) (probability(test.p)) }
        td.significant[holm_p < SIGNIFICANCE] { (at_most) (probability(holm_p)) }
        td { (format!("{:.2}", test.effect)) }
    }
}
