//! Resolves names, checks types, and lowers the syntax tree into the model.

mod action;
mod arguments;
mod assign;
mod body;
mod call;
mod clocks;
mod command;
mod definitions;
mod event;
mod expand;
mod expr;
mod group;
mod instance;
mod limits;
mod lints;
mod localization;
mod locals;
mod names;
mod outline;
mod placeholders;
mod query;
mod rules;
mod spelling;
mod statement;
mod types;
mod unknown;

use std::borrow::Cow;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::ast::{self, ExprKind, Item, unescape};
use crate::journal::{Journal, Query};
use crate::model::{KindId, ModifierId, VariableId, World};
use crate::source::{Diagnostic, Diagnostics, Sources, Span};
use body::Body;
use definitions::Definitions;
pub use definitions::constant_names;
pub(super) use limits::MAX_LOCALS;
use lints::NameUsage;
pub use localization::Localization;
use outline::Outline;
pub use types::unknown_nation;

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

/// What is allowed where an expression or a statement stands.
#[derive(Clone, Copy)]
pub struct Permissions {
    /// The kind of the entity in scope; the world, if there is none.
    scope: KindId,
    /// That entity is the one which the body began with.
    is_outermost: bool,
    /// The kind that `this` means. It is not known in a definition that nothing uses.
    this: Option<KindId>,
    may_draw: bool,
    /// In a simultaneous rule: whose variables it may assign.
    rule_of: Option<KindId>,
    /// How many of each it stands within.
    aggregates: u8,
    blocks: u16,
    operators: u16,
}

impl Permissions {
    /// A condition or a number that is asked of a nation.
    pub const NATION: Self = Self::question_for(KindId::NATION);
    /// The same, asked of no nation in particular.
    pub const WORLD: Self = Self::question_for(KindId::WORLD);

    const fn question_for(scope: KindId) -> Self {
        Self {
            scope,
            is_outermost: true,
            this: Some(scope),
            may_draw: false,
            rule_of: None,
            aggregates: 0,
            blocks: 0,
            operators: 0,
        }
    }

    fn statements_of(kind: KindId) -> Self {
        Self { may_draw: true, ..Self::question_for(kind) }
    }

    /// With another entity in scope.
    fn within(self, scope: KindId) -> Self {
        Self { scope, is_outermost: false, ..self }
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
    rules: Vec<ast::Rule>,
    definitions: Definitions<'a>,
    /// Something could not be read, so an event that seems missing may not be.
    has_gaps: bool,
    body: Body,
    /// Locals that nothing reads after all, to be used again.
    spare_locals: Vec<VariableId>,
    uses: NameUsage,
}

impl<'a> Checker<'a> {
    /// `mods` holds the scripts of each mod. What a later mod declares replaces what has the same id or name.
    /// `overrides` gives constants other values.
    pub fn new(
        sources: &'a Sources,
        mods: Vec<Vec<ast::Script>>,
        world: &'a mut World,
        localization: &'a Localization,
        journals: &'a [NamedJournal<'a>],
        overrides: &[(String, toml::Value, Span)],
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut variables = vec![HashMap::default(); world.kinds.len()];
        for (id, variable) in (0..).map(VariableId).zip(&world.variables).filter(|(_, variable)| !variable.is_local) {
            let named = variables[variable.kind.index()].entry(variable.name.clone()).or_insert(id);
            if !variable.is_internal {
                *named = id;
            }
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
            definitions: Definitions::default(),
            has_gaps: mods.iter().flatten().any(|script| script.damaged),
            body: Body::default(),
            spare_locals: Vec::new(),
            uses: NameUsage::default(),
        };
        checker.sort_out(mods);
        checker.settle_constants(overrides);
        checker
    }

    /// Takes note of all that can be named, before anything that names it is checked.
    fn sort_out(&mut self, mods: Vec<Vec<ast::Script>>) {
        let (mut rules, mut definitions, mut answers) = (Vec::new(), Vec::new(), Vec::new());
        let items = mods.into_iter().enumerate().flat_map(|(number, scripts)| {
            scripts.into_iter().flat_map(|script| script.items).map(move |item| (number, item))
        });
        self.outline(items.filter_map(|(number, item)| {
            match item {
                Item::Event(block) => return Some((number, block, false)),
                Item::Decision(block) => return Some((number, block, true)),
                Item::Rule(rule) => rules.push(rule),
                Item::Definition(definition) => definitions.push((number, *definition)),
                Item::Answer(answer) => answers.push(answer),
            }
            None
        }));
        self.rules = rules;
        self.define(definitions);
        answers.into_iter().for_each(|answer| _ = self.add_answer(answer));
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.sources.text(span)
    }

    /// Reports a problem, and gives the `None` that stands for whatever was being built.
    fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.diagnostics.push(diagnostic);
        None
    }

    /// The same, for a problem after which nothing more is checked.
    fn give_up<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.diagnostics.give_up(diagnostic);
        None
    }

    /// The text of an argument or a field that has to be written out in quotes.
    fn literal(&mut self, expr: &ast::Expr, what: &str) -> Option<Cow<'a, str>> {
        match expr.kind {
            ExprKind::Text(span) => Some(unescape(self.text(span))),
            ExprKind::Invalid => None,
            _ => {
                let help = match &expr.kind {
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
        self.check_unused();
        self.lint(listed);
        self.queries.into_iter().collect()
    }
}
