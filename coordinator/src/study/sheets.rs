//! A substrate that a study file describes, sheet by sheet.

use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use neatris_shared::substrate::{Sheet, Substrate};
use neatris_shared::suggest;
use serde::{Serialize, Serializer};
use toml::Value;

use super::value::{Allowed, ListOf, Text, Whole, keyed, plain};

const MAX_SIDE: u32 = 1_000;

/// Written as "10x20".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

impl Serialize for Size {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// With neither side longer than this.
pub(super) struct SizeUpTo(pub u32);

impl Allowed<Size> for SizeUpTo {
    fn read(&self, value: &Value) -> Result<Size> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=self.0).contains(side));
        let size = |(width, height)| Some(Size { width: side(width)?, height: side(height)? });
        let text = plain(value);
        text.split_once(['x', 'X', '×']).and_then(size).with_context(|| {
            format!("must be a width and height from \"1x1\" to \"{0}x{0}\", not {value}", self.0)
        })
    }
}

/// One entry of `sheets`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Described {
    name: String,
    from: Vec<String>,
    size: Option<Size>,
    window: Option<u32>,
}

pub(super) struct AnySheet;

impl Allowed<Described> for AnySheet {
    fn read(&self, value: &Value) -> Result<Described> {
        let table = keyed(value, &["name", "from", "size", "window"])?;
        fn entry<T>(table: &toml::Table, key: &str, allowed: impl Allowed<T>) -> Result<Option<T>> {
            let value = table.get(key).map(|value| allowed.read(value)).transpose();
            value.map_err(|error| anyhow!("has a `{key}` that {error}"))
        }
        let name = entry(table, "name", Text(40))?.context("has a sheet with no `name`")?;
        let from = entry(table, "from", ListOf(1, Text(40)))?;
        Ok(Described {
            from: from.with_context(|| format!("has no `from` for `{name}`"))?,
            name,
            size: entry(table, "size", SizeUpTo(MAX_SIDE))?,
            window: entry(table, "window", Whole(1..=MAX_SIDE))?,
        })
    }
}

/// The last sheet is the output. `names` has the inputs', and gains the others'.
pub fn substrate(
    sheets: &[Described],
    inputs: &[Sheet],
    names: &mut Vec<String>,
) -> Result<Substrate> {
    let mut substrate = Substrate::of_inputs(inputs);
    for (index, described) in sheets.iter().enumerate() {
        let added = described.add_to(&mut substrate, names, index + 1 == sheets.len());
        added.with_context(|| format!("`sheets`: `{}`", described.name))?;
        names.push(described.name.clone());
    }
    let is_read = |sheet: &u32| substrate.connections.iter().any(|feed| feed.from == *sheet);
    if let Some(unread) = substrate.neuron_sheets().rev().skip(1).find(|sheet| !is_read(sheet)) {
        bail!("`sheets`: `{}` feeds nothing; the output must come last", names[unread as usize]);
    }
    Ok(substrate)
}

impl Described {
    fn add_to(&self, substrate: &mut Substrate, names: &[String], is_output: bool) -> Result<()> {
        let find = |name: &str| names.iter().position(|known| known.eq_ignore_ascii_case(name));
        ensure!(find(&self.name).is_none(), "another sheet has this name");
        let source = |name: &String| {
            let hint = || suggest::nearest(name, names.iter().map(String::as_str));
            find(name)
                .map(|sheet| sheet as u32)
                .with_context(|| format!("no earlier sheet is called `{name}`; {}", hint()))
        };
        let mut from = self.from.iter().map(source).collect::<Result<Vec<_>>>()?;
        from.sort_unstable();
        from.dedup();
        let stated = self.size.map(|Size { width, height }| Sheet { width, height });
        let sheet = if let Some(side) = self.window {
            let first = substrate.sheet(from[0]);
            ensure!(
                from.iter().all(|&from| substrate.sheet(from) == first)
                    && first.windows(side).nodes() > 0,
                "a `window` must fit within sources that are all of one size"
            );
            ensure!(
                stated.is_none_or(|stated| stated == first.windows(side)),
                "its `window` decides its `size`"
            );
            first.windows(side)
        } else {
            stated
                .or(is_output.then_some(Sheet::POINT))
                .context("it needs a `size` or a `window`")?
        };
        ensure!(
            !is_output || sheet == Sheet::POINT,
            "the last sheet is the output, and must be 1x1"
        );
        substrate.add(sheet, from.into_iter(), self.window.unwrap_or(0));
        Ok(())
    }
}
