//! The moves that a player may choose and their ratings, by the naive search of `docs/rules.md`.

use neatris_shared::game::{Board, Piece};
use neatris_shared::{Movement, Rules};

use crate::oracle::{self, Lock};

fn pass_over_losses<T>(rules: &Rules, options: &mut Vec<T>, board: impl Fn(&T) -> Board) {
    let is_enterable = |option: &T| oracle::is_enterable(rules, &board(option));
    if rules.movement == Movement::Full && !rules.losing_moves && options.iter().any(is_enterable) {
        options.retain(is_enterable);
    }
}

/// `rate` is given the earlier move, if there is one, and the move to rate.
pub fn one_piece(
    rules: &Rules,
    board: &Board,
    piece: Piece,
    rate: impl Fn(Option<&Lock>, &Lock) -> f64,
) -> Vec<(Lock, f64)> {
    let mut locks = oracle::locks(rules, board, piece);
    pass_over_losses(rules, &mut locks, |lock| lock.after);
    locks.iter().map(|lock| (lock.clone(), rate(None, lock))).collect()
}

pub fn two_pieces(
    rules: &Rules,
    board: &Board,
    [piece, next]: [Piece; 2],
    rate: impl Fn(Option<&Lock>, &Lock) -> f64,
) -> Vec<(Lock, f64)> {
    let firsts = oracle::locks(rules, board, piece);
    let mut pairs = Vec::new();
    for first in &firsts {
        for second in oracle::locks(rules, &first.after, next) {
            pairs.push((first, second));
        }
    }
    if pairs.is_empty() {
        return one_piece(rules, board, piece, rate);
    }
    pass_over_losses(rules, &mut pairs, |(_, second)| second.after);
    let best_pair = |pairs: &[(&Lock, Lock)]| {
        let ratings = pairs.iter().map(|(first, second)| rate(Some(first), second));
        (pairs[0].0.clone(), ratings.fold(f64::MIN, f64::max))
    };
    pairs.chunk_by(|a, b| a.0.cells == b.0.cells).map(best_pair).collect()
}
