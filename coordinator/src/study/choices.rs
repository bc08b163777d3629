//! The settings that are one of a few names.

use serde::Serialize;

use super::value::OneOf;

/// A full covariance costs the cube of the weights in each generation.
const FULL_COVARIANCE_UP_TO: usize = 500;

macro_rules! choices {
    ($($name:ident { $($(#[$doc:meta])* $choice:ident,)+ })+) => {
        $(#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name {
            $($(#[$doc])* $choice,)+
        }

        impl $name {
            pub(super) fn all() -> OneOf<Self> {
                OneOf(vec![$(Self::$choice),+])
            }
        })+
    };
}

choices! {
    EncodingKind {
        Neat,
        Hyperneat,
        /// The weights of a fixed substrate.
        Direct,
        /// HybrID: `Hyperneat`, and then `Direct`.
        Hybrid,
    }
    OptimiserKind {
        Nsga2,
        Cmaes,
    }
    SubstrateKind {
        Dense,
        Convolutional,
        Kernels,
    }
    Expression {
        Threshold,
        Leo,
    }
    Covariance {
        Auto,
        Full,
        Diagonal,
    }
    Objective {
        Score,
        Lines,
        Steps,
        FewerLinks,
    }
}

impl Covariance {
    pub fn is_diagonal(self, weights: usize) -> bool {
        self == Self::Diagonal || self == Self::Auto && weights > FULL_COVARIANCE_UP_TO
    }
}
