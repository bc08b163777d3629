//! Starts CMA-ES as if the inputs were standardised. Otherwise, on inputs such as `thiery`'s, its
//! first step would saturate every hidden neuron.

use neatris_shared::Network;

use super::cmaes::Cmaes;

/// `typical` has each input's middle and spread, and `search` has a full covariance.
pub(super) fn prepare(search: &mut Cmaes, blank: &Network, typical: &[[f32; 2]]) {
    let size = search.mean.len();
    let (mut steps, mut first) = (vec![vec![0.0; size]; size], 0);
    for layer in &blank.layers {
        let (neurons, biases) = (layer.neurons(), first + layer.weights.len());
        let end = biases + neurons;
        // All of a hidden neuron's steps together move its sum by about one.
        let length =
            if end == size { 1.0 } else { 1.0 / (layer.sources.len() as f64 + 1.0).sqrt() };
        let is_blank = end < size && search.mean[first..end].iter().all(|&weight| weight == 0.0);
        for (weight, step) in steps.iter_mut().enumerate().take(end).skip(first) {
            let (place, neuron) = ((weight - first) / neurons, (weight - first) % neurons);
            let input = layer.sources.get(place).and_then(|&source| typical.get(source as usize));
            let [middle, spread] = input.map_or([0.0, 1.0], |input| input.map(f64::from));
            step[biases + neuron] = -length * middle / spread;
            step[weight] = length / spread;
            // With no weights in or out, a neuron has no slope to follow. So it starts on one source.
            if is_blank && place == neuron % layer.sources.len() {
                search.mean[weight] = 1.0 / spread;
                search.mean[biases + neuron] = -middle / spread;
            }
        }
        first = end;
    }
    search.aim(&steps);
}
