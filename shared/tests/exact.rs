//! The maths, the samplers and the painting of substrates: near the true values, and the same bits
//! on every path.

use fearless_simd::prelude::*;
use neatris_shared::cppn::{Cppn, CppnNeuron, Function};
use neatris_shared::generated::Generated;
use neatris_shared::substrate::{Sheet, Substrate};
use neatris_shared::{Random, Seed, dispatch, maths, simd};

fn all_functions<S: Simd>(simd: S, x: f32) -> [f32; 5] {
    let x = S::f32s::splat(simd, x);
    let unit = maths::tanh_of_unit(maths::clamp(x, -1.0, 1.0));
    [maths::tanh(x), unit, maths::sigmoid(x), maths::gaussian::<S>(x), maths::sine::<S>(x)]
        .map(|value| value[0])
}

fn true_value(function: Function, x: f64) -> f64 {
    match function {
        Function::Sigmoid => 1.0 / (1.0 + (-x).exp()),
        Function::Gaussian => (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt(),
        Function::Sine => x.sin(),
        Function::Sawtooth => x - x.floor(),
        Function::Abs => x.abs().min(1.0),
        Function::Ramp => x.clamp(0.0, 1.0),
        Function::Triangle => 2.0 * (x - x.round()).abs(),
        Function::Tanh => x.tanh(),
        Function::DoubleSawtooth => 2.0 * (x - x.floor()),
        Function::Square => {
            if x - x.floor() < 0.5 {
                1.0
            } else {
                -1.0
            }
        }
    }
}

#[test]
fn functions_are_within_their_stated_errors() {
    for step in -40_000..=40_000 {
        let x = step as f32 / 1_000.0;
        let found: Vec<_> = simd::available()
            .into_iter()
            .map(|(_, level)| dispatch!(level, simd => all_functions(simd, x)))
            .collect();
        assert!(
            found.iter().all(|values| values.map(f32::to_bits) == found[0].map(f32::to_bits)),
            "at {x}"
        );
        let x = f64::from(x);
        let [sigmoid, gaussian, sine] =
            [Function::Sigmoid, Function::Gaussian, Function::Sine].map(|f| true_value(f, x));
        let expected = [
            (x.tanh(), 2e-5),
            (x.clamp(-1.0, 1.0).tanh(), 4e-6),
            (sigmoid, 1e-5),
            (gaussian, 1e-6),
            (sine, 1e-5),
        ];
        for (index, (value, (truth, error))) in found[0].into_iter().zip(expected).enumerate() {
            assert!(
                (f64::from(value) - truth).abs() <= error,
                "function {index} at {x}: {value}, not {truth}"
            );
        }
    }
}

#[test]
fn the_samplers_are_pinned() {
    let seed = Seed(1).named("runs").numbered(2);
    let mut random = seed.random();
    let drawn = format!("{} {} {} {}", seed.0, random.below(1_000), random.unit(), random.normal());
    assert_eq!(drawn, "16380718344314870161 465 0.12608362248293747 -1.4527065959539125");
}

#[test]
fn normals_have_the_right_moments() {
    let mut random = Seed(0).random();
    let draws: Vec<_> = (0..200_000).map(|_| random.normal()).collect();
    for (power, expected, margin) in [(1, 0.0, 0.01), (2, 1.0, 0.015), (4, 3.0, 0.1)] {
        let moment = draws.iter().map(|draw| draw.powi(power)).sum::<f64>() / draws.len() as f64;
        assert!((moment - expected).abs() < margin, "moment {power} is {moment}");
    }
}

fn random_cppn(random: &mut Random, outputs: usize, functions: &[Function]) -> Cppn {
    let nodes = (5 + outputs + random.below(6)) as u32;
    let mut neuron = |node| {
        let sources: Vec<_> = (0..node).filter(|_| random.chance(0.5)).collect();
        let weights = sources.iter().map(|_| random.signed_unit() as f32).collect();
        CppnNeuron { function: random.pick(functions), sources, weights }
    };
    Cppn {
        neurons: (5..nodes).map(&mut neuron).collect(),
        outputs: (nodes - outputs as u32..nodes).rev().collect(),
    }
}

fn query(cppn: &Cppn, output: usize, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) -> f64 {
    let mut nodes = vec![x1, y1, x2, y2, 1.0];
    for CppnNeuron { function, sources, weights } in &cppn.neurons {
        let sum = sources
            .iter()
            .zip(weights)
            .map(|(&source, &weight)| nodes[source as usize] * f64::from(weight))
            .sum();
        nodes.push(true_value(*function, sum));
    }
    nodes[cppn.outputs[output] as usize]
}

fn places(Sheet { width, height }: Sheet) -> Vec<[f64; 2]> {
    let spread = |index: u32, count: u32, low: f64| {
        if count == 1 { 0.0 } else { low + (1.0 - low) * f64::from(index) / f64::from(count - 1) }
    };
    (0..height)
        .rev()
        .flat_map(|y| (0..width).map(move |x| [spread(x, width, -1.0), spread(y, height, 0.0)]))
        .collect()
}

/// Jumps would magnify rounding, so the functions that have them are tested apart.
const SMOOTH: [Function; 7] = [
    Function::Sigmoid,
    Function::Gaussian,
    Function::Sine,
    Function::Abs,
    Function::Ramp,
    Function::Triangle,
    Function::Tanh,
];

fn substrate() -> Substrate {
    let screen = Sheet { width: 4, height: 5 };
    let inputs = [screen, screen, Sheet::POINT, Sheet::line(9)];
    Substrate {
        threshold: 0.2,
        ..Substrate::dense(&inputs, Sheet { width: 7, height: 11 }, [2, 1])
    }
}

#[test]
fn a_substrate_is_painted_as_one_query_at_a_time_would_paint_it() {
    for seed in 0..10 {
        let substrate = substrate();
        let cppn = random_cppn(&mut Seed(seed).random(), substrate.cppn_outputs(), &SMOOTH);
        let network = Generated { cppn: cppn.clone(), substrate: substrate.clone() }
            .expand(simd::chosen().unwrap().1);
        network.check().unwrap();
        for (index, layer) in network.layers.iter().enumerate() {
            let sheet = substrate.input_sheets + index as u32;
            let targets = places(substrate.sheet(sheet));
            let mut expected = Vec::new();
            for (output, connection) in
                substrate.connections.iter().enumerate().filter(|(_, c)| c.to == sheet)
            {
                for source in places(substrate.sheet(connection.from)) {
                    let values = targets.iter().map(|&target| query(&cppn, output, source, target));
                    expected.extend(values.map(|value| {
                        if value.abs() <= 0.2 { 0.0 } else { value - 0.2 * value.signum() }
                    }));
                }
            }
            expected.extend(targets.iter().map(|&target| {
                query(&cppn, substrate.connections.len() + index, [0.0; 2], target)
            }));
            let found = [&layer.weights[..], &layer.biases].concat();
            assert_eq!(found.len(), expected.len());
            assert!(
                found.iter().zip(expected).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-4),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_convolutional_neuron_sees_its_own_window_at_offsets_and_leo_gates_its_links() {
    let screen = Sheet { width: 10, height: 20 };
    let substrate = Substrate { leo: true, ..Substrate::convolutional(&[screen; 2], [1, 1]) };
    assert_eq!((substrate.weights(), substrate.cppn_outputs()), (144 * 18 + 400 + 144, 5 + 2 + 5));
    let mut gated = 0;
    for seed in 0..10 {
        let cppn = random_cppn(&mut Seed(seed).random(), 12, &SMOOTH);
        let network = Generated { cppn: cppn.clone(), substrate: substrate.clone() }
            .expand(simd::chosen().unwrap().1);
        network.check().unwrap();
        for (neuron, target) in places(Sheet { width: 8, height: 18 }).into_iter().enumerate() {
            let layer = &network.layers[neuron];
            assert_eq!(layer.sources.len(), 18);
            for (source, weight) in layer.rows() {
                let plane = source / 200;
                let row = source % 200 / 10;
                let column = source % 10;
                let offset =
                    [column as f64 - (neuron % 8 + 1) as f64, (neuron / 8 + 1) as f64 - row as f64];
                assert!(offset.iter().all(|offset| offset.abs() <= 1.0));
                let partner = query(&cppn, 7 + plane, offset, target);
                let expected =
                    if partner > 0.0 { query(&cppn, plane, offset, target) } else { 0.0 };
                gated += usize::from(partner < 0.0);
                assert!(
                    partner.abs() < 1e-4 || (f64::from(weight[0]) - expected).abs() < 1e-4,
                    "seed {seed}"
                );
            }
        }
    }
    assert!(gated > 0);
}

#[test]
fn deeper_convolutions_shrink_and_keep_the_inputs_from_the_output() {
    let substrate = Substrate::convolutional(&[Sheet { width: 10, height: 20 }; 2], [4, 4]);
    substrate.check().unwrap();
    assert_eq!(substrate.sheets[14..18], [Sheet { width: 2, height: 12 }; 4]);
    let into_output = substrate.connections.iter().filter(|connection| connection.to == 18);
    assert!(into_output.map(|connection| connection.from).eq(14..18));
}

#[test]
fn the_waves_that_jump_have_a_period_of_one() {
    let points = [-1.25, -0.5, 0.0, 0.25, 0.5, 1.75].map(|x| [x, 0.0, 0.0, 0.0]);
    for function in [Function::Sawtooth, Function::DoubleSawtooth, Function::Square] {
        let neurons = vec![CppnNeuron { function, sources: vec![0], weights: vec![1.0] }];
        let values =
            Cppn { neurons, outputs: vec![5] }.query(simd::chosen().unwrap().1, 0, &points);
        assert_eq!(values, points.map(|[x, ..]| true_value(function, x.into()) as f32));
    }
}

#[test]
fn every_path_paints_the_same_bits() {
    for seed in 0..30 {
        let cppn =
            random_cppn(&mut Seed(seed).random(), substrate().cppn_outputs(), &Function::ALL);
        let generated = Generated { cppn, substrate: substrate() };
        let texts: Vec<_> = simd::available()
            .into_iter()
            .map(|(_, level)| serde_json::to_string(&generated.expand(level)).unwrap())
            .collect();
        assert!(texts.iter().all(|text| *text == texts[0]), "seed {seed}");
    }
}
