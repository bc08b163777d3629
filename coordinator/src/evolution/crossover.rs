//! Crossover by historical markings.

use std::hint::select_unpredictable;
use std::ops::Deref;

use neatris_shared::Random;

use super::{Genome, Link, Neuron};

/// Swaps each matching gene with probability `swap_rate`. Each genome keeps its own topology, so
/// no cycle can arise.
pub fn crossover(first: &mut Genome, second: &mut Genome, swap_rate: f64, random: &mut Random) {
    let inputs = first.input_functions.iter_mut().zip(&mut second.input_functions);
    swap_some(inputs, swap_rate, random);
    let neurons = matching(&mut first.neurons, &mut second.neurons, |neuron: &Neuron| neuron.id);
    swap_some(neurons, swap_rate, random);
    let links = matching(&mut first.links, &mut second.links, Link::key);
    swap_some(links.map(|(a, b)| (&mut a.weight, &mut b.weight)), swap_rate, random);
}

fn swap_some<'a, T: Copy + 'a>(
    pairs: impl Iterator<Item = (&'a mut T, &'a mut T)>,
    swap_rate: f64,
    random: &mut Random,
) {
    for (a, b) in pairs {
        // A branch here would be mispredicted half the time.
        [*a, *b] = select_unpredictable(random.chance(swap_rate), [*b, *a], [*a, *b]);
    }
}

/// The pairs of genes that have the same key. Both lists are in order of it.
pub fn matching<T, K: Ord, A: Deref<Target = T>, B: Deref<Target = T>>(
    first: impl IntoIterator<Item = A>,
    second: impl IntoIterator<Item = B>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = (A, B)> {
    let mut second = second.into_iter().peekable();
    first.into_iter().filter_map(move |gene| {
        while second.next_if(|other| key(other) < key(&gene)).is_some() {}
        second.next_if(|other| key(other) == key(&gene)).map(|other| (gene, other))
    })
}
