//! The documents that an editor has open, and the answers to its questions about them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Location, TextDocumentPositionParams, TextEdit, Uri};

use super::complete::{Offer, offers};
use super::hover::hover;
use super::outline::outline;
use super::positions::offset;
use super::project::Project;
use super::roots::{candidates, is_script};
use crate::editor::layout::laid_out;
use crate::source::{Diagnostic, Drafts, Severity, Span, real_path};

/// More would help nobody, and editors slow down.
const MAX_DIAGNOSTICS_OF_A_FILE: usize = 500;

struct Document {
    uri: Uri,
    path: PathBuf,
    version: i32,
    text: Arc<str>,
    /// What is loaded to check it; `None` for a TOML file that is not portent's.
    root: Option<PathBuf>,
}

#[derive(Default)]
pub struct Workspace {
    /// By real path, as editors spell one file's URI in different ways.
    documents: BTreeMap<PathBuf, Document>,
    /// By the real path of the root.
    projects: BTreeMap<PathBuf, Project>,
    /// The files for which the editor is showing diagnostics.
    marked: Vec<Uri>,
    is_stale: bool,
    has_roots: bool,
}

/// A document that is in no file, such as an untitled one, goes by its URI.
fn path_of(uri: &Uri) -> PathBuf {
    let file = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
    file.unwrap_or_else(|| uri.as_str().replace(['/', ':'], "_").into())
}

impl Workspace {
    pub fn open(&mut self, opened: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = opened.text_document;
        let path = path_of(&uri);
        self.documents.insert(real_path(&path), Document { uri, path, version, text: text.into(), root: None });
        self.forget();
    }

    pub fn change(&mut self, mut changed: lsp::DidChangeTextDocumentParams) {
        use lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as Whole;
        let path = real_path(&path_of(&changed.text_document.text_document_identifier.uri));
        let (Some(document), Some(Whole(new))) = (self.documents.get_mut(&path), changed.content_changes.pop()) else {
            return;
        };
        (document.version, document.text) = (changed.text_document.version, new.text.into());
        self.projects.retain(|_, project| project.file(&path).is_none());
        self.has_roots &= is_script(&path);
        self.is_stale = true;
    }

    pub fn close(&mut self, closed: lsp::DidCloseTextDocumentParams) {
        self.documents.remove(&real_path(&path_of(&closed.text_document.uri)));
        self.forget();
    }

    /// Drops all that was read, as the disk may have changed.
    pub fn forget(&mut self) {
        self.projects.clear();
        (self.is_stale, self.has_roots) = (true, false);
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Loads what has changed, and returns the diagnostics to show from now on.
    pub fn refresh(&mut self) -> Vec<lsp::PublishDiagnosticsParams> {
        if !std::mem::take(&mut self.is_stale) {
            return Vec::new();
        }
        self.load();
        let mut files: BTreeMap<Uri, Vec<lsp::Diagnostic>> =
            self.marked.drain(..).map(|uri| (uri, Vec::new())).collect();
        for (root, project) in &self.projects {
            let own = || self.documents.values().filter(|it| it.root.as_ref().is_some_and(|it| real_path(it) == *root));
            own().for_each(|document| _ = files.entry(document.uri.clone()).or_default());
            for diagnostic in &project.diagnostics {
                let uris: Vec<Uri> = match diagnostic.span {
                    Some(span) => self.uri(&project.sources.file(span.file).path).into_iter().collect(),
                    None => own().map(|document| document.uri.clone()).collect(),
                };
                for uri in uris {
                    let list = files.entry(uri).or_default();
                    let marker = (list.len() < MAX_DIAGNOSTICS_OF_A_FILE).then(|| self.marker(project, diagnostic));
                    // Two scenarios of one mod find the same mistakes.
                    list.extend(marker.filter(|marker| !list.contains(marker)));
                }
            }
        }
        self.marked = files.iter().filter(|(_, list)| !list.is_empty()).map(|(uri, _)| uri.clone()).collect();
        let publish = |(uri, diagnostics): (Uri, _)| {
            let version = self.document(&uri).filter(|it| it.uri == uri).map(|document| document.version);
            lsp::PublishDiagnosticsParams { uri, version, diagnostics }
        };
        files.into_iter().map(publish).collect()
    }

    fn load(&mut self) {
        let mut drafts = Drafts::default();
        self.documents.values().for_each(|document| drafts.insert(&document.path, document.text.clone()));
        let had_roots = std::mem::replace(&mut self.has_roots, true);
        let mut used = Vec::new();
        for Document { path, text, root, .. } in self.documents.values_mut() {
            let roots = if had_roots { root.take().into_iter().collect() } else { candidates(path, &drafts) };
            *root = roots.into_iter().find(|root| {
                let project = self.projects.entry(real_path(root)).or_insert_with(|| Project::load(root, &drafts));
                if project.is_cut_short && is_script(path) && project.file(path).is_none() {
                    project.adopt(path, text);
                }
                project.file(path).is_some()
            });
            used.extend(root.as_deref().map(real_path));
        }
        self.projects.retain(|root, _| used.contains(root));
    }

    fn marker(&self, project: &Project, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let first_line = |span: Span| {
            let end = project.sources.file(span.file).line_at(span.start).1.end as u32;
            project.range(Span { end: span.end.min(end).max(span.start), ..span })
        };
        let related = diagnostic.related.iter().filter_map(|(span, message)| {
            Some(lsp::DiagnosticRelatedInformation {
                location: self.location(project, *span)?,
                message: message.clone(),
            })
        });
        let lines = [&diagnostic.message].into_iter().chain(&diagnostic.label).chain(&diagnostic.notes);
        let lines: Vec<&str> = lines.chain(&diagnostic.help).map(String::as_str).collect();
        let severity = match diagnostic.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Note => lsp::DiagnosticSeverity::Information,
        };
        lsp::Diagnostic {
            range: diagnostic.span.map(first_line).unwrap_or_default(),
            severity: Some(severity),
            code: Some(diagnostic.code.to_owned().into()),
            source: Some("portent".into()),
            message: lines.join("\n").into(),
            code_description: None,
            tags: None,
            related_information: Some(related.collect()),
            data: None,
        }
    }

    fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(&real_path(&path_of(uri)))
    }

    /// An open file keeps the URI that the editor gave it.
    fn uri(&self, path: &Path) -> Option<Uri> {
        match self.documents.get(&real_path(path)) {
            Some(document) => Some(document.uri.clone()),
            // Parsing takes out each `..`.
            None => Uri::parse(Uri::from_file_path(path).ok()?.as_str()).ok(),
        }
    }

    fn location(&self, project: &Project, span: Span) -> Option<Location> {
        Some(Location { uri: self.uri(&project.sources.file(span.file).path)?, range: project.range(span) })
    }

    /// The project of an open document, and the whole of the document in it.
    fn find(&self, document: &lsp::TextDocumentIdentifier) -> Option<(&Project, Span)> {
        let document = self.document(&document.uri)?;
        let project = self.projects.get(&real_path(document.root.as_ref()?))?;
        Some((project, project.sources.whole(project.file(&document.path)?)))
    }

    fn cursor(&self, at: &TextDocumentPositionParams) -> Option<(&Project, Span)> {
        let (project, Span { file, .. }) = self.find(&at.text_document)?;
        let offset = offset(project.sources.file(file), at.position);
        Some((project, Span { file, start: offset, end: offset }))
    }

    pub fn completions(&self, at: &TextDocumentPositionParams) -> Option<Vec<lsp::CompletionItem>> {
        let (project, cursor) = self.cursor(at)?;
        let (replaced, offers) = offers(project, cursor)?;
        let range = project.range(replaced);
        let item = |Offer { label, text, icon, example }| lsp::CompletionItem {
            label,
            kind: Some(icon),
            detail: example,
            text_edit: Some(TextEdit { range, new_text: text }.into()),
            ..Default::default()
        };
        Some(offers.into_iter().map(item).collect())
    }

    pub fn definitions(&self, at: &TextDocumentPositionParams) -> Option<Vec<Location>> {
        let (project, cursor) = self.cursor(at)?;
        let definitions = project.definitions(project.mention_at(cursor)?);
        Some(definitions.into_iter().filter_map(|mention| self.location(project, mention.span)).collect())
    }

    pub fn references(&self, asked: &lsp::ReferenceParams) -> Option<Vec<Location>> {
        let (project, cursor) = self.cursor(&asked.text_document_position_params)?;
        let named = project.mention_at(cursor)?;
        let all = project.mentions_of(named.subject, &named.name);
        let wanted = all.filter(|mention| asked.context.include_declaration || !mention.defines);
        Some(wanted.filter_map(|mention| self.location(project, mention.span)).collect())
    }

    pub fn hover(&self, at: &TextDocumentPositionParams) -> Option<lsp::Hover> {
        let (project, cursor) = self.cursor(at)?;
        let (span, value) = hover(project, cursor)?;
        let contents = lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }.into();
        Some(lsp::Hover { contents, range: Some(project.range(span)) })
    }

    pub fn outline(&self, asked: &lsp::DocumentSymbolParams) -> Option<Vec<lsp::DocumentSymbol>> {
        self.find(&asked.text_document).map(|(project, whole)| outline(project, whole.file))
    }

    /// A script that cannot be parsed is left alone; its diagnostics say why.
    pub fn formatting(&self, asked: &lsp::DocumentFormattingParams) -> Option<Vec<TextEdit>> {
        let (project @ Project { sources, .. }, whole) = self.find(&asked.text_document)?;
        let new_text = is_script(&sources.file(whole.file).path).then(|| laid_out(sources, whole.file))?.ok()?;
        let edit = (new_text != sources.text(whole)).then(|| TextEdit { range: project.range(whole), new_text });
        Some(edit.into_iter().collect())
    }
}
