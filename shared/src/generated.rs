//! The one function that paints a CPPN's weights on a substrate.

use anyhow::{Result, ensure};
use fearless_simd::{Level, prelude::*};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use crate::Network;
use crate::cppn::{self, Cppn, CppnTile, TILE};
use crate::substrate::{Connection, PaintingHabits, Sheet, Substrate};

/// A network, as the CPPN that generates it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Generated {
    pub cppn: Cppn,
    pub substrate: Substrate,
}

/// How a CPPN's output becomes a weight.
#[derive(Clone, Copy)]
enum Expression {
    /// It moves this far toward zero.
    Threshold(f32),
    /// It stands where the output this many places later is above this.
    Partner { later: usize, above: f32 },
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
        let layers = self.substrate.neuron_sheets().flat_map(|sheet| {
            self.substrate.layers(sheet, |weights, biases| {
                crate::dispatch!(level, simd => self.paint_sheet(simd, sheet, weights, biases));
            })
        });
        Network { inputs: self.substrate.inputs() as u32, layers: layers.collect() }
    }

    fn paint_sheet<S: Simd>(
        &self,
        simd: S,
        sheet: u32,
        mut weights: &mut [f32],
        biases: &mut [f32],
    ) {
        let Self { cppn, substrate } = self;
        let PaintingHabits { one_bias, y_from_top, leo_threshold } = substrate.habits;
        let places = |sheet: Sheet| -> Vec<_> {
            sheet.cells(y_from_top).map(|cell| sheet.coordinates(cell)).collect()
        };
        let targets = places(substrate.sheet(sheet));
        let first_bias = substrate.connections.len();
        let expression = if substrate.leo {
            Expression::Partner {
                later: first_bias + substrate.bias_outputs(),
                above: if leo_threshold { substrate.threshold } else { 0.0 },
            }
        } else {
            Expression::Threshold(substrate.threshold)
        };
        let feeds = substrate.connections.iter().enumerate().filter(|(_, feed)| feed.to == sheet);
        let feeds: Vec<_> = feeds.collect();
        let shape = |feed: &Connection| (substrate.field(feed), feed.window);
        // Sheets of one shape ask the same questions, so one pass answers them all.
        for alike in feeds.chunk_by(|a, b| shape(a.1) == shape(b.1)) {
            let (field, window) = shape(alike[0].1);
            let mut sources = places(field);
            if window > 1 {
                // Within a window, y is an offset from its centre, as x is.
                sources.iter_mut().for_each(|[_, y]| *y = 2.0 * *y - 1.0);
            }
            let outputs: Vec<_> = alike.iter().map(|&(output, _)| output).collect();
            let canvas = weights.split_off_mut(..alike.len() * sources.len() * targets.len());
            let canvas = canvas.expect("there is a weight for each source and target");
            paint(simd, cppn, &outputs, [&sources, &targets], expression, canvas);
        }
        let (bias, targets) = if one_bias {
            (first_bias, substrate.sheet(sheet).cells(y_from_top).collect())
        } else {
            (first_bias + (sheet - substrate.input_sheets) as usize, targets)
        };
        paint(simd, cppn, &[bias], [&[[0.0; 2]], &targets], Expression::Threshold(0.0), biases);
    }
}

/// Fills `canvas[output][source][target]` with weights.
#[simd]
fn paint<S: Simd>(
    simd: S,
    cppn: &Cppn,
    outputs: &[usize],
    [sources, targets]: [&[[f32; 2]]; 2],
    expression: Expression,
    canvas: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let splat = |value| [S::f32s::splat(simd, value); TILE];
    // One sheet lies across the lanes, and the other's nodes are visited in turn.
    let (across, in_turn) =
        if targets.len() == 1 { (sources, targets) } else { (targets, sources) };
    // The CPPN's inputs 0 and 1 are the source's place, and 2 and 3 the target's.
    let across_input = if targets.len() == 1 { 0 } else { 2 };
    let in_turn_input = 2 - across_input;
    let mut tiles: Vec<[CppnTile<S>; 2]> =
        vec![[splat(0.0); 2]; across.len().div_ceil(TILE * lanes)];
    for (node, &place) in across.iter().enumerate() {
        for (axis, value) in tiles[node / (TILE * lanes)].iter_mut().zip(place) {
            axis[node / lanes % TILE][node % lanes] = value;
        }
    }
    let mut wanted = outputs.to_vec();
    if let Expression::Partner { later, .. } = expression {
        wanted.extend(outputs.iter().map(|output| output + later));
    }
    let program = cppn.program(&wanted);
    let mut nodes = vec![splat(1.0); cppn.nodes()];
    let area = sources.len() * targets.len();
    for (turn, &[x, y]) in in_turn.iter().enumerate() {
        nodes[in_turn_input] = splat(x);
        nodes[in_turn_input + 1] = splat(y);
        for (tile, coordinates) in tiles.iter().enumerate() {
            nodes[across_input..across_input + 2].copy_from_slice(coordinates);
            cppn::run(simd, &program, &mut nodes);
            let values = |output: usize| &nodes[cppn.outputs[output] as usize];
            let row = turn * across.len();
            let part = row + tile * TILE * lanes..row + across.len();
            for (index, &output) in outputs.iter().enumerate() {
                let slots = canvas[index * area..][part.clone()].chunks_mut(lanes);
                for (vector, (&value, slot)) in values(output).iter().zip(slots).enumerate() {
                    let weights = match expression {
                        Expression::Threshold(size) => {
                            value - crate::maths::clamp(value, -size, size)
                        }
                        Expression::Partner { later, above } => {
                            let partner = values(output + later)[vector];
                            partner.simd_gt(above).select(value, S::f32s::splat(simd, 0.0))
                        }
                    };
                    // Adding 0 turns −0 into 0.
                    let weights = weights + 0.0;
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
