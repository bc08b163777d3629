//! Shared kernels: which weight goes where in the tables that a worker looks up.
//!
//! The weights come in this order: those for height, then each pattern's, then the neurons'.

use std::collections::HashMap;
use std::ops::Range;

use fearless_simd::Level;
use neatris_shared::cppn::Cppn;
use neatris_shared::kernels::{Cell, Kernels, ROWS, STRIPS, WALL, WINDOWS, strips};
use neatris_shared::maths;
use neatris_shared::rules::WIDTH;

use crate::study::{Settings, Size};

/// A weight for each cell of a window in both planes, a bias, and the weight into the sum.
const NEURON_WEIGHTS: usize = 2 * 9 + 2;

#[derive(Debug)]
pub(super) struct KernelPlan {
    height_terms: usize,
    pub neurons: usize,
    mirror: bool,
    columns: [u32; WIDTH],
    /// Each table is a sum of terms. A term names a weight for every window.
    terms: Vec<Vec<Vec<u32>>>,
    /// In the order of the weights.
    outputs: Vec<Output>,
}

/// Weights that one output of a CPPN paints, and where it is asked for each.
#[derive(Debug)]
struct Output {
    name: String,
    points: Vec<[f32; 4]>,
}

impl KernelPlan {
    pub fn new(settings: &Settings) -> Self {
        // The last column also counts the patterns that end in the wall, so it always has a table.
        let table =
            |x: usize| if settings.own_columns { x as u32 } else { u32::from(x == WIDTH - 1) };
        let columns = std::array::from_fn(table);
        let mut plan = Self {
            height_terms: settings.height_terms,
            neurons: settings.kernel_neurons,
            mirror: settings.mirror,
            columns,
            terms: vec![Vec::new(); columns[WIDTH - 1] as usize + 1],
            outputs: Vec::new(),
        };
        let powers = (1..=plan.height_terms)
            .flat_map(|power| [1.0, -1.0].map(|plane| [plane, 0.0, 0.0, power as f32]));
        plan.add_output("height", powers.collect());
        settings.patterns.iter().for_each(|&size| plan.add_pattern(size, settings.own_columns));
        for neuron in 0..plan.neurons {
            let place = spread(neuron, plan.neurons);
            let cells = |plane| {
                (0..9).map(move |cell| [spread(cell / 3, 3), spread(cell % 3, 3), place, plane])
            };
            plan.add_output("window to neuron", cells(1.0).chain(cells(-1.0)).collect());
            plan.add_output("neuron's bias", vec![[0.0, 0.0, place, 0.0]]);
            plan.add_output("neuron to sum", vec![[0.0, 0.0, place, 0.0]]);
        }
        plan
    }

    fn add_output(&mut self, name: &str, points: Vec<[f32; 4]>) {
        if !points.is_empty() {
            self.outputs.push(Output { name: name.into(), points });
        }
    }

    /// One weight for each pattern that can occur, or for each mirrored pair. A pattern of an even
    /// size reaches left and down from a window's centre.
    fn add_pattern(&mut self, size: Size, own_columns: bool) {
        let span = |length: u32| usize::from(length == 1)..2 + usize::from(length == 3);
        let mut places: Vec<(usize, Range<usize>)> =
            (0..WIDTH).map(|x| (x, span(size.width))).collect();
        places.extend((size.width == 2).then_some((WIDTH - 1, 1..3)));
        let (first, mut points, mut known) = (self.weights(), Vec::new(), HashMap::new());
        for (place, (x, across)) in places.iter().enumerate() {
            if !own_columns && *x < WIDTH - 2 {
                continue;
            }
            let mut weight = |window| {
                let [left, middle, right] = strips(window);
                // Only a wall is ever beside an edge, so nothing else there needs a weight.
                let left = if *x == 0 { WALL } else { left };
                let right = if *x == WIDTH - 1 { WALL } else { right };
                let mut cells = [0; 3];
                for (cells, &strip) in cells.iter_mut().zip(&[left, middle, right][across.clone()])
                {
                    *cells = balanced_ternary(&STRIPS[strip][span(size.height)]);
                }
                let mut mirrored = cells;
                mirrored[..across.len()].reverse();
                let own = |place: usize| own_columns.then_some(place);
                let (key, twin) = ((own(place), cells), (own(places.len() - 1 - place), mirrored));
                let key @ (place, cells) = if self.mirror { key.min(twin) } else { key };
                *known.entry(key).or_insert_with(|| {
                    let [a, b, c] = cells.map(|cells| {
                        f32::from(cells) / f32::from(balanced_ternary(&[1; 3][span(size.height)]))
                    });
                    points.push([a, b, c, place.map_or(0.0, |place| spread(place, places.len()))]);
                    (first + points.len() - 1) as u32
                })
            };
            self.terms[self.columns[*x] as usize].push((0..WINDOWS).map(&mut weight).collect());
        }
        self.add_output(&format!("{size} patterns"), points);
    }

