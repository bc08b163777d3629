//! Cuts a HyperNEAT network's weights into maps, sheet by sheet.

use anyhow::{Result, ensure};
use neatris_shared::substrate::{Connection, Sheet, Substrate};
use neatris_shared::{Layer, Network};

use crate::report::draw::Scene;
use crate::report::draw::heat_maps::{self, Map, Section};

pub(super) struct NamedSubstrate<'a> {
    pub substrate: &'a Substrate,
    pub inputs: &'a [(&'a str, Sheet)],
}

impl NamedSubstrate<'_> {
    fn name(&self, sheet: u32) -> &str {
        let is_output = sheet as usize + 1 == self.substrate.sheets.len();
        let unnamed = if is_output { "output" } else { "hidden" };
        self.inputs.get(sheet as usize).map_or(unnamed, |(name, _)| name)
    }

    fn neuron_sheets(&self) -> std::ops::Range<u32> {
        self.substrate.input_sheets..self.substrate.sheets.len() as u32
    }

    pub fn cppn_outputs(&self) -> Vec<String> {
        let link = |c: &Connection| format!("{} to {}", self.name(c.from), self.name(c.to));
        let biases = self.neuron_sheets().map(|sheet| format!("{} bias", self.name(sheet)));
        self.substrate.connections.iter().map(link).chain(biases).collect()
    }

    pub fn draw(&self, scene: &mut Scene, network: &Network) -> Result<()> {
        let sizes = self.neuron_sheets().map(|sheet| self.substrate.sheet(sheet).nodes());
        ensure!(
            network.layers.iter().map(Layer::neurons).eq(sizes),
            "its network does not fit the condition's substrate"
        );
        let layers = self.neuron_sheets().zip(&network.layers);
        let sections: Vec<_> = layers.flat_map(|(to, layer)| self.sections(to, layer)).collect();
        let has_screens = self.substrate.sheets.iter().any(|sheet| sheet.height > 1);
        heat_maps::draw(scene, &sections, if has_screens { 4.4 } else { 7.0 });
        Ok(())
    }

    fn sections(&self, to: u32, layer: &Layer) -> Vec<Section> {
        let (target, target_name) = (self.substrate.sheet(to), self.name(to));
        let (mut sections, mut whole) = (Vec::new(), Vec::new());
        for &Connection { from, .. } in self.substrate.connections.iter().filter(|c| c.to == to) {
            let (source, first) = (self.substrate.sheet(from), self.substrate.first_node(from));
            let into = |neuron: usize| {
                let mut weights = vec![0.0; source.nodes()];
                for (node, weight) in layer.links_into(neuron) {
                    if (first..first + source.nodes()).contains(&node) {
                        weights[node - first] = weight;
                    }
                }
                weights
            };
            let map = |title, weights| Map { title, columns: source.width as usize, weights };
            if target.height == 1 {
                whole.push(map(
                    self.name(from).into(),
                    (0..target.nodes()).flat_map(into).collect(),
                ));
            } else {
                let maps = landmarks(target).map(|[column, row]| {
                    map(format!("({column}, {row})"), into((row * target.width + column) as usize))
                });
                let heading = format!(
                    "From {} to nine of the {} {target_name} neurons, by (column, row) from the top left",
                    self.name(from),
                    target.nodes()
                );
                sections.push(Section { heading, maps: maps.collect() });
            }
        }
        let heading = match (target.height, target.width) {
            (1, 1) => format!("To the {target_name}"),
            (1, _) => format!(
                "To the {target_name} neurons: a row for each, and a column for each source"
            ),
            _ => format!("The whole {target_name} sheet"),
        };
        let columns = if target.height == 1 { 1 } else { target.width as usize };
        whole.push(Map { title: "bias".into(), columns, weights: layer.biases.clone() });
        sections.push(Section { heading, maps: whole });
        sections
    }
}

/// The corners, the middles of the edges, and the centre: a screen has too many nodes to show all.
fn landmarks(sheet: Sheet) -> impl Iterator<Item = [u32; 2]> {
    let spread = |size: u32| [0, size / 2, size - 1];
    let row = move |row| spread(sheet.width).map(|column| [column, row]);
    spread(sheet.height).into_iter().flat_map(row)
}
