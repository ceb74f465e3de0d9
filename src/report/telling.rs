//! A firing and its changes, in words.

use super::ending::{linked, value};
use crate::model::{Model, NameForm, Symbol};
use crate::sim::Cause;
use crate::source::count_of;
use crate::study::{ChangeEntry, Effect, FiringEntry, NamedValue};

#[derive(Clone, Copy)]
pub struct Teller<'m> {
    model: &'m Model,
    translates: bool,
}

impl<'m> Teller<'m> {
    /// A game's entities keep their tags, by which its authors know them.
    pub fn for_readers(model: &'m Model) -> Self {
        Self { model, translates: model.game.is_absent() }
    }

    pub fn with_ids(model: &'m Model) -> Self {
        Self { model, translates: false }
    }

    pub fn name(self, id: &'m str) -> &'m str {
        let world = &self.model.world;
        let symbol = world.symbols.find(id).filter(|_| self.translates);
        symbol.map_or(id, |symbol| world.display_name(Symbol::new(symbol), NameForm::Name))
    }

    /// Whether it is of a kind that an author made up, which need not be a place.
    fn is_a_thing(self, id: &str) -> bool {
        self.model.game.is_absent() && self.model.world.find_nation(id).is_none()
    }

    pub fn heading(self, firing: &FiringEntry<'m>) -> String {
        let verb = if firing.is_decision { "taken in" } else { "fired by" };
        let cause = match (firing.cause, firing.sender) {
            (_, Some((sender, event))) if sender == firing.nation => format!("{verb} {event}"),
            (_, Some((sender, event))) => {
                format!("{verb} {event} {} {}", if self.is_a_thing(sender) { "of" } else { "in" }, self.name(sender))
            }
            (Cause::Action, None) => format!("{verb} an action"),
            (Cause::Decision, None) => "a decision".into(),
            (cause, None) if cause == Cause::Rule || !firing.has_a_clock => {
                format!("{verb} {}", self.model.rule_noun())
            }
            (_, None) => "by its MTTH".into(),
        };
        let name = self.name(firing.nation);
        let whose = match firing.kind {
            None => String::new(),
            Some(kind) if !self.is_a_thing(firing.nation) => format!("in {kind} {name}, "),
            // The id of one that was made in play tells its kind.
            Some(kind) if name.strip_prefix(kind).is_some_and(|it| it.starts_with('#')) => format!("for {name}, "),
            Some(kind) => format!("for {kind} {name}, "),
        };
        match &firing.texts.title {
            Some(title) => format!("{title}  ({}, {whose}{cause})", firing.event),
            None => format!("{}  ({whose}{cause})", firing.event),
        }
    }

    /// The first `most` changes, in one line. An entity is named once for a run of its own, and `subject` not at all
    /// until another has been.
    pub fn changes(self, changes: &[ChangeEntry<'m>], subject: &str, most: usize) -> String {
        let (mut line, mut has_named_another) = (String::new(), false);
        let is_a_run = |a: &ChangeEntry, b: &ChangeEntry| (a.nation, a.secret) == (b.nation, b.secret);
        for run in changes[..most.min(changes.len())].chunk_by(is_a_run) {
            let is_new = matches!(run[0].what, Effect::Created { .. });
            let told = run[usize::from(is_new)..].iter().map(|change| self.change(change, is_new));
            let secret = if run[0].secret { "(secret) " } else { "" };
            let parts: Vec<String> = match run[0].nation {
                Some(entity) if is_new || has_named_another || entity != subject => {
                    has_named_another = true;
                    let (name, created) = (self.name(entity), if is_new { " is created" } else { "" });
                    let told = told.collect::<Vec<_>>().join(", ");
                    vec![format!("{secret}{name}{created}{}{told}", if told.is_empty() { "" } else { ": " })]
                }
                Some(_) => told.map(|change| format!("{secret}{change}")).collect(),
                None => told.map(|change| format!("{secret}world.{change}")).collect(),
            };
            parts.iter().for_each(|part| line.extend([if line.is_empty() { "" } else { "; " }, part]));
        }
        if changes.len() > most {
            line += &format!("; and {} more", changes.len() - most);
        }
        line
    }

    /// What an entity that `is_new` had before is only a default.
    fn change(self, change: &ChangeEntry<'m>, is_new: bool) -> String {
        let shown = |held: &NamedValue<'m>| match *held {
            NamedValue::Text(id) if change.is_a_link => linked(self.name(id)).to_owned(),
            _ => value(held),
        };
        let moved = |from, to| if is_new { shown(to) } else { format!("{} -> {}", shown(from), shown(to)) };
        let gains = |added: bool| if added { "gains" } else { "loses" };
        match &change.what {
            Effect::Assigned { variable: "exists", to: NamedValue::Boolean(false), .. }
                if change.nation.is_some_and(|it| self.is_a_thing(it)) =>
            {
                "is no more".into()
            }
            Effect::Assigned { variable, from, to } => format!("{variable} {}", moved(from, to)),
            Effect::Element { variable, key, from, to } => {
                format!("{variable}[{}] {}", self.name(key), moved(from, to))
            }
            Effect::Created { .. } => "is created".into(),
            Effect::Member { variable, member, added } => format!("{variable} {} {}", gains(*added), self.name(member)),
            Effect::Modifier { modifier, added, months } => {
                let lasts = change.days.map(|days| (days, "day")).or(months.map(|months| (months, "month")));
                let lasts = lasts.map(|(count, unit)| format!(" for {}", count_of(count as usize, unit)));
                format!("{} {modifier}{}", gains(*added), lasts.unwrap_or_default())
            }
        }
    }
}
