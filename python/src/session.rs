//! One campaign, step by step.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use portent::session::{Datum, Stop};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::{date, raised};

/// An event that waits for a person.
#[pyclass(frozen, get_all, module = "portent")]
#[derive(Debug)]
pub struct Choice {
    event: String,
    entity: String,
    title: Option<String>,
    description: Option<String>,
    options: BTreeMap<usize, String>,
}

#[pymethods]
impl Choice {
    fn __repr__(&self) -> String {
        format!("<Choice {} for {}: {:?}>", self.event, self.entity, self.options)
    }
}

/// A variable's value, as Python has it.
#[derive(FromPyObject)]
enum Given {
    Boolean(bool),
    Number(f64),
    Text(String),
    Set(Vec<String>),
    PerEntity(BTreeMap<String, Given>),
}

impl From<Given> for Datum {
    fn from(given: Given) -> Self {
        match given {
            Given::Boolean(it) => Self::Boolean(it),
            Given::Number(it) => Self::Number(it),
            Given::Text(it) => Self::Text(it),
            Given::Set(it) => Self::Set(it),
            Given::PerEntity(it) => Self::PerEntity(it.into_iter().map(|(id, value)| (id, value.into())).collect()),
        }
    }
}

fn to_python(python: Python, datum: Datum) -> PyResult<Py<PyAny>> {
    match datum {
        Datum::Boolean(it) => it.into_py_any(python),
        Datum::Number(it) => it.into_py_any(python),
        Datum::Text(it) => it.into_py_any(python),
        Datum::Set(it) => it.into_py_any(python),
        Datum::PerEntity(it) => {
            let values = it.into_iter().map(|(id, value)| Ok((id, to_python(python, value)?)));
            values.collect::<PyResult<BTreeMap<_, _>>>()?.into_py_any(python)
        }
        _ => Ok(python.None()),
    }
}

/// One campaign, which stops at dates and at a person's choices.
#[pyclass(frozen, module = "portent")]
pub struct Session(Mutex<portent::Session>);

impl From<portent::Session> for Session {
    fn from(session: portent::Session) -> Self {
        Self(Mutex::new(session))
    }
}

impl Session {
    fn with<T: Send>(
        &self,
        python: Python,
        work: impl FnOnce(&mut portent::Session) -> Result<T, portent::Error> + Send,
    ) -> PyResult<T> {
        python.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))).map_err(raised)
    }
}

#[pymethods]
impl Session {
    /// The present day, as `1848-03-13`.
    #[getter]
    fn date(&self, python: Python) -> PyResult<String> {
        self.with(python, |it| Ok(it.date().to_string()))
    }

    /// Whether the scenario's end has come.
    #[getter]
    fn is_over(&self, python: Python) -> PyResult<bool> {
        self.with(python, |it| Ok(it.date() == it.model().calendar.end_date()))
    }

    /// Gives a nation to a person, or back to the AI.
    #[pyo3(signature = (nation, by_a_person = true))]
    fn control(&self, python: Python, nation: &str, by_a_person: bool) -> PyResult<()> {
        self.with(python, |it| it.control(nation, by_a_person))
    }

    /// Plays until a person has to choose, and returns that choice; or else until a date or the end, and returns None.
    #[pyo3(signature = (until = None))]
    fn advance(&self, python: Python, until: Option<&str>) -> PyResult<Option<Choice>> {
        let until = until.map(date).transpose()?;
        let stop = self.with(python, |it| it.advance_to(until.unwrap_or(it.model().calendar.end_date())))?;
        let Stop::Choice(it) = stop else { return Ok(None) };
        let options = it.options.into_iter().collect();
        Ok(Some(Choice { event: it.event, entity: it.entity, title: it.title, description: it.description, options }))
    }

    /// Takes an option of the waiting choice, by its key in `options`; with none, the AI chooses.
    #[pyo3(signature = (option = None))]
    fn choose(&self, python: Python, option: Option<usize>) -> PyResult<()> {
        self.with(python, |it| if let Some(option) = option { it.choose(option) } else { it.let_ai_choose() })
    }

    /// The ids of the decisions that a nation can take now.
    fn decisions(&self, python: Python, nation: &str) -> PyResult<Vec<String>> {
        self.with(python, |it| it.decisions(nation))
    }

    /// Has a nation take one of them.
    fn take_decision(&self, python: Python, nation: &str, decision: &str) -> PyResult<()> {
        self.with(python, |it| it.take_decision(nation, decision))
    }

    /// Fires an event, with a value for each name that it takes. Returns False if it lapses.
    #[pyo3(signature = (entity, event, values = BTreeMap::new()))]
    fn fire(&self, python: Python, entity: &str, event: &str, values: BTreeMap<String, Given>) -> PyResult<bool> {
        let (names, values): (Vec<String>, Vec<Datum>) = values.into_iter().map(|it| (it.0, it.1.into())).unzip();
        let values: Vec<(&str, Datum)> = names.iter().map(String::as_str).zip(values).collect();
        self.with(python, |it| it.fire_with(entity, event, &values))
    }

    /// A variable of an entity, or of the world if that is "".
    fn get(&self, python: Python, entity: &str, variable: &str) -> PyResult<Py<PyAny>> {
        to_python(python, self.with(python, |it| it.get(entity, variable))?)
    }

    /// Sets one, within its bounds.
    fn set(&self, python: Python, entity: &str, variable: &str, value: Given) -> PyResult<()> {
        self.with(python, |it| it.set(entity, variable, value))
    }

    /// Whether an entity has a modifier.
    fn has_modifier(&self, python: Python, entity: &str, modifier: &str) -> PyResult<bool> {
        self.with(python, |it| it.has_modifier(entity, modifier))
    }

    /// Adds one, for some months or else for good.
    #[pyo3(signature = (entity, modifier, months = None))]
    fn add_modifier(&self, python: Python, entity: &str, modifier: &str, months: Option<u32>) -> PyResult<()> {
        self.with(python, |it| it.add_modifier(entity, modifier, months))
    }

    /// Removes one, if it is held.
    fn remove_modifier(&self, python: Python, entity: &str, modifier: &str) -> PyResult<()> {
        self.with(python, |it| it.remove_modifier(entity, modifier))
    }

    /// How often an event has happened to an entity.
    fn times_fired(&self, python: Python, entity: &str, event: &str) -> PyResult<u32> {
        self.with(python, |it| it.times_fired(entity, event))
    }

    /// The whole campaign, for `Scenario.restore`; or, once written to a file, for `resume`.
    fn save(&self, python: Python) -> PyResult<Vec<u8>> {
        self.with(python, |it| Ok(it.save()?.to_bytes()))
    }
}
