//! A script's items, for an editor's outline.

use gen_lsp_types::{DocumentSymbol, SymbolKind};

use super::headings::Heading;
use super::project::Project;
use crate::source::{FileId, Span, printable};

pub fn outline(project: &Project, file: FileId) -> Vec<DocumentSymbol> {
    let own = project.headings.iter().filter(|heading| heading.span.file == file);
    own.map(|heading| symbol(project, heading)).collect()
}

fn symbol(project: &Project, heading: &Heading) -> DocumentSymbol {
    let (keyword, name) = (heading.keyword.as_str(), heading.name.as_ref().map_or("", |name| name.1.trim()));
    let (kind, noun) = match keyword {
        "" => (SymbolKind::Event, "event"),
        "decision" => (SymbolKind::Event, keyword),
        "const" => (SymbolKind::Constant, "constant"),
        "function" | "procedure" => (SymbolKind::Function, keyword),
        "hook" => (SymbolKind::Interface, keyword),
        _ => (SymbolKind::Method, "rule"),
    };
    // Editors refuse a symbol whose name is blank.
    let name = match (keyword, name) {
        ("monthly" | "daily" | "on", _) => format!("{keyword} {name}").trim().to_owned(),
        (_, "") => noun.to_owned(),
        _ => printable(name).into_owned(),
    };
    let parameters: Vec<String> = heading.parameters.iter().map(|it| format!("{}: {}", it.name, it.of_type)).collect();
    let mut detail = noun.to_owned();
    detail.extend((!parameters.is_empty()).then(|| format!(" ({})", parameters.join(", "))));
    detail.extend(heading.kind.as_ref().map(|kind| format!(" for {kind}")));
    let selected = heading.name.as_ref().map_or(Span { end: heading.span.start, ..heading.span }, |name| name.0);
    DocumentSymbol::new(
        name,
        Some(detail),
        kind,
        None,
        None,
        project.range(heading.span),
        project.range(selected),
        None,
    )
}
