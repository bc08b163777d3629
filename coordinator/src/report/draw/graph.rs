//! A genome as a graph: inputs on the left, hidden neurons by depth, outputs on the right.

use neatris_shared::cppn::Function;

use super::axes::range;
use super::drawing::*;
use super::font;
use crate::evolution::{Genome, Link, NodeId};

const POSITIVE: Pen = Pen::solid(POSITIVE_COLOUR, 1.0);
const NEGATIVE: Pen = Pen { colour: NEGATIVE_COLOUR, width: 1.0, dashes: &[2.5, 1.2] };
const IDLE: Pen = Pen { colour: GREY, width: 0.4, dashes: &[0.6, 1.2] };
const OUTLINE: Pen = Pen::solid(BLACK, 0.6);
const RADIUS: f64 = 5.5;
/// With more inputs than this, each group is one bar with one name.
const MAX_SEPARATE_INPUTS: u32 = 48;

/// `inputs` are named groups with their sizes, which add up to the genome's inputs. Links that
/// are idle cannot change a move, so they are drawn in grey and do not set the scale.
pub fn draw(
    drawing: &mut Drawing,
    genome: &Genome,
    inputs: &[(&str, usize)],
    outputs: &[String],
    is_idle: impl Fn(&Link) -> bool,
) {
    let columns = columns(genome);
    let tallest = columns.iter().map(Vec::len).chain([outputs.len()]).max().unwrap_or(0);
    let height = (tallest as f64 * 16.0).max(if genome.inputs > 16 { 300.0 } else { 220.0 });
    let top = drawing.grow(height + MARGIN);
    let width = |name: &str| font::width(name, TEXT_SIZE);
    let left = MARGIN + range(inputs.iter().map(|(name, _)| width(name)))[1] + 12.0;
    let right = WIDTH - MARGIN - range(outputs.iter().map(|name| width(name)))[1] - 10.0;
    let pitch = (right - left) / (columns.len() + 1) as f64;
    let level = |rank: f64, of: usize| top + height * rank / of as f64;

    // A gap between groups keeps their names apart.
    let gap = genome.inputs as f64 / 24.0;
    let span = genome.inputs as f64 + gap * inputs.len() as f64;
    let groups = inputs.iter().enumerate().flat_map(|(group, &(_, size))| vec![group as f64; size]);
    let sources: Vec<_> = (groups.enumerate())
        .map(|(input, group)| [left, level((input as f64 + 0.5 + gap * (group + 0.5)) / span, 1)])
        .collect();
    let mut neurons = vec![[right, top]; genome.neurons.len()];
    for (output, point) in neurons.iter_mut().take(outputs.len()).enumerate() {
        point[1] = level(output as f64 + 0.5, outputs.len());
    }
    let locate = |neurons: &[Coordinates], node: NodeId| {
        genome.place(node).map_or_else(|| sources[node as usize], |place| neurons[place])
    };
    for (depth, mut column) in columns.into_iter().enumerate() {
        // Near what feeds it, a neuron's links cross fewer others.
        let pull = |&place: &usize| {
            let links = genome.links_into(genome.neurons[place].id);
            crate::statistics::mean(links.iter().map(|link| locate(&neurons, link.from)[1])) as i64
        };
        column.sort_by_cached_key(pull);
        // Columns are out of step, or a link that skips one would run through its neurons.
        let offset = 0.2 + 0.6 * (depth as f64 * 0.618 + 0.2).fract();
        for (rank, &place) in column.iter().enumerate() {
            let slack = (height / column.len() as f64 - 2.0 * RADIUS) * offset + RADIUS;
            neurons[place] =
                [left + pitch * (depth + 1) as f64, level(rank as f64, column.len()) + slack];
        }
    }

    let (idle, links): (Vec<&Link>, Vec<&Link>) =
        genome.links.iter().partition(|link| is_idle(link));
    for link in &idle {
        drawing.line([link.from, link.to].map(|node| locate(&neurons, node)), IDLE);
    }
    let [_, heaviest] = range(links.iter().map(|link| link.weight.abs().into()));
    let thickest = if genome.links.len() > 200 { 1.3 } else { 1.8 };
    let separate = genome.inputs <= MAX_SEPARATE_INPUTS;
    for link in links {
        let share = f64::from(link.weight.abs()) / heaviest.max(f64::MIN_POSITIVE);
        let pen = if link.weight < 0.0 { NEGATIVE } else { POSITIVE };
        // Hundreds of direct links would hide the rest.
        let is_direct = link.from < genome.inputs && link.to < genome.inputs + genome.outputs;
        let colour = if is_direct && !separate { paler(pen.colour) } else { pen.colour };
        let ends = [link.from, link.to].map(|node| locate(&neurons, node));
        drawing.line(ends, Pen { colour, width: thickest * (0.15 + 0.85 * share), ..pen });
    }
    draw_inputs(drawing, inputs, &sources, separate);
    let radius = (pitch * 0.48).clamp(2.5, RADIUS);
    for (neuron, &point) in genome.neurons.iter().zip(&neurons) {
        drawing.shape(polygon(point, radius, 20, 0.0), WHITE, Some(OUTLINE));
        if let Some(function) = neuron.function {
            drawing.text(point, symbol(function).0, radius * 1.3, Anchor::Middle);
        }
    }
    for (name, [x, y]) in outputs.iter().zip(neurons) {
        drawing.text([x + 10.0, y], name, TEXT_SIZE, Anchor::Start);
    }
    drawing.paragraph(&format!(
        "Solid links are positive and dashed ones negative; the thickest weighs {heaviest:.1}.{}{}",
        if separate { "" } else { " Links straight to the output are pale." },
        if idle.is_empty() { "" } else { " Grey dotted links cannot change a move." }
    ));
    drawing.paragraph(&format!("Neurons: {}.", functions(genome)));
}

