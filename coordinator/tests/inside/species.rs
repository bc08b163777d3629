use std::collections::HashMap;
use std::sync::Arc;

use neatris::evolution::{Genome, NodeId, Objectives};
use neatris::learning::species::{Ecosystem, Genes, Innovations, Selection, Variation};
use neatris_shared::Seed;

use crate::evolution::{assert_rate, encoding, settings};

struct Breeder {
    selection: Selection,
    variation: Variation,
}

impl Breeder {
    fn new(lines: &str) -> Self {
        let settings = settings(lines);
        Self {
            selection: settings.get(Selection::new),
            variation: settings.get(|options| Variation::new(options, &encoding(&settings))),
        }
    }

    /// Two inputs, the constant and an output.
    fn first(&self, size: usize, seed: Seed) -> Ecosystem {
        Ecosystem::minimal((3, 1), size, &self.variation, seed.random())
    }

    fn breed(
        &self,
        ecosystem: &mut Ecosystem,
        fitness: impl Fn(&Genes) -> f64,
        seed: Seed,
    ) -> usize {
        let objectives: Vec<Objectives> =
            ecosystem.members.iter().map(|genes| vec![fitness(genes)]).collect();
        ecosystem.breed(&objectives, &self.selection, &self.variation, seed.random())
    }
}

/// With the steepened sigmoid of 2002.
fn value(genome: &Genome, node: NodeId, inputs: [f64; 3]) -> f64 {
    inputs.get(node as usize).copied().unwrap_or_else(|| {
        let links = genome.links_into(node).iter();
        let sum: f64 =
            links.map(|link| f64::from(link.weight) * value(genome, link.from, inputs)).sum();
        1.0 / (1.0 + (-4.9 * sum).exp())
    })
}

