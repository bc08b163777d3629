//! A game that its caller plays, one move at a time.

use std::any::Any;

use anyhow::{Context, Result, ensure};
use fearless_simd::{Level, prelude::*};
use fearless_simd_macros::simd;

use super::bits::set_bits;
use super::movegen::Movegen;
use super::offer::{Offer, Slot, Ties};
use super::shape::entrances;
use super::{Afterstates, Board, Choice, Dealer, GameResult, GameState, Move, Piece, Placement};
use crate::{Movement, PieceWeights, Rules, Seed, dispatch, simd};

/// A game with a piece in hand: look at its [`moves`](Self::moves), and [`place`](Self::place) one.
///
/// One seed gives the same pieces here as in a job.
pub struct Game {
    level: Level,
    rules: Rules,
    dealer: Dealer,
    /// Before the piece in hand was dealt, and after.
    state: GameState,
    dealt: GameState,
    piece: Piece,
    /// An [`Offer`] in this level's vectors, and where each move is in it.
    offer: Box<dyn Any + Send + Sync>,
    slots: Vec<Slot>,
}

/// What a caller may want to know of a move, without the cost of its board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    pub placement: Placement,
    pub lines: u32,
    /// Whether it is sure to end the game: with the next piece if that is known, or else with every piece.
    pub loses: bool,
}

impl Game {
    pub fn new(rules: Rules, seed: Seed) -> Result<Self> {
        Self::resume(simd::chosen()?.1, rules, GameState::new(seed))
    }

    /// Takes up a game that was played under these rules. It goes the same way at every `level`.
    pub fn resume(level: Level, rules: Rules, state: GameState) -> Result<Self> {
        rules.check()?;
        ensure!(state.is_possible(&rules), "no game under these rules can be in this state");
        let mut game = Self {
            level,
            rules,
            dealer: Dealer::new(&rules),
            dealt: state.clone(),
            state,
            piece: Piece::I,
            offer: dispatch!(level, simd => new_offer(simd, rules)),
            slots: Vec::new(),
        };
        game.deal();
        Ok(game)
    }

    /// Begins another game under the same rules.
    pub fn restart(&mut self, seed: Seed) {
        self.state = GameState::new(seed);
        self.deal();
    }

    /// Changes the board and the piece in hand. The later pieces come as they would have.
    pub fn set_up(&mut self, board: Board, piece: Piece) -> Result<()> {
        ensure!(board.is_possible(self.rules.height), "the board is too high, or has a full row");
        self.state.set_board(board);
        self.dealt.set_board(board);
        self.piece = piece;
        self.list_moves();
        Ok(())
    }

    /// Ends the game as lost.
    pub fn resign(&mut self) {
        self.state.lose();
        self.slots.clear();
    }

