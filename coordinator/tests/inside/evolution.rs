use std::collections::HashMap;

use neatris::evolution::mutation::{
    Mutator, Operator, add_link, change_function, perturb_weights, split_link,
};
use neatris::evolution::{
    Breeding, Encoding, Genome, Individual, Objectives, Population, crossover,
};
use neatris::learning::training::population;
use neatris::options::Options;
use neatris::study::Settings;
use neatris_shared::{Phenotype, Seed};

/// NEAT on features with 20 parents, but for these lines.
pub fn settings(lines: &str) -> Settings {
    let mut table = toml::toml! { population = 20 };
    table.extend(lines.parse::<toml::Table>().unwrap());
    Settings::recorded(&table).unwrap()
}

pub fn encoding(settings: &Settings) -> Encoding {
    settings.get(Encoding::new).unwrap()
}

pub fn breeding(settings: &Settings) -> Breeding {
    settings.get(|options| Breeding::new(options, &encoding(settings), false))
}

fn first(settings: &Settings) -> Population {
    let size = settings.get(population);
    Population::first(size, &breeding(settings), &encoding(settings), Seed(1).random())
}

/// Selection is at random, so that genomes grow freely.
pub fn drift(
    settings: &Settings,
    generations: u64,
    mut inspect: impl FnMut(&Population),
) -> Population {
    let mut parents = first(settings);
    let mut random = Seed(2).random();
    let size = parents.members.len();
    let breeding = breeding(settings);
    for generation in 0..generations {
        let scores: Vec<Objectives> =
            (0..2 * size).map(|_| vec![random.unit(), random.unit()]).collect();
        let children = parents.breed(&scores[..size], &breeding, Seed(generation).random());
        inspect(&children);
        parents = parents.survivors(&children, &scores, &breeding);
    }
    parents
}

/// Within four standard errors.
pub fn assert_rate(what: &str, hits: usize, tries: usize, rate: f64) {
    let (measured, error) =
        (hits as f64 / tries as f64, (rate * (1.0 - rate) / tries as f64).sqrt());
    assert!((measured - rate).abs() < 4.0 * error, "{what}: {measured}, not {rate}");
}

fn mutants(
    settings: &Settings,
    genome: &Genome,
    mutation: fn(&Options) -> Operator,
) -> Vec<Genome> {
    let mutate = settings.get(mutation);
    let genes = &breeding(settings).genes;
    let mut mutator = Mutator { genes, random: &mut Seed(3).random(), next_id: &mut 1_000_000 };
    let mut mutants = vec![genome.clone(); 20_000];
    mutants.iter_mut().for_each(|mutant| mutate(mutant, &mut mutator));
    mutants
}

#[test]
fn genomes_stay_sound_through_a_long_run_of_operators() {
    for kind in ["neat", "hyperneat"] {
        let settings = settings(&format!("encoding = '{kind}'\nlink_rate = 1\nweight_sigma = 30"));
        let encoding = encoding(&settings);
        let last = drift(&settings, 800, |children| {
            assert_eq!(children.members.len(), 20);
            for genome in &children.members {
                genome.check().unwrap();
                assert!(
                    genome
                        .neurons
                        .iter()
                        .all(|neuron| neuron.function.is_some() == (kind == "hyperneat"))
                );
                encoding.player(&Individual::Graph(genome.clone())).phenotype.check().unwrap();
            }
        });
        assert!(last.members[0].hidden().len() > 40, "the genomes hardly grew");
    }
}

#[test]
fn first_genomes_link_every_input_to_every_output() {
    for (encoding, inputs, shape) in [
        ("neat", "features", (32, 1)),
        ("neat", "raw", (401, 1)),
        ("hyperneat", "features", (5, 13)),
        ("hyperneat", "raw", (5, 7)),
    ] {
        let genome =
            &first(&settings(&format!("encoding = '{encoding}'\ninputs = '{inputs}'"))).members[0];
        assert_eq!((genome.inputs, genome.outputs), shape);
        assert_eq!((genome.hidden().len(), genome.links.len()), (0, (shape.0 * shape.1) as usize));
        assert!(genome.links.iter().all(|link| link.weight.abs() <= 1.0));
    }
}

#[test]
fn mutations_happen_at_their_stated_rates() {
    let settings = settings("encoding = 'hyperneat'");
    let genome = &*drift(&settings, 40, |_| ()).members[0];
    let changed = |mutate| {
        mutants(&settings, genome, mutate)
            .into_iter()
            .filter(|mutant| mutant != genome)
            .collect::<Vec<_>>()
    };

    // One draw in six is the function that the neuron had.
    assert_rate("function", changed(change_function::new).len(), 20_000, 0.3 * 5.0 / 6.0);

    let split = changed(split_link::new);
    assert_rate("split", split.len(), 20_000, 0.2);
    assert!(
        split.iter().all(|m| (m.neurons.len(), m.links.len())
            == (genome.neurons.len() + 1, genome.links.len() + 1))
    );

    let sources = (0..genome.inputs).chain(genome.hidden().iter().map(|neuron| neuron.id));
    let pairs: Vec<_> =
        sources.flat_map(|from| genome.neurons.iter().map(move |to| (from, to.id))).collect();
    let is_open = |&&(from, to): &&(u32, u32)| {
        let mut linked = genome.clone();
        linked.add_link(neatris::evolution::Link { from, to, weight: 0.0 });
        linked != *genome && linked.check().is_ok()
    };
    let open_share = pairs.iter().filter(is_open).count() as f64 / pairs.len() as f64;
    assert_rate("link", changed(add_link::new).len(), 20_000, 0.4 * open_share);

    let perturbed = mutants(&settings, genome, perturb_weights::new);
    let steps = perturbed.iter().flat_map(|mutant| {
        mutant.links.iter().zip(&genome.links).map(|(a, b)| a.weight - b.weight)
    });
    let steps: Vec<_> = steps.filter(|&step| step != 0.0).collect();
    assert_rate("weight", steps.len(), 20_000 * genome.links.len(), 0.05);
    assert_rate(
        "steps within one deviation",
        steps.iter().filter(|step| step.abs() < 1.0).count(),
        steps.len(),
        0.6827,
    );
}

