//! Compositional pattern-producing networks, compiled to straight-line code.

use anyhow::{Result, ensure};
use fearless_simd::{Level, prelude::*};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use crate::maths;
use crate::network::{MAX_WEIGHT, check_size, within};

/// x₁, y₁, x₂, y₂ and a constant 1.
pub const INPUTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    Sigmoid,
    Gaussian,
    Sine,
    Sawtooth,
    Abs,
    Ramp,
    Triangle,
    Square,
    Tanh,
    DoubleSawtooth,
}

impl Function {
    /// In the order of the protocol's numbers.
    pub const ALL: [Self; 10] = [
        Self::Sigmoid,
        Self::Gaussian,
        Self::Sine,
        Self::Sawtooth,
        Self::Abs,
        Self::Ramp,
        Self::Triangle,
        Self::Square,
        Self::Tanh,
        Self::DoubleSawtooth,
    ];
    /// Those of the 2017 paper.
    pub const PAPER: &[Self] = Self::ALL.split_at(6).0;

    #[inline(always)]
    fn apply<S: Simd>(self, tile: &mut CppnTile<S>) {
        macro_rules! each {
            ($x:ident => $value:expr) => {
                for slot in tile {
                    let $x = *slot;
                    *slot = $value;
                }
            };
        }
        match self {
            Self::Sigmoid => each!(x => maths::sigmoid(x)),
            Self::Gaussian => each!(x => maths::gaussian::<S>(x)),
            Self::Sine => each!(x => maths::sine::<S>(x)),
            Self::Sawtooth => each!(x => x - x.floor()),
            Self::Abs => each!(x => x.abs().min(1.0)),
            // CPUs disagree on the larger of −0 and 0; adding 0 makes it 0.
            Self::Ramp => each!(x => maths::clamp(x, 0.0, 1.0) + 0.0),
            Self::Triangle => each!(x => (x - x.round_ties_even()).abs() * 2.0),
            Self::Square => each!(x => {
                let one = S::f32s::splat(x.token(), 1.0);
                (x - x.floor()).simd_lt(0.5).select(one, -one)
            }),
            Self::Tanh => each!(x => maths::tanh(x)),
            Self::DoubleSawtooth => each!(x => (x - x.floor()) * 2.0),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CppnNeuron {
    pub function: Function,
    /// Earlier nodes: the five inputs come first, then the neurons.
    pub sources: Vec<u32>,
    pub weights: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cppn {
    pub neurons: Vec<CppnNeuron>,
    /// The node of each output.
    pub outputs: Vec<u32>,
}

/// Vectors evaluated side by side, to hide each one's latency.
pub(crate) const TILE: usize = 4;
pub(crate) type CppnTile<S> = [<S as Simd>::f32s; TILE];

impl Cppn {
    pub(crate) fn nodes(&self) -> usize {
        INPUTS + self.neurons.len()
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_size(self.nodes(), self.neurons.iter().map(|neuron| neuron.weights.len()).sum())?;
        for (index, CppnNeuron { sources, weights, .. }) in self.neurons.iter().enumerate() {
            ensure!(
                sources.iter().all(|&source| (source as usize) < INPUTS + index),
                "`neurons[{index}].sources` must be earlier nodes"
            );
            ensure!(
                sources.len() == weights.len() && within(weights, MAX_WEIGHT),
                "`neurons[{index}].weights` must be one per source, within ±{MAX_WEIGHT}"
            );
        }
        let exists = |&node: &u32| (node as usize) < self.nodes();
        ensure!(self.outputs.iter().all(exists), "`outputs` names a node that does not exist");
        Ok(())
    }

    /// One output's value at each (x₁, y₁, x₂, y₂).
    pub fn query(&self, level: Level, output: usize, points: &[[f32; 4]]) -> Vec<f32> {
        crate::dispatch!(level, simd => self.query_tiles(simd, output, points))
    }

    #[simd]
    fn query_tiles<S: Simd>(&self, simd: S, output: usize, points: &[[f32; 4]]) -> Vec<f32> {
        let lanes = S::f32s::LEN;
        let program = self.program(&[output]);
        let mut nodes = vec![[S::f32s::splat(simd, 1.0); TILE]; self.nodes()];
        let mut values = Vec::with_capacity(points.len());
        for points in points.chunks(TILE * lanes) {
            for (slot, point) in points.iter().enumerate() {
                for (node, &coordinate) in nodes.iter_mut().zip(point) {
                    node[slot / lanes][slot % lanes] = coordinate;
                }
            }
            run(simd, &program, &mut nodes);
            let answers = &nodes[self.outputs[output] as usize];
            values.extend((0..points.len()).map(|slot| answers[slot / lanes][slot % lanes]));
        }
        values
    }

    /// The neurons that these outputs depend on, as (node, neuron) in running order.
    pub(crate) fn program(&self, outputs: &[usize]) -> Vec<(usize, &CppnNeuron)> {
        let mut needed = vec![false; self.nodes()];
        for &output in outputs {
            needed[self.outputs[output] as usize] = true;
        }
        let mut program = Vec::new();
        for (index, neuron) in self.neurons.iter().enumerate().rev() {
            if needed[INPUTS + index] {
                neuron.sources.iter().for_each(|&source| needed[source as usize] = true);
                program.push((INPUTS + index, neuron));
            }
        }
        program.reverse();
        program
    }
}

/// Runs a program on the queries in `nodes[..INPUTS]`.
#[inline(always)]
pub(crate) fn run<S: Simd>(simd: S, program: &[(usize, &CppnNeuron)], nodes: &mut [CppnTile<S>]) {
    for &(node, neuron) in program {
        let mut sums = [S::f32s::splat(simd, 0.0); TILE];
        for (&source, &weight) in neuron.sources.iter().zip(&neuron.weights) {
            let values = &nodes[source as usize];
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum = value.mul_add_precise(weight, *sum);
            }
        }
        neuron.function.apply::<S>(&mut sums);
        nodes[node] = sums;
    }
}
