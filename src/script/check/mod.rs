//! Resolves names, checks types, and lowers the syntax tree into the model.

mod action;
mod call;
mod event;
mod expr;
mod lints;
mod localization;
mod outline;
mod query;
mod spelling;
mod statement;

use std::borrow::Cow;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::ast::{self, ExprKind, unescape};
use crate::journal::{Journal, Query};
use crate::model::{Constant, KindId, ModifierId, Site, VariableId, World, name_key};
use crate::source::{Diagnostic, Diagnostics, Sources, Span};
pub use expr::unknown_nation;
use lints::NameUsage;
pub use localization::Localization;
use outline::Outline;

/// What the TOML files and the settings bring into a world.
#[derive(Default)]
pub struct Listed {
    /// Each with its first mention.
    pub modifiers: Vec<(ModifierId, Span)>,
    pub texts: Vec<spelling::TextUse>,
    /// The nations are stated, not worked out from the scripts.
    pub is_complete: bool,
}

/// A journal with its name and, if a script has to start it, the variable that says when one did.
pub type NamedJournal<'a> = (&'a str, &'a Journal, Option<VariableId>);

/// The names of the constants that scripts declare.
pub fn constant_names(_mods: &[Vec<ast::Script>], _sources: &Sources) -> Vec<String> {
    Vec::new()
}

/// What is allowed where an expression or a statement stands.
#[derive(Clone, Copy)]
pub struct Permissions {
    /// A nation is in scope.
    has_scope: bool,
    /// There is a nation that `this` can mean.
    has_this: bool,
    may_draw: bool,
    /// In a monthly rule: whose variables it may assign.
    rule_of: Option<KindId>,
    aggregates: usize,
}

impl Permissions {
    /// A condition or a number that is asked of a nation.
    pub const NATION: Self = Self { has_scope: true, has_this: true, may_draw: false, rule_of: None, aggregates: 0 };
    /// The same, asked of no nation in particular.
    pub const WORLD: Self = Self { has_scope: false, has_this: false, ..Self::NATION };
    const EFFECT: Self = Self { may_draw: true, ..Self::NATION };

    fn in_a_nation(self) -> Self {
        Self { has_scope: true, ..self }
    }
}

/// Checks the scripts of one scenario. It reports what is wrong and carries on, so its results mean something only if
/// no error has been reported.
pub struct Checker<'a> {
    sources: &'a Sources,
    pub world: &'a mut World,
    localization: &'a Localization,
    journals: &'a [NamedJournal<'a>],
    /// By series: the number of a journal, and what it is asked.
    queries: IndexSet<(usize, Query)>,
    /// By severity.
    refused_queries: [usize; 2],
    pub diagnostics: &'a mut Diagnostics,
    /// By kind, then by name.
    variables: Vec<HashMap<String, VariableId>>,
    /// In byte order of their ids.
    outlines: Vec<Outline<'a>>,
    /// The first of each two that share an id in one mod. They are checked for the sake of their other mistakes.
    repeated: Vec<Outline<'a>>,
    /// Each with whether it is the world's.
    rules: Vec<(bool, Vec<ast::Statement>)>,
    /// Something could not be read, so an event that seems missing may not be.
    has_gaps: bool,
    draws: Draws,
    uses: NameUsage,
}

/// Numbers the places that draw, under names that edits elsewhere leave alone.
#[derive(Default)]
struct Draws {
    name: Cow<'static, str>,
    counts: HashMap<String, u32>,
}

impl Draws {
    fn next_site(&mut self) -> Site {
        let count = self.counts.entry(self.name.to_string()).or_default();
        *count += 1;
        Site(name_key(&format!("{} {count}", self.name)))
    }
}

impl<'a> Checker<'a> {
    /// `mods` holds the scripts of each mod. An event of a later mod replaces one with the same id.
    pub fn new(
        sources: &'a Sources,
        mods: Vec<Vec<ast::Script>>,
        world: &'a mut World,
        localization: &'a Localization,
        journals: &'a [NamedJournal<'a>],
        _overrides: &[(String, toml::Value, Span)],
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut variables = vec![HashMap::default(); world.kinds.len()];
        for (id, variable) in (0..).map(VariableId).zip(&world.variables) {
            variables[variable.kind.index()].insert(variable.name.clone(), id);
        }
        let mut checker = Self {
            sources,
            variables,
            world,
            localization,
            journals,
            queries: IndexSet::new(),
            refused_queries: [0; 2],
            diagnostics,
            outlines: Vec::new(),
            repeated: Vec::new(),
            rules: Vec::new(),
            has_gaps: false,
            draws: Draws::default(),
            uses: NameUsage::default(),
        };
        checker.outline(mods);
        checker
    }

    /// Those that the scripts declare.
    pub fn constants(&self) -> Vec<Constant> {
        Vec::new()
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.sources.text(span)
    }

    /// Reports a problem, and gives the `None` that stands for whatever was being built.
    fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.diagnostics.push(diagnostic);
        None
    }

    /// The text of an argument or a field that has to be written out in quotes.
    fn literal(&mut self, expr: &ast::Expr, what: &str) -> Option<Cow<'a, str>> {
        match expr.kind {
            ExprKind::Text(span) => Some(unescape(self.text(span))),
            ExprKind::Invalid => None,
            _ => {
                let help = match expr.kind {
                    ExprKind::Key(_) => "remove the `L__`".into(),
                    ExprKind::Name(path) => format!("write \"{}\"", self.text(path.span())),
                    ExprKind::Number(_) => format!("write \"{}\"", self.text(expr.span)),
                    _ => "write it out, as it cannot be worked out in play".into(),
                };
                self.fail(Diagnostic::error("type", format!("{what} must be text in quotes")).at(expr.span).help(help))
            }
        }
    }

    /// The name of an event, an option or a modifier, where it is given.
    fn new_name(&mut self, expr: &ast::Expr, what: &str) -> Option<Cow<'a, str>> {
        let name = self.literal(expr, what)?;
        if name.trim().is_empty() {
            let diagnostic = Diagnostic::warning("empty-name", format!("{what} is empty")).at(expr.span);
            self.diagnostics.push(diagnostic.help("put a name between the quotes, so that results can show it"));
        }
        Some(name)
    }

    /// Reports what can be judged only now that every script has been seen. Returns what each series stands for:
    /// the number of a journal, and what it is asked.
    pub fn finish(mut self, listed: &Listed) -> Vec<(usize, Query)> {
        self.lint(listed);
        self.queries.into_iter().collect()
    }
}
