//! The problems of a mod in SARIF 2.1.0, from which a code host shows them on their lines.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Component;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::check::{Checked, MessageGroup};
use crate::model::Urgency;
use crate::source::{Severity, SourceFile, Span};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// GitHub shows no more related places than this.
const MAX_RELATED: usize = 100;

impl Checked {
    /// Paths are relative to the current folder, which should be the root of the repository.
    pub fn write_sarif(&self, out: &mut dyn Write) -> io::Result<()> {
        let codes: BTreeSet<&str> = self.listed.iter().map(|it| it.diagnostics[0].code).collect();
        let rules: Vec<Value> = codes.into_iter().map(|code| json!({ "id": code })).collect();
        let run = json!({
            "tool": { "driver": { "name": "portent", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": self.listed.iter().map(|it| self.result(it)).collect::<Vec<_>>(),
        });
        let log =
            json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] });
        super::json::write(&log, out)
    }

    fn result(&self, listed: &MessageGroup) -> Value {
        let lead = &listed.diagnostics[0];
        let level = match (lead.severity, listed.urgency) {
            (Severity::Error, _) => "error",
            (Severity::Note, _) | (_, Some(Urgency::Minor)) => "note",
            _ => "warning",
        };
        let lines: Vec<&str> =
            [&lead.message].into_iter().chain(&lead.notes).chain(&lead.help).map(String::as_str).collect();
        let others = lead.related.iter().map(|it| it.0).chain(listed.diagnostics[1..].iter().filter_map(|it| it.span));
        let related = (0..)
            .zip(others.take(MAX_RELATED))
            .map(|(id, span)| json!({ "id": id, "physicalLocation": self.place(span) }));
        let mut result = json!({
            "ruleId": lead.code,
            "level": level,
            // Square brackets would make a link of a mod's own text.
            "message": { "text": lines.join("\n").replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") },
            "locations": lead.span.map(|span| json!({ "physicalLocation": self.place(span) })).as_slice(),
            "relatedLocations": related.collect::<Vec<_>>(),
        });
        if let Some(cause) = &listed.cause {
            result["partialFingerprints"] = json!({ "cause/v1": cause });
        }
        result
    }

    fn place(&self, span: Span) -> Value {
        let [start, end] = [span.start, span.end].map(|start| self.sources.position(Span { start, ..span }));
        json!({
            "artifactLocation": { "uri": uri(self.sources.file(span.file)) },
            "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
        })
    }
}

fn uri(file: &SourceFile) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = file.path.strip_prefix(here).unwrap_or(&file.path);
    let mut parts: Vec<String> = Vec::new();
    for component in path.components() {
        let name = component.as_os_str().to_string_lossy();
        match component {
            Component::CurDir | Component::RootDir => {}
            Component::ParentDir if parts.last().is_some_and(|last| last != "..") => _ = parts.pop(),
            Component::Prefix(_) => parts.push(name.into_owned()),
            _ => parts.push(utf8_percent_encode(&name, RESERVED).to_string()),
        }
    }
    format!("{}{}", if path.is_absolute() { "file:///" } else { "" }, parts.join("/"))
}
