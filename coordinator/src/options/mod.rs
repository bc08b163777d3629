//! How a part of the program declares its keys of the study file, and reads them.
//!
//! A part declares its keys with [`keys!`], and reads each only where it makes a difference.
//! [`Options`] notes what was read, so no list says which key matters to which condition.

pub mod allowed;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use anyhow::Result;
use toml::{Table, Value};

/// One key of the study file.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    pub meaning: &'static str,
    pub default: fn() -> Value,
    /// Checks a value, and gives its one spelling, so that `1` and `1.0` are equal.
    pub tidy: fn(&Value) -> Result<Value>,
    /// Its value in the tiny run behind a signature, if it must be cut down for that.
    pub tiny: fn() -> Option<Value>,
}

/// Declares keys: each one's meaning, name, type, default, [allowed values](allowed) and, after
/// `tiny`, [`Key::tiny`]. This makes `KEYS`, and a function of each name that reads the key.
macro_rules! keys {
    ($(#[doc = $doc:literal] $key:ident: $type:ty = $default:expr, $allowed:expr $(, tiny $tiny:expr)?;)*) => {
        pub const KEYS: &[$crate::options::Key] = &[$($crate::options::Key {
            name: stringify!($key),
            meaning: $doc.trim_ascii(),
            default: || $crate::options::allowed::to_value::<$type>(&$default),
            tidy: |value| $crate::options::allowed::tidy::<$type>(stringify!($key), $allowed, value),
            tiny: || None$(.or(Some($crate::options::allowed::to_value::<$type>(&$tiny))))?,
        }),*];

        $(#[doc = $doc]
        pub fn $key(options: &$crate::options::Options) -> $type {
            options.read(stringify!($key), $allowed).unwrap_or_else(|| $default)
        })*
    };
}
pub(crate) use keys;

/// Declares the type of a key that is one of a few names.
macro_rules! choices {
    ($name:ident { $($(#[$doc:meta])* $choice:ident,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name {
            $($(#[$doc])* $choice,)+
        }

        impl $name {
            fn all() -> $crate::options::allowed::OneOf<Self> {
                $crate::options::allowed::OneOf(vec![$(Self::$choice),+])
            }
        }
    };
}
pub(crate) use choices;

/// What a key does to a condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    #[default]
    None,
    /// It moves the random numbers along, as another seed would, and no more.
    Reseeds,
    /// It changes no score of this study, but shows in its files, or would matter if it grew.
    Latent,
    Real,
}

/// The keys and habits that were read, by name.
pub type Effects = BTreeMap<&'static str, Effect>;

/// Tidy values, being read.
pub struct Options<'a> {
    values: &'a Table,
    effects: RefCell<Effects>,
    /// That of the keys being read just now.
    effect: Cell<Effect>,
}

impl<'a> Options<'a> {
    pub fn of(values: &'a Table) -> Self {
        Self { values, effects: RefCell::default(), effect: Cell::new(Effect::Real) }
    }

    /// For [`keys!`]. None if the key has no value here.
    pub fn read<T>(&self, key: &'static str, allowed: impl allowed::Allowed<T>) -> Option<T> {
        self.note(key);
        Some(allowed.read(self.values.get(key)?).expect("it was checked when it was set"))
    }

    /// Counts a key or a habit as one that makes a difference.
    pub fn note(&self, name: &'static str) {
        let mut effects = self.effects.borrow_mut();
        let effect = effects.entry(name).or_default();
        *effect = self.effect.get().max(*effect);
    }

    /// Reads keys that have no more than this effect here.
    pub fn with_effect<T>(&self, effect: Effect, keys: fn(&Self) -> T) -> T {
        let usual = self.effect.replace(effect);
        let value = keys(self);
        self.effect.set(usual);
        value
    }

    pub fn effects(self) -> Effects {
        self.effects.into_inner()
    }
}
