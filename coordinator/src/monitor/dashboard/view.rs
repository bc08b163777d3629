//! The part of the page that changes.

use maud::{Html, html};

use crate::monitor::status::{ConditionStatus, RunStatus};
use crate::monitor::{Curves, Phase, Status};
use crate::report::draw::curves::{Curve, Plot, Spread, Trace};
use crate::report::draw::{COLUMN_WIDTH, STYLES, WIDTH};
use crate::text;

/// A huge sweep is for the report.
const MAX_FIGURES: usize = 4;
const MAX_RUNS_SHOWN: usize = 60;

pub(super) fn render(name: &str, status: &Status, curves: &Curves) -> Html {
    let conditions = status.conditions();
    let groups = conditions.chunks(STYLES.len()).take(MAX_FIGURES);
    let groups: Vec<_> = groups.map(|group| group_curves(group, curves)).collect();
    let plot = Plot::new(
        ["Generation", "Training best score"],
        Spread::Band,
        &[],
        groups.iter().flatten(),
    );
    html! {
        h1 { (name) }
        p #headline { "Running for " (text::duration(status.seconds)) ": " (status.headline()) }
        @for finale in status.finales().iter().take(MAX_RUNS_SHOWN) { p.finale { (finale) } }
        @for group in groups.iter().filter(|group| !group.is_empty()) {
            figure {
                div.wide { (Html::from_already_escaped(plot.draw(WIDTH, group).to_svg())) }
                div.narrow { (Html::from_already_escaped(plot.draw(COLUMN_WIDTH, group).to_svg())) }
            }
        }
        h2 { "Runs" }
        div.table { table #runs {
            tr { th { "condition" } th { "finished" } th { "done" } th { "training best" } th { "each run" } }
            @for condition in &conditions {
                tr {
                    td { (condition.name) }
                    td { (condition.count(Phase::Finished)) "/" (condition.runs.len()) }
                    td { (condition.percent_done()) "%" }
                    td { (condition.training_best().map_or("-".into(), |best| best.to_string())) }
                    td { @for run in condition.runs.iter().take(MAX_RUNS_SHOWN) { (gauge(run)) } }
                }
            }
        } }
        h2 { "Workers" }
        div.table { table #workers {
            tr { @for heading in crate::monitor::status::WorkerStatus::HEADER { th { (heading) } } }
            @for worker in &status.workers {
                tr { @for cell in worker.cells() { td { (cell) } } }
            }
        } }
    }
}

fn group_curves(group: &[ConditionStatus], curves: &Curves) -> Vec<Curve> {
    let trace = |scores: &Vec<_>| (0..).map(f64::from).zip(scores.iter().copied()).collect();
    let curve = |(condition, style): (&ConditionStatus, _)| {
        let runs: Vec<Trace> = curves.get(condition.name)?.iter().map(trace).collect();
        Some(Curve::new(condition.name, style, &runs))
    };
    group.iter().zip(STYLES).filter_map(curve).collect()
}

fn gauge(run: &RunStatus) -> Html {
    let percent = (100.0 * run.progress()) as u32 / (run.last_generation + 1);
    let generation =
        run.generation.map_or("not started".into(), |last| format!("generation {last}"));
    html! {
        span.gauge.failed[run.phase == Phase::Failed] title={ "run " (run.run) ": " (generation) } {
            span style={ "height: " (percent) "%" } {}
        }
    }
}
