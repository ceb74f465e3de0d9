//! What must be known of every event before any script that mentions one is checked.

use std::borrow::Cow;

use foldhash::HashMap;

use super::Checker;
use crate::model::limits::MAX_EVENTS;
use crate::model::{Event, EventId, KindId, Rule, Statement, StatementKind};
use crate::script::ast::{Block, ExprKind, Item, Script, unescape};
use crate::source::{Diagnostic, Span, count_of, grouped};

pub struct Outline<'a> {
    pub id: Cow<'a, str>,
    pub span: Span,
    pub is_decision: bool,
    /// It is a script's event with no `mtth`.
    pub needs_firing: bool,
    pub kind: KindId,
    option_count: usize,
    /// The options that have ids, counting from 0.
    options: HashMap<String, u32>,
    /// `None` once it is lowered.
    pub block: Option<Block>,
}

impl<'a> Checker<'a> {
    pub(super) fn outline(&mut self, mods: Vec<Vec<Script>>) {
        // With the number of the mod that each came from.
        let mut places: HashMap<Cow<str>, (usize, usize)> = HashMap::default();
        self.has_gaps = mods.iter().flatten().any(|script| script.damaged);
        let items = mods.into_iter().enumerate().flat_map(|(number, scripts)| {
            scripts.into_iter().flat_map(|script| script.items).map(move |item| (number, item))
        });
        for (number, item) in items {
            let Some(outline) = self.outline_of(item) else { continue };
            let (span, end) = (outline.span, self.outlines.len());
            let (source, index) = places.entry(outline.id.clone()).or_insert((number, end));
            if *index == MAX_EVENTS {
                let message = format!("there are more than {} events and decisions", grouped(MAX_EVENTS as u64));
                self.diagnostics.push(Diagnostic::error("limit", message).at(span));
                self.has_gaps = true;
                return self.outlines.clear();
            }
            if *index == end {
                self.outlines.push(outline);
                continue;
            }
            let first = std::mem::replace(&mut self.outlines[*index], outline);
            if std::mem::replace(source, number) == number {
                let diagnostic = Diagnostic::error("repeated-id", format!("the id `{}` is used twice", first.id));
                let diagnostic = diagnostic.at(span).related(first.span, "first used here");
                self.diagnostics.push(diagnostic.help("each event and decision of a mod needs an id of its own"));
                self.repeated.push(first);
            }
        }
        self.outlines.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    }

    /// A rule has none, and is set aside.
    fn outline_of(&mut self, item: Item) -> Option<Outline<'a>> {
        let (block, is_decision) = match item {
            Item::Event(block) => (block, false),
            Item::Decision(block) => (block, true),
            Item::Rule { of_world, body } => {
                self.rules.push((of_world, body));
                return None;
            }
        };
        let written = self.required(&block, "id", "id = \"myEvent\"");
        let named = written.and_then(|written| Some((self.new_name(written, "an id")?, written.span)));
        self.has_gaps |= named.is_none();
        let (id, span) = named?;
        let option_id = |option: &Block| match option.expr("id")?.kind {
            ExprKind::Text(span) => Some(unescape(self.text(span)).into_owned()),
            _ => None,
        };
        Some(Outline {
            id,
            span,
            is_decision,
            needs_firing: !is_decision && block.blocks("mtth").is_empty(),
            kind: KindId::NATION,
            option_count: block.blocks("options").len(),
            options: numbered(block.blocks("options").iter().map(option_id)),
            block: Some(block),
        })
    }

    /// Lets goals and actions speak of what another front end has lowered, in place of any scripts' events.
    pub fn adopt(&mut self, events: &[Event], rules: &[Rule]) {
        let outline = |event: &Event| Outline {
            id: event.id.clone().into(),
            span: event.span,
            is_decision: event.is_decision(),
            needs_firing: false,
            kind: event.kind,
            option_count: event.options.len(),
            options: numbered(event.options.iter().map(|option| option.id.clone())),
            block: None,
        };
        self.outlines = events.iter().map(outline).collect();
        let of_options = events.iter().flat_map(|event| &event.options).map(|option| &option.effect);
        let bodies = events.iter().map(|it| &it.immediate).chain(of_options).chain(rules.iter().map(|it| &it.body));
        Statement::walk_distinct(bodies.map(Vec::as_slice), |statement| {
            self.uses.texts.note(statement, self.world);
            if let StatementKind::AddModifier(modifier, _) = statement.kind {
                self.uses.added.insert(modifier);
            }
        });
    }

    pub fn find_event(&self, id: &str) -> Option<EventId> {
        self.outlines.binary_search_by(|outline| (*outline.id).cmp(id)).ok().map(EventId::new)
    }

    /// Finds an event, or else reports `problem` with the nearest id.
    pub fn event_or(&mut self, id: &str, problem: impl FnOnce() -> Diagnostic) -> Option<EventId> {
        let found = self.find_event(id);
        if found.is_none() && !self.has_gaps {
            self.diagnostics.unknown(problem(), id, self.outlines.iter().map(|outline| &*outline.id));
        }
        found
    }

    /// The option, counting from 0, that has this id or this position counting from 1.
    pub fn option(&mut self, event: EventId, name: &str, span: Span) -> Option<u32> {
        let Outline { id, option_count, options, .. } = &self.outlines[event.index()];
        let by_position =
            name.parse::<u32>().ok().filter(|&position| (1..=*option_count).contains(&(position as usize)));
        let found = by_position.map(|position| position - 1).or_else(|| options.get(name).copied());
        if found.is_none() {
            let count = count_of(*option_count, "option");
            let diagnostic = Diagnostic::error("unknown-option", format!("`{id}` has no option `{name}`"))
                .at(span)
                .help(match option_count {
                    0 => "it has no options at all".into(),
                    _ => format!("it has {count}; name one by its `id`, or by its position from 1"),
                });
            self.diagnostics.unknown(diagnostic, name, options.keys().map(String::as_str));
        }
        found
    }
}

/// Of two options with one id, the first keeps it.
fn numbered(ids: impl DoubleEndedIterator<Item = Option<String>> + ExactSizeIterator) -> HashMap<String, u32> {
    ids.enumerate().rev().filter_map(|(index, id)| Some((id?, index as u32))).collect()
}
