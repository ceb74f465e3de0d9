//! The findings that an author has accepted.

use std::path::Path;

use foldhash::HashSet;
use serde::Deserialize;

use crate::source::{Diagnostic, Error, Sources};

/// The causes in an earlier result of `check` or `odds`, as JSON. The default accepts nothing.
#[derive(Clone, Debug, Default)]
pub struct Baseline(HashSet<String>);

#[derive(Deserialize)]
struct Earlier {
    diagnostics: Option<Vec<Caused>>,
    findings: Option<Vec<Caused>>,
    #[serde(default)]
    accepted: Vec<String>,
}

#[derive(Deserialize)]
struct Caused {
    cause: Option<String>,
}

impl Baseline {
    /// Reads what `check` or `odds` wrote as JSON.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let refuse = |problem: String| {
            let diagnostic = Diagnostic::error("baseline", format!("{} {problem}", path.display()));
            Error::from(diagnostic.help("`check` or `odds` writes one when it is given `--out baseline.json`"))
        };
        let mut sources = Sources::default();
        let file =
            sources.read(path, "").map_err(|it| Error { diagnostics: vec![it], sources: sources.clone().into() })?;
        let Earlier { diagnostics, findings, accepted } = serde_json::from_str(&sources.file(file).text)
            .map_err(|error| refuse(format!("is not a result in JSON: {error}")))?;
        let listed = diagnostics.or(findings).ok_or_else(|| refuse("has no findings or warnings in it".into()))?;
        let causes: Option<HashSet<String>> =
            listed.into_iter().map(|it| it.cause).chain(accepted.into_iter().map(Some)).collect();
        causes.map(Self).ok_or_else(|| refuse("names no causes, as it has errors or is from an older portent".into()))
    }

    /// Whether the earlier result had a warning or a finding with this cause.
    pub fn accepts(&self, cause: &str) -> bool {
        self.0.contains(cause)
    }
}
