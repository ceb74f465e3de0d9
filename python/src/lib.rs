//! The native half of the Python package. `portent/_native.pyi` has its types, and `portent/scenario.py` its wording.

mod report;
mod scenario;
mod session;

use std::ffi::OsString;

use portent::cli::Allocator;
use portent::source::Diagnostic;
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

pyo3::create_exception!(
    portent,
    Error,
    pyo3::exceptions::PyException,
    "What portent refused, worded as its command would."
);

fn raised(error: impl Into<portent::Error>) -> PyErr {
    Error::new_err(error.into().to_string())
}

fn date(text: &str) -> PyResult<portent::model::Date> {
    portent::load::parse_date(text).map_err(|cause| raised(Diagnostic::error("date", cause.to_string())))
}

#[pyfunction]
fn run_command(python: Python, arguments: Vec<OsString>) -> u8 {
    python.detach(|| portent::cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::report::Report;
    #[pymodule_export]
    use super::scenario::{Scenario, check};
    #[pymodule_export]
    use super::session::{Choice, Session};
    #[pymodule_export]
    use super::{Error, run_command};
}
