//! Seeded boards and networks.

use std::sync::Arc;

use neatris_shared::game::Board;
use neatris_shared::kernels::{Kernels, WINDOWS};
use neatris_shared::substrate::{Sheet, Substrate};
use neatris_shared::{
    Arithmetic, Job, Layer, Movement, Network, Phenotype, PieceWeights, Player, Random, Rules, Seed,
};

pub const DELLACHERIE: [f32; 9] = [-1.0, 1.0, -1.0, -1.0, -4.0, -1.0, 0.0, 0.0, 0.0];

/// A network from a number of inputs and a size of weight.
pub type Maker = fn(&mut Random, u32, f64) -> Network;

pub fn rules(random: &mut Random) -> Rules {
    let movement = random.pick(&[Movement::Full, Movement::Full, Movement::Drop]);
    let height = random.pick(&[20, 20, 20, 16, 15, 10, 7, 4]);
    let piece_weights =
        random.pick(&[[1; 7], [1; 7], [0, 0, 1, 1, 0, 0, 0], [0, 3, 0, 0, 0, 0, 1]]);
    let ceiling = random.pick(&[20, 20, 20, 8]);
    let piece_weights = PieceWeights(piece_weights);
    let losing_moves = random.chance(0.2);
    Rules { movement, height, ceiling, piece_weights, losing_moves, ..Rules::default() }
}

/// From sparse floating blocks to nearly full rows under a rough surface.
pub fn board(random: &mut Random, height: u32) -> Board {
    let rows = random.below(height as usize + 1);
    let density = random.pick(&[0.05, 0.2, 0.5, 0.9, 1.0]);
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
    Layer::new(sources, weights, (0..neurons).map(weight).collect())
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

/// Convolutional, deep, wide, or with windows and connections that skip a level.
pub fn substrate_network(random: &mut Random, _: u32, size: f64) -> Network {
    let screens = [Sheet { width: 10, height: 20 }; 2];
    let mut mixed = Substrate::of_inputs(&screens);
    mixed.add(screens[0].windows(4), 0..1, 4);
    mixed.add(Sheet::line(20), 1..3, 0);
    mixed.add(Sheet::POINT, 0..4, 0);
    let substrates = [
        Substrate::convolutional(&screens, [1, 1]),
        Substrate::convolutional(&screens, [1, 3]),
        Substrate::convolutional(&screens, [3, 2]),
        Substrate::dense(&screens, Sheet::line(21), [2, 1]),
        Substrate::dense(&screens, Sheet::line(9), [1, 2]),
        mixed,
    ];
    let mut network = substrates[random.below(substrates.len())].blank();
    let hidden_size = random.pick(&[0.1, 1.0]);
    let absent = random.pick(&[0.0, 0.0, 0.9]);
    let last = network.layers.len() - 1;
    for (index, old) in network.layers.iter_mut().enumerate() {
        *old = layer(
            random,
            old.sources.clone(),
            old.neurons(),
            if index == last { size } else { hidden_size },
        );
        old.weights.iter_mut().filter(|_| random.chance(absent)).for_each(|weight| *weight = 0.0);
    }
    network
}

/// With `care`, they prefer low blocks and few holes.
pub fn kernels(random: &mut Random, care: f32) -> Kernels {
    let count = random.pick(&[1, 2, 10]);
    let mut table = |_| (0..WINDOWS).map(|_| random.signed_unit() as f32).collect();
    Kernels {
        tables: (0..count).map(&mut table).collect(),
        columns: std::array::from_fn(|_| random.below(count) as u32),
        blocks: std::array::from_fn(|y| random.signed_unit() as f32 - care * y as f32),
        holes: std::array::from_fn(|_| random.signed_unit() as f32 - 8.0 * care),
    }
}

pub fn job(
    inputs: &str,
    arithmetic: Arithmetic,
    network: Network,
    rules: Rules,
    seeds: impl Iterator<Item = u64>,
) -> Job {
    job_for(player(inputs, arithmetic, network), rules, seeds)
}

pub fn player(inputs: &str, arithmetic: Arithmetic, network: Network) -> Player {
    Player { inputs: inputs.into(), arithmetic, phenotype: Phenotype::Listed(network) }
}

pub fn job_for(player: Player, rules: Rules, seeds: impl Iterator<Item = u64>) -> Job {
    Job::games(Arc::new(player), rules, seeds.map(Seed))
}

/// Random weights lose at once, so half the networks are nudged toward low stacks without holes.
pub fn nudge(network: &mut Network, set: &str, size: f32) {
    let output = network.layers.last_mut().unwrap();
    let links = output.sources.iter().map(|&source| source as usize).zip(&mut output.weights);
    for (input, weight) in links.filter(|&(source, _)| source < network.inputs as usize) {
        *weight += size
            * match set {
                "features" => {
                    if input < 10 {
                        -6.0
                    } else {
                        -8.0
                    }
                }
                "raw" => {
                    if input < 200 {
                        (input / 10) as f32 / 2.0 - 10.0
                    } else {
                        15.0
                    }
                }
                _ => 4.0 * DELLACHERIE[input],
            };
    }
}
