//! Reads one setting from a TOML value, as people write it: `NEAT` for `neat`, `1` for `1.0`.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Result, anyhow, ensure};
use neatris_shared::cppn::Function;
use neatris_shared::{Arithmetic, Movement, suggest};
use serde::Serialize;
use toml::Value;

use super::EncodingKind;
use crate::evolution::mutation::{MUTATIONS, Mutation};

/// The values that a setting may take. An error completes the sentence "`key` …".
pub(super) trait Allowed<T> {
    fn read(&self, value: &Value) -> Result<T>;
}

impl<T: TryFrom<i64> + PartialOrd + Display> Allowed<T> for Whole<T> {
    fn read(&self, value: &Value) -> Result<T> {
        let whole = match *value {
            Value::Integer(whole) => Some(whole),
            Value::Float(float) if float.fract() == 0.0 && float.abs() < 9e15 => Some(float as i64),
            _ => None,
        };
        whole
            .and_then(|whole| T::try_from(whole).ok())
            .filter(|whole| self.0.contains(whole))
            .ok_or_else(|| {
                anyhow!(
                    "must be a whole number from {} to {}, not {value}",
                    self.0.start(),
                    self.0.end()
                )
            })
    }
}

pub(super) struct Whole<T>(pub RangeInclusive<T>);

impl Allowed<f64> for RangeInclusive<f64> {
    fn read(&self, value: &Value) -> Result<f64> {
        let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
        number.filter(|number| self.contains(number)).ok_or_else(|| {
            anyhow!("must be a number from {} to {}, not {value}", self.start(), self.end())
        })
    }
}

/// One of these, by the name that it is written with.
pub(super) struct OneOf<T>(pub Vec<T>);

impl<T: Serialize + Clone> Allowed<T> for OneOf<T> {
    fn read(&self, value: &Value) -> Result<T> {
        let names: Vec<String> = self.0.iter().map(|choice| plain(&to_value(choice))).collect();
        let word = plain(value).trim().to_lowercase();
        let found = names.iter().position(|name| *name == word).map(|index| self.0[index].clone());
        found.ok_or_else(|| {
            anyhow!(
                "cannot be {value}; {}",
                suggest::nearest(&word, names.iter().map(String::as_str))
            )
        })
    }
}

/// A list of at least one.
pub(super) struct SomeOf<T>(pub OneOf<T>);

impl<T: Serialize + Clone> Allowed<Vec<T>> for SomeOf<T> {
    fn read(&self, value: &Value) -> Result<Vec<T>> {
        let items = value.as_array().map_or(&[][..], |items| items);
        ensure!((1..=100).contains(&items.len()), "must be a list of 1 to 100 names, not {value}");
        items.iter().map(|item| self.0.read(item)).collect()
    }
}

pub(super) fn encodings() -> OneOf<EncodingKind> {
    OneOf(vec![EncodingKind::Neat, EncodingKind::Hyperneat])
}

pub(super) fn input_sets() -> OneOf<String> {
    OneOf(neatris_worker::inputs::ALL.iter().map(|set| set.name.into()).collect())
}

pub(super) fn arithmetics() -> OneOf<Arithmetic> {
    OneOf(vec![Arithmetic::Plain, Arithmetic::Paper])
}

pub(super) fn movements() -> OneOf<Movement> {
    OneOf(vec![Movement::Full, Movement::Drop])
}

pub(super) fn mutations() -> SomeOf<Mutation> {
    SomeOf(OneOf(MUTATIONS.into()))
}

pub(super) fn functions() -> SomeOf<Function> {
    SomeOf(OneOf(Function::ALL.into()))
}

pub(super) fn to_value(setting: &impl Serialize) -> Value {
    Value::try_from(setting).expect("every setting can be written as TOML")
}

/// The value without quotes.
pub(super) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
