//! Crossover by historical markings.

use std::mem::swap;

use neatris_shared::Random;

use super::{Genome, Link};

/// Swaps each matching gene with probability `swap_rate`. Each genome keeps its own topology, so
/// no cycle can arise.
pub fn crossover(first: &mut Genome, second: &mut Genome, swap_rate: f64, random: &mut Random) {
    for (a, b) in first.input_functions.iter_mut().zip(&mut second.input_functions) {
        if random.chance(swap_rate) {
            swap(a, b);
        }
    }
    for_each_match(
        &mut first.neurons,
        &mut second.neurons,
        |neuron| neuron.id,
        |a, b| {
            if random.chance(swap_rate) {
                swap(a, b);
            }
        },
    );
    for_each_match(&mut first.links, &mut second.links, Link::key, |a, b| {
        if random.chance(swap_rate) {
            swap(a, b);
        }
    });
}

/// Both lists are in order of `key`.
fn for_each_match<T, K: Ord>(
    first: &mut [T],
    second: &mut [T],
    key: impl Fn(&T) -> K,
    mut visit: impl FnMut(&mut T, &mut T),
) {
    let mut second = second.iter_mut().peekable();
    for gene in first {
        while second.next_if(|other| key(other) < key(gene)).is_some() {}
        if let Some(other) = second.next_if(|other| key(other) == key(gene)) {
            visit(gene, other);
        }
    }
}
