//! What must be known of every event before any script that mentions one is checked.

use std::borrow::Cow;

use foldhash::HashMap;

use super::Checker;
use super::locals::Local;
use crate::model::limits::MAX_EVENTS;
use crate::model::{Event, EventId, KindId, Rule, Statement, StatementKind, Supplied, Unit};
use crate::script::ast::{Block, ExprKind, unescape};
use crate::source::{Diagnostic, Span, count_of, grouped};

pub struct Outline<'a> {
    pub id: Cow<'a, str>,
    pub span: Span,
    pub is_decision: bool,
    /// It is a script's event with no `mtth`.
    pub needs_firing: bool,
    /// Another front end has lowered it.
    pub is_adopted: bool,
    /// `None` if its `for` has a mistake.
    pub kind: Option<KindId>,
    pub parameters: Vec<Local>,
    option_count: usize,
    /// The options that have ids, counting from 0.
    options: HashMap<String, u32>,
    /// `None` once it is lowered.
    pub block: Option<Block>,
}

impl<'a> Checker<'a> {
    /// Each block comes with the number of its mod, and whether it is a decision's.
    pub(super) fn outline(&mut self, blocks: impl Iterator<Item = (usize, Block, bool)>) {
        // With the number of the mod that each came from.
        let mut places: HashMap<Cow<str>, (usize, usize)> = HashMap::default();
        for (number, block, is_decision) in blocks {
            let Some(outline) = self.outline_of(block, is_decision) else { continue };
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

    fn outline_of(&mut self, block: Block, is_decision: bool) -> Option<Outline<'a>> {
        let written = self.required(&block, "id", "id = \"myEvent\"");
        let named = written.and_then(|written| Some((self.new_name(written, "an id")?, written.span)));
        self.has_gaps |= named.is_none();
        let (id, span) = named?;
        let (kind, parameters) = (self.kind_of_event(&block), self.parameters_of_event(&block));
        let option_id = |option: &Block| match option.expr("id")?.kind {
            ExprKind::Text(span) => Some(unescape(self.text(span)).into_owned()),
            _ => None,
        };
        Some(Outline {
            id,
            span,
            is_decision,
            needs_firing: !is_decision && block.blocks("mtth").is_empty(),
            is_adopted: false,
            kind,
            parameters,
            option_count: block.blocks("options").len(),
            options: numbered(block.blocks("options").iter().map(option_id)),
            block: Some(block),
        })
    }

    fn kind_of_event(&mut self, block: &Block) -> Option<KindId> {
        let kind = self.subject(block.kind())?;
        if kind != KindId::WORLD && !self.world.kind(kind).is_passive {
            return Some(kind);
        }
        let diagnostic = Diagnostic::error("scope", format!("{} has no events", self.a_member(kind))).at(block.kind()?);
        self.fail(
            diagnostic.help(
                "leave out `for`, so that it happens to a nation; `globalRepetitionLimit = 1` makes it come once",
            ),
        )
    }

    fn parameters_of_event(&mut self, block: &Block) -> Vec<Local> {
        for name in block.parameters().iter().map(|parameter| parameter.name) {
            if Unit::named(self.text(name)).is_some() {
                let message =
                    format!("`{}` gives the delay of a `fireEvent`, so it cannot name a parameter", self.text(name));
                self.diagnostics.push(Diagnostic::error("name", message).at(name).help("choose another name"));
            }
        }
        if let (Some(first), Some(mtth)) = (block.parameters().first(), block.blocks("mtth").first()) {
            let diagnostic =
                Diagnostic::error("type", "an event that takes values cannot have an `mtth`").at(mtth.span);
            let help = "give the `mtth` to another event, which fires this one";
            self.diagnostics.push(diagnostic.related(first.name, "nothing would give it this").help(help));
        }
        self.parameters(block.parameters())
    }

    /// Those of the scripts' events and decisions, in byte order.
    pub fn event_ids(&self) -> Vec<String> {
        self.outlines.iter().map(|outline| outline.id.to_string()).collect()
    }

    /// Lets scripts, goals and actions speak of what another front end has lowered. Its events must be numbered as they
    /// will be among those of the scripts.
    pub fn adopt(&mut self, events: &[Event], rules: &[Rule], supplied: Vec<Supplied>) {
        let outline = |event: &Event| Outline {
            id: event.id.clone().into(),
            span: event.span,
            is_decision: event.is_decision(),
            needs_firing: false,
            is_adopted: true,
            kind: Some(event.kind),
            parameters: event.parameters.iter().map(|&variable| self.adopted_parameter(variable, event.span)).collect(),
            option_count: event.options.len(),
            options: numbered(event.options.iter().map(|option| option.id.clone())),
            block: None,
        };
        self.outlines.splice(..0, events.iter().map(outline).collect::<Vec<_>>());
        self.outlines.sort_by(|a, b| a.id.cmp(&b.id));
        for two in self.outlines.windows(2).filter(|two| two[0].id == two[1].id) {
            let diagnostic = Diagnostic::error("repeated-id", format!("the id `{}` is used twice", two[0].id));
            let diagnostic = diagnostic.at(two[1].span).related(two[0].span, "the game's mod uses it here");
            self.diagnostics.push(diagnostic.help("choose another id; only a submod can replace the mod's own"));
        }
        let of_options = events.iter().flat_map(|event| &event.options).map(|option| &option.effect);
        let bodies = events.iter().map(|it| &it.immediate).chain(of_options).chain(rules.iter().map(|it| &it.body));
        let bodies = bodies.map(Vec::as_slice).chain(supplied.iter().map(|it| &*it.body));
        Statement::walk_distinct(bodies, |statement| {
            self.uses.texts.note(statement, self.world);
            if let StatementKind::AddModifier(modifier, _) = statement.kind {
                self.uses.added.insert(modifier);
            }
        });
        supplied.into_iter().for_each(|procedure| self.supply(procedure));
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
