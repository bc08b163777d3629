//! Seeded boards and networks.

use std::sync::Arc;

use neatris_shared::{
    Arithmetic, Job, Layer, Movement, Network, Phenotype, Player, Random, Rules, Seed,
};
use neatris_worker::game::Board;

pub const DELLACHERIE: [f32; 9] = [-1.0, 1.0, -1.0, -1.0, -4.0, -1.0, 0.0, 0.0, 0.0];

pub fn rules(random: &mut Random) -> Rules {
    let movement = random.pick(&[Movement::Full, Movement::Full, Movement::Drop]);
    Rules { movement, height: random.pick(&[20, 20, 20, 16, 15, 10, 7, 4]), step_cap: 500_000 }
}

/// From sparse floating blocks to nearly full rows under a rough surface.
pub fn board(random: &mut Random, height: u32) -> Board {
    let (rows, density) =
        (random.below(height as usize + 1), random.pick(&[0.05, 0.2, 0.5, 0.9, 1.0]));
    let roughness = random.pick(&[1, 4, 20]);
    let tops: [usize; 10] =
        std::array::from_fn(|_| rows.saturating_sub(random.below(roughness + 1)));
    let mut row =
        |y| (0..10).map(|x| u16::from(y < tops[x] && random.chance(density)) << x).sum::<u16>();
    Board::from_rows(
        &(0..rows).map(&mut row).filter(|&row| row != 1023).collect::<Vec<_>>(),
        height,
    )
    .unwrap()
}

fn layer(random: &mut Random, sources: Vec<u32>, neurons: usize, size: f64) -> Layer {
    let mut weight =
        |_| if random.chance(0.2) { 0.0 } else { (random.signed_unit() * size) as f32 };
    let weights = (0..sources.len() * neurons).map(&mut weight).collect();
    Layer { sources, weights, biases: (0..neurons).map(weight).collect() }
}

/// As NEAT makes them.
pub fn sparse_network(random: &mut Random, inputs: u32, size: f64) -> Network {
    let nodes = inputs + random.below(12) as u32;
    let mut hidden = |node: u32| {
        let sources = (0..node).filter(|&source| {
            random.chance(if source < inputs { 3.0 / f64::from(inputs) } else { 0.3 })
        });
        let sources = sources.collect();
        layer(random, sources, 1, 1.0)
    };
    let mut layers: Vec<_> = (inputs..nodes).map(&mut hidden).collect();
    layers.push(layer(random, (0..nodes).collect(), 1, size));
    Network { inputs, layers }
}

/// As HyperNEAT makes them.
pub fn dense_network(random: &mut Random, inputs: u32, size: f64) -> Network {
    let neurons = random.pick(&[3, 10, 31, 31, 31, 70]);
    let hidden_size = random.pick(&[0.1, 1.0, 4.0]);
    let hidden = layer(random, (0..inputs).collect(), neurons, hidden_size);
    Network {
        inputs,
        layers: vec![hidden, layer(random, (0..inputs + neurons as u32).collect(), 1, size)],
    }
}

pub fn job(
    inputs: &str,
    arithmetic: Arithmetic,
    network: Network,
    rules: Rules,
    seeds: impl Iterator<Item = u64>,
) -> Job {
    let player =
        Player { inputs: inputs.into(), arithmetic, phenotype: Phenotype::Listed(network) };
    Job { player: Arc::new(player), rules, seeds: seeds.map(Seed).collect() }
}
