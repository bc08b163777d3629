//! Compositional pattern-producing networks, compiled to straight-line code.

use anyhow::{Result, ensure};
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::maths;
use crate::network::{MAX_WEIGHT, check_size, in_range};

/// x₁, y₁, x₂, y₂ and a constant 1.
pub const INPUTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Function {
    Sigmoid,
    Gaussian,
    Sine,
    Sawtooth,
    Abs,
    Ramp,
}

impl Function {
    /// In the order of the protocol's numbers.
    pub const ALL: [Self; 6] =
        [Self::Sigmoid, Self::Gaussian, Self::Sine, Self::Sawtooth, Self::Abs, Self::Ramp];

    #[inline(always)]
    fn apply<S: Simd>(self, tile: &mut Tile<S>) {
        macro_rules! each {
            ($x:ident => $value:expr) => {
                for slot in tile {
                    let $x = *slot;
                    *slot = $value;
                }
            };
        }
        match self {
            Self::Sigmoid => each!(x => maths::sigmoid::<S>(x)),
            Self::Gaussian => each!(x => maths::gaussian::<S>(x)),
            Self::Sine => each!(x => maths::sine::<S>(x)),
            Self::Sawtooth => each!(x => x - x.floor()),
            Self::Abs => each!(x => x.abs().min(1.0)),
            // CPUs disagree on the larger of −0 and 0; adding 0 makes it 0.
            Self::Ramp => each!(x => maths::clamp(x, 0.0, 1.0) + 0.0),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Neuron {
    pub function: Function,
    /// Earlier nodes: the five inputs come first, then the neurons.
    pub sources: Vec<u32>,
    pub weights: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cppn {
    pub neurons: Vec<Neuron>,
    /// The node of each output.
    pub outputs: Vec<u32>,
}

/// Vectors evaluated side by side, to hide each one's latency.
pub(crate) const TILE: usize = 4;
pub(crate) type Tile<S> = [<S as Simd>::f32s; TILE];

impl Cppn {
    pub(crate) fn nodes(&self) -> usize {
        INPUTS + self.neurons.len()
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_size(self.nodes(), self.neurons.iter().map(|neuron| neuron.weights.len()).sum())?;
        for (index, Neuron { sources, weights, .. }) in self.neurons.iter().enumerate() {
            ensure!(
                sources.iter().all(|&source| (source as usize) < INPUTS + index),
                "`neurons[{index}].sources` must be earlier nodes"
            );
            ensure!(
                sources.len() == weights.len() && in_range(weights),
                "`neurons[{index}].weights` must be one per source, within ±{MAX_WEIGHT}"
            );
        }
        let exists = |&node: &u32| (node as usize) < self.nodes();
        ensure!(self.outputs.iter().all(exists), "`outputs` names a node that does not exist");
        Ok(())
    }

    /// The neurons that these outputs depend on, as (node, neuron) in running order.
    pub(crate) fn program(&self, outputs: &[usize]) -> Vec<(usize, &Neuron)> {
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
pub(crate) fn run<S: Simd>(simd: S, program: &[(usize, &Neuron)], nodes: &mut [Tile<S>]) {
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
