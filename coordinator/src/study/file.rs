//! Reads a study file, and lays `--set` over it.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use toml::{Table, Value};

use super::draft::{Draft, MAX_CONDITIONS};
use super::idle::{self, Usage};
use super::settings::{REQUIRED, all_keys};
use super::{Condition, FORMAT, Study, check_name, sweep};
use crate::files;
use crate::habits::Habit;
use crate::options::allowed::{Allowed, Whole};
use crate::text::{brief, shortened};

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_RUNS: u64 = 100_000;

/// One `--set KEY=VALUE`.
#[derive(Clone, Debug)]
pub struct Override {
    pub key: String,
    pub value: Value,
}

impl FromStr for Override {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, value) = text.split_once('=').context("expected KEY=VALUE")?;
        // The shell has usually eaten the quotes around a word.
        let value = value.trim().parse().unwrap_or_else(|_| Value::from(value.trim()));
        Ok(Self { key: key.trim().into(), value })
    }
}

impl Override {
    /// The condition and key of `conditions.NAME.KEY`.
    fn of_one_condition(&self) -> Option<(&str, &str)> {
        let (name, key) = self.key.strip_prefix("conditions.")?.rsplit_once('.')?;
        Some((name.trim_matches('"'), key))
    }

    fn setting(&self) -> &str {
        self.of_one_condition().map_or(&self.key, |(_, key)| key)
    }

    pub fn label(&self) -> String {
        format!("--set {}", brief(&self.key))
    }
}

impl Study {
    pub fn read(path: &Path, overrides: &[Override]) -> Result<Self> {
        Self::parse(
            &path.display().to_string(),
            &files::read_text(path, MAX_FILE_BYTES)?,
            overrides,
        )
    }

    /// `origin` names the text in messages.
    pub fn parse(origin: &str, text: &str, overrides: &[Override]) -> Result<Self> {
        let in_file = || origin.to_owned();
        let mut file = parse_toml(text).with_context(in_file)?;
        if let Some(format) = file.remove("format") {
            let format =
                Whole(1..=u32::MAX).read(&format).with_context(|| format!("{origin}: `format`"))?;
            files::check_format(format, FORMAT).with_context(in_file)?;
        }
        let mut seed =
            file.remove("seed").map_or(Ok(1), |seed| read_seed(&seed)).with_context(in_file)?;
        let mut axes = take_table(&mut file, "sweep").with_context(in_file)?;
        let tables = take_table(&mut file, "conditions").with_context(in_file)?;

        let mut common = Draft::default();
        file.iter().try_for_each(|(key, value)| common.set(key, value)).with_context(in_file)?;
        let mut for_all = Vec::new();
        for change in overrides.iter().filter(|change| change.of_one_condition().is_none()) {
            if change.key == "seed" {
                seed = read_seed(&change.value).with_context(|| change.label())?;
            } else if let Some(key) = change.key.strip_prefix("sweep.") {
                axes.insert(key.into(), change.value.clone());
            } else {
                common.set(&change.key, &change.value).with_context(|| change.label())?;
                for_all.push(change);
            }
        }
        let is_swept = |change: &&Override| axes.contains_key(change.setting());
        if let Some(change) = overrides.iter().find(is_swept) {
            bail!(
                "{}: {origin} sweeps this key; use --set 'sweep.{}=[…]'",
                change.label(),
                change.setting()
            );
        }

        let mut drafts = Vec::new();
        for (name, table) in &tables {
            let draft = read_condition(common.named(name), table, &axes, &for_all);
            drafts.push(draft.with_context(|| format!("{origin}: [conditions.{}]", brief(name)))?);
        }
        if drafts.is_empty() && !axes.is_empty() {
            drafts.push(common.clone());
        }
        let mut drafts =
            sweep::expand(drafts, &axes).with_context(|| format!("{origin}: [sweep]"))?;
        for change in overrides {
            // Stating an encoding is what tells a new condition from a misspelt one.
            if let Some((name, "encoding")) = change.of_one_condition()
                && !drafts.iter().any(|draft| draft.is_called(name))
            {
                check_name(name).with_context(|| change.label())?;
                drafts.extend(sweep::expand(vec![common.named(name)], &axes)?);
            }
        }
        for change in overrides {
            if let Some((name, key)) = change.of_one_condition() {
                set_in_one(&mut drafts, name, key, &change.value)
                    .with_context(|| change.label())?;
            }
        }
        check_names(&drafts).with_context(in_file)?;
        let warnings = check_settings(&drafts, &axes).with_context(in_file)?;
        let condition = |Draft { name, settings, .. }| Condition { name, settings };
        let conditions = drafts.into_iter().map(condition).collect();
        Ok(Self { seed, common: common.settings, conditions, warnings })
    }
}

