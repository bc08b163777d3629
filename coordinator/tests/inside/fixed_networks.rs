//! Substrates and kernels, and the direct genomes over them.

use std::collections::HashMap;
use std::sync::Arc;

use neatris::evolution::{Heritable, Individual, Population, Weights, relatives};
use neatris::learning::{Generation, Step};
use neatris::study::{Settings, Study};
use neatris_shared::kernels::{Cell, Kernels, STRIPS};
use neatris_shared::{Layer, Phenotype, Seed, simd};

use crate::evolution::{assert_rate, breeding, drift, encoding};

fn settings(lines: &str) -> Settings {
    let text =
        format!("encoding = 'hybrid'\ninputs = 'raw'\npopulation = 6\n[conditions.one]\n{lines}");
    Study::parse("a test", &text, &[]).unwrap().conditions.remove(0).settings
}

fn kernels(lines: &str, weight: impl FnMut(usize) -> f32) -> Box<Kernels> {
    let encoding = encoding(&settings(&format!("substrate = 'kernels'\n{lines}")));
    let weights = Weights((0..encoding.direct_weights().unwrap()).map(weight).collect());
    let Phenotype::Kernels(kernels) =
        encoding.player(&Individual::Weights(Arc::new(weights))).phenotype
    else {
        panic!()
    };
    kernels
}

/// By column from the left wall, and by row from the floor's padding.
type Screen = [[Cell; 22]; 12];

fn screen(seed: u64) -> Screen {
    let mut random = Seed(seed).random();
    std::array::from_fn(|x| {
        let height = random.below(8);
        std::array::from_fn(|y| match y {
            _ if x % 11 == 0 || y == 0 || y == height => 1,
            _ if y > height => 0,
            _ => random.pick(&[1, 1, -1]),
        })
    })
}

fn rating(kernels: &Kernels, screen: &Screen) -> f64 {
    let strip =
        |x: usize, y: usize| STRIPS.iter().position(|strip| *strip == screen[x][y..y + 3]).unwrap();
    let value = |(x, y): (usize, usize)| {
        let window = 144 * strip(x, y) + 12 * strip(x + 1, y) + strip(x + 2, y);
        let by_row =
            [kernels.holes[y], 0.0, kernels.blocks[y]][(screen[x + 1][y + 1] + 1) as usize];
        f64::from(kernels.tables[kernels.columns[x] as usize][window] + by_row)
    };
    (0..10).flat_map(|x| (0..20).map(move |y| (x, y))).map(value).sum()
}

#[test]
fn the_switch_to_weights_changes_no_network() {
    let level = simd::chosen().unwrap().1;
    for shape in [
        "inputs = 'features'",
        "hidden_depth = 0",
        "substrate = 'convolutional'\nhidden_depth = 2\nexpression = 'leo'",
        "substrate = 'kernels'\nkernel_neurons = 3\nown_columns = true",
    ] {
        let settings = settings(shape);
        let encoding = encoding(&settings);
        for cppn in drift(&settings, 10, |_| ()).individuals() {
            let [before, after] = [Individual::Weights(encoding.weights(&cppn)), cppn]
                .map(|one| encoding.player(&one).phenotype);
            before.check().unwrap();
            assert!(before.expanded(level) == after.expanded(level), "{shape}");
        }
    }
}

#[test]
fn substrates_have_the_weights_that_they_should() {
    let window = "sheets = [{ name = 'near', from = ['Blocks'], window = 2 }, { name = 'out', from = ['near', 'holes'] }]";
    let kernels = "substrate = 'kernels'\nheight_terms = 0";
    for (shape, weights) in [
        ("", 80_600 + 201),
        ("hidden_depth = 2", 120_600 + 401),
        ("hidden_depth = 0\ninputs = 'thiery'", 9 + 1),
        ("substrate = 'convolutional'\nhidden_width = 4", 576 * 18 + 400 + 576 + 577),
        (window, 171 * 4 + 171 + 200 + 172),
        // Six pairs of cells can lie one above the other.
        (&format!("{kernels}\nmirror = false"), 6 * 6),
        (kernels, 6 * 7 / 2),
        (&format!("{kernels}\npatterns = ['3x3']\nkernel_neurons = 2"), 12 * 78 + 40),
        (&format!("{kernels}\npatterns = ['2x1']\nown_columns = true"), 3 + 4 * 9 + 6),
    ] {
        assert_eq!(encoding(&settings(shape)).direct_weights(), Some(weights), "{shape}");
    }
}

#[test]
fn each_weight_of_a_pattern_counts_one_pattern_once_in_every_place() {
    for (width, height) in [(1, 1), (2, 1), (3, 1), (1, 3), (2, 2)] {
        let screen = screen(width as u64);
        let mut counts = HashMap::new();
        for (x, y) in (usize::from(width == 1)..11 - usize::from(width == 3))
            .flat_map(|x| (0..20).map(move |y| (x, y)))
        {
            let y = y + usize::from(height == 1);
            let pattern: Vec<_> =
                screen[x..x + width].iter().map(|column| &column[y..y + height]).collect();
            *counts.entry(pattern).or_insert(0) += 1;
        }
        let lines = format!("patterns = ['{width}x{height}']\nmirror = false\nheight_terms = 0");
        let alone =
            |weight| rating(&kernels(&lines, |place| f32::from(place == weight)), &screen) as u32;
        let mut found: Vec<_> = (0..36).map(alone).filter(|&count| count > 0).collect();
        let mut expected: Vec<_> = counts.into_values().collect();
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected, "{width}x{height}");
    }
}