#[test]
fn crossover_swaps_half_of_the_matching_genes_and_keeps_each_topology() {
    let settings = settings("encoding = 'hyperneat'\nweight_rate = 1");
    let members = drift(&settings, 12, |_| ()).members;
    let weights = |genome: &Genome| {
        genome.links.iter().map(|link| (link.key(), link.weight)).collect::<HashMap<_, _>>()
    };
    let (mut swapped, mut matching, mut random) = (0, 0, Seed(4).random());
    for (mother, father) in members.iter().flat_map(|a| members.iter().map(move |b| (a, b))) {
        let (mut first, mut second) = (Genome::clone(mother), Genome::clone(father));
        crossover(&mut first, &mut second, 0.5, &mut random);
        assert!(
            first
                .neurons
                .iter()
                .map(|neuron| neuron.id)
                .eq(mother.neurons.iter().map(|neuron| neuron.id))
        );
        assert!(
            second
                .links
                .iter()
                .map(|link| link.key())
                .eq(father.links.iter().map(|link| link.key()))
        );
        let [mother, father, first, second] = [&**mother, father, &first, &second].map(weights);
        for (key, own) in &mother {
            match father.get(key).filter(|other| *other != own) {
                Some(other) => {
                    assert!([(*own, *other), (*other, *own)].contains(&(first[key], second[key])));
                    (swapped, matching) =
                        (swapped + usize::from(first[key] == *other), matching + 1);
                }
                None => assert_eq!(first[key], *own),
            }
        }
    }
    assert_rate("swap", swapped, matching, 0.5);
}

const WITHOUT_MUTATION: &str = "population = 3000\nsplit_rate = 0\nlink_rate = 0\nweight_rate = 0";

#[test]
fn two_thirds_of_children_are_crossed() {
    let settings = settings(WITHOUT_MUTATION);
    let parents = first(&settings);
    let children =
        parents.breed(&vec![vec![0.0; 2]; 3_000], &breeding(&settings), Seed(5).random());
    let crossed = children.members.iter().filter(|child| !parents.members.contains(child)).count();
    assert_rate("crossed", crossed, 3_000, 2.0 / 3.0);
}

#[test]
fn a_binary_tournament_picks_the_better_half_three_times_in_four() {
    let settings = settings(&format!("{WITHOUT_MUTATION}\ncrossover_rate = 0"));
    let parents = first(&settings);
    let scores: Vec<_> = (0..3_000).map(|score| vec![f64::from(score); 2]).collect();
    let children = parents.breed(&scores, &breeding(&settings), Seed(6).random());
    let from_the_better =
        children.members.iter().filter(|child| parents.members[1_500..].contains(child)).count();
    assert_rate("better", from_the_better, 3_000, 0.75);
}

#[test]
fn the_best_of_parents_and_children_survive() {
    let settings = settings("population = 2\nweight_rate = 1");
    let parents = first(&settings);
    let children = parents.breed(&vec![vec![0.0; 2]; 2], &breeding(&settings), Seed(7).random());
    let survivors = parents.survivors(
        &children,
        &[1.0, 5.0, 9.0, 2.0].map(|both| vec![both; 2]),
        &breeding(&settings),
    );
    assert_eq!(survivors.members, [children.members[0].clone(), parents.members[1].clone()]);
}

#[test]
fn a_direct_phenotype_computes_what_its_genome_does() {
    fn sum(genome: &Genome, inputs: &[f32], neuron: u32) -> f32 {
        let value = |node: u32| {
            inputs.get(node as usize).copied().unwrap_or_else(|| sum(genome, inputs, node).tanh())
        };
        genome.links_into(neuron).iter().map(|link| link.weight * value(link.from)).sum()
    }
    let settings = settings("arithmetic = 'paper'");
    for genome in drift(&settings, 150, |_| ()).members {
        let Phenotype::Listed(network) =
            encoding(&settings).player(&Individual::Graph(genome.clone())).phenotype
        else {
            panic!()
        };
        let mut nodes: Vec<f32> = (0..31).map(|input| (input as f32).sin()).collect();
        let expected = sum(&genome, &[&nodes[..], &[1f32.tanh()]].concat(), genome.inputs);
        for layer in &network.layers {
            nodes.push(
                (layer.biases[0]
                    + layer
                        .links_into(0)
                        .map(|(source, weight)| weight * nodes[source])
                        .sum::<f32>())
                .tanh(),
            );
        }
        assert!((nodes.last().unwrap() - expected.tanh()).abs() < 1e-4);
    }
}