fn xor_errors(genes: &Genes) -> [f64; 4] {
    let genome = genes.expressed();
    [[0.0, 0.0, 0.0], [0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [1.0, 1.0, 0.0]]
        .map(|[a, b, answer]| (value(&genome, 3, [a, b, 1.0]) - answer).abs())
}

/// Stanley and Miikkulainen's 100 runs all succeeded, in 32 generations on average, with 2.35
/// hidden neurons.
#[test]
fn xor_is_solved_in_about_the_published_time() {
    const RUNS: u64 = 100;
    let breeder = Breeder::new("");
    let mut generations = 0;
    let mut hidden = 0;
    for run in (0..RUNS).map(Seed) {
        let mut ecosystem = breeder.first(150, run);
        for generation in 0.. {
            assert!(generation < 300, "{run:?} found no solution");
            let solves = |genes: &&Genes| xor_errors(genes).iter().all(|&error| error < 0.5);
            if let Some(solution) = ecosystem.members.iter().find(solves) {
                generations += generation + 1;
                hidden += solution.genome.hidden().len();
                break;
            }
            let fitness = |genes: &Genes| (4.0 - xor_errors(genes).iter().sum::<f64>()).powi(2);
            breeder.breed(&mut ecosystem, fitness, run.numbered(generation));
        }
    }
    let generations = generations as f64 / RUNS as f64;
    let hidden = hidden as f64 / RUNS as f64;
    println!("{generations} generations, {hidden} hidden neurons");
    assert!((24.0..48.0).contains(&generations), "{generations} generations");
    assert!((1.0..4.0).contains(&hidden), "{hidden} hidden neurons");
}

#[test]
fn genomes_stay_sound_and_the_population_keeps_its_size() {
    for (kind, size) in [("neat", 1), ("neat", 37), ("hyperneat", 20)] {
        let breeder = Breeder::new(&format!(
            "encoding = '{kind}'\nnew_neuron_rate = 0.3\nnew_link_rate = 0.9"
        ));
        let mut ecosystem = breeder.first(size, Seed(1));
        for generation in 0..150 {
            // Every third generation, nobody scores.
            let fitness = |genes: &Genes| {
                f64::from(genes.genome.links[0].weight.abs()) * (generation % 3) as f64
            };
            breeder.breed(&mut ecosystem, fitness, Seed(generation));
            assert_eq!(ecosystem.members.len(), size);
            for genes @ Genes { genome, disabled } in &ecosystem.members {
                genome.check().unwrap();
                assert_eq!(genes.expressed().links.len() + disabled.len(), genome.links.len());
            }
        }
        assert!(ecosystem.members[0].genome.hidden().len() > 5);
    }
}

const ONLY_SPLITS: &str = "new_neuron_rate = 1\nnew_link_rate = 0\nreweigh_rate = 0";

#[test]
fn one_split_has_one_marking_within_a_generation_and_keeps_the_old_weight() {
    let breeder = Breeder::new(ONLY_SPLITS);
    let parent = breeder.first(1, Seed(1)).members.remove(0);
    let mut innovations = Innovations::from(4);
    let mut markings = HashMap::new();
    for seed in 0..50 {
        let mut child = parent.clone();
        breeder.variation.mutate(&mut child, &mut innovations, &mut Seed(seed).random());
        let [(to, from)] = child.disabled[..] else { panic!("{child:?}") };
        let id = child.genome.hidden()[0].id;
        assert_eq!(*markings.entry(from).or_insert(id), id);
        let weight = |genome: &Genome, key| {
            genome.links.iter().find(|link| link.key() == key).map(|link| link.weight)
        };
        let played = child.expressed();
        assert_eq!(weight(&played, (to, from)), None);
        assert_eq!(weight(&played, (id, from)), Some(1.0));
        assert_eq!(weight(&played, (to, id)), weight(&parent.genome, (to, from)));
    }
    assert_eq!((markings.len(), innovations.next_id), (2, 6));
}

#[test]
fn a_child_has_the_fitter_parents_shape_and_either_parents_weights() {
    const CHILDREN: usize = 4_000;
    let breeder = Breeder::new(ONLY_SPLITS);
    let [plain, mut split] = breeder.first(2, Seed(1)).members.try_into().unwrap();
    let random = &mut Seed(2).random();
    breeder.variation.mutate(&mut split, &mut Innovations::from(4), random);
    assert_eq!(plain.differences(&split).0, 2);
    for (fitter, other) in [(&plain, &split), (&split, &plain)] {
        let children: Vec<_> = (0..CHILDREN).map(|_| fitter.crossed(other, random)).collect();
        assert!(children.iter().all(|child| child.differences(fitter).0 == 0));
        let count = |test: &dyn Fn(&&Genes) -> bool| children.iter().filter(test).count();
        let from_other = count(&|child| child.genome.links[0] == other.genome.links[0]);
        assert_rate("the other's weight", from_other, CHILDREN, 0.5);
        assert_rate("disabled", count(&|child| child.disabled == split.disabled), CHILDREN, 0.75);
    }
}

/// Copies of genomes whose weights are all this, which never change.
fn clans(clans: &[(f32, usize)]) -> (Breeder, Ecosystem) {
    let breeder =
        Breeder::new("new_neuron_rate = 0\nnew_link_rate = 0\nreweigh_rate = 0\nmating_rate = 0");
    let weights: Vec<_> = clans.iter().flat_map(|&(weight, size)| vec![weight; size]).collect();
    let mut ecosystem = breeder.first(weights.len(), Seed(1));
    for (genes, weight) in ecosystem.members.iter_mut().zip(weights) {
        Arc::make_mut(&mut genes.genome).links.iter_mut().for_each(|link| link.weight = weight);
    }
    (breeder, ecosystem)
}

fn clan(genes: &Genes) -> f64 {
    genes.genome.links[0].weight.into()
}

fn size_of(ecosystem: &Ecosystem, weight: f64) -> usize {
    ecosystem.members.iter().filter(|genes| clan(genes) == weight).count()
}

#[test]
fn a_species_earns_children_by_its_mean_fitness_and_not_its_size() {
    let (breeder, mut ecosystem) = clans(&[(10.0, 90), (30.0, 10)]);
    assert_eq!(breeder.breed(&mut ecosystem, clan, Seed(1)), 2);
    assert_eq!([10.0, 30.0].map(|weight| size_of(&ecosystem, weight)), [25, 75]);

    // These are 0.4 × 7 apart, which is under 3. So only the best fifth of them all breed.
    let (breeder, mut ecosystem) = clans(&[(10.0, 80), (17.0, 20)]);
    assert_eq!(breeder.breed(&mut ecosystem, clan, Seed(1)), 1);
    assert_eq!(size_of(&ecosystem, 17.0), 100);
}

#[test]
fn a_stagnant_species_dies_out_unless_it_is_one_of_the_best_two() {
    let (breeder, mut ecosystem) = clans(&[(10.0, 20), (20.0, 20), (30.0, 20)]);
    for generation in 0..40 {
        breeder.breed(&mut ecosystem, clan, Seed(generation));
        let sizes = [10.0, 20.0, 30.0].map(|weight| size_of(&ecosystem, weight));
        let expected = if generation < 15 { [10, 20, 30] } else { [0, 24, 36] };
        assert_eq!(sizes, expected, "generation {generation}");
    }
}
