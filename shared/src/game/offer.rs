//! The moves on offer for one piece, in vectors, and which of them a player takes.

use fearless_simd::prelude::*;

use super::afterstates::{Lanes, set_bits};
use super::movegen::Movegen;
use super::shape::{Entrances, entrances};
use super::{Afterstates, Board, Choice, GameState, Move, Piece};
use crate::Rules;
use crate::random::mix;

/// Where a move is in an offer, as (vector, lane).
pub(crate) type Slot = (usize, usize);

/// Its memory is reused from piece to piece.
pub(crate) struct Offer<S: Simd> {
    rules: Rules,
    movegen: Movegen,
    entrances: Entrances,
    /// The first `vectors` of these two lists are in use.
    afterstates: Vec<Afterstates<S>>,
    ratings: Vec<S::f32s>,
    vectors: usize,
    tied: Lanes,
}

impl<S: Simd> Offer<S> {
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            movegen: Movegen::new(rules),
            entrances: entrances(&rules.piece_weights, rules.height),
            afterstates: Vec::new(),
            ratings: Vec::new(),
            vectors: 0,
            tied: Lanes::default(),
        }
    }

    /// Works out every move of this piece on this board.
    #[inline(always)]
    pub fn generate(&mut self, simd: S, board: &Board, piece: Piece) {
        let height = self.rules.height;
        self.movegen.generate(simd, board, piece);
        let placements = self.movegen.placements::<S>().chunks_exact(S::u32s::LEN);
        self.vectors = placements.len();
        if self.afterstates.len() < self.vectors {
            self.afterstates.resize(self.vectors, Afterstates::of_board(simd, board, height));
            self.ratings.resize(self.vectors, S::f32s::splat(simd, 0.0));
        }
        for (vector, placements) in self.afterstates.iter_mut().zip(placements) {
            *vector = Afterstates::new(simd, board, height, S::u32s::from_slice(simd, placements));
        }
    }

    /// Works out every move of this piece on the afterstate in one lane of `earlier`.
    #[inline(always)]
    pub fn generate_after(&mut self, simd: S, earlier: &Afterstates<S>, lane: usize, piece: Piece) {
        self.generate(simd, &earlier.board(lane), piece);
        for vector in &mut self.afterstates[..self.vectors] {
            vector.follow(earlier, lane);
        }
    }

    /// Withdraws the moves after which no piece could enter. If all are such, it keeps them and
    /// returns false. Under the rule `losing_moves`, no move counts as such.
    #[inline(always)]
    pub fn pass_over_losses(&mut self) -> bool {
        // A piece is at most four high.
        if !self.movegen.is_near_the_top(4) || self.rules.losing_moves {
            return true;
        }
        let entrances = &self.entrances;
        let afterstates = &mut self.afterstates[..self.vectors];
        let mut survivable = false;
        for vector in afterstates.iter() {
            survivable = survivable || vector.enterable(entrances).any_true();
        }
        if survivable {
            for vector in afterstates {
                vector.make_illegal(!vector.enterable(entrances));
            }
        }
        survivable
    }

    #[inline(always)]
    pub fn withdraw(&mut self, (vector, lane): Slot) {
        self.afterstates[vector].make_one_illegal(lane);
    }

    #[inline(always)]
    pub fn rating(&self, (vector, lane): Slot) -> f32 {
        self.ratings[vector][lane]
    }

    #[inline(always)]
    pub fn set_rating(&mut self, (vector, lane): Slot, rating: f32) {
        self.ratings[vector][lane] = rating;
    }

    #[inline(always)]
    pub fn afterstates(&self) -> &[Afterstates<S>] {
        &self.afterstates[..self.vectors]
    }

    /// The afterstates, and where their ratings must be put before [`Self::best`].
    #[inline(always)]
    pub fn for_rating(&mut self) -> (&[Afterstates<S>], &mut [S::f32s]) {
        (&self.afterstates[..self.vectors], &mut self.ratings[..self.vectors])
    }

    /// Where the moves are that can be chosen.
    #[inline(always)]
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.afterstates().iter().enumerate().flat_map(|(vector, afterstates)| {
            set_bits(afterstates.legal().to_bitmask()).map(move |lane| (vector, lane))
        })
    }

    #[inline(always)]
    pub fn move_at(&self, (vector, lane): Slot) -> Move {
        let afterstates = &self.afterstates[vector];
        Move {
            placement: afterstates.placement(lane),
            board: afterstates.board(lane),
            lines: afterstates.lines(lane),
            steps: self.movegen.steps::<S>(vector, lane),
        }
    }

    /// The move with the highest rating, or none if the piece has no move.
    #[inline(always)]
    pub fn best(&mut self, simd: S, game: &GameState, ties: Ties) -> Option<Choice> {
        let afterstates = &self.afterstates[..self.vectors];
        let ratings = &self.ratings[..self.vectors];
        let limit = ties.rating_limit;
        let rating = Afterstates::highest_legal(simd, afterstates, ratings).clamp(-limit, limit);
        self.tied.reaching(afterstates, ratings, if rating == -limit { f32::MIN } else { rating });
        let slot = match self.tied[..] {
            [] => return None,
            [only] => only,
            _ => self.break_tie(game.tie_draw(), ties.rates_moves),
        };
        Some(Choice { chosen: self.move_at(slot), rating })
    }

    #[inline(always)]
    fn break_tie(&self, draw: u64, rates_moves: bool) -> Slot {
        let mut winner = self.tied[0];
        let mut lowest = self.ticket(winner, draw, rates_moves);
        for &rival in &self.tied[1..] {
            let ticket = self.ticket(rival, draw, rates_moves);
            // Of two ways to one afterstate, the cheaper is taken.
            if ticket < lowest || ticket == lowest && self.cost(rival) < self.cost(winner) {
                winner = rival;
                lowest = ticket;
            }
        }
        winner
    }

    /// A tie goes to the lowest ticket. A ticket depends on what was rated and not on its place in
    /// any list, so an afterstate that is reached in two ways has only one.
    #[inline(always)]
    fn ticket(&self, (vector, lane): Slot, draw: u64, rates_moves: bool) -> u64 {
        let afterstates = &self.afterstates[vector];
        let footprint = if rates_moves { afterstates.placement(lane).footprint() } else { 0 };
        let mut ticket = mix(draw ^ u64::from(footprint));
        for columns in afterstates.board(lane).columns.chunks(3) {
            let cells = columns.iter().fold(0, |word, &column| word << 20 | u64::from(column));
            ticket = mix(ticket ^ cells);
        }
        ticket
    }

    #[inline(always)]
    fn cost(&self, (vector, lane): Slot) -> (u64, u32) {
        let placement = self.afterstates[vector].placement(lane);
        (self.movegen.steps::<S>(vector, lane), placement.footprint())
    }
}

/// What a player counts as a tie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ties {
    /// Ratings beyond plus or minus this count as this.
    pub rating_limit: f32,
    /// Whether it tells apart two ways to one afterstate.
    pub rates_moves: bool,
}
