//! Keys that are given, and change nothing. Every condition has seeds of its own, so two that differ
//! only in such a key still get different results, which could be taken for the key's effect.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::settings::Settings;
use crate::habits::{Habit, habits};
use crate::options::{Effect, Effects, Key};
use crate::text::brief;

/// A condition, and what each key does to it.
pub(super) struct Usage<'a> {
    pub name: &'a str,
    pub settings: &'a Settings,
    pub effects: Effects,
}

impl Usage<'_> {
    fn effect(&self, key: &str) -> Effect {
        self.effects.get(key).copied().unwrap_or_default()
    }

    /// The same for two conditions that differ only in this key.
    fn all_but(&self, key: &str) -> Vec<String> {
        let others = self.settings.table().iter().filter(|(other, _)| *other != key);
        others.map(|(_, value)| value.to_string()).collect()
    }
}

/// Refuses a swept key that changes no score, and gives a warning if that is so for only some conditions.
pub(super) fn check_swept(key: &str, conditions: &[Usage]) -> Result<Option<String>> {
    let idle = conditions.iter().filter(|condition| condition.effect(key) < Effect::Real);
    ensure!(
        idle.clone().count() < conditions.len(),
        "no condition uses `{key}` in a way that changes a score, so its values would differ only by chance"
    );
    let mut twins = BTreeMap::<_, Vec<&str>>::new();
    idle.for_each(|condition| {
        twins.entry(condition.all_but(key)).or_default().push(condition.name)
    });
    let names: Vec<_> = twins.into_values().filter(|names| names.len() > 1).flatten().collect();
    Ok(names.first().map(|first| {
        format!(
            "`{key}` is swept, but has no effect on {}, where its values differ only by chance",
            some_of(first, names.len())
        )
    }))
}

/// A warning for each value that is not the default, and that no condition with it uses.
pub(super) fn warnings(key: &Key, conditions: &[Usage]) -> Vec<String> {
    let default = (key.default)();
    let key = key.name;
    let mut seen = vec![&default];
    let mut warnings = Vec::new();
    for first in conditions {
        let value = &first.settings.table()[key];
        if seen.contains(&value) {
            continue;
        }
        seen.push(value);
        let alike = || conditions.iter().filter(|other| other.settings.table()[key] == *value);
        if !alike().any(|condition| condition.effect(key) >= Effect::Latent) {
            let reseeds = first.effect(key) == Effect::Reseeds;
            warnings.push(format!(
                "`{key} = {}` has no effect on {}{}",
                brief(value),
                some_of(first.name, alike().count()),
                if reseeds { ", except as another seed would" } else { "" }
            ));
        }
    }
    warnings
}

/// If the habit is named, and no condition that names it is changed by it.
pub(super) fn warning(habit: Habit, conditions: &[Usage]) -> Option<String> {
    let names_it = |condition: &&Usage| condition.settings.get(habits).contains(&habit);
    let naming: Vec<_> = conditions.iter().filter(names_it).collect();
    let conditions = some_of(naming.first()?.name, naming.len());
    let is_idle = naming.iter().all(|condition| condition.effect(habit.0) == Effect::None);
    is_idle.then(|| format!("the habit `{}` has no effect on {conditions}", habit.0))
}

fn some_of(first: &str, count: usize) -> String {
    match count {
        1 => format!("`{first}`"),
        _ => format!("`{first}` and {} more", count - 1),
    }
}
