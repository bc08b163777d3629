//! A condition's best champion: its graph, its substrate, or both.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use neatris_shared::inputs::{self, Description};
use neatris_shared::{Arithmetic, Expanded, simd};

use super::{Figure, Topic, kernels, probes, substrate, weights};
use crate::evolution::{Encoding, Genome, Link};
use crate::report::draw::{Drawing, bars, graph};
use crate::report::view::{Cut, View};
use crate::results::{Cohort, Measure, RunHistory, RunId, TestScore};
use crate::storage::Champion;
use crate::substrates::Template;
use crate::text::{counted, number};

const CPPN_INPUTS: [&str; 5] = ["source x", "source y", "target x", "target y", "bias"];

/// None if no champion has been saved.
pub(super) fn figures(cohort: &Cohort, name: &str, view: &View) -> Result<Vec<Figure>> {
    let Some((id, run, path)) = best(cohort, view) else { return Ok(Vec::new()) };
    let champion = Champion::read(path)?;
    let title = title(view.label(&cohort.label), view.measure, &champion, id, run);
    title
        .and_then(|title| draw(cohort, name, &champion, &title))
        .with_context(|| path.display().to_string())
}

/// Of the latest saved, the best on new games, or failing those, in training.
fn best<'a>(cohort: &'a Cohort, view: &View) -> Option<(RunId, &'a RunHistory, &'a PathBuf)> {
    let candidates = cohort.runs.iter().filter_map(|(&id, run)| {
        let limit = match view.cut {
            Cut::Generation(at) => at,
            Cut::Cost(cost) => run.reaching(view.axis, cost),
        };
        let mut saved = run.champions.range(..=limit.unwrap_or(u32::MAX));
        let (&generation, path) = saved.rfind(|(_, path)| path.exists())?;
        // Runs that have come to the same cost are equally late.
        let is_level = matches!(view.cut, Cut::Cost(_)) || run.has_spent_budget && limit.is_none();
        let lateness = if is_level { u32::MAX } else { generation };
        let test = run.new_games.get(&generation).and_then(|test| test.get(view.measure));
        let training = run.log[generation as usize].best(view.measure)?;
        Some(((lateness, test.map(|test| test.mean().rank()), training.rank()), (id, run, path)))
    });
    candidates.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, best)| best)
}

fn draw(cohort: &Cohort, name: &str, champion: &Champion, title: &str) -> Result<Vec<Figure>> {
    let encoding = cohort.settings().get(Encoding::new)?;
    let inputs = inputs::named(&champion.inputs)?;
    let mut titled = Drawing::default();
    titled.paragraph(title);
    let figure = |kind: &str, caption: String, drawing| Figure {
        topic: Topic::Champions,
        name: format!("{kind}-{name}"),
        caption,
        drawing,
        narrow: None,
    };
    let mut figures = Vec::new();
    if let Some(genome) = &champion.genome {
        ensure!(
            (genome.inputs, genome.outputs) == encoding.genome_shape(),
            "its genome does not fit the condition's encoding and inputs"
        );
        let mut drawing = titled.clone();
        let kind = if let Some(template) = encoding.template() {
            draw_cppn(&mut drawing, genome, template, champion.arithmetic);
            "CPPN"
        } else {
            draw_network(&mut drawing, genome, inputs, champion.arithmetic);
            "network"
        };
        let neurons = counted(genome.hidden().len(), "hidden neuron");
        let links = counted(genome.links.len(), "link");
        let caption = format!("The best champion's {kind}: {neurons} and {links}.");
        figures.push(figure("champion", caption, drawing));
    }
    let substrate = encoding.template().and_then(Template::substrate);
    let caption = match (champion.network.expanded(simd::chosen()?.1), substrate) {
        (Expanded::Kernels(tables), _) => {
            kernels::draw(&mut titled, tables);
            "What the best champion's kernels make each window worth."
        }
        (Expanded::Network(network), Some(named)) => {
            let network = weights::without_idle(&network, champion.arithmetic);
            if let Some(weights) = weights::named(&network, inputs) {
                bars::draw(&mut titled, &weights);
                "The best champion's weights. It rates a move by the sum of each input times its weight."
            } else {
                if let Some(names) = weights::own_names(inputs) {
                    titled.paragraph(&format!("The inputs, from the left: {}.", names.join(", ")));
                }
                substrate::draw(&mut titled, named, &network)?;
                "The weights of the best champion's substrate."
            }
        }
        (Expanded::Windows(_), _) => {
            probes::draw(&mut titled, champion)?;
            "What the best champion makes of a level stack with one well, by its height and the well's column."
        }
        (Expanded::Network(_), None) => return Ok(figures),
    };
    figures.push(figure("substrate", caption.into(), titled));
    Ok(figures)
}

