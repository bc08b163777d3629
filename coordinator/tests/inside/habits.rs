use neatris::evolution::pareto::{Crowding, rank};
use neatris::evolution::{Genome, Individual, Population};
use neatris::study::Study;
use neatris_shared::cppn::Function;
use neatris_shared::{Expanded, Network, simd};

use crate::evolution::{drift, encoding, settings};

fn first_cppns(lines: &str) -> Population {
    drift(&settings(&format!("encoding = 'hyperneat'\n{lines}")), 0, |_| ())
}

/// What a CPPN paints whose outputs are all tanh(`weights` · (x₁, y₁, x₂, y₂, 1)).
fn painted(lines: &str, weights: [f32; 5], input_functions: &[Function]) -> Network {
    let mut genome = Genome::clone(&first_cppns(lines).members[0]);
    genome.neurons.iter_mut().for_each(|neuron| neuron.function = Some(Function::Tanh));
    genome.links.iter_mut().for_each(|link| link.weight = weights[link.from as usize]);
    genome.input_functions = input_functions.into();
    let encoding = encoding(&settings(&format!("encoding = 'hyperneat'\n{lines}")));
    let player = encoding.player(&Individual::Graph(genome.into()));
    match player.phenotype.expanded(simd::chosen().unwrap().1) {
        Expanded::Network(network) => network.into_owned(),
        other => panic!("{other:?}"),
    }
}

fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() < 1e-4, "{found}, not {expected}");
}

#[test]
fn an_input_passes_through_its_function() {
    let functions =
        [Function::Abs, Function::Abs, Function::Sine, Function::Abs, Function::Sigmoid];
    let network = painted("", [0.0, 0.0, 0.5, 0.0, 0.25], &functions);
    let sigmoid_of_one = 1.0 / (1.0 + (-1f32).exp());
    // The first hidden neuron is at x = −1.
    assert_near(network.layers[0].biases[0], (0.5 * (-1f32).sin() + 0.25 * sigmoid_of_one).tanh());
}

#[test]
fn inputs_functions_start_at_random_and_evolve() {
    assert!(first_cppns("").members.iter().all(|genome| genome.input_functions.is_empty()));
    let lines = "encoding = 'hyperneat'\nhabits = ['input_functions']";
    let first = drift(&settings(lines), 0, |_| ()).members;
    assert!(first.iter().all(|genome| genome.input_functions.len() == 5));
    assert_ne!(first[0].input_functions, first[1].input_functions);
    for only in ["crossover_rate = 0", "function_rate = 0"] {
        let mut novelties = 0;
        drift(&settings(&format!("{lines}\n{only}")), 5, |children| {
            let is_known = |child: &Genome| {
                first.iter().any(|one| one.input_functions == child.input_functions)
            };
            novelties += children.members.iter().filter(|child| !is_known(child)).count();
        });
        assert!(novelties > 0, "{only}");
    }
}

#[test]
fn one_output_paints_every_bias_at_whole_columns_and_rows() {
    let lines = "inputs = 'raw'\nhabits = ['one_bias', 'y_from_top']";
    assert_eq!(first_cppns(lines).members[0].outputs, 5 + 5);
    let network = painted(lines, [0.0, 0.0, 0.1, 0.01, 0.25], &[]);
    // Neuron 32 is in row 3 from the top, and column 2.
    assert_near(network.layers[0].biases[32], (0.2 + 0.03 + 0.25f32).tanh());
    assert_near(network.layers[1].biases[0], 0.25f32.tanh());
}

#[test]
fn y_from_top_turns_the_substrate_upside_down() {
    for (habits, top_row) in [("[]", 1f32), ("['y_from_top']", 0.0)] {
        let lines = format!("inputs = 'raw'\nlink_threshold = 0\nhabits = {habits}");
        let network = painted(&lines, [0.0, 0.5, 0.0, 0.25, 0.0], &[]);
        assert_near(network.layers[0].weights[0], (0.75 * top_row).tanh());
    }
}

#[test]
fn leo_can_be_held_to_the_threshold() {
    for (habits, weight) in [("[]", 0.1f32.tanh()), ("['leo_threshold']", 0.0)] {
        let lines = format!("expression = 'leo'\nhabits = {habits}");
        assert_near(painted(&lines, [0.0, 0.0, 0.0, 0.0, 0.1], &[]).layers[0].weights[0], weight);
    }
}

#[test]
fn first_outputs_can_be_tanh_and_a_triangle_a_sawtooth() {
    for (habits, function) in [
        ("[]", Function::Triangle),
        ("['tanh_outputs']", Function::Tanh),
        ("['sawtooth_triangle']", Function::DoubleSawtooth),
    ] {
        let first = first_cppns(&format!("functions = ['triangle']\nhabits = {habits}"));
        assert!(first.members[0].neurons.iter().all(|neuron| neuron.function == Some(function)));
    }
}

#[test]
fn global_crowding_finds_neighbours_in_other_fronts() {
    let ranks = rank(&[[0.0, 0.0], [1.0, 2.0], [3.0, 3.0], [4.0, 8.0]], Crowding::Overall);
    let ranks: Vec<_> = ranks.iter().map(|rank| (rank.front, rank.crowding)).collect();
    assert_eq!(ranks, [(3, f64::INFINITY), (2, 1.125), (1, 1.5), (0, f64::INFINITY)]);
    let survivors = |lines| drift(&settings(lines), 3, |_| ());
    assert_ne!(survivors(""), survivors("habits = ['global_crowding']"));
}

#[test]
fn a_habit_that_changes_nothing_is_warned_of() {
    let study = "encoding = 'hyperneat'\ninputs = 'features'\n[conditions.a]\n\
                 habits = ['Y_from_top', 'losing_moves', 'leo_threshold']";
    let study = Study::parse("study", study, &[]).unwrap();
    let warning = |habit| format!("the habit `{habit}` has no effect on `a`");
    assert_eq!(study.warnings, ["y_from_top", "leo_threshold"].map(warning));
    assert!(study.conditions[0].settings.final_terms().unwrap().rules.losing_moves);
}
