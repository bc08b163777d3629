//! Substrates, and the one function that paints a CPPN's weights on them.

use anyhow::{Result, ensure};
use fearless_simd::{Level, prelude::*};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use crate::cppn::{self, Cppn, TILE, Tile};
use crate::network::{Layer, MAX_NODES, Network, check_size};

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

    /// x spreads over [−1, 1], and y over [0, 1] from the floor. A dimension of size one is at 0.
    pub fn coordinates(self, node: usize) -> [f32; 2] {
        let (last_x, last_y) = (self.width as f32 - 1.0, self.height as f32 - 1.0);
        let column = (node % self.width as usize) as f32;
        let row = last_y - (node / self.width as usize) as f32;
        [(2.0 * column - last_x) / last_x.max(1.0), row / last_y.max(1.0)]
    }
}

/// Links from every node of one sheet to every node of a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Substrate {
    /// The input sheets, then the hidden ones, then the output.
    pub sheets: Vec<Sheet>,
    pub input_sheets: u32,
    pub connections: Vec<Connection>,
    /// A CPPN output no larger than this gives no link.
    pub threshold: f32,
}

/// A network, as the CPPN that generates it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Generated {
    pub cppn: Cppn,
    pub substrate: Substrate,
}

impl Substrate {
    /// The paper's shape: every input sheet feeds the hidden sheet and the output, and the hidden
    /// sheet feeds the output.
    pub fn one_hidden(inputs: &[Sheet], hidden: Sheet, threshold: f32) -> Self {
        let count = inputs.len() as u32;
        let into = |to| (0..to).map(move |from| Connection { from, to });
        Self {
            sheets: [inputs, &[hidden, Sheet::POINT]].concat(),
            input_sheets: count,
            connections: into(count).chain(into(count + 1)).collect(),
            threshold,
        }
    }

    /// One per connection, then one bias per sheet that is not an input.
    pub fn cppn_outputs(&self) -> usize {
        self.connections.len() + self.sheets.len() - self.input_sheets as usize
    }

    pub fn inputs(&self) -> usize {
        self.first_node(self.input_sheets)
    }

    pub fn weights(&self) -> usize {
        let links = |c: &Connection| self.sheet(c.from).nodes() * self.sheet(c.to).nodes();
        self.connections.iter().map(links).sum()
    }

    pub fn sheet(&self, index: u32) -> Sheet {
        self.sheets[index as usize]
    }

    pub fn first_node(&self, sheet: u32) -> usize {
        self.sheets[..sheet as usize].iter().map(|sheet| sheet.nodes()).sum()
    }

    fn check(&self) -> Result<()> {
        let sheets = self.sheets.len();
        ensure!(
            (self.input_sheets as usize) < sheets && sheets <= MAX_SHEETS,
            "`sheets` must number more than `input_sheets`, and at most {MAX_SHEETS}"
        );
        ensure!(
            self.sheets.iter().all(|sheet| (1..=MAX_NODES).contains(&sheet.nodes())),
            "`sheets` must each have from 1 to {MAX_NODES} nodes"
        );
        ensure!(self.sheets[sheets - 1] == Sheet::POINT, "`sheets` must end with one of 1×1");
        for (index, connection @ &Connection { from, to }) in self.connections.iter().enumerate() {
            ensure!(
                from < to && (self.input_sheets..sheets as u32).contains(&to),
                "`connections[{index}]` must lead to a later sheet that is not an input"
            );
            let repeated = self.connections[..index].contains(connection);
            ensure!(!repeated, "`connections[{index}]` repeats an earlier one");
        }
        ensure!((0.0..=1.0).contains(&self.threshold), "`threshold` must be from 0 to 1");
        check_size(self.first_node(sheets as u32), self.weights())
    }
}

impl Generated {
    pub fn check(&self) -> Result<()> {
        self.substrate.check()?;
        let wanted = self.substrate.cppn_outputs();
        ensure!(
            self.cppn.outputs.len() == wanted,
            "`outputs` must number {wanted} for this substrate"
        );
        self.cppn.check()
    }

