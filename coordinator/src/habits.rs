//! Where the paper's software departs from its text, or from the usual definitions. A condition
//! follows the software only in the habits that it names. See `docs/evolution.md`.

use serde::Serialize;

use crate::options::allowed::{ListOf, OneOf};
use crate::options::{Options, keys};

keys! {
    /// Habits of the paper's software to follow, such as "global_crowding".
    habits: Vec<Habit> = Vec::new(), ListOf(0, OneOf(Habit::ALL.into()));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Habit(pub &'static str);

impl Habit {
    /// A CPPN's inputs have functions, which are genes like its neurons'.
    pub const INPUT_FUNCTIONS: Self = Self("input_functions");
    /// One output paints every bias, and is asked at whole columns and rows.
    pub const ONE_BIAS: Self = Self("one_bias");
    pub const Y_FROM_TOP: Self = Self("y_from_top");
    /// Crowding is measured over everyone, and not within each Pareto front.
    pub const GLOBAL_CROWDING: Self = Self("global_crowding");
    /// It turns on the rule of the same name.
    pub const LOSING_MOVES: Self = Self("losing_moves");
    /// The outputs of the first CPPNs are all tanh.
    pub const TANH_OUTPUTS: Self = Self("tanh_outputs");
    /// The triangle wave is a sawtooth of twice the height.
    pub const SAWTOOTH_TRIANGLE: Self = Self("sawtooth_triangle");
    /// LEO's output must pass the link threshold, and not only 0.
    pub const LEO_THRESHOLD: Self = Self("leo_threshold");

    pub const ALL: [Self; 8] = [
        Self::INPUT_FUNCTIONS,
        Self::ONE_BIAS,
        Self::Y_FROM_TOP,
        Self::GLOBAL_CROWDING,
        Self::LOSING_MOVES,
        Self::TANH_OUTPUTS,
        Self::SAWTOOTH_TRIANGLE,
        Self::LEO_THRESHOLD,
    ];

    /// Ask only where it makes a difference, as with a key, so that one named in vain is warned of.
    pub fn is_on(self, options: &Options) -> bool {
        options.note(self.0);
        habits(options).contains(&self)
    }
}