    pub fn weights(&self) -> usize {
        self.outputs.iter().map(|output| output.points.len()).sum()
    }

    /// All the neurons share three.
    pub fn cppn_outputs(&self) -> Vec<String> {
        let count = self.outputs.len() - 3 * self.neurons.saturating_sub(1);
        self.outputs[..count].iter().map(|output| output.name.clone()).collect()
    }

    pub fn paint(&self, level: Level, cppn: &Cppn) -> Vec<f32> {
        let own = self.outputs.len() - 3 * self.neurons;
        let numbers = (0..own).chain((own..own + 3).cycle());
        numbers
            .zip(&self.outputs)
            .flat_map(|(number, output)| cppn.query(level, number, &output.points))
            .collect()
    }

    pub fn tabulate(&self, level: Level, weights: &[f32]) -> Kernels {
        let neurons =
            self.neurons_table(level, &weights[weights.len() - self.neurons * NEURON_WEIGHTS..]);
        let table = |terms: &Vec<Vec<u32>>| {
            let mut table = neurons.clone();
            for term in terms {
                table
                    .iter_mut()
                    .zip(term)
                    .for_each(|(entry, &weight)| *entry += weights[weight as usize]);
            }
            table
        };
        // A polynomial with no constant, in the height as a share of half the board.
        let by_row = |plane: usize| {
            let terms = weights[..2 * self.height_terms].iter().skip(plane).step_by(2).rev();
            std::array::from_fn(|y| {
                terms.clone().fold(0.0, |sum, term| (sum + term) * (2 * y) as f32 / ROWS as f32)
            })
        };
        Kernels {
            tables: self.terms.iter().map(table).collect(),
            columns: self.columns,
            blocks: by_row(0),
            holes: by_row(1),
        }
    }

    /// Under `mirror`, each neuron sees the window and its mirror image.
    fn neurons_table(&self, level: Level, weights: &[f32]) -> Vec<f32> {
        let (mut table, mut sums) = (vec![0.0; WINDOWS], vec![[0.0; 16]; WINDOWS / 16]);
        for neuron in weights.as_chunks::<NEURON_WEIGHTS>().0 {
            let [.., bias, output] = *neuron;
            let input = |x: usize, y: usize, cell: Cell| {
                f32::from(cell) * neuron[9 * usize::from(cell < 0) + 3 * x + y]
            };
            let [left, middle, right] = [0, 1, 2]
                .map(|x| STRIPS.map(|strip| (0..3).map(|y| input(x, y, strip[y])).sum::<f32>()));
            for (window, sum) in sums.as_flattened_mut().iter_mut().enumerate() {
                let [a, b, c] = strips(window);
                *sum = bias + left[a] + middle[b] + right[c];
            }
            maths::tanh_of_each(level, &mut sums);
            table
                .iter_mut()
                .zip(sums.as_flattened())
                .for_each(|(entry, value)| *entry += output * value);
        }
        if !self.mirror || weights.is_empty() {
            return table;
        }
        let mirrored =
            |window| strips(window).iter().rfold(0, |number, strip| number * STRIPS.len() + strip);
        (0..WINDOWS).map(|window| table[window] + table[mirrored(window)]).collect()
    }
}

/// A number of its own for each run of cells, with the highest cell as the highest digit.
fn balanced_ternary(cells: &[Cell]) -> i8 {
    cells.iter().rfold(0, |number, cell| 3 * number + cell)
}

/// One of `count` places over [−1, 1].
fn spread(place: usize, count: usize) -> f32 {
    (2.0 * place as f32 - (count - 1) as f32) / (count - 1).max(1) as f32
}