    /// Gives the same bits at every `level`.
    pub fn expand(&self, level: Level) -> Network {
        let substrate = &self.substrate;
        let sheets = substrate.input_sheets..substrate.sheets.len() as u32;
        let layers = sheets.map(|sheet| crate::dispatch!(level, simd => self.layer(simd, sheet)));
        Network { inputs: substrate.inputs() as u32, layers: layers.collect() }
    }

    fn layer<S: Simd>(&self, simd: S, sheet: u32) -> Layer {
        let Self { cppn, substrate } = self;
        let target = substrate.sheet(sheet);
        let mut layer = Layer { biases: vec![0.0; target.nodes()], ..Layer::default() };
        let mut feeds = Vec::new();
        for (output, connection) in substrate.connections.iter().enumerate() {
            if connection.to == sheet {
                let (source, first) =
                    (substrate.sheet(connection.from), substrate.first_node(connection.from));
                layer.sources.extend((first..first + source.nodes()).map(|node| node as u32));
                feeds.push((source, output));
            }
        }
        layer.weights = vec![0.0; layer.sources.len() * target.nodes()];
        let mut unpainted = &mut layer.weights[..];
        // Sheets of one shape ask the same questions, so one pass answers them all.
        for alike in feeds.chunk_by(|a, b| a.0 == b.0) {
            let source = alike[0].0;
            let outputs: Vec<_> = alike.iter().map(|&(_, output)| output).collect();
            let canvas;
            (canvas, unpainted) =
                unpainted.split_at_mut(alike.len() * source.nodes() * target.nodes());
            paint(simd, cppn, &outputs, [source, target], substrate.threshold, canvas);
        }
        let bias = substrate.connections.len() + (sheet - substrate.input_sheets) as usize;
        paint(simd, cppn, &[bias], [Sheet::POINT, target], 0.0, &mut layer.biases);
        layer
    }
}

/// Fills `canvas[output][source][target]` with the CPPN's values, moved `threshold` toward zero.
#[simd]
fn paint<S: Simd>(
    simd: S,
    cppn: &Cppn,
    outputs: &[usize],
    [source, target]: [Sheet; 2],
    threshold: f32,
    canvas: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let splat = |value| [S::f32s::splat(simd, value); TILE];
    // One sheet lies across the lanes, and the other's nodes are visited in turn.
    let (across, in_turn, across_input, in_turn_input) =
        if target.nodes() == 1 { (source, target, 0, 2) } else { (target, source, 2, 0) };
    let mut tiles: Vec<[Tile<S>; 2]> = vec![[splat(0.0); 2]; across.nodes().div_ceil(TILE * lanes)];
    for node in 0..across.nodes() {
        for (axis, value) in tiles[node / (TILE * lanes)].iter_mut().zip(across.coordinates(node)) {
            axis[node / lanes % TILE][node % lanes] = value;
        }
    }
    let program = cppn.program(outputs);
    let mut nodes = vec![splat(1.0); cppn.nodes()];
    let area = source.nodes() * target.nodes();
    for turn in 0..in_turn.nodes() {
        let [x, y] = in_turn.coordinates(turn);
        nodes[in_turn_input] = splat(x);
        nodes[in_turn_input + 1] = splat(y);
        for (tile, coordinates) in tiles.iter().enumerate() {
            nodes[across_input..across_input + 2].copy_from_slice(coordinates);
            cppn::run(simd, &program, &mut nodes);
            let row = turn * across.nodes();
            let part = row + tile * TILE * lanes..row + across.nodes();
            for (index, &output) in outputs.iter().enumerate() {
                let slots = canvas[index * area..][part.clone()].chunks_mut(lanes);
                for (&value, slot) in nodes[cppn.outputs[output] as usize].iter().zip(slots) {
                    // Adding 0 turns −0 into 0.
                    let weights = value - crate::maths::clamp(value, -threshold, threshold) + 0.0;
                    if slot.len() == lanes {
                        weights.store_slice(slot);
                    } else {
                        slot.copy_from_slice(&weights.as_slice()[..slot.len()]);
                    }
                }
            }
        }
    }
}
