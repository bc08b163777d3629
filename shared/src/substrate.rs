//! Substrates: the shapes of fixed networks, as sheets of nodes and the connections between them.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::network::{Layer, MAX_NODES, Network, check_size};
use crate::rules::is_default;

const MAX_SHEETS: usize = 64;

/// A grid of nodes, numbered from the top row down and from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    pub width: u32,
    pub height: u32,
}

impl Sheet {
    pub const POINT: Self = Self::line(1);

    pub const fn line(width: u32) -> Self {
        Self { width, height: 1 }
    }

    pub const fn nodes(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// A node for each place where a square of this side fits.
    pub fn windows(self, side: u32) -> Self {
        let fits =
            |length: u32| length.checked_sub(side).map_or(0, |spare| spare.saturating_add(1));
        Self { width: fits(self.width), height: fits(self.height) }
    }

    /// Each node's column, and its row from the floor or from the top.
    pub fn cells(self, from_top: bool) -> impl Iterator<Item = [f32; 2]> {
        let rows = (0..self.height).map(move |y| if from_top { y } else { self.height - 1 - y });
        rows.flat_map(move |row| (0..self.width).map(move |column| [column as f32, row as f32]))
    }

    /// x spreads over [−1, 1], and y over [0, 1]. A dimension of size one is at 0.
    pub fn coordinates(self, [column, row]: [f32; 2]) -> [f32; 2] {
        let last_x = self.width as f32 - 1.0;
        let last_y = self.height as f32 - 1.0;
        [(2.0 * column - last_x) / last_x.max(1.0), row / last_y.max(1.0)]
    }
}

/// Links from one sheet to every node of a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    pub from: u32,
    pub to: u32,
    /// The side of the square of sources that each target sees, or 0 for the whole sheet.
    #[serde(default)]
    pub window: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Substrate {
    /// The input sheets, then the hidden ones, then the output.
    pub sheets: Vec<Sheet>,
    pub input_sheets: u32,
    pub connections: Vec<Connection>,
    /// A CPPN output no larger than this gives no link.
    pub threshold: f32,
    /// In place of the threshold, a link exists where its partner output is positive.
    #[serde(default)]
    pub leo: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub habits: PaintingHabits,
}

/// Ways in which the paper's software painted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PaintingHabits {
    /// Every connection has an output for biases, but the first paints them all. It is asked at a
    /// neuron's column and row, unscaled.
    pub one_bias: bool,
    pub y_from_top: bool,
    /// Under LEO, a partner must be above the threshold.
    pub leo_threshold: bool,
}

impl Substrate {
    /// `depth` levels of `width` hidden sheets, each linked in full to the level before. The last
    /// level and the inputs feed the output. The paper's is one by one.
    pub fn dense(inputs: &[Sheet], hidden: Sheet, [depth, width]: [u32; 2]) -> Self {
        Self::in_levels(inputs, (0..depth).map(|_| hidden), width, 0, true)
    }

    /// As [`Self::dense`], but a hidden neuron sees a 3×3 window of each sheet in the level before,
    /// and the inputs feed the output only at depth 1 (Schrum 2018). The inputs must be of one size.
    pub fn convolutional(inputs: &[Sheet], [depth, width]: [u32; 2]) -> Self {
        let levels = (1..=depth).map(|level| inputs[0].windows(2 * level + 1));
        Self::in_levels(inputs, levels, width, 3, depth <= 1)
    }

    fn in_levels(
        inputs: &[Sheet],
        levels: impl Iterator<Item = Sheet>,
        width: u32,
        window: u32,
        inputs_feed_output: bool,
    ) -> Self {
        let mut substrate = Self::of_inputs(inputs);
        let inputs = 0..substrate.input_sheets;
        let mut before = inputs.clone();
        for sheet in levels {
            (0..width).for_each(|_| substrate.add(sheet, before.clone(), window));
            before = before.end..before.end + width;
        }
        let direct = inputs.filter(|from| inputs_feed_output && !before.contains(from));
        substrate.add(Sheet::POINT, direct.chain(before.clone()), 0);
        substrate
    }

    pub fn of_inputs(inputs: &[Sheet]) -> Self {
        Self { sheets: inputs.into(), input_sheets: inputs.len() as u32, ..Self::default() }
    }

    /// Adds a sheet, fed by these earlier ones.
    pub fn add(&mut self, sheet: Sheet, from: impl Iterator<Item = u32>, window: u32) {
        let to = self.sheets.len() as u32;
        self.connections.extend(from.map(|from| Connection { from, to, window }));
        self.sheets.push(sheet);
    }

    /// The hidden sheets and the output.
    pub fn neuron_sheets(&self) -> Range<u32> {
        self.input_sheets..self.sheets.len() as u32
    }

