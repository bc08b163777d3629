//! The keys that set the rules of the game, wherever they are given: for a condition, a stage, a
//! test or a command.

use anyhow::{Context, Result, anyhow};
use neatris_shared::rules::{MAX_HEIGHT, MAX_PIECE_WEIGHT, MAX_PREVIEW, MAX_STEP_CAP, MIN_HEIGHT};
use neatris_shared::{Movement, PieceWeights, Randomiser, Rules, suggest};
use toml::{Table, Value};

use crate::habits::Habit;
use crate::options::allowed::{Allowed, Flag, OneOf, Whole, plain};
use crate::options::{Effect, Options, keys};
use crate::text::brief;

keys! {
    /// "full" (steered as it falls) or "drop" (straight down).
    movement: Movement = Rules::default().movement, OneOf(vec![Movement::Full, Movement::Drop]);
    /// The board's rows.
    height: u32 = Rules::default().height, Whole(MIN_HEIGHT..=MAX_HEIGHT);
    /// Time steps after which a game stops, or "none".
    step_cap: u64 = Rules::default().step_cap, StepCap, tiny 600;
    /// A game ends when its stack is higher than this.
    ceiling: u32 = Rules::default().ceiling, Whole(1..=MAX_HEIGHT);
    /// How often each piece comes, against the others.
    piece_weights: PieceWeights = PieceWeights::default(), AnyPieceWeights;
    /// 1 shows the next piece, and the player then searches both placements.
    preview: u32 = Rules::default().preview, Whole(0..=MAX_PREVIEW);
    /// "independent" draws each piece afresh, and "bag" deals them in shuffled sets.
    randomiser: Randomiser = Randomiser::default(), OneOf(vec![Randomiser::Independent, Randomiser::Bag]);
    /// Whether moves after which no piece could enter are offered like any others.
    losing_moves: bool = false, Flag;
}

/// Refuses rules that do not go together.
pub fn read(options: &Options) -> Result<Rules> {
    let movement = movement(options);
    // A dropped piece does not enter, so under those rules no move is passed over.
    let effect = if movement == Movement::Full { Effect::Real } else { Effect::Latent };
    let has_losing_moves =
        |options: &Options| losing_moves(options) | Habit::LOSING_MOVES.is_on(options);
    let rules = Rules {
        movement,
        height: height(options),
        step_cap: step_cap(options),
        ceiling: ceiling(options),
        piece_weights: piece_weights(options),
        preview: preview(options),
        randomiser: randomiser(options),
        losing_moves: options.with_effect(effect, has_losing_moves),
    };
    rules.check().map(|()| rules)
}

/// `changes` has tidy values. Those of its keys that are not rules are passed over.
pub fn changed(rules: Rules, changes: &Table) -> Result<Rules> {
    let mut table = to_table(rules);
    table.extend(changes.clone());
    read(&Options::of(&table))
}

/// A value for the rule of this name, as [`changed`] takes it.
pub fn tidy(name: &str, value: &Value) -> Result<Value> {
    let rule = KEYS.iter().find(|rule| rule.name == name).with_context(|| {
        let hint = suggest::nearest(name, KEYS.iter().map(|rule| rule.name));
        format!("`{}` is not a rule; {hint}", brief(name))
    })?;
    (rule.tidy)(value)
}

/// Those that are not the paper's, as `--set` takes them. The step cap is left out.
pub fn unusual_rules(rules: Rules) -> Vec<String> {
    let usual = to_table(Rules { step_cap: rules.step_cap, ..Rules::default() });
    let unusual = to_table(rules).into_iter().filter(|(key, value)| usual.get(key) != Some(value));
    unusual.map(|(key, value)| format!("{key}={}", plain(&value).replace(' ', ""))).collect()
}

fn to_table(rules: Rules) -> Table {
    Table::try_from(rules).expect("the rules can be written as TOML")
}

struct StepCap;

impl Allowed<u64> for StepCap {
    fn read(&self, value: &Value) -> Result<u64> {
        if plain(value).trim().eq_ignore_ascii_case("none") {
            return Ok(MAX_STEP_CAP);
        }
        Whole(1..=MAX_STEP_CAP).read(value)
    }
}

struct AnyPieceWeights;

impl Allowed<PieceWeights> for AnyPieceWeights {
    fn read(&self, value: &Value) -> Result<PieceWeights> {
        let example = "{ I = 1, O = 1, Z = 5, S = 5, J = 1, L = 1, T = 1 }";
        let table = value
            .as_table()
            .with_context(|| format!("must be a table such as {example}, not {}", brief(value)))?;
        let weight = |(piece, weight): (&String, _)| {
            let weight = Whole(0..=MAX_PIECE_WEIGHT).read(weight);
            Ok((piece.clone(), weight.map_err(|error| anyhow!("for {} {error}", brief(piece)))?))
        };
        table.iter().map(weight).collect::<Result<std::collections::BTreeMap<_, _>>>()?.try_into()
    }
}