#[test]
fn a_kernel_neuron_is_a_tanh_on_each_window_and_height_is_a_polynomial() {
    let mut random = Seed(1).random();
    let weights: Vec<_> = (0..24).map(|_| random.signed_unit()).collect();
    let (terms, neuron, screen) = (&weights[..4], &weights[4..], screen(2));
    let value = |(x, y): (usize, usize)| {
        let input = |cell: usize| {
            let value = screen[x + cell / 3][y + cell % 3];
            f64::from(value) * neuron[cell + if value < 0 { 9 } else { 0 }]
        };
        let (centre, share) = (screen[x + 1][y + 1], y as f64 / 10.0);
        let terms = &terms[usize::from(centre < 0)..];
        neuron[19] * (neuron[18] + (0..9).map(input).sum::<f64>()).tanh()
            + f64::from(centre.abs()) * (terms[0] * share + terms[2] * share * share)
    };
    let expected: f64 = (0..10).flat_map(|x| (0..20).map(move |y| (x, y))).map(value).sum();
    let kernels =
        kernels("patterns = []\nkernel_neurons = 1\nmirror = false\nheight_terms = 2", |place| {
            weights[place] as f32
        });
    assert!((rating(&kernels, &screen) - expected).abs() < 0.01);
}

#[test]
fn mirrored_kernels_rate_a_board_and_its_image_alike() {
    for (mirror, own_columns) in [(true, false), (true, true), (false, false)] {
        let lines = format!(
            "patterns = ['1x2', '2x2', '3x3']\nkernel_neurons = 2\nmirror = {mirror}\nown_columns = {own_columns}"
        );
        let mut random = Seed(1).random();
        let kernels = kernels(&lines, |_| random.signed_unit() as f32);
        for screen in (0..5).map(screen) {
            let image = std::array::from_fn(|x| screen[11 - x]);
            assert_eq!((rating(&kernels, &screen) - rating(&kernels, &image)).abs() < 1e-3, mirror);
        }
    }
}

#[test]
fn cma_es_starts_around_a_linear_player_with_hidden_neurons_that_are_not_saturated() {
    let settings =
        settings("encoding = 'direct'\noptimiser = 'cmaes'\ninputs = 'thiery'\npopulation = 100");
    let encoding = encoding(&settings);
    let dt10 = neatris::players::open("dt10".as_ref()).unwrap();
    let method = Arc::new(settings.method().unwrap());
    let search = method.first(Some(&dt10.individual(&encoding).unwrap()), Seed(1));
    let layers = |phenotype| match phenotype {
        Phenotype::Listed(network) => network.layers,
        _ => panic!(),
    };
    let Step::Play(_, jobs) = Generation::begin(method, &*search, 0, Seed(2)) else { panic!() };
    let networks: Vec<_> = jobs.iter().map(|job| layers(job.player.phenotype.clone())).collect();
    assert!(networks[0][1].links_into(0).eq(layers(dt10.network)[0].links_into(0)));

    let usual = [2.5, 0.0, 30.0, 14.0, 2.0, 4.0, 2.0, 2.0, 4.0];
    let sum = |hidden: &Layer, neuron: usize| {
        hidden.biases[neuron]
            + hidden.links_into(neuron).map(|(input, weight)| weight * usual[input]).sum::<f32>()
    };
    let sums = networks[1..].iter().flat_map(|layers| (0..9).map(|neuron| sum(&layers[0], neuron)));
    assert!(sums.filter(|sum| (0.05..2.0).contains(&sum.abs())).count() > 700);
}

#[test]
fn direct_genomes_swap_and_mutate_at_their_stated_rates() {
    let (mut zeros, mut ones) = (Weights(vec![0.0; 20_000]), Weights(vec![1.0; 20_000]));
    let random = &mut Seed(1).random();
    zeros.cross(&mut ones, 0.3, random);
    assert!(zeros.0.iter().zip(&ones.0).all(|(a, b)| a + b == 1.0));
    assert_rate("swap", zeros.0.iter().filter(|&&weight| weight == 1.0).count(), 20_000, 0.3);
    ones.mutate(&breeding(&settings("")), random, &mut 0);
    assert_rate(
        "weight",
        ones.0.iter().filter(|weight| weight.fract() != 0.0).count(),
        20_000,
        0.05,
    );
}

#[test]
fn direct_genomes_come_back_whole_from_a_checkpoint_that_stores_what_they_share_once() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Saved(#[serde(with = "relatives")] Population<Weights>);

    let settings = settings("substrate = 'kernels'\npatterns = []\nkernel_neurons = 5");
    let breeding = &breeding(&settings);
    let strangers = Population::random(300, breeding, &encoding(&settings), Seed(1).random());
    let relatives = Population::around(&*strangers.members[0], 0, 300, breeding, Seed(2).random());
    let sizes = [strangers, relatives].map(Saved).map(|saved| {
        let bytes = postcard::to_vec(&saved).unwrap();
        assert_eq!(postcard::from_bytes::<Saved>(&bytes).unwrap(), saved);
        bytes.len()
    });
    assert!(sizes[1] < sizes[0] / 5, "{sizes:?}");
}