    pub fn level(&self) -> Level {
        self.level
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The game before the piece in hand was dealt. Taken up again, it deals that same piece.
    pub fn state(&self) -> &GameState {
        &self.state
    }

    pub fn result(&self) -> &GameResult {
        self.state.result()
    }

    pub fn is_over(&self) -> bool {
        self.slots.is_empty()
    }

    /// The piece in hand. Once the game is over, it is the one that was not placed.
    pub fn piece(&self) -> Piece {
        self.piece
    }

    /// The piece after the one in hand, if the rules have a preview.
    pub fn next_piece(&self) -> Option<Piece> {
        self.dealt.next_piece()
    }

    pub fn count_moves(&self) -> usize {
        self.slots.len()
    }

    /// Every placement of the piece in hand, or none if the game is over.
    pub fn moves(&self) -> Vec<Move> {
        (0..).map_while(|number| self.nth_move(number)).collect()
    }

    pub fn nth_move(&self, number: usize) -> Option<Move> {
        let slot = *self.slots.get(number)?;
        Some(dispatch!(self.level, simd => self.offer(simd).move_at(slot)))
    }

    /// Adds one to the list for each of [`Self::moves`].
    pub fn outline(&self, outlines: &mut Vec<Outline>) {
        dispatch!(self.level, simd => self.outline_in(simd, outlines));
    }

    /// The move that a greedy player takes if it gives [`Self::moves`] these ratings. It passes
    /// over moves and breaks ties as every player does without a preview. With `rates_moves`, two
    /// ways to one afterstate count as two in a tie.
    pub fn best(&mut self, ratings: &[f32], rates_moves: bool) -> Result<Choice> {
        let count = self.slots.len();
        ensure!(count > 0, "the game is over");
        ensure!(ratings.len() == count, "there are {count} moves, but {} ratings", ratings.len());
        ensure!(ratings.iter().all(|rating| rating.is_finite()), "a rating is not a finite number");
        let ties = Ties { rating_limit: f32::MAX, rates_moves };
        dispatch!(self.level, simd => self.best_in(simd, ratings, ties))
            .context("no move is on offer")
    }

    /// Its place in [`Self::moves`].
    pub fn number_of(&self, wanted: &Move) -> Option<usize> {
        // Passing a move over changes its flag, but not its cells.
        let footprint = wanted.placement.footprint();
        dispatch!(self.level, simd => {
            let afterstates = self.offer(simd).afterstates();
            self.slots.iter().position(|&(vector, lane)| {
                afterstates[vector].placement(lane).footprint() == footprint
                    && afterstates[vector].board(lane) == wanted.board
            })
        })
    }

    /// Makes one of [`Self::moves`], and deals the next piece.
    pub fn place(&mut self, choice: impl Into<Choice>) -> Result<()> {
        let Choice { chosen, rating } = choice.into();
        ensure!(!self.is_over(), "the game is over");
        let chosen = self.number_of(&chosen).and_then(|number| self.nth_move(number));
        let chosen = chosen.context("that is not a move of the piece in hand")?;
        self.dealt.place(&self.rules, &Choice { chosen, rating });
        self.state.clone_from(&self.dealt);
        self.deal();
        Ok(())
    }

    /// The vectors that hold [`Self::moves`], each with a bit for the lanes that do.
    #[inline(always)]
    pub(crate) fn vectors<S: Simd>(&self, simd: S) -> impl Iterator<Item = (&Afterstates<S>, u64)> {
        let afterstates = self.offer(simd).afterstates();
        self.slots.chunk_by(|one, next| one.0 == next.0).map(|slots| {
            (&afterstates[slots[0].0], slots.iter().fold(0, |lanes, slot| lanes | 1 << slot.1))
        })
    }

    #[inline(always)]
    fn offer<S: Simd>(&self, _: S) -> &Offer<S> {
        self.offer.downcast_ref().expect("it was made for this level")
    }

    fn deal(&mut self) {
        self.dealt.clone_from(&self.state);
        self.piece = self.dealt.deal(&self.dealer);
        self.list_moves();
    }

    fn list_moves(&mut self) {
        self.slots.clear();
        if self.state.is_over(&self.rules) {
            return;
        }
        dispatch!(self.level, simd => self.generate(simd));
        if self.slots.is_empty() {
            self.dealt.lose();
            self.state.clone_from(&self.dealt);
        }
    }

    #[simd]
    fn generate<S: Simd>(&mut self, simd: S) {
        let offer: &mut Offer<S> = self.offer.downcast_mut().expect("it was made for this level");
        offer.generate(simd, self.dealt.board(), self.piece);
        for slot in offer.slots() {
            self.slots.push(slot);
        }
    }

    #[simd]
    fn best_in<S: Simd>(&mut self, simd: S, ratings: &[f32], ties: Ties) -> Option<Choice> {
        let offer: &mut Offer<S> = self.offer.downcast_mut().expect("it was made for this level");
        offer.pass_over_losses();
        for (&slot, &rating) in self.slots.iter().zip(ratings) {
            offer.set_rating(slot, rating);
        }
        offer.best(simd, &self.dealt, ties)
    }

    #[simd]
    fn outline_in<S: Simd>(&self, simd: S, outlines: &mut Vec<Outline>) {
        let mut could_come = self.rules.piece_weights;
        if let Some(next) = self.next_piece() {
            could_come.0 = Piece::ALL.map(|piece| u32::from(piece == next));
        }
        for (afterstates, lanes) in self.vectors(simd) {
            let losing = losing(simd, afterstates, lanes, &self.rules, &could_come);
            for lane in set_bits(lanes) {
                let placement = afterstates.placement(lane);
                let loses = losing >> lane & 1 == 1;
                outlines.push(Outline { placement, lines: afterstates.lines(lane), loses });
            }
        }
    }
}

fn new_offer<S: Simd>(_: S, rules: Rules) -> Box<dyn Any + Send + Sync> {
    Box::new(Offer::<S>::new(rules))
}

/// Those of these lanes that are over the ceiling, or on which none of these pieces has a move.
#[inline(always)]
fn losing<S: Simd>(
    simd: S,
    afterstates: &Afterstates<S>,
    lanes: u64,
    rules: &Rules,
    pieces: &PieceWeights,
) -> u64 {
    let columns = &afterstates.columns;
    let mut blocks = columns[0];
    let mut lowest_pair = S::u32s::splat(simd, u32::MAX);
    for x in 1..columns.len() {
        blocks |= columns[x];
        lowest_pair = lowest_pair.min(columns[x - 1] | columns[x]);
    }
    let mut losing = !(blocks >> rules.ceiling).simd_eq(0).to_bitmask();
    if rules.movement == Movement::Full {
        let entrances = entrances(pieces, rules.height);
        return lanes & (losing | !afterstates.enterable(&entrances).to_bitmask());
    }
    // Any piece can be dropped on two columns that have four rows free.
    let cramped = lanes & !losing & !(lowest_pair >> (rules.height - 4)).simd_eq(0).to_bitmask();
    if cramped != 0 {
        let mut movegen = Movegen::new(*rules);
        for lane in set_bits(cramped) {
            let mut is_stuck = true;
            for (piece, weight) in Piece::ALL.into_iter().zip(pieces.0) {
                if is_stuck && weight > 0 {
                    movegen.generate(simd, &afterstates.board(lane), piece);
                    is_stuck =
                        movegen.placements::<S>().iter().all(|word| word & Placement::LEGAL == 0);
                }
            }
            losing |= u64::from(is_stuck) << lane;
        }
    }
    lanes & losing
}
