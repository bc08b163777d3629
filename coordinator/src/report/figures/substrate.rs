//! Cuts a substrate's weights into maps, sheet by sheet.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use neatris_shared::substrate::{Connection, Sheet};
use neatris_shared::{Layer, Network};

use crate::evolution::NamedSubstrate;
use crate::report::draw::Scene;
use crate::report::draw::heat_maps::{self, Map, Section};

/// A layer, and a neuron's place in it.
type Neuron<'a> = (&'a Layer, usize);

pub(super) fn draw(scene: &mut Scene, named: &NamedSubstrate, network: &Network) -> Result<()> {
    let substrate = &named.substrate;
    let shape = |layer: &Layer| (layer.sources.clone(), layer.neurons());
    ensure!(
        network.layers.iter().map(shape).eq(substrate.blank().layers.iter().map(shape)),
        "its network does not fit the condition's substrate"
    );
    let mut neurons = network
        .layers
        .iter()
        .flat_map(|layer| (0..layer.neurons()).map(move |neuron| (layer, neuron)));
    let of_sheet = |to| {
        sections(named, to, &neurons.by_ref().take(substrate.sheet(to).nodes()).collect::<Vec<_>>())
    };
    let sections: Vec<_> = substrate.neuron_sheets().flat_map(of_sheet).collect();
    let has_screens = substrate.sheets.iter().any(|sheet| sheet.height > 1);
    let widest = sections.iter().flat_map(|section| &section.maps).map(|map| map.columns).max();
    heat_maps::draw(
        scene,
        &sections,
        f64::min(if has_screens { 4.4 } else { 7.0 }, 440.0 / widest.unwrap_or(1) as f64),
    );
    Ok(())
}

fn sections(named: &NamedSubstrate, to: u32, neurons: &[Neuron]) -> Vec<Section> {
    let substrate = &named.substrate;
    let (target, target_name) = (substrate.sheet(to), named.name(to));
    let (mut sections, mut whole, mut first) = (Vec::new(), Vec::new(), 0);
    for feed @ &Connection { from, window, .. } in
        substrate.connections.iter().filter(|c| c.to == to)
    {
        let field = substrate.field(feed);
        let weight = |neuron: usize, source: usize| {
            let (layer, place) = neurons[neuron];
            layer.weights[(first + source) * layer.neurons() + place]
        };
        let into = |neuron: usize| (0..field.nodes()).map(move |source| weight(neuron, source));
        let (title, columns) = (named.name(from).into(), field.width as usize);
        if window > 0 {
            let (side, across) = (columns, target.width as usize);
            let cell = |cell: usize| {
                let (row, column) = (cell / (side * across), cell % (side * across));
                weight(row / side * across + column / side, row % side * side + column % side)
            };
            let weights = (0..target.nodes() * field.nodes()).map(cell).collect();
            whole.push(Map { title, columns: side * across, weights });
        } else if target.height == 1 && (field.height == 1 || target.width == 1) {
            whole.push(Map {
                title,
                columns,
                weights: (0..target.nodes()).flat_map(into).collect(),
            });
        } else {
            let maps = landmarks(target).map(|[column, row]| Map {
                title: format!("({column}, {row})"),
                columns,
                weights: into((row * target.width + column) as usize).collect(),
            });
            let heading = format!(
                "From {title} to some of the {} neurons of {target_name}, by (column, row) from the top left",
                target.nodes()
            );
            sections.push(Section { heading, maps: maps.collect() });
        }
        first += field.nodes();
    }
    let has_windows = substrate.connections.iter().any(|c| c.to == to && c.window > 0);
    let (heading, columns) = match target {
        Sheet::POINT => (format!("To {target_name}"), 1),
        _ if has_windows => {
            (format!("To {target_name}: each neuron's window, in its place"), target.width)
        }
        Sheet { height: 1, .. } if !whole.is_empty() => {
            (format!("To {target_name}: a row for each neuron, and a column for each source"), 1)
        }
        _ => (format!("The whole of {target_name}"), target.width),
    };
    let biases = neurons.iter().map(|&(layer, place)| layer.biases[place]).collect();
    whole.push(Map { title: "bias".into(), columns: columns as usize, weights: biases });
    sections.push(Section { heading, maps: whole });
    sections
}

/// The corners, the middles of the edges, and the centre: a screen has too many nodes to show all.
fn landmarks(sheet: Sheet) -> impl Iterator<Item = [u32; 2]> {
    let spread = |size: u32| BTreeSet::from([0, size / 2, size - 1]).into_iter();
    let row = move |row| spread(sheet.width).map(move |column| [column, row]);
    spread(sheet.height).flat_map(row)
}
