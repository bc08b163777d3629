//! Games that their caller steps, against those that a job plays.

use neatris_shared::game::{Outline, Piece};
use neatris_shared::{
    Arithmetic, Game, GameState, Job, Movement, Network, Randomiser, Rules, Seed,
};
use neatris_shared::{inputs, play, policy, simd};

use crate::oracle;
use crate::samples::{self, DELLACHERIE};

fn short_rules(seed: u64) -> Rules {
    Rules { step_cap: 400, ..samples::rules(&mut Seed(seed).random()) }
}

/// With a preview for every other seed, and a bag for every third.
fn any_rules(seed: u64) -> Rules {
    let mut rules = Rules { preview: seed as u32 % 2, ..short_rules(seed) };
    if seed.is_multiple_of(3) {
        rules.randomiser = Randomiser::Bag;
        rules.piece_weights.0 = rules.piece_weights.0.map(|weight| weight.min(1));
    }
    rules
}

fn dellacherie(seed: u64) -> Job {
    let network = Network::linear(&DELLACHERIE);
    samples::job("thiery", Arithmetic::Plain, network, short_rules(seed), seed..=seed)
}

/// These weights and inputs are small multiples of a half, so any order of adding gives one sum.
fn place_as_dellacherie(game: &mut Game) {
    let rate = |inputs: &[f32]| inputs.iter().zip(DELLACHERIE).map(|(x, w)| x * w).sum::<f32>();
    let ratings: Vec<_> = game.inputs("thiery").unwrap().chunks(9).map(rate).collect();
    let best = game.best(&ratings, true).unwrap();
    game.place(best).unwrap();
}

#[test]
fn stepping_greedily_gives_the_games_of_a_job() {
    for seed in 0..60 {
        let job = dellacherie(seed);
        for (path, level) in simd::available() {
            let mut game = Game::resume(level, job.rules, GameState::new(Seed(seed))).unwrap();
            while !game.is_over() {
                place_as_dellacherie(&mut game);
            }
            assert_eq!(play(level, &job).unwrap(), [*game.result()], "seed {seed} on {path}");
        }
    }
}

#[test]
fn a_policy_steps_a_game_that_is_saved_after_every_move() {
    let (_, level) = simd::chosen().unwrap();
    for seed in 0..48 {
        let set = Seed(seed).named("inputs").random().pick(inputs::ALL);
        let network = samples::sparse_network(&mut Seed(seed).random(), set.count() as u32, 1.0);
        let job = samples::job(set.name, Arithmetic::Paper, network, any_rules(seed), seed..=seed);
        let mut policy = policy::new(level, &job.player, job.rules).unwrap();
        let mut game = Game::new(job.rules, Seed(seed)).unwrap();
        while let Some(choice) = policy.choose(game.state()) {
            game.place(choice).unwrap();
            let saved = postcard::to_vec(game.state()).unwrap();
            game = Game::resume(level, job.rules, postcard::from_bytes(&saved).unwrap()).unwrap();
        }
        assert!(game.is_over());
        assert_eq!(play(level, &job).unwrap(), [*game.result()], "seed {seed}");
    }
}

#[test]
fn moves_and_their_inputs_are_the_oracles() {
    let mut losing_moves = 0;
    for seed in 0..36 {
        let rules = any_rules(seed);
        let mut random = Seed(seed).random();
        let (_, level) = simd::available()[seed as usize % simd::available().len()];
        let mut game = Game::resume(level, rules, GameState::new(Seed(seed))).unwrap();
        while !game.is_over() {
            let locks = oracle::locks(&rules, game.state().board(), game.piece());
            assert!(locks.iter().all(|lock| game.moves().iter().any(|m| m.board == lock.after)));
            for set in inputs::ALL {
                let rows = game.inputs(set.name).unwrap();
                assert_eq!(rows.len(), set.count() * game.moves().len());
                for (found, row) in game.moves().iter().zip(rows.chunks(set.count())) {
                    let cells: Vec<_> =
                        found.placement.cells().map(|(x, y)| (x as i32, y as i32)).collect();
                    let lock = locks.iter().find(|lock| lock.cells == cells).expect("it is legal");
                    let expected = oracle::inputs(set.name, &rules, lock);
                    let is_close = |(&a, b): (&f32, f64)| (f64::from(a) - b).abs() < 1e-6;
                    assert!(row.iter().zip(expected).all(is_close), "{} at {found:?}", set.name);
                }
            }
            let mut outlines = Vec::new();
            game.outline(&mut outlines);
            let height = rules.height as usize;
            let mut boards = vec![0u8; 10 * height * game.count_moves()];
            game.write_boards(&mut boards);
            assert_eq!(outlines.len(), game.count_moves());
            for (number, found) in game.moves().iter().enumerate() {
                for (place, &cell) in
                    boards[10 * height * number..][..10 * height].iter().enumerate()
                {
                    let y = (height - 1 - place / 10) as u32;
                    assert_eq!(cell == 1, found.board.is_filled(place % 10, y));
                }
                let can_move = |(piece, weight): (Piece, u32)| {
                    weight > 0
                        && game.next_piece().is_none_or(|next| next == piece)
                        && !oracle::locks(&rules, &found.board, piece).is_empty()
                };
                let goes_on = found.board.top() <= rules.ceiling
                    && Piece::ALL.into_iter().zip(rules.piece_weights.0).any(can_move);
                let expected =
                    Outline { placement: found.placement, lines: found.lines, loses: !goes_on };
                assert_eq!(outlines[number], expected, "seed {seed}, {found:?}");
                losing_moves += u32::from(!goes_on);
            }
            game.place(random.pick(&game.moves())).unwrap();
        }
    }
    assert!(losing_moves > 0);
}

#[test]
fn a_reseeded_copy_keeps_its_past_and_has_its_own_future() {
    let (_, level) = simd::chosen().unwrap();
    let rules = Rules { movement: Movement::Drop, step_cap: 60, ..Rules::default() };
    let mut game = Game::new(rules, Seed(1)).unwrap();
    (0..30).for_each(|_| place_as_dellacherie(&mut game));
    let end_of_copy = |seed| {
        let mut state = game.state().clone();
        state.reseed(Seed(seed));
        assert_eq!((state.board(), state.result()), (game.state().board(), game.result()));
        let mut copy = Game::resume(level, rules, state).unwrap();
        (0..30).for_each(|_| place_as_dellacherie(&mut copy));
        *copy.result()
    };
    assert_eq!(end_of_copy(7), end_of_copy(7));
    assert_ne!(end_of_copy(7), end_of_copy(8));
}

#[test]
fn a_wrong_move_or_rating_is_refused() {
    let mut game = Game::new(Rules { step_cap: 8, ..Rules::default() }, Seed(1)).unwrap();
    let stale = game.moves()[0];
    game.place(stale).unwrap();
    let count = game.moves().len();
    assert!(game.place(stale).unwrap_err().to_string().contains("not a move"));
    assert!(game.best(&[0.0], false).unwrap_err().to_string().contains("1 ratings"));
    assert!(game.best(&vec![f32::NAN; count], false).unwrap_err().to_string().contains("finite"));
    while !game.is_over() {
        place_as_dellacherie(&mut game);
    }
    assert!(game.place(stale).unwrap_err().to_string().contains("over"));
}