fn title(
    label: &str,
    measure: Measure,
    champion: &Champion,
    (seed, run_number): RunId,
    run: &RunHistory,
) -> Result<String> {
    let origin = champion.origin.as_ref().context("it has no origin")?;
    let generation = origin.generation;
    // While a study runs, a champion may be saved before its row of the log.
    let row = run.log.get(generation as usize).or(run.log.last()).context("it has no log")?;
    let (training, unit) = match row.best(measure).filter(|_| measure != Measure::Score) {
        Some(best) => (best.in_words(), format!(", in {}", measure.name())),
        None => (row.mean(origin.training_score).in_words(), String::new()),
    };
    let test = match run.new_games.get(&generation).and_then(|test| test.get(measure)) {
        None => "not played".into(),
        Some(score @ TestScore::Played { games, capped_games, .. }) => {
            format!("{} ({capped_games} of {games} capped)", score.mean().in_words())
        }
        Some(score @ TestScore::Estimated { interval: [low, high], .. }) => {
            format!(
                "{} (95% interval {} to {})",
                score.mean().in_words(),
                number(low),
                number(high)
            )
        }
        Some(TestScore::NoEstimate) => "not estimated, since it lost too seldom".into(),
    };
    Ok(format!(
        "{label}, seed {seed}, run {run_number}, generation {generation}{unit}: training best {training}, new games {test}"
    ))
}

fn draw_network(
    drawing: &mut Drawing,
    genome: &Genome,
    inputs: &Description,
    arithmetic: Arithmetic,
) {
    let groups = [weights::input_groups(inputs), vec![("bias", 1)]].concat();
    // The constant is the last input, and the output comes next.
    let is_output_bias = |link: &Link| link.from + 1 == genome.inputs && link.to == genome.inputs;
    let is_idle = |link: &Link| is_output_bias(link) && !weights::output_bias_matters(arithmetic);
    graph::draw(drawing, genome, &groups, &["rating".into()], is_idle);
}

fn draw_cppn(
    drawing: &mut Drawing,
    genome: &Genome,
    template: &dyn Template,
    arithmetic: Arithmetic,
) {
    let outputs = template.cppn_outputs();
    let output_sheet = template.substrate().and_then(|named| named.names.last());
    let output_bias = output_sheet.map(|sheet| format!("{sheet} bias"));
    let paints_output_bias = |link: &Link| {
        let painted = genome.place(link.to).and_then(|place| outputs.get(place));
        painted.is_some() && painted == output_bias.as_ref()
    };
    let is_idle =
        |link: &Link| paints_output_bias(link) && !weights::output_bias_matters(arithmetic);
    let mut inputs = CPPN_INPUTS.map(String::from);
    for (input, &function) in inputs.iter_mut().zip(&genome.input_functions) {
        *input = format!("{} of {input}", graph::symbol(function).1);
    }
    let inputs = inputs.each_ref().map(|name| (name.as_str(), 1));
    graph::draw(drawing, genome, &inputs, &outputs, is_idle);
}