/// The parser quotes the whole of a wrong line, however long it is.
fn parse_toml(text: &str) -> Result<Table> {
    text.parse().map_err(|error: toml::de::Error| {
        let lines: Vec<_> = error.to_string().lines().map(|line| shortened(line, 120)).collect();
        anyhow!(lines.join("\n"))
    })
}

fn read_seed(value: &Value) -> Result<u64> {
    Whole(0..=i64::MAX as u64).read(value).map_err(|error| anyhow!("`seed` {error}"))
}

fn take_table(file: &mut Table, key: &str) -> Result<Table> {
    match file.remove(key) {
        None => Ok(Table::new()),
        Some(Value::Table(table)) => Ok(table),
        Some(other) => bail!("`{key}` must be a table, not this {}", other.type_str()),
    }
}

fn read_condition(
    mut draft: Draft,
    table: &Value,
    axes: &Table,
    for_all: &[&Override],
) -> Result<Draft> {
    check_name(&draft.name)?;
    for (key, value) in table.as_table().context("must be a table of settings")? {
        ensure!(!axes.contains_key(key), "`{key}` is also in [sweep]; remove one of them");
        let is_setting = all_keys().iter().any(|known| known.name == key);
        ensure!(
            is_setting || !value.is_table(),
            "`{}` is a table; a name with a dot in it needs quotes",
            brief(key)
        );
        draft.set(key, value)?;
    }
    for_all.iter().try_for_each(|change| draft.set(&change.key, &change.value))?;
    Ok(draft)
}

fn set_in_one(drafts: &mut [Draft], name: &str, key: &str, value: &Value) -> Result<()> {
    if !drafts.iter().any(|draft| draft.is_called(name)) {
        let hint =
            neatris_shared::suggest::nearest(name, drafts.iter().map(|draft| draft.name.as_str()));
        bail!("the study has no condition `{name}` (to add one, set its `encoding`); {hint}");
    }
    drafts
        .iter_mut()
        .filter(|draft| draft.is_called(name))
        .try_for_each(|draft| draft.set(key, value))
}

fn check_names(drafts: &[Draft]) -> Result<()> {
    ensure!(
        !drafts.is_empty(),
        "no `conditions`: add a [conditions.NAME] table with `encoding` and `inputs`"
    );
    ensure!(drafts.len() <= MAX_CONDITIONS, "more than {MAX_CONDITIONS} `conditions`");
    for (index, Draft { name, .. }) in drafts.iter().enumerate() {
        check_name(name)?;
        if let Some(twin) =
            drafts[..index].iter().find(|other| other.name.eq_ignore_ascii_case(name))
        {
            bail!("the conditions `{}` and `{name}` would share a folder", twin.name);
        }
    }
    Ok(())
}

/// Gives the study's warnings.
fn check_settings(drafts: &[Draft], axes: &Table) -> Result<Vec<String>> {
    let runs: u64 = drafts.iter().map(|draft| u64::from(draft.settings.runs())).sum();
    ensure!(
        runs <= MAX_RUNS,
        "`runs` comes to {runs} over all conditions; the limit is {MAX_RUNS}"
    );
    let mut conditions = Vec::new();
    for Draft { name, settings, stated, .. } in drafts {
        for key in REQUIRED {
            let is_stated = stated.iter().any(|stated| stated == key);
            ensure!(is_stated, "[conditions.{name}]: `{key}` is missing");
        }
        let effects = settings.effects().with_context(|| format!("[conditions.{name}]"))?;
        conditions.push(Usage { name, settings, effects });
    }
    let mut warnings = Vec::new();
    for key in all_keys() {
        if axes.contains_key(key.name) {
            warnings.extend(idle::check_swept(key.name, &conditions).context("[sweep]")?);
        } else {
            warnings.extend(idle::warnings(key, &conditions));
        }
    }
    warnings.extend(Habit::ALL.into_iter().filter_map(|habit| idle::warning(habit, &conditions)));
    Ok(warnings)
}
