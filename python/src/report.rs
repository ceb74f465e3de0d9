//! A study's result, which is written out only when it is asked for.

use std::io::{self, Write};
use std::path::PathBuf;

use portent::report::{Checked, Format, Page, Report as _, Trials};
use portent::source::{Diagnostic, write_atomically};
use portent::study::{Chronicle, Diff, Drivers, NamedValue, Odds, Sweep, Tuning, Why};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::raised;

self_cell::self_cell!(
    pub struct Story {
        owner: portent::Scenario,
        #[not_covariant]
        dependent: Chronicle,
    }
);

pub enum Outcome {
    Checked(Box<Checked>),
    Story(Story),
    Odds(Box<Odds>),
    Why(Box<Why>),
    Drivers(Box<Drivers>),
    Diff(Box<Diff>),
    Sweep(Box<Sweep>),
    Trials(Trials),
    Tuning(Box<(Tuning, portent::Scenario)>),
}

#[pyclass(frozen, module = "portent._native")]
pub struct Report(pub Outcome);

impl Report {
    fn write_as(&self, format: &str, out: &mut dyn Write) -> io::Result<()> {
        let format = match (format, &self.0) {
            ("html", Outcome::Odds(it)) => return it.write_html(out),
            ("html", Outcome::Diff(it)) => return it.write_html(out),
            ("html", Outcome::Sweep(it)) => return it.write_html(out),
            ("html", Outcome::Tuning(it)) => return it.0.write_html(out),
            ("txt", _) => Format::Text,
            ("json", _) => Format::Json,
            ("csv", _) => Format::Csv,
            _ => return Err(io::Error::other(format!("this result has no form that ends in `.{format}`"))),
        };
        match &self.0 {
            Outcome::Checked(it) => it.write(format, out),
            Outcome::Story(it) => it.with_dependent(|_, chronicle| chronicle.write(format, out)),
            Outcome::Odds(it) => it.write(format, out),
            Outcome::Why(it) => it.write(format, out),
            Outcome::Drivers(it) => it.write(format, out),
            Outcome::Diff(it) => it.write(format, out),
            Outcome::Sweep(it) => it.write(format, out),
            Outcome::Trials(it) => it.write(format, out),
            Outcome::Tuning(it) => portent::report::Report::write(&it.0, format, out),
        }
    }
}

#[pymethods]
impl Report {
    fn text(&self, python: Python, format: &str) -> PyResult<String> {
        let mut bytes = Vec::new();
        python.detach(|| self.write_as(format, &mut bytes))?;
        Ok(String::from_utf8(bytes)?)
    }

    fn write(&self, python: Python, path: PathBuf) -> PyResult<()> {
        if path.exists() && portent::load::is_source(&path) {
            let problem = format!("{} is a file of a mod, so it is not written over", path.display());
            return Err(raised(Diagnostic::error("unwritable", problem)));
        }
        let format = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        python.detach(|| write_atomically(&path, |out| self.write_as(&format, out))).map_err(raised)
    }

    fn apply(&self) -> PyResult<()> {
        match &self.0 {
            Outcome::Tuning(it) if it.0.met => {
                Tuning::check(it.1.simulator(), true).and_then(|()| it.0.write(it.1.simulator())).map_err(raised)
            }
            _ => Err(raised(Diagnostic::error("goal", "the goals were not met, so nothing is written"))),
        }
    }

    fn rows<'py>(&self, python: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let Outcome::Odds(odds) = &self.0 else { return Ok(Vec::new()) };
        let Some(rows) = &odds.rows else { return Ok(Vec::new()) };
        let mut table = Vec::new();
        for (campaign, answers) in rows.iter() {
            let row = PyDict::new(python);
            row.set_item("campaign", campaign)?;
            for (name, answer) in rows.names().zip(answers) {
                let cell = match answer {
                    Some(NamedValue::Number(it)) if it.is_finite() => it.into_py_any(python)?,
                    Some(NamedValue::Boolean(it)) => it.into_py_any(python)?,
                    Some(NamedValue::Text(it)) => it.into_py_any(python)?,
                    _ => python.None(),
                };
                row.set_item(name, cell)?;
            }
            table.push(row);
        }
        Ok(table)
    }
}