fn paler(Colour(rgb): Colour) -> Colour {
    Colour(
        u32::from_be_bytes(rgb.to_be_bytes().map(|channel| 255 - (255 - channel) / 3)) & 0xffffff,
    )
}

/// The hidden neurons' places, by the longest path from an input.
fn columns(genome: &Genome) -> Vec<Vec<usize>> {
    let mut depths = vec![0; genome.neurons.len()];
    let mut columns = Vec::<Vec<usize>>::new();
    for place in genome.running_order().into_iter().take(genome.hidden().len()) {
        let links = genome.links_into(genome.neurons[place].id);
        let feeders = links.iter().filter_map(|link| genome.place(link.from));
        depths[place] = feeders.map(|feeder| depths[feeder] + 1).max().unwrap_or(0);
        columns.resize(columns.len().max(depths[place] + 1), Vec::new());
        columns[depths[place]].push(place);
    }
    columns
}

fn draw_inputs(
    drawing: &mut Drawing,
    groups: &[(&str, usize)],
    mut points: &[Coordinates],
    separate: bool,
) {
    for &(name, size) in groups {
        let group;
        (group, points) = points.split_at(size);
        let [x, first] = group[0];
        let [_, last] = group[size - 1];
        for bar in group.chunks(if separate { 1 } else { size }) {
            let corners = rectangle([x - 4.0, bar[0][1] - 2.0], [x, bar[bar.len() - 1][1] + 2.0]);
            drawing.shape(corners, Colour(0xd0d0d0), Some(OUTLINE));
        }
        drawing.text([x - 9.0, first.midpoint(last)], name, TEXT_SIZE, Anchor::End);
    }
}

fn functions(genome: &Genome) -> String {
    let used = |function| genome.neurons.iter().any(|neuron| neuron.function == Some(function));
    let symbols = Function::ALL.into_iter().filter(|&function| used(function)).map(symbol);
    let symbols: Vec<_> = symbols.map(|(letter, name)| format!("{letter} {name}")).collect();
    if symbols.is_empty() { "tanh".into() } else { symbols.join(", ") }
}

/// Its letter and its name.
pub fn symbol(function: Function) -> (&'static str, &'static str) {
    match function {
        Function::Sigmoid => ("S", "sigmoid"),
        Function::Gaussian => ("G", "Gaussian"),
        Function::Sine => ("N", "sine"),
        Function::Sawtooth => ("W", "sawtooth"),
        Function::Abs => ("A", "absolute value"),
        Function::Ramp => ("R", "ramp"),
        Function::Triangle => ("T", "triangle wave"),
        Function::Square => ("Q", "square wave"),
        Function::Tanh => ("H", "tanh"),
        Function::DoubleSawtooth => ("D", "double sawtooth"),
    }
}
