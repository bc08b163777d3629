//! A network with one dense hidden layer, laid out with one neuron in each lane.
//!
//! The lanes come in chunks of 16 on every CPU, so no sum's order depends on the vector width.

use fearless_simd::{f32x16, prelude::*};
use neatris_shared::{Layer, Network, maths};

pub(super) const CHUNK: usize = 16;
/// With fewer hidden neurons than this, a graph is as fast.
const MIN_NEURONS: usize = 6;

/// Lane 0 is the output's own sum of the inputs. The other lanes are the hidden neurons that the
/// output listens to.
pub(super) struct Wide<'a, S: Simd> {
    hidden: &'a Layer,
    /// The hidden neuron in each lane after the first.
    live: Vec<usize>,
    /// The output's weight for each input.
    direct: Vec<f32>,
    pub biases: Vec<f32x16<S>>,
    /// The output's weight for each lane's tanh.
    pub outputs: Vec<f32x16<S>>,
}

impl<'a, S: Simd> Wide<'a, S> {
    pub fn new(simd: S, network: &'a Network) -> Option<Self> {
        let [hidden, output] = &network.layers[..] else { return None };
        let inputs = network.inputs as usize;
        if !hidden.sources.iter().copied().eq(0..network.inputs) {
            return None;
        }
        let (mut direct, mut live) = (vec![0.0; inputs], Vec::new());
        let (mut biases, mut outputs) = (vec![output.biases[0]], vec![0.0]);
        for (source, weight) in output.links_into(0) {
            if let Some(neuron) = source.checked_sub(inputs) {
                live.push(neuron);
                biases.push(hidden.biases[neuron]);
                outputs.push(weight);
            } else {
                direct[source] = weight;
            }
        }
        let in_chunks = |mut lanes: Vec<f32>| {
            lanes.resize(lanes.len().next_multiple_of(CHUNK), 0.0);
            lanes.chunks(CHUNK).map(|chunk| f32x16::from_slice(simd, chunk)).collect()
        };
        let (biases, outputs) = (in_chunks(biases), in_chunks(outputs));
        (live.len() >= MIN_NEURONS).then_some(Self { hidden, live, direct, biases, outputs })
    }

    pub fn chunks(&self) -> usize {
        self.biases.len()
    }

    /// Writes one input's weight for each lane that is in use.
    #[inline(always)]
    pub fn weights_from(&self, input: usize, lanes: &mut [f32]) {
        let neurons = self.hidden.neurons();
        let weights = &self.hidden.weights[input * neurons..][..neurons];
        lanes[0] = self.direct[input];
        for (lane, &neuron) in lanes[1..].iter_mut().zip(&self.live) {
            *lane = weights[neuron];
        }
    }
}

/// Adds one chunk's share of the rating to `shares`.
#[inline(always)]
pub(super) fn add_share<S: Simd>(
    shares: f32x16<S>,
    sums: f32x16<S>,
    outputs: f32x16<S>,
) -> f32x16<S> {
    maths::tanh(sums).mul_add_precise(outputs, shares)
}

/// The shares before any hidden neuron's: lane 0 of the first chunk's sums.
#[inline(always)]
pub(super) fn direct_share<S: Simd>(sums: f32x16<S>) -> f32x16<S> {
    let first_lane =
        fearless_simd::u32x16::from_fn(sums.token(), |lane| if lane == 0 { !0 } else { 0 });
    (sums.to_bits() & first_lane).bitcast()
}
