//! The built-in study files. The first line of each describes it.

use std::path::Path;

use anyhow::{Result, bail};
use neatris_shared::suggest;

use super::{Override, Study};

pub const ALL: &[(&str, &str)] = &[
    ("quickstart", include_str!("../../presets/quickstart.toml")),
    ("learn", include_str!("../../presets/learn.toml")),
    ("paper", include_str!("../../presets/paper.toml")),
    ("paper-software", include_str!("../../presets/paper-software.toml")),
    ("habits", include_str!("../../presets/habits.toml")),
    ("equal-pieces", include_str!("../../presets/equal-pieces.toml")),
    ("species", include_str!("../../presets/species.toml")),
    ("linear", include_str!("../../presets/linear.toml")),
    ("seeded", include_str!("../../presets/seeded.toml")),
    ("deeper", include_str!("../../presets/deeper.toml")),
    ("hybrid", include_str!("../../presets/hybrid.toml")),
    ("convolution", include_str!("../../presets/convolution.toml")),
    ("raw-record", include_str!("../../presets/raw-record.toml")),
    ("features-record", include_str!("../../presets/features-record.toml")),
    ("sz-record", include_str!("../../presets/sz-record.toml")),
    ("learned-10x10", include_str!("../../presets/learned-10x10.toml")),
    ("learned-10x20", include_str!("../../presets/learned-10x20.toml")),
    ("learned-paper", include_str!("../../presets/learned-paper.toml")),
    ("learned-sz", include_str!("../../presets/learned-sz.toml")),
];

pub fn text(name: &str) -> Option<&'static str> {
    ALL.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name)).map(|(_, text)| *text)
}

pub fn hint(name: &str) -> String {
    suggest::nearest(name, ALL.iter().map(|(name, _)| *name))
}

/// A preset, or else the study file at that path.
pub fn open(study: &Path, overrides: &[Override]) -> Result<Study> {
    let name = study.to_string_lossy();
    match text(&name) {
        Some(_) if study.is_file() => {
            bail!("`{name}` is both a preset and a file; write ./{name} for the file")
        }
        Some(text) => Study::parse(&format!("the preset `{name}`"), text, overrides),
        None if study.exists() => Study::read(study, overrides),
        None => bail!("`{name}` is neither a file nor a preset; {}", hint(&name)),
    }
}
