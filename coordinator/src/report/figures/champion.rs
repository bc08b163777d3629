//! A condition's best champion: its graph, and under HyperNEAT, its substrate.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use neatris_shared::simd;
use neatris_worker::inputs;

use super::substrate::NamedSubstrate;
use super::{Figure, Topic};
use crate::evolution::Encoding;
use crate::report::draw::{Scene, graph};
use crate::results::{Run, RunId, Sample};
use crate::storage::Champion;
use crate::text::{counted, number};

const CPPN_INPUTS: [&str; 5] = ["source x", "source y", "target x", "target y", "bias"];

/// None if no champion has been saved.
pub(super) fn figures(sample: &Sample, name: &str, at: Option<u32>) -> Result<Vec<Figure>> {
    let Some((id, run, path)) = best(sample, at) else { return Ok(Vec::new()) };
    let champion = Champion::read(path)?;
    draw(sample, name, &champion, id, run).with_context(|| path.display().to_string())
}

/// Of the latest saved, the best on new games, or failing those, in training.
fn best(sample: &Sample, at: Option<u32>) -> Option<(RunId, &Run, &PathBuf)> {
    let candidates = sample.runs.iter().filter_map(|(&id, run)| {
        let mut saved = run.champions.range(..=at.unwrap_or(u32::MAX));
        let (&generation, path) = saved.rfind(|(_, path)| path.exists())?;
        let test = run.new_games.get(&generation).map(|test| test.new_games);
        Some(((generation, test, run.log[generation as usize].training_best), (id, run, path)))
    });
    candidates.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, best)| best)
}

fn draw(
    sample: &Sample,
    name: &str,
    champion: &Champion,
    (seed, run_number): RunId,
    run: &Run,
) -> Result<Vec<Figure>> {
    let (genome, origin) =
        champion.genome.as_ref().zip(champion.origin.as_ref()).context("it has no genome")?;
    let encoding = Encoding::new(sample.settings())?;
    ensure!(
        (genome.inputs, genome.outputs) == encoding.genome_shape(),
        "its genome does not fit the condition's encoding and inputs"
    );
    let test = run.new_games.get(&origin.generation).map_or("not played".into(), |test| {
        format!("{} ({} of {} capped)", number(test.new_games), test.capped_games, test.games)
    });
    let mut titled = Scene::default();
    titled.paragraph(&format!(
        "{}, seed {seed}, run {run_number}, generation {}: training best {}, new games {test}",
        sample.label,
        origin.generation,
        number(origin.training_score)
    ));
    let figure = |kind: &str, caption: String, scene| Figure {
        topic: Topic::Champions,
        name: format!("{kind}-{name}"),
        caption,
        scene,
    };
    let size = format!(
        "{} and {}",
        counted(genome.hidden().len(), "hidden neuron"),
        counted(genome.links.len(), "link")
    );
    let (sheets, mut scene) = (inputs::named(&sample.settings().inputs)?.sheets, titled.clone());
    let Some(substrate) = encoding.substrate() else {
        let groups = sheets.iter().map(|&(name, sheet)| (name, sheet.nodes())).chain([("bias", 1)]);
        graph::draw(&mut scene, genome, &groups.collect::<Vec<_>>(), &["rating".into()]);
        return Ok(vec![figure(
            "champion",
            format!("The best champion's network: {size}."),
            scene,
        )]);
    };
    let substrate = NamedSubstrate { substrate, inputs: sheets };
    graph::draw(&mut scene, genome, &CPPN_INPUTS.map(|name| (name, 1)), &substrate.cppn_outputs());
    substrate.draw(&mut titled, &champion.network.network(simd::chosen()?.1))?;
    Ok(vec![
        figure("champion", format!("The best champion's CPPN: {size}."), scene),
        figure("substrate", "The weights that this CPPN paints on the substrate.".into(), titled),
    ])
}
