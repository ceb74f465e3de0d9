//! Resolves names, checks types, and lowers the syntax tree into the model.

mod call;
mod event;
mod expr;
mod lints;
mod query;
mod statement;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::ast::{self, ExprKind, unescape};
use crate::journal::{Journal, Query};
use crate::model::{EventId, KindId, Site, VariableId, World, name_key};
use crate::source::{Diagnostic, Diagnostics, Sources, Span};
use event::Outline;
use lints::Uses;

/// The texts of the reader's language, over the English ones.
pub type Localization = HashMap<String, String>;

/// What is allowed where an expression or a statement stands.
#[derive(Clone, Copy)]
pub struct Setting {
    /// A nation is in scope.
    has_scope: bool,
    /// There is a nation that `this` can mean.
    has_this: bool,
    may_draw: bool,
    /// In a monthly rule: whose variables it may assign.
    rule_of: Option<KindId>,
    aggregates: usize,
}

impl Setting {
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
    /// With their names.
    journals: &'a [(&'a str, &'a Journal)],
    /// By series: the number of a journal, and what it is asked.
    queries: IndexSet<(usize, Query)>,
    pub diagnostics: &'a mut Diagnostics,
    variables: HashMap<(KindId, String), VariableId>,
    /// In byte order of their ids.
    outlines: Vec<Outline<'a>>,
    /// The name under which draws are being numbered, and how many each such name has had.
    draws: (String, HashMap<String, u32>),
    uses: Uses,
}

impl<'a> Checker<'a> {
    /// `mods` holds the scripts of each mod. An event of a later mod replaces one with the same id.
    pub fn new(
        sources: &'a Sources,
        mods: &'a [Vec<ast::Script>],
        world: &'a mut World,
        localization: &'a Localization,
        journals: &'a [(&'a str, &'a Journal)],
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let variables = (0..).map(VariableId).zip(&world.variables);
        let mut checker = Self {
            sources,
            variables: variables.map(|(id, variable)| ((variable.kind, variable.name.clone()), id)).collect(),
            world,
            localization,
            journals,
            queries: IndexSet::new(),
            diagnostics,
            outlines: Vec::new(),
            draws: Default::default(),
            uses: Uses::default(),
        };
        checker.outline(mods);
        checker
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
    fn literal(&mut self, expr: &ast::Expr, what: &str) -> Option<String> {
        match expr.kind {
            ExprKind::Text(span) => Some(unescape(self.text(span))),
            ExprKind::Invalid => None,
            _ => {
                let help = format!("write \"{}\"", self.text(expr.span).chars().take(40).collect::<String>());
                self.fail(Diagnostic::error("type", format!("{what} must be text in quotes")).at(expr.span).help(help))
            }
        }
    }

    pub fn find_event(&self, id: &str) -> Option<EventId> {
        self.outlines.binary_search_by(|outline| outline.id.as_str().cmp(id)).ok().map(EventId::new)
    }

    /// Finds an event, or else reports `problem` with the nearest id.
    pub fn event_or(&mut self, id: &str, problem: impl FnOnce() -> Diagnostic) -> Option<EventId> {
        let found = self.find_event(id);
        if found.is_none() {
            self.diagnostics.unknown(problem(), id, self.outlines.iter().map(|outline| outline.id.as_str()));
        }
        found
    }

    /// Reports what can be judged only now that every script has been seen. Returns what each series stands for: the
    /// number of a journal, and what it is asked.
    pub fn finish(mut self) -> Vec<(usize, Query)> {
        self.lint();
        self.queries.into_iter().collect()
    }

    /// Starts numbering draws under `name`, going on from any that had it before.
    fn draw_under(&mut self, name: String) {
        self.draws.0 = name;
    }

    fn site(&mut self) -> Site {
        let (name, counts) = &mut self.draws;
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        Site(name_key(&format!("{name} {count}")))
    }
}