    /// One per connection, those for biases, then under LEO a partner per connection.
    pub fn cppn_outputs(&self) -> usize {
        self.connections.len() * (1 + usize::from(self.leo)) + self.bias_outputs()
    }

    pub fn bias_outputs(&self) -> usize {
        if self.habits.one_bias {
            self.connections.len().max(1)
        } else {
            self.neuron_sheets().len()
        }
    }

    pub fn inputs(&self) -> usize {
        self.first_node(self.input_sheets)
    }

    pub fn weights(&self) -> usize {
        let links = |c: &Connection| self.field(c).nodes() * self.sheet(c.to).nodes();
        self.connections.iter().map(links).sum()
    }

    pub fn sheet(&self, index: u32) -> Sheet {
        self.sheets[index as usize]
    }

    pub fn first_node(&self, sheet: u32) -> usize {
        self.sheets[..sheet as usize].iter().map(|sheet| sheet.nodes()).sum()
    }

    /// The sources that one target of a connection sees.
    pub fn field(&self, connection: &Connection) -> Sheet {
        match connection.window {
            0 => self.sheet(connection.from),
            side => Sheet { width: side, height: side },
        }
    }

    pub fn has_windows(&self) -> bool {
        self.connections.iter().any(|connection| connection.window > 0)
    }

    /// The network of this shape, with every weight zero.
    pub fn blank(&self) -> Network {
        let layers = self.neuron_sheets().flat_map(|sheet| self.layers(sheet, |_, _| ()));
        Network { inputs: self.inputs() as u32, layers: layers.collect() }
    }

    /// A sheet's neurons. `paint` fills in their weights, by connection, then source, then neuron,
    /// and their biases. Neurons with windows have different sources, so each is a layer.
    pub(crate) fn layers(
        &self,
        sheet: u32,
        paint: impl FnOnce(&mut [f32], &mut [f32]),
    ) -> Vec<Layer> {
        let target = self.sheet(sheet);
        let feeds = self.connections.iter().filter(|connection| connection.to == sheet);
        let feeds: Vec<_> = feeds.map(|feed| (feed, self.first_node(feed.from) as u32)).collect();
        let count = feeds.iter().map(|(feed, _)| self.field(feed).nodes()).sum();
        let mut weights = vec![0.0; count * target.nodes()];
        let mut biases = vec![0.0; target.nodes()];
        paint(&mut weights, &mut biases);
        let sources = |neuron: u32| {
            let mut sources = Vec::with_capacity(count);
            for &(feed, first) in &feeds {
                let field = self.field(feed);
                let stride = self.sheet(feed.from).width;
                let corner = neuron / target.width * stride + neuron % target.width;
                let first = first + if feed.window > 0 { corner } else { 0 };
                for start in (0..field.height).map(|row| first + row * stride) {
                    sources.extend(start..start + field.width);
                }
            }
            sources
        };
        if feeds.iter().all(|(feed, _)| feed.window == 0) {
            return vec![Layer::new(sources(0), weights, biases)];
        }
        let alone = |(neuron, &bias)| {
            let weights = weights[neuron..].iter().step_by(target.nodes()).copied().collect();
            Layer::new(sources(neuron as u32), weights, vec![bias])
        };
        biases.iter().enumerate().map(alone).collect()
    }

    pub fn check(&self) -> Result<()> {
        let sheets = self.sheets.len();
        ensure!(
            sheets <= MAX_SHEETS,
            "the substrate has {sheets} sheets; the limit is {MAX_SHEETS}"
        );
        ensure!(
            (self.input_sheets as usize) < sheets,
            "`sheets` must number more than `input_sheets`"
        );
        ensure!(
            self.sheets.iter().all(|sheet| (1..=MAX_NODES).contains(&sheet.nodes())),
            "`sheets` must each have from 1 to {MAX_NODES} nodes"
        );
        ensure!(self.sheets[sheets - 1] == Sheet::POINT, "`sheets` must end with one of 1×1");
        for (index, &Connection { from, to, window }) in self.connections.iter().enumerate() {
            ensure!(
                from < to && (self.input_sheets..sheets as u32).contains(&to),
                "`connections[{index}]` must lead to a later sheet that is not an input"
            );
            ensure!(
                window == 0 || self.sheet(from).windows(window) == self.sheet(to),
                "`connections[{index}]` must lead to a sheet with one node for each window"
            );
            let repeated = self.connections[..index].iter().any(|c| (c.from, c.to) == (from, to));
            ensure!(!repeated, "`connections[{index}]` repeats an earlier one");
        }
        ensure!((0.0..=1.0).contains(&self.threshold), "`threshold` must be from 0 to 1");
        check_size(self.first_node(sheets as u32), self.weights())
    }
}
