//! `neatris.Rules`.

use std::hash::{Hash, Hasher};

use neatris::rules;
use neatris_shared::rules::MAX_STEP_CAP;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::arguments::{self, Object, wrong_type, wrong_value};

/// The rules of a game: the paper's, but for those that are named.
///
/// They are `movement`, `height`, `step_cap` (None for no cap), `ceiling`, `piece_weights`,
/// `preview`, `randomiser` and `losing_moves`, with the values that a study file takes.
#[pyclass(module = "neatris", frozen, eq, hash)]
#[derive(PartialEq)]
pub struct Rules(pub neatris_shared::Rules);

impl Hash for Rules {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.__repr__().hash(state);
    }
}

impl Rules {
    /// The argument `rules`, which may be None.
    pub fn read(value: &Object) -> PyResult<Option<neatris_shared::Rules>> {
        if value.is_none() {
            return Ok(None);
        }
        let rules =
            value.cast::<Self>().map_err(|_| wrong_type("rules", "a neatris.Rules", value))?;
        Ok(Some(rules.get().0))
    }

    fn as_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let mut all = serde_json::json!(self.0);
        all["preview"] = self.0.preview.into();
        all["randomiser"] = serde_json::json!(self.0.randomiser);
        all["losing_moves"] = self.0.losing_moves.into();
        all["step_cap"] = Some(self.0.step_cap).filter(|&cap| cap < MAX_STEP_CAP).into();
        Ok(py.import("json")?.call_method1("loads", (all.to_string(),))?.cast_into()?)
    }
}

#[pymethods]
impl Rules {
    #[new]
    #[pyo3(signature = (**rules))]
    fn new(rules: Option<&Bound<PyDict>>) -> PyResult<Self> {
        Self(Default::default()).replace(rules)
    }

    /// These rules, but for those that are named.
    #[pyo3(signature = (**rules))]
    fn replace(&self, rules: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let mut changes = toml::Table::new();
        for (name, value) in rules.into_iter().flatten() {
            let name = arguments::text("rules", &name)?;
            let value = rules::tidy(&name, &arguments::setting(&name, &value)?);
            changes.insert(name.clone(), value.map_err(|error| wrong_value(&name, error))?);
        }
        rules::changed(self.0, &changes).map(Self).map_err(|error| wrong_value("rules", error))
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        let rule = self.as_dict(py)?.get_item(name)?;
        rule.ok_or_else(|| PyAttributeError::new_err(format!("there is no rule `{name}`")))
    }

    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        Ok((PyTuple::empty(py), self.as_dict(py)?))
    }

    fn __repr__(&self) -> String {
        Python::attach(|py| {
            let usual = Self(Default::default()).as_dict(py)?;
            let mut unusual = Vec::new();
            for (name, value) in self.as_dict(py)? {
                if value.ne(usual.get_item(&name)?)? {
                    unusual.push(format!("{name}={}", value.repr()?));
                }
            }
            PyResult::Ok(format!("Rules({})", unusual.join(", ")))
        })
        .unwrap_or_default()
    }
}
